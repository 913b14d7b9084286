//! Division: by one digit, schoolbook, and recursively after Burnikel and Ziegler. `barrett` takes the largest sizes.
//!
//! The methods share one shape. The divisor is *normalised*, its top bit set. The *window* is as long as quotient
//! and divisor together, its top part is below the divisor, and the remainder is left in its low part.

use super::kernel::{div_wide, sub_mul};
use super::reciprocal::{DigitDivisor, WideDivisor};
use super::thresholds::{ALWAYS_SCHOOLBOOK, HARDWARE_DIVISION, PARALLEL_DIVISION, thresholds};
use super::{
    Digit, Outcome, Scratch, Wide, add_assign, barrett, compare, join, mul, poll, shl, shr, split, sub_assign,
    sub_digit_assign, trimmed, wide_mul,
};

/// Five products of a digit and a number below this add up to less than two digits.
const FOLDING_LIMIT: Digit = 1 << 61;

/// `quotient = a / divisor`, both of one length. Returns the remainder.
#[inline]
pub fn div_rem_digit(quotient: &mut [Digit], a: &[Digit], divisor: Digit) -> Digit {
    let mut remainder = 0;
    if a.len() <= HARDWARE_DIVISION {
        for (quotient, &digit) in quotient.iter_mut().zip(a).rev() {
            (*quotient, remainder) = div_wide(join(digit, remainder), divisor);
        }
        return remainder;
    }
    if a.len() >= PARALLEL_DIVISION && divisor < FOLDING_LIMIT {
        divide_in_parts::<4>(quotient, a, divisor)
    } else {
        divide_in_parts::<1>(quotient, a, divisor)
    }
}

/// Each step of a division waits for the one before. A remainder alone is found much faster, and knowing the one that
/// enters each of several parts lets them all be divided side by side.
fn divide_in_parts<const PARTS: usize>(quotient: &mut [Digit], a: &[Digit], divisor: Digit) -> Digit {
    let (len, shift) = (a.len() / PARTS, divisor.leading_zeros());
    let mut entering = div_rem_digit(&mut quotient[PARTS * len..], &a[PARTS * len..], divisor);
    let mut remainders = [0; PARTS];
    for (part, (quotient, a)) in quotient.chunks_exact_mut(len).zip(a.chunks_exact(len)).take(PARTS).enumerate().rev() {
        remainders[part] = entering << shift | shl(quotient, a, shift);
        if part > 0 {
            entering = continue_remainder(entering, a, divisor);
        }
    }
    let divisor = DigitDivisor::new(divisor << shift);
    for at in (0..len).rev() {
        for (part, remainder) in remainders.iter_mut().enumerate() {
            let digit = &mut quotient[part * len + at];
            (*digit, *remainder) = divisor.div_rem(*digit, *remainder);
        }
    }
    remainders[0] >> shift
}

/// The quotient and remainder of numbers of up to two digits. A one-digit divisor needs no library call.
#[inline(always)]
pub fn div_rem_wide(a: Wide, divisor: Wide) -> (Wide, Wide) {
    if divisor & divisor.wrapping_sub(1) == 0 {
        return (a >> divisor.trailing_zeros(), a & (divisor - 1));
    }
    let ([low, high], [divisor, 0]) = (split(a), split(divisor)) else { return (a / divisor, a % divisor) };
    let (quotient_high, rest) = if high < divisor { (0, high) } else { (high / divisor, high % divisor) };
    let (quotient_low, remainder) = div_wide(join(low, rest), divisor);
    (join(quotient_low, quotient_high), remainder.into())
}

/// `a % divisor`.
#[inline]
pub fn rem_digit(a: &[Digit], divisor: Digit) -> Digit {
    continue_remainder(0, a, divisor)
}

