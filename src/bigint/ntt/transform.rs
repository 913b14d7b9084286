//! The product of two polynomials modulo one prime.
//!
//! A *block* with index `j` and `n` coefficients is a polynomial modulo `x**n - w[j]**2`, where `w` lists the roots
//! of unity in bit-reversed order. Butterflies with `w[j]` split it into blocks `2j` and `2j + 1` of half the size.
//! Both factors are split down to pairs, multiplied there and joined again in one depth-first walk, so that all but
//! the top levels run in the cache.
//!
//! Only as many coefficients are computed as the product has (van der Hoeven's truncated transform): the blocks that
//! straddle that limit form a *spine*, and whole blocks hang off its left side.
//!
//! Sizes (see `field`): splitting keeps residues within 3, joining takes them within 3 and leaves them within 2, and
//! nothing in between exceeds 6. Each step below gives its part of the argument; roots have size 1/2, so a product
//! with a root has size `1/2 + 3/16 |x|`.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::field::{Field, Lanes, Prime, parts};
use crate::bigint::threads::both;
use crate::bigint::{Outcome, poll};

/// The smallest block, in vectors: eight blocks of eight coefficients, which a transposition puts one to a lane.
pub const LEAF: usize = 8;
/// Blocks of up to this many vectors fit the first-level cache, and are worked level by level.
const IN_CACHE: usize = 128;

pub struct Transform<'a, S: Simd> {
    field: Field<S>,
    prime: &'a Prime,
    roots: &'a [Lanes],
    inverse_roots: &'a [Lanes],
}

/// `w[j]`, `w[2j]` and `w[2j + 1]`: the roots for two levels at once.
type Roots<S> = [f64x8<S>; 3];

/// The sum and difference of `low` and `root * high`. Inputs within 3 give outputs within 1.6.
#[inline(always)]
fn split2<S: Simd>(field: Field<S>, low: f64x8<S>, high: f64x8<S>, root: f64x8<S>) -> [f64x8<S>; 2] {
    let (low, high) = (field.reduce(low), field.mul(high, root));
    [low + high, low - high]
}

/// Two levels. Inputs within 3 give 1.6 and 4.1 after the first, and 2.9 after the second.
#[inline(always)]
fn split4<S: Simd>(field: Field<S>, x: [f64x8<S>; 4], roots: Roots<S>) -> [f64x8<S>; 4] {
    let [left, right] = split2(field, x[0], x[2], roots[0]);
    let turned = field.mul(x[3], roots[0]);
    let (left_high, right_high) = (field.mul(x[1] + turned, roots[1]), field.mul(x[1] - turned, roots[2]));
    [left + left_high, left - left_high, right + right_high, right - right_high]
}

/// Undoes [`split2`], doubling. Inputs within 3 give outputs within 1/2 and 1.7.
#[inline(always)]
fn join2<S: Simd>(field: Field<S>, left: f64x8<S>, right: f64x8<S>, inverse_root: f64x8<S>) -> [f64x8<S>; 2] {
    [field.reduce(left + right), field.mul(left - right, inverse_root)]
}

/// Undoes [`split4`], quadrupling. Inputs within 3 give outputs within 1.2.
#[inline(always)]
fn join4<S: Simd>(field: Field<S>, x: [f64x8<S>; 4], inverse_roots: Roots<S>) -> [f64x8<S>; 4] {
    let [left, left_high] = join2(field, x[0], x[1], inverse_roots[1]);
    let [right, right_high] = join2(field, x[2], x[3], inverse_roots[2]);
    let [second, fourth] = join2(field, left_high, right_high, inverse_roots[0]);
    [left + right, second, field.mul(left - right, inverse_roots[0]), fourth]
}

