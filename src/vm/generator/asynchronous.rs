//! Asynchronous generators, and the steps that are awaited to run them.
//!
//! The frame stops both for its own `yield` and for what it awaits. Where it has stopped tells the two apart.
#![deny(unsafe_code)]

use std::cell::Cell;

use super::methods::{self, thrown};
use super::{Generator, GeneratorData, Resumed, State};
use crate::object::Mark;
use crate::prelude::*;

/// What an event loop wants called when a generator is first stepped, and when one is dropped halfway.
pub static HOOKS: PerThread<[Field<Value>; 2]> = PerThread::new([Field::new(Value::NONE), Field::new(Value::NONE)]);

#[derive(Default)]
pub(super) struct Status {
    /// The second hook, as it was at the first step. `None` until then.
    finalizer: Field<Option<Value>>,
    /// A step has started and not ended.
    is_stepping: Cell<bool>,
    is_closed: Cell<bool>,
    /// It has been given to the finalizer, whose business it is to close it.
    is_handed_over: Cell<bool>,
}

trace_fields!(Status: finalizer);

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Send,
    Throw,
    Close,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    New,
    Started,
    Over,
}

pub struct StepData {
    generator: Generator,
    method: Method,
    /// What is to be sent or thrown.
    argument: Value,
    progress: Cell<Progress>,
}

pub(super) type Step = Ref<StepData>;

payload!(StepData, SEND_STEP, trace: generator, argument);

py_type! {
    /// An asynchronous iterator that runs an `async def` up to each `yield`.
    pub static ASYNC_GENERATOR: GeneratorData = "async_generator" {
        flags: GENERIC,
        methods: [methods::COMMON, METHODS],
        slots: { finalize: finalize, repr: Generator::repr },
    }

    /// What to await for an asynchronous generator's next item.
    static SEND_STEP: StepData = "async_generator_asend" {
        methods: [STEP_METHODS],
        slots: { iter: Value::itself, next: Step::next, finalize: Step::finalize },
    }

    /// What to await to raise an exception in an asynchronous generator.
    static THROW_STEP: StepData = "async_generator_athrow" {
        methods: [STEP_METHODS],
        slots: { iter: Value::itself, next: Step::next, finalize: Step::finalize },
    }
}

impl Generator {
    fn status(&self) -> &Status {
        &self.details().asynchronous
    }
}

fn finalize(generator: &Generator) -> PyResult<()> {
    let status = generator.status();
    match status.finalizer.get().filter(|hook| !hook.is_none() && !status.is_closed.get()) {
        _ if status.is_handed_over.get() => {
            generator.abandon();
            Ok(())
        }
        Some(hook) if generator.state.get() != State::Finished => {
            status.is_handed_over.set(true);
            // The hook may only drop it again, and the frame must still be finished then.
            generator.header().mark(Mark::Finalized, false);
            hook.call_on(generator.as_value()).map(drop)
        }
        _ => generator.finalize(),
    }
}

impl Step {
    fn make(generator: &Generator, method: Method, argument: Value) -> PyResult {
        if generator.status().finalizer.get().is_none() {
            let [first_step, finalizer] = HOOKS.each_ref().map(Field::get);
            generator.status().finalizer.set(Some(finalizer));
            if !first_step.is_none() {
                first_step.call_on(generator.as_value())?;
            }
        }
        let step = StepData { generator: generator.clone(), method, argument, progress: Cell::new(Progress::New) };
        Ok(Ref::alloc_as(if method == Method::Send { &SEND_STEP } else { &THROW_STEP }, step).into())
    }

    pub(super) fn sending(generator: &Generator, sent: Value) -> PyResult {
        Step::make(generator, Method::Send, sent)
    }

