//! Numbers from other values, and back.

use super::context::Context;
use super::number::{Kind, Number};
use super::rounding::condition::*;
use super::rounding::{LIMIT, Operation, Rounding, Rules};
use super::{digits, glue, text};
use crate::prelude::*;
use crate::types::complex::Complex;
use crate::types::int::{IntView, Room, with_ascii};
use crate::types::list::LIST;
use crate::types::text::Text;
use crate::types::tuple::TUPLE;

/// A `Decimal` or an int, which are what arithmetic takes.
#[inline]
pub fn operand(value: &Value) -> PyResult<Option<Number>> {
    match value.cast::<Number>() {
        Some(number) => Ok(Some(Number::clone(number))),
        None => IntView::of(value).map(Number::from_int).transpose(),
    }
}

fn unsupported(value: &Value) -> Error {
    error!(TYPE_ERROR, "conversion from {} to Decimal is not supported", value.type_name())
}

impl FromArg<'_> for Number {
    #[inline]
    fn from_arg(value: &Value) -> PyResult<Option<Number>> {
        operand(value)?.map(Some).ok_or_else(|| unsupported(value))
    }
}

/// An int or a float, exactly.
pub fn from_real(value: &Value) -> PyResult<Number> {
    match (IntView::of(value), value.as_f64()) {
        (Some(int), _) => Number::from_int(int),
        (_, Some(float)) => Number::from_f64(float),
        _ => raise!(TYPE_ERROR, "argument must be int or float"),
    }
}

fn is_sequence(value: &Value) -> bool {
    value.is_a(&TUPLE) || value.is_a(&LIST)
}

fn from_parts(parts: &Value) -> PyResult<Number> {
    let [sign, row, exponent] = &parts.to_buffer()?[..] else {
        raise!(VALUE_ERROR, "argument must be a sequence of length 3")
    };
    let Some(sign @ (0 | 1)) = IntView::of(sign).and_then(IntView::to_i64) else {
        raise!(VALUE_ERROR, "sign must be an integer with the value 0 or 1")
    };
    let (kind, exponent) = match (Str::of(exponent).map(Str::as_bytes), IntView::of(exponent)) {
        (Some(b"F"), _) => return Ok(Number::infinity(sign == 1)),
        (Some(b"n"), _) => (Kind::Quiet, 0),
        (Some(b"N"), _) => (Kind::Signalling, 0),
        (Some(_), _) => raise!(VALUE_ERROR, "string argument in the third position must be 'F', 'n' or 'N'"),
        (_, Some(_)) => (Kind::Finite, (exponent.to_isize()? as i64).clamp(-3 * LIMIT, 3 * LIMIT)),
        _ => raise!(VALUE_ERROR, "exponent must be an integer"),
    };
    let not_digits = || error!(VALUE_ERROR, "coefficient must be a tuple of digits");
    let digit =
        |digit: &Value| IntView::of(digit)?.to_i64().filter(|digit| (0..10).contains(digit)).map(|it| b'0' + it as u8);
    let row = Some(row).filter(|row| is_sequence(row)).ok_or_else(not_digits)?.to_buffer()?;
    let row: Vec<u8> = row.iter().map(digit).collect::<Option<_>>().ok_or_else(not_digits)?;
    Ok(Number { coefficient: digits::parse(&row)?, exponent, negative: sign == 1, kind })
}

