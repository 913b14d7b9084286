//! Montgomery products with AVX-512 IFMA, for odd moduli whose limbs fit the vector registers.
//!
//! With `n` limbs and `R = 2**(52 n) > 4 m`, the product of two residues below `2 m` is again below `2 m`, so nothing
//! is compared or subtracted until the end. Each of the `n` rounds adds a multiple of the modulus that clears the
//! lowest limb. That multiple depends on the round before, so the lowest limb is followed in a scalar register,
//! where the wait is a third as long as through the vectors.
#![allow(clippy::missing_safety_doc, reason = "clippy takes a safe function with `target_feature` for an unsafe one")]

use std::arch::x86_64::*;

use super::avx512::{as_lanes, lanes};
use super::ifma::{Carrier, LIMB_BITS, LIMB_MASK, load_limbs, store_limbs};
use crate::bigint::cpu::{Tier, tier};
use crate::bigint::reciprocal::inverse_mod_base;
use crate::bigint::{Digit, bit_length, split, wide_mul};

const MAX_VECTORS: usize = 16;

type Product = unsafe fn(&LimbModulus, &mut [Digit], &[Digit], &[Digit]);

/// An odd modulus. Its residues are slices of [`Self::residue_len`] limbs, one to a digit.
pub struct LimbModulus {
    limbs: [__m512i; MAX_VECTORS],
    rounds: usize,
    /// `-1 / m` modulo `2**52`, in the top 52 bits.
    clearing_factor: u64,
    product: Product,
}

impl LimbModulus {
    /// `None` if the processor has no IFMA or the modulus is too long.
    pub fn new(modulus: &[Digit]) -> Option<Self> {
        macro_rules! products {
            ($($vectors:literal)*) => { [$(product::<$vectors>),*] };
        }
        const PRODUCTS: [Product; MAX_VECTORS] = products!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
        let rounds = (bit_length(modulus) as usize + 2).div_ceil(LIMB_BITS);
        let product = *PRODUCTS.get(rounds.div_ceil(8) - 1).filter(|_| tier() == Tier::Avx512)?;
        // SAFETY: the tier has just been checked.
        let limbs = std::array::from_fn(|index| unsafe { load_limbs(modulus, index) });
        Some(Self { limbs, rounds, clearing_factor: inverse_mod_base(modulus[0]).wrapping_neg() << 12, product })
    }

    pub fn residue_len(&self) -> usize {
        self.rounds.next_multiple_of(8)
    }

    /// The power of two that is `R`.
    pub fn radix_bits(&self) -> u64 {
        (self.rounds * LIMB_BITS) as u64
    }

    pub fn to_limbs(&self, limbs: &mut [Digit], digits: &[Digit]) {
        for (index, limbs) in limbs.as_chunks_mut().0.iter_mut().enumerate() {
            // SAFETY: `new` checked the tier.
            *limbs = lanes(unsafe { load_limbs(digits, index) }).map(|limb| limb & LIMB_MASK);
        }
    }

    /// Fills `digits` as far as the limbs reach.
    pub fn to_digits(&self, digits: &mut [Digit], limbs: &[Digit]) {
        for (index, limbs) in limbs.as_chunks::<8>().0.iter().enumerate() {
            // SAFETY: `new` checked the tier, and the load covers exactly the chunk.
            unsafe { store_limbs(digits, index, _mm512_loadu_si512(limbs.as_ptr().cast())) };
        }
    }

    /// `out = a * b / R`, modulo the modulus.
    pub fn mul(&self, out: &mut [Digit], a: &[Digit], b: &[Digit]) {
        // SAFETY: `new` checked the tier.
        unsafe { (self.product)(self, out, a, b) }
    }
}

#[target_feature(enable = "avx512f,avx512ifma,bmi2")]
fn product<const VECTORS: usize>(modulus: &LimbModulus, out: &mut [Digit], a: &[Digit], b: &[Digit]) {
    let (out, a_limbs, b) = (&mut out[..8 * VECTORS], &a[..8 * VECTORS], &b[..modulus.rounds]);
    let (zero, m) = (_mm512_setzero_si512(), &modulus.limbs);
    let (m0, m1) = (as_lanes(m)[0] & LIMB_MASK, as_lanes(m)[1]);
    let (mut a, mut sums) = ([zero; VECTORS], [zero; VECTORS]);
    let mut factor = _mm512_set1_epi64(b[0] as i64);
    for at in 0..VECTORS {
        // SAFETY: `a_limbs` has `VECTORS` whole vectors.
        a[at] = unsafe { _mm512_loadu_si512(a_limbs.as_ptr().add(8 * at).cast()) };
        sums[at] = _mm512_madd52lo_epu64(zero, a[at], factor);
    }
    // Stands in for lane 0 of `sums`, which misses the carries.
    let mut lowest = a_limbs[0].wrapping_mul(b[0]) & LIMB_MASK;
    for round in 1..=b.len() {
        let next_factor = _mm512_set1_epi64(b.get(round).map_or(0, |&limb| limb as i64));
        let from_operands = |at| _mm512_madd52lo_epu64(_mm512_madd52hi_epu64(zero, a[at], factor), a[at], next_factor);

        let multiple = lowest.wrapping_mul(modulus.clearing_factor);
        let known = lanes(sums[0])[1] + lanes(from_operands(0))[0] + ((lowest + LIMB_MASK) >> LIMB_BITS);
        lowest = known + (m1.wrapping_mul(multiple) >> 12) + split(wide_mul(m0, multiple))[1];

        let multiple = _mm512_set1_epi64((multiple >> 12) as i64);
        let mut current = _mm512_madd52lo_epu64(sums[0], m[0], multiple);
        for at in 0..VECTORS {
            let above = if at + 1 < VECTORS { _mm512_madd52lo_epu64(sums[at + 1], m[at + 1], multiple) } else { zero };
            let added = _mm512_madd52hi_epu64(from_operands(at), m[at], multiple);
            sums[at] = _mm512_add_epi64(_mm512_alignr_epi64::<1>(above, current), added);
            current = above;
        }
        factor = next_factor;
    }
    sums[0] = _mm512_mask_set1_epi64(sums[0], 1, lowest as i64);
    let mut carrier = Carrier::new();
    for (out, sums) in out.as_chunks_mut().0.iter_mut().zip(sums) {
        *out = lanes(carrier.settle(sums));
    }
}
