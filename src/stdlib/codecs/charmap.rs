//! Codecs that are a table of bytes and characters, as most of the library's are.

use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::codec::{self, Codec, UNDEFINED};
use crate::types::text::{Builder, Text};

/// What a table holds for a byte that stands for nothing.
const NOTHING: u32 = 0xFFFE;

fn look_up(mapping: &Value, key: u32) -> PyResult {
    mapping.get_item(&key.into()).or_else(|error| error.unless(&exc::LOOKUP_ERROR).map(|()| Value::NONE))
}

/// Append the text that a mapping has for a byte, and say whether it has any.
fn push_text(out: &mut Builder, entry: &Value) -> PyResult<bool> {
    match (Str::of(entry), Int::of(entry).map(|code| code.to_i64().unwrap_or(-1))) {
        (Some(text), _) if text.codes().eq([NOTHING]) => Ok(false),
        (Some(text), _) => out.push(text).map(|()| true),
        (_, Some(code @ 0..0x110000)) => push_code(out, code as u32),
        (_, Some(_)) => raise!(TYPE_ERROR, "character mapping must be in range(0x110000)"),
        _ if entry.is_none() => Ok(false),
        _ => raise!(TYPE_ERROR, "character mapping must return integer, None or str"),
    }
}

fn push_code(out: &mut Builder, code: u32) -> PyResult<bool> {
    if code == NOTHING { Ok(false) } else { out.push_code(code).map(|()| true) }
}

fn push_bytes(out: &mut Builder, entry: &Value) -> PyResult<bool> {
    match (Bytes::of(entry), Int::of(entry).map(|byte| byte.to_i64().unwrap_or(-1))) {
        (Some(bytes), _) => out.push(bytes.items()).map(|()| true),
        (_, Some(byte @ 0..256)) => out.push([byte as u8]).map(|()| true),
        (_, Some(_)) => raise!(TYPE_ERROR, "character mapping must be in range(256)"),
        _ if entry.is_none() => Ok(false),
        _ => raise!(TYPE_ERROR, "character mapping must return integer, bytes or None, not {}", entry.type_name()),
    }
}

functions! { pub static FUNCTIONS;
    /// The text for the bytes by a string or a mapping of them, and how many they were.
    fn charmap_decode(data: &Value, errors: Option<&Str> = None, mapping: Option<&Value> = None, /) -> (Str, usize) {
        let bytes = frozen_bytes(data)?;
        let Some(mapping) = mapping else { return Codec::Latin1.decode_some(bytes.items(), errors, true) };
        let table: Option<Vec<u32>> = Str::of(mapping).map(|table| table.codes().take(256).collect());
        codec::decode_by("charmap", bytes.items(), 0, errors, |rest, out| {
            let is_known = match &table {
                Some(table) => push_code(out, table.get(usize::from(rest[0])).copied().unwrap_or(NOTHING))?,
                None => push_text(out, &look_up(mapping, rest[0].into())?)?,
            };
            Ok(if is_known { codec::Step::Took(1) } else { codec::Step::Wrong(UNDEFINED, 1) })
        })
    }

    /// The bytes for the text by a mapping of code points, and its length.
    fn charmap_encode(text: &Str, errors: Option<&Str> = None, mapping: Option<&Value> = None, /) -> (Bytes, usize) {
        let bytes = match mapping {
            Some(mapping) => {
                let push = |out: &mut Builder, code| push_bytes(out, &look_up(mapping, code)?);
                Codec::TABLE.encode_by(Builder::new(), text, errors, push)?
            }
            None => Codec::Latin1.encode(text, errors)?,
        };
        Ok((bytes, text.len()))
    }

    /// The mapping for encoding, from the string for decoding.
    fn charmap_build(map: &Str, /) -> Dict {
        let mapping = Dict::new();
        for (byte, code) in map.codes().take(256).enumerate().filter(|&(_, code)| code != NOTHING) {
            mapping.insert(code.into(), byte.into())?;
        }
        Ok(mapping)
    }
}
