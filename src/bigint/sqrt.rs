//! Integer square roots, after Zimmermann, "Karatsuba Square Root": the root of the top half, then one division for
//! the other half of the root.

use super::div::{Want, divide};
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
    if len == 1 {
        let square = join(a[0], a[1]);
        root[0] = sqrt_wide(square);
        let [remainder, top] = split(square - wide_mul(root[0], root[0]));
        a[0] = remainder;
        return Ok(top != 0);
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
        let mut above = quotient_top;
        for digit in low.iter_mut().rev() {
            (*digit, above) = (*digit >> 1 | above << 63, *digit);
        }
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
