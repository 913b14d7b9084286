//! Schoolbook products with AVX-512 IFMA, which multiplies eight pairs of 52-bit limbs at once.
//!
//! Operands are cut into limbs on the way in. The low and the high halves of the limb products are summed apart,
//! column by column, in lanes with twelve bits to spare; carries are settled once, on the way back to digits.
//! Eight limbs are exactly 52 bytes, so both conversions are a byte shuffle and a shift.
#![allow(clippy::missing_safety_doc, reason = "clippy takes a safe function with `target_feature` for an unsafe one")]

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use super::avx512::{as_lanes, ripple};
use crate::bigint::Digit;

pub const LIMB_BITS: usize = 52;
pub const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;
const VECTOR_BYTES: usize = 52;
const MAX_VECTORS: usize = 40;

/// The limit on the shorter factor. A column then sums at most 640 halves, well short of the 4,096 that fit.
pub const MAX_DIGITS: usize = MAX_VECTORS * VECTOR_BYTES / 8;

/// The byte shuffle whose byte `$at` comes from `$source`.
macro_rules! shuffle {
    (|$at:ident| $source:expr) => {{
        let (mut bytes, mut $at) = ([0u8; 64], 0);
        while $at < 64 {
            bytes[$at] = $source as u8;
            $at += 1;
        }
        // SAFETY: both types are 64 bytes of plain data.
        unsafe { std::mem::transmute::<[u8; 64], __m512i>(bytes) }
    }};
}

/// Gives each lane the eight bytes in which its limb starts.
const SPREAD: __m512i = shuffle!(|at| at / 8 * 13 / 2 + at % 8);
/// Keeps thirteen bytes of each pair of lanes.
const GATHER: __m512i = shuffle!(|at| at / 13 * 16 + at % 13);

fn vector_count(digits: &[Digit]) -> usize {
    size_of_val(digits).div_ceil(VECTOR_BYTES)
}

/// A mask for the bytes of vector `index` that lie within `digits`.
#[inline(always)]
fn byte_mask(digits: &[Digit], index: usize) -> __mmask64 {
    (1 << size_of_val(digits).saturating_sub(index * VECTOR_BYTES).min(VECTOR_BYTES)) - 1
}

/// Limbs `8 * index` and up of `digits`, which are zero past its end. Lanes have stray bits above the limb, which
/// IFMA ignores.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
pub fn load_limbs(digits: &[Digit], index: usize) -> __m512i {
    let start = digits.as_ptr().cast::<i8>().wrapping_add(index * VECTOR_BYTES);
    // SAFETY: the mask keeps the load within `digits`.
    let bytes = unsafe { _mm512_maskz_loadu_epi8(byte_mask(digits, index), start) };
    _mm512_srlv_epi64(_mm512_permutexvar_epi8(SPREAD, bytes), _mm512_setr_epi64(0, 4, 0, 4, 0, 4, 0, 4))
}

/// The inverse of [`load_limbs`], for limbs with no stray bits.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
pub fn store_limbs(digits: &mut [Digit], index: usize, limbs: __m512i) {
    let from_odd_lane = _mm512_slli_epi64::<52>(_mm512_bsrli_epi128::<8>(limbs));
    let pairs = _mm512_or_si512(_mm512_mask_srli_epi64::<12>(limbs, 0xAA, limbs), from_odd_lane);
    let mask = byte_mask(digits, index);
    let start = digits.as_mut_ptr().cast::<i8>().wrapping_add(index * VECTOR_BYTES);
    // SAFETY: the mask keeps the store within `digits`.
    unsafe { _mm512_mask_storeu_epi8(start, mask, _mm512_permutexvar_epi8(GATHER, pairs)) };
}

/// Turns column sums into limbs, from the lowest vector up.
pub struct Carrier {
    excess: __m512i,
    carry: u32,
}

