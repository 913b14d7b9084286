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

use super::field::{Field, Lanes, Prime};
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
    #[inline(always)]
    pub fn new(simd: S, prime: &'a Prime, tables: &'a mut [Lanes]) -> Self {
        let field = Field::new(simd, prime);
        let (roots, inverse_roots) = tables.split_at_mut(tables.len() / 2);
        fill_roots(field, roots, &prime.roots);
        fill_roots(field, inverse_roots, &prime.inverse_roots);
        Self { field, prime, roots, inverse_roots }
    }

    /// Replace the first `kept` vectors of `a` with those of `a * b`, or of `a * a` if `b` is empty.
    ///
    /// The length of `a` is a power of two, `kept` is a multiple of [`LEAF`], and the product is no longer than that.
    #[inline(always)]
    pub fn multiply(&self, a: &mut [Lanes], b: &mut [Lanes], kept: usize) -> Outcome {
        self.split_spine(a, kept)?;
        if !b.is_empty() {
            self.split_spine(b, kept)?;
        }
        let mut start = 0;
        while start < kept {
            let len = 1 << (kept - start).ilog2();
            // Every level that is joined doubles the result, from pairs up to the block.
            let scale = self.prime.inverse_of_length(4 * len);
            let b = b.get_mut(start..start + len).unwrap_or_default();
            self.multiply_blocks(&mut a[start..start + len], b, start / len, scale)?;
            start += len;
        }
        a[kept..].fill([0; 8]);
        self.join_spine(a, 0, kept)
    }

    #[inline(always)]
    fn root(&self, table: &[Lanes], index: usize) -> f64x8<S> {
        self.field.splat(f64::from_bits(table.as_flattened()[index]))
    }

    #[inline(always)]
    fn split_spine(&self, mut block: &mut [Lanes], mut kept: usize) -> Outcome {
        let mut index = 0;
        while kept != block.len() {
            poll()?;
            let half = block.len() / 2;
            self.pass2::<true>(block, index, kept > half);
            let (low, high) = block.split_at_mut(half);
            (block, index, kept) =
                if kept > half { (high, 2 * index + 1, kept - half) } else { (low, 2 * index, kept) };
        }
        Ok(())
    }

    /// On entry the whole blocks within `kept` hold their own residues, and the rest of `block` its true
    /// coefficients. On exit all within `kept` are true coefficients. Whatever is stored stays within 2.
    fn join_spine(&self, block: &mut [Lanes], index: usize, kept: usize) -> Outcome {
        if kept == block.len() {
            return Ok(());
        }
        self.field.simd.vectorize(
            #[inline(always)]
            || {
                poll()?;
                let (field, half, root) = (self.field, block.len() / 2, self.root(self.roots, index));
                let (low, high) = block.split_at_mut(half);
                if kept <= half {
                    for (low, high) in low[kept..].iter_mut().zip(&high[kept..]) {
                        field.store(low, split2(field, field.load(low), field.load(high), root)[0]);
                    }
                    self.join_spine(low, 2 * index, kept)?;
                    for (low, high) in low[..kept].iter_mut().zip(&*high) {
                        field.store(low, split2(field, field.load(low), field.load(high), root)[1]);
                    }
                    return Ok(());
                }
                let kept = kept - half;
                for (low, high) in low[kept..].iter_mut().zip(&mut high[kept..]) {
                    let turned = field.mul(field.load(high), root);
                    let coefficient = field.reduce(field.load(low) - turned);
                    field.store(low, coefficient);
                    field.store(high, coefficient - turned);
                }
                self.join_spine(high, 2 * index + 1, kept)?;
                let one_half = field.splat(self.prime.inverse_of_length(2));
                let half_inverse_root = field.reduce(field.mul(self.root(self.inverse_roots, index), one_half));
                for (low, high) in low[..kept].iter_mut().zip(high) {
                    let (left, right) = (field.load(low), field.load(high));
                    field.store(low, field.mul(left + right, one_half));
                    field.store(high, field.mul(left - right, half_inverse_root));
                }
                Ok(())
            },
        )
    }

    /// Split or join one level of a block. A split stores its right half only if `both`.
    #[inline(always)]
    fn pass2<const SPLIT: bool>(&self, block: &mut [Lanes], index: usize, both: bool) {
        let (field, root) = (self.field, self.root(if SPLIT { self.roots } else { self.inverse_roots }, index));
        let (low, high) = block.split_at_mut(block.len() / 2);
        for (low, high) in low.iter_mut().zip(high) {
            let (x, y) = (field.load(low), field.load(high));
            let [x, y] = if SPLIT { split2(field, x, y, root) } else { join2(field, x, y, root) };
            field.store(low, x);
            if both {
                field.store(high, y);
            }
        }
    }

    /// Split or join two levels of each block of `len` vectors in `blocks`, the first of which has `index`.
    #[inline(always)]
    fn pass4<const SPLIT: bool>(&self, blocks: &mut [Lanes], len: usize, index: usize) {
        let (field, table) = (self.field, if SPLIT { self.roots } else { self.inverse_roots });
        for (block, index) in blocks.chunks_exact_mut(len).zip(index..) {
            let roots = [self.root(table, index), self.root(table, 2 * index), self.root(table, 2 * index + 1)];
            let (low, high) = block.split_at_mut(len / 2);
            let ((first, second), (third, fourth)) = (low.split_at_mut(len / 4), high.split_at_mut(len / 4));
            for (((x0, x1), x2), x3) in first.iter_mut().zip(second).zip(third).zip(fourth) {
                let x = [field.load(x0), field.load(x1), field.load(x2), field.load(x3)];
                let y = if SPLIT { split4(field, x, roots) } else { join4(field, x, roots) };
                field.store(x0, y[0]);
                field.store(x1, y[1]);
                field.store(x2, y[2]);
                field.store(x3, y[3]);
            }
        }
    }

    /// `a = a * b * scale * 4 * a.len()` within whole blocks; an empty `b` stands for `a`.
    fn multiply_blocks(&self, a: &mut [Lanes], b: &mut [Lanes], index: usize, scale: f64) -> Outcome {
        self.field.simd.vectorize(
            #[inline(always)]
            || {
                let len = a.len();
                if len <= IN_CACHE {
                    self.multiply_in_cache(a, b, index, scale);
                    return Ok(());
                }
                for factor in [&mut *a, &mut *b] {
                    poll()?;
                    self.pass4::<true>(factor, len, index);
                }
                let mut b_quarters = b.chunks_exact_mut(len / 4);
                for (a, index) in a.chunks_exact_mut(len / 4).zip(4 * index..) {
                    self.multiply_blocks(a, b_quarters.next().unwrap_or_default(), index, scale)?;
                }
                self.pass4::<false>(a, len, index);
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn multiply_in_cache(&self, a: &mut [Lanes], b: &mut [Lanes], index: usize, scale: f64) {
        let (len, levels) = (a.len(), a.len().ilog2());
        for factor in [&mut *a, &mut *b] {
            if levels % 2 == 1 {
                self.pass2::<true>(factor, index, true);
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
            self.pass2::<false>(a, index, true);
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
