//! `array`: numbers of one machine type, packed side by side.

pub mod element;
mod methods;

use std::cell::{self, RefCell, RefMut};
use std::ops::Range;

pub use self::element::CODES;
use self::element::Element;
use crate::object::buffer::{filled_with, make_room, trim};
use crate::prelude::*;
use crate::protocol::compare_sequences;
use crate::types::buffer::{self, Exporter, Pins};
use crate::types::iterator::{self, IndexIterator, IndexIteratorData};
use crate::types::sequence::{self, show_items};
use crate::types::slice::{Stride, Subscript, position};
use crate::types::text::View;

pub struct ArrayData {
    pub element: Element,
    pub bytes: RefCell<Buffer<u8>>,
    pins: Pins,
}

type Array = Ref<ArrayData>;

payload!(ArrayData, ARRAY);

py_type! {
    /// A mutable sequence of numbers of one machine type, which a type code names.
    pub static ARRAY: ArrayData = "array.array" {
        flags: SUBCLASSABLE | SEQUENCE | GENERIC | UNHASHABLE,
        methods: [methods::METHODS, buffer::METHODS, buffer::RELEASE],
        slots: {
            compare: compare,
            len: |array: &Array| Ok(array.len()),
            get_item: get_item,
            set_item: set_item,
            del_item: del_item,
            contains: |array: &Array, item| Ok(array.find(item, 0..usize::MAX)?.is_some()),
            iter: |array: &Value| Ok(IndexIterator::new(&ARRAY_ITERATOR, array).into()),
            repr: repr,
            concat: concat,
            concat_in_place: |array: &Array, other: &Value| match other.cast() {
                Some(other) => array.append_array(other).map(|()| array.into()),
                None => raise!(TYPE_ERROR, "can only extend array with array (not \"{}\")", other.type_name()),
            },
            repeat: |array: &Array, count| Ok(array.like(array.repeated(count)?).into()),
            repeat_in_place: |array: &Array, count| array.replace(array.repeated(count)?).map(|()| array.into()),
            buffer: &Exporter {
                bytes: |array| Some(View::Mutable(cell::Ref::map(Array::of(array)?.bytes.borrow(), Buffer::as_slice))),
                bytes_mut: |array| Some(RefMut::map(Array::of(array)?.bytes.borrow_mut(), Buffer::as_mut_slice)),
                is_writable: |_| true,
                pin: |array| Some(Array::of(array)?.pins.pin()),
                format: |array| Array::of(array).map_or('B', |array| array.element.code),
            },
        },
    }

    /// An iterator over an array.
    pub static ARRAY_ITERATOR: IndexIteratorData = "array.arrayiterator" {
        methods: [iterator::METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &IndexIterator| {
                this.step(|array, index| array.cast().map_or(Ok(None), |array: &Array| array.get(index)))
            },
        },
    }
}

impl Array {
    fn of(value: &Value) -> Option<&Array> {
        value.cast()
    }

