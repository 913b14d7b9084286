//! Streams of bytes: binary files and `BytesIO`, and what text files share with them.

use std::cell::{RefCell, RefMut};
use std::io::SeekFrom;

use super::base::{BUFFERED_IO_BASE, closed_error, limit};
use super::stream::{Device, Stream};
use super::text::TextData;
use super::unsupported;
use crate::prelude::*;
use crate::types::bytearray::ByteArrayData;
use crate::types::bytes::{Bytes, bytes_like};

pub struct BinaryData {
    /// `None` once it is closed.
    stream: RefCell<Option<Stream>>,
    pub name: Value,
    mode: String,
    pub is_readable: bool,
    pub is_writable: bool,
    is_unbuffered: bool,
}

pub type Binary = Ref<BinaryData>;

payload!(BinaryData, BYTES_IO);

macro_rules! binary_types {
    ($(#[doc = $doc:literal] $ty:ident = $name:literal, $own:expr;)*) => {
        py_type! {$(
            #[doc = $doc]
            pub static $ty: BinaryData = $name {
                base: BUFFERED_IO_BASE,
                flags: SUBCLASSABLE,
                methods: [SHARED_METHODS, METHODS, $own],
                slots: { finalize: Binary::close, repr: Binary::repr },
            }
        )*}
    };
}

binary_types! {
    /// A binary file that is open for reading.
    BUFFERED_READER = "_io.BufferedReader", FILE_METHODS;
    /// A binary file that is open for writing.
    BUFFERED_WRITER = "_io.BufferedWriter", FILE_METHODS;
    /// A binary file that is open for reading and writing.
    BUFFERED_RANDOM = "_io.BufferedRandom", FILE_METHODS;
    /// A stream of bytes in memory.
    BYTES_IO = "_io.BytesIO", MEMORY_METHODS;
}

impl BinaryData {
    fn new(stream: Stream, name: Value, mode: &str, is_unbuffered: bool) -> BinaryData {
        let (is_readable, is_writable) = (mode.contains(['r', '+']), mode.contains(['w', 'x', 'a', '+']));
        BinaryData {
            stream: RefCell::new(Some(stream)),
            name,
            mode: mode.to_owned(),
            is_readable,
            is_writable,
            is_unbuffered,
        }
    }
}

impl Binary {
    pub fn open(device: Device, name: Value, mode: &str, is_unbuffered: bool) -> Binary {
        let file = BinaryData::new(Stream::new(device), name, mode, is_unbuffered);
        let ty = match (file.is_readable, file.is_writable) {
            (true, true) => &BUFFERED_RANDOM,
            (true, false) => &BUFFERED_READER,
            _ => &BUFFERED_WRITER,
        };
        Ref::alloc_as(ty, file)
    }

    pub fn in_memory(bytes: &[u8]) -> PyResult<Binary> {
        Ok(Ref::alloc(BinaryData::new(Stream::in_memory(bytes)?, Value::NONE, "rb+", false)))
    }

    /// The open stream. No Python code may run while it is held.
    #[inline]
    pub fn stream(&self) -> PyResult<RefMut<'_, Stream>> {
        let stream =
            self.stream.try_borrow_mut().map_err(|_| error!(RUNTIME_ERROR, "reentrant call inside a stream"))?;
        RefMut::filter_map(stream, Option::as_mut).map_err(|_| closed_error())
    }

    #[inline]
    pub fn for_reading(&self) -> PyResult<RefMut<'_, Stream>> {
        self.stream().and_then(|stream| if self.is_readable { Ok(stream) } else { Err(unsupported("not readable")) })
    }

    #[inline]
    pub fn for_writing(&self) -> PyResult<RefMut<'_, Stream>> {
        self.stream().and_then(|stream| if self.is_writable { Ok(stream) } else { Err(unsupported("not writable")) })
    }

    pub fn is_closed(&self) -> bool {
        self.stream.try_borrow().is_ok_and(|stream| stream.is_none())
    }

    fn repr(&self) -> PyResult<Str> {
        match self.name.is_none() {
            true => crate::types::object::default_repr(self.as_value()),
            false => Ok(format!("<{} name={}>", self.as_value().type_name(), self.name.repr()?).into()),
        }
    }

    fn close(&self) -> PyResult<()> {
        self.stream.take().map_or(Ok(()), |mut stream| stream.flush())
    }
}

/// The binary stream that is the receiver, or that lies under it.
struct Underlying(Binary);

impl FromArg<'_> for Underlying {
    fn from_arg(stream: &Value) -> PyResult<Option<Self>> {
        Ok(stream.cast().cloned().or_else(|| stream.cast::<TextData>().map(|text| text.buffer.get())).map(Underlying))
    }
}

pub fn seek_target(offset: isize, whence: isize) -> PyResult<SeekFrom> {
    Ok(match whence {
        0 => {
            SeekFrom::Start(u64::try_from(offset).map_err(|_| error!(VALUE_ERROR, "negative seek position {offset}"))?)
        }
        1 => SeekFrom::Current(offset as i64),
        2 => SeekFrom::End(offset as i64),
        _ => raise!(VALUE_ERROR, "invalid whence ({whence}, should be 0, 1 or 2)"),
    })
}

