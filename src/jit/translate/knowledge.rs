//! What the code so far has read, written and checked, so that it need not do so again.
//!
//! Invariant: every store to a place that may be remembered goes through [`Translator::write`] or
//! [`Translator::disturb`], and whatever may run Python code is followed by [`State::forget_values`].
//! Freeing runs none, so it disturbs nothing.
//!
//! Not here: what is still known where paths meet. See `paths`.

use cranelift_frontend::Variable;

use super::common::*;

/// The oldest facts are dropped beyond this many, which keeps a region's translation linear.
const MAX_FACTS: usize = 192;

/// Places that one store could be mistaken for another in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Realm {
    /// Only Python code or a helper changes these.
    Fixed,
    Frame,
    /// Globals, and attributes in a real dict, that have this name.
    Named(u64),
    /// The attributes and shapes in records. A key with no offset may be any of them.
    Record,
    Cell,
    ListItem,
    /// Where a list's items are, and how many.
    ListExtent,
    /// The state of one loop's iterators, which are known to be different objects.
    Iterator,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// The word at this offset.
    At(usize),
    /// The value of a global.
    Global,
    /// The address that a global of this name is bound to, or that this attribute cache finds.
    Binding(u64),
    /// The address of the item that this int indexes.
    Item(Reg),
    /// The result of the binary operator with this number.
    Result(usize, Reg),
    /// The one digit of an int.
    Digit,
    /// The one byte of a string.
    Byte,
    /// The version of a value's type.
    TypeVersion,
    /// A check has been passed.
    IsAscii,
    Exceeds(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub base: Reg,
    pub part: Part,
    pub realm: Realm,
}

impl Key {
    pub fn at(base: Reg, offset: usize, realm: Realm) -> Key {
        Key { base, part: Part::At(offset), realm }
    }

    pub fn fixed(base: Reg, part: Part) -> Key {
        Key { base, part, realm: Realm::Fixed }
    }

    pub fn address(self) -> (Reg, usize) {
        let Part::At(offset) = self.part else { unreachable!("only a place has an address") };
        (self.base, offset)
    }

    pub fn registers(self) -> [Reg; 2] {
        match self.part {
            Part::Item(other) | Part::Result(_, other) => [self.base, other],
            _ => [self.base; 2],
        }
    }
}

/// Where a known word is to be had.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    /// Only in the frame.
    Nowhere,
    In(Reg),
    /// It depends on the path that led here. A float's variable holds it unboxed.
    Merged(Variable),
}

#[derive(Clone, Copy)]
pub struct Fact {
    pub key: Key,
    pub word: Held,
    pub kinds: Kinds,
    pub bounds: Bounds,
}

/// A store, and the kinds of what it has overwritten.
#[derive(Clone, Copy, PartialEq)]
pub struct Write(pub Key, pub Kinds);

impl Write {
    pub fn may_change(self, fact: &Fact) -> bool {
        let Write(Key { part, realm, .. }, old) = self;
        let may_coincide = match realm {
            Realm::Frame | Realm::Iterator => false,
            Realm::Record => part == fact.key.part || [part, fact.key.part].contains(&Part::At(0)),
            _ => true,
        };
        // So `grid[y][x] = 0` is known not to have replaced `grid[y]`.
        let held_something_else = old.within(Kinds::IMMEDIATE) && !fact.kinds.may_be(Kinds::IMMEDIATE);
        self.0 == fact.key || realm == fact.key.realm && may_coincide && !held_something_else
    }
}

/// A turn of a loop in which no Python code has run so far.
#[derive(Clone)]
pub struct Turn {
    pub head: u32,
    pub writes: Vec<Write>,
}

#[derive(Clone, Default)]
pub struct State {
    pub stack: Vec<Item>,
    pub facts: Vec<Fact>,
    pub turn: Option<Turn>,
    /// A finalizer may have been queued since the last poll.
    pub needs_poll: bool,
}

impl State {
    pub fn unknown(depth: usize) -> State {
        State { stack: vec![Item::SPILLED; depth], ..State::default() }
    }

    pub fn fact(&self, key: Key) -> Option<&Fact> {
        self.facts.iter().rev().find(|fact| fact.key == key)
    }

    pub fn add(&mut self, fact: Fact) {
        if self.facts.len() == MAX_FACTS {
            self.facts.remove(0);
        }
        self.facts.push(fact);
    }

    /// Python code may have run. The locals are as they were, but cheaper to read again than to have kept.
    pub fn forget_values(&mut self) {
        self.turn = None;
        self.facts.retain(|fact| fact.key.realm == Realm::Frame);
        self.facts.iter_mut().for_each(|fact| fact.word = Held::Nowhere);
        self.stack.iter_mut().filter(|item| item.is_stored).for_each(|item| item.form = Form::Spilled);
    }
}

