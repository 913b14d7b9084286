//! How an object tells the cycle collector what it owns.
#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use super::buffer::{STRETCH, are_immediate};
use super::{Buffer, Ref, Value};

pub type Visit<'a> = &'a mut dyn FnMut(&Value);

/// Implement it with `payload!` or `trace_fields!`, which cannot get it wrong.
///
/// # Safety
/// `trace` reports each reference that `self` owns at most once, and no other; and it reports the same ones until
/// `self` is changed. Missing one only leaks a cycle; reporting one twice frees an object that is still in use.
pub unsafe trait Trace {
    fn trace(&self, visit: Visit);

    #[inline(always)]
    fn trace_all(items: &[Self], visit: Visit)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.trace(visit));
    }
}

// SAFETY: a value owns the one reference that it is.
unsafe impl Trace for Value {
    #[inline(always)]
    fn trace(&self, visit: Visit) {
        if self.header().is_some() {
            visit(self);
        }
    }

    fn trace_all(values: &[Value], visit: Visit) {
        let (stretches, rest) = values.as_chunks::<STRETCH>();
        let with_objects = stretches.iter().filter(|stretch| !are_immediate(*stretch));
        with_objects.for_each(|stretch| stretch.trace(visit));
        rest.trace(visit);
    }
}

// SAFETY: as for a value.
unsafe impl<T> Trace for Ref<T> {
    fn trace(&self, visit: Visit) {
        visit(self.as_value());
    }
}

// SAFETY: it owns what is inside it.
unsafe impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, visit: Visit) {
        // What is being changed right now is in use, and so is all that it holds.
        if let Ok(inner) = self.try_borrow() {
            inner.trace(visit);
        }
    }
}

// SAFETY: it owns what is inside it.
unsafe impl<T: Trace> Trace for OnceCell<T> {
    fn trace(&self, visit: Visit) {
        self.get().into_iter().for_each(|inner| inner.trace(visit));
    }
}

// SAFETY: it owns what is inside it.
unsafe impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, visit: Visit) {
        (**self).trace(visit);
    }
}

// SAFETY: it owns its two halves.
unsafe impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, visit: Visit) {
        self.0.trace(visit);
        self.1.trace(visit);
    }
}

macro_rules! trace_items {
    ($($container:ty),*) => {$(
        // SAFETY: it owns its items, and iterates over each once.
        unsafe impl<T: Trace> Trace for $container {
            fn trace(&self, visit: Visit) {
                self.iter().for_each(|item| item.trace(visit));
            }
        }
    )*};
}

trace_items!(Option<T>, [T], Vec<T>, VecDeque<T>);

// SAFETY: as for those.
unsafe impl<T: Trace> Trace for Buffer<T> {
    fn trace(&self, visit: Visit) {
        T::trace_all(self, visit);
    }
}
