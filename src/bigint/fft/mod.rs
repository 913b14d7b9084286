//! Products of middle size by a Fourier transform in complex doubles, written once for AVX2, SSE2 and NEON.
//!
//! The transform multiplies modulo `B**n + 1`, where `n` is a power of two. A result of any other length is put
//! together from a few such residues and its lowest digits.
//!
//! Why no digit can be wrong (after Percival, "Rapid multiplication modulo the sum and difference of highly composite
//! numbers"). In units of `2**-53`, a sum has a relative error of 1 at most, a product `5**0.5`, and a root 1. A
//! transform has at most 15 levels of sums and 8 of products with roots, so its error is below 41, and that of three
//! transforms and a product below 126. The error of a coefficient is at most that times the Euclidean lengths of both
//! factors. [`fits`] keeps their product within a hair of `2**45`, so the error is below 1/2, and rounding removes it.

pub mod roots;
mod transform;
mod wrapped;

use std::sync::{Once, OnceLock};

use self::transform::Four;
use super::{Digit, Halt, Outcome, Scratch, add_assign, add_digit_assign, mul_part, sub_assign, sub_digit_assign};

/// The longest result.
pub const MAX_LEN: usize = 2 << roots::MAX_DEPTH;
/// The shortest transform. A rest of fewer digits comes from the schoolbook.
const MIN_LEN: usize = 64;

/// Whether the transform is exact for a result of `len` digits from these factors.
pub fn fits(len: usize, a: &[Digit], b: &[Digit]) -> bool {
    len <= MAX_LEN && a.len().max(b.len()) <= 2 * MAX_LEN && a.len() * b.len() <= MAX_LEN * MAX_LEN / 4
}

/// The transforms of one number at each length that has been asked for, which spare later products a third of their work.
#[derive(Default)]
pub struct Transforms([OnceLock<Vec<Four>>; roots::MAX_DEPTH + 1]);

impl Transforms {
    /// `digits` must be the same number at each call.
    pub fn of<'a>(&'a self, digits: &'a [Digit]) -> Factor<'a> {
        Factor { digits, kept: Some(self) }
    }

    fn get_or_fill(&self, len: usize, fill: impl FnOnce(&mut [Four])) -> Outcome<&[Four]> {
        let slot = &self.0[len.ilog2() as usize];
        if let Some(known) = slot.get() {
            return Ok(known);
        }
        let mut room = Vec::new();
        room.try_reserve_exact(len).map_err(|_| Halt::OutOfMemory)?;
        room.resize(len, Four::default());
        fill(&mut room);
        Ok(slot.get_or_init(|| room))
    }
}

/// A factor, and where its transforms are kept if it will be used again.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub digits: &'a [Digit],
    kept: Option<&'a Transforms>,
}

impl<'a, T: AsRef<[Digit]> + ?Sized> From<&'a T> for Factor<'a> {
    fn from(digits: &'a T) -> Self {
        Self { digits: digits.as_ref(), kept: None }
    }
}

/// `out = a * b - c` in two's complement, given that the magnitude of that has room in `out`, and that it [`fits`].
///
/// With moduli `M = B**m + 1`, `N` and so on, from the greatest down, the result is `r + M (s + N (... + u))`. Each
/// modulus is 2 modulo the later ones, and 1 modulo the power of `B` that gives `u`.
pub fn mul_sub(out: &mut [Digit], a: &[Digit], b: Factor, c: &[Digit]) -> Outcome {
    assert!(fits(out.len(), a, b.digits));
    if out.len() >= MAX_LEN / 16 {
        keep_working_space();
    }
    let (mut scratch, longest) = (Scratch::default(), out.len().max(MIN_LEN).next_power_of_two());
    let (result, spare) = scratch.take(longest + longest / 4 + 2)?.split_at_mut(longest + 2);
    // The start, the length and the top of each residue.
    let (mut residues, mut count, mut done) = ([(0, 0, 0); roots::MAX_DEPTH], 0, 0);
    while let Some(len) = next_length(out.len(), done) {
        let (earlier, residue) = result[..done + len].split_at_mut(done);
        let mut top = wrapped::mul(residue, a, b)?;
        top += wrapped::subtract(residue, c);
        for &(start, earlier_len, earlier_top) in &residues[..count] {
            top += wrapped::subtract(residue, &earlier[start..][..earlier_len]) + earlier_top;
            spare[..len].copy_from_slice(residue);
            top = wrapped::halve(residue, &spare[..len], top);
        }
        (residues[count], count, done) = ((done, len, top), count + 1, done + len);
    }

    // One more digit makes room for the sign.
    let result = &mut result[..out.len().max(done) + 1];
    let (earlier, last) = result.split_at_mut(done);
    let known = last.len().min(a.len() + b.digits.len());
    last[known..].fill(0);
    mul_part(&mut last[..known], a, b.digits, 0)?;
    sub_assign(last, &c[..c.len().min(last.len())]);
    for &(start, ..) in &residues[..count] {
        sub_assign(last, &earlier[start..][..last.len()]);
    }
    for &(start, len, top) in residues[..count].iter().rev() {
        let (low, high) = result[start..].split_at_mut(len);
        let (is_negative, (reached, above)) = (high[high.len() - 1].cast_signed() < 0, low.split_at_mut(high.len()));
        let carry = i64::from(add_assign(reached, high)) - i64::from(is_negative);
        add_signed(high, top + add_signed(above, carry));
    }
    out.copy_from_slice(&result[..out.len()]);
    Ok(())
}

/// glibc keeps free memory up to twice the largest block that it has been given back. A long operation takes many
/// blocks at once, and would fault their pages in again each time, which costs as much as the arithmetic.
fn keep_working_space() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| _ = Scratch::default().take(32 * MAX_LEN));
}

/// The length of the next transform when `done` digits of `len` are accounted for, if another is worth its start.
fn next_length(len: usize, done: usize) -> Option<usize> {
    let rest = len.saturating_sub(done);
    let whole = rest.max(MIN_LEN).next_power_of_two();
    let is_worth_it = done == 0 || rest >= MIN_LEN.max(len / 16);
    is_worth_it.then_some(if 4 * rest > 3 * whole || whole == MIN_LEN { whole } else { whole / 2 })
}

/// Returns what is carried out.
fn add_signed(digits: &mut [Digit], amount: i64) -> i64 {
    match amount {
        _ if digits.is_empty() => amount,
        0.. => i64::from(add_digit_assign(digits, amount.unsigned_abs())),
        _ => -i64::from(sub_digit_assign(digits, amount.unsigned_abs())),
    }
}
