//! `binascii`: bytes as base64 or hex digits, and checksums.

use base64::Engine;
use base64::alphabet::STANDARD as ALPHABET;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};

use crate::prelude::*;
use crate::types::bytes::common::{from_hex, hex_separator, to_hex};
use crate::types::bytes::{Bytes, bytes_like, frozen_bytes};
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::types::text::Text;

pub static MODULE: NativeModule = NativeModule {
    name: "binascii",
    doc: "Convert between bytes and their spellings in ASCII.",
    functions: &[FUNCTIONS, super::zlib::CRC32],
    types: &[&ERROR],
    attributes: Some(|module| {
        module.define("b2a_hex", module.get_name(name!("hexlify")))?;
        module.define("a2b_hex", module.get_name(name!("unhexlify")))
    }),
};

py_type! {
    /// The text does not spell any bytes.
    static ERROR: ExceptionData = "binascii.Error" { base: exc::VALUE_ERROR, flags: SUBCLASSABLE, }
}

const UNPADDED: GeneralPurpose = GeneralPurpose::new(&ALPHABET, NO_PAD.with_decode_allow_trailing_bits(true));

fn failure(message: &str) -> Error {
    Error::new(&ERROR, message)
}

fn ascii(text: &Value) -> PyResult<Bytes> {
    match Str::of(text) {
        Some(text) if text.is_ascii() => Bytes::new(text.as_bytes()),
        Some(_) => raise!(VALUE_ERROR, "string argument should contain only ASCII characters"),
        None => frozen_bytes(text),
    }
}

/// The digits of base64 text, once its padding is seen to be right.
fn base64_digits(text: &[u8], is_strict: bool) -> PyResult<Vec<u8>> {
    let mut digits = Vec::new();
    digits.try_reserve(text.len())?;
    let mut pads = 0;
    for (index, &byte) in text.iter().enumerate() {
        let complaint = match byte {
            b'=' => {
                pads += 1;
                match digits.len() % 4 {
                    0 if index == 0 => "Leading padding not allowed",
                    0 => "Excess padding not allowed",
                    held @ 2.. if held + pads >= 4 && is_strict && index + 1 < text.len() => {
                        "Excess data after padding"
                    }
                    _ => continue,
                }
            }
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' => {
                digits.push(byte);
                if std::mem::take(&mut pads) == 0 {
                    continue;
                }
                "Discontinuous padding not allowed"
            }
            _ => "Only base64 data is allowed",
        };
        if is_strict {
            return Err(failure(complaint));
        }
    }
    match digits.len() {
        count if count % 4 == 1 => Err(failure(&format!(
            "Invalid base64-encoded string: number of data characters ({count}) cannot be 1 more than a multiple of 4"
        ))),
        count if count % 4 == 0 || count % 4 + pads >= 4 => Ok(digits),
        _ => Err(failure("Incorrect padding")),
    }
}

functions! { static FUNCTIONS;
    /// Spell bytes in base64.
    fn b2a_base64(data: &Value, /, *, newline: bool = true) -> Bytes {
        let mut text = STANDARD.encode(&*bytes_like(data)?);
        text.extend(newline.then_some('\n'));
        Bytes::new(text.as_bytes())
    }

    /// The bytes that base64 spells. Other characters are skipped, unless the mode is strict.
    fn a2b_base64(data: &Value, /, *, strict_mode: bool = false) -> Bytes {
        let digits = base64_digits(ascii(data)?.items(), strict_mode)?;
        Bytes::new(&UNPADDED.decode(digits).map_err(|error| failure(&error.to_string()))?)
    }

    /// Spell up to 45 bytes as a line of uuencode, with a space or a backtick for zero.
    fn b2a_uu(data: &Value, /, *, backtick: bool = false) -> Bytes {
        let data = bytes_like(data)?;
        if data.len() > 45 {
            return Err(failure("At most 45 bytes at once"));
        }
        let sixes = data.chunks(3).flat_map(|group| {
            let bits = (0..3).fold(0, |bits, at| bits << 8 | u32::from(*group.get(at).unwrap_or(&0)));
            [18, 12, 6, 0].map(|shift| (bits >> shift) as u8 & 63)
        });
        let letters = [data.len() as u8].into_iter().chain(sixes).map(|six| if six == 0 && backtick { b'`' } else { b' ' + six });
        Bytes::new(&Vec::from_iter(letters.chain(*b"\n")))
    }

    /// The bytes that a line of uuencode spells. Spaces at its end may have been lost.
    fn a2b_uu(data: &Value, /) -> Bytes {
        let line = ascii(data)?;
        let Some((count, letters)) = line.items().split_first() else { return Err(failure("Missing length byte")) };
        let len = usize::from(count.wrapping_sub(b' ') & 63);
        let (letters, rest) = letters.split_at((len * 4).div_ceil(3).min(letters.len()));
        if !letters.iter().all(|letter| matches!(letter, b' '..=b'`' | b'\r' | b'\n')) {
            return Err(failure("Illegal char"));
        } else if !rest.iter().all(|letter| b" `\r\n".contains(letter)) {
            return Err(failure("Trailing garbage"));
        }
        let six = |at: usize| letters.get(at).map_or(0, |letter| u32::from(letter.saturating_sub(b' ') & 63));
        let byte = |at: usize| ((six(at * 4 / 3) << 6 | six(at * 4 / 3 + 1)) >> (4 - at % 3 * 2)) as u8;
        Bytes::new(&Vec::from_iter((0..len).map(byte)))
    }

    /// Spell bytes in hex digits.
    fn hexlify(data: &Value, sep?: &Value, bytes_per_sep: isize = 1) -> Bytes {
        let separator = sep.map(hex_separator).transpose()?;
        Bytes::new(to_hex(&bytes_like(data)?, separator, bytes_per_sep)?.as_bytes())
    }

    /// The bytes that hex digits spell.
    fn unhexlify(hexstr: &Value, /) -> Bytes {
        let digits = ascii(hexstr)?;
        if digits.items().len() % 2 == 1 {
            return Err(failure("Odd-length string"));
        } else if !digits.items().iter().all(u8::is_ascii_hexdigit) {
            return Err(failure("Non-hexadecimal digit found"));
        }
        from_hex(digits.as_value())?.finish()
    }

    /// The CRC-CCITT checksum, going on from `crc`.
    fn crc_hqx(data: &Value, crc: isize, /) -> u32 {
        let shift = |crc: u16, _| crc << 1 ^ if crc >> 15 == 1 { 0x1021 } else { 0 };
        Ok(bytes_like(data)?.iter().fold(crc as u16, |crc, &byte| (0..8).fold(crc ^ u16::from(byte) << 8, shift)).into())
    }
}
