//! `OSError`, and the subclass that each error number stands for.

use std::io::{self, ErrorKind};

use nix::libc;

use super::{Exception, base};
use crate::prelude::*;

fn class_for(kind: ErrorKind) -> &'static Type {
    match kind {
        ErrorKind::AlreadyExists => &exc::FILE_EXISTS_ERROR,
        ErrorKind::BrokenPipe => &exc::BROKEN_PIPE_ERROR,
        ErrorKind::ConnectionAborted => &exc::CONNECTION_ABORTED_ERROR,
        ErrorKind::ConnectionRefused => &exc::CONNECTION_REFUSED_ERROR,
        ErrorKind::ConnectionReset => &exc::CONNECTION_RESET_ERROR,
        ErrorKind::Interrupted => &exc::INTERRUPTED_ERROR,
        ErrorKind::IsADirectory => &exc::IS_A_DIRECTORY_ERROR,
        ErrorKind::NotADirectory => &exc::NOT_A_DIRECTORY_ERROR,
        ErrorKind::NotFound => &exc::FILE_NOT_FOUND_ERROR,
        ErrorKind::PermissionDenied => &exc::PERMISSION_ERROR,
        ErrorKind::TimedOut => &exc::TIMEOUT_ERROR,
        ErrorKind::WouldBlock => &exc::BLOCKING_IO_ERROR,
        _ => &exc::OS_ERROR,
    }
}

impl Error {
    /// The `OSError` for a failed operation on up to two paths.
    #[cold]
    pub fn os(error: io::Error, paths: &[&Value]) -> Error {
        let text = error.to_string();
        let Some(number) = error.raw_os_error() else {
            return match error.kind() {
                ErrorKind::OutOfMemory => Error::memory(),
                ErrorKind::InvalidInput => Error::new(&exc::VALUE_ERROR, text),
                kind => Error::new(class_for(kind), text),
            };
        };
        let mut args = vec![number.into(), text.split(" (os error").next().unwrap_or_default().into()];
        match *paths {
            [first, second] => args.extend([first.clone(), Value::NONE, second.clone()]),
            _ => args.extend(paths.first().copied().cloned()),
        }
        Error::with_args(&exc::OS_ERROR, &args)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::os(error, &[])
    }
}

pub fn to_str(exception: &Exception) -> PyResult<Str> {
    let [number, message, first, second] = std::array::from_fn(|index| exception.as_value().member(index));
    if first.is_none() && (number.is_none() || message.is_none()) {
        return base::to_str(exception);
    }
    let mut text = format!("[Errno {}] {}", number.str()?, message.str()?);
    for (separator, path) in [(": ", first), (" -> ", second)].into_iter().take_while(|(_, path)| !path.is_none()) {
        text += &format!("{separator}{}", path.repr()?);
    }
    Ok(text.into())
}

methods! { pub static METHODS;
    /// Make an `OSError`, or the subclass of it that the error number stands for.
    fn __new__(class: &Type, *args, **_keywords) -> Exception {
        let number = args.first().and_then(Int::of).and_then(|number| i32::try_from(number.to_i64()?).ok());
        let class = match number {
            Some(number) if class.is(&exc::OS_ERROR) && (2..=5).contains(&args.len()) => {
                match number {
                    libc::ECHILD => &exc::CHILD_PROCESS_ERROR,
                    libc::ESRCH => &exc::PROCESS_LOOKUP_ERROR,
                    libc::EALREADY | libc::EINPROGRESS => &exc::BLOCKING_IO_ERROR,
                    _ => class_for(io::Error::from_raw_os_error(number).kind()),
                }
            }
            _ => class,
        };
        Ok(Exception::new(class, Tuple::from_slice(args)?))
    }

    /// How to make a copy of the exception, with the paths that `args` leaves out.
    fn __reduce__(exception: &Exception) -> Value {
        let mut args = exception.args.get().items().to_vec();
        let [first, second] = [2, 3].map(|index| exception.as_value().member(index));
        if args.len() == 2 && !first.is_none() {
            args.push(first);
            args.extend((!second.is_none()).then_some([Value::NONE, second]).into_iter().flatten());
        }
        base::reduce(exception, Tuple::collect(args)?, &[])
    }

    /// Hold an error number, its message, and the paths that it is about.
    fn __init__(exception: &Exception, *args) {
        let mut held = args;
        if (2..=5).contains(&args.len()) {
            let written = args.get(2).filter(|count| exception.ty().is(&exc::BLOCKING_IO_ERROR) && count.has_index());
            written.map(|count| exception.as_value().set_attr(name!("characters_written"), count)).transpose()?;
            let args = if written.is_some() { &args[..2] } else { args };
            for (member, argument) in [0, 1, 2, 4].into_iter().enumerate() {
                exception.as_value().set_member(member, args.get(argument));
            }
            if args.get(2).is_some_and(|path| !path.is_none()) {
                held = &args[..2];
            }
        }
        Tuple::from_slice(held).map(|args| exception.args.set(args))
    }
}
