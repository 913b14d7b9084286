//! The built-in functions.

pub mod iteration;
