//! Products, permutations and combinations. Each is a row of indices and a rule to advance it.

use std::cell::RefCell;

use super::Next;
use crate::object::buffer::filled_with;
use crate::prelude::*;

pub struct Selections {
    /// What each place of a result chooses from.
    pools: Buffer<Tuple>,
    state: RefCell<State>,
    /// The last result, which is used again if nothing else has kept it.
    latest: RefCell<Option<Tuple>>,
}

struct State {
    indices: Buffer<usize>,
    /// For permutations: how many choices each place has left.
    choices: Buffer<usize>,
    has_ended: bool,
}

payload!(Selections, PRODUCT, trace: pools, latest);

impl Selections {
    fn new(class: &Type, pools: Buffer<Tuple>, indices: Buffer<usize>, is_empty: bool) -> Ref<Selections> {
        let state = State { indices, choices: Buffer::new_in(Heap), has_ended: is_empty };
        Ref::alloc_as(class, Selections { pools, state: state.into(), latest: None.into() })
    }

    /// `advance` moves to the next row of indices, if there is one, and gives the first place that has changed.
    #[inline(always)]
    fn next(&self, advance: impl FnOnce(&[Tuple], &mut State) -> Option<usize>) -> Next {
        let pools = self.pools.as_slice();
        let state = &mut *self.state.borrow_mut();
        let latest = &mut *self.latest.borrow_mut();
        let changed = match latest {
            _ if state.has_ended => None,
            Some(_) => advance(pools, state),
            None => Some(0),
        };
        let Some(changed) = changed else {
            state.has_ended = true;
            *latest = None;
            return Ok(None);
        };
        let indices = &state.indices[..pools.len()];
        let item = |place: usize| pools[place].items()[indices[place]].clone();
        match latest.as_mut().and_then(Tuple::items_to_change) {
            Some(items) => {
                for (slot, (pool, &index)) in
                    items[changed..].iter_mut().zip(pools[changed..].iter().zip(&indices[changed..]))
                {
                    *slot = pool.items()[index].clone();
                }
            }
            None => *latest = Some(Tuple::from_fn(pools.len(), item).inspect_err(|_| state.has_ended = true)?),
        }
        Ok(latest.clone().map(Value::from))
    }

    /// A permutation of all the items is the last one rearranged, which needs no indices and counts no references.
    fn next_permutation(&self) -> Next {
        let mut latest = self.latest.borrow_mut();
        let Some(tuple) =
            latest.as_mut().filter(|tuple| self.pools.first().is_some_and(|all| all.len() == tuple.len()))
        else {
            drop(latest);
            return self.next(|_, state| advance_permutation(&mut state.indices, &mut state.choices));
        };
        if tuple.items_to_change().is_none() {
            *tuple = Tuple::from_slice(tuple.items())?;
        }
        let state = &mut *self.state.borrow_mut();
        if tuple.items_to_change().and_then(|items| advance_permutation(items, &mut state.choices)).is_none() {
            state.has_ended = true;
            *latest = None;
        }
        Ok(latest.clone().map(Value::from))
    }
}

fn advance_product(pools: &[Tuple], state: &mut State) -> Option<usize> {
    for (place, (index, pool)) in state.indices.iter_mut().zip(pools).enumerate().rev() {
        *index += 1;
        if *index < pool.len() {
            return Some(place);
        }
        *index = 0;
    }
    None
}

/// Each index must exceed the one before it by at least `GAP`.
fn advance_combination<const GAP: usize>(pools: &[Tuple], state: &mut State) -> Option<usize> {
    let (indices, last) = (state.indices.as_mut_slice(), pools.first()?.len() - 1);
    let place = (0..indices.len()).rfind(|&place| indices[place] + GAP * (indices.len() - 1 - place) < last)?;
    let first = indices[place] + 1;
    indices[place..].iter_mut().enumerate().for_each(|(offset, index)| *index = first + GAP * offset);
    Some(place)
}

