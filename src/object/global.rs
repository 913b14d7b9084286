//! Cells for the runtime's statics and for the fields of objects.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use super::{Ref, Trace, Value, Visit};

/// A static that only the holder of the runtime's lock touches.
#[repr(transparent)]
pub struct Global<T>(T);

// SAFETY: every way into the runtime takes its one lock, and no value outlives that hold unless
// it is kept where only the runtime reaches it.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Self {
        Global(value)
    }
}

impl<T> Deref for Global<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// What a cell holds, with no look at its flag but in a debug build. The flag would cost a fast handler a branch.
///
/// # Safety
/// The cell is not borrowed mutably, now or while the result is used.
#[inline(always)]
pub unsafe fn borrow_unguarded<T>(cell: &RefCell<T>) -> &T {
    debug_assert!(cell.try_borrow().is_ok());
    // SAFETY: the caller's promise.
    unsafe { &*cell.as_ptr() }
}

/// The same, to change it.
///
/// # Safety
/// The cell is not borrowed at all, now or while the result is used.
#[inline(always)]
#[expect(clippy::mut_from_ref, reason = "it is what a cell is for")]
pub unsafe fn borrow_unguarded_mut<T>(cell: &RefCell<T>) -> &mut T {
    debug_assert!(cell.try_borrow_mut().is_ok());
    // SAFETY: the caller's promise.
    unsafe { &mut *cell.as_ptr() }
}

/// A type whose `clone` only counts a reference.
pub trait Handle: Clone {}
impl Handle for Value {}
impl<T> Handle for Ref<T> {}
impl<T: Handle> Handle for Option<T> {}

/// A value that can be replaced behind a shared reference, with no borrow to track.
#[derive(Default)]
#[repr(transparent)]
pub struct Field<T>(Cell<T>);

impl<T: Handle> Field<T> {
    pub const fn new(value: T) -> Self {
        Field(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: cloning a handle cannot reach this cell.
        unsafe { (*self.0.as_ptr()).clone() }
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        self.0.set(value);
    }

    #[inline(always)]
    pub fn replace(&self, value: T) -> T {
        self.0.replace(value)
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: Handle + Default> Field<T> {
    /// Look at the value without counting a reference. Meanwhile the field holds its default, and is not set.
    #[inline(always)]
    pub fn lend<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        let value = self.0.take();
        let result = look(&value);
        std::mem::forget(self.0.replace(value));
        result
    }
}

impl Field<Value> {
    /// As [`Value::as_pooled`], without taking a reference.
    #[inline(always)]
    pub fn as_pooled(&self) -> Option<i64> {
        // SAFETY: reading the word cannot reach this cell.
        unsafe { (*self.0.as_ptr()).as_pooled() }
    }
}

impl<T: Handle> Field<Option<T>> {
    pub fn take(&self) -> Option<T> {
        self.0.take()
    }

    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> T {
        self.get().unwrap_or_else(|| {
            let made = make();
            self.set(Some(made.clone()));
            made
        })
    }
}

// SAFETY: it owns what is inside it.
unsafe impl<T: Handle + Trace> Trace for Field<T> {
    fn trace(&self, visit: Visit) {
        // SAFETY: a visitor only looks at headers, so the cell stays as it is.
        unsafe { (*self.0.as_ptr()).trace(visit) }
    }
}

impl Field<Value> {
    #[inline(always)]
    pub fn is_missing(&self) -> bool {
        // SAFETY: this only looks at the word.
        unsafe { (*self.0.as_ptr()).is_missing() }
    }

    /// Set a field that holds `MISSING`, and so has nothing to release.
    #[inline(always)]
    pub fn initialise(&self, value: Value) {
        std::mem::forget(self.0.replace(value));
    }
}
