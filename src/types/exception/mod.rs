//! Exceptions, and `Error`: one on its way up the Rust stack.

mod base;
pub mod group;
pub mod hierarchy;
mod kinds;
mod os;

use std::cell::{Cell, RefCell};
use std::fmt;

pub use kinds::{attribute_error, import_error, name_error};

use crate::prelude::*;
use crate::types::text::Builder;

pub type PyResult<T = Value> = Result<T, Error>;

pub struct ExceptionData {
    pub args: Field<Tuple>,
    /// A traceback object, or `None`.
    pub traceback: Field<Value>,
    pub context: Field<Option<Exception>>,
    pub cause: Field<Option<Exception>>,
    pub suppresses_context: Cell<bool>,
}

pub type Exception = Ref<ExceptionData>;

payload!(ExceptionData, exc::BASE_EXCEPTION, trace: args, traceback, context, cause);

/// The exceptions that `except` and `finally` blocks are handling, the innermost last.
pub static HANDLED: PerThread<RefCell<Vec<Exception>>> = PerThread::new(RefCell::new(Vec::new()));

pub fn being_handled() -> Option<Exception> {
    HANDLED.borrow().last().cloned()
}

impl Exception {
    pub fn new(class: &Type, args: Tuple) -> Exception {
        let (traceback, context, cause, suppresses_context) = Default::default();
        Ref::alloc_as(class, ExceptionData { args: Field::new(args), traceback, context, cause, suppresses_context })
    }

    /// What `raise value` raises: the value, or an instance of it if it is a class. `None` if it is neither.
    pub fn instantiate(value: &Value, args: &[Value]) -> PyResult<Option<Exception>> {
        if !value.cast().is_some_and(|class: &Type| class.is_subtype(&exc::BASE_EXCEPTION)) {
            return Ok(value.cast().cloned());
        }
        match value.call(args)?.downcast() {
            Ok(exception) => Ok(Some(exception)),
            Err(other) => raise!(
                TYPE_ERROR,
                "calling {} should have returned an instance of BaseException, not {}",
                value.repr()?,
                other.ty().as_value().repr()?
            ),
        }
    }

    /// Make `context` the exception that this one interrupted, cutting any cycle that would make.
    pub fn follow(&self, context: Exception) {
        if context.is(self) {
            return;
        }
        // An exception that nothing else refers to is in no chain. The slow pointer ends the walk
        // on a cycle that a script made by hand.
        let mut link = context.clone();
        let mut slow = context.clone();
        let mut steps = 0usize;
        while let Some(next) = link.context.get().filter(|next| !self.header().is_unique() && !next.is(&slow)) {
            if next.is(self) {
                link.context.set(None);
                break;
            }
            link = next;
            steps += 1;
            if steps.is_multiple_of(2) {
                slow = slow.context.get().unwrap_or(slow);
            }
        }
        self.context.set(Some(context));
    }
}

/// A raised exception. It is one word, so a `PyResult` comes back in registers.
#[derive(Clone)]
pub struct Error(pub Exception);

impl Error {
    /// Raise an exception, whose context becomes the one being handled.
    pub fn raised(exception: Exception) -> Error {
        if let Some(context) = being_handled() {
            exception.follow(context);
        }
        Error(exception)
    }

    /// An exception of a built-in class with one argument, usually its message.
    #[inline]
    pub fn new(class: &Type, argument: impl Into<Value>) -> Error {
        Error::with_args(class, &[argument.into()])
    }

    #[cold]
    pub fn bare(class: &Type) -> Error {
        Error::with_args(class, &[])
    }

    #[cold]
    pub fn with_args(class: &Type, args: &[Value]) -> Error {
        let made = if class.is_heap() || class.member_count() > 0 {
            Exception::instantiate(class.as_value(), args).map(|made| made.expect("an exception class"))
        } else {
            Tuple::from_slice(args).map(|args| Exception::new(class, args))
        };
        made.map_or_else(|error| error, Error::raised)
    }

