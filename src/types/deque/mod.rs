//! `deque`: a ring buffer of values, with an optional bound on its length.

pub mod iterator;
mod methods;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;
use std::ops::Range;

use crate::object::buffer::is_mostly_unused;
use crate::prelude::*;
use crate::protocol::compare_sequences;
use crate::types::sequence::{cannot_concatenate, repeated_len, show_items, show_once};
use crate::types::sequence::{first_candidate, is_confirmed};
use crate::types::slice::position;

pub struct DequeData {
    pub items: RefCell<VecDeque<Value>>,
    /// `usize::MAX` if there is no bound.
    max_len: Cell<usize>,
    /// Counts the changes that move items, for iterators to notice.
    changes: Cell<usize>,
}

type Deque = Ref<DequeData>;

payload!(DequeData, DEQUE, trace: items);

py_type! {
    /// A sequence that is quick to grow and shrink at both ends.
    pub static DEQUE: DequeData = "collections.deque" {
        flags: SUBCLASSABLE | SEQUENCE | GENERIC | UNHASHABLE,
        methods: [methods::METHODS],
        slots: {
            compare: compare,
            len: |deque: &Deque| Ok(deque.len()),
            get_item: |deque: &Deque, key| deque.position_of(key).map(|position| deque.get(position).into()),
            set_item: |deque: &Deque, key, value| deque.position_of(key).map(|at| deque.items.borrow_mut()[at] = value),
            del_item: |deque: &Deque, key| deque.position_of(key).map(|position| drop(deque.take(|items| items.remove(position)))),
            contains: |deque: &Deque, item| Ok(deque.find(item, 0..usize::MAX, &exc::RUNTIME_ERROR)?.is_some()),
            iter: |deque: &Deque| Ok(iterator::over(&iterator::FORWARDS, deque).into()),
            repr: repr,
            concat: concat,
            concat_in_place: |deque: &Deque, more| deque.extend::<false>(more).map(|()| deque.into()),
            repeat: |deque: &Deque, count| repeat_in_place(&deque.copy()?, count),
            repeat_in_place: repeat_in_place,
        },
    }
}

impl Deque {
    fn new(class: &Type, max_len: usize) -> Deque {
        Ref::alloc_as(class, DequeData { items: RefCell::default(), max_len: max_len.into(), changes: 0.into() })
    }

    #[inline]
    fn len(&self) -> usize {
        self.items.borrow().len()
    }

    #[inline]
    fn get(&self, position: usize) -> Option<Value> {
        self.items.borrow().get(position).cloned()
    }

    fn bound(&self) -> Option<usize> {
        Some(self.max_len.get()).filter(|&max_len| max_len != usize::MAX)
    }

