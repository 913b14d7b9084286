//! Indexing a string in constant time.
//!
//! In ASCII an index is an offset. Any other string, once it is indexed, gets a table with the offset of every
//! sixteenth character, and walks on from there.

use std::cell::Cell;

use super::{STR, StrHead};
use crate::object::Inline;
use crate::prelude::*;
use crate::types::slice::{Stride, Subscript, position};
use crate::types::text::{Builder, Codes, Text};

const SPACING: usize = 16;

struct Summary {
    code_points: usize,
    has_surrogates: bool,
    /// The index and the offset that were last asked for. A loop finds the next in one step from there.
    last: Cell<(usize, usize)>,
}

type LandmarksData = Inline<Summary, usize>;

payload!(inline LandmarksData, LANDMARKS);

py_type! {
    /// Where the characters of a string lie.
    static LANDMARKS: LandmarksData = "str_landmarks" {}
}

/// The offset that lies `count` characters after `offset`.
#[inline]
fn advance(bytes: &[u8], offset: usize, count: usize) -> usize {
    (0..count)
        .fold(offset, |offset, _| offset + bytes.get(offset).map_or(0, |lead| lead.leading_ones().max(1) as usize))
}

impl Str {
    /// The number of code points.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self.positions.as_pooled() {
            Some(len) => len as usize,
            None => self.positions.get().cast::<LandmarksData>().map_or(0, |landmarks| landmarks.code_points),
        }
    }

    /// Where the code point at `index` starts. The index is at most the length.
    #[inline(always)]
    pub fn offset(&self, index: usize) -> usize {
        if self.is_ascii() { index } else { self.wide_offset(index) }
    }

    fn wide_offset(&self, index: usize) -> usize {
        let (bytes, len) = (self.as_bytes(), self.len());
        // The two ends need no table, so `s[-1]` stays cheap on a string that keeps growing.
        if len - index < SPACING {
            let mut codes = self.codes();
            codes.by_ref().rev().take(len - index).for_each(drop);
            return codes.rest().len();
        }
        match (index >= SPACING).then(|| self.landmarks()).flatten() {
            Some(landmarks) => {
                let (last, offset) = landmarks.last.get();
                let offset = match index.checked_sub(last) {
                    Some(steps @ ..=1) => advance(bytes, offset, steps),
                    _ => advance(bytes, landmarks.items()[index / SPACING], index % SPACING),
                };
                landmarks.last.set((index, offset));
                offset
            }
            None => advance(bytes, 0, index),
        }
    }

    /// The table for a string that is not ASCII. Without it, for lack of length or of memory, callers walk the text.
    #[inline]
    fn landmarks(&self) -> Option<Ref<LandmarksData>> {
        self.positions.get().downcast().ok().or_else(|| self.survey())
    }

    #[inline(never)]
    fn survey(&self) -> Option<Ref<LandmarksData>> {
        let (bytes, len, mut next) = (self.as_bytes(), Some(self.len()).filter(|&len| len >= SPACING)?, 0);
        let landmark = |_| {
            let following = advance(bytes, next, SPACING);
            std::mem::replace(&mut next, following)
        };
        let summary =
            Summary { code_points: len, has_surrogates: str::from_utf8(bytes).is_err(), last: Cell::default() };
        let landmarks = Ref::alloc_with(&LANDMARKS, summary, len / SPACING, landmark).ok()?;
        self.positions.set(landmarks.to_value());
        Some(landmarks)
    }

    /// The index of the code point that starts at `offset`.
    pub fn index_at(&self, offset: usize) -> usize {
        if self.is_ascii() {
            return offset;
        }
        let (index, start) = self.landmarks().map_or((0, 0), |landmarks| {
            let nearest = landmarks.items().partition_point(|&landmark| landmark <= offset) - 1;
            (nearest * SPACING, landmarks.items()[nearest])
        });
        index + Codes::of_str(&self.as_bytes()[start..offset]).count()
    }

    /// It takes constant time, but for the first call on a long string.
    pub fn has_surrogates(&self) -> bool {
        let look = || str::from_utf8(self.as_bytes()).is_err();
        !self.is_ascii() && self.landmarks().map_or_else(look, |landmarks| landmarks.has_surrogates)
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
    pub fn item(&self, index: usize) -> Option<Str> {
        self.code_at(index).map(Str::from_code)
    }

    /// As `item`, for an index that is known to be in range.
    #[inline(always)]
    pub fn char_at(&self, index: usize) -> Str {
        self.item(index).unwrap_or_else(Str::empty)
    }

    #[inline]
    pub fn get_item(&self, key: &Value) -> PyResult {
        match Subscript::of(key)? {
            Some(Subscript::Index(index)) => match position(index, self.len()).and_then(|index| self.item(index)) {
                Some(item) => Ok(item.into()),
                None => raise!(INDEX_ERROR, "string index out of range"),
            },
            Some(Subscript::Slice(bounds)) => self.slice(bounds.fit(self.len())).map(Value::from),
            None => raise!(TYPE_ERROR, "string indices must be integers, not '{}'", key.type_name()),
        }
    }

    #[inline]
    pub fn slice(&self, stride: Stride) -> PyResult<Str> {
        match stride.contiguous() {
            Some(range) if range.len() == self.len() => self.unchanged(),
            Some(range) => self.part(&self.as_bytes()[self.offset(range.start)..self.offset(range.end)]),
            None if self.is_ascii() && stride.count > 1 && stride.step == -1 => {
                let bytes = &self.as_bytes()[stride.at(stride.count - 1)..=stride.start];
                let mut text = Str::alloc_joined(&STR, StrHead::new(stride.count), &[bytes])?;
                text.unique_mut().expect("a new string is unique").1.reverse();
                Ok(text)
            }
            None if self.is_ascii() && stride.count > 1 => {
                let bytes = self.as_bytes();
                let head = StrHead::new(stride.count);
                Str::alloc_with(&STR, head, stride.count, |index| bytes[stride.at(index)])
            }
            None => {
                let mut out = Builder::new();
                stride.positions().filter_map(|index| self.code_at(index)).try_for_each(|code| out.push_code(code))?;
                out.finish()
            }
        }
    }
}
