//! What takes one pass over the digits: comparing, adding, subtracting and shifting.

use std::cmp::Ordering;

use super::{Digit, join, kernel};

pub use kernel::mul_digit_assign;

/// `a` without its leading zeros.
#[inline]
pub fn trimmed(a: &[Digit]) -> &[Digit] {
    &a[..a.iter().rposition(|&digit| digit != 0).map_or(0, |top| top + 1)]
}

/// Compares two numbers that are trimmed or of one length.
#[inline]
pub fn compare(a: &[Digit], b: &[Digit]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// The number of bits in the trimmed `a`.
#[inline]
pub fn bit_length(a: &[Digit]) -> u64 {
    a.last().map_or(0, |top| 64 * a.len() as u64 - u64::from(top.leading_zeros()))
}

/// The number of zero bits below the lowest one; none for zero.
#[inline]
pub fn trailing_zeros(a: &[Digit]) -> u64 {
    a.iter().position(|&digit| digit != 0).map_or(0, |at| 64 * at as u64 + u64::from(a[at].trailing_zeros()))
}

/// The 64 bits of `a` from bit `start` up.
#[inline]
pub fn bits_at(a: &[Digit], start: u64) -> Digit {
    let digit = |at: u64| a.get(at as usize).copied().unwrap_or(0);
    (join(digit(start / 64), digit(start / 64 + 1)) >> (start % 64)) as Digit
}

#[inline(always)]
fn ripple<const SUBTRACT: bool>(a: &mut [Digit], mut amount: Digit) -> bool {
    for digit in a {
        let carry;
        (*digit, carry) = if SUBTRACT { digit.overflowing_sub(amount) } else { digit.overflowing_add(amount) };
        if !carry {
            return false;
        }
        amount = 1;
    }
    amount != 0
}

#[inline(always)]
fn add_or_sub<const SUBTRACT: bool>(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> bool {
    let ((out_low, out_high), (a_low, a_high)) = (out.split_at_mut(b.len()), a.split_at(b.len()));
    let carry = kernel::add_or_sub::<SUBTRACT>(out_low, a_low, b);
    if a_high.is_empty() {
        return carry;
    }
    out_high.copy_from_slice(a_high);
    ripple::<SUBTRACT>(out_high, carry.into())
}

#[inline(always)]
fn add_or_sub_assign<const SUBTRACT: bool>(a: &mut [Digit], b: &[Digit]) -> bool {
    let (low, high) = a.split_at_mut(b.len());
    kernel::add_or_sub_assign::<SUBTRACT>(low, b) && ripple::<SUBTRACT>(high, 1)
}

/// `out = a + b`, where `out` is as long as `a`, and `b` no longer. Returns the carry.
#[inline]
pub fn add(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> bool {
    add_or_sub::<false>(out, a, b)
}

/// `out = a - b`, where `out` is as long as `a`, and `b` no longer. Returns the borrow.
#[inline]
pub fn sub(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> bool {
    add_or_sub::<true>(out, a, b)
}

/// `a += b`, where `b` is no longer than `a`. Returns the carry.
pub fn add_assign(a: &mut [Digit], b: &[Digit]) -> bool {
    add_or_sub_assign::<false>(a, b)
}

/// `a -= b`, where `b` is no longer than `a`. Returns the borrow.
pub fn sub_assign(a: &mut [Digit], b: &[Digit]) -> bool {
    add_or_sub_assign::<true>(a, b)
}

/// `a += amount`. Returns the carry.
#[inline]
pub fn add_digit_assign(a: &mut [Digit], amount: Digit) -> bool {
    ripple::<false>(a, amount)
}

/// `a -= amount`. Returns the borrow.
#[inline]
pub fn sub_digit_assign(a: &mut [Digit], amount: Digit) -> bool {
    ripple::<true>(a, amount)
}

/// Replace `a` with its two's complement.
#[inline]
pub fn negate(a: &mut [Digit]) {
    a.iter_mut().for_each(|digit| *digit = !*digit);
    add_digit_assign(a, 1);
}

/// `out = a << bits`, both of one length, for `bits` below 64. Returns the bits shifted out.
#[inline]
pub fn shl(out: &mut [Digit], a: &[Digit], bits: u32) -> Digit {
    if bits == 0 || a.is_empty() {
        out.copy_from_slice(a);
        return 0;
    }
    out[0] = a[0] << bits;
    kernel::funnel_shift(&mut out[1..], a, 64 - bits);
    a[a.len() - 1] >> (64 - bits)
}

/// `out = a >> bits`, both of one length, for `bits` below 64.
#[inline]
pub fn shr(out: &mut [Digit], a: &[Digit], bits: u32) {
    if bits == 0 || a.is_empty() {
        return out.copy_from_slice(a);
    }
    let top = a.len() - 1;
    kernel::funnel_shift(&mut out[..top], a, bits);
    out[top] = a[top] >> bits;
}
