//! From `bytes` to `str`.

use super::{BYTE_ORDER_MARK, ByteOrder, Codec, Fault, UNDEFINED, WINDOWS_1252};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::{Builder, Codes, Text};

/// The first character of some bytes and its size, or the size of what is wrong there and why.
type Read = (Result<u32, &'static str>, usize);

/// What a decoder made of the first of the bytes that are left.
pub enum Step {
    /// It has appended the text for this many.
    Took(usize),
    /// Why this many encode nothing.
    Wrong(&'static str, usize),
    /// It must see more of them to tell.
    Incomplete,
}

/// Decode from `start` on, step by step. It gives the text, and how far it got.
#[inline]
pub fn decode_by(
    encoding: &str,
    bytes: &[u8],
    start: usize,
    errors: Option<&Str>,
    mut step: impl FnMut(&[u8], &mut Builder) -> PyResult<Step>,
) -> PyResult<(Str, usize)> {
    let mut out = Builder::new();
    let mut at = start;
    let mut copy: Option<Value> = None;
    loop {
        let current = copy.clone();
        let bytes = current.as_ref().and_then(Bytes::of).map_or(bytes, |copy| copy.items());
        let (reason, size) = loop {
            match if at < bytes.len() { step(&bytes[at..], &mut out)? } else { Step::Incomplete } {
                Step::Took(size) => at += size,
                Step::Wrong(reason, size) => break (reason, size),
                Step::Incomplete => return Ok((out.finish()?, at)),
            }
        };
        at = Fault { encoding, span: at..at + size, reason }.in_bytes(bytes, &mut copy, errors, &mut out)?;
    }
}

impl Codec {
    pub fn decode(self, bytes: &[u8], errors: Option<&Str>) -> PyResult<Str> {
        self.decode_some(bytes, errors, true).map(|(text, _)| text)
    }

    /// The text, and how many bytes it took: all, unless more may follow and they end within a character.
    pub fn decode_some(self, bytes: &[u8], errors: Option<&Str>, is_final: bool) -> PyResult<(Str, usize)> {
        if self.extends_ascii() && bytes.is_ascii() {
            return Ok((Str::from_ascii(bytes)?, bytes.len()));
        }
        let (codec, start) = self.after_mark(bytes);
        let valid_len = (codec == Codec::Utf8).then(|| match str::from_utf8(bytes) {
            Ok(_) => Some(bytes.len()),
            Err(error) => (!is_final && error.error_len().is_none()).then(|| error.valid_up_to()),
        });
        if let Some(len) = valid_len.flatten() {
            return Ok((Str::from_encoded(&bytes[start..len])?, len));
        }
        decode_by(codec.name(), bytes, start, errors, |rest, out| {
            Ok(match (codec, rest) {
                (Codec::UnicodeEscape, [b'\\', b'\n', ..]) => Step::Took(2),
                (Codec::RawUnicodeEscape, [b'\\', b'\\', ..]) => out.push(br"\\").map(|()| Step::Took(2))?,
                // The second may yet be a surrogate, which a handler can let pass.
                (Codec::RawUnicodeEscape, [b'\\']) | (Codec::Utf8, [0xED, 0xA0..0xC0]) if !is_final => Step::Incomplete,
                _ => match codec.read(rest) {
                    (Ok(code), size) => out.push_code(code).map(|()| Step::Took(size))?,
                    (Err(reason), size) if !is_final && size == rest.len() && is_about_end(reason) => Step::Incomplete,
                    (Err(reason), size) => Step::Wrong(reason, size),
                },
            })
        })
    }

    /// The codec that a byte order mark chooses for the rest of `bytes`, and the size of that mark.
    pub fn after_mark(self, bytes: &[u8]) -> (Codec, usize) {
        if !self.has_mark() {
            return (self, 0);
        }
        let choices = [ByteOrder::Little, ByteOrder::Big].map(|order| self.unmarked(order));
        let marked = choices.into_iter().filter(|_| !bytes.is_empty()).find_map(|codec| match codec.read(bytes) {
            (Ok(BYTE_ORDER_MARK), size) => Some((codec, size)),
            _ => None,
        });
        marked.unwrap_or((choices[0], 0))
    }

    /// The first code unit of UTF-16 or UTF-32.
    pub(super) fn unit(self, bytes: &[u8]) -> Option<u32> {
        Some(match self {
            Codec::Utf16(ByteOrder::Big) => u16::from_be_bytes(*bytes.first_chunk()?).into(),
            Codec::Utf16(_) => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            Codec::Utf32(ByteOrder::Big) => u32::from_be_bytes(*bytes.first_chunk()?),
            _ => u32::from_le_bytes(*bytes.first_chunk()?),
        })
    }

    pub fn read(self, bytes: &[u8]) -> Read {
        match (self, bytes[0]) {
            (Codec::Utf8 | Codec::Utf8Sig, 0x80..) => read_utf8(bytes),
            (Codec::Ascii, 0x80..) => (Err("ordinal not in range(128)"), 1),
            (Codec::Windows1252, byte @ 0x80..0xA0) => match WINDOWS_1252[usize::from(byte - 0x80)] {
                0 => (Err(UNDEFINED), 1),
                code => (Ok(code.into()), 1),
            },
            (Codec::Utf16(_), _) => match (self.unit(bytes), bytes.get(2..).and_then(|rest| self.unit(rest))) {
                (None, _) => (Err("truncated data"), 1),
                (Some(high @ 0xD800..0xDC00), Some(low @ 0xDC00..0xE000)) => {
                    (Ok(0x10000 + ((high & 0x3FF) << 10 | low & 0x3FF)), 4)
                }
                (Some(0xD800..0xDC00), None) => (Err("unexpected end of data"), bytes.len()),
                (Some(0xD800..0xDC00), _) => (Err("illegal UTF-16 surrogate"), 2),
                (Some(0xDC00..0xE000), _) => (Err("illegal encoding"), 2),
                (Some(code), _) => (Ok(code), 2),
            },
            (Codec::Utf32(_), _) => match self.unit(bytes) {
                None => (Err("truncated data"), bytes.len()),
                Some(0xD800..0xE000) => (Err("code point in surrogate code point range(0xd800, 0xe000)"), 4),
                Some(0x110000..) => (Err("code point not in range(0x110000)"), 4),
                Some(code) => (Ok(code), 4),
            },
            (Codec::UnicodeEscape, b'\\') => read_escape(bytes),
            (Codec::RawUnicodeEscape, _) if matches!(bytes, [b'\\', b'u' | b'U', ..]) => read_escape(bytes),
            (_, byte) => (Ok(byte.into()), 1),
        }
    }
}

/// Whether more bytes might have put right what was wrong.
fn is_about_end(reason: &str) -> bool {
    ["unexpected end", "truncated", "\\ at end", "malformed"].iter().any(|start| reason.starts_with(start))
}

fn read_utf8(bytes: &[u8]) -> Read {
    let character = &bytes[..bytes.len().min(bytes[0].leading_ones() as usize)];
    match str::from_utf8(character).map_err(|error| error.error_len()) {
        Ok(_) => (Codes::of_str(character).next().ok_or(""), character.len()),
        Err(None) => (Err("unexpected end of data"), character.len()),
        Err(Some(size)) if (0xC2..0xF5).contains(&bytes[0]) => (Err("invalid continuation byte"), size),
        Err(Some(size)) => (Err("invalid start byte"), size),
    }
}

fn read_escape(bytes: &[u8]) -> Read {
    // The value and the end of up to `most` digits that start at `start`.
    let number = |start: usize, radix, most| {
        let digits = bytes[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0, start), |(code, end), digit| (code * radix + digit, end + 1))
    };
    let hex = |count, truncated| match number(2, 16, count) {
        (_, end) if end < 2 + count => (Err(truncated), end),
        (code, end) => (if code < 0x110000 { Ok(code) } else { Err("illegal Unicode character") }, end),
    };
    match bytes.get(1) {
        None => (Err("\\ at end of string"), 1),
        Some(b'x') => hex(2, "truncated \\xXX escape"),
        Some(b'u') => hex(4, "truncated \\uXXXX escape"),
        Some(b'U') => hex(8, "truncated \\UXXXXXXXX escape"),
        Some(b'0'..=b'7') => {
            let (code, end) = number(1, 8, 3);
            (Ok(code), end)
        }
        Some(b'N') => match memchr::memchr(b'}', bytes).filter(|_| bytes[2..].starts_with(b"{")) {
            Some(end) => {
                let named = str::from_utf8(&bytes[3..end]).ok().and_then(unicode_names2::character);
                (named.map(u32::from).ok_or("unknown Unicode character name"), end + 1)
            }
            None => (Err("malformed \\N character escape"), if bytes[2..].starts_with(b"{") { bytes.len() } else { 2 }),
        },
        Some(&same @ (b'\\' | b'\'' | b'"')) => (Ok(same.into()), 2),
        Some(letter) => match b"abtnvfr".iter().position(|other| other == letter) {
            Some(index) => (Ok(7 + index as u32), 2),
            None => (Ok(b'\\'.into()), 1),
        },
    }
}
