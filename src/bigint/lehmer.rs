//! Euclid's algorithm on words: whole for small numbers, and on the leading bits of large ones (Lehmer's method).

use super::kernel::div_wide;
use super::{Digit, Wide, bit_length, bits_at, join, split, wide_mul};

/// The greatest common divisor of two digits.
#[inline]
pub fn gcd_digit(a: Digit, b: Digit) -> Digit {
    let (mut small, mut large) = (a.min(b), a.max(b));
    // Stein's algorithm is slow to close a wide gap.
    if small != 0 && large >> 8 > small {
        large %= small;
    }
    if small == 0 || large == 0 {
        return small | large;
    }
    let twos = (small | large).trailing_zeros();
    small >>= small.trailing_zeros();
    let mut zeros = large.trailing_zeros();
    loop {
        large >>= zeros;
        if large == small {
            return small << twos;
        }
        zeros = large.wrapping_sub(small).trailing_zeros();
        (small, large) = (small.min(large), small.abs_diff(large));
    }
}

/// The greatest common divisor of two numbers of up to two digits.
#[inline]
pub fn gcd_wide(a: Wide, b: Wide) -> Wide {
    let twos = (a | b).trailing_zeros() % 128;
    let odd_part = |number: Wide| number >> (number.trailing_zeros() % 128);
    let (mut small, mut large) = (odd_part(a).min(odd_part(b)), odd_part(a).max(odd_part(b)));
    while small >> 64 != 0 {
        let gap = odd_part(large - small);
        (small, large) = (small.min(gap), small.max(gap));
    }
    let ([low, high], small) = (split(large), small as Digit);
    let odd: Wide = match (small, high) {
        (0, _) => large,
        (_, 0) => gcd_digit(small, low).into(),
        _ => gcd_digit(small, div_wide(join(low, if high < small { high } else { high % small }), small).1).into(),
    };
    odd << twos
}

/// A run of Euclid's steps: the pair before it is this matrix times the pair after it. The entries are below `2**63`
/// and the determinant is 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Steps([[Digit; 2]; 2]);

/// Words that stay at or above this have a matrix with entries below `2**31`. The bits that were cut off the numbers
/// then move the results by less than `2**32` units of the word, which cannot make them negative.
const SAFE_WORD: Digit = 1 << 33;

impl Steps {
    const NONE: Self = Self([[1, 0], [0, 1]]);

    /// Steps, worth up to 62 bits, after which both trimmed numbers are still at least `2**floor_bits`.
    #[inline]
    pub fn find(a: &[Digit], b: &[Digit], floor_bits: u64) -> Option<Self> {
        let start = bit_length(a).max(bit_length(b)).saturating_sub(128);
        let [a, b] = [a, b].map(|number| join(bits_at(number, start), bits_at(number, start + 64)));
        let floor_bits = floor_bits.saturating_sub(start);
        let first = Self::on_leading_words(a, b, floor_bits);
        if first == Self::NONE {
            return None;
        }
        let [[m00, m01], [m10, m11]] = first.0;
        let cross =
            |x: Wide, p: Digit, y: Wide, q: Digit| x.wrapping_mul(p.into()).wrapping_sub(y.wrapping_mul(q.into()));
        let [[n00, n01], [n10, n11]] =
            Self::on_leading_words(cross(a, m11, b, m01), cross(b, m00, a, m10), floor_bits).0;
        Some(Self(first.0.map(|[left, right]| [left * n00 + right * n10, left * n01 + right * n11])))
    }

    #[inline(always)]
    fn on_leading_words(a: Wide, b: Wide, floor_bits: u64) -> Self {
        // At least 33 bits are cut off, to cover what the first round's matrix makes of the bits below `a` and `b`.
        let cut = (64u32.saturating_sub((a | b).leading_zeros())).max(33);
        let (mut a, mut b) = ((a >> cut) as Digit, (b >> cut) as Digit);
        let floor = SAFE_WORD + (1 << floor_bits.saturating_sub(cut.into()).min(63));
        let [[mut m00, mut m01], [mut m10, mut m11]] = Self::NONE.0;
        if a >= floor && b >= floor && floor_bits < u64::from(cut) + 63 {
            loop {
                let quotient;
                (quotient, a) = (a / b, a % b);
                if a < floor {
                    break;
                }
                (m01, m11) = (m01 + quotient * m00, m11 + quotient * m10);
                let quotient;
                (quotient, b) = (b / a, b % a);
                if b < floor {
                    break;
                }
                (m00, m10) = (m00 + quotient * m01, m10 + quotient * m11);
            }
        }
        Self([[m00, m01], [m10, m11]])
    }

    /// Take the steps on `a` and `b`, which have one length.
    #[inline]
    pub fn reduce(self, a: &mut [Digit], b: &mut [Digit]) {
        let [[m00, m01], [m10, m11]] = self.0;
        let (mut a_carry, mut b_carry) = (0i128, 0i128);
        for (a, b) in a.iter_mut().zip(b) {
            a_carry += wide_mul(m11, *a).cast_signed() - wide_mul(m01, *b).cast_signed();
            b_carry += wide_mul(m00, *b).cast_signed() - wide_mul(m10, *a).cast_signed();
            (*a, *b) = (a_carry as Digit, b_carry as Digit);
            (a_carry, b_carry) = (a_carry >> 64, b_carry >> 64);
        }
    }

    /// Multiply the row `(left, right)` by the matrix. Both have one length, with a zero on top to grow into.
    #[inline]
    pub fn extend(self, left: &mut [Digit], right: &mut [Digit]) {
        let [[m00, m01], [m10, m11]] = self.0;
        let (mut left_carry, mut right_carry) = (0, 0);
        for (left, right) in left.iter_mut().zip(right) {
            let new_left = wide_mul(m00, *left) + wide_mul(m10, *right) + Wide::from(left_carry);
            let new_right = wide_mul(m01, *left) + wide_mul(m11, *right) + Wide::from(right_carry);
            ([*left, left_carry], [*right, right_carry]) = (split(new_left), split(new_right));
        }
    }
}
