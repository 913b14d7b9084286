//! Factorials and binomial coefficients.
//!
//! Large ones are built from their prime factors, whose exponents Legendre's formula gives. Going down the bits of
//! the exponents, the result is squared and multiplied by the primes that have that bit, so nearly all the work is
//! in a few balanced products.

use super::threads::{both, with_threads};
use super::{Digit, Halt, Natural, Outcome, Scratch, Wide, bit_length, div, mul_digit_assign, poll, split, wide_mul};

/// The factorials that fit two digits.
pub static WIDE_FACTORIALS: [Wide; 35] = {
    let (mut factorials, mut n) = ([1; 35], 1);
    while n < factorials.len() {
        factorials[n] = factorials[n - 1] * n as Wide;
        n += 1;
    }
    factorials
};

/// Below this, a factorial is quicker from [`RUNS`] than from its primes.
const SMALL_FACTORIAL: u64 = 1400;

/// The odd parts of 1, 2, 3 and so on, multiplied in runs that fit a digit: each run's product and last number.
static RUNS: [(Digit, u64); 200] = {
    let (mut runs, mut run, mut next) = ([(1u64, 0); 200], 0, 1u64);
    while run < runs.len() {
        if let Some(product) = runs[run].0.checked_mul(next >> next.trailing_zeros()) {
            runs[run] = (product, next);
            next += 1;
        } else {
            run += 1;
        }
    }
    assert!(next > SMALL_FACTORIAL);
    runs
};

/// `n!`
pub fn factorial(n: u64) -> Outcome<Natural> {
    match SmallFactorial::new(n) {
        Some(small) => Natural::build(small.len_bound(), |digits| {
            small.write(digits);
            Ok(())
        }),
        None => factorial_ratio(n, [0, 0]),
    }
}

/// A factorial so quickly found that allocating a [`Natural`] for it would be much of the cost.
pub struct SmallFactorial {
    n: u64,
    whole_runs: &'static [(Digit, u64)],
    twos: u64,
}

impl SmallFactorial {
    #[inline]
    pub fn new(n: u64) -> Option<Self> {
        let whole_runs = &RUNS[..RUNS.iter().position(|&(_, last)| last > n).filter(|_| n < SMALL_FACTORIAL)?];
        Some(Self { n, whole_runs, twos: n - u64::from(n.count_ones()) })
    }

    #[inline]
    pub fn len_bound(&self) -> usize {
        (self.twos / 64) as usize + self.whole_runs.len() + 2
    }

    /// Fill `out`, of [`Self::len_bound`] digits.
    #[inline]
    pub fn write(&self, out: &mut [Digit]) {
        let done = self.whole_runs.last().map_or(0, |&(_, last)| last);
        let last_run = (done + 1..self.n + 1).map(|factor| factor >> factor.trailing_zeros()).product();
        let (zeros, out) = out.split_at_mut((self.twos / 64) as usize);
        zeros.fill(0);
        out[..2].copy_from_slice(&split(wide_mul(last_run, 1 << (self.twos % 64))));
        for (len, &(product, _)) in (2..).zip(self.whole_runs) {
            out[len] = mul_digit_assign(&mut out[..len], product);
        }
    }
}

/// `n! / (n - k)!`, for `k <= n`.
pub fn falling_factorial(n: u64, k: u64) -> Outcome<Natural> {
    if k >= SMALL_FACTORIAL && k > n / 16 {
        return factorial_ratio(n, [n - k, 0]);
    }
    let mut factors = Factors::with_room(k, n)?;
    for below in 0..k {
        factors.push(n - below)?;
    }
    factors.product()
}

/// `n! / (k! (n - k)!)`, for `k <= n`.
pub fn binomial(n: u64, k: u64) -> Outcome<Natural> {
    let k = k.min(n - k);
    if k >= 100 && k > n / 64 {
        return factorial_ratio(n, [k, n - k]);
    }
    let (numerator, denominator) = (falling_factorial(n, k)?, factorial(k)?);
    Natural::build(numerator.len() - denominator.len() + 1, |out| div(out, &numerator, &denominator).map(drop))
}

