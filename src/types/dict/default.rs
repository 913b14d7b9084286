//! `defaultdict`: a dict with one member, the factory of its missing values.

use crate::prelude::*;
use crate::types::dict::{DICT, DictData, hash_key, methods};
use crate::types::sequence::show_once;

const FACTORY: usize = 0;

py_type! {
    /// A dict that calls a factory to supply the value of a missing key.
    pub static DEFAULT_DICT: DictData = "collections.defaultdict" {
        base: DICT,
        flags: SUBCLASSABLE,
        methods: [METHODS],
        members: ["default_factory"],
        slots: { get_item: get_item, repr: repr, binary[Or]: union },
    }
}

fn get_item(dict: &Dict, key: &Value) -> PyResult {
    if !dict.ty().is(&DEFAULT_DICT) {
        return methods::get_item(dict, key);
    }
    let hash = hash_key(key)?;
    dict.get_hashed(hash, key)?.map_or_else(|| supply(dict, hash, key), Ok)
}

fn supply(dict: &Dict, hash: i64, key: &Value) -> PyResult {
    let factory = dict.as_value().member(FACTORY);
    if factory.is_none() {
        return Err(Error::key(key));
    }
    let value = factory.call(&[])?;
    match dict.ty().is(&DEFAULT_DICT) {
        true => dict.insert_hashed(hash, key.clone(), value.clone())?,
        false => dict.as_value().set_item(key, value.clone())?,
    }
    Ok(value)
}

fn repr(dict: &Dict) -> PyResult<Str> {
    let items = methods::repr(dict)?;
    let factory = dict.as_value().member(FACTORY);
    // A bound method shows its object, which may be this dict.
    let factory = show_once(&factory, "...", || factory.repr())?;
    Str::concat(&[format!("{}(", dict.ty().name()).into(), factory.into(), ", ".into(), items.into(), ")".into()])
}

/// A dict of the class and factory of `model`.
fn made_like(model: &Value, items: &Dict) -> PyResult {
    model.ty().as_value().call(&[model.member(FACTORY), items.into()])
}

fn union(left: &Value, right: &Value) -> PyResult {
    methods::union(left, right, |items| made_like(if left.is_a(&DEFAULT_DICT) { left } else { right }, items))
}

methods! { static METHODS;
    /// Set the factory, and add items as `dict` does.
    fn __init__(dict: &Dict, default_factory: &Value = Value::NONE_REF, source?: &Value, /, **keywords) {
        if !default_factory.is_none() && !default_factory.is_callable() {
            raise!(TYPE_ERROR, "first argument must be callable or None");
        }
        dict.as_value().set_member(FACTORY, default_factory);
        methods::update(dict, source, keywords)
    }

    /// Give an absent key a value from the factory, and return it.
    fn __missing__(dict: &Dict, key: &Value, /) -> Value { supply(dict, hash_key(key)?, key) }
    /// A new dict with the same factory and items.
    fn copy(dict: &Dict) -> Value { made_like(dict.as_value(), dict) }
    /// A new dict with the same factory and items.
    fn __copy__(dict: &Dict) -> Value { made_like(dict.as_value(), dict) }

    /// How to make a copy.
    fn __reduce__(dict: &Value) -> Tuple {
        let arguments = Tuple::collect(Some(dict.member(FACTORY)).filter(|factory| !factory.is_none()))?;
        let items = dict.call_method(name!("items"), &[])?.get_iter()?;
        Ok(Tuple::from([dict.ty().into(), arguments.into(), Value::NONE, Value::NONE, items]))
    }
}
