//! The product of two complex polynomials modulo `x**n - i`, four coefficients at a time.
//!
//! A *block* is a polynomial modulo `x**m - w**4`. One step splits it into four of a quarter the size, modulo
//! `x**(m / 4)` less `w`, `-w`, `i w` and `-i w`. Blocks of one coefficient are multiplied, and the steps undone.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use super::roots::{self, MAX_DEPTH, Roots};
use crate::bigint::Outcome;

/// Four coefficients in memory: the bits of their real parts, then of their imaginary parts.
pub type Four = [[u64; 4]; 2];

/// Blocks of up to this many vectors fit the first-level cache, and are worked level by level.
const IN_CACHE: usize = 256;

#[derive(Clone, Copy)]
struct Complex<S: Simd>(f64x4<S>, f64x4<S>);

impl<S: Simd> Add for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Simd> Complex<S> {
    #[inline(always)]
    fn load(simd: S, [real, imaginary]: &Four) -> Self {
        Self(u64x4::load_array_ref(simd, real).bitcast(), u64x4::load_array_ref(simd, imaginary).bitcast())
    }

    #[inline(always)]
    fn store(self, [real, imaginary]: &mut Four) {
        self.0.bitcast::<u64x4<S>>().store_array(real);
        self.1.bitcast::<u64x4<S>>().store_array(imaginary);
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self(self.0.mul_sub(other.0, self.1 * other.1), self.0.mul_add(other.1, self.1 * other.0))
    }

    #[inline(always)]
    fn over_root(self, root: Self) -> Self {
        Self(self.0.mul_add(root.0, self.1 * root.1), self.1.mul_sub(root.0, self.0 * root.1))
    }
}

/// `w`, `w**2` and `w**3`.
type Powers<S> = [Complex<S>; 3];

#[inline(always)]
fn split<S: Simd>(x: [Complex<S>; 4], w: Powers<S>) -> [Complex<S>; 4] {
    let (first, second, third) = (x[1].times(w[0]), x[2].times(w[1]), x[3].times(w[2]));
    let (left, right, sum, gap) = (x[0] + second, x[0] - second, first + third, first - third);
    [left + sum, left - sum, Complex(right.0 - gap.1, right.1 + gap.0), Complex(right.0 + gap.1, right.1 - gap.0)]
}

/// Undoes [`split`], quadrupling.
#[inline(always)]
fn join<S: Simd>(y: [Complex<S>; 4], w: Powers<S>) -> [Complex<S>; 4] {
    let (left, right, sum, gap) = (y[0] + y[1], y[2] + y[3], y[0] - y[1], Complex(y[2].1 - y[3].1, y[3].0 - y[2].0));
    [left + right, (sum + gap).over_root(w[0]), (left - right).over_root(w[1]), (sum - gap).over_root(w[2])]
}

#[inline(always)]
fn transposed<S: Simd>(x: [Complex<S>; 4]) -> [Complex<S>; 4] {
    #[inline(always)]
    fn of<S: Simd>(rows: [f64x4<S>; 4]) -> [f64x4<S>; 4] {
        let ((a, b), (c, d)) = (rows[0].interleave(rows[2]), rows[1].interleave(rows[3]));
        let ((first, second), (third, fourth)) = (a.interleave(c), b.interleave(d));
        [first, second, third, fourth]
    }
    let (real, imaginary) = (of([x[0].0, x[1].0, x[2].0, x[3].0]), of([x[0].1, x[1].1, x[2].1, x[3].1]));
    std::array::from_fn(|at| Complex(real[at], imaginary[at]))
}

/// What a walk down to the smallest blocks does there.
#[derive(Clone, Copy)]
pub enum Job<'a> {
    /// Leave them as they are, to be given to [`Job::Multiply`].
    Split,
    Multiply(&'a [Four]),
    Square,
}

pub struct Transform<S: Simd> {
    simd: S,
    roots: [&'static [Roots]; MAX_DEPTH + 1],
}

impl<S: Simd> Transform<S> {
    /// For polynomials of `len` vectors, a power of two and at least 8.
    #[inline]
    pub fn new(simd: S, len: usize) -> Outcome<Self> {
        let mut roots = [&[][..]; MAX_DEPTH + 1];
        for depth in (0..=len.ilog2() as usize).rev().step_by(2).chain([0]) {
            roots[depth] = roots::at_depth(depth)?;
        }
        Ok(Self { simd, roots })
    }