/// Fill `table` with the start of `w`, using `w[2**k + j] = w[2**k] * w[j]` for `j < 2**k`.
#[inline(always)]
fn fill_roots<S: Simd>(field: Field<S>, table: &mut [Lanes], by_order: &[f64]) {
    let mut first = field.splat(1.0);
    for bit in 0..3 {
        let factors: [f64; 8] = std::array::from_fn(|lane| if lane >> bit & 1 == 1 { by_order[bit + 2] } else { 1.0 });
        first = field.reduce(field.mul(first, f64x8::load_array(field.simd, factors)));
    }
    field.store(&mut table[0], first);
    for level in 0..table.len().next_power_of_two().ilog2() as usize {
        let (known, rest) = table.split_at_mut(1 << level);
        let root = field.splat(by_order[level + 5]);
        for (new, known) in rest.iter_mut().zip(known) {
            field.store(new, field.reduce(field.mul(field.load(known), root)));
        }
    }
}

impl<'a, S: Simd> Transform<'a, S> {
    /// `tables` is working space of half as many vectors as will be kept of the product.
    pub fn new(simd: S, prime: &'a Prime, tables: &'a mut [Lanes]) -> Outcome<Self> {
        let (field, len) = (Field::new(simd, prime), tables.len());
        let (roots, inverse_roots) = tables.split_at_mut(len / 2);
        let fill = |table: &mut [Lanes], by_order| {
            simd.vectorize(
                #[inline(always)]
                || {
                    fill_roots(field, table, by_order);
                    poll()
                },
            )
        };
        both(4 * len, || fill(roots, &prime.roots), || fill(inverse_roots, &prime.inverse_roots))?;
        Ok(Self { field, prime, roots, inverse_roots })
    }

    /// Replace the first `kept` vectors of `a` with those of `a * b`, or of `a * a` if `b` is empty.
    ///
    /// The factors come split once already. The length of `a` is a power of two, `kept` is a multiple of [`LEAF`] that
    /// is more than half of that, and the product is no longer than `kept`.
    pub fn multiply(&self, a: &mut [Lanes], b: &mut [Lanes], kept: usize) -> Outcome {
        self.multiply_halves(a, b, 0, kept)?;
        a[kept..].fill([0; 8]);
        self.join_spine(a, 0, kept)
    }

    #[inline(always)]
    fn root(&self, table: &[Lanes], index: usize) -> f64x8<S> {
        self.field.splat(f64::from_bits(table.as_flattened()[index]))
    }

    /// Multiply the whole blocks within `kept` of a block that has been split once.
    fn multiply_halves(&self, a: &mut [Lanes], b: &mut [Lanes], index: usize, kept: usize) -> Outcome {
        let (half, [a_low, a_high], [b_low, b_high]) = (a.len() / 2, parts(a), parts(b));
        let mut low = || self.multiply_spine(a_low, b_low, 2 * index, kept.min(half));
        if kept <= half {
            return low();
        }
        both(8 * kept, low, || self.multiply_spine(a_high, b_high, 2 * index + 1, kept - half)).map(drop)
    }

    fn multiply_spine(&self, a: &mut [Lanes], b: &mut [Lanes], index: usize, kept: usize) -> Outcome {
        if kept == a.len() {
            // Every level that is joined doubles the result, from pairs up to the block.
            return self.multiply_blocks(a, b, index, self.prime.inverse_of_length(4 * kept));
        }
        let (field, root) = (self.field, self.root(self.roots, index));
        for factor in [&mut *a, &mut *b] {
            if 2 * kept > factor.len() {
                field.map(
                    parts(factor),
                    #[inline(always)]
                    |[low, high]| split2(field, low, high, root),
                )?;
            } else {
                field.map(
                    parts(factor),
                    #[inline(always)]
                    |[low, high]| [split2(field, low, high, root)[0]],
                )?;
            }
        }
        self.multiply_halves(a, b, index, kept)
    }

