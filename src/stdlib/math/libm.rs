//! The C library's functions that Rust's standard library lacks, or works out less accurately by itself.
#![allow(unsafe_code)]

// SAFETY: each is a pure function with this signature in C99, defined for every argument.
unsafe extern "C" {
    pub safe fn acosh(x: f64) -> f64;
    pub safe fn asinh(x: f64) -> f64;
    pub safe fn atanh(x: f64) -> f64;
    pub safe fn erf(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
    pub safe fn remainder(x: f64, y: f64) -> f64;
}
