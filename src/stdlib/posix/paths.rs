//! Calls on files by name. A relative path starts from `dir_fd`, and some take a descriptor in place of the path.

use std::env;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{self, Access, AtFlags, Gid, OFlags, Timespec, Timestamps, Uid};

use super::descriptors::{base, on_descriptor};
use super::status::{STATVFS_RESULT, stat_result};
use super::{Path, fspath, mode_of};
use crate::prelude::*;
use crate::stdlib::io::syscall::opening;
use crate::types::bytes::Bytes;
use crate::types::tuple::structure;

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

/// The number of a user or a group, where -1 leaves it as it is.
fn owner(id: isize) -> PyResult<Option<u32>> {
    let id = if id == -1 { Ok(u32::MAX) } else { u32::try_from(id) };
    Ok(Some(id.map_err(|_| error!(OVERFLOW_ERROR, "uid or gid is out of range"))?).filter(|&id| id != u32::MAX))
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
        let it = Path::new(path, "statvfs")?.run(|path| fs::statvfs(path))?;
        let fields = [
            it.f_bsize, it.f_frsize, it.f_blocks, it.f_bfree, it.f_bavail, it.f_files, it.f_ffree, it.f_favail,
            it.f_flag.bits(), it.f_namemax, it.f_fsid,
        ];
        structure::make(&STATVFS_RESULT, &fields.map(Value::from))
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
    fn chown(path: &Value, uid: isize, gid: isize, *, dir_fd: Option<isize> = None, follow_symlinks: bool = true) {
        let user = owner(uid)?.map(Uid::from_raw);
        let group = owner(gid)?.map(Gid::from_raw);
        let base = base(dir_fd)?;
        match as_descriptor(path)? {
            Some(fd) => on_descriptor(fd, |fd| fs::fchown(fd, user, group)),
            None => Path::new(path, "chown")?.run(|path| fs::chownat(base, path, user, group, following(follow_symlinks))),
        }
    }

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
    fn mkfifo(path: &Value, mode: isize = 0o666) {
        Path::new(path, "mkfifo")?.run(|path| nix::unistd::mkfifo(path, nix::sys::stat::Mode::from_bits_retain(mode as _)))
    }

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
