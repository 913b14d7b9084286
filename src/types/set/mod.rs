//! `set` and `frozenset`, which share one payload.

mod algebra;
mod iterator;
mod methods;
mod table;

use std::cell::{Cell, RefCell};

pub use self::table::{Place, Slot};
use self::table::{Probe, Table, Walk};
use super::dict::DictData;
use super::list::ListData;
use super::sequence::{show_items, show_once};
use crate::object::buffer::append_with;
use crate::prelude::*;

#[derive(Default)]
pub struct SetData {
    pub table: RefCell<Table>,
    /// A frozenset's hash, or zero until that is known.
    hash: Cell<i64>,
}

pub type Set = Ref<SetData>;

payload!(SetData, SET, trace: table);

macro_rules! set_type {
    ($(#[doc = $doc:literal])* $ty:ident = $name:literal $(| $flag:ident)?, $methods:path, $($slots:tt)*) => {
        py_type! {
            $(#[doc = $doc])*
            pub static $ty: SetData = $name {
                flags: SUBCLASSABLE | MATCHES_SELF | GENERIC $(| $flag)?,
                methods: [methods::SHARED, $methods],
                slots: {
                    compare: algebra::compare,
                    len: |set: &Set| Ok(set.len()),
                    contains: Set::contains,
                    iter: iterator::over,
                    repr: Set::repr,
                    binary[Or]: |left, right| algebra::operate(left, right, Set::union),
                    binary[And]: |left, right| algebra::operate(left, right, Set::intersection),
                    binary[Sub]: |left, right| algebra::operate(left, right, Set::difference),
                    binary[Xor]: |left, right| algebra::operate(left, right, Set::symmetric_difference),
                    $($slots)*
                },
            }
        }
    };
}

set_type! {
    /// A mutable collection of distinct hashable values, in no particular order.
    SET = "set" | UNHASHABLE, methods::MUTABLE,
    in_place[Or]: |left, right| algebra::change(left, right, Set::update),
    in_place[And]: |left, right| algebra::change(left, right, Set::intersection_update),
    in_place[Sub]: |left, right| algebra::change(left, right, Set::difference_update),
    in_place[Xor]: |left, right| algebra::change(left, right, Set::symmetric_difference_update),
}

set_type! {
    /// An immutable collection of distinct hashable values, in no particular order.
    FROZENSET = "frozenset", methods::FROZEN,
    hash: |set: &Set| Ok(set.frozen_hash()),
}

#[inline(always)]
fn hash_element(key: &Value) -> PyResult<i64> {
    key.hash_as("set element")
}

/// The hash of a key to look for. A set stands for the frozenset that equals it.
#[inline(always)]
fn hash_wanted(key: &Value) -> PyResult<i64> {
    hash_element(key).or_else(|error| match key.cast::<SetData>() {
        Some(set) if error.is(&exc::TYPE_ERROR) => Ok(set.hash_of_keys()),
        _ => Err(error),
    })
}

impl Default for Set {
    fn default() -> Set {
        Set::new()
    }
}

impl Set {
    #[inline]
    pub fn new() -> Set {
        Set::alloc(SetData::default())
    }

    /// What `set(iterable)` gives.
    pub fn of(iterable: &Value) -> PyResult<Set> {
        Set::filled(&SET, iterable)
    }

    pub fn frozen(iterable: &Value) -> PyResult<Set> {
        Set::filled(&FROZENSET, iterable)
    }

    fn filled(class: &Type, iterable: &Value) -> PyResult<Set> {
        let set = Set::alloc_as(class, SetData::default());
        set.update(iterable).map(|()| set)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.table.borrow().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The key's place. It is valid until Python code next runs.
    #[inline(always)]
    fn find(&self, hash: i64, key: &Value) -> PyResult<Place> {
        let found = self.table.borrow().find(hash, key);
        found.map_or_else(|| self.find_by_eq(hash, key), Ok)
    }

    /// Search with `__eq__`, and start again whenever that changes the table.
    #[inline(never)]
    fn find_by_eq(&self, hash: i64, key: &Value) -> PyResult<Place> {
        let mut probe = Probe::new(hash);
        loop {
            let table = self.table.borrow();
            let place = table.next_place(&mut probe);
            let block = table.slots().as_ptr_range();
            let position = match place {
                Place::Taken(position) => position,
                // A removed slot that the probe remembers may have been filled since.
                Place::Free(position) if table.slots().get(position).is_some_and(|slot| !slot.key.is_missing()) => {
                    probe = Probe::new(hash);
                    continue;
                }
                Place::Free(_) => return Ok(place),
            };
            let candidate = table.slots()[position].key.clone();
            drop(table);
            let is_equal = candidate.equals(key)?;
            let table = self.table.borrow();
            if table.slots().as_ptr_range() != block || !table.slots()[position].key.is(&candidate) {
                check_interrupt()?;
                probe = Probe::new(hash);
            } else if is_equal {
                return Ok(place);
            }
        }
    }

    #[inline]
    pub fn contains(&self, key: &Value) -> PyResult<bool> {
        self.contains_hashed(hash_wanted(key)?, key)
    }

    #[inline(always)]
    fn contains_hashed(&self, hash: i64, key: &Value) -> PyResult<bool> {
        Ok(matches!(self.find(hash, key)?, Place::Taken(_)))
    }

    #[inline]
    pub fn add(&self, key: Value) -> PyResult<()> {
        self.add_hashed(hash_element(&key)?, key)
    }

    #[inline(always)]
    fn add_hashed(&self, hash: i64, key: Value) -> PyResult<()> {
        match self.find(hash, &key)? {
            Place::Taken(_) => Ok(()),
            Place::Free(position) => self.table.borrow_mut().occupy(position, Slot { hash, key }),
        }
    }

    /// Remove a key, and say whether it was there.
    #[inline]
    fn discard_hashed(&self, hash: i64, key: &Value) -> PyResult<bool> {
        let Place::Taken(position) = self.find(hash, key)? else { return Ok(false) };
        self.table.borrow_mut().remove(position);
        Ok(true)
    }

    fn clear(&self) {
        if !self.table.borrow().slots().is_empty() {
            self.table.borrow_mut().replace(Table::default());
        }
    }

    /// The keys with their hashes. The set may change meanwhile; that is safe, and not reported.
    fn slots(&self) -> impl Iterator<Item = Slot> {
        let mut walk = Walk::default();
        std::iter::from_fn(move || walk.next(self.table.borrow().slots()).cloned())
    }

    pub fn append_keys(&self, items: &mut Buffer<Value>) -> PyResult<()> {
        let table = self.table.borrow();
        let mut slots = table::in_use(table.slots());
        append_with(items, table.len(), |_| slots.next().map(|slot| &slot.key).into())
    }

    /// The keys, each after its hash.
    pub fn hashed_keys(&self) -> impl Iterator<Item = (i64, Value)> {
        self.slots().map(|slot| (slot.hash, slot.key))
    }

    pub fn update(&self, iterable: &Value) -> PyResult<()> {
        if let Some(other) = iterable.cast::<SetData>() {
            if other.is(self) || other.is_empty() || self.table.borrow_mut().fill_from(&other.table.borrow())? {
                return Ok(());
            }
            if self.table.borrow_mut().quick_merge(&other.table.borrow())? {
                return Ok(());
            }
        } else if let Some(list) = iterable.exact::<ListData>() {
            if self.table.borrow_mut().quick_add_all(&list.borrow())? {
                return Ok(());
            }
        } else if let Some(dict) = iterable.exact::<DictData>() {
            self.table.borrow_mut().reserve(dict.len())?;
        }
        self.add_each(iterable)
    }

    fn add_each(&self, iterable: &Value) -> PyResult<()> {
        all_keys(iterable, |hash, key| self.add_hashed(hash, key).map(|()| true)).map(drop)
    }

    fn frozen_hash(&self) -> i64 {
        if self.hash.get() == 0 {
            self.hash.set(self.hash_of_keys());
        }
        self.hash.get()
    }

    /// The constants are CPython's, since they decide the order in which a set of frozensets prints.
    fn hash_of_keys(&self) -> i64 {
        let scatter = |hash: u64| (hash ^ 89869747 ^ hash << 16).wrapping_mul(3644798167);
        let start = (self.len() as u64 + 1).wrapping_mul(1927868237);
        let mixed = self.slots().fold(start, |mixed, slot| mixed ^ scatter(slot.hash as u64));
        let hash = (mixed ^ mixed >> 11 ^ mixed >> 25).wrapping_mul(69069).wrapping_add(907133923) as i64;
        if hash == -1 { 590923713 } else { hash }
    }

    fn repr(&self) -> PyResult<Str> {
        let name = self.ty().full_name();
        show_once(self.as_value(), &format!("{name}(...)"), || match self.len() {
            0 => Ok(format!("{name}()").into()),
            _ if self.is_exact() => show_items(["{", "}"], self.as_value().to_buffer()?),
            _ => show_items([&format!("{name}({{"), "})"], self.as_value().to_buffer()?),
        })
    }
}

/// Whether `test` passes all of an iterable's items, each with its hash. Sets and dicts know the hashes already.
#[inline]
fn all_keys(iterable: &Value, mut test: impl FnMut(i64, Value) -> PyResult<bool>) -> PyResult<bool> {
    let set = iterable.cast::<SetData>();
    let dict = iterable.exact::<DictData>();
    let mut items = if set.is_none() && dict.is_none() { Some(iterable.iter()?) } else { None };
    let mut walk = Walk::default();
    let mut position = 0;
    loop {
        let next = match (&mut items, set) {
            (Some(items), _) => items.try_next()?.map(|key| hash_element(&key).map(|hash| (hash, key))).transpose()?,
            (_, Some(set)) => walk.next(set.table.borrow().slots()).map(|slot| (slot.hash, slot.key.clone())),
            _ => dict.and_then(|dict| dict.next_entry(&mut position)).map(|entry| (entry.hash, entry.key)),
        };
        let Some((hash, key)) = next else { return Ok(true) };
        check_interrupt()?;
        if !test(hash, key)? {
            return Ok(false);
        }
    }
}
