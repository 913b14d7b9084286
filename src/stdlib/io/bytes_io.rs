//! `BytesIO`.

use std::cell::{self, RefMut};

use super::base::{BUFFERED_IO_BASE, read_into};
use super::memory::{self, Memory, Tape};
use super::{layer, limit};
use crate::prelude::*;
use crate::types::buffer::{Exporter, Pins};
use crate::types::bytes::{Bytes, bytes_like, common::copy_of};
use crate::types::memoryview::{ANY_LAYOUT, MemoryView};
use crate::types::text::View;

pub struct BytesIoData(Memory<u8>, Pins);

/// Stands between a stream and a view of its bytes, since the stream itself is no bytes-like object.
struct Contents {
    stream: BytesIo,
}

pub type BytesIo = Ref<BytesIoData>;

payload!(BytesIoData, BYTES_IO);
payload!(Contents, CONTENTS, trace: stream);

py_type! {
    /// A stream of bytes in memory.
    pub static BYTES_IO: BytesIoData = "_io.BytesIO" {
        base: BUFFERED_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: {
            next: |stream: &BytesIo| {
                Ok(Some(stream.read_line(usize::MAX)?).filter(|line| !line.items().is_empty()).map(Value::from))
            },
        },
    }

    /// The bytes of a `BytesIO`.
    static CONTENTS: Contents = "_io._BytesIOBuffer" {
        slots: {
            buffer: &Exporter {
                bytes: |this| Some(View::Mutable(cell::Ref::map(stream_of(this)?.0.look()?, |tape| &*tape.items))),
                bytes_mut: |this| Some(RefMut::map(stream_of(this)?.0.open().ok()?, |tape| &mut *tape.items)),
                is_writable: |_| true,
                pin: |this| Some(stream_of(this)?.1.pin()),
                ..Exporter::FIXED
            },
        },
    }
}

fn stream_of(contents: &Value) -> Option<&BytesIo> {
    contents.cast::<Contents>().map(|contents| &contents.stream)
}

