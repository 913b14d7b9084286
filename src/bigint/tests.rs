//! Seeded property tests. Every operation is compared with `num-bigint` under each tier of kernels that the
//! processor has, the portable one included, at sizes on both sides of each threshold.

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::cpu::on_every_tier;
use super::thresholds::{NEVER, thresholds};
use super::*;

fn big(digits: &[Digit]) -> BigUint {
    BigUint::from_bytes_le(&digits.iter().flat_map(|digit| digit.to_le_bytes()).collect::<Vec<_>>())
}

/// A number of exactly `len` digits: random, all ones, sparse, a power of two, or in long runs.
fn operand(rng: &mut Rng, len: usize) -> Vec<Digit> {
    let (shape, mut run) = (rng.u8(..8), 0);
    let mut digit = |_| match shape {
        0 => Digit::MAX,
        1 => 0,
        2 => Digit::from(rng.u8(..8) == 0) << rng.u32(..64),
        3 => [0, 1, 1 << 63, Digit::MAX - 1, Digit::MAX][rng.usize(..5)],
        4 => {
            run = if rng.usize(..len) < 3 { !run } else { run };
            run
        }
        _ => rng.u64(..),
    };
    let mut digits: Vec<_> = (0..len).map(&mut digit).collect();
    let shift = if rng.bool() { 0 } else { rng.u32(..64) };
    digits[len - 1] = if digits[len - 1] >> shift == 0 { 1 << (63 - shift) } else { digits[len - 1] >> shift };
    digits
}

/// A slice to write into, full of what a careless operation would leave showing.
fn dirty(len: usize) -> Vec<Digit> {
    vec![0xDEAD_BEEF_DEAD_BEEF; len]
}

/// Run `check` on every length up to `dense`, and just below, at, just above and at twice each of `edges()`.
fn for_lengths(dense: usize, repeats: usize, edges: fn() -> Vec<usize>, check: impl Fn(&mut Rng, usize)) {
    on_every_tier(|| {
        let mut rng = Rng::with_seed(dense as u64);
        for len in (1..=dense).cycle().take(dense * repeats) {
            check(&mut rng, len);
        }
        for edge in edges().into_iter().filter(|&edge| edge != NEVER) {
            for len in [edge - 1, edge, edge + 1, 2 * edge + 1].repeat(if edge < 500 { 6 } else { 1 }) {
                check(&mut rng, len);
            }
        }
    });
}

macro_rules! edges {
    ($($threshold:ident),*) => { || vec![$(thresholds().$threshold),*] };
}

/// Lengths to pair with `len`: the same, shorter, longer and far longer.
fn partners(rng: &mut Rng, len: usize) -> [usize; 4] {
    [len, rng.usize(1..=len), rng.usize(len..=2 * len + 1), if len < 1000 { 9 * len + 1 } else { len + 1 }]
}

#[test]
fn linear_passes() {
    for_lengths(120, 30, Vec::new, |rng, len| {
        let shorter = if rng.bool() { len } else { rng.usize(1..=len) };
        let (a, b, mut out) = (operand(rng, len), operand(rng, shorter), dirty(len));
        let with_top = |digits: &[Digit], top: Digit| big(digits) + (BigUint::from(top) << (64 * len));
        let carry = add(&mut out, &a, &b);
        assert_eq!(with_top(&out, carry.into()), big(&a) + big(&b));
        assert_eq!((sub_assign(&mut out, &b), &out), (carry, &a));
        let borrow = sub(&mut out, &a, &b);
        assert_eq!(big(&out) + big(&b), with_top(&a, borrow.into()));
        assert_eq!((add_assign(&mut out, &b), &out), (borrow, &a));
        assert_eq!(compare(&a, &b), big(&a).cmp(&big(&b)));

        let factor = operand(rng, 1)[0];
        let top = mul_digit_assign(&mut out, factor);
        assert_eq!(with_top(&out, top), big(&a) * factor);
        let remainder = div_rem_digit(&mut out, &a, factor);
        assert_eq!((big(&out), remainder.into()), big(&a).div_rem(&factor.into()));
        assert_eq!(rem_digit(&a, factor), remainder);

        let bits = rng.u32(..64);
        let top = shl(&mut out, &a, bits);
        assert_eq!(with_top(&out, top), big(&a) << bits);
        shr(&mut out, &a, bits);
        assert_eq!(big(&out), big(&a) >> bits);
    });
}

