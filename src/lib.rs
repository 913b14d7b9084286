//! A small, very fast Python.

pub mod bigint;
pub mod compile;
pub mod object;
pub mod prelude;
pub mod protocol;
pub mod stdlib;
pub mod syntax;
pub mod types;
pub mod vm;
