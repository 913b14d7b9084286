//! A set of characters, ready to be tested. Those of one byte are worked out in advance, and the others when met.

use std::cell::{Cell, OnceCell};
use std::ops::RangeInclusive;

use super::byte_set::ByteSet;
use super::case;
use super::text::{Text, is_word};
use crate::stdlib::re::syntax::tree::{Folding, Set};
use crate::types::unicode;

const REMEMBERED: usize = 256;

#[derive(Clone)]
pub struct Class {
    /// The members that take one byte.
    pub narrow: ByteSet,
    pub wide: Wide,
}

/// Which characters of several bytes are members.
#[derive(Clone)]
pub enum Wide {
    None,
    All,
    /// The latest answers are kept, each as twice the character, plus one for a member.
    Some {
        set: Set,
        answers: OnceCell<Box<[Cell<u32>; REMEMBERED]>>,
    },
}

fn narrow_category(letter: char, unicode: bool, all: ByteSet) -> ByteSet {
    let range = |first: u8, last: u8| ByteSet::range(first.into()..=last.into());
    let members = match letter.to_ascii_lowercase() {
        'd' => range(b'0', b'9'),
        'w' => range(b'0', b'9') | range(b'A', b'Z') | range(b'a', b'z') | ByteSet::of(b'_'),
        _ => range(b'\t', b'\r') | range(if unicode { 0x1C } else { b' ' }, b' '),
    };
    if letter.is_ascii_lowercase() { members } else { all.without(members) }
}

fn in_wide_category(letter: char, unicode: bool, code: u32) -> bool {
    let is_member = match letter.to_ascii_lowercase() {
        'd' => unicode && unicode::is_decimal(code),
        'w' => is_word(code, unicode),
        _ => unicode && unicode::is_space(code),
    };
    is_member == letter.is_ascii_lowercase()
}

/// Sort the ranges, and join those that overlap.
fn tidy(ranges: &mut Vec<RangeInclusive<u32>>) {
    ranges.sort_unstable_by_key(|range| *range.start());
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start() <= kept.end();
        if overlaps {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        overlaps
    });
}

fn covers(ranges: &[RangeInclusive<u32>], code: u32) -> bool {
    ranges.get(ranges.partition_point(|range| *range.end() < code)).is_some_and(|range| range.contains(&code))
}

impl Class {
    pub fn new(mut set: Set, is_bytes: bool) -> Class {
        tidy(&mut set.ranges);
        let all = if is_bytes { ByteSet::BYTES } else { ByteSet::ASCII };
        let listed = set.ranges.iter().map(|range| ByteSet::range(*range.start() as usize..=*range.end() as usize));
        let mut narrow = listed.fold(ByteSet::EMPTY, |so_far, more| so_far | more) & all;
        let mut has_wide = set.ranges.last().is_some_and(|range| *range.end() >= 0x80);
        if set.folding == Folding::Unicode {
            for &(odd, usual) in case::ODD.iter().filter(|(_, usual)| *usual < 0x80) {
                narrow = if covers(&set.ranges, odd) { narrow | ByteSet::of(usual as u8) } else { narrow };
                has_wide |= narrow.in_both_cases().has(usual as u8);
            }
        }
        if set.folding != Folding::None {
            narrow = narrow.in_both_cases();
        }
        for &letter in &set.categories {
            narrow = narrow | narrow_category(letter, set.unicode, all);
            has_wide |= set.unicode || letter.is_ascii_uppercase();
        }
        let narrow = if set.negated { all.without(narrow) } else { narrow };
        let wide = match has_wide {
            _ if is_bytes => Wide::None,
            true => Wide::Some { set, answers: OnceCell::new() },
            false if set.negated => Wide::All,
            false => Wide::None,
        };
        Class { narrow, wide }
    }

    /// The bytes that a member can start with.
    pub fn first_bytes(&self) -> ByteSet {
        if matches!(self.wide, Wide::None) { self.narrow } else { self.narrow | ByteSet::LEADS }
    }

    /// The first place from `at` on that holds a member, or else the end.
    #[inline(never)]
    pub fn find(&self, text: Text, mut at: usize) -> usize {
        while at < text.bytes.len() && self.step(text, at).is_none() {
            at = text.after(at);
        }
        at
    }

    /// The position after the character at `at`, if that is a member.
    #[inline(always)]
    pub fn step(&self, text: Text, at: usize) -> Option<usize> {
        match *text.bytes.get(at)? {
            byte if self.narrow.has(byte) => Some(at + 1),
            ..0x80 => None,
            _ => self.step_wide(text, at),
        }
    }

    #[inline]
    fn step_wide(&self, text: Text, at: usize) -> Option<usize> {
        let is_member = match &self.wide {
            Wide::None => false,
            Wide::All => true,
            Wide::Some { set, answers } => {
                let code = text.codes(at..text.bytes.len()).next()?;
                let answers = answers.get_or_init(|| Box::new([const { Cell::new(0) }; REMEMBERED]));
                let answer = &answers[code as usize % REMEMBERED];
                if answer.get() >> 1 != code {
                    answer.set(code << 1 | u32::from(has_wide(set, code)));
                }
                answer.get() & 1 != 0
            }
        };
        is_member.then(|| text.after(at))
    }
}

#[inline(never)]
fn has_wide(set: &Set, code: u32) -> bool {
    let is_listed = set.categories.iter().any(|&letter| in_wide_category(letter, set.unicode, code))
        || covers(&set.ranges, code)
        || set.folding == Folding::Unicode && case::alike(code).any(|other| covers(&set.ranges, other));
    is_listed != set.negated
}
