//! `posix`: the system calls under `os`.

mod environment;
mod status;

use std::ffi::{OsStr, OsString};
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::{env, io};

use rustix::fs::{self, Access, AtFlags, CWD, Mode, OFlags, SeekFrom, Timespec, Timestamps};

use crate::prelude::*;
use crate::types::bytes::common::resize;
use crate::types::bytes::{Bytes, bytes_like};
use crate::types::module::NativeModule;
use crate::types::text::Text;
use crate::vm::housekeeping::with_descriptor;
use status::{STAT_RESULT, TERMINAL_SIZE, stat_result};

pub static MODULE: NativeModule = NativeModule {
    name: "posix",
    doc: "The system calls under `os`.",
    functions: &[PATHS, DESCRIPTORS, PROCESS, environment::FUNCTIONS],
    types: &[&STAT_RESULT, &TERMINAL_SIZE],
    attributes: Some(add_attributes),
};

fn add_attributes(module: &Dict) -> PyResult<()> {
    let environ = Dict::new();
    for (name, value) in env::vars_os() {
        environ.insert(Bytes::new(name.as_bytes())?.into(), Bytes::new(value.as_bytes())?.into())?;
    }
    module.define("environ", environ)?;
    let opening = [("O_RDONLY", OFlags::RDONLY), ("O_WRONLY", OFlags::WRONLY), ("O_RDWR", OFlags::RDWR)];
    let creating = [
        ("O_APPEND", OFlags::APPEND),
        ("O_CREAT", OFlags::CREATE),
        ("O_EXCL", OFlags::EXCL),
        ("O_TRUNC", OFlags::TRUNC),
    ];
    opening.into_iter().chain(creating).try_for_each(|(name, flag)| module.define(name, flag.bits()))?;
    [("F_OK", 0), ("X_OK", 1), ("W_OK", 2), ("R_OK", 4)]
        .into_iter()
        .try_for_each(|(name, bit)| module.define(name, bit))
}

/// What `os.fspath` gives: a string or bytes.
pub fn fspath(value: &Value) -> PyResult {
    let is_text = |value: &Value| Str::of(value).is_some() || Bytes::of(value).is_some();
    if is_text(value) {
        return Ok(value.clone());
    }
    match (value.call_special(name!("__fspath__"), &[])?, value.type_name()) {
        (Some(path), _) if is_text(&path) => Ok(path),
        (Some(other), class) => {
            raise!(TYPE_ERROR, "expected {class}.__fspath__() to return str or bytes, not {}", other.type_name())
        }
        (None, class) => raise!(TYPE_ERROR, "expected str, bytes or os.PathLike object, not {class}"),
    }
}

/// A path as the script gave it, for errors, and as the system takes it.
struct Path {
    given: Value,
    native: OsString,
}

impl Path {
    fn unchecked(value: &Value) -> PyResult<Path> {
        let given = fspath(value)?;
        let native = match Str::of(&given) {
            Some(text) => text.to_os()?,
            None => OsStr::from_bytes(&bytes_like(&given)?).to_owned(),
        };
        Ok(Path { given, native })
    }

    fn new(value: &Value, function: &str) -> PyResult<Path> {
        let path = Path::unchecked(value)?;
        if path.native.as_bytes().contains(&0) {
            raise!(VALUE_ERROR, "{function}: embedded null character in path");
        }
        Ok(path)
    }

    fn run<T, E: Into<io::Error>>(&self, call: impl FnOnce(&OsStr) -> Result<T, E>) -> PyResult<T> {
        call(&self.native).map_err(|error| Error::os(error.into(), &[&self.given]))
    }

    fn run_with(&self, other: &Path, call: fn(&OsStr, &OsStr) -> rustix::io::Result<()>) -> PyResult<()> {
        call(&self.native, &other.native).map_err(|error| Error::os(error.into(), &[&self.given, &other.given]))
    }

    /// A name from the system, as bytes if this path was.
    fn alike(&self, name: &[u8]) -> PyResult {
        Ok(if Str::of(&self.given).is_some() {
            Str::from_os(OsStr::from_bytes(name))?.into()
        } else {
            Bytes::new(name)?.into()
        })
    }
}

fn mode_of(bits: isize) -> Mode {
    Mode::from_bits_retain(bits as _)
}

