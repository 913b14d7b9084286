//! The decimal digits of a coefficient, which is one of our ints and never negative.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::bigint;
use crate::object::buffer::filled_with;
use crate::prelude::*;

per_interpreter! {
    /// The long powers of ten that were last used. A computation asks for the same few again and again.
    static POWERS: RefCell<FxHashMap<i64, Int>> = RefCell::default();
}

const SHORT_POWERS: [u128; 39] = {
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

/// The digits in ASCII. The limit on an int's text does not apply.
pub fn text(number: &Int) -> PyResult<Buffer<u8>> {
    let view = number.view();
    let mut text = filled_with(bigint::decimal_len_bound(view.digits()).max(1), |_| b'0')?;
    bigint::write_decimal(&mut text, view.digits())?;
    text.drain(..text.iter().position(|&digit| digit != b'0').unwrap_or(text.len() - 1));
    Ok(text)
}

/// The number that ASCII digits spell.
pub fn parse(text: &[u8]) -> PyResult<Int> {
    match bigint::parse_short_decimal(text) {
        _ if text.is_empty() => Ok(Int::ZERO),
        Some(short) => Ok(Int::from_wide(false, short)),
        None => Int::build(false, bigint::parsed_len_bound(text.len(), 10), |out| Ok(bigint::parse(out, text, 10)?)),
    }
}
