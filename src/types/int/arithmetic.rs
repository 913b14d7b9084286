//! Sums, products and quotients with signs. Each tries 128-bit arithmetic first, then works on digits.

use std::ops;

use super::{Int, IntData, IntView, bitwise, conversion, division_by_zero, power};
use crate::bigint::{self, Digit, Wide};
use crate::prelude::*;

/// The VM's way in, past the search for a slot. `None` unless both values are exact ints and have the operator.
#[inline(never)]
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<PyResult> {
    let a = IntView::of_exact(left)?;
    let b = IntView::of_exact(right)?;
    (op != BinaryOp::MatMul).then(|| operate(op, a, b))
}

/// Every binary slot of int.
#[inline(never)]
pub fn slot(op: BinaryOp, left: &Value, right: &Value) -> PyResult {
    IntView::of(left).zip(IntView::of(right)).map_or(Ok(Value::NOT_IMPLEMENTED), |(a, b)| operate(op, a, b))
}

#[inline(always)]
fn operate(op: BinaryOp, a: IntView, b: IntView) -> PyResult {
    let result = match op {
        BinaryOp::Add => add(a, b),
        BinaryOp::Sub => sub(a, b),
        BinaryOp::Mul => mul(a, b),
        BinaryOp::FloorDiv => floor_div(a, b),
        BinaryOp::Mod => modulo(a, b),
        BinaryOp::And => bitwise::and(a, b),
        BinaryOp::Or => bitwise::or(a, b),
        BinaryOp::Xor => bitwise::xor(a, b),
        BinaryOp::LShift => bitwise::shift_left(a, b),
        BinaryOp::RShift => bitwise::shift_right(a, b),
        BinaryOp::Pow => return power::any_power(a, b),
        BinaryOp::TrueDiv => return conversion::true_div(a, b).map(Value::from),
        BinaryOp::DivMod => return div_mod(a, b).map(Value::from),
        BinaryOp::MatMul => return Ok(Value::NOT_IMPLEMENTED),
    };
    result.map(Value::from)
}

/// Work out `left op right` in `left`'s own block, if nothing else refers to it and the operation is one that cannot
/// fail: a sum, a difference that keeps the sign, or a product with one digit. Returns whether it did.
#[inline]
pub fn binary_in_place(op: BinaryOp, left: &mut Value, right: &Value) -> bool {
    let is_roomy = |big: &Ref<IntData>| big.is_resizable() && (3..big.capacity()).contains(&big.items().len());
    left.exact().is_some_and(is_roomy) && IntView::of_exact(right).is_some_and(|right| update(op, left, right))
}

fn update(op: BinaryOp, target: &mut Value, right: IntView) -> bool {
    let Ok(mut big) = std::mem::take(target).downcast::<IntData>() else { unreachable!("the caller checked") };
    let (sign, digits) = big.unique_mut().expect("the caller checked");
    let len = digits.len();
    let other = right.digits();
    let adds = (sign.negative == right.negative) == (op == BinaryOp::Add);
    let carry = match op {
        BinaryOp::Add | BinaryOp::Sub if adds && other.len() <= len => Some(bigint::add_assign(digits, other).into()),
        // With two digits more, the difference loses one at most, and stays outside the pool.
        BinaryOp::Add | BinaryOp::Sub if other.len() + 2 <= len => Some(bigint::sub_assign(digits, other).into()),
        BinaryOp::Mul if other.len() == 1 => {
            sign.negative ^= right.negative;
            Some(bigint::mul_digit_assign(digits, other[0]))
        }
        _ => None,
    };
    let used = bigint::trimmed(digits).len();
    match carry {
        Some(top @ 1..) => big.extend_in_place(&[top]).expect("the block has room"),
        _ => big.truncate(used),
    }
    *target = big.into();
    carry.is_some()
}

#[inline(always)]
pub(super) fn add(a: IntView, b: IntView) -> PyResult<Int> {
    if let (Some(x), Some(y)) = (a.wide(), b.wide()) {
        if a.negative != b.negative {
            return Ok(Int::from_wide(a.negative == (x > y), x.abs_diff(y)));
        } else if let Some(sum) = x.checked_add(y) {
            return Ok(Int::from_wide(a.negative, sum));
        }
    }
    add_digits(a.negative, a.digits(), b.negative, b.digits())
}

