//! Generic aliases.
use crate::prelude::*;
pub fn alias(_: &Value, _: &Value) -> PyResult {
    todo!()
}
methods! { pub static SUBSCRIPT;
    /// The class with type arguments, for annotations.
    @classmethod fn __class_getitem__(class: &Value, arguments: &Value, /) -> Value { alias(class, arguments) }
}
