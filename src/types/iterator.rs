//! Iterators that step through a sequence by index.

use std::cell::Cell;

use super::list::ListData;
use super::tuple::TupleData;
use crate::prelude::*;

pub struct IndexIteratorData {
    /// `None` once the iterator is exhausted, so that it stays so if the sequence grows.
    pub sequence: Field<Value>,
    pub index: Cell<usize>,
}

pub type IndexIterator = Ref<IndexIteratorData>;

payload!(IndexIteratorData, ITEM_ITERATOR, trace: sequence);

py_type! {
    /// An iterator over anything that has `__getitem__`.
    pub static ITEM_ITERATOR: IndexIteratorData = "iterator" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: |this: &IndexIterator| this.step(item_or_end) },
    }

    /// An iterator over a list.
    pub static LIST_ITERATOR: IndexIteratorData = "list_iterator" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: |this: &IndexIterator| Ok(this.quick_step()) },
    }

    /// An iterator over a tuple.
    pub static TUPLE_ITERATOR: IndexIteratorData = "tuple_iterator" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: |this: &IndexIterator| Ok(this.quick_step()) },
    }
}

impl IndexIterator {
    /// An iterator of the type `ty`, whose `next` slot knows how to read `sequence`.
    #[inline]
    pub fn new(ty: &Type, sequence: &Value) -> IndexIterator {
        Ref::alloc_as(ty, IndexIteratorData { sequence: Field::new(sequence.clone()), index: Cell::new(0) })
    }

    pub fn over_items(sequence: &Value) -> IndexIterator {
        IndexIterator::new(&ITEM_ITERATOR, sequence)
    }

    /// The string, if this is a string's own iterator, whose index counts bytes.
    fn text(&self) -> Option<Str> {
        self.sequence.get().downcast().ok().filter(|_| self.ty().is(&super::str::STR_ITERATOR))
    }

    /// How many items have been passed.
    fn position(&self) -> usize {
        self.text().map_or(self.index.get(), |text| text.index_at(self.index.get()))
    }

    /// Advance over an exact list, unless it is at the end.
    #[inline(always)]
    pub fn step_in_list(&self) -> Option<Value> {
        let index = self.index.get();
        let item = crate::object::buffer::value_in_list(&self.sequence, index)?;
        self.index.set(index + 1);
        Some(item)
    }

    /// Advance over a list or a tuple.
    #[inline(always)]
    pub fn quick_step(&self) -> Option<Value> {
        let index = self.index.get();
        let item = self.sequence.lend(|sequence| match sequence.cast::<ListData>() {
            Some(list) => list.get(index),
            None => sequence.cast::<TupleData>()?.items().get(index).cloned(),
        });
        self.move_past(index, item)
    }

    #[inline(always)]
    fn move_past(&self, index: usize, item: Option<Value>) -> Option<Value> {
        match item {
            Some(_) => self.index.set(index + 1),
            None => self.sequence.set(Value::NONE),
        }
        item
    }

    /// Advance, with `item` reading the sequence at an index.
    #[inline(always)]
    pub fn step(&self, item: impl FnOnce(&Value, usize) -> PyResult<Option<Value>>) -> PyResult<Option<Value>> {
        let sequence = self.sequence.get();
        let index = self.index.get();
        let item = if sequence.is_none() { None } else { item(&sequence, index)? };
        Ok(self.move_past(index, item))
    }
}

/// `sequence[index]`, or `None` where that raises `IndexError` or `StopIteration`.
pub fn item_or_end(sequence: &Value, index: usize) -> PyResult<Option<Value>> {
    match sequence.get_item(&index.into()) {
        _ if index == isize::MAX as usize => raise!(OVERFLOW_ERROR, "iter index too large"),
        Err(error) if error.is(&exc::INDEX_ERROR) => Ok(None),
        Err(error) => error.end_of_iteration(),
        Ok(item) => Ok(Some(item)),
    }
}

methods! { pub static METHODS;
    /// How many items are left.
    fn __length_hint__(this: &IndexIterator) -> Value {
        let sequence = this.sequence.get();
        Ok(match sequence.ty().slot(|slots| slots.len) {
            _ if sequence.is_none() => 0.into(),
            Some(len) => len(&sequence)?.saturating_sub(this.position()).into(),
            None => Value::NOT_IMPLEMENTED,
        })
    }

    /// How to make a copy of the iterator.
    fn __reduce__(this: &IndexIterator) -> Value {
        let iter = crate::upcalls::builtin(name!("iter"))?;
        let sequence = this.sequence.get();
        Ok(match sequence.is_none() {
            true if this.ty().is(&LIST_ITERATOR) => (iter, Tuple::from([List::new().into()])).into(),
            true => (iter, Tuple::from([Tuple::empty().into()])).into(),
            false => (iter, Tuple::from([sequence]), this.position()).into(),
        })
    }

    /// Move to an index.
    fn __setstate__(this: &IndexIterator, index: isize, /) {
        let len = if this.ty().is(&ITEM_ITERATOR) { usize::MAX } else { this.sequence.get().len().unwrap_or(0) };
        let index = len.min(index.max(0) as usize);
        this.index.set(this.text().map_or(index, |text| text.offset(index.min(text.len()))));
        Ok(())
    }
}

/// What `__reduce__` gives for an iterator that is copied as a list of the items that `rest` yields.
pub fn reduce_to_rest(rest: &Value) -> PyResult {
    Ok((crate::upcalls::builtin(name!("iter"))?, Tuple::from([List::from(rest.to_buffer()?).into()])).into())
}
