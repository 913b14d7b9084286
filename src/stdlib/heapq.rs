//! `_heapq`: binary heaps in lists. Items end up where CPython puts them, since scripts print heaps.

use std::cell::RefMut;

use super::operator::item_getter;
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::tuple::TupleData;

pub static MODULE: NativeModule = NativeModule {
    name: "_heapq",
    doc: "The native functions of `heapq`.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: None,
};

/// A list with its smallest item first, or with its largest if `MAX`.
struct BinaryHeap<'a, const MAX: bool>(&'a List);

type Items<'a> = RefMut<'a, [Value]>;

impl<'a, const MAX: bool> BinaryHeap<'a, MAX> {
    #[inline(always)]
    fn items(&self) -> Items<'a> {
        RefMut::map(self.0.borrow_mut(), Buffer::as_mut_slice)
    }

    /// Whether one item must lie above another. The borrow is given up while Python code decides that.
    #[inline(always)]
    fn is_above(&self, items: Items<'a>, upper: usize, lower: usize) -> PyResult<(Items<'a>, bool)> {
        let (left, right) = if MAX { (&items[lower], &items[upper]) } else { (&items[upper], &items[lower]) };
        if let Some(is_less) = quick_less(left, right) {
            return Ok((items, is_less));
        }
        let (left, right, len) = (left.clone(), right.clone(), items.len());
        drop(items);
        let is_less = self.ask(left, right, len)?;
        Ok((self.items(), is_less))
    }

    #[inline(never)]
    fn ask(&self, left: Value, right: Value, len: usize) -> PyResult<bool> {
        let is_less = left.compare(&right, Comparison::Lt)?.is_true()?;
        if self.0.len() != len {
            raise!(RUNTIME_ERROR, "list changed size during iteration");
        }
        Ok(is_less)
    }

    #[inline(always)]
    fn rise(&self, mut items: Items<'a>, mut position: usize, top: usize) -> PyResult<()> {
        while position > top {
            let parent = (position - 1) / 2;
            let is_above;
            (items, is_above) = self.is_above(items, position, parent)?;
            if !is_above {
                break;
            }
            items.swap(position, parent);
            position = parent;
        }
        Ok(())
    }

    /// Take an item all the way down and then back up, which costs fewer comparisons than stopping on the way.
    fn sink(&self, top: usize) -> PyResult<()> {
        let (mut items, mut position) = (self.items(), top);
        while position < items.len() / 2 {
            let (child, mut is_first) = (2 * position + 1, true);
            if child + 1 < items.len() {
                (items, is_first) = self.is_above(items, child, child + 1)?;
            }
            let child = child + usize::from(!is_first);
            items.swap(position, child);
            position = child;
        }
        self.rise(items, position, top)
    }

    fn push(&self, item: Value) -> PyResult<()> {
        self.0.push(item)?;
        let last = self.0.len() - 1;
        self.rise(self.items(), last, 0)
    }

    fn pop(&self) -> PyResult {
        let last = self.0.borrow_mut().pop().ok_or_else(empty)?;
        if self.0.is_empty() { Ok(last) } else { self.replace(last) }
    }

    fn replace(&self, item: Value) -> PyResult {
        let top = std::mem::replace(self.items().first_mut().ok_or_else(empty)?, item);
        self.sink(0).map(|()| top)
    }

    fn push_pop(&self, item: Value) -> PyResult {
        let Some(top) = self.0.get(0) else { return Ok(item) };
        let (left, right) = if MAX { (&item, &top) } else { (&top, &item) };
        if left.satisfies(Comparison::Lt, right)? { self.replace(item) } else { Ok(item) }
    }

    fn build(&self) -> PyResult<()> {
        (0..self.0.len() / 2).rev().try_for_each(|position| check_interrupt().and_then(|()| self.sink(position)))
    }
}

