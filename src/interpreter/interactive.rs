//! What a prompt needs of the runtime: numbered results, short echoes, and tips for a calculator's user.

use std::cell::Cell;
use std::path::Path;

use super::folding::folded;
use super::{Failure, Interpreter, LAST_EXCEPTION, tools};
use crate::object::collect_cycles;
use crate::prelude::*;
use crate::stdlib::io;
use crate::syntax::{Token, scan_leniently};
use crate::types::exception::name_error;
use crate::types::module::ModuleData;
use crate::types::native_function::NativeFunction;
use crate::types::str::{StrData, intern};
use crate::vm::library::FOLDER;
use crate::vm::{Thread, import};

/// An echo is cut short beyond this many bytes, or half as many digits.
const MAX_ECHO: usize = 2000;
/// Where to look for a name that was used without its import, likeliest first.
const EVERYDAY_MODULES: &str = "math itertools functools collections fractions random heapq bisect cmath";

per_interpreter! {
    static RESULTS: Cell<usize> = Cell::new(0);
    static ABRIDGES: Cell<bool> = Cell::new(false);
    static COLUMNS: Cell<usize> = Cell::new(usize::MAX);
}

/// A count with commas between its thousands.
pub(super) fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// The two ends of a `repr`, of about `keep` bytes each, and how much there is in all.
fn ends(value: &Value, repr: &str, keep: usize) -> (String, String) {
    let head = &repr[..repr.floor_char_boundary(keep)];
    let tail = &repr[repr.ceil_char_boundary(repr.len() - keep)..];
    let count = |count, what| format!("{} {what}{}", grouped(count), if count == 1 { "" } else { "s" });
    let len = value.ty().slot(|slots| slots.len).and_then(|len| len(value).ok());
    match len {
        Some(len) if !repr.ends_with(['\'', '"']) => {
            let head = head.rfind(", ").map_or(head, |comma| &head[..comma + 2]);
            let tail = tail.find(", ").map_or(tail, |comma| &tail[comma..]);
            (format!("{head}...{tail}"), count(len, "item"))
        }
        _ if is_digits(repr) => (format!("{head}...{tail}"), count(repr.trim_start_matches('-').len(), "digit")),
        _ => {
            let unit = if len.is_none() || value.cast::<StrData>().is_some() { "character" } else { "byte" };
            (format!("{head}...{tail}"), count(len.unwrap_or_else(|| repr.chars().count()), unit))
        }
    }
}

fn is_digits(repr: &str) -> bool {
    repr.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}

/// A value's `repr`, cut to fit a line.
pub(super) fn brief(value: &Value) -> PyResult<String> {
    let repr = value.repr()?.to_string().replace('\n', " ");
    if repr.len() <= 70 {
        return Ok(repr);
    }
    let (text, size) = ends(value, &repr, 20);
    Ok(format!("{text} ({size})"))
}

/// What a screen shows in place of a `repr`: the ends of a huge one, or a wide one folded.
fn abridged(value: &Value, repr: &Str, name: &str) -> Option<Str> {
    let repr = repr.to_str().ok().filter(|repr| ABRIDGES.get() && !repr.contains('\n'))?;
    let (limit, keep) = if is_digits(repr) { (MAX_ECHO / 2, 36) } else { (MAX_ECHO, 110) };
    if repr.len() <= limit {
        return Some(folded(repr, COLUMNS.get()).into());
    }
    let (text, size) = ends(value, repr, keep);
    Some(format!("{text}\n({size}; print({name}) shows all)").into())
}

functions! { static HOOK;
    /// Print a value as the prompt does, and keep it in `_` and in the next of `_1`, `_2` and so on.
    fn displayhook(value: &Value, /) {
        if value.is_none() {
            return Ok(());
        }
        let repr = value.repr()?;
        RESULTS.set(RESULTS.get() + 1);
        let name = format!("_{}", RESULTS.get());
        import::builtins().define(&name, value)?;
        import::builtins().define("_", value)?;
        io::print_line(&abridged(value, &repr, &name).unwrap_or(repr))
    }
}

fn result_names() -> impl Iterator<Item = Str> {
    (1..=RESULTS.get()).map(|number| intern(format!("_{number}").as_bytes()))
}

fn import_tip(error: &Error) -> Option<String> {
    let name: Str = error.is(&exc::NAME_ERROR).then(|| error.value().member(name_error::NAME))?.downcast().ok()?;
    let exports = |module: &&str| {
        let Some(module) = import::library_module(module) else { return false };
        let is_listed = |all: Value| all.contains(name.as_value()).unwrap_or(false);
        module.get_attr(name!("__all__")).map_or(true, is_listed)
            && module.get_attr(&name).is_ok_and(|found| found.cast::<ModuleData>().is_none())
    };
    let module = EVERYDAY_MODULES.split(' ').find(exports).filter(|_| !name.as_bytes().starts_with(b"_"))?;
    Some(format!("To use it, type: from {module} import {name}\n"))
}

