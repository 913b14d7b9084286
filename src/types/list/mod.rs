//! `list`: a growable buffer of values.

use std::cell::{self, RefCell};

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
    }
}

/// Append to a buffer whose growth a script controls.
#[inline(always)]
pub fn push<T>(items: &mut Buffer<T>, item: T) -> PyResult<()> {
    if items.len() == items.capacity() {
        grow(items)?;
    }
    items.push(item);
    Ok(())
}

#[inline(never)]
fn grow<T>(items: &mut Buffer<T>) -> PyResult<()> {
    Ok(items.try_reserve_exact((items.len() / 2).max(4))?)
}

pub fn copy_of(items: &[Value]) -> PyResult<Buffer<Value>> {
    let mut copy = Buffer::new_in(Heap);
    copy.try_reserve_exact(items.len())?;
    copy.extend(items.iter().cloned());
    Ok(copy)
}

impl List {
    pub fn new() -> List {
        List::from(Buffer::new_in(Heap))
    }

    pub fn collect(items: impl IntoIterator<Item = Value>) -> PyResult<List> {
        let (mut items, mut buffer) = (items.into_iter(), Buffer::new_in(Heap));
        buffer.try_reserve_exact(items.size_hint().0)?;
        items.try_for_each(|item| push(&mut buffer, item))?;
        Ok(buffer.into())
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

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.borrow().get(index).cloned()
    }

    #[inline(always)]
    pub fn push(&self, item: Value) -> PyResult<()> {
        push(&mut self.borrow_mut(), item)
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
        // The last item goes first, as in CPython: finalizers show the order.
        while self.items.get_mut().pop().is_some() {}
    }
}
