//! `_collections`: the parts of `collections` that are written in Rust.

use crate::prelude::*;
use crate::types::deque::DEQUE;
use crate::types::deque::iterator::{BACKWARDS, FORWARDS};
use crate::types::dict::{DEFAULT_DICT, DICT, DictData, Entry, ORDERED_DICT, hash_key};
use crate::types::module::NativeModule;
use crate::types::tuple::getter::TUPLE_GETTER;

pub static MODULE: NativeModule = NativeModule {
    name: "_collections",
    doc: "The native containers of `collections`.",
    functions: &[FUNCTIONS],
    types: &[&DEFAULT_DICT, &DEQUE, &ORDERED_DICT, &TUPLE_GETTER, &FORWARDS, &BACKWARDS],
    attributes: None,
};

fn count_in_dict(dict: &Dict, key: Value) -> PyResult<()> {
    let hash = hash_key(&key)?;
    let found = dict.find(hash, &key)?;
    let mut table = dict.table.borrow_mut();
    let Some(number) = found else { return table.append(Entry { hash, key, value: 1.into() }) };
    let count = table.entries()[number].value.clone();
    if let Some(count) = count.as_pooled() {
        table.set_value(number, (count + 1).into());
        return Ok(());
    }
    drop(table);
    dict.insert_hashed(hash, key, count.binary(BinaryOp::Add, &1.into())?)
}

functions! { static FUNCTIONS;
    /// Add one to a mapping's count of each item of an iterable.
    fn _count_elements(mapping: &Value, iterable: &Value, /) {
        let is_inherited =
            |name| mapping.ty().lookup(name).map(|own| own.bits()) == DICT.lookup(name).map(|own| own.bits());
        let dict =
            mapping.cast::<DictData>().filter(|_| is_inherited(name!("get")) && is_inherited(name!("__setitem__")));
        iterable.iter()?.try_for_each(|key| match (dict, key?) {
            (Some(dict), key) => count_in_dict(dict, key),
            (None, key) => {
                let count = mapping.call_method(name!("get"), &[key.clone(), 0.into()])?;
                mapping.set_item(&key, count.binary(BinaryOp::Add, &1.into())?)
            }
        })
    }
}
