//! Arithmetic on natural numbers held as slices of 64-bit digits, least significant first.
//!
//! Where the size of a result is known beforehand (sums, products, shifts, quotients, roots, text), the caller
//! passes the slice to fill, so an int is computed straight into its heap block. Such a slice is written before it is
//! read, and may end in zeros. The other operations return a [`Natural`].
//!
//! An operation that is more than linear returns [`Halt`] when memory runs out or [`INTERRUPT`] is set; its output is
//! then meaningless and its inputs are untouched. Linear operations cannot fail, so they may work in place.
//!
//! Not here: signs, and anything else about Python.

mod barrett;
mod combinatorics;
mod cpu;
mod div;
mod fft;
mod gcd;
mod kernel;
mod lehmer;
mod linear;
mod modpow;
mod mul;
mod natural;
mod ntt;
mod radix;
mod reciprocal;
mod scratch;
mod sqrt;
mod stein;
#[cfg(test)]
mod tests;
mod threads;
mod thresholds;

use std::sync::atomic::{AtomicBool, Ordering};

pub use combinatorics::{SmallFactorial, WIDE_FACTORIALS, binomial, factorial, falling_factorial};
pub use div::{div, div_rem, div_rem_digit, div_rem_wide, rem_digit};
pub use gcd::{gcd, mod_inverse};
pub use kernel::mul_digit;
pub use lehmer::{gcd_digit, gcd_wide};
pub use linear::{
    add, add_assign, add_digit_assign, bit_length, bits_at, compare, mul_digit_assign, negate, shl, shr, sub,
    sub_assign, sub_digit_assign, trailing_zeros, trimmed,
};
pub use modpow::{mod_pow, mod_pow_digit};
pub use mul::{mul, pow};
use mul::{mul_by, mul_part, mul_sub};
pub use natural::Natural;
pub use radix::{decimal_len_bound, parse, parse_short_decimal, parsed_len_bound, write_decimal, write_power_of_two};
pub use scratch::Scratch;
pub use sqrt::{sqrt, sqrt_wide};
pub use threads::limit_threads;

/// One place of a number in base `B = 2**64`.
pub type Digit = u64;

/// Two digits.
pub type Wide = u128;

/// Why an operation gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Interrupted,
    OutOfMemory,
}

/// The result of an operation that may give up.
pub type Outcome<T = ()> = Result<T, Halt>;

/// Set to stop long operations. This module only reads it.
pub static INTERRUPT: AtomicBool = AtomicBool::new(false);

#[inline]
fn poll() -> Outcome {
    if INTERRUPT.load(Ordering::Relaxed) { Err(Halt::Interrupted) } else { Ok(()) }
}

/// The two-digit number `high * B + low`.
#[inline(always)]
pub const fn join(low: Digit, high: Digit) -> Wide {
    (high as Wide) << 64 | low as Wide
}

/// The low and the high digit.
#[inline(always)]
pub const fn split(wide: Wide) -> [Digit; 2] {
    [wide as Digit, (wide >> 64) as Digit]
}

#[inline(always)]
const fn wide_mul(a: Digit, b: Digit) -> Wide {
    a as Wide * b as Wide
}
