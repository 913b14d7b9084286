//! The methods and operators of `list`. Each converts its arguments, which may run Python code,
//! before it looks at the length.

use super::ListData;
use crate::object::buffer::{append_clones, append_with, make_room, trim};
use crate::prelude::*;
use crate::types::reversed::{LIST_REVERSE_ITERATOR, Reversed};
use crate::types::sequence::{self, Contiguous, SearchBound};
use crate::types::slice::{Bounds, Subscript, position};

pub fn compare(list: &List, other: &Value, op: Comparison) -> PyResult {
    match other.cast::<ListData>() {
        Some(other) if op.is_equality() && list.len() != other.len() => op.by_equality(|| Ok(false)),
        Some(other) => list.compare_items(other, op),
        None => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub fn get_item(list: &List, key: &Value) -> PyResult {
    match sequence::subscript(key, "list")? {
        Subscript::Index(index) => {
            let item = position(index, list.len()).and_then(|position| list.get(position));
            item.ok_or_else(|| error!(INDEX_ERROR, "list index out of range"))
        }
        Subscript::Slice(bounds) => list.slice(bounds).map(Value::from),
    }
}

fn position_to_change(list: &List, index: isize) -> PyResult<usize> {
    position(index, list.len()).ok_or_else(|| error!(INDEX_ERROR, "list assignment index out of range"))
}

pub fn set_item(list: &List, key: &Value, value: Value) -> PyResult<()> {
    match sequence::subscript(key, "list")? {
        Subscript::Index(index) => position_to_change(list, index).map(|position| list.borrow_mut()[position] = value),
        Subscript::Slice(bounds) => list.set_slice(bounds, &value),
    }
}

impl List {
    #[inline(always)]
    pub fn slice(&self, bounds: Bounds) -> PyResult<List> {
        let items = self.borrow();
        let items = items.as_slice();
        let stride = bounds.fit(items.len());
        List::build(|picked| match stride.contiguous() {
            Some(range) => append_clones(picked, &items[range]),
            None => append_with(picked, stride.count, |index| items[stride.at(index)].clone()),
        })
    }

    #[inline(always)]
    pub fn set_slice(&self, bounds: Bounds, source: &Value) -> PyResult<()> {
        if let Some(new) = source.exact::<ListData>().filter(|new| !new.is(self))
            && let Some(range) = bounds.fit(self.len()).contiguous().filter(|range| range.len() == new.len())
        {
            // The last goes first, as in CPython: finalizers show the order.
            let new = new.borrow();
            let mut items = self.borrow_mut();
            items[range].iter_mut().zip(&new[..]).rev().for_each(|(old, new)| *old = new.clone());
            return Ok(());
        }
        set_slice_from_copy(self, bounds, source)
    }
}

#[inline(never)]
fn set_slice_from_copy(list: &List, bounds: Bounds, source: &Value) -> PyResult<()> {
    if !source.is_iterable() {
        raise!(TYPE_ERROR, "must assign iterable to extended slice");
    }
    let new = source.to_buffer()?;
    let mut items = list.borrow_mut();
    let stride = bounds.fit(items.len());
    if let Some(range) = stride.contiguous() {
        return sequence::splice(&mut items, range, new);
    } else if new.len() != stride.count {
        let given = new.len();
        let room = stride.count;
        raise!(VALUE_ERROR, "attempt to assign sequence of size {given} to extended slice of size {room}");
    }
    let items = items.as_mut_slice();
    stride.positions().zip(new).for_each(|(position, item)| items[position] = item);
    Ok(())
}

pub fn del_item(list: &List, key: &Value) -> PyResult<()> {
    match sequence::subscript(key, "list")? {
        Subscript::Index(index) => drop(take(list, position_to_change(list, index)?)),
        Subscript::Slice(bounds) => {
            let stride = bounds.fit(list.len());
            let mut items = list.borrow_mut();
            let doomed = sequence::gather(&mut items, stride);
            items.drain(doomed);
            trim(&mut items);
        }
    }
    Ok(())
}

#[inline]
fn take(list: &List, position: usize) -> Value {
    let mut items = list.borrow_mut();
    let item = if position + 1 == items.len() { items.swap_remove(position) } else { items.remove(position) };
    trim(&mut items);
    item
}

pub fn concat(list: &List, other: &Value) -> PyResult {
    let Some(more) = other.cast::<ListData>() else { return Err(sequence::cannot_concatenate("list", other)) };
    let joined = List::build(|joined| {
        make_room(joined, list.len() + more.len())?;
        append_clones(joined, &list.borrow())?;
        append_clones(joined, &more.borrow())
    });
    Ok(joined?.into())
}

#[inline]
pub fn repeated(items: &[Value], count: isize) -> PyResult<List> {
    let len = sequence::repeated_len(items.len(), count)?;
    List::build(|copies| {
        if let [item] = items {
            // A copy that nothing else can reach lets the compiler test its tag once.
            let item = item.clone();
            return append_with(copies, len, move |_| item.clone());
        }
        make_room(copies, len)?;
        while copies.len() < len {
            append_clones(copies, items)?;
        }
        Ok(())
    })
}

pub fn repeat_in_place(list: &List, count: isize) -> PyResult {
    let copies = repeated(&list.borrow(), count)?;
    list.items.swap(&copies.items);
    Ok(list.into())
}

methods! { pub static METHODS;
    /// An empty list.
    fn __new__(class: &Type, .._args) -> List {
        Ok(Ref::alloc_as(class, ListData { items: Buffer::new_in(Heap).into() }))
    }

    /// Fill the list with an iterable's items.
    fn __init__(list: &List, iterable?: &Value, /, **keywords) {
        let constructor = |class: &Type| class.lookup(name!("__new__")).map(|method| method.bits());
        if !keywords.is_empty() && constructor(list.ty()) == constructor(&super::LIST) {
            raise!(TYPE_ERROR, "list() takes no keyword arguments");
        }
        list.clear();
        iterable.map_or(Ok(()), |iterable| list.extend(iterable))
    }

    /// Add an item at the end.
    #[intrinsic(ListAppend)]
    fn append(list: &List, object: Value, /) { list.push(object) }
    /// Add an iterable's items at the end.
    fn extend(list: &List, iterable: &Value, /) { list.extend(iterable) }

    /// Put an item before an index.
    fn insert(list: &List, index: isize, object: Value, /) {
        list.insert(sequence::from_end(index, list.len()), object)
    }

    /// Remove the item at an index, by default the last, and return it.
    #[intrinsic(ListPop)]
    fn pop(list: &List, index: isize = -1, /) -> Value {
        match position(index, list.len()) {
            Some(position) => Ok(take(list, position)),
            None if list.is_empty() => raise!(INDEX_ERROR, "pop from empty list"),
            None => raise!(INDEX_ERROR, "pop index out of range"),
        }
    }

    /// Remove the first item that equals a value.
    fn remove(list: &List, value: &Value, /) {
        let Some(position) = list.find(value, 0..usize::MAX)? else {
            raise!(VALUE_ERROR, "list.remove(x): x not in list")
        };
        if position < list.len() {
            take(list, position);
        }
        Ok(())
    }

    /// The first position of a value, between `start` and `stop`.
    fn index(list: &List, value: &Value, start?: SearchBound, stop?: SearchBound, /) -> usize {
        let found = list.find(value, sequence::search_range(start, stop, list.len()))?;
        found.ok_or_else(|| error!(VALUE_ERROR, "list.index(x): x not in list"))
    }

    /// Remove every item.
    fn clear(list: &List) {
        list.clear();
        Ok(())
    }

    /// Reverse the items in place.
    fn reverse(list: &List) {
        list.borrow_mut().reverse();
        Ok(())
    }

    /// Sort in place, by the items or by what `key` makes of them. Equal items keep their order.
    fn sort(list: &List, /, *, key: Option<&Value> = None, reverse: bool = false) { list.sort(key, reverse) }
    /// How many items equal a value.
    fn count(list: &List, value: &Value, /) -> usize { list.count_of(value) }
    /// A new list with the same items.
    fn copy(list: &List) -> List { List::build(|copy| append_clones(copy, &list.borrow())) }
    /// An iterator from the last item to the first.
    fn __reversed__(list: &List) -> Reversed { Ok(Reversed::new(&LIST_REVERSE_ITERATOR, list.as_value(), list.len())) }
    /// The bytes that the list takes, without its items' own.
    fn __sizeof__(list: &List) -> usize {
        Ok(list.as_value().block_size() + list.borrow().capacity() * size_of::<Value>())
    }
}
