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

pub use interpreter::{Failure, Interpreter, Settings, Stage, interrupt};
pub use object::reserve::ReserveAllocator;
pub use vm::Compilation;
