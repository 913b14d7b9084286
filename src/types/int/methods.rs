//! The type `int`: its slots, its constructor and its methods.

use super::arithmetic::sub;
use super::text::{format, parse, repr, with_ascii};
use super::{Int, IntData, IntView, slot};
use crate::prelude::*;
use crate::types::bytes::{self, Bytes};
use crate::types::format::Spec;
use crate::types::str::StrData;

py_type! {
    /// A whole number of any size.
    ///
    /// int(x) drops the fraction of a number. int(text, base=10) reads text in a base from 2 to 36, or with base 0
    /// as a literal, whose prefix names the base.
    pub static INT: IntData = "int" {
        flags: SUBCLASSABLE | MATCHES_SELF,
        methods: [METHODS],
        slots: {
            repr: repr,
            hash: |this: IntView| Ok(this.hash()),
            compare: |this: IntView, other, op: Comparison| {
                Ok(IntView::of(other).map_or(Value::NOT_IMPLEMENTED, |other| op.accepts(this.compare(other)).into()))
            },
            truth: |this: IntView| Ok(!this.is_zero()),
            neg: |this: Int| (-&this).map(Value::from),
            pos: to_exact,
            abs: |this: Int| this.abs().map(Value::from),
            invert: invert,
            index: to_exact,
            int: to_exact,
            float: |this: IntView| this.to_f64().map(Value::from),
            pow_mod: pow_mod,
            binary[Add]: |left, right| slot(BinaryOp::Add, left, right),
            binary[Sub]: |left, right| slot(BinaryOp::Sub, left, right),
            binary[Mul]: |left, right| slot(BinaryOp::Mul, left, right),
            binary[TrueDiv]: |left, right| slot(BinaryOp::TrueDiv, left, right),
            binary[FloorDiv]: |left, right| slot(BinaryOp::FloorDiv, left, right),
            binary[Mod]: |left, right| slot(BinaryOp::Mod, left, right),
            binary[DivMod]: |left, right| slot(BinaryOp::DivMod, left, right),
            binary[Pow]: |left, right| slot(BinaryOp::Pow, left, right),
            binary[And]: |left, right| slot(BinaryOp::And, left, right),
            binary[Or]: |left, right| slot(BinaryOp::Or, left, right),
            binary[Xor]: |left, right| slot(BinaryOp::Xor, left, right),
            binary[LShift]: |left, right| slot(BinaryOp::LShift, left, right),
            binary[RShift]: |left, right| slot(BinaryOp::RShift, left, right),
        },
    }
}

fn to_exact(this: Int) -> PyResult {
    this.exact().map(Value::from)
}

pub fn invert(this: IntView) -> PyResult {
    sub((-1).into(), this).map(Value::from)
}

fn pow_mod(base: &Value, exponent: &Value, modulus: &Value) -> PyResult {
    let [Some(base), Some(exponent), Some(modulus)] = [base, exponent, modulus].map(IntView::of) else {
        return Ok(Value::NOT_IMPLEMENTED);
    };
    base.power_mod(exponent, modulus).map(Value::from)
}

/// What `int(value)` gives.
#[inline]
pub fn construct(value: &Value) -> PyResult<Int> {
    if let Some(number) = value.as_tagged_float() {
        return Int::from_f64(number);
    } else if let Some(text) = value.exact::<StrData>()
        && let Some(int) = parse(text.as_bytes(), 10)?
    {
        return Ok(int);
    }
    match value.ty().slot(|slots| (slots.int, slots.index)) {
        (Some(convert), _) => convert(value)?.returned_as_int("__int__")?.exact(),
        (None, Some(_)) => value.to_index()?.exact(),
        (None, None) => from_text(value, 10)?.ok_or_else(|| {
            let wanted = "a string, a bytes-like object or a real number";
            error!(TYPE_ERROR, "int() argument must be {wanted}, not '{}'", value.type_name())
        }),
    }
}

/// `None` if the value is not text.
#[inline]
fn from_text(value: &Value, base: u32) -> PyResult<Option<Int>> {
    if let Some(number) = value.exact::<StrData>().filter(|_| base == 10).and_then(|text| few_digits(text.as_bytes())) {
        return Ok(Some(number.into()));
    }
    with_ascii(value, |text| parse(text, base))?
        .map(|int| int.map_or_else(|| invalid_literal(value, base), Ok))
        .transpose()
}

/// The number that most texts are: a few digits, perhaps after a minus.
#[inline(always)]
fn few_digits(text: &[u8]) -> Option<i64> {
    let digits = Some(text.strip_prefix(b"-").unwrap_or(text)).filter(|digits| (1..=10).contains(&digits.len()))?;
    let push = |number, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'));
    digits.iter().try_fold(0, push).map(|number| if digits.len() < text.len() { -number } else { number })
}

#[cold]
fn invalid_literal(value: &Value, base: u32) -> PyResult<Int> {
    let as_bytes = bytes::try_bytes_like(value).map(|bytes| Bytes::new(&bytes)).transpose()?;
    let shown = as_bytes.map_or_else(|| value.clone(), Value::from).repr()?.to_string();
    raise!(VALUE_ERROR, "invalid literal for int() with base {base}: {shown:.200}")
}

