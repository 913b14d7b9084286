//! Stein's algorithm on the lowest and the leading bits of long numbers, after Pornin, "Optimized Binary GCD for
//! Modular Inversion". Its steps wait for no division, so they are found faster than Lehmer's, but gain fewer bits.

use std::hint::select_unpredictable;

use super::{Digit, join, negate, wide_mul};

/// A run of steps. With entries `[[p, q], [r, s]]`, it takes two odd numbers to the odd `|p a - q b| / B` and
/// `|s b - r a| / B`, which have the same common divisors. The entries are below `2**63`, so the greater at least halves.
struct Halvings([[Digit; 2]; 2]);

/// Shrink two odd numbers that are padded to one length, keeping their common divisors, until they have two digits or
/// are too alike or too unlike. Returns whether they shrank at all.
pub fn reduce(a: &mut [Digit], b: &mut [Digit]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = super::cpu::avx2() {
        // For BMI2, whose shifts and products take any register.
        return fearless_simd::Simd::vectorize(
            simd,
            #[inline(always)]
            || run(a, b),
        );
    }
    run(a, b)
}

#[inline(always)]
fn run(a: &mut [Digit], b: &mut [Digit]) -> bool {
    let (mut len, mut moved) = (a.len(), false);
    while len > 2
        && let Some(halvings) = Halvings::find(&a[..len], &b[..len])
    {
        halvings.reduce(&mut a[..len], &mut b[..len]);
        moved = true;
        while a[len - 1] | b[len - 1] == 0 {
            len -= 1;
        }
    }
    moved
}

impl Halvings {
    /// For odd numbers padded to one length, of two digits or more. `None` if they are too alike or too unlike.
    #[inline(always)]
    fn find(a: &[Digit], b: &[Digit]) -> Option<Self> {
        let top = a.len() - 1;
        let unused = (a[top] | b[top]).leading_zeros();
        // The leading bits only choose which number is the greater, and a wrong choice only changes a sign.
        let [mut a_top, mut b_top] =
            [a, b].map(|number| (join(number[top - 1], number[top]) << (unused % 64) >> 64) as Digit);
        let (mut a_low, mut b_low) = (a[0], b[0]);
        // The rows' magnitudes. Their signs alternate, within a row and between the two.
        let (mut a_row, mut b_row): ([Digit; 2], [Digit; 2]) = ([1, 0], [0, 1]);
        let (mut bits_left, mut is_swapped) = (64, false);
        loop {
            let gap = a_low.wrapping_sub(b_low);
            let zeros = gap.trailing_zeros();
            if zeros >= bits_left {
                break;
            }
            let is_less = a_top < b_top;
            let lesser = |a: Digit, b: Digit| select_unpredictable(is_less, a, b);
            (a_low, b_low) = (lesser(gap.wrapping_neg(), gap) >> zeros, lesser(a_low, b_low));
            (a_top, b_top) =
                (lesser(b_top.wrapping_sub(a_top), a_top.wrapping_sub(b_top)) >> zeros, lesser(a_top, b_top));
            (a_row, b_row) =
                ([0, 1].map(|at| a_row[at] + b_row[at]), [0, 1].map(|at| lesser(a_row[at], b_row[at]) << zeros));
            bits_left -= zeros;
            is_swapped ^= is_less;
        }
        let rows = if is_swapped { [b_row, a_row] } else { [a_row, b_row] };
        let fits = (a_row[0] | a_row[1] | b_row[0] | b_row[1]).leading_zeros() > bits_left;
        fits.then(|| Self(rows.map(|row| row.map(|entry| entry << bits_left))))
    }

    /// Take the steps on the numbers that they were found for.
    #[inline(always)]
    fn reduce(self, a: &mut [Digit], b: &mut [Digit]) {
        let ([[p, q], [r, s]], len) = (self.0, a.len());
        let (b, mut a_carry, mut b_carry) = (&mut b[..len], 0i128, 0i128);
        let mut step = |a: Digit, b: Digit| {
            a_carry = (a_carry >> 64) + wide_mul(p, a).cast_signed() - wide_mul(q, b).cast_signed();
            b_carry = (b_carry >> 64) + wide_mul(s, b).cast_signed() - wide_mul(r, a).cast_signed();
            (a_carry as Digit, b_carry as Digit)
        };
        step(a[0], b[0]);
        for at in 1..len {
            (a[at - 1], b[at - 1]) = step(a[at], b[at]);
        }
        (a[len - 1], b[len - 1]) = step(0, 0);
        for number in [a, b] {
            if number[len - 1].cast_signed() < 0 {
                negate(number);
            }
        }
    }
}
