//! Writes a parsed pattern in the syntax of the regex crates, for one kind of text and one kind of search.
//!
//! Every character is written as an explicit set, so that none of the crates' own ideas of case, words or spaces
//! apply. Knowing the text pays twice: against ASCII, `\w` is four ranges instead of hundreds, and unless the text
//! ends in a newline, `$` needs no lookahead and the pattern may stay within reach of a finite automaton.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::tree::{Anchor, Folding, Node, Set};

pub const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;
/// The private-use characters that take the place of lone surrogates, which the crates cannot match.
pub const STAND_INS: RangeInclusive<u32> = 0xF000..=0xF7FF;

/// The weight up to which `x{n}` is spelled out as `n` copies.
const MOST_UNROLLED: u64 = 10_000;

/// Which characters the text can hold, and so how it is encoded.
#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    /// Bytes, or a string of ASCII: one byte a character.
    Bytes,
    Unicode,
    /// Unicode in which `STAND_INS` mean surrogates.
    StandIns,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Variant {
    pub alphabet: Alphabet,
    pub ends_in_newline: bool,
    /// The match must reach the end of the text.
    pub to_end: bool,
    /// The match must not be empty.
    pub advancing: bool,
}

pub struct Emitted {
    pub source: String,
    /// Whether it uses anything that a finite automaton cannot do.
    pub backtracks: bool,
    variant: Variant,
    /// The ranges of characters so far, with each counted as often as an automaton would spell it out.
    weight: u64,
    groups: u64,
}

pub fn emit(root: &Node, variant: Variant) -> Emitted {
    let mut emitted = Emitted { source: String::new(), backtracks: variant.advancing, variant, weight: 0, groups: 0 };
    emitted.enclose("(?:", root);
    if variant.to_end {
        emitted.source += r"\z";
    }
    emitted
}

impl Emitted {
    /// About how many bytes the crates may ask for: the automata, and each group's span twice for each state.
    pub fn memory(&self) -> u64 {
        (self.weight + 2 * self.groups).saturating_mul(400 + 32 * self.groups)
    }

    fn enclose(&mut self, opener: &str, body: &Node) {
        self.source += opener;
        self.node(body);
        self.source += ")";
    }

    fn backtracking(&mut self, opener: &str, body: &Node) {
        self.backtracks = true;
        self.enclose(opener, body);
    }

    /// Writes `node` so that it can stand beside others.
    fn part(&mut self, node: &Node) {
        if matches!(node, Node::Choice(_)) { self.enclose("(?:", node) } else { self.node(node) }
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Set(set) => self.set(set),
            Node::Sequence(parts) => parts.iter().for_each(|part| self.part(part)),
            Node::Choice(options) => {
                for option in options {
                    self.node(option);
                    self.source += "|";
                }
                self.source.pop();
            }
            Node::Group(body) => {
                self.groups += 1;
                self.enclose("(", body);
            }
            Node::Atomic(body) => self.backtracking("(?>", body),
            Node::Repeat { body, min, max, lazy } => self.repeat(body, *min, *max, *lazy),
            Node::Look { body, behind, negated } => {
                self.backtracking(
                    ["(?=", "(?!", "(?<=", "(?<!"][2 * usize::from(*behind) + usize::from(*negated)],
                    body,
                );
            }
            Node::Anchor(anchor) => self.anchor(*anchor),
            Node::Backreference { group, folding, .. } => {
                self.backtracks = true;
                _ = write!(self.source, r"(?{}:\k<{group}>)", if *folding == Folding::None { "" } else { "i" });
            }
            Node::Conditional { group, yes, no } => {
                self.backtracking(&format!("(?({group})(?:"), yes);
                self.enclose("|(?:", no);
                self.source += ")";
            }
        }
    }

    fn repeat(&mut self, body: &Node, min: u32, max: Option<u32>, lazy: bool) {
        let (start, outer_weight, width) = (self.source.len(), std::mem::take(&mut self.weight), body.width());
        self.enclose("(?:", body);
        if width.max == 0 {
            // The backtracking engine refuses to repeat a bare assertion, so it gets an alternative that never holds.
            self.source.insert_str(self.source.len() - 1, r"|\z\n");
        }
        let unrolled = self.weight.saturating_mul(max.unwrap_or(min).max(1).into());
        // Python runs one last, empty round of a loop that can match nothing, and its groups show it. An automaton does
        // not, and nor can it count. An assertion that always holds keeps such loops in the backtracking engine.
        if width.min == 0 && max != Some(1) || unrolled > MOST_UNROLLED {
            self.source.insert_str(start, r"(?:(?!\z\n)");
            self.source += ")";
            self.backtracks = true;
        } else {
            self.weight = unrolled;
        }
        self.weight += outer_weight;
        let (min, max) = if width.max == 0 { (min.min(1), max.map(|max| max.min(1))) } else { (min, max) };
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        _ = write!(self.source, "{{{min},{max}}}{}", if lazy { "?" } else { "" });
    }

    fn anchor(&mut self, anchor: Anchor) {
        self.source += match anchor {
            Anchor::Start => r"\A",
            Anchor::LineStart => "(?m:^)",
            Anchor::LineEnd => "(?m:$)",
            Anchor::LastLineEnd if self.variant.ends_in_newline => {
                self.backtracks = true;
                r"(?=\n?\z)"
            }
            Anchor::End | Anchor::LastLineEnd => r"\z",
            Anchor::WordEdge { negated, .. } if self.variant.alphabet == Alphabet::Bytes => {
                [r"\b", r"\B"][usize::from(negated)]
            }
            Anchor::WordEdge { negated, unicode } => {
                // The crates count combining marks as letters, and Python does not.
                let word = if unicode { UNICODE_WORD } else { "[0-9A-Z_a-z]" };
                let (after_word, after_other) = if negated { ('=', '!') } else { ('!', '=') };
                self.backtracks = true;
                _ = write!(self.source, "(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_other}{word}))");
                return;
            }
        };
    }

    fn set(&mut self, set: &Set) {
        let is_narrow = self.variant.alphabet == Alphabet::Bytes;
        let mut class = class_of(set.ranges.iter().cloned());
        fold(&mut class, set.folding);
        if self.variant.alphabet == Alphabet::StandIns {
            let shift = STAND_INS.start() - SURROGATES.start();
            let moved = |range: &RangeInclusive<u32>| {
                range.start().max(SURROGATES.start()) + shift..=range.end().min(SURROGATES.end()) + shift
            };
            class.difference(&class_of([STAND_INS]));
            class.union(&class_of(set.ranges.iter().map(moved)));
        }
        for &letter in &set.categories {
            class.union(&category(letter, set.unicode, is_narrow));
        }
        if set.negated {
            class.negate();
        }
        if is_narrow {
            class.intersect(&class_of([0..=0xFF]));
        }
        self.weight += class.ranges().len().max(1) as u64;
        let code = |c: char| if is_narrow { format!(r"\x{:02x}", c as u32) } else { format!(r"\x{{{:x}}}", c as u32) };
        self.source += &match class.ranges() {
            [] => r"[a&&b]".into(),
            [only] if only.start() == only.end() => code(only.start()),
            ranges => {
                let inside: String =
                    ranges.iter().map(|range| code(range.start()) + "-" + &code(range.end())).collect();
                format!("[{inside}]")
            }
        };
    }
}