fn is_little_endian(order: Option<&Str>) -> PyResult<bool> {
    match order.map(|order| order.as_bytes()) {
        Some(b"little") => Ok(true),
        Some(b"big") | None => Ok(false),
        _ => raise!(VALUE_ERROR, "byteorder must be either 'little' or 'big'"),
    }
}

/// Round to a multiple of `10 ** -places`.
fn round(number: Int, places: IntView) -> PyResult<Int> {
    if !places.negative {
        return number.exact();
    } else if places.digit().is_none_or(|zeros| zeros > number.view().bit_length()) {
        return Ok(Int::ZERO);
    }
    let unit = Int::power_of_ten(places)?;
    &number.div_nearest(&unit)? * &unit
}

methods! { static METHODS;
    /// Make an int from a number or from text.
    fn __new__(class: &Type, x?: &Value, /, base?: &Value) -> Value {
        let int = match (x, base.map(Value::to_isize_clamped).transpose()?) {
            (None, None) => Int::ZERO,
            (None, Some(_)) => raise!(TYPE_ERROR, "int() missing string argument"),
            (Some(x), None) => construct(x)?,
            (Some(x), Some(base @ (0 | 2..=36))) => from_text(x, base as u32)?
                .ok_or_else(|| error!(TYPE_ERROR, "int() can't convert non-string with explicit base"))?,
            (Some(_), Some(_)) => raise!(VALUE_ERROR, "int() base must be >= 2 and <= 36, or 0"),
        };
        int.into_instance(class)
    }

    /// How many binary digits the magnitude has.
    #[intrinsic(BitLength)]
    fn bit_length(this: IntView) -> u64 { Ok(this.bit_length()) }

    /// How many of the magnitude's binary digits are ones.
    #[intrinsic(Pure)]
    fn bit_count(this: IntView) -> u64 { Ok(this.digits().iter().map(|digit| u64::from(digit.count_ones())).sum()) }

    /// The number as `length` bytes, in two's complement if `signed`. `byteorder` is 'big' or 'little'.
    #[intrinsic(Pure)]
    fn to_bytes(this: IntView, length: isize = 1, byteorder?: &Str, *, signed: bool = false) -> Bytes {
        let is_little = is_little_endian(byteorder)?;
        let Ok(length) = length.try_into() else { raise!(VALUE_ERROR, "length argument must be non-negative") };
        this.to_bytes(length, is_little, signed)
    }

    /// The number that `bytes` hold, in two's complement if `signed`. `byteorder` is 'big' or 'little'.
    @classmethod fn from_bytes(class: &Type, bytes: &Value, byteorder?: &Str, *, signed: bool = false) -> Value {
        let is_little = is_little_endian(byteorder)?;
        if bytes.has_index() || bytes.cast::<StrData>().is_some() {
            raise!(TYPE_ERROR, "cannot convert '{}' object to bytes", bytes.type_name());
        }
        let bytes = bytes::BYTES.as_value().call_on(bytes)?;
        let int = Int::from_bytes(&bytes::bytes_like(&bytes)?, is_little, signed)?.into();
        if class.is(&INT) { Ok(int) } else { class.as_value().call(&[int]) }
    }

    /// The number and 1, as the numerator and denominator of a fraction.
    fn as_integer_ratio(this: Int) -> (Int, i64) { Ok((this.exact()?, 1)) }

    /// Always True; floats have this method too.
    fn is_integer(_this: IntView) -> bool { Ok(true) }

    /// The number itself, as it has no imaginary part.
    fn conjugate(this: Int) -> Int { this.exact() }

    /// The number itself.
    fn __trunc__(this: Int) -> Int { this.exact() }

    /// The number itself.
    fn __floor__(this: Int) -> Int { this.exact() }

    /// The number itself.
    fn __ceil__(this: Int) -> Int { this.exact() }

    /// Round to tens, hundreds and so on if `ndigits` is negative. A tie goes to the even multiple.
    fn __round__(this: Int, ndigits: Option<Int> = None, /) -> Int { round(this, ndigits.unwrap_or(Int::ZERO).view()) }

    /// The number as text, laid out as the spec says.
    fn __format__(this: Int, spec: &Str, /) -> Str {
        let value = this.as_value();
        if spec.is_empty() { value.str() } else { format(&this, &Spec::parse(spec, value)?) }
    }

    /// The arguments that make a copy.
    fn __getnewargs__(this: Int) -> Tuple { Ok(Tuple::from([this.exact()?.into()])) }

    /// The number itself.
    @getter fn real(this: Int) -> Int { this.exact() }

    /// Always 0.
    @getter fn imag(_this: IntView) -> Int { Ok(Int::ZERO) }

    /// The number itself.
    @getter fn numerator(this: Int) -> Int { this.exact() }

    /// Always 1.
    @getter fn denominator(_this: IntView) -> i64 { Ok(1) }
}
