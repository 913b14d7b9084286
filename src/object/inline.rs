//! Objects whose items follow them in the same block: digits, text, a tuple's values.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::slice;

use super::reference::Object;
use super::{Header, Layout, Payload, Ref, Trace, Type, Value, Visit, heap};
use crate::prelude::{Error, PyResult};

/// A payload of a `Head` and any number of `Item`s. It exists only inside an object's block.
#[repr(C)]
pub struct Inline<Head, Item> {
    len: usize,
    head: Head,
    items: [Item; 0],
}

impl<H, I> Inline<H, I> {
    pub const ITEMS_AT: usize = size_of::<Object<Self>>();

    pub const fn layout(traced: bool) -> Layout
    where
        Self: Trace,
    {
        /// # Safety
        /// The object is alive, and has this payload.
        unsafe fn size<H, I>(object: NonNull<Header>) -> usize {
            // SAFETY: a layout is only used on objects whose payload is of its type.
            let len = unsafe { object.cast::<Object<Inline<H, I>>>().as_ref().payload.len };
            (Inline::<H, I>::ITEMS_AT + len * size_of::<I>()).next_multiple_of(8)
        }
        let fixed = Layout::of::<Self>(traced);
        let owns_nothing = !std::mem::needs_drop::<(H, I)>();
        let drop = if owns_nothing { None } else { fixed.drop };
        Layout { size: Err(size::<H, I>), drop, destroy: super::free::destroy_owner, ..fixed }
    }

    #[inline(always)]
    fn size_for(len: usize) -> Option<usize> {
        (len <= (isize::MAX as usize / 2) / size_of::<I>())
            .then(|| (Self::ITEMS_AT + len * size_of::<I>()).next_multiple_of(8))
    }

    #[inline(always)]
    pub fn items(&self) -> &[I] {
        // SAFETY: `len` initialised items follow, in a block whose provenance is exposed.
        unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(self.items.as_ptr().addr()), self.len) }
    }
}

impl<H, I> Deref for Inline<H, I> {
    type Target = H;

    #[inline(always)]
    fn deref(&self) -> &H {
        &self.head
    }
}

impl<H, I> Drop for Inline<H, I> {
    #[inline]
    fn drop(&mut self) {
        let first = ptr::with_exposed_provenance_mut::<I>(self.items.as_ptr().addr());
        // SAFETY: each item is dropped once. The last goes first, as in CPython.
        (0..self.len).rev().for_each(|index| unsafe { first.add(index).drop_in_place() });
    }
}

// SAFETY: it owns its items.
unsafe impl<H> Trace for Inline<H, Value> {
    fn trace(&self, visit: Visit) {
        self.items().trace(visit);
    }
}

impl<H, I> Ref<Inline<H, I>>
where
    Inline<H, I>: Payload,
{
    #[inline(always)]
    fn first_item(&self) -> *mut I {
        self.object().wrapping_add(1).cast()
    }

    /// # Safety
    /// The caller writes all `len` items before anything else happens to the object.
    #[inline(always)]
    unsafe fn uninitialised(ty: &Type, head: H, len: usize) -> PyResult<Self> {
        assert!(ptr::eq(ty.layout, Inline::<H, I>::LAYOUT));
        let size = Inline::<H, I>::size_for(len).ok_or_else(Error::memory)?;
        let block = heap::alloc_object(size + ty.record_size()).ok_or_else(Error::memory)?;
        block.0.expose_provenance();
        // SAFETY: the block was sized for it just now.
        Ok(unsafe { Ref::fill(block, size, ty, Inline { len, head, items: [] }) })
    }

    /// A new object whose items `item` makes from their indices. `item` must run no Python code.
    #[inline(always)]
    pub fn alloc_with(ty: &Type, head: H, len: usize, mut item: impl FnMut(usize) -> I) -> PyResult<Self> {
        // SAFETY: the loop writes every item, and a panic in it leaks the object.
        unsafe {
            let object = std::mem::ManuallyDrop::new(Self::uninitialised(ty, head, len)?);
            (0..len).for_each(|index| object.first_item().add(index).write(item(index)));
            Ok(std::mem::ManuallyDrop::into_inner(object))
        }
    }

    /// The head and the items to change, if nothing else refers to the object.
    #[inline(always)]
    pub fn unique_mut(&mut self) -> Option<(&mut H, &mut [I])> {
        // SAFETY: this is the only reference, and it is borrowed mutably.
        self.header().is_unique().then(|| unsafe {
            (&mut (*self.object()).payload.head, slice::from_raw_parts_mut(self.first_item(), self.len))
        })
    }
}

/// Most strings are short, and for those two moves that overlap are much quicker than a call.
///
/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[inline(always)]
pub(super) unsafe fn copy_bytes(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise, and `width` is at most `size`.
    unsafe {
        let both_ends = |width: usize| {
            to.copy_from_nonoverlapping(from, width);
            to.add(size - width).copy_from_nonoverlapping(from.add(size - width), width);
        };
        match size {
            0 => {}
            1..4 => [0, size / 2, size - 1].into_iter().for_each(|at| to.add(at).write(from.add(at).read())),
            4..8 => both_ends(4),
            8..=16 => both_ends(8),
            17..=32 => both_ends(16),
            _ => to.copy_from_nonoverlapping(from, size),
        }
    }
}

