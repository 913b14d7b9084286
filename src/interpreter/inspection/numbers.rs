//! The insides of ints, floats, ranges and their iterators.

use std::num::FpCategory;

use super::{brief, grouped, list, tree};
use crate::prelude::*;
use crate::types::int::IntView;
use crate::types::range::Rest;

/// Of a longer row of digits, only the ends are shown.
const MAX_DIGITS: u64 = 12;

/// The digits of an int's magnitude if each had `bits` bits.
fn digits(int: IntView, whose: &str, bits: u64) -> String {
    let word = |index: u64| u128::from(int.digits().get(index as usize).copied().unwrap_or(0));
    let digit = |index: u64| {
        let first = index * bits / 64;
        let shift = index * bits % 64;
        ((word(first + 1) << 64 | word(first)) >> shift & ((1 << bits) - 1)).to_string()
    };
    let count = int.bit_length().div_ceil(bits);
    let label = format!("{bits}-bit ({whose})");
    if count <= MAX_DIGITS {
        return list(&label, (0..count).map(digit));
    }
    list(
        &label,
        [digit(0), digit(1), "...".into(), format!("{} ({} in all)", digit(count - 1), grouped(count as usize))],
    )
}

pub fn int_facts(value: &Value, int: IntView) -> Vec<String> {
    let pool = Value::pool();
    let is_pooled = value.as_pooled().is_some();
    let mut about_pool = vec![match pool == (Value::SMALL_MIN..=Value::SMALL_MAX) {
        true => "bounds: -2**62 to 2**62 - 1".to_owned(),
        false => format!("bounds: {} to {}", pool.start(), pool.end()),
    }];
    about_pool.extend((pool != (-5..=256)).then(|| "for CPython's: -X int_pool=-5..256".to_owned()));
    let ours = (!is_pooled).then(|| digits(int, "ours", 64));
    let rows = ours.into_iter().chain([digits(int, "CPython", 30), digits(int, "CPython", 15)]);
    vec![
        tree(if is_pooled { "in the pool" } else { "outside the pool" }, about_pool),
        format!(
            "sign: {}",
            if int.is_zero() {
                "0"
            } else if int.negative {
                "-"
            } else {
                "+"
            }
        ),
        tree("digits, least significant first", rows),
    ]
}

pub fn range_facts(range: &Value) -> PyResult<Vec<String>> {
    let part = |name: &Str| range.get_attr(name);
    let mut facts = Vec::new();
    for name in [name!("start"), name!("stop"), name!("step")] {
        facts.push(format!("{name}: {}", brief(&part(name)?)?));
    }
    // `len` refuses a range longer than a word, but the index of the last item has no limit.
    let length = match range.is_true()? {
        true => {
            range.call_method(name!("index"), &[range.get_item(&(-1).into())?])?.binary(BinaryOp::Add, &1.into())?
        }
        false => 0.into(),
    };
    facts.push(format!("length: {}", brief(&length)?));
    facts.push(format!("iterator: {}", range.call_method(name!("__iter__"), &[])?.type_name()));
    Ok(facts)
}

pub fn iterator_facts(Rest { next, step, len }: &Rest) -> PyResult<Vec<String>> {
    let shown = |int: &Int| brief(&int.into());
    let next = if len.is_zero() { "none, it is exhausted".to_owned() } else { shown(next)? };
    Ok(vec![format!("next: {next}"), format!("step: {}", shown(step)?), format!("items left: {}", shown(len)?)])
}

pub fn float_facts(value: &Value, number: f64) -> Vec<String> {
    const BIAS: i64 = 1023;
    const MANTISSA_BITS: i64 = 52;
    let stored_exponent = (number.abs().to_bits() >> MANTISSA_BITS) as i64;
    let mantissa = number.to_bits() & ((1 << MANTISSA_BITS) - 1);
    let (exponent, lead) = (stored_exponent.max(1) - BIAS, u64::from(number.is_normal()));
    let sign = if number.is_sign_negative() { "-" } else { "+" };
    let mut facts = vec![
        format!("form: {}", if value.header().is_some() { "boxed" } else { "in the value word" }),
        format!("sign: {sign}"),
    ];
    let kind = match number.classify() {
        FpCategory::Nan => "NaN",
        FpCategory::Infinite => "infinity",
        FpCategory::Zero => "zero",
        FpCategory::Subnormal | FpCategory::Normal => {
            let whole = lead << MANTISSA_BITS | mantissa;
            let (odd, power) =
                (whole >> whole.trailing_zeros(), exponent - MANTISSA_BITS + i64::from(whole.trailing_zeros()));
            facts.extend([
                format!("exponent: {exponent}, stored as {stored_exponent}"),
                format!("mantissa: 0x{lead}.{mantissa:013x}"),
                format!("exactly: {}{odd} * 2**{power}", sign.trim_matches('+')),
            ]);
            return facts;
        }
    };
    facts
        .extend([format!("exponent: stored as {stored_exponent}, for {kind}"), format!("mantissa: 0x{mantissa:013x}")]);
    facts
}
