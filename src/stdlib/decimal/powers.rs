//! Exponentials, logarithms and powers. Each is worked out to more and more digits, until its rounding is certain.

use super::arithmetic::{just_above, pass_on_nans};
use super::number::Number;
use super::rounding::condition::*;
use super::rounding::{LIMIT, Operation, Rounding, Rules};
use super::{digits, fixed};
use crate::prelude::*;

/// No logarithm has more digits before its point.
const WHOLE_DIGITS: i64 = 21;

/// How many zeros the logarithm of a number's magnitude has after its point, give or take one.
fn leading_zeros(number: &Number) -> PyResult<i64> {
    if !matches!(number.adjusted()?, -1 | 0) {
        return Ok(0);
    }
    Ok(-Operation::under(Rules::WIDEST).subtract(&number.with_sign(false), &Number::whole(1))?.adjusted()?)
}

impl Operation {
    /// A number that rounds as the true one does. `approximate` gives at least so many digits, of which the last may
    /// be off by two. A result that is still on the edge with `patience` more than the precision is taken to be exact.
    fn converge(&self, patience: i64, approximate: impl Fn(i64) -> PyResult<Number>) -> PyResult<Number> {
        let mut spare = 6;
        loop {
            let guess = approximate(self.precision + spare)?;
            let half = digits::padded(&5.into(), guess.len()? - self.precision - 1)?;
            let (_, beyond) = (&guess.coefficient + 3)?.div_mod(&half)?;
            if beyond > 6.into() {
                return Ok(guess);
            } else if spare > patience {
                return Ok(Number { coefficient: (&(&guess.coefficient + 3)? - &beyond)?, ..guess });
            }
            spare *= 2;
        }
    }

    /// What stands for a result that is too near to 1 for any digit to show it.
    fn next_to_one(&self, negative: bool, is_below: bool) -> PyResult<Number> {
        let places = self.precision + 1;
        just_above(negative, &(&digits::power_of_ten(places)? - i64::from(is_below))?, -places)
    }

    /// What stands for a result that is too large, or too small, for any context.
    fn out_of_range(negative: bool, is_small: bool) -> Number {
        Number::new(negative, 1, if is_small { -3 * LIMIT } else { 3 * LIMIT })
    }

    pub fn exp(&self, x: &Number) -> PyResult<Number> {
        pass_on_nans!(self, x);
        let result = match x.adjusted()? {
            _ if x.is_infinite() => return Ok(if x.negative { Number::whole(0) } else { x.clone() }),
            _ if x.is_zero() => return Ok(Number::whole(1)),
            WHOLE_DIGITS.. => Operation::out_of_range(false, x.negative),
            size if size < -self.precision - 2 => self.next_to_one(false, x.negative)?,
            _ => self.converge(i64::MAX, |places| {
                let bits = fixed::bits_for(places);
                fixed::exponential(&x.signed(fixed::scaled(&(&x.coefficient << bits)?, x.exponent)?)?, bits, places)
            })?,
        };
        self.fit_by(Rounding::HalfEven, result)
    }

    fn logarithm(&self, x: &Number, is_decimal: bool) -> PyResult<Number> {
        pass_on_nans!(self, x);
        match () {
            () if x.is_zero() => return Ok(Number::infinity(true)),
            () if x.negative => return self.invalid(),
            () if x.is_infinite() => return Ok(x.clone()),
            () => {}
        }
        let short = x.reduced(i64::MAX)?;
        if short.coefficient.is_one() && (is_decimal || short.exponent == 0) {
            return self.fit_by(Rounding::HalfEven, Number::whole(short.exponent));
        }
        let zeros = leading_zeros(&short)?;
        let result = self.converge(i64::MAX, |len| {
            let places = len + zeros + 2;
            let bits = fixed::bits_for(places);
            let mut logarithm = fixed::logarithm(&short, bits)?;
            if is_decimal {
                logarithm = (&(&logarithm << bits)? / &fixed::ln_10(bits)?)?;
            }
            Ok(Number::new(logarithm.is_negative(), fixed::to_decimal(&logarithm.abs()?, bits, places)?, -places))
        })?;
        self.fit_by(Rounding::HalfEven, result)
    }

    pub fn ln(&self, x: &Number) -> PyResult<Number> {
        self.logarithm(x, false)
    }

