//! Gathers the bytes of a new string. Short results never touch the allocator, and long ones grow fallibly.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::Text;
use crate::prelude::*;

#[derive(Default)]
pub struct Builder(SmallVec<[u8; 128]>);

impl Builder {
    #[inline(always)]
    pub fn new() -> Builder {
        Builder::default()
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> PyResult<()> {
        if more > self.0.capacity() - self.0.len() { self.grow(more) } else { Ok(()) }
    }

    #[inline(never)]
    fn grow(&mut self, more: usize) -> PyResult<()> {
        let capacity = self.0.len().saturating_add(more).max(2 * self.0.len());
        self.0.try_grow(capacity).map_err(|_| Error::memory())
    }

    #[inline]
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> PyResult<()> {
        let bytes = bytes.as_ref();
        self.reserve(bytes.len())?;
        match *bytes {
            [] => {}
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    /// Append a code point as UTF-8, even a surrogate.
    #[inline]
    pub fn push_code(&mut self, code: u32) -> PyResult<()> {
        let tail = |shift: u32| 0x80 | (code >> shift) as u8 & 0x3F;
        match code {
            ..0x80 => self.push([code as u8]),
            0x80..0x800 => self.push([0xC0 | (code >> 6) as u8, tail(0)]),
            0x800..0x10000 => self.push([0xE0 | (code >> 12) as u8, tail(6), tail(0)]),
            _ => self.push([0xF0 | (code >> 18) as u8, tail(12), tail(6), tail(0)]),
        }
    }

    #[inline]
    pub fn push_repeated(&mut self, code: u32, count: usize) -> PyResult<()> {
        if count == 0 {
            return Ok(());
        }
        let mut once = Builder::new();
        once.push_code(code)?;
        self.push_copies(&once, count)
    }

    pub fn push_copies(&mut self, bytes: &[u8], count: usize) -> PyResult<()> {
        let (start, size) = (self.len(), bytes.len().saturating_mul(count));
        self.reserve(size)?;
        self.0.resize(start + size, 0);
        super::edit::fill_with_copies(&mut self[start..], bytes);
        Ok(())
    }

    /// Append `\xhh`, `\uhhhh` or `\Uhhhhhhhh`, whichever is the shortest that holds `code`.
    pub fn push_escaped(&mut self, code: u32) -> PyResult<()> {
        self.push(match code {
            ..0x100 => format!("\\x{code:02x}"),
            0x100..0x10000 => format!("\\u{code:04x}"),
            _ => format!("\\U{code:08x}"),
        })
    }

    pub fn push_repr(&mut self, value: &Value) -> PyResult<()> {
        self.push(value.repr()?.as_bytes())
    }

    #[inline]
    pub fn finish<T: Text>(&self) -> PyResult<T> {
        T::make(&self.0)
    }
}

impl Deref for Builder {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Builder {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
