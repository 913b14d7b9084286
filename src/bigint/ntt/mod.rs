//! Huge products by a number-theoretic transform, written once for AVX-512, AVX2 and NEON.
//!
//! The digits are the coefficients of two polynomials. These are multiplied modulo each of three primes, and the
//! Chinese remainder theorem puts the true coefficients together.
//!
//! Why no digit can be wrong: a true coefficient is a sum of at most [`MAX_SHORTER_FACTOR`] `= 2**21` products of two
//! digits, so it is below `2**149`, and the three primes multiply to more than that. Modulo each prime the arithmetic
//! is exact, although it is done in doubles: `field` shows that an operation is exact while its values stay below
//! `8 p`, and `transform` shows that they stay below `6 p` whatever the input.

mod field;
mod transform;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x8};

use self::field::{Field, Lanes, PRIMES, STRETCH, parts};
use self::transform::{LEAF, Transform};
#[cfg(target_arch = "x86_64")]
use super::cpu::{Tier, tier};
use super::threads::both;
use super::{Digit, Outcome, Scratch, Wide, add_assign, poll, split, wide_mul};

pub const MAX_SHORTER_FACTOR: usize = 1 << 21;

const FIRST_TWO_PRIMES: Wide = wide_mul(PRIMES[0].value, PRIMES[1].value);
const _: () = assert!((FIRST_TWO_PRIMES >> 50) * PRIMES[2].value as Wide >= (MAX_SHORTER_FACTOR as Wide) << 78);

/// `out = a * b`, where the shorter factor has at most [`MAX_SHORTER_FACTOR`] digits. `None` on a processor without
/// a fused multiply-add for vectors.
pub fn mul(out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Option<Outcome> {
    #[cfg(target_arch = "x86_64")]
    match tier() {
        Tier::Avx512 => Level::new().as_avx512().map(|simd| mul_with(simd, out, a, b)),
        Tier::Avx2 => Level::new().as_avx2().map(|simd| mul_with(simd, out, a, b)),
        Tier::Portable => None,
    }
    #[cfg(target_arch = "aarch64")]
    Level::new().as_neon().map(|simd| mul_with(simd, out, a, b))
}

fn mul_with<S: Simd>(simd: S, out: &mut [Digit], a: &[Digit], b: &[Digit]) -> Outcome {
    // All three count vectors. Keeping a multiple of a thirty-second keeps the spine short.
    let needed = out.len().div_ceil(8).max(2 * LEAF);
    let len = needed.next_power_of_two();
    let kept = needed.next_multiple_of((len / 32).max(LEAF));
    let b_len = if std::ptr::eq(a, b) { 0 } else { len };

    let mut scratch = Scratch::default();
    let space = scratch.take(8 * (kept / 2 + b_len + 2 * kept + len))?.as_chunks_mut().0;
    let (tables, space) = space.split_at_mut(kept / 2);
    let (b_residues, products) = space.split_at_mut(b_len);
    for (index, prime) in PRIMES.iter().enumerate() {
        // Each product overwrites the part of the one before that is not kept.
        let (field, a_residues) = (Field::new(simd, prime), &mut products[index * kept..][..len]);
        for (residues, digits) in [(&mut *a_residues, a), (&mut *b_residues, b)] {
            load(field, parts(residues), [digits, digits.get(4 * len..).unwrap_or_default()])?;
        }
        Transform::new(simd, prime, tables)?.multiply(a_residues, b_residues, kept)?;
    }
    recombine(simd, out, [0, 1, 2].map(|index| &products[index * kept..])).map(drop)
}

/// Split a factor once, which takes only the sums and differences of its halves. Digits past their end are zero.
fn load<S: Simd>(field: Field<S>, [sums, gaps]: [&mut [Lanes]; 2], halves: [&[Digit]; 2]) -> Outcome {
    if sums.len() > STRETCH / 2 {
        let (len, [sums, later_sums], [gaps, later_gaps]) = (sums.len(), parts(sums), parts(gaps));
        let later = halves.map(|digits| digits.get(4 * len..).unwrap_or_default());
        return both(16 * len, || load(field, [sums, gaps], halves), || load(field, [later_sums, later_gaps], later))
            .map(drop);
    }
    field.simd.vectorize(
        #[inline(always)]
        || {
            for (at, (sum, gap)) in sums.iter_mut().zip(gaps).enumerate() {
                let (low, high) = (load_vector(field, halves[0], at), load_vector(field, halves[1], at));
                field.store(sum, low + high);
                field.store(gap, low - high);
            }
        },
    );
    poll()
}

#[inline(always)]
fn load_vector<S: Simd>(field: Field<S>, digits: &[Digit], at: usize) -> f64x8<S> {
    let (whole, rest) = digits.as_chunks();
    match whole.get(at) {
        Some(digits) => field.load_digits(digits),
        None if at == whole.len() => {
            field.load_digits(&std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0)))
        }
        None => field.splat(0.0),
    }
}

