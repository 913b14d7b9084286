//! Leaving frames: by returning, and by an exception that looks for its handler.
//!
//! A `try` costs nothing until something is raised. Then the op that raised is looked up in its
//! code's table of handlers, and frames are popped until one has an entry for it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use super::dispatch::{Next, RAISE_TO_RUST, Sp, TO_RUST};
use super::frame::{CALLS, Frame};
use super::tracing::{self, Traced};
use super::{call_stack, generator, sampling, traceback};
use crate::compile::{CodeKind, Op, Position};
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
///
/// # Safety
/// `sp` is the top of the frame's stack, which has room for `depth` values.
unsafe fn cut_stack(frame: &Frame, mut sp: Sp, depth: usize) -> Sp {
    let floor = frame.stack_base().wrapping_add(depth);
    // SAFETY: the caller's promise.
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

/// # Safety
/// The frame is the running one, its stack is empty, and it is not used again.
unsafe fn leave(frame: &Frame) {
    // SAFETY: the caller's promise, and the kind says where the frame lies.
    unsafe {
        frame.deactivate();
        match frame.routine().compiled().kind {
            CodeKind::Generator => generator::of(frame).finish(),
            _ => frame.pop(),
        }
    }
}

/// Return from the current frame.
///
/// # Safety
/// The frame is the running one, `sp` is the top of its stack, and it is not used again.
pub(crate) unsafe fn finish(frame: &Frame, sp: Sp, value: Value) -> Next {
    let is_generator = frame.routine().compiled().kind == CodeKind::Generator;
    let resume = frame.resume.get().wrapping_add(usize::from(is_generator));
    let result = frame.result.get();
    // SAFETY: the caller's promise, and the frame's own caller left this place for the result.
    unsafe {
        cut_stack(frame, sp, 0);
        leave(frame);
        result.write(value);
    }
    Next(resume, result.wrapping_add(1))
}

/// End a frame that has only held the arguments while compiled code has done its work.
///
/// # Safety
/// The frame is the newest on the call stack, has not started, and has been deactivated.
#[cfg(feature = "jit")]
pub(crate) unsafe fn deliver(frame: &Frame, outcome: PyResult) -> Next {
    let resume = frame.resume.get();
    let result = frame.result.get();
    // SAFETY: the caller's promise, and the frame's own caller left this place for the result.
    unsafe {
        frame.pop();
        let (value, next) = match outcome {
            Ok(value) => (value, Next(resume, result.add(1))),
            Err(error) if ptr::eq(resume, TO_RUST.as_ptr()) => (error.0.into(), Next(&*RAISE_TO_RUST, result)),
            Err(error) => return raise(error, result),
        };
        result.write(value);
        if super::dispatch::is_poll_due() { super::dispatch::poll_before(next) } else { next }
    }
}

/// Find who handles an exception that the current frame's running instruction raised.
///
/// # Safety
/// `sp` is the top of the running frame's stack. Any frame may have ended when this returns.
#[cold]
#[inline(never)]
pub(crate) unsafe fn raise(mut error: Error, mut sp: Sp) -> Next {
    let mut is_recorded = RECORDED.replace(0) == error.value().bits();
    loop {
        // SAFETY: the caller's promise at first, and then a frame that was not entered from Rust has a caller.
        let frame = unsafe { &*CALLS.current.get() };
        let code = frame.routine().compiled();
        let op = frame.op_index();
        sampling::serve_in(frame, frame.ip.get());
        let is_old = std::mem::take(&mut is_recorded);
        if !is_old && (call_stack::depth() <= MAX_ENTRIES_WITHOUT_MEMORY || !error.is(&exc::MEMORY_ERROR)) {
            traceback::extend(&error.0, frame, code.positions[op as usize]);
        }
        let traced = || tracing::is_on().then(|| Traced::of(frame)).flatten();
        if let Some(traced) = traced() {
            let passes_on = matches!(
                code.ops[op as usize],
                Op::RaiseHandled | Op::Propagate | Op::RaiseLeftovers | Op::EndAsyncFor
            );
            error = traced.raises(error, !(is_old && passes_on));
        }
        // A generator that has not started is before its first op, and so outside every `try`.
        if let Some(handler) = code.handler_for(op).filter(|_| frame.ip.get() >= frame.routine().entry.get()) {
            if let Some(traced) = traced() {
                error = traced.catches(error);
            }
            frame.stop_handling(handler.handling as usize);
            frame.start_handling(error.0);
            // SAFETY: `sp` is the top of its stack, and the handler's depth is one that its code reaches.
            let sp = unsafe { cut_stack(frame, sp, handler.depth as usize) };
            return Next(frame.routine().instruction_at(handler.target.0), sp);
        }
        // After the clean-up of a `with` or of an `except`'s name, the frame ends at the line that raised.
        let has_tidied =
            matches!(code.ops[..op as usize], [.., Op::JumpIf { .. } | Op::Clear { .. } | Op::Delete { .. }]);
        if let Some(op) = traceback::last_op_in(&error.0, frame).filter(|_| is_old && has_tidied) {
            frame.ip.set(frame.routine().instruction_at(op));
        }
        if let Some(traced) = traced() {
            error = traced.unwinds(error);
        }
        if code.kind == CodeKind::Generator {
            error = generator::escaping(error, code);
        }
        let resume = frame.resume.get();
        // SAFETY: `sp` is the top of its stack. The top of its caller's is where the result would have gone.
        unsafe {
            cut_stack(frame, sp, 0);
            sp = frame.result.get();
            leave(frame);
        }
        if ptr::eq(resume, TO_RUST.as_ptr()) {
            // SAFETY: the caller left this place for the result.
            unsafe { sp.write(error.0.into()) };
            return Next(&*RAISE_TO_RUST, sp);
        }
        #[cfg(feature = "jit")]
        if ptr::eq(resume, &*super::ops::sequels::AFTER_NEXT) && error.is(&exc::STOP_ITERATION) {
            // SAFETY: as above.
            unsafe { sp.write(Value::MISSING) };
            return Next(resume, sp.wrapping_add(1));
        }
    }
}
