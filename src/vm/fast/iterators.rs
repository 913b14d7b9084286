//! `for` over dicts and reversed lists, and `for a, b` over `enumerate`, `zip` and a dict's items.
//!
//! The loops over pairs make no tuple: they push both halves, and jump past the body's `Unpack`.

use super::common::*;
use super::items::items_of;
use super::loops::is_sequence_iterator;
use crate::compile::{Dst, Op, Src};
use crate::stdlib::builtins::iteration::{EnumerateData, Lockstep};
use crate::types::dict::iterator::{DictIteratorData, Part};
use crate::types::iterator::IndexIteratorData;
use crate::types::reversed::{LIST_REVERSE_ITERATOR, ReversedData};

/// The operand that holds the address of the instruction after the `Unpack`.
const PAST_UNPACK: usize = 2;

/// An iterator over a list or a tuple, and the item that it would give next.
#[inline(always)]
unsafe fn waiting_item(iterator: &Value) -> Option<(&IndexIteratorData, &Value)> {
    // SAFETY: the type was checked, and the items are used only until the handler ends.
    unsafe {
        let iterator =
            Ref::<IndexIteratorData>::borrow_unchecked(Some(iterator).filter(|it| is_sequence_iterator(it))?);
        Some((iterator, items_of(&*iterator.sequence.as_ptr())?.get(iterator.index.get())?))
    }
}

#[inline(always)]
unsafe fn take_enumerated(iterator: &Value) -> Option<[u64; 2]> {
    let enumerate = iterator.exact::<EnumerateData>()?;
    // SAFETY: the caller's promise; and the count is overwritten only if it is no object.
    unsafe {
        let ((source, item), count) = (waiting_item(&enumerate.iterator)?, enumerate.count.as_ptr());
        let (old, new) = ((*count).bits(), Value::pooled((*count).as_pooled()? + 1)?);
        count.write(new);
        source.index.update(|index| index + 1);
        Some([old, item.clone().into_bits()])
    }
}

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
        let pair = take_enumerated(m.peek(1));
        continue_with_pair(m, pair)
    }

    fn zipped(m) {
        let pair = take_zipped(m.peek(1));
        continue_with_pair(m, pair)
    }

    fn entries(m) {
        let pair = take_entry(m.peek(1));
        continue_with_pair(m, pair)
    }

    fn keys_or_values<TO: Kind>(m) {
        let iterator = m.peek(1).cast::<DictIteratorData>().filter(|it| it.part != Part::Items && m.can_store::<TO>(0));
        let Some(iterator) = iterator else { return m.miss(ops::control::for_iter) };
        let item = iterator.try_step(|entry| m.own::<FIXED>(if iterator.part == Part::Keys { &entry.key } else { &entry.value }));
        let Some(item) = item else { return m.miss(ops::control::for_iter) };
        m.store::<TO>(0, item);
        m.jump(1)
    }

    fn reversed<TO: Kind>(m) {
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

/// Whether a `ForIter` hands its item straight to an `Unpack` of two.
#[inline(always)]
pub(in crate::vm) fn unpacks_pair(instruction: &Instruction) -> bool {
    // SAFETY: the linker has made the operand the address of the body.
    let body = unsafe { &*std::ptr::with_exposed_provenance::<Instruction>(instruction.operands[1].get()) };
    matches!(instruction.op(), Op::ForIter { to: Dst::Stack, .. })
        && matches!(body.op(), Op::Unpack { from: Src::Stack, len: 2 })
}

#[inline(always)]
pub(super) fn handler_for(instruction: &Instruction, iterator: &Value) -> Option<Handler> {
    let part = iterator.cast::<DictIteratorData>().map(|iterator| iterator.part);
    if part.is_some_and(|part| part != Part::Items) {
        return Some(specialised!(instruction, [TO] keys_or_values::<TO>));
    } else if iterator.object_type()?.is(&LIST_REVERSE_ITERATOR) {
        return Some(specialised!(instruction, [TO] reversed::<TO>));
    } else if !unpacks_pair(instruction) {
        return None;
    }
    instruction.operands[PAST_UNPACK].set(instruction.operands[1].get() + size_of::<Instruction>());
    let is_enumerate = iterator.exact::<EnumerateData>().is_some();
    let is_zip = iterator.exact::<Lockstep>().is_some();
    [(part.is_some(), entries as Handler), (is_enumerate, enumerated), (is_zip, zipped)]
        .into_iter()
        .find_map(|(fits, handler)| fits.then_some(handler))
}
