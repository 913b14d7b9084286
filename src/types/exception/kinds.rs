//! The exception classes that have attributes or a message of their own.

use super::{Exception, base};
use crate::prelude::*;

fn hold(exception: &Exception, args: &[Value]) -> PyResult<()> {
    Tuple::from_slice(args).map(|args| exception.args.set(args))
}

fn set_members<'a>(exception: &Exception, first: usize, values: impl IntoIterator<Item = &'a Value>) {
    values.into_iter().zip(first..).for_each(|(value, index)| exception.as_value().set_member(index, value));
}

pub fn key_error_to_str(exception: &Exception) -> PyResult<Str> {
    if let [key] = exception.args.get().items() { key.repr() } else { base::to_str(exception) }
}

methods! { pub static STOP_ITERATION;
    /// Hold the arguments, of which the first is the value.
    fn __init__(exception: &Exception, *args) {
        set_members(exception, 0, [args.first().unwrap_or(Value::NONE_REF)]);
        hold(exception, args)
    }
}

methods! { pub static SYSTEM_EXIT;
    /// Hold the arguments, which make the exit code.
    fn __init__(exception: &Exception, *args) {
        hold(exception, args)?;
        set_members(
            exception,
            0,
            if args.len() > 1 { Some(exception.args.get().into()) } else { args.first().cloned() }.iter(),
        );
        Ok(())
    }
}

pub mod attribute_error {
    use super::*;

    pub const NAME: usize = 0;
    pub const OBJECT: usize = 1;

    methods! { pub static METHODS;
        /// Hold the arguments, and what was looked for where.
        fn __init__(exception: &Exception, *args, name: &Value = Value::NONE_REF, obj: &Value = Value::NONE_REF) {
            set_members(exception, NAME, [name, obj]);
            hold(exception, args)
        }
        /// How to make a copy of the exception, without the object, which may have none.
        fn __reduce__(exception: &Exception) -> Value { base::reduce(exception, exception.args.get(), &[name!("name")]) }
    }
}

pub mod name_error {
    use super::*;

    pub const NAME: usize = 0;

    methods! { pub static METHODS;
        /// Hold the arguments, and the name that has no value.
        fn __init__(exception: &Exception, *args, name: &Value = Value::NONE_REF) {
            set_members(exception, NAME, [name]);
            hold(exception, args)
        }
    }
}

pub mod import_error {
    use super::*;

    const MESSAGE: usize = 0;
    pub const NAME: usize = 1;
    pub const PATH: usize = 2;
    pub const NAME_FROM: usize = 3;

    pub fn to_str(exception: &Exception) -> PyResult<Str> {
        exception.as_value().member(MESSAGE).downcast().or_else(|_| base::to_str(exception))
    }

    methods! { pub static METHODS;
        /// Hold the arguments, and the module's name and path.
        fn __init__(exception: &Exception, *args, name?: &Value, path?: &Value, name_from?: &Value) {
            let members = [args.first().filter(|_| args.len() == 1), name, path, name_from];
            set_members(exception, MESSAGE, members.map(|member| member.unwrap_or(Value::NONE_REF)));
            hold(exception, args)
        }
        /// How to make a copy of the exception.
        fn __reduce__(exception: &Exception) -> Value {
            base::reduce(exception, exception.args.get(), &[name!("name"), name!("path"), name!("name_from")])
        }
    }
}

pub mod syntax_error {
    use super::*;

    pub const MESSAGE: usize = 0;
    pub const FILE_NAME: usize = 1;
    pub const LINE: usize = 2;

    pub fn to_str(exception: &Exception) -> PyResult<Str> {
        let member = |index| exception.as_value().member(index);
        let file = member(FILE_NAME).downcast().ok().map(|path: Str| path.to_string());
        let file = file.map(|path| path.rsplit(std::path::is_separator).next().unwrap_or_default().to_owned());
        let line = Int::of(&member(LINE)).and_then(|line| line.to_i64()).map(|line| format!("line {line}"));
        let message = member(MESSAGE).str()?;
        let place = [file, line].into_iter().flatten().collect::<Vec<_>>();
        Ok(if place.is_empty() { message } else { format!("{message} ({})", place.join(", ")).into() })
    }

