//! `_posixsubprocess`: the fork and exec under `subprocess`.
#![allow(unsafe_code, reason = "between fork and exec, only bare system calls are safe")]

use std::convert::Infallible;
use std::ffi::{CString, c_char, c_int};
use std::io::{self, Write};
use std::ptr;

use nix::libc;

use super::environment::c_string;
use super::fork::{fork_with, split};
use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::checked;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "_posixsubprocess",
    doc: "Starts the children of `subprocess`.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: None,
};

/// Strings as `exec` takes them.
struct Strings {
    owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

fn strings(list: &Value) -> PyResult<Strings> {
    let owned = list.to_buffer()?.iter().map(c_string).collect::<PyResult<Vec<_>>>()?;
    Ok(Strings { pointers: owned.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect(), owned })
}

fn number(value: &Value) -> PyResult<c_int> {
    Ok(value.to_isize()? as c_int)
}

fn optional<T>(value: &Value, convert: impl FnOnce(&Value) -> PyResult<T>) -> PyResult<Option<T>> {
    (!value.is_none()).then(|| convert(value)).transpose()
}

fn numbers(list: &Value) -> PyResult<Vec<c_int>> {
    list.to_buffer()?.iter().map(number).collect()
}

/// All that the child needs, made beforehand so that it need not allocate. A number that is -1 is not to be used.
struct Plan {
    arguments: Strings,
    candidates: Strings,
    environment: Option<Strings>,
    folder: Option<CString>,
    standard_streams: [c_int; 3],
    parents_ends: [c_int; 4],
    error_pipe: c_int,
    /// In rising order.
    kept: Vec<c_int>,
    closes_others: bool,
    restores_signals: bool,
    starts_session: bool,
    process_group: c_int,
    group: Option<c_int>,
    groups: Option<Vec<c_int>>,
    user: Option<c_int>,
    umask: c_int,
    prepare: Option<Value>,
}

/// Close the descriptors from `first` up to `end`.
pub fn close_range(first: c_int, end: c_int) {
    // SAFETY: these take only numbers, and scripts own their descriptors.
    unsafe {
        #[cfg(target_os = "linux")]
        if first >= end || libc::syscall(libc::SYS_close_range, first, end - 1, 0) == 0 {
            return;
        }
        (first..end.min(libc::sysconf(libc::_SC_OPEN_MAX) as c_int)).for_each(|descriptor| _ = libc::close(descriptor));
    }
}

impl Plan {
    /// Become the program. `stage` is left as the word by which `subprocess` knows what failed.
    fn run(&self, stage: &mut &str) -> io::Result<Infallible> {
        // SAFETY: the calls take numbers, and strings and lists that the plan owns and has ended as C wants.
        unsafe {
            for &descriptor in self.kept.iter().filter(|&&kept| kept != self.error_pipe) {
                checked(libc::fcntl(descriptor, libc::F_SETFD, 0))?;
            }
            self.parents_ends.iter().filter(|&&end| end != -1).for_each(|&end| _ = libc::close(end));
            // One stream must not be overwritten by another before it has been copied.
            let mut sources = self.standard_streams;
            for (target, source) in (0..).zip(&mut sources).filter(|(target, source)| (0..*target).contains(*source)) {
                *source = checked(libc::fcntl(*source, libc::F_DUPFD_CLOEXEC, target.max(3)))?;
            }
            for (target, source) in (0..).zip(sources).filter(|&(_, source)| source != -1) {
                checked(if source == target {
                    libc::fcntl(target, libc::F_SETFD, 0)
                } else {
                    libc::dup2(source, target)
                })?;
            }
            *stage = "noexec:chdir";
            self.folder.as_ref().map(|folder| checked(libc::chdir(folder.as_ptr()))).transpose()?;
            *stage = "noexec";
            (self.umask >= 0).then(|| libc::umask(self.umask as _));
            self.restores_signals
                .then(|| [libc::SIGPIPE, libc::SIGXFSZ].map(|signal| libc::signal(signal, libc::SIG_DFL)));
            self.starts_session.then(|| checked(libc::setsid())).transpose()?;
            (self.process_group >= 0).then(|| checked(libc::setpgid(0, self.process_group))).transpose()?;
            self.groups
                .as_ref()
                .map(|all| checked(libc::setgroups(all.len() as _, all.as_ptr().cast())))
                .transpose()?;
            self.group.map(|group| checked(libc::setregid(group as _, group as _))).transpose()?;
            self.user.map(|user| checked(libc::setreuid(user as _, user as _))).transpose()?;
            if self.prepare.as_ref().is_some_and(|prepare| prepare.call(&[]).is_err()) {
                *stage = "Exception occurred in preexec_fn.";
                return Err(io::ErrorKind::Other.into());
            }
            if self.closes_others {
                self.kept.iter().chain(&[c_int::MAX]).filter(|&&kept| kept >= 3).fold(3, |first, &kept| {
                    close_range(first, kept);
                    kept.saturating_add(1)
                });
            }
            *stage = "";
            let mut failure = io::Error::from_raw_os_error(libc::ENOENT);
            for program in &self.candidates.owned {
                match &self.environment {
                    Some(all) => {
                        libc::execve(program.as_ptr(), self.arguments.pointers.as_ptr(), all.pointers.as_ptr())
                    }
                    None => libc::execv(program.as_ptr(), self.arguments.pointers.as_ptr()),
                };
                if matches!(failure.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR)) {
                    failure = io::Error::last_os_error();
                }
            }
            Err(failure)
        }
    }

