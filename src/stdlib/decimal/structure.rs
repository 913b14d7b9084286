//! The operations that compare numbers, or treat them as rows of digits.

use std::cmp::Ordering;

use super::arithmetic::pass_on_nans;
use super::digits;
use super::number::{Kind, Number};
use super::rounding::Operation;
use super::rounding::condition::*;
use crate::object::buffer::filled_with;
use crate::prelude::*;
use crate::types::int::Room;

/// The value of an integer whose exponent is zero, if it lies within `bound` of zero.
fn small(number: &Number, bound: i64) -> Option<i64> {
    let magnitude =
        number.coefficient.to_i64().filter(|&it| number.is_finite() && number.exponent == 0 && it <= bound)?;
    Some(if number.negative { -magnitude } else { magnitude })
}

impl Operation {
    pub fn compare(&self, left: &Number, right: &Number) -> PyResult<Number> {
        pass_on_nans!(self, left, right);
        Ok(Number::whole(left.compare(right)? as i64))
    }

    pub fn compare_signal(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.meet(if left.is_nan() || right.is_nan() { INVALID_OPERATION } else { 0 });
        self.compare(left, right)
    }

    pub fn compare_total(&self, left: &Number, right: &Number) -> PyResult<Number> {
        Ok(Number::whole(left.compare_total(right)? as i64))
    }

    pub fn compare_total_mag(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.compare_total(&left.with_sign(false), &right.with_sign(false))
    }

    /// The operand that stands to the other as `wanted`. A quiet NaN gives way to a number.
    pub fn extreme(&self, left: &Number, right: &Number, wanted: Ordering, by_magnitude: bool) -> PyResult<Number> {
        let is_left = match (left.kind, right.kind) {
            (Kind::Quiet, _) if !right.is_nan() => false,
            (_, Kind::Quiet) if !left.is_nan() => true,
            _ => {
                pass_on_nans!(self, left, right);
                let order = if by_magnitude { left.compare_magnitudes(right) } else { left.compare(right) }?;
                order.then(left.compare_total(right)?) == wanted
            }
        };
        self.fit(if is_left { left } else { right }.clone())
    }

    pub fn number_class(&self, number: &Number) -> PyResult<String> {
        let class = match number.kind {
            Kind::Quiet => return Ok("NaN".into()),
            Kind::Signalling => return Ok("sNaN".into()),
            Kind::Infinite => "Infinity",
            Kind::Finite if number.is_zero() => "Zero",
            Kind::Finite if self.is_subnormal(number)? => "Subnormal",
            Kind::Finite => "Normal",
        };
        Ok(format!("{}{class}", if number.negative { '-' } else { '+' }))
    }

    pub fn logb(&self, number: &Number) -> PyResult<Number> {
        pass_on_nans!(self, number);
        self.meet(if number.is_zero() { DIVISION_BY_ZERO } else { 0 });
        match number.is_infinite() || number.is_zero() {
            true => Ok(Number::infinity(number.is_zero())),
            false => self.fit(Number::whole(number.adjusted()?)),
        }
    }

    pub fn scaleb(&self, number: &Number, scale: &Number) -> PyResult<Number> {
        pass_on_nans!(self, number, scale);
        match small(scale, 2 * (self.most_exponent + self.precision)) {
            None => self.invalid(),
            Some(_) if number.is_infinite() => Ok(number.clone()),
            Some(scale) => self.fit(Number { exponent: number.exponent + scale, ..number.clone() }),
        }
    }

    /// Move the digits to the left, within the precision. If `wraps`, those that fall off come in at the other end.
    pub fn shift(&self, number: &Number, places: &Number, wraps: bool) -> PyResult<Number> {
        pass_on_nans!(self, number, places);
        let Some(places) = small(places, self.precision) else { return self.invalid() };
        let leftwards = if places < 0 { self.precision + places } else { places };
        let (_, within) = digits::split(&number.coefficient, self.precision)?;
        let (high, low) = digits::split(&within, self.precision - leftwards)?;
        let coefficient = match places {
            _ if wraps => (&digits::padded(&low, leftwards)? + &high)?,
            ..0 => high,
            _ => digits::padded(&low, leftwards)?,
        };
        Ok(Number { coefficient, ..number.clone() })
    }

    /// Combine numbers whose digits are all 0 or 1, digit by digit.
    pub fn logical(&self, left: &Number, right: &Number, combine: fn(bool, bool) -> bool) -> PyResult<Number> {
        let (mut left_room, mut right_room) = (Room::new(), Room::new());
        let rows = [left_room.decimal(left.coefficient.view())?, right_room.decimal(right.coefficient.view())?];
        let is_plain = |number: &Number| number.is_finite() && !number.negative && number.exponent == 0;
        if !is_plain(left) || !is_plain(right) || rows.into_iter().flatten().any(|&digit| digit > b'1') {
            return self.invalid();
        }
        let longest = if combine(false, false) { usize::MAX } else { rows[0].len().max(rows[1].len()) };
        let len = longest.min(self.precision as usize);
        let is_set = |row: &[u8], index: usize| (row.len() + index).checked_sub(len).is_some_and(|at| row[at] == b'1');
        let result =
            filled_with(len, |index| b'0' + u8::from(combine(is_set(rows[0], index), is_set(rows[1], index))))?;
        Ok(Number::new(false, digits::parse(&result)?, 0))
    }
}
