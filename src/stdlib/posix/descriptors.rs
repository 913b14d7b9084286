//! Calls on the descriptors that scripts name by number.
#![allow(unsafe_code, reason = "a script names a descriptor by any number, open or not, which only the kernel checks")]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd};

use nix::libc;
use rustix::fs::{self, CWD, OFlags, SeekFrom};
use rustix::io::{Errno, FdFlags};

use super::status::{TERMINAL_SIZE, stat_result};
use super::{mode_of, zeros};
use crate::prelude::*;
use crate::stdlib::io::syscall::{blocking, checked};
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::vm::housekeeping::with_descriptor;

pub fn descriptor(number: isize) -> PyResult<BorrowedFd<'static>> {
    let number = i32::try_from(number).ok().filter(|&number| number >= 0).ok_or(io::Error::from(Errno::BADF))?;
    // SAFETY: the number is not -1, and it goes only to the kernel, which refuses one that is not open.
    Ok(unsafe { BorrowedFd::borrow_raw(number) })
}

/// A descriptor's number, from itself or from a file.
pub fn number_of(file: &Value) -> PyResult<isize> {
    if file.has_index() { file.to_isize() } else { file.call_method(name!("fileno"), &[])?.to_isize() }
}

/// The folder that a relative path starts from.
pub fn base(dir_fd: Option<isize>) -> PyResult<BorrowedFd<'static>> {
    dir_fd.map_or(Ok(CWD), descriptor)
}

/// Make a system call on a descriptor, again if a signal other than Ctrl-C cuts it short.
pub fn on_descriptor<T: Send>(
    number: isize,
    mut call: impl FnMut(BorrowedFd) -> rustix::io::Result<T> + Send,
) -> PyResult<T> {
    let descriptor = descriptor(number)?;
    Ok(blocking(|| Ok(call(descriptor)?))??)
}

fn set_inheritable(fd: isize, inheritable: bool) -> PyResult<()> {
    on_descriptor(fd, |fd| rustix::io::fcntl_setfd(fd, if inheritable { FdFlags::empty() } else { FdFlags::CLOEXEC }))
}

fn close(descriptor: BorrowedFd) -> rustix::io::Result<()> {
    // SAFETY: scripts own their descriptors, as they do in CPython. No memory of ours is mapped through one.
    unsafe { rustix::io::try_close(descriptor.as_raw_fd()) }
}

functions! { pub static FUNCTIONS;
    /// Read up to `length` bytes.
    fn read(fd: isize, length: isize, /) -> Bytes {
        let mut buffer = zeros(length)?;
        let count = on_descriptor(fd, |fd| rustix::io::read(fd, &mut buffer[..]))?;
        Bytes::new(&buffer[..count])
    }

    /// Write some of the bytes, and say how many.
    fn write(fd: isize, data: &Value, /) -> usize {
        let bytes = frozen_bytes(data)?;
        let bytes = bytes.items();
        on_descriptor(fd, |fd| rustix::io::write(fd, bytes))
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

    /// Another descriptor for the same open file.
    fn dup(fd: isize, /) -> i32 { on_descriptor(fd, |fd| rustix::io::fcntl_dupfd_cloexec(fd, 0)).map(IntoRawFd::into_raw_fd) }

    /// Make `fd2` a descriptor for the file that `fd` is open on.
    fn dup2(fd: isize, fd2: isize, inheritable: bool = true) -> isize {
        let source = descriptor(fd)?.as_raw_fd();
        let target = descriptor(fd2)?.as_raw_fd();
        // SAFETY: it takes only numbers, and scripts own their descriptors.
        blocking(|| checked(unsafe { libc::dup2(source, target) }))??;
        set_inheritable(fd2, inheritable).map(|()| fd2)
    }

    /// A new pipe, as its reading and its writing end.
    fn pipe() -> (i32, i32) {
        let (reader, writer) = with_descriptor(io::pipe)?;
        Ok((reader.into_raw_fd(), writer.into_raw_fd()))
    }

    /// Read up to `length` bytes at an offset, without moving.
    fn pread(fd: isize, length: isize, offset: isize, /) -> Bytes {
        let mut buffer = zeros(length)?;
        let count = on_descriptor(fd, |fd| rustix::io::pread(fd, &mut buffer[..], offset as u64))?;
        Bytes::new(&buffer[..count])
    }

    /// Write some of the bytes at an offset, without moving.
    fn pwrite(fd: isize, data: &Value, offset: isize, /) -> usize {
        let bytes = frozen_bytes(data)?;
        let bytes = bytes.items();
        on_descriptor(fd, |fd| rustix::io::pwrite(fd, bytes, offset as u64))
    }

    /// Wait until a file's contents are on the disk.
    fn fsync(fd: &Value) { on_descriptor(number_of(fd)?, |fd| fs::fsync(fd)) }

    /// Cut or extend an open file to a length.
    fn ftruncate(fd: isize, length: isize, /) { on_descriptor(fd, |fd| fs::ftruncate(fd, length as u64)) }

    /// Set the permissions of an open file.
    fn fchmod(fd: isize, mode: isize) { on_descriptor(fd, |fd| fs::fchmod(fd, mode_of(mode))) }

    /// Whether programs that this one starts get the descriptor.
    fn get_inheritable(fd: isize, /) -> bool { Ok(!on_descriptor(fd, |fd| rustix::io::fcntl_getfd(fd))?.contains(FdFlags::CLOEXEC)) }

    /// Choose whether programs that this one starts get the descriptor.
    fn set_inheritable(fd: isize, inheritable: bool, /) { set_inheritable(fd, inheritable) }

    /// Whether reads and writes wait until they can be done.
    fn get_blocking(fd: isize, /) -> bool { Ok(!on_descriptor(fd, |fd| fs::fcntl_getfl(fd))?.contains(OFlags::NONBLOCK)) }

    /// Choose whether reads and writes wait until they can be done.
    fn set_blocking(fd: isize, blocking: bool, /) { on_descriptor(fd, |fd| rustix::io::ioctl_fionbio(fd, !blocking)) }
}
