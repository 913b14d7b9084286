//! The built-in functions that are about numbers, and what `sys` says of them.

use super::text::MAX_STR_DIGITS;
use super::{HASH_MODULUS, format};
use crate::prelude::*;
use crate::types::complex::IMAGINARY_HASH;
use crate::types::float::binary::INFINITY_HASH;
use crate::types::format::Spec;
use crate::types::tuple::{struct_sequence, structure};

/// The least limit that a script may put on the digits of a conversion.
const LEAST_DIGIT_LIMIT: isize = 640;

fn with_prefix(number: &Int, kind: char) -> PyResult<Str> {
    format(number, &Spec { kind: Some(kind), alternate: true, ..Spec::default() })
}

functions! { pub static BUILTINS;
    /// An int in binary, as a literal: bin(5) is '0b101'.
    #[intrinsic(Pure)]
    fn bin(number: Int, /) -> Str { with_prefix(&number, 'b') }

    /// An int in octal, as a literal: oct(8) is '0o10'.
    fn oct(number: Int, /) -> Str { with_prefix(&number, 'o') }

    /// An int in hexadecimal, as a literal: hex(255) is '0xff'.
    #[intrinsic(Pure)]
    fn hex(number: Int, /) -> Str { with_prefix(&number, 'x') }

    /// The nearest int, or the nearest number with `ndigits` decimal places. A tie goes to the even digit.
    #[intrinsic(Pure)]
    fn round(number: &Value, ndigits: Option<&Value> = None) -> Value {
        if let Some(number) = number.as_tagged_float() {
            return crate::types::float::round(number, ndigits);
        }
        let rounded = number.call_special(name!("__round__"), ndigits.map_or(&[], std::slice::from_ref))?;
        rounded.ok_or_else(|| error!(TYPE_ERROR, "type {} doesn't define __round__ method", number.type_name()))
    }
}

functions! { pub static SYS_FUNCTIONS;
    /// The most digits that an int may have when it is turned into decimal text or back; 0 for no limit.
    fn get_int_max_str_digits() -> usize { Ok(MAX_STR_DIGITS.get()) }

    /// Limit the digits that an int may have when it is turned into decimal text or back; 0 for no limit.
    fn set_int_max_str_digits(maxdigits: isize) { limit_str_digits(maxdigits) }
}

pub fn limit_str_digits(most: isize) -> PyResult<()> {
    if most != 0 && most < LEAST_DIGIT_LIMIT {
        raise!(VALUE_ERROR, "maxdigits must be >= {LEAST_DIGIT_LIMIT} or 0 for unlimited");
    }
    MAX_STR_DIGITS.set(most as usize);
    Ok(())
}

pub fn add_to_sys(sys: &Dict) -> PyResult<()> {
    macro_rules! define {
        ($name:ident = $title:literal { $($field:ident: $value:expr),* $(,)? }) => {{
            struct_sequence! {
                /// Facts about a kind of number.
                static INFO = $title, SEALED, stringify!($($field)*), [];
            }
            sys.define(stringify!($name), structure::make(&INFO, &[$(Value::from($value)),*])?)?
        }};
    }
    define!(int_info = "sys.int_info" {
        bits_per_digit: 64,
        sizeof_digit: 8,
        default_max_str_digits: 0,
        str_digits_check_threshold: LEAST_DIGIT_LIMIT,
    });
    define!(float_info = "sys.float_info" {
        max: f64::MAX,
        max_exp: f64::MAX_EXP,
        max_10_exp: f64::MAX_10_EXP,
        min: f64::MIN_POSITIVE,
        min_exp: f64::MIN_EXP,
        min_10_exp: f64::MIN_10_EXP,
        dig: f64::DIGITS,
        mant_dig: f64::MANTISSA_DIGITS,
        epsilon: f64::EPSILON,
        radix: f64::RADIX,
        rounds: 1,
    });
    define!(hash_info = "sys.hash_info" {
        width: 64,
        modulus: HASH_MODULUS,
        inf: INFINITY_HASH,
        nan: 0,
        imag: IMAGINARY_HASH,
        algorithm: "foldhash",
        hash_bits: 64,
        seed_bits: 64,
        cutoff: 0,
    });
    sys.define("float_repr_style", "short")
}
