//! Exact arithmetic on fractions. Common factors are taken out before multiplying (Knuth, volume 2, 4.5.1), so the
//! greatest common divisors are of small numbers.

use std::cmp::Ordering;

use crate::prelude::*;
use crate::types::float::binary::{INFINITY_HASH, integer_ratio};
use crate::types::int::{HASH_MODULUS, signed_hash};

/// A fraction in lowest terms, with a positive denominator.
#[derive(Clone)]
pub struct Ratio {
    pub numerator: Int,
    pub denominator: Int,
}

impl From<Int> for Ratio {
    #[inline]
    fn from(numerator: Int) -> Ratio {
        Ratio { numerator, denominator: 1.into() }
    }
}

/// `int / factor`, for a factor that divides it and is most often 1.
#[inline]
fn without(int: &Int, factor: &Int) -> PyResult<Int> {
    if factor.is_one() { Ok(int.clone()) } else { int / factor }
}

#[cold]
pub fn zero_denominator(numerator: &Int) -> Error {
    let shown = numerator.as_value().str();
    shown.map_or_else(|error| error, |numerator| error!(ZERO_DIVISION_ERROR, "Fraction({numerator}, 0)"))
}

impl Ratio {
    /// What to divide both by to leave them in lowest terms, with the denominator positive.
    pub fn common_factor(numerator: &Int, denominator: &Int) -> PyResult<Int> {
        let common = numerator.gcd(denominator)?;
        if denominator.is_negative() { -&common } else { Ok(common) }
    }

    pub fn reduced(numerator: &Int, denominator: &Int) -> PyResult<Ratio> {
        if denominator.is_zero() {
            return Err(zero_denominator(numerator));
        }
        let common = Ratio::common_factor(numerator, denominator)?;
        Ok(Ratio { numerator: without(numerator, &common)?, denominator: without(denominator, &common)? })
    }

    pub fn from_f64(number: f64) -> PyResult<Ratio> {
        integer_ratio(number).map(|(numerator, denominator)| Ratio { numerator, denominator })
    }

    pub fn to_f64(&self) -> PyResult<f64> {
        self.numerator.true_div(&self.denominator)
    }

    pub fn with_numerator(&self, numerator: Int) -> Ratio {
        Ratio { numerator, denominator: self.denominator.clone() }
    }

    /// The sum or the difference, as `combine` makes it of two numerators.
    #[inline]
    pub fn sum(&self, other: &Ratio, combine: impl Fn(&Int, &Int) -> PyResult<Int>) -> PyResult<Ratio> {
        let shared = self.denominator.gcd(&other.denominator)?;
        let (own_part, other_part) = (without(&self.denominator, &shared)?, without(&other.denominator, &shared)?);
        let numerator = combine(&times(&self.numerator, &other_part)?, &times(&other.numerator, &own_part)?)?;
        let common = if shared.is_one() { shared } else { numerator.gcd(&shared)? };
        let denominator = times(&own_part, &without(&other.denominator, &common)?)?;
        Ok(Ratio { numerator: without(&numerator, &common)?, denominator })
    }

    pub fn product(&self, other: &Ratio) -> PyResult<Ratio> {
        let (first, second) = (self.numerator.gcd(&other.denominator)?, other.numerator.gcd(&self.denominator)?);
        Ok(Ratio {
            numerator: times(&without(&self.numerator, &first)?, &without(&other.numerator, &second)?)?,
            denominator: times(&without(&self.denominator, &second)?, &without(&other.denominator, &first)?)?,
        })
    }

    pub fn reciprocal(&self) -> PyResult<Ratio> {
        if self.numerator.is_zero() {
            return Err(zero_denominator(&self.denominator));
        }
        let numerator = if self.numerator.is_negative() { (-&self.denominator)? } else { self.denominator.clone() };
        Ok(Ratio { numerator, denominator: self.numerator.abs()? })
    }

