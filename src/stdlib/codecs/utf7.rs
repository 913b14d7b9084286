//! UTF-7 (RFC 2152): ASCII as it is, and the rest as UTF-16 in base 64, after a `+`.

use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::codec::{self, ByteOrder, Codec, Step};
use crate::types::text::Builder;

const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn digit(byte: u8) -> Option<u32> {
    memchr::memchr(byte, DIGITS).map(|value| value as u32)
}

fn is_direct(code: u32) -> bool {
    matches!(u8::try_from(code), Ok(byte @ (b'\t' | b'\n' | b'\r' | b' '..=b'}')) if byte != b'+' && byte != b'\\')
}

fn encode(text: &Str) -> PyResult<Bytes> {
    let mut out = Builder::new();
    let mut codes = text.codes().peekable();
    while let Some(code) = codes.next() {
        if is_direct(code) || code == b'+'.into() {
            out.push([code as u8])?;
            out.push(if is_direct(code) { "" } else { "-" })?;
            continue;
        }
        let mut units = Builder::new();
        for code in std::iter::successors(Some(code), |_| codes.next_if(|&code| !is_direct(code))) {
            Codec::Utf16(ByteOrder::Big).push(&mut units, code)?;
        }
        out.push("+")?;
        for bit in (0..8 * units.len()).step_by(6) {
            let pair = u16::from_be_bytes([units[bit / 8], units.get(bit / 8 + 1).copied().unwrap_or(0)]);
            out.push([DIGITS[usize::from(pair >> (10 - bit % 8) & 63)]])?;
        }
        if codes.peek().is_none_or(|&next| next == b'-'.into() || digit(next as u8).is_some()) {
            out.push("-")?;
        }
    }
    out.finish()
}

/// Decode the run of base 64 that `bytes` starts with, from its `+` to its `-`.
fn decode_shifted(bytes: &[u8], out: &mut Builder, is_final: bool) -> PyResult<Step> {
    let digits = || bytes[1..].iter().map_while(|&byte| digit(byte));
    let end = 1 + digits().count();
    match (end, bytes.get(end)) {
        (_, None) if !is_final => return Ok(Step::Incomplete),
        (1, Some(b'-')) => return out.push("+").map(|()| Step::Took(2)),
        (1, Some(_)) => return Ok(Step::Wrong("ill-formed sequence", 2)),
        _ => {}
    }
    let mut units = Vec::new();
    let (spare, spare_len) = digits().fold((0u32, 0), |(bits, len), digit| match (bits << 6 | digit, len + 6) {
        (bits, len @ 16..) => {
            units.push((bits >> (len - 16)) as u16);
            (bits & ((1 << (len - 16)) - 1), len - 16)
        }
        more => more,
    });
    let is_half_done = end == bytes.len() && units.pop_if(|last| (0xD800..0xDC00).contains(last)).is_some();
    for unit in char::decode_utf16(units) {
        out.push_code(unit.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))?;
    }
    Ok(match bytes.get(end) {
        None if is_half_done || spare_len >= 6 || spare != 0 => Step::Wrong("unterminated shift sequence", end),
        Some(_) if spare_len >= 6 => Step::Wrong("partial character in shift sequence", end + 1),
        Some(_) if spare != 0 => Step::Wrong("non-zero padding bits in shift sequence", end + 1),
        next => Step::Took(end + usize::from(next == Some(&b'-'))),
    })
}

functions! { pub static FUNCTIONS;
    /// The bytes for the text, and its length.
    fn utf_7_encode(text: &Str, _errors: Option<&Str> = None, /) -> (Bytes, usize) { Ok((encode(text)?, text.len())) }

    /// The text for the bytes, and how many it took. Unless they are final, a last part is left for later.
    fn utf_7_decode(data: &Value, errors: Option<&Str> = None, r#final: bool = false, /) -> (Str, usize) {
        codec::decode_by("utf7", frozen_bytes(data)?.items(), 0, errors, |rest, out| match rest[0] {
            b'+' => decode_shifted(rest, out, r#final),
            0x80.. => Ok(Step::Wrong("unexpected special character", 1)),
            byte => out.push([byte]).map(|()| Step::Took(1)),
        })
    }
}
