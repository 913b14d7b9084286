//! What can happen in a frame, and how each listener is told of it.

use super::monitoring::{self, Kind};
use super::{Listener, Traced};
use crate::prelude::*;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Start,
    Resume,
    /// A generator is resumed with an exception.
    Throw(&'a Value),
    Line,
    /// A loop has gone round, from the later op to the earlier, without leaving its line.
    Turn(u32, u32),
    Instruction,
    Return(&'a Value),
    Yield(&'a Value),
    /// The generator that a loop or an `await` was running has returned, as if with this `StopIteration`.
    Exhausted(&'a Value),
    Raise(&'a Value),
    Reraise(&'a Value),
    Handled(&'a Value),
    /// An exception ends the frame.
    Unwind(&'a Value),
    /// Of a built-in function.
    NativeCall(&'a Value),
    NativeReturn(&'a Value),
    NativeRaise(&'a Value),
}

impl Event<'_> {
    /// The name and the argument that a trace function or a profile function gets for it, if any.
    fn for_listener(self, listener: Listener, traced: &Traced) -> Option<(&'static Str, Value)> {
        use {Event::*, Listener::*};
        let wanted = &traced.frame.tracing;
        Some(match (self, listener) {
            (Start | Resume | Throw(_), _) => (name!("call"), Value::NONE),
            (Return(value) | Yield(value), _) => (name!("return"), value.clone()),
            (Unwind(_), _) => (name!("return"), Value::NONE),
            (Line | Turn(..), Trace) if wanted.has_lines.get() => (name!("line"), Value::NONE),
            (Instruction, Trace) if wanted.has_opcodes.get() => (name!("opcode"), Value::NONE),
            (Raise(exception) | Exhausted(exception), Trace) => {
                let traceback = exception.cast().map(|it: &crate::types::exception::Exception| it.traceback.get());
                (name!("exception"), (exception.ty(), exception, traceback).into())
            }
            (NativeCall(function), Profile) => (name!("c_call"), function.clone()),
            (NativeReturn(function), Profile) => (name!("c_return"), function.clone()),
            (NativeRaise(function), Profile) => (name!("c_exception"), function.clone()),
            _ => return None,
        })
    }

    /// What it is to `sys.monitoring`, with the arguments that follow the code.
    fn for_tools(self, traced: &Traced) -> Option<(Kind, u32, Option<Value>)> {
        use Event::*;
        let (kind, value) = match self {
            Line => return Some((Kind::Line, traced.frame.line(), None)),
            Turn(from, to) => return Some((Kind::Jump, 2 * from, Some((2 * to).into()))),
            Start => (Kind::Start, None),
            Resume => (Kind::Resume, None),
            Instruction => (Kind::Instruction, None),
            Throw(exception) => (Kind::Throw, Some(exception)),
            Return(value) => (Kind::Return, Some(value)),
            Yield(value) => (Kind::Yield, Some(value)),
            Exhausted(exception) => (Kind::StopIteration, Some(exception)),
            Raise(exception) => (Kind::Raise, Some(exception)),
            Reraise(exception) => (Kind::Reraise, Some(exception)),
            Handled(exception) => (Kind::Handled, Some(exception)),
            Unwind(exception) => (Kind::Unwind, Some(exception)),
            NativeCall(_) | NativeReturn(_) | NativeRaise(_) => return None,
        };
        Some((kind, 2 * traced.frame.op(), value.cloned()))
    }
}

impl Traced {
    /// It may run Python code. A trace function or a profile function that raises is not called again.
    pub fn tell(&self, event: Event) -> PyResult<()> {
        self.thread.listeners.while_busy(true, || {
            self.tell_listener(Listener::Trace, event)?;
            self.tell_listener(Listener::Profile, event)?;
            let Some((kind, place, more)) = monitoring::is_active().then(|| event.for_tools(self)).flatten() else {
                return Ok(());
            };
            monitoring::tell(&self.frame, kind, place, more)
        })
    }

    fn tell_listener(&self, listener: Listener, event: Event) -> PyResult<()> {
        let for_thread = self.thread.listeners.get(listener);
        let Some((name, argument)) = (!for_thread.is_none()).then(|| event.for_listener(listener, self)).flatten()
        else {
            return Ok(());
        };
        // What a trace function returns for a call takes the rest of that frame's events.
        let own = matches!(listener, Listener::Trace).then_some(&self.frame.tracing.function);
        let function = own.filter(|_| !name.is(name!("call"))).map_or(for_thread, Field::get);
        if function.is_none() {
            return Ok(());
        }
        let outcome = function.call(&[self.frame.to_value(), name.into(), argument]);
        match (&outcome, own) {
            (Ok(next), Some(own)) if !next.is_none() => own.set(next.clone()),
            (Ok(_), _) => {}
            (Err(_), own) => {
                own.inspect(|own| own.set(Value::NONE));
                super::set(std::slice::from_ref(&self.thread), listener, Value::NONE_REF);
            }
        }
        outcome.map(drop)
    }
}
