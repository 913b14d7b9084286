//! The stack that frames lie on, which grows in chunks, and the limit on its depth.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ptr;

use super::frame::Frame;
use crate::prelude::*;

const CHUNK: usize = 128 << 10;
const DEFAULT_LIMIT: usize = 1000;

#[repr(C)]
pub(crate) struct CallStack {
    pub current: Cell<*const Frame>,
    pub top: Cell<*mut u8>,
    pub end: Cell<*mut u8>,
    /// How many more frames `limit` allows.
    pub headroom: Cell<isize>,
    /// The recursion limit, as of when this stack last ran.
    limit: Cell<usize>,
    chunks: RefCell<Vec<Vec<MaybeUninit<u64>>>>,
    chunks_in_use: Cell<usize>,
}

pub(crate) static CALLS: PerThread<CallStack> = PerThread::new(CallStack::new());

per_interpreter! {
    static LIMIT: Cell<usize> = Cell::new(DEFAULT_LIMIT);
}

pub fn recursion_limit() -> usize {
    LIMIT.get()
}

/// How many frames are running.
pub(super) fn depth() -> isize {
    CALLS.limit.get() as isize - CALLS.headroom.get()
}

pub fn set_recursion_limit(limit: usize) -> PyResult<()> {
    let depth = depth();
    if limit as isize <= depth {
        raise!(
            RECURSION_ERROR,
            "cannot set the recursion limit to {limit} at the recursion depth {depth}: the limit is too low"
        );
    }
    // Compiled code has counted on the old limit, and leaves if its frames are looked at.
    Frame::with_current(|frame| std::iter::successors(frame, |frame| frame.caller()).count());
    LIMIT.set(limit);
    CALLS.apply_limit();
    Ok(())
}

#[inline(always)]
pub(crate) fn check_depth() -> PyResult<()> {
    if CALLS.headroom.get() <= 0 {
        raise!(RECURSION_ERROR, "maximum recursion depth exceeded");
    }
    Ok(())
}

impl CallStack {
    pub const fn new() -> CallStack {
        CallStack {
            current: Cell::new(ptr::null()),
            top: Cell::new(ptr::null_mut()),
            end: Cell::new(ptr::null_mut()),
            headroom: Cell::new(DEFAULT_LIMIT as isize),
            limit: Cell::new(DEFAULT_LIMIT),
            chunks: RefCell::new(Vec::new()),
            chunks_in_use: Cell::new(0),
        }
    }

    /// Exchange the frames of this, the running stack, with another's.
    pub(super) fn swap(&self, other: &CallStack) {
        let CallStack { current, top, end, headroom, limit, chunks, chunks_in_use } = self;
        current.swap(&other.current);
        top.swap(&other.top);
        end.swap(&other.end);
        headroom.swap(&other.headroom);
        limit.swap(&other.limit);
        chunks.swap(&other.chunks);
        chunks_in_use.swap(&other.chunks_in_use);
        self.apply_limit();
    }

    /// Follow the interpreter's limit, which any thread may have set.
    fn apply_limit(&self) {
        let old = self.limit.replace(recursion_limit());
        self.headroom.update(|headroom| headroom + recursion_limit() as isize - old as isize);
    }

    #[cold]
    pub(super) fn start_chunk(&self, size: usize) -> PyResult<(*mut u8, *mut u8)> {
        let mut chunks = self.chunks.borrow_mut();
        let index = self.chunks_in_use.get();
        if chunks.get(index).is_none_or(|spare| spare.capacity() * 8 < size) {
            let mut chunk = Vec::new();
            chunk.try_reserve_exact(size.max(CHUNK) / 8)?;
            chunks.truncate(index);
            chunks.push(chunk);
        }
        self.chunks_in_use.set(index + 1);
        let room = chunks[index].spare_capacity_mut().as_mut_ptr_range();
        Ok((self.top.replace(room.start.cast()), self.end.replace(room.end.cast())))
    }

    #[cold]
    pub(super) fn leave_chunk(&self, (top, end): (*mut u8, *mut u8)) {
        // It stays as a spare, so that a call at the edge does not allocate each time.
        self.chunks.borrow_mut().truncate(self.chunks_in_use.get());
        self.chunks_in_use.set(self.chunks_in_use.get() - 1);
        self.top.set(top);
        self.end.set(end);
    }
}
