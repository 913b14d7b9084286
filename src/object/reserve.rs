//! Turns running out of memory into a `MemoryError`.
//!
//! Sizes that a script chooses are allocated fallibly. The many small allocations are not: when
//! one fails, a piece of a reserve is given back to the system to carry it, and the next check
//! for interruptions raises the error.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use super::heap::pressure;
use super::poll;

/// A piece is never touched, so it costs address space alone.
const PIECE: Layout = Layout::new::<[u8; 6 << 20]>();
/// A larger request that fails is simply refused.
const MAX_CARRIED: usize = 2 << 20;

static PIECES: [AtomicPtr<u8>; 4] = [const { AtomicPtr::new(ptr::null_mut()) }; 4];
static EXHAUSTED: AtomicBool = AtomicBool::new(false);

/// Set aside the pieces that are missing, as far as there is memory for them.
pub fn replenish() {
    for piece in PIECES.iter().filter(|piece| piece.load(Relaxed).is_null()) {
        // SAFETY: the layout is not empty.
        piece.store(unsafe { System.alloc(PIECE) }, Relaxed);
    }
}

/// Find out whether this much memory is to be had, before work that cannot survive a refusal.
pub fn probe(size: usize) -> Result<(), std::collections::TryReserveError> {
    // The optimiser would drop an allocation that nothing uses, and call it a success.
    let mut block = Vec::<u8>::new();
    block.try_reserve_exact(size).map(|()| drop(std::hint::black_box(block)))
}

/// Whether the system would map this much more. The allocator may have room of its own when it would not.
pub fn can_map(size: usize) -> bool {
    use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
    // SAFETY: the mapping is new, and nothing uses it.
    unsafe {
        let mapped = mmap_anonymous(ptr::null_mut(), size, ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE);
        mapped.and_then(|start| munmap(start, size)).is_ok()
    }
}

/// Whether the reserve has been drawn on since this was last asked.
pub fn take_exhaustion() -> bool {
    EXHAUSTED.swap(false, Relaxed)
}

/// Allocate, and on failure draw on the reserve.
#[inline]
pub fn retrying(mut allocate: impl FnMut() -> *mut u8) -> Option<NonNull<u8>> {
    loop {
        match NonNull::new(allocate()) {
            None if release_piece() => {}
            block => return block,
        }
    }
}

#[inline]
pub fn retrying_if_small(size: usize, mut allocate: impl FnMut() -> *mut u8) -> Option<NonNull<u8>> {
    if size <= MAX_CARRIED { retrying(allocate) } else { NonNull::new(allocate()) }
}

#[cold]
fn release_piece() -> bool {
    let mut pieces = PIECES.iter().map(|piece| piece.swap(ptr::null_mut(), Relaxed));
    let Some(piece) = pieces.find(|piece| !piece.is_null()) else { return false };
    // SAFETY: it came from `replenish`, and the swap made it ours alone.
    unsafe { System.dealloc(piece, PIECE) };
    EXHAUSTED.store(true, Relaxed);
    poll::request_stop();
    true
}

/// The system's allocator, watched by the interpreter. With it as the `#[global_allocator]`, memory that runs out
/// inside Rust's own collections is a `MemoryError` too, and what objects hold in those brings a collection nearer.
pub struct ReserveAllocator;

#[inline]
fn counted(size: usize, allocate: impl FnMut() -> *mut u8) -> *mut u8 {
    retrying_if_small(size, allocate).inspect(|_| pressure::count_growth(size)).map_or(ptr::null_mut(), NonNull::as_ptr)
}

// SAFETY: every block comes from `System`, and goes back to it.
unsafe impl GlobalAlloc for ReserveAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise; a failed attempt leaves the block as it was.
        let moved = counted(size, || unsafe { System.realloc(block, layout, size) });
        if !moved.is_null() {
            pressure::count_shrinkage(layout.size());
        }
        moved
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        pressure::count_shrinkage(layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