fn factorial_tip(error: &Error, source: &str) -> Option<String> {
    let lexemes = error.is(&exc::SYNTAX_ERROR).then(|| scan_leniently(source))?;
    let has_format = lexemes.iter().any(|lexeme| lexeme.token == Token::FStringStart);
    let operand = lexemes.array_windows().find_map(|[operand, bang]| match (operand.token, bang.token) {
        (Token::Int | Token::Name, Token::Bang) => Some(operand.span.text(source)),
        (Token::RightParen, Token::Bang) => Some("n"),
        _ => None,
    });
    operand.filter(|_| !has_format).map(|n| format!("For a factorial, type: import math; math.factorial({n})\n"))
}

impl Interpreter {
    /// Have [`Interpreter::run_interactive`] keep each value that it shows, as `_1`, `_2` and so on.
    /// If `abridges`, it shows only the two ends of a huge one.
    pub fn prepare_prompt(&mut self, abridges: bool) -> Result<(), Failure> {
        RESULTS.set(0);
        ABRIDGES.set(abridges);
        self.attempt(|_| {
            let sys = import::sys();
            let hook = NativeFunction::new(&HOOK[0], Value::NONE);
            let hooks = sys.get_name(name!("displayhook")).zip(sys.get_name(name!("__displayhook__")));
            if hooks.is_none_or(|(current, original)| current.is(&original)) {
                sys.define("displayhook", hook)?;
            }
            sys.get_or_insert(name!("ps1").as_value(), &">>> ".into())?;
            sys.get_or_insert(name!("ps2").as_value(), &"... ".into()).map(drop)
        })
    }

    /// If the prompt abridges, have it fold the containers that are wider than this.
    pub fn set_columns(&mut self, columns: usize) {
        COLUMNS.set(columns);
    }

    /// What `sys.ps1` says now, or `sys.ps2` for a later line; `None` if that fails.
    pub fn prompt_text(&mut self, is_first_line: bool) -> Option<String> {
        let given = import::sys().get_name(if is_first_line { name!("ps1") } else { name!("ps2") })?;
        Thread::run_new(move || given.str().ok().map(|text| text.to_string()))
    }

    /// Run a script that prepares the prompt, as `PYTHONSTARTUP` names one. It leaves no `__file__`.
    pub fn run_startup(&mut self, script: Vec<u8>, path: &Path) -> Result<(), Failure> {
        let outcome = self.run_script(script, path);
        outcome.and(self.attempt(|main| main.dict().remove(name!("__file__").as_value()).map(drop)))
    }

    /// Run statements as the prompt does, printing the value of each expression. They may use `await`. Tracebacks call
    /// them `name`, and end with a tip if an import would help.
    pub fn run_interactive(&mut self, source: &str, name: &str) -> Result<(), Failure> {
        let mut tip = None;
        let outcome = self.attempt(|main| {
            let outcome = tools::run_input(main, source, name);
            outcome.inspect_err(|error| tip = import_tip(error).or_else(|| factorial_tip(error, source)))
        });
        match (outcome, tip) {
            (Err(Failure::Exception(traceback)), Some(tip)) => Err(Failure::Exception(traceback + &tip)),
            (outcome, _) => outcome,
        }
    }

    /// A line of standard input without its line break, or `None` at the end. It shares a buffer with `input()`.
    pub fn read_line(&mut self) -> Result<Option<String>, Failure> {
        self.attempt(|_| {
            let line = io::read_line_for_prompt()?.to_string();
            Ok(line.lines().next().map(str::to_owned))
        })
    }

    /// Whether `__main__` has a variable of this name.
    pub fn has_variable(&self, name: &str) -> bool {
        self.main.dict().get_name(&intern(name.as_bytes())).is_some()
    }

    /// The numbered results, one to a line.
    pub fn list_results(&mut self) -> Result<String, Failure> {
        let row =
            |name: Str| import::builtins().get_name(&name).map(|value| Ok(format!("{name} = {}\n", brief(&value)?)));
        self.attempt(|_| result_names().filter_map(row).collect())
    }

    /// Forget the variables, the results, and the modules that came from files, so that `import` reads those afresh.
    pub fn reset(&mut self) -> Result<(), Failure> {
        self.attempt(|main| {
            let is_special = |name: &Value| {
                name.cast()
                    .is_some_and(|name: &Str| name.as_bytes().starts_with(b"__") && name.as_bytes().ends_with(b"__"))
            };
            for (name, _) in Vec::from_iter(main.dict().iter().filter(|(name, _)| !is_special(name))) {
                main.dict().remove(&name)?;
            }
            for name in result_names().chain([name!("_").clone()]) {
                import::builtins().remove(name.as_value())?;
            }
            LAST_EXCEPTION.iter().try_for_each(|&name| import::sys().remove(&name.into()).map(drop))?;
            RESULTS.set(0);
            for (name, module) in Vec::from_iter(import::modules().iter()) {
                let file = module.cast::<ModuleData>().and_then(|module| module.text(name!("__file__")));
                if file.is_some_and(|file| !file.as_bytes().starts_with(FOLDER.as_bytes()))
                    && !module.is(main.as_value())
                {
                    import::modules().remove(&name)?;
                }
            }
            collect_cycles();
            Ok(())
        })
    }
}