fn add_digits(a_negative: bool, a: &[Digit], b_negative: bool, b: &[Digit]) -> PyResult<Int> {
    if a_negative == b_negative {
        let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
        return Int::build(a_negative, long.len() + 1, |sum| {
            sum[long.len()] = bigint::add(&mut sum[..long.len()], long, short).into();
            Ok(())
        });
    }
    let (negative, large, small) = if bigint::compare(a, b).is_lt() { (b_negative, b, a) } else { (a_negative, a, b) };
    Int::build(negative, large.len(), |difference| {
        bigint::sub(difference, large, small);
        Ok(())
    })
}

#[inline(always)]
pub(super) fn sub(a: IntView, b: IntView) -> PyResult<Int> {
    add(a, b.negated())
}

#[inline(always)]
pub(super) fn mul(a: IntView, b: IntView) -> PyResult<Int> {
    let negative = a.negative != b.negative;
    match (a.digit(), b.digit()) {
        (Some(x), Some(y)) => Ok(Int::from_wide(negative, Wide::from(x) * Wide::from(y))),
        _ => mul_digits(negative, a.digits(), b.digits()),
    }
}

fn mul_digits(negative: bool, a: &[Digit], b: &[Digit]) -> PyResult<Int> {
    Int::build(negative, a.len() + b.len(), |product| {
        match (a, b) {
            (long, &[factor]) | (&[factor], long) => {
                product[long.len()] = bigint::mul_digit(&mut product[..long.len()], long, factor);
            }
            _ => bigint::mul(product, a, b)?,
        }
        Ok(())
    })
}

/// Floor division of magnitudes of up to two digits. `None` for longer ones.
#[inline(always)]
fn div_mod_wide(a: IntView, b: IntView) -> PyResult<Option<(Wide, Wide)>> {
    if b.is_zero() {
        return Err(division_by_zero());
    }
    let (Some(x), Some(y)) = (a.wide(), b.wide()) else { return Ok(None) };
    let (quotient, remainder) = bigint::div_rem_wide(x, y);
    Ok(Some(if a.negative != b.negative && remainder != 0 {
        (quotient + 1, y - remainder)
    } else {
        (quotient, remainder)
    }))
}

#[inline(always)]
pub(super) fn floor_div(a: IntView, b: IntView) -> PyResult<Int> {
    let negative = a.negative != b.negative;
    match div_mod_wide(a, b)? {
        Some((quotient, _)) => Ok(Int::from_wide(negative, quotient)),
        None => quotient(negative, a.digits(), b.digits(), bigint::div),
    }
}

/// The floor of a quotient whose magnitude `divide` finds, saying whether it is exact.
#[inline]
fn quotient(
    negative: bool,
    a: &[Digit],
    b: &[Digit],
    divide: impl FnOnce(&mut [Digit], &[Digit], &[Digit]) -> bigint::Outcome<bool>,
) -> PyResult<Int> {
    let Some(len) = (a.len() + 1).checked_sub(b.len()).filter(|&len| len > 0) else {
        return Ok(Int::from(-i64::from(negative && !a.is_empty())));
    };
    Int::build(negative, len + 1, |quotient| {
        let is_exact = divide(&mut quotient[..len], a, b)?;
        quotient[len] = (negative && !is_exact && bigint::add_digit_assign(&mut quotient[..len], 1)).into();
        Ok(())
    })
}

#[inline(always)]
pub(super) fn modulo(a: IntView, b: IntView) -> PyResult<Int> {
    if let Some((_, remainder)) = div_mod_wide(a, b)? {
        return Ok(Int::from_wide(b.negative, remainder));
    }
    let Some(divisor) = b.digit() else {
        return Ok(div_mod_digits(a.negative != b.negative, a.digits(), b.negative, b.digits())?.1);
    };
    let rest = bigint::rem_digit(a.digits(), divisor);
    Ok(Int::from_wide(b.negative, if a.negative != b.negative && rest != 0 { divisor - rest } else { rest }.into()))
}

#[inline(always)]
pub fn div_mod(a: IntView, b: IntView) -> PyResult<(Int, Int)> {
    let negative = a.negative != b.negative;
    if let Some((quotient, remainder)) = div_mod_wide(a, b)? {
        return Ok((Int::from_wide(negative, quotient), Int::from_wide(b.negative, remainder)));
    }
    let Some(divisor) = b.digit().filter(|_| !negative) else {
        return div_mod_digits(negative, a.digits(), b.negative, b.digits());
    };
    let mut remainder = 0;
    let quotient = Int::build(false, a.digits().len(), |quotient| {
        remainder = bigint::div_rem_digit(quotient, a.digits(), divisor);
        Ok(())
    })?;
    Ok((quotient, Int::from_wide(b.negative, remainder.into())))
}