    methods! { pub static METHODS;
        /// Hold a message and a tuple of the file, line, column and text, and perhaps the end's line and column.
        fn __init__(exception: &Exception, *args) {
            set_members(exception, MESSAGE, args.first());
            if let [_, place] = args {
                let place = Tuple::from_iterable(place)?;
                match place.len() {
                    4 => set_members(exception, FILE_NAME, place.items().iter().chain([Value::NONE_REF; 2])),
                    6 | 7 => set_members(exception, FILE_NAME, &place.items()[..6]),
                    5 => raise!(TYPE_ERROR, "end_offset must be provided when end_lineno is provided"),
                    given @ ..4 => raise!(TYPE_ERROR, "function takes at least 4 arguments ({given} given)"),
                    given => raise!(TYPE_ERROR, "function takes at most 7 arguments ({given} given)"),
                }
            }
            hold(exception, args)
        }
    }
}

pub mod unicode_error {
    use super::*;
    use crate::types::str::StrData;

    pub fn to_str(exception: &Exception) -> PyResult<Str> {
        let [encoding, object, start, end, reason] = std::array::from_fn(|index| exception.as_value().member(index));
        if object.is_none() {
            return Ok("".into());
        }
        let start = start.to_isize()?;
        let end = end.to_isize()?;
        let reason = reason.str()?;
        let is_text = object.cast::<StrData>().is_some();
        let action = match is_text {
            _ if exception.as_value().is_a(&exc::UNICODE_TRANSLATE_ERROR) => "can't translate".to_owned(),
            true => format!("'{}' codec can't encode", encoding.str()?),
            false => format!("'{}' codec can't decode", encoding.str()?),
        };
        let noun = if is_text { "character" } else { "byte" };
        if !(0..object.len()? as isize).contains(&start) || end != start + 1 {
            return Ok(format!("{action} {noun}s in position {start}-{}: {reason}", end.wrapping_sub(1)).into());
        }
        let item = object.get_item(&start.into())?;
        let shown =
            match if is_text { crate::upcalls::builtin(name!("ord"))?.call_on(&item)? } else { item }.to_isize()? {
                byte if !is_text => format!("0x{byte:02x}"),
                code @ ..0x100 => format!("'\\x{code:02x}'"),
                code @ ..0x10000 => format!("'\\u{code:04x}'"),
                code => format!("'\\U{code:08x}'"),
            };
        Ok(format!("{action} {noun} {shown} in position {start}: {reason}").into())
    }

    fn initialise(exception: &Exception, encoding: Option<&Str>, object: Value, span: [isize; 2], reason: &Str) {
        set_members(exception, 0, &[encoding.into(), object, span[0].into(), span[1].into(), reason.into()]);
    }

    methods! { pub static ENCODE;
        /// Hold the encoding, the text, the span in it that failed, and why.
        fn __init__(exception: &Exception, encoding: &Str, object: &Str, start: isize, end: isize, reason: &Str, /) {
            initialise(exception, Some(encoding), object.into(), [start, end], reason);
            hold(exception, &[encoding.into(), object.into(), start.into(), end.into(), reason.into()])
        }
    }

    methods! { pub static DECODE;
        /// Hold the encoding, the bytes, the span in them that failed, and why.
        fn __init__(exception: &Exception, encoding: &Str, object: &Value, start: isize, end: isize, reason: &Str, /) {
            if object.has_index() || object.cast::<StrData>().is_some() {
                raise!(TYPE_ERROR, "a bytes-like object is required, not '{}'", object.type_name());
            }
            let bytes = crate::upcalls::builtin(name!("bytes"))?.call_on(object)?;
            initialise(exception, Some(encoding), bytes, [start, end], reason);
            hold(exception, &[encoding.into(), object.into(), start.into(), end.into(), reason.into()])
        }
    }

    methods! { pub static TRANSLATE;
        /// Hold the text, the span in it that failed, and why.
        fn __init__(exception: &Exception, object: &Str, start: isize, end: isize, reason: &Str, /) {
            initialise(exception, None, object.into(), [start, end], reason);
            hold(exception, &[object.into(), start.into(), end.into(), reason.into()])
        }
    }
}
