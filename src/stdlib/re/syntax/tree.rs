//! A parsed regular expression. The flags in force have been applied to each node, so none is needed to read it.

use std::ops::RangeInclusive;

pub mod flags {
    pub const IGNORECASE: u32 = 2;
    pub const LOCALE: u32 = 4;
    pub const MULTILINE: u32 = 8;
    pub const DOTALL: u32 = 16;
    pub const UNICODE: u32 = 32;
    pub const VERBOSE: u32 = 64;
    pub const ASCII: u32 = 256;
    /// The flags that say which characters are letters. At most one is set.
    pub const ALPHABET: u32 = LOCALE | UNICODE | ASCII;
    pub const NAMES: [(&str, u32); 6] = [
        ("IGNORECASE", IGNORECASE),
        ("LOCALE", LOCALE),
        ("MULTILINE", MULTILINE),
        ("DOTALL", DOTALL),
        ("VERBOSE", VERBOSE),
        ("ASCII", ASCII),
    ];
}

pub struct Tree {
    pub root: Node,
    pub is_bytes: bool,
    pub flags: u32,
    pub names: Vec<(String, usize)>,
    pub groups: usize,
    /// Whether a backreference or a conditional looks at a group.
    pub has_references: bool,
    /// Only a conditional can look at a group that is still to come.
    pub has_conditionals: bool,
    pub warnings: Vec<String>,
}

pub enum Node {
    Literal(u32),
    Set(Set),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group { number: usize, body: Box<Node> },
    Atomic(Box<Node>),
    Repeat { body: Box<Node>, min: u32, max: Option<u32>, greed: Greed },
    Look { body: Box<Node>, behind: bool, negated: bool },
    Anchor(Anchor),
    Backreference { group: usize, folding: Folding, width: Width },
    Conditional { group: usize, yes: Box<Node>, no: Box<Node> },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    End,
    /// `$`: the end, or just before a newline that ends the text.
    LastLineEnd,
    LineStart,
    LineEnd,
    WordEdge {
        negated: bool,
        unicode: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    None,
    Ascii,
    Unicode,
}

/// Matches one character. `.` is a set too, and so is a letter whose case is ignored.
#[derive(Clone)]
pub struct Set {
    pub ranges: Vec<RangeInclusive<u32>>,
    /// The letters of `\d`, `\W` and their kin.
    pub categories: Vec<char>,
    pub negated: bool,
    pub unicode: bool,
    pub folding: Folding,
}

/// The fewest and the most characters that a node can match. `u64::MAX` means no limit.
#[derive(Clone, Copy)]
pub struct Width {
    pub min: u64,
    pub max: u64,
}

impl Width {
    const fn exactly(count: u64) -> Self {
        Self { min: count, max: count }
    }

    fn then(self, next: Self) -> Self {
        Self { min: self.min.saturating_add(next.min), max: self.max.saturating_add(next.max) }
    }

    fn or(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl Set {
    pub fn of_code(code: u32) -> Set {
        Set { ranges: vec![code..=code], categories: Vec::new(), negated: false, unicode: true, folding: Folding::None }
    }
}

impl Node {
    pub fn to_set(&self) -> Option<Set> {
        match self {
            Node::Literal(code) => Some(Set::of_code(*code)),
            Node::Set(set) => Some(set.clone()),
            _ => None,
        }
    }

    pub fn width(&self) -> Width {
        match self {
            Node::Literal(_) | Node::Set(_) => Width::exactly(1),
            Node::Look { .. } | Node::Anchor(_) => Width::exactly(0),
            Node::Sequence(parts) => parts.iter().map(Node::width).fold(Width::exactly(0), Width::then),
            Node::Choice(options) => options.iter().map(Node::width).reduce(Width::or).unwrap_or(Width::exactly(0)),
            Node::Group { body, .. } | Node::Atomic(body) => body.width(),
            Node::Repeat { body, min, max, .. } => {
                let once = body.width();
                Width {
                    min: once.min.saturating_mul(u64::from(*min)),
                    max: once.max.saturating_mul(max.map_or(u64::MAX, u64::from)),
                }
            }
            Node::Backreference { width, .. } => *width,
            Node::Conditional { yes, no, .. } => yes.width().or(no.width()),
        }
    }
}
