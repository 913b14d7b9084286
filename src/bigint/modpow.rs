//! Modular powers: one sliding-window loop over the fastest form of residue that the modulus allows.

use super::barrett::Divisor;
use super::kernel::{add_mul, div_wide, montgomery_product};
use super::reciprocal::inverse_mod_base;
use super::thresholds::thresholds;
use super::{
    Digit, Natural, Outcome, Scratch, add, add_assign, add_digit_assign, bit_length, bits_at, mul, mul_part, negate,
    poll, split, sub, sub_assign, wide_mul,
};

/// `base ** exponent % modulus`, for a `base` below the `modulus` and a trimmed `exponent`.
pub fn mod_pow_digit(base: Digit, exponent: &[Digit], modulus: Digit) -> Digit {
    if modulus.is_multiple_of(2) {
        return binary_power(base, 1, exponent, |a, b| div_wide(wide_mul(a, b), modulus).1);
    }
    let inverse = inverse_mod_base(modulus);
    let montgomery_product = |a, b| {
        let [low, high] = split(wide_mul(a, b));
        let (difference, borrow) = high.overflowing_sub(split(wide_mul(low.wrapping_mul(inverse), modulus))[1]);
        std::hint::select_unpredictable(borrow, difference.wrapping_add(modulus), difference)
    };
    // Only the squares are in Montgomery's form, so each product with one leaves the result in plain form.
    binary_power(div_wide(u128::from(base) << 64, modulus).1, 1 % modulus, exponent, montgomery_product)
}

/// From the low bit up, so that the chain of squares never waits for the chain of products.
#[inline(always)]
fn binary_power(mut square: Digit, one: Digit, exponent: &[Digit], product: impl Fn(Digit, Digit) -> Digit) -> Digit {
    let mut power = one;
    for bit in 0..bit_length(exponent) as usize {
        let wanted = exponent[bit / 64] >> (bit % 64) & 1 == 1;
        power = std::hint::select_unpredictable(wanted, product(power, square), power);
        square = product(square, square);
    }
    power
}

/// `base ** exponent % modulus`. All are trimmed, `base` is below `modulus`, and `exponent` is not zero.
pub fn mod_pow(base: &[Digit], exponent: &[Digit], modulus: &[Digit]) -> Outcome<Natural> {
    // Changing to Montgomery's form and back costs about as much as a few plain steps.
    if modulus[0] % 2 == 1 && bit_length(exponent) > 3 {
        #[cfg(target_arch = "x86_64")]
        if let Some(limbs) = super::kernel::montgomery::LimbModulus::new(modulus) {
            return power_in_limbs(base, exponent, modulus, &limbs);
        }
        if modulus.len() < thresholds().power_by_division {
            return montgomery_power(base, exponent, modulus);
        }
    }
    let len = modulus.len();
    let divisor = Divisor::new(modulus, len + 1, bit_length(exponent) as usize)?;
    let mut scratch = Scratch::default();
    let (product, quotient) = scratch.take(3 * len + 1)?.split_at_mut(2 * len);
    Natural::build(len, |power| {
        power[..base.len()].copy_from_slice(base);
        raise(power, exponent, |out, a, b| {
            mul(product, a, b)?;
            divisor.div_rem(quotient, product)?;
            out.copy_from_slice(&product[..len]);
            Ok(())
        })
    })
}

/// `a * 2**bits % modulus`.
fn to_montgomery(a: &[Digit], bits: u64, modulus: &[Digit]) -> Outcome<Natural> {
    Ok(Natural::div_rem(&Natural::shifted(a, bits)?, modulus)?.1)
}

/// `1 / odd` modulo `B**odd.len()`. Each Newton step doubles the number of right digits.
fn inverse_mod_power(odd: &[Digit]) -> Outcome<Natural> {
    if let &[digit] = odd {
        return Natural::copy_of(&[inverse_mod_base(digit)]);
    }
    let (len, known) = (odd.len(), odd.len().div_ceil(2));
    let mut inverse = inverse_mod_power(&odd[..known])?;
    let mut scratch = Scratch::default();
    let product = scratch.take(len)?;
    inverse.edit(len, |inverse| {
        let (low, high) = inverse.split_at_mut(known);
        mul_part(product, odd, &*low, 0)?;
        mul_part(high, &product[known..], &*low, 0)?;
        negate(high);
        Ok(())
    })??;
    Ok(inverse)
}

/// An odd modulus of `n` digits, for products over `B**n`. A residue has `n` digits, and may be above the modulus.
struct Montgomery<'a> {
    modulus: &'a [Digit],
    /// `-1 / modulus` modulo `B`.
    clearing_factor: Digit,
    /// `1 / modulus` modulo `B**n`, or nothing if rows are the faster.
    inverse: Natural,
}

