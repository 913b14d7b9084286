//! Writing text: it is encoded at once, and passed on to the buffer a chunk at a time.

use super::TextFile;
use crate::object::buffer::append_bytes;
use crate::prelude::*;
use crate::stdlib::io::buffered::{BufferedData, write_raw};
use crate::stdlib::io::file::FileData;
use crate::stdlib::io::{append, layer, unsupported};
use crate::types::bytes::Bytes;

/// Write to a buffer, counting in `taken` what it took even if it fails. A script's buffer does not say, and writing
/// twice is worse than not at all.
fn write_to(buffer: &Value, bytes: &[u8], taken: &mut usize) -> PyResult<()> {
    if let Some(buffered) = layer::pristine::<BufferedData>(buffer) {
        buffered.write(bytes, taken)
    } else if layer::pristine::<FileData>(buffer).is_some() {
        write_raw(buffer, bytes, taken)
    } else {
        *taken = bytes.len();
        layer::call_patiently(buffer, name!("write"), &[Bytes::new(bytes)?.into()]).map(drop)
    }
}

impl TextFile {
    #[inline]
    pub fn write(&self, text: &Str) -> PyResult<()> {
        self.write_part(text).and_then(|()| self.end_write())
    }

    /// Write without `write_through`, which is left to `end_write`, so that several parts take one system call.
    #[inline(always)]
    pub fn write_part(&self, text: &Str) -> PyResult<()> {
        if self.is_verbatim.get()
            && !self.is_line_buffered.get()
            && self.is_surely_open()
            && (text.is_ascii() || !text.has_surrogates())
        {
            let mut pending = self.pending.borrow_mut();
            if pending.len() + text.as_bytes().len() < self.chunk_size.get()
                && append_bytes(&mut pending, text.as_bytes())
            {
                return Ok(());
            }
        }
        self.write_any(text)
    }

    /// With `write_through` nothing is kept, so what cannot be written has been reported, and is gone.
    #[inline(always)]
    pub fn end_write(&self) -> PyResult<()> {
        if self.writes_through.get() { self.pass_on().inspect_err(|_| drop(self.pending.take())) } else { Ok(()) }
    }

    fn write_any(&self, text: &Str) -> PyResult<()> {
        let buffer = self.open_buffer()?;
        if !self.writes.get() {
            return Err(unsupported("not writable"));
        }
        if self.decoded.get().is_some() {
            self.forget_what_was_read();
            self.coders.reset_decoder()?;
        }
        self.is_verbatim.set(self.coders.writes_verbatim());
        let encoded =
            (!self.is_verbatim.get() || text.has_surrogates()).then(|| self.coders.encode(text)).transpose()?;
        let bytes = encoded.as_ref().map_or(text.as_bytes(), |encoded| encoded.items());
        if bytes.len() >= self.chunk_size.get() {
            self.pass_on()?;
            write_to(&buffer, bytes, &mut 0)?;
        } else {
            append(&mut self.pending.borrow_mut(), bytes)?;
            if self.pending.borrow().len() >= self.chunk_size.get() {
                // Earlier writes have been promised; this one fails, so it is not kept.
                self.pass_on().inspect_err(|_| {
                    let mut pending = self.pending.borrow_mut();
                    let earlier = pending.len().saturating_sub(bytes.len());
                    pending.truncate(earlier);
                })?;
            }
        }
        if self.is_line_buffered.get() && memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some() {
            self.pass_on()?;
            layer::flush(&buffer)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn has_pending(&self) -> bool {
        !self.pending.borrow().is_empty()
    }

    /// Give the buffer what is pending. What it does not take stays.
    pub fn pass_on(&self) -> PyResult<()> {
        if !self.has_pending() {
            return Ok(());
        }
        let buffer = self.buffer()?;
        let mut bytes = self.pending.take();
        let mut taken = 0;
        let outcome = write_to(&buffer, &bytes, &mut taken);
        bytes.drain(..taken);
        // The buffer's own code may have written to us meanwhile.
        let later = self.pending.replace(bytes);
        append(&mut self.pending.borrow_mut(), &later).and(outcome)
    }

    /// Whether a flush is known to do nothing.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        let is_idle = |buffer: &Value| {
            layer::pristine::<BufferedData>(buffer)
                .map_or_else(|| buffer.exact::<FileData>().is_some(), |buffered| buffered.is_idle())
        };
        !self.has_pending() && self.buffer.lend(|buffer| buffer.as_ref().is_some_and(is_idle))
    }
}
