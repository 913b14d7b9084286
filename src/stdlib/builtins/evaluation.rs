//! The built-in functions that run code, and that see the caller's variables.

use std::rc::Rc;

use crate::compile::{Mode, Source};
use crate::prelude::*;
use crate::types::bytes::try_bytes_like;
use crate::types::code::CodeData;
use crate::types::dict::DictData;
use crate::types::str::StrData;
use crate::vm::routine::RoutineData;
use crate::vm::{Frame, import, source};

fn no_caller() -> Error {
    error!(SYSTEM_ERROR, "no Python code is running")
}

fn of_caller<T>(look: impl FnOnce(&RoutineData) -> T) -> PyResult<T> {
    Frame::with_current_routine(|routine| routine.map(look)).ok_or_else(no_caller)
}

fn globals() -> PyResult<Dict> {
    of_caller(|routine| routine.globals.clone())
}

pub fn locals() -> PyResult {
    Frame::with_current(|frame| frame.map(Frame::variables)).ok_or_else(no_caller)?
}

/// The source in a `str` or in bytes; `None` for anything else.
pub(super) fn source_of(text: &Value, file_name: &str, mode: Mode) -> PyResult<Option<Rc<Source>>> {
    source::check_room(text.cast().map_or(0, Str::len) + try_bytes_like(text).map_or(0, |bytes| bytes.len()))?;
    let source = match (text.cast::<StrData>(), try_bytes_like(text).map(|bytes| bytes.to_vec())) {
        (Some(text), _) => Rc::new(Source { file_name: file_name.to_owned(), text: text.to_str()?.into() }),
        (_, Some(bytes)) => source::decode(bytes, file_name)?,
        _ => return Ok(None),
    };
    let trimmed = source.text.trim_start_matches([' ', '\t']);
    let is_indented = mode == Mode::Eval && trimmed.len() < source.text.len();
    Ok(Some(if is_indented {
        Rc::new(Source { file_name: file_name.to_owned(), text: trimmed.into() })
    } else {
        source
    }))
}

fn run(name: &str, mode: Mode, text: &Value, globals: &Value, locals: &Value, closure: Option<&Tuple>) -> PyResult {
    if !locals.is_none() && locals.ty().slot(|slots| slots.get_item).is_none() {
        raise!(TYPE_ERROR, "locals must be a mapping or None, not {}", locals.type_name());
    }
    let locals = Some(locals.clone()).filter(|locals| !locals.is_none());
    let (globals, locals) = match globals.cast::<DictData>() {
        Some(globals) => (globals.clone(), locals),
        None if globals.is_none() => (self::globals()?, Some(locals.map_or_else(self::locals, Ok)?)),
        None => raise!(TYPE_ERROR, "{name}() globals must be a dict, not {}", globals.type_name()),
    };
    if globals.find_name(name!("__builtins__")).is_none() {
        globals.insert(name!("__builtins__").into(), of_caller(|routine| routine.builtins.clone())?)?;
    }
    let code = match (text.cast::<CodeData>(), source_of(text, "<string>", mode)?) {
        (Some(code), _) => code.clone(),
        (_, Some(source)) => source::compile_with(&source, mode, super::compiling::inherited_options())?,
        _ => raise!(TYPE_ERROR, "{name}() arg 1 must be a string, bytes or code object"),
    };
    match (code.code.free.len(), closure.map(|closure| closure.len())) {
        (0, None) => {}
        (0, Some(_)) => raise!(TYPE_ERROR, "cannot use a closure with this code object"),
        (_, None) if mode == Mode::Eval => {
            raise!(TYPE_ERROR, "code object passed to eval() may not contain free variables")
        }
        (wanted, given) if given != Some(wanted) => {
            raise!(TYPE_ERROR, "code object requires a closure of exactly length {wanted}")
        }
        _ => {}
    }
    source::execute(&code, &globals, locals.as_ref(), closure.cloned().unwrap_or_else(Tuple::empty))
}

functions! { pub static FUNCTIONS;
    /// The value of an expression, given as source or as code.
    fn eval(source: &Value, /, globals: &Value = Value::NONE_REF, locals: &Value = Value::NONE_REF) -> Value {
        run("eval", Mode::Eval, source, globals, locals, None)
    }
    /// Run statements, given as source or as code.
    fn exec(
        source: &Value, /, globals: &Value = Value::NONE_REF, locals: &Value = Value::NONE_REF, *,
        closure: Option<&Tuple> = None
    ) {
        run("exec", Mode::Module, source, globals, locals, closure).map(drop)
    }
    /// Enter the debugger here, by calling `sys.breakpointhook`.
    fn breakpoint(..args) -> Value {
        let hook = import::module("sys")?.try_get_attr(name!("breakpointhook"))?;
        hook.ok_or_else(|| error!(RUNTIME_ERROR, "lost sys.breakpointhook"))?.call_with(args)
    }
    /// The variables of the current module.
    fn globals() -> Dict { globals() }
    /// The variables of the current scope; in a function, a snapshot of them.
    fn locals() -> Value { locals() }
    /// What an `import` statement calls.
    fn __import__(
        name: &Str, globals: &Value = Value::NONE_REF, locals?: &Value, fromlist: &Value = Value::NONE_REF,
        level: isize = 0
    ) -> Value {
        let _ = locals;
        import::import(name, globals, fromlist, level)
    }
}
