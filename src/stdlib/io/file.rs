//! `FileIO`: a descriptor, with one system call for each method.

use std::cell::Cell;
use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStringExt;

use nix::libc;

use super::base::{RAW_IO_BASE, UNPICKLABLE, read_into};
use super::layer::{self, Ability};
use super::{DEFAULT_BUFFER_SIZE, both, path_of, syscall, unsupported};
use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};

#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// `r`, `w`, `x` or `a`.
    pub letter: u8,
    /// It has a `+`.
    pub updates: bool,
}

#[derive(Default)]
pub struct FileData {
    /// `None` once it is closed.
    descriptor: Cell<Option<i32>>,
    pub mode: Cell<Mode>,
    pub owns_descriptor: Cell<bool>,
    is_seekable: Cell<Option<bool>>,
    /// What the system said of the file when it was opened.
    pub is_device: Cell<bool>,
    pub block_size: Cell<usize>,
    name: Field<Option<Value>>,
}

pub type File = Ref<FileData>;

payload!(FileData, FILE_IO, trace: name);

py_type! {
    /// A file of bytes with no buffer.
    pub static FILE_IO: FileData = "_io.FileIO" {
        base: RAW_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [METHODS, UNPICKLABLE],
        slots: { repr: File::repr },
    }
}

impl Mode {
    pub fn parse(text: &str) -> PyResult<Mode> {
        if text.contains(|letter| !"rwxab+".contains(letter)) {
            raise!(VALUE_ERROR, "invalid mode: {text}");
        }
        let letters: Vec<u8> = text.bytes().filter(|letter| b"rwxa".contains(letter)).collect();
        match (&letters[..], text.matches('+').count()) {
            (&[letter], pluses @ ..2) => Ok(Mode { letter, updates: pluses == 1 }),
            _ => raise!(VALUE_ERROR, "Must have exactly one of create/read/write/append mode and at most one plus"),
        }
    }

    pub fn reads(self) -> bool {
        self.letter == b'r' || self.updates
    }

    pub fn writes(self) -> bool {
        self.letter != b'r' || self.updates
    }

    fn flags(self) -> i32 {
        let (access, creation) = match self.letter {
            b'r' => (libc::O_RDONLY, 0),
            b'w' => (libc::O_WRONLY, libc::O_CREAT | libc::O_TRUNC),
            b'x' => (libc::O_WRONLY, libc::O_CREAT | libc::O_EXCL),
            _ => (libc::O_WRONLY, libc::O_CREAT | libc::O_APPEND),
        };
        libc::O_CLOEXEC | creation | if self.updates { libc::O_RDWR } else { access }
    }

    fn text(self) -> String {
        let letter = if self.letter == b'w' && self.updates { 'r' } else { self.letter.into() };
        format!("{letter}b{}", if self.updates { "+" } else { "" })
    }
}

/// The last resort, for a wrapper whose own `close` forgot the file.
impl Drop for FileData {
    fn drop(&mut self) {
        let _ = self.release();
    }
}

impl FileData {
    fn release(&self) -> io::Result<()> {
        self.descriptor.take().filter(|_| self.owns_descriptor.get()).map_or(Ok(()), syscall::close)
    }
}

fn small_int(number: isize) -> PyResult<i32> {
    i32::try_from(number).map_err(|_| error!(OVERFLOW_ERROR, "Python int too large to convert to C int"))
}

fn open_path(name: &Value, mode: Mode, opener: Option<&Value>) -> PyResult<i32> {
    let path = CString::new(path_of(name)?.into_os_string().into_vec()).unwrap_or_default();
    let Some(opener) = opener else {
        return syscall::open(&path, mode.flags())?.map_err(|error| Error::os(error, &[name]));
    };
    let Some(answer) = Int::of(&opener.call(&[name.clone(), mode.flags().into()])?) else {
        raise!(TYPE_ERROR, "expected integer from opener")
    };
    match small_int(answer.as_value().to_isize()?)? {
        descriptor @ 0.. => Ok(syscall::close_on_exec(descriptor).map(|()| descriptor)?),
        negative => raise!(VALUE_ERROR, "opener returned {negative}"),
    }
}

impl File {
    /// One of the process's own three streams, which is never closed and is taken on trust.
    pub fn standard(descriptor: i32, name: &str) -> File {
        let file = Ref::alloc(FileData::default());
        file.descriptor.set(Some(descriptor));
        file.mode.set(Mode { letter: if descriptor == 0 { b'r' } else { b'w' }, updates: false });
        file.name.set(Some(name.into()));
        file
    }

