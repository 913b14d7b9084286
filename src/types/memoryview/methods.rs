//! The slots and methods of `memoryview`.
//!
//! Converting an argument may release the view, so each use of the bytes checks again.

use super::item::Item;
use super::window::{Shape, Window};
use super::{ANY_LAYOUT, MEMORY_ITERATOR, MemoryView, released};
use crate::prelude::*;
use crate::types::buffer::{is_bytes_like, try_bytes_like};
use crate::types::bytes::{Bytes, common};
use crate::types::iterator::IndexIterator;
use crate::types::list::LIST;
use crate::types::sequence::{self, SearchBound};
use crate::types::slice::{Bounds, SLICE, Subscript};
use crate::types::tuple::{TUPLE, TupleData};

const MAX_DIMENSIONS: usize = 64;

/// What a subscript picks.
enum Picked {
    ItemAt(usize),
    Rows(Bounds),
    Everything,
}

impl MemoryView {
    #[inline]
    fn pick(&self, key: &Value) -> PyResult<Picked> {
        let window = self.check()?;
        let parts = key.cast::<TupleData>().map(|parts| parts.items());
        if window.shape.is_empty() && !parts.is_some_and(<[Value]>::is_empty) {
            return if key.is(&Value::ELLIPSIS) { Ok(Picked::Everything) } else { Err(no_dimensions("indexing of")) };
        }
        match (Subscript::of(key)?, parts) {
            (Some(Subscript::Index(index)), _) => window.offset_of(&[index]).map(Picked::ItemAt),
            (Some(Subscript::Slice(bounds)), _) => Ok(Picked::Rows(bounds)),
            (None, Some(parts)) if parts.iter().all(Value::has_index) => {
                let indices = parts.iter().map(|part| part.to_isize_or(&exc::INDEX_ERROR));
                window.offset_of(&indices.collect::<PyResult<Vec<_>>>()?).map(Picked::ItemAt)
            }
            (None, Some(parts)) if parts.iter().all(|part| part.is_a(&SLICE)) => {
                raise!(NOT_IMPLEMENTED_ERROR, "multi-dimensional slicing is not implemented")
            }
            _ => raise!(TYPE_ERROR, "memoryview: invalid slice key"),
        }
    }

    fn assign(&self, target: &Window, source: &Value) -> PyResult<()> {
        if target.shape.len() != 1 {
            raise!(NOT_IMPLEMENTED_ERROR, "memoryview slice assignments are currently restricted to ndim = 1");
        }
        if !is_bytes_like(source) {
            raise!(TYPE_ERROR, "a bytes-like object is required, not '{}'", source.type_name());
        }
        let source = MemoryView::of(source, ANY_LAYOUT)?;
        if source.window.item.code != target.item.code || source.window.shape != target.shape {
            raise!(VALUE_ERROR, "memoryview assignment: lvalue and rvalue have different structures");
        }
        // Only `bytes` is sure not to share the target's memory.
        let direct = source.owner.cast().and_then(|_: &Bytes| try_bytes_like(source.as_value()));
        let new = direct.map_or_else(|| source.to_bytes().map(crate::types::text::View::Copied), Ok)?;
        let mut rest = &*new;
        let mut bytes = self.all_bytes_mut()?;
        for piece in target.pieces() {
            let part = rest.split_off(..piece.len()).ok_or_else(released)?;
            bytes.get_mut(piece).ok_or_else(released)?.copy_from_slice(part);
        }
        Ok(())
    }

