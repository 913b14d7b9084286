//! `list`: a growable buffer of values.

mod methods;
mod sort;

use std::cell::{self, RefCell};

use super::iterator::{IndexIterator, LIST_ITERATOR};
use super::sequence::{Contiguous, show_items, show_once};
use crate::object::buffer::{append_clones, append_with, drop_backwards, is_mostly_unused, make_room};
use crate::prelude::*;

pub struct ListData {
    pub items: RefCell<Buffer<Value>>,
}

pub type List = Ref<ListData>;

payload!(ListData, LIST, trace: items);

py_type! {
    /// A mutable sequence.
    pub static LIST: ListData = "list" {
        flags: SUBCLASSABLE | SEQUENCE | MATCHES_SELF | GENERIC | UNHASHABLE,
        methods: [methods::METHODS],
        slots: {
            compare: methods::compare,
            len: |list: &List| Ok(list.len()),
            get_item: methods::get_item,
            set_item: methods::set_item,
            del_item: methods::del_item,
            contains: List::has_item,
            iter: |list: &Value| Ok(IndexIterator::new(&LIST_ITERATOR, list).into()),
            repr: |list: &List| show_once(list.as_value(), "[...]", || show_items(["[", "]"], list.iter())),
            concat: methods::concat,
            concat_in_place: |list: &List, more| list.extend(more).map(|()| list.into()),
            repeat: |list: &List, count| Ok(methods::repeated(&list.borrow(), count)?.into()),
            repeat_in_place: methods::repeat_in_place,
        },
    }
}

/// Append to a buffer whose growth a script controls.
#[inline(always)]
pub fn push<T>(items: &mut Buffer<T>, item: T) -> PyResult<()> {
    crate::object::buffer::push_with(items, || item)
}

#[inline]
pub fn copy_of(items: &[Value]) -> PyResult<Buffer<Value>> {
    let mut copy = Buffer::new_in(Heap);
    append_clones(&mut copy, items).map(|()| copy)
}

impl Default for List {
    fn default() -> List {
        List::new()
    }
}

impl List {
    #[inline]
    pub fn new() -> List {
        List::from(Buffer::new_in(Heap))
    }

    /// A new list that `fill` fills. Filling a buffer first would cost a stall when that is moved in.
    #[inline(always)]
    pub fn build(fill: impl FnOnce(&mut Buffer<Value>) -> PyResult<()>) -> PyResult<List> {
        let list = List::new();
        fill(&mut list.borrow_mut())?;
        Ok(list)
    }

    #[inline]
    pub fn collect(items: impl IntoIterator<Item = Value>) -> PyResult<List> {
        let mut items = items.into_iter();
        List::build(|buffer| {
            append_with(buffer, items.size_hint().0, |_| items.next().into())?;
            items.try_for_each(|item| push(buffer, item))
        })
    }

    /// The items. No Python code may run until the borrow ends, nor during `borrow_mut`.
    #[inline(always)]
    pub fn borrow(&self) -> cell::Ref<'_, Buffer<Value>> {
        self.items.borrow()
    }

    #[inline(always)]
    pub fn borrow_mut(&self) -> cell::RefMut<'_, Buffer<Value>> {
        self.items.borrow_mut()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.borrow().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        crate::object::buffer::value_at(&self.items, index)
    }

    #[inline(always)]
    pub fn push(&self, item: Value) -> PyResult<()> {
        push(&mut self.borrow_mut(), item)
    }

    /// Remove the last item with no call, unless it is time to give memory back.
    #[inline(always)]
    pub fn try_pop(&self) -> Option<Value> {
        self.items
            .try_borrow_mut()
            .ok()
            .filter(|items| !is_mostly_unused::<Value>(items.len(), items.capacity()))?
            .pop()
    }

    /// Put an item before a position, or at the end if there is no such position.
    pub fn insert(&self, position: usize, item: Value) -> PyResult<()> {
        let position = position.min(self.len());
        let mut items = self.borrow_mut();
        make_room(&mut items, 1).map(|()| items.insert(position, item))
    }

    /// The items, read by index: the list may change meanwhile.
    pub fn iter(&self) -> impl Iterator<Item = Value> {
        (0..).map_while(|index| self.get(index))
    }

    pub fn extend(&self, iterable: &Value) -> PyResult<()> {
        if iterable.is(self.as_value()) {
            return methods::repeat_in_place(self, 2).map(drop);
        } else if iterable.quick_append_to(&mut self.borrow_mut())? {
            return Ok(());
        }
        let mut iterator = iterable.iter()?;
        let expected = iterable.length_hint()?.unwrap_or(0);
        // A hint too large to be true is ignored.
        if self.len().checked_add(expected).is_some_and(|len| len <= isize::MAX as usize) {
            make_room(&mut self.borrow_mut(), expected)?;
        }
        while let Some(item) = iterator.try_next()? {
            self.push(item)?;
        }
        Ok(())
    }

    #[inline]
    fn clear(&self) {
        let mut items = self.borrow_mut();
        if items.capacity() > 0 {
            drop_backwards(&mut items);
            *items = Buffer::new_in(Heap);
        }
    }
}

impl Contiguous for List {
    #[inline(always)]
    fn read<T>(&self, read: impl FnOnce(&[Value]) -> T) -> T {
        read(&self.borrow())
    }
}

impl From<Buffer<Value>> for List {
    #[inline]
    fn from(items: Buffer<Value>) -> List {
        List::alloc(ListData { items: RefCell::new(items) })
    }
}

impl Drop for ListData {
    fn drop(&mut self) {
        drop_backwards(self.items.get_mut());
    }
}
