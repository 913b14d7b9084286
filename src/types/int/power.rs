//! `**` and three-argument `pow`.

use super::arithmetic::{modulo, sub};
use super::{Int, IntView};
use crate::bigint;
use crate::prelude::*;
use crate::types::float;

/// `base ** exponent`, which is a float if the exponent is negative.
#[inline(always)]
pub(super) fn any_power(base: IntView, exponent: IntView) -> PyResult {
    if let (Some(digit), Some(times @ ..64), false) = (base.digit(), exponent.digit(), exponent.negative)
        && let Some(magnitude) = digit.checked_pow(times as u32)
    {
        return Ok(Int::from_wide(base.negative && times % 2 == 1, magnitude.into()).into());
    }
    if exponent.negative { float::power(base.to_f64()?, exponent.to_f64()?) } else { Ok(base.power(exponent)?.into()) }
}

impl IntView<'_> {
    /// `self ** abs(exponent)`.
    pub fn power(self, exponent: IntView) -> PyResult<Int> {
        let negative = self.negative && exponent.is_odd();
        let small = match (self.wide(), exponent.digit()) {
            (Some(1), _) | (_, Some(0)) => Some(1),
            (Some(0), _) => Some(0),
            (_, None) => return Err(Error::memory()),
            (Some(base), Some(exponent @ ..128)) => base.checked_pow(exponent as u32),
            _ => None,
        };
        match small {
            Some(magnitude) => Ok(Int::from_wide(negative, magnitude)),
            None => Int::from_digits(negative, &bigint::pow(self.digits(), exponent.low)?),
        }
    }

    /// `pow(self, exponent, modulus)`.
    pub fn power_mod(self, exponent: IntView, modulus: IntView) -> PyResult<Int> {
        match modulus.digit() {
            Some(0) => raise!(VALUE_ERROR, "pow() 3rd argument cannot be 0"),
            Some(1) => return Ok(Int::ZERO),
            _ => {}
        }
        let mut base = modulo(self, modulus.abs())?;
        if exponent.negative {
            let Some(inverse) = bigint::mod_inverse(base.view().digits(), modulus.digits())? else {
                raise!(VALUE_ERROR, "base is not invertible for the given modulus")
            };
            base = Int::from_digits(false, &inverse)?;
        }
        let power = match (modulus.digit(), exponent.digit()) {
            (_, Some(0)) => Int::from(1),
            (_, Some(1)) => base,
            // The loop for one digit does not look out for Ctrl-C.
            (Some(modulus), _) if exponent.bit_length() < 1 << 20 => {
                bigint::mod_pow_digit(base.view().low, exponent.digits(), modulus).into()
            }
            _ => Int::from_natural(bigint::mod_pow(base.view().digits(), exponent.digits(), modulus.digits()))?,
        };
        if modulus.negative && !power.is_zero() { sub(power.view(), modulus.abs()) } else { Ok(power) }
    }
}

impl Int {
    pub fn power_of_ten(exponent: IntView) -> PyResult<Int> {
        IntView::from(10).power(exponent)
    }
}
