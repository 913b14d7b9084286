//! A small, very fast Python.
pub mod compile;

pub mod bigint;
