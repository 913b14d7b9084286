//! Interned identifiers: equal names are one allocation, so later passes compare and hash a number.

use std::fmt;
use std::hash::{Hash, Hasher};

use bumpalo::Bump;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Name<'a>(&'a Interned<'a>);

struct Interned<'a> {
    text: &'a str,
    id: u32,
}

impl<'a> Name<'a> {
    pub fn as_str(self) -> &'a str {
        self.0.text
    }
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name<'_> {}

impl Hash for Name<'_> {
    /// Hashes the serial number, not the address, so that tables of names have the same order on every run.
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.id);
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The names of one source.
pub struct Names<'a> {
    arena: &'a Bump,
    known: FxHashMap<&'a str, Name<'a>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(arena: &'a Bump, capacity: usize) -> Self {
        Names { arena, known: FxHashMap::with_capacity_and_hasher(capacity, Default::default()) }
    }

    pub fn intern(&mut self, text: &str) -> Name<'a> {
        if let Some(&name) = self.known.get(text) {
            return name;
        }
        let text = self.arena.alloc_str(text);
        let name = Name(self.arena.alloc(Interned { text, id: self.known.len() as u32 }));
        self.known.insert(text, name);
        name
    }
}
