//! Division by multiplying with an inverse, which Newton's iteration finds in the time of a few products.

use super::div::divide_window;
use super::threads::with_threads;
use super::thresholds::thresholds;
use super::{
    Digit, Natural, Outcome, Scratch, add_assign, add_digit_assign, compare, mul_part, negate, shl, shr, sub_assign,
    sub_digit_assign, trimmed,
};

/// [`Inverse::divide`], with an inverse made for the purpose.
pub fn divide<const EXACTLY: bool>(quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit]) -> Outcome {
    // An inverse of half the length costs less than it loses by being used twice.
    let count = quotient.len();
    let blocks = count.div_ceil(divisor.len()).max(if 3 * count > divisor.len() { 2 } else { 1 });
    with_threads(2 * count.min(divisor.len()), || {
        Inverse::new(divisor, count.div_ceil(blocks))?.divide::<EXACTLY>(quotient, window, divisor)
    })
}

/// `B**(2 n) / d` to within a few units, where `d` is the top `n` digits of a normalised divisor.
struct Inverse(Natural);

impl Inverse {
    /// An inverse that yields about `digits` digits of a quotient at a time. The divisor has at least two.
    fn new(divisor: &[Digit], digits: usize) -> Outcome<Self> {
        newton(&divisor[divisor.len().saturating_sub(digits + 1)..]).map(Self)
    }

    /// Divide a window (see `div`) by the divisor that this is the inverse of. Unless `EXACTLY`, there is no remainder
    /// and the quotient may be off by two.
    fn divide<const EXACTLY: bool>(&self, quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit]) -> Outcome {
        // The inverse has a leading digit and a guard digit besides.
        let (len, block) = (divisor.len(), self.0.len() - 2);
        let mut scratch = Scratch::default();
        let product = scratch.take(len.max(block) + 1)?;
        for (index, quotient) in quotient.chunks_mut(block).enumerate().rev() {
            let count = quotient.len();
            let window = &mut window[index * block..][..count + len];
            // Thanks to the guard digits, the whole product would be off by one at most.
            mul_part(&mut product[..=count], &window[len - 1..], &self.0[block - count..], count + 2)?;
            if product[count] == 0 {
                quotient.copy_from_slice(&product[..count]);
            } else {
                quotient.fill(Digit::MAX);
            }
            if index == 0 && !EXACTLY {
                break;
            }
            mul_part(&mut product[..=len], quotient, divisor, 0)?;
            let remainder = &mut window[..=len];
            sub_assign(remainder, &product[..=len]);
            while remainder[len].cast_signed() < 0 {
                sub_digit_assign(quotient, 1);
                add_assign(remainder, divisor);
            }
            while compare(trimmed(remainder), divisor).is_ge() {
                add_digit_assign(quotient, 1);
                sub_assign(remainder, divisor);
            }
        }
        Ok(())
    }
}

/// `B**(2 n) / divisor` to within a few units, in exactly `n + 1` digits.
fn newton(divisor: &[Digit]) -> Outcome<Natural> {
    let len = divisor.len();
    let mut scratch = Scratch::default();
    if len < thresholds().barrett_reused {
        let window = scratch.take(2 * len + 1)?;
        window.fill(Digit::MAX);
        window[2 * len] = 0;
        return Natural::build(len + 1, |inverse| divide_window(inverse, window, divisor));
    }
    // From `x`, the inverse of the top half, step to `x + x * (1 - divisor * x)`. That squares the relative error,
    // and taking more than half makes the square less than a unit.
    let half = len / 2 + 1;
    let rough = newton(&divisor[len - half..])?;
    // The product is within a few divisors of `B**(len + half)`, so only the middle of it is news.
    let (error, correction) = scratch.take(2 * (len - half) + 4)?.split_at_mut(len - half + 2);
    mul_part(error, divisor, &rough, half - 1)?;
    let too_high = error[len - half + 1].cast_signed() >= 0;
    if !too_high {
        negate(error);
    }
    mul_part(correction, error, &rough, half + 1)?;
    Natural::build(len + 1, |inverse| {
        inverse[len - half..].copy_from_slice(&rough);
        _ = if too_high { sub_assign(inverse, correction) } else { add_assign(inverse, correction) };
        // The true inverse is above `B**len`; an estimate just below would be a digit short.
        if inverse[len] == 0 {
            inverse.fill(0);
            inverse[len] = 1;
        }
        Ok(())
    })
}

/// A divisor made ready for many divisions.
pub struct Divisor {
    normalized: Natural,
    shift: u32,
    inverse: Option<Inverse>,
}

impl Divisor {
    /// Prepare the trimmed `divisor` for about `uses` quotients of up to `quotient_len` digits.
    pub fn new(divisor: &[Digit], quotient_len: usize, uses: usize) -> Outcome<Self> {
        let shift = divisor[divisor.len() - 1].leading_zeros();
        let normalized = Natural::shifted(divisor, shift.into())?;
        let block = quotient_len.div_ceil(quotient_len.div_ceil(divisor.len()));
        let repays = uses > 1 && divisor.len() >= thresholds().barrett_reused;
        let inverse = repays.then(|| Inverse::new(&normalized, block)).transpose()?;
        Ok(Self { normalized, shift, inverse })
    }

    pub fn len(&self) -> usize {
        self.normalized.len()
    }

    /// Leaves the remainder in the low digits of `a`. `quotient` has `a.len() - self.len() + 1` digits.
    pub fn div_rem(&self, quotient: &mut [Digit], a: &mut [Digit]) -> Outcome {
        let mut scratch = Scratch::default();
        let window = scratch.take(a.len() + 1)?;
        window[a.len()] = shl(&mut window[..a.len()], a, self.shift);
        match &self.inverse {
            Some(inverse) => inverse.divide::<true>(quotient, window, &self.normalized)?,
            None => divide_window(quotient, window, &self.normalized)?,
        }
        shr(&mut a[..self.len()], &window[..self.len()], self.shift);
        Ok(())
    }
}
