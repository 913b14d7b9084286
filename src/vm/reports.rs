//! What the interpreter tells the user without stopping the program.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::traceback::{Style, report};
use super::{Frame, import, sys_attribute};
use crate::compile::Source;
use crate::prelude::*;
use crate::syntax::Lines;
use crate::types::tuple::{struct_sequence, structure};

per_interpreter! {
    /// The warnings that have been shown; each is shown once for its place.
    static SHOWN: RefCell<BTreeSet<String>> = RefCell::new(BTreeSet::new());
}

/// Write to `sys.stderr`. If that fails there is nowhere left to say so.
pub fn write_to_stderr(text: &str) {
    if let Ok(stderr) = sys_attribute(name!("stderr")) {
        let _ =
            stderr.call_method(name!("write"), &[text.into()]).and_then(|_| stderr.call_method(name!("flush"), &[]));
    }
}

/// The module `warnings`, if it has been imported or there are options for it. Until then its defaults are built in.
fn warnings_module() -> PyResult<Option<Value>> {
    let has_options = import::sys().get_name(name!("warnoptions")).map_or(Ok(false), |options| options.is_true())?;
    let is_wanted = has_options || import::modules().find_name(name!("warnings")).is_some();
    let is_ready = |module: &Value| module.cast().is_some_and(|module| !import::is_initialising(module));
    Ok(is_wanted.then(|| import::module("warnings").ok()).flatten().filter(is_ready))
}

/// Warn about the line that is running. It may run Python code.
pub fn warn(category: &Type, message: &str) -> PyResult<()> {
    if let Some(warnings) = warnings_module()? {
        return warnings.call_method(name!("warn"), &[message.into(), category.into()]).map(drop);
    }
    let place = |frame: &Frame| {
        (frame.routine().globals.get_name(name!("__name__")), frame.routine().compiled().source.clone(), frame.line())
    };
    let Some((module, source, line)) = Frame::with_current(|frame| frame.map(place)) else { return Ok(()) };
    let is_in_main = module.is_some_and(|module| module.is(name!("__main__").as_value()));
    let is_hidden = category.is(&exc::DEPRECATION_WARNING) && !is_in_main || category.is(&exc::IMPORT_WARNING);
    if is_hidden { Ok(()) } else { warn_at(category, message, &source, line) }
}

/// Warn that something was dropped without being closed. Only the filters of `warnings` can have that shown.
pub fn warn_of_leak(kind: &str, object: &Value) -> PyResult<()> {
    match warnings_module()? {
        Some(_) => warn(&exc::RESOURCE_WARNING, &format!("unclosed {kind}{}", shown(object))),
        None => Ok(()),
    }
}

pub fn warn_at(category: &Type, message: &str, source: &Source, line: u32) -> PyResult<()> {
    if let Some(warnings) = warnings_module()? {
        let details = [message.into(), category.into(), source.file_name.as_str().into(), line.into()];
        return warnings.call_method(name!("warn_explicit"), &details).map(drop);
    }
    let mut text = format!("{}:{line}: {}: {message}\n", source.file_name, category.name());
    if SHOWN.borrow_mut().insert(text.clone()) {
        if !source.file_name.starts_with('<') && line > 0 && !source.text.is_empty() {
            text += &format!("  {}\n", Lines::new(&source.text).text(line).trim());
        }
        write_to_stderr(&text);
    }
    Ok(())
}

/// A `repr` for a report, which must not fail.
pub fn shown(value: &Value) -> String {
    value.repr().map_or("<object repr() failed>".to_owned(), |text| text.to_string())
}

/// Report an exception that arose while `object` was being finalized.
pub fn report_unraisable(object: &Value, error: &Error) {
    let doing = match object.ty().lookup(name!("__del__")).filter(|_| object.ty().is_heap()) {
        Some(method) => format!("calling deallocator {}", shown(&method)),
        None if object.cast::<super::generator::GeneratorData>().is_some() => {
            format!("closing generator {}", shown(object))
        }
        None => format!("finalizing {}", shown(object)),
    };
    report_ignored(&format!("Exception ignored while {doing}"), error);
}

struct_sequence! {
    /// What `sys.unraisablehook` is given.
    static UNRAISABLE = "UnraisableHookArgs", SEALED, "exc_type exc_value exc_traceback err_msg object", [];
}

/// Hand an exception that has no caller to go to to `sys.unraisablehook`.
pub fn report_ignored(message: &str, error: &Error) {
    let show =
        |message: &str, error: &Error| write_to_stderr(&format!("{message}:\n{}", report(&error.0, Style::Plain)));
    let Some(hook) = import::sys().get_name(name!("unraisablehook")).filter(|hook| !hook.is_none()) else {
        return show(message, error);
    };
    let details = [error.0.ty().into(), error.value().clone(), error.0.traceback.get(), message.into(), Value::NONE];
    if let Err(worse) = structure::make(&UNRAISABLE, &details).and_then(|details| hook.call_on(&details)) {
        show(&format!("Exception ignored in sys.unraisablehook: {}", shown(&hook)), &worse);
    }
}

/// What that hook does by default.
pub fn show_unraisable(details: &Value) -> PyResult<()> {
    let details: Option<&Tuple> = details.cast().filter(|_| details.is_a(&UNRAISABLE));
    let Some([_, exception, _, message, _]) = details.map(|details| details.items()) else {
        raise!(TYPE_ERROR, "sys.unraisablehook argument type must be UnraisableHookArgs")
    };
    let traceback = exception.cast().map(|exception| report(exception, Style::Plain)).unwrap_or_default();
    write_to_stderr(&format!("{}:\n{traceback}", message.str()?));
    Ok(())
}

/// The last resort, when even the reserve is used up: save the output, and end as an uncaught
/// `MemoryError` would.
#[cold]
pub fn out_of_memory() -> ! {
    use std::io::Write;
    let _ = (super::library::library().flush_output)();
    let _ = std::io::stderr().write_all(b"MemoryError\n");
    std::process::exit(1)
}
