//! The roots of unity, each within `2**-53` of its true value. A table is made when it is first needed, and kept.
//!
//! They are worked out in integers with 63 bits after the point, so they owe nothing to the system's `sin` and `cos`.

use std::sync::OnceLock;

use crate::bigint::{Halt, Outcome};

/// The depth of the smallest blocks of the longest transform.
pub const MAX_DEPTH: usize = 13;

/// For four blocks in a row, the real and the imaginary parts of `w`, `w**2` and `w**3`.
#[repr(align(32))]
pub struct Roots(pub [[[f64; 4]; 2]; 3]);

type Fixed = [i128; 2];

const ONE: i128 = 1 << 63;

/// Entry `k` is the root of order `2**(k + 2)`, by the formulas for half an angle.
const BY_ORDER: [Fixed; MAX_DEPTH + 3] = {
    let (mut roots, mut k) = ([[0, ONE]; MAX_DEPTH + 3], 1);
    while k < roots.len() {
        let cosine = ((ONE + roots[k - 1][0]) << 62).isqrt();
        roots[k] = [cosine, (roots[k - 1][1] << 62) / cosine];
        k += 1;
    }
    roots
};

fn times([a, b]: Fixed, [c, d]: Fixed) -> Fixed {
    [(a * c - b * d) >> 63, (a * d + b * c) >> 63]
}

/// The roots of the blocks that lie `depth` halvings below `x**n - i`. Such a block is modulo `x**m - w**4`.
pub fn at_depth(depth: usize) -> Outcome<&'static [Roots]> {
    static TABLES: [OnceLock<Vec<Roots>>; MAX_DEPTH + 1] = [const { OnceLock::new() }; MAX_DEPTH + 1];
    match TABLES[depth].get() {
        Some(table) => Ok(table),
        None => table(depth).map(|table| &TABLES[depth].get_or_init(|| table)[..]),
    }
}

#[cold]
fn table(depth: usize) -> Outcome<Vec<Roots>> {
    let (mut table, len) = (Vec::new(), (1usize << depth).div_ceil(4));
    table.try_reserve_exact(len).map_err(|_| Halt::OutOfMemory)?;
    table.resize_with(len, || Roots(Default::default()));
    fill(&mut table, 0, depth, BY_ORDER[depth + 2]);
    Ok(table)
}

/// Fill in the `2**bits` blocks from `start`, given the first one's root. Bit `k` of an index turns the root by
/// `2**-(k + 3)` of a circle.
fn fill(table: &mut [Roots], start: usize, bits: usize, root: Fixed) {
    let square = times(root, root);
    for (parts, power) in table[start / 4].0.iter_mut().zip([root, square, times(square, root)]) {
        [parts[0][start % 4], parts[1][start % 4]] = power.map(|part| (part >> 1) as i64 as f64 / (ONE >> 1) as f64);
    }
    for bit in 0..bits {
        fill(table, start + (1 << bit), bit, times(root, BY_ORDER[bit + 1]));
    }
}
