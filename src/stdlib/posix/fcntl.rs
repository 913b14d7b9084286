//! `fcntl`: controlling and locking open files.
#![allow(unsafe_code, reason = "the kernel takes these arguments as it sees fit")]

use nix::libc;

use super::arguments::{File, Small, numeric_call};
use super::define_constants;
use crate::prelude::*;
use crate::stdlib::io::syscall::{blocking, checked};
use crate::types::buffer::{frozen_bytes, try_bytes_mut};
use crate::types::bytes::Bytes;
use crate::types::module::NativeModule;
use crate::types::str::StrData;

pub static MODULE: NativeModule = NativeModule {
    name: "fcntl",
    doc: "Control and lock open files.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        module.define("FASYNC", libc::O_ASYNC)?;
        #[cfg(target_os = "linux")]
        define_constants!(module: F_ADD_SEALS F_GET_SEALS F_SEAL_GROW F_SEAL_SEAL F_SEAL_SHRINK F_SEAL_WRITE F_GETLEASE
            F_SETLEASE F_NOTIFY F_GETPIPE_SZ F_SETPIPE_SZ F_OFD_GETLK F_OFD_SETLK F_OFD_SETLKW FICLONE)?;
        define_constants!(module: FD_CLOEXEC F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW
            F_GETOWN F_SETOWN F_RDLCK F_WRLCK F_UNLCK LOCK_SH LOCK_EX LOCK_NB LOCK_UN)
    }),
};

/// The most bytes that an argument may have, unless it is changed in place.
const LONGEST: usize = 1024;
/// The kernel writes as much as the request says, whatever the script has passed. Sizes in requests have 14 bits.
const SPARE: usize = 1 << 14;

/// Make a call whose last argument is a number, or the address of a copy of some bytes.
fn control(function: &str, argument: Option<&Value>, changes: bool, call: impl Fn(usize) -> i32 + Sync) -> PyResult {
    let Some(argument) = argument.filter(|argument| !argument.has_index()) else {
        let number = argument.map_or(Ok(0), Value::to_isize)?;
        return Ok(blocking(|| checked(call(number as usize)))??.into());
    };
    let mut bytes = match argument.cast::<StrData>() {
        Some(text) => text.to_str()?.as_bytes().to_vec(),
        None => frozen_bytes(argument)?.items().to_vec(),
    };
    let (len, changes) = (bytes.len(), changes && try_bytes_mut(argument).is_some());
    if len > LONGEST && !changes {
        raise!(VALUE_ERROR, "{function} argument 3 is too long");
    }
    bytes.resize(len + SPARE, 0);
    let answer = blocking(|| checked(call(bytes.as_mut_ptr().expose_provenance())))??;
    match try_bytes_mut(argument).filter(|target| changes && target.len() == len) {
        Some(mut target) => target.copy_from_slice(&bytes[..len]),
        None => return Bytes::new(&bytes[..len]).map(Value::from),
    }
    Ok(answer.into())
}

functions! { static FUNCTIONS;
    /// Do a command on a file, with a number or some bytes. With bytes it gives what they have become.
    fn fcntl(fd: File, cmd: Small, arg?: &Value, /) -> Value {
        // SAFETY: an address leads to room enough. A script that passes its own as a number answers for it, as in CPython.
        control("fcntl", arg, false, |argument| unsafe { libc::fcntl(fd.0, cmd.0, argument) })
    }
    /// Make a request of a device, as `fcntl` does. Bytes that can be changed are, unless `mutate_flag` is false.
    fn ioctl(fd: File, request: isize, arg?: &Value, mutate_flag: bool = true, /) -> Value {
        // SAFETY: as above.
        control("ioctl", arg, mutate_flag, |argument| unsafe { libc::ioctl(fd.0, request as _, argument) })
    }
    /// Lock or unlock a whole file.
    fn flock(fd: File, operation: Small, /) { numeric_call!(flock(fd.0, operation.0)).map(drop) }
    /// Lock or unlock `len` bytes of a file, or all from `start` on.
    fn lockf(fd: File, cmd: Small, len: isize = 0, start: isize = 0, whence: isize = 0, /) {
        let kind = match cmd.0 {
            libc::LOCK_UN => libc::F_UNLCK,
            cmd if cmd & libc::LOCK_SH != 0 => libc::F_RDLCK,
            cmd if cmd & libc::LOCK_EX != 0 => libc::F_WRLCK,
            _ => raise!(VALUE_ERROR, "unrecognized lockf argument"),
        };
        let lock = libc::flock { l_type: kind as _, l_whence: whence as _, l_start: start as _, l_len: len as _, l_pid: 0 };
        let command = if cmd.0 & libc::LOCK_NB == 0 { libc::F_SETLKW } else { libc::F_SETLK };
        // SAFETY: it only reads the struct.
        Ok(blocking(|| checked(unsafe { libc::fcntl(fd.0, command, &raw const lock) }))?.map(drop)?)
    }
}
