//! The buffer of a buffered stream: a stretch of the file, kept in memory to be read, written and moved in.
//!
//! Invariant: `bytes` is what the file holds there once `dirty` has been written out. Bytes that cannot be written
//! stay dirty, so every later flush tries them again.

use std::ops::Range;

use nix::libc::{EAGAIN, SEEK_CUR, SEEK_SET};

use crate::object::buffer::append_bytes;
use crate::prelude::*;
use crate::stdlib::io::base::{read_by_readinto, read_to_end};
use crate::stdlib::io::file::FileData;
use crate::stdlib::io::{append, layer};
use crate::types::bytes::Bytes;

/// The most that is asked of the raw stream at once, so that a huge size costs no more memory than there are bytes.
const LARGEST_READ: usize = 16 << 20;

#[derive(Default)]
pub struct Cache {
    /// How long `bytes` may grow.
    pub size: usize,
    /// Every write goes to the file's end, so nothing may be written over what was read.
    appends: bool,
    bytes: Vec<u8>,
    /// The position that the script sees, and that of the raw stream, both counted from the start of `bytes`.
    at: usize,
    raw_at: usize,
    dirty: Range<usize>,
}

fn would_block(taken: usize) -> Error {
    let message = "write could not complete without blocking";
    Error::with_args(&exc::BLOCKING_IO_ERROR, &[EAGAIN.into(), message.into(), taken.into()])
}

fn read_raw(raw: &Value, bytes: &mut Vec<u8>, most: usize) -> PyResult<Option<usize>> {
    if let Some(file) = layer::pristine::<FileData>(raw) {
        return file.read(bytes, most);
    }
    read_by_readinto(raw, bytes, most)?.transpose().map_err(|count| {
        error!(OS_ERROR, "raw readinto() returned invalid length {count} (should have been between 0 and {most})")
    })
}

/// Write to a raw stream until it has all the bytes, counting them in `written` even if it fails.
pub fn write_raw(raw: &Value, bytes: &[u8], written: &mut usize) -> PyResult<()> {
    while let rest @ [_, ..] = &bytes[*written..] {
        let count = match layer::pristine::<FileData>(raw) {
            Some(file) => file.write(rest)?.map(|count| count as isize),
            None => {
                let answer = layer::call_patiently(raw, name!("write"), &[Bytes::new(rest)?.into()])?;
                (!answer.is_none()).then(|| answer.to_isize_or(&exc::VALUE_ERROR)).transpose()?
            }
        };
        let count = count.ok_or_else(|| would_block(0))?;
        if count as usize > rest.len() {
            let most = rest.len();
            raise!(OS_ERROR, "raw write() returned invalid length {count} (should have been between 0 and {most})");
        }
        *written += count as usize;
        if *written < bytes.len() {
            check_interrupt()?;
        }
    }
    Ok(())
}

impl Cache {
    pub fn new(size: usize, appends: bool) -> Cache {
        Cache { size, appends, ..Cache::default() }
    }

    /// What can be read without asking the raw stream.
    #[inline(always)]
    pub fn available(&self) -> &[u8] {
        &self.bytes[self.at..]
    }

