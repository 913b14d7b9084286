//! Memory for objects and their buffers.
//!
//! A small block comes from a free list for its size, refilled a chunk at a time. Objects and
//! buffers have chunks apart, so that every object can be found by walking chunks, with no links
//! in its header. A large block comes from the system allocator.
//!
//! Invariant: in a chunk of objects, a block is free exactly when its second word is zero.
#![allow(unsafe_code)]

mod chunks;
mod large;
pub mod pressure;

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use allocator_api2::alloc::{AllocError, Allocator};

use self::chunks::CHUNK;
pub(super) use self::large::resize_object as resize_large_object;
use super::{Global, Header};

/// A vector on our heap. Grow it with `try_reserve` where a script chooses the size.
pub type Buffer<T> = allocator_api2::vec::Vec<T, Heap>;

const GRAIN: usize = 8;
const CLASSES: usize = 65;
/// With the free lists off, every block is large, so memory checkers see each one.
const MAX_SMALL: usize = if cfg!(feature = "no-free-lists") { 0 } else { GRAIN * (CLASSES - 1) };

#[repr(C)]
struct FreeBlock {
    next: *mut FreeBlock,
    zero: usize,
}

/// The start of a chunk, which is aligned to its size.
#[repr(C, align(16))]
struct Chunk {
    block_size: usize,
    /// Scratch for [`Pool::release_empty_chunks`].
    free_blocks: usize,
}

struct Pool {
    free: [Cell<*mut FreeBlock>; CLASSES],
    chunks: RefCell<Vec<*mut Chunk>>,
}

static OBJECTS: Global<Pool> = Global::new(Pool::new());
static BUFFERS: Global<Pool> = Global::new(Pool::new());

/// Make the chunks that have no block in use available to every size, and return most of them to the system.
pub fn trim() {
    OBJECTS.release_empty_chunks();
    BUFFERS.release_empty_chunks();
    // A program that makes garbage will soon want as much again.
    chunks::keep_only(pressure::bytes_in_use());
}

fn blocks_of(chunk: *mut Chunk, block_size: usize) -> impl DoubleEndedIterator<Item = *mut FreeBlock> {
    let first = chunk.wrapping_add(1).cast::<u8>();
    (0..(CHUNK - size_of::<Chunk>()) / block_size).map(move |index| first.wrapping_add(index * block_size).cast())
}

impl Pool {
    const fn new() -> Pool {
        Pool { free: [const { Cell::new(ptr::null_mut()) }; CLASSES], chunks: RefCell::new(Vec::new()) }
    }

    /// The head of a free list, with no refill.
    #[inline(always)]
    fn pop(&self, class: usize) -> Option<NonNull<u8>> {
        let list = self.free.get(class)?;
        let block = NonNull::new(list.get())?;
        // SAFETY: a list holds only free blocks, each linked to the next.
        list.set(unsafe { block.as_ref().next });
        Some(block.cast())
    }

    #[inline(always)]
    fn take(&self, class: usize) -> Option<NonNull<u8>> {
        self.pop(class).or_else(|| self.refill(class))
    }

    #[cold]
    fn refill(&self, class: usize) -> Option<NonNull<u8>> {
        let chunk = chunks::take()?.cast::<Chunk>();
        let block_size = class * GRAIN;
        self.chunks.borrow_mut().push(chunk);
        // SAFETY: the chunk is ours alone, and its blocks lie inside it.
        unsafe {
            chunk.write(Chunk { block_size, free_blocks: 0 });
            blocks_of(chunk, block_size).rev().for_each(|block| self.give(block, class));
        }
        self.pop(class)
    }

    /// # Safety
    /// `block` is of this pool and class, and nothing uses it any more.
    #[inline(always)]
    unsafe fn give(&self, block: *mut FreeBlock, class: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let list = self.free.get_unchecked(class);
            block.write(FreeBlock { next: list.get(), zero: 0 });
            list.set(block);
        }
    }

    /// Make the chunks that have no block in use available to every size.
    fn release_empty_chunks(&self) {
        let chunk_of = |block: *mut FreeBlock| block.map_addr(|address| address & !(CHUNK - 1)).cast::<Chunk>();
        // SAFETY: the lists hold only free blocks of our chunks, and nothing else runs meanwhile.
        unsafe {
            let is_empty =
                |chunk: *mut Chunk| (*chunk).free_blocks == (CHUNK - size_of::<Chunk>()) / (*chunk).block_size;
            self.chunks.borrow().iter().for_each(|&chunk| (*chunk).free_blocks = 0);
            for list in &self.free {
                let mut block = list.get();
                while !block.is_null() {
                    (*chunk_of(block)).free_blocks += 1;
                    block = (*block).next;
                }
                let mut link = list.as_ptr();
                while !(*link).is_null() {
                    if is_empty(chunk_of(*link)) { *link = (**link).next } else { link = &raw mut (**link).next }
                }
            }
            for chunk in self.chunks.borrow_mut().extract_if(.., |chunk| is_empty(*chunk)) {
                chunks::give(chunk.cast());
            }
        }
    }
}

