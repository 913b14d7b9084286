//! `enumerate`, `zip`, `map` and `filter`.

use std::cell::Cell;

use smallvec::SmallVec;

use crate::prelude::*;
use crate::types::dict::iterator::{DictIteratorData, Part};
use crate::types::object::refuse_keywords;

pub struct EnumerateData {
    pub iterator: Value,
    pub count: Field<Value>,
}

/// Iterators that advance together.
pub struct Lockstep {
    /// `"zip"` or `"map"`.
    name: &'static str,
    pub iterators: Tuple,
    pub is_strict: Cell<bool>,
}

pub struct MapData {
    function: Value,
    sources: Lockstep,
}

pub struct FilterData {
    test: Value,
    iterator: Value,
}

payload!(EnumerateData, ENUMERATE, trace: iterator);
payload!(Lockstep, ZIP, trace: iterators);
payload!(MapData, MAP, trace: function, sources);
payload!(FilterData, FILTER, trace: test, iterator);

py_type! {
    /// An iterator of pairs: a count, and an item of an iterable.
    pub static ENUMERATE: EnumerateData = "enumerate" {
        flags: SUBCLASSABLE | GENERIC,
        methods: [ENUMERATE_METHODS],
        slots: { iter: Value::itself, next: |this: &Ref<EnumerateData>| Ok(next_enumerated(this)?.map(Value::from)) },
    }

    /// An iterator of tuples that hold one item from each iterable, until the shortest ends.
    pub static ZIP: Lockstep = "zip" {
        flags: SUBCLASSABLE,
        methods: [ZIP_METHODS],
        slots: {
            iter: Value::itself,
            next: |zip: &Ref<Lockstep>| {
                zip.advance(|items| Ok(Tuple::collect(items.iter_mut().map(std::mem::take))?.into()))
            },
        },
    }

    /// An iterator of what a function returns for the items of one or more iterables.
    pub static MAP: MapData = "map" {
        flags: SUBCLASSABLE,
        methods: [MAP_METHODS],
        slots: {
            iter: Value::itself,
            next: next_mapped,
        },
    }

    /// An iterator of the items that pass a test, or that are true if the test is `None`.
    pub static FILTER: FilterData = "filter" {
        flags: SUBCLASSABLE,
        methods: [FILTER_METHODS],
        slots: {
            iter: Value::itself,
            next: |filter: &Ref<FilterData>| next_tested(&filter.iterator, &filter.test, true),
        },
    }
}

#[inline(always)]
fn next_mapped(map: &Ref<MapData>) -> PyResult<Option<Value>> {
    #[inline(never)]
    fn of_several(map: &MapData) -> PyResult<Option<Value>> {
        map.sources.advance(|items| map.function.call(items))
    }
    let [only] = map.sources.iterators.items() else { return of_several(map) };
    let Some(item) = only.next_item()? else { return Ok(None) };
    map.function.call_inline(std::slice::from_ref(&item)).map(Some)
}

/// Hand over all that an iterator has left, if it is a `map` of one iterable. This spares each item a call.
pub fn for_each_mapped(iterator: &Value, mut take: impl FnMut(Value) -> PyResult<()>) -> Option<PyResult<()>> {
    let map = iterator.exact::<MapData>()?;
    let [source] = map.sources.iterators.items() else { return None };
    let mut drain = || {
        while let Some(item) = source.next_item()? {
            take(map.function.call_inline(std::slice::from_ref(&item))?)?;
        }
        Ok(None)
    };
    Some(drain().or_else(Error::end_of_iteration).map(drop))
}

#[inline(always)]
fn next_enumerated(this: &EnumerateData) -> PyResult<Option<(Value, Value)>> {
    let Some(item) = this.iterator.next_item()? else { return Ok(None) };
    let count = this.count.get();
    this.count.set(match count.as_pooled() {
        Some(count) => (count + 1).into(),
        None => count.binary(BinaryOp::Add, &1.into())?,
    });
    Ok(Some((count, item)))
}

/// The two halves of an iterator's next item, if it is of a kind that makes its pairs afresh.
#[inline(always)]
pub fn next_pair(iterator: &Value) -> Option<PyResult<Option<(Value, Value)>>> {
    if let Some(enumerate) = iterator.exact::<EnumerateData>() {
        Some(next_enumerated(enumerate))
    } else if let Some(zip) = iterator.exact::<Lockstep>().filter(|zip| zip.iterators.len() == 2) {
        Some(zip.advance(|items| Ok((std::mem::take(&mut items[0]), std::mem::take(&mut items[1])))))
    } else {
        let items = iterator.cast::<DictIteratorData>().filter(|iterator| iterator.part == Part::Items)?;
        Some(items.step(|_, entry| (entry.key.clone(), entry.value.clone())))
    }
}

