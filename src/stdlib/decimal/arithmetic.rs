//! The operations whose exact result can be worked out, as the General Decimal Arithmetic specification defines them.

use super::digits;
use super::number::{Kind, Number};
use super::rounding::condition::*;
use super::rounding::{Operation, Rounding, Rules};
use crate::prelude::*;

/// Return the result for a NaN, if one of the operands is one.
macro_rules! pass_on_nans {
    ($operation:expr, $($operand:expr),+) => {
        if $($operand.is_nan())||+ {
            return $operation.propagate(&[$($operand),+]);
        }
    };
}

pub(super) use pass_on_nans;

/// A number that lies strictly between `coefficient` and the next, and so rounds as the true result does.
pub fn just_above(negative: bool, coefficient: &Int, exponent: i64) -> PyResult<Number> {
    Ok(Number::new(negative, (&(coefficient * 10)? + 1)?, exponent - 1))
}

impl Operation {
    pub fn plus(&self, number: &Number) -> PyResult<Number> {
        pass_on_nans!(self, number);
        self.fit(number.with_sign(number.negative && (!number.is_zero() || self.rounding == Rounding::Floor)))
    }

    pub fn minus(&self, number: &Number) -> PyResult<Number> {
        self.plus(&number.with_sign(number.negative == number.is_nan()))
    }

    pub fn abs(&self, number: &Number) -> PyResult<Number> {
        if number.negative { self.minus(number) } else { self.plus(number) }
    }

    #[inline]
    pub fn add(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.sum(left, right, right.negative)
    }

    #[inline]
    pub fn subtract(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.sum(left, right, !right.negative)
    }

    fn sum(&self, left: &Number, right: &Number, is_right_negative: bool) -> PyResult<Number> {
        if !left.is_finite() || !right.is_finite() {
            pass_on_nans!(self, left, right);
            return match (left.is_infinite(), right.is_infinite()) {
                (true, true) if left.negative != is_right_negative => self.invalid(),
                (true, _) => Ok(left.clone()),
                _ => Ok(Number::infinity(is_right_negative)),
            };
        }
        let (a, b, exponent) = match left.exponent - right.exponent {
            0 => (left.coefficient.clone(), right.coefficient.clone(), left.exponent),
            1.. => self.aligned(left, right)?,
            _ => self.aligned(right, left).map(|(b, a, exponent)| (a, b, exponent))?,
        };
        let (negative, coefficient) = match a.cmp(&b) {
            _ if left.negative == is_right_negative => (left.negative, (&a + &b)?),
            std::cmp::Ordering::Equal => (self.rounding == Rounding::Floor, Int::ZERO),
            std::cmp::Ordering::Greater => (left.negative, (&a - &b)?),
            std::cmp::Ordering::Less => (is_right_negative, (&b - &a)?),
        };
        self.fit(Number::new(negative, coefficient, exponent))
    }

    /// The coefficients for a common exponent, and that. If all of `low` lies far beyond the precision, something
    /// nearer that rounds alike stands in for it.
    fn aligned(&self, high: &Number, low: &Number) -> PyResult<(Int, Int, i64)> {
        if high.exponent - low.exponent > self.precision.min(64) && !high.is_zero() {
            let floor = high.exponent + (high.len()? - self.precision - 2).min(-1);
            if low.adjusted()? < floor {
                return Ok((high.aligned(floor)?, i64::from(!low.is_zero()).into(), floor));
            }
        }
        Ok((high.aligned(low.exponent)?, low.coefficient.clone(), low.exponent))
    }

    #[inline]
    fn product(&self, left: &Number, right: &Number) -> PyResult<Number> {
        let negative = left.negative != right.negative;
        if left.is_finite() && right.is_finite() {
            return Ok(Number::new(
                negative,
                (&left.coefficient * &right.coefficient)?,
                left.exponent + right.exponent,
            ));
        }
        pass_on_nans!(self, left, right);
        if left.is_zero() || right.is_zero() { self.invalid() } else { Ok(Number::infinity(negative)) }
    }

    #[inline]
    pub fn multiply(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.fit(self.product(left, right)?)
    }

    pub fn fma(&self, left: &Number, right: &Number, addend: &Number) -> PyResult<Number> {
        let product = self.product(left, right)?;
        if self.conditions.get() & INVALID_OPERATION != 0 { Ok(product) } else { self.add(&product, addend) }
    }

