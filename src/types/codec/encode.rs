//! From `str` to `bytes`.

use super::{BYTE_ORDER_MARK, ByteOrder, Codec, WINDOWS_1252, handler_name, is_surrogate, unknown_handler};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::Builder;

impl Codec {
    pub fn encode(self, text: &Str, errors: Option<&Str>) -> PyResult<Bytes> {
        if self.extends_ascii() && text.is_ascii() || self == Codec::Utf8 && !text.has_surrogates() {
            return Bytes::new(text.as_bytes());
        }
        let mut out = Builder::new();
        if matches!(self, Codec::Utf8Sig | Codec::Utf16(ByteOrder::Marked) | Codec::Utf32(ByteOrder::Marked)) {
            self.push(&mut out, BYTE_ORDER_MARK)?;
        }
        for (index, code) in text.codes().enumerate() {
            if self.has(code) {
                self.push(&mut out, code)?;
            } else if !self.substitute(&mut out, code, handler_name(errors))? {
                return Err(self.cannot_encode(text, index));
            }
        }
        out.finish()
    }

    fn has(self, code: u32) -> bool {
        match self {
            Codec::UnicodeEscape | Codec::RawUnicodeEscape => true,
            _ if self.is_utf() => !is_surrogate(code),
            _ => self.byte_for(code).is_some(),
        }
    }

    fn byte_for(self, code: u32) -> Option<u8> {
        match (self, code) {
            (Codec::Ascii, 0x80..) => None,
            (Codec::Windows1252, 0x80..0xA0 | 0x100..) => {
                WINDOWS_1252.iter().position(|&other| u32::from(other) == code).map(|index| 0x80 + index as u8)
            }
            _ => code.try_into().ok(),
        }
    }

    fn push(self, out: &mut Builder, code: u32) -> PyResult<()> {
        match self {
            Codec::Utf8 | Codec::Utf8Sig => out.push_code(code),
            Codec::Utf16(_) if code > 0xFFFF => {
                self.push(out, 0xD800 | (code - 0x10000) >> 10)?;
                self.push(out, 0xDC00 | code & 0x3FF)
            }
            Codec::Utf16(ByteOrder::Big) => out.push((code as u16).to_be_bytes()),
            Codec::Utf16(_) => out.push((code as u16).to_le_bytes()),
            Codec::Utf32(ByteOrder::Big) => out.push(code.to_be_bytes()),
            Codec::Utf32(_) => out.push(code.to_le_bytes()),
            Codec::UnicodeEscape => match u8::try_from(code) {
                Ok(quote @ (b'"' | b'\'')) => out.push([quote]),
                Ok(byte) => byte.escape_ascii().try_for_each(|byte| out.push([byte])),
                Err(_) => out.push_escaped(code),
            },
            Codec::RawUnicodeEscape if code > 0xFF => out.push_escaped(code),
            _ => out.push(self.byte_for(code).as_slice()),
        }
    }

    /// Let an error handler deal with a character that the encoding lacks. False if it declines.
    fn substitute(self, out: &mut Builder, code: u32, handler: &[u8]) -> PyResult<bool> {
        let (mut text, is_bytewise) = (Builder::new(), !matches!(self, Codec::Utf16(_) | Codec::Utf32(_)));
        match handler {
            b"ignore" => {}
            b"replace" => text.push("?")?,
            b"xmlcharrefreplace" => text.push(format!("&#{code};"))?,
            b"backslashreplace" => text.push_escaped(code)?,
            b"namereplace" => match char::from_u32(code).and_then(unicode_names2::name) {
                Some(name) => text.push(format!("\\N{{{name}}}"))?,
                None => text.push_escaped(code)?,
            },
            b"surrogateescape" if is_bytewise && (0xDC80..=0xDCFF).contains(&code) => out.push([code as u8])?,
            b"surrogatepass" if self.is_utf() => self.push(out, code)?,
            b"strict" | b"surrogateescape" | b"surrogatepass" => return Ok(false),
            _ => return Err(unknown_handler(handler)),
        }
        text.iter().try_for_each(|&byte| self.push(out, byte.into())).map(|()| true)
    }

    /// The error for the run of characters that the encoding lacks, from `start` on.
    #[cold]
    pub fn cannot_encode(self, text: &Str, start: usize) -> Error {
        let (longest, reason) = match self {
            Codec::Ascii => (usize::MAX, "ordinal not in range(128)"),
            Codec::Latin1 => (usize::MAX, "ordinal not in range(256)"),
            Codec::Windows1252 => (usize::MAX, "character maps to <undefined>"),
            Codec::Utf16(_) | Codec::Utf32(_) => (1, "surrogates not allowed"),
            _ => (usize::MAX, "surrogates not allowed"),
        };
        let end = start + text.codes().skip(start).take(longest).take_while(|&code| !self.has(code)).count();
        let args = [self.name().into(), text.into(), start.into(), end.into(), reason.into()];
        Error::with_args(&exc::UNICODE_ENCODE_ERROR, &args)
    }
}
