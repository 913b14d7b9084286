//! Products and powers: schoolbook, then Karatsuba, then a Fourier transform, then a number-theoretic one.
//!
//! A square is a product whose factors are the same slice; each method notices that and saves what it can.

use super::fft::{Factor, Transforms};
use super::threads::{both, with_threads};
use super::thresholds::{ALWAYS_SCHOOLBOOK, thresholds};
use super::{
    Digit, Halt, Natural, Outcome, Scratch, add, add_assign, bit_length, compare, fft, kernel, ntt, poll, shr, sub,
    sub_assign, trailing_zeros, trimmed,
};

/// `out = a * b`, where `out` is as long as both together.
#[inline]
pub fn mul(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Outcome {
    let (a, b) = if a.len() < b.len() { (b, a) } else { (a, b) };
    match b.len() {
        0 => out.fill(0),
        ALWAYS_SCHOOLBOOK.. if a.len() >= thresholds().karatsuba => return mul_long(out, a, b),
        _ => schoolbook(out, a, b),
    }
    Ok(())
}

#[inline(always)]
fn schoolbook(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    if std::ptr::eq(a, b) { kernel::schoolbook_square(out, a) } else { kernel::schoolbook_mul(out, a, b) }
}

/// `b` is no longer than `a`.
fn mul_long(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Outcome {
    let karatsuba_from = if std::ptr::eq(a, b) { thresholds().karatsuba_square } else { thresholds().karatsuba };
    // A transform that is longer than this costs more for each digit than it saves.
    let longest = (8 * b.len()).next_power_of_two();
    if (thresholds().number_theoretic..=ntt::MAX_SHORTER_FACTOR).contains(&b.len()) {
        if out.len() > longest {
            return in_pieces(out, a, b, longest - b.len());
        }
        if let Some(outcome) = with_threads(out.len(), || ntt::mul(out, a, b)) {
            return outcome;
        }
    }
    if b.len() <= fft::MAX_LEN / 2 && repays_fourier(out.len(), a, b) {
        let len = longest.min(fft::MAX_LEN);
        poll()?;
        if out.len() <= len { fft::mul_sub(out, a, b.into(), &[]) } else { in_pieces(out, a, b, len - b.len()) }
    } else if b.len() >= karatsuba_from {
        poll()?;
        if b.len() > a.len().div_ceil(2) { karatsuba(out, a, b) } else { in_pieces(out, a, b, b.len()) }
    } else if a.len() > kernel::longest_row(b.len()) {
        in_pieces(out, a, b, kernel::longest_row(b.len()))
    } else {
        schoolbook(out, a, b);
        Ok(())
    }
}

/// The transform's cost goes with the length of its result, and the schoolbook's with the area.
#[inline]
fn repays_fourier(len: usize, a: &[Digit], b: &[Digit]) -> bool {
    a.len().saturating_mul(2 * b.len()) >= thresholds().fourier.saturating_mul(len)
}

fn suits_fourier(len: usize, a: &[Digit], b: &[Digit]) -> bool {
    a.len().min(b.len()) >= ALWAYS_SCHOOLBOOK && repays_fourier(len, a, b) && fft::fits(len, a, b)
}

/// [`mul`] by a factor that may keep its transforms.
#[inline]
pub fn mul_by(out: &mut [Digit], a: &[Digit], b: Factor) -> Outcome {
    if suits_fourier(out.len(), a, b.digits) { fft::mul_sub(out, a, b, &[]) } else { mul(out, a, b.digits) }
}

/// Fill `out` with the digits of `a * b` from `start` up, all of which the product has room for. Unless `start` is
/// zero, they may be those of a number that is one less there, if that is not negative.
pub fn mul_part<'a>(out: &mut [Digit], a: &[Digit], b: impl Into<Factor<'a>>, start: usize) -> Outcome {
    let (end, b) = (start + out.len(), b.into());
    let (a, b) = (&a[..a.len().min(end)], if b.digits.len() > end { Factor::from(&b.digits[..end]) } else { b });
    let (long, short) = if a.len() < b.digits.len() { (b.digits, a) } else { (a, b.digits) };
    if short.len() < thresholds().whole_product && kernel::schoolbook_part(out, long, short, start) {
        return Ok(());
    }
    let mut scratch = Scratch::default();
    let product = scratch.take(long.len() + short.len())?;
    mul_by(product, a, b)?;
    out.copy_from_slice(&product[start..end]);
    Ok(())
}

/// `out = a * b - c` in two's complement, where so many leading digits cancel that its magnitude has room in `out`.
/// That is no longer than `c`, nor than the factors together.
pub fn mul_sub(out: &mut [Digit], a: &[Digit], b: Factor, c: &[Digit]) -> Outcome {
    if suits_fourier(out.len(), a, b.digits) && out.len() >= thresholds().whole_product {
        return fft::mul_sub(out, a, b, c);
    }
    mul_part(out, a, b, 0)?;
    sub_assign(out, &c[..out.len()]);
    Ok(())
}

/// A lopsided product, `piece` digits of the longer factor at a time.
fn in_pieces(out: &mut [Digit], a: &[Digit], b: &[Digit], piece: usize) -> Outcome {
    let (mut scratch, transforms) = (Scratch::default(), Transforms::default());
    let (overlap, factor) = (scratch.take(b.len())?, transforms.of(b));
    mul_by(&mut out[..piece + b.len()], &a[..piece], factor)?;
    for (index, part) in a.chunks(piece).enumerate().skip(1) {
        poll()?;
        let window = &mut out[index * piece..][..part.len() + b.len()];
        overlap.copy_from_slice(&window[..b.len()]);
        mul_by(window, part, factor)?;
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
