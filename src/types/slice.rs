//! `slice`, and the arithmetic that every sequence's subscripts share.

use super::sequence::{Contiguous, show_items};
use super::tuple::TupleHash;
use crate::prelude::*;

pub struct SliceData {
    pub start: Value,
    pub stop: Value,
    pub step: Value,
}

pub type Slice = Ref<SliceData>;

payload!(SliceData, SLICE, trace: start, stop, step);

py_type! {
    /// The bounds and step that `a[start:stop:step]` passes to a sequence.
    pub static SLICE: SliceData = "slice" {
        methods: [METHODS],
        slots: {
            hash: |slice: &Slice| {
                let mix = |mixed: TupleHash, part: &Value| part.hash().map(|hash| mixed.with(hash));
                Ok(slice.parts().items().iter().try_fold(TupleHash::START, mix)?.finish_without_len())
            },
            compare: |slice: &Slice, other: &Value, op| {
                let Some(other) = other.cast::<SliceData>() else { return Ok(Value::NOT_IMPLEMENTED) };
                slice.parts().compare_items(&other.parts(), op)
            },
            repr: |slice: &Slice| show_items(["slice(", ")"], slice.parts().items().iter().cloned()),
        },
    }
}

/// A sequence's subscript, with every `__index__` already called: read the length only after this.
pub enum Subscript {
    Index(isize),
    Slice(Bounds),
}

impl Subscript {
    /// `None` if the key is neither an index nor a slice.
    #[inline(always)]
    pub fn of(key: &Value) -> PyResult<Option<Subscript>> {
        Ok(if let Some(index) = key.as_pooled() {
            Some(Subscript::Index(index as isize))
        } else if let Some(slice) = key.cast::<SliceData>() {
            Some(Subscript::Slice(slice.bounds()?))
        } else if key.has_index() {
            Some(Subscript::Index(key.to_isize_or(&exc::INDEX_ERROR)?))
        } else {
            None
        })
    }
}

/// The position that an index stands for, counting from the end if it is negative.
#[inline(always)]
pub fn position(index: isize, len: usize) -> Option<usize> {
    let position = if index < 0 { len.wrapping_add_signed(index) } else { index as usize };
    (position < len).then_some(position)
}

/// A slice's three numbers, not yet fitted to a length.
#[derive(Clone, Copy)]
pub struct Bounds {
    start: isize,
    stop: isize,
    step: isize,
}

/// The positions that a slice picks. `start` is valid if `count` is not zero; if `step` is 1, it is
/// at most the length in any case.
#[derive(Clone, Copy)]
pub struct Stride {
    pub start: usize,
    pub step: isize,
    pub count: usize,
}

/// A bound of a slice, or of a search such as `str.find`.
#[inline(always)]
pub fn bound(value: &Value, default: isize) -> PyResult<isize> {
    if value.is_none() {
        Ok(default)
    } else {
        value.as_pooled().and_then(|number| number.try_into().ok()).map_or_else(|| bound_by_type(value), Ok)
    }
}

#[inline(never)]
fn bound_by_type(value: &Value) -> PyResult<isize> {
    if !value.has_index() {
        raise!(TYPE_ERROR, "slice indices must be integers or None or have an __index__ method");
    }
    value.to_isize_clamped()
}

impl Slice {
    fn parts(&self) -> Tuple {
        Tuple::from([&self.start, &self.stop, &self.step].map(Value::clone))
    }

    #[inline(always)]
    pub fn bounds(&self) -> PyResult<Bounds> {
        Bounds::of(&self.start, &self.stop, &self.step)
    }
}

impl Bounds {
    #[inline(always)]
    pub fn of(start: &Value, stop: &Value, step: &Value) -> PyResult<Bounds> {
        let step = bound(step, 1)?.max(-isize::MAX);
        if step == 0 {
            raise!(VALUE_ERROR, "slice step cannot be zero");
        }
        let (first, last) = if step > 0 { (0, isize::MAX) } else { (isize::MAX, isize::MIN) };
        Ok(Bounds { start: bound(start, first)?, stop: bound(stop, last)?, step })
    }

    #[inline(always)]
    pub fn fit(self, len: usize) -> Stride {
        let len = len as isize;
        let lowest = if self.step > 0 { 0 } else { -1 };
        let fit = |bound: isize| if bound < 0 { (bound + len).max(lowest) } else { bound.min(len + lowest) };
        let start = fit(self.start);
        let stop = fit(self.stop);
        let span = (if self.step > 0 { stop - start } else { start - stop }).max(0) as usize;
        let count = if matches!(self.step, 1 | -1) { span } else { span.div_ceil(self.step.unsigned_abs()) };
        Stride { start: start.max(0) as usize, step: self.step, count }
    }
}

impl Stride {
    #[inline(always)]
    pub fn at(self, index: usize) -> usize {
        self.start.wrapping_add_signed(self.step.wrapping_mul(index as isize))
    }

    #[inline]
    pub fn positions(self) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator {
        (0..self.count).map(move |index| self.at(index))
    }

    /// The positions as a range, if the step is 1.
    #[inline]
    pub fn contiguous(self) -> Option<std::ops::Range<usize>> {
        (self.step == 1).then(|| self.start..self.start + self.count)
    }
}

methods! { static METHODS;
    /// A slice up to `stop`, or from `start` to `stop` by `step`.
    fn __new__(_class: &Type, start: Value, stop?: Value, step?: Value, /) -> Slice {
        let (start, stop) = match stop { Some(stop) => (start, stop), None => (Value::NONE, start) };
        Ok(Ref::alloc(SliceData { start, stop, step: step.into() }))
    }

    /// The start, stop and step of the range of positions that the slice picks in a sequence of this length.
    fn indices(slice: &Slice, length: Int, /) -> (Int, Int, Int) {
        if length.is_negative() {
            raise!(VALUE_ERROR, "length should not be negative");
        }
        super::range::slice_indices(slice, &length)
    }

    /// How to make a copy.
    fn __reduce__(slice: &Slice) -> (&Type, Tuple) { Ok((slice.ty(), slice.parts())) }
    /// The first bound.
    @getter fn start(slice: &Slice) -> &Value { Ok(&slice.start) }
    /// The bound that is left out.
    @getter fn stop(slice: &Slice) -> &Value { Ok(&slice.stop) }
    /// The distance between positions.
    @getter fn step(slice: &Slice) -> &Value { Ok(&slice.step) }
}
