//! The inner loops. Each function here checks its lengths and picks the best kernel that the processor can run.
//!
//! Every kernel has a twin in `portable`. The linear ones take pointers, so that one loop serves both when the
//! output is a fresh block and when it is one of the inputs.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod adx;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod fma;
#[cfg(target_arch = "x86_64")]
mod ifma;
#[cfg(target_arch = "x86_64")]
pub mod montgomery;
#[cfg(target_arch = "x86_64")]
mod panel;
mod portable;

use super::{Digit, Wide, join, split, wide_mul};
#[cfg(target_arch = "x86_64")]
use super::{
    cpu::{Tier, tier},
    thresholds::{ALIGNED_PASS, ALWAYS_SCHOOLBOOK, IFMA_PRODUCT, VECTOR_PASS, thresholds},
};

/// The longest factor that is worth giving to [`schoolbook_mul`] whole, beside one of `shorter` digits.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn longest_row(shorter: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if shorter >= thresholds().doubles_product {
        return fma::MAX_DIGITS;
    }
    usize::MAX
}

/// Call the first listed kernel whose tier and condition hold, or else the last expression.
macro_rules! choose {
    ($($tier:ident if $worthwhile:expr => $kernel:expr,)+ _ => $portable:expr $(,)?) => {
        cfg_select! {
            target_arch = "x86_64" => $(if $worthwhile && tier() >= Tier::$tier { $kernel } else)+ { $portable },
            _ => $portable,
        }
    };
}

/// `out = a + b`, or `a - b` if `SUBTRACT`, on `len` digits. Returns the carry or borrow.
///
/// # Safety
/// Each pointer is valid for `len` digits, and `out` either equals an input or does not overlap it.
#[inline(always)]
unsafe fn carry_pass<const SUBTRACT: bool>(out: *mut Digit, a: *const Digit, b: *const Digit, len: usize) -> bool {
    // SAFETY: the caller's promise, and `choose!` checks the processor.
    unsafe {
        choose! {
            Avx512 if len >= VECTOR_PASS => avx512::carry_pass::<SUBTRACT>(out, a, b, len),
            Avx2 if len >= ALIGNED_PASS => avx2::carry_pass::<SUBTRACT>(out, a, b, len),
            Avx2 if len >= VECTOR_PASS => adx::carry_pass::<SUBTRACT>(out, a, b, len),
            _ => portable::carry_pass::<SUBTRACT>(out, a, b, len, false),
        }
    }
}

