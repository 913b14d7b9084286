//! `dict`: a hash table that keeps its keys in the order of insertion.

pub mod default;
pub mod iterator;
pub mod methods;
mod ordered;
mod proxy;
mod table;
pub mod view;

use std::cell::RefCell;

pub use default::DEFAULT_DICT;
pub use ordered::ORDERED_DICT;
pub use proxy::{MAPPING_PROXY, proxy};
pub use table::{Entry, Table};

use self::iterator::{DictIterator, Part};
use crate::object::buffer::append_with;
use crate::object::convert_receiver;
use crate::prelude::*;

#[derive(Default)]
pub struct DictData {
    pub table: RefCell<Table>,
}

pub type Dict = Ref<DictData>;

payload!(DictData, DICT, trace: table);

py_type! {
    /// A mutable mapping that remembers the order in which its keys were added.
    pub static DICT: DictData = "dict" {
        flags: SUBCLASSABLE | MAPPING | MATCHES_SELF | GENERIC | UNHASHABLE,
        methods: [methods::METHODS],
        slots: {
            compare: methods::compare,
            len: |dict: &Dict| Ok(dict.len()),
            get_item: methods::get_item,
            set_item: |dict: &Dict, key: &Value, value| dict.insert(key.clone(), value),
            del_item: |dict: &Dict, key| dict.remove(key)?.map(drop).ok_or_else(|| Error::key(key)),
            contains: Dict::contains,
            iter: |dict: &Dict| Ok(DictIterator::forwards(dict, Part::Keys).into()),
            repr: methods::repr,
            binary[Or]: |left, right| methods::union(left, right, |dict| Ok(dict.copy()?.into())),
            in_place[Or]: |dict, other| convert_receiver::<&Dict>(dict)?.update(other).map(|()| dict.clone()),
        },
    }
}

#[inline(always)]
pub fn hash_key(key: &Value) -> PyResult<i64> {
    key.hash_as("dict key")
}

impl Default for Dict {
    fn default() -> Dict {
        Dict::new()
    }
}

impl Dict {
    #[inline]
    pub fn new() -> Dict {
        Dict::alloc(DictData::default())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.table.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.table.borrow().is_empty()
    }

    /// The index of `key`'s entry. It is valid until Python code next runs.
    #[inline(always)]
    pub fn find(&self, hash: i64, key: &Value) -> PyResult<Option<usize>> {
        let found = self.table.borrow().find(hash, key);
        found.or_else(|table::Undecided| self.find_by_eq(hash, key))
    }

