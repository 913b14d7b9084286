//! A native codec for a stream that comes or goes piece by piece. Its states are those of the library's own classes.

use std::cell::Cell;

use super::{ByteOrder, Codec, Fault};
use crate::prelude::*;
use crate::types::bytes::Bytes;

#[derive(Default)]
pub struct Incremental {
    declared: Cell<Codec>,
    /// The same, until the byte order mark has been read.
    decoding: Cell<Codec>,
    /// The start of a character that the last piece cut short.
    held: Field<Option<Bytes>>,
    pub owes_mark: Cell<bool>,
}

impl Incremental {
    pub fn start(&self, codec: Codec) {
        self.declared.set(codec);
        self.owes_mark.set(true);
        self.reset_decoder();
    }

    pub fn codec(&self) -> Codec {
        self.declared.get()
    }

    pub fn reset_decoder(&self) {
        self.decoding.set(self.codec());
        self.held.take();
    }

    pub fn state(&self) -> PyResult<(Bytes, u64)> {
        let flags = match self.decoding.get() {
            _ if !self.codec().has_mark() => 0,
            Codec::Utf8Sig | Codec::Utf16(ByteOrder::Big) | Codec::Utf32(ByteOrder::Big) => 1,
            codec => 2 * u64::from(codec.has_mark()),
        };
        Ok((self.held.get().map_or_else(|| Bytes::new(b""), Ok)?, flags))
    }

    pub fn set_state(&self, held: Bytes, flags: u64) {
        let codec = self.codec();
        self.held.set(Some(held).filter(|held| !held.items().is_empty()));
        self.decoding.set(match flags {
            0 => codec.unmarked(ByteOrder::Little),
            1 if codec.has_byte_order() => codec.unmarked(ByteOrder::Big),
            _ => codec,
        });
    }

    pub fn decode(&self, piece: &[u8], errors: Option<&Str>, is_final: bool) -> PyResult<Str> {
        let joined = self.held.get().map(|held| [held.items(), piece].concat());
        let bytes = joined.as_deref().unwrap_or(piece);
        let codec = self.decoding.get();
        let (text, used) = codec.decode_some(bytes, errors, is_final)?;
        if codec.has_mark() && used > 0 {
            let (chosen, mark_len) = codec.after_mark(bytes);
            if mark_len == 0 && codec.has_byte_order() && used >= codec.unit_size() {
                let reason = "Stream does not start with BOM";
                let fault = Fault { encoding: codec.name(), span: 0..codec.unit_size(), reason };
                return Err(fault.error(Bytes::new(bytes)?.as_value()));
            }
            self.decoding.set(chosen);
        }
        self.held.set((used < bytes.len()).then(|| Bytes::new(&bytes[used..])).transpose()?);
        Ok(text)
    }

    pub fn encode(&self, text: &Str, errors: Option<&Str>) -> PyResult<Bytes> {
        let codec = if self.owes_mark.get() { self.codec() } else { self.codec().unmarked(ByteOrder::Little) };
        codec.encode(text, errors).inspect(|_| self.owes_mark.set(false))
    }
}
