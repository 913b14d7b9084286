//! Calls on the descriptors that scripts name by number.
#![allow(unsafe_code, reason = "a script names a descriptor by any number, open or not, which only the kernel checks")]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd};

use nix::libc;
use rustix::fs::{self, CWD, OFlags};
use rustix::io::{Errno, FdFlags};

use super::arguments::{File, Id, Small, c_int, numeric_call};
use super::status::{stat_result, statvfs_result};
use super::{mode_of, zeros};
use crate::prelude::*;
use crate::stdlib::io::base::Targets;
use crate::stdlib::io::syscall::{blocking, checked, seek};
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::vm::housekeeping::with_descriptor;

pub fn descriptor(number: isize) -> PyResult<BorrowedFd<'static>> {
    let number = i32::try_from(number).ok().filter(|&number| number >= 0).ok_or(io::Error::from(Errno::BADF))?;
    // SAFETY: the number is not -1, and it goes only to the kernel, which refuses one that is not open.
    Ok(unsafe { BorrowedFd::borrow_raw(number) })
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

fn read_into_each(fd: isize, buffers: &[Value], offset: Option<isize>) -> PyResult<usize> {
    let targets = Targets::new(buffers, "readinto")?;
    let mut bytes = zeros(targets.room()?)?;
    let room = &mut bytes[..];
    let count = on_descriptor(fd, |fd| match offset {
        Some(offset) => rustix::io::pread(fd, &mut *room, offset as u64),
        None => rustix::io::read(fd, &mut *room),
    })?;
    targets.fill(&bytes[..count]).map(|()| count)
}

fn write_each(fd: isize, buffers: &Value, offset: Option<isize>) -> PyResult<usize> {
    let buffers = buffers.to_buffer()?.iter().map(frozen_bytes).collect::<PyResult<Vec<_>>>()?;
    let parts = Vec::from_iter(buffers.iter().map(|bytes| io::IoSlice::new(bytes.items())));
    on_descriptor(fd, |fd| match offset {
        Some(offset) => rustix::io::pwritev(fd, &parts, offset as u64),
        None => rustix::io::writev(fd, &parts),
    })
}

functions! { pub static FUNCTIONS;
    /// Read up to `length` bytes.
    fn read(fd: isize, length: isize, /) -> Bytes {
        if length < 0 {
            return Err(io::Error::from(Errno::INVAL).into());
        }
        let mut buffer = zeros(length.min(i32::MAX as isize))?;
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
    fn lseek(fd: isize, position: isize, whence: Small, /) -> i64 {
        Ok(seek(c_int(fd)?, position as i64, whence.0)?)
    }

    /// The status of an open file.
    fn fstat(fd: isize) -> Value { on_descriptor(fd, |fd| fs::fstat(fd)).and_then(stat_result) }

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
    fn fsync(fd: File) { numeric_call!(fsync(fd.0)).map(drop) }

    /// Have everything written to the disks.
    fn sync() {
        crate::vm::threads::unlocked(fs::sync);
        Ok(())
    }

    /// Read into a buffer, and say how many bytes there were.
    fn readinto(fd: isize, buffer: &Value, /) -> usize { read_into_each(fd, std::slice::from_ref(buffer), None) }
    /// Read into one buffer after another, and say how many bytes there were.
    fn readv(fd: isize, buffers: &Value, /) -> usize { read_into_each(fd, &buffers.to_buffer()?, None) }
    /// As `readv`, at an offset and without moving.
    fn preadv(fd: isize, buffers: &Value, offset: isize, /) -> usize { read_into_each(fd, &buffers.to_buffer()?, Some(offset)) }
    /// Write some of the bytes of several buffers, and say how many.
    fn writev(fd: isize, buffers: &Value, /) -> usize { write_each(fd, buffers, None) }
    /// As `writev`, at an offset and without moving.
    fn pwritev(fd: isize, buffers: &Value, offset: isize, /) -> usize { write_each(fd, buffers, Some(offset)) }

    /// Close the descriptors from `fd_low` up to `fd_high` that are open.
    fn closerange(fd_low: Small, fd_high: Small, /) {
        super::spawn::close_range(fd_low.0.max(0), fd_high.0);
        Ok(())
    }
    /// Lock, test or unlock so many bytes of a file from its position.
    fn lockf(fd: Small, command: Small, length: isize, /) { numeric_call!(lockf(fd.0, command.0, length)).map(drop) }
    /// Change the working directory to an open one.
    fn fchdir(fd: File) { numeric_call!(fchdir(fd.0)).map(drop) }
    /// Set the owner and the group of an open file. -1 leaves one as it is.
    fn fchown(fd: Small, uid: Id, gid: Id) { numeric_call!(fchown(fd.0, uid.0, gid.0)).map(drop) }
    /// The status of the file system that an open file lies on.
    fn fstatvfs(fd: isize, /) -> Value { on_descriptor(fd, |fd| fs::fstatvfs(fd)).and_then(statvfs_result) }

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
