//! From the syntax tree to bytecode.
//!
//! ```text
//! ast --scope--> where each variable lives --codegen + fold--> instructions --assembler--> Code
//! ```

mod assembler;
mod code;
mod codegen;
mod context;
mod disassemble;
mod fold;
mod lint;
mod name;
mod opcode;
mod operand;
mod scope;
mod silent_lines;
pub mod stored;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use code::*;
pub use disassemble::Disassembly;
pub use name::Name;
pub use opcode::Op;
pub use operand::*;
pub use silent_lines::{SilentLine, Way};

use crate::syntax::{self, Arena, SyntaxResult, SyntaxWarning, Tree};
pub use crate::syntax::{Mode, Stop};

/// What the built-in `compile` can ask for.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// 1 leaves out assertions, and 2 docstrings too.
    pub optimize: u8,
    /// As if the source began with `from __future__ import annotations`.
    pub keeps_annotations_as_text: bool,
    pub allows_top_level_await: bool,
}

pub type Compiled = SyntaxResult<(Rc<Code>, Vec<SyntaxWarning>)>;

/// Compiles a whole source. Its code returns the value of the expression in [`Mode::Eval`], and otherwise `None`.
pub fn compile(source: Rc<Source>, mode: Mode, options: Options, stop: Stop) -> Compiled {
    let arena = Arena::new();
    compile_tree(syntax::parse_until(stop, &source.text, mode, &arena)?, &arena, &source, mode, options, stop)
}

/// Compiles a tree whose spans lie in `source`.
pub fn compile_tree<'a>(
    tree: Tree<'a>,
    arena: &'a Arena,
    source: &Rc<Source>,
    mode: Mode,
    options: Options,
    stop: Stop,
) -> Compiled {
    let body = tree.body;
    let mut context = context::Context::new(tree, mode, options, stop, arena);
    let scopes = scope::analyse(body, &mut context);
    stop.check()?;
    context.error.take().map_or(Ok(()), Err)?;
    let code = codegen::generate(body, mode, source, &scopes, &mut context);
    stop.check()?;
    context.error.map_or(Ok((code, context.warnings)), Err)
}
