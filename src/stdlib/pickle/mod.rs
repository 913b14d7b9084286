//! `_pickle`: the writer and the reader under `pickle`.

mod buffer;
mod input;
mod load;
mod objects;
mod opcode;
mod output;
mod pickler;
mod save;
mod unpickler;

use std::cell::Cell;

use self::pickler::Pickler;
use self::unpickler::{Options, Unpickler};
use crate::prelude::*;
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::types::reduce::from_copyreg;
use crate::vm::import;

pub static MODULE: NativeModule = NativeModule {
    name: "_pickle",
    doc: "The writer and the reader under pickle.",
    functions: &[FUNCTIONS],
    types: &[
        &pickler::PICKLER,
        &unpickler::UNPICKLER,
        &buffer::PICKLE_BUFFER,
        &PICKLE_ERROR,
        &PICKLING_ERROR,
        &UNPICKLING_ERROR,
    ],
    attributes: None,
};

const HIGHEST_PROTOCOL: u8 = 5;

py_type! {
    /// The base of the errors of `pickle`.
    static PICKLE_ERROR: ExceptionData = "_pickle.PickleError" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
    /// An object cannot be pickled.
    static PICKLING_ERROR: ExceptionData = "_pickle.PicklingError" { base: PICKLE_ERROR, flags: SUBCLASSABLE, }
    /// A pickle cannot be read.
    static UNPICKLING_ERROR: ExceptionData = "_pickle.UnpicklingError" { base: PICKLE_ERROR, flags: SUBCLASSABLE, }
}

fn cannot_save(message: impl Into<Value>) -> Error {
    Error::new(&PICKLING_ERROR, message)
}

fn cannot_load(message: impl Into<Value>) -> Error {
    Error::new(&UNPICKLING_ERROR, message)
}

/// Do something with a pickler or an unpickler, which must not be at work already.
fn alone<T>(is_busy: &Cell<bool>, kind: &str, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    if is_busy.replace(true) {
        raise!(RUNTIME_ERROR, "{kind} object is already used");
    }
    let result = work();
    is_busy.set(false);
    result
}

/// A module and a name as Python 2 had them, or the other way round.
fn renamed(module: Value, name: Value, [names, modules]: [&Str; 2]) -> PyResult<(Value, Value)> {
    let tables = import::module("_compat_pickle")?;
    match tables.get_attr(names)?.try_get_item(&(&module, &name).into())? {
        Some(pair) => Ok((pair.get_item(&0.into())?, pair.get_item(&1.into())?)),
        None => Ok((tables.get_attr(modules)?.try_get_item(&module)?.unwrap_or(module), name)),
    }
}

/// What a dotted name leads to.
fn follow(start: Value, path: &Str) -> PyResult {
    path.as_bytes().split(|&byte| byte == b'.').try_fold(start, |owner, part| owner.get_attr(&Str::from_encoded(part)?))
}

functions! { static FUNCTIONS;
    /// Write the pickle of an object to a binary file.
    fn dump(obj: &Value, file: &Value, protocol: Option<isize> = None, *, fix_imports: bool = true, buffer_callback: Option<Value> = None) {
        Pickler::plain(Some(file), protocol, fix_imports, buffer_callback)?.dump(obj).map(drop)
    }
    /// The pickle of an object.
    fn dumps(obj: &Value, protocol: Option<isize> = None, *, fix_imports: bool = true, buffer_callback: Option<Value> = None) -> Value {
        Pickler::plain(None, protocol, fix_imports, buffer_callback)?.dump(obj)
    }
    /// The next object in a binary file.
    fn load(file: &Value, *, fix_imports: bool = true, encoding?: &Str, errors?: &Str, buffers: Option<&Value> = None) -> Value {
        Unpickler::plain(Options::new(Some(file), fix_imports, encoding, errors, buffers)?).load(None)
    }
    /// The object that a pickle holds.
    fn loads(data: &Value, /, *, fix_imports: bool = true, encoding?: &Str, errors?: &Str, buffers: Option<&Value> = None) -> Value {
        Unpickler::plain(Options::new(None, fix_imports, encoding, errors, buffers)?).load(Some(data))
    }
}