/// The size class of a small object.
#[inline(always)]
pub fn size_class(size: usize) -> usize {
    size.div_ceil(GRAIN)
}

/// The largest object that comes off a free list.
#[cfg(feature = "jit")]
pub const MAX_LISTED: usize = GRAIN * (CLASSES - 1);

/// Where the first free block of a size class is noted. The lists lie in a row, and a block starts with the next.
#[cfg(feature = "jit")]
pub fn free_list(class: usize) -> *const usize {
    OBJECTS.free[class].as_ptr().cast()
}

/// A block for an object and its size class, if that takes no call.
#[inline(always)]
pub(super) fn pop_object(size: usize) -> Option<(NonNull<Header>, u8)> {
    let class = size.div_ceil(GRAIN);
    Some((OBJECTS.pop(class)?.cast(), class as u8))
}

/// A block for an object, which the caller must fill at once, and its size class.
#[inline(always)]
pub fn alloc_object(size: usize) -> Option<(NonNull<Header>, u8)> {
    pop_object(size).or_else(|| alloc_object_slowly(size))
}

#[inline(never)]
fn alloc_object_slowly(size: usize) -> Option<(NonNull<Header>, u8)> {
    if size <= MAX_SMALL {
        let class = size.div_ceil(GRAIN);
        return Some((OBJECTS.take(class)?.cast(), class as u8));
    }
    Some((large::alloc_object(size)?, 0))
}

/// # Safety
/// `object` came from [`alloc_object`], and nothing uses it any more.
#[inline(always)]
pub unsafe fn free_object(object: NonNull<Header>) {
    // SAFETY: the caller's promise, and the header says where the block came from.
    unsafe {
        match object.as_ref().size_class() {
            0 => large::free_object(object),
            class => OBJECTS.give(object.as_ptr().cast(), class),
        }
    }
}

/// The size of an object's block, which may be more than was asked for.
///
/// # Safety
/// `object` came from [`alloc_object`].
#[inline(always)]
pub(super) unsafe fn block_size(object: NonNull<Header>) -> usize {
    // SAFETY: the caller's promise.
    unsafe {
        match object.as_ref().size_class() {
            0 => large::size_of_object(object),
            class => class * GRAIN,
        }
    }
}

/// Visit every object on the heap.
///
/// # Safety
/// `visit` neither makes nor frees an object.
#[inline]
pub(super) unsafe fn walk(mut visit: impl FnMut(NonNull<Header>)) {
    // SAFETY: the invariant tells blocks in use from free ones.
    unsafe {
        for &chunk in OBJECTS.chunks.borrow().iter() {
            for block in blocks_of(chunk, (*chunk).block_size).filter(|&block| (*block).zero != 0) {
                visit(NonNull::new_unchecked(block.cast()));
            }
        }
        large::for_each_object(visit);
    }
}

/// Each block size that has free object blocks, and how many.
pub fn free_lists() -> impl Iterator<Item = (usize, usize)> {
    OBJECTS.free.iter().enumerate().filter(|(_, list)| !list.get().is_null()).map(|(class, list)| {
        // SAFETY: a list holds only free blocks, each linked to the next.
        let next = |block: &NonNull<FreeBlock>| NonNull::new(unsafe { block.as_ref().next });
        (class * GRAIN, std::iter::successors(NonNull::new(list.get()), next).count())
    })
}

/// The allocator of [`Buffer`]s.
#[derive(Clone, Copy, Default)]
pub struct Heap;

fn is_small(layout: Layout) -> bool {
    layout.size() <= MAX_SMALL && layout.align() <= GRAIN
}

/// Buffers come and go in many sizes, so they use every other class.
fn class_of(layout: Layout) -> usize {
    layout.size().div_ceil(2 * GRAIN).max(1) * 2
}

// SAFETY: a block stays valid until it is given back, and its layout tells where it came from.
unsafe impl Allocator for Heap {
    #[inline(always)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = if is_small(layout) { BUFFERS.take(class_of(layout)) } else { large::alloc(layout) };
        Ok(NonNull::slice_from_raw_parts(block.ok_or(AllocError)?, layout.size()))
    }

    #[inline(always)]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the block came from `allocate` with this layout.
        unsafe {
            if is_small(layout) {
                BUFFERS.give(block.as_ptr().cast(), class_of(layout));
            } else {
                large::free(block, layout);
            }
        }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: the block came from `allocate` with `old`, and `new` is no smaller.
        unsafe {
            if is_small(old) || old.align() != new.align() {
                let grown = self.allocate(new)?;
                grown.cast::<u8>().copy_from_nonoverlapping(block, old.size());
                self.deallocate(block, old);
                return Ok(grown);
            }
            let grown = large::resize(block, old, new.size()).ok_or(AllocError)?;
            Ok(NonNull::slice_from_raw_parts(grown, new.size()))
        }
    }
}
