//! The handlers that stand in front of an instruction's own, to count, to profile, or to enter compiled code.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr;
use std::task::Poll;

use super::build::Entry;
use super::region::Region;
use super::runtime::calls;
use super::{profile, thresholds};
use crate::object::stack;
use crate::prelude::*;
use crate::types::function::Function;
use crate::vm::dispatch::{self, Exit, Instruction, Ip, Next, Sp};
use crate::vm::frame::{CALLS, Frame};
use crate::vm::routine::RoutineData;
use crate::vm::{ops, unwind};

/// The code of a region that runs a frame. It says where to go on, in the frame that it leaves current.
type FrameCode = unsafe extern "C" fn(*const Frame) -> Next;

/// A new stretch of native stack costs as much as this many calls, so the others near its end are interpreted.
const CALLS_PER_STRETCH: u32 = 1024;
/// An entry's stage counts its waits: from zero until it is profiled, and then from this.
const PROFILED: u8 = 128;
/// The most arguments that a method is called directly with.
const MAX_ARGUMENTS: usize = 7;

/// Give an instruction the hook that it is due, if any.
pub fn rehook(instruction: &Instruction, is_entry: bool, is_profiled: bool) {
    // SAFETY: an instruction's region is its routine's.
    let region = unsafe { ptr::with_exposed_provenance::<Region>(instruction.compiled.get()).as_ref() };
    instruction.handler.set(match region {
        Some(region) if region.is_call() => enter_call,
        Some(_) => enter,
        None if is_profiled => record,
        None if is_entry => count,
        None => instruction.unhooked.get(),
    });
}

