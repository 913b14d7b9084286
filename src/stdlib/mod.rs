//! The built-in functions and the library. A module costs nothing until it is imported.

mod abc;
pub mod array;
mod bisect;
pub mod builtins;
mod cmath;
pub mod collections;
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

/// A module that is written in Python, and compiled when it is imported.
pub struct PythonModule {
    /// Its place under `python/`, without `.py`.
    pub path: &'static str,
    pub source: &'static str,
}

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

impl PythonModule {
    pub fn name(&self) -> String {
        self.path.trim_end_matches("/__init__").replace('/', ".")
    }

    pub fn is_package(&self) -> bool {
        self.path.ends_with("/__init__")
    }
}

pub enum Embedded {
    Native(&'static NativeModule),
    Python(&'static PythonModule),
}

pub fn find(name: &str) -> Option<Embedded> {
    let native = NATIVE.iter().find(|module| module.name == name).map(|&module| Embedded::Native(module));
    native.or_else(|| PYTHON.iter().find(|module| module.name() == name).map(Embedded::Python))
}

/// The name of every module in the binary.
pub fn names() -> impl Iterator<Item = String> {
    NATIVE.iter().map(|module| module.name.to_owned()).chain(PYTHON.iter().map(PythonModule::name))
}

/// Whether `function` is one of those that the native module of that name declares.
pub fn declares(module: &str, function: &crate::object::Method) -> bool {
    let mut tables = NATIVE.iter().filter(|native| native.name == module).flat_map(|native| native.functions);
    tables.any(|table| table.as_ptr_range().contains(&std::ptr::from_ref(function)))
}
