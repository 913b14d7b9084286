//! `bytes`.

pub mod common;

use std::cell::Cell;

use super::buffer::{self, Exporter};
pub use super::buffer::{bytes_like, frozen_bytes, try_bytes_like};
use super::format::percent;
use super::iterator::{self, IndexIterator, IndexIteratorData};
use super::str::hash_bytes;
use super::text::{self, Builder, Text, View, edit, search, text_methods};
use crate::object::Inline;
use crate::prelude::*;
use common::bytes_methods;

/// The hash, or zero until it is asked for.
#[derive(Default)]
pub struct CachedHash(Cell<i64>);

pub type BytesData = Inline<CachedHash, u8>;
pub type Bytes = Ref<BytesData>;

payload!(inline BytesData, BYTES);
text_methods!(Bytes);
bytes_methods!(Bytes, BYTES);

py_type! {
    /// An immutable sequence of numbers from 0 to 255.
    pub static BYTES: BytesData = "bytes" {
        flags: SUBCLASSABLE | MATCHES_SELF,
        methods: [shared::METHODS, binary::METHODS, buffer::METHODS, METHODS],
        slots: {
            hash: |bytes: &Bytes| Ok(bytes.hash()),
            compare: compare,
            len: |bytes: &Bytes| Ok(bytes.items().len()),
            get_item: |bytes: &Bytes, key| common::get_item(bytes, key, "", "byte"),
            contains: search::contains::<Bytes>,
            iter: |bytes: &Value| Ok(IndexIterator::new(&BYTES_ITERATOR, bytes).into()),
            repr: repr,
            str: |bytes: &Bytes| warn_of_slip("str() on a bytes instance").and_then(|()| repr(bytes)),
            concat: common::concat::<Bytes>,
            repeat: repeat,
            binary[Mod]: percent::<Bytes>,
            buffer: &Exporter { bytes: |bytes| Bytes::of(bytes).map(Bytes::view), ..Exporter::FIXED },
        },
    }

    /// An iterator over bytes.
    pub static BYTES_ITERATOR: IndexIteratorData = "bytes_iterator" {
        methods: [iterator::METHODS],
        slots: { iter: Value::itself, next: common::next },
    }
}

#[inline]
pub fn byte_of(value: &Value) -> PyResult<u8> {
    byte_called(value, "byte")
}

#[inline]
fn byte_called(value: &Value, noun: &str) -> PyResult<u8> {
    u8::try_from(value.to_isize_clamped()?).map_err(|_| error!(VALUE_ERROR, "{noun} must be in range(0, 256)"))
}

/// The result of the value's `__bytes__`, if it has that.
pub fn call_dunder_bytes(value: &Value) -> PyResult<Option<Bytes>> {
    let result = value.call_special(name!("__bytes__"), &[])?.map(Value::downcast).transpose();
    result.map_err(|other| error!(TYPE_ERROR, "__bytes__ returned non-bytes (type {})", other.type_name()))
}

impl Bytes {
    #[inline]
    pub fn new(bytes: &[u8]) -> PyResult<Bytes> {
        Bytes::alloc_joined(&BYTES, CachedHash::default(), &[bytes])
    }

    fn hash(&self) -> i64 {
        if self.0.get() == 0 {
            self.0.set(hash_bytes(self.items()));
        }
        self.0.get()
    }
}

impl Text for Bytes {
    #[inline(always)]
    fn of(value: &Value) -> Option<&Bytes> {
        value.cast()
    }

    #[inline(always)]
    fn view(&self) -> View<'_> {
        View::Fixed(self.items())
    }

    #[inline]
    fn make(bytes: &[u8]) -> PyResult<Bytes> {
        Bytes::new(bytes)
    }

    fn unchanged(&self) -> PyResult<Bytes> {
        if self.is_exact() { Ok(self.clone()) } else { Bytes::make(self.items()) }
    }
}

fn compare(bytes: &Bytes, other: &Value, op: Comparison) -> PyResult {
    if Bytes::of(other).is_some() {
        return text::compare(bytes, other, op);
    } else if op.is_equality() && Str::of(other).is_some() {
        warn_of_slip("Comparison between bytes and string")?;
    }
    Ok(Value::NOT_IMPLEMENTED)
}

/// Under `-b`, warn that bytes have been taken for text.
pub fn warn_of_slip(message: &str) -> PyResult<()> {
    if crate::upcalls::flags().bytes_warning > 0 { crate::upcalls::warn(&exc::BYTES_WARNING, message) } else { Ok(()) }
}

fn repr(bytes: &Bytes) -> PyResult<Str> {
    let mut out = Builder::new();
    out.push("b")?;
    edit::push_quoted(&mut out, bytes.items(), false, false)?;
    out.finish()
}

fn repeat(bytes: &Bytes, count: isize) -> PyResult {
    if count == 1 {
        return bytes.unchanged().map(Value::from);
    }
    let size = edit::repeated_size(bytes.items().len(), count, "bytes are")?;
    let mut copies = Bytes::alloc_with(&BYTES, CachedHash::default(), size, |_| 0)?;
    edit::fill_with_copies(copies.unique_mut().expect("it is new").1, bytes.items());
    Ok(copies.into())
}

methods! { static METHODS;
    /// Bytes from numbers, from other bytes, from encoded text, or a given number of zeros.
    fn __new__(class: &Type, source?: &Value, encoding?: &Str, errors?: &Str) -> Bytes {
        let asked = source.filter(|_| encoding.is_none() && errors.is_none());
        let made = match asked.map(call_dunder_bytes).transpose()?.flatten() {
            Some(made) => made,
            None => Bytes::new(&common::contents("bytes", source, encoding, errors)?)?,
        };
        if class.is(&BYTES) { Ok(made) } else { Bytes::alloc_joined(class, CachedHash::default(), &[made.items()]) }
    }

    /// The bytes as an exact `bytes`.
    fn __bytes__(bytes: &Bytes) -> Bytes { bytes.unchanged() }

    /// The arguments that make a copy.
    fn __getnewargs__(bytes: &Bytes) -> Tuple { Ok(Tuple::from([bytes.unchanged()?.into()])) }
}
