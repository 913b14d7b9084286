//! `bytearray`: bytes that can change.
//!
//! Every method converts its arguments, which may run Python code, before it borrows the bytes.

use std::cell::{self, RefCell, RefMut};

use super::buffer::{self, Exporter, Pins};
use super::bytes::common::{self, bytes_methods, copy_of};
use super::bytes::{Bytes, byte_of, try_bytes_like, warn_of_slip};
use super::format::percent;
use super::iterator::{self, IndexIterator, IndexIteratorData};
use super::sequence::gather;
use super::slice::{Stride, Subscript, position};
use super::text::{self, Builder, Text, View, edit, search, text_methods};
use crate::object::ByteBuffer;
use crate::prelude::*;

pub struct ByteArrayData {
    pub bytes: RefCell<ByteBuffer>,
    pins: Pins,
}

pub type ByteArray = Ref<ByteArrayData>;

payload!(ByteArrayData, BYTEARRAY);
text_methods!(ByteArray);
bytes_methods!(ByteArray, BYTEARRAY);

py_type! {
    /// A mutable sequence of numbers from 0 to 255.
    pub static BYTEARRAY: ByteArrayData = "bytearray" {
        flags: SUBCLASSABLE | MATCHES_SELF | UNHASHABLE,
        methods: [shared::METHODS, binary::METHODS, buffer::METHODS, buffer::RELEASE, METHODS],
        slots: {
            compare: text::compare::<ByteArray>,
            len: |array: &ByteArray| Ok(array.count()),
            get_item: |array: &ByteArray, key| common::get_item(array, key, "bytearray ", "bytearray"),
            set_item: set_item,
            del_item: del_item,
            contains: search::contains::<ByteArray>,
            iter: |array: &Value| Ok(IndexIterator::new(&BYTEARRAY_ITERATOR, array).into()),
            repr: repr,
            str: |array: &ByteArray| warn_of_slip("str() on a bytearray instance").and_then(|()| repr(array)),
            concat: common::concat::<ByteArray>,
            concat_in_place: concat_in_place,
            repeat: |array: &ByteArray, count| repeat_in_place(&array.unchanged()?, count),
            repeat_in_place: repeat_in_place,
            binary[Mod]: percent::<ByteArray>,
            buffer: &Exporter {
                bytes: |array| ByteArray::of(array).map(ByteArray::view),
                bytes_mut: |array| Some(RefMut::map(ByteArray::of(array)?.bytes.borrow_mut(), |bytes| &mut **bytes)),
                is_writable: |_| true,
                pin: |array| Some(ByteArray::of(array)?.pins.pin()),
                ..Exporter::FIXED
            },
        },
    }

    /// An iterator over a bytearray.
    pub static BYTEARRAY_ITERATOR: IndexIteratorData = "bytearray_iterator" {
        methods: [iterator::METHODS],
        slots: { iter: Value::itself, next: common::next },
    }
}

impl Text for ByteArray {
    #[inline(always)]
    fn of(value: &Value) -> Option<&ByteArray> {
        value.cast()
    }

    #[inline(always)]
    fn view(&self) -> View<'_> {
        View::Mutable(cell::Ref::map(self.bytes.borrow(), |bytes| &**bytes))
    }

    fn make(bytes: &[u8]) -> PyResult<ByteArray> {
        copy_of(bytes).map(ByteArray::new)
    }

    fn frozen(&self) -> PyResult {
        Bytes::new(&self.view()).map(Value::from)
    }
}

impl ByteArray {
    pub fn new(bytes: Buffer<u8>) -> ByteArray {
        ByteArray::alloc(ByteArrayData { bytes: RefCell::new(bytes.into()), pins: Pins::default() })
    }

    /// The bytes, for a change that leaves `new_len` of them.
    #[inline]
    fn resized(&self, new_len: impl FnOnce(usize) -> usize) -> PyResult<RefMut<'_, ByteBuffer>> {
        if self.pins.any() && new_len(self.count()) != self.count() {
            self.pins.check()?;
        }
        Ok(self.bytes.borrow_mut())
    }

    fn extend(&self, more: &[u8]) -> PyResult<()> {
        self.resized(|len| len + more.len())?.extend(more)
    }

    fn replace(&self, bytes: Buffer<u8>) -> PyResult<()> {
        self.resized(|_| bytes.len()).map(|mut old| *old = bytes.into())
    }

    #[inline]
    fn position_of(&self, index: isize) -> PyResult<usize> {
        position(index, self.count()).ok_or_else(|| error!(INDEX_ERROR, "bytearray index out of range"))
    }

    fn take_out(&self, index: usize) -> PyResult<u32> {
        let mut data = self.resized(|len| len - 1)?;
        let byte = data[index];
        data.remove(index..index + 1);
        Ok(byte.into())
    }

    fn assign(&self, stride: Stride, new: &[u8]) -> PyResult<()> {
        let is_misfit = stride.contiguous().is_none() && !new.is_empty();
        let mut data = self.resized(|len| if is_misfit { len } else { len - stride.count + new.len() })?;
        match stride.contiguous() {
            Some(range) => data.splice(range, new)?,
            None if new.len() == stride.count => stride.positions().zip(new).for_each(|(at, &byte)| data[at] = byte),
            None if new.is_empty() => {
                let doomed = gather(&mut data, stride);
                data.remove(doomed);
            }
            None => {
                let given = new.len();
                let room = stride.count;
                raise!(VALUE_ERROR, "attempt to assign bytes of size {given} to extended slice of size {room}")
            }
        }
        Ok(())
    }
}

