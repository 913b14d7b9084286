//! The built-in functions that consume iterables.

pub(super) mod sum;

use std::borrow::Borrow;
use std::cell::Cell;

use crate::object::StaticType;
use crate::prelude::*;
use crate::protocol::Iter;
use crate::types::adapters;
use crate::types::reversed::REVERSED;

pub static TYPES: &[&StaticType] =
    &[&adapters::ENUMERATE, &adapters::FILTER, &adapters::MAP, &REVERSED, &adapters::ZIP];

struct CallsData {
    callable: Value,
    sentinel: Value,
    has_ended: Cell<bool>,
}

payload!(CallsData, CALLABLE_ITERATOR, trace: callable, sentinel);

py_type! {
    /// An iterator that calls a function until it returns a sentinel.
    static CALLABLE_ITERATOR: CallsData = "callable_iterator" {
        methods: [CALLS_METHODS],
        slots: { iter: Value::itself, next: next_by_calling },
    }
}

methods! { static CALLS_METHODS;
    /// How to make a copy of the iterator.
    fn __reduce__(this: &Ref<CallsData>) -> Value {
        let iter = crate::vm::builtin(name!("iter"))?;
        Ok(match this.has_ended.get() {
            true => (iter, Tuple::from([Tuple::empty().into()])).into(),
            false => (iter, (&this.callable, &this.sentinel)).into(),
        })
    }
}

fn next_by_calling(this: &Ref<CallsData>) -> PyResult<Option<Value>> {
    if this.has_ended.get() {
        return Ok(None);
    }
    match this.callable.call(&[]).map(Some).or_else(Error::end_of_iteration)? {
        Some(item) if !this.has_ended.get() && !this.sentinel.equals(&item)? => return Ok(Some(item)),
        _ => this.has_ended.set(true),
    }
    Ok(None)
}

/// `min` or `max`: the first item whose key no other `beats`.
#[inline(always)]
fn extreme(name: &str, beats: Comparison, values: &[Value], key: Option<&Value>, default: Option<Value>) -> PyResult {
    let best = match (values, key) {
        ([], _) => raise!(TYPE_ERROR, "{name} expected at least 1 argument, got 0"),
        ([iterable], None) => best_item(iterable.iter()?, beats)?,
        ([iterable], Some(key)) => best_by_key(iterable.iter()?, beats, key)?,
        _ if default.is_some() => {
            raise!(TYPE_ERROR, "Cannot specify a default for {name}() with multiple positional arguments")
        }
        ([first, others @ ..], None) => {
            Some(others.iter().try_fold(first, |best, item| better(best, item, beats))?.clone())
        }
        (_, Some(key)) => best_by_key(values.iter().cloned().map(Ok), beats, key)?,
    };
    best.or(default).ok_or_else(|| error!(VALUE_ERROR, "{name}() iterable argument is empty"))
}

#[inline(always)]
fn better<T: Borrow<Value>>(best: T, item: T, beats: Comparison) -> PyResult<T> {
    Ok(if item.borrow().satisfies(beats, best.borrow())? { item } else { best })
}

#[inline(always)]
fn best_item(mut items: Iter, beats: Comparison) -> PyResult<Option<Value>> {
    let Some(mut best) = items.try_next()? else { return Ok(None) };
    let quick_weigh = |item: &Value, best: &mut Value| {
        item.quick_order(best).map(|order| beats.accepts(order).then(|| *best = item.clone())).is_some()
    };
    while let Some(item) = items.next_refused_by(|item| quick_weigh(item, &mut best))? {
        best = better(best, item, beats)?;
    }
    Ok(Some(best))
}

#[inline(always)]
fn best_by_key(mut items: impl Iterator<Item = PyResult>, beats: Comparison, key: &Value) -> PyResult<Option<Value>> {
    let Some(mut best) = items.next().transpose()? else { return Ok(None) };
    let mut best_key = key.call_on(&best)?;
    for item in items {
        let item = item?;
        let item_key = key.call_on(&item)?;
        if item_key.satisfies(beats, &best_key)? {
            best = item;
            best_key = item_key;
        }
    }
    Ok(Some(best))
}

fn has_item_that_is(iterable: &Value, truth: bool) -> PyResult<bool> {
    let mut items = iterable.iter()?;
    let quick_truth = |item: &Value| item.as_bool().or_else(|| item.as_pooled().map(|number| number != 0));
    while let Some(item) = items.next_refused_by(|item| quick_truth(item) == Some(!truth))? {
        if item.is_true()? == truth {
            return Ok(true);
        }
    }
    Ok(false)
}

functions! { pub static FUNCTIONS;
    /// An iterator over an iterable; or one that calls a function until it returns `sentinel`.
    #[intrinsic(Iter)]
    fn iter(object: &Value, sentinel?: Value, /) -> Value {
        let Some(sentinel) = sentinel else { return object.get_iter() };
        if !object.is_callable() {
            raise!(TYPE_ERROR, "iter(v, w): v must be callable");
        }
        Ok(Ref::alloc(CallsData { callable: object.clone(), sentinel, has_ended: false.into() }).into())
    }

    /// An iterator's next item; or `default`, if that is given and there is none.
    #[intrinsic(Next)]
    fn next(iterator: &Value, default?: Value, /) -> Value {
        match (default, iterator.ty().slot(|slots| slots.next)) {
            // Straight from the slot, so that a `StopIteration` keeps its value.
            (None, Some(next)) => next(iterator)?.ok_or_else(|| Error::bare(&exc::STOP_ITERATION)),
            (default, _) => Ok(iterator.next_item()?.or(default).into()),
        }
    }

    /// The smallest item of an iterable, or the smallest of several arguments.
    #[intrinsic(Min)]
    fn min(*values, key: Option<&Value> = None, default?: Value) -> Value {
        extreme("min", Comparison::Lt, values, key, default)
    }

    /// The largest item of an iterable, or the largest of several arguments.
    #[intrinsic(Max)]
    fn max(*values, key: Option<&Value> = None, default?: Value) -> Value {
        extreme("max", Comparison::Gt, values, key, default)
    }

    /// A new list of an iterable's items in ascending order. Equal items keep their order.
    #[intrinsic(Sorted)]
    fn sorted(iterable: &Value, /, *, key: Option<&Value> = None, reverse: bool = false) -> List {
        let list = List::from(iterable.to_buffer()?);
        list.sort(key, reverse).map(|()| list)
    }

    /// The number of items in a container.
    #[intrinsic(Len)]
    fn len(obj: &Value, /) -> usize { obj.len() }
    /// `start` plus all the items of an iterable.
    #[intrinsic(Sum)]
    fn sum(iterable: &Value, /, start: Value = 0.into()) -> Value { sum::sum(iterable, start) }
    /// Whether some item is true.
    #[intrinsic(Any)]
    fn any(iterable: &Value, /) -> bool { has_item_that_is(iterable, true) }
    /// Whether no item is false.
    #[intrinsic(All)]
    fn all(iterable: &Value, /) -> bool { Ok(!has_item_that_is(iterable, false)?) }
}
