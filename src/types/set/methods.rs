//! The methods of `set` and `frozenset`.

use super::{FROZENSET, Set, SetData, hash_wanted};
use crate::prelude::*;

/// Apply an operation to the first of `others`, and its in-place form to the result and each of the rest.
fn fold(
    set: &Set,
    others: &[Value],
    operation: fn(&Set, &Value) -> PyResult<Set>,
    in_place: fn(&Set, &Value) -> PyResult<()>,
) -> PyResult<Set> {
    let [first, rest @ ..] = others else { return set.copy() };
    let result = operation(set, first)?;
    rest.iter().try_for_each(|other| in_place(&result, other)).map(|()| result)
}

methods! { pub static SHARED;
    /// The values that are in the set or in any of the others.
    fn union(set: &Set, *others) -> Set { fold(set, others, Set::union, Set::update) }
    /// The values that are in the set and in all of the others.
    fn intersection(set: &Set, *others) -> Set { fold(set, others, Set::intersection, Set::intersection_update) }
    /// The values that are in the set and in none of the others.
    fn difference(set: &Set, *others) -> Set { fold(set, others, Set::difference, Set::difference_update) }
    /// The values that are in just one of the two.
    fn symmetric_difference(set: &Set, other: &Value, /) -> Set { set.symmetric_difference(other) }
    /// Whether the two have no value in common.
    fn isdisjoint(set: &Set, other: &Value, /) -> bool { set.is_disjoint(other) }

    /// Whether the set has all of the other's values.
    fn issuperset(set: &Set, other: &Value, /) -> bool { set.is_superset(other) }

    /// Whether the other has all of the set's values.
    fn issubset(set: &Set, other: &Value, /) -> bool {
        match other.cast::<SetData>() {
            Some(other) => Ok(set.len() <= other.len() && other.is_superset(set.as_value())?),
            None => Ok(set.intersection(other)?.len() == set.len()),
        }
    }

    /// A set with the same values.
    fn copy(set: &Set) -> Set { if set.ty().is(&FROZENSET) { Ok(set.clone()) } else { set.copy() } }

    /// How to make a copy.
    fn __reduce__(set: &Set) -> (&Type, Tuple, Value) {
        let keys = List::from(set.as_value().to_buffer()?);
        Ok((set.ty(), Tuple::from([keys.into()]), set.as_value().call_method(name!("__getstate__"), &[])?))
    }

    /// The bytes that the set takes, without its values' own.
    fn __sizeof__(set: &Set) -> usize { Ok(set.as_value().block_size() + size_of_val(set.table.borrow().slots())) }
}

methods! { pub static FROZEN;
    /// A frozenset of an iterable's items.
    fn __new__(class: &Type, iterable?: &Value, /, **keywords) -> Value {
        crate::types::object::refuse_keywords(class, &FROZENSET, keywords)?;
        match iterable {
            Some(same) if class.is(&FROZENSET) && same.ty().is(class) => Ok(same.clone()),
            Some(iterable) => Ok(Set::filled(class, iterable)?.into()),
            None => Ok(Set::alloc_as(class, SetData::default()).into()),
        }
    }
}

methods! { pub static MUTABLE;
    /// An empty set.
    fn __new__(class: &Type, .._args) -> Set { Ok(Set::alloc_as(class, SetData::default())) }

    /// Fill the set with an iterable's items.
    fn __init__(set: &Set, iterable?: &Value, /) {
        set.clear();
        iterable.map_or(Ok(()), |iterable| set.update(iterable))
    }

    /// Add a value.
    #[intrinsic(SetAdd)]
    fn add(set: &Set, object: Value, /) { set.add(object) }
    /// Remove a value if it is there.
    fn discard(set: &Set, object: &Value, /) { set.discard_hashed(hash_wanted(object)?, object).map(drop) }

    /// Remove a value, which must be there.
    fn remove(set: &Set, object: &Value, /) {
        if set.discard_hashed(hash_wanted(object)?, object)? { Ok(()) } else { Err(Error::key(object)) }
    }

    /// Remove some value, and return it.
    fn pop(set: &Set) -> Value {
        set.table.borrow_mut().pop().ok_or_else(|| error!(KEY_ERROR, "pop from an empty set"))
    }

    /// Remove every value.
    fn clear(set: &Set) {
        set.clear();
        Ok(())
    }

    /// Add the values of all the others.
    fn update(set: &Set, *others) { others.iter().try_for_each(|other| set.update(other)) }
    /// Remove the values of all the others.
    fn difference_update(set: &Set, *others) { others.iter().try_for_each(|other| set.difference_update(other)) }
    /// Keep the values that are in just one of the two.
    fn symmetric_difference_update(set: &Set, other: &Value, /) { set.symmetric_difference_update(other) }

    /// Keep the values that are also in all of the others.
    fn intersection_update(set: &Set, *others) {
        let common = fold(set, others, Set::intersection, Set::intersection_update)?;
        set.table.borrow_mut().replace(common.table.take());
        Ok(())
    }
}
