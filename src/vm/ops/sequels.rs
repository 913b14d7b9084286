//! How the interpreter finishes an op that compiled code has begun.
//!
//! Compiled code does each op in two steps: it gets an *answer*, which goes on the stack, and then uses that. If it is
//! left in between, as when the answer comes from a function that it has inlined, one of these does the rest.
#![allow(unsafe_code)]

use super::common::*;
use crate::compile::UnaryOp;
use crate::object::TypeData;
use crate::protocol::on_sequences;
use crate::types::class::{dunder, instantiate};
use crate::types::tuple::TupleData;
use crate::vm::dispatch::{self, Instruction};
use crate::vm::fast::calls::{AFTER_INIT, AFTER_OPERATOR};
use crate::vm::frame::CALLS;
use crate::vm::{fast, unwind};

/// What the value that a function gives back is to its caller's op.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sequel {
    Answer,
    /// An item for a loop, or the end of it.
    Generator,
    /// What these methods have returned. Under that of `__init__` lies the instance.
    Init,
    Truth,
    Len,
    Iter,
    /// Its `StopIteration` ends the caller's loop.
    Next,
    /// Under this lie the class and a tuple of its arguments.
    New,
    /// Under these lie the two operands.
    Operator,
    Reflected,
    InPlace,
    Comparison,
    /// Of `__eq__`, for `!=`.
    Inequality,
    /// Compiled code brings the continuation.
    Own(Ip),
}

/// Go on with a general handler, at the instruction that the frame is in the middle of.
macro_rules! continuation {
    ($handler:ident) => {{
        /// # Safety
        /// The frame's stack is as the handler expects it.
        unsafe fn resume(_: Ip, sp: Sp, frame: *const Frame) -> Exit {
            // SAFETY: the caller's promise.
            unsafe { $handler((*frame).ip.get(), sp, frame) }
        }
        static CONTINUATION: Global<Instruction> = Global::new(Instruction::continuation(resume));
        &*CONTINUATION
    }};
}

impl Sequel {
    /// How many values under the result are dropped when it becomes the answer.
    pub fn kept(self) -> usize {
        use Sequel::*;
        if matches!(self, New | Operator | Reflected | InPlace | Comparison | Inequality) { 2 } else { 0 }
    }

    /// What runs once the result has been pushed.
    pub(crate) fn continuation(self, instruction: &Instruction) -> *const Instruction {
        match self {
            Sequel::Answer => continuation!(after_answer),
            Sequel::Generator => fast::loops::after_generator(instruction).as_ptr(),
            Sequel::Init => &*AFTER_INIT,
            Sequel::Truth => continuation!(after_truth),
            Sequel::Len => continuation!(after_len),
            Sequel::Iter => continuation!(after_iter),
            Sequel::Next => &*AFTER_NEXT,
            Sequel::New => continuation!(after_new),
            Sequel::Operator => &*AFTER_OPERATOR,
            Sequel::Reflected => continuation!(after_reflected),
            Sequel::InPlace => continuation!(after_in_place),
            Sequel::Comparison => continuation!(after_comparison),
            Sequel::Inequality => continuation!(after_inequality),
            Sequel::Own(continuation) => continuation,
        }
    }
}

/// Do the frame's instruction from its start, without its hook, which would lead straight back to compiled code.
pub(crate) static REDO: Global<Instruction> = Global::new(Instruction::continuation(redo));
/// Unwinding knows it by its address.
pub(crate) static AFTER_NEXT: Global<Instruction> = Global::new(Instruction::continuation(after_next));
/// Raise the exception that is on top of the stack.
pub(crate) static RAISE: Global<Instruction> = Global::new(Instruction::continuation(raise_top));

/// # Safety
/// `sp` is the top of the frame's stack as it is before the frame's instruction.
unsafe fn redo(_: Ip, sp: Sp, frame: *const Frame) -> Exit {
    // SAFETY: the caller's promise.
    unsafe {
        let ip = (*frame).ip.get();
        let next = if dispatch::is_poll_due() { dispatch::poll_before(Next(ip, sp)) } else { Next(ip, sp) };
        let handler = if next.0 == ip { &(*ip).unhooked } else { &(*next.0).handler };
        handler.get()(next.0, next.1, CALLS.current.get())
    }
}

