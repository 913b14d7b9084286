//! What `str`, `bytes` and `bytearray` share, written once against the trait [`Text`].
//!
//! All three are runs of bytes. UTF-8 never finds one character inside another, so searching, splitting and joining
//! work on the bytes alike; only counting characters and classifying them differ.

mod builder;
pub mod case;
mod codes;
pub mod edit;
mod methods;
pub mod search;
pub mod split;

use std::cell;
use std::ops::Deref;

pub use builder::Builder;
pub use codes::Codes;
pub(crate) use methods::text_methods;

use super::unicode;
use crate::prelude::*;

/// Borrowed bytes. They may be a bytearray's, so no Python code may run while a view exists.
pub enum View<'a> {
    Fixed(&'a [u8]),
    Mutable(cell::Ref<'a, [u8]>),
    /// What a class's `__buffer__` gave.
    Copied(super::bytes::Bytes),
}

impl Deref for View<'_> {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            View::Fixed(bytes) => bytes,
            View::Mutable(bytes) => bytes,
            View::Copied(bytes) => bytes.items(),
        }
    }
}

pub trait Text: Clone + Into<Value> + 'static {
    const IS_STR: bool = false;

    fn of(value: &Value) -> Option<&Self>;

    fn view(&self) -> View<'_>;

    /// A new object of the built-in type.
    fn make(bytes: &[u8]) -> PyResult<Self>;

    /// The bytes of an argument, if it is of a type that mixes with this one.
    fn try_view_of(value: &Value) -> Option<View<'_>> {
        super::buffer::try_bytes_like(value)
    }

    fn view_of(value: &Value) -> PyResult<View<'_>> {
        super::buffer::builtin_bytes_like(value)
    }

    /// The result of a method that found nothing to change.
    fn unchanged(&self) -> PyResult<Self> {
        Self::make(&self.view())
    }

    /// The same text in an object that cannot change.
    fn frozen(&self) -> PyResult {
        Ok(self.clone().into())
    }

    /// A new object of some of this one's bytes, which lets it reuse what it knows of them.
    fn part(&self, bytes: &[u8]) -> PyResult<Self> {
        Self::make(bytes)
    }

    /// The same for a field of a record, which is likely to be the same as a recent one.
    #[inline(always)]
    fn field(&self, bytes: &[u8]) -> PyResult<Self> {
        self.part(bytes)
    }

    /// Whether some character takes more than one byte.
    fn is_wide(&self) -> bool {
        false
    }

    /// The number of characters.
    fn count(&self) -> usize {
        self.view().len()
    }

    /// Where the character at `index` starts. The index is at most the count.
    fn offset_of(&self, index: usize) -> usize {
        index
    }

    #[inline(always)]
    fn is_space(code: u32) -> bool {
        if Self::IS_STR { unicode::is_space(code) } else { matches!(code, 9..=13 | 32) }
    }
}

/// The bytes of an argument that must be text. For `str`, the error names the `method` and `which` argument.
#[inline(always)]
fn operand<'a, T: Text>(value: &'a Value, method: &str, which: &str) -> PyResult<View<'a>> {
    #[cold]
    fn not_str(value: &Value, method: &str, which: &str) -> Error {
        let given = if value.is_none() { "None".into() } else { value.type_name() };
        error!(TYPE_ERROR, "{method}() {which} must be str, not {given}")
    }
    if T::IS_STR { T::try_view_of(value).ok_or_else(|| not_str(value, method, which)) } else { T::view_of(value) }
}

/// Whether two runs of bytes are equal, if that takes no call: they differ in length, or are short.
#[inline(always)]
pub fn short_equals(left: &[u8], right: &[u8]) -> Option<bool> {
    #[inline(always)]
    fn ends_match<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        (left.first_chunk::<N>() == right.first_chunk()) & (left.last_chunk::<N>() == right.last_chunk())
    }
    Some(match left.len() {
        len if len != right.len() => false,
        8..=16 => ends_match::<8>(left, right),
        4..8 => ends_match::<4>(left, right),
        2..4 => ends_match::<2>(left, right),
        0..2 => left.first() == right.first(),
        _ => return None,
    })
}

#[inline(always)]
pub fn equals(left: &[u8], right: &[u8]) -> bool {
    short_equals(left, right).unwrap_or_else(|| left == right)
}

/// The slot for comparisons.
#[inline]
pub fn compare<T: Text>(text: &T, other: &Value, op: Comparison) -> PyResult {
    Ok(T::try_view_of(other).map_or(Value::NOT_IMPLEMENTED, |other| op.holds(&*text.view(), &*other).into()))
}
