//! The two iterators over a range: one that counts in words, and one for the rest.

use std::cell::{Cell, RefCell};

use super::{Range, Words};
use crate::prelude::*;

#[repr(C)]
pub struct RangeIteratorData {
    pub next: Cell<i64>,
    pub step: i64,
    pub remaining: Cell<u64>,
}

payload!(RangeIteratorData, RANGE_ITERATOR);

pub struct LongRangeIteratorData(RefCell<Rest>);

/// The items that an iterator has left.
#[derive(Clone)]
pub struct Rest {
    pub next: Int,
    pub step: Int,
    pub len: Int,
}

payload!(LongRangeIteratorData, LONG_RANGE_ITERATOR);

py_type! {
    /// An iterator over a range whose items fit a machine word.
    pub static RANGE_ITERATOR: RangeIteratorData = "range_iterator" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: |this: &Ref<RangeIteratorData>| Ok(this.step().map(Value::from)) },
    }

    /// An iterator over a range of any size.
    static LONG_RANGE_ITERATOR: LongRangeIteratorData = "longrange_iterator" {
        methods: [METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Ref<LongRangeIteratorData>| {
                let mut rest = this.0.borrow_mut();
                let item = (!rest.len.is_zero()).then(|| Value::from(&rest.next));
                *rest = rest.after(&1.into())?;
                Ok(item)
            },
        },
    }
}

impl RangeIteratorData {
    #[inline(always)]
    pub fn new(words: Words) -> Ref<RangeIteratorData> {
        Ref::alloc(RangeIteratorData { next: words.start.into(), step: words.step, remaining: words.len.into() })
    }

    #[inline(always)]
    pub fn step(&self) -> Option<i64> {
        self.remaining.set(self.remaining.get().checked_sub(1)?);
        Some(self.next.replace(self.next.get().wrapping_add(self.step)))
    }
}

#[inline]
pub(super) fn over(start: &Int, step: &Int, len: &Int) -> Value {
    let rest = || Rest { next: start.clone(), step: step.clone(), len: len.clone() };
    match Words::of(start, step, len) {
        Some(words) => RangeIteratorData::new(words).into(),
        None => Ref::alloc(LongRangeIteratorData(rest().into())).into(),
    }
}

impl Rest {
    /// What is left after `count` more items, or after all there are.
    fn after(&self, count: &Int) -> PyResult<Rest> {
        let count = count.clone().clamp(Int::ZERO, self.len.clone());
        Ok(Rest { next: (&self.next + &(&count * &self.step)?)?, step: self.step.clone(), len: (&self.len - &count)? })
    }
}

/// A copy of the state of either iterator.
impl FromArg<'_> for Rest {
    fn from_arg(value: &Value) -> PyResult<Option<Rest>> {
        Ok(match value.cast::<RangeIteratorData>() {
            Some(it) => Some(Rest { next: it.next.get().into(), step: it.step.into(), len: it.remaining.get().into() }),
            None => value.cast::<LongRangeIteratorData>().map(|long| long.0.borrow().clone()),
        })
    }
}

methods! { static METHODS;
    /// How many items are left.
    fn __length_hint__(rest: Rest) -> Int { Ok(rest.len) }

    /// How to make a copy of the iterator.
    fn __reduce__(rest: Rest) -> Value {
        let range = Range::between(rest.next.clone(), rest.after(&rest.len)?.next, rest.step)?;
        Ok((crate::upcalls::builtin(name!("iter"))?, Tuple::from([range.into()]), ()).into())
    }

    /// Skip some items.
    fn __setstate__(this: &Value, count: Int, /) {
        let rest = crate::object::convert_receiver::<Rest>(this)?.after(&count)?;
        if let Some(words) = this.cast::<RangeIteratorData>() {
            words.next.set(rest.next.to_i64().unwrap_or_default());
            words.remaining.set(rest.len.view().digit().unwrap_or_default());
        } else if let Some(long) = this.cast::<LongRangeIteratorData>() {
            long.0.replace(rest);
        }
        Ok(())
    }
}
