//! `range`: an arithmetic progression of ints of any size. Nothing here walks one to answer a question about it.

mod iterator;

#[cfg(feature = "jit")]
pub use iterator::RANGE_ITERATOR;
pub use iterator::{RangeIteratorData, Rest};

use super::boolean::BOOL;
use super::int::INT;
use super::slice::{Slice, SliceData};
use crate::prelude::*;

/// All four are exact ints, and `step` is not zero.
pub struct RangeData {
    pub start: Int,
    pub stop: Int,
    pub step: Int,
    len: Int,
}

pub type Range = Ref<RangeData>;

payload!(RangeData, RANGE);

py_type! {
    /// The ints from start up to but not including stop, step apart: range(stop) or range(start, stop, step=1).
    pub static RANGE: RangeData = "range" {
        flags: SEQUENCE,
        methods: [METHODS],
        slots: {
            repr: repr,
            hash: |this: &Range| Value::from(this.essence()).hash(),
            compare: |this: &Range, other: &Value, op: Comparison| match other.cast::<RangeData>() {
                Some(other) => op.by_equality(|| Ok(this.essence() == other.essence())),
                None => Ok(Value::NOT_IMPLEMENTED),
            },
            truth: |this: &Range| Ok(!this.len.is_zero()),
            len: |this: &Range| Ok(this.len.as_value().to_isize()? as usize),
            get_item: get_item,
            contains: |this: &Range, item| Ok(this.position(item)?.is_some()),
            iter: |this: &Range| Ok(iterator::over(&this.start, &this.step, &this.len)),
        },
    }
}

/// A progression whose items all fit 64 bits.
#[derive(Clone, Copy)]
pub struct Words {
    pub start: i64,
    pub step: i64,
    pub len: u64,
}

impl Words {
    /// `step` is not zero.
    #[inline(always)]
    pub fn between(start: i64, stop: i64, step: i64) -> Words {
        let span = if (step > 0) == (start < stop) { start.abs_diff(stop) } else { 0 };
        Words { start, step, len: if step.unsigned_abs() == 1 { span } else { span.div_ceil(step.unsigned_abs()) } }
    }

    #[inline]
    fn of(start: &Int, step: &Int, len: &Int) -> Option<Words> {
        let start = start.to_i64()?;
        let step = step.to_i64()?;
        let len = len.to_i64()?;
        i64::try_from(i128::from(start) + i128::from(step) * i128::from(len)).ok()?;
        Some(Words { start, step, len: len as u64 })
    }
}

impl Range {
    /// What `range(*args)` gives.
    #[inline]
    pub fn new(args: &[Value]) -> PyResult<Range> {
        let int = |value: &Value| value.to_index()?.exact();
        let (start, stop, step) = match args {
            [] => raise!(TYPE_ERROR, "range expected at least 1 argument, got 0"),
            [stop] => (Int::ZERO, int(stop)?, 1.into()),
            [start, stop] => (int(start)?, int(stop)?, 1.into()),
            [start, stop, step] => (int(start)?, int(stop)?, int(step)?),
            _ => raise!(TYPE_ERROR, "range expected at most 3 arguments, got {}", args.len()),
        };
        if step.is_zero() {
            raise!(VALUE_ERROR, "range() arg 3 must not be zero");
        }
        Range::between(start, stop, step)
    }

    #[inline]
    fn between(start: Int, stop: Int, step: Int) -> PyResult<Range> {
        let len = match (start.to_i64(), stop.to_i64(), step.to_i64()) {
            (Some(start), Some(stop), Some(step)) => Words::between(start, stop, step).len.into(),
            _ => (-&(&(&start - &stop)? / &step)?)?.max(Int::ZERO),
        };
        Ok(Range::alloc(RangeData { start, stop, step, len }))
    }

    #[inline]
    pub fn words(&self) -> Option<Words> {
        Words::of(&self.start, &self.step, &self.len)
    }

    /// The item that would be at `index`, within the range or not.
    fn at(&self, index: &Int) -> PyResult<Int> {
        match (self.start.to_i64(), index.to_i64(), self.step.to_i64()) {
            (Some(start), Some(index), Some(step)) => {
                Ok((i128::from(start) + i128::from(index) * i128::from(step)).into())
            }
            _ => &self.start + &(index * &self.step)?,
        }
    }

    /// What two ranges with the same items have in common.
    fn essence(&self) -> (Int, Option<Int>, Option<Int>) {
        let has_start = !self.len.is_zero();
        let has_step = !self.len.is_zero() && !self.len.is_one();
        (self.len.clone(), has_start.then(|| self.start.clone()), has_step.then(|| self.step.clone()))
    }