/// The items after a place are the unused ones. They are in order, so swapping with each in turn tries them in order.
#[inline(always)]
fn advance_permutation<T: Default>(items: &mut [T], choices: &mut [usize]) -> Option<usize> {
    for (place, choices) in choices.iter_mut().enumerate().rev() {
        *choices -= 1;
        if *choices > 0 {
            items.swap(place, items.len() - *choices);
            return Some(place);
        }
        // Not `rotate_left`, whose calls and wide loads are slow on so few items.
        let first = std::mem::take(&mut items[place]);
        items[place..].iter_mut().rfold(first, |carried, item| std::mem::replace(item, carried));
        *choices = items.len() - place;
    }
    None
}

fn size(r: isize) -> PyResult<usize> {
    r.try_into().map_err(|_| error!(VALUE_ERROR, "r must be non-negative"))
}

fn combinations(class: &Type, iterable: &Value, r: isize, gap: usize) -> PyResult<Ref<Selections>> {
    let (pool, r) = (Tuple::from_iterable(iterable)?, size(r)?);
    let is_empty = r > 0 && gap * (r - 1) >= pool.len();
    let r = if is_empty { 0 } else { r };
    Ok(Selections::new(class, filled_with(r, |_| pool.clone())?, filled_with(r, |place| gap * place)?, is_empty))
}

iterator_type! {
    /// Every tuple that takes one item from each iterable, the last varying fastest.
    PRODUCT: Selections = "itertools.product" | PLAIN_ITERATOR, |this: &Selections| this.next(advance_product);
    /// Multiply the iterables, taken `repeat` times over.
    fn __new__(class: &Type, *iterables, repeat: isize = 1) -> Ref<Selections> {
        let Ok(repeat) = usize::try_from(repeat) else { raise!(VALUE_ERROR, "repeat argument cannot be negative") };
        let len = iterables.len().checked_mul(repeat).filter(|&len| len <= isize::MAX as usize / size_of::<usize>());
        let len = len.ok_or_else(|| error!(OVERFLOW_ERROR, "repeat argument too large"))?;
        let given = iterables.iter().take(len).map(Tuple::from_iterable).collect::<PyResult<Vec<_>>>()?;
        let pools = filled_with(len, |place| given[place % given.len()].clone())?;
        Ok(Selections::new(class, pools, filled_with(len, |_| 0)?, given.iter().any(Tuple::is_empty)))
    }
}

iterator_type! {
    /// Every way to pick `r` items, keeping their order.
    COMBINATIONS: Selections = "itertools.combinations" | PLAIN_ITERATOR, |this: &Selections| this.next(advance_combination::<1>);
    /// Pick from an iterable.
    fn __new__(class: &Type, iterable: &Value, r: isize) -> Ref<Selections> { combinations(class, iterable, r, 1) }
}

iterator_type! {
    /// Every way to pick `r` items, keeping their order, where one may be picked again.
    COMBINATIONS_WITH_REPLACEMENT: Selections = "itertools.combinations_with_replacement" | PLAIN_ITERATOR,
        |this: &Selections| this.next(advance_combination::<0>);
    /// Pick from an iterable.
    fn __new__(class: &Type, iterable: &Value, r: isize) -> Ref<Selections> { combinations(class, iterable, r, 0) }
}

iterator_type! {
    /// Every way to arrange `r` of the items, by default all of them.
    PERMUTATIONS: Selections = "itertools.permutations" | PLAIN_ITERATOR, |this: &Selections| this.next_permutation();
    /// Arrange the items of an iterable.
    fn __new__(class: &Type, iterable: &Value, r: Option<&Value> = None) -> Ref<Selections> {
        let pool = Tuple::from_iterable(iterable)?;
        let r = match r {
            Some(r) if Int::of(r).is_none() => raise!(TYPE_ERROR, "Expected int as r"),
            Some(r) => size(r.to_isize()?)?,
            None => pool.len(),
        };
        let (n, places) = (pool.len(), r.min(pool.len()));
        let made =
            Selections::new(class, filled_with(places, |_| pool.clone())?, filled_with(n, |index| index)?, r > n);
        // The last of all the items has no choice.
        made.state.borrow_mut().choices = filled_with(places.min(n.saturating_sub(1)), |place| n - place)?;
        Ok(made)
    }
}
