//! Encodings: between `str` and `bytes`.

mod decode;
mod encode;

use crate::prelude::*;
use crate::types::bytes::Bytes;

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    /// A byte order mark is written, and obeyed if one is read. Otherwise it is little-endian.
    Marked,
    Little,
    Big,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    Utf8,
    /// UTF-8 that starts with a byte order mark.
    Utf8Sig,
    Ascii,
    Latin1,
    Windows1252,
    Utf16(ByteOrder),
    Utf32(ByteOrder),
    UnicodeEscape,
    /// Latin-1, with `\u` and `\U` escapes for the rest.
    RawUnicodeEscape,
}

/// What Windows-1252 has from 0x80 to 0x9F, with zero for nothing. The rest of it is Latin-1.
const WINDOWS_1252: [u16; 32] = [
    0x20AC, 0, 0x201A, 0x192, 0x201E, 0x2026, 0x2020, 0x2021, 0x2C6, 0x2030, 0x160, 0x2039, 0x152, 0, 0x17D, 0, 0,
    0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014, 0x2DC, 0x2122, 0x161, 0x203A, 0x153, 0, 0x17E, 0x178,
];

const BYTE_ORDER_MARK: u32 = 0xFEFF;

fn is_surrogate(code: u32) -> bool {
    (0xD800..0xE000).contains(&code)
}

impl Codec {
    pub fn named(name: &Str) -> PyResult<Codec> {
        use ByteOrder::{Big, Little, Marked};
        let letters =
            name.to_str()?.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
        Ok(match letters.collect::<smallvec::SmallVec<[u8; 16]>>().as_slice() {
            b"utf8" | b"u8" | b"utf" => Codec::Utf8,
            b"utf8sig" => Codec::Utf8Sig,
            b"ascii" | b"usascii" => Codec::Ascii,
            b"latin1" | b"latin" | b"l1" | b"iso88591" => Codec::Latin1,
            b"cp1252" | b"windows1252" => Codec::Windows1252,
            b"utf16" | b"u16" => Codec::Utf16(Marked),
            b"utf16le" => Codec::Utf16(Little),
            b"utf16be" => Codec::Utf16(Big),
            b"utf32" | b"u32" => Codec::Utf32(Marked),
            b"utf32le" => Codec::Utf32(Little),
            b"utf32be" => Codec::Utf32(Big),
            b"unicodeescape" => Codec::UnicodeEscape,
            b"rawunicodeescape" => Codec::RawUnicodeEscape,
            _ => {
                let known = "puffadder has utf-8, utf-8-sig, utf-16, utf-32, ascii, latin-1, cp1252 and unicode-escape";
                return Err(error!(LOOKUP_ERROR, "unknown encoding: {name}").with_note(known));
            }
        })
    }

    /// The name that its errors give.
    fn name(self) -> String {
        let suffix = |order| ["", "-le", "-be"][order as usize];
        match self {
            Codec::Utf8 | Codec::Utf8Sig => "utf-8".into(),
            Codec::Ascii => "ascii".into(),
            Codec::Latin1 => "latin-1".into(),
            Codec::Windows1252 => "charmap".into(),
            Codec::Utf16(order) => format!("utf-16{}", suffix(order)),
            Codec::Utf32(order) => format!("utf-32{}", suffix(order)),
            Codec::UnicodeEscape => "unicodeescape".into(),
            Codec::RawUnicodeEscape => "rawunicodeescape".into(),
        }
    }

    fn is_utf(self) -> bool {
        matches!(self, Codec::Utf8 | Codec::Utf8Sig | Codec::Utf16(_) | Codec::Utf32(_))
    }

    /// Whether ASCII text is its own encoding.
    fn extends_ascii(self) -> bool {
        matches!(self, Codec::Utf8 | Codec::Ascii | Codec::Latin1 | Codec::Windows1252)
    }
}

/// The name of the error handler, which is checked only once there is an error to handle.
fn handler_name(errors: Option<&Str>) -> &[u8] {
    errors.map_or(b"strict", Str::as_bytes)
}

fn unknown_handler(name: &[u8]) -> Error {
    error!(LOOKUP_ERROR, "unknown error handler name '{}'", String::from_utf8_lossy(name))
}

/// `str.encode`: by default UTF-8, and strict.
pub fn encode(text: &Str, encoding: Option<&Str>, errors: Option<&Str>) -> PyResult<Bytes> {
    encoding.map_or(Ok(Codec::Utf8), Codec::named)?.encode(text, errors)
}

/// `bytes.decode`: by default UTF-8, and strict.
pub fn decode(bytes: &[u8], encoding: Option<&Str>, errors: Option<&Str>) -> PyResult<Str> {
    encoding.map_or(Ok(Codec::Utf8), Codec::named)?.decode(bytes, errors)
}
