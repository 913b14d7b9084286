//! Complex arithmetic as in Annex G of the C standard: a real operand is not widened first, which would spoil
//! signed zeros and infinities, and a product or quotient that should be infinite does not come out as NaN.

use super::Complex;
use crate::prelude::*;
use crate::types::int::division_by_zero;

impl Complex {
    #[inline(always)]
    pub const fn new(re: f64, im: f64) -> Complex {
        Complex { re, im }
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f64) -> f64) -> Complex {
        Complex::new(change(self.re), change(self.im))
    }

    pub fn is_zero(self) -> bool {
        self.re == 0.0 && self.im == 0.0
    }

    pub fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    pub fn is_infinite(self) -> bool {
        self.re.is_infinite() || self.im.is_infinite()
    }

    fn is_all_nan(self) -> bool {
        self.re.is_nan() && self.im.is_nan()
    }

    /// The magnitude; `None` if it overflows.
    #[inline]
    pub fn magnitude(self) -> Option<f64> {
        Some(self.re.hypot(self.im)).filter(|magnitude| magnitude.is_finite() || !self.is_finite())
    }

    /// Where an infinite number points: each part is 1 or 0, with its sign.
    fn direction(self) -> Complex {
        self.map(|part| f64::from(u8::from(part.is_infinite())).copysign(part))
    }

    #[inline(always)]
    fn textbook_product(self, other: Complex) -> Complex {
        Complex::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }

    #[inline(always)]
    pub fn times(self, other: Complex) -> Complex {
        let product = self.textbook_product(other);
        if product.is_all_nan() { self.infinite_product(other).unwrap_or(product) } else { product }
    }

    #[cold]
    fn infinite_product(self, other: Complex) -> Option<Complex> {
        let overflows =
            other.map(|part| part * self.re).is_infinite() || other.map(|part| part * self.im).is_infinite();
        let tame = |z: Complex| match z.is_infinite() {
            true => z.direction(),
            false => z.map(|part| if part.is_nan() { 0f64.copysign(part) } else { part }),
        };
        (self.is_infinite() || other.is_infinite() || overflows)
            .then(|| tame(self).textbook_product(tame(other)).map(|part| f64::INFINITY * part))
    }

    /// Smith's method, which scales by the divisor's larger part so as not to overflow early.
    pub fn over(self, divisor: Complex) -> PyResult<Complex> {
        let Complex { re: a, im: b } = self;
        let Complex { re: c, im: d } = divisor;
        let quotient = if divisor.is_zero() {
            return Err(division_by_zero());
        } else if c.abs() >= d.abs() {
            let ratio = d / c;
            Complex::new(a + b * ratio, b - a * ratio).map(|part| part / (c + d * ratio))
        } else {
            let ratio = c / d;
            Complex::new(a * ratio + b, b * ratio - a).map(|part| part / (c * ratio + d))
        };
        let turned = |a: Complex, b: Complex| a.textbook_product(Complex::new(b.re, -b.im));
        Ok(match quotient.is_all_nan() {
            true if self.is_infinite() && divisor.is_finite() => {
                turned(self.direction(), divisor).map(|part| f64::INFINITY * part)
            }
            true if divisor.is_infinite() && self.is_finite() => {
                turned(self, divisor.direction()).map(|part| 0.0 * part)
            }
            _ => quotient,
        })
    }

    /// `real / self`. The zero that [`Complex::over`] would take for an imaginary part could flip a zero's sign.
    pub fn dividing(self, real: f64) -> PyResult<Complex> {
        let Complex { re: c, im: d } = self;
        let quotient = if self.is_zero() {
            return Err(division_by_zero());
        } else if c.abs() >= d.abs() {
            Complex::new(real, -real * (d / c)).map(|part| part / (c + d * (d / c)))
        } else {
            Complex::new(real * (c / d), -real).map(|part| part / (c * (c / d) + d))
        };
        let vanishes = quotient.is_all_nan() && real.is_finite() && self.is_infinite();
        Ok(if vanishes { Complex::new(c, -d).direction().map(|part| 0.0 * (real * part)) } else { quotient })
    }

    pub fn power(self, exponent: Complex) -> PyResult<Complex> {
        let zero_base = || error!(ZERO_DIVISION_ERROR, "zero to a negative or complex power");
        let result = if exponent.im == 0.0 && exponent.re.fract() == 0.0 && exponent.re.abs() <= 100.0 {
            let power = self.whole_power(exponent.re.abs() as u32);
            if exponent.re > 0.0 { power } else { Complex::from(1.0).over(power).map_err(|_| zero_base())? }
        } else if !self.is_zero() {
            self.polar_power(exponent).ok_or_else(zero_base)?
        } else if exponent.im != 0.0 || exponent.re < 0.0 {
            return Err(zero_base());
        } else {
            Complex::from(0.0)
        };
        if result.is_infinite() { raise!(OVERFLOW_ERROR, "complex exponentiation") } else { Ok(result) }
    }

    fn whole_power(self, mut exponent: u32) -> Complex {
        let mut power = Complex::from(1.0);
        let mut square = self;
        while exponent > 0 {
            if exponent & 1 == 1 {
                power = power.times(square);
            }
            square = square.times(square);
            exponent >>= 1;
        }
        power
    }

    /// `None` if the angle is infinite, which CPython reports as it does a zero base.
    fn polar_power(self, exponent: Complex) -> Option<Complex> {
        let magnitude = self.re.hypot(self.im);
        let angle = self.im.atan2(self.re);
        let mut length = magnitude.powf(exponent.re);
        let mut phase = angle * exponent.re;
        if exponent.im != 0.0 {
            length *= (-angle * exponent.im).exp();
            phase += exponent.im * magnitude.ln();
        }
        (!phase.is_infinite()).then(|| Complex::new(length * phase.cos(), length * phase.sin()))
    }
}
