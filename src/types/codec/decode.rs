//! From `bytes` to `str`.

use super::{BYTE_ORDER_MARK, ByteOrder, Codec, WINDOWS_1252, handler_name, is_surrogate, unknown_handler};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::{Builder, Codes};

/// The first character of some bytes and its size, or the size of what is wrong there and why.
type Read = (Result<u32, &'static str>, usize);

impl Codec {
    pub fn decode(self, bytes: &[u8], errors: Option<&Str>) -> PyResult<Str> {
        if self.extends_ascii() && bytes.is_ascii() {
            return Str::from_ascii(bytes);
        }
        if self == Codec::Utf8 && str::from_utf8(bytes).is_ok() {
            return Str::from_encoded(bytes);
        }
        let ((codec, mut at), mut out) = (self.after_mark(bytes), Builder::new());
        while at < bytes.len() {
            if codec == Codec::UnicodeEscape && bytes[at..].starts_with(b"\\\n") {
                at += 2;
                continue;
            }
            if codec == Codec::RawUnicodeEscape && bytes[at..].starts_with(br"\\") {
                out.push(br"\\")?;
                at += 2;
                continue;
            }
            at += match codec.read(&bytes[at..]) {
                (Ok(code), size) => out.push_code(code).map(|()| size)?,
                (Err(reason), size) => match codec.recover(&mut out, &bytes[at..], size, handler_name(errors))? {
                    Some(size) => size,
                    None => {
                        let object = Bytes::new(bytes)?.into();
                        let args = [codec.name().into(), object, at.into(), (at + size).into(), reason.into()];
                        return Err(Error::with_args(&exc::UNICODE_DECODE_ERROR, &args));
                    }
                },
            };
        }
        out.finish()
    }

    /// The codec that a byte order mark chooses for the rest of `bytes`, and the size of that mark.
    pub fn after_mark(self, bytes: &[u8]) -> (Codec, usize) {
        let choices = match self {
            Codec::Utf8Sig => [Codec::Utf8; 2],
            Codec::Utf16(ByteOrder::Marked) => [ByteOrder::Little, ByteOrder::Big].map(Codec::Utf16),
            Codec::Utf32(ByteOrder::Marked) => [ByteOrder::Little, ByteOrder::Big].map(Codec::Utf32),
            _ => return (self, 0),
        };
        let marked = choices.into_iter().filter(|_| !bytes.is_empty()).find_map(|codec| match codec.read(bytes) {
            (Ok(BYTE_ORDER_MARK), size) => Some((codec, size)),
            _ => None,
        });
        marked.unwrap_or((choices[0], 0))
    }

    /// The first code unit of UTF-16 or UTF-32.
    fn unit(self, bytes: &[u8]) -> Option<u32> {
        Some(match self {
            Codec::Utf16(ByteOrder::Big) => u16::from_be_bytes(*bytes.first_chunk()?).into(),
            Codec::Utf16(_) => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            Codec::Utf32(ByteOrder::Big) => u32::from_be_bytes(*bytes.first_chunk()?),
            _ => u32::from_le_bytes(*bytes.first_chunk()?),
        })
    }

    fn read(self, bytes: &[u8]) -> Read {
        match (self, bytes[0]) {
            (Codec::Utf8 | Codec::Utf8Sig, 0x80..) => read_utf8(bytes),
            (Codec::Ascii, 0x80..) => (Err("ordinal not in range(128)"), 1),
            (Codec::Windows1252, byte @ 0x80..0xA0) => match WINDOWS_1252[usize::from(byte - 0x80)] {
                0 => (Err("character maps to <undefined>"), 1),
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

    /// Let an error handler deal with the first `size` bytes. It gives how many it used, or declines.
    fn recover(self, out: &mut Builder, bytes: &[u8], size: usize, handler: &[u8]) -> PyResult<Option<usize>> {
        let mut faulty = bytes[..size].iter().map(|&byte| u32::from(byte));
        match handler {
            b"ignore" => {}
            b"replace" => out.push("\u{FFFD}")?,
            b"backslashreplace" => faulty.try_for_each(|byte| out.push_escaped(byte))?,
            b"surrogateescape" if faulty.clone().all(|byte| byte >= 0x80) => {
                faulty.try_for_each(|byte| out.push_code(0xDC00 + byte))?;
            }
            b"surrogatepass" => {
                let (code, size) = match (self, bytes) {
                    (Codec::Utf8, [0xED, 0xA0..0xC0, 0x80..0xC0, ..]) => (Codes::of_str(bytes).next(), 3),
                    (Codec::Utf16(_), _) => (self.unit(bytes), 2),
                    (Codec::Utf32(_), _) => (self.unit(bytes), 4),
                    _ => (None, 0),
                };
                return code
                    .filter(|&code| is_surrogate(code))
                    .map(|code| out.push_code(code).map(|()| size))
                    .transpose();
            }
            b"strict" | b"surrogateescape" => return Ok(None),
            _ => return Err(unknown_handler(handler)),
        }
        Ok(Some(size))
    }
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
            None => (Err("malformed \\N character escape"), 2),
        },
        Some(&same @ (b'\\' | b'\'' | b'"')) => (Ok(same.into()), 2),
        Some(letter) => match b"abtnvfr".iter().position(|other| other == letter) {
            Some(index) => (Ok(7 + index as u32), 2),
            None => (Ok(b'\\'.into()), 1),
        },
    }
}
