//! The `%` operator of `str`, `bytes` and `bytearray`.

use super::{Align, Spec};
use crate::prelude::*;
use crate::types::bytes::{self, try_bytes_like};
use crate::types::str::StrData;
use crate::types::text::{Builder, Codes, Text};
use crate::types::tuple::TupleData;
use crate::types::{float, int};

/// The slot for `%`.
pub fn percent<T: Text>(template: &Value, operand: &Value) -> PyResult {
    let Some(template) = T::of(template) else { return Ok(Value::NOT_IMPLEMENTED) };
    // A copy, because formatting a value may change a bytearray.
    let frozen = template.frozen()?;
    let template = T::view_of(&frozen)?;
    let is_sequence = operand.cast::<TupleData>().is_some() || operand.cast::<StrData>().is_some();
    let is_mapping = operand.ty().slot(|slots| slots.get_item).is_some()
        && !is_sequence
        && (T::IS_STR || try_bytes_like(operand).is_none());
    let mut formatter = Formatter {
        template: &template,
        at: 0,
        is_str: T::IS_STR,
        arguments: operand.cast::<TupleData>().map_or(std::slice::from_ref(operand), |tuple| tuple.items()).iter(),
        mapping: is_mapping.then_some(operand),
        out: Builder::new(),
    };
    formatter.run()?;
    formatter.out.finish::<T>().map(Into::into)
}

struct Formatter<'a> {
    template: &'a [u8],
    at: usize,
    is_str: bool,
    arguments: std::slice::Iter<'a, Value>,
    mapping: Option<&'a Value>,
    out: Builder,
}

impl<'a> Formatter<'a> {
    fn run(&mut self) -> PyResult<()> {
        while let Some(literal) = self.template[self.at..].iter().position(|&byte| byte == b'%') {
            self.out.push(&self.template[self.at..][..literal])?;
            self.at += literal + 1;
            if self.take(b"%").is_some() { self.out.push("%")? } else { self.conversion()? }
        }
        if self.arguments.len() > 0 && self.mapping.is_none() {
            let flavour = if self.is_str { "string" } else { "bytes" };
            raise!(TYPE_ERROR, "not all arguments converted during {flavour} formatting");
        }
        self.out.push(&self.template[self.at..])
    }

    #[inline(always)]
    fn take(&mut self, choices: &[u8]) -> Option<u8> {
        self.template.get(self.at).copied().filter(|next| choices.contains(next)).inspect(|_| self.at += 1)
    }

    fn argument(&mut self) -> PyResult<&'a Value> {
        self.arguments.next().ok_or_else(|| error!(TYPE_ERROR, "not enough arguments for format string"))
    }

    /// Look up the key of `%(key)s`, whose opening parenthesis has been read.
    fn keyed_argument(&mut self) -> PyResult {
        let Some(mapping) = self.mapping else { raise!(TYPE_ERROR, "format requires a mapping") };
        let rest = &self.template[self.at..];
        let mut depth = 1usize;
        let len = rest.iter().position(|&byte| {
            depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
            depth == 0
        });
        let key = &rest[..len.ok_or_else(|| error!(VALUE_ERROR, "incomplete format key"))?];
        self.at = self.at + key.len() + 1;
        self.arguments = [].iter();
        mapping.get_item(&if self.is_str { Str::make(key)?.into() } else { bytes::Bytes::make(key)?.into() })
    }

    /// A width or a precision: digits, or `*` for the next argument.
    fn count(&mut self, what: &str, limit: isize) -> PyResult<isize> {
        if self.take(b"*").is_some() {
            let argument = self.argument()?;
            if Int::of(argument).is_none() {
                raise!(TYPE_ERROR, "* wants int");
            }
            return match argument.to_isize()? {
                count if count > limit => raise!(OVERFLOW_ERROR, "Python int too large to convert to C int"),
                count => Ok(count),
            };
        }
        let mut count = 0isize;
        while let Some(digit) = self.take(b"0123456789") {
            let grown = count.checked_mul(10).and_then(|tens| tens.checked_add((digit - b'0').into()));
            count = grown.filter(|&count| count <= limit).ok_or_else(|| error!(VALUE_ERROR, "{what} too big"))?;
        }
        Ok(count)
    }

    fn spec(&mut self) -> PyResult<Spec> {
        let mut spec = Spec::default();
        while let Some(flag) = self.take(b"-+ #0") {
            match flag {
                b'-' => spec.align = Some(Align::Left),
                b'#' => spec.alternate = true,
                b'0' => spec.zero_pads = true,
                sign => spec.sign = spec.sign.max(Some(sign)), // A plus outranks a space.
            }
        }
        let width = self.count("width", isize::MAX)?;
        if width < 0 {
            spec.align = Some(Align::Left);
        }
        spec.width = width.unsigned_abs();
        spec.zero_pads &= spec.align.is_none();
        if self.take(b".").is_some() {
            let name = if self.is_str { "precision" } else { "prec" };
            spec.precision = Some(self.count(name, i32::MAX as isize)?.max(0) as usize);
        }
        self.take(b"hlL");
        Ok(spec)
    }

    fn conversion(&mut self) -> PyResult<()> {
        let keyed = self.take(b"(").map(|_| self.keyed_argument()).transpose()?;
        let is_bare = self.template.get(self.at).is_some_and(|next| b"sdr".contains(next));
        let mut spec = if is_bare { Spec::default() } else { self.spec()? };
        let Some(&kind) = self.template.get(self.at) else { raise!(VALUE_ERROR, "incomplete format") };
        let value = keyed.as_ref().map_or_else(|| self.argument(), Ok)?;
        spec.kind = Some(kind.into());
        self.at += 1;
        match kind {
            b'd' if is_bare && let Some(number) = value.as_pooled() => {
                self.out.push(itoa::Buffer::new().format(number))
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => self.out.push(integer(value, spec, kind)?.as_bytes()),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                let number = value.to_f64().map_err(|error| match self.is_str {
                    true => error,
                    false => error!(TYPE_ERROR, "float argument required, not {}", value.type_name()),
                })?;
                self.out.push(float::format(number, &spec)?.as_bytes())
            }
            b'c' => {
                let item = if self.is_str { character(value)? } else { byte(value)? };
                self.padded(&item, Spec { precision: None, ..spec })
            }
            b's' if self.is_str => self.padded(value.str()?.as_bytes(), spec),
            b'r' if self.is_str => self.padded(value.repr()?.as_bytes(), spec),
            b'r' | b'a' => self.padded(crate::types::str::ascii(value)?.as_bytes(), spec),
            b's' | b'b' if !self.is_str => {
                let converted = bytes::call_dunder_bytes(value)?.map(Value::from);
                let Some(view) = try_bytes_like(converted.as_ref().unwrap_or(value)) else {
                    let wanted = "a bytes-like object, or an object that implements __bytes__";
                    raise!(TYPE_ERROR, "%b requires {wanted}, not '{}'", value.type_name())
                };
                self.padded(&view, spec)
            }
            _ => {
                let (before, after) = self.template.split_at(self.at - 1);
                let index = Codes::new(before, self.is_str).count();
                let code = Codes::new(after, self.is_str).next();
                let code = code.unwrap_or_default();
                let shown = if (31..127).contains(&code) { char::from(kind) } else { '?' };
                raise!(VALUE_ERROR, "unsupported format character '{shown}' (0x{code:x}) at index {index}")
            }
        }
    }

    fn padded(&mut self, text: &[u8], spec: Spec) -> PyResult<()> {
        if spec.width == 0 && spec.precision.is_none() {
            return self.out.push(text);
        }
        let mut codes = Codes::new(text, self.is_str);
        let missing = spec.width.saturating_sub(codes.by_ref().take(spec.precision.unwrap_or(usize::MAX)).count());
        let before = if spec.align.is_none() { missing } else { 0 };
        self.out.push_repeated(b' '.into(), before)?;
        self.out.push(&text[..text.len() - codes.rest().len()])?;
        self.out.push_repeated(b' '.into(), missing - before)
    }
}

