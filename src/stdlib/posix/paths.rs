//! Calls on files by name. A relative path starts from `dir_fd`, and some take a descriptor in place of the path.

use std::env;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{self, Access, AtFlags, Gid, OFlags, Timespec, Timestamps, Uid};

use super::arguments::Id;
use super::descriptors::{base, on_descriptor};
use super::status::{stat_result, statvfs_result};
use super::{Path, c_string, fspath, mode_of};
use crate::prelude::*;
use crate::stdlib::io::syscall::{checked, opening};
use crate::types::bytes::Bytes;

pub fn following(follow_symlinks: bool) -> AtFlags {
    if follow_symlinks { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW }
}

/// The descriptor that was given in place of a path.
pub fn as_descriptor(path: &Value) -> PyResult<Option<isize>> {
    path.has_index().then(|| path.to_isize()).transpose()
}

fn from_seconds(time: &Value) -> PyResult<Timespec> {
    let seconds = time.to_f64()?;
    Ok(Timespec { tv_sec: seconds.floor() as _, tv_nsec: (seconds.rem_euclid(1.0) * 1e9) as _ })
}

fn from_nanoseconds(time: &Value) -> PyResult<Timespec> {
    let time = time.to_isize()?;
    Ok(Timespec { tv_sec: time.div_euclid(1_000_000_000) as _, tv_nsec: time.rem_euclid(1_000_000_000) as _ })
}

fn timestamps(times: Option<&Tuple>, ns: Option<&Tuple>) -> PyResult<Timestamps> {
    let [last_access, last_modification] = match (times.map(|it| it.items()), ns.map(|it| it.items())) {
        (None, None) => [Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW }; 2],
        (Some([read, written]), None) => [from_seconds(read)?, from_seconds(written)?],
        (None, Some([read, written])) => [from_nanoseconds(read)?, from_nanoseconds(written)?],
        (Some(_), Some(_)) => raise!(VALUE_ERROR, "utime: you may specify either 'times' or 'ns' but not both"),
        (Some(_), None) => raise!(TYPE_ERROR, "utime: 'times' must be either a tuple of two ints or None"),
        (None, Some(_)) => raise!(TYPE_ERROR, "utime: 'ns' must be a tuple of two ints"),
    };
    Ok(Timestamps { last_access, last_modification })
}

fn stat(path: &Value, function: &str, dir_fd: Option<isize>, follow_symlinks: bool) -> PyResult {
    let base = base(dir_fd)?;
    stat_result(Path::new(path, function)?.run(|path| fs::statat(base, path, following(follow_symlinks)))?)
}

fn unlink(path: &Value, function: &str, dir_fd: Option<isize>, flags: AtFlags) -> PyResult<()> {
    let base = base(dir_fd)?;
    Path::new(path, function)?.run(|path| fs::unlinkat(base, path, flags))
}

fn rename(function: &str, src: &Value, dst: &Value, [src_dir_fd, dst_dir_fd]: [Option<isize>; 2]) -> PyResult<()> {
    let from = base(src_dir_fd)?;
    let to = base(dst_dir_fd)?;
    Path::new(src, function)?.run_with(&Path::new(dst, function)?, |old, new| fs::renameat(from, old, to, new))
}

fn change_owner(path: &Value, ids: [Id; 2], dir_fd: Option<isize>, follow_symlinks: bool) -> PyResult<()> {
    let [user, group] = ids.map(|id| Some(id.0).filter(|&id| id != u32::MAX));
    let (user, group, base) = (user.map(Uid::from_raw), group.map(Gid::from_raw), base(dir_fd)?);
    match as_descriptor(path)? {
        Some(fd) => on_descriptor(fd, |fd| fs::fchown(fd, user, group)),
        None => Path::new(path, "chown")?.run(|path| fs::chownat(base, path, user, group, following(follow_symlinks))),
    }
}

#[allow(unsafe_code)]
fn make_node(path: &Value, mode: isize, device: isize, dir_fd: Option<isize>) -> PyResult<()> {
    let (base, path) = (base(dir_fd)?, c_string(path)?);
    // SAFETY: it only reads the C string.
    Ok(checked(unsafe { nix::libc::mknodat(base.as_raw_fd(), path.as_ptr(), mode as _, device as _) }).map(drop)?)
}

