//! `cmath`: functions of complex numbers.

mod elementary;

use std::f64::consts::LN_10;

use self::elementary::circular;
use super::math::{self, domain_error, range_error};
use crate::prelude::*;
use crate::types::complex::Complex;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "cmath",
    doc: "Functions of complex numbers.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        module.define("infj", Complex::new(0.0, f64::INFINITY))?;
        module.define("nanj", Complex::new(0.0, f64::NAN))?;
        math::add_constants(module)
    }),
};

functions! { static FUNCTIONS;
    /// The square root whose real part is not negative.
    fn sqrt(z: Complex, /) -> Complex { Ok(elementary::sqrt(z)) }
    /// e to the power z.
    fn exp(z: Complex, /) -> Complex { elementary::exp(z) }
    /// The logarithm of z to a base, or the natural logarithm.
    fn log(z: Complex, base?: Complex, /) -> Complex {
        let natural = match base {
            Some(_) if z.is_zero() => Complex::new(f64::NEG_INFINITY, z.im.atan2(z.re)),
            _ => elementary::log(z)?,
        };
        base.map_or(Ok(natural), |base| natural.over(elementary::log(base)?).map_err(|_| domain_error()))
    }
    /// The logarithm to base 10.
    fn log10(z: Complex, /) -> Complex { Ok(elementary::log(z)?.map(|part| part / LN_10)) }

    /// The sine.
    fn sin(z: Complex, /) -> Complex { circular(z, elementary::sinh) }
    /// The cosine.
    fn cos(z: Complex, /) -> Complex { elementary::cosh(Complex::new(-z.im, z.re)) }
    /// The tangent.
    fn tan(z: Complex, /) -> Complex { circular(z, elementary::tanh) }
    /// The inverse of sin.
    fn asin(z: Complex, /) -> Complex { circular(z, elementary::asinh) }
    /// The inverse of cos.
    fn acos(z: Complex, /) -> Complex { Ok(elementary::acos(z)) }
    /// The inverse of tan.
    fn atan(z: Complex, /) -> Complex { circular(z, elementary::atanh) }

    /// The hyperbolic sine.
    fn sinh(z: Complex, /) -> Complex { elementary::sinh(z) }
    /// The hyperbolic cosine.
    fn cosh(z: Complex, /) -> Complex { elementary::cosh(z) }
    /// The hyperbolic tangent.
    fn tanh(z: Complex, /) -> Complex { elementary::tanh(z) }
    /// The inverse of sinh.
    fn asinh(z: Complex, /) -> Complex { elementary::asinh(z) }
    /// The inverse of cosh.
    fn acosh(z: Complex, /) -> Complex { Ok(elementary::acosh(z)) }
    /// The inverse of tanh.
    fn atanh(z: Complex, /) -> Complex { elementary::atanh(z) }

    /// The angle of z, from -pi to pi.
    fn phase(z: Complex, /) -> f64 {
        let angle = z.im.atan2(z.re);
        if angle == 0.0 && z.im != 0.0 && z.is_finite() { Err(range_error()) } else { Ok(angle) }
    }
    /// The magnitude and the angle of z.
    fn polar(z: Complex, /) -> (f64, f64) { Ok((z.magnitude().ok_or_else(range_error)?, z.im.atan2(z.re))) }
    /// The number with magnitude r and angle phi.
    fn rect(r: f64, phi: f64, /) -> Complex { elementary::rect(r, phi) }

    /// Whether both parts are finite.
    fn isfinite(z: Complex, /) -> bool { Ok(z.is_finite()) }
    /// Whether either part is infinite.
    fn isinf(z: Complex, /) -> bool { Ok(z.is_infinite()) }
    /// Whether either part is a NaN.
    fn isnan(z: Complex, /) -> bool { Ok(z.re.is_nan() || z.im.is_nan()) }
    /// Whether a and b differ by at most rel_tol times the larger, or by at most abs_tol.
    fn isclose(a: Complex, b: Complex, *, rel_tol: f64 = 1e-9, abs_tol: f64 = 0.0) -> bool {
        let distance = (a.re - b.re).hypot(a.im - b.im);
        math::are_close(a == b, [a, b].map(|z| z.re.hypot(z.im)), distance, rel_tol, abs_tol)
    }
}
