//! Floats to decimal text and back, and rounding to decimal places.
//!
//! Libraries find the digits, exactly: the shortest that read back the same, or as many as are asked for. This file
//! decides where the point and the exponent go.

use std::fmt::{self, Write};

use smallvec::SmallVec;

use crate::prelude::*;
use crate::types::format::Spec;
use crate::types::int::trim_space;
use crate::types::text::Builder;

/// No float has a digit other than zero beyond this many places.
const MAX_PLACES: usize = 1100;

/// The number `0.digits * 10**point`, with no zero at either end of the digits.
#[derive(Default)]
pub struct Digits {
    digits: SmallVec<[u8; 64]>,
    point: i64,
}

impl Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.digits.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

impl Digits {
    /// From the text of a number that is not negative, with or without an exponent.
    pub fn read(text: fmt::Arguments) -> Digits {
        let mut number = Digits::default();
        number.write_fmt(text).expect("writing to memory succeeds");
        let Digits { digits, point } = &mut number;
        if let Some(at) = digits.iter().rposition(|&byte| byte == b'e') {
            *point = str::from_utf8(&digits[at + 1..]).ok().and_then(|text| text.parse().ok()).unwrap_or(0);
            digits.truncate(at);
        }
        let whole = digits.iter().position(|&byte| byte == b'.').inspect(|&at| _ = digits.remove(at));
        let leading = digits.iter().take_while(|&&digit| digit == b'0').count();
        *point =
            if leading == digits.len() { 1 } else { *point + whole.unwrap_or(digits.len()) as i64 - leading as i64 };
        digits.truncate(digits.iter().rposition(|&digit| digit != b'0').map_or(leading, |last| last + 1));
        digits.drain(..leading);
        number
    }

    fn of_scaled(scaled: u64, places: i64) -> Digits {
        let mut room = itoa::Buffer::new();
        let text = room.format(scaled);
        let point = if scaled == 0 { 1 } else { text.len() as i64 - places };
        Digits { digits: SmallVec::from_slice(text.trim_end_matches('0').as_bytes()), point }
    }

    /// Write the digits at positions `start..start + count`, which are zeros outside the number.
    fn push_range(&self, out: &mut Builder, start: i64, count: usize) -> PyResult<()> {
        let before = ((-start).max(0) as usize).min(count);
        let digits = self.digits.get(start.max(0) as usize..).unwrap_or_default();
        let digits = &digits[..digits.len().min(count - before)];
        out.push_repeated(b'0'.into(), before)?;
        out.push(digits)?;
        out.push_repeated(b'0'.into(), count - before - digits.len())
    }
}

/// A number whose magnitude can be rounded to decimal digits, a tie going to the even one.
pub trait Decimal {
    fn significant(&self, count: i64) -> PyResult<Digits>;

    fn places(&self, places: i64) -> PyResult<Digits>;

    /// The fewest digits that tell the number from all others of its type, where there are such.
    fn shortest(&self) -> Option<Digits> {
        None
    }
}

/// `number * 10**places`, rounded to even, if 128 bits can work that out. They can for everyday numbers.
fn scaled_in_words(number: f64, places: i64) -> Option<u64> {
    let (mantissa, exponent) = super::binary::decompose(number);
    let shift = -exponent;
    let scale = 10u64.checked_pow(places.try_into().ok()?).filter(|_| (1..128).contains(&shift))?;
    let exact = u128::from(mantissa) * u128::from(scale);
    let is_odd = exact >> shift & 1;
    ((exact + (1 << (shift - 1)) - 1 + is_odd) >> shift).try_into().ok()
}

impl Decimal for f64 {
    fn significant(&self, count: i64) -> PyResult<Digits> {
        Ok(Digits::read(format_args!("{:.*e}", (count as usize - 1).min(MAX_PLACES), self.abs())))
    }

    fn places(&self, places: i64) -> PyResult<Digits> {
        if let Some(scaled) = scaled_in_words(self.abs(), places) {
            return Ok(Digits::of_scaled(scaled, places));
        }
        Ok(Digits::read(format_args!("{:.*}", (places as usize).min(MAX_PLACES), self.abs())))
    }

    fn shortest(&self) -> Option<Digits> {
        Some(Digits::read(format_args!("{}", zmij::Buffer::new().format_finite(self.abs()))))
    }
}

/// A number's text, in the parts that [`Spec::number`] takes.
pub struct Parts {
    negative: bool,
    text: Builder,
    whole_len: usize,
}

impl Parts {
    /// The spec's kind is one of `eEfFgGn%`, or `None` for the style of `repr`. In that style a whole number ends in
    /// `.0` if `marks_whole`.
    pub fn new(number: f64, spec: &Spec, marks_whole: bool) -> PyResult<Parts> {
        let number = if spec.kind == Some('%') { number * 100.0 } else { number };
        if number.is_finite() {
            return Parts::of(&number, number.is_sign_negative(), spec, marks_whole && spec.kind.is_none());
        }
        let mut text = Builder::new();
        text.push([["inf", "INF"], ["nan", "NAN"]][usize::from(number.is_nan())][usize::from(is_upper(spec))])?;
        text.push(if spec.kind == Some('%') { "%" } else { "" })?;
        Ok(Parts { negative: number < 0.0, text, whole_len: 0 })
    }

