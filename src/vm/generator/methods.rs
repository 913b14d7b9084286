//! The methods and attributes of a generator.
#![deny(unsafe_code)]

use super::{Generator, State};
use crate::prelude::*;
use crate::types::exception::Exception;
use crate::types::function::assigned;
use crate::vm::Frame;
use crate::vm::traceback::TRACEBACK;

/// The exception that the arguments of `throw` stand for.
fn thrown(exception: &Value, value: Option<&Value>, traceback: Option<&Value>) -> PyResult<Error> {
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

methods! { pub static METHODS;
    /// Resume with `value` as the result of the `yield`, and return the next item.
    fn send(generator: &Generator, value: Value, /) -> Value {
        generator.check_sent(&value)?;
        generator.send(value)?.into_item()
    }
    /// Raise an exception at the `yield`, and return the next item.
    fn throw(
        generator: &Generator, exception: &Value, value: Option<&Value> = None, traceback: Option<&Value> = None, /
    ) -> Value {
        generator.throw(thrown(exception, value, traceback)?)?.into_item()
    }
    /// Raise `GeneratorExit` at the `yield`, so that the generator cleans up and ends.
    fn close(generator: &Generator) -> Value { generator.close() }

    @getter fn gi_running(generator: &Generator) -> bool { Ok(generator.state.get() == State::Running) }
    @getter fn gi_suspended(generator: &Generator) -> bool {
        Ok(matches!(generator.state.get(), State::Suspended | State::SuspendedHandling))
    }
    @getter fn gi_frame(generator: &Generator) -> Value { Ok(generator.frame().map(Frame::object).into()) }
    @getter fn gi_code(generator: &Generator) -> Value { Ok(generator.function.routine.get().code.to_value()) }
    /// The iterator that it is suspended in a `yield from` of, or `None`.
    @getter fn gi_yieldfrom(generator: &Generator) -> Option<Value> { Ok(generator.delegate()) }
    @getter fn __name__(generator: &Generator) -> Str {
        Ok(generator.name.get().unwrap_or_else(|| generator.function.name()))
    }
    @setter fn __name__(generator: &Generator, name?: &Value) {
        assigned("__name__", "string", name).map(|name| generator.name.set(Some(name)))
    }
    @getter fn __qualname__(generator: &Generator) -> Str { Ok(generator.qualname()) }
    @setter fn __qualname__(generator: &Generator, name?: &Value) {
        assigned("__qualname__", "string", name).map(|name| generator.qualname.set(Some(name)))
    }
}
