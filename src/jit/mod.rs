//! Compiles hot bytecode to machine code.
//!
//! Compiled code is an accelerator. It works on the interpreter's own frames, assumes only what it
//! has just checked, and when a check fails it hands the frame back through a side exit. So nothing
//! is ever invalidated, and what it does not do itself it asks of the interpreter's handlers.
//!
//! ```text
//! cold --heat--> profiled --heat--> compiled --too many side exits--> compiled more generally
//! ```
//!
//! A *region* is all the code that has been seen to run from one entry: a function's start, a loop's
//! head, or the place after a `yield`. This file decides when one is compiled, by putting hooks in
//! front of the entries' handlers.
#![allow(unsafe_code)]
#![expect(clippy::missing_safety_doc, reason = "only the dispatch loop and compiled code call these")]

mod backend;
mod flow;
mod kinds;
mod layout;
mod plain;
mod profile;
mod runtime;
mod translate;

use std::cell::{Cell, RefCell};
use std::ptr;

use self::profile::Profile;
use crate::compile::{CodeKind, Op};
use crate::prelude::*;
use crate::vm::dispatch::{self, Exit, Instruction, Ip, Next, Sp};
use crate::vm::frame::{CALLS, Frame};
use crate::vm::routine::RoutineData;
use crate::vm::{Compilation, ops, unwind};

/// A region's machine code. It runs the frame from its entry, and says where to go on.
type Compiled = unsafe extern "C" fn(*const Frame) -> Next;

/// How often things must happen before we act on them.
struct Thresholds {
    profile: u32,
    compile: u32,
    /// How many times longer the first region waits, since it must also bring Cranelift into memory.
    first_waits: u8,
    /// Side exits before a routine's code is thrown away; it doubles each time.
    recompile: u32,
}

/// Compiling takes about as long as the interpreter does over this many turns of a loop.
const WHEN_HOT: Thresholds = Thresholds { profile: 500, compile: 6000, first_waits: 8, recompile: 3000 };
const ALWAYS: Thresholds = Thresholds { profile: 1, compile: 2, first_waits: 0, recompile: 2 };
const MAX_ROUNDS: u32 = 8;

fn thresholds() -> &'static Thresholds {
    if crate::vm::COMPILATION.get() == Compilation::Always { &ALWAYS } else { &WHEN_HOT }
}

/// What a routine knows about its compiled code.
#[derive(Default)]
#[repr(C)]
pub struct State {
    /// The region that starts a call, which sets up the locals that are no parameters; or zero.
    call: Cell<usize>,
    profile: RefCell<Option<Box<Profile>>>,
    exits_taken: Cell<u32>,
    rounds: Cell<u32>,
    /// Code may still be running after it has been thrown away, so its exits stay.
    #[expect(clippy::vec_box, reason = "compiled code points to them")]
    side_exits: RefCell<Vec<Box<SideExit>>>,
}

trace_fields!(State: profile);

impl State {
    /// The profile of a routine that is being translated, by itself or into its caller.
    fn lend_profile(&self) -> Option<&Profile> {
        // SAFETY: nothing is profiled while a region is being translated.
        unsafe { self.profile.try_borrow_unguarded() }.ok()?.as_deref()
    }
}

/// A way out of compiled code. It is returned in place of an instruction, with its low bit set.
#[derive(Clone, Copy)]
struct SideExit {
    op: u32,
    /// How many values it leaves on the stack.
    depth: usize,
    /// A bit for each stack value, from the top, that was written without a reference of its own.
    borrowed: u64,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The op is not the case that was compiled.
    Guard,
    /// The op has not been compiled, or the locals are not what its code expects, or a poll is due.
    Arrival,
    /// The op has raised the exception in `runtime::RAISED`.
    Raise,
}

/// Start counting how often a routine's entries run.
pub fn watch(routine: &RoutineData) {
    if crate::vm::COMPILATION.get() != Compilation::Never && crate::vm::fast::pool_is_whole() {
        flow::entries(routine.compiled()).for_each(|op| routine.instruction(op).handler.set(count));
        if routine.compiled().kind == CodeKind::Generator {
            routine.linked()[0].handler.set(count);
        }
    }
}

