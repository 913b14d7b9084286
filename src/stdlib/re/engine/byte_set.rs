//! Sets of what can come next in a text: a byte, or its end.

use std::ops::{BitAnd, BitOr, RangeInclusive};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ByteSet([u64; 5]);

/// What comes next at the end of the text.
pub const END: usize = 256;

impl ByteSet {
    pub const SIZE: usize = END + 1;
    pub const EMPTY: ByteSet = ByteSet([0; 5]);
    pub const ASCII: ByteSet = ByteSet::range(0..=0x7F);
    pub const BYTES: ByteSet = ByteSet::range(0..=0xFF);
    /// The first bytes of the characters outside ASCII, and their other bytes.
    pub const LEADS: ByteSet = ByteSet::range(0xC0..=0xFF);
    pub const TAILS: ByteSet = ByteSet::range(0x80..=0xBF);

    pub const fn range(members: RangeInclusive<usize>) -> ByteSet {
        const fn below(limit: usize, word: usize) -> u64 {
            let count = limit.saturating_sub(64 * word);
            if count < 64 { (1 << count) - 1 } else { u64::MAX }
        }
        let mut words = [0; 5];
        let mut word = 0;
        while word < words.len() {
            words[word] = below(*members.end() + 1, word) & !below(*members.start(), word);
            word += 1;
        }
        ByteSet(words)
    }

    pub fn of(member: impl Into<usize>) -> ByteSet {
        let member = member.into();
        let mut set = ByteSet::EMPTY;
        set.0[member / 64] = 1 << (member % 64);
        set
    }

    #[inline(always)]
    pub fn has(&self, member: impl Into<usize>) -> bool {
        let member = member.into();
        self.0[member / 64] >> (member % 64) & 1 != 0
    }

    pub fn without(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn meets(self, other: ByteSet) -> bool {
        self & other != ByteSet::EMPTY
    }

    /// The set with both cases of each ASCII letter that it has.
    pub fn in_both_cases(mut self) -> ByteSet {
        let letters = (self.0[1] | self.0[1] >> 32) & 0x07FF_FFFE;
        self.0[1] |= letters | letters << 32;
        self
    }

    pub fn members(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }
}

impl BitOr for ByteSet {
    type Output = ByteSet;

    fn bitor(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for ByteSet {
    type Output = ByteSet;

    fn bitand(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

/// A set of bytes in the form that is quickest to search for.
pub enum Wanted {
    Nothing,
    One(u8),
    Few([u8; 3]),
    Many(Box<[bool; 256]>),
}

impl Wanted {
    pub fn new(set: ByteSet) -> Wanted {
        let mut bytes = (set & ByteSet::BYTES).members().map(|byte| byte as u8);
        match [bytes.next(), bytes.next(), bytes.next(), bytes.next()] {
            [None, ..] => Wanted::Nothing,
            [Some(only), None, ..] => Wanted::One(only),
            [Some(first), Some(second), third, None] => Wanted::Few([first, second, third.unwrap_or(first)]),
            _ => Wanted::Many(Box::new(std::array::from_fn(|byte| set.has(byte)))),
        }
    }

    /// How many bytes come before the first that is wanted; all of them, if none is.
    #[inline(always)]
    pub fn distance(&self, bytes: &[u8]) -> usize {
        let found = match self {
            Wanted::Many(table) => bytes.iter().position(|&byte| table[usize::from(byte)]),
            Wanted::One(byte) => memchr::memchr(*byte, bytes),
            Wanted::Few([first, second, third]) => memchr::memchr3(*first, *second, *third, bytes),
            Wanted::Nothing => None,
        };
        found.unwrap_or(bytes.len())
    }
}
