//! What the system allows and what has been used: `sysconf` and its kin, and the module `resource`.
#![allow(unsafe_code, reason = "the C library fills in these structs")]

use nix::errno::Errno;
use nix::libc::{self, c_long};

use super::arguments::{File, Small, converted, system};
use super::environment::c_string;
use super::paths::as_descriptor;
use super::{define_constants, fspath, text};
use crate::prelude::*;
use crate::stdlib::io::syscall::checked;
use crate::types::module::NativeModule;
use crate::types::str::StrData;
use crate::types::tuple::{struct_sequence, structure};

type Names = &'static [(&'static str, i32)];

/// Scripts spell each without its underscore.
macro_rules! names {
    ($($name:ident)*) => { &[$((stringify!($name).split_at(1).1, libc::$name)),*] };
}

const OF_SYSTEM: Names = names!(_SC_ARG_MAX _SC_CHILD_MAX _SC_CLK_TCK _SC_GETGR_R_SIZE_MAX _SC_GETPW_R_SIZE_MAX
    _SC_HOST_NAME_MAX _SC_IOV_MAX _SC_LINE_MAX _SC_LOGIN_NAME_MAX _SC_NGROUPS_MAX _SC_NPROCESSORS_CONF
    _SC_NPROCESSORS_ONLN _SC_OPEN_MAX _SC_PAGESIZE _SC_PAGE_SIZE _SC_PHYS_PAGES _SC_SEM_NSEMS_MAX _SC_SEM_VALUE_MAX
    _SC_STREAM_MAX _SC_THREAD_STACK_MIN _SC_TTY_NAME_MAX _SC_VERSION);
const OF_FILES: Names = names!(_PC_CHOWN_RESTRICTED _PC_FILESIZEBITS _PC_LINK_MAX _PC_MAX_CANON _PC_MAX_INPUT _PC_NAME_MAX
    _PC_NO_TRUNC _PC_PATH_MAX _PC_PIPE_BUF _PC_SYMLINK_MAX _PC_VDISABLE);
#[cfg(target_env = "gnu")]
const OF_TEXTS: Names = names!(_CS_GNU_LIBC_VERSION _CS_GNU_LIBPTHREAD_VERSION _CS_PATH);
#[cfg(not(target_env = "gnu"))]
const OF_TEXTS: Names = names!(_CS_PATH);

pub fn add_names(module: &Dict) -> PyResult<()> {
    for (title, names) in [("sysconf_names", OF_SYSTEM), ("pathconf_names", OF_FILES), ("confstr_names", OF_TEXTS)] {
        let table = Dict::new();
        names.iter().try_for_each(|&(name, number)| table.define(name, number))?;
        module.define(title, table)?;
    }
    Ok(())
}

fn number_in(names: Names, name: &Value) -> PyResult<i32> {
    match name.cast::<StrData>() {
        Some(name) => names.iter().find(|(known, _)| name == *known).map(|found| found.1),
        None if name.has_index() => Some(converted::<Small>(name)?.0),
        None => raise!(TYPE_ERROR, "configuration names must be strings or integers"),
    }
    .ok_or_else(|| error!(VALUE_ERROR, "unrecognized configuration name"))
}

/// -1 is an answer too, unless the call has set the number of an error.
fn answer(ask: impl FnOnce() -> c_long) -> std::io::Result<c_long> {
    Errno::clear();
    match ask() {
        -1 if Errno::last_raw() != 0 => Err(Errno::last().into()),
        answer => Ok(answer),
    }
}

fn of_open_file(fd: File, name: &Value) -> PyResult<c_long> {
    let name = number_in(OF_FILES, name)?;
    // SAFETY: it takes only numbers.
    Ok(answer(|| unsafe { libc::fpathconf(fd.0, name) })?)
}

functions! { pub static FUNCTIONS;
    /// A fact about the system, by one of `sysconf_names`.
    fn sysconf(name: &Value, /) -> c_long {
        let name = number_in(OF_SYSTEM, name)?;
        // SAFETY: it takes only a number.
        Ok(answer(|| unsafe { libc::sysconf(name) })?)
    }
    /// A fact about an open file, by one of `pathconf_names`.
    fn fpathconf(fd: File, name: &Value, /) -> c_long { of_open_file(fd, name) }
    /// A fact about a file, by one of `pathconf_names`.
    fn pathconf(path: &Value, name: &Value) -> c_long {
        if as_descriptor(path)?.is_some() {
            return of_open_file(File(converted::<Small>(path)?.0), name);
        }
        let (given, name) = (fspath(path)?, number_in(OF_FILES, name)?);
        let path = c_string(&given)?;
        // SAFETY: it only reads the C string.
        answer(|| unsafe { libc::pathconf(path.as_ptr(), name) }).map_err(|error| Error::os(error, &[&given]))
    }
    /// A text about the system, by one of `confstr_names`.
    fn confstr(name: &Value, /) -> Option<Str> {
        let (name, mut buffer) = (number_in(OF_TEXTS, name)?, [0u8; 4096]);
        // SAFETY: it writes only within the buffer.
        let len = answer(|| unsafe { libc::confstr(name, buffer.as_mut_ptr().cast(), buffer.len()) } as c_long - 1)?;
        buffer.get(..len as usize).map(text).transpose()
    }
    /// How many processes have been ready to run, on average over 1, 5 and 15 minutes.
    fn getloadavg() -> (f64, f64, f64) {
        let mut loads = [0.0; 3];
        // SAFETY: it writes so many numbers.
        checked(unsafe { libc::getloadavg(loads.as_mut_ptr(), 3) })?;
        Ok(loads.into())
    }
}

