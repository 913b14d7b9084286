//! Sums, products and distances that keep track of what rounding loses.

use smallvec::SmallVec;

use crate::prelude::*;
use crate::types::float::binary::{frexp, ldexp};
use crate::types::int::IntView;

/// The rounded sum, and exactly what rounding lost.
#[inline(always)]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// The rounded product, and exactly what rounding lost.
#[inline(always)]
fn two_product(a: f64, b: f64) -> (f64, f64) {
    (a * b, a.mul_add(b, -(a * b)))
}

/// Shewchuk's method: the exact sum is kept as floats whose bits do not overlap, the smallest first.
fn exact_sum(numbers: &Value) -> PyResult<f64> {
    let mut parts: SmallVec<[f64; 32]> = SmallVec::new();
    let (mut infinities, mut specials) = (0.0, 0.0);
    for number in numbers.iter()? {
        let mut carried = number?.to_f64()?;
        if !carried.is_finite() {
            specials += carried;
            infinities += if carried.is_nan() { 0.0 } else { carried };
            parts.clear();
            continue;
        }
        parts.retain(|part| {
            (carried, *part) = two_sum(carried, *part);
            *part != 0.0
        });
        if !carried.is_finite() {
            raise!(OVERFLOW_ERROR, "intermediate overflow in fsum");
        }
        parts.extend((carried != 0.0).then_some(carried));
    }
    if f64::is_nan(infinities) {
        raise!(VALUE_ERROR, "-inf + inf in fsum");
    } else if specials != 0.0 {
        return Ok(specials);
    }
    let (mut sum, mut lost) = (0.0, 0.0);
    while lost == 0.0
        && let Some(part) = parts.pop()
    {
        (sum, lost) = two_sum(sum, part);
    }
    // What looked like a tie is none if the smaller parts lean the same way.
    let leans = parts.last().is_some_and(|part| (*part < 0.0) == (lost < 0.0));
    Ok(if leans && (sum + 2.0 * lost) - sum == 2.0 * lost { sum + 2.0 * lost } else { sum })
}

/// The length of a vector, in twice the precision until the last step.
fn norm(coordinates: &[f64]) -> f64 {
    let largest = coordinates.iter().fold(0.0, |largest, x| x.abs().max(largest));
    if largest.is_finite() && coordinates.iter().any(|x| x.is_nan()) {
        return f64::NAN;
    } else if largest == 0.0 || largest.is_infinite() {
        return largest;
    }
    // Scaling by a power of two is exact, and keeps the squares in range.
    let power = if (1e-100..1e100).contains(&largest) { 0 } else { frexp(largest).1 };
    let scale = |x, power| if power == 0 { x } else { ldexp(x, power) };
    let (high, low) = coordinates.iter().map(|&x| scale(x, -power)).fold((0.0, 0.0), |(high, low), x| {
        let (square, square_lost) = two_product(x, x);
        let (sum, sum_lost) = two_sum(high, square);
        (sum, low + (square_lost + sum_lost))
    });
    let root = (high + low).sqrt();
    scale(root + ((-root).mul_add(root, high) + low) / (2.0 * root), power)
}

fn norm_of(coordinates: impl Iterator<Item = PyResult<f64>>) -> PyResult<f64> {
    Ok(norm(&coordinates.collect::<PyResult<SmallVec<[f64; 8]>>>()?))
}

/// A sum of products in three times the precision, after Ogita, Rump and Oishi.
#[derive(Clone, Copy, Default)]
struct DotProduct([f64; 3]);

impl DotProduct {
    /// `None` unless one factor is a float, the other a float or an int, and the sum stays finite.
    fn plus(self, p: &Value, q: &Value) -> Option<DotProduct> {
        let float = |x: &Value| x.as_f64().filter(|_| x.ty().is(&crate::types::float::FLOAT));
        let int =
            |x: &Value| IntView::of_exact(x).or(x.as_bool().map(|x| i64::from(x).into())).map(IntView::nearest_f64);
        float(p).or(float(q))?;
        let (product, product_lost) = two_product(float(p).or(int(p))?, float(q).or(int(q))?);
        let (high, high_lost) = two_sum(self.0[0], product);
        let (low, first_lost) = two_sum(self.0[1], product_lost);
        let (low, second_lost) = two_sum(low, high_lost);
        high.is_finite().then_some(DotProduct([high, low, self.0[2] + first_lost + second_lost]))
    }

    fn rounded(self) -> f64 {
        let (sum, lost) = two_sum(self.0[1], self.0[0]);
        self.0[2] + lost + sum
    }
}

/// Any ints at the start are summed exactly, and the run of floats after them in extra precision.
fn sum_of_products(p: &Value, q: &Value) -> PyResult {
    let (mut p, mut q) = (p.iter()?, q.iter()?);
    let mut next = || match (p.try_next()?, q.try_next()?) {
        (Some(_), None) | (None, Some(_)) => raise!(VALUE_ERROR, "Inputs are not the same length"),
        (p, q) => Ok(p.zip(q)),
    };
    let add = |total: Value, p: &Value, q: &Value| total.binary(BinaryOp::Add, &p.binary(BinaryOp::Mul, q)?);
    let (mut total, mut floats, mut pair) = (Value::from(0), None, next()?);
    while let Some((p, q)) = pair.as_ref().filter(|(p, q)| IntView::of_exact(p).and(IntView::of_exact(q)).is_some()) {
        (total, pair) = (add(total, p, q)?, next()?);
    }
    while let Some(more) = pair.as_ref().and_then(|(p, q)| DotProduct::plus(floats.unwrap_or_default(), p, q)) {
        (floats, pair) = (Some(more), next()?);
    }
    if let Some(floats) = floats {
        total = total.binary(BinaryOp::Add, &floats.rounded().into())?;
    }
    while let Some((p, q)) = &pair {
        (total, pair) = (add(total, p, q)?, next()?);
    }
    Ok(total)
}

functions! { pub static FUNCTIONS;
    /// The sum of some floats, rounded only once.
    fn fsum(seq: &Value, /) -> f64 { exact_sum(seq) }

    /// The product of `start` and all the items.
    fn prod(iterable: &Value, /, *, start: Value = 1.into()) -> Value {
        iterable.iter()?.try_fold(start, |product, factor| product.binary(BinaryOp::Mul, &factor?))
    }

    /// The sum of the products of the items of p and q, pair by pair.
    fn sumprod(p: &Value, q: &Value, /) -> Value { sum_of_products(p, q) }

    /// The distance from the origin to a point.
    fn hypot(*coordinates) -> f64 { norm_of(coordinates.iter().map(Value::to_f64)) }

    /// The distance between two points, each given as its coordinates.
    fn dist(p: &Value, q: &Value, /) -> f64 {
        let (p, q) = (Tuple::from_iterable(p)?, Tuple::from_iterable(q)?);
        if p.len() != q.len() {
            raise!(VALUE_ERROR, "both points must have the same number of dimensions");
        }
        norm_of(p.items().iter().zip(q.items()).map(|(p, q)| Ok(p.to_f64()? - q.to_f64()?)))
    }
}
