//! `slice`, and the arithmetic that every sequence's subscripts share.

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
    pub static SLICE: SliceData = "slice" {}
}

/// A sequence's subscript, with every `__index__` already called: read the length only after this.
pub enum Subscript {
    Index(isize),
    Slice(Bounds),
}

impl Subscript {
    /// `None` if the key is neither an index nor a slice.
    #[inline]
    pub fn of(key: &Value) -> PyResult<Option<Subscript>> {
        Ok(if let Some(slice) = key.cast::<SliceData>() {
            Some(Subscript::Slice(slice.bounds()?))
        } else if key.as_pooled().is_some() || key.has_index() {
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
#[inline]
pub fn bound(value: &Value, default: isize) -> PyResult<isize> {
    if value.is_none() {
        Ok(default)
    } else if value.as_pooled().is_some() || value.has_index() {
        value.to_isize_clamped()
    } else {
        raise!(TYPE_ERROR, "slice indices must be integers or None or have an __index__ method")
    }
}

impl Slice {
    #[inline]
    pub fn bounds(&self) -> PyResult<Bounds> {
        let step = bound(&self.step, 1)?.max(-isize::MAX);
        if step == 0 {
            raise!(VALUE_ERROR, "slice step cannot be zero");
        }
        let (first, last) = if step > 0 { (0, isize::MAX) } else { (isize::MAX, isize::MIN) };
        Ok(Bounds { start: bound(&self.start, first)?, stop: bound(&self.stop, last)?, step })
    }
}

impl Bounds {
    #[inline]
    pub fn fit(self, len: usize) -> Stride {
        let (len, lowest) = (len as isize, if self.step > 0 { 0 } else { -1 });
        let fit = |bound: isize| if bound < 0 { (bound + len).max(lowest) } else { bound.min(len + lowest) };
        let (start, stop) = (fit(self.start), fit(self.stop));
        let span = (if self.step > 0 { stop - start } else { start - stop }).max(0) as usize;
        let count = if self.step == 1 { span } else { span.div_ceil(self.step.unsigned_abs()) };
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
