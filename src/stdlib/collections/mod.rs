//! `_collections`: the parts of `collections` that are written in Rust.

mod default_dict;
mod deque;
mod ordered_dict;

pub use self::default_dict::DEFAULT_DICT;
pub use self::deque::DequeData;
pub use self::ordered_dict::ORDERED_DICT;
use crate::prelude::*;
use crate::types::dict::{DICT, DictData, Entry, hash_key};
use crate::types::module::NativeModule;
use crate::types::tuple::TupleData;

pub static MODULE: NativeModule = NativeModule {
    name: "_collections",
    doc: "The native containers of `collections`.",
    functions: &[FUNCTIONS],
    types: &[&DEFAULT_DICT, &deque::DEQUE, &ORDERED_DICT, &TUPLE_GETTER],
    attributes: None,
};

pub struct TupleGetter {
    pub index: usize,
}

payload!(TupleGetter, TUPLE_GETTER);

py_type! {
    /// A field of a named tuple.
    static TUPLE_GETTER: TupleGetter = "collections._tuplegetter" {
        methods: [GETTER_METHODS],
        members: ["__doc__"],
        slots: {
            descriptor_get: get_field,
            descriptor_set: |_: &Value, _, value: Option<Value>| {
                raise!(ATTRIBUTE_ERROR, "can't {} attribute", if value.is_some() { "set" } else { "delete" })
            },
            repr: |getter: &Ref<TupleGetter>| {
                Ok(format!("_tuplegetter({}, {})", getter.index, getter.as_value().member(0).repr()?).into())
            },
        },
    }
}

fn get_field(getter: &Ref<TupleGetter>, instance: Option<&Value>, _class: &Value) -> PyResult {
    let Some(instance) = instance else { return Ok(getter.into()) };
    let Some(tuple) = instance.cast::<TupleData>() else {
        let (index, given) = (getter.index, instance.type_name());
        raise!(TYPE_ERROR, "descriptor for index '{index}' for tuple subclasses doesn't apply to a '{given}' object")
    };
    tuple.items().get(getter.index).cloned().ok_or_else(|| error!(INDEX_ERROR, "tuple index out of range"))
}

methods! { static GETTER_METHODS;
    /// A field that reads the item at an index.
    fn __new__(_class: &Type, index: isize, doc: &Value, /) -> Value {
        let getter = Value::from(Ref::alloc(TupleGetter { index: index as usize }));
        getter.set_member(0, doc);
        Ok(getter)
    }
}

fn count_in_dict(dict: &Dict, key: Value) -> PyResult<()> {
    let hash = hash_key(&key)?;
    let (found, mut table) = (dict.find(hash, &key)?, dict.table.borrow_mut());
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
