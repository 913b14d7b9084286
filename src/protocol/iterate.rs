//! Iteration.

use crate::object::buffer::{append_clones, make_room};
use crate::object::stack;
use crate::prelude::*;
use crate::types::adapters::for_each_mapped;
use crate::types::deque::DequeData;
use crate::types::dict::DictData;
use crate::types::dict::iterator::Part;
use crate::types::dict::view::ViewData;
use crate::types::iterator::{IndexIterator, IndexIteratorData, LIST_ITERATOR};
use crate::types::list::{ListData, push};
use crate::types::range::{RangeData, Words};
use crate::types::reversed::ReversedData;
use crate::types::set::SetData;
use crate::types::tuple::TupleData;
use crate::upcalls::GeneratorData;

impl Value {
    pub fn is_iterable(&self) -> bool {
        self.ty().slot(|slots| slots.iter.is_some()) || self.is_indexed()
    }

    /// Whether `self[0]`, `self[1]` and so on would be its items. A union's are other unions.
    fn is_indexed(&self) -> bool {
        self.ty().slot(|slots| slots.get_item.is_some()) && !self.ty().is(&crate::types::generic::UNION)
    }

    pub fn is_iterator(&self) -> bool {
        self.ty().slot(|slots| slots.next).is_some()
    }

    /// What `iter(self)` gives.
    pub fn get_iter(&self) -> PyResult {
        match self.ty().slot(|slots| slots.iter) {
            Some(iter) => iter(self),
            None if self.is_indexed() => Ok(IndexIterator::over_items(self).into()),
            None => raise!(TYPE_ERROR, "'{}' object is not iterable", self.type_name()),
        }
    }

    /// The `iter` slot of an iterator.
    pub fn itself(&self) -> PyResult {
        Ok(self.clone())
    }

    /// An iterator's next item. It notices Ctrl-C, so any loop over it does.
    #[inline(always)]
    pub fn next_item(&self) -> PyResult<Option<Value>> {
        check_interrupt()?;
        self.next_of_list().map_or_else(|| self.next_by_slot(), |item| Ok(Some(item)))
    }

    /// The next item, if this is an iterator over a list and has one. It makes no call.
    #[inline(always)]
    pub fn next_of_list(&self) -> Option<Value> {
        self.object_type().filter(|ty| ty.is(&LIST_ITERATOR))?;
        self.cast::<IndexIteratorData>()?.step_in_list()
    }

    #[inline]
    fn next_by_slot(&self) -> PyResult<Option<Value>> {
        #[cold]
        fn refuse(value: &Value) -> PyResult<Option<Value>> {
            raise!(TYPE_ERROR, "'{}' object is not an iterator", value.type_name())
        }
        let next = self.object_type().and_then(|ty| ty.slot(|slots| slots.next)).unwrap_or(refuse);
        stack::with_room(move || next(self)).or_else(Error::end_of_iteration)
    }

    /// Loop over the value in Rust.
    #[inline(always)]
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
    #[inline]
    pub fn to_buffer(&self) -> PyResult<Buffer<Value>> {
        let mut items = Buffer::new_in(Heap);
        if !self.quick_append_to(&mut items)? {
            self.append_by_iterating(&mut items)?;
        }
        Ok(items)
    }

    fn append_by_iterating(&self, items: &mut Buffer<Value>) -> PyResult<()> {
        if let Some(outcome) = for_each_mapped(self, |item| push(items, item)) {
            return outcome;
        }
        let mut iterator = self.iter()?;
        let has_room = |items: &Buffer<Value>| items.len() < items.capacity();
        items.try_reserve_exact(self.length_hint()?.unwrap_or(0))?;
        while let Some(item) = iterator.next_refused_by(|item| has_room(items) && push(items, item.clone()).is_ok())? {
            push(items, item)?;
        }
        Ok(())
    }

    /// Append all the items at once, if this is a built-in container, and say whether it was.
    pub fn quick_append_to(&self, items: &mut Buffer<Value>) -> PyResult<bool> {
        if let Some(list) = self.exact::<ListData>() {
            append_clones(items, &list.borrow())?;
        } else if let Some(tuple) = self.exact::<TupleData>() {
            append_clones(items, tuple.items())?;
        } else if let Some(set) = self.cast::<SetData>().filter(|set| !set.ty().is_heap()) {
            set.append_keys(items)?;
        } else if let Some(view) = self.cast::<ViewData>() {
            view.dict.append_parts(view.part, items)?;
        } else if let Some(dict) = self.cast::<DictData>().filter(|dict| !dict.ty().is_heap()) {
            dict.append_parts(Part::Keys, items)?;
        } else if let Some(deque) = self.exact::<DequeData>() {
            let ring = deque.items.borrow();
            make_room(items, ring.len())?;
            <[_; 2]>::from(ring.as_slices()).into_iter().try_for_each(|half| append_clones(items, half))?;
        } else if let Some(reversed) = self.cast::<ReversedData>() {
            return reversed.append_rest_of_list(items);
        } else {
            return Ok(false);
        }
        Ok(true)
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
                words.start = number.wrapping_add(words.step);
                words.len = rest;
                return check_interrupt().map(|()| Some(number.into()));
            }
            Iter::Any(iterator) => return iterator.next_item(),
        };
        *index += 1;
        check_interrupt().map(|()| item)
    }

    /// The next item that `take` does not dispose of. A generator hands over the others without suspending, so
    /// `take` must run no Python code, change nothing that Python code can see, and do nothing when it declines.
    #[inline(always)]
    pub fn next_refused_by(&mut self, mut take: impl FnMut(&Value) -> bool) -> PyResult<Option<Value>> {
        if let Iter::Any(iterator) = self
            && let Some(generator) = iterator.exact::<GeneratorData>()
        {
            return generator.next_refused_by(take);
        }
        loop {
            match self.try_next()? {
                Some(item) if take(&item) => {}
                other => return Ok(other),
            }
        }
    }
}

impl Iterator for Iter {
    type Item = PyResult;

    #[inline(always)]
    fn next(&mut self) -> Option<PyResult> {
        self.try_next().transpose()
    }
}
