//! The iterator over a set.

use std::cell::Cell;

use super::Set;
use crate::prelude::*;

pub struct SetIteratorData {
    /// `None` once the iterator is exhausted.
    set: Field<Option<Set>>,
    position: Cell<usize>,
    /// The size that the set must keep. After a change it is one that no set has, so the error stays.
    len: Cell<usize>,
    remaining: Cell<usize>,
}

type SetIterator = Ref<SetIteratorData>;

payload!(SetIteratorData, SET_ITERATOR, trace: set);

py_type! {
    /// An iterator over a set.
    static SET_ITERATOR: SetIteratorData = "set_iterator" {
        flags: PLAIN_ITERATOR,
        methods: [METHODS],
        slots: { iter: Value::itself, next: next },
    }
}

pub fn over(set: &Set) -> PyResult {
    let len = set.len().into();
    let remaining = set.len().into();
    Ok(Ref::alloc(SetIteratorData { set: Field::new(Some(set.clone())), position: 0.into(), len, remaining }).into())
}

fn next(this: &SetIterator) -> PyResult<Option<Value>> {
    let Some(set) = this.set.get() else { return Ok(None) };
    if set.len() != this.len.get() {
        this.len.set(usize::MAX);
        raise!(RUNTIME_ERROR, "Set changed size during iteration");
    }
    let mut position = this.position.get();
    let key = set.table.borrow().next_slot(&mut position).map(|slot| slot.key.clone());
    this.position.set(position);
    this.remaining.set(this.remaining.get().saturating_sub(1));
    if key.is_none() {
        this.set.set(None);
    }
    Ok(key)
}

methods! { static METHODS;
    /// How many items are left.
    fn __length_hint__(this: &SetIterator) -> usize {
        Ok(this.set.get().filter(|set| set.len() == this.len.get()).map_or(0, |_| this.remaining.get()))
    }

    /// How to make a copy of the iterator.
    fn __reduce__(this: &SetIterator) -> Value {
        let set = Field::new(this.set.get());
        let position = this.position.clone();
        let copy = SetIteratorData { set, position, len: this.len.clone(), remaining: this.remaining.clone() };
        crate::types::iterator::reduce_to_rest(Ref::alloc(copy).as_value())
    }
}