/// Never compile a routine. It is too late if there has been code for it, which may be running.
pub fn unwatch(routine: &RoutineData) -> bool {
    let is_in_time = routine.jit.rounds.get() == 0 && compiled_entries(routine).is_empty();
    if is_in_time {
        routine.linked().iter().for_each(|instruction| rehook(instruction, false, false));
    }
    is_in_time
}

/// The ops at which a routine has compiled code.
pub fn compiled_entries(routine: &RoutineData) -> Vec<u32> {
    let instructions = routine.linked().iter().filter(|entry| entry.compiled.get() != 0);
    instructions.filter_map(|entry| routine.op_index(entry)).collect()
}

/// Give an instruction the hook that it is due, if any.
fn rehook(instruction: &Instruction, is_entry: bool, is_profiled: bool) {
    instruction.handler.set(match () {
        () if instruction.compiled.get() != 0 => enter,
        () if is_profiled => record,
        () if is_entry => count,
        () => instruction.unhooked.get(),
    });
}

/// The hook on an entry that is not compiled yet.
unsafe fn count(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    #[inline(never)]
    unsafe fn heat_up(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
        // SAFETY: a handler is called as `dispatch` says.
        unsafe {
            on_heat(&*ip, sp, &*frame);
            (*ip).unhooked.get()(ip, sp, frame)
        }
    }
    // SAFETY: as above.
    unsafe {
        match (*ip).fuel.get().checked_sub(1) {
            Some(fuel) => (*ip).fuel.set(fuel),
            None => return heat_up(ip, sp, frame),
        }
        (*ip).unhooked.get()(ip, sp, frame)
    }
}

/// An entry's fuel has run out, so it takes its next step toward being compiled.
#[inline(never)]
fn on_heat(entry: &Instruction, sp: Sp, frame: &Frame) {
    let (routine, thresholds) = (frame.routine(), thresholds());
    let stage = entry.stage.replace(entry.stage.get().saturating_add(1));
    match stage {
        0 if thresholds.profile > 1 => entry.fuel.set(thresholds.profile),
        0 | 1 => {
            entry.stage.set(2);
            entry.fuel.set(thresholds.compile - thresholds.profile - 1);
            if routine.jit.profile.borrow().is_none() {
                routine.jit.profile.replace(Some(Box::new(Profile::new(routine.compiled()))));
                (0..routine.compiled().ops.len() as u32).for_each(|op| rehook(routine.instruction(op), false, true));
            }
            observe(entry, sp, frame);
        }
        _ if stage < 2 + thresholds.first_waits && !backend::has_started() => entry.fuel.set(thresholds.compile),
        _ => compile(entry, sp, frame),
    }
}

/// Add what the instruction is about to be given to the profile, and say whether more is wanted.
fn observe(instruction: &Instruction, sp: Sp, frame: &Frame) -> bool {
    let routine = frame.routine();
    let (mut profile, op) = (routine.jit.profile.borrow_mut(), routine.op_index(instruction));
    let is_an_op = ptr::from_ref(instruction) >= routine.entry.get();
    profile
        .as_mut()
        .zip(op.filter(|_| is_an_op))
        .is_some_and(|(profile, op)| profile.observe(op, instruction, sp, frame))
}

/// The hook on an instruction that has not been seen often enough.
unsafe fn record(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
    #[inline(never)]
    fn note(instruction: &Instruction, sp: Sp, frame: &Frame) -> bool {
        let routine = frame.routine();
        let op = routine.op_index(instruction).unwrap_or(0);
        let is_entry = routine.jit.profile.borrow().as_ref().is_some_and(|profile| profile.site(op).is_entry);
        rehook(instruction, is_entry, observe(instruction, sp, frame));
        is_entry
    }
    // SAFETY: a handler is called as `dispatch` says.
    unsafe {
        match (*ip).op() {
            _ if note(&*ip, sp, &*frame) => count(ip, sp, frame),
            // A call's fast handler may do the next op's work too, and that op must be seen.
            op @ Op::Call { .. } => ops::handler_for(op)(ip, sp, frame),
            _ => (*ip).unhooked.get()(ip, sp, frame),
        }
    }
}

