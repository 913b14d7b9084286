//! The two iterators over a deque.

use std::cell::Cell;

use super::Deque;
use crate::prelude::*;

pub struct DequeIterator {
    deque: Deque,
    /// The count of changes that the deque must keep.
    changes: usize,
    remaining: Cell<usize>,
}

payload!(DequeIterator, FORWARDS, trace: deque);

py_type! {
    /// An iterator over a deque.
    pub static FORWARDS: DequeIterator = "collections._deque_iterator" {
        flags: PLAIN_ITERATOR,
        methods: [METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Ref<DequeIterator>| this.step(|after| this.deque.len() - 1 - after),
        },
    }

    /// An iterator over a deque, from right to left.
    pub static BACKWARDS: DequeIterator = "collections._deque_reverse_iterator" {
        flags: PLAIN_ITERATOR,
        methods: [METHODS],
        slots: { iter: Value::itself, next: |this: &Ref<DequeIterator>| this.step(|after| after) },
    }
}

pub fn over(class: &Type, deque: &Deque) -> Ref<DequeIterator> {
    Ref::alloc_as(
        class,
        DequeIterator { deque: deque.clone(), changes: deque.changes.get(), remaining: deque.len().into() },
    )
}

impl DequeIterator {
    /// `position` places an item, given how many come after it.
    #[inline(always)]
    fn step(&self, position: impl FnOnce(usize) -> usize) -> PyResult<Option<Value>> {
        if self.deque.changes.get() != self.changes {
            self.remaining.set(0);
            raise!(RUNTIME_ERROR, "deque mutated during iteration");
        }
        let Some(after) = self.remaining.get().checked_sub(1) else { return Ok(None) };
        self.remaining.set(after);
        Ok(self.deque.get(position(after)))
    }
}

methods! { static METHODS;
    /// An iterator over a deque that has passed `index` items.
    fn __new__(class: &Type, deque: &Deque, index: isize = 0, /) -> Ref<DequeIterator> {
        let iterator = over(class, deque);
        iterator.remaining.set(deque.len().saturating_sub(index.max(0) as usize));
        Ok(iterator)
    }

    /// How many items are left.
    fn __length_hint__(this: &Ref<DequeIterator>) -> usize { Ok(this.remaining.get()) }

    /// How to make a copy of the iterator.
    fn __reduce__(this: &Ref<DequeIterator>) -> Value {
        Ok((this.ty(), (&this.deque, this.deque.len().saturating_sub(this.remaining.get()))).into())
    }
}
