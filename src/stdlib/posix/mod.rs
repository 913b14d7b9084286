//! `posix`: the system calls under `os`.

pub mod arguments;
mod descriptors;
mod environment;
#[cfg(target_os = "linux")]
mod epoll;
pub mod errno;
pub mod fcntl;
mod folders;
mod fork;
mod identity;
pub mod limits;
#[cfg(target_os = "linux")]
mod linux;
pub mod locale;
mod paths;
mod process;
pub mod select;
pub mod semaphore;
pub mod signal;
pub mod spawn;
mod status;
pub mod terminal;
pub mod users;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;

pub use descriptors::descriptor;
pub use environment::c_string;
pub use process::native_thread_id;
use rustix::fs::Mode;

use crate::prelude::*;
use crate::types::bytes::common::resize;
use crate::types::bytes::{Bytes, bytes_like};
use crate::types::module::NativeModule;
use crate::types::text::Text;
use status::{STAT_RESULT, STATVFS_RESULT, TERMINAL_SIZE, TIMES_RESULT, UNAME_RESULT, WAITID_RESULT};

pub static MODULE: NativeModule = NativeModule {
    name: "posix",
    doc: "The system calls under `os`.",
    functions: &[
        paths::FUNCTIONS,
        folders::FUNCTIONS,
        descriptors::FUNCTIONS,
        process::FUNCTIONS,
        fork::FUNCTIONS,
        identity::FUNCTIONS,
        terminal::FUNCTIONS,
        limits::FUNCTIONS,
        #[cfg(target_os = "linux")]
        linux::FUNCTIONS,
        environment::FUNCTIONS,
    ],
    types: &[
        &STAT_RESULT,
        &STATVFS_RESULT,
        &TERMINAL_SIZE,
        &TIMES_RESULT,
        &UNAME_RESULT,
        &WAITID_RESULT,
        &folders::DIR_ENTRY,
    ],
    attributes: Some(add_attributes),
};

/// Give a module constants of the C library, under their own names.
macro_rules! define_constants {
    ($module:ident: $($name:ident)*) => {
        [$((stringify!($name), nix::libc::$name as i64)),*].into_iter().try_for_each(|(name, value)| $module.define(name, value))
    };
}
pub(crate) use define_constants;

/// From these, `os` learns which functions take a descriptor, `dir_fd` or `follow_symlinks`.
const ABILITIES: &str = "FACCESSAT FCHDIR FCHMOD FCHMODAT FCHOWN FCHOWNAT FDOPENDIR FPATHCONF FSTATAT FSTATVFS FTRUNCATE FUTIMENS LINKAT \
    LCHOWN LSTAT MKDIRAT MKFIFOAT MKNODAT OPENAT READLINKAT RENAMEAT SYMLINKAT UNLINKAT UTIMENSAT";

fn add_attributes(module: &Dict) -> PyResult<()> {
    module.define("environ", environment::snapshot()?)?;
    limits::add_names(module)?;
    #[cfg(target_os = "linux")]
    linux::add_constants(module)?;
    module.define("error", exc::OS_ERROR.as_value())?;
    let abilities = ABILITIES.split_whitespace().map(|name| Str::from(format!("HAVE_{name}")).into());
    module.define("_have_functions", List::collect(abilities)?)?;
    module.define("EX_OK", 0)?;
    let failures = "USAGE DATAERR NOINPUT NOUSER NOHOST UNAVAILABLE SOFTWARE OSERR OSFILE CANTCREAT IOERR TEMPFAIL \
        PROTOCOL NOPERM CONFIG";
    failures
        .split_whitespace()
        .zip(64..)
        .try_for_each(|(name, status)| module.define(&format!("EX_{name}"), status))?;
    define_constants!(module: F_OK R_OK W_OK X_OK WNOHANG WUNTRACED WCONTINUED O_RDONLY O_WRONLY O_RDWR O_ACCMODE O_APPEND
        O_CREAT O_EXCL O_TRUNC O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_NOCTTY O_SYNC O_DSYNC O_ASYNC O_NDELAY
        WEXITED WNOWAIT WSTOPPED P_ALL P_PGID P_PID CLD_CONTINUED CLD_DUMPED CLD_EXITED CLD_KILLED CLD_STOPPED CLD_TRAPPED
        F_LOCK F_TEST F_TLOCK F_ULOCK PRIO_PGRP PRIO_PROCESS PRIO_USER SEEK_DATA SEEK_HOLE ST_NOSUID ST_RDONLY)
}

/// What `os.fspath` gives: a string or bytes.
pub fn fspath(value: &Value) -> PyResult {
    let is_text = |value: &Value| Str::of(value).is_some() || Bytes::of(value).is_some();
    if is_text(value) {
        return Ok(value.clone());
    }
    let method = value.special(name!("__fspath__"))?.filter(|method| !method.is_none());
    match (method.map(|method| method.call(&[])).transpose()?, value.type_name()) {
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

    fn run_with(&self, other: &Path, call: impl FnOnce(&OsStr, &OsStr) -> rustix::io::Result<()>) -> PyResult<()> {
        call(&self.native, &other.native).map_err(|error| Error::os(error.into(), &[&self.given, &other.given]))
    }

    /// A name from the system, as bytes if this path was.
    fn alike(&self, name: &[u8]) -> PyResult {
        Ok(if Str::of(&self.given).is_some() { text(name)?.into() } else { Bytes::new(name)?.into() })
    }
}

/// Bytes from the system, as text.
pub fn text(bytes: &[u8]) -> PyResult<Str> {
    Str::from_os(OsStr::from_bytes(bytes))
}

fn mode_of(bits: isize) -> Mode {
    Mode::from_bits_retain(bits as _)
}

fn zeros(count: isize) -> PyResult<Buffer<u8>> {
    let (Ok(count), mut buffer) = (count.try_into(), Buffer::new_in(Heap)) else {
        raise!(VALUE_ERROR, "negative argument not allowed")
    };
    resize(&mut buffer, count).map(|()| buffer)
}