    /// On entry the whole blocks within `kept` hold their own residues, and the rest of `block` its true
    /// coefficients. On exit all within `kept` are true coefficients. Whatever is stored stays within 2.
    fn join_spine(&self, block: &mut [Lanes], index: usize, kept: usize) -> Outcome {
        if kept == block.len() && index > 0 {
            return Ok(());
        }
        let (field, half, root) = (self.field, block.len() / 2, self.root(self.roots, index));
        let [low, high] = parts(block);
        if kept <= half {
            field.map(
                [&mut low[kept..], &mut high[kept..]],
                #[inline(always)]
                |[low, high]| [split2(field, low, high, root)[0]],
            )?;
            self.join_spine(low, 2 * index, kept)?;
            return field.map(
                [&mut low[..kept], &mut high[..kept]],
                #[inline(always)]
                |[low, high]| [split2(field, low, high, root)[1]],
            );
        }
        let kept = kept - half;
        field.map(
            [&mut low[kept..], &mut high[kept..]],
            #[inline(always)]
            |[low, high]| {
                let turned = field.mul(high, root);
                let coefficient = field.reduce(low - turned);
                [coefficient, coefficient - turned]
            },
        )?;
        self.join_spine(high, 2 * index + 1, kept)?;
        let one_half = field.splat(self.prime.inverse_of_length(2));
        let half_inverse_root = field.simd.vectorize(
            #[inline(always)]
            || field.reduce(field.mul(self.root(self.inverse_roots, index), one_half)),
        );
        field.map(
            [&mut low[..kept], &mut high[..kept]],
            #[inline(always)]
            |[left, right]| [field.mul(left + right, one_half), field.mul(left - right, half_inverse_root)],
        )
    }

    /// Split or join one level of a block.
    #[inline(always)]
    fn pass2<const SPLIT: bool>(&self, block: &mut [Lanes], index: usize) {
        let (field, root) = (self.field, self.root(if SPLIT { self.roots } else { self.inverse_roots }, index));
        field.map_here(
            parts(block),
            #[inline(always)]
            |[x, y]| if SPLIT { split2(field, x, y, root) } else { join2(field, x, y, root) },
        );
    }

    #[inline(always)]
    fn block_roots(&self, table: &[Lanes], index: usize) -> Roots<S> {
        [self.root(table, index), self.root(table, 2 * index), self.root(table, 2 * index + 1)]
    }

    /// Split or join two levels of each block of `len` vectors in `blocks`, the first of which has `index`.
    #[inline(always)]
    fn pass4<const SPLIT: bool>(&self, blocks: &mut [Lanes], len: usize, index: usize) {
        let (field, table) = (self.field, if SPLIT { self.roots } else { self.inverse_roots });
        for (block, index) in blocks.chunks_exact_mut(len).zip(index..) {
            let roots = self.block_roots(table, index);
            field.map_here(
                parts(block),
                #[inline(always)]
                |x| if SPLIT { split4(field, x, roots) } else { join4(field, x, roots) },
            );
        }
    }

    /// `a = a * b * scale * 4 * a.len()` within whole blocks; an empty `b` stands for `a`.
    fn multiply_blocks(&self, a: &mut [Lanes], b: &mut [Lanes], index: usize, scale: f64) -> Outcome {
        let (field, digits) = (self.field, 8 * a.len());
        if a.len() <= IN_CACHE {
            field.simd.vectorize(
                #[inline(always)]
                || self.multiply_in_cache(a, b, index, scale),
            );
            return Ok(());
        }
        let (roots, inverse_roots) = (self.block_roots(self.roots, index), self.block_roots(self.inverse_roots, index));
        for factor in [&mut *a, &mut *b] {
            field.map(
                parts(factor),
                #[inline(always)]
                |x| split4(field, x, roots),
            )?;
        }
        let quarter = |a: &mut [Lanes], b: &mut [Lanes], at| self.multiply_blocks(a, b, 4 * index + at, scale);
        let ([a0, a1, a2, a3], [b0, b1, b2, b3]) = (parts(a), parts(b));
        let low = || both(digits / 2, || quarter(a0, b0, 0), || quarter(a1, b1, 1));
        both(digits, low, || both(digits / 2, || quarter(a2, b2, 2), || quarter(a3, b3, 3)))?;
        field.map(
            parts(a),
            #[inline(always)]
            |x| join4(field, x, inverse_roots),
        )
    }

