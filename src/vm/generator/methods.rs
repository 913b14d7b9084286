//! The methods and attributes of a generator, and those that its kin share.
#![deny(unsafe_code)]

use super::{Generator, State};
use crate::prelude::*;
use crate::types::exception::Exception;
use crate::types::function::assigned;
use crate::vm::Frame;
use crate::vm::traceback::TRACEBACK;

/// The exception that the arguments of `throw` stand for.
pub(super) fn thrown(method: &str, exception: &Value, rest: [Option<&Value>; 2]) -> PyResult<Error> {
    if rest[0].is_some() {
        let advice = "is deprecated, use the single-arg signature instead.";
        crate::vm::warn(&exc::DEPRECATION_WARNING, &format!("the (type, exc, tb) signature of {method}() {advice}"))?;
    }
    let [value, traceback] = rest.map(|part| part.filter(|part| !part.is_none()));
    let is_instance = exception.is_a(&exc::BASE_EXCEPTION);
    let made = match value {
        Some(_) if is_instance => raise!(TYPE_ERROR, "instance exception may not have a separate value"),
        Some(value) if exception.cast().is_some_and(|class| value.is_a(class)) => Ok(value.cast().cloned()),
        Some(value) => Exception::instantiate(
            exception,
            value.cast().map_or(std::slice::from_ref(value), |args: &Tuple| args.items()),
        ),
        None => Exception::instantiate(exception, &[]),
    };
    // If making the exception fails, that failure is what the generator gets.
    let Some(made) = made.unwrap_or_else(|failure| Some(failure.0)) else {
        raise!(
            TYPE_ERROR,
            "exceptions must be classes or instances deriving from BaseException, not {}",
            exception.type_name()
        )
    };
    if let Some(traceback) = traceback {
        if !traceback.is_a(&TRACEBACK) {
            raise!(TYPE_ERROR, "throw() third argument must be a traceback object");
        }
        made.traceback.set(traceback.clone());
    }
    Ok(Error(made))
}

impl Generator {
    pub(super) fn is_running(&self) -> bool {
        self.state.get() == State::Running
    }

    pub(super) fn is_suspended(&self) -> bool {
        matches!(self.state.get(), State::Suspended | State::SuspendedHandling)
    }

    pub(super) fn frame_object(&self) -> Value {
        self.frame().map(Frame::object).into()
    }

    pub(super) fn code(&self) -> Value {
        self.function.routine.get().code.to_value()
    }
}

methods! { pub static COMMON;
    @getter fn __name__(generator: &Generator) -> Str { Ok(generator.name()) }
    @setter fn __name__(generator: &Generator, name?: &Value) {
        assigned("__name__", "string", name).map(|name| generator.details().name.set(Some(name)))
    }
    @getter fn __qualname__(generator: &Generator) -> Str { Ok(generator.qualname()) }
    @setter fn __qualname__(generator: &Generator, name?: &Value) {
        assigned("__qualname__", "string", name).map(|name| generator.details().qualname.set(Some(name)))
    }
}

methods! { pub static DRIVING;
    /// Resume with `value` as the result of the `yield`, and return the next item.
    fn send(generator: &Generator, value: Value, /) -> Value {
        generator.check_sent(&value)?;
        generator.send(value)?.into_item()
    }
    /// Raise an exception at the `yield`, and return the next item.
    fn throw(generator: &Generator, exception: &Value, value?: &Value, traceback?: &Value, /) -> Value {
        generator.throw(thrown("throw", exception, [value, traceback])?)?.into_item()
    }
    /// Raise `GeneratorExit` at the `yield`, so that it cleans up and ends.
    fn close(generator: &Generator) -> Value { generator.close() }
}

methods! { pub static ATTRIBUTES;
    @getter fn gi_running(generator: &Generator) -> bool { Ok(generator.is_running()) }
    @getter fn gi_suspended(generator: &Generator) -> bool { Ok(generator.is_suspended()) }
    @getter fn gi_frame(generator: &Generator) -> Value { Ok(generator.frame_object()) }
    @getter fn gi_code(generator: &Generator) -> Value { Ok(generator.code()) }
    /// The iterator that it is suspended in a `yield from` of, or `None`.
    @getter fn gi_yieldfrom(generator: &Generator) -> Option<Value> { Ok(generator.delegate()) }
}