    /// Search with `__eq__`, and start again whenever that changes the table.
    #[inline(never)]
    fn find_by_eq(&self, hash: i64, key: &Value) -> PyResult<Option<usize>> {
        'search: loop {
            let (stamp, mut probe) = {
                let table = self.table.borrow();
                (table.stamp(), table.probe(hash))
            };
            while let Some(index) = { self.table.borrow().next_candidate(&mut probe) } {
                let candidate = self.table.borrow().entries()[index].key.clone();
                let is_equal = candidate.equals(key)?;
                let table = self.table.borrow();
                if table.stamp() != stamp || !table.entries().get(index).is_some_and(|entry| entry.key.is(&candidate)) {
                    check_interrupt()?;
                    continue 'search;
                }
                if is_equal {
                    return Ok(Some(index));
                }
            }
            return Ok(None);
        }
    }

    #[inline]
    pub fn get(&self, key: &Value) -> PyResult<Option<Value>> {
        self.get_hashed(hash_key(key)?, key)
    }

    #[inline]
    pub fn get_hashed(&self, hash: i64, key: &Value) -> PyResult<Option<Value>> {
        Ok(self.find(hash, key)?.map(|index| self.table.borrow().entries()[index].value.clone()))
    }

    /// The index of a name's entry. It runs no Python code: a key is equal if it is a `str` with that text.
    #[inline]
    pub fn find_name(&self, name: &Str) -> Option<usize> {
        self.table.borrow().find_name(name)
    }

    #[inline]
    pub fn get_name(&self, name: &Str) -> Option<Value> {
        self.find_name(name).map(|index| self.table.borrow().entries()[index].value.clone())
    }

    #[inline]
    pub fn contains(&self, key: &Value) -> PyResult<bool> {
        Ok(self.find(hash_key(key)?, key)?.is_some())
    }

    #[inline]
    pub fn insert(&self, key: Value, value: Value) -> PyResult<()> {
        self.insert_hashed(hash_key(&key)?, key, value)
    }

    #[inline]
    pub fn insert_hashed(&self, hash: i64, key: Value, value: Value) -> PyResult<()> {
        let undecided = self.table.borrow_mut().quick_insert(hash, key, value)?;
        undecided.map_or(Ok(()), |(key, value)| self.insert_by_eq(hash, key, value))
    }

    #[inline(never)]
    fn insert_by_eq(&self, hash: i64, key: Value, value: Value) -> PyResult<()> {
        match self.find_by_eq(hash, &key)? {
            Some(index) => self.table.borrow_mut().set_value(index, value),
            None => self.table.borrow_mut().append(Entry { hash, key, value })?,
        }
        Ok(())
    }

    /// Insert under a name, which is interned.
    pub fn define(&self, name: &str, value: impl Into<Value>) -> PyResult<()> {
        self.insert(super::str::intern(name.as_bytes()).into(), value.into())
    }

    pub fn remove(&self, key: &Value) -> PyResult<Option<Value>> {
        Ok(self.find(hash_key(key)?, key)?.map(|index| self.table.borrow_mut().remove(index).value))
    }

    /// The first entry at or after `*index`, which moves past it.
    #[inline]
    pub fn next_entry(&self, index: &mut usize) -> Option<Entry> {
        self.table.borrow().next_entry(index).cloned()
    }

    /// The keys and values. The dict may change meanwhile; that is safe, and not reported.
    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> {
        let mut index = 0;
        std::iter::from_fn(move || self.next_entry(&mut index).map(|entry| (entry.key, entry.value)))
    }

    pub fn append_parts(&self, part: Part, items: &mut Buffer<Value>) -> PyResult<()> {
        let table = self.table.borrow();
        let mut entries = table.entries().iter().filter(|entry| !entry.key.is_missing());
        append_with(items, table.len(), |_| entries.next().map(|entry| part.of(entry)).into())
    }

    /// An exact dict with the same items.
    pub fn copy(&self) -> PyResult<Dict> {
        Ok(Dict::alloc(DictData { table: RefCell::new(self.table.borrow().copy()?) }))
    }

    /// The value of `key`, which gets `default` first if it is absent.
    #[inline]
    pub fn get_or_insert(&self, key: &Value, default: &Value) -> PyResult {
        let hash = hash_key(key)?;
        if let Some(value) = self.get_hashed(hash, key)? {
            return Ok(value);
        }
        self.table.borrow_mut().append(Entry { hash, key: key.clone(), value: default.clone() })?;
        Ok(default.clone())
    }

    /// Add the items of a mapping, or the pairs of an iterable.
    pub fn update(&self, source: &Value) -> PyResult<()> {
        if is_mapping(source)? {
            return self.merge(source);
        }
        for_each_pair(source, |key, value| self.insert(key, value))
    }

    /// Add the items of a dict, or of anything with `keys` and `__getitem__`.
    pub fn merge(&self, mapping: &Value) -> PyResult<()> {
        if let Some(other) = mapping.exact::<DictData>().filter(|other| !other.is(self)) {
            let mut table = self.table.borrow_mut();
            let other = other.table.borrow();
            if table.entries().is_empty() && !table.is_watched {
                return other.copy().map(|copy| *table = copy);
            }
        }
        for_each_item(mapping, |hash, key, value| self.insert_hashed(hash, key, value))
    }
}

/// Visit a mapping's items, each with the hash of its key.
pub fn for_each_item(mapping: &Value, mut visit: impl FnMut(i64, Value, Value) -> PyResult<()>) -> PyResult<()> {
    let inherits_iter = |dict: &&Dict| {
        let iter = |ty: &Type| ty.lookup(name!("__iter__")).map(|method| method.bits());
        dict.is_exact() || iter(dict.ty()) == iter(&DICT)
    };
    if let Some(dict) = mapping.cast::<DictData>().filter(inherits_iter) {
        let len = dict.len();
        let mut index = 0;
        while let Some(Entry { hash, key, value }) = dict.next_entry(&mut index) {
            visit(hash, key, value)?;
            if dict.len() != len {
                raise!(RUNTIME_ERROR, "dict mutated during update");
            }
        }
        return Ok(());
    }
    for key in mapping.call_method(name!("keys"), &[])?.to_buffer()? {
        let value = mapping.get_item(&key)?;
        visit(hash_key(&key)?, key, value)?;
    }
    Ok(())
}

/// Whether `dict.update` takes the value for a mapping, and not for pairs.
pub fn is_mapping(source: &Value) -> PyResult<bool> {
    Ok(source.exact::<DictData>().is_some() || source.try_get_attr(name!("keys"))?.is_some())
}

pub fn for_each_pair(pairs: &Value, mut visit: impl FnMut(Value, Value) -> PyResult<()>) -> PyResult<()> {
    for (index, pair) in pairs.iter()?.enumerate() {
        let pair = pair?;
        let converted = match pair.is_iterable() {
            true => Tuple::from_iterable(&pair),
            false => Err(error!(TYPE_ERROR, "object is not iterable")),
        };
        let pair = converted.map_err(|error| match error.is(&exc::TYPE_ERROR) {
            true => {
                error.with_note(format!("Cannot convert dictionary update sequence element #{index} to a sequence"))
            }
            false => error,
        })?;
        let [key, value] = pair.items() else {
            raise!(VALUE_ERROR, "dictionary update sequence element #{index} has length {}; 2 is required", pair.len())
        };
        visit(key.clone(), value.clone())?;
    }
    Ok(())
}
