//! The decimal digits of a coefficient, which is one of our ints and never negative.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::bigint::{self, Digit, Scratch, Wide};
use crate::prelude::*;
use crate::types::int::LOG10_2;

per_interpreter! {
    /// The long powers of ten that were last used. A computation asks for the same few again and again.
    static POWERS: RefCell<FxHashMap<i64, Int>> = RefCell::default();
}

pub const SHORT_POWERS: [u128; 39] = {
    let mut powers = [1; 39];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

#[inline]
pub fn power_of_ten(exponent: i64) -> PyResult<Int> {
    SHORT_POWERS.get(exponent as usize).map_or_else(|| long_power(exponent), |&power| Ok(Int::from_wide(false, power)))
}

/// Let `read` see the digits of a power of ten. A short one takes no block.
#[inline(always)]
pub fn with_power<T>(exponent: i64, read: impl FnOnce(&[Digit]) -> PyResult<T>) -> PyResult<T> {
    match SHORT_POWERS.get(exponent as usize) {
        Some(&power) => read(bigint::trimmed(&bigint::split(power))),
        None => read(long_power(exponent)?.view().digits()),
    }
}

fn long_power(exponent: i64) -> PyResult<Int> {
    const MOST_DIGITS_KEPT: i64 = 1 << 22;
    if let Some(known) = POWERS.borrow().get(&exponent) {
        return Ok(known.clone());
    }
    let power = Int::power_of_ten(exponent.into())?;
    let mut powers = POWERS.borrow_mut();
    if powers.len() == 256 || powers.keys().sum::<i64>() > MOST_DIGITS_KEPT {
        powers.clear();
    }
    powers.insert(exponent, power.clone());
    Ok(power)
}

/// The decimal logarithm of a positive int, to the precision of a float.
pub fn logarithm(number: &Int) -> f64 {
    let (leading, dropped) = number.view().leading_bits();
    (leading as f64).log10() + dropped as f64 * std::f64::consts::LOG10_2
}

/// How many digits there are. Zero has one.
#[inline]
pub fn count(number: &Int) -> PyResult<i64> {
    let Some(short) = number.view().wide() else { return count_long(number) };
    let least = ((128 - (short | 1).leading_zeros()) * 1233) >> 12;
    Ok(i64::from(least) + i64::from(short | 1 >= SHORT_POWERS[least as usize]))
}

fn count_long(number: &Int) -> PyResult<i64> {
    // The bits after the leading one, as a fraction, are less than 1/8 below the fraction of the binary logarithm.
    let view = number.view();
    let top = view.bit_length() - 1;
    let least = Wide::from(top) << 8 | Wide::from(bigint::bits_at(view.digits(), top - 8) & 0xFF);
    if let [least, most] = [least, least + 32].map(|binary| (binary * LOG10_2) >> 72)
        && least == most
    {
        return Ok(least as i64 + 1);
    }
    let logarithm = logarithm(number);
    let nearest = logarithm.round();
    if (logarithm - nearest).abs() > nearest * 1e-14 {
        return Ok(logarithm as i64 + 1);
    }
    Ok(nearest as i64 + i64::from(*number >= power_of_ten(nearest as i64)?))
}

/// The number with so many zeros after it.
#[inline]
pub fn padded(number: &Int, zeros: i64) -> PyResult<Int> {
    if zeros == 0 || number.is_zero() { Ok(number.clone()) } else { number * &power_of_ten(zeros)? }
}

/// The whole part of the padded `number` over `divisor`, which is not zero, and whether that is all.
#[inline]
pub fn quotient(number: &Int, zeros: i64, divisor: &Int) -> PyResult<(Int, bool)> {
    let (number, divisor) = (number.view(), divisor.view());
    if let (Some(number), Some(&power), Some(divisor)) =
        (number.wide(), SHORT_POWERS.get(zeros as usize), divisor.wide())
        && let Some(dividend) = number.checked_mul(power)
    {
        let (whole, rest) = bigint::div_rem_wide(dividend, divisor);
        return Ok((Int::from_wide(false, whole), rest == 0));
    }
    with_power(zeros, |power| {
        let mut scratch = Scratch::default();
        let dividend = scratch.take(number.digits().len() + power.len())?;
        bigint::mul(dividend, number.digits(), power)?;
        let (dividend, divisor) = (bigint::trimmed(dividend), divisor.digits());
        let mut is_exact = dividend.is_empty();
        let whole = Int::build(false, (dividend.len() + 1).saturating_sub(divisor.len()), |whole| {
            is_exact |= !whole.is_empty() && bigint::div(whole, dividend, divisor)?;
            Ok(())
        })?;
        Ok((whole, is_exact))
    })
}

/// The digits before the last `count`, and those.
#[inline]
pub fn split(number: &Int, last: i64) -> PyResult<(Int, Int)> {
    let is_all = last as u64 > number.view().bit_length() / 3;
    if is_all { Ok((Int::ZERO, number.clone())) } else { number.div_mod(&power_of_ten(last)?) }
}

pub fn last(number: &Int) -> u64 {
    bigint::rem_digit(number.view().digits(), 10)
}

/// A positive number less at most `most` of its trailing zeros, and how many that were.
pub fn without_zeros(number: &Int, most: i64) -> PyResult<(Int, i64)> {
    let most = most.min(bigint::trailing_zeros(number.view().digits()) as i64);
    if let Some(short) = number.view().wide() {
        let (rest, dropped) = short_without_zeros(short, most);
        return Ok((Int::from_wide(false, rest), dropped));
    }
    let (mut rest, mut dropped) = (number.clone(), 0);
    if most > 0 && last(number) == 0 {
        for step in (0..=most.ilog2()).rev().map(|bit| 1 << bit) {
            if dropped + step <= most
                && let (high, low) = split(&rest, step)?
                && low.is_zero()
            {
                (rest, dropped) = (high, dropped + step);
            }
        }
    }
    Ok((rest, dropped))
}

/// The same for a number that has `most` factors of two. Multiplying by the inverse of an odd number maps its multiples
/// to their quotients, and so all others to something greater.
fn short_without_zeros(mut number: Wide, most: i64) -> (Wide, i64) {
    /// For each `k`, the inverse of `5 ** 2**k` modulo `2**128`, and the greatest quotient.
    const FIVES: [(Wide, Wide); 6] = {
        let (mut fives, mut bit) = ([(0, 0); 6], 0);
        while bit < fives.len() {
            fives[bit] = ((Wide::MAX / 5 * 4 + 1).wrapping_pow(1 << bit), Wide::MAX / Wide::pow(5, 1 << bit));
            bit += 1;
        }
        fives
    };
    let mut dropped = 0;
    for (bit, &(inverse, greatest)) in FIVES.iter().enumerate().rev() {
        if dropped + (1 << bit) <= most && number.wrapping_mul(inverse) <= greatest {
            (number, dropped) = (number.wrapping_mul(inverse) >> (1 << bit), dropped + (1 << bit));
        }
    }
    (number, dropped)
}

/// The number that ASCII digits spell.
pub fn parse(text: &[u8]) -> PyResult<Int> {
    match bigint::parse_short_decimal(text) {
        _ if text.is_empty() => Ok(Int::ZERO),
        Some(short) => Ok(Int::from_wide(false, short)),
        None => Int::build(false, bigint::parsed_len_bound(text.len(), 10), |out| Ok(bigint::parse(out, text, 10)?)),
    }
}
