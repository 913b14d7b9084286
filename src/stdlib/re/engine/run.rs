//! A repeat of one character, such as `\d+`. However long it is, it leaves at most one choice open.

use super::byte_set::{ByteSet, Wanted};
use super::class::{Class, Wide};
use super::text::Text;

pub struct Run {
    pub class: Class,
    pub min: usize,
    pub max: usize,
    pub is_possessive: bool,
    /// Whether what follows can start with a character of one byte that the run gives back.
    pub overlaps: bool,
    /// Whether every match starts with this run, so that one that fails would also fail from further inside it.
    pub leads: bool,
    /// The bytes at which it ends, or at which a character needs a closer look.
    stops: Wanted,
    /// Whether it passes characters of several bytes without a look.
    is_blind: bool,
}

/// The places where a run may end.
pub struct Stretch {
    /// `None` if there are too few characters.
    pub shortest: Option<usize>,
    pub longest: usize,
    pub is_wide: bool,
}

impl Run {
    pub fn new(class: Class, min: u32, max: Option<u32>, is_possessive: bool) -> Run {
        let is_blind = matches!(class.wide, Wide::All) && max.is_none();
        let stops = Wanted::new(if is_blind { ByteSet::ASCII } else { ByteSet::BYTES }.without(class.narrow));
        let max = max.map_or(usize::MAX, |max| max as usize);
        Run { class, min: min as usize, max, is_possessive, overlaps: true, leads: false, stops, is_blind }
    }

    #[inline(always)]
    pub fn stretch(&self, text: Text, at: usize) -> Stretch {
        let rest = &text.bytes[at..];
        let count = self.stops.distance(&rest[..rest.len().min(self.max)]);
        if text.is_wide && (self.is_blind || rest.get(count).is_some_and(|&stop| stop >= 0x80)) {
            return self.wide_stretch(text, at, count);
        }
        Stretch { shortest: (count >= self.min).then_some(at + self.min), longest: at + count, is_wide: false }
    }

    #[inline(never)]
    fn wide_stretch(&self, text: Text, at: usize, passed: usize) -> Stretch {
        let mut longest = at + passed;
        for _ in passed..self.max {
            let Some(next) = self.class.step(text, longest) else { break };
            longest = next;
        }
        Stretch { shortest: text.forward(at..longest, self.min), longest, is_wide: true }
    }

    /// Go on from `at`, by at most `left` characters, until `guard` is met. Give the place and what is then left.
    #[inline(always)]
    pub fn creep(&self, text: Text, mut at: usize, mut left: usize, guard: &ByteSet) -> Option<(usize, usize)> {
        while !guard.has(text.next(at)) {
            left = left.checked_sub(1)?;
            at = self.class.step(text, at)?;
        }
        Some((at, left))
    }
}
