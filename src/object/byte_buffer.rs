//! Bytes that can be taken from the front as cheaply as from the back.
//!
//! They lie anywhere in their block. The room before them is won back when the room after them runs out.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut, Range};

use super::buffer::{is_mostly_unused, trim};
use crate::prelude::*;

pub struct ByteBuffer {
    /// Lies `skipped` bytes into the block. Those bytes, and `len` more, have been written.
    first: *mut u8,
    len: usize,
    /// Counted from `first`.
    capacity: usize,
    skipped: usize,
}

impl From<Buffer<u8>> for ByteBuffer {
    fn from(bytes: Buffer<u8>) -> ByteBuffer {
        let mut bytes = ManuallyDrop::new(bytes);
        ByteBuffer { first: bytes.as_mut_ptr(), len: bytes.len(), capacity: bytes.capacity(), skipped: 0 }
    }
}

impl Default for ByteBuffer {
    fn default() -> ByteBuffer {
        Buffer::new_in(Heap).into()
    }
}

impl Drop for ByteBuffer {
    fn drop(&mut self) {
        // SAFETY: it ends here.
        drop(unsafe { self.block() });
    }
}

impl Deref for ByteBuffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the invariant of `first`.
        unsafe { std::slice::from_raw_parts(self.first, self.len) }
    }
}

impl DerefMut for ByteBuffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the invariant of `first`, and the block is ours alone.
        unsafe { std::slice::from_raw_parts_mut(self.first, self.len) }
    }
}

impl ByteBuffer {
    /// The vector that it was made from, with the skipped bytes still in it.
    ///
    /// # Safety
    /// It is neither used nor dropped afterwards.
    unsafe fn block(&self) -> Buffer<u8> {
        let ByteBuffer { first, len, capacity, skipped } = *self;
        // SAFETY: these are the buffer's own parts again.
        unsafe { Buffer::from_raw_parts_in(first.sub(skipped), skipped + len, skipped + capacity, Heap) }
    }

    #[cfg(feature = "jit")]
    pub const PARTS: [usize; 3] =
        [std::mem::offset_of!(Self, first), std::mem::offset_of!(Self, len), std::mem::offset_of!(Self, capacity)];

    pub fn block_size(&self) -> usize {
        self.skipped + self.capacity
    }

    /// The bytes at the front of their block, which `self` gives up.
    fn take(&mut self) -> Buffer<u8> {
        let old = ManuallyDrop::new(std::mem::take(self));
        // SAFETY: `old` is not dropped, and its bytes are not read again.
        let mut block = unsafe { old.block() };
        block.drain(..old.skipped);
        block
    }

    /// Move to the front of the block, and leave enough room behind to pay for the move.
    #[inline(never)]
    fn grow(&mut self, more: usize) -> PyResult<()> {
        let mut block = self.take();
        let grown = block.try_reserve_exact(more.max(block.len() / 2).max(8));
        *self = block.into();
        Ok(grown?)
    }

    #[inline]
    fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        if is_mostly_unused::<u8>(self.len, self.block_size()) {
            let mut block = self.take();
            trim(&mut block);
            *self = block.into();
        }
    }

    /// Add `more` bytes at the end.
    ///
    /// # Safety
    /// `write` fills all of them.
    #[inline(always)]
    unsafe fn append(&mut self, more: usize, write: impl FnOnce(*mut u8)) -> PyResult<()> {
        if more > self.capacity - self.len {
            self.grow(more)?;
        }
        write(self.first.wrapping_add(self.len));
        self.len += more;
        Ok(())
    }

    #[inline(always)]
    pub fn extend(&mut self, more: &[u8]) -> PyResult<()> {
        // SAFETY: the room is filled, from bytes that cannot be our own.
        unsafe { self.append(more.len(), |room| room.copy_from_nonoverlapping(more.as_ptr(), more.len())) }
    }

    /// Add zeros, or cut the end off.
    pub fn resize(&mut self, len: usize) -> PyResult<()> {
        self.truncate(len);
        let more = len - self.len;
        // SAFETY: the room is filled.
        unsafe { self.append(more, |room| room.write_bytes(0, more)) }
    }

    /// Close a gap from whichever side has fewer bytes to move.
    pub fn remove(&mut self, gap: Range<usize>) {
        let count = self[gap.clone()].len();
        let after = self.len - gap.end;
        if gap.start < after {
            self.copy_within(..gap.start, count);
            self.first = self.first.wrapping_add(count);
            self.skipped += count;
            self.capacity -= count;
        } else {
            self.copy_within(gap.end.., gap.start);
        }
        self.truncate(self.len - count);
    }

    pub fn splice(&mut self, old: Range<usize>, new: &[u8]) -> PyResult<()> {
        let len = self.len;
        let end = old.start + new.len();
        if end < old.end {
            self.remove(end..old.end);
        } else if end > old.end {
            self.resize(len + (end - old.end))?;
            self.copy_within(old.end..len, end);
        }
        self[old.start..end].copy_from_slice(new);
        Ok(())
    }
}
