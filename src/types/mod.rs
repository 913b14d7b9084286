//! The built-in types, one file or folder each.

pub mod boolean;
pub mod bytearray;
pub mod bytes;
pub mod class;
pub mod codec;
pub mod complex;
pub mod descriptor;
pub mod dict;
pub mod exception;
pub mod float;
pub mod format;
pub mod function;
pub mod generic;
pub mod int;
pub mod iterator;
pub mod list;
pub mod module;
pub mod native_function;
pub mod object;
pub mod range;
pub mod singletons;
pub mod slice;
pub mod str;
pub mod text;
pub mod tuple;
pub mod unicode;