    pub fn log10(&self, x: &Number) -> PyResult<Number> {
        self.logarithm(x, true)
    }

    pub fn power(&self, base: &Number, exponent: &Number) -> PyResult<Number> {
        pass_on_nans!(self, base, exponent);
        let is_whole = exponent.is_integer()?;
        if exponent.is_zero() {
            return if base.is_zero() { self.invalid() } else { Ok(Number::whole(1)) };
        } else if base.negative && !is_whole && !base.is_zero() {
            return self.invalid();
        }
        let negative = base.negative && is_whole && exponent.exponent <= 0 && exponent.truncated()?.view().is_odd();
        let side = base.compare_magnitudes(&Number::whole(1))?;
        let shrinks = side.is_lt() != exponent.negative;
        if side.is_eq() && !is_whole {
            self.meet(INEXACT | ROUNDED);
            return self.fit(Number::whole(1).with_len(self.precision, self.rounding)?);
        } else if base.is_zero() || base.is_infinite() || exponent.is_infinite() {
            return Ok(if shrinks { Number::new(negative, 0, 0) } else { Number::infinity(negative) });
        }
        if is_whole && let Some(exact) = self.whole_power(&base.with_sign(negative), exponent)? {
            return Ok(exact);
        }
        // About the exponent of `exponent * ln(base)`, or up to `WHOLE_DIGITS` less.
        let size = exponent.adjusted()? - leading_zeros(base)?;
        let result = match size {
            _ if size > WHOLE_DIGITS => Operation::out_of_range(negative, shrinks),
            _ if size + WHOLE_DIGITS < -self.precision - 3 => self.next_to_one(negative, shrinks)?,
            _ => self.converge(self.precision + base.len()? + exponent.len()? + 3 * WHOLE_DIGITS, |places| {
                let bits = fixed::bits_for(places + exponent.adjusted()?.max(0) + 2);
                let product = (&fixed::logarithm(base, bits)? * &exponent.signed(exponent.coefficient.clone())?)?;
                Ok(fixed::exponential(&fixed::scaled(&product, exponent.exponent)?, bits, places)?.with_sign(negative))
            })?,
        };
        let result = self.fit(result)?;
        self.meet(INEXACT | ROUNDED | if self.conditions.get() & SUBNORMAL != 0 { UNDERFLOW } else { 0 });
        Ok(result)
    }

    /// A power by multiplying, if that is cheap or the result could be exact. The base has the result's sign.
    fn whole_power(&self, base: &Number, exponent: &Number) -> PyResult<Option<Number>> {
        const BEYOND: i64 = 3 * LIMIT;
        let short = base.reduced(i64::MAX)?;
        let times = if exponent.adjusted()? < 19 { exponent.truncated()?.to_i64() } else { None }.unwrap_or(i64::MAX);
        if digits::logarithm(&short.coefficient) * times as f64 > 2.4 * self.precision as f64 + 500.0 {
            return Ok(None);
        }
        let scale = short.exponent.saturating_mul(times).clamp(-BEYOND, BEYOND);
        let power = Number::new(base.negative, short.coefficient.view().power(times.into())?, scale);
        if exponent.negative {
            return self.divide(&Number::whole(1), &power).map(Some);
        }
        let zeros =
            (short.exponent - base.exponent).saturating_mul(times).min(self.precision + 1 - power.len()?).max(0);
        self.fit(Number::new(base.negative, power.aligned(scale - zeros)?, scale - zeros)).map(Some)
    }

    pub fn power_mod(&self, base: &Number, exponent: &Number, modulus: &Number) -> PyResult<Number> {
        pass_on_nans!(self, base, exponent, modulus);
        let are_whole = base.is_integer()? && exponent.is_integer()? && modulus.is_integer()?;
        let is_undefined = modulus.is_zero() || if exponent.is_zero() { base.is_zero() } else { exponent.negative };
        if !are_whole || is_undefined || modulus.adjusted()? >= self.precision {
            return self.invalid();
        }
        let (base, times, modulus) = (base.reduced(0)?, exponent.truncated()?, modulus.truncated()?);
        let raised = |base: &Int, times: &Int| base.view().power_mod(times.view(), modulus.view());
        let residue = (&base.coefficient * &raised(&10.into(), &base.exponent.max(0).into())?)?;
        self.fit(Number::new(base.negative && times.view().is_odd(), raised(&residue, &times)?, 0))
    }
}
