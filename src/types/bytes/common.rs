//! What `bytes` and `bytearray` share and `str` lacks.

use super::{Bytes, byte_called, try_bytes_like};
use crate::prelude::*;
use crate::types::buffer::{builtin_bytes_like as bytes_like, copy_of_any, is_bytes_like};
use crate::types::codec;
use crate::types::iterator::IndexIterator;
use crate::types::slice::{Subscript, position};
use crate::types::text::{Builder, Text};

/// Declare a module `binary` whose `METHODS` are those for `$T`, whose type object is `$TYPE`.
macro_rules! bytes_methods {
    ($T:ident, $TYPE:ident) => {
        mod binary {
            use super::{$T, $TYPE};
            use $crate::prelude::*;
            use $crate::types::bytes::common;
            use $crate::types::text::Text;

            methods! { pub static METHODS;
                /// The text that the bytes encode. `errors` says what to do with bytes that encode none.
                fn decode(bytes: &$T, /, encoding?: &Str, errors?: &Str) -> Str {
                    $crate::types::codec::decode(bytes.view(), encoding, errors)
                }

                /// Two hex digits a byte, with `sep` between groups that count from the right, or if negative the left.
                fn hex(bytes: &$T, /, sep?: &Value, bytes_per_sep: isize = 1) -> Str {
                    let separator = sep.map(common::hex_separator).transpose()?;
                    common::to_hex(&bytes.view(), separator, bytes_per_sep)
                }

                /// The bytes that pairs of hex digits stand for. Whitespace may come between the pairs.
                @classmethod fn fromhex(class: &Type, string: &Value, /) -> Value {
                    let made = common::from_hex(string)?.finish::<$T>()?.into();
                    if class.is(&$TYPE) { Ok(made) } else { class.as_value().call_on(&made) }
                }

                /// The bytes less those in `delete`, each replaced by its entry in a table of 256.
                fn translate(bytes: &$T, table: Option<&Value>, /, delete?: &Value) -> $T {
                    common::translate(&bytes.view(), table, delete)?.finish()
                }

                /// A table for `translate` that maps each byte of `frm` to the one of `to` at the same index.
                @staticmethod fn maketrans(frm: &Value, to: &Value, /) -> Value { common::make_table(frm, to) }
            }
        }
    };
}

pub(crate) use bytes_methods;