pub static RESOURCE: NativeModule = NativeModule {
    name: "resource",
    doc: "What this process has used, and may use.",
    functions: &[RESOURCE_FUNCTIONS],
    types: &[&USAGE],
    attributes: Some(|module| {
        module.define("error", exc::OS_ERROR.as_value())?;
        #[cfg(target_os = "linux")]
        define_constants!(module: RLIMIT_MSGQUEUE RLIMIT_NICE RLIMIT_RTPRIO RLIMIT_RTTIME RLIMIT_SIGPENDING RUSAGE_THREAD)?;
        define_constants!(module: RLIMIT_AS RLIMIT_CORE RLIMIT_CPU RLIMIT_DATA RLIMIT_FSIZE RLIMIT_MEMLOCK RLIMIT_NOFILE
            RLIMIT_NPROC RLIMIT_RSS RLIMIT_STACK RLIM_INFINITY RUSAGE_CHILDREN RUSAGE_SELF)
    }),
};

struct_sequence! {
    /// What a process has used.
    static USAGE = "resource.struct_rusage", MAKER,
        "ru_utime ru_stime ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap ru_inblock ru_oublock \
        ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw", [];
}

pub fn no_usage() -> libc::rusage {
    // SAFETY: it is all numbers.
    unsafe { std::mem::zeroed() }
}

pub fn seconds(time: libc::timeval) -> f64 {
    time.tv_sec as f64 + time.tv_usec as f64 / 1e6
}

pub fn usage(it: &libc::rusage) -> PyResult {
    let times = [it.ru_utime, it.ru_stime].map(|time| Value::from(seconds(time)));
    let counts = [
        it.ru_maxrss,
        it.ru_ixrss,
        it.ru_idrss,
        it.ru_isrss,
        it.ru_minflt,
        it.ru_majflt,
        it.ru_nswap,
        it.ru_inblock,
        it.ru_oublock,
        it.ru_msgsnd,
        it.ru_msgrcv,
        it.ru_nsignals,
        it.ru_nvcsw,
        it.ru_nivcsw,
    ];
    structure::make(&USAGE, &[&times[..], &counts.map(Value::from)].concat())
}

fn limits_of(resource: Small) -> PyResult<(i64, i64)> {
    let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it writes only the struct.
    checked(unsafe { libc::getrlimit(resource.0 as _, &mut limits) })
        .map_err(|_| error!(VALUE_ERROR, "invalid resource specified"))?;
    Ok((limits.rlim_cur as i64, limits.rlim_max as i64))
}

functions! { static RESOURCE_FUNCTIONS;
    /// What this process, its children that have ended, or this thread has used.
    fn getrusage(who: Small, /) -> Value {
        let mut used = no_usage();
        // SAFETY: it writes only the struct.
        checked(unsafe { libc::getrusage(who.0, &mut used) }).map_err(|_| error!(VALUE_ERROR, "invalid who parameter"))?;
        usage(&used)
    }
    /// The soft and the hard limit on a resource.
    fn getrlimit(resource: Small, /) -> (i64, i64) { limits_of(resource) }
    /// Set the soft and the hard limit on a resource.
    fn setrlimit(resource: Small, limits: &Value, /) {
        limits_of(resource)?;
        let [soft, hard] = &limits.to_buffer()?[..] else { raise!(VALUE_ERROR, "expected a tuple of 2 integers") };
        let limits = libc::rlimit { rlim_cur: soft.to_isize()? as _, rlim_max: hard.to_isize()? as _ };
        // SAFETY: it only reads the struct.
        match Errno::result(unsafe { libc::setrlimit(resource.0 as _, &limits) }) {
            Err(Errno::EINVAL) => raise!(VALUE_ERROR, "current limit exceeds maximum limit"),
            Err(Errno::EPERM) => raise!(VALUE_ERROR, "not allowed to raise maximum limit"),
            outcome => system(outcome).map(drop),
        }
    }
    /// The bytes in a page of memory.
    fn getpagesize() -> usize { Ok(rustix::param::page_size()) }
}