impl<H, I: Copy> Ref<Inline<H, I>>
where
    Inline<H, I>: Payload,
{
    /// A new object whose items are those of `parts`, one after another.
    #[inline(always)]
    pub fn alloc_joined(ty: &Type, head: H, parts: &[&[I]]) -> PyResult<Self> {
        let len = parts.iter().fold(0usize, |len, part| len.saturating_add(part.len()));
        // SAFETY: the parts add up to `len`.
        unsafe {
            let object = Self::uninitialised(ty, head, len)?;
            let mut next = object.first_item();
            for part in parts {
                copy_bytes(part.as_ptr().cast(), next.cast(), size_of_val(*part));
                next = next.add(part.len());
            }
            Ok(object)
        }
    }

    /// How many items the block has room for.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        // SAFETY: such objects are never static.
        (unsafe { heap::block_size(self.as_value().pointer()) } - Inline::<H, I>::ITEMS_AT) / size_of::<I>()
    }

    /// Whether the length may change: nothing else refers to the object, and no record follows it.
    #[inline(always)]
    pub fn is_resizable(&self) -> bool {
        self.header().is_unique() && !self.ty().has_record()
    }

    /// Shorten a resizable object, keeping its block.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        assert!(self.is_resizable() && len <= self.len);
        // SAFETY: the reference is unique, and the items need no drop.
        unsafe { (*self.object()).payload.len = len };
    }

    /// Append to a resizable object. It may move, with room to spare, so appending is linear overall.
    #[inline(always)]
    pub fn extend_in_place(&mut self, more: &[I]) -> PyResult<()> {
        assert!(self.is_resizable());
        let len = self.len;
        if more.len() > self.capacity() - len {
            self.relocate(len + more.len())?;
        }
        // SAFETY: there is room now, and `more` cannot lie in an object that is borrowed mutably.
        unsafe {
            copy_bytes(more.as_ptr().cast(), self.first_item().add(len).cast(), size_of_val(more));
            (*self.object()).payload.len = len + more.len();
        }
        Ok(())
    }

    #[inline(never)]
    fn relocate(&mut self, len: usize) -> PyResult<()> {
        let size = Inline::<H, I>::size_for(len + len / 4).ok_or_else(Error::memory)?;
        let old = self.as_value().pointer();
        // SAFETY: the reference is unique, so the object can be moved bit by bit.
        unsafe {
            let moved = if self.header().size_class() == 0 {
                heap::resize_large_object(old, size).ok_or_else(Error::memory)?
            } else {
                let (block, size_class) = heap::alloc_object(size).ok_or_else(Error::memory)?;
                block
                    .cast::<u8>()
                    .copy_from_nonoverlapping(old.cast(), Inline::<H, I>::ITEMS_AT + size_of_val(self.items()));
                block.write(Header::new(ptr::read(self.ty()), size_class));
                heap::free_object(old);
                block
            };
            moved.expose_provenance();
            ptr::write(self, Ref::from_value_unchecked(Value::from_header(moved)));
        }
        Ok(())
    }
}

impl<H> Ref<Inline<H, u64>>
where
    Inline<H, u64>: Payload,
{
    /// An object of the built-in type, if a free list has a block for it. It has one word if `high` is zero.
    #[inline(always)]
    pub fn short_without_refill(head: H, low: u64, high: u64) -> Option<Self> {
        let (object, size_class) = heap::pop_object(Inline::<H, u64>::size_for(2)?)?;
        // SAFETY: the block was sized for two words, and an object of a built-in type like this has no record.
        unsafe {
            let header = Header::new(ptr::read(Inline::<H, u64>::builtin()), size_class);
            let payload = Inline::<H, u64> { len: 1 + usize::from(high != 0), head, items: [] };
            object.cast().write(Object { header, payload });
            let short = Self::from_value_unchecked(Value::from_header(object));
            short.first_item().write(low);
            short.first_item().add(1).write(high);
            Some(short)
        }
    }

    /// Drop a reference without the call that freeing an object of any type takes.
    ///
    /// # Safety
    /// The object is of the built-in type itself, whose head needs no drop.
    #[inline(always)]
    pub unsafe fn drop_exact(self) {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: the reference is ours, and by the caller's promise the block is all there is to free.
        unsafe {
            if this.header().release() {
                heap::free_object(this.as_value().pointer());
            }
        }
    }

    /// A new object of `len` words that hold anything, for a kernel to overwrite. Clearing them
    /// first would cost an addition a third of its time.
    #[inline(always)]
    pub fn alloc_scratch(ty: &Type, head: H, len: usize) -> PyResult<Self> {
        // SAFETY: the empty assembly may have written the block, as far as the compiler knows, and
        // any bits are a valid `u64`.
        unsafe {
            let object = Self::uninitialised(ty, head, len)?;
            std::arch::asm!("/* {} */", in(reg) object.first_item(), options(nostack, preserves_flags));
            Ok(object)
        }
    }
}

impl Ref<Inline<(), Value>> {
    /// A tuple of the `N` values at `items`, if a free list has a block for it.
    ///
    /// # Safety
    /// If it succeeds, the caller gives up the values.
    #[inline(always)]
    pub unsafe fn take_without_refill<const N: usize>(items: *const Value) -> Option<Self> {
        let (object, size_class) = heap::pop_object(Inline::<(), Value>::size_for(N)?)?;
        // SAFETY: the block was sized for it, and an exact tuple has no record. The reads are volatile
        // so that they stay word by word: a wider one would stall on the stores that came before.
        unsafe {
            let header = Header::new(ptr::read(Inline::<(), Value>::builtin()), size_class);
            object.cast().write(Object { header, payload: Inline::<(), Value> { len: N, head: (), items: [] } });
            let tuple = Self::from_value_unchecked(Value::from_header(object));
            (0..N).for_each(|index| tuple.first_item().add(index).write(items.add(index).read_volatile()));
            Some(tuple)
        }
    }
}