pub fn copy_of(bytes: &[u8]) -> PyResult<Buffer<u8>> {
    let mut copy = Buffer::new_in(Heap);
    copy.try_reserve_exact(bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// Make `bytes` longer with zeros, or shorter.
pub fn resize(bytes: &mut Buffer<u8>, len: usize) -> PyResult<()> {
    bytes.try_reserve_exact(len.saturating_sub(bytes.len()))?;
    bytes.resize(len, 0);
    Ok(())
}

/// What the arguments of `bytes(...)` or `bytearray(...)` stand for.
pub fn contents(
    kind: &str,
    source: Option<&Value>,
    encoding: Option<&Str>,
    errors: Option<&Str>,
) -> PyResult<Buffer<u8>> {
    match (source.and_then(Str::of), encoding, errors) {
        (Some(_), None, _) => raise!(TYPE_ERROR, "string argument without an encoding"),
        (Some(text), ..) => return copy_of(codec::encode(text, encoding, errors)?.items()),
        (None, Some(_), _) => raise!(TYPE_ERROR, "encoding without a string argument"),
        (None, _, Some(_)) => raise!(TYPE_ERROR, "errors without a string argument"),
        _ => {}
    }
    let (Some(source), mut zeros) = (source, Buffer::new_in(Heap)) else { return Ok(Buffer::new_in(Heap)) };
    match source.has_index().then(|| source.to_isize_or(&exc::OVERFLOW_ERROR)) {
        Some(Ok(..0)) => raise!(VALUE_ERROR, "negative count"),
        Some(Ok(count)) => return resize(&mut zeros, count as usize).map(|()| zeros),
        Some(Err(error)) => error.unless(&exc::TYPE_ERROR)?,
        None => {}
    }
    if !source.is_iterable() && !is_bytes_like(source) {
        raise!(TYPE_ERROR, "cannot convert '{}' object to {kind}", source.type_name());
    }
    from_iterable(source, if kind == "bytes" { "bytes" } else { "byte" })
}

/// A copy of a bytes-like object, or the numbers that an iterable gives, which an error calls `noun`.
pub fn from_iterable(source: &Value, noun: &str) -> PyResult<Buffer<u8>> {
    if let Some(view) = try_bytes_like(source) {
        return copy_of(&view);
    } else if is_bytes_like(source) {
        return copy_of(copy_of_any(source)?.items());
    }
    let mut items = source.iter()?;
    let mut bytes = Buffer::new_in(Heap);
    let take = |bytes: &mut Buffer<u8>, item: &Value| {
        let byte = item.as_pooled().and_then(|number| u8::try_from(number).ok());
        byte.filter(|_| bytes.len() < bytes.capacity()).map(|byte| bytes.push(byte)).is_some()
    };
    while let Some(item) = items.next_refused_by(|item| take(&mut bytes, item))? {
        bytes.try_reserve(1)?;
        bytes.push(byte_called(&item, noun)?);
    }
    Ok(bytes)
}

/// A subscript. The errors for an index and for a key of the wrong type start with the two given words.
#[inline]
pub fn get_item<T: Text>(bytes: &T, key: &Value, index_owner: &str, key_owner: &str) -> PyResult {
    let subscript = subscript(key, key_owner)?;
    let view = bytes.view();
    match subscript {
        Subscript::Index(index) => match position(index, view.len()) {
            Some(index) => Ok(u32::from(view[index]).into()),
            None => raise!(INDEX_ERROR, "{index_owner}index out of range"),
        },
        Subscript::Slice(bounds) => {
            let stride = bounds.fit(view.len());
            let mut picked = Builder::new();
            if let Some(range) = stride.contiguous() {
                return T::make(&view[range]).map(Into::into);
            }
            picked.push_copies(&[0], stride.count)?;
            picked.iter_mut().zip(stride.positions()).for_each(|(byte, index)| *byte = view[index]);
            picked.finish::<T>().map(Into::into)
        }
    }
}

#[inline]
pub fn subscript(key: &Value, owner: &str) -> PyResult<Subscript> {
    let wrong_type = || error!(TYPE_ERROR, "{owner} indices must be integers or slices, not {}", key.type_name());
    Subscript::of(key)?.ok_or_else(wrong_type)
}

pub fn next(iterator: &IndexIterator) -> PyResult<Option<Value>> {
    iterator.step(|bytes, index| Ok(bytes_like(bytes)?.get(index).map(|&byte| u32::from(byte).into())))
}

pub fn cannot_concat(left: Value, right: &Value) -> Error {
    error!(TYPE_ERROR, "can't concat {} to {}", right.type_name(), left.type_name())
}

pub fn concat<T: Text>(bytes: &T, other: &Value) -> PyResult {
    let other = try_bytes_like(other).ok_or_else(|| cannot_concat(bytes.clone().into(), other))?;
    let mut out = Builder::new();
    out.reserve(bytes.count() + other.len())?;
    out.push(&*bytes.view())?;
    out.push(&*other)?;
    out.finish::<T>().map(Into::into)
}

pub fn hex_separator(value: &Value) -> PyResult<u8> {
    if value.len()? != 1 {
        raise!(VALUE_ERROR, "sep must be length 1.");
    }
    let view = Str::try_view_of(value).or_else(|| Bytes::of(value).map(Bytes::view));
    match view.as_deref() {
        Some(&[byte @ ..0x80]) => Ok(byte),
        Some(_) => raise!(VALUE_ERROR, "sep must be ASCII."),
        None => raise!(TYPE_ERROR, "sep must be str or bytes."),
    }
}

pub fn to_hex(bytes: &[u8], separator: Option<u8>, group: isize) -> PyResult<Str> {
    let size = if separator.is_none() || group == 0 { usize::MAX } else { group.unsigned_abs() };
    let (first, rest) = bytes.split_at(if group < 0 { 0 } else { bytes.len() % size });
    let mut out = Builder::new();
    for group in [first].into_iter().filter(|first| !first.is_empty()).chain(rest.chunks(size)) {
        out.push(separator.filter(|_| !out.is_empty()).as_slice())?;
        let start = out.len();
        out.push_copies(b"0", 2 * group.len())?;
        for (pair, byte) in out[start..].as_chunks_mut().0.iter_mut().zip(group) {
            *pair = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        }
    }
    Str::from_ascii(&out)
}

pub fn from_hex(source: &Value) -> PyResult<Builder> {
    let Some(text) = Str::try_view_of(source).or_else(|| try_bytes_like(source)) else {
        raise!(TYPE_ERROR, "fromhex() argument must be str or bytes-like, not {}", source.type_name())
    };
    let mut out = Builder::new();
    let mut high = None;
    for (index, &byte) in text.iter().enumerate() {
        match (high.take(), char::from(byte).to_digit(16)) {
            (None, Some(digit)) => high = Some(digit),
            (Some(high), Some(low)) => out.push([(high << 4 | low) as u8])?,
            (None, None) if Bytes::is_space(byte.into()) => {}
            _ => raise!(VALUE_ERROR, "non-hexadecimal number found in fromhex() arg at position {index}"),
        }
    }
    if high.is_some() {
        raise!(VALUE_ERROR, "fromhex() arg must contain an even number of hexadecimal digits");
    }
    Ok(out)
}

pub fn translate(bytes: &[u8], table: Option<&Value>, deleted: Option<&Value>) -> PyResult<Builder> {
    let table = table.map(bytes_like).transpose()?;
    if table.as_ref().is_some_and(|table| table.len() != 256) {
        raise!(VALUE_ERROR, "translation table must be 256 characters long");
    }
    let mut outcomes: [_; 256] =
        std::array::from_fn(|byte| Some(table.as_ref().map_or(byte as u8, |table| table[byte])));
    if let Some(deleted) = deleted {
        bytes_like(deleted)?.iter().for_each(|&byte| outcomes[usize::from(byte)] = None);
    }
    let mut out = Builder::new();
    bytes.iter().filter_map(|&byte| outcomes[usize::from(byte)]).try_for_each(|byte| out.push([byte]))?;
    Ok(out)
}

pub fn make_table(originals: &Value, replacements: &Value) -> PyResult {
    let originals = bytes_like(originals)?;
    let replacements = bytes_like(replacements)?;
    if originals.len() != replacements.len() {
        raise!(VALUE_ERROR, "maketrans arguments must have same length");
    }
    let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    originals.iter().zip(&*replacements).for_each(|(&old, &new)| table[usize::from(old)] = new);
    Bytes::new(&table).map(Value::from)
}
