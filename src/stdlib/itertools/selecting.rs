//! Iterators that pass on some of another's items.

use std::cell::Cell;

use super::{Next, Source};
use crate::object::Keywords;
use crate::prelude::*;
use crate::types::adapters::next_tested;
use crate::types::object::refuse_keywords;

/// An iterator with a function of its items.
pub struct Tested {
    pub function: Value,
    pub iterator: Value,
    /// Whether the function has ever said no.
    has_failed: Cell<bool>,
}

pub struct Compress {
    data: Value,
    selectors: Value,
}

pub struct Islice {
    source: Source,
    /// How many items have been taken, and the index of the next one to give.
    taken: Cell<usize>,
    wanted: Cell<usize>,
    stop: usize,
    step: usize,
}

payload!(Tested, TAKEWHILE, trace: function, iterator);
payload!(Compress, COMPRESS, trace: data, selectors);
payload!(Islice, ISLICE, trace: source);

impl Tested {
    pub fn new(class: &Type, builtin: &Type, arguments: [&Value; 2], keywords: Keywords) -> PyResult<Ref<Tested>> {
        refuse_keywords(class, builtin, keywords)?;
        let (function, iterator) = (arguments[0].clone(), arguments[1].get_iter()?);
        Ok(Ref::alloc_as(class, Tested { function, iterator, has_failed: false.into() }))
    }

    fn still_passes(&self, item: &Value) -> PyResult<bool> {
        let passes = !self.has_failed.get() && self.function.call_on(item)?.is_true()?;
        self.has_failed.set(!passes);
        Ok(passes)
    }

    fn take_while(&self) -> Next {
        let item = if self.has_failed.get() { None } else { self.iterator.next_item()? };
        item.map_or(Ok(None), |item| Ok(self.still_passes(&item)?.then_some(item)))
    }

    fn drop_while(&self) -> Next {
        loop {
            match self.iterator.next_item()? {
                Some(item) if self.still_passes(&item)? => {}
                item => return Ok(item),
            }
        }
    }
}

impl Compress {
    fn next(&self) -> Next {
        while let Some(item) = self.data.next_item()?
            && let Some(selector) = self.selectors.next_item()?
        {
            if selector.is_true()? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

impl Islice {
    #[inline(always)]
    fn next(&self) -> Next {
        let index = self.taken.get();
        if (self.wanted.get()..self.stop).contains(&index)
            && let Some(item) = self.source.next_of_list()
        {
            self.taken.set(index + 1);
            self.wanted.set(self.wanted.get().saturating_add(self.step).min(self.stop));
            return Ok(Some(item));
        }
        self.next_of_any()
    }

    #[inline(never)]
    fn next_of_any(&self) -> Next {
        if self.taken.get() < self.wanted.get() {
            self.skip()?;
        }
        let index = self.taken.get();
        if index >= self.stop {
            self.source.close();
        }
        let item = self.source.next().inspect_err(|_| self.source.close())?;
        self.taken.set(index + 1);
        self.wanted.set(self.wanted.get().saturating_add(self.step).min(self.stop));
        Ok(item)
    }

    fn skip(&self) -> PyResult<()> {
        let Some(iterator) = self.source.0.get() else { return Ok(()) };
        while self.taken.get() < self.wanted.get() {
            if iterator.next_of_list().is_none() && iterator.next_item().inspect_err(|_| self.source.close())?.is_none()
            {
                self.source.close();
                break;
            }
            self.taken.set(self.taken.get() + 1);
            check_interrupt()?;
        }
        Ok(())
    }
}

/// One of `islice`'s numbers; or `None`, if it is not a valid one.
fn islice_argument(value: Option<&Value>, default: usize) -> Option<usize> {
    value.filter(|value| !value.is_none()).map_or(Some(default), |value| value.to_isize().ok()?.try_into().ok())
}

iterator_type! {
    /// The items before the first that fails a test.
    TAKEWHILE: Tested = "itertools.takewhile", Tested::take_while;
    /// Test the items of an iterable.
    fn __new__(class: &Type, predicate: &Value, iterable: &Value, /, **keywords) -> Ref<Tested> {
        Tested::new(class, &TAKEWHILE, [predicate, iterable], keywords)
    }
}

iterator_type! {
    /// The items from the first that fails a test.
    DROPWHILE: Tested = "itertools.dropwhile", Tested::drop_while;
    /// Test the items of an iterable.
    fn __new__(class: &Type, predicate: &Value, iterable: &Value, /, **keywords) -> Ref<Tested> {
        Tested::new(class, &DROPWHILE, [predicate, iterable], keywords)
    }
}

iterator_type! {
    /// The items that fail a test, or that are false if the test is `None`.
    FILTERFALSE: Tested = "itertools.filterfalse", |this: &Tested| next_tested(&this.iterator, &this.function, false);
    /// Test the items of an iterable.
    fn __new__(class: &Type, function: &Value, iterable: &Value, /, **keywords) -> Ref<Tested> {
        Tested::new(class, &FILTERFALSE, [function, iterable], keywords)
    }
}

iterator_type! {
    /// The items whose selectors are true.
    COMPRESS: Compress = "itertools.compress", Compress::next;
    /// Pair `data` with `selectors`.
    fn __new__(class: &Type, data: &Value, selectors: &Value) -> Ref<Compress> {
        Ok(Ref::alloc_as(class, Compress { data: data.get_iter()?, selectors: selectors.get_iter()? }))
    }
}

iterator_type! {
    /// A slice of an iterable.
    ISLICE: Islice = "itertools.islice", Islice::next;
    /// Take the items up to `stop`, or from `start` to `stop` by `step`.
    fn __new__(
        class: &Type, iterable: &Value, start: &Value, stop?: &Value, step?: &Value, /, **keywords
    ) -> Ref<Islice> {
        const RANGE: &str = "must be None or an integer: 0 <= x <= sys.maxsize.";
        refuse_keywords(class, &ISLICE, keywords)?;
        let (start, stop) = if stop.is_some() { (Some(start), stop) } else { (None, Some(start)) };
        let Some(stop) = islice_argument(stop, usize::MAX) else {
            raise!(VALUE_ERROR, "Stop argument for islice() {RANGE}")
        };
        let Some(start) = islice_argument(start, 0) else { raise!(VALUE_ERROR, "Indices for islice() {RANGE}") };
        let Some(step @ 1..) = islice_argument(step, 1) else {
            raise!(VALUE_ERROR, "Step for islice() must be a positive integer or None.")
        };
        Ok(Ref::alloc_as(
            class,
            Islice { source: Source::of(iterable)?, taken: 0.into(), wanted: start.into(), stop, step },
        ))
    }
}
