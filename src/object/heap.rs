//! Memory for objects and their buffers.
//!
//! A small block comes from a free list for its size, refilled a chunk at a time. Objects and
//! buffers have chunks apart, so that every object can be found by walking chunks, with no links
//! in its header. A large block comes from the system allocator.
//!
//! Invariant: in a chunk of objects, a block is free exactly when its second word is zero.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use allocator_api2::alloc::{AllocError, Allocator};

use super::{Global, Header, poll, reserve};

/// A vector on our heap. Grow it with `try_reserve` where a script chooses the size.
pub type Buffer<T> = allocator_api2::vec::Vec<T, Heap>;

const GRAIN: usize = 8;
const CLASSES: usize = 65;
/// With the free lists off, every block is large, so memory checkers see each one.
const MAX_SMALL: usize = if cfg!(feature = "no-free-lists") { 0 } else { GRAIN * (CLASSES - 1) };
const CHUNK: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
const REGION: usize = HUGE_PAGE;
/// How much the heap may grow before the first cycle collection, and at least between two.
const MIN_ALLOWANCE: usize = 4 << 20;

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

/// What precedes a large object.
#[repr(C, align(16))]
struct Large {
    size: usize,
    /// Its place in [`LARGE_OBJECTS`].
    index: usize,
}

struct Pool {
    free: [Cell<*mut FreeBlock>; CLASSES],
    chunks: RefCell<Vec<*mut Chunk>>,
}

static OBJECTS: Global<Pool> = Global::new(Pool::new());
static BUFFERS: Global<Pool> = Global::new(Pool::new());
static LARGE_OBJECTS: Global<RefCell<Vec<*mut Large>>> = Global::new(RefCell::new(Vec::new()));
static SPARE_CHUNKS: Global<RefCell<Vec<*mut Chunk>>> = Global::new(RefCell::new(Vec::new()));
/// What has not been handed out of the newest region: its start and its length.
static UNTOUCHED: Global<Cell<(*mut u8, usize)>> = Global::new(Cell::new((ptr::null_mut(), 0)));
static BYTES_IN_USE: Global<Cell<usize>> = Global::new(Cell::new(0));
static COLLECT_AT: Global<Cell<usize>> = Global::new(Cell::new(MIN_ALLOWANCE));

fn count_growth(bytes: usize) {
    BYTES_IN_USE.set(BYTES_IN_USE.get() + bytes);
    if collection_is_due() {
        poll::request();
    }
}

fn count_shrinkage(bytes: usize) {
    BYTES_IN_USE.set(BYTES_IN_USE.get() - bytes);
}

pub fn bytes_in_use() -> usize {
    BYTES_IN_USE.get()
}

pub fn collection_is_due() -> bool {
    BYTES_IN_USE.get() >= COLLECT_AT.get()
}

/// Give empty chunks back, and let the heap grow to `factor` times its size before the next
/// collection. Geometric growth keeps the collector's total cost linear.
pub fn end_collection(factor: usize) {
    OBJECTS.release_empty_chunks();
    BUFFERS.release_empty_chunks();
    postpone_collection(factor);
}

pub fn postpone_collection(factor: usize) {
    COLLECT_AT.set((bytes_in_use() * factor).max(bytes_in_use() + MIN_ALLOWANCE));
}

fn take_chunk() -> Option<*mut Chunk> {
    if let Some(chunk) = SPARE_CHUNKS.borrow_mut().pop() {
        return Some(chunk);
    }
    if UNTOUCHED.get().1 == 0 {
        UNTOUCHED.set((new_region()?.as_ptr(), REGION));
    }
    let (start, len) = UNTOUCHED.get();
    UNTOUCHED.set((start.wrapping_add(CHUNK), len - CHUNK));
    Some(start.cast())
}

fn new_region() -> Option<NonNull<u8>> {
    if bytes_in_use() > 0 {
        reserve::replenish();
    }
    // A small program must not pay for a whole huge page.
    let is_huge = bytes_in_use() >= 3 * HUGE_PAGE;
    let layout = Layout::from_size_align(REGION, if is_huge { HUGE_PAGE } else { CHUNK }).ok()?;
    // SAFETY: the layout is not empty.
    reserve::retrying(|| unsafe { alloc::alloc(layout) }).inspect(|&region| ask_for_huge_pages(region, REGION))
}

/// Ask that the huge pages that lie wholly in a block be used as such: it saves most of their faults.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(block: NonNull<u8>, size: usize) {
    const PAGE: usize = 4 << 10;
    if block.align_offset(HUGE_PAGE) + HUGE_PAGE <= size {
        // The advice covers the block's first page, or the kernel would split the mapping and `realloc` could not move
        // it.
        let start = block.as_ptr().map_addr(|address| address & !(PAGE - 1));
        // SAFETY: this advice changes no contents. It is only advice, so a refusal does not matter.
        let _ = unsafe {
            rustix::mm::madvise(start.cast(), size + block.addr().get() % PAGE, rustix::mm::Advice::LinuxHugepage)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: NonNull<u8>, _: usize) {}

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
        let chunk = take_chunk()?;
        let block_size = class * GRAIN;
        count_growth(CHUNK);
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
                count_shrinkage(CHUNK);
                SPARE_CHUNKS.borrow_mut().push(chunk);
            }
        }
    }
}

