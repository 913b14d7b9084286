//! Fractions to text and back.

use super::ratio::Ratio;
use crate::prelude::*;
use crate::types::float::decimal::{Decimal, Digits, Parts};
use crate::types::format::Spec;
use crate::types::int::{self, split_sign, trim_space};

/// The text before and after the first of some characters.
fn cut<'a>(text: &'a [u8], marks: &[u8]) -> (&'a [u8], Option<&'a [u8]>) {
    text.iter().position(|byte| marks.contains(byte)).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

/// Digits and underscores, with no sign or space.
fn natural(text: &[u8]) -> PyResult<Option<Int>> {
    if text.iter().all(|&byte| byte.is_ascii_digit() || byte == b'_') { int::parse(text, 10) } else { Ok(None) }
}

/// Read `3/4`, `-1.5e3` and the like. `None` if the text is not valid.
pub fn parse(text: &[u8]) -> PyResult<Option<Ratio>> {
    let signed = |negative, int: Int| if negative { -&int } else { Ok(int) };
    let (negative, text) = split_sign(trim_space(text));
    if !text.first().is_some_and(|&first| first.is_ascii_digit() || first == b'.') {
        return Ok(None);
    } else if let (above, Some(below)) = cut(text, b"/") {
        let parts = natural(trim_space(above))?.zip(natural(trim_space(below))?);
        return parts.map(|(above, below)| Ratio::reduced(&signed(negative, above)?, &below)).transpose();
    }
    let (mantissa, exponent) = cut(text, b"eE");
    let ((whole, fraction), (shrinks, exponent)) = (cut(mantissa, b"."), split_sign(exponent.unwrap_or(b"0")));
    let fraction = fraction.unwrap_or_default();
    let or_zero = |text: &[u8]| if text.is_empty() && mantissa != b"." { Ok(Some(Int::ZERO)) } else { natural(text) };
    let (Some(whole), Some(tail), Some(exponent)) = (or_zero(whole)?, or_zero(fraction)?, natural(exponent)?) else {
        return Ok(None);
    };
    let places = fraction.iter().filter(|byte| byte.is_ascii_digit()).count() as i64;
    let digits = (&(&whole * &Int::power_of_ten(places.into())?)? + &tail)?;
    Ratio::from(signed(negative, digits)?).shifted(&(&signed(shrinks, exponent)? - places)?).map(Some)
}

/// The magnitude's digits, exactly.
impl Decimal for Ratio {
    fn places(&self, places: i64) -> PyResult<Digits> {
        let units = self.shifted(&places.into())?.nearest()?.abs()?;
        Ok(Digits::read(format_args!("{}e{}", units.as_value().repr()?, -places)))
    }

    fn significant(&self, count: i64) -> PyResult<Digits> {
        // The lengths of the two parts give the place of the first digit, or the one above it.
        let length = |int: &Int| PyResult::Ok(int.abs()?.as_value().repr()?.len() as i64);
        let excess = length(&self.numerator)? - length(&self.denominator)?;
        let scaled = self.shifted(&(-excess).into())?;
        self.places(count - excess - i64::from(scaled.numerator.abs()? >= scaled.denominator))
    }
}

pub fn format(ratio: &Ratio, source: &Str, value: &Value) -> PyResult<Str> {
    let invalid = || {
        let (source, class) = (source.as_value().repr()?, value.ty().name());
        raise!(VALUE_ERROR, "Invalid format specifier {source} for object of type '{class}'")
    };
    let Ok(spec) = Spec::parse(source, value) else { return invalid() };
    let is_plain =
        !spec.zero_pads && !spec.coerces_zero && spec.precision.is_none() && spec.fraction_grouping.is_none();
    // After an alignment, the width may not start with a zero.
    let after_align = source.as_bytes().rsplit(|byte| b"<>^=".contains(byte)).next().filter(|_| spec.align.is_some());
    let width = after_align.map(|rest| &rest[rest.iter().take_while(|byte| b"+- z#".contains(byte)).count()..]);
    match spec.kind {
        _ if matches!(width, Some([b'0', b'0'..=b'9', ..])) => invalid(),
        Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%') => {
            let scaled = ratio.shifted(&Int::from(if spec.kind == Some('%') { 2 } else { 0 }))?;
            Parts::of(&scaled, ratio.numerator.is_negative(), &spec, false)?.lay_out(&spec)
        }
        None if is_plain => {
            let part = |int: &Int| int::format(int, &Spec { grouping: spec.grouping, ..Spec::default() });
            let mut text = part(&ratio.numerator.abs()?)?.to_string();
            if spec.alternate || !ratio.denominator.is_one() {
                text = format!("{text}/{}", part(&ratio.denominator)?);
            }
            Spec { grouping: None, ..spec }.number(ratio.numerator.is_negative(), "", text, "")
        }
        _ => invalid(),
    }
}
