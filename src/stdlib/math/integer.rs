//! The functions of `math` that take and give ints.

use crate::bigint;
use crate::prelude::*;

/// `n` and `k` must not be negative. Returns whether `k` things can be taken out of `n`.
fn can_choose(n: &Int, k: &Int) -> PyResult<bool> {
    if n.is_negative() || k.is_negative() {
        raise!(VALUE_ERROR, "{} must be a non-negative integer", if n.is_negative() { 'n' } else { 'k' });
    }
    Ok(k <= n)
}

/// A number of factors, which the error calls `name`.
fn factor_count(count: &Int, name: &str) -> PyResult<u64> {
    let count = count.to_i64().map(i64::unsigned_abs);
    count.ok_or_else(|| error!(OVERFLOW_ERROR, "{name} must not exceed {}", i64::MAX))
}

fn factorial(n: &Int) -> PyResult<Int> {
    match n.to_i64() {
        _ if n.is_negative() => raise!(VALUE_ERROR, "factorial() not defined for negative values"),
        None => raise!(OVERFLOW_ERROR, "factorial() argument should not exceed {}", i64::MAX),
        Some(n) if let Some(&known) = bigint::WIDE_FACTORIALS.get(n as usize) => Ok(known.into()),
        Some(n) if let Some(small) = bigint::SmallFactorial::new(n as u64) => {
            Int::build(false, small.len_bound(), |digits| {
                small.write(digits);
                Ok(())
            })
        }
        Some(n) => Int::from_natural(bigint::factorial(n as u64)),
    }
}

/// The product of the `k` ints from `n` down.
fn falling_factorial(n: &Int, k: u64) -> PyResult<Int> {
    match (n.view().digit(), k) {
        (_, 0) => Ok(1.into()),
        (_, 1) => n.clone().exact(),
        (Some(n), _) => Int::from_natural(bigint::falling_factorial(n, k)),
        (None, _) => &falling_factorial(n, k / 2)? * &falling_factorial(&(n - &Int::from(k / 2))?, k - k / 2)?,
    }
}

/// `k` is at most half of `n`.
fn binomial(n: &Int, k: u64) -> PyResult<Int> {
    let Some(n) = n.view().digit() else { return &falling_factorial(n, k)? / &factorial(&k.into())? };
    // Each partial result is a binomial coefficient itself, so every division is exact.
    let step =
        |ways: u64, taken: u64| bigint::div_rem_wide(u128::from(ways) * u128::from(n - taken), (taken + 1).into()).0;
    match (0..k).try_fold(1, |ways, taken| u64::try_from(step(ways, taken)).ok()) {
        Some(ways) => Ok(ways.into()),
        None => Int::from_natural(bigint::binomial(n, k)),
    }
}

/// Combine the magnitudes of some ints, giving `neutral` for none.
#[inline(always)]
fn fold(integers: &[Value], neutral: i64, combine: impl Fn(&Int, &Int) -> PyResult<Int>) -> PyResult<Int> {
    match integers {
        [] => Ok(neutral.into()),
        [only] => only.to_index()?.abs(),
        [first, rest @ ..] => rest.iter().try_fold(first.to_index()?, |all, next| combine(&all, &next.to_index()?)),
    }
}

functions! { pub static FUNCTIONS;
    /// The greatest common divisor.
    #[intrinsic(Pure)]
    fn gcd(*integers) -> Int { fold(integers, 0, Int::gcd) }

    /// The least common multiple.
    #[intrinsic(Pure)]
    fn lcm(*integers) -> Int {
        fold(integers, 1, |a, b| if a.is_zero() { Ok(Int::ZERO) } else { (&(b / &a.gcd(b)?)? * a)?.abs() })
    }

    /// The square root of an int, rounded down.
    #[intrinsic(Pure)]
    fn isqrt(n: Int, /) -> Int {
        if n.is_negative() { raise!(VALUE_ERROR, "isqrt() argument must be nonnegative") } else { n.sqrt() }
    }

    /// The product of the ints from 1 to n.
    fn factorial(n: Int, /) -> Int { factorial(&n) }

    /// The number of ways to put k things out of n in order; all n, if k is left out.
    fn perm(n: Int, k: Option<Int> = None, /) -> Int {
        let Some(k) = k else { return factorial(&n) };
        if can_choose(&n, &k)? { falling_factorial(&n, factor_count(&k, "k")?) } else { Ok(Int::ZERO) }
    }

    /// The number of ways to choose k things out of n.
    #[intrinsic(Pure)]
    fn comb(n: Int, k: Int, /) -> Int {
        if !can_choose(&n, &k)? {
            return Ok(Int::ZERO);
        }
        binomial(&n, factor_count(&(&n - &k)?.min(k), "min(n - k, k)")?)
    }
}
