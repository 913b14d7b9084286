//! `_csv`: reading and writing tables as delimited text.

mod dialect;
mod reader;
mod writer;

use std::cell::Cell;

use crate::prelude::*;
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use dialect::{DIALECT, QUOTINGS, dialect};
use reader::Reader;
use writer::Writer;

pub static MODULE: NativeModule = NativeModule {
    name: "_csv",
    doc: "The reader and the writer under `csv`.",
    functions: &[FUNCTIONS],
    types: &[&ERROR, &DIALECT],
    attributes: Some(|module| {
        QUOTINGS.into_iter().try_for_each(|(name, quoting)| module.define(name, quoting as usize))
    }),
};

py_type! {
    /// A table cannot be read or written.
    static ERROR: ExceptionData = "_csv.Error" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
}

per_interpreter! {
    static DIALECTS: Dict = Dict::new();
    static FIELD_LIMIT: Cell<isize> = Cell::new(128 * 1024);
}

fn failure(message: impl Into<Str>) -> Error {
    Error::new(&ERROR, message.into())
}

fn registered(name: &Value) -> PyResult {
    DIALECTS.get(name)?.ok_or_else(|| failure("unknown dialect"))
}

functions! { static FUNCTIONS;
    /// An iterator over the rows that some lines spell.
    fn reader(iterable: &Value, base?: &Value, /, **changes) -> Value {
        let lines = iterable.get_iter()?;
        Ok(Ref::alloc(Reader { lines, dialect: dialect(base, &changes.to_dict()?)?, line_count: Cell::new(0) }).into())
    }

    /// An object that writes rows to a file.
    fn writer(fileobj: &Value, base?: &Value, /, **changes) -> Value {
        let Some(write) = fileobj.try_get_attr(name!("write"))?.filter(Value::is_callable) else {
            raise!(TYPE_ERROR, "argument 1 must have a \"write\" method")
        };
        Ok(Ref::alloc(Writer { write, dialect: dialect(base, &changes.to_dict()?)? }).into())
    }

    /// Give a dialect a name.
    fn register_dialect(name: &Str, base?: &Value, /, **changes) {
        DIALECTS.insert(name.into(), dialect(base, &changes.to_dict()?)?.into())
    }
    /// Forget a dialect's name.
    fn unregister_dialect(name: &Value) { registered(name).and_then(|_| DIALECTS.remove(name)).map(drop) }
    /// The dialect with a name.
    fn get_dialect(name: &Value) -> Value { registered(name) }
    /// The names of the dialects.
    fn list_dialects() -> List { List::collect(DIALECTS.iter().map(|(name, _)| name)) }
    /// The most characters that a reader takes in a field, which this may also set.
    fn field_size_limit(new_limit?: isize) -> isize { Ok(FIELD_LIMIT.replace(new_limit.unwrap_or(FIELD_LIMIT.get()))) }
}