#[inline]
fn set_item(array: &ByteArray, key: &Value, value: Value) -> PyResult<()> {
    match common::subscript(key, "bytearray")? {
        Subscript::Index(index) => {
            let byte = byte_of(&value)?;
            let index = array.position_of(index)?;
            array.bytes.borrow_mut()[index] = byte;
            Ok(())
        }
        Subscript::Slice(bounds) => {
            if let Some(new) = try_bytes_like(&value).filter(|_| !value.is(array.as_value()) && !array.pins.any()) {
                return array.assign(bounds.fit(array.count()), &new);
            }
            if Str::of(&value).is_some() || value.ty().slot(|slots| slots.index.or(slots.float)).is_some() {
                raise!(TYPE_ERROR, "can assign only bytes, buffers, or iterables of ints in range(0, 256)");
            }
            let new = common::contents("bytearray", Some(&value), None, None)?;
            array.assign(bounds.fit(array.count()), &new)
        }
    }
}

fn del_item(array: &ByteArray, key: &Value) -> PyResult<()> {
    let stride = match common::subscript(key, "bytearray")? {
        Subscript::Index(index) => Stride { start: array.position_of(index)?, step: 1, count: 1 },
        Subscript::Slice(bounds) => bounds.fit(array.count()),
    };
    array.assign(stride, &[])
}

fn concat_in_place(array: &ByteArray, other: &Value) -> PyResult {
    if other.is(array.as_value()) {
        return repeat_in_place(array, 2);
    }
    let more = try_bytes_like(other).ok_or_else(|| common::cannot_concat(array.into(), other))?;
    if !more.is_empty() {
        array.extend(&more)?;
    }
    Ok(array.into())
}

fn repeat_in_place(array: &ByteArray, count: isize) -> PyResult {
    let mut copies = Buffer::new_in(Heap);
    common::resize(&mut copies, array.count().saturating_mul(count.max(0) as usize))?;
    edit::fill_with_copies(&mut copies, &array.view());
    array.replace(copies).map(|()| array.into())
}

fn repr(array: &ByteArray) -> PyResult<Str> {
    let mut out = Builder::new();
    out.push(array.as_value().type_name() + "(b")?;
    edit::push_quoted(&mut out, &array.view(), false, true)?;
    out.push(")")?;
    out.finish()
}

methods! { static METHODS;
    /// An empty bytearray.
    fn __new__(class: &Type, .._args) -> ByteArray {
        Ok(Ref::alloc_as(class, ByteArrayData { bytes: RefCell::default(), pins: Pins::default() }))
    }

    /// Fill it from numbers, from other bytes, from encoded text, or with a given number of zeros.
    fn __init__(array: &ByteArray, source?: &Value, encoding?: &Str, errors?: &Str) {
        array.replace(Buffer::new_in(Heap))?;
        array.replace(common::contents("bytearray", source, encoding, errors)?)
    }

    /// Add a byte at the end.
    fn append(array: &ByteArray, item: &Value, /) { array.extend(&[byte_of(item)?]) }

    /// Add the bytes of an iterable at the end.
    fn extend(array: &ByteArray, iterable_of_ints: &Value, /) {
        match Str::of(iterable_of_ints) {
            Some(text) if !text.is_empty() => raise!(TYPE_ERROR, "expected iterable of integers; got: 'str'"),
            _ if iterable_of_ints.is_iterable() || buffer::is_bytes_like(iterable_of_ints) => {
                array.extend(&common::from_iterable(iterable_of_ints, "byte")?)
            }
            _ => raise!(TYPE_ERROR, "can't extend bytearray with {}", iterable_of_ints.type_name()),
        }
    }

    /// Put a byte before an index.
    fn insert(array: &ByteArray, index: isize, item: &Value, /) {
        let byte = byte_of(item)?;
        let len = array.count();
        let start = if index < 0 { len.saturating_add_signed(index) } else { len.min(index as usize) };
        array.assign(Stride { start, step: 1, count: 0 }, &[byte])
    }

    /// Remove the byte at an index, by default the last, and return it.
    fn pop(array: &ByteArray, index: isize = -1, /) -> u32 {
        match position(index, array.count()) {
            Some(index) => array.take_out(index),
            None if array.count() == 0 => raise!(INDEX_ERROR, "pop from empty bytearray"),
            None => raise!(INDEX_ERROR, "pop index out of range"),
        }
    }

    /// Remove the first byte that equals `value`.
    fn remove(array: &ByteArray, value: &Value, /) {
        let found = memchr::memchr(byte_of(value)?, &array.view());
        array.take_out(found.ok_or_else(|| error!(VALUE_ERROR, "value not found in bytearray"))?).map(drop)
    }

    /// Remove every byte.
    fn clear(array: &ByteArray) { array.replace(Buffer::new_in(Heap)) }

    /// Cut the bytes to `size`, or add zeros up to it.
    fn resize(array: &ByteArray, size: isize, /) {
        let Ok(size) = size.try_into() else { raise!(VALUE_ERROR, "Can only resize to positive sizes, got {size}") };
        array.resized(|_| size)?.resize(size)
    }

    /// Reverse the bytes in place.
    fn reverse(array: &ByteArray) {
        array.bytes.borrow_mut().reverse();
        Ok(())
    }

    /// A new bytearray with the same bytes.
    fn copy(array: &ByteArray) -> ByteArray { array.unchanged() }

    /// The memory that the bytearray takes.
    fn __sizeof__(array: &ByteArray) -> usize { Ok(array.as_value().block_size() + array.bytes.borrow().block_size()) }

    /// How to make a copy.
    fn __reduce__(array: &ByteArray) -> (Value, Tuple, Value) {
        let state = array.as_value().call_method(name!("__getstate__"), &[])?;
        Ok((array.ty().into(), Tuple::from([array.frozen()?]), state))
    }
}