    fn method_name(&self) -> &'static str {
        ["asend", "athrow", "aclose"][self.method as usize]
    }

    fn finalize(&self) -> PyResult<()> {
        let (method, generator) = (self.method_name(), self.generator.qualname());
        crate::vm::warn(
            &exc::RUNTIME_WARNING,
            &format!("coroutine method '{method}' of '{generator}' was never awaited"),
        )
    }

    /// Make sure that the step may run, and say whether it is only starting.
    fn begin(&self) -> PyResult<bool> {
        self.header().mark(Mark::Finalized, true);
        match self.progress.get() {
            Progress::Started => Ok(false),
            Progress::Over => {
                let methods = if self.method == Method::Send { "__anext__()/asend()" } else { "aclose()/athrow()" };
                raise!(RUNTIME_ERROR, "cannot reuse already awaited {methods}")
            }
            Progress::New if self.generator.status().is_stepping.replace(true) => {
                self.progress.set(Progress::Over);
                let method = if self.method == Method::Send { "anext" } else { self.method_name() };
                raise!(RUNTIME_ERROR, "{method}(): asynchronous generator is already running")
            }
            Progress::New => {
                self.progress.set(Progress::Started);
                Ok(true)
            }
        }
    }

    /// What it means for the step that the generator has come back so.
    fn conclude(&self, outcome: PyResult<Resumed>) -> PyResult<Resumed> {
        let status = self.generator.status();
        if matches!(outcome, Ok(Resumed::Yielded(_))) && self.generator.delegate().is_some() {
            return outcome;
        }
        self.progress.set(Progress::Over);
        status.is_stepping.set(false);
        let ending = match outcome {
            Ok(Resumed::Yielded(_)) if self.method == Method::Close => {
                raise!(RUNTIME_ERROR, "async generator ignored GeneratorExit")
            }
            Ok(Resumed::Yielded(item)) => return Ok(Resumed::Returned(item)),
            Ok(Resumed::Returned(_)) => Error::bare(&exc::STOP_ASYNC_ITERATION),
            Err(error) if error.is(&exc::STOP_ASYNC_ITERATION) || error.is(&exc::GENERATOR_EXIT) => error,
            Err(error) => return Err(error),
        };
        status.is_closed.set(true);
        if self.method == Method::Close { Ok(Resumed::Returned(Value::NONE)) } else { Err(ending) }
    }

    pub(super) fn send(&self, sent: Value) -> PyResult<Resumed> {
        let generator = &self.generator;
        let resume = |sent| generator.check_sent(&sent).and_then(|()| generator.send(sent));
        let is_new = self.begin()?;
        if self.method != Method::Send && generator.state.get() == State::Finished {
            return self.conclude(Ok(Resumed::Returned(Value::NONE))).or(Ok(Resumed::Returned(Value::NONE)));
        }
        self.conclude(match self.method {
            _ if !is_new => resume(sent),
            Method::Send => resume(if sent.is_none() { self.argument.clone() } else { sent }),
            _ if generator.status().is_closed.get() => {
                self.progress.set(Progress::Over);
                generator.status().is_stepping.set(false);
                return Err(Error::bare(&exc::STOP_ASYNC_ITERATION));
            }
            _ if !sent.is_none() => {
                self.progress.set(Progress::New);
                generator.status().is_stepping.set(false);
                raise!(RUNTIME_ERROR, "can't send non-None value to a just-started coroutine")
            }
            method => {
                generator.status().is_closed.set(method == Method::Close);
                let exception = self.argument.cast().cloned().map(Error);
                generator.throw_or_pass(exception.unwrap_or_else(|| Error::bare(&exc::GENERATOR_EXIT)), false)
            }
        })
    }

    fn next(&self) -> PyResult<Option<Value>> {
        self.send(Value::NONE)?.into_next()
    }

    fn throw(&self, error: Error) -> PyResult<Resumed> {
        self.begin()?;
        self.conclude(self.generator.throw(error))
    }

    fn close(&self) -> PyResult<()> {
        if self.progress.get() == Progress::Over {
            return Ok(());
        }
        match self.throw(Error::bare(&exc::GENERATOR_EXIT)) {
            Ok(Resumed::Yielded(_)) => raise!(RUNTIME_ERROR, "coroutine ignored GeneratorExit"),
            Ok(Resumed::Returned(_)) => Ok(()),
            Err(error) => error.unless(&exc::GENERATOR_EXIT).or_else(|error| error.unless(&exc::STOP_ASYNC_ITERATION)),
        }
    }
}

methods! { static METHODS;
    /// Itself.
    fn __aiter__(generator: &Value) -> Value { generator.itself() }
    /// What to await for the next item.
    fn __anext__(generator: &Generator) -> Value { Step::sending(generator, Value::NONE) }
    /// What to await to resume with `value` as the result of the `yield`, and get the next item.
    fn asend(generator: &Generator, value: Value, /) -> Value { Step::sending(generator, value) }
    /// What to await to raise an exception at the `yield`, and get the next item.
    fn athrow(generator: &Generator, exception: &Value, value?: &Value, traceback?: &Value, /) -> Value {
        Step::make(generator, Method::Throw, thrown("athrow", exception, [value, traceback])?.0.into())
    }
    /// What to await to raise `GeneratorExit` at the `yield`, so that the generator cleans up and ends.
    fn aclose(generator: &Generator) -> Value { Step::make(generator, Method::Close, Value::NONE) }
    @getter fn ag_running(generator: &Generator) -> bool { Ok(generator.status().is_stepping.get()) }
    @getter fn ag_suspended(generator: &Generator) -> bool { Ok(generator.is_suspended()) }
    @getter fn ag_frame(generator: &Generator) -> Value { Ok(generator.frame_object()) }
    @getter fn ag_code(generator: &Generator) -> Value { Ok(generator.code()) }
    /// What it is waiting for, or `None`.
    @getter fn ag_await(generator: &Generator) -> Option<Value> { Ok(generator.delegate()) }
}

methods! { static STEP_METHODS;
    /// Itself.
    fn __await__(step: &Value) -> Value { step.itself() }
    /// Resume with a value.
    fn send(step: &Step, value: Value, /) -> Value { step.send(value)?.into_item() }
    /// Raise an exception in the generator.
    fn throw(step: &Step, exception: &Value, value?: &Value, traceback?: &Value, /) -> Value {
        step.throw(thrown("throw", exception, [value, traceback])?)?.into_item()
    }
    /// Give the step up.
    fn close(step: &Step) { step.close() }
}
