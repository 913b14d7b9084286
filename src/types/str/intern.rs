//! One immortal string for each name, so that names are compared by address.

use std::cell::{OnceCell, RefCell};

use hashbrown::HashTable;

use super::hash_bytes;
use crate::object::Mark;
use crate::prelude::*;

static NAMES: Global<RefCell<HashTable<Str>>> = Global::new(RefCell::new(HashTable::new()));

/// The interned string of `text`, which is our UTF-8.
pub fn intern(text: &[u8]) -> Str {
    let mut names = NAMES.borrow_mut();
    names.try_reserve(1, |name| name.hash() as u64).unwrap_or_else(|_| crate::vm::out_of_memory());
    let entry = names.entry(hash_bytes(text) as u64, |name| name.as_bytes() == text, |name| name.hash() as u64);
    let entry = entry.or_insert_with(|| {
        let code_points = super::Codes::of_str(text).count();
        let name = Str::from_parts(&[text], code_points).unwrap_or_else(|_| crate::vm::out_of_memory());
        name.header().mark(Mark::Interned, true);
        name
    });
    entry.get().clone()
}

impl Str {
    #[inline(always)]
    pub fn is_interned(&self) -> bool {
        self.header().has(Mark::Interned)
    }

    pub fn interned(&self) -> Str {
        if self.is_interned() { self.clone() } else { intern(self.as_bytes()) }
    }
}

/// A name that is interned when it is first used.
pub struct LazyName(Global<OnceCell<Str>>);

impl LazyName {
    pub(crate) const fn new() -> LazyName {
        LazyName(Global::new(OnceCell::new()))
    }

    #[inline(always)]
    pub fn get(&'static self, text: &str) -> &'static Str {
        self.0.get().unwrap_or_else(|| self.intern(text))
    }

    #[cold]
    fn intern(&'static self, text: &str) -> &'static Str {
        self.0.get_or_init(|| intern(text.as_bytes()))
    }
}

/// A literal as an interned `&'static Str`.
macro_rules! name {
    ($text:expr) => {{
        static NAME: $crate::types::str::LazyName = $crate::types::str::LazyName::new();
        NAME.get($text)
    }};
}

pub(crate) use name;
