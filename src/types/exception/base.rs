//! What every exception can do.

use super::{Exception, ExceptionData};
use crate::prelude::*;
use crate::types::class::shape;
use crate::types::list::ListData;

pub fn to_str(exception: &Exception) -> PyResult<Str> {
    let args = exception.args.get();
    match args.items() {
        [] => Ok("".into()),
        [message] => message.str(),
        _ => args.as_value().str(),
    }
}

pub fn repr(exception: &Exception) -> PyResult<Str> {
    let name = exception.ty().name();
    let args = exception.args.get();
    Ok(match args.items() {
        [message] => format!("{name}({})", message.repr()?).into(),
        _ => format!("{name}{}", args.as_value().repr()?).into(),
    })
}

/// The new value of `__context__` or `__cause__`.
fn link(which: &str, value: Option<&Value>) -> PyResult<Option<Exception>> {
    let Some(value) = value else { raise!(TYPE_ERROR, "__{which}__ may not be deleted") };
    if value.cast::<ExceptionData>().is_none() && !value.is_none() {
        raise!(TYPE_ERROR, "exception {which} must be None or derive from BaseException");
    }
    Ok(value.cast().cloned())
}

/// How to make a copy of an exception from `args`, with its attributes and those of its members that are `kept`.
pub fn reduce(exception: &Exception, args: Tuple, kept: &[&Str]) -> PyResult {
    let (class, state) = (exception.ty(), shape::dict_of(exception.as_value()).copy()?);
    for &name in kept {
        let member = exception.as_value().get_attr(name)?;
        (!member.is_none()).then(|| state.insert(name.into(), member)).transpose()?;
    }
    Ok(if state.is_empty() { (class, args).into() } else { (class, args, state).into() })
}

pub fn set_traceback(exception: &Exception, traceback: &Value) -> PyResult<()> {
    if !traceback.is_none() && !traceback.is_a(&crate::upcalls::TRACEBACK) {
        raise!(TYPE_ERROR, "__traceback__ must be a traceback or None");
    }
    exception.traceback.set(traceback.clone());
    Ok(())
}

methods! { pub static METHODS;
    /// Make an exception that holds the arguments.
    fn __new__(class: &Type, *args, **_keywords) -> Exception { Ok(Exception::new(class, Tuple::from_slice(args)?)) }

    /// Hold the arguments.
    #[intrinsic(InitException)]
    fn __init__(exception: &Exception, *args, **keywords) {
        if !keywords.is_empty() {
            raise!(TYPE_ERROR, "{}() takes no keyword arguments", exception.ty().name());
        }
        let held = exception.args.get();
        if held.len() != args.len() || held.items().iter().zip(args).any(|(held, given)| !held.is(given)) {
            exception.args.set(Tuple::from_slice(args)?);
        }
        Ok(())
    }

    /// Set the traceback, and return the exception.
    fn with_traceback(exception: &Exception, traceback: &Value, /) -> Exception {
        set_traceback(exception, traceback).map(|()| exception.clone())
    }

    /// Add a line for tracebacks to show under the message.
    fn add_note(exception: &Value, note: &Str, /) {
        let Some(notes) = exception.try_get_attr(name!("__notes__"))? else {
            return exception.set_attr(name!("__notes__"), List::collect([note.to_value()])?);
        };
        let Some(notes) = notes.cast::<ListData>() else {
            raise!(TYPE_ERROR, "Cannot add note: __notes__ is not a list")
        };
        notes.push(note.to_value())
    }

    /// How to make a copy of the exception.
    fn __reduce__(exception: &Exception) -> Value { reduce(exception, exception.args.get(), &[]) }

    /// Set the attributes that a dict holds.
    fn __setstate__(exception: &Value, state: Option<&Dict>, /) {
        state.into_iter().flat_map(Dict::iter).try_for_each(|(name, value)| exception.set_attr(&name.str()?, value))
    }

    /// The arguments that the exception was made with.
    @getter fn args(exception: &Exception) -> Tuple { Ok(exception.args.get()) }
    @setter fn args(exception: &Exception, args?: &Value) {
        let Some(args) = args else { raise!(TYPE_ERROR, "args may not be deleted") };
        Tuple::from_iterable(args).map(|args| exception.args.set(args))
    }

    /// Where the exception has been, from the outermost frame inward.
    @getter fn __traceback__(exception: &Exception) -> Value { Ok(exception.traceback.get()) }
    @setter fn __traceback__(exception: &Exception, traceback?: &Value) {
        set_traceback(exception, traceback.ok_or_else(|| error!(TYPE_ERROR, "__traceback__ may not be deleted"))?)
    }

    /// The exception that was being handled when this one was raised.
    @getter fn __context__(exception: &Exception) -> Option<Exception> { Ok(exception.context.get()) }
    @setter fn __context__(exception: &Exception, context?: &Value) {
        link("context", context).map(|context| exception.context.set(context))
    }

    /// The exception after `from` in the `raise` statement.
    @getter fn __cause__(exception: &Exception) -> Option<Exception> { Ok(exception.cause.get()) }
    @setter fn __cause__(exception: &Exception, cause?: &Value) {
        exception.cause.set(link("cause", cause)?);
        exception.suppresses_context.set(true);
        Ok(())
    }

    /// Whether tracebacks leave the context out.
    @getter fn __suppress_context__(exception: &Exception) -> bool { Ok(exception.suppresses_context.get()) }
    @setter fn __suppress_context__(exception: &Exception, suppress?: &Value) {
        let suppress = suppress.and_then(Value::as_bool);
        exception
            .suppresses_context
            .set(suppress.ok_or_else(|| error!(TYPE_ERROR, "attribute value type must be bool"))?);
        Ok(())
    }
}
