//! The gamma function by Lanczos's approximation, `gamma(x) = series(x) * y**(x - 1/2) / e**y` with `y = x + G - 1/2`.
//!
//! C libraries differ here, so Python does not use them; the same `G` and thirteen terms give the same last bits.

use std::f64::consts::PI;

use super::{expected, range_error};
use crate::prelude::*;

const G: f64 = 6.024_680_040_776_73;

/// The series as a ratio of two polynomials, from the constant terms up. The second is `x (x + 1) .. (x + 11)`.
const SERIES: [(f64, f64); 13] = [
    (23_531_376_880.410_76, 0.0),
    (42_919_803_642.649_1, 39_916_800.0),
    (35_711_959_237.355_67, 120_543_840.0),
    (17_921_034_426.037_21, 150_917_976.0),
    (6_039_542_586.352_028, 105_258_076.0),
    (1_439_720_407.311_721_6, 45_995_730.0),
    (248_874_557.862_054_17, 13_339_535.0),
    (31_426_415.585_400_194, 2_637_558.0),
    (2_876_370.628_935_372_5, 357_423.0),
    (186_056.265_395_223_48, 32_670.0),
    (8_071.672_002_365_816, 1_925.0),
    (210.824_277_751_579_36, 66.0),
    (2.506_628_274_631_000_2, 1.0),
];

fn series(x: f64) -> f64 {
    // For a large `x`, polynomials in `1 / x` cannot overflow.
    let (above, below) = match x < 5.0 {
        true => SERIES.iter().rfold((0.0, 0.0), |sums, terms| (sums.0 * x + terms.0, sums.1 * x + terms.1)),
        false => SERIES.iter().fold((0.0, 0.0), |sums, terms| (sums.0 / x + terms.0, sums.1 / x + terms.1)),
    };
    above / below
}

/// `sin(pi * x)` for a positive `x`, which is reduced exactly before it is multiplied.
fn sin_pi(x: f64) -> f64 {
    let turn = x % 2.0;
    match (2.0 * turn).round() as u8 {
        0 => (PI * turn).sin(),
        1 => (PI * (turn - 0.5)).cos(),
        2 => (PI * (1.0 - turn)).sin(),
        3 => -(PI * (turn - 1.5)).cos(),
        _ => (PI * (turn - 2.0)).sin(),
    }
}

fn refuse_pole(x: f64) -> PyResult<()> {
    if x <= 0.0 && x == x.floor() { Err(expected("a noninteger or positive integer", x)) } else { Ok(()) }
}

fn in_range(result: f64) -> PyResult<f64> {
    if result.is_infinite() { Err(range_error()) } else { Ok(result) }
}

pub fn gamma(x: f64) -> PyResult<f64> {
    refuse_pole(x)?;
    let size = x.abs();
    if !x.is_finite() {
        return Ok(x);
    } else if x == x.floor() && x <= 23.0 {
        return Ok((1..x as u8).map(f64::from).product());
    } else if size < 1e-20 {
        return in_range(1.0 / x);
    } else if size > 200.0 {
        return in_range(if x < 0.0 { -0.0 / sin_pi(size) } else { f64::INFINITY });
    }
    // The power magnifies the rounding error in `y`, so that error is found and made up for.
    let (offset, y) = (G - 0.5, size + (G - 0.5));
    let correction = ((y - size.max(offset)) - size.min(offset)) * G / y;
    // A power that could overflow is taken as two halves.
    let powers = if size < 140.0 { [y.powf(size - 0.5), 1.0] } else { [y.powf(size / 2.0 - 0.25); 2] };
    in_range(if x < 0.0 {
        let reflected = -PI / sin_pi(size) / size * y.exp() / series(size);
        (reflected - correction * reflected) / powers[0] / powers[1]
    } else {
        let scaled = series(size) / y.exp();
        (scaled + correction * scaled) * powers[0] * powers[1]
    })
}

pub fn log_gamma(x: f64) -> PyResult<f64> {
    let size = x.abs();
    if !x.is_finite() {
        return Ok(size);
    }
    refuse_pole(x)?;
    if x == 1.0 || x == 2.0 {
        return Ok(0.0);
    } else if size < 1e-20 {
        return Ok(-size.ln());
    }
    let of_size = (series(size).ln() - G) + (size - 0.5) * ((size + G - 0.5).ln() - 1.0);
    in_range(if x < 0.0 { PI.ln() - sin_pi(size).abs().ln() - size.ln() - of_size } else { of_size })
}
