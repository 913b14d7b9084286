//! This process and its children.
#![allow(non_snake_case, reason = "`os` spells the tests of a wait status as C does")]
#![allow(unsafe_code, reason = "process control is the C library's")]

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStrExt;

use nix::{libc, unistd};

use super::environment::c_string;
use super::status::{TIMES_RESULT, UNAME_RESULT};
use super::{Path, mode_of, zeros};
use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::{blocking, checked};
use crate::types::bytes::Bytes;
use crate::types::tuple::structure;
use crate::vm::housekeeping::with_descriptor;
use crate::vm::signals::handle_signals;

fn exit_now(status: i32) {
    // SAFETY: it takes only a number.
    unsafe { libc::_exit(status) }
}

/// The number that the kernel knows the running thread by.
pub fn native_thread_id() -> u64 {
    #[cfg(target_os = "linux")]
    return unistd::gettid().as_raw() as u64;
    #[cfg(not(target_os = "linux"))]
    return crate::vm::threads::ident() as u64;
}

fn c_int(number: isize) -> PyResult<i32> {
    number.try_into().map_err(|_| error!(OVERFLOW_ERROR, "Python int too large to convert to C int"))
}

fn kill(pid: i32, signal: isize) -> PyResult<()> {
    let signal = c_int(signal)?;
    // SAFETY: it takes only numbers.
    blocking(|| checked(unsafe { libc::kill(pid, signal) }))??;
    handle_signals()
}

fn wait(pid: i32, options: i32) -> PyResult<(i32, i32)> {
    let mut status = 0;
    // SAFETY: it writes only the status.
    let child = blocking(|| checked(unsafe { libc::waitpid(pid, &mut status, options) }))??;
    Ok((child, status))
}

fn execute(path: &Value, argv: &Value, environment: Option<Vec<CString>>) -> PyResult<()> {
    let argv = argv.to_buffer()?.iter().map(c_string).collect::<PyResult<Vec<_>>>()?;
    if argv.is_empty() {
        raise!(VALUE_ERROR, "execv() arg 2 must not be empty");
    }
    let program = c_string(path)?;
    pay_owed_flush()?;
    let Err(error) =
        environment.map_or_else(|| unistd::execv(&program, &argv), |it| unistd::execve(&program, &argv, &it));
    Err(Error::os(error.into(), &[&Path::unchecked(path)?.given]))
}