fn timestamps(times: Option<&Tuple>) -> PyResult<Timestamps> {
    let timespec =
        |seconds: f64| Timespec { tv_sec: seconds.floor() as _, tv_nsec: (seconds.rem_euclid(1.0) * 1e9) as _ };
    let [last_access, last_modification] = match times.map(|times| times.items()) {
        None => [Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW }; 2],
        Some([read, written]) => [timespec(read.to_f64()?), timespec(written.to_f64()?)],
        Some(_) => raise!(TYPE_ERROR, "utime: 'times' must be either a tuple of two ints or None"),
    };
    Ok(Timestamps { last_access, last_modification })
}

functions! { static PATHS;
    /// The string or bytes that a path object stands for.
    fn fspath(path: &Value) -> Value { fspath(path) }

    /// The working directory.
    fn getcwd() -> Str { Str::from_os(env::current_dir()?.as_os_str()) }

    /// Change the working directory.
    fn chdir(path: &Value) { Path::new(path, "chdir")?.run(|path| env::set_current_dir(path)) }

    /// The names in a folder, in no particular order.
    fn listdir(path: Option<&Value> = None) -> Vec<Value> {
        let folder = Path::new(path.unwrap_or(name!(".").as_value()), "listdir")?;
        let entries = folder.run(|path| with_descriptor(|| std::fs::read_dir(path)))?;
        entries.map(|entry| folder.alike(entry?.file_name().as_bytes())).collect()
    }

    /// The status of what a path leads to.
    fn stat(path: &Value) -> Value { Path::new(path, "stat")?.run(|path| fs::stat(path)).and_then(stat_result) }

    /// As `stat`, but of a symbolic link itself.
    fn lstat(path: &Value) -> Value { Path::new(path, "lstat")?.run(|path| fs::lstat(path)).and_then(stat_result) }

    /// Whether the path exists, or allows what `R_OK`, `W_OK` and `X_OK` ask.
    fn access(path: &Value, mode: isize) -> bool {
        Ok(fs::access(&Path::new(path, "access")?.native, Access::from_bits_retain(mode as _)).is_ok())
    }

    /// Set the permissions of a file.
    fn chmod(path: &Value, mode: isize) { Path::new(path, "chmod")?.run(|path| fs::chmod(path, mode_of(mode))) }

    /// Set when a file was last read and written, by default to now.
    fn utime(path: &Value, times: Option<&Tuple> = None) {
        let times = timestamps(times)?;
        Path::new(path, "utime")?.run(|path| fs::utimensat(CWD, path, &times, AtFlags::empty()))
    }

    /// Make a folder.
    fn mkdir(path: &Value, mode: isize = 0o777) { Path::new(path, "mkdir")?.run(|path| fs::mkdir(path, mode_of(mode))) }

    /// Remove an empty folder.
    fn rmdir(path: &Value) { Path::new(path, "rmdir")?.run(|path| fs::rmdir(path)) }

    /// Remove a file.
    fn unlink(path: &Value) { Path::new(path, "unlink")?.run(|path| fs::unlink(path)) }

    /// Move a file or a folder, replacing any file at `dst`.
    fn rename(src: &Value, dst: &Value) {
        Path::new(src, "rename")?.run_with(&Path::new(dst, "rename")?, |old, new| fs::rename(old, new))
    }

    /// Make a symbolic link `dst` that leads to `src`.
    fn symlink(src: &Value, dst: &Value) {
        Path::new(src, "symlink")?.run_with(&Path::new(dst, "symlink")?, |target, link| fs::symlink(target, link))
    }

    /// Where a symbolic link leads.
    fn readlink(path: &Value) -> Value {
        let link = Path::new(path, "readlink")?;
        link.alike(link.run(|path| std::fs::read_link(path))?.as_os_str().as_bytes())
    }

    /// Open a file, and give its descriptor.
    fn open(path: &Value, flags: isize, mode: isize = 0o777) -> i32 {
        let flags = OFlags::from_bits_retain(flags as _) | OFlags::CLOEXEC;
        let open = |path: &OsStr| with_descriptor(|| Ok(fs::open(path, flags, mode_of(mode))?));
        Path::new(path, "open")?.run(open).map(IntoRawFd::into_raw_fd)
    }
}