    #[cold]
    pub fn formatted(class: &Type, message: fmt::Arguments) -> Error {
        /// A message may quote a script's text, which can be of any size.
        struct Fallible(Builder);
        impl fmt::Write for Fallible {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.push(text).map_err(|_| fmt::Error)
            }
        }
        let mut text = Fallible(Builder::new());
        let text = fmt::write(&mut text, message).map_err(|_| Error::memory()).and_then(|()| text.0.finish::<Str>());
        text.map_or_else(|error| error, |text| Error::new(class, text))
    }

    #[cold]
    pub fn memory() -> Error {
        let error = Error::raised(Exception::new(&exc::MEMORY_ERROR, Tuple::empty()));
        // This reports what was drawn from the reserve, so the handler is not struck by a second error.
        crate::object::reserve::take_exhaustion();
        error
    }

    #[cold]
    pub fn key(key: &Value) -> Error {
        Error::new(&exc::KEY_ERROR, key)
    }

    pub fn value(&self) -> &Value {
        self.0.as_value()
    }

    pub fn is(&self, class: &Type) -> bool {
        self.0.ty().is_subtype(class)
    }

    /// Swallow the error if it is of `class`.
    pub fn unless(self, class: &Type) -> PyResult<()> {
        if self.is(class) { Ok(()) } else { Err(self) }
    }

    /// `StopIteration` as "no more items"; any other error goes on.
    #[cold]
    pub fn end_of_iteration(self) -> PyResult<Option<Value>> {
        self.unless(&exc::STOP_ITERATION).map(|()| None)
    }

    /// As `raise self from cause` does.
    pub fn caused_by(self, cause: Error) -> Error {
        self.0.context.set(Some(cause.0.clone()));
        self.0.cause.set(Some(cause.0));
        self.0.suppresses_context.set(true);
        self
    }

    /// Add a line for the traceback to show under the message.
    pub fn with_note(self, note: impl Into<Value>) -> Error {
        self.value().call_method(name!("add_note"), &[note.into()]).err().unwrap_or(self)
    }

    /// The error for an absent attribute, with ASCII before and after the name of `class`. Scripts often catch it
    /// unread, so it is made in the fewest steps.
    pub fn no_attribute([before, after]: [&str; 2], class: &Type, object: &Value, name: &Str) -> Error {
        let class = class.shown_name();
        let parts = [before.as_bytes(), class.as_bytes(), after.as_bytes(), name.as_bytes(), b"'"];
        let message = Str::from_parts(&parts, before.len() + class.len() + after.len() + name.len() + 1);
        message.map_or_else(
            |error| error,
            |message| {
                let error = Error::raised(Exception::new(&exc::ATTRIBUTE_ERROR, Tuple::from([message.into()])));
                error.value().set_member(attribute_error::NAME, name);
                error.value().set_member(attribute_error::OBJECT, object);
                error
            },
        )
    }

    /// Record what an `AttributeError` is about, for suggestions, unless it says already.
    pub fn about_attribute(self, object: &Value, name: &Str) -> Error {
        let is_unset = |member| self.value().member(member).is_none();
        if self.is(&exc::ATTRIBUTE_ERROR) && is_unset(attribute_error::NAME) && is_unset(attribute_error::OBJECT) {
            self.value().set_member(attribute_error::NAME, name);
            self.value().set_member(attribute_error::OBJECT, object);
        }
        self
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.value().type_name(), self.value().str().map_err(|_| fmt::Error)?)
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Error {
        Error::memory()
    }
}

impl From<allocator_api2::collections::TryReserveError> for Error {
    fn from(_: allocator_api2::collections::TryReserveError) -> Error {
        Error::memory()
    }
}

/// An `Error` of a built-in class with a formatted message: `error!(TYPE_ERROR, "not {name}")`.
macro_rules! error {
    ($class:ident, $($message:tt)*) => {
        $crate::types::exception::Error::formatted(
            &$crate::types::exception::hierarchy::$class,
            format_args!($($message)*),
        )
    };
}

/// Return such an error.
macro_rules! raise {
    ($($error:tt)*) => { return Err($crate::types::exception::error!($($error)*)) };
}

pub(crate) use {error, raise};