impl Carrier {
    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn new() -> Self {
        Self { excess: _mm512_setzero_si512(), carry: 0 }
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn settle(&mut self, columns: __m512i) -> __m512i {
        let full = _mm512_set1_epi64(LIMB_MASK as i64);
        let excess = _mm512_srli_epi64::<52>(columns);
        let sum = _mm512_add_epi64(_mm512_and_si512(columns, full), _mm512_alignr_epi64::<7>(excess, self.excess));
        self.excess = excess;
        let carries = ripple(_mm512_cmpgt_epu64_mask(sum, full), _mm512_cmpeq_epu64_mask(sum, full), &mut self.carry);
        _mm512_and_si512(_mm512_mask_sub_epi64(sum, carries, sum, full), full)
    }
}

/// Eight columns' sums of low halves and of high halves. A high half belongs to the next column up.
#[derive(Clone, Copy)]
struct Sums {
    low: __m512i,
    high: __m512i,
}

impl Sums {
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn zero() -> Self {
        Self { low: _mm512_setzero_si512(), high: _mm512_setzero_si512() }
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn plus(self, other: Self) -> Self {
        Self { low: _mm512_add_epi64(self.low, other.low), high: _mm512_add_epi64(self.high, other.high) }
    }

    /// The whole columns, given the sums for the eight below.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn columns(self, below: Self) -> __m512i {
        _mm512_add_epi64(self.low, _mm512_alignr_epi64::<7>(self.high, below.high))
    }
}

/// Entry `s` is `limbs` moved up by `s` lanes, filled from the top of `below`.
#[inline]
#[target_feature(enable = "avx512f")]
fn windows(limbs: __m512i, below: __m512i) -> [__m512i; 8] {
    macro_rules! aligned {
        ($($lane:literal)*) => { [limbs, $(_mm512_alignr_epi64::<$lane>(limbs, below)),*] };
    }
    aligned!(7 6 5 4 3 2 1)
}

/// The sum over `s` of `windows[s] * factors[s]`, in the lanes that `keep(s)` names.
#[inline]
#[target_feature(enable = "avx512f,avx512ifma")]
fn block(windows: &[__m512i; 8], factors: &[u64; 8], keep: impl Fn(usize) -> __mmask8) -> Sums {
    let mut sums = Sums::zero();
    for shift in 0..8 {
        let factor = _mm512_set1_epi64(factors[shift] as i64);
        sums.low = _mm512_mask_madd52lo_epu64(sums.low, keep(shift), windows[shift], factor);
        sums.high = _mm512_mask_madd52hi_epu64(sums.high, keep(shift), windows[shift], factor);
    }
    sums
}

/// Initialise the first `len` entries of `room` and return them.
#[inline(always)]
fn fill<T>(room: &mut [MaybeUninit<T>], len: usize, entry: impl Fn(usize) -> T) -> &mut [T] {
    let room = &mut room[..len];
    for (index, slot) in room.iter_mut().enumerate() {
        slot.write(entry(index));
    }
    // SAFETY: every entry has just been written.
    unsafe { room.assume_init_mut() }
}

/// `out = a * b`, where `b` has from one to [`MAX_DIGITS`] digits. `a` streams past, and may be of any length.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512ifma,bmi2")]
pub fn mul(out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    let width = vector_count(b);
    let mut limb_room = [MaybeUninit::uninit(); MAX_VECTORS];
    let factors = as_lanes(fill(&mut limb_room, width, |index| load_limbs(b, index))).as_chunks().0;
    // The sums for the columns above those that have been written out.
    let mut sum_room = [MaybeUninit::uninit(); MAX_VECTORS];
    let pending = fill(&mut sum_room, width, |_| Sums::zero());

    let rows = (64 * a.len()).div_ceil(LIMB_BITS).saturating_add(7).div_ceil(8);
    let (mut carrier, mut limbs_below, mut sums_below) = (Carrier::new(), _mm512_setzero_si512(), Sums::zero());
    for index in 0..vector_count(out) {
        let sums = if index < rows {
            let limbs = load_limbs(a, index);
            let windows = windows(limbs, limbs_below);
            limbs_below = limbs;
            let finished = block(&windows, &factors[0], |_| !0).plus(pending[0]);
            for at in 1..width {
                pending[at - 1] = block(&windows, &factors[at], |_| !0).plus(pending[at]);
            }
            finished
        } else {
            pending[(index - rows).min(width - 1)]
        };
        store_limbs(out, index, carrier.settle(sums.columns(sums_below)));
        sums_below = sums;
    }
}

/// `out = a * a`, where `a` has from one to [`MAX_DIGITS`] digits.
///
/// Sums the products of each limb with the limbs above it, then doubles that and adds the limbs' squares.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512ifma,bmi2")]
pub fn square(out: &mut [Digit], a: &[Digit]) {
    let (width, zero) = (vector_count(a), _mm512_setzero_si512());
    let mut limb_room = [MaybeUninit::uninit(); MAX_VECTORS + 1];
    let limbs = &*fill(&mut limb_room, width + 1, |index| load_limbs(a, index));
    let factors = as_lanes(limbs).as_chunks().0;
    // Row `r` is the first to reach vectors `2r - 1` and `2r`, so the sums need no clearing.
    let mut sum_room = [MaybeUninit::uninit(); 2 * MAX_VECTORS + 1];
    for row in 0..=width {
        let windows = windows(limbs[row], if row == 0 { zero } else { limbs[row - 1] });
        if row > 0 {
            for (sums, factors) in sum_room[row..2 * row - 1].iter_mut().zip(factors) {
                // SAFETY: earlier rows wrote every vector below `2 * row - 1`.
                sums.write(block(&windows, factors, |_| !0).plus(unsafe { sums.assume_init() }));
            }
            sum_room[2 * row - 1].write(block(&windows, &factors[row - 1], |s| (!0u32 << (2 * s + 1) >> 8) as u8));
        }
        if row < width {
            sum_room[2 * row].write(block(&windows, &factors[row], |s| (!0u32 << (2 * s + 1)) as u8));
        }
    }
    // SAFETY: the rows wrote every vector below `2 * width`.
    let sums: &[Sums] = unsafe { sum_room[..2 * width].assume_init_ref() };

    let halves = [_mm512_setr_epi64(0, 0, 1, 1, 2, 2, 3, 3), _mm512_setr_epi64(4, 4, 5, 5, 6, 6, 7, 7)];
    let (mut carrier, mut below) = (Carrier::new(), Sums::zero());
    for (index, &sums) in sums.iter().enumerate() {
        let once = sums.columns(below);
        let twins = _mm512_permutexvar_epi64(halves[index % 2], limbs[index / 2]);
        let columns = _mm512_mask_madd52lo_epu64(_mm512_add_epi64(once, once), 0x55, twins, twins);
        store_limbs(out, index, carrier.settle(_mm512_mask_madd52hi_epu64(columns, 0xAA, twins, twins)));
        below = sums;
    }
}
