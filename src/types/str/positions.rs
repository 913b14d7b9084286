//! Indexing a string in constant time.
//!
//! In ASCII an index is an offset. Any other string, once it is indexed, gets a table with the offset of every
//! sixteenth character, and walks on from there. The table grows as far as it is needed, and outlives appending.

use std::cell::{Cell, RefCell};

use super::{STR, StrHead};
use crate::prelude::*;
use crate::types::slice::{Stride, Subscript, position};
use crate::types::text::{Builder, Codes, Text};

const SPACING: usize = 16;

#[derive(Default)]
struct Landmarks {
    code_points: Cell<usize>,
    /// Entry `n` is the offset of the character at `(n + 1) * SPACING`.
    offsets: RefCell<Vec<usize>>,
    /// The index and the offset that were last asked for. A loop finds the next in one step from there.
    last: Cell<(usize, usize)>,
    has_surrogates: Cell<Option<bool>>,
}

payload!(Landmarks, LANDMARKS);

py_type! {
    /// Where the characters of a string lie.
    static LANDMARKS: Landmarks = "str_landmarks" {}
}

impl Landmarks {
    /// The offset of a character, if the table reaches it. A loop mostly asks for the last one again, or for the next.
    #[inline(always)]
    fn offset(&self, bytes: &[u8], index: usize) -> Option<usize> {
        let offset = match self.last.get() {
            (last, offset) if index == last => return Some(offset),
            (last, offset) if index == last + 1 => offset + bytes.get(offset)?.leading_ones().max(1) as usize,
            _ => advance(bytes, *self.offsets.borrow().get((index / SPACING).checked_sub(1)?)?, index % SPACING),
        };
        self.last.set((index, offset));
        Some(offset)
    }

    /// Extend the table until it reaches `index` or `offset`, or memory is short, and give the index and the offset
    /// of the last landmark that is beyond neither.
    fn nearest(&self, bytes: &[u8], index: usize, offset: usize) -> (usize, usize) {
        let mut offsets = self.offsets.borrow_mut();
        while let end = offsets.last().copied().unwrap_or(0)
            && offsets.len() < index / SPACING
            && end < offset
            && offsets.try_reserve(1).is_ok()
        {
            offsets.push(advance(bytes, end, SPACING));
        }
        let known = &offsets[..offsets.len().min(index / SPACING)];
        let is_beyond = known.last().is_some_and(|&last| last > offset);
        let count = if is_beyond { known.partition_point(|&landmark| landmark <= offset) } else { known.len() };
        (count * SPACING, known[..count].last().copied().unwrap_or(0))
    }
}

/// The offset that lies `count` characters after `offset`.
#[inline(always)]
fn advance(bytes: &[u8], mut offset: usize, mut count: usize) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    while let Some(&word) = bytes.get(offset..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(word);
        // Each byte becomes the number of characters that start at it or before it.
        let started = ((!word >> 7 | word >> 6) & ONES).wrapping_mul(ONES);
        let Some(left) = count.checked_sub((started >> 56) as usize) else {
            let beyond = (started + (0x7F - count as u64) * ONES) & ONES << 7;
            return offset + beyond.trailing_zeros() as usize / 8;
        };
        offset += 8;
        count = left;
    }
    (offset..bytes.len()).filter(|&offset| bytes[offset] & 0xC0 != 0x80).nth(count).unwrap_or(bytes.len())
}

impl Str {
    /// The number of code points.
    #[inline(always)]
    pub fn len(&self) -> usize {
        let counted = |known: &Value| known.exact::<Landmarks>().map_or(0, |landmarks| landmarks.code_points.get());
        self.positions.as_pooled().map_or_else(|| self.positions.lend(counted), |len| len as usize)
    }

    /// Whether it has no table of landmarks.
    #[inline(always)]
    pub fn owns_nothing(&self) -> bool {
        self.positions.as_pooled().is_some()
    }

    /// Note that text has been appended in place, and now there are `len` code points.
    #[inline(always)]
    pub(super) fn grown_to(&self, len: usize) {
        if self.positions.as_pooled().is_some() {
            return self.positions.set(Value::counter(len as i64));
        }
        let landmarks = self.landmarks();
        landmarks.code_points.set(len);
        landmarks.has_surrogates.set(None);
    }

    /// Only for a string that is not ASCII.
    #[inline]
    fn landmarks(&self) -> Ref<Landmarks> {
        self.positions.get().downcast().unwrap_or_else(|len| {
            let code_points = Cell::new(len.as_pooled().unwrap_or_default() as usize);
            let landmarks = Ref::alloc(Landmarks { code_points, ..Landmarks::default() });
            self.positions.set(landmarks.to_value());
            landmarks
        })
    }

    /// Whether walking from the start is as quick as any table.
    #[inline(always)]
    fn is_short(&self) -> bool {
        self.as_bytes().len() <= 2 * SPACING
    }

