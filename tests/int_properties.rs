//! Every int operator, run by the interpreter under both pools, against `num-bigint`.
//!
//! The operands lie on and around each boundary that the code cares about: the narrow pool's ends, the value word's,
//! and whole digits.

use std::process::Command;

use fastrand::Rng;
use num_bigint::{BigInt, Sign};
use num_integer::Integer;

/// An expression in `a` and `b`, and its value where it has one.
type Case = (&'static str, fn(&BigInt, &BigInt) -> Option<BigInt>);

fn nonzero(number: &BigInt) -> Option<&BigInt> {
    Some(number).filter(|number| number.sign() != Sign::NoSign)
}

fn below(limit: u32, number: &BigInt) -> u32 {
    number.mod_floor(&limit.into()).try_into().unwrap()
}

const CASES: &[Case] = &[
    ("a + b", |a, b| Some(a + b)),
    ("a - b", |a, b| Some(a - b)),
    ("a * b", |a, b| Some(a * b)),
    ("a * a", |a, _| Some(a * a)),
    ("a // b", |a, b| Some(a.div_floor(nonzero(b)?))),
    ("a % b", |a, b| Some(a.mod_floor(nonzero(b)?))),
    ("divmod(a, b)[0]", |a, b| Some(a.div_floor(nonzero(b)?))),
    ("divmod(a, b)[1]", |a, b| Some(a.mod_floor(nonzero(b)?))),
    ("a & b", |a, b| Some(a & b)),
    ("a | b", |a, b| Some(a | b)),
    ("a ^ b", |a, b| Some(a ^ b)),
    ("~a + -b + abs(a)", |a, b| Some(!a - b + BigInt::from(a.magnitude().clone()))),
    ("a << b % 193", |a, b| Some(a << below(193, b))),
    ("a >> b % 193", |a, b| Some(a >> below(193, b))),
    ("a ** (b % 5)", |a, b| Some(a.pow(below(5, b)))),
    ("pow(a, abs(a), b)", |a, b| Some(a.modpow(&a.magnitude().clone().into(), nonzero(b)?))),
    ("(a > b) - (a < b) + 2 * (a == b)", |a, b| Some((a.cmp(b) as i8 + 2 * i8::from(a == b)).into())),
    ("gcd(a, b)", |a, b| Some(a.gcd(b))),
    ("isqrt(abs(a * b))", |a, b| Some((a * b).magnitude().sqrt().into())),
    ("a.bit_length() + 1000 * b.bit_count()", |a, b| Some((a.bits() + 1000 * b.magnitude().count_ones()).into())),
    ("int(hex(a), 0) + int(str(b))", |a, b| Some(a + b)),
    ("int.from_bytes(a.to_bytes(64, signed=True), signed=True)", |a, _| Some(a.clone())),
    // A temporary's block may be reused for the next result.
    ("((a * a + b) * b - a) * -3 - b", |a, b| Some(((a * a + b) * b - a) * -3 - b)),
    ("in_place(a, b)", |a, b| Some((((a << 64) - b) * b + a) * 10 - a + a)),
    // However a number in the pool comes about, it is the pool's.
    ("int((a + 256 - a) is (b ^ 256 ^ b))", |_, _| Some(1.into())),
];

const PRELUDE: &str = "
from math import gcd, isqrt

def in_place(a, b):
    kept = a
    a <<= 64
    a -= b
    a *= b
    a += kept
    a *= 10
    a -= kept
    return a + kept

def show(operation):
    for a in operands:
        for b in operands:
            try:
                print(operation(a, b))
            except (ValueError, ZeroDivisionError):
                print('undefined')
";

fn operands() -> Vec<BigInt> {
    let mut rng = Rng::with_seed(1);
    let powers = [0u32, 8, 31, 53, 62, 63, 64, 127, 128, 192, 256].map(|bits| BigInt::from(1) << bits);
    let mut magnitudes: Vec<BigInt> = powers.iter().flat_map(|power| [power - 1, power.clone(), power + 1]).collect();
    magnitudes.extend([5, 6].map(BigInt::from));
    for bytes in [3, 7, 8, 12, 16, 20, 24, 50] {
        magnitudes.push(BigInt::from_bytes_le(Sign::Plus, &(0..bytes).map(|_| rng.u8(..)).collect::<Vec<_>>()));
    }
    magnitudes.into_iter().flat_map(|magnitude| [-&magnitude, magnitude]).collect()
}

fn check_under(options: &[&str]) {
    let operands = operands();
    let calls: String = CASES.iter().map(|(expression, _)| format!("show(lambda a, b: {expression})\n")).collect();
    let script = format!("operands = {operands:?}{PRELUDE}{calls}");
    let finished = Command::new(env!("CARGO_BIN_EXE_puffadder")).args(options).args(["-c", &script]).output().unwrap();
    assert!(finished.status.success(), "{}", String::from_utf8_lossy(&finished.stderr));
    let output = String::from_utf8(finished.stdout).unwrap();

    let mut lines = output.lines();
    for (expression, reference) in CASES {
        for (a, b) in operands.iter().flat_map(|a| operands.iter().map(move |b| (a, b))) {
            let expected = reference(a, b).map_or("undefined".into(), |value| value.to_string());
            assert_eq!(lines.next(), Some(&*expected), "{expression} with a = {a}, b = {b}");
        }
    }
}

#[test]
fn under_the_default_pool() {
    check_under(&[]);
}

#[test]
fn under_the_narrow_pool() {
    check_under(&["-X", "int_pool=-5..256"]);
}
