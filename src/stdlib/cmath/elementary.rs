//! The elementary functions of a complex number.
//!
//! The formulas are Kahan's, from "Branch Cuts for Complex Elementary Functions": the sign of a zero says which side of
//! a cut a number is on. Infinities and NaNs follow Annex G of the C standard.

use std::f64::consts::{E, FRAC_PI_2, LN_2};

use crate::prelude::*;
use crate::stdlib::math::libm::asinh as real_asinh;
use crate::stdlib::math::{domain_error, range_error};
use crate::types::complex::Complex;
use crate::types::float::binary::ldexp;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
/// Sums of a few numbers below this cannot overflow.
const LARGE: f64 = f64::MAX / 4.0;

/// Whether a part is huge, infinite or a NaN, so that 1 is nothing beside the number.
fn is_far(z: Complex) -> bool {
    !(z.re.abs() <= LARGE && z.im.abs() <= LARGE)
}

/// `log(2 |z|)`, with no overflow.
fn log_of_twice(z: Complex) -> f64 {
    (z.re / 2.0).hypot(z.im / 2.0).ln() + 2.0 * LN_2
}

/// `function(i z) / i`, which makes a circular function out of a hyperbolic one.
pub fn circular(z: Complex, function: fn(Complex) -> PyResult<Complex>) -> PyResult<Complex> {
    function(Complex::new(-z.im, z.re)).map(|w| Complex::new(w.im, -w.re))
}

pub fn sqrt(z: Complex) -> Complex {
    let (x, y) = (z.re.abs(), z.im.abs());
    let larger = if y == INFINITY {
        return Complex::new(INFINITY, z.im);
    } else if z.is_zero() {
        return Complex::new(0.0, z.im);
    } else if x < f64::MIN_POSITIVE && y < f64::MIN_POSITIVE {
        ldexp((ldexp(x, 53) + ldexp(x, 53).hypot(ldexp(y, 53))).sqrt(), -27)
    } else {
        2.0 * (x / 8.0 + (x / 8.0).hypot(y / 8.0)).sqrt()
    };
    let (smaller, sign) = (y / (2.0 * larger), if y.is_nan() { 1.0 } else { z.im });
    if z.re >= 0.0 {
        Complex::new(larger, smaller.copysign(sign))
    } else {
        Complex::new(smaller, larger.copysign(sign))
    }
}

pub fn log(z: Complex) -> PyResult<Complex> {
    let (x, y) = (z.re.abs(), z.im.abs());
    let (larger, smaller) = (x.max(y), x.min(y));
    let re = if z.is_zero() {
        return Err(domain_error());
    } else if is_far(z) {
        (x / 2.0).hypot(y / 2.0).ln() + LN_2
    } else if larger < f64::MIN_POSITIVE {
        ldexp(x, 53).hypot(ldexp(y, 53)).ln() - 53.0 * LN_2
    } else if (0.71..=1.73).contains(&x.hypot(y)) {
        ((larger - 1.0) * (larger + 1.0) + smaller * smaller).ln_1p() / 2.0
    } else {
        x.hypot(y).ln()
    };
    Ok(Complex::new(re, z.im.atan2(z.re)))
}

/// `(re(x) cos y, im(x) sin y)` for functions that grow like `e**|x|`. Those may overflow where the product does
/// not, so a large `x` gives up a factor of `e` until the end.
fn waves(z: Complex, re: fn(f64) -> f64, im: fn(f64) -> f64) -> PyResult<Complex> {
    let is_large = re(z.re).abs() > 1.0 && z.re.abs() > LARGE.ln();
    let (x, factor) = if is_large { (z.re - z.re.signum(), E) } else { (z.re, 1.0) };
    let (re, im) = (re(x), im(x));
    if z.im.is_infinite() && !z.re.is_nan() && !(z.re.is_infinite() && re == 0.0) {
        return Err(domain_error());
    }
    // Whatever the angle, a zero stays zero, and an infinite real part infinite.
    let keeps = |size: f64| !z.im.is_finite() && size == 0.0 && (z.re == 0.0 || z.re.is_infinite());
    let w = Complex::new(
        if keeps(re) || z.im.is_nan() && z.re.is_infinite() { re.abs() } else { re * z.im.cos() * factor },
        match z.im == 0.0 {
            true if im.is_nan() => 0.0,
            true => im.signum() * z.im,
            false if keeps(im) => 0.0,
            false => im * z.im.sin() * factor,
        },
    );
    if z.is_finite() && w.is_infinite() { Err(range_error()) } else { Ok(w) }
}

/// A function that is real on the real axis keeps the sign of a zero there, even at a NaN.
fn on_axis(z: Complex) -> Option<PyResult<Complex>> {
    (z.re.is_nan() && z.im == 0.0).then_some(Ok(z))
}

pub fn exp(z: Complex) -> PyResult<Complex> {
    on_axis(z).unwrap_or_else(|| waves(z, f64::exp, f64::exp))
}

