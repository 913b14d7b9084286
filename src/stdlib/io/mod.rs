//! The module `_io`, the standard streams, and the built-ins `open`, `print` and `input`.
//!
//! ```text
//! text (TextIOWrapper) -> buffered (BufferedReader and its kin) -> file (FileIO) -> syscall
//! ```
//!
//! Any layer may be a script's own object, so each reaches the next through `layer`, and holds no borrow meanwhile.

pub mod base;
mod buffered;
mod builtins;
mod bytes_io;
mod file;
mod layer;
mod memory;
mod newline;
mod open;
mod standard;
mod string_io;
pub mod syscall;
mod text;

use std::cell::OnceCell;

pub use base::target_bytes;
pub use builtins::{BUILTINS, print_line};
pub use layer::closing_order;
pub use open::path_of;
pub use standard::{
    flush_standard_output, flush_standard_streams, open_standard_streams, pay_owed_flush, read_line_for_prompt,
    take_captured,
};

use crate::prelude::*;
use crate::types::module::NativeModule;

const DEFAULT_BUFFER_SIZE: usize = 128 << 10;

pub static MODULE: NativeModule = NativeModule {
    name: "_io",
    doc: "Streams of text and of bytes, in files and in memory.",
    functions: &[open::FUNCTIONS],
    types: &[
        &base::BUFFERED_IO_BASE,
        &base::IO_BASE,
        &base::RAW_IO_BASE,
        &base::TEXT_IO_BASE,
        &buffered::BUFFERED_RANDOM,
        &buffered::BUFFERED_READER,
        &buffered::BUFFERED_RW_PAIR,
        &buffered::BUFFERED_WRITER,
        &bytes_io::BYTES_IO,
        &file::FILE_IO,
        &newline::NEWLINE_DECODER,
        &string_io::STRING_IO,
        &text::TEXT_IO_WRAPPER,
    ],
    attributes: Some(|module| {
        module.define("DEFAULT_BUFFER_SIZE", DEFAULT_BUFFER_SIZE)?;
        module.define("BlockingIOError", exc::BLOCKING_IO_ERROR.to_value())?;
        module.define("open", crate::vm::builtin(name!("open"))?)?;
        module.define("UnsupportedOperation", unsupported_operation()?)
    }),
};

fn unsupported_operation() -> PyResult<&'static Value> {
    static CLASS: Global<OnceCell<Value>> = Global::new(OnceCell::new());
    if let Some(class) = CLASS.get() {
        return Ok(class);
    }
    let bases = (exc::OS_ERROR.to_value(), exc::VALUE_ERROR.to_value());
    let namespace = Dict::new();
    namespace.define("__module__", "io")?;
    let class =
        crate::types::class::TYPE.as_value().call(&["UnsupportedOperation".into(), bases.into(), namespace.into()])?;
    Ok(CLASS.get_or_init(|| class))
}

#[cold]
fn unsupported(message: &str) -> Error {
    let class = unsupported_operation().ok().and_then(Value::cast);
    Error::new(class.unwrap_or(&exc::OS_ERROR), message)
}

#[cold]
fn closed_error() -> Error {
    error!(VALUE_ERROR, "I/O operation on closed file.")
}

/// A size argument, where `None` or a negative number means no limit.
fn limit(size: Option<isize>) -> usize {
    size.and_then(|size| usize::try_from(size).ok()).unwrap_or(usize::MAX)
}

/// The outcome of two steps of which the second is taken whatever became of the first, as with `finally`.
fn both(first: PyResult<()>, second: PyResult<()>) -> PyResult<()> {
    if let (Err(first), Err(second)) = (&first, &second) {
        second.0.follow(first.0.clone());
    }
    second.and(first)
}

fn append(bytes: &mut Vec<u8>, more: &[u8]) -> PyResult<()> {
    bytes.try_reserve(more.len())?;
    bytes.extend_from_slice(more);
    Ok(())
}
