//! The built-in functions and the library. A module costs nothing until it is imported.

mod abc;
mod array;
mod bisect;
pub mod builtins;
mod cmath;
mod collections;
mod dis;
mod fractions;
mod functools;
mod gc;
mod hashlib;
mod heapq;
pub mod io;
mod itertools;
mod json;
mod math;
mod operator;
pub mod posix;
mod random;
mod re;
mod string;
pub mod sys;
mod time;

use crate::types::module::NativeModule;
use crate::vm::library::{Library, PythonModule};

pub static LIBRARY: Library =
    Library { native: NATIVE, python: PYTHON, complete_sys: sys::complete, flush_output: io::flush_standard_output };

static NATIVE: &[&NativeModule] = &[
    // One module a line, in alphabetical order.
    &abc::MODULE,
    &array::MODULE,
    &bisect::MODULE,
    &builtins::MODULE,
    &cmath::MODULE,
    &collections::MODULE,
    &dis::MODULE,
    &fractions::MODULE,
    &functools::MODULE,
    &gc::MODULE,
    &hashlib::MODULE,
    &heapq::MODULE,
    &io::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &math::MODULE,
    &operator::MODULE,
    &posix::MODULE,
    &random::MODULE,
    &re::MODULE,
    &string::MODULE,
    &sys::MODULE,
    &time::MODULE,
];

macro_rules! python_modules {
    ($($path:literal)*) => {
        &[$(PythonModule { path: $path, source: include_str!(concat!("python/", $path, ".py")) }),*]
    };
}

static PYTHON: &[PythonModule] = python_modules! {
    "__future__"
    "_annotations"
    "_copyreg"
    "_dataclass_tools"
    "_dispatch"
    "_flags"
    "_help"
    "_lazy"
    "_regex_flags"
    "_templates"
    "_typing"
    "_typing_classes"
    "abc"
    "collections/__init__"
    "collections/_counter"
    "collections/_wrappers"
    "collections/abc"
    "contextlib"
    "copy"
    "dataclasses"
    "doctest"
    "enum"
    "fileinput"
    "functools"
    "heapq"
    "json/__init__"
    "json/decoder"
    "keyword"
    "numbers"
    "os/__init__"
    "os/_environment"
    "os/_folders"
    "os/path"
    "pathlib"
    "re"
    "random"
    "string"
    "timeit"
    "types"
    "typing"
};
