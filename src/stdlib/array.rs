//! The module `array`.

use crate::types::array::{ARRAY, CODES};
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "array",
    doc: "Compact sequences of numbers.",
    functions: &[],
    types: &[&ARRAY],
    attributes: Some(|module| {
        module.define("typecodes", CODES).and_then(|()| module.define("ArrayType", ARRAY.to_value()))
    }),
};
