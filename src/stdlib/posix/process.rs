//! This process and its children.
#![allow(non_snake_case, reason = "`os` spells the tests of a wait status as C does")]
#![allow(unsafe_code, reason = "process control is the C library's")]

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStrExt;

use nix::{libc, unistd};

use super::arguments::{Small, c_int, numeric_call};
use super::environment::c_string;
use super::limits::{no_usage, usage};
use super::status::{TIMES_RESULT, UNAME_RESULT, WAITID_RESULT};
use super::{Path, mode_of, zeros};
use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::{blocking, checked};
use crate::types::bytes::Bytes;
use crate::types::tuple::structure;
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

/// Wait for a child, and give its number, its status and what it has used.
fn wait(pid: i32, options: Small) -> PyResult<(i32, i32, libc::rusage)> {
    let (mut status, mut used) = (0, no_usage());
    // SAFETY: it writes only those two.
    let child = blocking(|| checked(unsafe { libc::wait4(pid, &mut status, options.0, &mut used) }))??;
    Ok((child, status, used))
}

fn wait_with_usage(pid: i32, options: Small) -> PyResult<(i32, i32, Value)> {
    wait(pid, options).and_then(|(child, status, used)| Ok((child, status, usage(&used)?)))
}

fn execute(path: &Value, argv: &Value, environment: Option<Vec<CString>>) -> PyResult<()> {
    let argv = argv.to_buffer()?.iter().map(c_string).collect::<PyResult<Vec<_>>>()?;
    if argv.is_empty() {
        raise!(VALUE_ERROR, "execv() arg 2 must not be empty");
    }
    if argv[0].is_empty() {
        raise!(VALUE_ERROR, "execv() arg 2 first element cannot be empty");
    }
    let program = c_string(path)?;
    pay_owed_flush()?;
    let Err(error) =
        environment.map_or_else(|| unistd::execv(&program, &argv), |it| unistd::execve(&program, &argv, &it));
    Err(Error::os(error.into(), &[&Path::unchecked(path)?.given]))
}

functions! { pub static FUNCTIONS;
    /// How many processors this process may use, or `None` if that is unknown.
    fn cpu_count() -> Option<usize> { Ok(std::thread::available_parallelism().ok().map(usize::from)) }

    /// Random bytes from the system, fit for secrets.
    fn urandom(size: isize, /) -> Bytes {
        let mut buffer = zeros(size)?;
        getrandom::fill(&mut buffer).map_err(|error| error!(OS_ERROR, "{error}"))?;
        Bytes::new(&buffer)
    }

    /// The message for an error number.
    fn strerror(code: isize, /) -> Value {
        Error::from(io::Error::from_raw_os_error(code as i32)).value().get_attr(name!("strerror"))
    }

    /// End the process at once, flushing nothing.
    fn _exit(status: isize) { pay_owed_flush().map(|()| exit_now(status as i32)) }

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
    fn kill(pid: Small, signal: Small, /) { numeric_call!(kill(pid.0, signal.0)).and_then(|_| handle_signals()) }
    /// Send a signal to a group of processes.
    fn killpg(pgid: Small, signal: Small, /) { numeric_call!(killpg(pgid.0, signal.0)).and_then(|_| handle_signals()) }
    /// End the process at once, by `SIGABRT`.
    fn abort() { pay_owed_flush().map(|()| std::process::abort()) }

    /// Become another program.
    fn execv(path: &Value, argv: &Value, /) { execute(path, argv, None) }
    /// Become another program, with these environment variables.
    fn execve(path: &Value, argv: &Value, env: &Value) {
        let variables = Dict::new();
        variables.merge(env)?;
        let join = |(name, value)| {
            let name = c_string(&name)?;
            if name.as_bytes().split_first().is_none_or(|(_, rest)| rest.contains(&b'=')) {
                raise!(VALUE_ERROR, "illegal environment variable name");
            }
            let line = [name.as_bytes(), b"=", c_string(&value)?.as_bytes()].concat();
            c_string(Bytes::new(&line)?.as_value())
        };
        execute(path, argv, Some(variables.iter().map(join).collect::<PyResult<_>>()?))
    }

    /// Wait for a child, and give its number and its status.
    fn waitpid(pid: Small, options: Small, /) -> (i32, i32) { wait(pid.0, options).map(|it| (it.0, it.1)) }
    /// Wait for any child, and give its number and its status.
    fn wait() -> (i32, i32) { wait(-1, Small(0)).map(|it| (it.0, it.1)) }
    /// As `wait`, with what the child has used.
    fn wait3(options: Small) -> (i32, i32, Value) { wait_with_usage(-1, options) }
    /// As `waitpid`, with what the child has used.
    fn wait4(pid: Small, options: Small) -> (i32, i32, Value) { wait_with_usage(pid.0, options) }
    /// Wait until a child changes, and say how. With `WNOHANG` it is `None` if none has.
    fn waitid(idtype: Small, id: Small, options: Small, /) -> Option<Value> {
        // SAFETY: zeros are a struct with no child in it, and these are the fields that the call fills in.
        let fields = blocking(|| unsafe {
            let mut it: libc::siginfo_t = std::mem::zeroed();
            checked(libc::waitid(idtype.0 as _, id.0 as _, &mut it, options.0))?;
            Ok([it.si_pid().into(), i64::from(it.si_uid()), it.si_signo.into(), it.si_status().into(), it.si_code.into()])
        })??;
        (fields[0] != 0).then(|| structure::make(&WAITID_RESULT, &fields.map(Value::from))).transpose()
    }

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
    /// Whether a wait status says that the process has gone on after a stop.
    fn WIFCONTINUED(status: isize) -> bool { c_int(status).map(|status| libc::WIFCONTINUED(status)) }
    /// Whether a wait status says that the process left a core file.
    fn WCOREDUMP(status: isize, /) -> bool { c_int(status).map(|status| libc::WCOREDUMP(status)) }
    /// The exit code in a wait status.
    fn WEXITSTATUS(status: isize) -> i32 { c_int(status).map(|status| libc::WEXITSTATUS(status)) }
    /// The signal that ended the process.
    fn WTERMSIG(status: isize) -> i32 { c_int(status).map(|status| libc::WTERMSIG(status)) }
    /// The signal that stopped the process.
    fn WSTOPSIG(status: isize) -> i32 { c_int(status).map(|status| libc::WSTOPSIG(status)) }
}
