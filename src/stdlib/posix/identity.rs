//! Whose this process is, which group and session it is in, and how it is scheduled.

use nix::errno::Errno;
use nix::unistd;

use super::arguments::{Id, Small, converted, numeric_call, system};
use crate::prelude::*;

#[allow(unsafe_code)]
fn priority(which: i32, who: i32) -> PyResult<i32> {
    Errno::clear();
    // SAFETY: it takes only numbers.
    let priority = unsafe { nix::libc::getpriority(which as _, who as _) };
    system(if Errno::last_raw() == 0 { Ok(priority) } else { Err(Errno::last()) })
}

#[allow(unsafe_code)]
fn set_groups(groups: &[u32]) -> PyResult<()> {
    // SAFETY: it reads so many numbers.
    system(Errno::result(unsafe { nix::libc::setgroups(groups.len() as _, groups.as_ptr()) })).map(drop)
}

#[allow(unsafe_code)]
fn login_name() -> PyResult<Str> {
    // SAFETY: it gives null or a C string, which is copied before the next call.
    let name = unsafe { nix::libc::getlogin().as_ref().map(|name| std::ffi::CStr::from_ptr(name)) };
    super::text(system(name.ok_or_else(Errno::last))?.to_bytes())
}

functions! { pub static FUNCTIONS;
    /// The number of this process.
    fn getpid() -> u32 { Ok(std::process::id()) }
    /// The number of the process that started this one.
    fn getppid() -> i32 { Ok(unistd::getppid().as_raw()) }
    /// The number of this process's group.
    fn getpgrp() -> i32 { Ok(unistd::getpgrp().as_raw()) }
    /// The number of a process's group.
    fn getpgid(pid: Small) -> i32 { numeric_call!(getpgid(pid.0)) }
    /// The number of a process's session.
    fn getsid(pid: Small, /) -> i32 { numeric_call!(getsid(pid.0)) }
    /// Move a process to a group.
    fn setpgid(pid: Small, pgrp: Small, /) { numeric_call!(setpgid(pid.0, pgrp.0)).map(drop) }
    /// Start a new group of processes.
    fn setpgrp() { numeric_call!(setpgid(0, 0)).map(drop) }
    /// Start a new session.
    fn setsid() { numeric_call!(setsid()).map(drop) }

    /// The real user's number.
    fn getuid() -> u32 { Ok(unistd::getuid().as_raw()) }
    /// The effective user's number.
    fn geteuid() -> u32 { Ok(unistd::geteuid().as_raw()) }
    /// The real group's number.
    fn getgid() -> u32 { Ok(unistd::getgid().as_raw()) }
    /// The effective group's number.
    fn getegid() -> u32 { Ok(unistd::getegid().as_raw()) }
    /// The further groups that this process is in.
    fn getgroups() -> Vec<u32> { Ok(system(rustix::process::getgroups())?.iter().map(|id| id.as_raw()).collect()) }
    /// The name of the user who is logged in at this terminal.
    fn getlogin() -> Str { login_name() }
    /// Become a user.
    fn setuid(uid: Id, /) { numeric_call!(setuid(uid.0)).map(drop) }
    /// Set the effective user.
    fn seteuid(euid: Id, /) { numeric_call!(seteuid(euid.0)).map(drop) }
    /// Set the real and the effective user.
    fn setreuid(ruid: Id, euid: Id, /) { numeric_call!(setreuid(ruid.0, euid.0)).map(drop) }
    /// Change to a group.
    fn setgid(gid: Id, /) { numeric_call!(setgid(gid.0)).map(drop) }
    /// Set the effective group.
    fn setegid(egid: Id, /) { numeric_call!(setegid(egid.0)).map(drop) }
    /// Set the real and the effective group.
    fn setregid(rgid: Id, egid: Id, /) { numeric_call!(setregid(rgid.0, egid.0)).map(drop) }
    /// Set the further groups that this process is in.
    fn setgroups(groups: &Value, /) {
        set_groups(&groups.to_buffer()?.iter().map(|id| Ok(converted::<Id>(id)?.0)).collect::<PyResult<Vec<_>>>()?)
    }

    /// The niceness of a process, a group of them or a user.
    fn getpriority(which: Small, who: Small) -> i32 { priority(which.0, who.0) }
    /// Set the niceness of a process, a group of them or a user.
    fn setpriority(which: Small, who: Small, priority: Small) {
        numeric_call!(setpriority(which.0, who.0, priority.0)).map(drop)
    }
    /// Add to this process's niceness, and give the result.
    fn nice(increment: Small, /) -> i32 { system(rustix::process::nice(increment.0)) }
    /// Let other processes and threads run.
    fn sched_yield() { numeric_call!(sched_yield()).map(drop) }
}
