//! Formatting: the spec that all types share, `str.format`, and the `%` operator.

pub mod fields;
mod percent;
mod spec;

pub use percent::percent;
pub use spec::{Align, Spec};
