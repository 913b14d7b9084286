//! Ints to text and back.

use std::cell::Cell;

use super::{Int, IntView};
use crate::bigint;
use crate::prelude::*;
use crate::types::bytes::try_bytes_like;
use crate::types::format::Spec;
use crate::types::str::StrData;
use crate::types::text::Builder;
use crate::types::{float, unicode};

per_interpreter! {
    /// The limit that `sys.set_int_max_str_digits` sets on conversions in radixes that are not powers of two; 0 for none.
    pub(super) static MAX_STR_DIGITS: Cell<usize> = Cell::new(0);
}

/// The decimal logarithm of 2, with 64 bits after the point.
pub const LOG10_2: u128 = 0x4D10_4D42_7DE7_FBCC;

/// `detail` finishes the sentence of the error.
#[inline]
fn check_limit(digits: usize, detail: impl FnOnce() -> String) -> PyResult<()> {
    let limit = MAX_STR_DIGITS.get();
    if limit != 0 && digits > limit {
        let advice = "use sys.set_int_max_str_digits() to increase the limit";
        raise!(VALUE_ERROR, "Exceeds the limit ({limit} digits) for integer string conversion{}; {advice}", detail());
    }
    Ok(())
}

/// Space for a number's text, on the stack if it is short.
pub struct Room {
    short: [u8; 128],
    long: Vec<u8>,
}

impl Room {
    #[inline(always)]
    pub fn new() -> Room {
        Room { short: [b'0'; 128], long: Vec::new() }
    }

    #[inline(always)]
    fn zeros(&mut self, len: usize) -> PyResult<&mut [u8]> {
        if let Some(short) = self.short.get_mut(..len) {
            return Ok(short);
        }
        self.long.try_reserve_exact(len)?;
        self.long.resize(len, b'0');
        Ok(&mut self.long)
    }

    /// Write `number` in decimal, with its sign. A room is good for one number.
    #[inline(always)]
    pub fn decimal(&mut self, number: IntView) -> PyResult<&[u8]> {
        let (least, text) = (least_len(number), self.zeros(1 + bigint::decimal_len_bound(number.digits()))?);
        bigint::write_decimal(&mut text[1..], number.digits())?;
        let start = text.len() - least - usize::from(text[text.len() - least - 1] != b'0');
        text[start - 1] = b'-';
        Ok(&text[start - usize::from(number.negative)..])
    }

    /// The same, within the limit on digits. A number far over it is refused before any work.
    #[inline(always)]
    fn limited_decimal(&mut self, number: IntView) -> PyResult<&[u8]> {
        check_limit(least_len(number), String::new)?;
        let text = self.decimal(number)?;
        check_limit(text.len() - usize::from(number.negative), String::new)?;
        Ok(text)
    }
}

/// A number has this many decimal digits, or one more.
#[inline(always)]
fn least_len(number: IntView) -> usize {
    ((u128::from(number.bit_length().saturating_sub(1)) * LOG10_2) >> 64) as usize + 1
}

#[inline(always)]
pub fn repr(number: IntView) -> PyResult<Str> {
    match number.to_i64() {
        Some(word) => word_repr(word),
        None => block_repr(number.negative, number.block),
    }
}

fn word_repr(word: i64) -> PyResult<Str> {
    Str::from_ascii(itoa::Buffer::new().format(word).as_bytes())
}

fn block_repr(negative: bool, digits: &[bigint::Digit]) -> PyResult<Str> {
    Str::from_ascii(Room::new().limited_decimal(IntView::new(negative, digits))?)
}

pub fn format(int: &Int, spec: &Spec) -> PyResult<Str> {
    let number = int.view();
    let (prefix, bits) = match spec.kind {
        None | Some('d' | 'n' | 'c') => ("", 0),
        Some('b') => ("0b", 1),
        Some('o') => ("0o", 3),
        Some('x') => ("0x", 4),
        Some('X') => ("0X", 4),
        Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%') => return float::format(int.as_value().to_f64()?, spec),
        Some(_) => return Err(spec.unknown_kind(int.as_value())),
    };
    if spec.precision.is_some() {
        raise!(VALUE_ERROR, "Precision not allowed in integer format specifier");
    } else if spec.coerces_zero {
        raise!(VALUE_ERROR, "Negative zero coercion (z) not allowed in integer format specifier");
    } else if spec.kind == Some('c') {
        return format_character(int, spec);
    }
    let mut room = Room::new();
    if let (0, Some(word)) = (bits, int.to_i64()) {
        return spec.number(word < 0, "", itoa::Buffer::new().format(word.unsigned_abs()), "");
    } else if bits == 0 {
        return spec.number(number.negative, "", room.limited_decimal(number.abs())?, "");
    }
    let text = room.zeros(number.bit_length().div_ceil(bits.into()).max(1) as usize)?;
    bigint::write_power_of_two(text, number.digits(), bits);
    if spec.kind == Some('X') {
        text.make_ascii_uppercase();
    }
    spec.number(number.negative, if spec.alternate { prefix } else { "" }, text, "")
}