    fn equals(&self, other: &MemoryView) -> PyResult<bool> {
        let (left, right) = (&self.window, &other.window);
        if left.shape != right.shape {
            return Ok(false);
        }
        if left.item.code == right.item.code && left.item.is_plain() {
            return Ok(match (try_bytes_like(self.as_value()), try_bytes_like(other.as_value())) {
                (Some(left), Some(right)) => *left == *right,
                _ => self.to_bytes()?.items() == other.to_bytes()?.items(),
            });
        }
        for (left, right) in left.offsets().zip(right.offsets()) {
            if !self.item_at(left)?.satisfies(Comparison::Eq, &other.item_at(right)?)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn nested_lists(&self, shape: &[usize], offsets: &mut dyn Iterator<Item = usize>) -> PyResult {
        let [len, inner @ ..] = shape else { return self.item_at(offsets.next().ok_or_else(released)?) };
        let list = List::new();
        (0..*len).try_for_each(|_| list.push(self.nested_lists(inner, offsets)?))?;
        Ok(list.into())
    }

    fn cast_to(&self, format: &Str, shape: Option<&Value>) -> PyResult<MemoryView> {
        let shape = shape.map(parse_shape).transpose()?;
        let old = self.check()?;
        let Some(span) = old.span() else {
            raise!(TYPE_ERROR, "memoryview: casts are restricted to C-contiguous views")
        };
        if (shape.is_some() || old.shape.len() != 1) && span.is_empty() {
            raise!(TYPE_ERROR, "memoryview: cannot cast view with zeros in shape or strides");
        }
        if old.shape.len() != 1 && shape.as_ref().is_some_and(|shape| shape.len() != 1) {
            raise!(TYPE_ERROR, "memoryview: cast must be 1D -> ND or ND -> 1D");
        }
        let Some(item) = Item::parse(format) else {
            raise!(
                VALUE_ERROR,
                "memoryview: destination format must be a native single character format prefixed with an optional '@'"
            )
        };
        if !item.is_byte() && !old.item.is_byte() {
            raise!(TYPE_ERROR, "memoryview: cannot cast between two non-byte formats");
        }
        if !span.len().is_multiple_of(item.size()) {
            raise!(TYPE_ERROR, "memoryview: length is not a multiple of itemsize");
        }
        let Some(shape) = shape else {
            return self.with_window(Window::flat(item, span.start, span.len()), self.is_readonly);
        };
        match shape.iter().try_fold(item.size(), |size, &len| size.checked_mul(len)) {
            Some(size) if size == span.len() => {
                self.with_window(Window::new(item, span.start, shape), self.is_readonly)
            }
            Some(_) => raise!(TYPE_ERROR, "memoryview: product(shape) * itemsize != buffer size"),
            None => raise!(VALUE_ERROR, "memoryview.cast(): product(shape) > SSIZE_MAX"),
        }
    }

    fn find(&self, wanted: &Value, within: std::ops::Range<usize>) -> PyResult<Option<usize>> {
        for index in within.start..within.end.min(len(self)?) {
            if self.item_at(self.window.offset_of(&[index as isize])?)?.equals(wanted)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

fn no_dimensions(action: &str) -> Error {
    error!(TYPE_ERROR, "invalid {action} 0-dim memory")
}

fn parse_shape(shape: &Value) -> PyResult<Shape> {
    if !shape.is_a(&LIST) && !shape.is_a(&TUPLE) {
        raise!(TYPE_ERROR, "shape must be a list or a tuple");
    }
    if shape.len()? > MAX_DIMENSIONS {
        raise!(VALUE_ERROR, "memoryview: number of dimensions must not exceed {MAX_DIMENSIONS}");
    }
    let parse = |len: &Value| match Int::of(len).map(|_| len.to_isize()).transpose()? {
        Some(len @ 1..) => Ok(len as usize),
        Some(_) => raise!(VALUE_ERROR, "memoryview.cast(): elements of shape must be integers > 0"),
        None => raise!(TYPE_ERROR, "memoryview.cast(): elements of shape must be integers"),
    };
    shape.to_buffer()?.iter().map(parse).collect()
}

pub fn len(view: &MemoryView) -> PyResult<usize> {
    view.check()?.shape.first().copied().ok_or_else(|| error!(TYPE_ERROR, "0-dim memory has no length"))
}

pub fn get_item(view: &MemoryView, key: &Value) -> PyResult {
    match view.pick(key)? {
        Picked::ItemAt(offset) => view.item_at(offset),
        Picked::Rows(bounds) => view.with_window(view.window.sliced(bounds), view.is_readonly).map(Value::from),
        Picked::Everything => Ok(view.into()),
    }
}

pub fn set_item(view: &MemoryView, key: &Value, value: Value) -> PyResult<()> {
    view.check_writable()?;
    let offset = match view.pick(key)? {
        Picked::ItemAt(offset) => offset,
        Picked::Rows(bounds) => return view.assign(&view.window.sliced(bounds), &value),
        Picked::Everything => view.window.offset_of(&[])?,
    };
    let item = view.window.item;
    let encoded = item.encode(&value)?;
    let mut bytes = view.all_bytes_mut()?;
    bytes.get_mut(offset..offset + item.size()).ok_or_else(released)?.copy_from_slice(&encoded[..item.size()]);
    Ok(())
}

pub fn del_item(view: &MemoryView, _key: &Value) -> PyResult<()> {
    view.check_writable()?;
    raise!(TYPE_ERROR, "cannot delete memory")
}

pub fn iter(view: &MemoryView) -> PyResult {
    match view.check()?.shape.len() {
        0 => Err(no_dimensions("indexing of")),
        1 => Ok(IndexIterator::new(&MEMORY_ITERATOR, view.as_value()).into()),
        _ => raise!(NOT_IMPLEMENTED_ERROR, "multi-dimensional sub-views are not implemented"),
    }
}

pub fn next(iterator: &IndexIterator) -> PyResult<Option<Value>> {
    iterator.step(|view, index| {
        let view = view.cast().filter(|view: &&MemoryView| index < view.window.row_count());
        view.map(|view| view.item_at(view.window.offset_of(&[index as isize])?)).transpose()
    })
}

pub fn compare(view: &MemoryView, other: &Value, op: Comparison) -> PyResult {
    if !op.is_equality() || !is_bytes_like(other) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    if view.is_released() || other.cast().is_some_and(MemoryView::is_released) {
        return op.by_equality(|| Ok(view.as_value().is(other)));
    }
    match MemoryView::of(other, ANY_LAYOUT) {
        Ok(other) => op.by_equality(|| view.equals(&other)),
        Err(error) => error.unless(&exc::EXCEPTION).map(|()| Value::NOT_IMPLEMENTED),
    }
}

pub fn hash(view: &MemoryView) -> PyResult<i64> {
    if view.hash.get() == 0 {
        let item = view.check()?.item;
        if !view.is_readonly {
            raise!(VALUE_ERROR, "cannot hash writable memoryview object");
        } else if !item.is_byte() {
            raise!(VALUE_ERROR, "memoryview: hashing is restricted to formats 'B', 'b' or 'c'");
        }
        view.busy_with(|| view.owner.hash())?;
        view.hash.set(view.to_bytes()?.as_value().hash()?);
    }
    Ok(view.hash.get())
}

methods! { pub static METHODS;
    /// A view of a bytes-like object.
    fn __new__(_class: &Type, object: &Value) -> MemoryView { MemoryView::of(object, ANY_LAYOUT) }
    /// A view that was asked for with these flags.
    @classmethod fn _from_flags(_class: &Type, object: &Value, flags: isize) -> MemoryView { MemoryView::of(object, flags) }
    /// Let go of the object, which may then change its size again.
    fn release(view: &MemoryView) { view.release_if_idle() }
    /// The view itself.
    fn __enter__(view: &MemoryView) -> &MemoryView { view.check().map(|_| view) }
    /// Release the view.
    fn __exit__(view: &MemoryView, *_details) { view.release_if_idle() }
    /// A copy of the items' bytes. With the order "F", the first index changes fastest.
    fn tobytes(view: &MemoryView, order: Option<&Str> = None) -> Bytes {
        let size = view.check()?.item.size();
        match order.map(Str::as_bytes) {
            None | Some(b"C" | b"A") => view.to_bytes(),
            Some(b"F") => view.gather(view.window.fortran_offsets().map(|offset| offset..offset + size)),
            Some(_) => raise!(VALUE_ERROR, "order must be 'C', 'F' or 'A'"),
        }
    }
    /// Two hex digits a byte, with `sep` between groups that count from the right, or if negative the left.
    fn hex(view: &MemoryView, sep?: &Value, bytes_per_sep: isize = 1) -> Str {
        let separator = view.busy_with(|| sep.map(common::hex_separator).transpose())?;
        common::to_hex(view.to_bytes()?.items(), separator, bytes_per_sep)
    }
    /// The items as a list, nested once for each further dimension.
    fn tolist(view: &MemoryView) -> Value { view.nested_lists(&view.check()?.shape, &mut view.window.offsets()) }
    /// The same view, through which nothing can be changed.
    fn toreadonly(view: &MemoryView) -> MemoryView { view.with_window(view.window.clone(), true) }
    /// The same bytes as other items, or in another shape.
    fn cast(view: &MemoryView, format: &Str, shape?: &Value) -> MemoryView { view.cast_to(format, shape) }
    /// How many items equal a value.
    fn count(view: &MemoryView, value: &Value, /) -> usize { sequence::count_found(|within| view.find(value, within)) }
    /// The first position of a value, between `start` and `stop`.
    fn index(view: &MemoryView, value: &Value, start?: SearchBound, stop?: SearchBound, /) -> usize {
        let found = view.find(value, sequence::search_range(start, stop, len(view)?))?;
        found.ok_or_else(|| error!(VALUE_ERROR, "memoryview.index(x): x not found"))
    }
    /// The object whose memory this is.
    @getter fn obj(view: &MemoryView) -> Value {
        let hold = view.hold.borrow().clone().ok_or_else(released)?;
        Ok(hold.loan.map_or(view.owner.clone(), Value::from))
    }
    /// The bytes that the items take.
    @getter fn nbytes(view: &MemoryView) -> usize { Ok(view.check()?.size()) }
    @getter fn readonly(view: &MemoryView) -> bool { view.check().map(|_| view.is_readonly) }
    @getter fn itemsize(view: &MemoryView) -> usize { Ok(view.check()?.item.size()) }
    /// The kind of item, as `struct` names it.
    @getter fn format(view: &MemoryView) -> String { Ok(view.check()?.item.format()) }
    @getter fn ndim(view: &MemoryView) -> usize { Ok(view.check()?.shape.len()) }
    @getter fn shape(view: &MemoryView) -> Tuple { Tuple::collect(view.check()?.shape.iter().map(|&len| len.into())) }
    /// The bytes from one item to the next, in each dimension.
    @getter fn strides(view: &MemoryView) -> Tuple { Tuple::collect(view.check()?.strides().map(Value::from)) }
    @getter fn suboffsets(view: &MemoryView) -> Tuple { view.check().map(|_| Tuple::empty()) }
    @getter fn contiguous(view: &MemoryView) -> bool { Ok(view.check()?.span().is_some()) }
    @getter fn c_contiguous(view: &MemoryView) -> bool { Ok(view.check()?.span().is_some()) }
    @getter fn f_contiguous(view: &MemoryView) -> bool { Ok(view.check()?.is_in_fortran_order()) }
}