/// The characters in `ranges`, less the surrogates.
fn class_of(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> ClassUnicode {
    ClassUnicode::new(ranges.into_iter().filter_map(|range| {
        let low = char::from_u32(*range.start()).unwrap_or('\u{E000}');
        let high = char::from_u32(*range.end()).unwrap_or('\u{D7FF}');
        (low <= high).then(|| ClassUnicodeRange::new(low, high))
    }))
}

fn fold(class: &mut ClassUnicode, folding: Folding) {
    let within = |class: &ClassUnicode, limits: &ClassUnicode| {
        let mut part = class.clone();
        part.intersect(limits);
        part
    };
    match folding {
        Folding::None => {}
        Folding::Ascii => {
            let ascii = class_of([0..=0x7F]);
            let mut letters = within(class, &ascii);
            letters.case_fold_simple();
            class.union(&within(&letters, &ascii));
        }
        Folding::Unicode => {
            class.case_fold_simple();
            // Python also takes the dotted and the dotless Turkish i for an i.
            let every_i = class_of([0x49..=0x49, 0x69..=0x69, 0x130..=0x131]);
            if !within(class, &every_i).ranges().is_empty() {
                class.union(&every_i);
            }
        }
    }
}

const UNICODE_WORD: &str = r"[\p{L}\p{N}_]";

fn from_tables(source: &str) -> ClassUnicode {
    match regex_syntax::parse(source).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        _ => unreachable!("{source} is a class"),
    }
}

/// The characters of `\d`, `\s` or `\w`, or the others for a capital. Against narrow text only ASCII matters.
fn category(letter: char, unicode: bool, is_narrow: bool) -> ClassUnicode {
    static DIGITS: LazyLock<ClassUnicode> = LazyLock::new(|| from_tables(r"\d"));
    static SPACES: LazyLock<ClassUnicode> = LazyLock::new(|| from_tables(r"[\s\x1c-\x1f]"));
    static WORD: LazyLock<ClassUnicode> = LazyLock::new(|| from_tables(UNICODE_WORD));
    let mut class = match (letter.to_ascii_lowercase(), unicode && !is_narrow) {
        ('d', true) => DIGITS.clone(),
        ('s', true) => SPACES.clone(),
        (_, true) => WORD.clone(),
        ('d', false) => class_of([0x30..=0x39]),
        ('s', false) => class_of([0x09..=0x0D, if unicode { 0x1C..=0x20 } else { 0x20..=0x20 }]),
        (_, false) => class_of([0x30..=0x39, 0x41..=0x5A, 0x5F..=0x5F, 0x61..=0x7A]),
    };
    if letter.is_ascii_uppercase() {
        class.negate();
    }
    class
}
