//! Numbers from text, and as text.

use super::digits;
use super::number::{Kind, Number};
use super::rounding::{LIMIT, Rules};
use crate::prelude::*;
use crate::types::format::Spec;
use crate::types::int::{Room, split_sign};
use crate::types::text::Builder;

fn are_digits(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

fn cut(text: &[u8], is_mark: impl Fn(&u8) -> bool) -> (&[u8], Option<&[u8]>) {
    text.iter().position(is_mark).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

fn parse_special(negative: bool, text: &[u8]) -> PyResult<Option<Number>> {
    let (kind, payload) = match &text.to_ascii_lowercase()[..] {
        b"inf" | b"infinity" => (Kind::Infinite, &[][..]),
        [b'n', b'a', b'n', ..] => (Kind::Quiet, &text[3..]),
        [b's', b'n', b'a', b'n', ..] => (Kind::Signalling, &text[4..]),
        _ => return Ok(None),
    };
    are_digits(payload)
        .then(|| Ok(Number { coefficient: digits::parse(payload)?, ..Number::special(kind, negative) }))
        .transpose()
}

/// `None` if the text is no number. An exponent that no context could hold is cut to one that none can.
pub fn parse(text: &[u8]) -> PyResult<Option<Number>> {
    let (negative, text) = split_sign(text);
    let (mantissa, exponent) = cut(text, |mark| matches!(mark, b'e' | b'E'));
    let (whole, fraction) = cut(mantissa, |&mark| mark == b'.');
    let (fraction, (is_tiny, exponent)) = (fraction.unwrap_or_default(), split_sign(exponent.unwrap_or(b"0")));
    if ![whole, fraction, exponent].into_iter().all(are_digits)
        || whole.len() + fraction.len() == 0
        || exponent.is_empty()
    {
        return parse_special(negative, text);
    }
    let push = |number: i64, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    let exponent = exponent.iter().fold(0, push).min(3 * LIMIT) * if is_tiny { -1 } else { 1 };
    let mut joined = Builder::new();
    joined.push(whole).and_then(|()| joined.push(fraction))?;
    Ok(Some(Number::new(negative, digits::parse(&joined)?, exponent - fraction.len() as i64)))
}

/// Write the coefficient with its point after `point` digits, which may lie outside it. Give the size of the whole part.
fn push_digits(out: &mut Builder, digits: &[u8], point: i64) -> PyResult<usize> {
    let (whole, fraction) = digits.split_at(point.clamp(0, digits.len() as i64) as usize);
    out.push(whole)?;
    out.push_copies(b"0", point.max(1) as usize - whole.len())?;
    if !fraction.is_empty() {
        out.push(".")?;
        out.push_copies(b"0", (-point).max(0) as usize)?;
        out.push(fraction)?;
    }
    Ok(point.max(1) as usize)
}

impl Number {
    /// Whether the scientific form has no exponent, given the number of digits before the point.
    fn is_plain(&self, before_point: i64) -> bool {
        self.exponent <= 0 && before_point > -6
    }

    fn push_special(&self, out: &mut Builder) -> PyResult<()> {
        out.push(["", "Infinity", "sNaN", "NaN"][self.kind as usize])?;
        if self.coefficient.is_zero() { Ok(()) } else { out.push(Room::new().decimal(self.coefficient.view())?) }
    }

    /// The scientific form, or the engineer's, whose exponent is a multiple of three.
    pub fn to_text(&self, has_capitals: bool, is_for_engineers: bool) -> PyResult<Str> {
        let mut out = Builder::new();
        out.push(if self.negative { "-" } else { "" })?;
        if !self.is_finite() {
            return self.push_special(&mut out).and_then(|()| out.finish());
        }
        let mut room = Room::new();
        let digits = room.decimal(self.coefficient.view())?;
        let before_point = self.exponent + digits.len() as i64;
        let point = match is_for_engineers {
            _ if self.is_plain(before_point) => before_point,
            false => 1,
            true if self.is_zero() => (before_point + 1).rem_euclid(3) - 1,
            true => (before_point - 1).rem_euclid(3) + 1,
        };
        push_digits(&mut out, digits, point)?;
        if point != before_point {
            out.push(format!("{}{:+}", if has_capitals { 'E' } else { 'e' }, before_point - point))?;
        }
        out.finish()
    }

    pub fn format(&self, mut spec: Spec, rules: Rules) -> PyResult<Str> {
        let letter = spec.kind.unwrap_or(if rules.has_capitals { 'G' } else { 'g' });
        let precision = spec.precision.map(|precision| precision as i64);
        if !"eEfFgGn%".contains(letter) || spec.zero_pads && spec.align.is_some() || precision > Some(LIMIT) {
            raise!(VALUE_ERROR, "invalid format string");
        }
        let (mut out, suffix) = (Builder::new(), if letter == '%' { "%" } else { "" });
        if !self.is_finite() {
            spec.zero_pads = false;
            self.push_special(&mut out).and_then(|()| out.push(suffix))?;
            return spec.number(self.negative, "", "", &*out);
        }
        let number = Number { exponent: self.exponent + 2 * suffix.len() as i64, ..self.clone() };
        let is_fixed = "fF%".contains(letter);
        let number = match (letter, precision) {
            (_, Some(places)) if is_fixed => number.rescaled(-places, rules.rounding)?.0,
            (_, None) if is_fixed && number.is_zero() => Number { exponent: number.exponent.min(0), ..number },
            ('e' | 'E', Some(places)) if !number.is_zero() => number.with_len(places + 1, rules.rounding)?,
            (_, Some(len)) if number.len()? > len.max(1) => number.with_len(len.max(1), rules.rounding)?,
            _ => number,
        };
        let mut room = Room::new();
        let digits = room.decimal(number.coefficient.view())?;
        let before_point = number.exponent + digits.len() as i64;
        let point = match letter {
            'e' | 'E' if number.is_zero() => 1 - precision.unwrap_or(0),
            'e' | 'E' => 1,
            _ if is_fixed || number.is_plain(before_point) => before_point,
            _ => 1,
        };
        let whole_len = push_digits(&mut out, digits, point)?;
        out.push(if spec.alternate && out.len() == whole_len { "." } else { "" })?;
        if point != before_point || matches!(letter, 'e' | 'E') {
            out.push(format!("{}{:+}", if letter.is_uppercase() { 'E' } else { 'e' }, before_point - point))?;
        }
        out.push(suffix)?;
        spec.number(
            number.negative && !(spec.coerces_zero && number.is_zero()),
            "",
            &out[..whole_len],
            &out[whole_len..],
        )
    }
}