fn format_character(code: &Int, spec: &Spec) -> PyResult<Str> {
    match code.to_i64() {
        _ if spec.sign.is_some() => raise!(VALUE_ERROR, "Sign not allowed with integer format specifier 'c'"),
        _ if spec.alternate => raise!(VALUE_ERROR, "Alternate form (#) not allowed with integer format specifier 'c'"),
        Some(code @ 0..0x11_0000) => spec.number(false, "", "", Str::from_code(code as u32).as_bytes()),
        Some(_) => raise!(OVERFLOW_ERROR, "%c arg not in range(0x110000)"),
        None => raise!(OVERFLOW_ERROR, "Python int too large to convert to C long"),
    }
}

/// Let `read` see a str or a bytes-like value as the text of a number: in a str, the digits and spaces of every
/// script become ASCII. `None` for a value of another type.
#[inline]
pub fn with_ascii<T>(value: &Value, read: impl FnOnce(&[u8]) -> PyResult<T>) -> PyResult<Option<T>> {
    let Some(text) = value.cast::<StrData>() else {
        return try_bytes_like(value).map(|bytes| read(&bytes)).transpose();
    };
    let mut ascii = Builder::new();
    let is_ascii = text.is_ascii();
    if !is_ascii {
        for code in text.codes() {
            ascii.push([match unicode::decimal_value(code) {
                _ if code < 128 => code as u8,
                Some(digit) => b'0' + digit,
                None if unicode::is_space(code) => b' ',
                None => b'?',
            }])?;
        }
    }
    read(if is_ascii { text.as_bytes() } else { &ascii }).map(Some)
}

/// `text` without the white space around it. That takes in the vertical tab, as `trim_ascii` does not.
#[inline]
pub fn trim_space(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t'..=b'\r', rest @ ..] | [rest @ .., b' ' | b'\t'..=b'\r'] = text {
        text = rest;
    }
    text
}

/// Whether the text starts with a minus, and what follows the sign.
#[inline]
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// What `int(text, base)` gives, or `None` if the text is not valid. The base is 0 or from 2 to 36.
#[inline]
pub fn parse(text: &[u8], base: u32) -> PyResult<Option<Int>> {
    let (negative, mut text) = split_sign(trim_space(text));
    let named = match text {
        [b'0', b'b' | b'B', ..] => Some(2),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'x' | b'X', ..] => Some(16),
        _ => None,
    };
    let mut radix = base;
    if let Some(named) = named.filter(|&named| base == 0 || base == named) {
        radix = named;
        text = text[2..].strip_prefix(b"_").unwrap_or(&text[2..]);
    } else if base == 0 {
        // As in a literal, only zero may start with a zero.
        if text.starts_with(b"0") && text.iter().any(|byte| !b"0_".contains(byte)) {
            return Ok(None);
        }
        radix = 10;
    }
    if are_digits(text, radix) {
        return from_characters(negative, text, radix).map(Some);
    }
    let mut joined = Builder::new();
    for group in text.split(|&byte| byte == b'_') {
        if !are_digits(group, radix) {
            return Ok(None);
        }
        joined.push(group)?;
    }
    from_characters(negative, &joined, radix).map(Some)
}

#[inline]
fn are_digits(text: &[u8], radix: u32) -> bool {
    // With no early exit, the loops are vectorised.
    let all = match radix {
        10 => text.iter().fold(true, |all, byte| all & byte.is_ascii_digit()),
        _ => text.iter().fold(true, |all, &byte| all & char::from(byte).is_digit(radix)),
    };
    all && !text.is_empty()
}

#[inline]
fn from_characters(negative: bool, text: &[u8], radix: u32) -> PyResult<Int> {
    if radix == 10
        && let Some(magnitude) = bigint::parse_short_decimal(text)
    {
        return Ok(Int::from_wide(negative, magnitude));
    } else if !radix.is_power_of_two() {
        check_limit(text.len(), || format!(": value has {} digits", text.len()))?;
    }
    Int::build(negative, bigint::parsed_len_bound(text.len(), radix), |digits| Ok(bigint::parse(digits, text, radix)?))
}

impl Int {
    /// `digits` are characters of the radix and nothing else.
    pub fn from_literal(radix: u32, digits: &str) -> PyResult<Int> {
        let (is_negative, digits) = split_sign(digits.as_bytes());
        from_characters(is_negative, digits, radix)
    }
}