    #[inline(always)]
    pub fn take(&mut self, len: usize) -> &[u8] {
        self.at += len;
        &self.bytes[self.at - len..self.at]
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    fn move_raw(&mut self, raw: &Value, to: usize) -> PyResult<()> {
        if self.raw_at != to {
            layer::seek(raw, to as i64 - self.raw_at as i64, SEEK_CUR)?;
            self.raw_at = to;
        }
        Ok(())
    }

    fn write_out(&mut self, raw: &Value) -> PyResult<()> {
        if self.dirty.is_empty() {
            return Ok(());
        }
        self.move_raw(raw, self.dirty.start)?;
        let outcome = write_raw(raw, &self.bytes[..self.dirty.end], &mut self.dirty.start);
        self.raw_at = self.dirty.start;
        outcome
    }

    fn forget(&mut self) {
        self.bytes.clear();
        self.at = 0;
        self.raw_at = 0;
        self.dirty = 0..0;
    }

    /// Write out what is dirty, and leave the raw stream at the script's position with nothing held.
    pub fn empty(&mut self, raw: &Value) -> PyResult<()> {
        self.write_out(raw)?;
        self.move_raw(raw, self.at).map(|()| self.forget())
    }

    /// Read ahead once, if nothing is available. `None` is a non-blocking stream that has nothing yet.
    pub fn fill(&mut self, raw: &Value) -> PyResult<Option<&[u8]>> {
        if self.available().is_empty() {
            self.empty(raw)?;
            let Some(count) = read_raw(raw, &mut self.bytes, self.size)? else { return Ok(None) };
            self.raw_at = count;
        }
        Ok(Some(self.available()))
    }

    fn drain_into(&mut self, out: &mut Vec<u8>, most: usize) -> PyResult<()> {
        append(out, self.take(self.available().len().min(most)))
    }

    /// Read `size` bytes, unless the stream ends or would block first.
    pub fn read(&mut self, raw: &Value, size: usize) -> PyResult<Option<Vec<u8>>> {
        let mut out = Vec::new();
        while let left @ 1.. = size - out.len() {
            let count = if self.available().is_empty() && left >= self.size {
                self.empty(raw)?;
                read_raw(raw, &mut out, (left - left % self.size).min(LARGEST_READ))?
            } else {
                let count = self.fill(raw)?.map(<[u8]>::len);
                self.drain_into(&mut out, left).map(|()| count)?
            };
            match count {
                None if out.is_empty() => return Ok(None),
                None | Some(0) => break,
                Some(_) => {}
            }
        }
        Ok(Some(out))
    }

    /// Read up to `size` bytes, asking the raw stream once and only if there are none.
    pub fn read_once(&mut self, raw: &Value, size: usize) -> PyResult<Option<Bytes>> {
        if size == 0 || !self.available().is_empty() {
            return Bytes::new(self.take(self.available().len().min(size))).map(Some);
        }
        self.empty(raw)?;
        let mut out = Vec::new();
        read_raw(raw, &mut out, size.min(LARGEST_READ))?.map(|_| Bytes::new(&out)).transpose()
    }

    /// The same, but after the bytes that are held it does ask, if more are wanted than the buffer could hold.
    pub fn read_held_and_once(&mut self, raw: &Value, size: usize) -> PyResult<Option<Vec<u8>>> {
        let mut out = Vec::new();
        self.drain_into(&mut out, size)?;
        let count = match size - out.len() {
            left if left > self.size => self.empty(raw).and_then(|()| read_raw(raw, &mut out, left))?,
            1.. if out.is_empty() => {
                let count = self.fill(raw)?.map(<[u8]>::len);
                self.drain_into(&mut out, size).map(|()| count)?
            }
            _ => Some(0),
        };
        Ok((count.is_some() || !out.is_empty()).then_some(out))
    }

    pub fn read_all(&mut self, raw: &Value) -> PyResult<Option<Bytes>> {
        let mut out = Vec::new();
        self.write_out(raw)?;
        self.drain_into(&mut out, usize::MAX)?;
        self.empty(raw)?;
        let has_answered = match layer::pristine::<FileData>(raw) {
            Some(file) => file.read_all(&mut out)?,
            None => {
                let rest = match raw.try_get_attr(name!("readall"))? {
                    Some(read_all) => layer::bytes_read(read_all.call(&[])?, "readall")?,
                    None => read_to_end(raw, &[])?,
                };
                rest.map(|rest| append(&mut out, rest.items())).transpose()?.is_some()
            }
        };
        (has_answered || !out.is_empty()).then(|| Bytes::new(&out)).transpose()
    }

    /// The length of the next line, or `limit` if that is less, provided that so much is available.
    #[inline(always)]
    pub fn line_len(&self, limit: usize) -> Option<usize> {
        let near = &self.available()[..self.available().len().min(limit)];
        memchr::memchr(b'\n', near).map(|end| end + 1).or((near.len() == limit).then_some(limit))
    }

    pub fn read_line(&mut self, raw: &Value, limit: usize) -> PyResult<Bytes> {
        let mut line = Vec::new();
        loop {
            let len = self.line_len(limit - line.len());
            self.drain_into(&mut line, len.unwrap_or(usize::MAX))?;
            if len.is_some() || self.fill(raw)?.is_none_or(<[u8]>::is_empty) {
                return Bytes::new(&line);
            }
        }
    }

    /// Take the bytes if they fit, and say whether they did.
    #[inline(always)]
    pub fn hold(&mut self, bytes: &[u8]) -> PyResult<bool> {
        let end = self.at + bytes.len();
        if end > self.size || self.appends && self.dirty.len() != self.bytes.len() {
            return Ok(false);
        }
        if !self.available().is_empty() || !append_bytes(&mut self.bytes, bytes) {
            let (over, beyond) = bytes.split_at(bytes.len().min(self.available().len()));
            append(&mut self.bytes, beyond)?;
            self.bytes[self.at..][..over.len()].copy_from_slice(over);
        }
        self.dirty =
            if self.dirty.is_empty() { self.at..end } else { self.dirty.start.min(self.at)..self.dirty.end.max(end) };
        self.at = end;
        Ok(true)
    }

    /// Write or hold the bytes, counting them in `taken` even if it fails.
    pub fn write(&mut self, raw: &Value, bytes: &[u8], taken: &mut usize) -> PyResult<()> {
        if !self.hold(bytes)? {
            let mut outcome = self.empty(raw);
            if outcome.is_ok() && bytes.len() > self.size {
                outcome = write_raw(raw, bytes, taken);
            }
            outcome.or_else(|error| error.unless(&exc::BLOCKING_IO_ERROR).map(|()| self.drop_what_is_written()))?;
            let rest = &bytes[*taken..];
            let fitting = &rest[..rest.len().min(self.size - self.at)];
            if self.hold(fitting)? {
                *taken += fitting.len();
            }
            return if *taken < bytes.len() { Err(would_block(*taken)) } else { Ok(()) };
        }
        *taken = bytes.len();
        Ok(())
    }

    /// Make room after a flush that got only so far.
    fn drop_what_is_written(&mut self) {
        let written = self.dirty.start.min(self.at).min(self.raw_at);
        self.bytes.drain(..written);
        self.at -= written;
        self.raw_at -= written;
        self.dirty = self.dirty.start - written..self.dirty.end - written;
    }

    pub fn tell(&self, raw: &Value) -> PyResult<i64> {
        Ok(layer::tell(raw)?.saturating_add(self.at as i64 - self.raw_at as i64).max(0))
    }

    /// Move within the buffer if it `may_stay` and the target lies there, and else move the raw stream.
    pub fn seek(&mut self, raw: &Value, offset: i64, whence: i32, may_stay: bool) -> PyResult<i64> {
        if self.appends && !self.dirty.is_empty() {
            self.empty(raw)?;
        }
        if may_stay && !self.available().is_empty() && matches!(whence, SEEK_SET | SEEK_CUR) {
            let here = self.tell(raw)?;
            let step = if whence == SEEK_SET { offset.saturating_sub(here) } else { offset };
            if let Some(at) = self.at.checked_add_signed(step as isize).filter(|&at| at <= self.bytes.len()) {
                self.at = at;
                return Ok(here.saturating_add(step));
            }
        }
        self.write_out(raw)?;
        let lead = if whence == SEEK_CUR { self.raw_at as i64 - self.at as i64 } else { 0 };
        layer::seek(raw, offset.saturating_sub(lead), whence).inspect(|_| self.forget())
    }
}
