//! A backtracking matcher that tries things in the order that Python defines. It knows nothing of the runtime.
//!
//! `compile` turns a tree into a list of ops, and `machine` runs them, with its open choices on the heap. The rest only
//! spares it work that is sure to fail: `guards` finds the bytes with which each op can lead to a match, so that most
//! choices are never opened, and `starts` finds the places where a match can begin.
//!
//! A text is bytes, or UTF-8 in which a lone surrogate is its own three bytes. Positions are offsets of bytes, and
//! never lie inside a character.

mod byte_set;
mod case;
mod class;
mod compile;
mod guards;
mod machine;
mod run;
mod starts;
mod text;

use super::syntax::tree::{Anchor, Folding};
use byte_set::ByteSet;
use class::Class;
pub use machine::{Halt, Machine, Reach, Search};
use run::Run;
use starts::Starts;
pub use text::Text;

/// What a register holds until it is set.
pub const UNSET: usize = usize::MAX;

/// The index of an op.
type Label = u32;
/// The index of a register. The first are the [`Marks`], and then each loop and each lookaround has two.
type Register = u32;

pub struct Program {
    ops: Vec<Op>,
    /// For each op, what must come next in the text if a match is to go on from there.
    guards: Vec<ByteSet>,
    starts: Starts,
    /// The register of the group that closed last, which ends the marks.
    last_closed: Register,
    registers: usize,
    /// How many forks have a `memo`.
    memos: usize,
}

impl Program {
    /// Whether a match may start at this byte.
    #[inline(always)]
    pub fn may_start_at(&self, byte: u8) -> bool {
        self.guards[0].has(byte)
    }
}

#[repr(u8)]
enum Op {
    Byte(u8),
    Bytes(Box<[u8]>),
    One(Box<Class>),
    /// Take as many characters as possible, and then fewer.
    Run(Box<Run>),
    /// Take as few characters as possible, and then more.
    LazyRun(Box<Run>),
    Anchor(Anchor),
    /// Note where a group starts or ends. On the path of every match, that needs no `undo`: it will be noted again.
    Open {
        mark: Register,
        undo: bool,
    },
    Close {
        mark: Register,
        undo: bool,
    },
    Backreference {
        mark: Register,
        folding: Folding,
    },
    /// Go on if the group has matched, and otherwise jump.
    IfGroup {
        mark: Register,
        otherwise: Label,
    },
    Jump(Label),
    /// Try `first`, and then `second`. Once `first` has passed its guard, nothing from `second` to `retry` can.
    /// A loop has a `memo` if only the position decides whether it leads to a match.
    Fork {
        first: Label,
        second: Label,
        retry: Label,
        memo: Option<u16>,
    },
    /// Skip the forks that follow, as far as the next byte fails their guards.
    Dispatch(Box<[Label; ByteSet::SIZE]>),
    /// Enter a loop that must count its rounds, or notice an empty one. Its registers hold the count, and where the
    /// last optional round began.
    LoopStart(Register),
    /// Decide on another round: an optional one begins at the next op, and a required one at the op after that.
    Loop {
        count: Register,
        min: u32,
        max: u32,
        lazy: bool,
        exit: Label,
    },
    OptionalRound(Register),
    /// Enter a part whose first match is final. Its registers hold the height of the stack, and the position.
    Enter {
        frame: Register,
        part: Part,
        exit: Label,
    },
    /// Step back over some characters, to look behind.
    Back(u32),
    Leave {
        frame: Register,
        part: Part,
    },
    Accept,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Atomic,
    Look,
    NegatedLook,
}

/// Where a match lies: the start and the end of each group, the whole match first, and then the number of the group
/// that closed last.
#[derive(Clone, Copy)]
pub struct Marks<'a>(pub &'a [usize]);

impl Marks<'_> {
    /// How many groups there are, with the whole match.
    pub fn count(self) -> usize {
        self.0.len() / 2
    }

    #[inline]
    pub fn whole(self) -> std::ops::Range<usize> {
        self.0[0]..self.0[1]
    }

    #[inline]
    pub fn span(self, group: usize) -> Option<std::ops::Range<usize>> {
        let span = self.0[2 * group]..self.0[2 * group + 1];
        (span.end != UNSET && span.start <= span.end).then_some(span)
    }

    pub fn last_closed(self) -> Option<usize> {
        self.0.last().copied().filter(|&group| group != UNSET)
    }
}
