//! A small, very fast Python.

mod bigint;
mod compile;
mod interpreter;
#[cfg(feature = "jit")]
mod jit;
mod object;
mod prelude;
mod protocol;
mod stdlib;
mod syntax;
mod types;
mod vm;

pub use interpreter::{Completions, Failure, Interpreter, Settings, Stage, interrupt};
pub use object::reserve::ReserveAllocator;
pub use syntax::{Lexeme, Span, Token, needs_more_lines, scan_leniently};
pub use vm::Compilation;
