//! `math`: functions of real numbers.
//!
//! The elementary functions are the C library's, as CPython's are, so the two agree to the last bit; only `cbrt` is
//! Rust's own, which rounds correctly where a C library may not. What this module adds is Python's errors: a NaN out
//! of a number is a `ValueError`, and an infinity out of a finite number is one too, or an `OverflowError`.

mod gamma;
mod integer;
pub mod libm;
mod sums;

use std::f64::consts::{E, PI, TAU};

use crate::prelude::*;
use crate::types::float::{self, binary};
use crate::types::int::IntView;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "math",
    doc: "Functions of real numbers.",
    functions: &[FUNCTIONS, integer::FUNCTIONS, sums::FUNCTIONS],
    types: &[],
    attributes: Some(add_constants),
};

pub fn add_constants(module: &Dict) -> PyResult<()> {
    let constants = [("pi", PI), ("e", E), ("tau", TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    constants.into_iter().try_for_each(|(name, value)| module.define(name, value))
}

#[cold]
pub fn domain_error() -> Error {
    error!(VALUE_ERROR, "math domain error")
}

#[cold]
pub fn range_error() -> Error {
    error!(OVERFLOW_ERROR, "math range error")
}

#[cold]
fn expected(what: &str, x: f64) -> Error {
    float::repr(x).map_or_else(|error| error, |x| error!(VALUE_ERROR, "expected {what}, got {x}"))
}

/// Apply a function that is defined only for `what`.
#[inline(always)]
fn within(what: &str, x: f64, function: impl Fn(f64) -> f64) -> PyResult<f64> {
    let y = function(x);
    if y.is_finite() || x.is_nan() || y.is_infinite() && x.is_infinite() { Ok(y) } else { Err(expected(what, x)) }
}

/// Apply a function whose result may be too large.
#[inline(always)]
fn growing(x: f64, function: impl Fn(f64) -> f64) -> PyResult<f64> {
    let y = function(x);
    if y.is_infinite() && x.is_finite() { Err(range_error()) } else { Ok(y) }
}

/// The result of a function of `x` and `y`, unless it is a NaN that neither brought in.
fn defined(result: f64, x: f64, y: f64) -> PyResult<f64> {
    if result.is_nan() && !x.is_nan() && !y.is_nan() { Err(domain_error()) } else { Ok(result) }
}

/// A logarithm, of an int of any size too.
#[inline(always)]
fn logarithm(x: &Value, log: impl Fn(f64) -> f64) -> PyResult<f64> {
    let Some(int) = IntView::of(x) else { return within("a positive input", x.to_f64()?, log) };
    if int.negative || int.is_zero() {
        raise!(VALUE_ERROR, "expected a positive input");
    } else if let nearest @ ..f64::INFINITY = int.nearest_f64() {
        return Ok(log(nearest));
    }
    let (leading, dropped) = int.leading_bits();
    let (fraction, power) = binary::frexp(leading as f64);
    Ok(log(fraction) + log(2.0) * (power + dropped) as f64)
}

/// Round to an int with the value's own `method`, or else as a float.
#[inline(always)]
fn to_whole(x: &Value, method: &Str, round: impl Fn(f64) -> f64) -> PyResult {
    let own = if x.as_tagged_float().is_some() { None } else { x.call_special(method, &[])? };
    own.map_or_else(|| Int::from_f64(round(x.to_f64()?)).map(Value::from), Ok)
}

/// Whether two numbers of these magnitudes, `distance` apart, are within either tolerance of each other.
pub fn are_close(equal: bool, magnitudes: [f64; 2], distance: f64, relative: f64, absolute: f64) -> PyResult<bool> {
    if relative < 0.0 || absolute < 0.0 {
        raise!(VALUE_ERROR, "tolerances must be non-negative");
    }
    let is_tolerated = distance <= absolute || magnitudes.iter().any(|magnitude| distance <= relative * magnitude);
    Ok(equal || is_tolerated && !magnitudes.contains(&f64::INFINITY))
}

fn next_after(x: f64, y: f64, steps: Option<u64>) -> f64 {
    // Signed counts of the floats between each number and zero.
    let [from, to] = [x, y].map(|end| i128::from(end.abs().to_bits()) * if end < 0.0 { -1 } else { 1 });
    let reached = from + (to - from).signum() * i128::from(steps.unwrap_or(1));
    match steps {
        Some(0) => x,
        _ if x.is_nan() || y.is_nan() => x + y,
        _ if from.abs_diff(to) <= steps.unwrap_or(0).into() => y,
        _ => f64::from_bits(reached.unsigned_abs() as u64).copysign(if reached == 0 { x } else { reached as f64 }),
    }
}

const FINITE: &str = "a finite input";
const UP_TO_ONE: &str = "a number in range from -1 up to 1";

functions! { static FUNCTIONS;
    /// The square root.
    #[intrinsic(Sqrt)]
    fn sqrt(x: f64, /) -> f64 { within("a nonnegative input", x, f64::sqrt) }
    /// The cube root.
    fn cbrt(x: f64, /) -> f64 { Ok(x.cbrt()) }
    /// e to the power x.
    #[intrinsic(Exp)]
    fn exp(x: f64, /) -> f64 { growing(x, f64::exp) }
    /// 2 to the power x.
    fn exp2(x: f64, /) -> f64 { growing(x, f64::exp2) }
    /// exp(x) - 1, accurate even when x is near zero.
    fn expm1(x: f64, /) -> f64 { growing(x, f64::exp_m1) }
    /// x to the power y, as a float.
    #[intrinsic(Pure)]
    fn pow(x: f64, y: f64, /) -> f64 {
        let power = defined(x.powf(y), x, y)?;
        let is_too_large = power.is_infinite() && x.is_finite() && y.is_finite();
        if is_too_large { Err(if x == 0.0 { domain_error() } else { range_error() }) } else { Ok(power) }
    }
    /// The logarithm of x to a base, or the natural logarithm.
    #[intrinsic(Log)]
    fn log(x: &Value, base?: &Value, /) -> f64 {
        let natural = logarithm(x, f64::ln)?;
        base.map_or(Ok(natural), |base| float::divide(natural, logarithm(base, f64::ln)?))
    }
    /// The logarithm to base 2.
    #[intrinsic(Log2)]
    fn log2(x: &Value, /) -> f64 { logarithm(x, f64::log2) }
    /// The logarithm to base 10.
    #[intrinsic(Pure)]
    fn log10(x: &Value, /) -> f64 { logarithm(x, f64::log10) }
    /// log(1 + x), accurate even when x is near zero.
    fn log1p(x: f64, /) -> f64 { within("argument value > -1", x, f64::ln_1p) }

    /// The sine of an angle in radians.
    #[intrinsic(Sin)]
    fn sin(x: f64, /) -> f64 { within(FINITE, x, f64::sin) }
    /// The cosine of an angle in radians.
    #[intrinsic(Cos)]
    fn cos(x: f64, /) -> f64 { within(FINITE, x, f64::cos) }
    /// The tangent of an angle in radians.
    #[intrinsic(Tan)]
    fn tan(x: f64, /) -> f64 { within(FINITE, x, f64::tan) }
    /// The angle from -pi/2 to pi/2 whose sine is x.
    #[intrinsic(Pure)]
    fn asin(x: f64, /) -> f64 { within(UP_TO_ONE, x, f64::asin) }
    /// The angle from 0 to pi whose cosine is x.
    #[intrinsic(Pure)]
    fn acos(x: f64, /) -> f64 { within(UP_TO_ONE, x, f64::acos) }
    /// The angle from -pi/2 to pi/2 whose tangent is x.
    #[intrinsic(Atan)]
    fn atan(x: f64, /) -> f64 { Ok(x.atan()) }
    /// The angle from -pi to pi at which the point (x, y) lies.
    #[intrinsic(Pure)]
    fn atan2(y: f64, x: f64, /) -> f64 { Ok(y.atan2(x)) }
    /// An angle in radians as degrees.
    #[intrinsic(Pure)]
    fn degrees(x: f64, /) -> f64 { Ok(x * (180.0 / PI)) }
    /// An angle in degrees as radians.
    #[intrinsic(Pure)]
    fn radians(x: f64, /) -> f64 { Ok(x * (PI / 180.0)) }

    /// The hyperbolic sine.
    fn sinh(x: f64, /) -> f64 { growing(x, f64::sinh) }
    /// The hyperbolic cosine.
    fn cosh(x: f64, /) -> f64 { growing(x, f64::cosh) }
    /// The hyperbolic tangent.
    #[intrinsic(Tanh)]
    fn tanh(x: f64, /) -> f64 { Ok(x.tanh()) }
    /// The inverse of sinh.
    fn asinh(x: f64, /) -> f64 { Ok(libm::asinh(x)) }
    /// The inverse of cosh that is not negative.
    fn acosh(x: f64, /) -> f64 { within("argument value not less than 1", x, |x| libm::acosh(x)) }
    /// The inverse of tanh.
    fn atanh(x: f64, /) -> f64 { within("a number between -1 and 1", x, |x| libm::atanh(x)) }

    /// The error function.
    fn erf(x: f64, /) -> f64 { Ok(libm::erf(x)) }
    /// 1 - erf(x), accurate even when x is large.
    fn erfc(x: f64, /) -> f64 { Ok(libm::erfc(x)) }
    /// The gamma function, which is (x - 1)! for a whole x.
    fn gamma(x: f64, /) -> f64 { gamma::gamma(x) }
    /// The natural logarithm of the magnitude of gamma(x).
    fn lgamma(x: f64, /) -> f64 { gamma::log_gamma(x) }

    /// The greatest int that is no greater than x.
    #[intrinsic(Floor)]
    fn floor(x: &Value, /) -> Value { to_whole(x, name!("__floor__"), f64::floor) }
    /// The least int that is no less than x.
    #[intrinsic(Ceil)]
    fn ceil(x: &Value, /) -> Value { to_whole(x, name!("__ceil__"), f64::ceil) }
    /// The nearest int toward zero.
    fn trunc(x: &Value, /) -> Value {
        let whole = x.call_special(name!("__trunc__"), &[])?;
        whole.ok_or_else(|| error!(TYPE_ERROR, "type {} doesn't define __trunc__ method", x.type_name()))
    }
    /// The magnitude, as a float.
    #[intrinsic(Fabs)]
    fn fabs(x: f64, /) -> f64 { Ok(x.abs()) }
    /// The magnitude of x with the sign of y.
    #[intrinsic(Pure)]
    fn copysign(x: f64, y: f64, /) -> f64 { Ok(x.copysign(y)) }
    /// The remainder of x / y that has the sign of x.
    fn fmod(x: f64, y: f64, /) -> f64 { defined(x % y, x, y) }
    /// x less the nearest multiple of y, the even multiple on a tie.
    fn remainder(x: f64, y: f64, /) -> f64 { defined(libm::remainder(x, y), x, y) }
    /// The fractional and the whole part, both as floats with the sign of x.
    fn modf(x: f64, /) -> (f64, f64) { Ok((if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x), x.trunc())) }
    /// The m and e for which x is m * 2**e, with abs(m) from 0.5 up to 1.
    fn frexp(x: f64, /) -> (f64, i64) { Ok(binary::frexp(x)) }
    /// x * 2**i.
    fn ldexp(x: f64, i: &Value, /) -> f64 {
        if IntView::of(i).is_none() {
            raise!(TYPE_ERROR, "Expected an int as second argument to ldexp.");
        }
        let power = i.to_isize_clamped()? as i64;
        growing(x, |x| binary::ldexp(x, power))
    }
    /// x * y + z, rounded once.
    fn fma(x: f64, y: f64, z: f64, /) -> f64 {
        let sum = x.mul_add(y, z);
        if sum.is_nan() && ![x, y, z].into_iter().any(f64::is_nan) {
            raise!(VALUE_ERROR, "invalid operation in fma");
        } else if sum.is_infinite() && [x, y, z].into_iter().all(f64::is_finite) {
            raise!(OVERFLOW_ERROR, "overflow in fma");
        }
        Ok(sum)
    }
    /// The float that lies one float, or `steps` floats, from x toward y.
    fn nextafter(x: f64, y: f64, /, *, steps: Option<Int> = None) -> f64 {
        if steps.as_ref().is_some_and(Int::is_negative) {
            raise!(VALUE_ERROR, "steps must be a non-negative integer");
        }
        Ok(next_after(x, y, steps.map(|steps| steps.view().digit().unwrap_or(u64::MAX))))
    }
    /// The value of the last binary place of x.
    fn ulp(x: f64, /) -> f64 { Ok(if x.is_finite() { binary::scaled(1, binary::decompose(x).1) } else { x.abs() }) }

    /// Whether x is neither infinite nor a NaN.
    #[intrinsic(Pure)]
    fn isfinite(x: f64, /) -> bool { Ok(x.is_finite()) }
    /// Whether x is infinite.
    #[intrinsic(Pure)]
    fn isinf(x: f64, /) -> bool { Ok(x.is_infinite()) }
    /// Whether x is a NaN.
    #[intrinsic(Pure)]
    fn isnan(x: f64, /) -> bool { Ok(x.is_nan()) }
    /// Whether a and b differ by at most rel_tol times the larger, or by at most abs_tol.
    fn isclose(a: f64, b: f64, *, rel_tol: f64 = 1e-9, abs_tol: f64 = 0.0) -> bool {
        are_close(a == b, [a.abs(), b.abs()], (a - b).abs(), rel_tol, abs_tol)
    }
}
