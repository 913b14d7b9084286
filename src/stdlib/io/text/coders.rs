//! The incremental decoder and encoder of a text file: our own for a native codec, and else those of `codecs`.

use std::cell::Cell;

use crate::prelude::*;
use crate::stdlib::io::newline::{Breaks, Newline, decoded_text, decoder_state};
use crate::types::bytes::Bytes;
use crate::types::codec::{self, Codec, Incremental};

#[derive(Default)]
pub struct Coders {
    pub errors: Field<Option<Str>>,
    pub newline: Cell<Newline>,
    pub breaks: Cell<Breaks>,
    /// It does the work unless there is an object to.
    native: Incremental,
    decoder: Field<Option<Value>>,
    encoder: Field<Option<Value>>,
}

trace_fields!(Coders: decoder, encoder);

impl Coders {
    pub fn choose(&self, encoding: &Str, errors: &Str, reads: bool, writes: bool) -> PyResult<()> {
        let native = Codec::named(encoding);
        let info = native.is_none().then(|| codec::text_codec(encoding, None)).transpose()?;
        let make = |factory, is_needed: bool| {
            info.as_ref().filter(|_| is_needed).map(|info| info.call_method(factory, &[errors.into()])).transpose()
        };
        let decoder = make(name!("incrementaldecoder"), reads)?;
        self.encoder.set(make(name!("incrementalencoder"), writes)?);
        self.decoder.set(decoder);
        self.native.start(native.unwrap_or_default());
        self.errors.set(Some(errors.clone()));
        self.breaks.take();
        Ok(())
    }

    /// Whether text with no lone surrogate is written as it lies.
    pub fn writes_verbatim(&self) -> bool {
        let keeps_breaks = !matches!(self.newline.get(), Newline::Only("\r" | "\r\n"));
        keeps_breaks && self.encoder.get().is_none() && self.native.codec() == Codec::Utf8
    }

    /// Whether it matters if the first write is at the start of the file.
    pub fn may_write_mark(&self) -> bool {
        self.encoder.get().is_some() || self.native.codec().has_mark()
    }

    fn watches_breaks(&self) -> bool {
        !matches!(self.newline.get(), Newline::Only(_))
    }

    pub fn decode(&self, bytes: &[u8], is_final: bool) -> PyResult<Str> {
        let text = match self.decoder.get() {
            Some(decoder) => {
                decoded_text(decoder.call_method(name!("decode"), &[Bytes::new(bytes)?.into(), is_final.into()])?)?
            }
            None => self.native.decode(bytes, self.errors.get().as_ref(), is_final)?,
        };
        match self.watches_breaks() {
            true => Breaks::pass(&self.breaks, text, self.newline.get() == Newline::Translated, is_final),
            false => Ok(text),
        }
    }

    /// The bytes that the decoder holds back, and a number for the rest of its state.
    pub fn decoder_state(&self) -> PyResult<(Bytes, u64)> {
        let (held, flags) = match self.decoder.get() {
            Some(decoder) => decoder_state(&decoder.call_method(name!("getstate"), &[])?)?,
            None => self.native.state()?,
        };
        Ok((held, if self.watches_breaks() { self.breaks.get().add_flag(flags) } else { flags }))
    }

    pub fn set_decoder_state(&self, held: &[u8], flags: u64) -> PyResult<()> {
        let flags = if self.watches_breaks() { Breaks::take_flag(&self.breaks, flags) } else { flags };
        let held = Bytes::new(held)?;
        match self.decoder.get() {
            Some(decoder) => drop(decoder.call_method(name!("setstate"), &[(held, flags).into()])?),
            None => self.native.set_state(held, flags),
        }
        Ok(())
    }

    pub fn reset_decoder(&self) -> PyResult<()> {
        self.breaks.take();
        self.native.reset_decoder();
        self.decoder.get().map(|decoder| decoder.call_method(name!("reset"), &[])).transpose().map(drop)
    }

    pub fn encode(&self, text: &Str) -> PyResult<Bytes> {
        let text = self.newline.get().outgoing(text)?;
        let Some(encoder) = self.encoder.get() else { return self.native.encode(&text, self.errors.get().as_ref()) };
        let wrong =
            |other: Value| error!(TYPE_ERROR, "encoder should return a bytes object, not '{}'", other.type_name());
        encoder.call_method(name!("encode"), &[text.into()])?.downcast().map_err(wrong)
    }

    /// A byte order mark is written only at the start.
    pub fn reset_encoder(&self, is_at_start: bool) -> PyResult<()> {
        self.native.owes_mark.set(is_at_start);
        match self.encoder.get() {
            Some(encoder) if is_at_start => encoder.call_method(name!("reset"), &[]).map(drop),
            Some(encoder) => encoder.call_method(name!("setstate"), &[0.into()]).map(drop),
            None => Ok(()),
        }
    }
}
