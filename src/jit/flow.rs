//! The shape of a routine's control flow: where it can be entered, its loops, and which locals matter.

use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::compile::{CellId, Code, CodeKind, Dst, Local, Op, Src};

/// A bit for each of the first locals. The compiler assumes nothing about the others.
pub type LocalSet = u128;

fn target(mut op: Op) -> Option<u32> {
    op.target().map(|label| label.0)
}

/// Each backward jump: the op that a turn of its loop starts at, and the ops of the loop. A `for` is
/// entered at the bottom, so that is its head.
pub fn loops(code: &Code) -> impl Iterator<Item = (u32, RangeInclusive<u32>)> {
    code.ops.iter().zip(0..).filter_map(|(&op, last)| {
        let first = target(op).filter(|&first| first <= last)?;
        Some((if matches!(op, Op::ForIter { .. }) { last } else { first }, first..=last))
    })
}

/// The ops that are worth entering compiled code at: the first, loops' heads, and where a generator resumes.
pub fn entries(code: &Code) -> impl Iterator<Item = u32> {
    let resumptions = code.ops.iter().zip(1..).filter(|(op, _)| matches!(op, Op::Yield { .. })).map(|(_, next)| next);
    let start = matches!(code.kind, CodeKind::Function | CodeKind::Generator).then_some(0);
    start.into_iter().chain(resumptions).chain(loops(code).map(|(head, _)| head))
}

/// How many values an op takes from the stack, besides its sources.
pub fn fixed_operands(mut op: Op) -> usize {
    use Op::*;
    let (mut pops, _) = op.stack_effect(false);
    op.for_each_operand(|_, field| pops -= u32::from(field.source() == Some(Src::Stack)));
    let only_reaches = matches!(op, Copy { .. } | Swap { .. } | ListAppend { .. } | SetAdd { .. } | DictInsert { .. });
    if only_reaches { 0 } else { pops as usize }
}

/// For each local, whether one of these ops may change it.
pub fn written_in(code: &Code, ops: RangeInclusive<u32>) -> Rc<[bool]> {
    let mut is_written = vec![false; code.locals.len()];
    let ops = &code.ops[*ops.start() as usize..code.ops.len().min(*ops.end() as usize + 1)];
    ops.iter().flat_map(|&op| written(op)).for_each(|local| is_written[local.0 as usize] = true);
    is_written.into()
}

/// The locals that an op assigns to or unbinds.
pub fn written(mut op: Op) -> impl Iterator<Item = Local> {
    let mut locals = match op {
        Op::StoreTwo { first, second } => [Some(first), Some(second)],
        Op::Clear { slot } | Op::MakeCell { slot } => [Some(slot), None],
        _ => [None; 2],
    };
    op.for_each_operand(|_, field| {
        if let Some(Dst::Local(local)) = field.destination() {
            locals[0] = Some(local);
        }
    });
    locals.into_iter().flatten()
}

fn bit(local: Local) -> LocalSet {
    LocalSet::checked_shl(1, local.0).unwrap_or(0)
}

fn read(mut op: Op) -> LocalSet {
    let mut locals = match op {
        Op::LoadCell { cell: CellId::Own(local) } | Op::StoreCell { cell: CellId::Own(local) } => bit(local),
        _ => 0,
    };
    op.for_each_operand(|_, field| {
        if let Some(Src::Local(local)) = field.source() {
            locals |= bit(local);
        }
    });
    locals
}

/// For each op, the locals that may be read before they are next written. It only guides what is
/// worth checking, so it can ignore exceptions.
pub fn live_locals(code: &Code) -> Vec<LocalSet> {
    let effects: Vec<_> =
        code.ops.iter().map(|&op| (read(op), written(op).map(bit).fold(0, |all, one| all | one))).collect();
    let mut live = vec![0; code.ops.len() + 1];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (index, &op) in code.ops.iter().enumerate().rev() {
            let after = target(op).map_or(0, |target| live[target as usize])
                | if op.falls_through() { live[index + 1] } else { 0 };
            let before = after & !effects[index].1 | effects[index].0;
            has_changed |= std::mem::replace(&mut live[index], before) != before;
        }
    }
    live
}