    #[inline(always)]
    fn multiply_in_cache(&self, a: &mut [Lanes], b: &mut [Lanes], index: usize, scale: f64) {
        let (len, levels) = (a.len(), a.len().ilog2());
        for factor in [&mut *a, &mut *b] {
            if levels % 2 == 1 {
                self.pass2::<true>(factor, index);
            }
            for level in (1..=levels / 2).rev() {
                self.pass4::<true>(factor, 1 << (2 * level), index << (levels - 2 * level));
            }
        }
        let b = b.as_chunks().0;
        for (at, a) in a.as_chunks_mut().0.iter_mut().enumerate() {
            self.multiply_leaves(a, b.get(at), index * (len / LEAF) + at, self.field.splat(scale));
        }
        for level in 1..=levels / 2 {
            self.pass4::<false>(a, 1 << (2 * level), index << (levels - 2 * level));
        }
        if levels % 2 == 1 {
            self.pass2::<false>(a, index);
        }
    }

    /// The roots for blocks `8 * leaf` and up, one block to a lane.
    #[inline(always)]
    fn leaf_roots(&self, table: &[Lanes], leaf: usize) -> Roots<S> {
        let (even, odd) = self.field.load(&table[2 * leaf]).deinterleave(self.field.load(&table[2 * leaf + 1]));
        [self.field.load(&table[leaf]), even, odd]
    }

    /// Split eight blocks of eight into pairs. Returns the pairs' constant terms, then their linear terms.
    #[inline(always)]
    fn split_leaf(&self, leaf: &[Lanes; LEAF], roots: Roots<S>) -> [[f64x8<S>; 4]; 2] {
        let field = self.field;
        let mut x = [field.splat(0.0); LEAF];
        for at in 0..LEAF {
            x[at] = field.load(&leaf[at]);
        }
        for _ in 0..3 {
            let before = x;
            for at in 0..4 {
                (x[at], x[at + 4]) = before[2 * at].deinterleave(before[2 * at + 1]);
            }
        }
        [split4(field, [x[0], x[2], x[4], x[6]], roots), split4(field, [x[1], x[3], x[5], x[7]], roots)]
    }

    /// Factors within 1.1 (scaled) and 1/2 (reduced) give products within 0.8, and their sums are within 1.6.
    #[inline(always)]
    fn multiply_leaves(&self, a: &mut [Lanes; LEAF], b: Option<&[Lanes; LEAF]>, leaf: usize, scale: f64x8<S>) {
        let (field, roots) = (self.field, self.leaf_roots(self.roots, leaf));
        let [mut constant, mut linear] = self.split_leaf(a, roots);
        let [b_constant, b_linear] = match b {
            Some(b) => self.split_leaf(b, roots),
            None => [constant, linear],
        };
        for pair in 0..4 {
            let (a0, a1) = (field.mul(constant[pair], scale), field.mul(linear[pair], scale));
            let (b0, b1) = (field.reduce(b_constant[pair]), field.reduce(b_linear[pair]));
            let (plain, wrapped) = (field.mul(a0, b0), field.mul(field.mul(a1, b1), roots[1 + pair / 2]));
            constant[pair] = if pair % 2 == 0 { plain + wrapped } else { plain - wrapped };
            linear[pair] = field.mul(a0, b1) + field.mul(a1, b0);
        }
        let inverse_roots = self.leaf_roots(self.inverse_roots, leaf);
        let (even, odd) = (join4(field, constant, inverse_roots), join4(field, linear, inverse_roots));
        let mut x = [even[0], odd[0], even[1], odd[1], even[2], odd[2], even[3], odd[3]];
        for _ in 0..3 {
            let before = x;
            for at in 0..4 {
                (x[2 * at], x[2 * at + 1]) = before[at].interleave(before[at + 4]);
            }
        }
        for at in 0..LEAF {
            field.store(&mut a[at], x[at]);
        }
    }
}
