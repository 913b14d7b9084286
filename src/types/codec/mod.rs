//! Encodings: between `str` and `bytes`. The everyday ones are native, and the rest are the library's.

mod decode;
mod encode;
mod handler;
mod incremental;

pub use decode::{Step, decode_by};
pub use handler::{Fault, Handler};
pub use incremental::Incremental;

use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::View;

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    /// A byte order mark is written, and obeyed if one is read. Otherwise it is little-endian.
    Marked,
    Little,
    Big,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Codec {
    #[default]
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
pub const UNDEFINED: &str = "character maps to <undefined>";

fn is_surrogate(code: u32) -> bool {
    (0xD800..0xE000).contains(&code)
}

impl Codec {
    /// A codec whose errors are those of any that is a table.
    pub const TABLE: Codec = Codec::Windows1252;

    /// The native codec of that name, if there is one.
    pub fn named(name: &Str) -> Option<Codec> {
        Codec::of_name(name.as_bytes())
    }

    fn of_name(name: &[u8]) -> Option<Codec> {
        use ByteOrder::{Big, Little, Marked};
        let letters = name.iter().filter(|letter| !b"-_ ".contains(letter)).map(u8::to_ascii_lowercase);
        Some(match letters.collect::<smallvec::SmallVec<[u8; 16]>>().as_slice() {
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
            _ => return None,
        })
    }

    /// The name that its errors give.
    fn name(self) -> &'static str {
        match self {
            Codec::Utf8 | Codec::Utf8Sig => "utf-8",
            Codec::Ascii => "ascii",
            Codec::Latin1 => "latin-1",
            Codec::Windows1252 => "charmap",
            Codec::Utf16(order) => ["utf-16", "utf-16-le", "utf-16-be"][order as usize],
            Codec::Utf32(order) => ["utf-32", "utf-32-le", "utf-32-be"][order as usize],
            Codec::UnicodeEscape => "unicodeescape",
            Codec::RawUnicodeEscape => "rawunicodeescape",
        }
    }

    pub fn has_mark(self) -> bool {
        matches!(self, Codec::Utf8Sig | Codec::Utf16(ByteOrder::Marked) | Codec::Utf32(ByteOrder::Marked))
    }

    /// The codec for what follows a mark.
    pub fn unmarked(self, order: ByteOrder) -> Codec {
        match self {
            Codec::Utf8Sig => Codec::Utf8,
            Codec::Utf16(ByteOrder::Marked) => Codec::Utf16(order),
            Codec::Utf32(ByteOrder::Marked) => Codec::Utf32(order),
            codec => codec,
        }
    }

    fn unit_size(self) -> usize {
        match self {
            Codec::Utf16(_) => 2,
            Codec::Utf32(_) => 4,
            _ => 1,
        }
    }

    pub fn has_byte_order(self) -> bool {
        self.unit_size() > 1
    }

    fn is_utf(self) -> bool {
        matches!(self, Codec::Utf8 | Codec::Utf8Sig | Codec::Utf16(_) | Codec::Utf32(_))
    }

    /// Whether ASCII text is its own encoding.
    fn extends_ascii(self) -> bool {
        matches!(self, Codec::Utf8 | Codec::Ascii | Codec::Latin1 | Codec::Windows1252)
    }
}

fn ask_registry(function: &Str, name: Value) -> PyResult {
    crate::upcalls::import("_codecs")?.call_method(function, &[name])
}

#[derive(Clone, Copy)]
pub enum Direction {
    Encode,
    Decode,
}

impl Direction {
    /// The verb without its ending.
    fn stem(self) -> &'static str {
        ["encod", "decod"][self as usize]
    }
}

/// The library's `CodecInfo` of an encoding, which must be one between text and bytes.
pub fn text_codec(encoding: &Str, direction: Option<Direction>) -> PyResult {
    let info = ask_registry(name!("lookup"), encoding.into())?;
    if !info.try_get_attr(name!("_is_text_encoding"))?.map_or(Ok(true), |is_text| is_text.is_true())? {
        let advice = direction.map(|way| format!("; use codecs.{}e() to handle arbitrary codecs", way.stem()));
        raise!(LOOKUP_ERROR, "'{encoding}' is not a text encoding{}", advice.unwrap_or_default());
    }
    Ok(info)
}

/// Run one of a `CodecInfo`'s two functions.
pub fn apply(info: &Value, direction: Direction, object: &Value, encoding: &Str, errors: Option<&Str>) -> PyResult {
    let args = Vec::from_iter(std::iter::once(object.clone()).chain(errors.map(Value::from)));
    let stem = direction.stem();
    let answer = info.get_item(&(direction as usize).into())?.call(&args);
    let answer = answer.map_err(|error| error.with_note(format!("{stem}ing with '{encoding}' codec failed")))?;
    match answer.cast().map(|answer: &Tuple| answer.items()) {
        Some([result, _]) => Ok(result.clone()),
        _ => raise!(TYPE_ERROR, "{stem}er must return a tuple (object, integer)"),
    }
}

fn by_library<T: Payload>(
    direction: Direction,
    object: &Value,
    encoding: &Str,
    errors: Option<&Str>,
) -> PyResult<Ref<T>> {
    apply(&text_codec(encoding, Some(direction))?, direction, object, encoding, errors)?.downcast().map_err(|other| {
        let [stem, given, wanted] = [direction.stem().to_owned(), other.type_name(), T::builtin().full_name()];
        error!(
            TYPE_ERROR,
            "'{encoding}' {stem}er returned '{given}' instead of '{wanted}'; use codecs.{stem}e() to {stem}e to \
             arbitrary types"
        )
    })
}

/// `str.encode`: by default UTF-8, and strict.
pub fn encode(text: &Str, encoding: Option<&Str>, errors: Option<&Str>) -> PyResult<Bytes> {
    let Some(encoding) = encoding else { return Codec::Utf8.encode(text, errors) };
    match Codec::named(encoding) {
        Some(codec) => codec.encode(text, errors),
        None => by_library(Direction::Encode, text.as_value(), encoding, errors),
    }
}

/// `bytes.decode`: by default UTF-8, and strict.
pub fn decode(bytes: View, encoding: Option<&Str>, errors: Option<&Str>) -> PyResult<Str> {
    let native = encoding.map_or(Some(Codec::Utf8), Codec::named);
    if let Some(codec) = native.filter(|_| Handler::named(errors).is_some()) {
        return codec.decode(&bytes, errors);
    }
    // A script's code may run from here on, so the bytes cannot stay borrowed.
    let copy = Bytes::new(&bytes)?;
    drop(bytes);
    match (native, encoding) {
        (None, Some(encoding)) if !copy.items().is_empty() => {
            by_library(Direction::Decode, copy.as_value(), encoding, errors)
        }
        _ => native.unwrap_or_default().decode(copy.items(), errors),
    }
}
