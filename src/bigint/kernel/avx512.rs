//! Linear passes, eight digits at a time.
//!
//! Lanes are added with no regard for each other. The lanes that overflowed and those that would pass a carry on
//! form two bit masks, and one scalar addition of the masks ripples every carry to where it belongs.
#![allow(clippy::missing_safety_doc, reason = "clippy takes a safe function with `target_feature` for an unsafe one")]

use std::arch::x86_64::*;

use crate::bigint::Digit;
use crate::bigint::thresholds::ALIGNED_PASS;

/// The lanes that receive a carry, given those that make one and those that pass one on. Updates `carry`.
#[inline(always)]
pub fn ripple(generate: __mmask8, propagate: __mmask8, carry: &mut u32) -> __mmask8 {
    let sum = 2 * u32::from(generate) + u32::from(propagate) + *carry;
    *carry = sum >> 8;
    sum as u8 ^ propagate
}

#[inline]
#[target_feature(enable = "avx512f")]
fn carry_lanes<const SUBTRACT: bool>(a: __m512i, b: __m512i, carry: &mut u32) -> __m512i {
    let minus_one = _mm512_set1_epi64(-1);
    if SUBTRACT {
        let difference = _mm512_sub_epi64(a, b);
        let borrows = ripple(_mm512_cmplt_epu64_mask(a, b), _mm512_cmpeq_epu64_mask(a, b), carry);
        _mm512_mask_add_epi64(difference, borrows, difference, minus_one)
    } else {
        let sum = _mm512_add_epi64(a, b);
        let carries = ripple(_mm512_cmplt_epu64_mask(sum, a), _mm512_cmpeq_epu64_mask(sum, minus_one), carry);
        _mm512_mask_sub_epi64(sum, carries, sum, minus_one)
    }
}

/// # Safety
/// Each pointer is valid for `len` digits, and `out` either equals an input or does not overlap it.
#[target_feature(enable = "avx512f")]
pub unsafe fn carry_pass<const SUBTRACT: bool>(out: *mut Digit, a: *const Digit, b: *const Digit, len: usize) -> bool {
    // A store that straddles two cache lines costs double, so a long pass starts its vectors on a line.
    let start = if len >= ALIGNED_PASS { out.align_offset(64) % 8 } else { 0 };
    let whole = len - (len - start) % 8;
    // SAFETY: every access is below `len`, and a digit is read before it is overwritten.
    unsafe {
        let mut carry = super::portable::carry_pass::<SUBTRACT>(out, a, b, start, false).into();
        for at in (start..whole).step_by(8) {
            let (a, b) = (_mm512_loadu_si512(a.add(at).cast()), _mm512_loadu_si512(b.add(at).cast()));
            _mm512_storeu_si512(out.add(at).cast(), carry_lanes::<SUBTRACT>(a, b, &mut carry));
        }
        super::portable::carry_pass::<SUBTRACT>(out.add(whole), a.add(whole), b.add(whole), len - whole, carry != 0)
    }
}

/// Multiplies by a `factor` below `2**52`, taking each digit as its low 52 bits and its top 12.
///
/// # Safety
/// As for [`carry_pass`].
#[target_feature(enable = "avx512f,avx512ifma")]
pub unsafe fn scale(out: *mut Digit, a: *const Digit, len: usize, factor: Digit) -> Digit {
    let (zero, factors) = (_mm512_setzero_si512(), _mm512_set1_epi64(factor as i64));
    let (mut carry, mut previous_high) = (0, zero);
    let whole = len & !7;
    // SAFETY: every access is below `len`, and a digit is read before it is overwritten.
    unsafe {
        for at in (0..whole).step_by(8) {
            let digits = _mm512_loadu_si512(a.add(at).cast());
            let tops = _mm512_srli_epi64::<52>(digits);
            let middle = _mm512_madd52lo_epu64(_mm512_madd52hi_epu64(zero, digits, factors), tops, factors);
            let low = _mm512_madd52lo_epu64(_mm512_slli_epi64::<52>(middle), digits, factors);
            let top = _mm512_slli_epi64::<40>(_mm512_madd52hi_epu64(zero, tops, factors));
            let high = _mm512_add_epi64(_mm512_srli_epi64::<12>(middle), top);
            let sum = carry_lanes::<false>(low, _mm512_alignr_epi64::<7>(high, previous_high), &mut carry);
            _mm512_storeu_si512(out.add(at).cast(), sum);
            previous_high = high;
        }
        let mut carry = lanes(previous_high)[7] + Digit::from(carry);
        for at in whole..len {
            (*out.add(at), carry) = (*a.add(at)).carrying_mul(factor, carry);
        }
        carry
    }
}

/// The compiler vectorises the portable loop once it may use these instructions.
#[target_feature(enable = "avx512f")]
pub fn funnel_shift(out: &mut [Digit], a: &[Digit], bits: u32) {
    super::portable::funnel_shift(out, a, bits);
}

#[inline(always)]
pub fn lanes(vector: __m512i) -> [u64; 8] {
    // SAFETY: both types are 64 bytes of plain data.
    unsafe { std::mem::transmute(vector) }
}

/// The lanes of `vectors`, left in memory so that one can be broadcast by a load.
#[inline(always)]
pub fn as_lanes(vectors: &[__m512i]) -> &[u64] {
    // SAFETY: a vector is eight lanes of plain data, and is aligned more strictly than they are.
    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), 8 * vectors.len()) }
}
