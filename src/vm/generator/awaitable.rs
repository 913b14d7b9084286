//! What can be awaited, and the iterator that `YieldFrom` drives for each such thing.
#![deny(unsafe_code)]

use super::asynchronous::{Step, StepData};
use super::{ASYNC_GENERATOR, COROUTINE, Generator, GeneratorData, Resumed};
use crate::compile::{Awaited, code_flag};
use crate::prelude::*;

/// A coroutine as an iterator.
pub struct WrapperData(Generator);

/// What `anext` gives when it has a default.
pub struct DefaultingData {
    awaitable: Value,
    default: Value,
    /// What is driven for it, once it has started.
    driver: Field<Option<Value>>,
}

type Wrapper = Ref<WrapperData>;
type Defaulting = Ref<DefaultingData>;

payload!(WrapperData, WRAPPER, trace: 0);
payload!(DefaultingData, DEFAULTING, trace: awaitable, default, driver);

py_type! {
    /// An iterator that runs a coroutine.
    static WRAPPER: WrapperData = "coroutine_wrapper" {
        methods: [WRAPPER_METHODS],
        slots: { iter: Value::itself, next: |this: &Wrapper| this.0.next() },
    }

    /// The next item of an asynchronous iterator or else a default, to be awaited.
    static DEFAULTING: DefaultingData = "anext_awaitable" {
        methods: [DEFAULTING_METHODS],
        slots: {
            iter: Value::itself,
            next: |this: &Defaulting| this.drive(|driver| send(driver, Value::NONE))?.into_next(),
        },
    }
}

pub(super) fn wrapper(coroutine: &Generator) -> Value {
    Ref::alloc(WrapperData(coroutine.clone())).into()
}

/// Whether it is a coroutine, or a generator that stands for one.
fn is_coroutine(value: &Value) -> bool {
    let is_marked = |frame: &Generator| frame.function.routine.get().compiled().has(code_flag::ITERABLE_COROUTINE);
    value.ty().is(&COROUTINE) || value.exact::<GeneratorData>().is_some_and(is_marked)
}

fn iterator_for(awaited: Value, origin: Awaited) -> PyResult {
    if is_coroutine(&awaited) {
        return Ok(awaited);
    }
    let Some(iterator) = awaited.call_special(name!("__await__"), &[])? else {
        let kind = awaited.type_name();
        if origin == Awaited::Expression {
            raise!(TYPE_ERROR, "'{kind}' object can't be awaited");
        }
        let method = origin.symbol();
        raise!(TYPE_ERROR, "'async with' received an object from {method} that does not implement __await__: {kind}")
    };
    if is_coroutine(&iterator) {
        raise!(TYPE_ERROR, "__await__() returned a coroutine");
    }
    if !iterator.is_iterator() {
        raise!(TYPE_ERROR, "__await__() returned non-iterator of type '{}'", iterator.type_name());
    }
    Ok(iterator)
}

/// What to drive in order to await a value.
pub fn driver(awaited: Value, origin: Awaited) -> PyResult {
    if awaited.ty().is(&COROUTINE) && awaited.cast().and_then(Generator::delegate).is_some() {
        raise!(RUNTIME_ERROR, "coroutine is being awaited already");
    }
    iterator_for(awaited, origin)
}

/// What to drive for the next item of an `async for`.
pub fn next_of(iterator: &Value) -> PyResult {
    if let Some(generator) = iterator.cast::<GeneratorData>().filter(|it| it.ty().is(&ASYNC_GENERATOR)) {
        return Step::sending(generator, Value::NONE);
    }
    let Some(next) = iterator.call_special(name!("__anext__"), &[])? else {
        raise!(TYPE_ERROR, "'async for' requires an iterator with __anext__ method, got {}", iterator.type_name())
    };
    iterator_for(next.clone(), Awaited::Expression).map_err(|cause| {
        error!(TYPE_ERROR, "'async for' received an invalid object from __anext__: {}", next.type_name())
            .caused_by(cause)
    })
}

/// Resume any iterator, as `yield from` does.
pub fn send(iterator: &Value, sent: Value) -> PyResult<Resumed> {
    if let Some(step) = iterator.cast::<StepData>() {
        return step.send(sent);
    }
    Resumed::from_outcome(match iterator.ty().slot(|slots| slots.next).filter(|_| sent.is_none()) {
        Some(next) => next(iterator),
        None => iterator.call_method(name!("send"), &[sent]).map(Some),
    })
}

impl Defaulting {
    fn driver(&self) -> PyResult {
        let driver = self.driver.get().map_or_else(|| iterator_for(self.awaitable.clone(), Awaited::Expression), Ok)?;
        self.driver.set(Some(driver.clone()));
        Ok(driver)
    }

    fn drive(&self, step: impl FnOnce(&Value) -> PyResult<Resumed>) -> PyResult<Resumed> {
        let default = |()| Resumed::Returned(self.default.clone());
        step(&self.driver()?).or_else(|error| error.unless(&exc::STOP_ASYNC_ITERATION).map(default))
    }

    fn forward(&self, method: &Str, arguments: &[Value]) -> PyResult {
        self.drive(|driver| driver.call_method(method, arguments).map(Resumed::Yielded))?.into_item()
    }
}

methods! { static WRAPPER_METHODS;
    /// Resume the coroutine with a value.
    fn send(this: &Wrapper, value: Value, /) -> Value { this.0.as_value().call_method(name!("send"), &[value]) }
    /// Raise an exception in the coroutine.
    fn throw(this: &Wrapper, *exception) -> Value { this.0.as_value().call_method(name!("throw"), exception) }
    /// Close the coroutine.
    fn close(this: &Wrapper) -> Value { this.0.close() }
}

methods! { static DEFAULTING_METHODS;
    /// Itself.
    fn __await__(this: &Value) -> Value { this.itself() }
    /// Resume with a value.
    fn send(this: &Defaulting, value: Value, /) -> Value { this.drive(|driver| send(driver, value))?.into_item() }
    /// Raise an exception in what is awaited.
    fn throw(this: &Defaulting, *exception) -> Value { this.forward(name!("throw"), exception) }
    /// Close what is awaited.
    fn close(this: &Defaulting) -> Value { this.forward(name!("close"), &[]) }
}

functions! { pub static BUILTINS;
    /// An asynchronous iterator over the object.
    fn aiter(async_iterable: &Value, /) -> Value {
        let Some(iterator) = async_iterable.call_special(name!("__aiter__"), &[])? else {
            raise!(TYPE_ERROR, "'{}' object is not an async iterable", async_iterable.type_name())
        };
        if iterator.ty().lookup(name!("__anext__")).is_none() {
            raise!(TYPE_ERROR, "aiter() returned not an async iterator of type '{}'", iterator.type_name());
        }
        Ok(iterator)
    }
    /// What to await for the next item of an asynchronous iterator, or for `default` if it has no more.
    fn anext(async_iterator: &Value, default?: Value, /) -> Value {
        let Some(awaitable) = async_iterator.call_special(name!("__anext__"), &[])? else {
            raise!(TYPE_ERROR, "'{}' object is not an async iterator", async_iterator.type_name())
        };
        let Some(default) = default else { return Ok(awaitable) };
        Ok(Ref::alloc(DefaultingData { awaitable, default, driver: Field::new(None) }).into())
    }
}
