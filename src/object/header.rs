//! The two words that every object starts with.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;

use super::Type;

/// One reference, as it stands in [`Header::word`].
pub const ONE: u64 = 1 << 16;

#[repr(C)]
pub struct Header {
    /// From the top: the reference count less one (so that the last release borrows), eight
    /// [`Mark`]s, and the block's size class.
    word: Cell<u64>,
    /// Counted only if the type is on the heap. Null while the block is free.
    pub(super) ty: UnsafeCell<ManuallyDrop<Type>>,
}

#[derive(Clone, Copy)]
pub enum Mark {
    /// The cycle collector has found it to be live.
    Reached = 1 << 8,
    /// Its finalizer has run, or has nothing to do.
    Finalized = 1 << 9,
    /// It is the one string with its text that names are compared with.
    Interned = 1 << 10,
    /// It is a class's namespace, which caches point into, so no script may get hold of it.
    Private = 1 << 11,
    /// It is, or has been, on either end of a weak reference.
    Weak = 1 << 12,
    /// It is an instance whose attributes have moved back from a dict.
    Reshaped = 1 << 13,
    /// A script has asked for its `id`, which the object that takes its place must not have.
    Identified = 1 << 14,
    /// It is a tuple whose hash has been put in a table.
    Hashed = 1 << 15,
}

impl Mark {
    /// It is the name of a global that has been given a second value. A string has no other use for this bit.
    pub const REASSIGNED: Mark = Mark::Reshaped;
}

impl Header {
    #[inline(always)]
    pub(super) const fn new(ty: Type, size_class: u8) -> Header {
        Header { word: Cell::new(size_class as u64), ty: UnsafeCell::new(ManuallyDrop::new(ty)) }
    }

    /// A header whose count no program can bring down to zero.
    pub(super) const fn immortal(ty: Type) -> Header {
        Header { word: Cell::new(1 << 62 | Mark::Reached as u64), ty: UnsafeCell::new(ManuallyDrop::new(ty)) }
    }

    #[inline(always)]
    pub fn retain(&self) {
        self.word.set(self.word.get().wrapping_add(ONE));
    }

    /// Give up a reference, and say whether it was the last.
    ///
    /// # Safety
    /// The caller owns the reference. If it was the last, the caller destroys the object.
    #[inline(always)]
    pub unsafe fn release(&self) -> bool {
        let (word, last) = self.word.get().overflowing_sub(ONE);
        self.word.set(word);
        last
    }

    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.word.get() < ONE
    }

    pub fn references(&self) -> u64 {
        self.word.get().wrapping_add(ONE) / ONE
    }

    #[inline(always)]
    pub(super) fn size_class(&self) -> usize {
        usize::from(self.word.get() as u8)
    }

    #[inline(always)]
    pub fn has(&self, mark: Mark) -> bool {
        self.word.get() & mark as u64 != 0
    }

    #[inline(always)]
    pub fn mark(&self, mark: Mark, on: bool) {
        self.word.set(self.word.get() & !(mark as u64) | if on { mark as u64 } else { 0 });
    }
}
