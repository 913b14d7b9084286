//! What scripts see of a `TextIOWrapper`.

use super::{Options, TextData, TextFile, encoding_named};
use crate::prelude::*;
use crate::stdlib::io::newline::Newline;
use crate::stdlib::io::{layer, limit, unsupported};

fn forward(file: &TextFile, method: &Str) -> PyResult {
    file.buffer()?.call_method(method, &[])
}

methods! { pub static METHODS;
    /// Make a wrapper that has no stream yet.
    fn __new__(class: &Type, .._args) -> TextFile { Ok(Ref::alloc_as(class, TextData::default())) }
    /// Read and write text through a stream of bytes. It is UTF-8 unless `encoding` says otherwise.
    fn __init__(
        file: &TextFile, buffer: &Value, encoding: Option<&Str> = None, errors: Option<&Str> = None,
        newline: Option<&Str> = None, line_buffering: bool = false, write_through: bool = false
    ) {
        crate::object::FINALIZERS_MAY_EXIST.set(true);
        let options =
            Options { encoding, errors, newline, is_line_buffered: line_buffering, writes_through: write_through };
        file.attach(buffer, &options)
    }
    /// Change the settings that are given.
    fn reconfigure(
        file: &TextFile, *, encoding: Option<&Str> = None, errors: Option<&Str> = None, newline?: Option<&Str>,
        line_buffering: Option<isize> = None, write_through: Option<isize> = None
    ) {
        let recodes = encoding.is_some() || errors.is_some() || newline.is_some();
        if recodes && file.snapshot.get().is_some_and(|input| !input.items().is_empty()) {
            return Err(unsupported("It is not possible to set the encoding or newline of stream after the first read"));
        }
        let newline = newline.map(Newline::named).transpose()?;
        layer::flush(file.as_value())?;
        if recodes {
            let old_encoding = file.encoding.get();
            let old_errors = file.coders.errors.get().filter(|_| encoding.is_none());
            let errors = errors.or(old_errors.as_ref()).unwrap_or(name!("strict"));
            file.set_encoding(&file.buffer()?, encoding_named(encoding.or(old_encoding.as_ref())), errors)?;
            file.coders.newline.update(|old| newline.unwrap_or(old));
        }
        file.is_line_buffered.update(|old| line_buffering.map_or(old, |new| new != 0));
        file.writes_through.update(|old| write_through.map_or(old, |new| new != 0));
        Ok(())
    }
    /// Read `size` characters, or as many as are left.
    fn read(file: &TextFile, size: Option<isize> = None, /) -> Str {
        match limit(size) {
            usize::MAX => file.read_all(),
            size => file.ready_characters(size).unwrap_or_else(|| file.read(size, false)),
        }
    }
    /// Read a line with its line break, or `size` characters of it.
    fn readline(file: &TextFile, size: Option<isize> = None, /) -> Str { file.read_line(size) }
    /// Write the text, and return its length.
    fn write(file: &TextFile, text: &Str, /) -> usize { file.write(text).map(|()| text.len()) }
    /// Write out what is buffered.
    fn flush(file: &TextFile) { file.flush() }
    /// Flush, and close the buffer even if that fails.
    fn close(file: &TextFile) { file.close() }
    /// Flush, and give up the buffer.
    fn detach(file: &TextFile) -> Option<Value> {
        layer::flush(file.as_value())?;
        file.is_detached.set(true);
        Ok(file.release())
    }
    /// A number for the position, which `seek` can go back to.
    fn tell(file: &TextFile) -> Int { file.tell() }
    /// Move to a position that `tell` gave, or with `seek(0, 2)` to the end.
    fn seek(file: &TextFile, cookie: &Value, whence: isize = 0, /) -> Int { file.seek(cookie, whence) }
    /// Cut the stream to `pos` bytes, by default where its buffer stands.
    fn truncate(file: &TextFile, pos: Value = Value::NONE, /) -> Value {
        layer::flush(file.as_value())?;
        file.buffer()?.call_method(name!("truncate"), &[pos])
    }
    /// Whether the stream can be read.
    fn readable(file: &TextFile) -> Value { forward(file, name!("readable")) }
    /// Whether the stream can be written.
    fn writable(file: &TextFile) -> Value { forward(file, name!("writable")) }
    /// Whether the stream can be moved in.
    fn seekable(file: &TextFile) -> Value { forward(file, name!("seekable")) }
    /// Whether the stream is a terminal.
    fn isatty(file: &TextFile) -> Value { forward(file, name!("isatty")) }
    /// The operating system's number for the file.
    fn fileno(file: &TextFile) -> Value { forward(file, name!("fileno")) }
    @getter fn buffer(file: &TextFile) -> Option<Value> { Ok(file.buffer.get()) }
    @getter fn closed(file: &TextFile) -> bool { file.is_closed() }
    @getter fn name(file: &TextFile) -> Value { layer::attribute(&file.buffer()?, name!("name")) }
    @getter fn encoding(file: &TextFile) -> Option<Str> { Ok(file.encoding.get()) }
    @getter fn errors(file: &TextFile) -> Option<Str> { Ok(file.coders.errors.get()) }
    @getter fn newlines(file: &TextFile) -> Value { file.coders.breaks.get().seen() }
    @getter fn line_buffering(file: &TextFile) -> bool { Ok(file.is_line_buffered.get()) }
    @getter fn write_through(file: &TextFile) -> bool { Ok(file.writes_through.get()) }
    @getter fn mode(file: &TextFile) -> Value {
        file.mode.get().ok_or_else(|| crate::protocol::no_attribute(file.as_value(), name!("mode")))
    }
    @setter fn mode(file: &TextFile, mode?: Value) {
        file.mode.set(mode);
        Ok(())
    }
    @getter fn _CHUNK_SIZE(file: &TextFile) -> usize { Ok(file.chunk_size.get()) }
    @setter fn _CHUNK_SIZE(file: &TextFile, size?: isize) {
        let Some(size) = size else { raise!(ATTRIBUTE_ERROR, "cannot delete attribute") };
        if size < 1 {
            raise!(VALUE_ERROR, "a strictly positive integer is required");
        }
        file.chunk_size.set(size as usize);
        Ok(())
    }
}