methods! { pub static SHARED_METHODS;
    /// Write out what is buffered.
    fn flush(file: Underlying) { file.0.stream()?.flush() }
    /// Flush the stream, and refuse any further use of it.
    fn close(file: Underlying) { file.0.close() }
    /// The position in the stream.
    fn tell(file: Underlying) -> u64 { file.0.stream()?.position() }
    /// Move to an offset from the start (0), from here (1) or from the end (2), and return the position.
    fn seek(file: Underlying, offset: isize, whence: isize = 0, /) -> u64 {
        file.0.stream()?.seek(seek_target(offset, whence)?)
    }
    /// Cut the stream to `size` bytes, by default at the position.
    fn truncate(file: Underlying, size: Option<isize> = None, /) -> u64 {
        let mut stream = file.0.for_writing()?;
        let size = match size {
            Some(size) => u64::try_from(size).map_err(|_| error!(VALUE_ERROR, "negative size value {size}"))?,
            None => stream.position()?,
        };
        stream.truncate(size).map(|()| size)
    }
    /// Whether the stream can be read.
    fn readable(file: Underlying) -> bool { file.0.stream().map(|_| file.0.is_readable) }
    /// Whether the stream can be written.
    fn writable(file: Underlying) -> bool { file.0.stream().map(|_| file.0.is_writable) }
    /// Whether the stream can be moved in.
    fn seekable(file: Underlying) -> bool { Ok(file.0.stream()?.position().is_ok()) }
    /// Whether the stream is a terminal.
    fn isatty(file: Underlying) -> bool { Ok(file.0.stream()?.device.is_terminal()) }
    /// The operating system's number for the file.
    fn fileno(file: Underlying) -> i32 { file.0.stream()?.device.descriptor().ok_or_else(|| unsupported("fileno")) }
    @getter fn closed(file: Underlying) -> bool { Ok(file.0.is_closed()) }
}

methods! { static METHODS;
    /// Read `size` bytes, or as many as are left.
    fn read(file: &Binary, size: Option<isize> = None, /) -> Bytes {
        let mut stream = file.for_reading()?;
        let len = stream.gather(limit(size))?;
        Bytes::new(stream.take(len))
    }
    /// Read up to `size` bytes, waiting only if there are none.
    fn read1(file: &Binary, size: Option<isize> = None, /) -> Bytes {
        let mut stream = file.for_reading()?;
        stream.gather(1)?;
        let len = stream.available().len().min(limit(size));
        Bytes::new(stream.take(len))
    }
    /// Fill a `bytearray`, and return how many bytes there were.
    fn readinto(file: &Binary, target: &Ref<ByteArrayData>, /) -> usize {
        let (mut stream, mut target) = (file.for_reading()?, target.bytes.borrow_mut());
        let len = stream.gather(target.len())?;
        target[..len].copy_from_slice(stream.take(len));
        Ok(len)
    }
    /// Read a line with its line break, or `size` bytes of it.
    fn readline(file: &Binary, size: Option<isize> = None, /) -> Bytes {
        let mut stream = file.for_reading()?;
        let size = limit(size);
        let end = |bytes: &[u8]| {
            memchr::memchr(b'\n', &bytes[..size.min(bytes.len())]).or((bytes.len() > size).then_some(size))
        };
        let len = stream.gather_until(end)?.map_or(stream.available().len(), |at| at + 1);
        Bytes::new(stream.take(len.min(size)))
    }
    /// Write the bytes, and return how many they are.
    fn write(file: &Binary, bytes: &Value, /) -> usize {
        let (bytes, mut stream) = (bytes_like(bytes)?, file.for_writing()?);
        stream.write(&bytes)?;
        file.is_unbuffered.then(|| stream.flush()).transpose().map(|_| bytes.len())
    }
}

methods! { static FILE_METHODS;
    /// Some of the bytes that a read would give, without taking them.
    fn peek(file: &Binary, _size: isize = 0, /) -> Bytes {
        let mut stream = file.for_reading()?;
        stream.gather(1)?;
        Bytes::new(stream.available())
    }
    @getter fn name(file: &Binary) -> &Value { Ok(&file.name) }
    @getter fn mode(file: &Binary) -> &str { Ok(&file.mode) }
}

methods! { static MEMORY_METHODS;
    /// Make an empty stream.
    fn __new__(class: &Type, .._args) -> Binary {
        Ok(Ref::alloc_as(class, BinaryData::new(Stream::new(Device::Memory), Value::NONE, "rb+", false)))
    }
    /// Start with these bytes to be read.
    fn __init__(file: &Binary, initial_bytes: Option<&Value> = None) {
        let initial = initial_bytes.map(bytes_like).transpose()?;
        file.stream.replace(Some(Stream::in_memory(initial.as_deref().unwrap_or_default())?));
        Ok(())
    }
    /// All the bytes in the stream.
    fn getvalue(file: &Binary) -> Bytes { Bytes::new(file.stream()?.contents()) }
}
