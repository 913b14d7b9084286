//! The kernels in plain Rust: what runs on other processors and on short operands.

use crate::bigint::Digit;

/// # Safety
/// Each pointer is valid for `len` digits, and `out` either equals an input or does not overlap it.
#[inline(always)]
pub unsafe fn carry_pass<const SUBTRACT: bool>(
    out: *mut Digit,
    a: *const Digit,
    b: *const Digit,
    len: usize,
    mut carry: bool,
) -> bool {
    let mut step = |at: usize| {
        // SAFETY: `at < len`, and a digit is read before it is overwritten.
        unsafe {
            let (a, b) = (*a.add(at), *b.add(at));
            (*out.add(at), carry) = if SUBTRACT { a.borrowing_sub(b, carry) } else { a.carrying_add(b, carry) };
        }
    };
    // Within a group of four the carry stays in the processor's flag.
    for group in 0..len / 4 {
        (0..4).for_each(|offset| step(4 * group + offset));
    }
    (len & !3..len).for_each(step);
    carry
}

/// # Safety
/// As for [`carry_pass`].
#[inline(always)]
pub unsafe fn scale(out: *mut Digit, a: *const Digit, len: usize, factor: Digit) -> Digit {
    let mut carry = 0;
    for at in 0..len {
        // SAFETY: `at < len`, and a digit is read before it is overwritten.
        unsafe { (*out.add(at), carry) = (*a.add(at)).carrying_mul(factor, carry) };
    }
    carry
}

#[inline(always)]
pub fn add_mul(out: &mut [Digit], a: &[Digit], factor: Digit) -> Digit {
    let mut carry = 0;
    for (out, &digit) in out.iter_mut().zip(a) {
        (*out, carry) = digit.carrying_mul_add(factor, *out, carry);
    }
    carry
}

/// Uses `x - y == !(!x + y)`.
#[inline(always)]
pub fn sub_mul(out: &mut [Digit], a: &[Digit], factor: Digit) -> Digit {
    let mut borrow = 0;
    for (out, &digit) in out.iter_mut().zip(a) {
        let sum;
        (sum, borrow) = digit.carrying_mul_add(factor, !*out, borrow);
        *out = !sum;
    }
    borrow
}

#[inline(always)]
pub fn funnel_shift(out: &mut [Digit], a: &[Digit], bits: u32) {
    for ((out, low), high) in out.iter_mut().zip(a).zip(&a[1..]) {
        *out = low >> bits | high << (64 - bits);
    }
}
