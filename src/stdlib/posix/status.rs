//! The named tuples that system calls give.

use rustix::fs::{Stat, StatVfs};

use crate::prelude::*;
use crate::types::tuple::{struct_sequence, structure};

struct_sequence! {
    /// The status of a file. The last three items are its times, in whole seconds.
    pub static STAT_RESULT = "os.stat_result", MAKER, "st_mode st_ino st_dev st_nlink st_uid st_gid st_size _ _ _", [
        "st_atime", "st_mtime", "st_ctime", "st_atime_ns", "st_mtime_ns", "st_ctime_ns",
        "st_blksize", "st_blocks", "st_rdev"
    ];
    /// The status of a file system.
    pub static STATVFS_RESULT = "os.statvfs_result", MAKER,
        "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_flag f_namemax", ["f_fsid"];
    /// Times in seconds.
    pub static TIMES_RESULT = "posix.times_result", MAKER, "user system children_user children_system elapsed", [];
    /// The names of a system and its machine.
    pub static UNAME_RESULT = "posix.uname_result", MAKER, "sysname nodename release version machine", [];
    /// How a child has changed.
    pub static WAITID_RESULT = "posix.waitid_result", MAKER, "si_pid si_uid si_signo si_status si_code", [];
    /// The size of a terminal, in characters.
    pub static TERMINAL_SIZE = "os.terminal_size", MAKER, "columns lines", [];
}

// The widths of these fields differ between systems.
#[allow(clippy::unnecessary_cast)]
pub fn stat_result(stat: Stat) -> PyResult {
    let Stat { st_mode, st_ino, st_dev, st_nlink, st_uid, st_gid, st_size, st_blksize, st_blocks, st_rdev, .. } = stat;
    let times = [
        (stat.st_atime as i64, stat.st_atime_nsec as i64),
        (stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        (stat.st_ctime as i64, stat.st_ctime_nsec as i64),
    ];
    let counts = [st_mode as u64, st_ino as _, st_dev as _, st_nlink as _, st_uid as _, st_gid as _, st_size as _];
    let mut fields = Vec::from(counts.map(Value::from));
    fields.extend(times.map(|(seconds, _)| seconds.into()));
    fields.extend(times.map(|(seconds, nanoseconds)| (seconds as f64 + 1e-9 * nanoseconds as f64).into()));
    for (seconds, nanoseconds) in times {
        fields.push((&(&Int::from(seconds) * &Int::from(1_000_000_000))? + &Int::from(nanoseconds))?.into());
    }
    fields.extend([st_blksize as u64, st_blocks as _, st_rdev as _].map(Value::from));
    structure::make(&STAT_RESULT, &fields)
}

pub fn statvfs_result(it: StatVfs) -> PyResult {
    let StatVfs {
        f_bsize, f_frsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree, f_favail, f_namemax, f_fsid, ..
    } = it;
    let sizes = [f_bsize, f_frsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree, f_favail];
    structure::make(
        &STATVFS_RESULT,
        &Vec::from_iter(sizes.into_iter().chain([it.f_flag.bits(), f_namemax, f_fsid]).map(Value::from)),
    )
}
