//! `_re`: regular expressions, under the functions of `re.py`.
//!
//! `syntax` reads a pattern and `engine` matches it. `pattern`, `scan` and `found` are the objects that scripts see.

mod engine;
mod found;
mod pattern;
mod scan;
mod subject;
mod syntax;
mod template;

use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::text::{Builder, Codes, Text};
use pattern::Pattern;
use syntax::cursor::{Fault, Parsed};

pub static MODULE: NativeModule = NativeModule {
    name: "_re",
    doc: "The engine under `re`.",
    functions: &[FUNCTIONS],
    types: &[&pattern::PATTERN, &found::MATCH],
    attributes: None,
};

functions! { static FUNCTIONS;
    /// Make a `Pattern`.
    fn compile(pattern: &Value, flags: isize, /) -> Pattern { Pattern::compile(pattern, flags as u32) }
}

/// The characters of a pattern or a replacement, which is a string or bytes.
fn codes_of(source: &Value) -> PyResult<Vec<u32>> {
    let is_bytes = Str::of(source).is_none();
    let view = if is_bytes { crate::types::bytes::bytes_like(source) } else { Str::view_of(source) }?;
    let mut codes = Vec::new();
    codes.try_reserve_exact(view.len())?;
    codes.extend(Codes::new(&view, !is_bytes));
    Ok(codes)
}

fn or_raise<T>(parsed: Parsed<T>, source: &Value) -> PyResult<T> {
    parsed.or_else(|fault| Err(exception_for(fault, source)?))
}

fn exception_for(fault: Fault, source: &Value) -> PyResult<Error> {
    Ok(match fault {
        Fault::Syntax(message, position) => {
            let class = crate::vm::import::module("re")?.get_attr(name!("PatternError"))?;
            let blamed = position.map(|_| source.clone());
            Error::with_args(
                crate::object::convert_receiver(&class)?,
                &[message.into(), blamed.into(), position.into()],
            )
        }
        Fault::Value(message) => Error::new(&exc::VALUE_ERROR, message),
        Fault::Index(message) => Error::new(&exc::INDEX_ERROR, message),
        Fault::Overflow => error!(OVERFLOW_ERROR, "the repetition number is too large"),
        Fault::TooDeep => error!(RECURSION_ERROR, "the pattern's groups nest more than {} deep", syntax::MAX_DEPTH),
    })
}

/// A `repr` cut to its first `most` characters.
fn push_short_repr(out: &mut Builder, value: &Value, most: usize) -> PyResult<()> {
    let shown = value.repr()?;
    out.push(&shown.as_bytes()[..shown.offset(shown.len().min(most))])
}
