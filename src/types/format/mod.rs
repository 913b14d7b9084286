//! Formatting: the spec that all types share, `str.format`, and the `%` operator.

pub mod fields;
mod spec;

pub use spec::{Align, Spec};