fn check_product(multiply: fn(&mut [Digit], &[Digit], &[Digit]) -> Outcome, a: &[Digit], b: &[Digit]) {
    let mut out = dirty(a.len() + b.len());
    multiply(&mut out, a, b).unwrap();
    assert!(big(&out) == big(a) * big(b), "{} by {} digits on {:?}", a.len(), b.len(), cpu::tier());
}

#[test]
fn products_and_squares() {
    let edges = edges!(doubles_product, karatsuba, karatsuba_square, fourier, number_theoretic);
    for_lengths(70, 8, edges, |rng, len| {
        let a = operand(rng, len);
        check_product(mul, &a, &a);
        for other in partners(rng, len) {
            check_product(mul, &a, &operand(rng, other));
        }
    });
}

#[test]
fn parts_of_products() {
    for_lengths(70, 8, edges!(doubles_product, whole_product, fourier), |rng, len| {
        for other in partners(rng, len) {
            let (a, b) = (operand(rng, len), operand(rng, other));
            let start = if rng.bool() { 0 } else { rng.usize(..len + other) };
            let mut out = dirty(rng.usize(1..=len + other - start));
            mul_part(&mut out, &a, &b, start).unwrap();
            let (upper, modulus) = ((big(&a) * big(&b)) >> (64 * start), BigUint::from(1u8) << (64 * out.len()));
            let is_one_less = start > 0 && upper != BigUint::ZERO && big(&out) == (&upper - 1u8) % &modulus;
            assert!(is_one_less || big(&out) == upper % modulus, "{len} by {other} digits from {start}");
        }
    });
}

/// Each length has its own mix of residues. The factors may be longer than the result, and the result negative.
#[test]
fn fourier_at_every_length() {
    on_every_tier(|| {
        let mut rng = Rng::with_seed(4);
        for len in (2..600).chain((600..5000).step_by(97)) {
            let [a, b] = [len + len / 2, len].map(|most| rng.usize(1..=most)).map(|len| operand(&mut rng, len));
            let (transforms, product) = (fft::Transforms::default(), big(&a) * big(&b));
            let gap = big(&operand(&mut rng, len)) >> 1u8;
            let modulus = BigUint::from(1u8) << (64 * len);
            for c in [&product + &gap, product.clone(), &product - (&gap).min(&product)] {
                let mut out = dirty(len);
                fft::mul_sub(&mut out, &a, transforms.of(&b), &c.to_u64_digits()).unwrap();
                assert!(big(&out) == (&product + &modulus - c) % &modulus, "{len} digits");
            }
        }
    });
}

/// Coefficients of the greatest magnitude, at the greatest length, make the largest errors.
#[test]
fn fourier_at_its_worst_case() {
    let (len, mut rng) = (fft::MAX_LEN / 2, Rng::with_seed(5));
    let extremes = [0x8000_8000_8000_8000, 0x7FFF_7FFF_7FFF_7FFF, 0x8000_7FFF_8000_7FFF, 0x7FFF_8000_8000_7FFF];
    let mixed = (0..len).map(|_| extremes[rng.usize(..4)]).collect();
    for a in extremes.map(|digit| vec![digit; len]).into_iter().chain([mixed]) {
        let (expected, mut out) = (big(&a).pow(2), dirty(2 * len));
        on_every_tier(|| {
            fft::mul_sub(&mut out, &a, (&a).into(), &[]).unwrap();
            assert!(big(&out) == expected);
        });
    }
}

