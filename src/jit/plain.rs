//! Helpers that run no Python code and change nothing, so that compiled code keeps all that it knows.
//!
//! Each gives zero, or a float that is not finite, if it has no plain answer. A value that it gives is borrowed.

use super::runtime::Borrowed;
use crate::object::Intrinsic;
use crate::prelude::*;
use crate::types::dict::DictData;
use crate::types::float;
use crate::types::str::StrData;
use crate::vm::fast::tables;

/// The interpreter's fast handlers look a string up only once its hash is known.
#[inline(always)]
fn hashed(key: &Value) -> &Value {
    key.exact::<StrData>().map(Str::hash);
    key
}

#[inline(always)]
pub fn item(container: &Value, key: &Value) -> Option<u64> {
    // SAFETY: bytecode is running, and the place is read at once.
    unsafe { tables::place_to_get(container, hashed(key)).map(|place| (*place).bits()) }
}

/// `MISSING` if the dict does not have the key.
#[inline(always)]
pub fn entry(dict: &Value, key: &Value) -> Option<u64> {
    // SAFETY: as in `item`.
    unsafe {
        Some(
            tables::place_in(dict.exact::<DictData>()?, hashed(key))?
                .map_or(Value::MISSING.bits(), |place| (*place).bits()),
        )
    }
}

#[inline(always)]
pub fn is_in(key: &Value, container: &Value) -> Option<u64> {
    // SAFETY: bytecode is running.
    unsafe { tables::is_in(container, hashed(key)) }.map(|is_in| Value::from(is_in).bits())
}

pub extern "C" fn get_item(container: Borrowed, key: Borrowed) -> u64 {
    item(&container, &key).unwrap_or(0)
}

pub extern "C" fn get_entry(dict: Borrowed, key: Borrowed) -> u64 {
    entry(&dict, &key).unwrap_or(0)
}

pub extern "C" fn contains(key: Borrowed, container: Borrowed) -> u64 {
    is_in(&key, &container).unwrap_or(0)
}

pub extern "C" fn len(container: Borrowed) -> u64 {
    tables::len_of(&container).map_or(0, |len| Value::counter(len as i64).bits())
}

pub extern "C" fn magnitude(re: f64, im: f64) -> f64 {
    crate::types::complex::Complex::new(re, im).magnitude().unwrap_or(f64::NAN)
}

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    float::real_power(base, exponent)
}

pub extern "C" fn floor_quotient(a: f64, b: f64) -> f64 {
    float::floor_div_mod(a, b).map_or(f64::NAN, |(quotient, _)| quotient)
}

pub extern "C" fn remainder(a: f64, b: f64) -> f64 {
    float::floor_div_mod(a, b).map_or(f64::NAN, |(_, remainder)| remainder)
}

/// The function of one float that `math` has as this intrinsic. Where its result is finite, the module adds nothing.
pub fn elementary(intrinsic: Intrinsic) -> Option<extern "C" fn(f64) -> f64> {
    macro_rules! by_intrinsic {
        ($($name:ident => $function:ident),*) => {
            match intrinsic {
                $(Intrinsic::$name => {
                    extern "C" fn $function(x: f64) -> f64 { x.$function() }
                    Some($function)
                })*
                _ => None,
            }
        };
    }
    by_intrinsic! {
        Sin => sin, Cos => cos, Tan => tan, Atan => atan, Tanh => tanh,
        Exp => exp, Log => ln, Log2 => log2
    }
}
