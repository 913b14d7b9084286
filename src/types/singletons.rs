//! The types of `None`, `NotImplemented` and `Ellipsis`, whose values lie in the value word.

use crate::prelude::*;

/// The payload of a type that has no objects on the heap.
pub enum NoObject {}

payload!(NoObject, NONE_TYPE);

py_type! {
    /// The type of `None`.
    pub static NONE_TYPE: NoObject = "NoneType" {
        methods: [NONE_METHODS],
        slots: { repr: |_: &Value| Ok(name!("None").clone()), truth: |_: &Value| Ok(false) },
    }

    /// The type of `NotImplemented`, an operator's answer to an operand that it does not know.
    pub static NOT_IMPLEMENTED_TYPE: NoObject = "NotImplementedType" {
        methods: [NOT_IMPLEMENTED_METHODS],
        slots: {
            repr: |_: &Value| Ok("NotImplemented".into()),
            truth: |_: &Value| raise!(TYPE_ERROR, "NotImplemented should not be used in a boolean context"),
        },
    }

    /// The type of `...`.
    pub static ELLIPSIS_TYPE: NoObject = "ellipsis" {
        methods: [ELLIPSIS_METHODS],
        slots: { repr: |_: &Value| Ok("Ellipsis".into()) },
    }
}

methods! { static NONE_METHODS;
    /// Return `None`.
    fn __new__(_class: &Type) { Ok(()) }
}

methods! { static NOT_IMPLEMENTED_METHODS;
    /// Return `NotImplemented`.
    fn __new__(_class: &Type) -> Value { Ok(Value::NOT_IMPLEMENTED) }
    /// The name that stands for it.
    fn __reduce__(_this: &Value) -> &str { Ok("NotImplemented") }
}

methods! { static ELLIPSIS_METHODS;
    /// Return `Ellipsis`.
    fn __new__(_class: &Type) -> Value { Ok(Value::ELLIPSIS) }
    /// The name that stands for it.
    fn __reduce__(_this: &Value) -> &str { Ok("Ellipsis") }
}
