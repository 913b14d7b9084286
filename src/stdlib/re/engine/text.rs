//! The text under a search, and the questions that look at it without a pattern's help.

use std::ops::Range;

use super::byte_set::END;
use super::case;
use crate::stdlib::re::syntax::tree::{Anchor, Folding};
use crate::types::text::Codes;
use crate::types::unicode;

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// Whether some characters take several bytes.
    pub is_wide: bool,
}

#[inline(always)]
pub fn is_word(code: u32, unicode: bool) -> bool {
    static ASCII: [bool; 0x80] = {
        let mut table = [false; 0x80];
        let mut byte = 0u8;
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    ASCII.get(code as usize).copied().unwrap_or_else(|| unicode && unicode::is_alphanumeric(code))
}

impl<'a> Text<'a> {
    /// The byte at `at`, or [`END`].
    #[inline(always)]
    pub(super) fn next(self, at: usize) -> usize {
        self.bytes.get(at).map_or(END, |&byte| byte.into())
    }

    #[inline(always)]
    pub(super) fn codes(self, range: Range<usize>) -> Codes<'a> {
        Codes::new(&self.bytes[range], self.is_wide)
    }

    /// The position after the character at `at`.
    #[inline(always)]
    pub(super) fn after(self, at: usize) -> usize {
        match self.bytes.get(at) {
            Some(lead @ 0xC0..) if self.is_wide => at + lead.leading_ones() as usize,
            _ => at + 1,
        }
    }

    /// The position `count` characters into `range`, if it has as many.
    pub(super) fn forward(self, range: Range<usize>, count: usize) -> Option<usize> {
        (0..count).try_fold(range.start, |at, _| (at < range.end).then(|| self.after(at)))
    }

    #[inline]
    pub(super) fn back(self, at: usize, count: usize) -> Option<usize> {
        if !self.is_wide {
            return at.checked_sub(count);
        }
        let mut before = self.codes(0..at);
        (0..count).try_for_each(|_| before.next_back().map(drop))?;
        Some(before.rest().len())
    }

    #[inline(always)]
    pub(super) fn is_at(self, anchor: Anchor, at: usize) -> bool {
        let len = self.bytes.len();
        match anchor {
            Anchor::Start => at == 0,
            Anchor::End => at == len,
            Anchor::LastLineEnd => matches!(self.bytes[at..], [] | [b'\n']),
            Anchor::LineStart => matches!(self.bytes[..at], [] | [.., b'\n']),
            Anchor::LineEnd => matches!(self.bytes[at..], [] | [b'\n', ..]),
            Anchor::WordEdge { negated, unicode } => {
                let before = self.codes(0..at).next_back().is_some_and(|code| is_word(code, unicode));
                let after = self.codes(at..len).next().is_some_and(|code| is_word(code, unicode));
                (before != after) != negated
            }
        }
    }

    /// Where a copy of the text in `earlier` ends, if one starts at `at`.
    #[inline]
    pub(super) fn repetition(self, earlier: Range<usize>, folding: Folding, at: usize) -> Option<usize> {
        if folding == Folding::Unicode && self.is_wide {
            let mut rest = self.codes(at..self.bytes.len());
            let is_same = self.codes(earlier).all(|code| rest.next().map(case::lower) == Some(case::lower(code)));
            return is_same.then(|| self.bytes.len() - rest.rest().len());
        }
        let end = at + earlier.len();
        let copy = self.bytes.get(at..end)?;
        let original = &self.bytes[earlier];
        let is_same =
            |(left, right): (&u8, &u8)| left == right || folding != Folding::None && left.eq_ignore_ascii_case(right);
        copy.iter().zip(original).all(is_same).then_some(end)
    }
}