fn compile(entry: &Instruction, sp: Sp, frame: &Frame) {
    let routine = frame.routine();
    routine.jit.profile.borrow_mut().iter_mut().for_each(|profile| profile.note_use());
    let depth = (sp.addr() - frame.stack_base().addr()) / size_of::<Value>();
    let region = routine.jit.lend_profile().and_then(|profile| backend::compile(routine, profile, entry, depth));
    let Some(region) = region else { return entry.handler.set(entry.unhooked.get()) };
    routine.jit.side_exits.borrow_mut().extend(region.side_exits);
    entry.compiled.set(region.address);
    if region.starts_call {
        routine.jit.call.set(region.address);
    }
    rehook(entry, true, false);
}

/// The hook on an entry that is compiled.
unsafe fn enter(ip: Ip, _sp: Sp, frame: *const Frame) -> Exit {
    // SAFETY: the code was compiled for this instruction, and it leaves a state of the current frame.
    unsafe {
        let Next(ip, sp) = std::mem::transmute::<usize, Compiled>((*ip).compiled.get())(frame);
        if ip.addr() & 1 != 0 || dispatch::is_poll_due() {
            return come_back(ip, sp);
        }
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}

#[inline(never)]
unsafe fn come_back(ip: Ip, sp: Sp) -> Exit {
    // SAFETY: as in `enter`. After a side exit the op runs without its hook, or it would exit again.
    unsafe {
        let (exit, exited) = (ip.map_addr(|address| address & !1).cast::<SideExit>(), ip.addr() & 1 != 0);
        let Next(ip, sp) = if exited { take_exit(*exit) } else { Next(ip, sp) };
        let Next(next, sp) = if dispatch::is_poll_due() { dispatch::poll_before(Next(ip, sp)) } else { Next(ip, sp) };
        let is_stuck = exited && next == ip && (*ip).compiled.get() != 0;
        if is_stuck {
            (*ip).unhooked.get()(ip, sp, CALLS.current.get())
        } else {
            dispatch::dispatch(next, sp, CALLS.current.get())
        }
    }
}

/// Make the current frame fit for the interpreter again, and learn from the exit.
#[inline(never)]
unsafe fn take_exit(exit: SideExit) -> Next {
    // SAFETY: compiled code has left its frame current, and the values that the exit speaks of on its stack.
    let (frame, sp) = unsafe {
        let (frame, mut borrowed) = (&*CALLS.current.get(), exit.borrowed);
        let sp = frame.stack_base().add(exit.depth);
        while borrowed != 0 {
            std::mem::forget((*sp.sub(1 + borrowed.trailing_zeros() as usize)).clone());
            borrowed &= borrowed - 1;
        }
        (frame, sp)
    };
    let (routine, instruction) = (frame.routine(), frame.routine().instruction(exit.op));
    frame.ip.set(instruction);
    if exit.cause == Cause::Raise {
        // SAFETY: `sp` is the top of the running frame's stack.
        return unsafe { unwind::raise(runtime::take_raised(), sp) };
    }
    let state = &routine.jit;
    if state.rounds.get() < MAX_ROUNDS && !dispatch::is_poll_due() {
        observe(instruction, sp, frame);
        if let Some(profile) = state.profile.borrow_mut().as_mut().filter(|_| exit.cause == Cause::Guard) {
            profile.note_failure(exit.op);
        }
        if state.exits_taken.replace(state.exits_taken.get() + 1) >= thresholds().recompile << state.rounds.get() {
            discard(routine);
        }
    }
    Next(instruction, sp)
}

/// Throw a routine's code away. Its entries are soon compiled again, from what has been learnt.
fn discard(routine: &RoutineData) {
    let state = &routine.jit;
    state.rounds.update(|rounds| rounds + 1);
    state.call.set(0);
    if let Some(profile) = state.profile.borrow_mut().as_mut() {
        profile.generalise(state.exits_taken.take());
    }
    for entry in routine.linked().iter().filter(|entry| entry.compiled.take() != 0) {
        entry.fuel.set(thresholds().profile);
        rehook(entry, true, false);
    }
}