    /// Open a path, or take a descriptor.
    pub fn open(&self, name: &Value, mode: Mode, closefd: bool, opener: Option<&Value>) -> PyResult<()> {
        self.release()?;
        if name.as_bool().is_some() {
            crate::vm::warn(&exc::RUNTIME_WARNING, "bool is used as a file descriptor")?;
        }
        let descriptor = match name.has_index().then(|| small_int(name.to_isize_clamped()?)).transpose()? {
            Some(..0) => raise!(VALUE_ERROR, "negative file descriptor"),
            Some(descriptor) => descriptor,
            None if !closefd => raise!(VALUE_ERROR, "Cannot use closefd=False with file name"),
            None => open_path(name, mode, opener)?,
        };
        self.descriptor.set(Some(descriptor));
        // A descriptor that was handed to us stays its owner's if we fail.
        self.owns_descriptor.set(!name.has_index());
        self.mode.set(mode);
        self.is_seekable.set(None);
        if let Err(error) = self.inspect(descriptor, name) {
            return both(Err(error), self.release().map_err(Error::from));
        }
        self.owns_descriptor.set(closefd);
        layer::needs_no_closing(self, false);
        match self.is_exact() {
            true => self.name.set(Some(name.clone())),
            false => self.as_value().set_attr(name!("name"), name)?,
        }
        Ok(())
    }

    fn inspect(&self, descriptor: i32, name: &Value) -> PyResult<()> {
        let status = syscall::status(descriptor)?;
        if status.st_mode & libc::S_IFMT == libc::S_IFDIR {
            return Err(Error::os(io::Error::from_raw_os_error(libc::EISDIR), &[name]));
        }
        self.is_device.set(status.st_mode & libc::S_IFMT == libc::S_IFCHR);
        self.block_size.set(status.st_blksize as usize);
        if self.mode.get().letter == b'a' {
            // A pipe has no end to go to, and needs none.
            let _ = syscall::seek(descriptor, 0, libc::SEEK_END);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.descriptor.get().is_none()
    }

    #[inline]
    pub fn descriptor(&self) -> PyResult<i32> {
        self.descriptor.get().ok_or_else(|| error!(VALUE_ERROR, "I/O operation on closed file"))
    }

    fn for_reading(&self) -> PyResult<i32> {
        if self.can(Ability::Read)? { self.descriptor() } else { Err(unsupported("File not open for reading")) }
    }

    fn for_writing(&self) -> PyResult<i32> {
        if self.can(Ability::Write)? { self.descriptor() } else { Err(unsupported("File not open for writing")) }
    }

    pub fn can(&self, ability: Ability) -> PyResult<bool> {
        self.descriptor()?;
        Ok(match ability {
            Ability::Read => self.mode.get().reads(),
            Ability::Write => self.mode.get().writes(),
            Ability::Seek => self.is_seekable.get().unwrap_or_else(|| self.seek(0, libc::SEEK_CUR).is_ok()),
        })
    }

    pub fn read(&self, bytes: &mut Vec<u8>, most: usize) -> PyResult<Option<usize>> {
        syscall::read(self.for_reading()?, bytes, most)
    }

    fn read_new(&self, most: usize) -> PyResult<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        Ok(self.read(&mut bytes, most)?.map(|_| bytes))
    }

    /// Append all that is left, and say whether the end came before the file would block.
    pub fn read_all(&self, bytes: &mut Vec<u8>) -> PyResult<bool> {
        let descriptor = self.for_reading()?;
        let left = match syscall::status(descriptor).map_or(0, |status| status.st_size) {
            small @ ..65536 => small,
            large => large - syscall::seek(descriptor, 0, libc::SEEK_CUR).unwrap_or(0),
        };
        // With a byte to spare, the read that finds the end needs no more room.
        bytes.try_reserve_exact(usize::try_from(left).unwrap_or(0) + 1)?;
        loop {
            let room = Some(bytes.capacity() - bytes.len()).filter(|&room| room > 0);
            match self.read(bytes, room.unwrap_or(DEFAULT_BUFFER_SIZE))? {
                Some(1..) => {}
                end => return Ok(end.is_some()),
            }
        }
    }

    pub fn write(&self, bytes: &[u8]) -> PyResult<Option<usize>> {
        syscall::write(self.for_writing()?, bytes)
    }

    pub fn seek(&self, offset: i64, whence: i32) -> PyResult<i64> {
        let position = syscall::seek(self.descriptor()?, offset, whence);
        self.is_seekable.update(|known| known.or((offset == 0).then_some(position.is_ok())));
        Ok(position?)
    }

