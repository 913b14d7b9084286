//! The functions of `sys` that debuggers and profilers use.

use crate::prelude::*;
use crate::types::str::intern;
use crate::vm::tracing::{self, Listener};
use crate::vm::{self, import, threads};

fn set(listener: Listener, function: &Value, is_for_all: bool) -> PyResult<()> {
    tracing::set(&if is_for_all { threads::members() } else { vec![threads::running()] }, listener, function);
    Ok(())
}

/// What a dotted name stands for, or `None` if its module or its attribute cannot be had.
fn named(dotted: &str) -> PyResult<Option<Value>> {
    let (module, attribute) = dotted.rsplit_once('.').unwrap_or(("builtins", dotted));
    if module.is_empty() || module.starts_with('.') {
        return Ok(None);
    }
    match import::module(module) {
        Ok(module) => module.try_get_attr(&intern(attribute.as_bytes())),
        Err(error) => error.unless(&exc::IMPORT_ERROR).map(|()| None),
    }
}

functions! { pub static FUNCTIONS;
    /// Call the function that PYTHONBREAKPOINT names: by default `pdb.set_trace`, and none for 0.
    fn breakpointhook(..args) -> Value {
        let name = vm::flags().variable("PYTHONBREAKPOINT");
        let name = name.as_ref().map_or("pdb.set_trace".into(), |name| name.to_string_lossy());
        if name == "0" {
            return Ok(Value::NONE);
        }
        let Some(function) = named(&name)? else {
            let message = format!("Ignoring unimportable $PYTHONBREAKPOINT: \"{name}\"");
            return vm::warn(&exc::RUNTIME_WARNING, &message).map(|()| Value::NONE);
        };
        function.call_with(args)
    }
    /// Have a function told of this thread's calls, lines, returns and exceptions; or none, for `None`.
    fn settrace(function: &Value, /) { set(Listener::Trace, function, false) }
    /// Have a function told of this thread's calls and returns; or none, for `None`.
    fn setprofile(function: &Value, /) { set(Listener::Profile, function, false) }
    /// `settrace` for every thread.
    fn _settraceallthreads(function: &Value, /) { set(Listener::Trace, function, true) }
    /// `setprofile` for every thread.
    fn _setprofileallthreads(function: &Value, /) { set(Listener::Profile, function, true) }
    /// This thread's trace function, or `None`.
    fn gettrace() -> Value { Ok(threads::running().listeners.get(Listener::Trace)) }
    /// This thread's profile function, or `None`.
    fn getprofile() -> Value { Ok(threads::running().listeners.get(Listener::Profile)) }
    /// From within a trace function, make a call that is traced.
    fn call_tracing(func: &Value, args: &Tuple, /) -> Value {
        threads::running().listeners.while_busy(false, || func.call(args.items()))
    }
}
