//! The system calls beneath the streams. Callers pass numbers and bytes that no other code can reach, and hold no
//! borrow, so the rest of the runtime is free to change while a call waits.
#![allow(unsafe_code, reason = "a script names a descriptor by any number, open or not, which only the kernel checks")]

use std::ffi::CStr;
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;

use nix::libc;

use crate::prelude::*;
use crate::vm::housekeeping::with_descriptor;
use crate::vm::threads::unlocked;

/// Make a call that may wait, again if a signal other than Ctrl-C cuts it short. Other threads run meanwhile. The inner
/// error is the system's.
pub fn blocking<T: Send>(mut call: impl FnMut() -> io::Result<T> + Send) -> PyResult<io::Result<T>> {
    super::pay_owed_flush()?;
    loop {
        match unlocked(&mut call) {
            Err(error) if error.kind() == ErrorKind::Interrupted => crate::vm::signals::handle_signals()?,
            outcome => return Ok(outcome),
        }
    }
}

pub fn checked<T: Default + PartialOrd>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn unless_it_would_block(outcome: io::Result<isize>) -> PyResult<Option<usize>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        outcome => Ok(Some(outcome? as usize)),
    }
}

/// Some systems refuse to move more at once.
const MOST: usize = i32::MAX as usize;

/// Append up to `most` bytes, and say how many. `None` is a non-blocking file that has none yet.
pub fn read(descriptor: i32, bytes: &mut Vec<u8>, most: usize) -> PyResult<Option<usize>> {
    check_interrupt()?;
    bytes.try_reserve(most.min(MOST))?;
    let room = &mut bytes.spare_capacity_mut()[..most.min(MOST)];
    // SAFETY: the kernel writes only within the room.
    let outcome = blocking(|| checked(unsafe { libc::read(descriptor, room.as_mut_ptr().cast(), room.len()) }))?;
    let count = unless_it_would_block(outcome)?;
    // SAFETY: it has written that many bytes.
    unsafe { bytes.set_len(bytes.len() + count.unwrap_or(0)) };
    Ok(count)
}

/// Write some of the bytes, and say how many. Ctrl-C must not lose output, so it counts only if it ends a wait.
pub fn write(descriptor: i32, bytes: &[u8]) -> PyResult<Option<usize>> {
    // SAFETY: the kernel reads only within the bytes.
    let call = || checked(unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len().min(MOST)) });
    unless_it_would_block(blocking(call)?)
}

pub fn open(path: &CStr, flags: i32) -> PyResult<io::Result<i32>> {
    // SAFETY: the path ends with a zero.
    opening(|| checked(unsafe { libc::open(path.as_ptr(), flags, 0o666) }))
}

/// [`blocking`], for a call that takes a descriptor. Finalizers may run first, to close the files that are garbage.
pub fn opening<T: Send>(mut call: impl FnMut() -> io::Result<T> + Send) -> PyResult<io::Result<T>> {
    let mut attempt = || blocking(&mut call);
    // Only the system's error is a reason to try again.
    match with_descriptor(|| attempt().map_or_else(|interrupt| Ok(Err(interrupt)), |opened| opened.map(Ok))) {
        Ok(opened) => opened.map(Ok),
        Err(error) => Ok(Err(error)),
    }
}

/// It is never tried again, since the number is given up even if the call is cut short.
pub fn close(descriptor: i32) -> io::Result<()> {
    // SAFETY: scripts own their descriptors, and no memory of ours is mapped through one.
    checked(unsafe { libc::close(descriptor) }).map(drop)
}

pub fn truncate(descriptor: i32, len: i64) -> PyResult<()> {
    // SAFETY: it takes only numbers.
    Ok(blocking(|| checked(unsafe { libc::ftruncate(descriptor, len) }))?.map(drop)?)
}

pub fn seek(descriptor: i32, offset: i64, whence: i32) -> io::Result<i64> {
    // SAFETY: it takes only numbers.
    checked(unsafe { libc::lseek(descriptor, offset, whence) })
}

pub fn status(descriptor: i32) -> io::Result<libc::stat> {
    let mut status = MaybeUninit::uninit();
    // SAFETY: a call that succeeds has filled it in.
    unsafe { checked(libc::fstat(descriptor, status.as_mut_ptr())).map(|_| status.assume_init()) }
}

pub fn is_terminal(descriptor: i32) -> bool {
    // SAFETY: it takes only a number.
    unsafe { libc::isatty(descriptor) == 1 }
}

pub fn close_on_exec(descriptor: i32) -> io::Result<()> {
    // SAFETY: it takes only numbers.
    checked(unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) }).map(drop)
}