    fn by_zero(&self, dividend: &Number, negative: bool) -> PyResult<Number> {
        if dividend.is_zero() {
            return self.fail(DIVISION_UNDEFINED);
        }
        self.meet(DIVISION_BY_ZERO);
        Ok(Number::infinity(negative))
    }

    pub fn divide(&self, left: &Number, right: &Number) -> PyResult<Number> {
        pass_on_nans!(self, left, right);
        let negative = left.negative != right.negative;
        let ideal = left.exponent - right.exponent;
        match (left.kind, right.kind) {
            (Kind::Infinite, Kind::Infinite) => return self.invalid(),
            (Kind::Infinite, _) => return Ok(Number::infinity(negative)),
            (_, Kind::Infinite) => {
                self.meet(CLAMPED);
                return Ok(Number::new(negative, 0, self.tiny_exponent()));
            }
            _ if right.is_zero() => return self.by_zero(left, negative),
            _ if left.is_zero() => return self.fit(Number::new(negative, 0, ideal)),
            _ => {}
        }
        let quotient = |places| digits::quotient(&left.coefficient, places, &right.coefficient);
        let needed = (right.len()? - left.len()? + self.precision + 1).max(0);
        // A quotient that ends at all does so within as many places as the divisor has bits.
        let enough = right.coefficient.view().bit_length() as i64;
        let places = if needed > 2 * enough + 100 && quotient(enough)?.1 { enough } else { needed };
        let (whole, is_exact) = quotient(places)?;
        let whole = Number::new(negative, whole, ideal - places);
        if is_exact { self.fit(whole.reduced(ideal)?) } else { self.fit_just_above(whole) }
    }

    /// The whole quotient and the remainder of finite numbers, unless the quotient is too long. The divisor is not zero.
    fn whole_quotient(&self, left: &Number, right: &Number, to_nearest: bool) -> PyResult<Option<(Number, Number)>> {
        let exponent = left.exponent.min(right.exponent);
        let (mut quotient, mut rest) = (Int::ZERO, Int::ZERO);
        match left.adjusted()? - right.adjusted()? {
            _ if left.is_zero() => {}
            ..-1 => rest = left.aligned(exponent)?,
            gap if gap > self.precision => return Ok(None),
            _ => {
                let divisor = right.aligned(exponent)?;
                (quotient, rest) = left.aligned(exponent)?.div_mod(&divisor)?;
                if to_nearest && (&(&rest + &rest)? + i64::from(quotient.view().is_odd()))? > divisor {
                    (quotient, rest) = ((&quotient + 1)?, (&rest - &divisor)?);
                }
            }
        }
        let quotient = Number::new(left.negative != right.negative, quotient, 0);
        let rest = Number::new(left.negative != rest.is_negative(), rest.abs()?, exponent);
        Ok((quotient.len()? <= self.precision).then_some((quotient, rest)))
    }

    pub fn divide_int(&self, left: &Number, right: &Number) -> PyResult<Number> {
        let negative = left.negative != right.negative;
        if left.is_finite() && right.is_infinite() {
            return Ok(Number::new(negative, 0, 0));
        } else if !left.is_finite() || !right.is_finite() || right.is_zero() {
            return self.divide(left, right);
        }
        let whole = self.whole_quotient(left, right, false)?;
        whole.map_or_else(|| self.fail(DIVISION_IMPOSSIBLE), |(quotient, _)| self.fit(quotient))
    }

    fn rest(&self, left: &Number, right: &Number, to_nearest: bool) -> PyResult<Number> {
        pass_on_nans!(self, left, right);
        match () {
            () if left.is_infinite() => self.invalid(),
            () if right.is_infinite() => self.fit(left.clone()),
            () if right.is_zero() => self.fail(if left.is_zero() { DIVISION_UNDEFINED } else { INVALID_OPERATION }),
            () => {
                let whole = self.whole_quotient(left, right, to_nearest)?;
                whole.map_or_else(|| self.fail(DIVISION_IMPOSSIBLE), |(_, rest)| self.fit(rest))
            }
        }
    }

    pub fn remainder(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.rest(left, right, false)
    }

    pub fn remainder_near(&self, left: &Number, right: &Number) -> PyResult<Number> {
        self.rest(left, right, true)
    }

    pub fn divmod(&self, left: &Number, right: &Number) -> PyResult<(Number, Number)> {
        Ok((self.divide_int(left, right)?, self.remainder(left, right)?))
    }

