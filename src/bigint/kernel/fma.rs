//! Schoolbook products in AVX2 doubles, where two fused multiply-adds give both halves of a product of 48-bit limbs.
//!
//! A sum that starts at `2**100` rounds each product that it takes to a multiple of `2**48`, and the second
//! multiply-add recovers exactly what was rounded away. Both sums keep their exponents, so their bits are integers.
//! Three digits are a *group* of four limbs, which is one vector.
#![allow(clippy::missing_safety_doc, reason = "clippy takes a safe function with `target_feature` for an unsafe one")]

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use crate::bigint::Digit;

const GROUP: usize = 3;
const MAX_GROUPS: usize = 128;
/// The limit on either factor. A column then sums at most 1,024 halves of 48 bits.
pub const MAX_DIGITS: usize = GROUP * MAX_GROUPS;

/// So many products, each below `2**96` even when rounded up, keep the high sum below `2**101`. As many errors, each
/// within `2**47`, keep the low sum between `2**52` and `2**53`.
const MAX_TERMS: usize = 16;
const HIGH_START: f64 = (1u128 << 100) as f64;
const LOW_START: f64 = (3u64 << 51) as f64;

type Limbs = [f64; 4];

#[repr(align(32))]
struct Room([MaybeUninit<Limbs>; MAX_GROUPS]);

impl Room {
    #[inline(always)]
    fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; MAX_GROUPS])
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn limbs_of(&mut self, digits: &[Digit]) -> &[Limbs] {
        let to_limbs = |[first, second, third]: [Digit; GROUP]| {
            let [first, second, third] = [first as i64, second as i64, third as i64];
            let halves = _mm256_setr_m128i(_mm_set_epi64x(second, first), _mm_set_epi64x(third, second));
            let spread = _mm256_setr_epi64x(
                !0xFFFF_FFFF_FFFF | 0x0504_0302_0100,
                !0xFFFF_FFFF_FFFF | 0x0B0A_0908_0706,
                !0xFFFF_FFFF_FFFF | 0x0908_0706_0504,
                !0xFFFF_FFFF_FFFF | 0x0F0E_0D0C_0B0A,
            );
            let (limbs, bias) = (_mm256_shuffle_epi8(halves, spread), _mm256_set1_pd((1u64 << 52) as f64));
            // SAFETY: both types are 32 bytes of plain data.
            unsafe { std::mem::transmute(_mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(limbs), bias), bias)) }
        };
        let ((groups, rest), room) = (digits.as_chunks(), &mut self.0[..digits.len().div_ceil(GROUP)]);
        for (limbs, &group) in room.iter_mut().zip(groups) {
            limbs.write(to_limbs(group));
        }
        if let Some(&first) = rest.first() {
            room[groups.len()].write(to_limbs([first, rest.get(1).copied().unwrap_or(0), 0]));
        }
        // SAFETY: every entry has just been written.
        unsafe { room.assume_init_ref() }
    }
}

/// What the products of some pairs of groups add to their column of groups. Entry `s` belongs `s` limbs further up.
#[derive(Clone, Copy)]
struct Sums([__m256i; 5]);

impl Sums {
    /// For the pairs that `a` makes, from its end, with `b`. They have one length, of at most [`MAX_TERMS`].
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    fn of_few(a: &[Limbs], b: &[Limbs]) -> Self {
        let (mut high, mut low) = ([_mm256_set1_pd(HIGH_START); 4], [_mm256_set1_pd(LOW_START); 4]);
        for (a, b) in a.iter().rev().zip(b) {
            let limbs = _mm256_setr_pd(a[0], a[1], a[2], a[3]);
            for shift in 0..4 {
                let factor = _mm256_set1_pd(b[shift]);
                let raised = _mm256_fmadd_pd(limbs, factor, high[shift]);
                let lost = _mm256_fmadd_pd(limbs, factor, _mm256_sub_pd(high[shift], raised));
                (high[shift], low[shift]) = (raised, _mm256_add_pd(low[shift], lost));
            }
        }
        let gain = |sum, start| _mm256_sub_epi64(_mm256_castpd_si256(sum), _mm256_castpd_si256(_mm256_set1_pd(start)));
        let both = |shift: usize| _mm256_add_epi64(gain(low[shift], LOW_START), gain(high[shift - 1], HIGH_START));
        Self([gain(low[0], LOW_START), both(1), both(2), both(3), gain(high[3], HIGH_START)])
    }