/// # Safety
/// The frame is at a `for`, and the value under `sp` is its item, or `MISSING`.
unsafe fn after_next(_: Ip, sp: Sp, frame: *const Frame) -> Exit {
    // SAFETY: the caller's promise.
    unsafe { after_answer((*frame).ip.get(), sp, frame) }
}

/// # Safety
/// The value under `sp` is an exception.
unsafe fn raise_top(_: Ip, sp: Sp, _: *const Frame) -> Exit {
    // SAFETY: the caller's promise.
    unsafe {
        let Next(ip, sp) = unwind::raise(Error(Ref::from_value_unchecked(sp.sub(1).read())), sp.sub(1));
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}

/// The rest of any op, given its answer.
fn finish(cx: &mut Context, answer: Value) -> PyResult<()> {
    match *cx.instruction.op() {
        Binary { .. } | InPlace { .. } | GetItem { .. } => cx.store(2, answer),
        SetItem { .. } | SetAttr { .. } | ListAppend { .. } | SetAdd { .. } | DictInsert { .. } => Ok(()),
        Unary { op: UnaryOp::Not, .. } => cx.push(!answer.is_true()?),
        Is { when, .. } | In { when, .. } => cx.push(answer.is_true()? == when),
        JumpIf { when, target, .. }
        | JumpIfCompare { when, target, .. }
        | JumpIfIs { when, target, .. }
        | JumpIfIn { when, target, .. } => cx.jump_if(answer.is_true()? == when, target),
        JumpIfOrPop { when, target } => {
            let jumps = answer.is_true()? == when;
            cx.discard(usize::from(!jumps));
            cx.jump_if(jumps, target)
        }
        ForIter { .. } if answer.is_missing() => {
            cx.discard(1);
            Ok(())
        }
        ForIter { body, .. } => cx.store(0, answer).and_then(|()| cx.jump_if(true, body)),
        _ => cx.push(answer),
    }
}

/// The rest of an operator whose method may have answered `NotImplemented`.
fn unless_declined(cx: &mut Context, go_on: impl FnOnce(&Value, &Value) -> PyResult) -> PyResult<()> {
    let answer = cx.pop();
    let right = cx.pop();
    let left = cx.pop();
    finish(cx, if answer.is_not_implemented() { go_on(&left, &right)? } else { answer })
}

general! {
    fn after_answer(cx) {
        // Some ops have several answers, or none, and are done with them.
        if super::detached::body_for(*cx.instruction.op()).is_some() {
            return Ok(());
        }
        let answer = cx.pop();
        finish(cx, answer)
    }

    fn after_truth(cx) {
        let truth = dunder::truth_answer(&cx.pop())?;
        finish(cx, truth.into())
    }

    fn after_len(cx) {
        let len = dunder::len_answer(&cx.pop())?;
        finish(cx, len.into())
    }

    fn after_iter(cx) {
        let iterator = dunder::iter_answer(cx.pop())?;
        cx.push(iterator)
    }

    fn after_new(cx) {
        let made = cx.pop();
        let arguments = Args::new(cx.peek_as::<TupleData>(1).items());
        let instance = instantiate::initialise(cx.peek_as::<TypeData>(2), made, arguments)?;
        cx.discard(2);
        cx.push(instance)
    }

    fn after_reflected(cx, whole @ (Binary { op, .. } | InPlace { op, .. })) {
        unless_declined(cx, |left, right| on_sequences(op, left, right, matches!(whole, InPlace { .. })))
    }

    fn after_inequality(cx) {
        let equal = cx.pop();
        cx.push(if equal.is_not_implemented() { equal } else { (!equal.is_true()?).into() })?;
        after_comparison::body(cx)
    }

    fn after_in_place(cx, InPlace { op, .. }) { unless_declined(cx, |left, right| left.in_place_declined(op, right)) }

    fn after_comparison(cx, (Compare { op, .. } | JumpIfCompare { op, .. })) {
        unless_declined(cx, |left, right| left.compare_declined(right, op, true))
    }
}
