//! The rules that one operation runs under, the conditions that it meets, and the rounding of its result.

use std::cell::Cell;
use std::ops::Deref;

use super::digits;
use super::number::{Kind, Number};
use super::shorten::{Lost, rounded};
use crate::bigint::{self, Digit};
use crate::prelude::*;

/// The conditions, as bits. `_decimal.py` has the exception for each.
pub mod condition {
    pub const CLAMPED: u32 = 1;
    pub const CONVERSION_SYNTAX: u32 = 1 << 1;
    pub const DIVISION_BY_ZERO: u32 = 1 << 2;
    pub const DIVISION_IMPOSSIBLE: u32 = 1 << 3;
    pub const DIVISION_UNDEFINED: u32 = 1 << 4;
    pub const INEXACT: u32 = 1 << 5;
    pub const INVALID_OPERATION: u32 = 1 << 6;
    pub const FLOAT_OPERATION: u32 = 1 << 7;
    pub const OVERFLOW: u32 = 1 << 8;
    pub const ROUNDED: u32 = 1 << 9;
    pub const SUBNORMAL: u32 = 1 << 10;
    pub const UNDERFLOW: u32 = 1 << 11;
}

use condition::*;

/// The bound on the precision, and on the exponent of a number's first digit.
pub const LIMIT: i64 = 999_999_999_999_999_999;

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    /// Away from zero only if the last digit would be 0 or 5.
    ZeroFiveUp,
}

pub const ROUNDINGS: [(Rounding, &str); 8] = [
    (Rounding::Up, "ROUND_UP"),
    (Rounding::Down, "ROUND_DOWN"),
    (Rounding::Ceiling, "ROUND_CEILING"),
    (Rounding::Floor, "ROUND_FLOOR"),
    (Rounding::HalfUp, "ROUND_HALF_UP"),
    (Rounding::HalfDown, "ROUND_HALF_DOWN"),
    (Rounding::HalfEven, "ROUND_HALF_EVEN"),
    (Rounding::ZeroFiveUp, "ROUND_05UP"),
];

impl FromArg<'_> for Rounding {
    fn from_arg(value: &Value) -> PyResult<Option<Rounding>> {
        match ROUNDINGS.iter().find(|(_, name)| value.cast().is_some_and(|given: &Str| given == *name)) {
            Some(&(rounding, _)) => Ok(Some(rounding)),
            None => raise!(
                TYPE_ERROR,
                "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n   \
                 ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]"
            ),
        }
    }
}

impl Number {
    /// A finite number with another exponent and any number of digits, and whether its value has changed.
    pub fn rescaled(&self, exponent: i64, rounding: Rounding) -> PyResult<(Number, bool)> {
        if exponent <= self.exponent {
            return Ok((Number::new(self.negative, self.aligned(exponent)?, exponent), false));
        }
        self.shortened(exponent, rounding, false)
    }

    /// The same for a higher exponent. With `has_more`, the true value lies between this and the next number.
    #[inline]
    fn shortened(&self, exponent: i64, rounding: Rounding, has_more: bool) -> PyResult<(Number, bool)> {
        let goes_up = |kept: &[Digit], lost| match rounding {
            _ if lost == Lost::Nothing => false,
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !self.negative,
            Rounding::Floor => self.negative,
            Rounding::HalfUp => lost >= Lost::Half,
            Rounding::HalfDown => lost > Lost::Half,
            Rounding::HalfEven => lost > Lost::Half || lost == Lost::Half && kept[0] % 2 == 1,
            Rounding::ZeroFiveUp => bigint::rem_digit(kept, 5) == 0,
        };
        let (kept, is_inexact) = rounded(&self.coefficient, exponent - self.exponent, has_more, goes_up)?;
        Ok((Number::new(self.negative, kept, exponent), is_inexact))
    }

    /// The same for a number of digits.
    pub fn with_len(&self, len: i64, rounding: Rounding) -> PyResult<Number> {
        let (rounded, _) = self.rescaled(self.adjusted()?.saturating_sub(len - 1), rounding)?;
        if rounded.len()? > len { rounded.reduced(rounded.exponent + 1) } else { Ok(rounded) }
    }
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub precision: i64,
    pub least_exponent: i64,
    pub most_exponent: i64,
    pub rounding: Rounding,
    /// Exponents stay so low that a coefficient of full length would fit.
    pub clamps: bool,
    pub has_capitals: bool,
}

impl Rules {
    pub const WIDEST: Rules = Rules {
        precision: LIMIT,
        least_exponent: -LIMIT,
        most_exponent: LIMIT,
        rounding: Rounding::HalfEven,
        clamps: false,
        has_capitals: true,
    };

    /// The exponent of the last digit of the smallest number.
    #[inline]
    pub fn tiny_exponent(&self) -> i64 {
        self.least_exponent - self.precision + 1
    }

