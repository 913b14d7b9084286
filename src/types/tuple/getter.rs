//! The descriptor that reads a field of a named tuple.

use super::TupleData;
use crate::prelude::*;

pub struct TupleGetter {
    pub index: usize,
}

payload!(TupleGetter, TUPLE_GETTER);

py_type! {
    /// A field of a named tuple.
    pub static TUPLE_GETTER: TupleGetter = "collections._tuplegetter" {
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
        let index = getter.index;
        let given = instance.type_name();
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
    /// How to make a copy.
    fn __reduce__(getter: &Ref<TupleGetter>) -> Value { Ok((getter.ty(), (getter.index, getter.as_value().member(0))).into()) }
}