    /// Do `job` on a whole polynomial. A product comes out multiplied by the number of its coefficients.
    #[inline(always)]
    pub fn run(&self, polynomial: &mut [Four], job: Job) {
        if polynomial.len().ilog2().is_multiple_of(2) {
            return self.walk(polynomial, 0, 0, job);
        }
        let (simd, root) = (self.simd, self.powers(0, 0)[1]);
        let (low, high) = polynomial.split_at_mut(polynomial.len() / 2);
        for (low, high) in low.iter_mut().zip(&mut *high) {
            let (x, y) = (Complex::load(simd, low), Complex::load(simd, high).times(root));
            (x + y).store(low);
            (x - y).store(high);
        }
        self.walk(low, 1, 0, job);
        self.walk(high, 1, 1, job);
        if !matches!(job, Job::Split) {
            for (low, high) in low.iter_mut().zip(high) {
                let (x, y) = (Complex::load(simd, low), Complex::load(simd, high));
                (x + y).store(low);
                (x - y).over_root(root).store(high);
            }
        }
    }

    fn walk(&self, block: &mut [Four], depth: usize, index: usize, job: Job) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let len = block.len();
                let steps = if len > IN_CACHE { 1 } else { len.ilog2() as usize / 2 };
                for level in (0..steps).map(|step| 2 * step) {
                    self.step::<true>(block, len >> level, depth + level, index << level);
                }
                if len > IN_CACHE {
                    for (quarter, index) in block.chunks_exact_mut(len / 4).zip(4 * index..) {
                        self.walk(quarter, depth + 2, index, job);
                    }
                } else {
                    self.leaves(block.as_chunks_mut().0, depth + 2 * steps, index * len / 4, job);
                }
                for level in (0..if matches!(job, Job::Split) { 0 } else { steps }).rev().map(|step| 2 * step) {
                    self.step::<false>(block, len >> level, depth + level, index << level);
                }
            },
        );
    }

    #[inline(always)]
    fn powers(&self, depth: usize, index: usize) -> Powers<S> {
        let (Roots(roots), mut powers) = (&self.roots[depth][index / 4], [Complex::load(self.simd, &[[0; 4]; 2]); 3]);
        for (power, [real, imaginary]) in powers.iter_mut().zip(roots) {
            *power = Complex(f64x4::splat(self.simd, real[index % 4]), f64x4::splat(self.simd, imaginary[index % 4]));
        }
        powers
    }

    /// Split or join each block of `len` vectors in `blocks`, the first of which has `index`.
    #[inline(always)]
    fn step<const SPLIT: bool>(&self, blocks: &mut [Four], len: usize, depth: usize, index: usize) {
        for (block, index) in blocks.chunks_exact_mut(len).zip(index..) {
            let (powers, (low, high)) = (self.powers(depth, index), block.split_at_mut(len / 2));
            let ((first, second), (third, fourth)) = (low.split_at_mut(len / 4), high.split_at_mut(len / 4));
            for (((a, b), c), d) in first.iter_mut().zip(second).zip(third).zip(fourth) {
                let x = self.load([a, b, c, d]);
                store([a, b, c, d], if SPLIT { split(x, powers) } else { join(x, powers) });
            }
        }
    }

    /// The last step is within vectors, so four blocks are transposed to lie one to a lane.
    #[inline(always)]
    fn leaves(&self, leaves: &mut [[Four; 4]], depth: usize, start: usize, job: Job) {
        for ((leaf, Roots(roots)), at) in leaves.iter_mut().zip(&self.roots[depth][start..]).zip(start..) {
            let mut powers = [Complex::load(self.simd, &[[0; 4]; 2]); 3];
            for (power, [real, imaginary]) in powers.iter_mut().zip(roots) {
                *power = Complex(f64x4::load_array_ref(self.simd, real), f64x4::load_array_ref(self.simd, imaginary));
            }
            let x = split(transposed(self.load(leaf.each_ref())), powers);
            let y = match job {
                Job::Split => {
                    store(leaf.each_mut(), x);
                    continue;
                }
                Job::Multiply(other) => self.load(other.as_chunks().0[at].each_ref()),
                Job::Square => x,
            };
            let products = [x[0].times(y[0]), x[1].times(y[1]), x[2].times(y[2]), x[3].times(y[3])];
            store(leaf.each_mut(), transposed(join(products, powers)));
        }
    }

    #[inline(always)]
    fn load(&self, [a, b, c, d]: [&Four; 4]) -> [Complex<S>; 4] {
        let simd = self.simd;
        [Complex::load(simd, a), Complex::load(simd, b), Complex::load(simd, c), Complex::load(simd, d)]
    }
}

#[inline(always)]
fn store<S: Simd>(places: [&mut Four; 4], x: [Complex<S>; 4]) {
    for at in 0..4 {
        x[at].store(places[at]);
    }
}
