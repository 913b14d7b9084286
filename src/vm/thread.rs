//! All that belongs to one thread of Python.
//!
//! The running thread's state lies in `PerThread` statics, where handlers and compiled code reach it at fixed
//! addresses. Any other thread's lies in a [`Thread`]. Each such static is named here, which `tests/layers.rs` checks.
#![allow(unsafe_code)]

use super::call_stack::{CALLS, CallStack};
use super::generator::{HOOKS, ORIGIN_DEPTH};
use super::import::INITIALISING;
use crate::object::Value;
use crate::object::stack::{self, NESTING, SAFE_ABOVE};
use crate::protocol::{Identities, SHOWING};
use crate::types::exception::{Exception, HANDLED};
use crate::types::module::Module;

/// A thread of Python that is not running.
pub struct Thread {
    calls: CallStack,
    handled: Vec<Exception>,
    initialising: Vec<Module>,
    showing: Identities,
    nesting: usize,
    generator_hooks: [Value; 2],
    origin_depth: usize,
    safe_above: usize,
}

impl Thread {
    /// A thread with no frames, to run on the caller's native stack.
    pub(super) fn new() -> Thread {
        Thread {
            calls: CallStack::new(),
            handled: Vec::new(),
            initialising: Vec::new(),
            showing: Identities::default(),
            nesting: 0,
            generator_hooks: [Value::NONE; 2],
            origin_depth: 0,
            safe_above: stack::first_mark(),
        }
    }

    /// Exchange this thread with the one that is running.
    ///
    /// # Safety
    /// Native code that is at work for a thread goes on only while that thread is the running one.
    pub(super) unsafe fn swap(&mut self) {
        let Thread { calls, handled, initialising, showing, nesting, generator_hooks, origin_depth, safe_above } = self;
        CALLS.swap(calls);
        std::mem::swap(handled, &mut HANDLED.borrow_mut());
        std::mem::swap(initialising, &mut INITIALISING.borrow_mut());
        std::mem::swap(showing, &mut SHOWING.borrow_mut());
        *nesting = NESTING.replace(*nesting);
        HOOKS.iter().zip(generator_hooks).for_each(|(hook, own)| *own = hook.replace(std::mem::take(own)));
        *origin_depth = ORIGIN_DEPTH.replace(*origin_depth);
        stack::set_safe_above(std::mem::replace(safe_above, SAFE_ABOVE.get()));
    }

    /// Do `work` as a new thread of Python, and then go back to the one that was running, even after a panic.
    pub fn run_new<T>(work: impl FnOnce() -> T) -> T {
        struct Outer(Thread);

        impl Drop for Outer {
            fn drop(&mut self) {
                // SAFETY: the work has ended, and what goes on is the outer thread's.
                unsafe { self.0.swap() };
            }
        }

        let mut outer = Outer(Thread::new());
        // SAFETY: the caller goes on only once `outer` has been dropped.
        unsafe { outer.0.swap() };
        work()
    }
}