/// A root's power that should be `i` is off by the root's own error times the exponent.
#[test]
fn roots_of_unity_are_as_close_as_the_proof_needs() {
    const POINT: usize = 100;
    let fixed = |part: f64| BigInt::from((part * 2f64.powi(POINT as i32)) as i128);
    for depth in 0..=fft::roots::MAX_DEPTH {
        let table = fft::roots::at_depth(depth).unwrap();
        for (index, power) in (0..1 << depth).flat_map(|index| [(index, 0), (index, 1), (index, 2)]) {
            let [mut x, mut y] = table[index / 4].0[power].map(|lanes| fixed(lanes[index % 4]));
            let squarings = depth + 2 - power % 2;
            for _ in 0..squarings {
                (x, y) = ((&x * &x - &y * &y) >> POINT, (x * y) >> (POINT - 1));
            }
            let miss = x.pow(2) + (y - fixed(if power == 2 { -1.0 } else { 1.0 })).pow(2);
            assert!(miss < BigInt::from(1) << (2 * (POINT + squarings - 53)), "root {index} at depth {depth}");
        }
    }
}

#[test]
fn transform_at_every_truncation() {
    let transform = |out: &mut [Digit], a: &[Digit], b: &[Digit]| ntt::mul(out, a, b).unwrap_or_else(|| mul(out, a, b));
    on_every_tier(|| {
        let mut rng = Rng::with_seed(1);
        for total in (1..=32).map(|step| 64 * step).chain([4097, 5000, 8192, 11_000]) {
            let len = rng.usize(1..total);
            let (a, b) = (operand(&mut rng, len), operand(&mut rng, total - len));
            check_product(transform, &a, &b);
            check_product(transform, &a, &a);
        }
    });
}

/// All ones at the greatest length makes the largest coefficients that the primes must tell apart.
#[test]
fn transform_at_its_worst_case() {
    let len = ntt::MAX_SHORTER_FACTOR;
    let (a, mut out) = (vec![Digit::MAX; len], dirty(2 * len));
    let Some(outcome) = ntt::mul(&mut out, &a, &a) else { return };
    outcome.unwrap();
    let mut expected = [vec![0; len], a].concat();
    (expected[0], expected[len]) = (1, Digit::MAX - 1);
    assert!(out == expected);
}

#[test]
fn huge_results_by_residues() {
    let mut rng = Rng::with_seed(2);
    let [a, b] = [300_000, 170_000].map(|len| (0..len).map(|_| rng.u64(1..)).collect::<Vec<_>>());
    let product = Natural::product(&a, &b).unwrap();
    let (quotient, remainder) = Natural::div_rem(&a, &b).unwrap();
    assert!(compare(&remainder, &b).is_lt());
    for prime in [(1 << 61) - 1, Digit::MAX - 58] {
        let residue =
            |number: &[Digit]| number.iter().rfold(0, |rest, &digit| (rest << 64 | digit as Wide) % prime as Wide);
        assert_eq!(residue(&product), residue(&a) * residue(&b) % prime as Wide);
        assert_eq!(residue(&a), (residue(&quotient) * residue(&b) + residue(&remainder)) % prime as Wide);
    }
}

/// Each operation, long enough that the pool shares it out, checked by undoing it.
#[test]
fn operations_on_several_threads() {
    on_every_tier(|| {
        let (mut rng, len) = (Rng::with_seed(6), thresholds().threads + 1);
        let a: Vec<_> = (0..len).map(|_| rng.u64(1..)).collect();
        let mut text = vec![b'?'; decimal_len_bound(&a)];
        write_decimal(&mut text, &a).unwrap();
        let mut out = dirty(parsed_len_bound(text.len(), 10));
        parse(&mut out, &text, 10).unwrap();
        assert!(trimmed(&out) == a);

        let (square, mut root) = (Natural::product(&a, &a).unwrap(), dirty(len));
        sqrt(&mut root, &square).unwrap();
        assert!(root == a);

        let [left, right] = [3, 5].map(|prime| Natural::product(&a, &pow(&[prime], 20 * len as u64).unwrap()).unwrap());
        assert!(*gcd(&left, &right).unwrap() == a);

        let n = 6 * len as u64;
        let (ratio, rest) = Natural::div_rem(&factorial(n).unwrap(), &factorial(n - 3).unwrap()).unwrap();
        assert_eq!((&*ratio, &*rest), (&[n * (n - 1) * (n - 2)][..], &[][..]));
    });
}

