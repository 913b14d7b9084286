//! The methods of `array`.

use super::{Array, ArrayData, Element};
use crate::prelude::*;
use crate::types::buffer::{Pins, is_byte_string};
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::list::ListData;
use crate::types::sequence::{self, SearchBound};
use crate::types::slice::position;
use crate::types::str::StrData;

impl Array {
    fn append_each(&self, iterable: &Value) -> PyResult<()> {
        iterable.iter()?.try_for_each(|item| self.push(&item?))
    }

    fn append_packed(&self, source: &Value) -> PyResult<()> {
        let bytes = frozen_bytes(source)?;
        if !bytes.items().len().is_multiple_of(self.element.size) {
            raise!(VALUE_ERROR, "bytes length not a multiple of item size");
        }
        self.append_bytes(bytes.items())
    }

    fn expect_characters(&self, method: &str) -> PyResult<&Array> {
        if !self.element.is_character() {
            raise!(VALUE_ERROR, "{method}() may only be called on unicode type arrays ('u' or 'w')");
        }
        Ok(self)
    }

    fn for_each_item(&self, change: impl FnMut(&mut [u8])) -> PyResult<()> {
        self.bytes.borrow_mut().chunks_exact_mut(self.element.size).for_each(change);
        Ok(())
    }
}

methods! { pub static METHODS;
    /// An array of the kind that `typecode` names, filled from bytes, text or an iterable.
    fn __new__(class: &Type, typecode: &Value, initializer?: &Value, /, **keywords) -> Array {
        crate::types::object::refuse_keywords(class, &super::ARRAY, keywords)?;
        let letter = typecode.cast::<StrData>().filter(|letter| letter.len() == 1);
        let Some(code) = letter.and_then(|letter| letter.codes().next()) else {
            raise!(TYPE_ERROR, "array() argument 1 must be a unicode character, not {}", typecode.type_name())
        };
        let bytes = Buffer::new_in(Heap).into();
        let array = Ref::alloc_as(class, ArrayData { element: Element::named(code)?, bytes, pins: Pins::default() });
        match initializer {
            Some(text) if text.cast::<StrData>().is_some() && !array.element.is_character() => {
                raise!(TYPE_ERROR, "cannot use a str to initialize an array with typecode '{}'", array.element.code)
            }
            Some(bytes) if is_byte_string(bytes) => array.append_packed(bytes)?,
            Some(iterable) => array.append_each(iterable)?,
            None => {}
        }
        Ok(array)
    }

    /// Add an item at the end.
    fn append(array: &Array, v: &Value, /) { array.push(v) }

    /// Add an iterable's items at the end.
    fn extend(array: &Array, bb: &Value, /) {
        bb.cast().map_or_else(|| array.append_each(bb), |other| array.append_array(other))
    }

    /// Put an item before an index.
    fn insert(array: &Array, i: isize, v: &Value, /) {
        let item = array.element.encode(v)?;
        let at = sequence::from_end(i, array.len()).min(array.len());
        array.append_bytes(&item[..array.element.size])?;
        array.bytes.borrow_mut()[array.span(at..at).start..].rotate_right(array.element.size);
        Ok(())
    }

    /// Remove the item at an index, by default the last, and return it.
    fn pop(array: &Array, i: isize = -1, /) -> Option<Value> {
        match position(i, array.len()) {
            Some(index) => array.get(index).and_then(|item| array.delete_at(index).map(|()| item)),
            None if array.is_empty() => raise!(INDEX_ERROR, "pop from empty array"),
            None => raise!(INDEX_ERROR, "pop index out of range"),
        }
    }

    /// Remove the first item that equals a value.
    fn remove(array: &Array, v: &Value, /) {
        let found = array.find(v, 0..usize::MAX)?;
        array.delete_at(found.ok_or_else(|| error!(VALUE_ERROR, "array.remove(x): x not in array"))?)
    }

    /// The first position of a value, between `start` and `stop`.
    fn index(array: &Array, v: &Value, start?: SearchBound, stop?: SearchBound, /) -> usize {
        let found = array.find(v, sequence::search_range(start, stop, array.len()))?;
        found.ok_or_else(|| error!(VALUE_ERROR, "array.index(x): x not in array"))
    }

    /// How many items equal a value.
    fn count(array: &Array, v: &Value, /) -> usize { sequence::count_found(|within| array.find(v, within)) }

    /// Remove every item.
    fn clear(array: &Array) { array.replace(Buffer::new_in(Heap)) }

    /// Reverse the items in place.
    fn reverse(array: &Array) {
        array.bytes.borrow_mut().reverse();
        array.for_each_item(<[u8]>::reverse)
    }

    /// Add all of a list's items, or none if one does not fit.
    fn fromlist(array: &Array, list: &Value, /) {
        if list.cast::<ListData>().is_none() {
            raise!(TYPE_ERROR, "arg must be list");
        }
        let more = array.like(Buffer::new_in(Heap));
        more.append_each(list).and_then(|()| array.append_array(&more))
    }

    /// Add `n` items read from a binary file.
    fn fromfile(array: &Array, f: &Value, n: isize, /) {
        if n < 0 {
            raise!(VALUE_ERROR, "negative count");
        }
        let wanted = sequence::repeated_len(array.element.size, n)?;
        let bytes = f.call_method(name!("read"), &[wanted.into()])?;
        array.append_packed(&bytes)?;
        if bytes.len()? == wanted { Ok(()) } else { raise!(EOF_ERROR, "read() didn't return enough bytes") }
    }

    /// Write the items' bytes to a binary file.
    fn tofile(array: &Array, f: &Value, /) {
        f.call_method(name!("write"), &[frozen_bytes(array.as_value())?.into()]).map(drop)
    }
    /// Reverse the bytes of each item.
    fn byteswap(array: &Array) { array.for_each_item(<[u8]>::reverse) }
    /// Add the items that some bytes hold.
    fn frombytes(array: &Array, buffer: &Value, /) { array.append_packed(buffer) }
    /// The items' bytes.
    fn tobytes(array: &Array) -> Bytes { Bytes::new(&array.bytes.borrow()) }
    /// The items as a list.
    fn tolist(array: &Value) -> List { Ok(array.to_buffer()?.into()) }
    /// Add a string's characters.
    fn fromunicode(array: &Array, ustr: &Str, /) {
        array.expect_characters("fromunicode")?.append_each(ustr.as_value())
    }
    /// The characters as a string.
    fn tounicode(array: &Array) -> Str { array.expect_characters("tounicode")?.text() }
    /// The address of the items, and their number.
    fn buffer_info(array: &Array) -> (usize, usize) { Ok((array.bytes.borrow().as_ptr().addr(), array.len())) }
    /// The letter that names the kind of item.
    @getter fn typecode(array: &Array) -> String { Ok(array.element.code.into()) }
    /// The bytes that one item takes.
    @getter fn itemsize(array: &Array) -> usize { Ok(array.element.size) }
    /// The bytes that the array takes.
    fn __sizeof__(array: &Array) -> usize { Ok(array.as_value().block_size() + array.bytes.borrow().capacity()) }

    /// How to make a copy.
    fn __reduce__(array: &Array) -> Value {
        let state = array.as_value().call_method(name!("__getstate__"), &[])?;
        Ok((array.ty(), (array.element.code.to_string(), frozen_bytes(array.as_value())?), state).into())
    }
}
