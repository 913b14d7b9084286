//! Shows what each stage of the front end makes of a source.

use super::{Failure, Interpreter};
use crate::compile::{Disassembly, Mode};
use crate::syntax::{dump_ast, dump_tokens};
use crate::vm::source;

/// A form that source takes on its way to being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Tokens,
    Tree,
    Bytecode,
}

impl Interpreter {
    /// A script as it looks at one stage. Nothing is run.
    pub fn dump(&mut self, stage: Stage, script: Vec<u8>, file_name: &str) -> Result<String, Failure> {
        self.attempt(|_| {
            let source = source::decode(script, file_name)?;
            let shown = match stage {
                Stage::Tokens => dump_tokens(&source.text),
                Stage::Tree => dump_ast(&source.text, Mode::Module),
                Stage::Bytecode => Ok(Disassembly(&source::compile(&source, Mode::Module)?.code).to_string()),
            };
            shown.map_err(|error| source::syntax_error(&error, &source))
        })
    }
}