#[test]
fn division() {
    let edges = edges!(recursive_division, estimated_quotient, barrett_reused, barrett_division);
    for_lengths(50, 20, edges, |rng, len| {
        for quotient_len in partners(rng, len) {
            let (divisor, expected) = (operand(rng, len), big(&operand(rng, quotient_len)));
            // Just above a whole quotient, just below one, and on both sides of where an estimate can tell.
            let small = big(&divisor) >> [1, 47, 49, 64, 64 * len][rng.usize(..5)];
            let rest = if rng.bool() { small } else { big(&divisor) - 1u8 - small };
            let mut a = (&expected * big(&divisor) + &rest).to_u64_digits();
            let (mut quotient, mut remainder) = (dirty(a.len() - len + 1), dirty(len));
            div_rem(&mut quotient, &mut remainder, &a, &divisor).unwrap();
            assert!(big(&quotient) == expected && big(&remainder) == rest, "{quotient_len} by {len} digits");
            quotient.fill(1);
            assert_eq!(div(&mut quotient, &a, &divisor), Ok(rest == BigUint::ZERO));
            assert!(big(&quotient) == expected);
            quotient.fill(1);
            barrett::Divisor::new(&divisor, quotient.len(), 2).unwrap().div_rem(&mut quotient, &mut a).unwrap();
            assert!(big(&quotient) == expected && big(&a[..len]) == rest, "{quotient_len} by {len} digits, reused");
        }
    });
}

#[test]
fn text_both_ways() {
    let edges = || {
        vec![
            thresholds().format_by_products,
            thresholds().recursive_format,
            thresholds().recursive_parse,
            3 * thresholds().barrett_reused,
        ]
    };
    for_lengths(100, 4, edges, |rng, len| {
        let power_of_ten = BigUint::from(10u8).pow(19 * len as u32 - rng.u32(..3));
        for number in [big(&operand(rng, len)), &power_of_ten - 1u8, power_of_ten] {
            let a = number.to_u64_digits();
            let mut text = vec![b'?'; decimal_len_bound(&a)];
            write_decimal(&mut text, &a).unwrap();
            assert!(str::from_utf8(&text).unwrap().trim_start_matches('0') == number.to_string(), "{len} digits");
            for bits in [1, 3, 4] {
                let mut text = vec![b'?'; bit_length(&a).div_ceil(bits.into()) as usize];
                write_power_of_two(&mut text, &a, bits);
                assert_eq!(text, number.to_str_radix(1 << bits).as_bytes());
            }
            for radix in [10, rng.u32(2..=36)] {
                let text = number.to_str_radix(radix);
                let text = if rng.bool() { text.to_uppercase() } else { text };
                let mut out = dirty(parsed_len_bound(text.len(), radix));
                parse(&mut out, text.as_bytes(), radix).unwrap();
                assert!(trimmed(&out) == a, "{len} digits in radix {radix}");
                let start = &text[..rng.usize(1..=38).min(text.len())];
                assert!(radix != 10 || parse_short_decimal(start.as_bytes()) == start.parse().ok());
            }
        }
    });
}

#[test]
fn common_divisors_and_inverses() {
    let edges = edges!(lehmer_gcd, recursive_half_gcd, half_gcd);
    for_lengths(24, 30, edges, |rng, len| {
        let (other, common_len) = (partners(rng, len)[rng.usize(..3)], rng.usize(1..=len));
        let common = if rng.bool() { BigUint::from(1u8) } else { big(&operand(rng, common_len)) };
        let (a, b) = (big(&operand(rng, len)) * &common, (big(&operand(rng, other)) + 1u8) * common);
        let (expected, a_digits, b_digits) = (a.gcd(&b), a.to_u64_digits(), b.to_u64_digits());
        assert!(big(&gcd(&a_digits, &b_digits).unwrap()) == expected, "{len} and {other} digits");
        match mod_inverse(&a_digits, &b_digits).unwrap() {
            Some(inverse) => assert!(big(&inverse) < b && big(&inverse) * a % b == 1u8.into()),
            None => assert!(expected != 1u8.into()),
        }
    });
}