functions! { pub static FUNCTIONS;
    /// The string or bytes that a path object stands for.
    fn fspath(path: &Value) -> Value { fspath(path) }

    /// The working directory.
    fn getcwd() -> Str { Str::from_os(env::current_dir()?.as_os_str()) }

    /// The working directory, as bytes.
    fn getcwdb() -> Bytes { Bytes::new(env::current_dir()?.as_os_str().as_bytes()) }

    /// Change the working directory.
    fn chdir(path: &Value) {
        match as_descriptor(path)? {
            Some(fd) => on_descriptor(fd, |fd| rustix::process::fchdir(fd)),
            None => Path::new(path, "chdir")?.run(|path| env::set_current_dir(path)),
        }
    }

    /// The status of what a path leads to.
    fn stat(path: &Value, *, dir_fd: Option<isize> = None, follow_symlinks: bool = true) -> Value {
        match as_descriptor(path)? {
            Some(fd) => stat_result(on_descriptor(fd, |fd| fs::fstat(fd))?),
            None => stat(path, "stat", dir_fd, follow_symlinks),
        }
    }

    /// As `stat`, but of a symbolic link itself.
    fn lstat(path: &Value, *, dir_fd: Option<isize> = None) -> Value { stat(path, "lstat", dir_fd, false) }

    /// The status of the file system that a path lies on.
    fn statvfs(path: &Value) -> Value {
        statvfs_result(match as_descriptor(path)? {
            Some(fd) => on_descriptor(fd, |fd| fs::fstatvfs(fd))?,
            None => Path::new(path, "statvfs")?.run(|path| fs::statvfs(path))?,
        })
    }

    /// Whether the path exists, or allows what `R_OK`, `W_OK` and `X_OK` ask.
    fn access(
        path: &Value, mode: isize, *, dir_fd: Option<isize> = None, effective_ids: bool = false,
        follow_symlinks: bool = true
    ) -> bool {
        let flags = following(follow_symlinks) | if effective_ids { AtFlags::EACCESS } else { AtFlags::empty() };
        Ok(fs::accessat(base(dir_fd)?, &Path::new(path, "access")?.native, Access::from_bits_retain(mode as _), flags).is_ok())
    }

    /// Set the permissions of a file.
    fn chmod(path: &Value, mode: isize, *, dir_fd: Option<isize> = None, follow_symlinks: bool = true) {
        if let Some(fd) = as_descriptor(path)? {
            return on_descriptor(fd, |fd| fs::fchmod(fd, mode_of(mode)));
        }
        let base = base(dir_fd)?;
        let path = Path::new(path, "chmod")?;
        if !follow_symlinks && path.run(|path| fs::readlinkat(base, path, Vec::new())).is_ok() {
            raise!(NOT_IMPLEMENTED_ERROR, "chmod: follow_symlinks unavailable on this platform");
        }
        path.run(|path| fs::chmodat(base, path, mode_of(mode), AtFlags::empty()))
    }

    /// Set the owner and the group of a file. -1 leaves one as it is.
    fn chown(path: &Value, uid: Id, gid: Id, *, dir_fd: Option<isize> = None, follow_symlinks: bool = true) {
        change_owner(path, [uid, gid], dir_fd, follow_symlinks)
    }

    /// As `chown`, but of a symbolic link itself.
    fn lchown(path: &Value, uid: Id, gid: Id) { change_owner(path, [uid, gid], None, false) }

    /// Make a folder the root of this process's file system.
    fn chroot(path: &Value) { Path::new(path, "chroot")?.run(|path| rustix::process::chroot(path)) }

    /// Set when a file was last read and written, by default to now.
    fn utime(
        path: &Value, times: Option<&Tuple> = None, *, ns?: &Tuple, dir_fd: Option<isize> = None,
        follow_symlinks: bool = true
    ) {
        let times = timestamps(times, ns)?;
        let base = base(dir_fd)?;
        match as_descriptor(path)? {
            Some(fd) => on_descriptor(fd, |fd| fs::futimens(fd, &times)),
            None => Path::new(path, "utime")?.run(|path| fs::utimensat(base, path, &times, following(follow_symlinks))),
        }
    }

    /// Cut or extend a file to a length.
    fn truncate(path: &Value, length: isize) {
        match as_descriptor(path)? {
            Some(fd) => on_descriptor(fd, |fd| fs::ftruncate(fd, length as u64)),
            None => Path::new(path, "truncate")?.run(|path| nix::unistd::truncate(path, length as _)),
        }
    }

    /// Make a folder.
    fn mkdir(path: &Value, mode: isize = 0o777, *, dir_fd: Option<isize> = None) {
        let base = base(dir_fd)?;
        Path::new(path, "mkdir")?.run(|path| fs::mkdirat(base, path, mode_of(mode)))
    }

    /// Make a named pipe.
    fn mkfifo(path: &Value, mode: isize = 0o666, *, dir_fd: Option<isize> = None) {
        make_node(path, mode | nix::libc::S_IFIFO as isize, 0, dir_fd)
    }

    /// Make a file of the kind that `mode` says.
    fn mknod(path: &Value, mode: isize = 0o600, device: isize = 0, *, dir_fd: Option<isize> = None) {
        make_node(path, mode, device, dir_fd)
    }
    /// The number of a device, from its two parts.
    fn makedev(major: Id, minor: Id, /) -> u64 { Ok(fs::makedev(major.0, minor.0) as _) }
    /// The first of those parts.
    fn major(device: isize, /) -> u32 { Ok(fs::major(device as _)) }
    /// The second.
    fn minor(device: isize, /) -> u32 { Ok(fs::minor(device as _)) }

    /// Remove an empty folder.
    fn rmdir(path: &Value, *, dir_fd: Option<isize> = None) { unlink(path, "rmdir", dir_fd, AtFlags::REMOVEDIR) }

    /// Remove a file.
    fn unlink(path: &Value, *, dir_fd: Option<isize> = None) { unlink(path, "unlink", dir_fd, AtFlags::empty()) }

    /// Remove a file.
    fn remove(path: &Value, *, dir_fd: Option<isize> = None) { unlink(path, "remove", dir_fd, AtFlags::empty()) }

    /// Move a file or a folder, replacing any file at `dst`.
    fn rename(src: &Value, dst: &Value, *, src_dir_fd: Option<isize> = None, dst_dir_fd: Option<isize> = None) {
        rename("rename", src, dst, [src_dir_fd, dst_dir_fd])
    }

    /// Move a file or a folder, replacing any file at `dst`.
    fn replace(src: &Value, dst: &Value, *, src_dir_fd: Option<isize> = None, dst_dir_fd: Option<isize> = None) {
        rename("replace", src, dst, [src_dir_fd, dst_dir_fd])
    }

    /// Give the file `src` the further name `dst`.
    fn link(
        src: &Value, dst: &Value, *, src_dir_fd: Option<isize> = None, dst_dir_fd: Option<isize> = None,
        follow_symlinks: bool = true
    ) {
        let from = base(src_dir_fd)?;
        let to = base(dst_dir_fd)?;
        let flags = if follow_symlinks { AtFlags::SYMLINK_FOLLOW } else { AtFlags::empty() };
        Path::new(src, "link")?.run_with(&Path::new(dst, "link")?, |old, new| fs::linkat(from, old, to, new, flags))
    }

    /// Make a symbolic link `dst` that leads to `src`.
    fn symlink(src: &Value, dst: &Value, target_is_directory: bool = false, *, dir_fd: Option<isize> = None) {
        _ = target_is_directory;
        let base = base(dir_fd)?;
        Path::new(src, "symlink")?.run_with(&Path::new(dst, "symlink")?, |target, link| fs::symlinkat(target, base, link))
    }

    /// Where a symbolic link leads.
    fn readlink(path: &Value, *, dir_fd: Option<isize> = None) -> Value {
        let base = base(dir_fd)?;
        let link = Path::new(path, "readlink")?;
        link.alike(link.run(|path| fs::readlinkat(base, path, Vec::new()))?.as_bytes())
    }

    /// Open a file, and give its descriptor.
    fn open(path: &Value, flags: isize, mode: isize = 0o777, *, dir_fd: Option<isize> = None) -> i32 {
        let base = base(dir_fd)?;
        let flags = OFlags::from_bits_retain(flags as _) | OFlags::CLOEXEC;
        let path = Path::new(path, "open")?;
        let native = &path.native;
        let opened = opening(|| Ok(fs::openat(base, native, flags, mode_of(mode))?))?;
        path.run(|_| opened).map(IntoRawFd::into_raw_fd)
    }
}
