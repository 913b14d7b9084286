//! `sum`, which keeps its total in machine numbers for as long as the items let it.

use crate::prelude::*;
use crate::types::complex;
use crate::types::dict::iterator::Part;
use crate::types::dict::view::ViewData;
use crate::types::float::FLOAT;
use crate::types::list::ListData;
use crate::types::tuple::TupleData;
use crate::types::{bytearray, bytes, int, str};

/// A sum of floats that carries what rounding has lost, after Neumaier.
#[derive(Clone, Copy)]
struct Compensated {
    rounded: f64,
    lost: f64,
}

impl Compensated {
    fn new(start: f64) -> Compensated {
        Compensated { rounded: start, lost: 0.0 }
    }

    #[inline]
    fn add(&mut self, term: f64) {
        let old = self.rounded;
        let new = self.rounded + term;
        self.lost += if old.abs() >= term.abs() { (old - new) + term } else { (term - new) + old };
        self.rounded = new;
    }

    fn total(self) -> f64 {
        // Adding nothing would lose the sign of a zero, and adding to an overflow would make a NaN.
        if self.lost != 0.0 && self.lost.is_finite() { self.rounded + self.lost } else { self.rounded }
    }
}

/// An exact float, or an int as one.
#[inline]
fn as_real(item: &Value) -> PyResult<Option<f64>> {
    match item.as_f64() {
        Some(number) => Ok((item.header().is_none() || item.ty().is(&FLOAT)).then_some(number)),
        None => Int::of(item).map(|int| int.view().to_f64()).transpose(),
    }
}

fn refuse_text(start: &Value) -> PyResult<()> {
    for (class, kind, prefix) in
        [(&str::STR, "strings", ""), (&bytes::BYTES, "bytes", "b"), (&bytearray::BYTEARRAY, "bytearray", "b")]
    {
        if start.is_a(class) {
            raise!(TYPE_ERROR, "sum() can't sum {kind} [use {prefix}''.join(seq) instead]");
        }
    }
    Ok(())
}

/// The sum of a list, a tuple or a dict's values, if all are pooled ints.
fn sum_of_words(iterable: &Value) -> Option<i128> {
    let add = |total: i128, item: &Value| Some(total + i128::from(item.as_pooled()?));
    if let Some(list) = iterable.exact::<ListData>() {
        return list.borrow().iter().try_fold(0, add);
    } else if let Some(tuple) = iterable.exact::<TupleData>() {
        return tuple.items().iter().try_fold(0, add);
    }
    let table = iterable.cast::<ViewData>().filter(|view| view.part == Part::Values)?.dict.table.borrow();
    table.entries().iter().filter(|entry| !entry.key.is_missing()).map(|entry| &entry.value).try_fold(0, add)
}

pub fn sum(iterable: &Value, total: Value) -> PyResult {
    if total.as_pooled() == Some(0)
        && let Some(words) = sum_of_words(iterable)
    {
        return Ok(words.into());
    }
    let items = iterable.iter()?;
    total.header().map(|_| refuse_text(&total)).transpose()?;
    sum_from(total, 0.0, None, items)
}

/// Go on with a sum. If the total is an int or a float, there may be a `first` item, and its rounding may have `lost`.
#[inline]
pub fn sum_from(mut total: Value, lost: f64, mut first: Option<Value>, mut items: crate::protocol::Iter) -> PyResult {
    let as_word = |item: &Value| item.as_pooled().or_else(|| item.as_bool().map(i64::from));
    while total.as_pooled().is_some() || total.ty().is(&int::INT) {
        // No loop lasts long enough to overflow this.
        let mut words = 0i128;
        let take = |item: &Value| as_word(item).map(|word| words += i128::from(word)).is_some();
        let other = if first.is_some() { first.take() } else { items.next_refused_by(take)? };
        if words != 0 {
            total = if total.as_pooled() == Some(0) { words.into() } else { add(total, &words.into())? };
        }
        let Some(other) = other else { return Ok(total) };
        total = add(total, &other)?;
    }
    if total.ty().is(&FLOAT) {
        let mut real = Compensated { rounded: total.to_f64()?, lost };
        total = loop {
            let take = |item: &Value| item.as_tagged_float().map(|term| real.add(term)).is_some();
            let other = if first.is_some() { first.take() } else { items.next_refused_by(take)? };
            let Some(item) = other else { return Ok(real.total().into()) };
            match as_real(&item)? {
                Some(term) => real.add(term),
                None => break add(real.total().into(), &item)?,
            }
        };
    }
    let as_complex = |item: &Value| item.exact::<complex::Complex>().map(|number| [number.re, number.im]);
    if let Some([mut real, mut imaginary]) = as_complex(&total).map(|parts| parts.map(Compensated::new)) {
        total = loop {
            let so_far = || complex::new(real.total(), imaginary.total());
            let Some(item) = items.try_next()? else { return Ok(so_far()) };
            if let Some([re, im]) = as_complex(&item) {
                real.add(re);
                imaginary.add(im);
            } else if let Some(term) = item.as_f64().map_or_else(|| as_real(&item), |term| Ok(Some(term)))? {
                real.add(term);
            } else {
                break add(so_far(), &item)?;
            }
        };
    }
    items.try_fold(total, |total, item| add(total, &item?))
}

fn add(mut total: Value, item: &Value) -> PyResult {
    if int::binary_in_place(BinaryOp::Add, &mut total, item) { Ok(total) } else { total.binary(BinaryOp::Add, item) }
}