    /// The same for any one length.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    fn of(mut a: &[Limbs], mut b: &[Limbs]) -> Self {
        let mut sums = Self([_mm256_setzero_si256(); 5]);
        while let (Some((a_rest, a_end)), Some((b_start, b_rest))) =
            (a.split_last_chunk::<MAX_TERMS>(), b.split_first_chunk::<MAX_TERMS>())
        {
            (sums, a, b) = (sums.plus(Self::of_few(a_end, b_start)), a_rest, b_rest);
        }
        sums.plus(Self::of_few(a, b))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn plus(mut self, other: Self) -> Self {
        for shift in 0..5 {
            self.0[shift] = _mm256_add_epi64(self.0[shift], other.0[shift]);
        }
        self
    }
}

/// Fill `out` with the digits from `start` up of the sum of the columns. Those far below `start` are left out: each
/// is less than `2**7 B**6` at its own place, so together they are less than a unit of the digit at `start`.
#[inline]
#[target_feature(enable = "avx2")]
fn write_columns(out: &mut [Digit], start: usize, column: impl Fn(usize) -> Sums) {
    let up_two = |below, lanes| _mm256_permute2x128_si256::<0x21>(below, lanes);
    let (mut below, mut carry) = ([_mm256_setzero_si256(); 4], 0);
    for index in start.saturating_sub(4) / GROUP..(start + out.len()).div_ceil(GROUP) {
        let Sums(sums) = column(index);
        let odd = _mm256_add_epi64(sums[1], up_two(below[2], sums[3]));
        let even = _mm256_add_epi64(_mm256_add_epi64(sums[0], below[3]), up_two(below[1], sums[2]));
        let lanes = _mm256_add_epi64(even, _mm256_alignr_epi8::<8>(odd, up_two(below[0], odd)));
        below = [odd, sums[2], sums[3], sums[4]];

        // SAFETY: both types are 32 bytes of plain data.
        let mut limbs: [i64; 4] = unsafe { std::mem::transmute(lanes) };
        // Through memory, the lanes come out with no work for the vector units.
        std::hint::black_box(&mut limbs);
        for limb in &mut limbs {
            (*limb, carry) = ((*limb + carry) << 16, (*limb + carry) >> 48);
        }
        let [first, second, third, fourth] = limbs.map(i64::cast_unsigned);
        let digits = [first >> 16 | second << 32, second >> 32 | third << 16, third >> 48 | fourth];
        let at = (GROUP * index).wrapping_sub(start);
        match out.get_mut(at..).and_then(<[_]>::first_chunk_mut) {
            Some(group) => *group = digits,
            None => {
                for (offset, digit) in digits.into_iter().enumerate() {
                    if let Some(place) = out.get_mut(at.wrapping_add(offset)) {
                        *place = digit;
                    }
                }
            }
        }
    }
}

/// The digits of `a * b` from `start` up, or one less unless `start` is zero. Neither is longer than [`MAX_DIGITS`].
#[target_feature(enable = "avx2,fma,bmi2")]
pub fn mul(out: &mut [Digit], a: &[Digit], b: &[Digit], start: usize) {
    let (mut a_room, mut b_room) = (Room::new(), Room::new());
    let (a, b) = (a_room.limbs_of(a), b_room.limbs_of(b));
    write_columns(out, start, |index| {
        let (a_end, b_end) = (a.len().min(index + 1), b.len().min(index + 1));
        Sums::of(&a[index + 1 - b_end..a_end], &b[index + 1 - a_end..b_end])
    });
}

/// `out = a * a`, where `a` is no longer than [`MAX_DIGITS`]. Each pair of different groups is multiplied once.
#[target_feature(enable = "avx2,fma,bmi2")]
pub fn square(out: &mut [Digit], a: &[Digit]) {
    let mut room = Room::new();
    let a = room.limbs_of(a);
    write_columns(out, 0, |index| {
        let (end, middle) = (a.len().min(index + 1), index.div_ceil(2));
        let once = Sums::of(&a[index + 1 - middle..end], &a[index + 1 - end..middle]);
        let twice = once.plus(once);
        if index % 2 == 0 { twice.plus(Sums::of_few(&a[middle..=middle], &a[middle..=middle])) } else { twice }
    });
}