/// Fill `out` with the sum of the coefficients, each at its place. Returns what is carried out.
fn recombine<S: Simd>(simd: S, out: &mut [Digit], residues: [&[Lanes]; 3]) -> Outcome<Wide> {
    let len = out.len();
    if len <= 4 * STRETCH {
        return simd.vectorize(
            #[inline(always)]
            || garner(simd, out, residues),
        );
    }
    let (low, high) = out.split_at_mut(len / 16 * 8);
    let later = residues.map(|residues| &residues[len / 16..]);
    let (middle, carry) = both(len, || recombine(simd, low, residues), || recombine(simd, high, later))?;
    Ok(carry + Wide::from(add_assign(high, &split(middle))))
}

/// Garner's method: write each coefficient as `y0 + p0 y1 + p0 p1 y2`, and add it in at its place.
#[inline(always)]
fn garner<S: Simd>(simd: S, out: &mut [Digit], residues: [&[Lanes]; 3]) -> Outcome<Wide> {
    const INVERSES: [f64; 3] =
        [PRIMES[1].inverse(PRIMES[0].value), PRIMES[2].inverse(PRIMES[0].value), PRIMES[2].inverse(PRIMES[1].value)];
    const BATCH: usize = 32;
    let (f0, f1, f2) = (Field::new(simd, &PRIMES[0]), Field::new(simd, &PRIMES[1]), Field::new(simd, &PRIMES[2]));
    let [low_weight, high_weight] = split(FIRST_TWO_PRIMES);
    let mut parts = [[[0; 8]; BATCH]; 3];
    let mut carry: Wide = 0;
    for (batch, out) in out.chunks_mut(8 * BATCH).enumerate() {
        poll()?;
        for (slot, at) in (BATCH * batch..).take(out.len().div_ceil(8)).enumerate() {
            let y0 = f0.canonical(f0.load(&residues[0][at]));
            let y1 = f1.canonical(f1.mul(f1.load(&residues[1][at]) - y0, f1.splat(INVERSES[0])));
            let over_p0 = f2.mul(f2.load(&residues[2][at]) - y0, f2.splat(INVERSES[1]));
            let y2 = f2.canonical(f2.mul(over_p0 - y1, f2.splat(INVERSES[2])));
            f0.store_integers(&mut parts[0][slot], y0);
            f1.store_integers(&mut parts[1][slot], y1);
            f2.store_integers(&mut parts[2][slot], y2);
        }
        let [y0, y1, y2] = parts.each_ref().map(|part| part.as_flattened());
        for (((out, &y0), &y1), &y2) in out.iter_mut().zip(y0).zip(y1).zip(y2) {
            let sum = Wide::from(y0) + wide_mul(y1, PRIMES[0].value) + wide_mul(y2, low_weight) + carry;
            *out = sum as Digit;
            carry = (sum >> 64) + wide_mul(y2, high_weight);
        }
    }
    Ok(carry)
}
