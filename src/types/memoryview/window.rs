//! Where a view's items lie among its owner's bytes.
//!
//! Only the first dimension can be sliced, so a view is a run of rows at even distances, each of which is contiguous.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::item::Item;
use crate::prelude::*;
use crate::types::slice::{Bounds, position};

pub type Shape = SmallVec<[usize; 2]>;

#[derive(Clone)]
pub struct Window {
    pub item: Item,
    pub shape: Shape,
    /// Where the first row starts.
    start: usize,
    /// The bytes from one row to the next.
    step: isize,
}

impl Window {
    pub fn new(item: Item, start: usize, shape: Shape) -> Window {
        let window = Window { item, shape, start, step: 0 };
        Window { step: window.row_size() as isize, ..window }
    }

    pub fn flat(item: Item, start: usize, size: usize) -> Window {
        Window::new(item, start, smallvec![size / item.size()])
    }

    #[inline]
    pub fn row_count(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    #[inline]
    pub fn row_size(&self) -> usize {
        self.shape.iter().skip(1).product::<usize>() * self.item.size()
    }

    pub fn size(&self) -> usize {
        self.row_count() * self.row_size()
    }

    /// The bytes, if they lie side by side and in order.
    #[inline]
    pub fn span(&self) -> Option<Range<usize>> {
        (self.row_count() <= 1 || self.step == self.row_size() as isize).then(|| self.start..self.start + self.size())
    }

    pub fn is_in_fortran_order(&self) -> bool {
        self.span().is_some() && self.shape.iter().filter(|&&len| len > 1).count() <= 1
    }

    pub fn strides(&self) -> impl ExactSizeIterator<Item = isize> {
        (0..self.shape.len()).map(|dimension| match dimension {
            0 => self.step,
            _ => (self.shape[dimension + 1..].iter().product::<usize>() * self.item.size()) as isize,
        })
    }

    #[inline]
    fn row_start(&self, row: usize) -> usize {
        self.start.wrapping_add_signed(self.step.wrapping_mul(row as isize))
    }

    /// The bytes in order, in as few pieces as they allow.
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let (count, size) = self.span().map_or((self.row_count(), self.row_size()), |span| (1, span.len()));
        (0..count).map(move |row| self.row_start(row)..self.row_start(row) + size)
    }

    /// Where each item starts, with the last index changing fastest.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        self.pieces().flat_map(|piece| piece.step_by(self.item.size()))
    }

    /// The same, with the first index changing fastest.
    pub fn fortran_offsets(&self) -> impl Iterator<Item = usize> {
        (0..self.size() / self.item.size()).map(|mut rest| {
            self.shape.iter().zip(self.strides()).fold(self.start, |offset, (&len, stride)| {
                let index = rest % len;
                rest /= len;
                offset.wrapping_add_signed(stride.wrapping_mul(index as isize))
            })
        })
    }

    /// Where the item starts that has an index in each dimension.
    #[inline]
    pub fn offset_of(&self, indices: &[isize]) -> PyResult<usize> {
        if indices.len() < self.shape.len() {
            raise!(NOT_IMPLEMENTED_ERROR, "multi-dimensional sub-views are not implemented");
        } else if indices.len() > self.shape.len() {
            let dimensions = self.shape.len();
            raise!(TYPE_ERROR, "cannot index {dimensions}-dimension view with {}-element tuple", indices.len());
        }
        let mut offset = self.start;
        for (dimension, stride) in self.strides().enumerate() {
            let Some(index) = position(indices[dimension], self.shape[dimension]) else {
                raise!(INDEX_ERROR, "index out of bounds on dimension {}", dimension + 1)
            };
            offset = offset.wrapping_add_signed(stride.wrapping_mul(index as isize));
        }
        Ok(offset)
    }

    /// There must be a dimension to slice.
    pub fn sliced(&self, bounds: Bounds) -> Window {
        let stride = bounds.fit(self.row_count());
        let mut shape = self.shape.clone();
        shape[0] = stride.count;
        let start = if stride.count == 0 { self.start } else { self.row_start(stride.start) };
        Window { item: self.item, shape, start, step: self.step.wrapping_mul(stride.step) }
    }
}