fn integer(value: &Value, spec: Spec, kind: u8) -> PyResult<Str> {
    let is_decimal = b"diu".contains(&kind);
    let number = match value.ty().slot(|slots| slots.int) {
        Some(truncate) if is_decimal && Int::of(value).is_none() => truncate(value).and_then(|int| int.to_index()),
        _ => value.to_index(),
    };
    let number = number.map_err(|error| {
        let kind = char::from(kind);
        let wanted = if is_decimal { "a real number" } else { "an integer" };
        let refusal = || error!(TYPE_ERROR, "%{kind} format: {wanted} is required, not {}", value.type_name());
        if error.is(&exc::TYPE_ERROR) { refusal() } else { error }
    })?;
    let kind = spec.kind.filter(|_| !is_decimal);
    let Some(precision) = spec.precision else { return int::format(&number, &Spec { kind, ..spec }) };
    // The precision is a least number of digits, which the format spec has no way to say.
    let width = precision + usize::from(number.is_negative());
    let digits = int::format(&number, &Spec { kind, width, zero_pads: true, ..Spec::default() })?;
    let prefix = kind.filter(|_| spec.alternate).map(|kind| format!("0{kind}")).unwrap_or_default();
    spec.number(number.is_negative(), prefix, &digits.as_bytes()[width - precision..], "")
}

fn character(value: &Value) -> PyResult<Builder> {
    const WANTED: &str = "%c requires an int or a unicode character";
    let mut out = Builder::new();
    match value.cast::<StrData>() {
        Some(text) if text.len() == 1 => out.push(text.as_bytes())?,
        Some(text) => raise!(TYPE_ERROR, "{WANTED}, not a string of length {}", text.len()),
        None if !value.has_index() => raise!(TYPE_ERROR, "{WANTED}, not {}", value.type_name()),
        None => match value.to_isize_clamped()? {
            code @ 0..0x110000 => out.push_code(code as u32)?,
            _ => raise!(OVERFLOW_ERROR, "%c arg not in range(0x110000)"),
        },
    }
    Ok(out)
}

fn byte(value: &Value) -> PyResult<Builder> {
    const WANTED: &str = "%c requires an integer in range(256) or a single byte";
    let mut out = Builder::new();
    match try_bytes_like(value) {
        Some(view) if view.len() == 1 => out.push(&*view)?,
        Some(view) => raise!(TYPE_ERROR, "{WANTED}, not a {} object of length {}", value.type_name(), view.len()),
        None if !value.has_index() => raise!(TYPE_ERROR, "{WANTED}, not {}", value.type_name()),
        None => match u8::try_from(value.to_isize_clamped()?) {
            Ok(byte) => out.push([byte])?,
            Err(_) => raise!(OVERFLOW_ERROR, "%c arg not in range(256)"),
        },
    }
    Ok(out)
}
