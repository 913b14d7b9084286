//! The methods of `deque`.

use std::collections::VecDeque;

use super::{Deque, iterator};
use crate::prelude::*;
use crate::types::sequence::{SearchBound, count_found, from_end, quick_count, search_range};

#[cold]
fn empty() -> Error {
    error!(INDEX_ERROR, "pop from an empty deque")
}

methods! { pub static METHODS;
    /// An empty deque.
    fn __new__(class: &Type, .._args) -> Deque { Ok(Deque::new(class, usize::MAX)) }

    /// Fill the deque with an iterable's items, and bound its length.
    fn __init__(deque: &Deque, iterable?: &Value, maxlen: Option<&Value> = None) {
        deque.max_len.set(match maxlen {
            None => usize::MAX,
            Some(bound) if Int::of(bound).is_none() => raise!(TYPE_ERROR, "an integer is required"),
            Some(bound) => {
                bound.to_isize()?.try_into().map_err(|_| error!(VALUE_ERROR, "maxlen must be non-negative"))?
            }
        });
        std::mem::take(&mut *deque.change());
        iterable.map_or(Ok(()), |iterable| deque.extend::<false>(iterable))
    }

    /// Add an item on the right.
    #[intrinsic(DequeAppend)]
    fn append(deque: &Deque, item: Value, /) { deque.push::<false>(item) }
    /// Add an item on the left.
    fn appendleft(deque: &Deque, item: Value, /) { deque.push::<true>(item) }
    /// Add an iterable's items on the right.
    fn extend(deque: &Deque, iterable: &Value, /) { deque.extend::<false>(iterable) }
    /// Add an iterable's items on the left, which reverses them.
    fn extendleft(deque: &Deque, iterable: &Value, /) { deque.extend::<true>(iterable) }
    /// Remove the rightmost item, and return it.
    fn pop(deque: &Deque) -> Value { deque.take(VecDeque::pop_back).ok_or_else(empty) }
    /// Remove the leftmost item, and return it.
    #[intrinsic(DequePopLeft)]
    fn popleft(deque: &Deque) -> Value { deque.take(VecDeque::pop_front).ok_or_else(empty) }

    /// Put an item before an index.
    fn insert(deque: &Deque, index: isize, value: Value, /) {
        if deque.len() == deque.max_len.get() {
            raise!(INDEX_ERROR, "deque already at its maximum size");
        }
        let position = from_end(index, deque.len()).min(deque.len());
        let mut items = deque.change();
        items.try_reserve(1)?;
        items.insert(position, value);
        Ok(())
    }

    /// Remove the first item that equals a value.
    fn remove(deque: &Deque, value: &Value, /) {
        let found = deque.find(value, 0..usize::MAX, &exc::INDEX_ERROR)?;
        found
            .map(|at| drop(deque.take(|items| items.remove(at))))
            .ok_or_else(|| error!(VALUE_ERROR, "deque.remove(x): x not in deque"))
    }

    /// The first position of a value, between `start` and `stop`.
    fn index(deque: &Deque, value: &Value, start?: SearchBound, stop?: SearchBound, /) -> usize {
        let found = deque.find(value, search_range(start, stop, deque.len()), &exc::RUNTIME_ERROR)?;
        found.ok_or_else(|| error!(VALUE_ERROR, "deque.index(x): x not in deque"))
    }

    /// How many items equal a value.
    fn count(deque: &Deque, value: &Value, /) -> usize {
        let quick = quick_count(&*deque.items.borrow(), value);
        quick.map_or_else(|| count_found(|within| deque.find(value, within, &exc::RUNTIME_ERROR)), Ok)
    }

    /// Move `n` items from the right end to the left, or the other way if `n` is negative.
    fn rotate(deque: &Deque, n: isize = 1, /) {
        let len = deque.len() as isize;
        match n {
            _ if len < 2 => {}
            _ if (0..len).contains(&n) => deque.change().rotate_right(n as usize),
            _ if (-len..0).contains(&n) => deque.change().rotate_left(n.unsigned_abs()),
            _ => deque.change().rotate_right(n.rem_euclid(len) as usize),
        }
        Ok(())
    }

    /// Reverse the items in place.
    fn reverse(deque: &Deque) {
        deque.change().make_contiguous().reverse();
        Ok(())
    }

    /// Remove every item.
    fn clear(deque: &Deque) {
        std::mem::take(&mut *deque.change());
        Ok(())
    }

    /// A new deque with the same items and bound.
    fn copy(deque: &Deque) -> Deque { deque.copy() }
    /// A new deque with the same items and bound.
    fn __copy__(deque: &Deque) -> Deque { deque.copy() }
    /// An iterator from right to left.
    fn __reversed__(deque: &Deque) -> Value { Ok(iterator::over(&iterator::BACKWARDS, deque).into()) }
    /// The most items that the deque keeps, or `None`.
    @getter fn maxlen(deque: &Deque) -> Option<usize> { Ok(deque.bound()) }

    /// The bytes that the deque takes, without its items' own.
    fn __sizeof__(deque: &Deque) -> usize {
        Ok(deque.as_value().block_size() + deque.items.borrow().capacity() * size_of::<Value>())
    }

    /// How to make a copy.
    fn __reduce__(deque: &Deque) -> Tuple {
        let arguments = deque.bound().map_or_else(|| Tuple::empty().into(), |max_len| (Tuple::empty(), max_len).into());
        let state = deque.as_value().call_method(name!("__getstate__"), &[])?;
        Ok(Tuple::from([deque.ty().into(), arguments, state, deque.as_value().get_iter()?]))
    }
}
