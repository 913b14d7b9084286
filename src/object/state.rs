//! The runtime's state lies in statics, for speed. A static's type says whose it is.
//!
//! | Type               | It belongs to       | So it is                                                  |
//! |--------------------|---------------------|-----------------------------------------------------------|
//! | [`Global`]         | The process         | Kept: the heap, the built-in types, and caches of those   |
//! | [`PerInterpreter`] | The interpreter     | Made when it is first used, and dropped when that ends    |
//! | [`PerThread`]      | A thread of Python  | Exchanged by `vm::Thread`, which names every one of these |
#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell, UnsafeCell};
use std::ops::Deref;

use super::Global;

/// What the thread of Python that is running has to itself.
pub type PerThread<T> = Global<T>;

/// A static that each interpreter starts afresh. Declare it with `per_interpreter!`.
pub struct PerInterpreter<T: 'static> {
    value: Global<UnsafeCell<OnceCell<T>>>,
    make: fn() -> T,
    /// The static itself.
    this: &'static dyn Reset,
}

/// Declare statics that belong to the interpreter. Each is made when it is first used.
macro_rules! per_interpreter {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $ty:ty = $make:expr;)*) => {$(
        $(#[$attribute])*
        $visibility static $name: $crate::object::PerInterpreter<$ty> =
            $crate::object::PerInterpreter::new(&$name, || $make);
    )*};
}

pub(crate) use per_interpreter;

trait Reset: Sync {
    /// # Safety
    /// No reference to the value is in use.
    unsafe fn reset(&self);
}

/// The statics that have a value, the newest last.
static IN_USE: Global<RefCell<Vec<&'static dyn Reset>>> = Global::new(RefCell::new(Vec::new()));

impl<T> PerInterpreter<T> {
    pub const fn new(this: &'static PerInterpreter<T>, make: fn() -> T) -> Self {
        PerInterpreter { value: Global::new(UnsafeCell::new(OnceCell::new())), make, this }
    }
}

impl<T> Deref for PerInterpreter<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: only `reset` takes the cell mutably, and its caller answers for this reference.
        unsafe { &*self.value.get() }.get_or_init(|| {
            IN_USE.borrow_mut().push(self.this);
            (self.make)()
        })
    }
}

impl<T> Reset for PerInterpreter<T> {
    unsafe fn reset(&self) {
        // SAFETY: the caller's promise. The value is out of the cell before it is dropped.
        let old = unsafe { (*self.value.get()).take() };
        drop(old);
    }
}

/// Drop all that belongs to the interpreter.
///
/// # Safety
/// No code of the runtime is at work further up the native stack, on any thread.
pub unsafe fn reset_interpreter_state() {
    while let Some(state) = { IN_USE.borrow_mut().pop() } {
        // SAFETY: only such code could hold a reference.
        unsafe { state.reset() };
    }
}
