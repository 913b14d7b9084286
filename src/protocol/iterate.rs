//! Iteration.

use crate::object::stack;
use crate::prelude::*;
use crate::types::iterator::IndexIterator;
use crate::types::list::{ListData, copy_of, push};
use crate::types::range::{RangeData, Words};
use crate::types::tuple::TupleData;

impl Value {
    pub fn is_iterable(&self) -> bool {
        self.ty().slot(|slots| slots.iter.is_some() || slots.get_item.is_some())
    }

    pub fn is_iterator(&self) -> bool {
        self.ty().slot(|slots| slots.next).is_some()
    }

    /// What `iter(self)` gives.
    pub fn get_iter(&self) -> PyResult {
        match self.ty().slot(|slots| (slots.iter, slots.get_item)) {
            (Some(iter), _) => iter(self),
            (None, Some(_)) => Ok(IndexIterator::over_items(self).into()),
            (None, None) => raise!(TYPE_ERROR, "'{}' object is not iterable", self.type_name()),
        }
    }

    /// The `iter` slot of an iterator.
    pub fn itself(&self) -> PyResult {
        Ok(self.clone())
    }

    /// An iterator's next item. It notices Ctrl-C, so any loop over it does.
    #[inline]
    pub fn next_item(&self) -> PyResult<Option<Value>> {
        check_interrupt()?;
        match self.ty().slot(|slots| slots.next) {
            Some(next) => stack::with_room(|| next(self)).or_else(Error::end_of_iteration),
            None => raise!(TYPE_ERROR, "'{}' object is not an iterator", self.type_name()),
        }
    }

    /// Loop over the value in Rust.
    #[inline]
    pub fn iter(&self) -> PyResult<Iter> {
        Ok(if let Some(list) = self.exact::<ListData>() {
            Iter::List(list.clone(), 0)
        } else if let Some(tuple) = self.exact::<TupleData>() {
            Iter::Tuple(tuple.clone(), 0)
        } else if let Some(words) = self.exact::<RangeData>().and_then(|range| range.words()) {
            Iter::Range(words)
        } else {
            Iter::Any(self.get_iter()?)
        })
    }

    /// All the items of an iterable.
    pub fn to_buffer(&self) -> PyResult<Buffer<Value>> {
        if let Some(list) = self.exact::<ListData>() {
            return copy_of(&list.borrow());
        }
        if let Some(tuple) = self.exact::<TupleData>() {
            return copy_of(tuple.items());
        }
        let (mut iterator, mut items) = (self.iter()?, Buffer::new_in(Heap));
        items.try_reserve_exact(self.length_hint()?.unwrap_or(0))?;
        while let Some(item) = iterator.try_next()? {
            push(&mut items, item)?;
        }
        Ok(items)
    }
}

pub enum Iter {
    List(List, usize),
    Tuple(Tuple, usize),
    Range(Words),
    Any(Value),
}

impl Iter {
    #[inline(always)]
    pub fn try_next(&mut self) -> PyResult<Option<Value>> {
        let (item, index) = match self {
            Iter::List(list, index) => (list.get(*index), index),
            Iter::Tuple(tuple, index) => (tuple.items().get(*index).cloned(), index),
            Iter::Range(words) => {
                let Some(rest) = words.len.checked_sub(1) else { return Ok(None) };
                let number = words.start;
                (words.start, words.len) = (number.wrapping_add(words.step), rest);
                return check_interrupt().map(|()| Some(number.into()));
            }
            Iter::Any(iterator) => return iterator.next_item(),
        };
        *index += 1;
        check_interrupt().map(|()| item)
    }
}

impl Iterator for Iter {
    type Item = PyResult;

    #[inline(always)]
    fn next(&mut self) -> Option<PyResult> {
        self.try_next().transpose()
    }
}
