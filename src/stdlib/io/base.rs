//! The base classes: what any stream can do in terms of the few methods that a subclass supplies.

use std::cell::RefMut;

use super::layer::{self, Ability, bytes_read, call_patiently};
use super::{DEFAULT_BUFFER_SIZE, append, closed_error, limit, unsupported};
use crate::prelude::*;
use crate::types::buffer::{not_writable, pinned_for_writing, try_bytes_mut};
use crate::types::bytearray::ByteArray;
use crate::types::bytes::{Bytes, common::copy_of};
use crate::types::class::shape;
use crate::types::object::Instance;

py_type! {
    /// The base of all streams.
    pub static IO_BASE: Instance = "_io._IOBase" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
        slots: { iter: if_open, next: next_line, finalize: finalize },
    }

    /// The base of unbuffered streams of bytes.
    pub static RAW_IO_BASE: Instance = "_io._RawIOBase" { base: IO_BASE, flags: SUBCLASSABLE, methods: [RAW], }

    /// The base of buffered streams of bytes.
    pub static BUFFERED_IO_BASE: Instance = "_io._BufferedIOBase" {
        base: IO_BASE,
        flags: SUBCLASSABLE,
        methods: [WRAPPER, BUFFERED],
    }

    /// The base of streams of text.
    pub static TEXT_IO_BASE: Instance = "_io._TextIOBase" {
        base: IO_BASE,
        flags: SUBCLASSABLE,
        methods: [WRAPPER, TEXT],
    }
}

/// Whether the stream says that it is closed. One that does not say is open.
pub fn says_closed(stream: &Value) -> PyResult<bool> {
    stream.try_get_attr(name!("closed"))?.map_or(Ok(false), |closed| closed.is_true())
}

fn if_open(stream: &Value) -> PyResult {
    if says_closed(stream)? { Err(closed_error()) } else { Ok(stream.clone()) }
}

pub fn next_line(stream: &Value) -> PyResult<Option<Value>> {
    let line = stream.call_method(name!("readline"), &[])?;
    Ok((line.len()? > 0).then_some(line))
}

/// A stream that cannot even say whether it is closed was never set up, or has been detached.
fn finalize(stream: &Value) -> PyResult<()> {
    if layer::is_closed(stream).unwrap_or(true) {
        return Ok(());
    }
    let warned = if layer::owns_descriptor(stream) { crate::vm::warn_of_leak("file ", stream) } else { Ok(()) };
    layer::close(stream).and(warned)
}

fn has_been_closed(stream: &Value) -> PyResult<bool> {
    Ok(shape::get(stream, name!("__IOBase_closed"))?.is_some())
}

/// The bytes of the argument of `readinto`. No Python code may run while they are held.
pub fn target_bytes(target: &Value) -> PyResult<RefMut<'_, [u8]>> {
    try_bytes_mut(target).ok_or_else(|| not_writable(target, "readinto"))
}

/// Buffers that are to be filled one after another. They keep their sizes meanwhile.
pub struct Targets(Vec<Value>);

impl Targets {
    pub fn new(buffers: &[Value], function: &str) -> PyResult<Targets> {
        buffers.iter().map(|buffer| pinned_for_writing(buffer, function)).collect::<PyResult<_>>().map(Targets)
    }

    pub fn room(&self) -> PyResult<isize> {
        self.0.iter().map(|buffer| Ok(target_bytes(buffer)?.len() as isize)).sum()
    }

    pub fn fill(&self, mut bytes: &[u8]) -> PyResult<()> {
        self.0.iter().try_for_each(|buffer| Ok(std::io::Read::read(&mut bytes, &mut target_bytes(buffer)?).map(drop)?))
    }
}

/// Do a `readinto` by way of `read`, which is told how many bytes fit.
pub fn read_into<B: AsRef<[u8]>>(
    target: &Value,
    read: impl FnOnce(usize) -> PyResult<Option<B>>,
) -> PyResult<Option<usize>> {
    let target = &pinned_for_writing(target, "readinto")?;
    let room = target_bytes(target)?.len();
    let Some(bytes) = read(room)? else { return Ok(None) };
    let bytes = bytes.as_ref();
    let Some(()) = target_bytes(target)?.get_mut(..bytes.len()).map(|place| place.copy_from_slice(bytes)) else {
        raise!(VALUE_ERROR, "read() returned too much data: {room} bytes requested, {} returned", bytes.len())
    };
    Ok(Some(bytes.len()))
}