    #[inline]
    fn to_resize(&self, size_changes: bool) -> PyResult<RefMut<'_, Buffer<u8>>> {
        if size_changes && self.pins.any() {
            raise!(BUFFER_ERROR, "cannot resize an array that is exporting buffers");
        }
        Ok(self.bytes.borrow_mut())
    }

    fn replace(&self, bytes: Buffer<u8>) -> PyResult<()> {
        let size_changes = bytes.len() != self.bytes.borrow().len();
        self.to_resize(size_changes).map(|mut old| *old = bytes)
    }

    /// An exact array of the same kind of item.
    fn like(&self, bytes: Buffer<u8>) -> Array {
        Ref::alloc(ArrayData { element: self.element, bytes: bytes.into(), pins: Pins::default() })
    }

    #[inline]
    fn len(&self) -> usize {
        self.element.count(self.bytes.borrow().len())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn get(&self, index: usize) -> PyResult<Option<Value>> {
        (index < self.len()).then(|| self.element.read(&self.bytes.borrow(), index)).transpose()
    }

    fn span(&self, positions: Range<usize>) -> Range<usize> {
        positions.start * self.element.size..positions.end * self.element.size
    }

    fn append_bytes(&self, more: &[u8]) -> PyResult<()> {
        let mut bytes = self.to_resize(!more.is_empty())?;
        make_room(&mut bytes, more.len()).map(|()| bytes.extend_from_slice(more))
    }

    #[inline]
    fn push(&self, item: &Value) -> PyResult<()> {
        self.append_bytes(&self.element.encode(item)?[..self.element.size])
    }

    fn append_array(&self, other: &Array) -> PyResult<()> {
        if other.element != self.element {
            raise!(TYPE_ERROR, "can only extend with array of same kind");
        }
        self.append_bytes(&other.repeated(1)?)
    }

    fn repeated(&self, count: isize) -> PyResult<Buffer<u8>> {
        let bytes = self.bytes.borrow();
        let mut copies = filled_with(sequence::repeated_len(bytes.len(), count)?, |_| 0)?;
        crate::types::text::edit::fill_with_copies(&mut copies, &bytes);
        Ok(copies)
    }

    fn find(&self, wanted: &Value, within: Range<usize>) -> PyResult<Option<usize>> {
        for index in within {
            check_interrupt()?;
            let Some(item) = self.get(index)? else { break };
            if item.equals(wanted)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn delete(&self, stride: Stride) -> PyResult<()> {
        let mut bytes = self.to_resize(stride.count > 0)?;
        let doomed = match self.element.size {
            1 => sequence::gather(&mut bytes, stride),
            2 => sequence::gather(bytes.as_chunks_mut::<2>().0, stride),
            4 => sequence::gather(bytes.as_chunks_mut::<4>().0, stride),
            _ => sequence::gather(bytes.as_chunks_mut::<8>().0, stride),
        };
        bytes.drain(self.span(doomed));
        trim(&mut bytes);
        Ok(())
    }

    fn delete_at(&self, start: usize) -> PyResult<()> {
        self.delete(Stride { start, step: 1, count: usize::from(start < self.len()) })
    }

    fn position_to_change(&self, index: isize) -> PyResult<usize> {
        position(index, self.len()).ok_or_else(|| error!(INDEX_ERROR, "array assignment index out of range"))
    }

    fn text(&self) -> PyResult<Str> {
        Str::concat(&self.as_value().to_buffer()?)
    }
}

#[inline]
fn subscript(key: &Value) -> PyResult<Subscript> {
    Subscript::of(key)?.ok_or_else(|| error!(TYPE_ERROR, "array indices must be integers"))
}

fn get_item(array: &Array, key: &Value) -> PyResult {
    let subscript = subscript(key)?;
    let bytes = array.bytes.borrow();
    let len = array.element.count(bytes.len());
    match subscript {
        Subscript::Index(index) => match position(index, len) {
            Some(index) => array.element.read(&bytes, index),
            None => raise!(INDEX_ERROR, "array index out of range"),
        },
        Subscript::Slice(bounds) => {
            let stride = bounds.fit(len);
            let picked = array.like(Buffer::new_in(Heap));
            match stride.contiguous() {
                Some(range) => picked.append_bytes(&bytes[array.span(range)])?,
                None => stride.positions().try_for_each(|at| picked.append_bytes(&bytes[array.span(at..at + 1)]))?,
            }
            Ok(picked.into())
        }
    }
}

fn set_item(array: &Array, key: &Value, value: Value) -> PyResult<()> {
    let stride = match subscript(key)? {
        Subscript::Index(index) => {
            let item = array.element.encode(&value)?;
            let index = array.position_to_change(index)?;
            array.element.write(&mut array.bytes.borrow_mut(), index, item);
            return Ok(());
        }
        Subscript::Slice(bounds) => bounds.fit(array.len()),
    };
    let new = match value.cast::<ArrayData>() {
        Some(new) if new.element == array.element => new,
        Some(_) => raise!(TYPE_ERROR, "bad argument type for built-in operation"),
        None => raise!(TYPE_ERROR, "can only assign array (not \"{}\") to array slice", value.type_name()),
    };
    let given = new.len();
    let new = new.repeated(1)?;
    match stride.contiguous() {
        Some(range) => sequence::splice(&mut *array.to_resize(given != range.len())?, array.span(range), new)?,
        None if given == 0 => array.delete(stride)?,
        None if given == stride.count => {
            let mut bytes = array.bytes.borrow_mut();
            let items = new.chunks(array.element.size);
            stride.positions().zip(items).for_each(|(at, item)| bytes[array.span(at..at + 1)].copy_from_slice(item));
        }
        None => {
            raise!(VALUE_ERROR, "attempt to assign array of size {given} to extended slice of size {}", stride.count)
        }
    }
    Ok(())
}

fn del_item(array: &Array, key: &Value) -> PyResult<()> {
    match subscript(key)? {
        Subscript::Index(index) => array.delete_at(array.position_to_change(index)?),
        Subscript::Slice(bounds) => array.delete(bounds.fit(array.len())),
    }
}

fn compare(array: &Array, other: &Value, op: Comparison) -> PyResult {
    let Some(other) = other.cast::<ArrayData>() else { return Ok(Value::NOT_IMPLEMENTED) };
    compare_sequences(|index| array.get(index).ok()?, |index| other.get(index).ok()?, op)
}

fn concat(array: &Array, other: &Value) -> PyResult {
    let Some(other) = other.cast::<ArrayData>() else {
        raise!(TYPE_ERROR, "can only append array (not \"{}\") to array", other.type_name())
    };
    if other.element != array.element {
        raise!(TYPE_ERROR, "bad argument type for built-in operation");
    }
    let joined = array.like(array.repeated(1)?);
    joined.append_array(other).map(|()| joined.into())
}

fn repr(array: &Array) -> PyResult<Str> {
    let contents = match array.len() {
        0 => None,
        _ if array.element.is_character() => Some(array.text()?.into()),
        _ => Some(List::from(array.as_value().to_buffer()?).into()),
    };
    show_items(
        [&format!("{}(", array.ty().name()), ")"],
        [array.element.code.to_string().into()].into_iter().chain(contents),
    )
}
