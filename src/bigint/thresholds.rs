//! The sizes, in digits, at which one algorithm takes over from another. `benches/int_thresholds.py` finds them.

use std::sync::LazyLock;

use super::cpu::{Tier, has_narrow_vectors, tier};

/// From here a linear pass repays the start of a vector loop.
#[cfg(target_arch = "x86_64")]
pub const VECTOR_PASS: usize = 12;
/// From here it repays lining up with the cache first.
#[cfg(target_arch = "x86_64")]
pub const ALIGNED_PASS: usize = 96;
/// From this many digit-by-digit products, IFMA repays the change to 52-bit limbs and back.
#[cfg(target_arch = "x86_64")]
pub const IFMA_PRODUCT: usize = 64;
/// Up to here, the processor's own division by a digit beats working out a reciprocal.
pub const HARDWARE_DIVISION: usize = 8;
/// From here a division by a digit goes in several parts at once.
pub const PARALLEL_DIVISION: usize = 80;
/// No tier leaves the schoolbook methods below this, so shorter operands need not ask which tier is in use.
pub const ALWAYS_SCHOOLBOOK: usize = 8;

/// The size for a method that a tier does not use.
pub const NEVER: usize = u32::MAX as usize;

/// Each tier has a column of the table, and this one is for AVX2 on narrow vectors.
const NARROW: usize = 3;

macro_rules! thresholds {
    ($($(#[$doc:meta])* $name:ident: $by_tier:expr,)*) => {
        /// The thresholds that depend on the kernels. Each is the least size for the method that it names.
        pub struct Thresholds {
            $($(#[$doc])* pub $name: usize,)*
        }

        impl Thresholds {
            fn of(tier: Tier) -> Self {
                let column = if tier == Tier::Avx2 && has_narrow_vectors() { NARROW } else { tier as usize };
                let moves = std::env::var("PUFFADDER_THRESHOLDS").unwrap_or_default();
                Self { $($name: moved(&moves, stringify!($name)).unwrap_or($by_tier[column]),)* }
            }
        }
    };
}

thresholds! {
    //                     portable   AVX2  AVX-512  narrow
    /// Of the shorter factor.
    doubles_product:       [  NEVER,    24,   NEVER,  NEVER],
    karatsuba:             [     24,    90,     128,     28],
    karatsuba_square:      [     40,   180,     256,     28],
    number_theoretic:      [  12000, 12000,    1500,  16000],
    /// Of the harmonic mean of the factors, if the longer has reached `karatsuba`.
    fourier:               [    115,   115,     480,    120],
    /// Of a product that is worked out whole when only a part is wanted.
    whole_product:         [     70,   130,     400,    100],
    /// Of a modulus whose Montgomery products are reduced by two more products, and not row by row.
    reduction_by_products: [  NEVER,    34,       8,  NEVER],
    /// Of an odd modulus that is divided by, as an even one is.
    power_by_division:     [     96,   128,     128,    120],
    /// Of the shorter of quotient and divisor.
    recursive_division:    [     18,    16,      12,     18],
    barrett_division:      [    220,   120,     700,    210],
    /// Of a divisor that is used many times.
    barrett_reused:        [    100,    45,     100,    110],
    /// Of a root.
    recursive_root:        [     12,    12,      12,     12],
    /// Of a divisor, and of a root, from which the work on an unwanted remainder is spared.
    estimated_quotient:    [     28,    28,      24,     28],
    estimated_root:        [     40,    40,      40,     40],
    format_by_products:    [  NEVER,    20,      14,  NEVER],
    recursive_format:      [     24,   120,     100,     34],
    recursive_parse:       [    128,   100,      64,     90],
    /// Of the operands of a GCD by Lehmer's steps, and not Stein's.
    lehmer_gcd:            [    140,   140,     120,    240],
    /// Of the operands of a half-GCD that recurses, and of a GCD that calls one.
    recursive_half_gcd:    [    150,   140,     100,    200],
    half_gcd:              [    600,   200,     120,    450],
    /// Of an operation that is handed to the pool of threads, and of a part of it whose halves are offered to two.
    threads:               [  10000, 16000,   16000,  10000],
    shared_halves:         [   2000,  2000,    2000,   2000],
}

/// The size that `moves`, such as `karatsuba=40,transform=300`, gives for `name`.
fn moved(moves: &str, name: &str) -> Option<usize> {
    let size = moves.split(',').find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))?;
    Some(size.parse::<usize>().ok()?.clamp(ALWAYS_SCHOOLBOOK, NEVER))
}

#[inline(always)]
pub fn thresholds() -> &'static Thresholds {
    static BY_TIER: LazyLock<[Thresholds; 3]> =
        LazyLock::new(|| [Tier::Portable, Tier::Avx2, Tier::Avx512].map(Thresholds::of));
    &BY_TIER[tier() as usize]
}