/// Fibonacci numbers make every quotient 1, and `gcd(F(m), F(n)) = F(gcd(m, n))`.
#[test]
fn common_divisors_of_fibonacci_numbers() {
    let fibonacci = |n| (0..n).fold((BigUint::ZERO, BigUint::from(1u8)), |(a, b), _| (b.clone(), a + b)).0;
    for (m, n) in [(90_001, 90_000), (90_000, 63_000)] {
        let (a, b) = (fibonacci(m).to_u64_digits(), fibonacci(n).to_u64_digits());
        on_every_tier(|| assert!(big(&gcd(&a, &b).unwrap()) == fibonacci(m.gcd(&n))));
    }
}

#[test]
fn square_roots() {
    let edges = || {
        let sizes = thresholds();
        vec![sizes.recursive_root, sizes.estimated_root, 2 * sizes.estimated_root, 2 * sizes.barrett_division]
    };
    for_lengths(40, 60, edges, |rng, len| {
        let near = big(&operand(rng, len));
        for number in [&near * &near, &near * (&near + 2u8), near] {
            let a = number.to_u64_digits();
            let mut root = dirty(a.len().div_ceil(2));
            sqrt(&mut root, &a).unwrap();
            assert!(big(&root).pow(2) <= number && number < (big(&root) + 1u8).pow(2), "{a:x?}");
            if let Ok(wide) = Wide::try_from(number) {
                assert_eq!(Wide::from(sqrt_wide(wide)), wide.isqrt());
            }
        }
    });
}

#[test]
fn powers() {
    for_lengths(6, 50, Vec::new, |rng, len| {
        let (base, exponent) = (operand(rng, len), rng.u32(1..150));
        assert_eq!(big(&pow(&base, exponent.into()).unwrap()), big(&base).pow(exponent));
    });
    assert_eq!(pow(&[3], 1 << 62), Err(Halt::OutOfMemory));
    assert_eq!(pow(&[2], 1 << 62), Err(Halt::OutOfMemory));
}

#[test]
fn modular_powers() {
    let edges = edges!(reduction_by_products, power_by_division, barrett_reused);
    for_lengths(130, 3, edges, |rng, len| {
        let (mut modulus, exponent_len) = (operand(rng, len), if len < 20 { rng.usize(1..20) } else { 1 });
        modulus[0] |= 2 | Digit::from(rng.u8(..4) != 0);
        let (base, exponent) = (big(&operand(rng, len)) % big(&modulus), operand(rng, exponent_len));
        let expected = base.modpow(&big(&exponent), &big(&modulus));
        let base = base.to_u64_digits();
        assert!(big(&mod_pow(&base, &exponent, &modulus).unwrap()) == expected, "{len} digits");
    });
    for_lengths(2, 1000, Vec::new, |rng, len| {
        let (modulus, exponent) = (operand(rng, 1), operand(rng, len));
        let base = rng.u64(..modulus[0]);
        let expected = BigUint::from(base).modpow(&big(&exponent), &big(&modulus));
        assert_eq!(BigUint::from(mod_pow_digit(base, &exponent, modulus[0])), expected);
    });
    // A power that the modulus divides must come out as zero, not as the modulus.
    on_every_tier(|| assert_eq!(*mod_pow(&[3], &[999], &pow(&[3], 100).unwrap()).unwrap(), []));
}

#[test]
fn factorials_and_binomials() {
    let mut factorials = vec![BigUint::from(1u8)];
    for n in 1..=2500 {
        factorials.push(&factorials[n - 1] * n);
    }
    let mut rng = Rng::with_seed(3);
    for (n, expected) in factorials.iter().enumerate() {
        assert!(big(&factorial(n as u64).unwrap()) == *expected, "{n}!");
        let k = rng.usize(..=n);
        let falling = expected / &factorials[n - k];
        assert!(big(&falling_factorial(n as u64, k as u64).unwrap()) == falling, "{n} falling {k}");
        assert!(big(&binomial(n as u64, k as u64).unwrap()) == falling / &factorials[k], "{n} choose {k}");
    }
    assert_eq!(factorial(1 << 60), Err(Halt::OutOfMemory));
}