    pub fn close(&self) -> PyResult<()> {
        let flushed = if self.is_closed() { Ok(()) } else { layer::flush(self.as_value()) };
        layer::needs_no_closing(self, true);
        both(flushed, self.release().map_err(Error::from))
    }

    fn repr(&self) -> PyResult<Str> {
        let Some(descriptor) = self.descriptor.get() else {
            return Ok(format!("<{} [closed]>", self.as_value().type_name()).into());
        };
        let named = layer::describe(self.as_value(), &[name!("name")])?.to_string();
        let number = if self.name.get().is_none() { format!(" fd={descriptor}") } else { String::new() };
        let closefd = Value::from(self.owns_descriptor.get()).repr()?;
        Ok(format!("{}{number} mode='{}' closefd={closefd}>", &named[..named.len() - 1], self.mode.get().text()).into())
    }
}

fn rest_of(file: &File) -> PyResult<Option<Bytes>> {
    let mut bytes = Vec::new();
    (file.read_all(&mut bytes)? || !bytes.is_empty()).then(|| Bytes::new(&bytes)).transpose()
}

methods! { static METHODS;
    /// Make a file that is not open yet.
    fn __new__(class: &Type, .._args) -> File { Ok(Ref::alloc_as(class, FileData::default())) }
    /// Open a path or take a descriptor. The mode is "r", "w", "x" or "a", with "+" to both read and write.
    fn __init__(
        this: &File, file: &Value, mode: &Str = name!("r"), closefd: bool = true, opener: Option<&Value> = None
    ) {
        this.open(file, Mode::parse(mode.to_str()?)?, closefd, opener)
    }
    /// Read up to `size` bytes, or all that are left. A non-blocking file that has none yet gives `None`.
    fn read(file: &File, size: Option<isize> = None, /) -> Option<Bytes> {
        match super::limit(size) {
            usize::MAX => rest_of(file),
            most => file.read_new(most)?.map(|bytes| Bytes::new(&bytes)).transpose(),
        }
    }
    /// Read all that is left.
    fn readall(file: &File) -> Option<Bytes> { rest_of(file) }
    /// Read into a `bytearray`, and return how many bytes there were.
    fn readinto(file: &File, buffer: &Value, /) -> Option<usize> { read_into(buffer, |room| file.read_new(room)) }
    /// Write some of the bytes, and return how many. A non-blocking file that has no room gives `None`.
    fn write(file: &File, data: &Value, /) -> Option<usize> { file.write(frozen_bytes(data)?.items()) }
    /// Move to an offset from the start (0), from here (1) or from the end (2), and return the position.
    fn seek(file: &File, offset: isize, whence: isize = 0, /) -> i64 { file.seek(offset as i64, small_int(whence)?) }
    /// The position in the file.
    fn tell(file: &File) -> i64 { file.seek(0, libc::SEEK_CUR) }
    /// Cut or stretch the file to `size` bytes, by default at the position.
    fn truncate(file: &File, size: Option<isize> = None, /) -> i64 {
        let descriptor = file.for_writing()?;
        let size = size.map_or_else(|| file.seek(0, libc::SEEK_CUR), |size| Ok(size as i64))?;
        syscall::truncate(descriptor, size).map(|()| size)
    }
    /// There is nothing to write out.
    fn flush(file: &File) { if file.is_closed() { Err(super::closed_error()) } else { Ok(()) } }
    /// Close the file, and its descriptor unless `closefd` was false.
    fn close(file: &File) { file.close() }
    /// Whether the file can be read.
    fn readable(file: &File) -> bool { file.can(Ability::Read) }
    /// Whether the file can be written.
    fn writable(file: &File) -> bool { file.can(Ability::Write) }
    /// Whether the file can be moved in.
    fn seekable(file: &File) -> bool { file.can(Ability::Seek) }
    /// Whether the file is a terminal.
    fn isatty(file: &File) -> bool { file.descriptor().map(syscall::is_terminal) }
    /// The operating system's number for the file.
    fn fileno(file: &File) -> i32 { file.descriptor() }
    @getter fn closed(file: &File) -> bool { Ok(file.is_closed()) }
    @getter fn _blksize(file: &File) -> usize { Ok(file.block_size.get()) }
    @getter fn closefd(file: &File) -> bool { Ok(file.owns_descriptor.get()) }
    @getter fn mode(file: &File) -> String { Ok(file.mode.get().text()) }
    @getter fn name(file: &File) -> Value {
        file.name.get().ok_or_else(|| crate::protocol::no_attribute(file.as_value(), name!("name")))
    }
    @setter fn name(file: &File, name?: Value) {
        file.name.set(name);
        Ok(())
    }
}
