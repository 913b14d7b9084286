//! Coroutines: generators that cannot be looped over, and that are meant to be run.
#![deny(unsafe_code)]

use std::cell::Cell;

use super::{Generator, GeneratorData, State, awaitable, methods};
use crate::prelude::*;
use crate::vm::{Frame, import, warn};

/// How many frames a new coroutine remembers of where it was made.
pub static ORIGIN_DEPTH: PerThread<Cell<usize>> = PerThread::new(Cell::new(0));

py_type! {
    /// A call of an `async def`, which runs when it is awaited.
    pub static COROUTINE: GeneratorData = "coroutine" {
        flags: GENERIC,
        methods: [methods::COMMON, methods::DRIVING, METHODS],
        slots: { finalize: finalize, repr: Generator::repr },
    }
}

impl Generator {
    #[cold]
    pub(super) fn note_origin(&self) -> PyResult<()> {
        let place = |frame: &Frame| {
            let code = frame.routine().compiled();
            frame.bring_up_to_date();
            Value::from((code.source.file_name.as_str(), frame.line(), &*code.name))
        };
        let places: Vec<_> = Frame::with_current(|frame| {
            std::iter::successors(frame, |frame| frame.caller()).take(ORIGIN_DEPTH.get()).map(place).collect()
        });
        Tuple::collect(places).map(|origin| self.details().origin.set(origin.into()))
    }
}

fn finalize(coroutine: &Generator) -> PyResult<()> {
    if coroutine.state.get() != State::Created {
        return coroutine.finalize();
    }
    // Only the module `warnings` can say where it was made.
    let warned = if coroutine.details().origin.get().is_none() {
        warn(&exc::RUNTIME_WARNING, &format!("coroutine '{}' was never awaited", coroutine.qualname()))
    } else {
        let report = |warnings: Value| warnings.call_method(name!("_warn_unawaited_coroutine"), &[coroutine.into()]);
        import::module("warnings").and_then(report).map(drop)
    };
    coroutine.finalize().and(warned)
}

methods! { static METHODS;
    /// An iterator that runs the coroutine.
    fn __await__(coroutine: &Generator) -> Value { Ok(awaitable::wrapper(coroutine)) }
    @getter fn cr_running(coroutine: &Generator) -> bool { Ok(coroutine.is_running()) }
    @getter fn cr_suspended(coroutine: &Generator) -> bool { Ok(coroutine.is_suspended()) }
    @getter fn cr_frame(coroutine: &Generator) -> Value { Ok(coroutine.frame_object()) }
    @getter fn cr_code(coroutine: &Generator) -> Value { Ok(coroutine.code()) }
    /// What it is waiting for, or `None`.
    @getter fn cr_await(coroutine: &Generator) -> Option<Value> { Ok(coroutine.delegate()) }
    /// The file, line and function of each frame that led to its making, if that was being tracked.
    @getter fn cr_origin(coroutine: &Generator) -> Value { Ok(coroutine.details().origin.get()) }
}