fn large_layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Large>())?, GRAIN).ok()
}

/// The size class of a small object.
#[cfg(feature = "jit")]
pub fn size_class(size: usize) -> usize {
    size.div_ceil(GRAIN)
}

/// The size of the block that an object gets, if it is small.
#[cfg(feature = "jit")]
pub fn block_size_for(size: usize) -> Option<usize> {
    (size <= MAX_SMALL).then(|| size_class(size) * GRAIN)
}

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
    let layout = large_layout(size)?;
    // SAFETY: the layout is not empty.
    let large = reserve::retrying_if_small(size, || unsafe { alloc::alloc(layout) })?.cast::<Large>();
    count_growth(size);
    ask_for_huge_pages(large.cast(), size);
    let mut all = LARGE_OBJECTS.borrow_mut();
    // SAFETY: the block starts with room for the prefix.
    unsafe {
        large.write(Large { size, index: all.len() });
        all.push(large.as_ptr());
        Some((large.add(1).cast(), 0))
    }
}

/// Move a large object to a block of `size` bytes; on failure it stays as it was.
///
/// # Safety
/// `object` is large, and the caller has the only pointer to it.
pub(super) unsafe fn resize_large_object(object: NonNull<Header>, size: usize) -> Option<NonNull<Header>> {
    // SAFETY: the block came from `alloc_object_slowly` with this layout.
    unsafe {
        let old = object.cast::<Large>().sub(1);
        let Large { size: old_size, index } = old.read();
        let moved = alloc::realloc(old.as_ptr().cast(), large_layout(old_size)?, large_layout(size)?.size());
        let large = NonNull::new(moved)?.cast::<Large>();
        large.write(Large { size, index });
        LARGE_OBJECTS.borrow_mut()[index] = large.as_ptr();
        count_shrinkage(old_size);
        count_growth(size);
        Some(large.add(1).cast())
    }
}

/// # Safety
/// `object` came from [`alloc_object`], and nothing uses it any more.
#[inline(always)]
pub unsafe fn free_object(object: NonNull<Header>) {
    // SAFETY: the caller's promise, and the header says where the block came from.
    unsafe {
        match object.as_ref().size_class() {
            0 => free_large_object(object),
            class => OBJECTS.give(object.as_ptr().cast(), class),
        }
    }
}

/// # Safety
/// As for [`free_object`], and the object is large.
#[inline(never)]
unsafe fn free_large_object(object: NonNull<Header>) {
    // SAFETY: a large object follows its prefix, and is listed at the index there.
    unsafe {
        let large = object.cast::<Large>().sub(1);
        let Large { size, index } = large.read();
        let mut all = LARGE_OBJECTS.borrow_mut();
        all.swap_remove(index);
        if let Some(&moved) = all.get(index) {
            (*moved).index = index;
        }
        count_shrinkage(size);
        alloc::dealloc(large.as_ptr().cast(), large_layout(size).unwrap_unchecked());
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
            0 => object.cast::<Large>().sub(1).as_ref().size,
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
        for &large in LARGE_OBJECTS.borrow().iter() {
            visit(NonNull::new_unchecked(large.add(1).cast()));
        }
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
        let block = if is_small(layout) { BUFFERS.take(class_of(layout)) } else { alloc_large_buffer(layout) };
        Ok(NonNull::slice_from_raw_parts(block.ok_or(AllocError)?, layout.size()))
    }

    #[inline(always)]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the block came from `allocate` with this layout.
        unsafe {
            if is_small(layout) {
                BUFFERS.give(block.as_ptr().cast(), class_of(layout));
            } else {
                count_shrinkage(layout.size());
                alloc::dealloc(block.as_ptr(), layout);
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
            let grown = reserve::retrying_if_small(new.size(), || alloc::realloc(block.as_ptr(), old, new.size()));
            let grown = grown.ok_or(AllocError)?;
            count_growth(new.size() - old.size());
            Ok(NonNull::slice_from_raw_parts(grown, new.size()))
        }
    }
}

#[inline(never)]
fn alloc_large_buffer(layout: Layout) -> Option<NonNull<u8>> {
    // SAFETY: a large layout is not empty.
    let block = reserve::retrying_if_small(layout.size(), || unsafe { alloc::alloc(layout) })?;
    count_growth(layout.size());
    ask_for_huge_pages(block, layout.size());
    Some(block)
}