/// Make a system call on a descriptor that a script names, again if a signal other than Ctrl-C cuts it short.
#[allow(unsafe_code)]
fn on_descriptor<T>(number: isize, mut call: impl FnMut(BorrowedFd) -> rustix::io::Result<T>) -> PyResult<T> {
    let number =
        i32::try_from(number).ok().filter(|&number| number >= 0).ok_or(io::Error::from(rustix::io::Errno::BADF))?;
    // SAFETY: the number is not -1, and it goes only to the kernel, which refuses one that is not open.
    let descriptor = unsafe { BorrowedFd::borrow_raw(number) };
    Ok(super::io::syscall::blocking(|| Ok(call(descriptor)?))??)
}

#[allow(unsafe_code)]
fn close(descriptor: BorrowedFd) -> rustix::io::Result<()> {
    // SAFETY: scripts own their descriptors, as they do in CPython. No memory of ours is mapped through one.
    unsafe { rustix::io::try_close(std::os::fd::AsRawFd::as_raw_fd(&descriptor)) }
}

fn zeros(count: isize) -> PyResult<Buffer<u8>> {
    let (Ok(count), mut buffer) = (count.try_into(), Buffer::new_in(Heap)) else {
        raise!(VALUE_ERROR, "negative argument not allowed")
    };
    resize(&mut buffer, count).map(|()| buffer)
}

functions! { static DESCRIPTORS;
    /// Read up to `length` bytes.
    fn read(fd: isize, length: isize, /) -> Bytes {
        let mut buffer = zeros(length)?;
        let count = on_descriptor(fd, |fd| rustix::io::read(fd, &mut buffer[..]))?;
        Bytes::new(&buffer[..count])
    }

    /// Write some of the bytes, and say how many.
    fn write(fd: isize, data: &Value, /) -> usize {
        let bytes = bytes_like(data)?;
        on_descriptor(fd, |fd| rustix::io::write(fd, &bytes))
    }

    /// Move in a file, from its start (0), from here (1) or from its end (2).
    fn lseek(fd: isize, position: isize, whence: isize, /) -> usize {
        let target = match whence {
            0 => SeekFrom::Start(position as u64),
            1 => SeekFrom::Current(position as i64),
            2 => SeekFrom::End(position as i64),
            _ => return Err(io::Error::from(rustix::io::Errno::INVAL).into()),
        };
        on_descriptor(fd, |fd| fs::seek(fd, target)).map(|position| position as usize)
    }

    /// The status of an open file.
    fn fstat(fd: isize) -> Value { on_descriptor(fd, |fd| fs::fstat(fd)).and_then(stat_result) }

    /// Whether a descriptor is a terminal.
    fn isatty(fd: isize, /) -> bool {
        Ok(on_descriptor(fd, |fd| Ok(rustix::termios::isatty(fd))).unwrap_or(false))
    }

    /// The size of the terminal that standard output, or another descriptor, leads to.
    fn get_terminal_size(fd: isize = 1, /) -> Value {
        let size = on_descriptor(fd, |fd| rustix::termios::tcgetwinsize(fd))?;
        crate::types::tuple::structure::make(&TERMINAL_SIZE, &[size.ws_col, size.ws_row].map(|it| u32::from(it).into()))
    }

    /// Close a descriptor.
    fn close(fd: isize) { on_descriptor(fd, close) }
}

functions! { static PROCESS;
    /// The number of this process.
    fn getpid() -> u32 { Ok(std::process::id()) }

    /// How many processors this process may use, or `None` if that is unknown.
    fn cpu_count() -> Option<usize> { Ok(std::thread::available_parallelism().ok().map(usize::from)) }

    /// Random bytes from the system, fit for secrets.
    fn urandom(size: isize, /) -> Bytes {
        let mut buffer = zeros(size)?;
        io::Read::read_exact(&mut with_descriptor(|| std::fs::File::open("/dev/urandom"))?, &mut buffer)?;
        Bytes::new(&buffer)
    }

    /// The message for an error number.
    fn strerror(code: isize, /) -> Value {
        Error::from(io::Error::from_raw_os_error(code as i32)).value().get_attr(name!("strerror"))
    }

    /// End the process at once, flushing nothing.
    fn _exit(status: isize) { super::io::pay_owed_flush().map(|()| std::process::exit(status as i32)) }
}