/// Do a `read` by way of the stream's `readinto`, and append the bytes. The inner error is a count that cannot be.
pub fn read_by_readinto(stream: &Value, bytes: &mut Vec<u8>, most: usize) -> PyResult<Option<Result<usize, isize>>> {
    let mut zeros = copy_of(&[])?;
    zeros.try_reserve_exact(most)?;
    zeros.resize(most, 0);
    let target = ByteArray::new(zeros);
    let answer = call_patiently(stream, name!("readinto"), &[target.to_value()])?;
    if answer.is_none() {
        return Ok(None);
    }
    let count = answer.to_isize_or(&exc::VALUE_ERROR)?;
    let filled = target.bytes.borrow();
    match filled.get(..count as usize).filter(|filled| filled.len() <= most) {
        Some(filled) => append(bytes, filled).map(|()| Some(Ok(filled.len()))),
        None => Ok(Some(Err(count))),
    }
}

fn read_line(stream: &Value, limit: usize) -> PyResult<Bytes> {
    let can_peek = stream.try_get_attr(name!("peek"))?.is_some();
    let ask = |method: &Str, size: usize| {
        call_patiently(stream, method, &[size.into()])?.downcast().map_err(|other| {
            error!(OS_ERROR, "{method}() should have returned a bytes object, not '{}'", other.type_name())
        })
    };
    let mut line = Vec::new();
    while line.len() < limit && line.last() != Some(&b'\n') {
        let ahead: Bytes = if can_peek { ask(name!("peek"), 1)? } else { Bytes::new(b"")? };
        let size = memchr::memchr(b'\n', ahead.items()).map_or(ahead.items().len().max(1), |end| end + 1);
        match ask(name!("read"), size.min(limit - line.len()))?.items() {
            [] => break,
            more => append(&mut line, more)?,
        }
    }
    Bytes::new(&line)
}

/// All that `read` gives until the end, or until it would block. `None` if it would from the start.
pub fn read_to_end(stream: &Value, args: &[Value]) -> PyResult<Option<Bytes>> {
    let mut all = Vec::new();
    loop {
        match bytes_read(call_patiently(stream, name!("read"), args)?, "read")? {
            None if all.is_empty() => return Ok(None),
            Some(more) if !more.items().is_empty() => append(&mut all, more.items())?,
            _ => return Bytes::new(&all).map(Some),
        }
    }
}

