//! What the sampling profiler needs of compiled code: where each part comes from, its frames, and why there is none.

use cranelift_codegen::CompiledCode;
use smallvec::SmallVec;

use super::ir::FrameState;
use super::region::Exit;
use super::runtime::activation::Activation;
use crate::compile::{Op, code_flag};
use crate::object::poll;
use crate::vm::frame::{CALLS, Frame};
use crate::vm::routine::RoutineData;
use crate::vm::sampling::{self, Link, Spot};
use crate::vm::{COMPILATION, Compilation, fast, tracing};

fn spots(frames: &[FrameState]) -> SmallVec<[Spot; 2]> {
    // A frame that is being entered is at no op yet.
    let spot = |frame: &FrameState| Spot::new(frame.routine.routine(), if frame.op == u32::MAX { 0 } else { frame.op });
    frames.iter().map(spot).collect()
}

/// The number of the place that the builder is at, or zero if no samples are being taken.
pub(super) fn place_of(frames: &[FrameState]) -> u32 {
    sampling::with_places(|places| if frames.is_empty() { 0 } else { places.number(spots(frames)) }).unwrap_or(0)
}

/// Cranelift has carried the tags of the places through as source locations.
pub(super) fn note_code(address: usize, code: &CompiledCode) {
    let tagged = code.buffer.get_srclocs_sorted().iter().filter(|it| !it.loc.is_default());
    let tags = || tagged.map(|it| (it.start, it.loc.bits())).collect();
    sampling::with_places(|places| places.add_region(address..address + code.code_buffer().len(), tags()));
}

/// The link of code that is at `exit`, and the next link. `back` is the frame that it runs, or else its caller.
///
/// # Safety
/// The code is running.
unsafe fn link_at(exit: &Exit, address: usize, back: *const Frame) -> (Link, *const Frame) {
    // SAFETY: the caller's promise.
    let next = if exit.region().is_call() { back } else { unsafe { (*back).back.get() } };
    (Link { address, spots: spots(&exit.snapshot().frames), why_interpreted: None }, next)
}

/// The frames that an activation stands for, which stay unmade, and the next link.
///
/// # Safety
/// Its code is making a call.
pub unsafe fn read_activation(activation: *const Frame) -> (Link, *const Frame) {
    // SAFETY: the caller's promise.
    unsafe {
        let Activation { site, back, .. } = *activation.cast::<Activation>();
        link_at(&*site.map_addr(|address| address & !1), activation.addr(), back)
    }
}

/// Serve a poll if it is only for a sample, and say whether the code must leave after all.
///
/// # Safety
/// The code is at that poll. `activation` is null unless it is in the chain; its site is null until there is a call.
pub(super) unsafe extern "C" fn serve_poll(exit: &Exit, activation: *const Activation) -> usize {
    let must_leave = !poll::withdraw_sample();
    if sampling::has_ticks() {
        let current = CALLS.current.get();
        // SAFETY: the caller's promise.
        unsafe {
            let (top, caller) = match activation.as_ref() {
                // A tick that does not know its place has come in the latest call.
                Some(activation) if !activation.site.is_null() => read_activation(current),
                Some(activation) => link_at(exit, current.addr(), activation.back),
                None => link_at(exit, if exit.region().is_call() { 0 } else { current.addr() }, current),
            };
            sampling::serve(top, caller);
        }
    }
    must_leave.into()
}

/// Forget how often the entries that have code have lost it before.
pub fn pardon(routine: &RoutineData) {
    routine.linked().iter().filter(|entry| entry.compiled.get() != 0).for_each(|entry| entry.rounds.set(0));
    routine.jit.call_rounds.update(|rounds| if routine.jit.has_call_region.get() { 0 } else { rounds });
}

pub fn why_interpreted(routine: &RoutineData, op: u32) -> &'static str {
    let (code, regions) = (routine.compiled(), routine.jit.regions.all.borrow());
    let is_in_use = regions.iter().any(|region| !region.is_retired.get() && !region.is_awaited());
    match code.ops[op as usize] {
        _ if COMPILATION.get() == Compilation::Never => "the option -X jit=off is given",
        _ if !fast::pool_is_whole() => "the option -X int_pool is given",
        _ if tracing::is_on() => "a debugger or a tracer is at work",
        _ if code.has(code_flag::ASYNC) => "it is in an `async def`; move the work to a plain function",
        _ if routine.has_namespace => "it is in a class body, or in `exec` or `eval` with locals of their own",
        _ if routine.is_straight.get() => "it is in no loop and no function",
        Op::YieldFrom => "`yield from` is left to the interpreter",
        Op::Import { .. } | Op::ImportFrom { .. } => "`import` is left to the interpreter",
        _ if routine.jit.is_not_inlined.get() => {
            "its function often meets an exception, `yield from`, `import` or `class`"
        }
        _ if regions.iter().any(|region| region.is_awaited()) => "it ran while its machine code was being made",
        _ if is_in_use => "its path was rare when its function was compiled, or follows an exception",
        _ if regions.iter().any(|region| region.patience.get() == 0) => "its types or its paths keep changing",
        _ if routine.linked().iter().any(|entry| entry.rounds.get() > 2) => {
            "a class, a function or the set of globals keeps changing"
        }
        _ => "it has not run often enough",
    }
}
