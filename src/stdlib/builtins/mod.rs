//! The module `builtins`.

mod compiling;
mod evaluation;
mod iteration;
mod objects;

pub use self::compiling::flag as compile_flag;
#[cfg(feature = "jit")]
pub use self::iteration::sum::sum_from;
use crate::object::StaticType;
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::*;

static TYPES: &[&StaticType] = &[
    &boolean::BOOL,
    &bytearray::BYTEARRAY,
    &bytes::BYTES,
    &crate::types::memoryview::MEMORY_VIEW,
    &class::TYPE,
    &complex::COMPLEX,
    &dict::DICT,
    &float::FLOAT,
    &int::INT,
    &list::LIST,
    &object::OBJECT,
    &property::CLASS_METHOD,
    &property::PROPERTY,
    &property::STATIC_METHOD,
    &range::RANGE,
    &set::FROZENSET,
    &set::SET,
    &slice::SLICE,
    &str::STR,
    &supers::SUPER,
    &tuple::TUPLE,
];

pub static MODULE: NativeModule = NativeModule {
    name: "builtins",
    doc: "The functions, types and exceptions that every script can use without importing them.",
    functions: &[
        crate::vm::generator::awaitable::BUILTINS,
        compiling::FUNCTIONS,
        evaluation::FUNCTIONS,
        int::BUILTINS,
        iteration::FUNCTIONS,
        objects::FUNCTIONS,
        str::BUILTINS,
        super::io::BUILTINS,
    ],
    types: TYPES,
    attributes: Some(add_attributes),
};

fn add_attributes(dict: &Dict) -> PyResult<()> {
    iteration::TYPES.iter().chain(exc::ALL).try_for_each(|ty| dict.define(ty.spec.name, ty.uncounted()))?;
    let constants = [
        ("None", Value::NONE),
        ("False", Value::FALSE),
        ("True", Value::TRUE),
        ("Ellipsis", Value::ELLIPSIS),
        ("NotImplemented", Value::NOT_IMPLEMENTED),
        ("__debug__", (crate::vm::flags().optimisation == 0).into()),
        ("EnvironmentError", exc::OS_ERROR.uncounted()),
        ("IOError", exc::OS_ERROR.uncounted()),
    ];
    constants.into_iter().try_for_each(|(name, value)| dict.define(name, value))
}
