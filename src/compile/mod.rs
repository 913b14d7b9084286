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
mod opcode;
mod operand;
mod scope;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use code::*;
pub use disassemble::Disassembly;
pub use opcode::Op;
pub use operand::*;

use crate::syntax::{self, Arena, SyntaxResult, SyntaxWarning};
pub use crate::syntax::{Mode, Stop};

/// Compiles a whole source. Its code returns the value of the expression in [`Mode::Eval`], and otherwise `None`.
pub fn compile(source: Rc<Source>, mode: Mode, stop: Stop) -> SyntaxResult<(Rc<Code>, Vec<SyntaxWarning>)> {
    let arena = Arena::new();
    let tree = syntax::parse_until(stop, &source.text, mode, &arena)?;
    let body = tree.body;
    let mut context = context::Context::new(tree, mode, stop, &arena);
    let scopes = scope::analyse(body, &mut context);
    stop.check()?;
    context.error.take().map_or(Ok(()), Err)?;
    let code = codegen::generate(body, mode, &source, &scopes, &mut context);
    stop.check()?;
    context.error.map_or(Ok((code, context.warnings)), Err)
}
