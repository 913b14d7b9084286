//! Arithmetic modulo a prime just under `2**50`, eight residues at a time, in doubles.
//!
//! A residue is any integer of the right class, of either sign. Sizes below are in units of `p`; doubles hold every
//! integer up to 8, because `8 p < 2**53`.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

use crate::bigint::threads::both;
use crate::bigint::{Digit, Outcome, poll};

/// Eight doubles in memory, as their bits.
pub type Lanes = [u64; 8];

/// A pass over more vectors than this is halved, so that threads can share it and Ctrl-C need not wait for it.
pub const STRETCH: usize = 2048;

/// `block` in `N` parts of one length.
#[inline(always)]
pub fn parts<const N: usize>(mut block: &mut [Lanes]) -> [&mut [Lanes]; N] {
    let len = block.len() / N;
    std::array::from_fn(|_| block.split_off_mut(..len).unwrap_or_default())
}

/// Each prime is one more than a multiple of `2**MAX_ORDER`.
const MAX_ORDER: usize = 32;

pub struct Prime {
    pub value: u64,
    /// Entry `k` is a root of unity of order `2**k`, and the square of entry `k + 1`.
    pub roots: [f64; MAX_ORDER + 1],
    pub inverse_roots: [f64; MAX_ORDER + 1],
}

pub const PRIMES: [Prime; 3] =
    [Prime::new(0x3_FFF3_0000_0001, 5), Prime::new(0x3_FFED_0000_0001, 7), Prime::new(0x3_FFEB_0000_0001, 3)];

impl Prime {
    const fn new(value: u64, non_residue: u64) -> Self {
        let mut prime = Self { value, roots: [0.0; MAX_ORDER + 1], inverse_roots: [0.0; MAX_ORDER + 1] };
        let mut order = 0;
        while order <= MAX_ORDER {
            let exponent = (value - 1) >> order;
            prime.roots[order] = prime.power(non_residue, exponent);
            prime.inverse_roots[order] = prime.power(non_residue, value - 1 - exponent);
            order += 1;
        }
        prime
    }

    /// `base ** exponent`, of size at most 1/2.
    const fn power(&self, base: u64, mut exponent: u64) -> f64 {
        let (modulus, mut base, mut power) = (self.value as u128, base as u128, 1);
        while exponent > 0 {
            if exponent & 1 == 1 {
                power = power * base % modulus;
            }
            base = base * base % modulus;
            exponent >>= 1;
        }
        if power > modulus / 2 { power as f64 - modulus as f64 } else { power as f64 }
    }

    pub const fn inverse(&self, residue: u64) -> f64 {
        self.power(residue, self.value - 2)
    }

    /// The inverse of a power of two: it divides `p - 1`, which is minus one.
    pub fn inverse_of_length(&self, length: usize) -> f64 {
        -(((self.value - 1) >> length.ilog2()) as f64)
    }
}

/// Adding this to an integer below `2**52` leaves that integer in the low bits of the double.
const INTEGER_BIAS: f64 = (1u64 << 52) as f64;

#[derive(Clone, Copy)]
pub struct Field<S: Simd> {
    pub simd: S,
    modulus: f64x8<S>,
    negated: f64x8<S>,
    reciprocal: f64x8<S>,
}

impl<S: Simd> Field<S> {
    #[inline(always)]
    pub fn new(simd: S, prime: &Prime) -> Self {
        let modulus = prime.value as f64;
        Self {
            simd,
            modulus: f64x8::splat(simd, modulus),
            negated: f64x8::splat(simd, -modulus),
            reciprocal: f64x8::splat(simd, 1.0 / modulus),
        }
    }

