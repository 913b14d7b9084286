//! The built-in functions and the library. A module costs nothing until it is imported.

mod abc;
mod array;
mod ast;
pub mod atexit;
mod binascii;
mod bisect;
pub mod builtins;
mod cmath;
mod codecs;
mod collections;
pub mod contextvars;
mod coroutines;
mod csv;
mod datetime;
mod decimal;
mod dis;
mod fractions;
mod functools;
mod gc;
mod hashlib;
mod heapq;
mod imp;
pub mod io;
mod itertools;
mod json;
mod marshal;
mod math;
mod mmap;
mod operator;
mod pickle;
pub mod posix;
pub mod random;
mod re;
mod socket;
mod string;
mod structs;
pub mod sys;
mod thread;
mod time;
mod tokenize;
mod types;
mod unicodedata;
mod weakref;
mod zlib;

use crate::types::module::NativeModule;
use crate::vm::library::{Library, ModuleText, PythonModule};

pub static LIBRARY: Library =
    Library { native: NATIVE, python: PYTHON, complete_sys: sys::complete, flush_output: io::flush_standard_output };

static NATIVE: &[&NativeModule] = &[
    // One module a line, in alphabetical order.
    &abc::MODULE,
    &array::MODULE,
    &ast::MODULE,
    &atexit::MODULE,
    &binascii::MODULE,
    &bisect::MODULE,
    &bisect::PRIVATE_MODULE,
    &builtins::MODULE,
    &cmath::MODULE,
    &codecs::MODULE,
    &collections::MODULE,
    &contextvars::MODULE,
    &csv::MODULE,
    &datetime::MODULE,
    &decimal::MODULE,
    &dis::MODULE,
    &fractions::MODULE,
    &functools::MODULE,
    &gc::MODULE,
    &hashlib::MODULE,
    &hashlib::blake2::MODULE,
    &heapq::MODULE,
    &imp::MODULE,
    &io::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &marshal::MODULE,
    &math::MODULE,
    &mmap::MODULE,
    &operator::MODULE,
    &operator::PRIVATE_MODULE,
    &pickle::MODULE,
    &posix::MODULE,
    &posix::errno::MODULE,
    &posix::fcntl::MODULE,
    &posix::limits::RESOURCE,
    &posix::locale::MODULE,
    &posix::select::MODULE,
    &posix::semaphore::MODULE,
    &posix::semaphore::SHARED_MEMORY,
    &posix::signal::MODULE,
    &posix::spawn::MODULE,
    &posix::terminal::TERMIOS,
    &posix::users::GRP,
    &posix::users::PWD,
    &random::MODULE,
    &re::MODULE,
    &socket::MODULE,
    &string::MODULE,
    &structs::MODULE,
    &sys::MODULE,
    &sys::monitoring::MODULE,
    &thread::MODULE,
    &thread::queue::MODULE,
    &time::MODULE,
    &tokenize::MODULE,
    &types::MODULE,
    &unicodedata::MODULE,
    &weakref::MODULE,
    &zlib::MODULE,
];

static PACKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.deflated"));
/// `build.rs` lists the files under `python/`, and those that we take from CPython's library.
static PYTHON: &[PythonModule] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The terms on which we carry CPython's library.
pub const LIBRARY_LICENSE: &str = include_str!(concat!(env!("OUT_DIR"), "/PSF-LICENSE"));
