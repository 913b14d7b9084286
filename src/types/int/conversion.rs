//! Ints to and from floats and bytes. Whatever becomes a float is rounded once, to nearest and then to even.

use std::cmp::Ordering;

use super::bitwise::{shift_left, write_twos_complement};
use super::{Int, IntView, division_by_zero};
use crate::bigint::{self, Scratch};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::float::binary::{decompose, scaled};

/// Every int up to this is a float too.
const EXACT_IN_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;

impl IntView<'_> {
    /// The top 64 bits of the magnitude and how many lie below. The lowest is set if any of those is, which is all
    /// that rounding needs to know of them.
    pub fn leading_bits(self) -> (u64, i64) {
        let dropped = self.bit_length().saturating_sub(64);
        let is_inexact = bigint::trailing_zeros(self.digits()) < dropped;
        (bigint::bits_at(self.digits(), dropped) | u64::from(is_inexact), dropped as i64)
    }

    #[inline]
    fn with_sign(self, magnitude: f64) -> f64 {
        if self.negative { -magnitude } else { magnitude }
    }

    /// The nearest float, which may be infinite.
    #[inline]
    pub fn nearest_f64(self) -> f64 {
        self.with_sign(match self.digit() {
            Some(digit) => digit as f64,
            None => {
                let (bits, exponent) = self.leading_bits();
                scaled(bits, exponent)
            }
        })
    }

    #[inline]
    pub fn to_f64(self) -> PyResult<f64> {
        let number = self.nearest_f64();
        if number.is_finite() { Ok(number) } else { raise!(OVERFLOW_ERROR, "int too large to convert to float") }
    }

    /// The exact order of this int and a float; `None` for a NaN.
    #[inline]
    pub fn compare_f64(self, number: f64) -> Option<Ordering> {
        // Rounding keeps order, so only a tie needs a closer look.
        match self.nearest_f64().partial_cmp(&number)? {
            Ordering::Equal if number.is_infinite() => 0.0.partial_cmp(&number),
            Ordering::Equal if number.abs() >= EXACT_IN_FLOAT as f64 => {
                Some(self.compare(Int::from_f64(number).ok()?.view()))
            }
            order => Some(order),
        }
    }

    pub fn to_bytes(self, len: usize, is_little: bool, signed: bool) -> PyResult<Bytes> {
        if self.negative && !signed {
            raise!(OVERFLOW_ERROR, "can't convert negative int to unsigned");
        }
        let is_lowest_of_its_size = self.negative && bigint::trailing_zeros(self.digits()) + 1 == self.bit_length();
        let needs_sign_bit = signed && !self.is_zero() && !is_lowest_of_its_size;
        if (self.bit_length() + u64::from(needs_sign_bit)).div_ceil(8) > len as u64 {
            raise!(OVERFLOW_ERROR, "int too big to convert");
        }
        let mut scratch = Scratch::default();
        let digits = scratch.take(len.div_ceil(8))?;
        write_twos_complement(digits, self);
        Bytes::alloc_with(&crate::types::bytes::BYTES, Default::default(), len, |index| {
            let place = if is_little { index } else { len - 1 - index };
            digits[place / 8].to_le_bytes()[place % 8]
        })
    }
}

impl Int {
    /// The whole part of a float.
    #[inline]
    pub fn from_f64(number: f64) -> PyResult<Int> {
        if number.abs() < i64::MAX as f64 {
            return Ok(Int::from(number as i64));
        } else if number.is_nan() {
            raise!(VALUE_ERROR, "cannot convert float NaN to integer");
        } else if number.is_infinite() {
            raise!(OVERFLOW_ERROR, "cannot convert float infinity to integer");
        }
        let (mantissa, exponent) = decompose(number);
        shift_left(IntView { negative: number < 0.0, low: mantissa, block: &[] }, exponent.into())
    }

    pub fn from_bytes(bytes: &[u8], is_little: bool, signed: bool) -> PyResult<Int> {
        let top = if is_little { bytes.last() } else { bytes.first() };
        let negative = signed && top.is_some_and(|top| top & 0x80 != 0);
        let sign = if negative { u64::MAX } else { 0 };
        let little = bytes.chunks(8);
        let append = |digit: u64, &byte: &u8| digit << 8 | u64::from(byte);
        Int::build(negative, bytes.len().div_ceil(8), |digits| {
            for ((digit, little), big) in digits.iter_mut().zip(little).zip(bytes.rchunks(8)) {
                *digit = if is_little { little.iter().rfold(sign, append) } else { big.iter().fold(sign, append) };
            }
            if negative {
                bigint::negate(digits);
            }
            Ok(())
        })
    }

    /// `self / divisor` as a float.
    pub fn true_div(&self, divisor: &Int) -> PyResult<f64> {
        true_div(self.view(), divisor.view())
    }
}

#[inline]
pub(super) fn true_div(a: IntView, b: IntView) -> PyResult<f64> {
    let magnitude = match (a.digit(), b.digit()) {
        (_, Some(0)) => return Err(division_by_zero()),
        (Some(x @ ..=EXACT_IN_FLOAT), Some(y @ ..=EXACT_IN_FLOAT)) => x as f64 / y as f64,
        (Some(0), _) => 0.0,
        _ => long_true_div(a.abs(), b.abs())?,
    };
    Ok(a.with_sign(b.with_sign(magnitude)))
}

fn long_true_div(a: IntView, b: IntView) -> PyResult<f64> {
    let excess = a.bit_length() as i64 - b.bit_length() as i64;
    let quotient = if excess.abs() > 1100 {
        scaled(1, excess)
    } else {
        // Scale one side so that the whole quotient has 62 or 63 bits.
        let exponent = excess - 62;
        let a = shift_left(a, (-exponent).max(0).into())?;
        let b = shift_left(b, exponent.max(0).into())?;
        let (a, b, mut digits) = (a.view(), b.view(), [0; 2]);
        let is_exact = bigint::div(&mut digits[..=a.digits().len() - b.digits().len()], a.digits(), b.digits())?;
        scaled(digits[0] | u64::from(!is_exact), exponent)
    };
    if quotient.is_finite() {
        Ok(quotient)
    } else {
        raise!(OVERFLOW_ERROR, "integer division result too large for a float")
    }
}
