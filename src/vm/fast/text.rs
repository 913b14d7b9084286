//! Subscripts of ASCII strings, bytes and bytearrays, and `for` over an ASCII string.

use super::common::*;
use super::items::position_of;
use crate::types::bytearray::ByteArrayData;
use crate::types::bytes::BytesData;
use crate::types::iterator::IndexIteratorData;
use crate::types::str::{STR_ITERATOR, StrData};

#[inline(always)]
fn ascii_of(text: &Value) -> Option<&[u8]> {
    text.exact::<StrData>().filter(|text| text.is_ascii()).map(Str::as_bytes)
}

/// A reference of our own to the string of one character, if that has been made already.
#[inline(always)]
fn character(byte: u8) -> Option<u64> {
    Str::shared(byte.into()).map(|text| text.to_value().into_bits())
}

/// # Safety
/// The container is not borrowed mutably.
#[inline(always)]
unsafe fn item(container: &Value, index: &Value) -> Option<u64> {
    let byte_in = |bytes: &[u8]| bytes.get(position_of(index, bytes.len())?).copied();
    if let Some(text) = ascii_of(container) {
        return character(byte_in(text)?);
    }
    let bytes = match container.exact::<ByteArrayData>() {
        // SAFETY: no bytearray is borrowed while bytecode runs, and this ends with the handler.
        Some(array) => unsafe { &**borrow_unguarded(&array.bytes) },
        None => container.exact::<BytesData>()?.items(),
    };
    Value::pooled(byte_in(bytes)?.into()).map(Value::into_bits)
}

/// What `ord` gives for an ASCII character.
#[inline(always)]
pub(super) fn code_of(text: &Value) -> Option<u64> {
    let &[byte] = text.exact::<StrData>()?.as_bytes() else { return None };
    Some(Value::counter(byte.into()).into_bits())
}

#[inline(always)]
pub(super) fn is_string_iterator(iterator: &Value) -> bool {
    iterator.object_type().is_some_and(|ty| ty.is(&STR_ITERATOR))
}

fast! {
    fn get<A: Kind, B: Kind, TO: Kind>(m) {
        // SAFETY: the index is no object, and the item has a reference of its own.
        unsafe {
            let index = m.source::<B>(1);
            let container = m.source::<A>(0);
            let Some(item) = m.can_store::<TO>(2).then(|| item(container, index)).flatten() else {
                return m.miss(ops::operators::get_item);
            };
            m.consume::<A>(container.bits());
            m.store::<TO>(2, item);
            m.next()
        }
    }

    fn set<A: Kind, B: Kind, C: Kind>(m) {
        // SAFETY: neither the index nor the byte is an object.
        unsafe {
            let index = m.source::<C>(2);
            let container = m.source::<B>(1);
            let value = m.source::<A>(0);
            let stored = container.exact::<ByteArrayData>().and_then(|array| {
                let bytes = borrow_unguarded_mut(&array.bytes);
                let position = position_of(index, bytes.len())?;
                *bytes.get_mut(position)? = value.as_pooled()?.try_into().ok()?;
                Some(())
            });
            if stored.is_none() {
                return m.miss(ops::operators::set_item);
            }
            m.consume::<B>(container.bits());
            m.next()
        }
    }

    /// The end of the string is left to the general handler.
    fn characters<TO: Kind>(m) {
        // SAFETY: the type of the iterator is checked, and the item has a reference of its own.
        unsafe {
            if !is_string_iterator(m.peek(1)) || !m.can_store::<TO>(0) {
                return m.miss(ops::control::for_iter);
            }
            let iterator = Ref::<IndexIteratorData>::borrow_unchecked(m.peek(1));
            let byte = ascii_of(&*iterator.sequence.as_ptr()).and_then(|text| text.get(iterator.index.get()));
            let Some(item) = byte.copied().and_then(character) else { return m.miss(ops::control::for_iter) };
            iterator.index.update(|index| index + 1);
            m.store::<TO>(0, item);
            m.jump(1)
        }
    }
}
