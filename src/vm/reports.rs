//! What the interpreter tells the user without stopping the program.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::traceback::{Style, report};
use super::{Frame, sys_attribute};
use crate::compile::Source;
use crate::prelude::*;
use crate::syntax::Lines;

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

/// Warn about the line that is running. As in CPython, deprecations show only in the main script.
pub fn warn(category: &Type, message: &str) -> PyResult<()> {
    let place = |frame: &Frame| {
        (frame.routine().globals.get_name(name!("__name__")), frame.routine().compiled().source.clone(), frame.line())
    };
    let Some((module, source, line)) = Frame::with_current(|frame| frame.map(place)) else { return Ok(()) };
    if !category.is(&exc::DEPRECATION_WARNING) || module.is_some_and(|module| module.is(name!("__main__").as_value())) {
        warn_at(category, message, &source, line);
    }
    Ok(())
}

pub fn warn_at(category: &Type, message: &str, source: &Source, line: u32) {
    let mut text = format!("{}:{line}: {}: {message}\n", source.file_name, category.name());
    if SHOWN.borrow_mut().insert(text.clone()) {
        if !source.file_name.starts_with('<') && line > 0 {
            text += &format!("  {}\n", Lines::new(&source.text).text(line).trim());
        }
        write_to_stderr(&text);
    }
}

/// Report an exception that arose while `object` was being finalized, and has no caller to go to.
pub fn report_unraisable(object: &Value, error: &Error) {
    let shown = |value: &Value| value.repr().map_or("<object repr() failed>".to_owned(), |text| text.to_string());
    let doing = match object.ty().lookup(name!("__del__")).filter(|_| object.ty().is_heap()) {
        Some(method) => format!("calling deallocator {}", shown(&method)),
        None if object.is_a(&super::generator::GENERATOR) => format!("closing generator {}", shown(object)),
        None => format!("finalizing {}", shown(object)),
    };
    write_to_stderr(&format!("Exception ignored while {doing}:\n{}", report(&error.0, Style::Plain)));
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
