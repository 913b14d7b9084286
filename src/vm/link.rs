//! Turns a routine's ops into instructions: operands become offsets and addresses, and each op
//! gets the fastest handler that fits them.

use std::cell::Cell;
use std::ptr;

use super::dispatch::{Instruction, ON_STACK};
use super::frame::Frame;
use super::routine::RoutineData;
use super::{fast, globals, ops, registry, tracing};
use crate::compile::{CodeKind, Local, Op, Src, code_flag};
use crate::object::FINALIZERS_MAY_EXIST;
use crate::prelude::*;

pub(super) fn local_operand(local: Local) -> usize {
    size_of::<Frame>() + local.0 as usize * size_of::<Value>() + 1
}

#[inline(always)]
pub(crate) fn ensure_linked(routine: &RoutineData) -> PyResult<()> {
    if routine.entry.get().is_null() { link(routine) } else { Ok(()) }
}

#[cold]
fn link(routine: &RoutineData) -> PyResult<()> {
    let code = routine.compiled();
    let tables = routine.code.prepare()?;
    let mut instructions = Vec::new();
    instructions.try_reserve_exact(code.ops.len() + 1)?;
    // A generator starts here, and drops the `None` that it is sent.
    instructions.push(Instruction::continuation(fast::moves::pop));
    instructions
        .extend(code.ops.iter().map(|op| Instruction { op, ..Instruction::continuation(ops::handler_for(op)) }));
    let instructions = &routine.instructions.get_or_init(|| instructions.into())[1..];

    for instruction in instructions {
        let mut free = instruction.operands.iter();
        instruction.op().clone().for_each_operand(
            #[inline(always)]
            |_, field| {
                let operand = match (field.source().or(field.destination().map(Src::from)), field.label()) {
                    (Some(Src::Stack), _) => ON_STACK,
                    (Some(Src::Local(local)), _) => local_operand(local),
                    (Some(Src::Const(id)), _) => ptr::from_ref(&tables.constants[id.0 as usize]).expose_provenance(),
                    (Some(Src::Global(_) | Src::Name(_)), _) => globals::unbound(),
                    (None, Some(label)) => ptr::from_ref(&instructions[label.0 as usize]).expose_provenance(),
                    (None, None) => return,
                };
                free.next().map(|slot: &Cell<usize>| slot.set(operand)).expect("no op has more than three");
            },
        );
        if let Some(handler) = fast::handler_for(instruction, code.kind) {
            instruction.specialise(handler);
        }
    }

    routine
        .needs_closing
        .set(code.has(code_flag::ASYNC) || !code.handlers.is_empty() || code.ops.contains(&Op::YieldFrom));
    FINALIZERS_MAY_EXIST.update(|may| may || code.kind == CodeKind::Generator && routine.needs_closing.get());
    routine.entry.set(instructions.as_ptr());
    if code.kind != CodeKind::Generator && code.parameters.count() == code.parameters.positional as usize {
        routine.direct_arity.set(code.parameters.positional);
    }
    let has_loop = || (0..).zip(&code.ops).any(|(at, op)| op.clone().target().is_some_and(|target| target.0 <= at));
    routine.is_straight.set(matches!(code.kind, CodeKind::Module | CodeKind::Class) && !has_loop());
    #[cfg(feature = "jit")]
    if !routine.is_straight.get() {
        crate::jit::watch(routine);
    }
    registry::add(routine);
    if tracing::is_on() {
        tracing::hook(routine);
    }
    Ok(())
}
