//! Lets a built-in that drains a generator take its items at the `yield`, which then need not suspend.
//!
//! `sum`, `any` or `list` would only look at a plain item and resume the generator at once. No Python
//! code runs in between, so nothing can tell that the generator never stopped.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::generator::Generator;
use crate::prelude::*;

/// A closure, in a form that compiled code can call.
#[repr(C)]
pub(crate) struct Taker {
    pub take: unsafe extern "C" fn(NonNull<()>, ManuallyDrop<Value>) -> usize,
    pub closure: NonNull<()>,
}

unsafe extern "C" fn call<F: FnMut(&Value) -> bool>(closure: NonNull<()>, item: ManuallyDrop<Value>) -> usize {
    // SAFETY: a taker pairs this with an `F` that outlives it, and that never reaches a `yield`.
    unsafe { closure.cast::<F>().as_mut()(&item).into() }
}

impl Generator {
    /// Give an item to the built-in that is waiting for it, and say whether that has taken it.
    #[inline(always)]
    pub(crate) fn offer(&self, item: &Value) -> bool {
        // SAFETY: a taker is set only while it lives, and the item is not dropped.
        self.taker.get().is_some_and(|taker| unsafe {
            let Taker { take, closure } = taker.read();
            take(closure, ManuallyDrop::new(std::ptr::read(item))) != 0
        })
    }

    /// See [`Iter::next_not_taken`](crate::protocol::Iter::next_not_taken).
    #[inline]
    pub fn next_not_taken<F: FnMut(&Value) -> bool>(&self, mut take: F) -> PyResult<Option<Value>> {
        let taker = Taker { take: call::<F>, closure: NonNull::from(&mut take).cast() };
        let outer = self.taker.replace(Some(NonNull::from(&taker)));
        // What a `yield from` passes on has not been offered yet.
        let item = loop {
            match self.as_value().next_item() {
                Ok(Some(item)) if self.offer(&item) => {}
                other => break other,
            }
        };
        self.taker.set(outer);
        item
    }
}
