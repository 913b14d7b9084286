//! The fast handlers: the easy cases of the common instructions. Only a few have a call in them.
//!
//! A handler is generic over where its operands are, and the linker picks the instance. It either
//! does all that the general handler would, or changes nothing and jumps there.
//!
//! Invariant: a handler has no local with a destructor and lets no local's address escape, or its
//! last call would not be a jump.
//!
//! Each handler keeps to its op's row in the opcode table. Its `SAFETY` comment says what more it rests on.
#![allow(unsafe_code)]

pub(crate) mod arithmetic;
pub(super) mod attributes;
mod branches;
pub(crate) mod calls;
mod items;
pub(crate) mod iterators;
pub(crate) mod loops;
mod machine;
pub(crate) mod methods;
pub(super) mod moves;
mod natives;
pub(crate) mod tables;
mod text;
mod wide;

use self::machine::specialised;
use super::dispatch::{Handler, Instruction};
use super::link::local_operand;
use crate::compile::{CellId, CodeKind, Op, UnaryOp};
use crate::prelude::*;

/// What every file of handlers needs.
mod common {
    pub(super) use super::machine::{FIXED, Kind, LOCAL, Machine, STACK, fast, specialised};
    pub use crate::object::{borrow_unguarded, borrow_unguarded_mut};
    pub use crate::prelude::*;
    pub(super) use crate::vm::dispatch::{Exit, Handler, Instruction, Ip, Next, Sp};
    pub(super) use crate::vm::frame::{CALLS, Frame};
    pub(super) use crate::vm::ops;
}

/// Whether a fast handler may make any int that fits the word, without asking the pool.
pub(crate) fn pool_is_whole() -> bool {
    Value::pool() == (Value::SMALL_MIN..=Value::SMALL_MAX)
}

/// The handler that an instruction starts with. Those for calls, loops and attributes are chosen
/// later, by the general handlers, once they have seen what they are given.
pub(super) fn handler_for(instruction: &Instruction, kind: CodeKind) -> Option<Handler> {
    let with_operand = |index: usize, operand: usize, handler: Handler| {
        instruction.operands[index].set(operand);
        handler
    };
    let cell = |cell: CellId, own: Handler, free: Handler| match cell {
        CellId::Own(local) => with_operand(0, local_operand(local), own),
        CellId::Free(index) => with_operand(0, index as usize, free),
    };
    Some(match *instruction.op() {
        Op::Load { .. } => specialised!(instruction, [A] moves::load::<A>),
        Op::LoadTwo { .. } => specialised!(instruction, [A B] moves::load_two::<A, B>),
        Op::LoadThree { .. } => specialised!(instruction, [A B C] moves::load_three::<A, B, C>),
        Op::Store { .. } => specialised!(instruction, [A B] moves::store::<A, B>),
        Op::StoreTwo { first, second } => {
            instruction.operands[0].set(local_operand(first));
            with_operand(1, local_operand(second), moves::store_two)
        }
        Op::LoadCell { cell: id } => cell(id, moves::load_cell::<false>, moves::load_cell::<true>),
        Op::StoreCell { cell: id } => cell(id, moves::store_cell::<false>, moves::store_cell::<true>),
        Op::Pop => moves::pop,
        Op::Copy { depth } => with_operand(0, depth as usize, moves::copy),
        Op::Swap { depth } => with_operand(0, depth as usize, moves::swap),

        Op::Unary { op: UnaryOp::Not, .. } => specialised!(instruction, [A] branches::not::<A>),
        Op::Unary { op: UnaryOp::Neg, .. } if pool_is_whole() => specialised!(instruction, [A] arithmetic::negate::<A>),
        Op::Binary { op, .. } | Op::InPlace { op, .. } if pool_is_whole() => arithmetic::handler_for(instruction, op)?,
        Op::Compare { op, .. } => branches::comparison(instruction, op, None),
        Op::JumpIfCompare { op, when, .. } => branches::comparison(instruction, op, Some(when)),
        Op::Jump { .. } => branches::jump,
        Op::JumpIf { when: true, .. } => specialised!(instruction, [A] branches::jump_if::<A, true>),
        Op::JumpIf { when: false, .. } => specialised!(instruction, [A] branches::jump_if::<A, false>),
        Op::JumpIfOrPop { when: true, .. } => branches::jump_if_or_pop::<true>,
        Op::JumpIfOrPop { when: false, .. } => branches::jump_if_or_pop::<false>,
        Op::JumpIfIs { when: true, .. } => specialised!(instruction, [A B] branches::jump_if_is::<A, B, true>),
        Op::JumpIfIs { when: false, .. } => specialised!(instruction, [A B] branches::jump_if_is::<A, B, false>),
        Op::JumpIfIn { when: true, .. } => specialised!(instruction, [A B] tables::jump_if_in::<A, B, true>),
        Op::JumpIfIn { when: false, .. } => specialised!(instruction, [A B] tables::jump_if_in::<A, B, false>),

        Op::GetItem { .. } => specialised!(instruction, [A B C] items::get::<A, B, C>),
        Op::SetItem { .. } => specialised!(instruction, [A B C] items::set::<A, B, C>),
        Op::Unpack { len, .. } => with_operand(1, len as usize, specialised!(instruction, [A] items::unpack::<A>)),
        Op::ListAppend { depth, .. } => {
            with_operand(1, depth as usize, specialised!(instruction, [A] items::append::<A>))
        }
        Op::BuildTuple { len: 2 } => items::build_tuple::<2>,
        Op::BuildTuple { len: 3 } => items::build_tuple::<3>,

        Op::Return { .. } if kind != CodeKind::Generator => specialised!(instruction, [A] calls::return_value::<A>),
        Op::Yield { .. } => specialised!(instruction, [A] loops::yield_value::<A>),
        Op::YieldFrom => loops::yield_from,
        _ => return None,
    })
}
