//! The format spec, `[[fill]align][sign][z][#][0][width][grouping][.precision[grouping]][type]`, and the layout
//! that it asks for.
//!
//! Not here: the digits of a number. Each type makes its own, and hands them to [`Spec::number`].

use crate::prelude::*;
use crate::types::text::{Builder, Codes};
use crate::types::unicode;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
    Center,
    /// `=`: between the sign and the digits.
    Inside,
}

#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub fill: Option<u32>,
    pub align: Option<Align>,
    /// `+`, `-` or a space.
    pub sign: Option<u8>,
    /// `z`: a negative zero loses its sign.
    pub coerces_zero: bool,
    pub alternate: bool,
    /// The width starts with a `0`, and there is no other fill.
    pub zero_pads: bool,
    pub width: usize,
    /// `,` or `_`.
    pub grouping: Option<u8>,
    pub precision: Option<usize>,
    pub fraction_grouping: Option<u8>,
    pub kind: Option<char>,
}

#[inline(always)]
fn take_one_of(text: &mut Codes, choices: &[u8]) -> Option<u8> {
    let first = text.rest().first().copied().filter(|first| choices.contains(first))?;
    text.next();
    Some(first)
}

#[inline(always)]
fn take_align(text: &mut Codes) -> Option<Align> {
    take_one_of(text, b"<>^=").map(|symbol| match symbol {
        b'<' => Align::Left,
        b'>' => Align::Right,
        b'^' => Align::Center,
        _ => Align::Inside,
    })
}

#[inline]
pub(super) fn take_number(text: &mut Codes) -> PyResult<Option<usize>> {
    let mut number: Option<isize> = None;
    while let Some(digit) = text.clone().next().and_then(unicode::decimal_value) {
        text.next();
        number = number.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add(digit.into()));
        if number.is_none() {
            raise!(VALUE_ERROR, "Too many decimal digits in format string");
        }
    }
    Ok(number.map(|number| number as usize))
}

#[inline]
fn take_grouping(text: &mut Codes) -> PyResult<Option<u8>> {
    let Some(grouping) = take_one_of(text, b",_") else { return Ok(None) };
    if take_one_of(text, if grouping == b',' { b"_" } else { b"," }).is_some() {
        raise!(VALUE_ERROR, "Cannot specify both ',' and '_'.");
    }
    Ok(Some(grouping))
}

/// A character of a spec as an error message shows it.
pub(super) fn shown(code: u32) -> String {
    if (33..127).contains(&code) { char::from(code as u8).into() } else { format!("\\x{code:x}") }
}