functions! { pub static FUNCTIONS;
    /// The number of this process.
    fn getpid() -> u32 { Ok(std::process::id()) }

    /// How many processors this process may use, or `None` if that is unknown.
    fn cpu_count() -> Option<usize> { Ok(std::thread::available_parallelism().ok().map(usize::from)) }

    /// Random bytes from the system, fit for secrets.
    fn urandom(size: isize, /) -> Bytes {
        let mut buffer = zeros(size)?;
        io::Read::read_exact(&mut with_descriptor(|| std::fs::File::open("/dev/urandom"))?, &mut buffer)?;
        Bytes::new(&buffer)
    }

    /// The message for an error number.
    fn strerror(code: isize, /) -> Value {
        Error::from(io::Error::from_raw_os_error(code as i32)).value().get_attr(name!("strerror"))
    }

    /// End the process at once, flushing nothing.
    fn _exit(status: isize) { pay_owed_flush().map(|()| exit_now(status as i32)) }

    /// The number of the process that started this one.
    fn getppid() -> i32 { Ok(unistd::getppid().as_raw()) }
    /// The number of this process's group.
    fn getpgrp() -> i32 { Ok(unistd::getpgrp().as_raw()) }
    /// The real user's number.
    fn getuid() -> u32 { Ok(unistd::getuid().as_raw()) }
    /// The effective user's number.
    fn geteuid() -> u32 { Ok(unistd::geteuid().as_raw()) }
    /// The real group's number.
    fn getgid() -> u32 { Ok(unistd::getgid().as_raw()) }
    /// The effective group's number.
    fn getegid() -> u32 { Ok(unistd::getegid().as_raw()) }
    /// Start a new session.
    fn setsid() { Ok(unistd::setsid().map(drop).map_err(io::Error::from)?) }
    /// Set the permissions that new files are denied, and give the old mask.
    fn umask(mask: isize, /) -> u64 { Ok(rustix::process::umask(mode_of(mask)).bits().into()) }

    /// The names of the system and the machine.
    fn uname() -> Value {
        let names = rustix::system::uname();
        let fields = [names.sysname(), names.nodename(), names.release(), names.version(), names.machine()];
        let fields = fields.iter().map(|name| Ok(Str::from_os(OsStrExt::from_bytes(name.to_bytes()))?.into()));
        structure::make(&UNAME_RESULT, &fields.collect::<PyResult<Vec<_>>>()?)
    }

    /// The processor time of this process and its children, and the time since some moment, in seconds.
    fn times() -> Value {
        let mut used = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
        // SAFETY: the first writes only the struct, and the second takes only a number.
        let (elapsed, rate) = unsafe { (libc::times(&mut used), libc::sysconf(libc::_SC_CLK_TCK)) };
        let ticks = [used.tms_utime, used.tms_stime, used.tms_cutime, used.tms_cstime, elapsed];
        structure::make(&TIMES_RESULT, &ticks.map(|ticks| (ticks as f64 / rate as f64).into()))
    }

    /// Send a signal to a process.
    fn kill(pid: isize, signal: isize, /) { kill(c_int(pid)?, signal) }
    /// Send a signal to a group of processes.
    fn killpg(pgid: isize, signal: isize, /) {
        let group = c_int(pgid)?;
        let signal = c_int(signal)?;
        // SAFETY: it takes only numbers.
        blocking(|| checked(unsafe { libc::killpg(group, signal) }))??;
        handle_signals()
    }

    /// Become another program.
    fn execv(path: &Value, argv: &Value, /) { execute(path, argv, None) }
    /// Become another program, with these environment variables.
    fn execve(path: &Value, argv: &Value, env: &Value) {
        let variables = Dict::new();
        variables.merge(env)?;
        let join = |(name, value)| {
            let line = [c_string(&name)?.as_bytes(), b"=", c_string(&value)?.as_bytes()].concat();
            c_string(Bytes::new(&line)?.as_value())
        };
        execute(path, argv, Some(variables.iter().map(join).collect::<PyResult<_>>()?))
    }

    /// Wait for a child, and give its number and its status.
    fn waitpid(pid: isize, options: isize, /) -> (i32, i32) { wait(c_int(pid)?, c_int(options)?) }
    /// Wait for any child, and give its number and its status.
    fn wait() -> (i32, i32) { wait(-1, 0) }

    /// The exit code in a wait status, or minus the signal that ended the process.
    fn waitstatus_to_exitcode(status: isize) -> i32 {
        match c_int(status)? {
            status if libc::WIFEXITED(status) => Ok(libc::WEXITSTATUS(status)),
            status if libc::WIFSIGNALED(status) => Ok(-libc::WTERMSIG(status)),
            status => raise!(VALUE_ERROR, "unknown wait status: {status}"),
        }
    }
    /// Whether a wait status says that the process exited.
    fn WIFEXITED(status: isize) -> bool { c_int(status).map(|status| libc::WIFEXITED(status)) }
    /// Whether a wait status says that a signal ended the process.
    fn WIFSIGNALED(status: isize) -> bool { c_int(status).map(|status| libc::WIFSIGNALED(status)) }
    /// Whether a wait status says that the process is stopped.
    fn WIFSTOPPED(status: isize) -> bool { c_int(status).map(|status| libc::WIFSTOPPED(status)) }
    /// The exit code in a wait status.
    fn WEXITSTATUS(status: isize) -> i32 { c_int(status).map(|status| libc::WEXITSTATUS(status)) }
    /// The signal that ended the process.
    fn WTERMSIG(status: isize) -> i32 { c_int(status).map(|status| libc::WTERMSIG(status)) }
    /// The signal that stopped the process.
    fn WSTOPSIG(status: isize) -> i32 { c_int(status).map(|status| libc::WSTOPSIG(status)) }
}
