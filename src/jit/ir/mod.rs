//! The compiler's graph: blocks of nodes in SSA form.
//!
//! A node is one operation and the value that it gives. One that may leave compiled code has a [`Snapshot`], from
//! which the interpreter's frames are rebuilt. A block takes parameters in place of phis, and its last node ends it.
//!
//! Invariants, which `passes::verify` checks: a value is defined before every use, a snapshot's included; a block
//! comes after every block that jumps forward to it; and the targets of a branch have no other way in.

mod effects;
mod print;
mod snapshot;
mod types;

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

pub use self::effects::{Format, Leaf, Place, Realm, Realms, Zero};
pub use self::snapshot::{FrameState, Recipe, Resume, Snapshot, Virtual};
pub use self::types::{Bounds, Kinds, Rep, Ty};
use crate::prelude::*;

/// A node, and so its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

pub type Inputs = SmallVec<[Id; 4]>;

/// The inputs of a load or a store: what the offset is from, and the object that the place belongs to.
pub const BASE: usize = 0;
pub const OWNER: usize = 1;
/// A store's value, and the one that it replaces if that has a reference, which the code then holds.
pub const STORED: usize = 2;
pub const REPLACED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A number, or the bits of a float or of a value. It is in no block.
    Constant(i128),
    /// An object that has not been made. It is in no block, and only snapshots use it.
    Virtual,
    /// One of the two arguments of the machine code; or, as a third, the address of its activation.
    Input(u8),
    Parameter,

    /// On ints or floats. For ints the result is known to fit, or only its low bits are wanted; a dividend is not
    /// negative, a divisor is positive, and a shift is shorter than a word.
    Arithmetic(BinaryOp),
    /// On ints, with an exit if a word does not hold the result.
    Checked(BinaryOp),
    Math(Math),
    /// Words are compared as bits.
    Compare(Comparison),
    /// Whether an index is below a length, and not negative.
    Below,
    /// Whether an int lies from one constant to another.
    Within,
    Not,
    Select,
    /// Whether a word is one of these kinds; or whether a float tags itself.
    Test(Kinds),
    /// The same word, now known not to be on the heap.
    Narrow,
    /// The same value, held in another way. A word that this makes is a new reference.
    Convert,
    /// The number in a word, with an exit unless that is an int within the node's type.
    Unbox,

    /// The address of an item: a start, plus an index times this size.
    Element(u8),
    /// A value that it gives is borrowed from the place.
    Load(Place),
    Store(Place),
    /// Take over a frame's reference, and leave stale bits behind.
    Take(Place),
    /// A new object of a class, whose words after the header are the other inputs.
    Allocate,
    /// The same, of numbers. The last input is what the next node replaces by it: if that is alike, owns nothing and is
    /// about to die, its block is used.
    Renew,
    /// A new object, made by the runtime.
    Make(Recipe),
    Leaf(&'static Leaf),
    Call(Call),
    /// One of the several results of the call just before.
    Answer(u8),

    /// Exit unless the condition is as given.
    Guard(bool),
    /// Exit if Ctrl-C, a finalizer or the collector is waiting. With inputs, release them, and look only if one is freed.
    Poll,
    /// Hold the inputs until here, and then let go of them in order.
    Keep,
    Retain,
    Release,

    Jump(BlockId),
    /// To the first block if the condition is as given, which is the more likely, and else to the second.
    Branch(bool, BlockId, BlockId),
    Exit(Cause),
    Return,
    /// Give the interpreter its frame, which is up to date: the address of an instruction, and the top of the stack.
    HandBack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Negate,
    Abs,
    Sqrt,
    /// With one rounding.
    MultiplyAdd,
    /// The bits of a positive int that fits a word.
    BitLength,
}

/// A call whose inputs lie in a row in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    /// How many results it leaves in that row; `None` if it returns its one result.
    pub answers: Option<u8>,
    /// For these inputs it runs no Python code, and changes nothing.
    pub is_pure: bool,
    pub consumes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A function of `runtime::slow`: its name and its address.
    Runtime(&'static str, usize),
    /// A Python function, which is the first input. This is where its routine keeps the address of its code.
    Routine(usize),
}

