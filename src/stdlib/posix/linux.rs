//! The calls of `os` that Linux has and other systems lack.

use std::os::fd::IntoRawFd;

use nix::unistd;
use rustix::fs::{self, MemfdFlags, XattrFlags};
use rustix::process::Pid;
use rustix::thread::CpuSet;

use super::arguments::{File, Id, Small, failing_with, numeric_call, system};
use super::descriptors::{descriptor, on_descriptor};
use super::environment::c_string;
use super::paths::as_descriptor;
use super::{Path, define_constants, text, zeros};
use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::set::SET;
use crate::vm::housekeeping::with_descriptor;

/// No extended attribute is longer, nor is the list of their names.
const XATTR_SIZE_MAX: isize = 1 << 16;

pub fn add_constants(module: &Dict) -> PyResult<()> {
    module.define("XATTR_SIZE_MAX", XATTR_SIZE_MAX)?;
    define_constants!(module: O_DIRECT O_LARGEFILE O_NOATIME O_PATH O_RSYNC O_TMPFILE P_PIDFD EFD_CLOEXEC EFD_NONBLOCK
        EFD_SEMAPHORE GRND_NONBLOCK GRND_RANDOM MFD_ALLOW_SEALING MFD_CLOEXEC XATTR_CREATE XATTR_REPLACE
        POSIX_FADV_DONTNEED POSIX_FADV_NOREUSE POSIX_FADV_NORMAL POSIX_FADV_RANDOM POSIX_FADV_SEQUENTIAL POSIX_FADV_WILLNEED
        SPLICE_F_MORE SPLICE_F_MOVE SPLICE_F_NONBLOCK ST_NOATIME ST_NODEV ST_NOEXEC ST_SYNCHRONOUS)
}

/// Call the form of a function for extended attributes that takes a descriptor, a path or a symbolic link.
macro_rules! on_attributes {
    ($path:ident, $follows:ident, $open:ident | $plain:ident | $link:ident($($argument:expr),*)) => {
        match as_descriptor($path)? {
            Some(fd) => system(fs::$open(descriptor(fd)?, $($argument),*)),
            None if $follows => Path::new($path, stringify!($plain))?.run(|path| fs::$plain(path, $($argument),*)),
            None => Path::new($path, stringify!($plain))?.run(|path| fs::$link(path, $($argument),*)),
        }
    };
}

fn process(pid: Small) -> PyResult<Option<Pid>> {
    system(if pid.0 < 0 { Err(rustix::io::Errno::SRCH) } else { Ok(Pid::from_raw(pid.0)) })
}

