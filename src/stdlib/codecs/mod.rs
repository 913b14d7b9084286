//! The module `_codecs`, on which the library's `codecs` and `encodings` stand.

mod charmap;
pub mod escape;
mod registry;
mod utf7;

use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::codec::ByteOrder::{self, Big, Little, Marked};
use crate::types::codec::Codec::{self, Ascii, Latin1, RawUnicodeEscape, UnicodeEscape, Utf8, Utf16, Utf32};
use crate::types::module::NativeModule;
use crate::types::text::{Builder, Text};

pub static MODULE: NativeModule = NativeModule {
    name: "_codecs",
    doc: "The registry of codecs, and those that are built in.",
    functions: &[escape::FUNCTIONS, registry::FUNCTIONS, charmap::FUNCTIONS, utf7::FUNCTIONS, NATIVE_CODECS, OTHERS],
    types: &[],
    attributes: None,
};

macro_rules! native_codecs {
    ($($encode:ident $decode:ident: $codec:expr, $is_final:literal;)*) => {
        functions! { static NATIVE_CODECS; $(
            /// The bytes for the text, and its length.
            fn $encode(text: &Str, errors: Option<&Str> = None, byteorder: isize = 0, /) -> (Bytes, usize) {
                Ok((ordered($codec, byteorder).encode(text, errors)?, text.len()))
            }
            /// The text for the bytes, and how many it took. Unless they are final, a last part is left for later.
            fn $decode(data: &Value, errors: Option<&Str> = None, r#final: bool = $is_final, /) -> (Str, usize) {
                $codec.decode_some(input_of(data, $codec)?.items(), errors, r#final)
            }
        )*}
    };
}

native_codecs! {
    ascii_encode ascii_decode: Ascii, true;
    latin_1_encode latin_1_decode: Latin1, true;
    utf_8_encode utf_8_decode: Utf8, false;
    utf_16_encode utf_16_decode: Utf16(Marked), false;
    utf_16_le_encode utf_16_le_decode: Utf16(Little), false;
    utf_16_be_encode utf_16_be_decode: Utf16(Big), false;
    utf_32_encode utf_32_decode: Utf32(Marked), false;
    utf_32_le_encode utf_32_le_decode: Utf32(Little), false;
    utf_32_be_encode utf_32_be_decode: Utf32(Big), false;
    unicode_escape_encode unicode_escape_decode: UnicodeEscape, true;
    raw_unicode_escape_encode raw_unicode_escape_decode: RawUnicodeEscape, true;
}

/// A marked codec in the byte order that a number stands for: little below zero, and big above.
fn ordered(codec: Codec, byteorder: isize) -> Codec {
    if byteorder == 0 { codec } else { codec.unmarked(if byteorder < 0 { Little } else { Big }) }
}

fn text_or_bytes(data: &Value) -> PyResult<Bytes> {
    Str::of(data).map_or_else(|| frozen_bytes(data), |text| Utf8.encode(text, None))
}

/// Escapes may be decoded from text too.
fn input_of(data: &Value, codec: Codec) -> PyResult<Bytes> {
    if matches!(codec, UnicodeEscape | RawUnicodeEscape) { text_or_bytes(data) } else { frozen_bytes(data) }
}

fn decode_finding_order(
    family: fn(ByteOrder) -> Codec,
    data: &Value,
    errors: Option<&Str>,
    byteorder: isize,
    is_final: bool,
) -> PyResult<(Str, usize, isize)> {
    let bytes = frozen_bytes(data)?;
    let codec = ordered(family(Marked), byteorder);
    let (text, used) = codec.decode_some(bytes.items(), errors, is_final)?;
    Ok(match codec.after_mark(bytes.items()) {
        (_, 0) => (text, used, byteorder),
        (chosen, _) => (text, used, if chosen == family(Little) { -1 } else { 1 }),
    })
}

fn unescaped(bytes: &[u8], errors: Option<&Str>) -> PyResult<Bytes> {
    let mut out = Builder::new();
    let mut at = 0;
    while at < bytes.len() {
        at += match (&bytes[at..], errors.map_or(&b"strict"[..], Str::as_bytes)) {
            ([b'\\'], _) => raise!(VALUE_ERROR, "Trailing \\ in string"),
            ([b'\\', b'\n', ..], _) => 2,
            (rest @ [b'\\', letter, ..], errors) if !b"uUN".contains(letter) => {
                match (UnicodeEscape.read(rest), errors) {
                    ((Ok(code), size), _) => out.push([code as u8]).map(|()| size)?,
                    ((_, size), b"ignore") => size,
                    ((_, size), b"replace") => out.push("?").map(|()| size)?,
                    _ => raise!(VALUE_ERROR, "invalid \\x escape at position {at}"),
                }
            }
            _ => out.push([bytes[at]]).map(|()| 1)?,
        };
    }
    out.finish()
}

functions! { static OTHERS;
    /// As `utf_16_decode`, with the byte order that a mark gave: -1 for little, 1 for big, or 0 if there was none.
    fn utf_16_ex_decode(
        data: &Value, errors: Option<&Str> = None, byteorder: isize = 0, r#final: bool = false, /
    ) -> (Str, usize, isize) { decode_finding_order(Utf16, data, errors, byteorder, r#final) }

    /// The same for UTF-32.
    fn utf_32_ex_decode(
        data: &Value, errors: Option<&Str> = None, byteorder: isize = 0, r#final: bool = false, /
    ) -> (Str, usize, isize) { decode_finding_order(Utf32, data, errors, byteorder, r#final) }

    /// The bytes as they would stand between single quotes, and how many they were.
    fn escape_encode(data: &Bytes, _errors: Option<&Str> = None, /) -> (Bytes, usize) {
        let mut out = Builder::new();
        for &byte in data.items() {
            if byte == b'"' { out.push([byte]) } else { byte.escape_ascii().try_for_each(|byte| out.push([byte])) }?;
        }
        Ok((out.finish()?, data.items().len()))
    }

    /// The bytes that the escapes of a literal stand for, and how many those took.
    fn escape_decode(data: &Value, errors: Option<&Str> = None, /) -> (Bytes, usize) {
        let bytes = text_or_bytes(data)?;
        Ok((unescaped(bytes.items(), errors)?, bytes.items().len()))
    }

    /// The object's bytes, and how many they are.
    fn readbuffer_encode(data: &Value, _errors: Option<&Str> = None, /) -> (Bytes, usize) {
        text_or_bytes(data).map(|bytes| (bytes.clone(), bytes.items().len()))
    }
}
