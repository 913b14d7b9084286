//! `IOBase`: what any stream can do in terms of its own `readline`, `write`, `flush` and `close`.

use super::unsupported;
use crate::prelude::*;
use crate::types::object::Instance;

py_type! {
    /// The base of all streams.
    pub static IO_BASE: Instance = "_io.IOBase" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
        slots: { iter: if_open, next: next_line },
    }

    /// The base of unbuffered streams of bytes.
    pub static RAW_IO_BASE: Instance = "_io.RawIOBase" { base: IO_BASE, flags: SUBCLASSABLE, }
    /// The base of buffered streams of bytes.
    pub static BUFFERED_IO_BASE: Instance = "_io.BufferedIOBase" { base: IO_BASE, flags: SUBCLASSABLE, }
    /// The base of streams of text.
    pub static TEXT_IO_BASE: Instance = "_io.TextIOBase" { base: IO_BASE, flags: SUBCLASSABLE, }
}

pub fn closed_error() -> Error {
    error!(VALUE_ERROR, "I/O operation on closed file.")
}

fn if_open(stream: &Value) -> PyResult {
    if stream.get_attr(name!("closed"))?.is_true()? { Err(closed_error()) } else { Ok(stream.clone()) }
}

fn next_line(stream: &Value) -> PyResult<Option<Value>> {
    let line = stream.call_method(name!("readline"), &[])?;
    Ok((line.len()? > 0).then_some(line))
}

/// A size argument, where `None` or a negative number means no limit.
pub fn limit(size: Option<isize>) -> usize {
    size.and_then(|size| usize::try_from(size).ok()).unwrap_or(usize::MAX)
}

methods! { static METHODS;
    /// Make a stream that can do nothing yet.
    fn __new__(class: &Type, .._args) -> Value {
        if !std::ptr::eq(class.layout, Instance::LAYOUT) {
            raise!(TYPE_ERROR, "cannot create '{}' instances", class.full_name());
        }
        Ok(Ref::alloc_as(class, Instance).into())
    }
    /// Give the stream to a `with` statement.
    fn __enter__(stream: &Value) -> Value { if_open(stream) }
    /// Close the stream.
    fn __exit__(stream: &Value, *_details) -> Value { stream.call_method(name!("close"), &[]) }
    /// The lines that are left, or as many as take `hint` characters or bytes to exceed.
    fn readlines(stream: &Value, hint: Option<isize> = None, /) -> List {
        let (lines, mut left) = (List::new(), limit(hint.filter(|&hint| hint > 0)));
        for line in stream.iter()? {
            let line = line?;
            let rest = left.checked_sub(line.len()?);
            lines.push(line)?;
            let Some(rest) = rest else { break };
            left = rest;
        }
        Ok(lines)
    }
    /// Write each of the lines. No line breaks are added.
    fn writelines(stream: &Value, lines: &Value, /) {
        let write = if_open(stream)?.get_attr(name!("write"))?;
        lines.iter()?.try_for_each(|line| write.call_on(&line?).map(drop))
    }
    /// Write out what is buffered.
    fn flush(stream: &Value) { if_open(stream).map(drop) }
    /// Flush the stream, and refuse any further use of it.
    fn close(stream: &Value) {
        if stream.get_attr(name!("closed"))?.is_true()? {
            return Ok(());
        }
        let flushed = stream.call_method(name!("flush"), &[]);
        stream.set_attr(name!("__IOBase_closed"), true).and(flushed.map(drop))
    }
    /// Whether the stream can be read.
    fn readable(_stream: &Value) -> bool { Ok(false) }
    /// Whether the stream can be written.
    fn writable(_stream: &Value) -> bool { Ok(false) }
    /// Whether the stream can be moved in.
    fn seekable(_stream: &Value) -> bool { Ok(false) }
    /// Whether the stream is a terminal.
    fn isatty(_stream: &Value) -> bool { Ok(false) }
    /// The operating system's number for the file.
    fn fileno(_stream: &Value) { Err(unsupported("fileno")) }
    @getter fn closed(stream: &Value) -> bool { Ok(stream.try_get_attr(name!("__IOBase_closed"))?.is_some()) }
}