    fn start(&self) -> PyResult<c_int> {
        pay_owed_flush()?;
        // The child makes only system calls, unless the script has asked for `preexec_fn`.
        if let child @ 1.. = if self.prepare.is_some() { fork_with(split)? } else { split()? } {
            return Ok(child);
        }
        let mut stage = "noexec";
        let Err(error) = self.run(&mut stage);
        let mut report = io::Cursor::new([0; 64]);
        let class = if error.raw_os_error().is_some() { "OSError" } else { "SubprocessError" };
        _ = write!(report, "{class}:{:x}:{stage}", error.raw_os_error().unwrap_or(0));
        // SAFETY: it reads only what has been written.
        unsafe {
            libc::write(self.error_pipe, report.get_ref().as_ptr().cast(), report.position() as usize);
            libc::_exit(255)
        }
    }
}

functions! { static FUNCTIONS;
    /// Start a program, and give its process's number. The child reports a failure through the error pipe.
    fn fork_exec(*arguments) -> i32 {
        let [
            arguments, candidates, closes_others, kept, folder, environment, stdin, to_stdin, from_stdout, stdout,
            from_stderr, stderr, from_errors, error_pipe, restores_signals, starts_session, process_group, group, groups,
            user, umask, prepare,
        ] = arguments else {
            raise!(TYPE_ERROR, "fork_exec expected 22 arguments, got {}", arguments.len())
        };
        let plan = Plan {
            arguments: strings(arguments)?,
            candidates: strings(candidates)?,
            environment: optional(environment, strings)?,
            folder: optional(folder, c_string)?,
            standard_streams: [number(stdin)?, number(stdout)?, number(stderr)?],
            parents_ends: [number(to_stdin)?, number(from_stdout)?, number(from_stderr)?, number(from_errors)?],
            error_pipe: number(error_pipe)?,
            kept: numbers(kept)?,
            closes_others: closes_others.is_true()?,
            restores_signals: restores_signals.is_true()?,
            starts_session: starts_session.is_true()?,
            process_group: number(process_group)?,
            group: optional(group, number)?,
            groups: optional(groups, numbers)?,
            user: optional(user, number)?,
            umask: number(umask)?,
            prepare: optional(prepare, Value::itself)?,
        };
        plan.start()
    }
}
