//! A decimal number, and what can be said of one with no context.

use std::cmp::Ordering;

use super::digits;
use crate::prelude::*;
use crate::types::int::{HASH_MODULUS, IntView, signed_hash};

/// In the order that `compare_total` gives them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Finite,
    Infinite,
    Signalling,
    Quiet,
}

/// `coefficient * 10 ** exponent`. A NaN's coefficient is its payload.
#[derive(Clone)]
pub struct Number {
    /// An exact int, and not negative.
    pub coefficient: Int,
    pub exponent: i64,
    pub negative: bool,
    pub kind: Kind,
}

impl Number {
    pub const NAN: Number = Number::special(Kind::Quiet, false);

    #[inline]
    pub fn new(negative: bool, coefficient: impl Into<Int>, exponent: i64) -> Number {
        Number { coefficient: coefficient.into(), exponent, negative, kind: Kind::Finite }
    }

    pub const fn special(kind: Kind, negative: bool) -> Number {
        Number { coefficient: Int::ZERO, exponent: 0, negative, kind }
    }

    pub const fn infinity(negative: bool) -> Number {
        Number::special(Kind::Infinite, negative)
    }

    pub fn whole(number: i64) -> Number {
        Number::new(number < 0, number.unsigned_abs(), 0)
    }

    #[inline]
    pub fn from_int(int: IntView) -> PyResult<Number> {
        Ok(Number::new(int.negative, int.abs().to_int()?, 0))
    }

    pub fn from_f64(number: f64) -> PyResult<Number> {
        if !number.is_finite() {
            return Ok(if number.is_nan() { Number::NAN } else { Number::infinity(number < 0.0) });
        }
        let (numerator, denominator) = crate::types::float::binary::integer_ratio(number.abs())?;
        let places = denominator.view().bit_length() as i64 - 1;
        Ok(Number::new(number.is_sign_negative(), (&numerator * &IntView::from(5).power(places.into())?)?, -places))
    }

    pub fn with_sign(&self, negative: bool) -> Number {
        Number { negative, ..self.clone() }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.kind == Kind::Finite
    }

    pub fn is_infinite(&self) -> bool {
        self.kind == Kind::Infinite
    }

    #[inline]
    pub fn is_nan(&self) -> bool {
        self.kind >= Kind::Signalling
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.is_finite() && self.coefficient.is_zero()
    }

    #[inline]
    pub fn len(&self) -> PyResult<i64> {
        digits::count(&self.coefficient)
    }

    /// The exponent of the first digit.
    #[inline]
    pub fn adjusted(&self) -> PyResult<i64> {
        Ok(self.exponent + self.len()? - 1)
    }

    /// The same finite value, with its exponent raised towards `ideal` for as long as only zeros are lost.
    pub fn reduced(&self, ideal: i64) -> PyResult<Number> {
        let (coefficient, dropped) = digits::without_zeros(&self.coefficient, ideal.saturating_sub(self.exponent))?;
        Ok(Number::new(self.negative, coefficient, self.exponent + dropped))
    }

    pub fn is_integer(&self) -> PyResult<bool> {
        Ok(self.is_finite() && (self.exponent >= 0 || digits::split(&self.coefficient, -self.exponent)?.1.is_zero()))
    }

    /// The coefficient for an exponent that is no larger than the number's own.
    #[inline]
    pub fn aligned(&self, exponent: i64) -> PyResult<Int> {
        digits::padded(&self.coefficient, self.exponent - exponent)
    }

    /// The magnitude of a finite number, less its fraction.
    pub fn truncated(&self) -> PyResult<Int> {
        if self.exponent >= 0 { self.aligned(0) } else { Ok(digits::split(&self.coefficient, -self.exponent)?.0) }
    }

    pub fn signed(&self, magnitude: Int) -> PyResult<Int> {
        if self.negative { -&magnitude } else { Ok(magnitude) }
    }

    /// Neither may be a NaN.
    #[inline]
    pub fn compare_magnitudes(&self, other: &Number) -> PyResult<Ordering> {
        if !self.is_finite() || !other.is_finite() {
            return Ok(self.kind.cmp(&other.kind));
        } else if self.exponent == other.exponent || self.is_zero() || other.is_zero() {
            return Ok(self.coefficient.cmp(&other.coefficient));
        }
        let exponent = self.exponent.min(other.exponent);
        match self.adjusted()?.cmp(&other.adjusted()?) {
            Ordering::Equal => Ok(self.aligned(exponent)?.cmp(&other.aligned(exponent)?)),
            unequal => Ok(unequal),
        }
    }

    /// Neither may be a NaN.
    #[inline]
    pub fn compare(&self, other: &Number) -> PyResult<Ordering> {
        match (self.negative && !self.is_zero(), other.negative && !other.is_zero()) {
            (false, false) => self.compare_magnitudes(other),
            (true, true) => other.compare_magnitudes(self),
            (left, right) => Ok(right.cmp(&left)),
        }
    }

    /// An order in which any two that are written differently differ.
    pub fn compare_total(&self, other: &Number) -> PyResult<Ordering> {
        let order = match self.is_nan() || other.is_nan() {
            _ if self.negative != other.negative => return Ok(other.negative.cmp(&self.negative)),
            true => (self.kind, &self.coefficient).cmp(&(other.kind, &other.coefficient)),
            false => self.compare_magnitudes(other)?.then(self.exponent.cmp(&other.exponent)),
        };
        Ok(if self.negative { order.reverse() } else { order })
    }

    /// The hash that an equal int, float or fraction has. The number is not a NaN.
    pub fn hash(&self) -> i64 {
        const TENTH: u64 = 2_075_258_708_292_324_556;
        if self.is_infinite() {
            return signed_hash(self.negative, 314_159);
        }
        let base = if self.exponent < 0 { TENTH } else { 10 };
        let scale = crate::bigint::mod_pow_digit(
            base,
            &[self.exponent.unsigned_abs()][..usize::from(self.exponent != 0)],
            HASH_MODULUS,
        );
        let residue = u128::from(scale) * self.coefficient.view().hash() as u128 % u128::from(HASH_MODULUS);
        signed_hash(self.negative, residue as u64)
    }
}