/// `n!` over the factorials of `below`, whose sum is at most `n`.
fn factorial_ratio(n: u64, below: [u64; 2]) -> Outcome<Natural> {
    // A result that memory cannot hold is refused before the long sieve, rather than after it.
    let bits_per_factor = if below[1] == 0 { n.ilog2().into() } else { 1 };
    Scratch::default().take(((n - below[0].max(below[1])) / 64 * bits_per_factor) as usize)?;

    let exponent = |prime| multiplicity(n, prime) - multiplicity(below[0], prime) - multiplicity(below[1], prime);
    let mut by_bit: Vec<Factors> = std::iter::repeat_with(Factors::default).take(n.ilog2() as usize + 1).collect();
    for_each_odd_prime(n, |prime| {
        let mut bits = exponent(prime);
        while bits != 0 {
            by_bit[bits.trailing_zeros() as usize].push(prime)?;
            bits &= bits - 1;
        }
        Ok(())
    })?;
    let bits = by_bit.iter().enumerate().map(|(bit, factors)| bit_length(&factors.digits) << bit).sum();
    let odd = with_threads((bits / 64) as usize, || product_of_powers(&by_bit, bits))?;
    Natural::shifted(&odd, exponent(2))
}

/// The product of the first factors, the square of the next, and so on, whose digits have this many bits together.
fn product_of_powers(by_bit: &[Factors], bits: u64) -> Outcome<Natural> {
    let Some((plain, squared)) = by_bit.split_first().filter(|_| bits > 0) else { return Natural::copy_of(&[1]) };
    let root_bits = (bits - bit_length(&plain.digits)) / 2;
    let square = || product_of_powers(squared, root_bits).and_then(|root| Natural::product(&root, &root));
    let (square, plain) = both((bits / 64) as usize, square, || plain.product())?;
    Natural::product(&square, &plain)
}

/// How many times `prime` divides `n!`.
#[inline]
fn multiplicity(mut n: u64, prime: u64) -> u64 {
    let mut count = 0;
    while n >= prime {
        n /= prime;
        count += n;
    }
    count
}

/// The sieve of Eratosthenes, with bit `i` for the number `2 i + 1`.
fn for_each_odd_prime(limit: u64, mut visit: impl FnMut(u64) -> Outcome) -> Outcome {
    let count = limit.div_ceil(2) as usize;
    let mut scratch = Scratch::default();
    let candidates = scratch.take(count.div_ceil(64))?;
    candidates.fill(Digit::MAX);
    candidates[0] &= !1;
    for word in 0..candidates.len() {
        while candidates[word] != 0 {
            poll()?;
            let prime = 2 * (64 * word + candidates[word].trailing_zeros() as usize) + 1;
            if prime as u64 > limit {
                return Ok(());
            }
            candidates[word] &= candidates[word] - 1;
            // `step_by` would divide, for each of the many primes that strike out nothing.
            let mut multiple = prime.saturating_mul(prime) / 2;
            while multiple < count {
                candidates[multiple / 64] &= !(1 << (multiple % 64));
                multiple += prime;
            }
            visit(prime as u64)?;
        }
    }
    Ok(())
}

/// Factors waiting to be multiplied, packed several to a digit.
#[derive(Default)]
struct Factors {
    digits: Vec<Digit>,
}

impl Factors {
    /// Room for `count` factors of up to `largest`.
    fn with_room(count: u64, largest: u64) -> Outcome<Self> {
        let per_digit = 64 / (largest | 1).ilog2().saturating_add(1);
        let mut digits = Vec::new();
        digits.try_reserve_exact(count.div_ceil(per_digit.into()) as usize).map_err(|_| Halt::OutOfMemory)?;
        Ok(Self { digits })
    }

    #[inline]
    fn push(&mut self, factor: Digit) -> Outcome {
        if let Some(last) = self.digits.last_mut()
            && let [product, 0] = split(wide_mul(*last, factor))
        {
            *last = product;
            return Ok(());
        }
        poll()?;
        self.digits.try_reserve(1).map_err(|_| Halt::OutOfMemory)?;
        self.digits.push(factor);
        Ok(())
    }

    fn product(&self) -> Outcome<Natural> {
        with_threads(self.digits.len(), || balanced_product(&self.digits))
    }
}

fn balanced_product(factors: &[Digit]) -> Outcome<Natural> {
    if factors.len() > 32 {
        let (left, right) = factors.split_at(factors.len() / 2);
        let (left, right) = both(2 * factors.len(), || balanced_product(left), || balanced_product(right))?;
        return Natural::product(&left, &right);
    }
    Natural::build(factors.len().max(1), |product| {
        product[0] = factors.first().copied().unwrap_or(1);
        for (len, &factor) in factors.iter().enumerate().skip(1) {
            product[len] = mul_digit_assign(&mut product[..len], factor);
        }
        Ok(())
    })
}
