//! A small, very fast Python.
pub mod compile;
