//! Leaving frames: by returning, and by an exception that looks for its handler.
//!
//! A `try` costs nothing until something is raised. Then the op that raised is looked up in its
//! code's table of handlers, and frames are popped until one has an entry for it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use super::dispatch::{Next, RAISE_TO_RUST, Sp, TO_RUST};
use super::frame::Frame;
use super::{call_stack, generator, traceback};
use crate::compile::{CodeKind, Position};
use crate::prelude::*;

/// A traceback is larger than the frames it describes, which may be what used up the memory.
const MAX_ENTRIES_WITHOUT_MEMORY: isize = 1000;

/// The exception whose traceback already has its line for the current frame.
static RECORDED: Global<Cell<u64>> = Global::new(Cell::new(0));

/// Raise an exception again, with no new line in its traceback for this frame.
pub(crate) fn again(error: Error) -> Error {
    RECORDED.set(error.value().bits());
    error
}

/// Raise an exception at a narrower place than the whole op.
pub(crate) fn blame(error: Error, frame: &Frame, position: Position) -> Error {
    traceback::extend(&error.0, frame, position);
    again(error)
}

/// Drop the values of a frame's stack that lie above `depth`.
fn cut_stack(frame: &Frame, mut sp: Sp, depth: usize) -> Sp {
    let floor = frame.stack_base().wrapping_add(depth);
    // SAFETY: the frame owns the values under `sp`, and has room up to any handler's depth.
    unsafe {
        while sp > floor {
            sp = sp.sub(1);
            sp.drop_in_place();
        }
        while sp < floor {
            sp.write(Value::NONE);
            sp = sp.add(1);
        }
    }
    sp
}

/// End the current frame, whose stack is empty.
fn leave(frame: &Frame) {
    frame.deactivate();
    match frame.routine().compiled().kind {
        CodeKind::Generator => generator::of(frame).finish(),
        // SAFETY: it is the newest frame, and no longer current.
        _ => unsafe { frame.pop() },
    }
}

/// Return from the current frame.
pub(crate) fn finish(frame: &Frame, sp: Sp, value: Value) -> Next {
    let is_generator = frame.routine().compiled().kind == CodeKind::Generator;
    let resume = frame.resume.get().wrapping_add(usize::from(is_generator));
    let result = frame.result.get();
    cut_stack(frame, sp, 0);
    leave(frame);
    // SAFETY: the caller left this place for the result.
    unsafe { result.write(value) };
    Next(resume, result.wrapping_add(1))
}

/// Find who handles an exception that the current frame's running instruction raised.
#[cold]
#[inline(never)]
pub(crate) fn raise(mut error: Error, mut sp: Sp) -> Next {
    let mut is_recorded = RECORDED.replace(0) == error.value().bits();
    loop {
        let frame = Frame::current().expect("a frame is running");
        let code = frame.routine().compiled();
        let op = frame.op_index();
        let is_old = std::mem::take(&mut is_recorded);
        if !is_old && (call_stack::depth() <= MAX_ENTRIES_WITHOUT_MEMORY || !error.is(&exc::MEMORY_ERROR)) {
            traceback::extend(&error.0, frame, code.positions[op as usize]);
        }
        // A generator that has not started is before its first op, and so outside every `try`.
        if let Some(handler) = code.handler_for(op).filter(|_| frame.ip.get() >= frame.routine().entry.get()) {
            frame.stop_handling(handler.handling as usize);
            frame.start_handling(error.0);
            let next =
                Next(frame.routine().instruction_at(handler.target.0), cut_stack(frame, sp, handler.depth as usize));
            return next;
        }
        // The frame ends at the line that raised, not in the handler that let the exception go on.
        if let Some(op) = traceback::last_op_in(&error.0, frame).filter(|_| is_old) {
            frame.ip.set(frame.routine().instruction_at(op));
        }
        if code.kind == CodeKind::Generator && error.is(&exc::STOP_ITERATION) {
            error = error!(RUNTIME_ERROR, "generator raised StopIteration").caused_by(error);
        }
        cut_stack(frame, sp, 0);
        let is_from_rust = ptr::eq(frame.resume.get(), TO_RUST.as_ptr());
        sp = frame.result.get();
        leave(frame);
        if is_from_rust {
            // SAFETY: the caller left this place for the result.
            unsafe { sp.write(error.0.into()) };
            return Next(&*RAISE_TO_RUST, sp);
        }
    }
}