    /// The index of the first item that equals `item`.
    fn position(&self, item: &Value) -> PyResult<Option<Int>> {
        let Some(int) = as_exact_int(item) else { return self.matches(item)?.next().transpose() };
        let (index, remainder) = (&int - &self.start)?.div_mod(&self.step)?;
        Ok((remainder.is_zero() && !index.is_negative() && index < self.len).then_some(index))
    }

    /// The indices of the items that equal `item`, asking it about each.
    fn matches(&self, item: &Value) -> PyResult<impl Iterator<Item = PyResult<Int>>> {
        let tested = self.as_value().iter()?.map(|candidate| candidate?.equals(item)).enumerate();
        Ok(tested.filter_map(|(index, equal)| equal.map(|equal| equal.then(|| index.into())).transpose()))
    }
}

/// An int whose `==` is known to be int's own.
fn as_exact_int(value: &Value) -> Option<Int> {
    Int::of(value).filter(|_| value.ty().is(&INT) || value.ty().is(&BOOL))
}

fn repr(this: &Range) -> PyResult<Str> {
    let start = this.start.as_value().repr()?;
    let stop = this.stop.as_value().repr()?;
    let step = if this.step.is_one() { String::new() } else { format!(", {}", this.step.as_value().repr()?) };
    Ok(format!("range({start}, {stop}{step})").into())
}

fn get_item(this: &Range, key: &Value) -> PyResult {
    if let Some(slice) = key.cast::<SliceData>() {
        let (start, stop, step) = slice_indices(slice, &this.len)?;
        return Ok(Range::between(this.at(&start)?, this.at(&stop)?, (&step * &this.step)?)?.into());
    } else if !key.has_index() {
        raise!(TYPE_ERROR, "range indices must be integers or slices, not {}", key.type_name());
    }
    let index = key.to_index()?;
    let index = if index.is_negative() { (&index + &this.len)? } else { index };
    if index.is_negative() || index >= this.len {
        raise!(INDEX_ERROR, "range object index out of range");
    }
    this.at(&index).map(Value::from)
}

/// A slice's start, stop and step, fitted to a length of any size.
pub fn slice_indices(slice: &Slice, len: &Int) -> PyResult<(Int, Int, Int)> {
    let given = |bound: &Value| match bound.is_none() {
        true => Ok(None),
        false if bound.has_index() => bound.to_index()?.exact().map(Some),
        false => raise!(TYPE_ERROR, "slice indices must be integers or None or have an __index__ method"),
    };
    let step = given(&slice.step)?.unwrap_or(1.into());
    if step.is_zero() {
        raise!(VALUE_ERROR, "slice step cannot be zero");
    }
    let lowest = Int::from(-i64::from(step.is_negative()));
    let highest = (len + &lowest)?;
    let fit = |bound: &Value, default: &Int| match given(bound)? {
        None => PyResult::Ok(default.clone()),
        Some(bound) if bound.is_negative() => Ok((&bound + len)?.max(lowest.clone())),
        Some(bound) => Ok(bound.min(highest.clone())),
    };
    let (first, last) = if step.is_negative() { (&highest, &lowest) } else { (&lowest, &highest) };
    Ok((fit(&slice.start, first)?, fit(&slice.stop, last)?, step))
}

methods! { static METHODS;
    /// Make a range.
    fn __new__(_class: &Type, *args) -> Range { Range::new(args) }

    /// How many items equal the value.
    fn count(this: &Range, value: &Value, /) -> usize {
        match as_exact_int(value) {
            Some(_) => Ok(this.position(value)?.is_some().into()),
            None => this.matches(value)?.try_fold(0, |count, found| found.map(|_| count + 1)),
        }
    }

    /// The position of the value, or a ValueError if it is not there.
    fn index(this: &Range, value: &Value, /) -> Int {
        let kind = if as_exact_int(value).is_some() { "range" } else { "sequence" };
        this.position(value)?.ok_or_else(|| error!(VALUE_ERROR, "{kind}.index(x): x not in {kind}"))
    }

    /// An iterator from the last item to the first.
    fn __reversed__(this: &Range) -> Value {
        Ok(iterator::over(&this.at(&(&this.len - 1)?)?, &(-&this.step)?, &this.len))
    }

    /// How to make a copy.
    fn __reduce__(this: &Range) -> Value { Ok((this.ty(), (&this.start, &this.stop, &this.step)).into()) }

    /// The first item, if there is any.
    @getter fn start(this: &Range) -> Int { Ok(this.start.clone()) }

    /// The bound that the items stop short of.
    @getter fn stop(this: &Range) -> Int { Ok(this.stop.clone()) }

    /// The difference between one item and the next.
    @getter fn step(this: &Range) -> Int { Ok(this.step.clone()) }
}
