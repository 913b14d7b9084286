//! Bit operations and shifts, which see a negative int as two's complement with endless ones in front.

use super::{Int, IntView};
use crate::bigint::{self, Digit, Scratch, Wide};
use crate::prelude::*;

/// The low 128 bits in two's complement.
#[inline(always)]
fn low_bits(a: IntView) -> Wide {
    if a.negative { a.low_wide().wrapping_neg() } else { a.low_wide() }
}

/// Fill `out` with the low digits of `a` in two's complement.
pub(super) fn write_twos_complement(out: &mut [Digit], a: IntView) {
    let (low, high) = out.split_at_mut(a.digits().len().min(out.len()));
    low.copy_from_slice(&a.digits()[..low.len()]);
    high.fill(0);
    if a.negative {
        bigint::negate(out);
    }
}

#[inline(always)]
pub(super) fn and(a: IntView, b: IntView) -> PyResult<Int> {
    // The result is no longer than an operand that is not negative.
    let bound = |x: IntView| if x.negative { usize::MAX } else { x.block.len().max(1) };
    match bound(a).min(bound(b)) {
        ..=2 => Ok((low_bits(a) & low_bits(b)).into()),
        len => combine(a, b, len, |x, y| x & y),
    }
}

#[inline(always)]
pub(super) fn or(a: IntView, b: IntView) -> PyResult<Int> {
    combine(a, b, usize::MAX, |x, y| x | y)
}

#[inline(always)]
pub(super) fn xor(a: IntView, b: IntView) -> PyResult<Int> {
    combine(a, b, usize::MAX, |x, y| x ^ y)
}

#[inline(always)]
fn combine(a: IntView, b: IntView, max_len: usize, op: impl Fn(Digit, Digit) -> Digit) -> PyResult<Int> {
    let negative = op(a.negative.into(), b.negative.into()) == 1;
    if a.wide().is_some() && b.wide().is_some() {
        let [x0, x1] = bigint::split(low_bits(a));
        let [y0, y1] = bigint::split(low_bits(b));
        let bits = bigint::join(op(x0, y0), op(x1, y1));
        // A negative result with none of these bits set is `-2**128`, which needs a third digit.
        if !negative || bits != 0 {
            return Ok(Int::from_wide(negative, if negative { bits.wrapping_neg() } else { bits }));
        }
    }
    combine_digits(a, b, negative, max_len, op)
}

#[inline(never)]
fn combine_digits(
    a: IntView,
    b: IntView,
    negative: bool,
    max_len: usize,
    op: impl Fn(Digit, Digit) -> Digit,
) -> PyResult<Int> {
    let (long, short) = if a.digits().len() < b.digits().len() { (b, a) } else { (a, b) };
    Int::build(negative, (long.digits().len() + usize::from(negative)).min(max_len), |out| {
        if a.negative || b.negative {
            let mut scratch = Scratch::default();
            let other = scratch.take(out.len())?;
            write_twos_complement(out, a);
            write_twos_complement(other, b);
            out.iter_mut().zip(other).for_each(|(out, other)| *out = op(*out, *other));
        } else {
            let (both, rest) = out.split_at_mut(short.digits().len());
            let (long_low, long_high) = long.digits().split_at(both.len());
            both.iter_mut().zip(long_low).zip(short.digits()).for_each(|((out, &x), &y)| *out = op(x, y));
            rest.iter_mut().zip(long_high).for_each(|(out, &x)| *out = op(x, 0));
        }
        if negative {
            bigint::negate(out);
        }
        Ok(())
    })
}

/// The count as a word, the greatest if it is too large.
#[inline(always)]
fn shift_count(count: IntView) -> PyResult<u64> {
    if count.negative {
        raise!(VALUE_ERROR, "negative shift count");
    }
    Ok(count.digit().unwrap_or(u64::MAX))
}

#[inline(always)]
pub(super) fn shift_left(a: IntView, count: IntView) -> PyResult<Int> {
    let bits = shift_count(count)?;
    match a.wide() {
        Some(0) => Ok(Int::ZERO),
        Some(magnitude) if bits <= magnitude.leading_zeros().into() => {
            Ok(Int::from_wide(a.negative, magnitude << bits))
        }
        _ if count.digit().is_none() => raise!(OVERFLOW_ERROR, "too many digits in integer"),
        _ => shift_digits_left(a.negative, a.digits(), bits),
    }
}

fn shift_digits_left(negative: bool, digits: &[Digit], bits: u64) -> PyResult<Int> {
    let whole = (bits / 64) as usize;
    Int::build(negative, whole + digits.len() + 1, |out| {
        // Clearing gigabytes takes long enough to need watching.
        for zeros in out[..whole].chunks_mut(1 << 20) {
            check_interrupt()?;
            zeros.fill(0);
        }
        out[whole + digits.len()] = bigint::shl(&mut out[whole..][..digits.len()], digits, (bits % 64) as u32);
        Ok(())
    })
}

#[inline(always)]
pub fn shift_right(a: IntView, count: IntView) -> PyResult<Int> {
    let bits = shift_count(count)?;
    match a.wide() {
        Some(magnitude) if !a.negative && bits < 128 => Ok((magnitude >> bits).into()),
        _ => shift_digits_right(a.negative, a.digits(), bits),
    }
}

fn shift_digits_right(negative: bool, digits: &[Digit], bits: u64) -> PyResult<Int> {
    let kept = digits.get((bits / 64) as usize..).unwrap_or_default();
    // Fixed-point arithmetic mostly leaves a word or two, which need no block to be worked out in.
    if !negative && kept.len() <= 2 {
        let digit = |index: usize| kept.get(index).copied().unwrap_or(0);
        return Ok((bigint::join(digit(0), digit(1)) >> (bits % 64)).into());
    }
    Int::build(negative, kept.len() + 1, |out| {
        bigint::shr(&mut out[..kept.len()], kept, (bits % 64) as u32);
        out[kept.len()] = 0;
        // Rounding down makes a negative number's magnitude go up.
        if negative && bigint::trailing_zeros(digits) < bits {
            bigint::add_digit_assign(out, 1);
        }
        Ok(())
    })
}
