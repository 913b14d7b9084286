//! `_re`: regular expressions, under the functions of `re.py`.
//!
//! We parse Python's syntax ourselves (`parse`), write it out again for the regex crates (`emit`), and let them do
//! the matching (`engine`). `pattern` and `found` are the objects that scripts see.

mod backtrack;
mod cursor;
mod emit;
mod engine;
mod found;
mod parse;
mod pattern;
mod stepper;
mod subject;
mod template;
mod tree;

use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::text::{Builder, Codes, Text};
use cursor::{Fault, Parsed};
use pattern::Pattern;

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

/// Parse a pattern or a replacement, which is a string or bytes, and raise for its faults.
fn parse_with<T>(source: &Value, parse: impl FnOnce(&[u32], bool) -> Parsed<T>) -> PyResult<T> {
    let is_bytes = Str::of(source).is_none();
    let view = if is_bytes { crate::types::bytes::bytes_like(source) } else { Str::view_of(source) }?;
    let mut codes = Vec::new();
    codes.try_reserve_exact(view.len())?;
    codes.extend(Codes::new(&view, !is_bytes));
    drop(view);
    parse(&codes, is_bytes).or_else(|fault| Err(exception_for(fault, source)?))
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
        Fault::TooDeep => error!(RECURSION_ERROR, "the pattern's groups nest more than {} deep", parse::MAX_DEPTH),
    })
}

/// A `repr` cut to its first `most` characters.
fn push_short_repr(out: &mut Builder, value: &Value, most: usize) -> PyResult<()> {
    let shown = value.repr()?;
    out.push(&shown.as_bytes()[..shown.offset(shown.len().min(most))])
}
