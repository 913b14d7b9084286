//! From `str` to `bytes`.

use super::{BYTE_ORDER_MARK, ByteOrder, Codec, Fault, Handler, UNDEFINED, WINDOWS_1252, is_surrogate};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::{Builder, Codes, Text};

impl Codec {
    pub fn encode(self, text: &Str, errors: Option<&Str>) -> PyResult<Bytes> {
        if self.extends_ascii() && text.is_ascii() || self == Codec::Utf8 && !text.has_surrogates() {
            return Bytes::new(text.as_bytes());
        }
        let mut out = Builder::new();
        if self.has_mark() {
            self.push(&mut out, BYTE_ORDER_MARK)?;
        }
        self.encode_by(
            out,
            text,
            errors,
            |out, code| if self.has(code) { self.push(out, code).map(|()| true) } else { Ok(false) },
        )
    }

    /// Encode with `push`, which says whether the encoding has the character. Errors are in this codec's name.
    #[inline]
    pub fn encode_by(
        self,
        mut out: Builder,
        text: &Str,
        errors: Option<&Str>,
        push: impl Fn(&mut Builder, u32) -> PyResult<bool>,
    ) -> PyResult<Bytes> {
        let escapes_bytes = Handler::named(errors) == Some(Handler::SurrogateEscape) && !self.has_byte_order();
        let mut codes = text.codes();
        let mut index = 0;
        while let Some(code) = codes.next() {
            if push(&mut out, code)? {
                index += 1;
                continue;
            }
            // Of a run, those before the first that stands for no byte are no part of the fault.
            if escapes_bytes && (0xDC80..=0xDCFF).contains(&code) {
                out.push([code as u8])?;
                index += 1;
                continue;
            }
            let fault = self.fault(text, index, |code| push(&mut Builder::new(), code).unwrap_or(true));
            let (replacement, next) = fault.in_text(text, errors)?;
            let is_written = match (Str::of(&replacement), Bytes::of(&replacement).map(|bytes| bytes.items())) {
                (Some(more), _) => {
                    more.codes().try_fold(true, |all, code| Ok::<_, Error>(all && push(&mut out, code)?))?
                }
                (_, Some(bytes)) if bytes.len() % self.unit_size() == 0 => out.push(bytes).map(|()| true)?,
                _ => false,
            };
            if !is_written {
                return Err(fault.error(text.as_value()));
            }
            index = next;
            codes = Codes::of_str(&text.as_bytes()[text.offset_of(index)..]);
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

    pub fn push(self, out: &mut Builder, code: u32) -> PyResult<()> {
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

    /// The run of characters that the encoding lacks, from `start` on.
    fn fault(self, text: &Str, start: usize, has: impl Fn(u32) -> bool) -> Fault<'static> {
        let reason = match self {
            Codec::Ascii => "ordinal not in range(128)",
            Codec::Latin1 => "ordinal not in range(256)",
            Codec::TABLE => UNDEFINED,
            _ => "surrogates not allowed",
        };
        let longest = if self.has_byte_order() { 1 } else { usize::MAX };
        let later = Codes::of_str(&text.as_bytes()[text.offset_of(start + 1)..]).take(longest - 1);
        Fault { encoding: self.name(), span: start..start + 1 + later.take_while(|&code| !has(code)).count(), reason }
    }

    #[cold]
    pub fn cannot_encode(self, text: &Str, start: usize) -> Error {
        self.fault(text, start, |code| self.has(code)).error(text.as_value())
    }
}