    #[inline(always)]
    pub fn splat(self, value: f64) -> f64x8<S> {
        f64x8::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn load(self, lanes: &Lanes) -> f64x8<S> {
        u64x8::load_array_ref(self.simd, lanes).bitcast()
    }

    #[inline(always)]
    pub fn store(self, lanes: &mut Lanes, residues: f64x8<S>) {
        residues.bitcast::<u64x8<S>>().store_array(lanes);
    }

    /// Replace the start of each column of `rows`, which have one length, with what `change` makes of the column.
    #[inline(always)]
    pub fn map_here<const N: usize, const M: usize>(
        self,
        rows: [&mut [Lanes]; N],
        change: impl Fn([f64x8<S>; N]) -> [f64x8<S>; M],
    ) {
        let len = rows[0].len();
        assert!(rows.iter().all(|row| row.len() == len));
        #[expect(clippy::needless_range_loop, reason = "it runs along all the rows at once")]
        for at in 0..len {
            let mut column = [self.splat(0.0); N];
            for row in 0..N {
                column[row] = self.load(&rows[row][at]);
            }
            let column = change(column);
            for row in 0..M {
                self.store(&mut rows[row][at], column[row]);
            }
        }
    }

    /// [`Self::map_here`] for rows of any length, from code that is not compiled for the vectors.
    pub fn map<const N: usize, const M: usize>(
        self,
        mut rows: [&mut [Lanes]; N],
        change: impl Fn([f64x8<S>; N]) -> [f64x8<S>; M] + Copy + Send,
    ) -> Outcome {
        let len = rows[0].len();
        if N * len <= STRETCH {
            self.simd.vectorize(
                #[inline(always)]
                move || self.map_here(rows, change),
            );
            return poll();
        }
        let starts = rows.each_mut().map(|row| row.split_off_mut(..len / 2).unwrap_or_default());
        both(8 * N * len, move || self.map(starts, change), move || self.map(rows, change)).map(drop)
    }

    /// `x` less the nearest multiple of `p`, exactly. An `x` of size up to `2**14` shrinks to 1/2, give or take
    /// `2**-38`.
    #[inline(always)]
    pub fn reduce(self, x: f64x8<S>) -> f64x8<S> {
        (x * self.reciprocal).round_ties_even().mul_add_precise(self.negated, x)
    }

    /// A residue of `a * b`, of size at most `1/2 + 3/8 |a| |b|`.
    ///
    /// A fused multiply-add recovers exactly what rounding the product lost. The quotient by `p` is off by 1/2 from
    /// rounding to an integer, and by three relative errors of `2**-53` in a number below `2**50 |a| |b|`.
    #[inline(always)]
    pub fn mul(self, a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        let rounded = a * b;
        self.reduce(rounded) + a.mul_sub_precise(b, rounded)
    }

    /// The residue in `0..p`.
    #[inline(always)]
    pub fn canonical(self, x: f64x8<S>) -> f64x8<S> {
        let x = self.reduce(x);
        x.simd_lt(self.splat(0.0)).select(x + self.modulus, x)
    }

    /// Residues of eight digits, of size barely over 1/2.
    #[inline(always)]
    pub fn load_digits(self, digits: &[Digit; 8]) -> f64x8<S> {
        let digits = u64x8::load_array_ref(self.simd, digits);
        let (bias, half_bias) = (self.splat(INTEGER_BIAS), self.splat(INTEGER_BIAS * (1u64 << 32) as f64));
        let low = ((digits & 0xFFFF_FFFF) | bias.bitcast::<u64x8<S>>()).bitcast::<f64x8<S>>() - bias;
        let high = ((digits >> 32) | half_bias.bitcast::<u64x8<S>>()).bitcast::<f64x8<S>>() - half_bias;
        self.reduce(high) + low
    }

    /// Store canonical residues as integers.
    #[inline(always)]
    pub fn store_integers(self, lanes: &mut Lanes, residues: f64x8<S>) {
        ((residues + self.splat(INTEGER_BIAS)).bitcast::<u64x8<S>>() & ((1 << 52) - 1)).store_array(lanes);
    }
}
