//! The methods and operators of `dict`.

use super::iterator::{DictIterator, Part};
use super::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES, View};
use super::{DICT, DictData, Entry};
use crate::object::convert_receiver;
use crate::prelude::*;
use crate::types::list::ListData;
use crate::types::sequence::{show_each, show_once};
use crate::types::set::SetData;

#[inline]
pub fn get_item(dict: &Dict, key: &Value) -> PyResult {
    if let Some(value) = dict.get(key)? {
        return Ok(value);
    }
    let supplied = match dict.is_exact() {
        true => None,
        false => dict.as_value().call_special(name!("__missing__"), std::slice::from_ref(key))?,
    };
    supplied.ok_or_else(|| Error::key(key))
}

pub fn compare(dict: &Dict, other: &Value, op: Comparison) -> PyResult {
    other.cast().map_or(Ok(Value::NOT_IMPLEMENTED), |other| op.by_equality(|| are_equal(dict, other)))
}

pub fn are_equal(left: &Dict, right: &Dict) -> PyResult<bool> {
    let mut is_equal = left.len() == right.len();
    let mut index = 0;
    while is_equal && let Some(Entry { hash, key, value }) = left.next_entry(&mut index) {
        is_equal = right.get_hashed(hash, &key)?.map_or(Ok(false), |other| value.equals(&other))?;
    }
    Ok(is_equal)
}

pub fn repr(dict: &Dict) -> PyResult<Str> {
    show_once(dict.as_value(), "{...}", || {
        show_each(["{", "}"], dict.iter(), |out, (key, value)| {
            out.push_repr(&key)?;
            out.push(": ")?;
            out.push_repr(&value)
        })
    })
}

/// `left | right`, where `start` makes the result from the left operand.
pub fn union(left: &Value, right: &Value, start: impl FnOnce(&Dict) -> PyResult) -> PyResult {
    let (Some(left), Some(_)) = (left.cast(), right.cast::<DictData>()) else { return Ok(Value::NOT_IMPLEMENTED) };
    let joined = start(left)?;
    convert_receiver::<&Dict>(&joined)?.merge(right).map(|()| joined)
}

#[inline(always)]
pub fn update(dict: &Dict, source: Option<&Value>, keywords: crate::object::Keywords) -> PyResult<()> {
    source.map(|source| dict.update(source)).transpose()?;
    for (name, value) in keywords.iter() {
        dict.insert(name.into(), value.clone())?;
    }
    Ok(())
}

pub fn from_keys(class: &Type, iterable: &Value, value: &Value) -> PyResult {
    let made = if class.is(&DICT) { Dict::new().into() } else { class.as_value().call(&[])? };
    match (made.exact::<DictData>(), iterable.cast::<SetData>().filter(|set| !set.ty().is_heap())) {
        (Some(dict), Some(set)) => {
            dict.table.borrow_mut().reserve(set.len())?;
            set.hashed_keys().try_for_each(|(hash, key)| dict.insert_hashed(hash, key, value.clone()))?;
        }
        (Some(dict), None) => fill_from_keys(dict, iterable, value)?,
        _ => iterable.iter()?.try_for_each(|key| made.set_item(&key?, value.clone()))?,
    }
    Ok(made)
}

fn fill_from_keys(dict: &Dict, keys: &Value, value: &Value) -> PyResult<()> {
    // The keys may be a few that repeat, so the room is modest, and is given back if it stays empty.
    let expected = keys.exact::<ListData>().filter(|_| dict.is_empty()).map_or(0, |list| list.len().min(1 << 16));
    dict.table.borrow_mut().reserve(expected)?;
    let mut keys = keys.iter()?;
    while let Some(key) = keys.try_next()? {
        dict.insert(key, value.clone())?;
    }
    if dict.len() < expected / 2 { dict.table.borrow_mut().shrink() } else { Ok(()) }
}

methods! { pub static METHODS;
    /// An empty dict.
    fn __new__(class: &Type, .._args) -> Dict { Ok(Ref::alloc_as(class, DictData::default())) }
    /// Add the items of a mapping or the pairs of an iterable, and then the keywords.
    fn __init__(dict: &Dict, source?: &Value, /, **keywords) { update(dict, source, keywords) }
    /// Add the items of a mapping or the pairs of an iterable, and then the keywords.
    fn update(dict: &Dict, source?: &Value, /, **keywords) { update(dict, source, keywords) }

    /// A dict that gives each of an iterable's items the same value.
    @classmethod fn fromkeys(class: &Type, iterable: &Value, value: &Value = Value::NONE_REF, /) -> Value {
        from_keys(class, iterable, value)
    }

    /// The value of a key, or `default` if the key is absent.
    #[intrinsic(DictGet)]
    fn get(dict: &Dict, key: &Value, default: &Value = Value::NONE_REF, /) -> Value {
        Ok(dict.get(key)?.unwrap_or_else(|| default.clone()))
    }

    /// The value of a key, which is added with `default` if it is absent.
    fn setdefault(dict: &Dict, key: &Value, default: &Value = Value::NONE_REF, /) -> Value {
        dict.get_or_insert(key, default)
    }

    /// Remove a key and return its value; or `default`, if that is given and the key is absent.
    fn pop(dict: &Dict, key: &Value, default?: Value, /) -> Value {
        let removed = if dict.is_empty() { None } else { dict.remove(key)? };
        removed.or(default).ok_or_else(|| Error::key(key))
    }

    /// Remove the newest key, and return it with its value.
    fn popitem(dict: &Dict) -> (Value, Value) {
        let last = dict.table.borrow_mut().pop_last();
        last.map(|entry| (entry.key, entry.value)).ok_or_else(|| error!(KEY_ERROR, "popitem(): dictionary is empty"))
    }

    /// Remove every key.
    fn clear(dict: &Dict) {
        dict.table.borrow_mut().clear();
        Ok(())
    }

    /// A new dict with the same items.
    fn copy(dict: &Dict) -> Dict {
        if dict.is_exact() {
            return dict.copy();
        }
        let copy = Dict::new();
        copy.merge(dict.as_value()).map(|()| copy)
    }

    /// A live, set-like view of the keys.
    #[intrinsic(DictKeys)]
    fn keys(dict: &Dict) -> View { Ok(View::new(&DICT_KEYS, dict, Part::Keys)) }
    /// A live view of the values.
    #[intrinsic(DictValues)]
    fn values(dict: &Dict) -> View { Ok(View::new(&DICT_VALUES, dict, Part::Values)) }
    /// A live, set-like view of the pairs of key and value.
    #[intrinsic(DictItems)]
    fn items(dict: &Dict) -> View { Ok(View::new(&DICT_ITEMS, dict, Part::Items)) }
    /// An iterator from the newest key to the oldest.
    fn __reversed__(dict: &Dict) -> DictIterator { Ok(DictIterator::backwards(dict, Part::Keys)) }
    /// The bytes that the dict takes, without its keys' and values' own.
    fn __sizeof__(dict: &Dict) -> usize { Ok(dict.as_value().block_size() + dict.table.borrow().heap_size()) }
}
