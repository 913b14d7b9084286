//! Reading text: pieces of the decoded chunk, and the next chunk when that is used up.

use super::TextFile;
use crate::prelude::*;
use crate::stdlib::io::buffered::BufferedData;
use crate::stdlib::io::newline::Newline;
use crate::stdlib::io::{base, layer, limit, unsupported};
use crate::types::bytes::{Bytes, try_bytes_like};
use crate::types::text::{Builder, Text};

/// `tell` decodes a chunk again, so even a large read keeps them modest.
const LARGEST_CHUNK: usize = 1 << 20;

/// Ask a buffer for up to `size` bytes, or with `usize::MAX` for all.
fn read_from(buffer: &Value, size: usize) -> PyResult<Bytes> {
    let would_block = || Error::new(&exc::BLOCKING_IO_ERROR, "Read returned None.");
    let (method, args) = match layer::pristine::<BufferedData>(buffer) {
        Some(buffered) if size == usize::MAX => return buffered.read_all()?.ok_or_else(would_block),
        Some(buffered) => return buffered.read_once(size)?.map_or_else(|| Bytes::new(b""), Ok),
        None if size == usize::MAX => (name!("read"), None),
        None if buffer.try_get_attr(name!("read1"))?.is_some() => (name!("read1"), Some(size.into())),
        None => (name!("read"), Some(size.into())),
    };
    let answer = layer::call_patiently(buffer, method, args.as_slice())?;
    match try_bytes_like(&answer) {
        Some(bytes) => Bytes::new(&bytes),
        None if answer.is_none() => Err(would_block()),
        None => {
            let given = answer.type_name();
            raise!(TYPE_ERROR, "underlying {method}() should have returned a bytes-like object, not '{given}'")
        }
    }
}

/// How many bytes the first `most` characters of `bytes` take, and how many characters those are.
fn measure(bytes: &[u8], is_ascii: bool, most: usize) -> (usize, usize) {
    if is_ascii {
        return (bytes.len().min(most), bytes.len().min(most));
    }
    let mut starts = (0..bytes.len()).filter(|&at| bytes[at] & 0xC0 != 0x80);
    let count = starts.by_ref().take(most).count();
    (starts.next().unwrap_or(bytes.len()), count)
}

impl TextFile {
    pub(super) fn forget_what_was_read(&self) {
        self.decoded.take();
        self.snapshot.take();
        self.used.set(0);
    }

    pub(super) fn set_decoded(&self, text: Str, used: usize) {
        self.decoded.set(Some(text));
        self.used.set(used);
        self.is_verbatim.set(false);
    }

    fn start_reading(&self) -> PyResult {
        let buffer = self.open_buffer()?;
        if !self.reads.get() {
            return Err(unsupported("not readable"));
        }
        self.pass_on().map(|()| buffer)
    }

    /// Decode the next chunk in place of the last, and say whether there was anything.
    fn read_chunk(&self, buffer: &Value, wanted: usize) -> PyResult<bool> {
        let (held, flags) = self.coders.decoder_state()?;
        let bytes = read_from(buffer, self.chunk_size.get().max(wanted.min(LARGEST_CHUNK)))?;
        let is_end = bytes.items().is_empty();
        self.forget_what_was_read();
        let text = self.coders.decode(bytes.items(), is_end)?;
        let is_more = !is_end || !text.is_empty();
        self.set_decoded(text, 0);
        let input = if held.items().is_empty() { bytes } else { Bytes::new(&[held.items(), bytes.items()].concat())? };
        self.snapshot.set(Some(input));
        self.snapshot_flags.set(flags);
        Ok(is_more)
    }

    /// The next line if all of it has been decoded, without its last `\n` unless it `keeps_break`.
    #[inline(always)]
    pub fn ready_line(&self, keeps_break: bool) -> Option<PyResult<Str>> {
        if !self.is_surely_open() {
            return None;
        }
        self.decoded.lend(
            #[inline(always)]
            |decoded| {
                let decoded = decoded.as_ref()?;
                let rest = &decoded.as_bytes()[self.used.get()..];
                let line = &rest[..self.coders.newline.get().line_len(rest)?];
                self.used.update(|used| used + line.len());
                Some(decoded.part(if keeps_break { line } else { line.strip_suffix(b"\n").unwrap_or(line) }))
            },
        )
    }

    /// The next `size` characters, if they have been decoded and are easy to count.
    #[inline(always)]
    pub(super) fn ready_characters(&self, size: usize) -> Option<PyResult<Str>> {
        let decoded = self.decoded.get().filter(|decoded| decoded.is_ascii() && self.is_surely_open())?;
        let characters = decoded.as_bytes()[self.used.get()..].get(..size)?;
        self.used.update(|used| used + size);
        Some(Str::from_ascii(characters))
    }

    #[inline(always)]
    pub fn read_line(&self, size: Option<isize>) -> PyResult<Str> {
        let ready = if limit(size) == usize::MAX { self.ready_line(true) } else { None };
        ready.unwrap_or_else(|| self.read(limit(size), true))
    }

    /// Up to `size` characters, and none past the end of the line if it `stops_at_break`.
    pub(super) fn read(&self, size: usize, stops_at_break: bool) -> PyResult<Str> {
        let buffer = self.start_reading()?;
        let newline = self.coders.newline.get();
        let mut out = Builder::new();
        let mut left = size;
        loop {
            let decoded = self.decoded.get().unwrap_or_else(Str::empty);
            let rest = &decoded.as_bytes()[self.used.get()..];
            let near = &rest[..rest.len().min(left.saturating_mul(4))];
            let ends_split_break = newline == Newline::Only("\r\n") && out.ends_with(b"\r") && near.starts_with(b"\n");
            let line_len = stops_at_break.then(|| if ends_split_break { Some(1) } else { newline.line_len(near) });
            let line_len = line_len.flatten();
            let (len, count) = measure(&near[..line_len.unwrap_or(near.len())], decoded.is_ascii(), left);
            self.used.update(|used| used + len);
            left -= count;
            let is_done = left == 0 || line_len.is_some();
            if is_done && out.is_empty() {
                return Str::from_counted(&rest[..len], count);
            }
            out.push(&rest[..len])?;
            if is_done || !self.read_chunk(&buffer, if stops_at_break { 0 } else { left })? {
                return Str::from_counted(&out, size - left);
            }
        }
    }

    pub(super) fn read_all(&self) -> PyResult<Str> {
        let bytes = read_from(&self.start_reading()?, usize::MAX)?;
        let later = self.coders.decode(bytes.items(), true)?;
        drop(bytes);
        let decoded = self.decoded.get().unwrap_or_else(Str::empty);
        let earlier = decoded.part(&decoded.as_bytes()[self.used.get()..])?;
        self.snapshot.take();
        self.set_decoded(Str::empty(), 0);
        earlier.plus(&later)
    }

    #[inline]
    pub(super) fn next_line(&self) -> PyResult<Option<Value>> {
        self.is_iterating.set(true);
        let line = match self.is_exact() {
            true => Some(self.read_line(None)?).filter(|line| !line.is_empty()).map(Value::from),
            false => base::next_line(self.as_value())?,
        };
        self.is_iterating.set(line.is_some());
        Ok(line)
    }

    /// Read a line whose bad bytes, if any, spoil no other line of its chunk.
    pub fn read_line_apart(&self) -> PyResult<Str> {
        let errors = self.coders.errors.replace(Some(name!("surrogateescape").clone()));
        let line = self.read_line(None);
        self.coders.errors.set(errors);
        crate::types::codec::Codec::Utf8.decode(line?.to_os()?.as_encoded_bytes(), None)
    }
}