fn read_into_by(stream: &Value, method: &Str, target: &Value) -> PyResult<Option<usize>> {
    read_into(target, |room| {
        let bytes = bytes_read(stream.call_method(method, &[room.into()])?, "read")?;
        Ok(Some(bytes.ok_or_else(|| error!(TYPE_ERROR, "read() should return bytes"))?.items().to_vec()))
    })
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
    fn __exit__(stream: &Value, *_details) { layer::close(stream) }
    /// Read a line with its line break, or `size` bytes of it.
    fn readline(stream: &Value, size: Option<isize> = None, /) -> Bytes { read_line(stream, limit(size)) }
    /// The lines that are left, or as many as take `hint` characters or bytes to exceed.
    fn readlines(stream: &Value, hint: Option<isize> = None, /) -> List {
        let Some(mut left) = hint.and_then(|hint| usize::try_from(hint).ok()).filter(|&hint| hint > 0) else {
            return stream.to_buffer().map(List::from);
        };
        let lines = List::new();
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
    fn flush(stream: &Value) { if has_been_closed(stream)? { Err(closed_error()) } else { Ok(()) } }
    /// Flush the stream, and refuse any further use of it.
    fn close(stream: &Value) {
        if has_been_closed(stream)? {
            return Ok(());
        }
        super::both(layer::flush(stream), shape::set(stream, name!("__IOBase_closed"), Value::TRUE))
    }
    /// Move to an offset from the start (0), from here (1) or from the end (2), and return the position.
    fn seek(_stream: &Value, _offset: &Value, _whence: isize = 0, /) { Err(unsupported("seek")) }
    /// The position in the stream.
    fn tell(stream: &Value) -> Value { stream.call_method(name!("seek"), &[0.into(), 1.into()]) }
    /// Cut the stream to `size`, by default at the position.
    fn truncate(_stream: &Value, _size?: &Value, /) { Err(unsupported("truncate")) }
    /// Whether the stream can be read.
    fn readable(_stream: &Value) -> bool { Ok(false) }
    /// Whether the stream can be written.
    fn writable(_stream: &Value) -> bool { Ok(false) }
    /// Whether the stream can be moved in.
    fn seekable(_stream: &Value) -> bool { Ok(false) }
    /// Whether the stream is a terminal.
    fn isatty(stream: &Value) -> bool { if_open(stream).map(|_| false) }
    /// The operating system's number for the file.
    fn fileno(_stream: &Value) { Err(unsupported("fileno")) }
    /// Raise if the stream is closed.
    fn _checkClosed(stream: &Value, *_message) { if_open(stream).map(drop) }
    /// Raise unless the stream can be read.
    fn _checkReadable(stream: &Value, *_message) { layer::require(stream, Ability::Read) }
    /// Raise unless the stream can be written.
    fn _checkWritable(stream: &Value, *_message) { layer::require(stream, Ability::Write) }
    /// Raise unless the stream can be moved in.
    fn _checkSeekable(stream: &Value, *_message) { layer::require(stream, Ability::Seek) }
    @getter fn closed(stream: &Value) -> bool { has_been_closed(stream) }
}

methods! { static RAW;
    /// Read up to `size` bytes with one call of `readinto`, or all that are left.
    fn read(stream: &Value, size: isize = -1, /) -> Value {
        let Ok(size) = usize::try_from(size) else { return stream.call_method(name!("readall"), &[]) };
        let mut bytes = Vec::new();
        match read_by_readinto(stream, &mut bytes, size)? {
            Some(Err(count)) => raise!(VALUE_ERROR, "readinto returned {count} outside buffer size {size}"),
            count => Ok(count.map(|_| Bytes::new(&bytes)).transpose()?.into()),
        }
    }
    /// Read all that is left.
    fn readall(stream: &Value) -> Option<Bytes> { read_to_end(stream, &[DEFAULT_BUFFER_SIZE.into()]) }
    /// Fill a `bytearray`, and return how many bytes there were.
    fn readinto(_stream: &Value, *_args) { Err(Error::bare(&exc::NOT_IMPLEMENTED_ERROR)) }
    /// Write some of the bytes, and return how many.
    fn write(_stream: &Value, *_args) { Err(Error::bare(&exc::NOT_IMPLEMENTED_ERROR)) }
}

methods! { static WRAPPER;
    /// Flush, and give up the stream that lies beneath.
    fn detach(_stream: &Value) { Err(unsupported("detach")) }
    /// Read as much as `size` says, or all that is left.
    fn read(_stream: &Value, _size: Option<isize> = None, /) { Err(unsupported("read")) }
    /// Write the data, and return its length.
    fn write(_stream: &Value, _data: &Value, /) { Err(unsupported("write")) }
}

methods! { static BUFFERED;
    /// Read up to `size` bytes, waiting only if there are none.
    fn read1(_stream: &Value, _size: isize = -1, /) { Err(unsupported("read1")) }
    /// Fill a `bytearray`, and return how many bytes there were.
    fn readinto(stream: &Value, buffer: &Value, /) -> Option<usize> { read_into_by(stream, name!("read"), buffer) }
    /// As `readinto`, but waiting only if there are no bytes.
    fn readinto1(stream: &Value, buffer: &Value, /) -> Option<usize> { read_into_by(stream, name!("read1"), buffer) }
}

methods! { static TEXT;
    /// Read a line with its line break, or `size` characters of it.
    fn readline(_stream: &Value, _size: isize = -1, /) { Err(unsupported("readline")) }
    @getter fn encoding(_stream: &Value) { Ok(()) }
    @getter fn errors(_stream: &Value) { Ok(()) }
    @getter fn newlines(_stream: &Value) { Ok(()) }
}

methods! { pub static UNPICKLABLE;
    /// Refuse to be copied or pickled.
    fn __getstate__(stream: &Value) { raise!(TYPE_ERROR, "cannot pickle '{}' instances", stream.ty().name()) }
}
