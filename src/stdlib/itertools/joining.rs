//! Iterators that join items, or whole iterables.

use std::cell::Cell;

use smallvec::SmallVec;

use super::selecting::Tested;
use super::{Next, Source};
use crate::prelude::*;
use crate::types::object::refuse_keywords;

pub struct Chain {
    iterables: Source,
    current: Source,
}

pub struct Accumulate {
    iterator: Value,
    function: Option<Value>,
    initial: Field<Option<Value>>,
    total: Field<Option<Value>>,
}

pub struct ZipLongest {
    sources: Vec<Source>,
    filler: Value,
    has_failed: Cell<bool>,
}

payload!(Chain, CHAIN, trace: iterables, current);
payload!(Accumulate, ACCUMULATE, trace: iterator, function, initial, total);
payload!(ZipLongest, ZIP_LONGEST, trace: sources, filler);

impl Chain {
    fn new(class: &Type, iterables: &Value) -> PyResult<Ref<Chain>> {
        Ok(Ref::alloc_as(class, Chain { iterables: Source::of(iterables)?, current: Source(Field::new(None)) }))
    }

    #[inline(always)]
    fn next(&self) -> Next {
        self.current.next_of_list().map_or_else(|| self.next_of_any(), |item| Ok(Some(item)))
    }

    #[inline(never)]
    fn next_of_any(&self) -> Next {
        loop {
            if let Some(item) = self.current.next()? {
                return Ok(Some(item));
            }
            let iterator = self.iterables.next().and_then(|next| next.map(|iterable| iterable.get_iter()).transpose());
            let Some(iterator) = iterator.inspect_err(|_| self.iterables.close())? else { return Ok(None) };
            self.current.0.set(Some(iterator));
        }
    }
}

impl Accumulate {
    fn next(&self) -> Next {
        let Some(item) = self.initial.take().map_or_else(|| self.iterator.next_item(), |initial| Ok(Some(initial)))?
        else {
            return Ok(None);
        };
        let total = match (self.total.get(), &self.function) {
            (None, _) => item,
            (Some(total), Some(function)) => function.call(&[total, item])?,
            (Some(total), None) => match (total.as_pooled(), item.as_pooled()) {
                (Some(total), Some(item)) => (total + item).into(),
                _ => total.binary(BinaryOp::Add, &item)?,
            },
        };
        self.total.set(Some(total.clone()));
        Ok(Some(total))
    }
}

impl ZipLongest {
    fn next(&self) -> Next {
        let (mut items, mut has_any) = (SmallVec::<[Value; 8]>::new(), false);
        for source in self.sources.iter().filter(|_| !self.has_failed.get()) {
            let item = source.next().inspect_err(|_| self.has_failed.set(true))?;
            has_any |= item.is_some();
            items.push(item.unwrap_or_else(|| self.filler.clone()));
        }
        has_any.then(|| Ok(Tuple::collect(items)?.into())).transpose()
    }
}

fn next_starred(this: &Tested) -> Next {
    this.iterator
        .next_item()?
        .map(|arguments| this.function.call(Tuple::from_iterable(&arguments)?.items()))
        .transpose()
}

iterator_type! {
    /// The items of several iterables, one iterable after another.
    CHAIN: Chain = "itertools.chain", Chain::next;
    /// Chain the arguments.
    fn __new__(class: &Type, *iterables, **keywords) -> Ref<Chain> {
        refuse_keywords(class, &CHAIN, keywords)?;
        Chain::new(class, Tuple::from_slice(iterables)?.as_value())
    }
    /// Chain the iterables that an iterable yields.
    @classmethod fn from_iterable(class: &Type, iterable: &Value, /) -> Ref<Chain> { Chain::new(class, iterable) }
    /// The class with type arguments, for annotations.
    @classmethod fn __class_getitem__(class: &Value, arguments: &Value, /) -> Value {
        crate::types::generic::alias(class, arguments)
    }
}

iterator_type! {
    /// Running totals, or the running results of another function of two arguments.
    ACCUMULATE: Accumulate = "itertools.accumulate", Accumulate::next;
    /// Accumulate an iterable, starting with `initial` if that is given.
    fn __new__(
        class: &Type, iterable: &Value, func: Option<Value> = None, *, initial: Option<Value> = None
    ) -> Ref<Accumulate> {
        let (iterator, initial, total) = (iterable.get_iter()?, Field::new(initial), Field::new(None));
        Ok(Ref::alloc_as(class, Accumulate { iterator, function: func, initial, total }))
    }
}

iterator_type! {
    /// Tuples that hold one item from each iterable, until the longest ends.
    ZIP_LONGEST: ZipLongest = "itertools.zip_longest", ZipLongest::next;
    /// Step through the iterables together; `fillvalue` stands in for those that have ended.
    fn __new__(class: &Type, *iterables, fillvalue: Value = Value::NONE) -> Ref<ZipLongest> {
        let sources = iterables.iter().map(Source::of).collect::<PyResult<_>>()?;
        Ok(Ref::alloc_as(class, ZipLongest { sources, filler: fillvalue, has_failed: false.into() }))
    }
}

iterator_type! {
    /// What a function returns for each item, taken as a list of arguments.
    STARMAP: Tested = "itertools.starmap", next_starred;
    /// Apply a function to the items of an iterable.
    fn __new__(class: &Type, function: &Value, iterable: &Value, /, **keywords) -> Ref<Tested> {
        Tested::new(class, &STARMAP, [function, iterable], keywords)
    }
}