fn div_mod_digits(
    negative: bool,
    dividend: &[Digit],
    divisor_negative: bool,
    divisor: &[Digit],
) -> PyResult<(Int, Int)> {
    let mut floor = Int::ZERO;
    let remainder = Int::build(divisor_negative, divisor.len(), |rest| {
        if dividend.len() < divisor.len() {
            rest.fill(0);
            rest[..dividend.len()].copy_from_slice(dividend);
        }
        floor = quotient(negative, dividend, divisor, |quotient, a, b| {
            bigint::div_rem(quotient, rest, a, b).map(|()| bigint::trimmed(rest).is_empty())
        })?;
        if negative && !bigint::trimmed(rest).is_empty() {
            bigint::negate(rest);
            bigint::add_assign(rest, divisor);
        }
        Ok(())
    })?;
    Ok((floor, remainder))
}

/// The operators on `&Int`, for Rust code. Each gives a `PyResult`, and `/` rounds down as `//` does.
macro_rules! operators {
    ($($operator:ident $method:ident $function:path, $on_words:expr;)*) => {$(
        impl ops::$operator for &Int {
            type Output = PyResult<Int>;

            #[inline]
            fn $method(self, other: &Int) -> PyResult<Int> {
                #[inline(never)]
                fn general(left: &Int, right: &Int) -> PyResult<Int> {
                    $function(left.view(), right.view())
                }
                let words = self.0.as_pooled().zip(other.0.as_pooled()).and_then(|(a, b)| $on_words(a, b));
                words.map_or_else(|| general(self, other), |result: i64| Ok(result.into()))
            }
        }

        impl ops::$operator<i64> for &Int {
            type Output = PyResult<Int>;

            fn $method(self, other: i64) -> PyResult<Int> {
                self.$method(&Int::from(other))
            }
        }
    )*};
}

operators! {
    Add add add, i64::checked_add;
    Sub sub sub, i64::checked_sub;
    Mul mul mul, i64::checked_mul;
    Div div floor_div, |a: i64, b: i64| (b > 0).then(|| a.div_euclid(b));
    Shl shl bitwise::shift_left, |a: i64, b: i64| a.checked_mul((0..63).contains(&b).then(|| 1 << b)?);
}

impl ops::Neg for &Int {
    type Output = PyResult<Int>;

    fn neg(self) -> PyResult<Int> {
        self.0.as_pooled().map_or_else(|| self.view().negated().to_int(), |word| Ok((-word).into()))
    }
}

impl Int {
    pub fn div_mod(&self, divisor: &Int) -> PyResult<(Int, Int)> {
        div_mod(self.view(), divisor.view())
    }

    /// The int nearest to `self / divisor`, the even one on a tie. The divisor is positive.
    pub fn div_nearest(&self, divisor: &Int) -> PyResult<Int> {
        let (floor, remainder) = self.div_mod(divisor)?;
        let side = (&remainder << 1)?.cmp(divisor);
        &floor + i64::from(side.is_gt() || side.is_eq() && floor.view().is_odd())
    }

    #[inline]
    pub fn gcd(&self, other: &Int) -> PyResult<Int> {
        let a = self.view();
        let b = other.view();
        Ok(match ((a.digit(), a), (b.digit(), b)) {
            ((Some(x), _), (Some(y), _)) => bigint::gcd_digit(x, y).into(),
            ((Some(short @ 1..), _), (_, long)) | ((_, long), (Some(short @ 1..), _)) => {
                bigint::gcd_digit(bigint::rem_digit(long.digits(), short), short).into()
            }
            _ => match (a.wide(), b.wide()) {
                (Some(x), Some(y)) => bigint::gcd_wide(x, y).into(),
                _ => Int::from_natural(bigint::gcd(a.digits(), b.digits()))?,
            },
        })
    }

    /// The square root of the magnitude, rounded down.
    #[inline]
    pub fn sqrt(&self) -> PyResult<Int> {
        let view = self.view();
        match view.wide() {
            Some(square) => Ok(bigint::sqrt_wide(square).into()),
            None => Int::build(false, view.digits().len().div_ceil(2), |root| Ok(bigint::sqrt(root, view.digits())?)),
        }
    }
}
