//! Subscripts, tuples and lists.

use super::common::*;
use crate::types::list::ListData;
use crate::types::slice::position;
use crate::types::tuple::TupleData;

/// The items of a list or a tuple.
///
/// # Safety
/// The list is not borrowed mutably, now or while the result is used.
#[inline(always)]
pub(super) unsafe fn items_of(sequence: &Value) -> Option<&[Value]> {
    match sequence.exact::<ListData>() {
        // SAFETY: no list is borrowed while bytecode runs, and this ends with the handler.
        Some(list) => Some(unsafe { borrow_unguarded(&list.items) }.as_slice()),
        None => sequence.exact::<TupleData>().map(|tuple| tuple.items()),
    }
}

/// Append to a list that has room.
///
/// # Safety
/// The list is not borrowed, and `word` gives up a reference.
#[inline(always)]
pub(super) unsafe fn push_within_capacity(list: &List, word: impl FnOnce() -> u64) -> bool {
    // SAFETY: as in `items_of`; and there is room for the item, whose reference is ours to give.
    unsafe {
        let items = borrow_unguarded_mut(&list.items);
        let len = items.len();
        let has_room = items.len() < items.capacity();
        if has_room {
            items.as_mut_ptr().add(len).cast::<u64>().write(word());
            items.set_len(len + 1);
        }
        has_room
    }
}

#[inline(always)]
pub(super) fn position_of(index: &Value, len: usize) -> Option<usize> {
    let index = isize::try_from(index.as_pooled()?).ok()?;
    if (index as usize) < len { Some(index as usize) } else { position(index, len) }
}

fast! {
    fn get<A: Kind, B: Kind, TO: Kind>(m) {
        // SAFETY: the position is in bounds, the index is no object, and the item gets a reference of its own.
        unsafe {
            let index = m.source::<B>(1);
            let container = m.source::<A>(0);
            let item =
                items_of(container).and_then(|items| Some(items.get_unchecked(position_of(index, items.len())?)));
            let Some(item) = item.filter(|_| m.can_store::<TO>(2)) else {
                return m.miss(super::tables::get::<A, B, TO>);
            };
            let item = m.own::<FIXED>(item);
            m.consume::<A>(container.bits());
            m.store::<TO>(2, item);
            m.next()
        }
    }

    fn set<A: Kind, B: Kind, C: Kind>(m) {
        // SAFETY: the position is in bounds, and the index is no object.
        unsafe {
            let index = m.source::<C>(2);
            let container = m.source::<B>(1);
            let value = m.source::<A>(0);
            let place = container.exact::<ListData>().and_then(|list| {
                let items = borrow_unguarded_mut(&list.items);
                Some(items.as_mut_ptr().add(position_of(index, items.len())?))
            });
            let Some(place) = place.filter(|_| A == STACK || !value.is_missing()) else {
                return m.miss(super::tables::set::<A, B, C>);
            };
            let container = container.bits();
            m.replace(place, m.own::<A>(value));
            m.consume::<B>(container);
            m.next()
        }
    }

    fn unpack<A: Kind>(m) {
        // SAFETY: the sequence has as many items as the op pushes, and each gets a reference of its own.
        unsafe {
            let sequence = m.source::<A>(0);
            let Some(items) = items_of(sequence).filter(|items| items.len() == m.operand(1)) else {
                return m.miss(ops::building::unpack);
            };
            let sequence = sequence.bits();
            items.iter().rev().for_each(|item| m.push(m.own::<FIXED>(item)));
            m.consume::<A>(sequence);
            m.next()
        }
    }

    fn append<A: Kind>(m) {
        // SAFETY: a comprehension keeps its list at that depth.
        unsafe {
            let value = m.source::<A>(0);
            let list = Ref::borrow_unchecked(m.peek(m.operand(1)));
            if A != STACK && value.is_missing() || !push_within_capacity(list, || m.own::<A>(value)) {
                return m.miss(ops::building::list_append);
            }
            m.next()
        }
    }

    fn build_tuple<N: usize>(m) {
        // SAFETY: the items move from the stack to the tuple.
        unsafe {
            let Some(tuple) = Tuple::take_without_refill::<N>(m.sp.sub(N)) else { return m.miss(ops::building::tuple) };
            m.sp = m.sp.sub(N);
            m.push(Value::from(tuple).into_bits());
            m.next()
        }
    }
}
