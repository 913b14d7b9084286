//! A small, very fast Python.

pub mod bigint;
pub mod compile;
mod interpreter;
#[cfg(feature = "jit")]
mod jit;
pub mod object;
pub mod prelude;
pub mod protocol;
pub mod stdlib;
pub mod syntax;
pub mod types;
pub mod vm;

pub use interpreter::{Failure, Interpreter, Settings, interrupt};
pub use object::reserve::ReserveAllocator;
pub use vm::Compilation;
