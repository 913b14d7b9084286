//! Arithmetic modulo `B**n + 1`. A residue is `n` digits and a small signed *top*, which counts `B**n` and so minus one.
//!
//! A digit is four coefficients of 16 bits, of either sign. With `B**(n / 2)` as `i`, a residue is a complex polynomial
//! modulo `x**(2 n) - i`, where `x` is `2**16`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, u64x4};

use super::Factor;
use super::transform::{Four, Job, Transform};
use crate::bigint::{Digit, Outcome, Scratch, add_assign, shr, sub_assign};

/// Take `number` from a residue. Returns the change in its top.
pub fn subtract(residue: &mut [Digit], number: &[Digit]) -> i64 {
    let pieces = number.chunks(residue.len()).enumerate();
    pieces
        .map(|(at, piece)| match at % 2 {
            0 => -i64::from(sub_assign(residue, piece)),
            _ => i64::from(add_assign(residue, piece)),
        })
        .sum()
}

/// Fill `half` with half of a residue, and return its top. An odd one first loses the modulus.
pub fn halve(half: &mut [Digit], residue: &[Digit], top: i64) -> i64 {
    let top = top - (residue[0] % 2).cast_signed();
    shr(half, residue, 1);
    half[half.len() - 1] |= top.cast_unsigned() << 63;
    top >> 1
}

/// Fill `out` with the residue of `a * b`, and return its top.
pub fn mul(out: &mut [Digit], a: &[Digit], b: Factor) -> Outcome<i64> {
    #[cfg(target_arch = "x86_64")]
    let simd = match crate::bigint::cpu::avx2() {
        Some(simd) => return mul_with(simd, out, a, b),
        None => Level::baseline().as_sse2(),
    };
    #[cfg(target_arch = "aarch64")]
    let simd = Level::baseline().as_neon();
    mul_with(simd.expect("the target always has these vectors"), out, a, b)
}

fn mul_with<S: Simd>(simd: S, out: &mut [Digit], a: &[Digit], b: Factor) -> Outcome<i64> {
    let (len, is_square) = (out.len() / 2, std::ptr::eq(a, b.digits));
    let transform = Transform::new(simd, len)?;
    let mut run = |polynomial: &mut [Four], digits: &[Digit], job: Job| {
        let (digits, top) = match digits.split_at_checked(out.len()) {
            Some((low, high @ [_, ..])) => {
                out.copy_from_slice(low);
                let top = subtract(out, high);
                (&*out, top)
            }
            _ => (digits, 0),
        };
        simd.vectorize(
            #[inline(always)]
            || {
                load(simd, polynomial, digits, top);
                transform.run(polynomial, job);
            },
        );
    };
    let mut scratch = Scratch::default();
    let needs_room = !is_square && b.kept.is_none();
    let (product, room) = fours(scratch.take(if needs_room { 16 * len } else { 8 * len })?).split_at_mut(len);
    let job = match b.kept {
        _ if is_square => Job::Square,
        Some(kept) => Job::Multiply(kept.get_or_fill(len, |room| run(room, b.digits, Job::Split))?),
        None => {
            run(room, b.digits, Job::Split);
            Job::Multiply(room)
        }
    };
    run(product, a, job);
    Ok(simd.vectorize(
        #[inline(always)]
        || store(simd, out, product),
    ))
}

fn fours(space: &mut [Digit]) -> &mut [Four] {
    space.as_chunks_mut().0.as_chunks_mut().0
}

/// Adding half of its range to each coefficient, with carries, and taking it off without, makes them signed. The carry
/// out of a digit joins the next one afterwards, so that no digit waits for another.
#[inline(always)]
fn load<S: Simd>(simd: S, polynomial: &mut [Four], digits: &[Digit], top: i64) {
    const HALVES: Digit = 0x8000_8000_8000_8000;
    const BIAS: f64 = (1u64 << 52) as f64;
    const ZERO: f64 = BIAS + (1 << 15) as f64;
    static ZEROS_BY_CARRY: [[f64; 4]; 2] = [[ZERO; 4], [ZERO - 1.0, ZERO, ZERO, ZERO]];
    let (len, shifts, mut carry) = (polynomial.len(), u64x4::load_array(simd, [0, 16, 32, 48]), false);
    let (low, high) = digits.split_at(digits.len().min(len));
    for (part, digits) in [low, high].into_iter().enumerate() {
        let (filled, rest) = polynomial.split_at_mut(digits.len());
        for (four, &digit) in filled.iter_mut().zip(digits) {
            let biased = ((u64x4::splat(simd, digit) + HALVES) >> shifts) & 0xFFFF | BIAS.to_bits();
            let zeros = f64x4::load_array_ref(simd, &ZEROS_BY_CARRY[usize::from(carry)]);
            (biased.bitcast::<f64x4<S>>() - zeros).bitcast::<u64x4<S>>().store_array(&mut four[part]);
            carry = digit > !HALVES;
        }
        rest.iter_mut().for_each(|four| four[part] = [0; 4]);
    }
    let (at, sign) = if digits.len() < 2 * len { (digits.len(), 1) } else { (0, -1) };
    let next = &mut polynomial[at % len][at / len][0];
    *next = (f64::from_bits(*next) + (sign * (top + i64::from(carry))) as f64).to_bits();
}

/// Round the coefficients of a product, and add each in at its place. Returns the top.
#[inline(always)]
fn store<S: Simd>(simd: S, out: &mut [Digit], polynomial: &mut [Four]) -> i64 {
    const BIAS: f64 = (3u64 << 51) as f64;
    let (scale, mut carry) = (1.0 / (4 * polynomial.len()) as f64, 0);
    for lanes in polynomial.as_flattened_mut() {
        let biased = u64x4::load_array_ref(simd, lanes).bitcast::<f64x4<S>>().mul_add(scale, BIAS);
        (biased.bitcast::<u64x4<S>>() - BIAS.to_bits()).store_array(lanes);
    }
    for (part, out) in out.chunks_exact_mut(polynomial.len()).take(2).enumerate() {
        for (out, four) in out.iter_mut().zip(&*polynomial) {
            let [first, second, third, fourth] = four[part].map(u64::cast_signed);
            let low = first + (second << 16) + carry;
            let high = third + (fourth << 16) + (low >> 32);
            (*out, carry) = ((low & 0xFFFF_FFFF | high << 32).cast_unsigned(), high >> 32);
        }
    }
    carry
}
