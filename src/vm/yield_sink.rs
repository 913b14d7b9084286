//! A yield sink lets a built-in that drains a generator take its items at the `yield`, with no suspending.
//!
//! `sum`, `any` or `list` would only look at most items and resume the generator at once. No Python
//! code runs in between, so nothing can tell that the generator never stopped.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::generator::Generator;
use crate::prelude::*;

/// A closure, in a form that compiled code can call.
#[repr(C)]
pub(crate) struct YieldSink {
    pub take: unsafe extern "C" fn(NonNull<()>, ManuallyDrop<Value>) -> usize,
    pub closure: NonNull<()>,
}

/// # Safety
/// `closure` points to an `F` that nothing else is using.
unsafe extern "C" fn call<F: FnMut(&Value) -> bool>(closure: NonNull<()>, item: ManuallyDrop<Value>) -> usize {
    // SAFETY: the caller's promise.
    unsafe { closure.cast::<F>().as_mut()(&item).into() }
}

impl Generator {
    /// Give an item to the built-in that is waiting for it, and say whether that has taken it.
    #[inline(always)]
    pub(crate) fn offer(&self, item: &Value) -> bool {
        // SAFETY: a sink is set only while it lives, and the item is not dropped.
        self.sink.get().is_some_and(|sink| unsafe {
            let YieldSink { take, closure } = sink.read();
            take(closure, ManuallyDrop::new(std::ptr::read(item))) != 0
        })
    }

    /// See [`Iter::next_refused_by`](crate::protocol::Iter::next_refused_by).
    #[inline]
    pub fn next_refused_by<F: FnMut(&Value) -> bool>(&self, mut take: F) -> PyResult<Option<Value>> {
        let sink = YieldSink { take: call::<F>, closure: NonNull::from(&mut take).cast() };
        let outer = self.sink.replace(Some(NonNull::from(&sink)));
        // What a `yield from` passes on has not been offered yet.
        let item = loop {
            match self.as_value().next_item() {
                Ok(Some(item)) if self.offer(&item) => {}
                other => break other,
            }
        };
        self.sink.set(outer);
        item
    }
}
