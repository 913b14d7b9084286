//! Finds the places where a match may start, so that the machine is not tried at the others.

use memchr::memmem::Finder;

use super::Op;
use super::byte_set::{ByteSet, END, Wanted};
use super::class::{Class, Wide};
use super::text::{Text, is_word};
use crate::stdlib::re::syntax::tree::{Anchor, Tree};

pub enum Starts {
    TextStart,
    EachLine,
    /// Wherever the guard of the first op is met. If a match starts with a `\b` or with a member of a `class` that a
    /// first byte does not tell, those are looked for too.
    Guarded {
        first: Wanted,
        at_end: bool,
        at_word_edge: bool,
        class: Option<Box<Class>>,
    },
    /// Every match starts with this text.
    Prefix(Box<Finder<'static>>),
    /// Every match holds `literal`, and before it only bytes of `before`.
    Around {
        literal: Box<Finder<'static>>,
        before: ByteSet,
        first: Wanted,
    },
}

fn literal_of(op: &Op) -> Option<&[u8]> {
    match op {
        Op::Byte(byte) => Some(std::slice::from_ref(byte)),
        Op::Bytes(bytes) => Some(bytes),
        _ => None,
    }
}

/// The bytes that an op can pass over.
fn taken_by(op: &Op) -> ByteSet {
    let class = match op {
        Op::One(class) => class,
        Op::Run(run) | Op::LazyRun(run) => &run.class,
        Op::Backreference { .. } => return ByteSet::BYTES,
        _ => return literal_of(op).into_iter().flatten().fold(ByteSet::EMPTY, |all, &byte| all | ByteSet::of(byte)),
    };
    let first = class.first_bytes();
    if first == class.narrow { first } else { first | ByteSet::TAILS }
}

/// A guess at how seldom a literal occurs. Zero is too often to be worth a search.
fn rarity(literal: &[u8]) -> usize {
    literal.iter().map(|byte| if matches!(byte, b' ' | b'a'..=b'z') { 1 } else { 2 }).sum::<usize>() - 1
}

impl Starts {
    /// `certain` are the ops that take text in every match.
    pub(super) fn new(ops: &mut [Op], guard: ByteSet, certain: &[usize], tree: &Tree) -> Starts {
        let opening = ops.iter().take_while(|op| matches!(op, Op::Open { .. } | Op::Anchor(_))).count();
        if let Op::Run(run) = &mut ops[opening] {
            run.leads = run.max == usize::MAX && certain.first() == Some(&opening) && !tree.has_references;
        }
        if ops[..opening].iter().any(|op| matches!(op, Op::Anchor(Anchor::Start))) {
            return Starts::TextStart;
        }
        let finder = |literal| Box::new(Finder::new(literal).into_owned());
        let prefix = literal_of(&ops[opening]);
        let literals = certain.iter().rev().filter_map(|&at| Some((at, literal_of(&ops[at])?)));
        let rarest = literals.max_by_key(|(_, literal)| rarity(literal));
        match (prefix, rarest) {
            (Some(prefix @ [_, _, ..]), _) => Starts::Prefix(finder(prefix)),
            (_, Some((at, literal))) if at != opening && rarity(literal) > prefix.map_or(0, |_| 3) => {
                let before = ops[..at].iter().map(taken_by).fold(ByteSet::EMPTY, |all, more| all | more);
                Starts::Around { literal: finder(literal), before, first: Wanted::new(guard) }
            }
            _ if ops[..opening].iter().any(|op| matches!(op, Op::Anchor(Anchor::LineStart))) => Starts::EachLine,
            _ => Starts::Guarded {
                first: Wanted::new(guard),
                at_end: guard.has(END),
                at_word_edge: ops[..opening]
                    .iter()
                    .any(|op| matches!(op, Op::Anchor(Anchor::WordEdge { negated: false, .. }))),
                class: match &ops[opening] {
                    Op::One(class) if matches!(class.wide, Wide::Some { .. }) => Some(class.clone()),
                    _ => None,
                },
            },
        }
    }

    /// The first place from `at` on that may start a match. `ahead` starts as zero, and between the calls of one
    /// search it remembers the literal that has been found.
    #[inline(always)]
    pub(super) fn next(&self, text: Text, mut at: usize, ahead: &mut usize) -> Option<usize> {
        let rest = text.bytes.get(at..)?;
        match self {
            Starts::TextStart => (at == 0).then_some(0),
            Starts::EachLine if text.is_at(Anchor::LineStart, at) => Some(at),
            Starts::EachLine => Some(at + memchr::memchr(b'\n', rest)? + 1),
            Starts::Guarded { first, at_end, at_word_edge, class } => loop {
                at += first.distance(&text.bytes[at..]);
                if let Some(class) = class.as_ref().filter(|_| text.is_wide && text.next(at) >= 0x80) {
                    at = class.find(text, at);
                }
                let is_letter = |byte: &u8| byte.is_ascii() && is_word((*byte).into(), false);
                let is_inside_word = *at_word_edge && text.bytes[..at].last().is_some_and(is_letter);
                match text.bytes[at..].iter().take_while(|byte| is_inside_word && is_letter(byte)).count() {
                    0 => return (at < text.bytes.len() || *at_end).then_some(at),
                    letters => at += letters,
                }
            },
            Starts::Prefix(literal) => Some(at + literal.find(rest)?),
            Starts::Around { literal, before, first } => loop {
                if at >= *ahead {
                    let found = at + literal.find(&text.bytes[at..])?;
                    at = found - text.bytes[at..found].iter().rev().take_while(|&&byte| before.has(byte)).count();
                    *ahead = found + 1;
                }
                at += first.distance(&text.bytes[at..*ahead]);
                if at < *ahead {
                    return Some(at);
                }
            },
        }
    }
}
