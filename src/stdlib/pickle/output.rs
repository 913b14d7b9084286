//! Gathers a pickle's bytes into frames, and passes them on to the file if there is one.

use super::opcode::FRAME;
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::text::Builder;

/// A frame ends once it is this long, and a text that is this long goes outside any.
const FRAME_SIZE: usize = 1 << 16;

pub struct Output {
    /// The file's `write`.
    write: Option<Value>,
    /// What is finished, and what will be the next frame.
    done: Builder,
    open: Builder,
    has_frames: bool,
}

impl Output {
    pub fn new(write: Option<Value>, start: &[u8], has_frames: bool) -> PyResult<Output> {
        let mut done = Builder::new();
        done.push(start).map(|()| Output { write, done, open: Builder::new(), has_frames })
    }

    #[inline]
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> PyResult<()> {
        self.open.push(bytes)
    }

    /// An instruction with a number, in the first of `sizes` bytes that holds it. An op of 0 is not to be had.
    #[inline]
    pub fn push_sized(&mut self, ops: [u8; 3], sizes: [usize; 3], number: usize) -> PyResult<()> {
        let fits = |&(op, size): &(u8, usize)| op != 0 && (size == 8 || number >> (8 * size) == 0);
        let Some((op, size)) = ops.into_iter().zip(sizes).find(fits) else {
            raise!(OVERFLOW_ERROR, "serializing more than 4 GiB requires pickle protocol 4 or higher")
        };
        self.open.push([op]).and_then(|()| self.open.push(&(number as u64).to_le_bytes()[..size]))
    }

    /// An instruction with a length of 1, 4 or 8 bytes, and then so many.
    #[inline]
    pub fn push_counted(&mut self, ops: [u8; 3], bytes: &[u8]) -> PyResult<()> {
        let is_long = bytes.len() >= FRAME_SIZE;
        if is_long {
            self.end_frame(self.has_frames)?;
        }
        self.push_sized(ops, [1, 4, 8], bytes.len())?;
        if is_long { self.end_frame(false).and_then(|()| self.done.push(bytes)) } else { self.open.push(bytes) }
    }

    fn end_frame(&mut self, has_header: bool) -> PyResult<()> {
        if has_header && self.open.len() >= 4 {
            self.done.push([FRAME]).and_then(|()| self.done.push((self.open.len() as u64).to_le_bytes()))?;
        }
        self.done.push(&*std::mem::take(&mut self.open))
    }

    /// Call this between objects. It may run Python code.
    #[inline]
    pub fn pause(&mut self) -> PyResult<()> {
        let is_held_back = self.write.is_some() && self.done.len() >= FRAME_SIZE;
        if self.open.len() < FRAME_SIZE && !is_held_back { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> PyResult<()> {
        if self.open.len() >= FRAME_SIZE {
            self.end_frame(self.has_frames)?;
        }
        check_interrupt()?;
        let Some(write) = &self.write else { return Ok(()) };
        write.call(&[std::mem::take(&mut self.done).finish::<Bytes>()?.into()]).map(drop)
    }

    /// All that has not gone to a file.
    pub fn finish(mut self) -> PyResult<Bytes> {
        self.end_frame(self.has_frames)?;
        self.flush().and_then(|()| self.done.finish())
    }
}