/// The hook on an entry that is not compiled yet.
///
/// # Safety
/// As for [`dispatch::dispatch`], and so for each hook.
unsafe fn count(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    /// # Safety
    /// As for [`count`].
    #[cold]
    #[inline(never)]
    unsafe fn heat_up(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
        // SAFETY: the caller's promise.
        unsafe {
            on_heat(&*ip, sp, &*frame);
            (*ip).unhooked.get()(ip, sp, frame)
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match (*ip).fuel.get().checked_sub(1) {
            Some(fuel) => (*ip).fuel.set(fuel),
            None => return heat_up(ip, sp, frame),
        }
        (*ip).unhooked.get()(ip, sp, frame)
    }
}

/// An entry's fuel has run out, so it takes its next step toward being compiled.
///
/// # Safety
/// As for [`count`].
#[inline(never)]
unsafe fn on_heat(entry: &Instruction, sp: Sp, frame: &Frame) {
    let routine = frame.routine();
    let thresholds = thresholds();
    let op = routine.op_index(entry).unwrap_or(0);
    let is_call = op == 0 && super::is_entered_by_call(routine);
    // A function waits longer, since the loop that calls it will most often inline it.
    let wait = (thresholds.compile - thresholds.profile - 1) * if is_call { 3 } else { 1 };
    let stage = entry.stage.replace(entry.stage.get().saturating_add(1));
    match stage {
        _ if stage < super::waits_to_profile() => entry.fuel.set(thresholds.profile),
        ..PROFILED => {
            entry.stage.set(PROFILED);
            entry.fuel.set(wait);
            super::start_profile(routine);
            // SAFETY: the caller's promise.
            unsafe { profile::observe(entry, sp, frame) };
        }
        _ if stage < PROFILED + super::waits_to_compile() => entry.fuel.set(wait),
        _ => {
            let depth = (sp.addr() - frame.stack_base().addr()) / size_of::<Value>();
            let from = if is_call { Entry::Call } else { Entry::Frame { op, depth } };
            let Poll::Ready(region) = super::compile(routine, from, entry.rounds.get()) else {
                // From now on no change in the thresholds holds it back.
                entry.stage.set(u8::MAX);
                return entry.fuel.set(super::RUNS_BETWEEN_LOOKS);
            };
            entry.compiled.set(region.map_or(0, |region| ptr::from_ref(region).expose_provenance()));
            // What Ctrl-C has stopped is tried again.
            rehook(entry, crate::object::poll::must_stop(), false);
        }
    }
}

/// The hook on an instruction that has not been seen often enough.
///
/// # Safety
/// As for [`count`].
unsafe fn record(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    /// # Safety
    /// As for [`count`].
    #[inline(never)]
    unsafe fn note(instruction: &Instruction, sp: Sp, frame: &Frame) -> bool {
        let routine = frame.routine();
        let op = routine.op_index(instruction).unwrap_or(0);
        let is_entry = routine.jit.profile.borrow().as_ref().is_some_and(|profile| profile.site(op).is_entry);
        // SAFETY: the caller's promise.
        rehook(instruction, is_entry, unsafe { profile::observe(instruction, sp, frame) });
        is_entry
    }
    // SAFETY: the caller's promise.
    unsafe { if note(&*ip, sp, &*frame) { count(ip, sp, frame) } else { (*ip).unhooked.get()(ip, sp, frame) } }
}

/// Run `work` if the recursion limit allows so many more frames, and the native stack has room.
#[inline(always)]
fn with_room_for<T>(frames: isize, work: impl FnOnce() -> T) -> Option<T> {
    static STARVED: Global<Cell<u32>> = Global::new(Cell::new(0));
    if CALLS.headroom.get() < frames {
        return None;
    } else if stack::has_room() {
        return Some(work());
    }
    let may_grow = STARVED.replace(STARVED.get().wrapping_add(1)).is_multiple_of(CALLS_PER_STRETCH);
    may_grow.then(|| stack::with_room(|| Ok(work())).ok())?
}

/// The hook on an entry whose region runs the frame.
///
/// # Safety
/// As for [`count`].
unsafe fn enter(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    /// # Safety
    /// As for [`count`].
    #[inline(never)]
    #[allow(improper_ctypes_definitions)]
    unsafe extern "C" fn run(ip: Ip, sp: Sp, frame: *const Frame) -> Next {
        // SAFETY: the code was compiled for this instruction.
        unsafe {
            let region = &*ptr::with_exposed_provenance::<Region>((*ip).compiled.get());
            let code = std::mem::transmute::<usize, FrameCode>(region.address.get());
            with_room_for(region.depth, || code(frame)).unwrap_or_else(|| {
                (*frame).ip.set(ip);
                Next(&*ops::sequels::REDO, sp)
            })
        }
    }
    // SAFETY: the caller's promise, and the code leaves a state of the frame that is then running.
    unsafe {
        let Next(ip, sp) = run(ip, sp, frame);
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}

/// The hook on the first op of a function that is compiled. Its frame only holds the arguments meanwhile.
///
/// # Safety
/// As for [`count`].
unsafe fn enter_call(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    /// # Safety
    /// As for [`count`].
    #[inline(never)]
    #[allow(improper_ctypes_definitions)]
    unsafe extern "C" fn run(ip: Ip, sp: Sp, frame: &Frame) -> Next {
        // SAFETY: the frame is the running one, and has not started.
        unsafe {
            let region = &*ptr::with_exposed_provenance::<Region>((*ip).compiled.get());
            let call = || {
                frame.deactivate();
                calls::call(frame.routine().jit.call.get(), frame.function(), frame.first_local())
            };
            // It may have been made for code that its function no longer has.
            let is_current = ptr::eq(&*frame.function().routine.get(), frame.routine());
            match is_current.then(|| with_room_for(region.depth - 1, call)).flatten() {
                Some(outcome) => unwind::deliver(frame, outcome),
                None => {
                    frame.ip.set(ip);
                    Next(&*ops::sequels::REDO, sp)
                }
            }
        }
    }
    // SAFETY: the caller's promise, and `run` leaves a state of the frame that is then running.
    unsafe {
        let Next(ip, sp) = run(ip, sp, &*frame);
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}

/// Call a function's compiled code from Rust, if it has any and the arguments need no binding.
#[inline(always)]
pub fn call_directly(function: &Function, first: Option<&Value>, args: Args) -> Option<PyResult> {
    // SAFETY: the function keeps every routine that it has had.
    let routine: &RoutineData = unsafe { &*function.routine.as_ptr() };
    let count = usize::from(first.is_some()) + args.values.len();
    if !(routine.jit.has_call_region.get() && routine.direct_arity.get() as usize == count && args.names.is_empty()) {
        return None;
    }
    let mut row = [const { MaybeUninit::<u64>::uninit() }; 1 + MAX_ARGUMENTS];
    let parameters = match first {
        None => args.values.as_ptr(),
        Some(_) if count > row.len() => return None,
        Some(first) => {
            row.iter_mut()
                .zip(std::iter::once(first).chain(args.values))
                .for_each(|(place, value)| _ = place.write(value.bits()));
            row.as_ptr().cast()
        }
    };
    // SAFETY: there is a borrowed value for each parameter.
    Some(unsafe { calls::call(routine.jit.call.get(), function, parameters) })
}