/// The remainder of a number that ends in `a`, given that of the digits above.
#[inline]
fn continue_remainder(above: Digit, a: &[Digit], divisor: Digit) -> Digit {
    let by_steps = |digits: &[Digit], start| digits.iter().rfold(start, |rest, &d| div_wide(join(d, rest), divisor).1);
    if a.len() <= 2 * HARDWARE_DIVISION || !(2..FOLDING_LIMIT).contains(&divisor) {
        return by_steps(a, above);
    }
    // Fold four digits at a time into two, weighting each with its power of `B`.
    let mut power = 1;
    let weights: [Digit; 5] = std::array::from_fn(|_| {
        power = by_steps(&[0], power);
        power
    });
    let (groups, top) = a.as_chunks::<4>();
    let folded = groups.iter().rfold(Wide::from(by_steps(top, above)), |folded, &[d0, d1, d2, d3]| {
        let [d4, d5] = split(folded);
        let fresh = Wide::from(d0) + wide_mul(d1, weights[0]) + wide_mul(d2, weights[1]) + wide_mul(d3, weights[2]);
        fresh + wide_mul(d4, weights[3]) + wide_mul(d5, weights[4])
    });
    by_steps(&split(folded), 0)
}

/// Divides `a` by the trimmed `divisor`, which is no longer. `quotient` has `a.len() - divisor.len() + 1` digits,
/// and `remainder` as many as the divisor.
pub fn div_rem(quotient: &mut [Digit], remainder: &mut [Digit], a: &[Digit], divisor: &[Digit]) -> Outcome {
    if let &[divisor] = divisor {
        remainder[0] = div_rem_digit(quotient, a, divisor);
        return Ok(());
    }
    let mut scratch = Scratch::default();
    let (window, shift) = (scratch.take(a.len() + 1)?, divisor[divisor.len() - 1].leading_zeros());
    window[a.len()] = shl(&mut window[..a.len()], a, shift);
    // The remainder's room holds the normalised divisor until the end.
    shl(remainder, divisor, shift);
    divide_window(quotient, window, remainder)?;
    shr(remainder, &window[..divisor.len()], shift);
    Ok(())
}

/// [`div_rem`] for when only the quotient is wanted. Returns whether the remainder is zero.
pub fn div(quotient: &mut [Digit], a: &[Digit], divisor: &[Digit]) -> Outcome<bool> {
    let (count, len) = (quotient.len(), divisor.len());
    let mut scratch = Scratch::default();
    if len < ALWAYS_SCHOOLBOOK || (len < count + 6 && len < thresholds().estimated_quotient) {
        let remainder = scratch.take(len)?;
        div_rem(quotient, remainder, a, divisor)?;
        return Ok(trimmed(remainder).is_empty());
    }
    // Only the leading digits of a long divisor matter, unless the quotient is all but whole.
    let (mut ignored, shift) = (if len < count + 6 { 0 } else { len - count - 3 }, divisor[len - 1].leading_zeros());
    loop {
        let (leading, kept) = (&a[ignored..], len - ignored);
        let (window, rest) = scratch.take(2 * (count + kept + 1))?.split_at_mut(leading.len() + 2);
        let (normalized, with_fraction) = rest.split_at_mut(kept);
        window[0] = 0;
        window[leading.len() + 1] = shl(&mut window[1..=leading.len()], leading, shift);
        shl(normalized, &divisor[ignored..], shift);
        divide(with_fraction, window, normalized, Want::WholePart)?;
        if ignored == 0 || Want::WholePart.is_met_by(with_fraction) {
            quotient.copy_from_slice(&with_fraction[1..]);
            return Ok(with_fraction[0] == 0 && trimmed(&window[..kept]).is_empty());
        }
        ignored = 0;
    }
}

/// What a division is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    Remainder,
    /// The quotient's lowest digit lies after the point, and only the others need be right. The last products, which
    /// do little but find the remainder, are then left out if they could not change those.
    WholePart,
}

impl Want {
    /// Whether an estimate of the quotient will do. Each product that is left out moves it by two at most.
    /// If this is false of a division's result, the division went on to the remainder.
    #[inline(always)]
    pub(super) fn is_met_by(self, estimate: &[Digit]) -> bool {
        const MARGIN: Digit = 1 << 16;
        self == Want::WholePart && (MARGIN..Digit::MAX - MARGIN).contains(&estimate[0])
    }
}

