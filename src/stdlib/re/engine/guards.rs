//! Finds each op's guard: the bytes that can come next in the text, if a match is to go on from that op.
//!
//! Invariant: a guard may have too much, but never too little. One for a str has no byte from inside a character, so
//! a place that meets a guard is also the start of a character.

use super::byte_set::{ByteSet, END};
use super::{Label, Op, Part};
use crate::stdlib::re::syntax::tree::Anchor;

pub fn work_out(ops: &[Op], is_bytes: bool) -> Vec<ByteSet> {
    let anything = ByteSet::range(0..=END).without(if is_bytes { ByteSet::EMPTY } else { ByteSet::TAILS });
    let mut guards = vec![ByteSet::EMPTY; ops.len()];
    // Only a loop points back, and needs another pass.
    let has_loops = ops.iter().enumerate().any(|(at, op)| match *op {
        Op::Fork { first, second, .. } => first.min(second) as usize <= at,
        _ => matches!(op, Op::Loop { .. }),
    });
    loop {
        let mut has_grown = false;
        for at in (0..ops.len()).rev() {
            let guard = guard_of(ops, at, &guards, anything);
            has_grown |= std::mem::replace(&mut guards[at], guard) != guard;
        }
        if !has_grown || !has_loops {
            return guards;
        }
    }
}

fn guard_of(ops: &[Op], at: usize, guards: &[ByteSet], anything: ByteSet) -> ByteSet {
    let of = |label: Label| guards[label as usize];
    let onward = guards.get(at + 1).copied().unwrap_or_default();
    match ops[at] {
        Op::Byte(byte) => ByteSet::of(byte),
        Op::Bytes(ref bytes) => ByteSet::of(bytes[0]),
        Op::One(ref class) => class.first_bytes(),
        Op::Run(ref run) | Op::LazyRun(ref run) if run.min > 0 => run.class.first_bytes(),
        Op::Run(ref run) | Op::LazyRun(ref run) => run.class.first_bytes() | onward,
        Op::Anchor(Anchor::End) => onward & ByteSet::of(END),
        Op::Anchor(Anchor::LastLineEnd | Anchor::LineEnd) => onward & (ByteSet::of(END) | ByteSet::of(b'\n')),
        Op::Anchor(_) | Op::Open { .. } | Op::Close { .. } | Op::Dispatch(_) | Op::OptionalRound(_) => onward,
        Op::LoopStart(_) => match ops[at + 1] {
            Op::Loop { min: 1.., .. } => guards[at + 2],
            _ => onward,
        },
        Op::Jump(target) => of(target),
        Op::Fork { first, second, .. } => of(first) | of(second),
        Op::IfGroup { otherwise: other, .. } | Op::Loop { exit: other, .. } => onward | of(other),
        Op::Enter { part: Part::Atomic, .. } => onward,
        Op::Enter { part: Part::Look, exit, .. } => onward & of(exit),
        Op::Enter { part: Part::NegatedLook, exit, .. } => of(exit),
        // What follows a part must not sway which of its matches comes first.
        Op::Leave { .. } | Op::Back(_) | Op::Backreference { .. } | Op::Accept => anything,
    }
}

/// Let the ops skip the choices that their guards rule out.
pub fn apply(ops: &mut [Op], guards: &[ByteSet]) {
    for at in 0..ops.len() {
        match ops[at] {
            Op::Run(ref mut run) => run.overlaps = run.class.narrow.meets(guards[at + 1]),
            Op::Fork { first, second, memo, .. } => {
                let mut later = options(ops, second, guards);
                let rival = later.find(|(_, guard)| guard.meets(guards[first as usize]));
                let retry = rival.map_or(second, |(label, _)| label);
                drop(later);
                ops[at] = Op::Fork { first, second, retry, memo };
            }
            Op::Dispatch(_) => {
                let mut targets = Box::new([0; ByteSet::SIZE]);
                let mut left = ByteSet::range(0..=END);
                for (label, guard) in options(ops, at as Label + 1, guards) {
                    (guard & left).members().for_each(|byte| targets[byte] = label);
                    left = left.without(guard);
                }
                ops[at] = Op::Dispatch(targets);
            }
            _ => {}
        }
    }
}

/// The chain of forks from `start`, each with the guard of its first way. Its end lets anything in.
fn options(ops: &[Op], start: Label, guards: &[ByteSet]) -> impl Iterator<Item = (Label, ByteSet)> {
    let mut next = Some(start);
    std::iter::from_fn(move || {
        let label = next.take()?;
        let Op::Fork { first, second, .. } = ops[label as usize] else {
            return Some((label, ByteSet::range(0..=END)));
        };
        next = Some(second);
        Some((label, guards[first as usize]))
    })
}
