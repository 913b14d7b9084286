//! Iterators over a dict's keys, values or items, in either direction.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;

use super::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES};
use super::{Entry, ORDERED_DICT, Table};
use crate::object::StaticType;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Keys,
    Values,
    Items,
}

impl Part {
    pub fn view_type(self) -> &'static Type {
        [&DICT_KEYS, &DICT_VALUES, &DICT_ITEMS][self as usize]
    }

    pub fn iterator_type(self) -> &'static Type {
        TYPES[self as usize]
    }

    #[inline(always)]
    pub fn of(self, entry: &Entry) -> Value {
        match self {
            Part::Keys => entry.key.clone(),
            Part::Values => entry.value.clone(),
            Part::Items => (&entry.key, &entry.value).into(),
        }
    }
}

pub struct DictIteratorData {
    /// `None` once the iterator is exhausted.
    dict: RefCell<Option<Dict>>,
    index: Cell<usize>,
    /// The size that the dict must keep. After a change it is one that no dict has, so the error stays.
    len: Cell<usize>,
    remaining: Cell<usize>,
    /// The order that an `OrderedDict` must keep.
    order: Option<NonZeroUsize>,
    pub part: Part,
    is_backwards: bool,
}

pub type DictIterator = Ref<DictIteratorData>;

payload!(DictIteratorData, KEY_ITERATOR, trace: dict);

macro_rules! iterator_types {
    ($($ty:ident = $name:literal)*) => {
        py_type! {$(
            /// An iterator over a dict.
            static $ty: DictIteratorData = $name {
                flags: PLAIN_ITERATOR,
                methods: [METHODS],
                slots: { iter: Value::itself, next: DictIterator::next },
            }
        )*}
        /// By direction and then by part, and last the one for an `OrderedDict`.
        static TYPES: [&StaticType; 7] = [$(&$ty),*];
    };
}

iterator_types! {
    KEY_ITERATOR = "dict_keyiterator"
    VALUE_ITERATOR = "dict_valueiterator"
    ITEM_ITERATOR = "dict_itemiterator"
    REVERSE_KEY_ITERATOR = "dict_reversekeyiterator"
    REVERSE_VALUE_ITERATOR = "dict_reversevalueiterator"
    REVERSE_ITEM_ITERATOR = "dict_reverseitemiterator"
    ORDERED_ITERATOR = "odict_iterator"
}

impl DictIterator {
    pub fn forwards(dict: &Dict, part: Part) -> DictIterator {
        DictIterator::new(dict, part, false)
    }

    pub fn backwards(dict: &Dict, part: Part) -> DictIterator {
        DictIterator::new(dict, part, true)
    }

    /// One that compiled code has been stepping forwards, in a dict that is not an `OrderedDict`.
    #[cfg(feature = "jit")]
    pub fn resumed(dict: Option<Dict>, part: Part, counts: [usize; 3]) -> DictIterator {
        let [index, len, remaining] = counts.map(Cell::new);
        let data = DictIteratorData {
            dict: RefCell::new(dict),
            index,
            len,
            remaining,
            order: None,
            part,
            is_backwards: false,
        };
        Ref::alloc_as(part.iterator_type(), data)
    }

    #[inline]
    fn new(dict: &Dict, part: Part, is_backwards: bool) -> DictIterator {
        let is_ordered = !dict.is_exact() && dict.ty().is_subtype(&ORDERED_DICT);
        // Every iterator of an `OrderedDict` trims it, so that a later one does not look like a change.
        if is_backwards || is_ordered {
            dict.table.borrow_mut().trim();
        }
        let table = dict.table.borrow();
        let data = DictIteratorData {
            dict: RefCell::new(Some(dict.clone())),
            index: Cell::new(if is_backwards { table.entries().len() } else { 0 }),
            len: table.len().into(),
            remaining: table.len().into(),
            order: NonZeroUsize::new(table.order_stamp()).filter(|_| is_ordered),
            part,
            is_backwards,
        };
        Ref::alloc_as(TYPES[if is_ordered { 6 } else { 3 * usize::from(is_backwards) + part as usize }], data)
    }

    #[inline(always)]
    fn is_unchanged(&self, table: &Table) -> bool {
        table.len() == self.len.get() && self.order.is_none_or(|order| order.get() == table.order_stamp())
    }

    /// Advance, and give what `take` makes of the entry. `take` must run no Python code.
    #[inline(always)]
    pub fn step<T>(&self, take: impl FnOnce(Part, &Entry) -> T) -> PyResult<Option<T>> {
        let held = self.dict.borrow();
        let Some(dict) = &*held else { return Ok(None) };
        let table = dict.table.borrow();
        let mut index = self.index.get();
        if !self.is_unchanged(&table) {
            // An `OrderedDict` may be changed once its last key has been given.
            if self.remaining.get() == 0 && self.ty().is(&ORDERED_ITERATOR) {
                return Ok(None);
            }
            self.len.set(usize::MAX);
            return Err(changed(dict, "changed size"));
        }
        let entry = if self.is_backwards { table.previous_entry(&mut index) } else { table.next_entry(&mut index) };
        let (Some(entry), Some(remaining)) = (entry, self.remaining.get().checked_sub(1)) else {
            let end = entry.map_or(Ok(None), |_| Err(changed(dict, "keys changed")));
            drop(table);
            drop(held);
            self.dict.take();
            return end;
        };
        self.index.set(index);
        self.remaining.set(remaining);
        Ok(Some(take(self.part, entry)))
    }

    /// As `step`, with no call in it. It changes nothing and gives `None` in any case but the usual one.
    #[inline(always)]
    pub fn try_step<T>(&self, take: impl FnOnce(&Entry) -> T) -> Option<T> {
        let held = self.dict.try_borrow().ok()?;
        let table = held.as_ref()?.table.try_borrow().ok()?;
        let mut index = self.index.get();
        let entry = table.next_entry(&mut index).filter(|_| !self.is_backwards && self.is_unchanged(&table))?;
        self.remaining.set(self.remaining.get().checked_sub(1)?);
        self.index.set(index);
        Some(take(entry))
    }

    fn next(&self) -> PyResult<Option<Value>> {
        #[inline(never)]
        fn in_any_case(this: &DictIterator) -> PyResult<Option<Value>> {
            this.step(Part::of)
        }
        let quick = match self.part {
            Part::Keys => self.try_step(|entry| entry.key.clone()),
            Part::Values => self.try_step(|entry| entry.value.clone()),
            Part::Items => None,
        };
        quick.map_or_else(|| in_any_case(self), |item| Ok(Some(item)))
    }
}

#[cold]
fn changed(dict: &Dict, how: &str) -> Error {
    match dict.ty().is_subtype(&ORDERED_DICT) {
        true => error!(RUNTIME_ERROR, "OrderedDict mutated during iteration"),
        false => error!(RUNTIME_ERROR, "dictionary {how} during iteration"),
    }
}

methods! { static METHODS;
    /// How many items are left.
    fn __length_hint__(this: &DictIterator) -> usize {
        Ok(this.dict.borrow().as_ref().filter(|dict| dict.len() == this.len.get()).map_or(0, |_| this.remaining.get()))
    }

    /// How to make a copy of the iterator.
    fn __reduce__(this: &DictIterator) -> Value {
        let dict = this.dict.clone();
        let index = this.index.clone();
        let copy = DictIteratorData { dict, index, len: this.len.clone(), remaining: this.remaining.clone(), ..**this };
        crate::types::iterator::reduce_to_rest(Ref::alloc(copy).as_value())
    }
}