impl Spec {
    /// Parse the spec for `value`, which only error messages look at.
    pub fn parse(source: &Str, value: &Value) -> PyResult<Spec> {
        let text = &mut source.codes();
        let mut spec = Spec::default();
        let mut after_fill = text.clone();
        if let (Some(fill), Some(align)) = (after_fill.next(), take_align(&mut after_fill)) {
            spec.fill = Some(fill);
            spec.align = Some(align);
            *text = after_fill;
        } else {
            spec.align = take_align(text);
        }
        spec.sign = take_one_of(text, b"+- ");
        spec.coerces_zero = take_one_of(text, b"z").is_some();
        spec.alternate = take_one_of(text, b"#").is_some();
        spec.zero_pads = spec.fill.is_none() && take_one_of(text, b"0").is_some();
        spec.width = take_number(text)?.unwrap_or(0);
        spec.grouping = take_grouping(text)?;
        if take_one_of(text, b".").is_some() {
            spec.precision = take_number(text)?;
            spec.fraction_grouping = take_grouping(text)?;
            if spec.precision.is_none() && spec.fraction_grouping.is_none() {
                raise!(VALUE_ERROR, "Format specifier missing precision");
            }
        }
        spec.kind = text.next().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        if text.next().is_some() {
            raise!(VALUE_ERROR, "Invalid format specifier '{source}' for object of type '{}'", value.type_name());
        }
        match (spec.grouping, spec.fraction_grouping, spec.kind) {
            (_, _, None | Some('d' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%'))
            | (Some(b'_'), _, Some('b' | 'o' | 'x' | 'X')) => Ok(spec),
            (Some(mark), _, Some(kind)) | (_, Some(mark), Some(kind @ 'n')) => {
                raise!(VALUE_ERROR, "Cannot specify '{}' with '{}'.", char::from(mark), shown(kind.into()))
            }
            _ => Ok(spec),
        }
    }

    #[cold]
    pub fn unknown_kind(&self, value: &Value) -> Error {
        let kind = shown(self.kind.map_or(0, u32::from));
        error!(VALUE_ERROR, "Unknown format code '{kind}' for object of type '{}'", value.type_name())
    }

    fn fill(&self) -> u32 {
        self.fill.unwrap_or(if self.zero_pads { b'0' } else { b' ' }.into())
    }

    /// Lay out the pieces of `head` and `body`, which together are `len` characters. `Inside` pads between the two.
    #[inline(always)]
    fn lay_out(&self, head: &[&[u8]], body: &[&[u8]], len: usize, align: Align) -> PyResult<Str> {
        let missing = self.width.saturating_sub(len);
        let [before, inside] = match align {
            Align::Left => [0, 0],
            Align::Right => [missing, 0],
            Align::Center => [missing / 2, 0],
            Align::Inside => [0, missing],
        };
        let mut out = Builder::new();
        for (fill, pieces) in [(before, head), (inside, body), (missing - before - inside, &[])] {
            out.push_repeated(self.fill(), fill)?;
            pieces.iter().try_for_each(|piece| out.push(piece))?;
        }
        Str::from_counted(&out, len + missing)
    }

    /// Pad `text`, which is `len` characters, to the width.
    pub fn pad(&self, text: &[u8], len: usize, default: Align) -> PyResult<Str> {
        self.lay_out(&[], &[text], len, self.align.unwrap_or(default))
    }

    /// Lay out a number from its parts: a prefix such as `0x`, the digits before the point, and all that follows
    /// them. `inf` and `nan` have no digits, only a rest.
    pub fn number(
        &self,
        negative: bool,
        prefix: impl AsRef<[u8]>,
        whole: impl AsRef<[u8]>,
        rest: impl AsRef<[u8]>,
    ) -> PyResult<Str> {
        let sign = if negative { Some(b'-') } else { self.sign.filter(|&sign| sign != b'-') };
        self.signed([sign.as_slice(), prefix.as_ref()], whole.as_ref(), rest.as_ref())
    }

    fn signed(&self, head: [&[u8]; 2], whole: &[u8], rest: &[u8]) -> PyResult<Str> {
        let align = self.align.unwrap_or(if self.zero_pads { Align::Inside } else { Align::Right });
        let head_len = head[0].len() + head[1].len();
        if self.grouping.is_none() && self.fraction_grouping.is_none() {
            return self.lay_out(&head, &[whole, rest], head_len + whole.len() + Codes::of_str(rest).count(), align);
        }
        let mut body = Builder::new();
        let fraction = rest.strip_prefix(b".").unwrap_or_default();
        let fraction = &fraction[..fraction.iter().take_while(|digit| digit.is_ascii_digit()).count()];
        let fraction_marks = self.fraction_grouping.map_or(0, |_| fraction.len().saturating_sub(1) / 3);
        match self.grouping.filter(|_| !whole.is_empty()) {
            None => body.push(whole)?,
            Some(mark) => {
                // Zeros that pad a number are grouped along with its digits.
                let width = if align == Align::Inside && self.fill() == b'0'.into() { self.width } else { 0 };
                let room = width.saturating_sub(head_len + rest.len() + fraction_marks);
                self.push_grouped(&mut body, whole, mark, room)?;
            }
        }
        match self.fraction_grouping.filter(|_| !fraction.is_empty()) {
            None => body.push(rest)?,
            Some(mark) => {
                for (index, group) in fraction.chunks(3).enumerate() {
                    body.push([if index == 0 { b'.' } else { mark }])?;
                    body.push(group)?;
                }
                body.push(&rest[1 + fraction.len()..])?;
            }
        }
        self.lay_out(&head, &[&body], head_len + body.len(), align)
    }

    fn push_grouped(&self, out: &mut Builder, digits: &[u8], mark: u8, room: usize) -> PyResult<()> {
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let count = digits.len().max(room - room.saturating_sub(1) / (group + 1));
        out.reserve(count + count / group)?;
        for left in (1..=count).rev() {
            out.push([digits.len().checked_sub(left).map_or(b'0', |index| digits[index])])?;
            if left > 1 && left % group == 1 {
                out.push([mark])?;
            }
        }
        Ok(())
    }

    /// Format a string.
    pub fn text(&self, text: &Str) -> PyResult<Str> {
        let refused = match (self.grouping, self.kind, self.sign) {
            (Some(mark), None, _) => raise!(VALUE_ERROR, "Cannot specify '{}' with 's'.", char::from(mark)),
            (_, Some(kind), _) if kind != 's' => return Err(self.unknown_kind(text.as_value())),
            (_, _, Some(b' ')) => "Space",
            (_, _, Some(_)) => "Sign",
            _ if self.coerces_zero => "Negative zero coercion (z)",
            _ if self.alternate => "Alternate form (#)",
            _ if self.align == Some(Align::Inside) => "'=' alignment",
            _ => {
                let len = text.len().min(self.precision.unwrap_or(usize::MAX));
                return self.pad(&text.as_bytes()[..text.offset(len)], len, Align::Left);
            }
        };
        raise!(VALUE_ERROR, "{refused} not allowed in string format specifier")
    }
}
