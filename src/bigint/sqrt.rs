//! Integer square roots, after Zimmermann, "Karatsuba Square Root": the root of the top half, then one division for
//! the other half of the root. A short root is found a digit at a time.

use super::div::{Want, divide};
use super::kernel::{div_wide, sub_mul};
use super::reciprocal::WideDivisor;
use super::thresholds::{ALWAYS_SCHOOLBOOK, thresholds};
use super::{
    Digit, Outcome, Scratch, Wide, add_assign, add_digit_assign, compare, join, mul, shl, shr, split, sub_assign,
    sub_digit_assign, wide_mul,
};

/// The integer square root of two digits.
#[inline]
pub fn sqrt_wide(a: Wide) -> Digit {
    let [low, high] = split(a);
    let estimate = (high as f64 * 2f64.powi(64) + low as f64).sqrt();
    let mut root = estimate as Digit;
    if high >> 36 != 0 {
        // The double has too few bits; one Newton step supplies the rest.
        let error = a.wrapping_sub(wide_mul(root, root)).cast_signed();
        root = root.saturating_add_signed(((error >> 20) as i64 as f64 * 2f64.powi(19) / estimate) as i64);
    }
    while wide_mul(root, root) > a {
        root -= 1;
    }
    while a - wide_mul(root, root) > 2 * Wide::from(root) {
        root += 1;
    }
    root
}

/// Fill `root`, of `a.len().div_ceil(2)` digits, with the integer square root of the trimmed `a`, which is not zero.
pub fn sqrt(root: &mut [Digit], a: &[Digit]) -> Outcome {
    // A root with a digit after the point needs only an estimate from its last division.
    let fraction = usize::from(root.len() >= ALWAYS_SCHOOLBOOK && root.len() >= thresholds().estimated_root);
    let len = root.len() + fraction;
    let mut scratch = Scratch::default();
    let (scaled, scaled_root) = scratch.take(3 * len)?.split_at_mut(2 * len);
    // Scale by a power of four, up to an even number of digits with one of the top two bits set.
    let (padding, shift) = (a.len() % 2, a[a.len() - 1].leading_zeros() & !1);
    let spare_bits = 32 * padding as u32 + shift / 2;
    (scaled[0], scaled[fraction], scaled[2 * fraction]) = (0, 0, 0);
    shl(&mut scaled[2 * fraction + padding..], a, shift);
    sqrt_rem(scaled_root, scaled, Some(64 * fraction as u32 + spare_bits))?;
    shr(root, &scaled_root[fraction..], spare_bits);
    Ok(())
}

/// The root of `a`, which is twice as long and scaled as above. The remainder replaces the low half of `a`, and its
/// top bit is returned. With `spare_bits`, the caller wants neither the remainder nor that many low bits of the root.
fn sqrt_rem(root: &mut [Digit], a: &mut [Digit], spare_bits: Option<u32>) -> Outcome<bool> {
    let (len, low_len) = (root.len(), root.len() / 2);
    if len < ALWAYS_SCHOOLBOOK || len < thresholds().recursive_root {
        return Ok(schoolbook(root, a));
    }
    let (low, high) = root.split_at_mut(low_len);
    let mut top = sqrt_rem(high, &mut a[2 * low_len..], None)?;

    // Divide the remainder and the next digits by `high`, and halve the quotient. Its top digit is 0, 1 or 2.
    let mut quotient_top: Digit = 0;
    let remainder = &mut a[2 * low_len..low_len + len];
    while top || compare(remainder, high).is_ge() {
        top &= !sub_assign(remainder, high);
        quotient_top += 1;
    }
    let want = if spare_bits >= Some(64) { Want::WholePart } else { Want::Remainder };
    divide(low, &mut a[low_len..low_len + len], high, want)?;
    let is_settled = want.is_met_by(low);
    // How many times `high` goes back into the remainder.
    let mut unused = low[0] & 1;
    if quotient_top == 2 {
        // The half would be `B**low_len`, which is always one too many.
        low.fill(Digit::MAX);
        unused += 2;
    } else {
        halve(low, quotient_top);
    }
    if is_settled {
        return Ok(false);
    }
    let mut top: i32 = (0..unused).map(|_| i32::from(add_assign(&mut a[low_len..len], high))).sum();

    // The root is one too high if the remainder is below the square of `low`. Leading digits nearly always tell.
    if let Some(spare_bits) = spare_bits {
        let leading = low[low_len - 1];
        let clearly_above = top > 0 || a[2 * low_len - 1] > split(wide_mul(leading, leading))[1].saturating_add(2);
        if clearly_above || low[0].trailing_zeros() < spare_bits.min(64) {
            return Ok(false);
        }
    }
    let (remainder, square) = a.split_at_mut(len);
    mul(&mut square[..2 * low_len], low, low)?;
    top -= i32::from(sub_assign(remainder, &square[..2 * low_len]));
    if top < 0 {
        sub_digit_assign(root, 1);
        top += i32::from(add_assign(remainder, root)) + i32::from(add_assign(remainder, root));
        top += i32::from(add_digit_assign(remainder, 1));
    }
    Ok(top != 0)
}

/// [`sqrt_rem`] by long division, in which the divisor is twice the root so far, followed by the digit being tried.
fn schoolbook(root: &mut [Digit], a: &mut [Digit]) -> bool {
    let len = root.len();
    let square = join(a[2 * len - 2], a[2 * len - 1]);
    let first = sqrt_wide(square);
    a[2 * len - 2..].copy_from_slice(&split(square - wide_mul(first, first)));
    // Until the end `root` holds the divisor, without its top digit, which is 1.
    root[len - 1] = first << 1;
    let mut leading: Option<WideDivisor> = None;
    for at in (0..len - 1).rev() {
        let (divisor, window) = (&mut root[at..], &mut a[2 * at..at + len + 2]);
        let known = divisor.len() - 1;
        // Half of the window over the root gives the digit, or a little more.
        let half = |at: usize| (join(window[at], window[at + 1]) >> 1) as Digit;
        let high = join(half(known), half(known + 1));
        let mut digit = match leading {
            Some(leading) if high < leading.divisor => leading.div_rem(half(known - 1), high).0,
            None if high < join(0, first) => div_wide(high, first).0,
            _ => Digit::MAX,
        };
        divisor[0] = digit;
        let (low, above) = window.split_at_mut(known + 1);
        let borrow = Wide::from(sub_mul(low, divisor, digit)) + Wide::from(digit);
        let mut top = join(above[0], above[1]).wrapping_sub(borrow).cast_signed();
        while top < 0 {
            top += 1 + i128::from(add_assign(low, divisor));
            digit -= 1;
            divisor[0] = digit;
            top += i128::from(add_digit_assign(low, digit));
        }
        above[0] = top as Digit;
        divisor[0] = digit << 1;
        divisor[1] |= digit >> 63;
        if known == 1 && at > 0 {
            leading = Some(WideDivisor::leading(&[digit, first]));
        }
    }
    halve(root, 1);
    a[len] != 0
}

/// Shift right by a bit, which comes from the digit `above`.
fn halve(digits: &mut [Digit], mut above: Digit) {
    for digit in digits.iter_mut().rev() {
        (*digit, above) = (*digit >> 1 | above << 63, *digit);
    }
}
