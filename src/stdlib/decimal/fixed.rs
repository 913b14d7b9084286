//! Exponentials and logarithms in binary fixed point: an int stands for itself over `2 ** bits`.
//!
//! Each result is within a few units of the truth.

use std::cell::RefCell;

use super::digits;
use super::number::Number;
use crate::prelude::*;
use crate::types::int::shift_right;

per_interpreter! {
    /// The logarithm of ten, and its bits: the most that have been asked for.
    static LN_10: RefCell<(Int, i64)> = RefCell::new((Int::ZERO, 0));
}

/// Room for a factor as large as any exponent, and for the errors of a few steps.
const GUARD_BITS: i64 = 80;

/// The bits that hold so many decimal places, with a guard.
pub fn bits_for(places: i64) -> i64 {
    (places / 3).saturating_mul(10).saturating_add(10 + GUARD_BITS)
}

fn down(number: &Int, bits: i64) -> PyResult<Int> {
    shift_right(number.view(), bits.into())
}

/// `number * 10 ** exponent`, rounded down.
pub fn scaled(number: &Int, exponent: i64) -> PyResult<Int> {
    if exponent >= 0 { digits::padded(number, exponent) } else { number / &digits::power_of_ten(-exponent)? }
}

/// The int nearest below `number * 10 ** places`.
pub fn to_decimal(number: &Int, bits: i64, places: i64) -> PyResult<Int> {
    down(&scaled(number, places)?, bits)
}

/// `e ** x`, for `x` from 0 to about 3: the series for a small fraction of it, squared back up.
fn exp(x: &Int, bits: i64) -> PyResult<Int> {
    let halvings = bits.isqrt() + 2;
    let guard = halvings + 32;
    let wide = bits + guard;
    let mut sum = (&Int::from(1) << wide)?;
    let mut term = sum.clone();
    for index in 1.. {
        check_interrupt()?;
        term = (&down(&(&term * x)?, bits + halvings)? / index)?;
        if term.is_zero() {
            break;
        }
        sum = (&sum + &term)?;
    }
    down(&(0..halvings).try_fold(sum, |power, _| down(&(&power * &power)?, wide))?, guard)
}

/// The logarithm of `y`, from 1 to 10, by Newton's method: each step doubles the bits that are right.
fn ln(y: &Int, bits: i64) -> PyResult<Int> {
    if bits <= 48 {
        let unit = (bits as f64).exp2();
        return Int::from_f64((y.view().nearest_f64() / unit).ln().max(0.0) * unit);
    }
    let fewer = bits - (bits / 2 + 8);
    let guess = (&ln(&down(y, fewer)?, bits - fewer)? << fewer)?.max(Int::ZERO);
    let power = exp(&guess, bits)?;
    &guess + &(&(&(y - &power)? << bits)? / &power)?
}

pub fn ln_10(bits: i64) -> PyResult<Int> {
    if LN_10.borrow().1 < bits {
        LN_10.replace((ln(&(&Int::from(10) << bits)?, bits)?, bits));
    }
    let (known, known_bits) = &*LN_10.borrow();
    down(known, known_bits - bits)
}

/// The logarithm of the magnitude of a number that is finite and not zero. The guard's bits may be wrong.
pub fn logarithm(number: &Number, bits: i64) -> PyResult<Int> {
    let mantissa = scaled(&(&number.coefficient << bits)?, 1 - number.len()?)?;
    &ln(&mantissa, bits)? + &(&ln_10(bits)? * number.adjusted()?)?
}

/// `e ** x` to `places` after its first digit. An exponent that no context could hold is cut to one that none can.
pub fn exponential(x: &Int, bits: i64, places: i64) -> PyResult<Number> {
    const BEYOND: i64 = 3 * super::rounding::LIMIT;
    let (tens, rest) = x.div_mod(&ln_10(bits)?)?;
    let tens = tens.clamp((-BEYOND).into(), BEYOND.into()).to_i64().unwrap_or(0);
    Ok(Number::new(false, to_decimal(&exp(&rest, bits)?, bits, places)?, tens - places))
}