impl Translator<'_> {
    pub(super) fn local_key(&self, index: usize) -> Key {
        Key::at(self.frame, Self::local_offset(index), Realm::Frame)
    }

    pub(super) fn local_kinds(&self, index: usize) -> Kinds {
        self.state.fact(self.local_key(index)).map_or(Kinds::ANYTHING, |fact| fact.kinds)
    }

    pub(super) fn assume_local(&mut self, index: usize, kinds: Kinds) {
        self.state.add(Fact { key: self.local_key(index), word: Held::Nowhere, kinds, bounds: Bounds::ANY });
    }

    pub(super) fn local(&mut self, index: usize) -> Item {
        Item { hold: Hold::Local(index), ..self.read(self.local_key(index)) }
    }

    pub(super) fn word_held(&mut self, held: Held) -> Option<Reg> {
        match held {
            Held::Nowhere => None,
            Held::In(word) => Some(word),
            Held::Merged(variable) => {
                let merged = self.e.use_var(variable);
                Some(if self.e.func.dfg.value_type(merged) == F64 { self.e.tag_float(merged) } else { merged })
            }
        }
    }

    /// What is known under `key`, or else what `find` gives, which is known from then on. It is only borrowed.
    pub(super) fn recall(&mut self, key: Key, find: impl FnOnce(&mut Self) -> Item) -> Item {
        let known = self.state.fact(key).copied();
        let word = known.and_then(|fact| self.word_held(fact.word));
        let mut item = word.map_or_else(|| find(self), Item::unknown);
        if let Some(fact) = known {
            (item.kinds, item.bounds) = (fact.kinds, fact.bounds);
        }
        let fact = Fact { key, word: Held::In(self.word(&mut item)), kinds: item.kinds, bounds: item.bounds };
        match self.state.facts.iter_mut().find(|fact| fact.key == key) {
            Some(known) => *known = fact,
            None => self.state.add(fact),
        }
        Item { hold: Hold::Fragile, ..item }
    }

    /// The same for a word that is no value.
    pub(super) fn recall_word(&mut self, key: Key, find: impl FnOnce(&mut Self) -> Reg) -> Reg {
        let mut item = self.recall(key, |this| Item::unknown(find(this)));
        self.word(&mut item)
    }

    /// Make a check, unless it has been passed already.
    pub(super) fn check_once(&mut self, key: Key, check: impl FnOnce(&mut Self)) {
        self.recall_word(key, |this| {
            check(this);
            this.e.int(0)
        });
    }

    /// The value at a place, which may be `MISSING`.
    pub(super) fn read(&mut self, key: Key) -> Item {
        let (base, offset) = key.address();
        self.recall(key, |this| Item::unknown(this.e.load(base, offset)))
    }

    pub(super) fn read_word(&mut self, key: Key) -> Reg {
        let mut item = self.read(key);
        self.word(&mut item)
    }

    /// A word that only Python code or a helper changes.
    pub(super) fn field(&mut self, object: Reg, offset: usize) -> Reg {
        self.read_word(Key::at(object, offset, Realm::Fixed))
    }

    /// The same for one of 32 bits.
    pub(super) fn half_field(&mut self, object: Reg, offset: usize) -> Reg {
        self.recall_word(Key::at(object, offset, Realm::Fixed), |this| this.e.load_half(object, offset))
    }

    /// Forget whatever a store may have changed.
    pub(super) fn disturb(&mut self, write: Write) {
        self.state.facts.retain(|fact| !write.may_change(fact));
        if let Some(turn) = self.state.turn.as_mut().filter(|turn| !turn.writes.contains(&write)) {
            turn.writes.push(write);
        }
    }

    /// Note that a boxed item has been stored.
    pub(super) fn write(&mut self, write: Write, mut item: Item) {
        self.disturb(write);
        let word = Held::In(self.word(&mut item));
        self.state.add(Fact { key: write.0, word, kinds: item.kinds, bounds: item.bounds });
    }

    /// Store a word that needs no counting.
    pub(super) fn write_word(&mut self, key: Key, word: Reg) {
        let (base, offset) = key.address();
        self.e.store(word, base, offset);
        self.write(Write(key, Kinds::ANYTHING), Item::unknown(word));
    }

    /// A guard has shown this of an item, and so of every other that is the same word.
    pub(super) fn learn(&mut self, item: &mut Item, kinds: Kinds, bounds: Bounds) {
        (item.kinds, item.bounds) = (item.kinds & kinds, item.bounds.intersection(bounds));
        let Form::Word(word) = item.form else { return };
        let local = if let Hold::Local(index) = item.hold { Some(self.local_key(index)) } else { None };
        for fact in self.state.facts.iter_mut().filter(|fact| fact.word == Held::In(word) || Some(fact.key) == local) {
            (fact.kinds, fact.bounds) = (fact.kinds & kinds, fact.bounds.intersection(bounds));
        }
        let inlined = self.path.calls.iter_mut().flat_map(|call| &mut call.locals);
        for other in self.state.stack.iter_mut().chain(inlined).filter(|other| other.form == item.form) {
            (other.kinds, other.bounds) = (other.kinds & kinds, other.bounds.intersection(bounds));
        }
    }

    /// Guard that a word is `bits`. If that is an address, no other object may ever have it.
    pub(super) fn guard_is(&mut self, word: Reg, bits: u64) {
        let constant = self.e.bits(bits);
        if word != constant {
            let is_expected = self.e.equals(word, bits);
            self.guard(is_expected);
            let same = self.state.facts.iter_mut().filter(|fact| fact.word == Held::In(word));
            same.for_each(|fact| fact.word = Held::In(constant));
        }
    }
}