pub fn sinh(z: Complex) -> PyResult<Complex> {
    on_axis(z).unwrap_or_else(|| waves(z, f64::sinh, f64::cosh))
}

pub fn cosh(z: Complex) -> PyResult<Complex> {
    waves(z, f64::cosh, f64::sinh)
}

pub fn tanh(z: Complex) -> PyResult<Complex> {
    let Complex { re: x, im: y } = z;
    Ok(if x.is_finite() && y.is_infinite() {
        return Err(domain_error());
    } else if x.is_nan() && y == 0.0 || x == 0.0 && y.is_nan() {
        z
    } else if x.is_infinite() && !y.is_finite() {
        Complex::new(x.signum(), 0.0)
    } else if x.abs() > LARGE.ln() && y.is_finite() {
        Complex::new(x.signum(), 4.0 * y.sin() * y.cos() * (-2.0 * x.abs()).exp())
    } else {
        let (tanh, tan, sech) = (x.tanh(), y.tan(), 1.0 / x.cosh());
        let denominator = 1.0 + (tanh * tan) * (tanh * tan);
        Complex::new(tanh * (1.0 + tan * tan) / denominator, tan / denominator * sech * sech)
    })
}

pub fn acos(z: Complex) -> Complex {
    if z.re == 0.0 && z.im.is_nan() {
        return Complex::new(FRAC_PI_2, NAN);
    } else if is_far(z) {
        return Complex::new(z.im.abs().atan2(z.re), log_of_twice(z).copysign(if z.im.is_nan() { 1.0 } else { -z.im }));
    }
    let (below, above) = (sqrt(Complex::new(1.0 - z.re, -z.im)), sqrt(Complex::new(1.0 + z.re, z.im)));
    Complex::new(2.0 * below.re.atan2(above.re), real_asinh(above.re * below.im - above.im * below.re))
}

pub fn acosh(z: Complex) -> Complex {
    if z.re == 0.0 && z.im.is_nan() {
        return Complex::new(NAN, FRAC_PI_2);
    } else if is_far(z) {
        return Complex::new(log_of_twice(z), z.im.atan2(z.re));
    }
    let (below, above) = (sqrt(Complex::new(z.re - 1.0, z.im)), sqrt(Complex::new(z.re + 1.0, z.im)));
    Complex::new(real_asinh(below.re * above.re + below.im * above.im), 2.0 * below.im.atan2(above.re))
}

pub fn asinh(z: Complex) -> PyResult<Complex> {
    if is_far(z) {
        let re = log_of_twice(z).copysign(if z.re.is_nan() { 1.0 } else { z.re });
        return on_axis(z).unwrap_or(Ok(Complex::new(re, z.im.atan2(z.re.abs()))));
    }
    let (above, below) = (sqrt(Complex::new(1.0 + z.im, -z.re)), sqrt(Complex::new(1.0 - z.im, z.re)));
    let re = real_asinh(above.re * below.im - below.re * above.im);
    Ok(Complex::new(re, z.im.atan2(above.re * below.re - above.im * below.im)))
}

pub fn atanh(z: Complex) -> PyResult<Complex> {
    let Complex { re: x, im: y } = z;
    let quarter_turn = if y.is_nan() { NAN } else { FRAC_PI_2.copysign(y) };
    Ok(if z.is_infinite() || x == 0.0 && y.is_nan() {
        Complex::new(if x.is_nan() { 0.0 } else { 0f64.copysign(x) }, quarter_turn)
    } else if !z.is_finite() {
        Complex::new(NAN, NAN)
    } else if x < 0.0 {
        atanh(z.map(|part| -part))?.map(|part| -part)
    } else if x.max(y.abs()) > LARGE.sqrt() {
        let half = (x / 2.0).hypot(y / 2.0);
        Complex::new(x / 4.0 / half / half, quarter_turn)
    } else if x == 1.0 && y == 0.0 {
        return Err(domain_error());
    } else if x == 1.0 && y.abs() < f64::MIN_POSITIVE.sqrt() {
        Complex::new(-(y.abs().sqrt() / y.hypot(2.0).sqrt()).ln(), (2f64.atan2(-y.abs()) / 2.0).copysign(y))
    } else {
        let re = (4.0 * x / ((1.0 - x) * (1.0 - x) + y * y)).ln_1p() / 4.0;
        Complex::new(re, -(-2.0 * y).atan2((1.0 - x) * (1.0 + x) - y * y) / 2.0)
    })
}

pub fn rect(length: f64, angle: f64) -> PyResult<Complex> {
    Ok(if angle.is_infinite() && length != 0.0 && !length.is_nan() {
        return Err(domain_error());
    } else if angle == 0.0 {
        Complex::new(length, if length.is_nan() { 0.0 } else { angle * length.signum() })
    } else if angle.is_finite() {
        Complex::new(length * angle.cos(), length * angle.sin())
    } else if length == 0.0 {
        Complex::from(0.0)
    } else {
        Complex::new(if length.is_infinite() { INFINITY } else { NAN }, NAN)
    })
}
