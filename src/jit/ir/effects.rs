//! What a node reads, changes and owns. Every pass asks here, so none has a list of its own to forget a node in.

use super::{Kind, Node, Rep};
use crate::jit::ir::Kinds;

/// The places that one store could be mistaken for another in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Realm {
    /// It never changes while the code is valid.
    Fixed,
    /// Only Python code changes it.
    Setting,
    /// A global, or a plain attribute of a class. Its address is a constant.
    Global,
    /// An instance's shape and attributes.
    Record,
    Cell,
    /// A list's items.
    Item,
    /// The numbers in a bytearray or an array.
    Number,
    /// Where the items of a list, a bytearray or an array are, and how many.
    Extent,
    /// The values in a dict.
    Entry,
    /// Which keys a dict or a set has, and what is in a deque.
    Table,
    Iterator,
    /// A generator's state, and its frame.
    Generator,
}

/// A set of realms. Globals and the words of records are told further apart, by a hash of their places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Realms(u128);

impl Realms {
    pub const NONE: Realms = Realms(0);
    pub const ALL: Realms = Realms(u128::MAX);
    const GLOBALS: u32 = 16;
    const RECORDS: u32 = 48;

    pub const fn of(realms: &[Realm]) -> Realms {
        let [realm, others @ ..] = realms else { return Realms::NONE };
        let bits = match realm {
            Realm::Fixed => 0,
            Realm::Global => (u32::MAX as u128) << Realms::GLOBALS,
            Realm::Record => u128::MAX << Realms::RECORDS,
            _ => 1 << *realm as u32,
        };
        Realms(bits | Realms::of(others).0)
    }

    pub fn with(self, other: Realms) -> Realms {
        Realms(self.0 | other.0)
    }

    pub fn meets(self, other: Realms) -> bool {
        self.0 & other.0 != 0
    }
}

/// How a number or a value lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Value,
    /// So many bytes.
    Signed(u8),
    Unsigned(u8),
    Float,
}

/// A place in memory, at an offset from a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub offset: i64,
    pub format: Format,
    pub realm: Realm,
    /// Of a record: places that differ in this belong to objects of different classes.
    pub family: u8,
}

impl Place {
    pub const fn value(offset: usize, realm: Realm) -> Place {
        Place { offset: offset as i64, format: Format::Value, realm, family: 0 }
    }

    /// A machine word.
    pub const fn raw(offset: usize, realm: Realm) -> Place {
        Place { format: Format::Signed(8), ..Place::value(offset, realm) }
    }

    pub fn rep(self) -> Rep {
        match self.format {
            Format::Value => Rep::Word,
            Format::Float => Rep::Float,
            _ => Rep::Int,
        }
    }

    pub fn realms(self) -> Realms {
        let word = self.offset as u64 / 8;
        match self.realm {
            Realm::Global => Realms(1 << (u64::from(Realms::GLOBALS) + word % 32)),
            Realm::Record => Realms(1 << (u64::from(Realms::RECORDS) + (word + u64::from(self.family)) % 80)),
            realm => Realms::of(&[realm]),
        }
    }
}

/// What it means when a function of the runtime gives zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zero {
    IsAResult,
    /// It has changed nothing, and the interpreter must do the op.
    Declines,
    Raises,
}

/// A function of the runtime that runs no Python code and looks at no frame. It takes its inputs in registers.
#[derive(Debug)]
pub struct Leaf {
    pub name: &'static str,
    pub address: *const (),
    /// A word is a new reference.
    pub result: Rep,
    pub zero: Zero,
    /// What its result depends on, if it may be used again for the same inputs.
    pub reads: Option<Realms>,
    pub writes: Realms,
    /// It may give up a reference that one of those places held.
    pub releases: bool,
    /// The input whose reference it takes over, unless it gives zero.
    pub consumes: Option<usize>,
}

impl PartialEq for Leaf {
    fn eq(&self, other: &Leaf) -> bool {
        self.name == other.name
    }
}

impl Eq for Leaf {}

impl std::hash::Hash for Leaf {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Kind {
    /// Whether it may run any Python code.
    pub fn is_opaque(self) -> bool {
        matches!(self, Kind::Call(call) if !call.is_pure)
    }

    /// What its result depends on besides its inputs; `None` if each run is a new event.
    pub fn reads(self) -> Option<Realms> {
        use Kind::*;
        match self {
            Constant(_) | Input(_) | Arithmetic(_) | Checked(_) | Math(_) | Compare(_) | Below | Within | Not
            | Select | Test(_) | Narrow | Convert | Unbox | Element(_) => Some(Realms::NONE),
            Load(place) => Some(place.realms()),
            Leaf(leaf) => leaf.reads,
            Parameter | Virtual | Store(_) | Take(_) | Allocate | Renew | Make(_) | Call(_) | Answer(_) | Guard(_)
            | Poll | Keep | Retain | Release | Jump(_) | Branch(..) | Exit(_) | Return | HandBack => None,
        }
    }

    pub fn writes(self) -> Realms {
        match self {
            Kind::Store(place) => place.realms(),
            Kind::Leaf(leaf) => leaf.writes,
            _ if self.is_opaque() => Realms::ALL,
            _ => Realms::NONE,
        }
    }

    /// Whether the op that it belongs to can no longer be done again from its start.
    pub fn acts(self) -> bool {
        match self {
            Kind::Store(_) | Kind::Take(_) => true,
            Kind::Leaf(leaf) => leaf.writes != Realms::NONE || leaf.consumes.is_some(),
            _ => self.is_opaque(),
        }
    }

    pub fn ends_block(self) -> bool {
        matches!(self, Kind::Jump(_) | Kind::Branch(..) | Kind::Exit(_) | Kind::Return | Kind::HandBack)
    }
}

impl Node {
    /// Whether it must run even if nothing uses its value.
    pub fn is_required(&self) -> bool {
        let is_optional = matches!(self.kind, Kind::Parameter | Kind::Allocate | Kind::Make(_));
        // What a check has shown may be used without its result.
        let checks = self.snapshot.is_some();
        checks || self.is_owner && self.kind == Kind::Narrow || !is_optional && self.kind.reads().is_none()
    }

    /// Whether its value may be an object whose references are counted, and that the region does not keep itself.
    pub fn is_counted(&self) -> bool {
        self.may_be_on_heap() && !matches!(self.kind, Kind::Constant(_) | Kind::Virtual)
    }

    pub fn may_be_on_heap(&self) -> bool {
        self.rep == Rep::Word && self.ty.kinds.may_be(Kinds::ON_HEAP)
    }

    /// Whether it takes over the reference of the input at `index`. A jump's depends on the parameter.
    pub fn consumes(&self, index: usize) -> bool {
        match self.kind {
            Kind::Store(_) => index == super::STORED,
            Kind::Allocate => index > 0,
            Kind::Renew => index > 0 && index + 1 < self.inputs.len(),
            Kind::Make(_) | Kind::Poll | Kind::Return => true,
            Kind::Leaf(leaf) => leaf.consumes == Some(index),
            Kind::Call(call) => call.consumes,
            _ => false,
        }
    }

    /// The value whose reference a store takes out of its place.
    pub fn replaced(&self) -> Option<super::Id> {
        self.inputs.get(super::REPLACED).copied().filter(|_| matches!(self.kind, Kind::Store(_)))
    }

    /// The places whose objects it may free.
    pub fn releases(&self) -> Realms {
        match self.kind {
            Kind::Store(_) if self.replaced().is_none() => Realms::NONE,
            Kind::Leaf(leaf) if !leaf.releases => Realms::NONE,
            kind => kind.writes(),
        }
    }
}
