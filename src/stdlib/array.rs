//! The module `array`.

use crate::prelude::*;
use crate::types::array::{ARRAY, CODES};
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "array",
    doc: "Compact sequences of numbers.",
    functions: &[],
    types: &[&ARRAY],
    attributes: Some(|module| {
        let kind = crate::vm::import::module("_collections_abc")?.get_attr(name!("MutableSequence"))?;
        kind.call_method(name!("register"), &[ARRAY.to_value()])?;
        module.define("typecodes", CODES).and_then(|()| module.define("ArrayType", ARRAY.to_value()))
    }),
};
