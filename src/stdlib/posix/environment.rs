//! The process's environment variables, and the shell that inherits them.
#![allow(unsafe_code, reason = "the C library owns the environment")]

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::{env, io};

use nix::libc;

use super::Path;
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::vm::threads::unlocked;

pub fn c_string(text: &Value) -> PyResult<CString> {
    CString::new(Path::unchecked(text)?.native.into_vec()).map_err(|_| error!(VALUE_ERROR, "embedded null byte"))
}

/// The variables as they are now.
pub fn snapshot() -> PyResult<Dict> {
    let variables = Dict::new();
    for (name, value) in env::vars_os() {
        variables.get_or_insert(Bytes::new(name.as_bytes())?.as_value(), Bytes::new(value.as_bytes())?.as_value())?;
    }
    Ok(variables)
}

fn change(name: &CString, value: Option<CString>) -> PyResult<()> {
    if name.is_empty() || name.as_bytes().contains(&b'=') {
        return Err(io::Error::from_raw_os_error(libc::EINVAL).into());
    }
    let name = OsStr::from_bytes(name.as_bytes());
    // SAFETY: Rust's own readers take a lock, and other threads of Python wait for theirs. As with CPython, a
    // program must not change a variable while another thread is in `getenv`, as one that looks up a host may be.
    unsafe {
        match value {
            Some(value) => env::set_var(name, OsStr::from_bytes(value.as_bytes())),
            None => env::remove_var(name),
        }
    }
    Ok(())
}

functions! { pub static FUNCTIONS;
    /// Set a variable for this program and those that it starts, without changing `environ`.
    fn putenv(name: &Value, value: &Value, /) {
        let name = c_string(name)?;
        if name.as_bytes().contains(&b'=') {
            raise!(VALUE_ERROR, "illegal environment variable name");
        }
        change(&name, Some(c_string(value)?))
    }

    /// The variables as they are now.
    fn _create_environ() -> Dict { snapshot() }

    /// Undo `putenv`.
    fn unsetenv(name: &Value, /) { change(&c_string(name)?, None) }

    /// Run a shell command, and give its wait status. Meanwhile Ctrl-C is for the command alone.
    fn system(command: &Value) -> i32 {
        let command = c_string(command)?;
        crate::stdlib::io::pay_owed_flush()?;
        // SAFETY: it only reads the C string.
        Ok(unlocked(|| unsafe { libc::system(command.as_ptr()) }))
    }
}
