//! Calls into and out of the code of a whole function.
//!
//! That code takes the function and a row of its parameters, all borrowed, and makes no frame. It returns a result, or
//! zero. Then the caller asks [`finish`], since the interpreter may have the rest of the call to do.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::{Borrowed, take_raised, word};
use crate::object::stack;
use crate::prelude::*;
use crate::types::function::Function;
use crate::vm::dispatch::{self, Next};
use crate::vm::frame::Frame;

pub type Code = unsafe extern "C" fn(Borrowed<Function>, *const Value) -> u64;

/// What is left of a call whose code has just given zero without raising.
#[derive(Clone, Copy)]
pub(super) enum Pending {
    /// All of it: the recursion limit or the end of the native stack is near.
    Call(u64, *const Value),
    /// Its frames have been rebuilt. This is the outermost, and where the innermost goes on.
    Frames(*const Frame, Next),
}

pub(super) static PENDING: Global<Cell<Option<Pending>>> = Global::new(Cell::new(None));

/// The code of a function that has none.
///
/// # Safety
/// `parameters` holds a value for each of those of the function's routine, which is linked.
pub unsafe extern "C" fn interpret(function: Borrowed<Function>, parameters: *const Value) -> u64 {
    let routine = function.routine.get();
    crate::jit::note_call(&routine);
    // SAFETY: the caller's promise, and the new frame starts at its first instruction.
    let run = || unsafe {
        let frame = Frame::push(&function, &routine)?;
        let count = routine.compiled().parameters.count();
        frame
            .locals()
            .iter()
            .zip(std::slice::from_raw_parts(parameters, count))
            .for_each(|(local, value)| local.initialise(value.clone()));
        dispatch::run(frame, || Next(frame.ip.get(), frame.sp.get())).map(|(result, _)| result)
    };
    word(if stack::has_reserve() { run() } else { stack::with_room(run) })
}

pub extern "C" fn postpone(function: u64, parameters: *const Value) -> u64 {
    PENDING.set(Some(Pending::Call(function, parameters)));
    0
}

/// The result of a call whose code has given zero, or zero again if it has raised.
///
/// # Safety
/// That code has only just returned.
pub unsafe extern "C" fn finish() -> u64 {
    // SAFETY: the caller's promise, so what is pending is still as it was left.
    unsafe {
        match PENDING.take() {
            None => 0,
            Some(Pending::Call(function, parameters)) => {
                interpret(ManuallyDrop::new(Ref::from_value_unchecked(Value::from_bits(function))), parameters)
            }
            Some(Pending::Frames(outermost, next)) => word(dispatch::carry_on(&*outermost, next)),
        }
    }
}

/// # Safety
/// `code` is that of the function's routine, and `parameters` holds a value for each of its parameters.
#[inline(always)]
pub unsafe fn call(code: Code, function: &Function, parameters: *const Value) -> PyResult {
    // SAFETY: the caller's promise, and the copy of the function is not dropped.
    unsafe {
        match code(ManuallyDrop::new(std::ptr::read(function)), parameters) {
            0 => std::num::NonZeroU64::new(finish()).map(|bits| Value::from_bits(bits.get())).ok_or_else(take_raised),
            bits => Ok(Value::from_bits(bits)),
        }
    }
}
