//! Dividing by one or two digits with multiplications, after Möller and Granlund, "Improved division by invariant
//! integers". A divisor here is *normalised*: its top bit is set.

use super::kernel::div_wide;
use super::{Digit, Wide, join, split, wide_mul};

/// A normalised one-digit divisor.
#[derive(Clone, Copy)]
pub struct DigitDivisor {
    divisor: Digit,
    /// `(B**2 - 1) / divisor - B`.
    reciprocal: Digit,
}

impl DigitDivisor {
    #[inline]
    pub fn new(divisor: Digit) -> Self {
        Self { divisor, reciprocal: div_wide(join(Digit::MAX, !divisor), divisor).0 }
    }

    pub const fn constant(divisor: Digit) -> Self {
        Self { divisor, reciprocal: (Wide::MAX / divisor as Wide) as Digit }
    }

    /// The quotient and remainder of `high * B + low`, where `high` is below the divisor.
    #[inline(always)]
    pub fn div_rem(self, low: Digit, high: Digit) -> (Digit, Digit) {
        let [fraction, quotient] = split(wide_mul(self.reciprocal, high).wrapping_add(join(low, high + 1)));
        let remainder = low.wrapping_sub(quotient.wrapping_mul(self.divisor));
        let over = remainder > fraction;
        let quotient = quotient.wrapping_sub(over.into());
        let remainder = std::hint::select_unpredictable(over, remainder.wrapping_add(self.divisor), remainder);
        if remainder >= self.divisor {
            std::hint::cold_path();
            return (quotient + 1, remainder - self.divisor);
        }
        (quotient, remainder)
    }
}

/// A normalised two-digit divisor.
#[derive(Clone, Copy)]
pub struct WideDivisor {
    pub divisor: Wide,
    /// `(B**3 - 1) / divisor - B`.
    reciprocal: Digit,
}

impl WideDivisor {
    /// From the top two digits of `digits`.
    #[inline]
    pub fn leading(digits: &[Digit]) -> Self {
        let (low, high) = (digits[digits.len() - 2], digits[digits.len() - 1]);
        // One step of long division of `B**3 - 1 - B * divisor`, whose estimate is at most two too high.
        let (mut reciprocal, rest) = div_wide(join(!low, !high), high);
        let (mut remainder, mut negative) = join(Digit::MAX, rest).overflowing_sub(wide_mul(reciprocal, low));
        while negative {
            reciprocal -= 1;
            let carry;
            (remainder, carry) = remainder.overflowing_add(join(low, high));
            negative = !carry;
        }
        Self { divisor: join(low, high), reciprocal }
    }

    /// The quotient and remainder of `high * B + low`, where `high` is below the divisor.
    #[inline(always)]
    pub fn div_rem(self, low: Digit, high: Wide) -> (Digit, Wide) {
        let ([middle, top], [divisor_low, divisor_high]) = (split(high), split(self.divisor));
        let [fraction, quotient] = split(wide_mul(self.reciprocal, top).wrapping_add(high));
        let remainder = join(low, middle.wrapping_sub(quotient.wrapping_mul(divisor_high)))
            .wrapping_sub(self.divisor)
            .wrapping_sub(wide_mul(divisor_low, quotient));
        let over = split(remainder)[1] >= fraction;
        let quotient = quotient.wrapping_add((!over).into());
        let remainder = std::hint::select_unpredictable(over, remainder.wrapping_add(self.divisor), remainder);
        if remainder >= self.divisor {
            std::hint::cold_path();
            return (quotient + 1, remainder - self.divisor);
        }
        (quotient, remainder)
    }
}

/// The digit whose product with `odd` is 1 modulo `B`. Each Newton step doubles the number of right bits.
#[inline]
pub fn inverse_mod_base(odd: Digit) -> Digit {
    let five_bits = odd.wrapping_mul(3) ^ 2;
    (0..4).fold(five_bits, |inverse, _| inverse.wrapping_mul(Digit::wrapping_sub(2, odd.wrapping_mul(inverse))))
}