    pub fn sqrt(&self, number: &Number) -> PyResult<Number> {
        pass_on_nans!(self, number);
        let ideal = number.exponent >> 1;
        match () {
            () if number.is_zero() => return self.fit(Number::new(number.negative, 0, ideal)),
            () if number.negative => return self.invalid(),
            () if number.is_infinite() => return Ok(number.clone()),
            () => {}
        }
        let square = number.aligned(2 * ideal)?;
        let root = square.sqrt()?;
        if (&root * &root)? == square {
            return self.fit_by(Rounding::HalfEven, Number::new(false, root, ideal));
        }
        let places = (self.precision + 1 - digits::count(&root)?).max(0);
        self.fit_by(
            Rounding::HalfEven,
            just_above(false, &digits::padded(&square, 2 * places)?.sqrt()?, ideal - places)?,
        )
    }

    pub fn quantize(&self, number: &Number, model: &Number) -> PyResult<Number> {
        self.quantize_by(self.rounding, number, model)
    }

    pub fn quantize_by(&self, rounding: Rounding, number: &Number, model: &Number) -> PyResult<Number> {
        if !number.is_finite() || !model.is_finite() {
            pass_on_nans!(self, number, model);
            return if number.kind == model.kind { Ok(number.clone()) } else { self.invalid() };
        } else if !(self.tiny_exponent()..=self.most_exponent).contains(&model.exponent) {
            return self.invalid();
        } else if number.is_zero() {
            return self.fit(Number { exponent: model.exponent, ..number.clone() });
        } else if number.adjusted()? - model.exponent >= self.precision {
            return self.invalid();
        }
        let (result, is_inexact) = number.rescaled(model.exponent, rounding)?;
        if result.len()? > self.precision || result.adjusted()? > self.most_exponent {
            return self.invalid();
        }
        self.meet(if model.exponent > number.exponent { ROUNDED } else { 0 } | if is_inexact { INEXACT } else { 0 });
        self.fit(result)
    }

    /// The nearest whole number. Only if `is_exact` is it a condition that this differs.
    pub fn integral(&self, rounding: Rounding, number: &Number, is_exact: bool) -> PyResult<Number> {
        pass_on_nans!(self, number);
        if number.exponent >= 0 {
            return Ok(number.clone());
        }
        let (result, is_inexact) = number.rescaled(0, rounding)?;
        if is_exact && !number.is_zero() {
            self.meet(if is_inexact { ROUNDED | INEXACT } else { ROUNDED });
        }
        Ok(result)
    }

    pub fn normalize(&self, number: &Number) -> PyResult<Number> {
        pass_on_nans!(self, number);
        match self.fit(number.clone())? {
            zero if zero.is_zero() => Ok(Number::new(zero.negative, 0, 0)),
            infinite if infinite.is_infinite() => Ok(infinite),
            finite => finite.reduced(if self.clamps { self.top_exponent() } else { self.most_exponent }),
        }
    }

    /// The nearest number that fits, below or above.
    fn neighbour(&self, number: &Number, downwards: bool) -> PyResult<Number> {
        pass_on_nans!(self, number);
        if number.is_infinite() {
            return if number.negative == downwards { Ok(number.clone()) } else { self.largest(number.negative) };
        }
        let rounding = if downwards { Rounding::Floor } else { Rounding::Ceiling };
        let quiet = Operation::under(Rules { rounding, ..**self });
        let rounded = quiet.fit(number.clone())?;
        let step = Number::new(downwards, 1, self.tiny_exponent() - 1);
        if quiet.conditions.get() & INEXACT != 0 { Ok(rounded) } else { quiet.add(number, &step) }
    }

    pub fn next_plus(&self, number: &Number) -> PyResult<Number> {
        self.neighbour(number, false)
    }

    pub fn next_minus(&self, number: &Number) -> PyResult<Number> {
        self.neighbour(number, true)
    }

    pub fn next_toward(&self, number: &Number, goal: &Number) -> PyResult<Number> {
        pass_on_nans!(self, number, goal);
        let order = number.compare(goal)?;
        if order.is_eq() {
            return Ok(number.with_sign(goal.negative));
        }
        let result = self.neighbour(number, order.is_gt())?;
        if result.is_infinite() {
            self.meet(OVERFLOW | INEXACT | ROUNDED);
        } else if result.adjusted()? < self.least_exponent {
            self.meet(UNDERFLOW | SUBNORMAL | INEXACT | ROUNDED | if result.is_zero() { CLAMPED } else { 0 });
        }
        Ok(result)
    }
}
