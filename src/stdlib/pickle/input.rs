//! A pickle's bytes: all at hand, or read from a file a frame or an argument at a time, and never past the end.

use super::cannot_load;
use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};

pub struct Input {
    /// The file's `read` and `readline`.
    file: Option<(Value, Value)>,
    held: Bytes,
    position: usize,
}

fn truncated() -> Error {
    cannot_load("pickle data was truncated")
}

impl Input {
    pub fn new(file: Option<(Value, Value)>, held: Option<&Value>) -> PyResult<Input> {
        Ok(Input { file, held: held.map_or_else(|| Bytes::new(b""), frozen_bytes)?, position: 0 })
    }

    #[inline]
    fn rest(&self) -> &[u8] {
        &self.held.items()[self.position..]
    }

    fn add(&mut self, more: &Value) -> PyResult<()> {
        let more = frozen_bytes(more)?;
        self.held = if self.rest().is_empty() { more } else { Bytes::new(&[self.rest(), more.items()].concat())? };
        self.position = 0;
        Ok(())
    }

    /// Whether so many bytes are at hand, once the file has been asked. A count may be wrong, so it is believed by degrees.
    #[cold]
    fn fetch(&mut self, count: usize) -> PyResult<bool> {
        let Some((read, _)) = self.file.clone() else { return Ok(false) };
        while let held = self.rest().len()
            && held < count
        {
            let wanted = (count - held).min(held.max(1 << 20));
            self.add(&read.call(&[wanted.into()])?)?;
            if self.rest().len() == held {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub fn expect(&mut self, count: usize) -> PyResult<()> {
        if self.rest().len() >= count || self.fetch(count)? { Ok(()) } else { Err(truncated()) }
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> PyResult<&[u8]> {
        self.expect(count)?;
        self.position += count;
        Ok(&self.held.items()[self.position - count..self.position])
    }

    #[inline]
    pub fn op(&mut self) -> PyResult<u8> {
        if self.rest().is_empty() && !self.fetch(1)? {
            raise!(EOF_ERROR, "Ran out of input");
        }
        self.take(1).map(|op| op[0])
    }

    /// A number of so many bytes, the lowest first.
    #[inline]
    pub fn number(&mut self, size: usize) -> PyResult<u64> {
        Ok(self.take(size)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// A length in so many bytes, and then that many.
    #[inline]
    pub fn counted(&mut self, size: usize) -> PyResult<&[u8]> {
        let count = isize::try_from(self.number(size)?);
        self.take(count.map_err(|_| error!(OVERFLOW_ERROR, "length exceeds system's maximum size"))? as usize)
    }

    /// A line, without its end.
    pub fn line(&mut self) -> PyResult<&[u8]> {
        if let Some((_, read_line)) = self.file.as_ref().filter(|_| !self.rest().contains(&b'\n')) {
            self.add(&read_line.call(&[])?)?;
        }
        let len = memchr::memchr(b'\n', self.rest()).ok_or_else(truncated)?;
        self.take(len + 1).map(|line| &line[..len])
    }
}