    /// The two numerators over the product of the denominators.
    pub fn cross(&self, other: &Ratio) -> PyResult<(Int, Int)> {
        Ok((times(&self.numerator, &other.denominator)?, times(&other.numerator, &self.denominator)?))
    }

    pub fn div_mod(&self, other: &Ratio) -> PyResult<(Int, Ratio)> {
        let (dividend, divisor) = self.cross(other)?;
        let (quotient, remainder) = dividend.div_mod(&divisor)?;
        Ok((quotient, Ratio::reduced(&remainder, &times(&self.denominator, &other.denominator)?)?))
    }

    pub fn power(&self, exponent: &Int) -> PyResult<Ratio> {
        let base = if exponent.is_negative() { self.reciprocal()? } else { self.clone() };
        let raise = |int: &Int| int.view().power(exponent.view());
        Ok(Ratio { numerator: raise(&base.numerator)?, denominator: raise(&base.denominator)? })
    }

    /// `self * 10**exponent`.
    pub fn shifted(&self, exponent: &Int) -> PyResult<Ratio> {
        self.product(&Ratio::from(Int::from(10)).power(exponent)?)
    }

    /// The nearest int, the even one on a tie.
    pub fn nearest(&self) -> PyResult<Int> {
        self.numerator.div_nearest(&self.denominator)
    }

    pub fn satisfies(&self, op: Comparison, other: &Ratio) -> PyResult<bool> {
        let order = if self.denominator == other.denominator {
            self.numerator.cmp(&other.numerator)
        } else if op.is_equality() {
            Ordering::Less
        } else {
            self.cross(other).map(|(left, right)| left.cmp(&right))?
        };
        Ok(op.accepts(order))
    }

    /// The value modulo the prime that all numbers hash by. Fermat's little theorem gives the denominator's inverse.
    pub fn hash(&self) -> i64 {
        let [above, below] = [&self.numerator, &self.denominator].map(|int| int.view().abs().hash() as u64);
        let inverse =
            if below == 1 { 1 } else { crate::bigint::mod_pow_digit(below, &[HASH_MODULUS - 2], HASH_MODULUS) };
        let residue = (u128::from(above) * u128::from(inverse) % u128::from(HASH_MODULUS)) as u64;
        signed_hash(self.numerator.is_negative(), if below == 0 { INFINITY_HASH } else { residue })
    }

    /// The nearest fraction whose denominator is at most `limit`. That is the last convergent of the continued
    /// fraction to stay within the limit, or else the farthest step from the one before toward the next.
    pub fn approximation(&self, limit: &Int) -> PyResult<Ratio> {
        if self.denominator <= *limit {
            return Ok(self.clone());
        }
        let step = |from: &Ratio, by: &Ratio, count: &Int| {
            let numerator = (&from.numerator + &(count * &by.numerator)?)?;
            PyResult::Ok(Ratio { numerator, denominator: (&from.denominator + &(count * &by.denominator)?)? })
        };
        let (mut older, mut newer) = (Ratio::from(Int::ZERO), Ratio { numerator: 1.into(), denominator: Int::ZERO });
        let (mut dividend, mut divisor) = (self.numerator.clone(), self.denominator.clone());
        loop {
            check_interrupt()?;
            let (term, remainder) = dividend.div_mod(&divisor)?;
            let next = step(&older, &newer, &term)?;
            if next.denominator > *limit {
                break;
            }
            (older, newer, dividend, divisor) = (newer, next, divisor, remainder);
        }
        let between = step(&older, &newer, &(&(limit - &older.denominator)? / &newer.denominator)?)?;
        Ok(if (&(&divisor * &between.denominator)? << 1)? <= self.denominator { newer } else { between })
    }
}

/// A product in which a factor is often 1.
#[inline]
fn times(a: &Int, b: &Int) -> PyResult<Int> {
    if b.is_one() {
        a.clone().exact()
    } else if a.is_one() {
        b.clone().exact()
    } else {
        a * b
    }
}