functions! { pub static FUNCTIONS;
    /// The value of an extended attribute of a file.
    fn getxattr(path: &Value, attribute: &Value, *, follow_symlinks: bool = true) -> Bytes {
        let (name, mut room) = (c_string(attribute)?, zeros(XATTR_SIZE_MAX)?);
        let len = on_attributes!(path, follow_symlinks, fgetxattr | getxattr | lgetxattr(&name, &mut room[..]))?;
        Bytes::new(&room[..len])
    }
    /// Set an extended attribute of a file.
    fn setxattr(path: &Value, attribute: &Value, value: &Value, flags: isize = 0, *, follow_symlinks: bool = true) {
        let (name, value, flags) = (c_string(attribute)?, frozen_bytes(value)?, XattrFlags::from_bits_retain(flags as _));
        on_attributes!(path, follow_symlinks, fsetxattr | setxattr | lsetxattr(&name, value.items(), flags))
    }
    /// Remove an extended attribute of a file.
    fn removexattr(path: &Value, attribute: &Value, *, follow_symlinks: bool = true) {
        let name = c_string(attribute)?;
        on_attributes!(path, follow_symlinks, fremovexattr | removexattr | lremovexattr(&name))
    }
    /// The names of a file's extended attributes.
    fn listxattr(path: Option<&Value> = None, *, follow_symlinks: bool = true) -> Vec<Str> {
        let (path, mut room) = (path.unwrap_or(name!(".").as_value()), zeros(XATTR_SIZE_MAX)?);
        let len = on_attributes!(path, follow_symlinks, flistxattr | listxattr | llistxattr(&mut room[..]))?;
        room[..len].split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(text).collect()
    }

    /// The processors that a process may run on.
    fn sched_getaffinity(pid: Small, /) -> Value {
        let set = system(rustix::thread::sched_getaffinity(process(pid)?))?;
        SET.as_value().call_on(&Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu))).into_value()?)
    }
    /// Choose the processors that a process may run on.
    fn sched_setaffinity(pid: Small, mask: &Value, /) {
        let mut set = CpuSet::new();
        for cpu in mask.to_buffer()? {
            match usize::try_from(cpu.to_isize()?) {
                Ok(cpu @ ..CpuSet::MAX_CPU) => set.set(cpu),
                Ok(_) => raise!(OVERFLOW_ERROR, "CPU number too large"),
                Err(_) => raise!(VALUE_ERROR, "negative CPU number"),
            }
        }
        system(rustix::thread::sched_setaffinity(process(pid)?, &set))
    }

    /// The real, the effective and the saved user.
    fn getresuid() -> (u32, u32, u32) {
        system(unistd::getresuid()).map(|ids| [ids.real, ids.effective, ids.saved].map(u32::from).into())
    }
    /// The real, the effective and the saved group.
    fn getresgid() -> (u32, u32, u32) {
        system(unistd::getresgid()).map(|ids| [ids.real, ids.effective, ids.saved].map(u32::from).into())
    }
    /// Set the real, the effective and the saved user.
    fn setresuid(ruid: Id, euid: Id, suid: Id, /) { numeric_call!(setresuid(ruid.0, euid.0, suid.0)).map(drop) }
    /// Set the real, the effective and the saved group.
    fn setresgid(rgid: Id, egid: Id, sgid: Id, /) { numeric_call!(setresgid(rgid.0, egid.0, sgid.0)).map(drop) }
    /// The groups that a user is in, and this one.
    fn getgrouplist(user: &Value, group: Id, /) -> Vec<u32> {
        Ok(system(unistd::getgrouplist(&c_string(user)?, group.0.into()))?.into_iter().map(u32::from).collect())
    }
    /// Put this process in those groups.
    fn initgroups(username: &Value, gid: Id, /) { system(unistd::initgroups(&c_string(username)?, gid.0.into())) }

    /// Up to so many random bytes.
    fn getrandom(size: isize, flags: isize = 0) -> Bytes {
        let (mut room, flags) = (zeros(size)?, rustix::rand::GetRandomFlags::from_bits_retain(flags as _));
        let len = system(rustix::rand::getrandom(&mut room[..], flags))?;
        Bytes::new(&room[..len])
    }
    /// A new pipe, with these flags on both ends.
    fn pipe2(flags: Small, /) -> (i32, i32) {
        let flags = rustix::pipe::PipeFlags::from_bits_retain(flags.0 as _);
        let (reader, writer) = with_descriptor(|| Ok(rustix::pipe::pipe_with(flags)?))?;
        Ok((reader.into_raw_fd(), writer.into_raw_fd()))
    }
    /// A new file that lies in memory.
    fn memfd_create(name: &Value, flags: isize = nix::libc::MFD_CLOEXEC as isize) -> i32 {
        let name = c_string(name)?;
        Ok(with_descriptor(|| Ok(fs::memfd_create(&name, MemfdFlags::from_bits_retain(flags as _))?))?.into_raw_fd())
    }
    /// A descriptor that can be read once a process has ended.
    fn pidfd_open(pid: Small, flags: isize = 0) -> i32 {
        let pid = system(Pid::from_raw(pid.0.max(0)).ok_or(rustix::io::Errno::INVAL))?;
        let flags = rustix::process::PidfdFlags::from_bits_retain(flags as _);
        Ok(with_descriptor(|| Ok(rustix::process::pidfd_open(pid, flags)?))?.into_raw_fd())
    }
    /// A descriptor that holds a count.
    fn eventfd(initval: isize, flags: isize = nix::libc::EFD_CLOEXEC as isize) -> i32 { numeric_call!(eventfd(initval, flags)) }
    /// Take from such a count.
    fn eventfd_read(fd: File) -> u64 {
        let mut count = [0; 8];
        on_descriptor(fd.0 as isize, |fd| rustix::io::read(fd, &mut count)).map(|_| u64::from_ne_bytes(count))
    }
    /// Add to such a count.
    fn eventfd_write(fd: File, value: &Value) {
        let value = value.to_index()?.view().to_i128().and_then(|value| u64::try_from(value).ok()).ok_or_else(|| error!(OVERFLOW_ERROR, "int too big to convert"))?;
        on_descriptor(fd.0 as isize, |fd| rustix::io::write(fd, &value.to_ne_bytes())).map(drop)
    }

    /// Copy up to `count` bytes between descriptors, from an offset or from where the source is.
    fn sendfile(out_fd: isize, in_fd: isize, offset: Option<isize>, count: isize) -> usize {
        let (source, mut offset) = (descriptor(in_fd)?, offset.map(|offset| offset as u64));
        on_descriptor(out_fd, |target| fs::sendfile(target, source, offset.as_mut(), count as usize))
    }
    /// Copy up to `count` bytes between files, at offsets or where they are.
    fn copy_file_range(src: isize, dst: isize, count: isize, offset_src: Option<isize> = None, offset_dst: Option<isize> = None) -> usize {
        let count = usize::try_from(count).map_err(|_| error!(VALUE_ERROR, "negative value not allowed"))?;
        let (source, [mut from, mut to]) = (descriptor(src)?, [offset_src, offset_dst].map(|it| it.map(|it| it as u64)));
        on_descriptor(dst, |target| fs::copy_file_range(source, from.as_mut(), target, to.as_mut(), count))
    }
    /// Move up to `count` bytes between descriptors, of which one is a pipe.
    fn splice(src: isize, dst: isize, count: isize, offset_src: Option<isize> = None, offset_dst: Option<isize> = None, flags: isize = 0) -> usize {
        let count = usize::try_from(count).map_err(|_| error!(VALUE_ERROR, "negative value not allowed"))?;
        let (source, [mut from, mut to]) = (descriptor(src)?, [offset_src, offset_dst].map(|it| it.map(|it| it as u64)));
        let flags = rustix::pipe::SpliceFlags::from_bits_retain(flags as _);
        on_descriptor(dst, |target| rustix::pipe::splice(source, from.as_mut(), target, to.as_mut(), count, flags))
    }
    /// Wait until a file's contents, if not its times, are on the disk.
    fn fdatasync(fd: File) { numeric_call!(fdatasync(fd.0)).map(drop) }
    /// Set aside room on the disk for a part of a file.
    fn posix_fallocate(fd: Small, offset: isize, length: isize, /) { failing_with(numeric_call!(posix_fallocate(fd.0, offset, length))?) }
    /// Say how a part of a file will be used.
    fn posix_fadvise(fd: Small, offset: isize, length: isize, advice: Small, /) {
        failing_with(numeric_call!(posix_fadvise(fd.0, offset, length, advice.0))?)
    }
}
