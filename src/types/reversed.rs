//! Iterators that step through a sequence by index, from its end.

use std::cell::Cell;

use super::iterator::item_or_end;
use super::list::ListData;
use crate::object::buffer::append_clones;
use crate::prelude::*;

pub struct ReversedData {
    /// `None` once the iterator is exhausted.
    pub sequence: Field<Value>,
    pub remaining: Cell<usize>,
}

pub type Reversed = Ref<ReversedData>;

payload!(ReversedData, REVERSED, trace: sequence);

py_type! {
    /// An iterator over a sequence, from its last item to its first.
    pub static REVERSED: ReversedData = "reversed" {
        flags: SUBCLASSABLE,
        methods: [CONSTRUCTOR, METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Reversed| this.step(|index| item_or_end(&this.sequence.get(), index)),
        },
    }

    /// An iterator over a list, from its last item to its first.
    pub static LIST_REVERSE_ITERATOR: ReversedData = "list_reverseiterator" {
        methods: [METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Reversed| {
                this.step(|index| Ok(this.sequence.lend(|list| list.cast::<ListData>()?.get(index))))
            },
        },
    }
}

impl Reversed {
    pub fn new(class: &Type, sequence: &Value, len: usize) -> Reversed {
        Ref::alloc_as(class, ReversedData { sequence: Field::new(sequence.clone()), remaining: Cell::new(len) })
    }

    /// Move all that is left to `items`, if it is in a list that is not being changed, and say whether it was.
    pub fn append_rest_of_list(&self, items: &mut Buffer<Value>) -> PyResult<bool> {
        let sequence = self.sequence.get();
        let start = items.len();
        let list = sequence.cast::<ListData>().filter(|_| self.ty().is(&LIST_REVERSE_ITERATOR));
        let Some(list) = list.and_then(|list| list.items.try_borrow().ok()) else { return Ok(false) };
        append_clones(items, list.get(..self.remaining.get()).unwrap_or_default())?;
        items[start..].reverse();
        self.step(|_| Ok(None)).map(|_| true)
    }

    #[inline(always)]
    fn step(&self, item: impl FnOnce(usize) -> PyResult<Option<Value>>) -> PyResult<Option<Value>> {
        let index = self.remaining.get().checked_sub(1);
        let item = index.map_or(Ok(None), item);
        match (&item, index) {
            (Ok(Some(_)), Some(index)) => self.remaining.set(index),
            _ => {
                self.remaining.set(0);
                self.sequence.set(Value::NONE);
            }
        }
        item
    }
}

methods! { static CONSTRUCTOR;
    /// What the sequence's `__reversed__` gives, or else an iterator that uses its length and indices.
    fn __new__(class: &Type, sequence: &Value, /, **keywords) -> Value {
        super::object::refuse_keywords(class, &REVERSED, keywords)?;
        match sequence.ty().lookup(name!("__reversed__")) {
            Some(method) if !method.is_none() => sequence.call_bound(&method, Args::EMPTY),
            None if sequence.ty().slot(|slots| slots.get_item).is_some() => {
                Ok(Reversed::new(class, sequence, sequence.len()?).into())
            }
            _ => raise!(TYPE_ERROR, "'{}' object is not reversible", sequence.type_name()),
        }
    }
}

methods! { static METHODS;
    /// How many items are left.
    fn __length_hint__(this: &Reversed) -> usize {
        let sequence = this.sequence.get();
        let remaining = this.remaining.get();
        Ok(if sequence.is_none() || sequence.len()? < remaining { 0 } else { remaining })
    }

    /// How to make a copy of the iterator.
    fn __reduce__(this: &Reversed) -> Value {
        let is_of_list = this.ty().is(&LIST_REVERSE_ITERATOR);
        let class: &Type = if is_of_list { &REVERSED } else { this.ty() };
        Ok(match this.sequence.get() {
            ended if ended.is_none() && is_of_list => (class, Tuple::from([List::new().into()])).into(),
            ended if ended.is_none() => (class, Tuple::from([Tuple::empty().into()])).into(),
            sequence => (class, Tuple::from([sequence]), this.remaining.get() as isize - 1).into(),
        })
    }

    /// Move to an index.
    fn __setstate__(this: &Reversed, index: isize, /) {
        let sequence = this.sequence.get();
        if !sequence.is_none() {
            this.remaining.set(sequence.len()?.min(index.saturating_add(1).max(0) as usize));
        }
        Ok(())
    }
}
