//! Looking up ints, strings and tuples of ints in dicts and sets.

use super::common::*;
use crate::types::deque::DequeData;
use crate::types::dict::{DEFAULT_DICT, DICT, DictData};
use crate::types::int::hash_i64;
use crate::types::set::SetData;
use crate::types::str::StrData;
use crate::types::text::short_equals;
use crate::types::tuple::{MOST_STEPS, TupleData, TupleHash};

/// The hash of a key, if it takes no call to find.
#[inline(always)]
pub(super) fn inline_hash(key: &Value) -> Option<i64> {
    if let Some(number) = key.as_pooled() {
        return Some(hash_i64(number));
    } else if let Some(text) = key.exact::<StrData>() {
        return text.known_hash();
    }
    let items = key.exact::<TupleData>().filter(|tuple| tuple.len() <= MOST_STEPS)?.items();
    let mut hash = TupleHash::START;
    for item in items {
        hash = hash.with(hash_i64(item.as_pooled()?));
    }
    Some(hash.finish(items.len()))
}

/// Whether two keys are one object, equal short strings, or tuples of the same objects. If not, they may still be
/// equal.
#[inline(always)]
pub(super) fn are_surely_equal(left: &Value, right: &Value) -> bool {
    let texts = || left.exact::<StrData>().zip(right.exact::<StrData>());
    left.is(right)
        || texts().is_some_and(|(left, right)| short_equals(left.as_bytes(), right.as_bytes()) == Some(true))
        || left.exact::<TupleData>().zip(right.exact::<TupleData>()).is_some_and(|(left, right)| {
            left.len() == right.len() && left.items().iter().zip(right.items()).all(|(left, right)| left.is(right))
        })
}

/// Where a dict keeps the value of `key`, which is nowhere if it is absent; or `None` if that takes a call to see.
///
/// # Safety
/// The dict is not borrowed. The place is good until it changes.
#[inline(always)]
pub(crate) unsafe fn place_in(dict: &Dict, key: &Value) -> Option<Option<*mut Value>> {
    // SAFETY: no dict is borrowed while bytecode runs, and this ends with the handler.
    let table = unsafe { borrow_unguarded_mut(&dict.table) };
    let Some(number) = table.next_candidate(&mut table.probe(inline_hash(key)?)) else { return Some(None) };
    are_surely_equal(&table.entries()[number].key, key).then(|| Some(table.value_address(number)))
}

/// # Safety
/// The container is not borrowed.
#[inline(always)]
pub(crate) unsafe fn is_in(container: &Value, key: &Value) -> Option<bool> {
    let ty = container.object_type()?;
    if ty.is(&DICT) || ty.is(&DEFAULT_DICT) {
        // SAFETY: the caller's promise.
        return Some(unsafe { place_in(container.cast()?, key) }?.is_some());
    }
    // SAFETY: the caller's promise.
    unsafe { is_in_set(container.cast::<SetData>().filter(|_| !ty.is_heap())?, key) }
}

/// # Safety
/// The set is not borrowed.
#[inline(always)]
pub(crate) unsafe fn is_in_set(set: &Ref<SetData>, key: &Value) -> Option<bool> {
    // SAFETY: the caller's promise.
    let table = unsafe { borrow_unguarded(&set.table) };
    table.first_with_hash(inline_hash(key)?).map_or(Some(false), |found| are_surely_equal(found, key).then_some(true))
}

/// The length of an exact dict, set or deque.
#[inline(always)]
pub(crate) fn len_of(container: &Value) -> Option<usize> {
    if let Some(deque) = container.exact::<DequeData>() {
        Some(deque.items.try_borrow().ok()?.len())
    } else if let Some(set) = container.exact::<SetData>() {
        Some(set.table.try_borrow().ok()?.len())
    } else {
        Some(container.exact::<DictData>()?.table.try_borrow().ok()?.len())
    }
}

/// The dict, if its class leaves a slot as `dict` has it.
macro_rules! dict_with_own {
    ($container:expr, $slot:ident) => {{
        let slot = |ty: &Type| ty.slot(|slots| slots.$slot).map(|slot| slot as usize);
        $container.cast::<DictData>().filter(|dict| slot(dict.ty()) == slot(&DICT) || dict.ty().is(&DEFAULT_DICT))
    }};
}

fast! {
    fn get<A: Kind, B: Kind, TO: Kind>(m) {
        // SAFETY: the item gets a reference of its own before the dict is let go of.
        unsafe {
            let key = m.source::<B>(1);
            let container = m.source::<A>(0);
            let Some(dict) = dict_with_own!(container, get_item) else { return m.miss(super::text::get::<A, B, TO>) };
            let Some(Some(place)) = place_in(dict, key).filter(|_| m.can_store::<TO>(2)) else {
                return m.miss(ops::operators::get_item);
            };
            let item = m.own::<FIXED>(&*place);
            m.consume::<A>(container.bits());
            m.consume::<B>(key.bits());
            m.store::<TO>(2, item);
            m.next()
        }
    }

    fn set<A: Kind, B: Kind, C: Kind>(m) {
        // SAFETY: the place is that of an entry in use.
        unsafe {
            let key = m.source::<C>(2);
            let container = m.source::<B>(1);
            let value = m.source::<A>(0);
            let Some(dict) = dict_with_own!(container, set_item) else { return m.miss(super::text::set::<A, B, C>) };
            let is_plain = (A == STACK || !value.is_missing()) && !borrow_unguarded_mut(&dict.table).is_watched;
            let Some(Some(place)) = place_in(dict, key).filter(|_| is_plain) else {
                return m.miss(ops::operators::set_item);
            };
            // Either may be the very global that is replaced.
            let container = container.bits();
            let key = key.bits();
            m.replace(place, m.own::<A>(value));
            m.consume::<B>(container);
            m.consume::<C>(key);
            m.next()
        }
    }

    fn jump_if_in<A: Kind, B: Kind, WHEN: bool>(m) {
        // SAFETY: both sources are let go of after the search.
        unsafe {
            let container = m.source::<B>(1);
            let key = m.source::<A>(0);
            let Some(is_in) = is_in(container, key) else { return m.miss(ops::control::jump_if_in) };
            m.consume::<A>(key.bits());
            m.consume::<B>(container.bits());
            m.jump_if(is_in == WHEN, 2)
        }
    }
}
