//! Products and powers: schoolbook, then Karatsuba, then the number-theoretic transform.
//!
//! A square is a product whose factors are the same slice; each method notices that and saves what it can.

use super::threads::{both, with_threads};
use super::thresholds::{ALWAYS_SCHOOLBOOK, thresholds};
use super::{
    Digit, Halt, Natural, Outcome, Scratch, add, add_assign, bit_length, compare, kernel, ntt, poll, shr, sub,
    sub_assign, trailing_zeros, trimmed,
};

/// `out = a * b`, where `out` is as long as both together.
#[inline]
pub fn mul(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Outcome {
    let (a, b) = if a.len() < b.len() { (b, a) } else { (a, b) };
    if b.is_empty() {
        out.fill(0);
    } else if std::ptr::eq(a, b) {
        if b.len() >= ALWAYS_SCHOOLBOOK && b.len() >= thresholds().karatsuba_square {
            return subquadratic(out, a, b);
        }
        kernel::schoolbook_square(out, a);
    } else {
        if b.len() >= ALWAYS_SCHOOLBOOK && b.len() >= thresholds().karatsuba {
            return subquadratic(out, a, b);
        } else if b.len() >= ALWAYS_SCHOOLBOOK && a.len() > kernel::longest_row(b.len()) {
            return in_pieces(out, a, b, kernel::longest_row(b.len()));
        }
        kernel::schoolbook_mul(out, a, b);
    }
    Ok(())
}

/// Fill `out` with the digits of `a * b` from `start` up, all of which the product has room for. Unless `start` is
/// zero, they may be those of a number that is one less there, if that is not negative.
pub fn mul_part(out: &mut [Digit], a: &[Digit], b: &[Digit], start: usize) -> Outcome {
    let end = start + out.len();
    let (a, b) = (&a[..a.len().min(end)], &b[..b.len().min(end)]);
    let (a, b) = if a.len() < b.len() { (b, a) } else { (a, b) };
    if b.len() < 3 * thresholds().karatsuba && kernel::schoolbook_part(out, a, b, start) {
        return Ok(());
    }
    let mut scratch = Scratch::default();
    let product = scratch.take(a.len() + b.len())?;
    mul(product, a, b)?;
    out.copy_from_slice(&product[start..end]);
    Ok(())
}

fn subquadratic(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Outcome {
    poll()?;
    if (thresholds().transform..=ntt::MAX_SHORTER_FACTOR).contains(&b.len()) {
        if a.len() > 8 * b.len() {
            return in_pieces(out, a, b, 7 * b.len());
        }
        if let Some(outcome) = with_threads(out.len(), || ntt::mul(out, a, b)) {
            return outcome;
        }
    }
    if b.len() > a.len().div_ceil(2) { karatsuba(out, a, b) } else { in_pieces(out, a, b, b.len()) }
}

/// A lopsided product, `piece` digits of the longer factor at a time.
fn in_pieces(out: &mut [Digit], a: &[Digit], b: &[Digit], piece: usize) -> Outcome {
    let mut scratch = Scratch::default();
    let overlap = scratch.take(b.len())?;
    mul(&mut out[..piece + b.len()], &a[..piece], b)?;
    for (index, part) in a.chunks(piece).enumerate().skip(1) {
        poll()?;
        let window = &mut out[index * piece..][..part.len() + b.len()];
        overlap.copy_from_slice(&window[..b.len()]);
        mul(window, part, b)?;
        add_assign(window, overlap);
    }
    Ok(())
}

/// `out = |a - b|`, where `out` is as long as `a`, and `b` no longer. Returns whether `a < b`.
fn distance(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> bool {
    let less = compare(trimmed(a), trimmed(b)).is_lt();
    if less {
        let (low, high) = out.split_at_mut(b.len());
        sub(low, b, &a[..b.len()]);
        high.fill(0);
    } else {
        sub(out, a, b);
    }
    less
}

/// Three half-size products instead of four: `a0 b1 + a1 b0 = a0 b0 + a1 b1 - (a0 - a1)(b0 - b1)`.
fn karatsuba(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Outcome {
    let half = a.len().div_ceil(2);
    let ((a0, a1), (b0, b1)) = (a.split_at(half), b.split_at(half));
    let mut scratch = Scratch::default();
    let (cross, middle) = scratch.take(4 * half + 1)?.split_at_mut(2 * half);

    let (a_gap, b_gap) = middle[..2 * half].split_at_mut(half);
    let a_rises = distance(a_gap, a0, a1);
    let (b_rises, b_gap) = if std::ptr::eq(a, b) { (a_rises, &*a_gap) } else { (distance(b_gap, b0, b1), &*b_gap) };
    let (low, high) = out.split_at_mut(2 * half);
    let ends = || both(2 * half, || mul(low, a0, b0), || mul(high, a1, b1));
    with_threads(4 * half, || both(2 * half, ends, || mul(cross, a_gap, b_gap)))?;

    middle[2 * half] = add(&mut middle[..2 * half], low, high).into();
    if a_rises == b_rises {
        sub_assign(middle, cross);
    } else {
        add_assign(middle, cross);
    }
    add_assign(&mut out[half..], trimmed(middle));
    Ok(())
}

/// `base ** exponent`, for a trimmed `base` and an `exponent` that are not zero.
pub fn pow(base: &[Digit], exponent: u64) -> Outcome<Natural> {
    // The factors of two become one shift at the end.
    let twos = trailing_zeros(base);
    let base = &base[(twos / 64) as usize..];
    let mut odd_room = Scratch::default();
    let odd = odd_room.take(base.len())?;
    shr(odd, base, (twos % 64) as u32);
    let odd = trimmed(odd);
    let shift = twos.checked_mul(exponent).ok_or(Halt::OutOfMemory)?;
    if odd == [1] {
        return Natural::shifted(odd, shift);
    }

    // Asking for all the room at once refuses an absurd power before any work is done.
    let room = (bit_length(odd).checked_mul(exponent).ok_or(Halt::OutOfMemory)? / 64 + 2) as usize;
    let mut scratch = Scratch::default();
    let (mut power, mut spare) = scratch.take(2 * room)?.split_at_mut(room);
    let mut len = odd.len();
    power[..len].copy_from_slice(odd);
    for bit in (0..exponent.ilog2()).rev() {
        mul(&mut spare[..2 * len], &power[..len], &power[..len])?;
        len = trimmed(&spare[..2 * len]).len();
        if exponent >> bit & 1 == 1 {
            mul(&mut power[..len + odd.len()], &spare[..len], odd)?;
            len = trimmed(&power[..len + odd.len()]).len();
        } else {
            std::mem::swap(&mut power, &mut spare);
        }
    }
    Natural::shifted(&power[..len], shift)
}