/// `out = a + b`, or `a - b` if `SUBTRACT`, all of one length. Returns the carry or borrow.
#[inline]
pub fn add_or_sub<const SUBTRACT: bool>(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> bool {
    assert!(a.len() == out.len() && b.len() == out.len());
    // SAFETY: the lengths agree, and `out` is exclusive.
    unsafe { carry_pass::<SUBTRACT>(out.as_mut_ptr(), a.as_ptr(), b.as_ptr(), out.len()) }
}

/// [`add_or_sub`] in place.
#[inline]
pub fn add_or_sub_assign<const SUBTRACT: bool>(a: &mut [Digit], b: &[Digit]) -> bool {
    assert!(a.len() == b.len());
    let out = a.as_mut_ptr();
    // SAFETY: the lengths agree, and the output is exactly the first input.
    unsafe { carry_pass::<SUBTRACT>(out, out, b.as_ptr(), b.len()) }
}

/// # Safety
/// As for [`carry_pass`].
#[inline(always)]
unsafe fn scale(out: *mut Digit, a: *const Digit, len: usize, factor: Digit) -> Digit {
    // SAFETY: the caller's promise, and `choose!` checks the processor.
    unsafe {
        choose! {
            Avx512 if len >= 2 * VECTOR_PASS && factor < 1 << 52 => avx512::scale(out, a, len, factor),
            Avx2 if len >= 4 => adx::scale(out, a, len, factor),
            _ => portable::scale(out, a, len, factor),
        }
    }
}

/// `out = a * factor`, both of one length. Returns the digit that is carried out.
#[inline]
pub fn mul_digit(out: &mut [Digit], a: &[Digit], factor: Digit) -> Digit {
    assert!(out.len() == a.len());
    // SAFETY: the lengths agree, and `out` is exclusive.
    unsafe { scale(out.as_mut_ptr(), a.as_ptr(), a.len(), factor) }
}

/// [`mul_digit`] in place.
#[inline]
pub fn mul_digit_assign(a: &mut [Digit], factor: Digit) -> Digit {
    let out = a.as_mut_ptr();
    // SAFETY: the output is exactly the input.
    unsafe { scale(out, out, a.len(), factor) }
}

/// `out += a * factor`, both of one length. Returns the digit that is carried out.
#[inline(always)]
pub fn add_mul(out: &mut [Digit], a: &[Digit], factor: Digit) -> Digit {
    assert!(out.len() == a.len());
    choose! {
        // SAFETY: the lengths agree, and `choose!` checks the processor.
        Avx2 if a.len() >= 4 => unsafe { adx::add_mul(out.as_mut_ptr(), a.as_ptr(), a.len(), factor) },
        _ => portable::add_mul(out, a, factor),
    }
}

/// `out -= a * factor`, both of one length. Returns the digit that is borrowed.
#[inline(always)]
pub fn sub_mul(out: &mut [Digit], a: &[Digit], factor: Digit) -> Digit {
    assert!(out.len() == a.len());
    choose! {
        // SAFETY: the lengths agree, and `choose!` checks the processor.
        Avx2 if a.len() >= 4 => unsafe { adx::sub_mul(out.as_mut_ptr(), a.as_ptr(), a.len(), factor) },
        _ => portable::sub_mul(out, a, factor),
    }
}

/// `out[i]` becomes the digit that starts `bits` (1 to 63) into `a[i]` and ends in `a[i + 1]`.
#[inline]
pub fn funnel_shift(out: &mut [Digit], a: &[Digit], bits: u32) {
    choose! {
        // SAFETY: `choose!` checks the processor.
        Avx512 if out.len() >= VECTOR_PASS => unsafe { avx512::funnel_shift(out, a, bits) },
        // SAFETY: `choose!` checks the processor.
        Avx2 if out.len() >= VECTOR_PASS => unsafe { avx2::funnel_shift(out, a, bits) },
        _ => portable::funnel_shift(out, a, bits),
    }
}

/// `out = a * b` in quadratic time. `b` is not empty and no longer than `a`.
#[inline]
pub fn schoolbook_mul(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    assert!(out.len() == a.len() + b.len());
    choose! {
        Avx512 if b.len() >= 3 && a.len() * b.len() >= IFMA_PRODUCT && b.len() <= ifma::MAX_DIGITS => {
            // SAFETY: `choose!` checks the processor.
            unsafe { ifma::mul(out, a, b) }
        },
        // SAFETY: `choose!` checks the processor.
        Avx2 if suits_doubles(a, b) => unsafe { fma::mul(out, a, b, 0) },
        // SAFETY: `choose!` checks the processor.
        Avx2 if b.len() >= 4 || b.len() >= 2 && a.len() <= panel::WIDTH => unsafe { panel::mul(out, a, b) },
        _ => mul_by_rows(out, a, b),
    }
}

/// `out = a * a` in quadratic time. `a` is not empty.
#[inline]
pub fn schoolbook_square(out: &mut [Digit], a: &[Digit]) {
    assert!(out.len() == 2 * a.len());
    choose! {
        Avx512 if a.len() * a.len() >= IFMA_PRODUCT && a.len() <= ifma::MAX_DIGITS => {
            // SAFETY: `choose!` checks the processor.
            unsafe { ifma::square(out, a) }
        },
        // SAFETY: `choose!` checks the processor.
        Avx2 if suits_doubles(a, a) => unsafe { fma::square(out, a) },
        // SAFETY: `choose!` checks the processor.
        Avx2 if a.len() >= 2 => unsafe { panel::mul(out, a, a) },
        _ => if a.len() < 8 { mul_by_rows(out, a, a) } else { square_by_rows(out, a) },
    }
}

/// The digits of `a * b` from `start` up as `mul_part` gives them, if a kernel can leave out the rest. Returns
/// whether one could. `b` is no longer than `a`.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn schoolbook_part(out: &mut [Digit], a: &[Digit], b: &[Digit], start: usize) -> bool {
    choose! {
        Avx2 if suits_doubles(a, b) => {
            // SAFETY: `choose!` checks the processor.
            unsafe { fma::mul(out, a, b, start) };
            true
        },
        _ => false,
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn suits_doubles(a: &[Digit], b: &[Digit]) -> bool {
    b.len() >= ALWAYS_SCHOOLBOOK && b.len() >= thresholds().doubles_product && a.len() <= fma::MAX_DIGITS
}

/// `out = a * b / B**n` modulo an odd `modulus` of `n` digits, if the processor can keep so many in its registers.
/// Returns whether it can. The residues may be above the modulus. The clearing factor is `-1 / modulus` modulo `B`.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn montgomery_product(
    out: &mut [Digit],
    a: &[Digit],
    b: &[Digit],
    modulus: &[Digit],
    clearing_factor: Digit,
) -> bool {
    choose! {
        Avx2 if modulus.len() <= panel::WIDTH => {
            // SAFETY: `choose!` checks the processor.
            unsafe { panel::montgomery_product(out, a, b, modulus, clearing_factor) };
            true
        },
        _ => false,
    }
}

fn mul_by_rows(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    let len = a.len();
    out[len] = mul_digit(&mut out[..len], a, b[0]);
    for (row, &factor) in b.iter().enumerate().skip(1) {
        out[row + len] = add_mul(&mut out[row..row + len], a, factor);
    }
}

/// Sums each product of two different digits once, then doubles the sum and adds the digits' squares.
fn square_by_rows(out: &mut [Digit], a: &[Digit]) {
    let len = a.len();
    (out[0], out[2 * len - 1]) = (0, 0);
    out[len] = mul_digit(&mut out[1..len], &a[1..], a[0]);
    for row in 1..len - 1 {
        out[row + len] = add_mul(&mut out[2 * row + 1..row + len], &a[row + 1..], a[row]);
    }
    let (mut shifted_out, mut carry): (Wide, _) = (0, false);
    for (pair, &digit) in out.as_chunks_mut().0.iter_mut().zip(a) {
        let [low, high] = *pair;
        let sum;
        (sum, carry) = (join(low, high) << 1 | shifted_out).carrying_add(wide_mul(digit, digit), carry);
        shifted_out = Wide::from(high >> 63);
        *pair = split(sum);
    }
}

/// The quotient and remainder of `numerator / divisor`. The quotient must fit one digit.
#[inline(always)]
pub fn div_wide(numerator: Wide, divisor: Digit) -> (Digit, Digit) {
    let [low, high] = split(numerator);
    assert!(high < divisor);
    #[cfg(target_arch = "x86_64")]
    {
        let (quotient, remainder);
        // SAFETY: `div` touches only the named registers, and cannot trap as the quotient fits.
        unsafe {
            std::arch::asm!("div {}", in(reg) divisor, inout("rax") low => quotient, inout("rdx") high => remainder,
                options(pure, nomem, nostack));
        }
        (quotient, remainder)
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        let quotient = (numerator / Wide::from(divisor)) as Digit;
        (quotient, low.wrapping_sub(quotient.wrapping_mul(divisor)))
    }
}
