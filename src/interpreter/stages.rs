//! Shows what each stage of the front end makes of a source, or made of a function.

use std::rc::Rc;

use super::completion::resolve;
use super::{Failure, Interpreter};
use crate::compile::{Code, Disassembly, Mode, Source};
use crate::prelude::*;
use crate::syntax::{Lines, dump_ast, dump_tokens};
use crate::types::function::{BoundMethodData, Function};
use crate::vm::source;

/// A form that source takes on its way to being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// What the scanner gives.
    Tokens,
    /// The syntax tree.
    Tree,
    /// The compiler's instructions.
    Bytecode,
}

fn at_stage(stage: Stage, source: &Rc<Source>, mode: Mode) -> PyResult<String> {
    let shown = match stage {
        Stage::Tokens => dump_tokens(&source.text),
        Stage::Tree => dump_ast(&source.text, mode),
        Stage::Bytecode => Ok(Disassembly(&source::compile(source, mode)?.code).to_string()),
    };
    shown.map_err(|error| source::syntax_error(&error, source))
}

/// The function that a value is, is a method of, or is a decorator's wrapper for.
fn function_in(value: Value) -> Option<Function> {
    let value = value.cast::<BoundMethodData>().map_or(value.clone(), |method| method.function.clone());
    value.clone().downcast().ok().or_else(|| value.try_get_attr(name!("__wrapped__")).ok()??.downcast().ok())
}

/// The lines that define a function, moved to the left edge.
fn definition(code: &Code) -> String {
    let lines = Lines::new(&code.source.text);
    let depth = |line| lines.text(line).len() - lines.text(line).trim_ascii_start().len();
    let last_op = code.positions.iter().map(|position| lines.line(position.end.saturating_sub(1))).max();
    let mut last = last_op.unwrap_or(0).max(code.first_line);
    // Lines that made no instruction, such as a `pass`, may follow.
    let end = lines.line(code.source.text.len() as u32);
    let margin = depth(code.first_line);
    while last < end && (depth(last + 1) > margin || lines.text(last + 1).trim().is_empty()) {
        last += 1;
    }
    let text = (code.first_line..=last).map(|line| format!("{}\n", &lines.text(line)[depth(line).min(margin)..]));
    text.collect::<String>().trim_end().to_owned()
}

fn listing(function: &Function) -> String {
    let routine = function.routine.get();
    let listing = Disassembly(routine.compiled()).to_string();
    #[cfg(feature = "jit")]
    let listing = listing + &crate::jit::listing(&routine);
    listing
}

impl Interpreter {
    /// A script as it looks at one stage. Nothing is run.
    pub fn dump(&mut self, stage: Stage, script: Vec<u8>, file_name: &str) -> Result<String, Failure> {
        self.attempt(|_| at_stage(stage, &source::decode(script, file_name)?, Mode::Module))
    }

    /// An input of the prompt as it looks at one stage; or, if it is the name of a function, that function.
    pub fn show(&mut self, stage: Stage, input: &str) -> Result<String, Failure> {
        self.attempt(|main| {
            let (text, mode) = match resolve(main, input).and_then(function_in) {
                Some(function) if stage == Stage::Bytecode => return Ok(listing(&function)),
                Some(function) => (definition(function.routine.get().compiled()), Mode::Module),
                None => (input.to_owned(), Mode::Interactive),
            };
            at_stage(stage, &Rc::new(Source { file_name: "<input>".to_owned(), text: text.into() }), mode)
        })
    }
}
