//! `OrderedDict`. Every dict keeps its order, so this only adds ways to change and compare it.

use crate::object::{Keywords, convert_receiver};
use crate::prelude::*;
use crate::types::dict::iterator::Part;
use crate::types::dict::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES, View, ViewData};
use crate::types::dict::{self, DICT, DictData, hash_key};
use crate::types::sequence::{show_items, show_once};

py_type! {
    /// A dict whose order counts in comparisons, and can be changed.
    pub static ORDERED_DICT: DictData = "collections.OrderedDict" {
        base: DICT,
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
        slots: {
            compare: compare,
            repr: repr,
            binary[Or]: union,
            in_place[Or]: |this, other| add_items(this, other).map(|()| this.clone()),
        },
    }

    /// A live view of an ordered dict's keys.
    static KEYS: ViewData = "odict_keys" { base: DICT_KEYS, }
    /// A live view of an ordered dict's values.
    static VALUES: ViewData = "odict_values" { base: DICT_VALUES, }
    /// A live view of an ordered dict's pairs of key and value.
    static ITEMS: ViewData = "odict_items" { base: DICT_ITEMS, }
}

fn compare(this: &Dict, other: &Value, op: Comparison) -> PyResult {
    let Some(other) = other.cast::<DictData>() else { return Ok(Value::NOT_IMPLEMENTED) };
    op.by_equality(|| {
        let mut is_equal = dict::methods::are_equal(this, other)?;
        let mut pairs = this.iter().zip(other.iter()).filter(|_| other.ty().is_subtype(&ORDERED_DICT));
        while is_equal && let Some(((key, _), (other_key, _))) = pairs.next() {
            is_equal = key.equals(&other_key)?;
        }
        Ok(is_equal)
    })
}

fn repr(this: &Dict) -> PyResult<Str> {
    let items = (!this.is_empty()).then(|| this.copy()).transpose()?.map(Value::from);
    show_once(this.as_value(), "...", || show_items([&format!("{}(", this.ty().name()), ")"], items))
}

/// As `dict.update`, but through the `__setitem__` that a subclass may have.
fn add_items(this: &Value, source: &Value) -> PyResult<()> {
    match dict::is_mapping(source)? {
        true => dict::for_each_item(source, |_, key, value| this.set_item(&key, value)),
        false => dict::for_each_pair(source, |key, value| this.set_item(&key, value)),
    }
}

fn update(this: &Value, source: Option<&Value>, keywords: Keywords) -> PyResult<()> {
    source.map(|source| add_items(this, source)).transpose()?;
    keywords.iter().try_for_each(|(name, value)| this.set_item(name.as_value(), value.clone()))
}

fn union(left: &Value, right: &Value) -> PyResult {
    if left.cast::<DictData>().is_none() || right.cast::<DictData>().is_none() {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let joined = if left.is_a(&ORDERED_DICT) { left } else { right }.ty().as_value().call_on(left)?;
    add_items(&joined, right).map(|()| joined)
}

methods! { static METHODS;
    /// Add the items of a mapping or the pairs of an iterable, and then the keywords.
    fn __init__(this: &Value, source?: &Value, /, **keywords) { update(this, source, keywords) }
    /// Add the items of a mapping or the pairs of an iterable, and then the keywords.
    fn update(this: &Value, source?: &Value, /, **keywords) { update(this, source, keywords) }

    /// A dict that gives each of an iterable's items the same value.
    @classmethod fn fromkeys(class: &Type, iterable: &Value, value: &Value = Value::NONE_REF) -> Value {
        dict::methods::from_keys(class, iterable, value)
    }

    /// Make a key the last, or the first.
    fn move_to_end(this: &Dict, key: &Value, last: bool = true) {
        let found = this.find(hash_key(key)?, key)?;
        let mut table = this.table.borrow_mut();
        let number = found.ok_or_else(|| Error::key(key))?;
        if last { table.move_to_back(number) } else { table.move_to_front(number) }
    }

    /// Remove the last key, or the first, and return it with its value.
    fn popitem(this: &Dict, last: bool = true) -> (Value, Value) {
        let entry = if last { this.table.borrow_mut().pop_last() } else { this.table.borrow_mut().pop_first() };
        entry.map(|entry| (entry.key, entry.value)).ok_or_else(|| error!(KEY_ERROR, "dictionary is empty"))
    }

    /// Remove a key and return its value; or `default`, if that is given and the key is absent.
    fn pop(this: &Dict, key: &Value, default?: Value) -> Value {
        this.remove(key)?.or(default).ok_or_else(|| Error::key(key))
    }

    /// The value of a key, which is added with `default` if it is absent.
    fn setdefault(this: &Value, key: &Value, default: &Value = Value::NONE_REF) -> Value {
        if this.ty().is(&ORDERED_DICT) {
            return convert_receiver::<&Dict>(this)?.get_or_insert(key, default);
        }
        if this.contains(key)? {
            this.get_item(key)
        } else {
            this.set_item(key, default.clone()).map(|()| default.clone())
        }
    }

    /// A new ordered dict with the same items.
    fn copy(this: &Dict) -> Value {
        let copy = this.ty().as_value().call(&[])?;
        this.copy()?.iter().try_for_each(|(key, _)| copy.set_item(&key, this.as_value().get_item(&key)?))?;
        Ok(copy)
    }

    /// A live, set-like view of the keys.
    fn keys(this: &Dict) -> View { Ok(View::new(&KEYS, this, Part::Keys)) }
    /// A live view of the values.
    fn values(this: &Dict) -> View { Ok(View::new(&VALUES, this, Part::Values)) }
    /// A live, set-like view of the pairs of key and value.
    fn items(this: &Dict) -> View { Ok(View::new(&ITEMS, this, Part::Items)) }

    /// How to make a copy.
    fn __reduce__(this: &Value) -> Tuple {
        let state = this.call_method(name!("__getstate__"), &[])?;
        let items = this.call_method(name!("items"), &[])?;
        Ok(Tuple::from([this.ty().into(), Tuple::empty().into(), state, Value::NONE, items.get_iter()?]))
    }
}