impl Montgomery<'_> {
    /// `out = a * b / B**n`, with `room` for `3 n + 1` digits.
    #[inline]
    fn mul(&self, out: &mut [Digit], a: &[Digit], b: &[Digit], room: &mut [Digit]) -> Outcome {
        let (modulus, len) = (self.modulus, self.modulus.len());
        if montgomery_product(out, a, b, modulus, self.clearing_factor) {
            return Ok(());
        }
        let (product, multiple) = room.split_at_mut(2 * len);
        mul(product, a, b)?;
        if self.inverse.is_empty() {
            // The carry of each row waits in the digit that the row has cleared.
            for row in 0..len {
                let multiple = product[row].wrapping_mul(self.clearing_factor);
                product[row] = add_mul(&mut product[row..row + len], modulus, multiple);
            }
            if add(out, &product[len..], &product[..len]) {
                sub_assign(out, modulus);
            }
            return Ok(());
        }
        // This multiple of the modulus has the product's low half, whose top digit shows whether its estimate is low.
        mul_part(out, &product[..len], &self.inverse[..], 0)?;
        mul_part(multiple, out, modulus, len - 1)?;
        add_digit_assign(multiple, product[len - 1].wrapping_sub(multiple[0]));
        if sub(out, &product[len..], &multiple[1..]) {
            add_assign(out, modulus);
        }
        Ok(())
    }
}

fn montgomery_power(base: &[Digit], exponent: &[Digit], modulus: &[Digit]) -> Outcome<Natural> {
    let (len, clearing_factor) = (modulus.len(), inverse_mod_base(modulus[0]).wrapping_neg());
    let by_rows = len < thresholds().reduction_by_products;
    let inverse = if by_rows { Natural::default() } else { inverse_mod_power(modulus)? };
    let form = Montgomery { modulus, clearing_factor, inverse };
    let mut scratch = Scratch::default();
    let (one, room) = scratch.take(4 * len + 1)?.split_at_mut(len);
    one.fill(0);
    one[0] = 1;
    let mut power = to_montgomery(base, 64 * len as u64, modulus)?;
    let plain = power.edit(len, |power| {
        raise(power, exponent, |out, a, b| form.mul(out, a, b, room))?;
        Natural::build(len, |plain| form.mul(plain, power, one, room))
    })??;
    // A product with 1 is at most the modulus.
    Ok(if *plain == *modulus { Natural::default() } else { plain })
}

#[cfg(target_arch = "x86_64")]
fn power_in_limbs(
    base: &[Digit],
    exponent: &[Digit],
    modulus: &[Digit],
    limbs: &super::kernel::montgomery::LimbModulus,
) -> Outcome<Natural> {
    let len = limbs.residue_len();
    let mut scratch = Scratch::default();
    let (power, rest) = scratch.take(3 * len)?.split_at_mut(len);
    let (one, plain) = rest.split_at_mut(len);
    limbs.to_limbs(power, &to_montgomery(base, limbs.radix_bits(), modulus)?);
    raise(power, exponent, |out, a, b| {
        limbs.mul(out, a, b);
        Ok(())
    })?;
    limbs.to_limbs(one, &[1]);
    limbs.mul(plain, power, one);
    Natural::build(modulus.len(), |out| {
        limbs.to_digits(out, plain);
        // A product with 1 is at most the modulus.
        if out == modulus {
            out.fill(0);
        }
        Ok(())
    })
}

/// Raise `residue` to a power that is not zero, given a way to multiply residues.
fn raise(
    residue: &mut [Digit],
    exponent: &[Digit],
    mut product: impl FnMut(&mut [Digit], &[Digit], &[Digit]) -> Outcome,
) -> Outcome {
    let (len, mut remaining) = (residue.len(), bit_length(exponent));
    // The width that needs fewest products: those for the table, and one for each window.
    let width = (1..=6).min_by_key(|width| (1 << (width - 1)) + remaining / (width + 1)).unwrap_or(1);
    let mut scratch = Scratch::default();
    let (working, odd_powers) = scratch.take((2 + (1 << (width - 1))) * len)?.split_at_mut(2 * len);
    let (mut power, mut spare) = working.split_at_mut(len);
    odd_powers[..len].copy_from_slice(residue);
    if width > 1 {
        product(spare, residue, residue)?;
    }
    for start in (len..odd_powers.len()).step_by(len) {
        let (known, next) = odd_powers.split_at_mut(start);
        product(&mut next[..len], &known[start - len..], spare)?;
    }

    let mut started = false;
    while remaining > 0 {
        poll()?;
        // The next window is one zero, or else the longest run that starts and ends with a one.
        let span = width.min(remaining);
        let bits = bits_at(exponent, remaining - span) & ((1 << span) - 1);
        let (taken, factor) = if bits >> (span - 1) == 0 {
            (1, None)
        } else {
            let zeros = u64::from(bits.trailing_zeros());
            (span - zeros, Some(&odd_powers[(bits >> (zeros + 1)) as usize * len..][..len]))
        };
        remaining -= taken;
        if let (false, Some(factor)) = (started, factor) {
            power.copy_from_slice(factor);
            started = true;
            continue;
        }
        for _ in 0..taken {
            product(spare, power, power)?;
            std::mem::swap(&mut power, &mut spare);
        }
        if let Some(factor) = factor {
            product(spare, power, factor)?;
            std::mem::swap(&mut power, &mut spare);
        }
    }
    residue.copy_from_slice(power);
    Ok(())
}
