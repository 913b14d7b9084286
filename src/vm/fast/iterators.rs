//! `for` over dicts and reversed lists, and `for a, b` over `enumerate`, `zip` and a dict's items.
//!
//! The loops over pairs make no tuple: they push both halves, and jump past the body's `Unpack`.

use super::common::*;
use super::items::items_of;
use super::loops::is_sequence_iterator;
use crate::compile::{Dst, Op, Src};
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::dict::iterator::{DictIteratorData, Part};
use crate::types::iterator::IndexIteratorData;
use crate::types::reversed::{LIST_REVERSE_ITERATOR, ReversedData};

/// The operand that holds the address of the instruction after the `Unpack`.
const PAST_UNPACK: usize = 2;
/// In other loops, it holds the address of the iterator's type.
pub(in crate::vm) const LAST_TYPE: usize = 2;

/// An iterator over a list or a tuple, and the item that it would give next.
///
/// # Safety
/// Neither the iterator nor its sequence changes while the result is used.
#[inline(always)]
unsafe fn waiting_item(iterator: &Value) -> Option<(&IndexIteratorData, &Value)> {
    // SAFETY: the type was checked, and the items are used only until the handler ends.
    unsafe {
        let iterator =
            Ref::<IndexIteratorData>::borrow_unchecked(Some(iterator).filter(|it| is_sequence_iterator(it))?);
        Some((iterator, items_of(&*iterator.sequence.as_ptr())?.get(iterator.index.get())?))
    }
}

/// # Safety
/// No container is borrowed, as is so between instructions.
#[inline(always)]
unsafe fn take_enumerated(iterator: &Value) -> Option<[u64; 2]> {
    let enumerate = iterator.exact::<EnumerateData>()?;
    // SAFETY: the caller's promise; and the count is overwritten only if it is no object.
    unsafe {
        let (source, item) = waiting_item(&enumerate.iterator)?;
        let count = enumerate.count.as_ptr();
        let old = (*count).bits();
        let new = Value::pooled((*count).as_pooled()? + 1)?;
        count.write(new);
        source.index.update(|index| index + 1);
        Some([old, item.clone().into_bits()])
    }
}

/// # Safety
/// No container is borrowed, as is so between instructions.
#[inline(always)]
unsafe fn take_zipped(iterator: &Value) -> Option<[u64; 2]> {
    let [left, right] = iterator.exact::<Lockstep>()?.iterators.items() else { return None };
    // SAFETY: the caller's promise.
    let pair = unsafe { [waiting_item(left).filter(|_| !left.is(right))?, waiting_item(right)?] };
    let take = |(source, item): (&IndexIteratorData, &Value)| {
        source.index.update(|index| index + 1);
        item.clone().into_bits()
    };
    Some([take(pair[0]), take(pair[1])])
}

#[inline(always)]
fn take_entry(iterator: &Value) -> Option<[u64; 2]> {
    let iterator = iterator.cast::<DictIteratorData>().filter(|iterator| iterator.part == Part::Items)?;
    iterator.try_step(|entry| [entry.key.clone().into_bits(), entry.value.clone().into_bits()])
}

/// # Safety
/// The instruction is a `ForIter` that [`unpacks_pair`], and the caller owns both words.
#[inline(always)]
unsafe fn continue_with_pair(mut m: Machine, pair: Option<[u64; 2]>) -> Exit {
    // SAFETY: the handler's own promise. The `Unpack` would have pushed as much.
    unsafe {
        let Some([first, second]) = pair else { return m.miss(ops::control::for_iter) };
        m.push(second);
        m.push(first);
        m.jump(PAST_UNPACK)
    }
}

fast! {
    fn enumerated(m) {
        // SAFETY: `handler_for` chose it for a loop that unpacks pairs.
        unsafe {
            let pair = take_enumerated(m.peek(1));
            continue_with_pair(m, pair)
        }
    }

    fn zipped(m) {
        // SAFETY: as above.
        unsafe {
            let pair = take_zipped(m.peek(1));
            continue_with_pair(m, pair)
        }
    }

    fn entries(m) {
        // SAFETY: as above.
        unsafe {
            let pair = take_entry(m.peek(1));
            continue_with_pair(m, pair)
        }
    }

    fn keys_or_values<TO: Kind>(m) {
        // SAFETY: the item gets a reference of its own before it is stored.
        unsafe {
            let iterator =
                m.peek(1).cast::<DictIteratorData>().filter(|it| it.part != Part::Items && m.can_store::<TO>(0));
            let Some(iterator) = iterator else { return m.miss(ops::control::for_iter) };
            let item = iterator
                .try_step(|entry| m.own::<FIXED>(if iterator.part == Part::Keys { &entry.key } else { &entry.value }));
            let Some(item) = item else { return m.miss(ops::control::for_iter) };
            m.store::<TO>(0, item);
            m.jump(1)
        }
    }

    fn reversed<TO: Kind>(m) {
        // SAFETY: the item gets a reference of its own before it is stored.
        unsafe {
            let iterator = m.peek(1).cast::<ReversedData>().filter(|it| !it.ty().is_heap() && m.can_store::<TO>(0));
            let Some(iterator) = iterator else { return m.miss(ops::control::for_iter) };
            let index = iterator.remaining.get().wrapping_sub(1);
            let Some(item) = items_of(&*iterator.sequence.as_ptr()).and_then(|items| items.get(index)) else {
                return m.miss(ops::control::for_iter);
            };
            iterator.remaining.set(index);
            m.store::<TO>(0, m.own::<FIXED>(item));
            m.jump(1)
        }
    }
}

/// Whether a `ForIter` hands its item straight to an `Unpack` of two.
#[inline(always)]
pub(in crate::vm) fn unpacks_pair(instruction: &Instruction) -> bool {
    // SAFETY: the linker has made that operand of a `ForIter` the address of the body.
    let body = || unsafe { &*std::ptr::with_exposed_provenance::<Instruction>(instruction.operands[1].get()) };
    matches!(instruction.op(), Op::ForIter { to: Dst::Stack, .. })
        && matches!(body().op(), Op::Unpack { from: Src::Stack, len: 2 })
}

#[inline(always)]
pub(super) fn handler_for(instruction: &Instruction, iterator: &Value) -> Handler {
    let for_pairs = |handler: Handler| {
        instruction.operands[PAST_UNPACK].set(instruction.operands[1].get() + size_of::<Instruction>());
        handler
    };
    let is_unpacked = unpacks_pair(instruction);
    match iterator.cast::<DictIteratorData>().map(|iterator| iterator.part) {
        Some(Part::Keys | Part::Values) => specialised!(instruction, [TO] keys_or_values::<TO>),
        Some(Part::Items) if is_unpacked => for_pairs(entries),
        _ if is_unpacked && iterator.exact::<EnumerateData>().is_some() => for_pairs(enumerated),
        _ if is_unpacked && iterator.exact::<Lockstep>().is_some() => for_pairs(zipped),
        _ if iterator.ty().is(&LIST_REVERSE_ITERATOR) => specialised!(instruction, [TO] reversed::<TO>),
        _ => {
            instruction.operands[LAST_TYPE].set(iterator.ty().as_value().bits() as usize);
            ops::control::for_any
        }
    }
}
