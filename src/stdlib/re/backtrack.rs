//! Runs the backtracking engine so that Ctrl-C can stop it.
//!
//! The engine has no way to be cancelled, but it asks for the text's bytes at every step. So it runs as a coroutine,
//! on a text that suspends it for good once the program must stop.
#![allow(unsafe_code, reason = "a coroutine that borrows")]

use std::cell::Cell;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use fancy_regex::{Input, Regex, RegexInput};

use super::engine::{Spans, beyond};
use crate::object::poll::must_stop;
use crate::prelude::*;

const STACK_SIZE: usize = 1 << 20;

static IDLE_STACK: Global<Cell<Option<DefaultStack>>> = Global::new(Cell::new(None));

pub fn search(regex: &Regex, bytes: &[u8], start: usize, anchored: bool) -> PyResult<Option<Spans>> {
    let run = |yielder: &Yielder<(), ()>, ()| {
        let text = Watched { bytes, yielder };
        let found = regex.captures_input(RegexInput::new(&text).from_pos(start).anchored(anchored))?;
        Ok::<_, fancy_regex::Error>(found.map(|groups| groups.iter().collect()))
    };
    let stack = IDLE_STACK.take().map_or_else(|| DefaultStack::new(STACK_SIZE), Ok).map_err(|_| Error::memory())?;
    // SAFETY: it is resumed only here, where what it borrows is alive.
    let mut coroutine = unsafe { Coroutine::with_stack_unchecked(stack, run) };
    loop {
        if let CoroutineResult::Return(found) = coroutine.resume(()) {
            IDLE_STACK.set(Some(coroutine.into_stack()));
            return found.map_err(beyond);
        } else if let Err(error) = check_interrupt() {
            // Dropping it would take unwinding, which a release build does not have.
            std::mem::forget(coroutine);
            return Err(error);
        }
    }
}

struct Watched<'a> {
    bytes: &'a [u8],
    yielder: &'a Yielder<(), ()>,
}

impl Watched<'_> {
    #[cold]
    #[inline(never)]
    fn suspend(&self) {
        self.yielder.suspend(());
    }
}

impl Input for Watched<'_> {
    type Match<'t>
        = regex_automata::Span
    where
        Self: 't;

    #[inline(always)]
    fn as_bytes(&self) -> &[u8] {
        if must_stop() {
            self.suspend();
        }
        self.bytes
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn is_char_boundary(&self, at: usize) -> bool {
        self.bytes.is_char_boundary(at)
    }

    fn is_ascii(&self) -> bool {
        self.bytes.is_ascii()
    }

    fn prev_codepoint_ix(&self, at: usize) -> usize {
        self.bytes.prev_codepoint_ix(at)
    }

    fn make_match(&self, start: usize, end: usize) -> regex_automata::Span {
        (start..end).into()
    }

    fn advance_position(&self, at: usize) -> usize {
        self.bytes.advance_position(at)
    }
}