impl BytesIo {
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    fn to_change(&self) -> PyResult<RefMut<'_, Tape<u8>>> {
        self.1.check().and_then(|()| self.0.open())
    }

    pub fn blank(class: &Type) -> BytesIo {
        let stream = Ref::alloc_as(class, BytesIoData(Memory::new(), Pins::default()));
        layer::needs_no_closing(&stream, true);
        stream
    }

    /// Leave the stream empty, and give what it held.
    pub fn take_all(&self) -> Vec<u8> {
        self.0.open().map(|mut tape| std::mem::take(&mut *tape).items).unwrap_or_default()
    }

    fn start_with(&self, initial: Option<&Value>, position: usize) -> PyResult<()> {
        self.1.check()?;
        self.0.reopen();
        initial.map(|initial| self.write(initial)).transpose()?;
        self.0.open().map(|mut tape| tape.position = position)
    }

    fn read(&self, size: Option<isize>) -> PyResult<Bytes> {
        Bytes::new(self.0.open()?.take(|_| limit(size)))
    }

    fn read_line(&self, limit: usize) -> PyResult<Bytes> {
        let len = |rest: &[u8]| memchr::memchr(b'\n', &rest[..rest.len().min(limit)]).map_or(limit, |end| end + 1);
        Bytes::new(self.0.open()?.take(len))
    }

    fn write(&self, data: &Value) -> PyResult<usize> {
        let bytes = bytes_like(data)?;
        self.to_change()?.room(bytes.len())?.copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

methods! { static METHODS;
    /// Make an empty stream.
    fn __new__(class: &Type, .._args) -> BytesIo { Ok(BytesIo::blank(class)) }
    /// Start with these bytes to be read.
    fn __init__(stream: &BytesIo, initial_bytes: Option<&Value> = None) { stream.start_with(initial_bytes, 0) }
    /// All the bytes in the stream.
    fn getvalue(stream: &BytesIo) -> Bytes { Bytes::new(&stream.0.open()?.items) }
    /// A view through which the bytes can be changed. While it lives, the stream cannot be written to.
    fn getbuffer(stream: &BytesIo) -> MemoryView {
        stream.0.open().map(drop)?;
        MemoryView::of(Ref::alloc(Contents { stream: stream.clone() }).as_value(), ANY_LAYOUT)
    }
    /// Read `size` bytes, or as many as are left.
    fn read(stream: &BytesIo, size: Option<isize> = None, /) -> Bytes { stream.read(size) }
    /// The same as `read`.
    fn read1(stream: &BytesIo, size: Option<isize> = None, /) -> Bytes { stream.read(size) }
    /// Fill a `bytearray`, and return how many bytes there were.
    fn readinto(stream: &BytesIo, buffer: &Value, /) -> Option<usize> {
        read_into(buffer, |room| Ok(Some(copy_of(stream.0.open()?.take(|_| room))?)))
    }
    /// Read a line with its line break, or `size` bytes of it.
    fn readline(stream: &BytesIo, size: Option<isize> = None, /) -> Bytes { stream.read_line(limit(size)) }
    /// The lines that are left, or as many as it takes to reach `size` bytes.
    fn readlines(stream: &BytesIo, size: Option<isize> = None, /) -> List {
        let lines = List::new();
        let mut left = limit(size.filter(|&size| size > 0));
        while left > 0 && let line = stream.read_line(usize::MAX)? && !line.items().is_empty() {
            left = left.saturating_sub(line.items().len());
            lines.push(line.into())?;
        }
        Ok(lines)
    }
    /// Write the bytes, and return how many they are.
    fn write(stream: &BytesIo, data: &Value, /) -> usize { stream.write(data) }
    /// The position in the stream.
    fn tell(stream: &BytesIo) -> usize { Ok(stream.0.open()?.position) }
    /// Move to an offset from the start (0), from here (1) or from the end (2), and return the position.
    fn seek(stream: &BytesIo, pos: isize, whence: isize = 0, /) -> usize {
        let mut tape = stream.0.open()?;
        let origin = match whence {
            0 if pos < 0 => raise!(VALUE_ERROR, "negative seek value {pos}"),
            0 => 0,
            1 => tape.position,
            2 => tape.items.len(),
            _ => raise!(VALUE_ERROR, "invalid whence ({whence}, should be 0, 1 or 2)"),
        };
        let Some(position) = pos.checked_add_unsigned(origin) else { raise!(OVERFLOW_ERROR, "new position too large") };
        tape.position = position.max(0) as usize;
        Ok(tape.position)
    }
    /// Cut the stream to `size` bytes, by default at the position.
    fn truncate(stream: &BytesIo, size: Option<isize> = None, /) -> usize {
        stream.to_change()?.truncate(size).map_err(|size| error!(VALUE_ERROR, "negative size value {size}"))
    }
    /// There is nothing to write out.
    fn flush(stream: &BytesIo) { stream.0.open().map(drop) }
    /// Drop the bytes, and refuse any further use of the stream.
    fn close(stream: &BytesIo) { stream.1.check().and_then(|()| stream.0.close()) }
    /// Always true.
    fn readable(stream: &BytesIo) -> bool { stream.0.open().map(|_| true) }
    /// Always true.
    fn writable(stream: &BytesIo) -> bool { stream.0.open().map(|_| true) }
    /// Always true.
    fn seekable(stream: &BytesIo) -> bool { stream.0.open().map(|_| true) }
    /// What a copy needs: the bytes, the position and the attributes.
    fn __getstate__(stream: &BytesIo) -> (Bytes, usize, Option<Dict>) {
        let tape = stream.0.open()?;
        Ok((Bytes::new(&tape.items)?, tape.position, memory::attributes(stream.as_value())?))
    }
    /// Become what `__getstate__` described.
    fn __setstate__(stream: &BytesIo, state: &Value, /) {
        stream.0.open().map(drop)?;
        let (parts, position) = memory::restore(stream.as_value(), state, 3)?;
        stream.start_with(parts.first(), position)
    }
    @getter fn closed(stream: &BytesIo) -> bool { Ok(stream.is_closed()) }
}