    /// Where the code point at `index` starts. The index is at most the length.
    #[inline(always)]
    pub fn offset(&self, index: usize) -> usize {
        if self.is_ascii() { index } else { self.far_offset(index) }
    }

    /// The same, for a string that is not ASCII and an index below its length.
    #[inline(always)]
    fn wide_offset(&self, index: usize) -> usize {
        if self.is_short() {
            return advance(self.as_bytes(), 0, index);
        }
        let known = self.positions.lend(
            #[inline(always)]
            |known| known.exact::<Landmarks>()?.offset(self.as_bytes(), index),
        );
        known.unwrap_or_else(|| self.far_offset(index))
    }

    fn far_offset(&self, index: usize) -> usize {
        let bytes = self.as_bytes();
        if index < SPACING || self.is_short() {
            return advance(bytes, 0, index);
        } else if index == self.len() {
            return bytes.len();
        }
        let landmarks = self.landmarks();
        let (known, offset) = match landmarks.last.get() {
            last if index.wrapping_sub(last.0) < SPACING => last,
            _ => landmarks.nearest(bytes, index, usize::MAX),
        };
        let offset = advance(bytes, offset, index - known);
        landmarks.last.set((index, offset));
        offset
    }

    /// The index of the code point that starts at `offset`.
    pub fn index_at(&self, offset: usize) -> usize {
        let bytes = self.as_bytes();
        let (index, start) = match self.is_ascii() {
            true => return offset,
            false if self.is_short() => (0, 0),
            false => self.landmarks().nearest(bytes, self.len(), offset),
        };
        index + Codes::of_str(&bytes[start..offset]).count()
    }

    /// It takes constant time, but for the first call on a long string.
    pub fn has_surrogates(&self) -> bool {
        let bytes = self.as_bytes();
        let look = || memchr::memchr_iter(0xED, bytes).any(|lead| bytes[lead + 1] >= 0xA0);
        if self.is_ascii() || self.is_short() {
            return !self.is_ascii() && look();
        }
        let known = &self.landmarks().has_surrogates;
        known.set(Some(known.get().unwrap_or_else(look)));
        known.get() == Some(true)
    }

    #[inline(always)]
    fn code_at(&self, index: usize) -> Option<u32> {
        if self.is_ascii() {
            return self.as_bytes().get(index).map(|&byte| byte.into());
        }
        Codes::of_str(&self.as_bytes()[self.wide_offset(index.min(self.len()))..]).next()
    }

    /// The string of the one code point at `index`.
    #[inline(always)]
    fn item(&self, index: isize) -> Option<Str> {
        let index = position(index, self.len())?;
        let offset = if self.is_ascii() { index } else { self.wide_offset(index) };
        self.character_at(offset).map(|(character, _)| character)
    }

    #[inline(always)]
    pub fn get_item(&self, key: &Value) -> PyResult {
        match Subscript::of(key)? {
            Some(Subscript::Index(index)) => match self.item(index) {
                Some(item) => Ok(item.into()),
                None => raise!(INDEX_ERROR, "string index out of range"),
            },
            Some(Subscript::Slice(bounds)) => self.slice(bounds.fit(self.len())).map(Value::from),
            None => raise!(TYPE_ERROR, "string indices must be integers, not '{}'", key.type_name()),
        }
    }

    #[inline(always)]
    pub fn slice(&self, stride: Stride) -> PyResult<Str> {
        match stride.contiguous() {
            Some(range) if range.len() == self.len() => self.unchanged(),
            Some(range) => {
                let bytes = self.as_bytes();
                let start = self.offset(range.start);
                let is_near = !self.is_ascii() && stride.count <= 2 * SPACING;
                let end = if is_near { advance(bytes, start, stride.count) } else { self.offset(range.end) };
                Str::from_counted(&bytes[start..end], stride.count)
            }
            None => self.slice_by_steps(stride),
        }
    }

    #[inline(never)]
    fn slice_by_steps(&self, stride: Stride) -> PyResult<Str> {
        match stride.step {
            -1 if self.is_ascii() && stride.count > 1 => {
                let bytes = &self.as_bytes()[stride.at(stride.count - 1)..=stride.start];
                let mut text = Str::alloc_joined(&STR, StrHead::new(stride.count), &[bytes])?;
                text.unique_mut().expect("a new string is unique").1.reverse();
                Ok(text)
            }
            _ if self.is_ascii() && stride.count > 1 => {
                let bytes = self.as_bytes();
                let head = StrHead::new(stride.count);
                Str::alloc_with(&STR, head, stride.count, |index| bytes[stride.at(index)])
            }
            _ => {
                let mut out = Builder::new();
                stride.positions().filter_map(|index| self.code_at(index)).try_for_each(|code| out.push_code(code))?;
                out.finish()
            }
        }
    }
}
