//! A float as a whole number times a power of two, and as hexadecimal text.

use crate::prelude::*;
use crate::types::int::{HASH_MODULUS, signed_hash, split_sign, trim_space};

const FRACTION_BITS: i64 = 52;
/// The power of two that is the least positive float.
const LEAST_EXPONENT: i64 = -1074;

/// The magnitude of a finite float as `mantissa * 2**exponent`.
#[inline]
pub fn decompose(number: f64) -> (u64, i64) {
    let bits = number.abs().to_bits();
    let above_least = (bits >> FRACTION_BITS).saturating_sub(1);
    (bits - (above_least << FRACTION_BITS), LEAST_EXPONENT + above_least as i64)
}

/// The float nearest to `mantissa * 2**exponent`, the even one on a tie. It may be zero or infinite.
pub fn scaled(mantissa: u64, exponent: i64) -> f64 {
    let Some(top) = mantissa.checked_ilog2() else { return 0.0 };
    let exponent = exponent.clamp(LEAST_EXPONENT - 66, 1024);
    // The exponent of the result's last place, and the mantissa in those units with 64 bits after the point.
    let unit = (exponent + i64::from(top) - FRACTION_BITS).max(LEAST_EXPONENT);
    let fixed = u128::from(mantissa).checked_shl((64 + exponent - unit) as u32).unwrap_or(0);
    let whole = (fixed >> 64) as u64;
    let fraction = fixed as u64;
    let rounded = whole + u64::from(fraction | (whole & 1) > 1 << 63);
    // A mantissa's leading one, or a carry out of it, adds one to the exponent field.
    f64::from_bits(((((unit - LEAST_EXPONENT) as u64) << FRACTION_BITS) + rounded).min(f64::INFINITY.to_bits()))
}

/// `number * 2**exponent`, rounded once.
pub fn ldexp(number: f64, exponent: i64) -> f64 {
    let (mantissa, own) = decompose(number);
    if number.is_finite() { scaled(mantissa, own.saturating_add(exponent)).copysign(number) } else { number }
}

/// A fraction of magnitude from 1/2 up to 1, and its power of two. Zero, infinity and NaN stay as they are.
pub fn frexp(number: f64) -> (f64, i64) {
    let (mantissa, exponent) = decompose(number);
    let power = if number == 0.0 || !number.is_finite() { 0 } else { exponent + i64::from(mantissa.ilog2()) + 1 };
    (ldexp(number, -power), power)
}

pub const INFINITY_HASH: u64 = 314_159;

/// The hash of a float, which for a NaN is that of the `object` it is in.
#[inline]
pub fn hash(number: f64, object: &Value) -> i64 {
    if number as i32 as f64 == number {
        return crate::types::int::hash_i64(number as i64);
    } else if number.is_nan() {
        return crate::protocol::identity_hash(object);
    }
    // Modulo `2**61 - 1`, a power of two rotates the 61 bits.
    let (mantissa, exponent) = decompose(number);
    let turn = exponent.rem_euclid(61);
    let residue = (mantissa << turn) & HASH_MODULUS | mantissa >> (61 - turn);
    signed_hash(number < 0.0, if number.is_infinite() { INFINITY_HASH } else { residue })
}

/// The float as a fraction in lowest terms.
pub fn integer_ratio(number: f64) -> PyResult<(Int, Int)> {
    if number.is_nan() {
        raise!(VALUE_ERROR, "cannot convert NaN to integer ratio");
    } else if number.is_infinite() {
        raise!(OVERFLOW_ERROR, "cannot convert Infinity to integer ratio");
    }
    let (mantissa, exponent) = decompose(number);
    let places = if number == 0.0 { 0 } else { (-exponent - i64::from(mantissa.trailing_zeros())).max(0) };
    Ok((Int::from_f64(ldexp(number, places))?, (&Int::from(1) << places)?))
}

pub fn to_hex(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let (mantissa, exponent) = decompose(number);
    let whole = mantissa >> FRACTION_BITS;
    let fraction = mantissa & ((1 << FRACTION_BITS) - 1);
    match mantissa {
        _ if number.is_nan() => "nan".into(),
        _ if number.is_infinite() => format!("{sign}inf"),
        0 => format!("{sign}0x0.0p+0"),
        _ => format!("{sign}0x{whole}.{fraction:013x}p{:+}", exponent + FRACTION_BITS),
    }
}

pub fn from_hex(text: &[u8]) -> PyResult<f64> {
    let text = trim_space(text);
    if let Some(special) = super::decimal::parse(text).filter(|_| !text.iter().any(u8::is_ascii_digit)) {
        return Ok(special);
    }
    let (negative, text) = split_sign(text);
    match hex_magnitude(text.strip_prefix(b"0x").or(text.strip_prefix(b"0X")).unwrap_or(text)) {
        None => raise!(VALUE_ERROR, "invalid hexadecimal floating-point string"),
        Some(f64::INFINITY) => raise!(OVERFLOW_ERROR, "hexadecimal value too large to represent as a float"),
        Some(magnitude) => Ok(if negative { -magnitude } else { magnitude }),
    }
}

fn hex_magnitude(text: &[u8]) -> Option<f64> {
    let mut parts = text.splitn(2, |byte| b"pP".contains(byte));
    let mut sides = parts.next()?.splitn(2, |&byte| byte == b'.');
    let (negative, power) = split_sign(parts.next().unwrap_or(b"0"));
    let whole = sides.next()?;
    let fraction = sides.next().unwrap_or_default();
    if power.is_empty() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let power = power
        .iter()
        .try_fold(0, |tens: i64, &digit| Some((10 * tens + i64::from(char::from(digit).to_digit(10)?)).min(1 << 56)))?;
    let mut mantissa = 0u64;
    let mut exponent = if negative { -power } else { power } - 4 * fraction.len() as i64;
    for &digit in whole.iter().chain(fraction) {
        let digit = u64::from(char::from(digit).to_digit(16)?);
        // Once the mantissa is full, its lowest bit records whether anything but zeros followed.
        (mantissa, exponent) = if mantissa >> 60 == 0 {
            (mantissa << 4 | digit, exponent)
        } else {
            (mantissa | digit.min(1), exponent + 4)
        };
    }
    Some(scaled(mantissa, exponent))
}

const HALF_INFINITY: u64 = 0x7C00;

pub fn from_half(bits: u64) -> f64 {
    let fraction = (bits & 0x3FF) as f64;
    let magnitude = match bits >> 10 & 0x1F {
        0 => ldexp(fraction, -24),
        0x1F if fraction == 0.0 => f64::INFINITY,
        0x1F => f64::NAN,
        exponent => ldexp(fraction + 1024.0, exponent as i64 - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// `None` if the number is finite and too large.
pub fn to_half(number: f64) -> Option<u64> {
    let sign = u64::from(number.is_sign_negative()) << 15;
    if !number.is_finite() || number == 0.0 {
        return Some(sign | if number == 0.0 { 0 } else { HALF_INFINITY | u64::from(number.is_nan()) << 9 });
    }
    // The significand's leading bit adds one to the exponent, as does a carry from rounding.
    let exponent = frexp(number).1.max(-13);
    let bits = ((exponent + 13) << 10) as u64 + ldexp(number.abs(), 11 - exponent).round_ties_even() as u64;
    (bits < HALF_INFINITY).then_some(sign | bits)
}
