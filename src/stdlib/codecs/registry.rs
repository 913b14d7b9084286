//! The search functions and the error handlers that have been registered, and the built-in handlers as functions.

use std::ops::Range;

use crate::prelude::*;
use crate::types::bytes::frozen_bytes;
use crate::types::codec::{self, Fault, Handler};
use crate::types::native_function::NativeFunction;
use crate::types::text::{Builder, Text};

per_interpreter! {
    static SEARCHES: List = List::new();
    /// What they have found, by the normal form of its name.
    static FOUND: Dict = Dict::new();
    static HANDLERS: Dict = Dict::new();
}

/// The library's own search comes before any other. It registers itself when it is imported.
fn searches() -> PyResult<&'static List> {
    crate::vm::import::module("encodings").map(|_| &*SEARCHES)
}

fn lookup(encoding: &Str) -> PyResult {
    let words = encoding.to_str()?.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let key = Value::from(Vec::from_iter(words.filter(|word| !word.is_empty())).join("_").to_ascii_lowercase());
    if let Some(found) = FOUND.get(&key)? {
        return Ok(found);
    }
    for search in searches()?.iter() {
        match search.call_on(&key)? {
            found if found.is_none() => {}
            found if found.cast().is_some_and(|found: &Tuple| found.len() == 4) => {
                return FOUND.insert(key, found.clone()).map(|()| found);
            }
            _ => raise!(TYPE_ERROR, "codec search functions must return 4-tuples"),
        }
    }
    raise!(LOOKUP_ERROR, "unknown encoding: {encoding}")
}

/// Apply a built-in handler to an exception.
fn handle(handler: Handler, exception: &Value) -> PyResult<(Value, usize)> {
    let is_decoding = exception.is_a(&exc::UNICODE_DECODE_ERROR);
    let is_translating = exception.is_a(&exc::UNICODE_TRANSLATE_ERROR)
        && matches!(handler, Handler::Ignore | Handler::Replace | Handler::BackslashReplace);
    if !is_decoding && !is_translating && !exception.is_a(&exc::UNICODE_ENCODE_ERROR) {
        raise!(TYPE_ERROR, "don't know how to handle {} in error callback", exception.type_name());
    }
    let object = exception.get_attr(name!("object"))?;
    let encoding = exception.member(0).str()?.to_string();
    let start = exception.get_attr(name!("start"))?.to_isize()?.max(0) as usize;
    let end = exception.get_attr(name!("end"))?.to_isize()?.max(0) as usize;
    let within = |len: usize| Fault { encoding: &encoding, span: start.min(len)..end.max(start).min(len), reason: "" };
    let mended = match Str::of(&object) {
        _ if is_decoding => {
            let bytes = frozen_bytes(&object)?;
            let mut out = Builder::new();
            let next = handler.mend_bytes(&within(bytes.items().len()), bytes.items(), &mut out)?;
            next.map(|next| out.finish::<Str>().map(|text| (text.into(), next))).transpose()?
        }
        Some(text) if is_translating && handler == Handler::Replace => {
            let Range { start, end } = within(text.len()).span;
            Some(("\u{FFFD}".repeat(end - start).into(), end))
        }
        Some(text) => {
            let fault = within(text.len());
            handler.mend_text(&fault, text)?.map(|replacement| (replacement, fault.span.end))
        }
        None => raise!(TYPE_ERROR, "UnicodeError 'object' attribute must be a string"),
    };
    mended.ok_or_else(|| raised(exception))
}

fn raised(exception: &Value) -> Error {
    exception.cast().cloned().map_or_else(|| error!(TYPE_ERROR, "codec must pass exception instance"), Error::raised)
}

functions! { static BUILT_IN_HANDLERS;
    /// Raise the exception.
    fn strict_errors(exception: &Value, /) { Err(raised(exception)) }
    /// Leave out what is wrong.
    fn ignore_errors(exception: &Value, /) -> (Value, usize) { handle(Handler::Ignore, exception) }
    /// Put a question mark for it, or in text U+FFFD.
    fn replace_errors(exception: &Value, /) -> (Value, usize) { handle(Handler::Replace, exception) }
    /// Put an escape with a number for it.
    fn backslashreplace_errors(exception: &Value, /) -> (Value, usize) { handle(Handler::BackslashReplace, exception) }
    /// Put a reference of XML for it.
    fn xmlcharrefreplace_errors(exception: &Value, /) -> (Value, usize) {
        handle(Handler::XmlCharRefReplace, exception)
    }
    /// Put an escape with a name for it.
    fn namereplace_errors(exception: &Value, /) -> (Value, usize) { handle(Handler::NameReplace, exception) }
    /// Let lone surrogates stand for bad bytes.
    fn surrogateescape(exception: &Value, /) -> (Value, usize) { handle(Handler::SurrogateEscape, exception) }
    /// Treat lone surrogates as characters.
    fn surrogatepass(exception: &Value, /) -> (Value, usize) { handle(Handler::SurrogatePass, exception) }
}

functions! { pub static FUNCTIONS;
    /// Add a function that is given an encoding's name, and returns its `CodecInfo` or `None`.
    fn register(search_function: Value, /) {
        if !search_function.is_callable() {
            raise!(TYPE_ERROR, "argument must be callable");
        }
        searches()?.push(search_function)
    }

    /// Take such a function away, and forget what has been found.
    fn unregister(search_function: &Value, /) {
        let index = SEARCHES.iter().position(|search| search.is(search_function));
        if let Some(index) = index {
            SEARCHES.borrow_mut().remove(index);
            FOUND.table.borrow_mut().clear();
        }
        Ok(())
    }

    /// The `CodecInfo` of an encoding.
    fn lookup(encoding: &Str, /) -> Value { lookup(encoding) }

    /// Encode an object with any codec, of text or not.
    fn encode(obj: &Value, encoding: &Str = name!("utf-8"), errors?: &Str) -> Value {
        codec::apply(&lookup(encoding)?, codec::Direction::Encode, obj, encoding, errors)
    }

    /// Decode an object with any codec, of text or not.
    fn decode(obj: &Value, encoding: &Str = name!("utf-8"), errors?: &Str) -> Value {
        codec::apply(&lookup(encoding)?, codec::Direction::Decode, obj, encoding, errors)
    }

    /// Name a function that is given a `UnicodeError`, and returns a replacement and the position to go on from.
    fn register_error(errors: &Str, handler: Value, /) {
        if !handler.is_callable() {
            raise!(TYPE_ERROR, "handler must be callable");
        }
        HANDLERS.insert(errors.into(), handler)
    }

    /// The error handler of that name.
    fn lookup_error(name: &Str, /) -> Value {
        if let Some(handler) = HANDLERS.get(name.as_value())? {
            return Ok(handler);
        }
        let built_in = BUILT_IN_HANDLERS.iter().find(|method| name == method.name.trim_end_matches("_errors"));
        let Some(built_in) = built_in else { raise!(LOOKUP_ERROR, "unknown error handler name '{name}'") };
        HANDLERS.get_or_insert(name.as_value(), &NativeFunction::new(built_in, Value::NONE).into())
    }
}