    /// As [`Parts::new`] for any finite number, which for `%` has been multiplied by 100 already.
    pub fn of(number: &dyn Decimal, negative: bool, spec: &Spec, marks_whole: bool) -> PyResult<Parts> {
        let Ok(precision) = i32::try_from(spec.precision.unwrap_or(6)).map(i64::from) else {
            raise!(VALUE_ERROR, "precision too big")
        };
        // The digits, whether an exponent follows, and the places after the point if their number is fixed.
        let (number, has_exponent, places) = match spec.kind {
            Some('e' | 'E') => (number.significant(precision + 1)?, true, Some(precision)),
            Some('f' | 'F' | '%') => (number.places(precision)?, false, Some(precision)),
            None if spec.precision.is_none()
                && let Some(number) = number.shortest() =>
            {
                let has_exponent = !(-3..=16).contains(&number.point);
                (number, has_exponent, None)
            }
            _ => {
                let count = precision.max(1);
                let number = number.significant(count)?;
                let has_exponent = !(-3..=count - i64::from(marks_whole)).contains(&number.point);
                let places = count - if has_exponent { 1 } else { number.point };
                (number, has_exponent, spec.alternate.then_some(places))
            }
        };
        let point = if has_exponent { 1 } else { number.point };
        let places = places.unwrap_or((number.digits.len() as i64 - point).max((marks_whole && !has_exponent).into()));
        let mut text = Builder::new();
        let whole_len = point.max(1) as usize;
        number.push_range(&mut text, point - whole_len as i64, whole_len)?;
        text.push(if places > 0 || spec.alternate { "." } else { "" })?;
        number.push_range(&mut text, point, places as usize)?;
        if has_exponent {
            text.push(format!("{}{:+03}", if is_upper(spec) { 'E' } else { 'e' }, number.point - 1))?;
        }
        text.push(if spec.kind == Some('%') { "%" } else { "" })?;
        Ok(Parts { negative: negative && !(spec.coerces_zero && number.digits.is_empty()), text, whole_len })
    }

    pub fn lay_out(&self, spec: &Spec) -> PyResult<Str> {
        let (whole, rest) = self.text.split_at(self.whole_len);
        spec.number(self.negative, "", whole, rest)
    }
}

fn is_upper(spec: &Spec) -> bool {
    spec.kind.is_some_and(|kind| kind.is_ascii_uppercase())
}

/// The spec's kind must be one that floats have.
pub fn format(number: f64, spec: &Spec) -> PyResult<Str> {
    Parts::new(number, spec, true)?.lay_out(spec)
}

/// What `repr(number)` gives.
pub fn repr(number: f64) -> PyResult<Str> {
    // In this range the library's layout is Python's too.
    if (1e-4..1e15).contains(&number.abs()) {
        Str::from_ascii(zmij::Buffer::new().format_finite(number).as_bytes())
    } else {
        format(number, &Spec::default())
    }
}

/// The float that `text` is, with nothing around it and no underscores.
pub fn parse(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// Let `read` see `text` without the space around it and the underscores in it. `None` if one of those is not
/// between two digits.
pub fn without_underscores<T>(text: &[u8], read: impl FnOnce(&[u8]) -> Option<T>) -> PyResult<Option<T>> {
    let text = trim_space(text);
    if !text.contains(&b'_') {
        return Ok(read(text));
    }
    let mut joined = Builder::new();
    for (index, group) in text.split(|&byte| byte == b'_').enumerate() {
        if index > 0
            && !(joined.last().is_some_and(u8::is_ascii_digit) && group.first().is_some_and(u8::is_ascii_digit))
        {
            return Ok(None);
        }
        joined.push(group)?;
    }
    Ok(read(&joined))
}

/// The float nearest to the exact value of `number` rounded to decimal `places`, a tie going to the even digit.
pub fn round(number: f64, places: isize) -> PyResult<f64> {
    if !number.is_finite() || places > 330 {
        return Ok(number);
    }
    // Both sides of the division are exact, so it rounds once.
    if let Some(units) = scaled_in_words(number.abs(), places as i64).filter(|units| units >> 53 == 0) {
        return Ok((units as f64 / 10u64.pow(places as u32) as f64).copysign(number));
    }
    let magnitude = if places >= 0 {
        parse(format!("{:.*}", places as usize, number.abs()).as_bytes()).unwrap_or(number)
    } else {
        let (numerator, denominator) = super::binary::integer_ratio(number)?;
        let unit = Int::power_of_ten((places.max(-330) as i64).into())?;
        (&numerator.div_nearest(&(&denominator * &unit)?)? * &unit)?.view().nearest_f64()
    };
    if magnitude.is_infinite() {
        raise!(OVERFLOW_ERROR, "rounded value too large to represent");
    }
    Ok(magnitude.copysign(number))
}
