//! `count`, `cycle` and `repeat`.

use std::cell::Cell;

use super::{Next, Source};
use crate::prelude::*;
use crate::types::complex::COMPLEX;
use crate::types::object::refuse_keywords;
use crate::types::sequence::show_items;

pub struct Count {
    next: Field<Value>,
    step: Value,
}

pub struct Repeat {
    item: Value,
    remaining: Cell<Option<usize>>,
}

pub struct Cycle {
    source: Source,
    seen: List,
    index: Cell<usize>,
}

payload!(Count, COUNT, trace: next, step);
payload!(Repeat, REPEAT, trace: item);
payload!(Cycle, CYCLE, trace: source, seen);

py_type! {
    /// Evenly spaced numbers, without end.
    pub static COUNT: Count = "itertools.count" {
        flags: SUBCLASSABLE,
        methods: [COUNT_METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Ref<Count>| this.next(),
            repr: |this: &Ref<Count>| {
                let is_one = Int::of(&this.step).is_some_and(|step| step.is_one());
                show_call(this.ty(), this.next.get(), (!is_one).then(|| this.step.clone()))
            },
        },
    }

    /// One object, again and again.
    pub static REPEAT: Repeat = "itertools.repeat" {
        flags: SUBCLASSABLE | PLAIN_ITERATOR,
        methods: [REPEAT_METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Ref<Repeat>| this.next(),
            repr: |this: &Ref<Repeat>| show_call(this.ty(), this.item.clone(), this.remaining.get().map(Value::from)),
        },
    }
}

fn show_call(class: &Type, first: Value, second: Option<Value>) -> PyResult<Str> {
    show_items([&format!("{}(", class.name()), ")"], [first].into_iter().chain(second))
}

impl Count {
    fn next(&self) -> Next {
        let item = self.next.get();
        self.next.set(match (item.as_pooled(), self.step.as_pooled()) {
            (Some(item), Some(step)) => (item + step).into(),
            _ => item.binary(BinaryOp::Add, &self.step)?,
        });
        Ok(Some(item))
    }
}

impl Repeat {
    fn next(&self) -> Next {
        match self.remaining.get() {
            Some(0) => return Ok(None),
            remaining => self.remaining.set(remaining.map(|remaining| remaining - 1)),
        }
        Ok(Some(self.item.clone()))
    }
}

impl Cycle {
    fn next(&self) -> Next {
        if let Some(item) = self.source.next()? {
            return self.seen.push(item.clone()).map(|()| Some(item));
        }
        let index = self.index.get();
        self.index.set(if index + 1 < self.seen.len() { index + 1 } else { 0 });
        Ok(self.seen.get(index))
    }
}

methods! { static COUNT_METHODS;
    /// Count from `start` by `step`.
    fn __new__(class: &Type, start: Value = 0.into(), step: Value = 1.into()) -> Ref<Count> {
        let is_number = |value: &Value| {
            value.ty().slot(|slots| slots.index.or(slots.int).or(slots.float)).is_some() || value.is_a(&COMPLEX)
        };
        if !is_number(&start) || !is_number(&step) {
            raise!(TYPE_ERROR, "a number is required");
        }
        let start = start.as_bool().map_or(start, |truth| i64::from(truth).into());
        Ok(Ref::alloc_as(class, Count { next: Field::new(start), step }))
    }
}

methods! { static REPEAT_METHODS;
    /// Repeat an object `times` times, or without end.
    fn __new__(class: &Type, object: Value, times?: isize) -> Ref<Repeat> {
        Ok(Ref::alloc_as(class, Repeat { item: object, remaining: times.map(|times| times.max(0) as usize).into() }))
    }

    /// How many items are left.
    fn __length_hint__(this: &Ref<Repeat>) -> usize {
        this.remaining.get().ok_or_else(|| error!(TYPE_ERROR, "len() of unsized object"))
    }
}

iterator_type! {
    /// An iterable's items, and then the same again, without end.
    CYCLE: Cycle = "itertools.cycle", Cycle::next;
    /// Cycle through an iterable.
    fn __new__(class: &Type, iterable: &Value, /, **keywords) -> Ref<Cycle> {
        refuse_keywords(class, &CYCLE, keywords)?;
        Ok(Ref::alloc_as(class, Cycle { source: Source::of(iterable)?, seen: List::new(), index: 0.into() }))
    }
}
