//! The sizes, in digits, at which one algorithm takes over from another. `docs/int.md` says how they were measured.

use super::cpu::{Tier, tier};

/// From here a linear pass repays the start of an AVX-512 loop.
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

/// The thresholds that depend on the kernels. Each is the least size for the method that it names.
pub struct Thresholds {
    /// Of the shorter factor.
    pub karatsuba: usize,
    pub karatsuba_square: usize,
    pub transform: usize,
    /// Of the shorter of quotient and divisor.
    pub recursive_division: usize,
    pub barrett_division: usize,
    /// Of a divisor that is used many times.
    pub barrett_reused: usize,
    pub recursive_format: usize,
    pub recursive_parse: usize,
    /// Of the operands of a half-GCD that recurses, and of a GCD that calls one.
    pub recursive_half_gcd: usize,
    pub half_gcd: usize,
}

#[rustfmt::skip]
static BY_TIER: [Thresholds; 3] = {
    const fn column(tier: Tier) -> Thresholds {
        let tier = tier as usize;
        Thresholds {
            //                   portable  AVX2  AVX-512
            karatsuba:          [      24,   36,     128][tier],
            karatsuba_square:   [      40,   64,     256][tier],
            transform:          [     400,  150,     620][tier],
            recursive_division: [      40,   40,      12][tier],
            barrett_division:   [    2000,  700,    1500][tier],
            barrett_reused:     [     600,  300,     150][tier],
            recursive_format:   [      24,   24,      24][tier],
            recursive_parse:    [     100,  100,      64][tier],
            recursive_half_gcd: [     200,  200,     100][tier],
            half_gcd:           [     800,  800,     100][tier],
        }
    }
    [column(Tier::Portable), column(Tier::Avx2), column(Tier::Avx512)]
};

#[inline(always)]
pub fn thresholds() -> &'static Thresholds {
    &BY_TIER[tier() as usize]
}