    #[inline(always)]
    fn change(&self) -> RefMut<'_, VecDeque<Value>> {
        self.changes.set(self.changes.get().wrapping_add(1));
        self.items.borrow_mut()
    }

    #[inline]
    fn position_of(&self, key: &Value) -> PyResult<usize> {
        if key.as_pooled().is_none() && !key.has_index() {
            raise!(TYPE_ERROR, "sequence index must be integer, not '{}'", key.type_name());
        }
        let index = key.to_isize_or(&exc::INDEX_ERROR)?;
        position(index, self.len()).ok_or_else(|| error!(INDEX_ERROR, "deque index out of range"))
    }

    /// Add an item at one end. If that makes too many, one drops off the other.
    #[inline(always)]
    fn push<const FRONT: bool>(&self, item: Value) -> PyResult<()> {
        let mut items = self.change();
        if items.len() == items.capacity() {
            items.try_reserve(1)?;
        }
        if FRONT {
            items.push_front(item)
        } else {
            items.push_back(item)
        }
        if items.len() > self.max_len.get() {
            drop(if FRONT { items.pop_back() } else { items.pop_front() });
        }
        Ok(())
    }

    /// Append with no call, if there is room.
    #[inline(always)]
    pub fn try_push_back(&self, item: &Value) -> bool {
        let mut items = self.change();
        let has_room = items.len() < items.capacity() && items.len() < self.max_len.get();
        if has_room {
            items.push_back(item.clone());
        }
        has_room
    }

    /// Remove the first item with no call, unless it is time to give memory back.
    #[inline(always)]
    pub fn try_pop_front(&self) -> Option<Value> {
        let mut items = self.change();
        if is_mostly_unused::<Value>(items.len(), items.capacity()) { None } else { items.pop_front() }
    }

    /// Take an item out with `remove`, and give memory back when most of it is unused.
    #[inline(always)]
    fn take(&self, remove: impl FnOnce(&mut VecDeque<Value>) -> Option<Value>) -> Option<Value> {
        let items = &mut *self.change();
        if is_mostly_unused::<Value>(items.len(), items.capacity()) {
            items.shrink_to(2 * items.len());
        }
        remove(items)
    }

    fn extend<const FRONT: bool>(&self, iterable: &Value) -> PyResult<()> {
        let snapshot = iterable.is(self.as_value()).then(|| Tuple::from_iterable(iterable)).transpose()?;
        snapshot.as_ref().map_or(iterable, Tuple::as_value).iter()?.try_for_each(|item| self.push::<FRONT>(item?))
    }

    /// The first position in `within` whose item equals `wanted`. If `__eq__` changes the deque, raise `class`.
    fn find(&self, wanted: &Value, within: Range<usize>, class: &Type) -> PyResult<Option<usize>> {
        let changes = self.changes.get();
        let mut start = within.start;
        let end = within.end.min(self.len());
        while start < end {
            let candidate = {
                let items = self.items.borrow();
                let (front, back) = items.as_slices();
                let rest = if start < front.len() { &front[start..] } else { &back[start - front.len()..] };
                let rest = &rest[..rest.len().min(end - start)];
                first_candidate(rest, wanted).ok_or(rest.len())
            };
            let (offset, doubtful) = match candidate {
                Ok(found) => found,
                Err(passed) => {
                    start += passed;
                    continue;
                }
            };
            let is_equal = is_confirmed(doubtful, wanted)?;
            check_interrupt()?;
            if self.changes.get() != changes {
                return Err(Error::new(class, "deque mutated during iteration"));
            } else if is_equal {
                return Ok(Some(start + offset));
            }
            start += offset + 1;
        }
        Ok(None)
    }

    fn copy(&self) -> PyResult<Deque> {
        if self.is_exact() {
            let copy = Deque::new(&DEQUE, self.max_len.get());
            let items = self.items.borrow();
            copy.change().try_reserve_exact(items.len())?;
            copy.change().extend(items.iter().cloned());
            return Ok(copy);
        }
        let arguments: Vec<_> = [self.into()].into_iter().chain(self.bound().map(Value::from)).collect();
        let copy = self.ty().as_value().call(&arguments)?.downcast();
        copy.map_err(|other| {
            error!(TYPE_ERROR, "{}() must return a deque, not {}", self.ty().name(), other.type_name())
        })
    }
}

fn compare(deque: &Deque, other: &Value, op: Comparison) -> PyResult {
    match other.cast::<DequeData>() {
        Some(other) if op.is_equality() && deque.len() != other.len() => op.by_equality(|| Ok(false)),
        Some(other) => compare_sequences(|index| deque.get(index), |index| other.get(index), op),
        None => Ok(Value::NOT_IMPLEMENTED),
    }
}

fn repr(deque: &Deque) -> PyResult<Str> {
    let close = deque.bound().map_or_else(|| "])".to_owned(), |max_len| format!("], maxlen={max_len})"));
    let show = || show_items([&format!("{}([", deque.ty().name()), &close], deque.as_value().to_buffer()?);
    show_once(deque.as_value(), "[...]", show)
}

fn concat(deque: &Deque, other: &Value) -> PyResult {
    if other.cast::<DequeData>().is_none() {
        return Err(cannot_concatenate("deque", other));
    }
    let joined = deque.copy()?;
    joined.extend::<false>(other).map(|()| joined.into())
}

fn repeat_in_place(deque: &Deque, count: isize) -> PyResult {
    let mut items = deque.change();
    let once = items.len();
    let total = repeated_len(items.len(), count)?;
    let len = total.min(deque.max_len.get());
    let mut copies = VecDeque::new();
    copies.try_reserve_exact(len)?;
    copies.extend((total - len..total).map(|index| items[index % once].clone()));
    *items = copies;
    Ok(deque.into())
}
