//! Operations on two sets. Which operand is walked decides the order of the result, so it is the one
//! that CPython walks.

use super::{FROZENSET, SET, Set, SetData, all_keys};
use crate::prelude::*;
use crate::types::dict::DictData;

pub fn operate(left: &Value, right: &Value, operation: fn(&Set, &Value) -> PyResult<Set>) -> PyResult {
    match (left.cast(), right.cast::<SetData>()) {
        (Some(left), Some(_)) => Ok(operation(left, right)?.into()),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub fn change(left: &Value, right: &Value, change: fn(&Set, &Value) -> PyResult<()>) -> PyResult {
    match (left.cast(), right.cast::<SetData>()) {
        (Some(set), Some(_)) => change(set, right).map(|()| left.clone()),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub fn compare(set: &Set, other: &Value, op: Comparison) -> PyResult {
    let Some(other) = other.cast::<SetData>() else { return Ok(Value::NOT_IMPLEMENTED) };
    let sizes_fit = op.holds(&set.len(), &other.len());
    match op {
        Comparison::Lt | Comparison::Le => Ok((sizes_fit && other.is_superset(set.as_value())?).into()),
        Comparison::Gt | Comparison::Ge => Ok((sizes_fit && set.is_superset(other.as_value())?).into()),
        _ => op.by_equality(|| Ok(set.len() == other.len() && other.is_superset(set.as_value())?)),
    }
}

impl Set {
    /// An empty `set` or `frozenset`, whichever this derives from.
    #[inline(always)]
    fn empty_like(&self) -> Set {
        #[inline(never)]
        fn by_type(ty: &Type) -> Set {
            Set::alloc_as(if ty.is_subtype(&SET) { &SET } else { &FROZENSET }, SetData::default())
        }
        if self.is_exact() { Set::new() } else { by_type(self.ty()) }
    }

    fn quick_select(&self, walked: &Set, searched: &Set, are_in: bool) -> PyResult<bool> {
        self.table.borrow_mut().quick_select(&walked.table.borrow(), &searched.table.borrow(), are_in)
    }

    pub(super) fn copy(&self) -> PyResult<Set> {
        let copy = self.empty_like();
        copy.update(self.as_value()).map(|()| copy)
    }

    pub(super) fn is_superset(&self, other: &Value) -> PyResult<bool> {
        all_keys(other, |hash, key| self.contains_hashed(hash, &key))
    }

    /// A set to search and an iterable to walk: the smaller of the two, if both are sets.
    fn larger_first<'a>(&'a self, other: &'a Value) -> (&'a Set, &'a Value) {
        match other.cast::<SetData>() {
            Some(larger) if larger.len() > self.len() => (larger, self.as_value()),
            _ => (self, other),
        }
    }

    pub(super) fn is_disjoint(&self, other: &Value) -> PyResult<bool> {
        let (searched, walked) = self.larger_first(other);
        all_keys(walked, |hash, key| Ok(!searched.contains_hashed(hash, &key)?))
    }

    pub(super) fn union(&self, other: &Value) -> PyResult<Set> {
        if other.is(self.as_value()) {
            return self.copy();
        }
        let union = self.empty_like();
        let more = other.cast().map_or(0, Set::len);
        if !union.table.borrow_mut().fill_with_room(&self.table.borrow(), more)? {
            union.update(self.as_value())?;
            union.update(other)?;
        } else if let Some(set) = other.cast::<SetData>()
            && !union.table.borrow_mut().quick_merge(&set.table.borrow())?
        {
            union.add_each(other)?;
        }
        Ok(union)
    }

    pub(super) fn intersection(&self, other: &Value) -> PyResult<Set> {
        if other.is(self.as_value()) {
            return self.copy();
        }
        let common = self.empty_like();
        let (searched, walked) = self.larger_first(other);
        if let Some(walked) = walked.cast()
            && common.quick_select(walked, searched, true)?
        {
            return Ok(common);
        }
        all_keys(walked, |hash, key| {
            if !searched.contains_hashed(hash, &key)? {
                return Ok(true);
            }
            common.add_hashed(hash, key).map(|()| common.len() < searched.len())
        })?;
        Ok(common)
    }

    pub(super) fn intersection_update(&self, other: &Value) -> PyResult<()> {
        let common = self.intersection(other)?;
        self.table.borrow_mut().replace(common.table.take());
        Ok(())
    }

    pub(super) fn difference(&self, other: &Value) -> PyResult<Set> {
        let set = other.cast::<SetData>();
        let dict = other.exact::<DictData>();
        if set.map(Set::len).or(dict.map(Dict::len)).is_none_or(|other_len| self.len() / 4 > other_len) {
            let rest = self.copy()?;
            return rest.difference_update(other).map(|()| rest);
        }
        let rest = self.empty_like();
        if let Some(other) = set
            && rest.quick_select(self, other, false)?
        {
            return Ok(rest);
        }
        for slot in self.slots() {
            let is_in_other = match (set, dict) {
                (Some(set), _) => set.contains_hashed(slot.hash, &slot.key)?,
                (_, dict) => dict.map_or(Ok(None), |dict| dict.find(slot.hash, &slot.key))?.is_some(),
            };
            if !is_in_other {
                rest.add_hashed(slot.hash, slot.key)?;
            }
        }
        Ok(rest)
    }

    pub fn difference_update(&self, other: &Value) -> PyResult<()> {
        if other.is(self.as_value()) {
            self.clear();
            return Ok(());
        }
        let is_much_larger = other.cast::<SetData>().is_some_and(|other| other.len() / 8 > self.len());
        let doomed = if is_much_larger { self.intersection(other)?.into() } else { other.clone() };
        all_keys(&doomed, |hash, key| self.discard_hashed(hash, &key).map(|_| true))?;
        self.table.borrow_mut().tidy()
    }

    pub(super) fn symmetric_difference(&self, other: &Value) -> PyResult<Set> {
        let either = self.empty_like();
        either.update(other)?;
        either.symmetric_difference_update(self.as_value()).map(|()| either)
    }

    pub fn symmetric_difference_update(&self, other: &Value) -> PyResult<()> {
        if other.is(self.as_value()) {
            self.clear();
            return Ok(());
        }
        let is_distinct = other.cast::<SetData>().is_some() || other.exact::<DictData>().is_some();
        let distinct = if is_distinct { other.clone() } else { Set::of(other)?.into() };
        let toggle = |hash, key| Ok(self.discard_hashed(hash, &key)? || self.add_hashed(hash, key).map(|()| true)?);
        all_keys(&distinct, toggle).map(drop)
    }
}
