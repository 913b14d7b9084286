//! One string for each name, so that names are compared by address.
//!
//! The table holds a reference to each. Once it has doubled in weight, and at each garbage collection, it lets go of
//! the names that nothing else holds, so freeing a string never has to look here.
//!
//! Invariant: whatever remembers a name's address holds the name, or is told of a sweep, as the lookup cache is.

use std::cell::{OnceCell, RefCell};

use hashbrown::HashTable;

use super::hash_bytes;
use crate::object::Mark;
use crate::prelude::*;
use crate::types::class::cache;

/// The weight of names that is let in between two sweeps, however few are alive.
const LEAST_ALLOWANCE: usize = 1 << 18;

/// The places in the table that a script's names leave free, so that the interpreter can go on when it cannot grow.
const SPARE_PLACES: usize = 64;

struct Names {
    table: HashTable<Str>,
    /// How much weight may be added before the next sweep.
    allowance: usize,
}

static NAMES: Global<RefCell<Names>> =
    Global::new(RefCell::new(Names { table: HashTable::new(), allowance: LEAST_ALLOWANCE }));

/// About how many bytes a name costs.
fn weight(name: &Str) -> usize {
    64 + name.as_bytes().len()
}

fn hash_of(name: &Str) -> u64 {
    name.hash() as u64
}

fn copy_of(text: &[u8]) -> PyResult<Str> {
    Str::from_parts(&[text], super::Codes::of_str(text).count())
}

impl Names {
    /// The name with this text. If there is none yet, it is the string that `make` gives.
    #[inline(always)]
    fn find_or_add(&mut self, text: &[u8], spare: usize, make: impl FnOnce() -> PyResult<Str>) -> PyResult<Str> {
        match self.table.find(hash_bytes(text) as u64, |name| name.as_bytes() == text) {
            Some(name) => Ok(name.clone()),
            None => self.add(make()?, spare),
        }
    }

    fn add(&mut self, name: Str, spare: usize) -> PyResult<Str> {
        if self.allowance == 0 || self.table.try_reserve(1 + spare, hash_of).is_err() {
            self.sweep();
            self.table.try_reserve(1 + spare, hash_of).map_err(|_| Error::memory())?;
        }
        self.allowance = self.allowance.saturating_sub(weight(&name));
        name.header().mark(Mark::Interned, true);
        Ok(self.table.insert_unique(hash_of(&name), name, hash_of).get().clone())
    }

    #[cold]
    fn sweep(&mut self) {
        self.table.retain(|name| !name.header().is_unique());
        // The empty places count too, since the next sweep has to walk over them.
        self.allowance = LEAST_ALLOWANCE + self.table.capacity() + self.table.iter().map(weight).sum::<usize>();
        cache::forget_names();
    }
}

/// Free the names that nothing holds.
pub fn free_unused_names() {
    NAMES.borrow_mut().sweep();
}

/// The interned string of `text`, which is our UTF-8.
pub fn try_intern(text: &[u8]) -> PyResult<Str> {
    NAMES.borrow_mut().find_or_add(text, SPARE_PLACES, || copy_of(text))
}

/// The same, for the few names that the interpreter asks for itself.
pub fn intern(text: &[u8]) -> Str {
    let name = NAMES.borrow_mut().find_or_add(text, 0, || copy_of(text));
    name.unwrap_or_else(|_| crate::upcalls::out_of_memory())
}

impl Str {
    #[inline(always)]
    pub fn is_interned(&self) -> bool {
        self.header().has(Mark::Interned)
    }

    pub fn interned(&self) -> PyResult<Str> {
        if self.is_interned() {
            Ok(self.clone())
        } else if self.is_exact() {
            NAMES.borrow_mut().find_or_add(self.as_bytes(), SPARE_PLACES, || Ok(self.clone()))
        } else {
            try_intern(self.as_bytes())
        }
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