/// [`divide`], to the remainder.
#[inline]
pub(super) fn divide_window(quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit]) -> Outcome {
    divide(quotient, window, divisor, Want::Remainder)
}

/// Divide a window by a normalised divisor, by the best method for their sizes.
#[inline]
pub(super) fn divide(quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit], want: Want) -> Outcome {
    if let &[divisor] = divisor {
        for at in (0..quotient.len()).rev() {
            (quotient[at], window[at]) = div_wide(join(window[at], window[at + 1]), divisor);
        }
        return Ok(());
    }
    let shorter = quotient.len().min(divisor.len());
    if shorter < ALWAYS_SCHOOLBOOK {
        schoolbook(quotient, window, divisor, WideDivisor::leading(divisor));
        Ok(())
    } else if shorter < thresholds().barrett_division {
        recursive(quotient, window, divisor, WideDivisor::leading(divisor), want)
    } else {
        barrett::divide(quotient, window, divisor, want)
    }
}

/// Knuth's algorithm D, guessing each quotient digit from three digits by two so that it is hardly ever too high.
fn schoolbook(quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit], leading: WideDivisor) {
    let (len, tail) = (divisor.len(), &divisor[..divisor.len() - 2]);
    // The top two digits of the running remainder stay out of memory.
    let mut top = join(window[window.len() - 2], window[window.len() - 1]);
    for (at, quotient) in quotient.iter_mut().enumerate().rev() {
        let part = &mut window[at..at + len];
        if top == leading.divisor {
            std::hint::cold_path();
            part[len - 1] = top as Digit;
            *quotient = Digit::MAX;
            sub_mul(part, divisor, Digit::MAX);
            top = join(part[len - 2], part[len - 1]);
            continue;
        }
        (*quotient, top) = leading.div_rem(part[len - 2], top);
        let too_high;
        (top, too_high) = top.overflowing_sub(sub_mul(&mut part[..len - 2], tail, *quotient).into());
        if too_high {
            std::hint::cold_path();
            *quotient -= 1;
            top = top.wrapping_add(leading.divisor).wrapping_add(add_assign(&mut part[..len - 2], tail).into());
        }
    }
    window[len - 2..len].copy_from_slice(&split(top));
}

fn recursive(
    quotient: &mut [Digit],
    window: &mut [Digit],
    divisor: &[Digit],
    leading: WideDivisor,
    want: Want,
) -> Outcome {
    let (count, len) = (quotient.len(), divisor.len());
    if count.min(len) < thresholds().recursive_division {
        schoolbook(quotient, window, divisor, leading);
        return Ok(());
    }
    poll()?;
    if count >= len {
        let block = count.div_ceil(2).min(len);
        for (index, quotient) in quotient.chunks_mut(block).enumerate().skip(1).rev() {
            let window = &mut window[index * block..][..quotient.len() + len];
            recursive(quotient, window, divisor, leading, Want::Remainder)?;
        }
        return recursive(&mut quotient[..block], &mut window[..block + len], divisor, leading, want);
    }

    // Dividing by the top `count` digits alone gives a quotient that is at most two too high.
    let (tail, head) = divisor.split_at(len - count);
    let overflows = compare(&window[len..], head).is_ge();
    if overflows {
        sub_assign(&mut window[len..], head);
    }
    recursive(quotient, &mut window[tail.len()..], head, leading, want)?;
    if want.is_met_by(quotient) {
        return Ok(());
    }
    let mut scratch = Scratch::default();
    let (product, remainder) = (scratch.take(len)?, &mut window[..len]);
    mul(product, quotient, tail)?;
    let mut debt = u32::from(sub_assign(remainder, product));
    if overflows {
        debt += u32::from(sub_assign(&mut remainder[count..], tail));
    }
    while debt > 0 {
        sub_digit_assign(quotient, 1);
        debt -= u32::from(add_assign(remainder, divisor));
    }
    Ok(())
}
