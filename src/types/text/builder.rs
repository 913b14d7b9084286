//! Gathers the bytes of a new string, growing fallibly. Its buffer is handed on to the next builder, so most
//! strings are built without the allocator.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use super::Text;
use crate::object::buffer::append_bytes;
use crate::object::poll::must_stop;
use crate::prelude::*;

pub struct Builder(Vec<u8>);

/// Empty buffers. There are a few because builders nest, as the `repr` of a list does around that of an item.
static SPARE: Global<RefCell<Vec<Vec<u8>>>> = Global::new(RefCell::new(Vec::new()));
const MOST_SPARES: usize = 8;
const LARGEST_SPARE: usize = 1 << 16;

impl Default for Builder {
    #[inline(always)]
    fn default() -> Builder {
        Builder(SPARE.borrow_mut().pop().unwrap_or_default())
    }
}

impl Drop for Builder {
    #[inline]
    fn drop(&mut self) {
        let mut spare = SPARE.borrow_mut();
        if self.0.capacity() <= LARGEST_SPARE && spare.len() < MOST_SPARES {
            self.0.clear();
            spare.push(std::mem::take(&mut self.0));
        }
    }
}

impl Builder {
    #[inline(always)]
    pub fn new() -> Builder {
        Builder::default()
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> PyResult<()> {
        if more > self.0.capacity() - self.0.len() || must_stop() { self.grow(more) } else { Ok(()) }
    }

    /// Every loop that builds a long text notices Ctrl-C here. A short one, such as a message, is finished.
    #[cold]
    fn grow(&mut self, more: usize) -> PyResult<()> {
        if self.0.len() > LARGEST_SPARE {
            check_interrupt()?;
        }
        Ok(self.0.try_reserve(more.max(128))?)
    }

    #[inline(always)]
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> PyResult<()> {
        match *bytes.as_ref() {
            [] => Ok(()),
            [byte] if self.0.len() < self.0.capacity() => {
                self.0.push(byte);
                Ok(())
            }
            ref several => self.push_several(several),
        }
    }

    #[inline]
    fn push_several(&mut self, bytes: &[u8]) -> PyResult<()> {
        if !must_stop() && append_bytes(&mut self.0, bytes) { Ok(()) } else { self.grow_and_push(bytes) }
    }

    #[cold]
    fn grow_and_push(&mut self, bytes: &[u8]) -> PyResult<()> {
        self.grow(bytes.len()).map(|()| self.0.extend_from_slice(bytes))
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
        if count == 0 { Ok(()) } else { self.push_copies(Str::from_code(code).as_bytes(), count) }
    }

    pub fn push_copies(&mut self, bytes: &[u8], count: usize) -> PyResult<()> {
        let start = self.len();
        let size = bytes.len().saturating_mul(count);
        self.reserve(size)?;
        self.0.resize(start + size, bytes.first().copied().unwrap_or(0));
        if bytes.len() > 1 {
            super::edit::fill_with_copies(&mut self[start..], bytes);
        }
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