/// Why compiled code is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A bet on what an op is given has been lost.
    Guard,
    /// The op had never run.
    Unvisited,
    /// Only the interpreter does this op.
    Unsupported,
    /// The region's loop has ended.
    Finished,
    /// Ctrl-C, a finalizer or the collector is waiting.
    Polled,
    Raised,
    /// During a call, the frames were asked for or the code lost its right to run; or the call has raised.
    Called,
}

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub inputs: Inputs,
    pub rep: Rep,
    pub ty: Ty,
    pub block: BlockId,
    /// Where it comes from, while samples are being taken; else zero.
    pub place: u32,
    /// An index into [`Graph::snapshots`].
    pub snapshot: Option<u32>,
    /// The references that its exit must give up, once they have been counted.
    pub owned: Vec<Id>,
    /// Whether a parameter, or a narrowed word, has taken over a reference.
    pub is_owner: bool,
}

#[derive(Clone)]
pub struct Block {
    pub parameters: Vec<Id>,
    pub nodes: Vec<Id>,
    /// The nearest block that every path to this one passes. The first block has itself.
    pub dominator: BlockId,
    /// How many loops it is in.
    pub depth: u32,
    pub is_loop_head: bool,
    pub is_cold: bool,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub snapshots: Vec<Snapshot>,
    /// The most frames that any path is in.
    pub depth: usize,
}

impl Graph {
    /// A node's inputs, and then the values of its snapshot.
    pub fn uses(&self, node: Id) -> impl Iterator<Item = Id> {
        self[node].inputs.iter().chain(self.snapshot_uses(node)).copied()
    }

    pub fn snapshot_uses(&self, node: Id) -> &[Id] {
        self[node].snapshot.map_or(&[], |index| &self.snapshots[index as usize].uses)
    }

    /// Whether a node gives its value without a reference. The strings of one character are never freed.
    pub fn is_borrowed(&self, id: Id) -> bool {
        match self[id].kind {
            Kind::Convert => self[self[id].inputs[0]].rep == Rep::Char,
            kind => matches!(kind, Kind::Load(_) | Kind::Input(_)),
        }
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn successors(&self, block: BlockId) -> SmallVec<[BlockId; 2]> {
        match self[block].nodes.last().map(|&last| self[last].kind) {
            Some(Kind::Jump(target)) => [target].into_iter().collect(),
            Some(Kind::Branch(_, likely, other)) => [likely, other].into(),
            _ => SmallVec::new(),
        }
    }

    pub fn dominates(&self, ancestor: BlockId, mut block: BlockId) -> bool {
        while block.0 > ancestor.0 {
            block = self[block].dominator;
        }
        block == ancestor
    }

    pub fn common_dominator(&self, mut one: BlockId, mut other: BlockId) -> BlockId {
        while one != other {
            if one.0 > other.0 { one = self[one].dominator } else { other = self[other].dominator }
        }
        one
    }

    /// A node that is in no block's list yet.
    pub fn add(&mut self, block: BlockId, kind: Kind, inputs: &[Id], rep: Rep, ty: Ty) -> Id {
        self.nodes.push(Node {
            kind,
            inputs: inputs.into(),
            rep,
            ty,
            block,
            place: 0,
            snapshot: None,
            owned: Vec::new(),
            is_owner: false,
        });
        Id(self.nodes.len() as u32 - 1)
    }
}

macro_rules! indexed {
    ($($index:ty => $list:ident: $item:ty),*) => {$(
        impl Index<$index> for Graph {
            type Output = $item;

            fn index(&self, index: $index) -> &$item {
                &self.$list[index.0 as usize]
            }
        }

        impl IndexMut<$index> for Graph {
            fn index_mut(&mut self, index: $index) -> &mut $item {
                &mut self.$list[index.0 as usize]
            }
        }
    )*};
}

indexed!(Id => nodes: Node, BlockId => blocks: Block);