    /// The exponent of the last digit of the largest number.
    #[inline]
    pub fn top_exponent(&self) -> i64 {
        self.most_exponent - self.precision + 1
    }

    pub fn largest(&self, negative: bool) -> PyResult<Number> {
        Ok(Number::new(negative, (&digits::power_of_ten(self.precision)? - 1)?, self.top_exponent()))
    }

    pub fn is_subnormal(&self, number: &Number) -> PyResult<bool> {
        Ok(number.is_finite() && !number.is_zero() && number.adjusted()? < self.least_exponent)
    }
}

/// One operation: its rules, and the conditions that it has met.
pub struct Operation {
    rules: Rules,
    pub conditions: Cell<u32>,
}

impl Deref for Operation {
    type Target = Rules;

    fn deref(&self) -> &Rules {
        &self.rules
    }
}

impl Operation {
    #[inline]
    pub fn under(rules: Rules) -> Operation {
        Operation { rules, conditions: Cell::new(0) }
    }

    #[inline]
    pub fn meet(&self, conditions: u32) {
        self.conditions.update(|met| met | conditions);
    }

    pub fn fail(&self, condition: u32) -> PyResult<Number> {
        self.meet(condition);
        Ok(Number::NAN)
    }

    pub fn invalid(&self) -> PyResult<Number> {
        self.fail(INVALID_OPERATION)
    }

    /// The result for operands of which at least one is a NaN.
    #[cold]
    pub fn propagate(&self, operands: &[&Number]) -> PyResult<Number> {
        let first = |kind| operands.iter().find(|operand| operand.kind == kind);
        let signalling = first(Kind::Signalling).inspect(|_| self.meet(INVALID_OPERATION));
        let nan = signalling.or(first(Kind::Quiet)).map_or(Number::NAN, |&nan| nan.clone());
        self.fit(Number { kind: Kind::Quiet, ..nan })
    }

    /// Make a number fit the rules.
    #[inline]
    pub fn fit(&self, number: Number) -> PyResult<Number> {
        let len = number.len()?;
        let is_in_range = (self.least_exponent..=self.top_exponent()).contains(&number.exponent);
        if len <= self.precision && is_in_range && number.is_finite() {
            Ok(number)
        } else {
            self.adapt(number, len, false)
        }
    }

    /// The same for a value that lies between a number of more digits than the precision and the next.
    #[inline]
    pub fn fit_just_above(&self, number: Number) -> PyResult<Number> {
        let len = number.len()?;
        self.adapt(number, len, true)
    }

    fn adapt(&self, number: Number, len: i64, has_more: bool) -> PyResult<Number> {
        let highest = if self.clamps { self.top_exponent() } else { self.most_exponent };
        if !number.is_finite() {
            let (_, payload) = digits::split(&number.coefficient, self.precision - i64::from(self.clamps))?;
            return Ok(Number { coefficient: payload, ..number });
        } else if number.is_zero() {
            let exponent = number.exponent.clamp(self.tiny_exponent(), highest);
            self.meet(if exponent == number.exponent { 0 } else { CLAMPED });
            return Ok(Number { exponent, ..number });
        }
        let adjusted = number.exponent + len - 1;
        let is_subnormal = adjusted < self.least_exponent;
        let lowest = adjusted.max(self.least_exponent) - self.precision + 1;
        self.meet(if is_subnormal { SUBNORMAL } else { 0 });
        if adjusted > self.most_exponent {
            return self.overflow(number.negative);
        } else if number.exponent > highest {
            self.meet(CLAMPED);
            return Ok(Number::new(number.negative, number.aligned(highest)?, highest));
        } else if number.exponent >= lowest {
            return Ok(number);
        }
        let (mut rounded, is_inexact) = number.shortened(lowest, self.rounding, has_more)?;
        if rounded.len()? > self.precision {
            rounded = rounded.reduced(lowest + 1)?;
        }
        self.meet(ROUNDED | if rounded.is_zero() { CLAMPED } else { 0 });
        self.meet(if is_inexact { INEXACT | if is_subnormal { UNDERFLOW } else { 0 } } else { 0 });
        if rounded.exponent > self.top_exponent() { self.overflow(number.negative) } else { Ok(rounded) }
    }

    fn overflow(&self, negative: bool) -> PyResult<Number> {
        self.meet(OVERFLOW | INEXACT | ROUNDED);
        match (self.rounding, negative) {
            (Rounding::Down | Rounding::ZeroFiveUp, _) | (Rounding::Ceiling, true) | (Rounding::Floor, false) => {
                self.largest(negative)
            }
            _ => Ok(Number::infinity(negative)),
        }
    }

    /// The same, with another way of rounding.
    pub fn fit_by(&self, rounding: Rounding, number: Number) -> PyResult<Number> {
        let other = Operation::under(Rules { rounding, ..self.rules });
        other.fit(number).inspect(|_| self.meet(other.conditions.get()))
    }
}
