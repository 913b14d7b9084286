//! Telling debuggers and profilers what runs: `sys.settrace`, `sys.setprofile` and `sys.monitoring`.
//!
//! While nobody listens, no instruction knows of this. When somebody does, compiled code is retired and every
//! instruction gets the handler in `ops::traced`, which works out the [`Event`]s from the op that its frame ran last.

mod events;
pub mod monitoring;
mod progress;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(super) use self::events::Event;
pub(super) use self::progress::{FrameTracing, Traced};
use super::dispatch::Handler;
use super::routine::RoutineData;
use super::threads::{self, Member};
use super::{Frame, ops, registry};
use crate::prelude::*;

per_interpreter! {
    static IS_ON: Cell<bool> = Cell::new(false);
    static LAST_EPOCH: Cell<u32> = Cell::new(FIRST_EPOCH);
}

const FIRST_EPOCH: u32 = 1;

#[derive(Clone, Copy)]
pub enum Listener {
    Trace,
    Profile,
}

/// Who listens to one thread.
pub struct Listeners {
    functions: [Field<Value>; 2],
    /// One of them is running, and is not told of itself.
    is_busy: Cell<bool>,
    had_any: Cell<bool>,
    /// It changes when listening starts, since what frames have noted before then is out of date.
    epoch: Cell<u32>,
}

impl Default for Listeners {
    fn default() -> Listeners {
        let (functions, is_busy, had_any) = Default::default();
        Listeners { functions, is_busy, had_any, epoch: Cell::new(FIRST_EPOCH) }
    }
}

impl Listeners {
    /// The function, or `None`.
    pub fn get(&self, listener: Listener) -> Value {
        self.functions[listener as usize].get()
    }

    fn are_any(&self) -> bool {
        self.functions.iter().any(|function| !function.get().is_none()) || monitoring::is_active()
    }

    /// Do something with events turned off, or turned on again.
    pub fn while_busy<T>(&self, is_busy: bool, work: impl FnOnce() -> T) -> T {
        let was_busy = self.is_busy.replace(is_busy);
        let outcome = work();
        self.is_busy.set(was_busy);
        outcome
    }
}

/// Have these threads call a function, or no longer call one if it is `None`.
pub fn set(threads: &[Rc<Member>], listener: Listener, function: &Value) {
    threads.iter().for_each(|thread| thread.listeners.functions[listener as usize].set(function.clone()));
    refresh();
}

#[inline(always)]
pub fn is_on() -> bool {
    IS_ON.get()
}

/// Follow a change in who listens.
pub(super) fn refresh() {
    let mut is_wanted = false;
    for thread in threads::members() {
        let has_any = thread.listeners.are_any();
        is_wanted |= has_any;
        if !thread.listeners.had_any.replace(has_any) && has_any {
            LAST_EPOCH.update(|epoch| epoch.wrapping_add(1).max(FIRST_EPOCH));
            thread.listeners.epoch.set(LAST_EPOCH.get());
            let adopt = |frame: &Frame| frame.object().tracing.adopt(frame, LAST_EPOCH.get());
            thread.visit(|| Frame::with_current(|top| std::iter::successors(top, |it| it.caller()).for_each(adopt)));
        }
    }
    match (IS_ON.replace(is_wanted), is_wanted) {
        (false, true) => {
            registry::retire_compiled_code();
            registry::for_each(hook);
        }
        (true, false) => registry::for_each(unhook),
        _ => {}
    }
}

/// The compiler's hooks that ours have taken the place of, each with its op.
#[derive(Default)]
pub(super) struct Displaced(RefCell<Box<[(usize, Handler)]>>);

pub(super) fn hook(routine: &RoutineData) {
    let displaced = routine.linked()[1..].iter().enumerate().filter_map(|(op, instruction)| {
        let handler = instruction.handler.replace(ops::traced::traced);
        (handler as usize != instruction.unhooked.get() as usize).then_some((op, handler))
    });
    routine.displaced.0.replace(displaced.collect());
}

fn unhook(routine: &RoutineData) {
    let instructions = &routine.linked()[1..];
    instructions.iter().for_each(|instruction| instruction.handler.set(instruction.unhooked.get()));
    routine.displaced.0.take().into_iter().for_each(|(op, handler)| instructions[op].handler.set(handler));
}
