//! The parts of the prompt that the library does: `await`, repeated timing, the debugger and help.

use std::rc::Rc;

use super::{Failure, Interpreter};
use crate::compile::{Mode, Options, Source, code_flag};
use crate::prelude::*;
use crate::types::module::Module;
use crate::types::str::intern;
use crate::vm::library::FOLDER;
use crate::vm::{import, source, traceback};

/// What [`Interpreter::time_repeatedly`] has measured.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Of one run, in the best round.
    pub seconds: f64,
    /// How many rounds there were.
    pub rounds: usize,
    /// How many runs each had.
    pub runs: usize,
}

/// Call a function of one of our own modules. A traceback starts where the user's code does.
fn call(module: &str, function: &str, arguments: &[Value]) -> PyResult {
    let outcome = import::module(module)?.call_method(&intern(function.as_bytes()), arguments);
    let is_ours = |file: &str| file.starts_with(FOLDER) || file == "<timeit-src>";
    outcome.inspect_err(|error| traceback::drop_outermost(&error.0, is_ours))
}

/// Let `pdb`, `inspect` and `traceback` find the text of an input.
fn lend_text(text: &str, name: &str) -> PyResult<()> {
    let Some(linecache) = import::library_module("linecache") else { return Ok(()) };
    let lines = List::collect(text.lines().map(|line| format!("{line}\n").into()))?;
    let entry = Tuple::from([text.len().into(), Value::NONE, lines.into(), name.into()]);
    linecache.get_attr(name!("cache"))?.set_item(&name.into(), entry.into())
}

pub(super) fn run_input(main: &Module, text: &str, name: &str) -> PyResult<()> {
    let input = Rc::new(Source { file_name: name.to_owned(), text: text.into() });
    let options = Options { allows_top_level_await: true, ..source::default_options() };
    let code = source::compile_with(&input, Mode::Interactive, options)?;
    // A script that has broken `linecache` must not break the prompt.
    lend_text(text, name).or_else(|error| error.unless(&exc::EXCEPTION))?;
    let outcome = source::run_compiled(&code, &main.dict())?;
    if code.code.has(code_flag::ASYNC) { call("_prompt", "run_coroutine", &[outcome]).map(drop) } else { Ok(()) }
}

impl Interpreter {
    /// Time statements as `timeit` does, among the variables of `__main__`.
    pub fn time_repeatedly(&mut self, statements: &str) -> Result<Timing, Failure> {
        self.attempt(|main| {
            let input = Rc::new(Source { file_name: "<input>".to_owned(), text: statements.into() });
            let code = source::compile(&input, Mode::Module)?;
            let timing = call("_prompt", "time_repeatedly", &[statements.into(), code.into(), main.dict().into()])?;
            let count = |index: i32| timing.get_item(&index.into())?.to_isize().map(isize::unsigned_abs);
            Ok(Timing { seconds: timing.get_item(&0.into())?.to_f64()?, rounds: count(1)?, runs: count(2)? })
        })
    }

    /// Open `pdb` on the frames of `sys.last_exc`, and say whether there were any.
    pub fn debug_last_exception(&mut self) -> Result<bool, Failure> {
        self.attempt(|_| call("_prompt", "debug", &[])?.is_true())
    }

    /// Print in short what a dotted name stands for, or what a keyword means.
    pub fn explain(&mut self, name: &str) -> Result<(), Failure> {
        self.attempt(|main| call("_help", "explain", &[name.into(), main.dict().into()]).map(drop))
    }
}
