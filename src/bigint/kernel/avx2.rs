//! Linear passes, four digits at a time, which ripple their carries through bit masks as those of `avx512` do.
#![allow(clippy::missing_safety_doc, reason = "clippy takes a safe function with `target_feature` for an unsafe one")]

use std::arch::x86_64::*;

use crate::bigint::Digit;

/// AVX2 compares only signed lanes, so digits are worked with this bit flipped.
const SIGN: Digit = 1 << 63;

#[repr(align(32))]
struct Carries([[Digit; 4]; 16]);

/// For each mask of four lanes, what adds one to those lanes and flips the sign of all.
static CARRIES: Carries = {
    let (mut carries, mut at) = ([[0; 4]; 16], 0);
    while at < 64 {
        carries[at / 4][at % 4] = SIGN | (at as Digit / 4) >> (at % 4) & 1;
        at += 1;
    }
    Carries(carries)
};

/// # Safety
/// `len` is at least 3. Each pointer is valid for that many digits, and `out` equals an input or does not overlap it.
#[target_feature(enable = "avx2")]
pub unsafe fn carry_pass<const SUBTRACT: bool>(out: *mut Digit, a: *const Digit, b: *const Digit, len: usize) -> bool {
    let mask = |lanes| _mm256_movemask_pd(_mm256_castsi256_pd(lanes)) as usize;
    let sign = _mm256_set1_epi64x(SIGN as i64);
    let passing = _mm256_set1_epi64x(if SUBTRACT { SIGN } else { !SIGN } as i64);
    let start = out.align_offset(32) % 4;
    let whole = len - (len - start) % 8;
    // SAFETY: every access is below `len`, and a digit is read before it is overwritten.
    unsafe {
        let lanes = |at: usize| {
            let (a, b) = (_mm256_loadu_si256(a.add(at).cast()), _mm256_loadu_si256(b.add(at).cast()));
            let a = _mm256_xor_si256(a, sign);
            let result = if SUBTRACT { _mm256_sub_epi64(a, b) } else { _mm256_add_epi64(a, b) };
            let wrapped = if SUBTRACT { _mm256_cmpgt_epi64(result, a) } else { _mm256_cmpgt_epi64(a, result) };
            (result, mask(wrapped), mask(_mm256_cmpeq_epi64(result, passing)))
        };
        let finish = |at: usize, result, receiving: usize| {
            let carries = _mm256_loadu_si256(CARRIES.0[receiving % 16].as_ptr().cast());
            let digits = if SUBTRACT { _mm256_sub_epi64(result, carries) } else { _mm256_add_epi64(result, carries) };
            _mm256_storeu_si256(out.add(at).cast(), digits);
        };
        let mut carry = super::portable::carry_pass::<SUBTRACT>(out, a, b, start, false).into();
        for at in (start..whole).step_by(8) {
            let (low, high) = (lanes(at), lanes(at + 4));
            let receiving = super::avx512::ripple((low.1 + 16 * high.1) as u8, (low.2 + 16 * high.2) as u8, &mut carry);
            finish(at, low.0, receiving.into());
            finish(at + 4, high.0, usize::from(receiving) / 16);
        }
        super::portable::carry_pass::<SUBTRACT>(out.add(whole), a.add(whole), b.add(whole), len - whole, carry != 0)
    }
}

/// The compiler vectorises the portable loop once it may use these instructions.
#[target_feature(enable = "avx2")]
pub fn funnel_shift(out: &mut [Digit], a: &[Digit], bits: u32) {
    super::portable::funnel_shift(out, a, bits);
}
