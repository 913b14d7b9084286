//! The kinds of argument that system calls take, and the calls that take nothing but numbers.

use crate::prelude::*;

/// A C `int`.
#[derive(Clone, Copy)]
pub struct Small(pub i32);

/// A descriptor, or a file that has one.
#[derive(Clone, Copy)]
pub struct File(pub i32);

/// The number of a user or a group. -1 is all ones, which the calls take to mean "as it is".
#[derive(Clone, Copy)]
pub struct Id(pub u32);

pub fn c_int(number: isize) -> PyResult<i32> {
    number.try_into().map_err(|_| error!(OVERFLOW_ERROR, "Python int too large to convert to C int"))
}

impl FromArg<'_> for Small {
    fn from_arg(value: &Value) -> PyResult<Option<Small>> {
        Ok(Some(Small(c_int(value.to_isize()?)?)))
    }
}

impl FromArg<'_> for File {
    fn from_arg(value: &Value) -> PyResult<Option<File>> {
        if value.as_bool().is_some() {
            crate::vm::warn(&exc::RUNTIME_WARNING, "bool is used as a file descriptor")?;
        }
        let number = match Int::of(value) {
            Some(_) => value.clone(),
            None => match value.try_get_attr(name!("fileno"))? {
                Some(fileno) => fileno.call(&[])?,
                None => raise!(TYPE_ERROR, "argument must be an int, or have a fileno() method."),
            },
        };
        match c_int(number.to_isize()?)? {
            number @ 0.. => Ok(Some(File(number))),
            number => raise!(VALUE_ERROR, "file descriptor cannot be a negative integer ({number})"),
        }
    }
}

impl FromArg<'_> for Id {
    fn from_arg(value: &Value) -> PyResult<Option<Id>> {
        match value.to_isize()? as i64 {
            id @ -1..0xFFFF_FFFF => Ok(Some(Id(id as u32))),
            _ => raise!(OVERFLOW_ERROR, "uid or gid is out of range"),
        }
    }
}

/// A value as it would be converted for a parameter of this type.
pub fn converted<'a, T: FromArg<'a>>(value: &'a Value) -> PyResult<T> {
    T::from_arg(value)?.ok_or_else(|| error!(TYPE_ERROR, "expected {}, not {}", T::expected(), value.type_name()))
}

/// Call a function of the C library whose parameters are all numbers, and which fails with -1, as `blocking` does.
macro_rules! numeric_call {
    ($function:ident($($argument:expr),*)) => {{
        #[allow(unsafe_code)]
        // SAFETY: it takes only numbers, which the kernel checks. Scripts own their descriptors.
        let call = || $crate::stdlib::io::syscall::checked(unsafe { nix::libc::$function($($argument as _),*) });
        $crate::stdlib::io::syscall::blocking(call).and_then(|outcome| Ok(outcome?))
    }};
}
pub(crate) use numeric_call;

/// The outcome of a call through `nix` or `rustix`.
pub fn system<T>(outcome: Result<T, impl Into<std::io::Error>>) -> PyResult<T> {
    outcome.map_err(|error| error.into().into())
}

/// The outcome of a call that gives the number of its error, or zero.
pub fn failing_with(number: i32) -> PyResult<()> {
    if number == 0 { Ok(()) } else { Err(std::io::Error::from_raw_os_error(number).into()) }
}
