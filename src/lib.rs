//! A small, very fast Python.
