//! The backslash escapes of a bytes literal, which old pickles use.

use crate::prelude::*;
use crate::types::bytes::{Bytes, bytes_like};
use crate::types::text::{Builder, Text};

/// The value of up to `most` digits at the start of a text, and how many there are.
fn leading_number(text: &[u8], radix: u32, most: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    digits.fold((0, 0), |(number, len), digit| (number.wrapping_mul(radix as u8) | digit as u8, len + 1))
}

pub fn unescaped(text: &[u8], errors: Option<&Str>) -> PyResult<Bytes> {
    let (mut out, mut rest) = (Builder::new(), text);
    while let Some(at) = memchr::memchr(b'\\', rest) {
        out.push(&rest[..at])?;
        rest = &rest[at + 1..];
        let (byte, len) = match *rest {
            [] => raise!(VALUE_ERROR, "Trailing \\ in string"),
            [b'\n', ..] => (None, 1),
            [b'0'..=b'7', ..] => {
                let (byte, len) = leading_number(rest, 8, 3);
                (Some(byte), len)
            }
            [b'x', ..] => match (leading_number(&rest[1..], 16, 2), errors.map(Str::as_bytes)) {
                ((byte, 2), _) => (Some(byte), 3),
                ((_, len), Some(b"replace")) => (Some(b'?'), 1 + len),
                ((_, len), Some(b"ignore")) => (None, 1 + len),
                _ => raise!(VALUE_ERROR, "invalid \\x escape at position {}", text.len() - rest.len() - 1),
            },
            [letter, ..] => match memchr::memchr(letter, b"\\'\"abfnrtv") {
                Some(index) => (Some(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[index]), 1),
                None => (Some(b'\\'), 0),
            },
        };
        out.push(byte.as_slice())?;
        rest = &rest[len..];
    }
    out.push(rest).and_then(|()| out.finish())
}

functions! { pub static FUNCTIONS;
    /// The bytes that the inside of a literal stands for, and its length.
    fn escape_decode(data: &Value, errors: Option<&Str> = None, /) -> (Bytes, usize) {
        let text = Str::try_view_of(data).map_or_else(|| bytes_like(data), Ok)?;
        Ok((unescaped(&text, errors)?, text.len()))
    }
    /// The inside of a literal in single quotes, and the length of the bytes.
    fn escape_encode(data: &Bytes, _errors: Option<&Str> = None, /) -> (Bytes, usize) {
        let mut out = Builder::new();
        data.items().escape_ascii().try_for_each(|byte| out.push([byte]))?;
        Ok((Bytes::new(String::from_utf8_lossy(&out).replace("\\\"", "\"").as_bytes())?, data.items().len()))
    }
}
