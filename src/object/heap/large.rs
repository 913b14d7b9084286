//! Blocks that are too large for the free lists. Objects among them are listed, so that the collector finds them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::ptr::NonNull;

use super::{GRAIN, chunks, pressure};
use crate::object::{Global, Header, reserve};

/// What precedes a large object.
#[repr(C)]
struct Prefix {
    size: usize,
    /// Its place in [`OBJECTS`].
    index: usize,
}

static OBJECTS: Global<RefCell<Vec<NonNull<Prefix>>>> = Global::new(RefCell::new(Vec::new()));

#[inline(never)]
pub fn alloc(layout: Layout) -> Option<NonNull<u8>> {
    assert!(layout.size() > 0);
    // SAFETY: the layout is not empty.
    let block = reserve::retrying_if_small(layout.size(), || unsafe { System.alloc(layout) })?;
    pressure::count_growth(layout.size());
    chunks::ask_for_huge_pages(block, layout.size());
    Some(block)
}

/// Move a block to one of `size` bytes; on failure it stays as it was.
///
/// # Safety
/// The block came from [`alloc`] with this layout, and `size` is valid for a layout and not zero.
pub unsafe fn resize(block: NonNull<u8>, layout: Layout, size: usize) -> Option<NonNull<u8>> {
    // SAFETY: the caller's promise.
    let moved = reserve::retrying_if_small(size, || unsafe { System.realloc(block.as_ptr(), layout, size) })?;
    pressure::count_shrinkage(layout.size());
    pressure::count_growth(size);
    Some(moved)
}

/// # Safety
/// The block came from [`alloc`] with this layout, and is not used again.
#[inline(never)]
pub unsafe fn free(block: NonNull<u8>, layout: Layout) {
    pressure::count_shrinkage(layout.size());
    pressure::note_large_block_freed(layout.size());
    // SAFETY: the caller's promise.
    unsafe { System.dealloc(block.as_ptr(), layout) };
}

fn layout_of_object(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Prefix>())?, GRAIN).ok()
}

pub fn alloc_object(size: usize) -> Option<NonNull<Header>> {
    let prefix = alloc(layout_of_object(size)?)?.cast::<Prefix>();
    let mut all = OBJECTS.borrow_mut();
    // SAFETY: the block starts with room for the prefix.
    unsafe {
        prefix.write(Prefix { size, index: all.len() });
        all.push(prefix);
        Some(prefix.add(1).cast())
    }
}

/// [`resize`], for an object.
///
/// # Safety
/// `object` came from [`alloc_object`], and the caller has the only pointer to it.
pub unsafe fn resize_object(object: NonNull<Header>, size: usize) -> Option<NonNull<Header>> {
    // SAFETY: such an object follows its prefix, which says how the block was allocated.
    unsafe {
        let old = object.cast::<Prefix>().sub(1);
        let Prefix { size: old_size, index } = old.read();
        let prefix = resize(old.cast(), layout_of_object(old_size)?, layout_of_object(size)?.size())?.cast::<Prefix>();
        prefix.write(Prefix { size, index });
        OBJECTS.borrow_mut()[index] = prefix;
        Some(prefix.add(1).cast())
    }
}

/// # Safety
/// `object` came from [`alloc_object`], and nothing uses it any more.
#[inline(never)]
pub unsafe fn free_object(object: NonNull<Header>) {
    // SAFETY: such an object follows its prefix, and is listed at the index there.
    unsafe {
        let prefix = object.cast::<Prefix>().sub(1);
        let Prefix { size, index } = prefix.read();
        let mut all = OBJECTS.borrow_mut();
        all.swap_remove(index);
        if let Some(moved) = all.get_mut(index) {
            moved.as_mut().index = index;
        }
        free(prefix.cast(), layout_of_object(size).unwrap_unchecked());
    }
}

/// # Safety
/// `object` came from [`alloc_object`].
#[inline(always)]
pub unsafe fn size_of_object(object: NonNull<Header>) -> usize {
    // SAFETY: such an object follows its prefix.
    unsafe { object.cast::<Prefix>().sub(1).as_ref().size }
}

#[inline]
pub fn for_each_object(visit: impl FnMut(NonNull<Header>)) {
    // SAFETY: an object follows each prefix, in the same block.
    OBJECTS.borrow().iter().map(|prefix| unsafe { prefix.add(1) }.cast()).for_each(visit);
}