/// The next item for which `test`, or the item's own truth if that is `None`, gives `wanted`.
#[inline]
pub fn next_tested(iterator: &Value, test: &Value, wanted: bool) -> PyResult<Option<Value>> {
    while let Some(item) = iterator.next_item()? {
        if wanted == if test.is_none() { item.is_true()? } else { test.call_on(&item)?.is_true()? } {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

fn iterators_of(iterables: &[Value]) -> PyResult<Tuple> {
    match iterables {
        [only] => Ok(Tuple::from([only.get_iter()?])),
        [first, second] => Ok(Tuple::from([first.get_iter()?, second.get_iter()?])),
        _ => Tuple::collect(iterables.iter().map(Value::get_iter).collect::<PyResult<Vec<_>>>()?),
    }
}

impl Lockstep {
    #[cfg(feature = "jit")]
    pub fn zipping(iterators: Tuple) -> Lockstep {
        Lockstep { name: "zip", iterators, is_strict: false.into() }
    }

    fn new(name: &'static str, iterables: &[Value], strict: bool) -> PyResult<Lockstep> {
        Ok(Lockstep { name, iterators: iterators_of(iterables)?, is_strict: strict.into() })
    }

    /// Take an item from each iterator, and give what `combine` makes of them.
    #[inline(always)]
    fn advance<T>(&self, combine: impl FnOnce(&mut [Value]) -> PyResult<T>) -> PyResult<Option<T>> {
        let [first, others @ ..] = self.iterators.items() else { return Ok(None) };
        let Some(first) = first.next_item()? else { return self.end(0) };
        match others {
            [] => combine(&mut [first]).map(Some),
            [second] => {
                second.next_item()?.map_or_else(|| self.end(1), |second| combine(&mut [first, second]).map(Some))
            }
            _ => self.advance_many(first, combine),
        }
    }

    #[inline(never)]
    fn advance_many<T>(&self, first: Value, combine: impl FnOnce(&mut [Value]) -> PyResult<T>) -> PyResult<Option<T>> {
        let mut items = SmallVec::<[Value; 8]>::new();
        items.push(first);
        for iterator in &self.iterators.items()[1..] {
            let Some(item) = iterator.next_item()? else { return self.end(items.len()) };
            items.push(item);
        }
        combine(&mut items).map(Some)
    }

    /// The iterator at `ended` has no more items. If we are strict, nor may any other.
    #[cold]
    fn end<T>(&self, ended: usize) -> PyResult<Option<T>> {
        let mismatch = |index: usize, how| {
            let earlier = if index == 1 { " 1".to_owned() } else { format!("s 1-{index}") };
            error!(VALUE_ERROR, "{}() argument {} is {how} than argument{earlier}", self.name, index + 1)
        };
        if !self.is_strict.get() {
            return Ok(None);
        } else if ended > 0 {
            return Err(mismatch(ended, "shorter"));
        }
        for (index, iterator) in self.iterators.items().iter().enumerate().skip(1) {
            if iterator.next_item()?.is_some() {
                return Err(mismatch(index, "longer"));
            }
        }
        Ok(None)
    }

    fn reduce(&self, class: &Type, function: Option<&Value>) -> PyResult {
        let args = Tuple::from_slice(&function.into_iter().chain(self.iterators.items()).cloned().collect::<Vec<_>>())?;
        Ok(if self.is_strict.get() { (class, args, true).into() } else { (class, args).into() })
    }

    fn set_strict(&self, strict: bool) -> PyResult<()> {
        self.is_strict.set(strict);
        Ok(())
    }
}

methods! { static ENUMERATE_METHODS;
    /// Count an iterable's items from `start`.
    fn __new__(class: &Type, iterable: &Value, start?: Int) -> Ref<EnumerateData> {
        let count = start.map_or(Ok(Int::ZERO), |start| start.exact())?;
        Ok(Ref::alloc_as(class, EnumerateData { iterator: iterable.get_iter()?, count: Field::new(count.into()) }))
    }

    /// How to make a copy of the iterator.
    fn __reduce__(this: &Ref<EnumerateData>) -> Value { Ok((this.ty(), (&this.iterator, this.count.get())).into()) }
}

methods! { static ZIP_METHODS;
    /// Step through the iterables together. With `strict`, they must be of one length.
    fn __new__(class: &Type, *iterables, strict: bool = false) -> Ref<Lockstep> {
        Ok(Ref::alloc_as(class, Lockstep::new("zip", iterables, strict)?))
    }

    /// How to make a copy of the iterator.
    fn __reduce__(zip: &Ref<Lockstep>) -> Value { zip.reduce(zip.ty(), None) }
    /// Set whether the lengths must agree.
    fn __setstate__(zip: &Ref<Lockstep>, strict: bool, /) { zip.set_strict(strict) }
}

methods! { static MAP_METHODS;
    /// Apply a function to the iterables' items. With `strict`, they must be of one length.
    fn __new__(class: &Type, *arguments, strict: bool = false) -> Ref<MapData> {
        let [function, _, ..] = arguments else { raise!(TYPE_ERROR, "map() must have at least two arguments.") };
        Ok(Ref::alloc_as(
            class,
            MapData { function: function.clone(), sources: Lockstep::new("map", &arguments[1..], strict)? },
        ))
    }

    /// How to make a copy of the iterator.
    fn __reduce__(map: &Ref<MapData>) -> Value { map.sources.reduce(map.ty(), Some(&map.function)) }
    /// Set whether the lengths must agree.
    fn __setstate__(map: &Ref<MapData>, strict: bool, /) { map.sources.set_strict(strict) }
}

methods! { static FILTER_METHODS;
    /// Keep the items that pass a test.
    fn __new__(class: &Type, function: Value, iterable: &Value, /, **keywords) -> Ref<FilterData> {
        refuse_keywords(class, &FILTER, keywords)?;
        Ok(Ref::alloc_as(class, FilterData { test: function, iterator: iterable.get_iter()? }))
    }

    /// How to make a copy of the iterator.
    fn __reduce__(filter: &Ref<FilterData>) -> Value { Ok((filter.ty(), (&filter.test, &filter.iterator)).into()) }
}