/// `left < right`, where that runs no Python code. Most heaps hold ints, or tuples that start with one.
#[inline(always)]
fn quick_less(left: &Value, right: &Value) -> Option<bool> {
    let priority = |item: &Value| item.as_pooled().or_else(|| item.exact::<TupleData>()?.items().first()?.as_pooled());
    match (priority(left), priority(right)) {
        (Some(first), Some(second)) if first != second && left.header().is_some() == right.header().is_some() => {
            Some(first < second)
        }
        _ => left.quick_order(right).map(std::cmp::Ordering::is_lt),
    }
}

#[cold]
fn empty() -> Error {
    error!(INDEX_ERROR, "index out of range")
}

/// The first `count` items in sorted order. Candidates gather until there are enough to be worth sorting, and
/// the last that is kept then turns most later items away.
fn first_in_order(count: isize, iterable: &Value, key: Option<&Value>, reverse: bool) -> PyResult<List> {
    let Ok(count @ 1..) = usize::try_from(count) else { return Ok(List::new()) };
    // With a key, a candidate is a pair of key and item.
    let (kept, first_of_pair) = (List::new(), key.map(|_| item_getter(0.into())).transpose()?);
    let prune = || kept.sort(first_of_pair.as_ref(), reverse).map(|()| kept.borrow_mut().truncate(count));
    let part =
        |candidate: Value, index: i64| if key.is_some() { candidate.get_item(&index.into()) } else { Ok(candidate) };
    let mut limit: Option<Value> = None;
    for item in iterable.iter()? {
        let item = item?;
        let item_key = key.map(|key| key.call_on(&item)).transpose()?;
        if let Some(limit) = &limit {
            let own = item_key.as_ref().unwrap_or(&item);
            let (left, right) = if reverse { (limit, own) } else { (own, limit) };
            if !left.satisfies(Comparison::Lt, right)? {
                continue;
            }
        }
        kept.push(item_key.map_or_else(|| item.clone(), |item_key| (item_key, &item).into()))?;
        if kept.len() / 2 >= count.max(8) {
            prune()?;
            limit = kept.get(count - 1).map(|last| part(last, 0)).transpose()?;
        }
    }
    prune()?;
    List::collect(kept.iter().map(|candidate| part(candidate, 1)).collect::<PyResult<Vec<_>>>()?)
}

functions! { static FUNCTIONS;
    /// Add an item to a heap.
    fn heappush(heap: &List, item: Value, /) { BinaryHeap::<false>(heap).push(item) }
    /// Remove a heap's smallest item, and return it.
    fn heappop(heap: &List, /) -> Value { BinaryHeap::<false>(heap).pop() }
    /// Pop, and then push.
    fn heapreplace(heap: &List, item: Value, /) -> Value { BinaryHeap::<false>(heap).replace(item) }
    /// Push, and then pop.
    fn heappushpop(heap: &List, item: Value, /) -> Value { BinaryHeap::<false>(heap).push_pop(item) }
    /// Make a list a heap, in linear time.
    fn heapify(heap: &List, /) { BinaryHeap::<false>(heap).build() }

    /// Add an item to a max-heap.
    fn heappush_max(heap: &List, item: Value, /) { BinaryHeap::<true>(heap).push(item) }
    /// Remove a max-heap's largest item, and return it.
    fn heappop_max(heap: &List, /) -> Value { BinaryHeap::<true>(heap).pop() }
    /// Pop from a max-heap, and then push.
    fn heapreplace_max(heap: &List, item: Value, /) -> Value { BinaryHeap::<true>(heap).replace(item) }
    /// Push on a max-heap, and then pop.
    fn heappushpop_max(heap: &List, item: Value, /) -> Value { BinaryHeap::<true>(heap).push_pop(item) }
    /// Make a list a max-heap, in linear time.
    fn heapify_max(heap: &List, /) { BinaryHeap::<true>(heap).build() }

    /// `sorted(iterable, key=key)[:n]`, without keeping the other items.
    fn nsmallest(n: isize, iterable: &Value, key: Option<&Value> = None) -> List {
        first_in_order(n, iterable, key, false)
    }
    /// `sorted(iterable, key=key, reverse=True)[:n]`, without keeping the other items.
    fn nlargest(n: isize, iterable: &Value, key: Option<&Value> = None) -> List {
        first_in_order(n, iterable, key, true)
    }
}