impl Operation {
    /// Any value that a number can be made from, not yet rounded. Text that `is_loose` may have spaces and underscores.
    pub fn convert(&self, value: &Value, is_loose: bool) -> PyResult<Number> {
        if Str::of(value).is_some() {
            let parsed = with_ascii(value, |given| {
                let is_space = |byte: &u8| crate::types::unicode::is_space((*byte).into());
                if !is_loose || !given.iter().any(|byte| *byte == b'_' || is_space(byte)) {
                    return text::parse(given);
                }
                let start = given.iter().position(|byte| !is_space(byte)).unwrap_or(0);
                let end = given.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1);
                text::parse(&given[start..end].iter().copied().filter(|&byte| byte != b'_').collect::<Vec<_>>())
            });
            parsed?.flatten().map_or_else(|| self.fail(CONVERSION_SYNTAX), Ok)
        } else if let Some(float) = value.as_f64() {
            self.meet(FLOAT_OPERATION);
            Number::from_f64(float)
        } else if is_sequence(value) {
            from_parts(value)
        } else {
            operand(value)?.ok_or_else(|| unsupported(value))
        }
    }

    /// What `Decimal(value)` is.
    pub fn exactly(&self, value: &Value) -> PyResult<Number> {
        let widest = Operation::under(Rules::WIDEST);
        let number = widest.fit(self.convert(value, true)?)?;
        if widest.conditions.get() & (ROUNDED | CLAMPED) != 0 { self.invalid() } else { Ok(number) }
    }

    /// What `Context.create_decimal(value)` is.
    pub fn create(&self, value: &Value) -> PyResult<Number> {
        let number = self.convert(value, false)?;
        let room = self.precision - i64::from(self.clamps);
        let has_long_payload = number.is_nan() && !number.coefficient.is_zero() && number.len()? > room;
        if has_long_payload { self.fail(CONVERSION_SYNTAX) } else { self.fit(number) }
    }
}

impl Number {
    fn expect_finite(&self, target: &str) -> PyResult<()> {
        match self.kind {
            Kind::Finite => Ok(()),
            Kind::Infinite => raise!(OVERFLOW_ERROR, "cannot convert Infinity to {target}"),
            _ => raise!(VALUE_ERROR, "cannot convert NaN to {target}"),
        }
    }

    pub fn to_int(&self, rounding: Rounding) -> PyResult<Int> {
        self.expect_finite("integer")?;
        self.signed(self.rescaled(0, rounding)?.0.coefficient)
    }

    pub fn to_f64(&self) -> PyResult<f64> {
        let magnitude = match self.kind {
            Kind::Signalling => raise!(VALUE_ERROR, "cannot convert signaling NaN to float"),
            Kind::Quiet => f64::NAN,
            _ => self.to_text(true, false)?.to_str()?.parse().unwrap_or(f64::NAN),
        };
        Ok(magnitude.copysign(if self.negative { -1.0 } else { 1.0 }))
    }

    pub fn to_ratio(&self) -> PyResult<(Int, Int)> {
        self.expect_finite("integer ratio")?;
        let exponent = if self.is_zero() { 0 } else { self.exponent.min(0) };
        let (numerator, denominator) = (self.aligned(exponent)?, digits::power_of_ten(-exponent)?);
        let common = numerator.gcd(&denominator)?;
        Ok((self.signed((&numerator / &common)?)?, (&denominator / &common)?))
    }

    pub fn to_parts(&self) -> PyResult {
        let mut room = Room::new();
        let row =
            if self.is_nan() && self.coefficient.is_zero() { &[] } else { room.decimal(self.coefficient.view())? };
        let row = Tuple::collect(row.iter().map(|digit| u32::from(digit - b'0').into()))?;
        let exponent =
            if self.is_finite() { self.exponent.into() } else { ["F", "N", "n"][self.kind as usize - 1].into() };
        glue(name!("DecimalTuple"))?.call(&[u32::from(self.negative).into(), row.into(), exponent])
    }
}

/// Two numbers that compare as `this` and any other kind of number do.
pub fn comparands(this: &Number, other: &Value, op: Comparison) -> PyResult<Option<(Number, Number)>> {
    if let Some(other) = operand(other)? {
        return Ok(Some((this.clone(), other)));
    }
    let real_part =
        other.cast::<Complex>().filter(|complex| op.is_equality() && complex.im == 0.0).map(|complex| complex.re);
    if let Some(float) = other.as_f64().or(real_part) {
        let context = Context::current()?;
        context.flags.update(|flags| flags | FLOAT_OPERATION);
        context.report(if op.is_equality() { 0 } else { FLOAT_OPERATION })?;
        return Ok(Some((this.clone(), Number::from_f64(float)?)));
    } else if !crate::types::class::is_instance(other, &glue(name!("_Rational"))?)? {
        return Ok(None);
    }
    let part = |name| other.get_attr(name)?.to_index()?.exact();
    let scaled = Number { coefficient: (&this.coefficient * &part(name!("denominator"))?.abs()?)?, ..this.clone() };
    Ok(Some((scaled, Number::from_int(part(name!("numerator"))?.view())?)))
}
