//! Division by multiplying with an inverse, which Newton's iteration finds in the time of a few products.

use super::div::{Want, divide_window};
use super::fft::Transforms;
use super::threads::with_threads;
use super::thresholds::thresholds;
use super::{
    Digit, Natural, Outcome, Scratch, add_assign, add_digit_assign, compare, mul_part, mul_sub, negate, poll, shl, shr,
    sub_assign, sub_digit_assign, trimmed,
};

/// [`Inverse::divide`], with an inverse made for the purpose.
pub fn divide(quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit], want: Want) -> Outcome {
    // An inverse of half the length costs less than it loses by being used twice.
    let count = quotient.len();
    let blocks = count.div_ceil(divisor.len()).max(if 3 * count > divisor.len() { 2 } else { 1 });
    with_threads(count.min(divisor.len()), || {
        Inverse::new(divisor, count.div_ceil(blocks))?.divide(quotient, window, divisor, want)
    })
}

struct Inverse {
    /// `B**(2 n) / d` to within a few units, where `d` is the top `n` digits of a normalised divisor.
    digits: Natural,
    transforms: Transforms,
    divisor_transforms: Transforms,
}

impl Inverse {
    /// An inverse that yields about `digits` digits of a quotient at a time. The divisor has at least two.
    fn new(divisor: &[Digit], digits: usize) -> Outcome<Self> {
        let digits = newton(&divisor[divisor.len().saturating_sub(digits + 1)..])?;
        Ok(Self { digits, transforms: Transforms::default(), divisor_transforms: Transforms::default() })
    }

    /// Divide a window (see `div`) by the divisor that this is the inverse of.
    fn divide(&self, quotient: &mut [Digit], window: &mut [Digit], divisor: &[Digit], want: Want) -> Outcome {
        // The inverse has a leading digit and a guard digit besides.
        let (len, block) = (divisor.len(), self.digits.len() - 2);
        let mut scratch = Scratch::default();
        let product = scratch.take(len.max(block) + 1)?;
        for (index, quotient) in quotient.chunks_mut(block).enumerate().rev() {
            poll()?;
            let count = quotient.len();
            let window = &mut window[index * block..][..count + len];
            let unused = if 8 * count > 7 * block { 0 } else { block - count };
            let inverse = if unused == 0 { self.transforms.of(&self.digits) } else { (&self.digits[unused..]).into() };
            // Thanks to the guard digits, the whole product would be off by one at most.
            mul_part(&mut product[..=count], &window[len - 1..], inverse, block - unused + 2)?;
            if product[count] == 0 {
                quotient.copy_from_slice(&product[..count]);
            } else {
                quotient.fill(Digit::MAX);
            }
            if index == 0 && want.is_met_by(quotient) {
                return Ok(());
            }
            let remainder = &mut product[..=len];
            mul_sub(remainder, quotient, self.divisor_transforms.of(divisor), window)?;
            negate(remainder);
            while remainder[len].cast_signed() < 0 {
                sub_digit_assign(quotient, 1);
                add_assign(remainder, divisor);
            }
            while compare(trimmed(remainder), divisor).is_ge() {
                add_digit_assign(quotient, 1);
                sub_assign(remainder, divisor);
            }
            window[..=len].copy_from_slice(remainder);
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
    // The product is within a few divisors of `B**(len + half)`.
    let (power, error) = scratch.take(2 * len + half + 2)?.split_at_mut(len + half + 1);
    power.fill(0);
    power[len + half] = 1;
    mul_sub(error, divisor, (&rough[..]).into(), power)?;
    let (error, correction) = (&mut error[half - 1..], &mut power[..len - half + 2]);
    let too_high = error[len - half + 1].cast_signed() >= 0;
    if !too_high {
        negate(error);
    }
    mul_part(correction, error, &rough[..], half + 1)?;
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
            Some(inverse) => inverse.divide(quotient, window, &self.normalized, Want::Remainder)?,
            None => divide_window(quotient, window, &self.normalized)?,
        }
        shr(&mut a[..self.len()], &window[..self.len()], self.shift);
        Ok(())
    }
}
