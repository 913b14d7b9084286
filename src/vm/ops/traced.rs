//! The handler that stands in front of every instruction while code is traced.
//!
//! It does by itself the few ops that have an event in their middle, and leaves the rest to their own handlers.

use super::calls;
use super::common::*;
use crate::object::stack;
use crate::types::function::BoundMethodData;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::vm::generator::{GeneratorData, Resumed, awaitable};
use crate::vm::tracing::{Event, Traced};

/// Resume the iterator on top from Rust, so that this frame sees what comes of it.
fn resume(cx: &Context, traced: &Traced, sent: Value) -> PyResult<Resumed> {
    let iterator = cx.peek(1);
    let outcome = stack::with_room(|| awaitable::send(iterator, sent))?;
    if let (Resumed::Returned(result), Some(_)) = (&outcome, iterator.cast::<GeneratorData>()) {
        let arguments = if result.is_none() { &[] } else { std::slice::from_ref(result) };
        traced.tell(Event::Exhausted(&exc::STOP_ITERATION.as_value().call(arguments)?))?;
    }
    Ok(outcome)
}

/// The built-in function that a call's values start with, perhaps after a blank. A method is bound to its receiver.
fn native_callee(values: &[Value]) -> Option<Value> {
    let [callee, arguments @ ..] = &values[usize::from(values[0].is_missing())..] else { return None };
    let callee = callee.exact::<BoundMethodData>().map_or(callee, |bound| &bound.function);
    if callee.exact::<NativeFunctionData>().is_some() {
        return Some(callee.clone());
    }
    let receiver = callee.exact::<MethodDescriptorData>().and(arguments.first())?;
    callee.clone().bind(Some(receiver), receiver.ty()).ok()
}

fn call(cx: &mut Context, traced: &Traced, body: fn(&mut Context) -> PyResult<()>) -> PyResult<()> {
    let (used, _) = cx.instruction.op().stack_effect(false);
    let Some(function) = native_callee(cx.top(used as usize)) else { return cx.go_on_unhooked() };
    traced.tell(Event::NativeCall(&function))?;
    let outcome = body(cx);
    traced.tell(if outcome.is_ok() { Event::NativeReturn(&function) } else { Event::NativeRaise(&function) })?;
    outcome
}

general! {
    fn traced(cx) {
        let Some(traced) = Traced::of(cx.frame) else { return cx.go_on_unhooked() };
        traced.arrive_at(cx.frame.op_index())?;
        match *cx.instruction.op() {
            Call { .. } => call(cx, &traced, calls::call::body),
            CallMethod { .. } => call(cx, &traced, calls::call_method::body),
            CallKeywords { .. } => call(cx, &traced, calls::call_keywords::body),
            CallUnpacked { .. } => call(cx, &traced, calls::call_unpacked::body),
            Return { .. } => {
                let [value] = cx.sources()?;
                traced.tell(Event::Return(&value))?;
                // A frame object that is still held takes the variables over.
                drop(traced);
                // SAFETY: nothing follows.
                #[allow(unsafe_code)]
                unsafe { cx.finish(value) }
            }
            Yield { .. } => {
                let [item] = cx.sources()?;
                traced.yields(&item).and_then(|()| cx.suspend(item, false))
            }
            YieldFrom => {
                let sent = cx.pop();
                match resume(cx, &traced, sent)? {
                    Resumed::Yielded(item) => traced.yields(&item).and_then(|()| cx.suspend(item, true)),
                    Resumed::Returned(result) => {
                        cx.discard(1);
                        cx.push(result)
                    }
                }
            }
            ForIter { body, .. } if cx.peek(1).exact::<GeneratorData>().is_some() => {
                let Resumed::Yielded(item) = resume(cx, &traced, Value::NONE)? else {
                    cx.discard(1);
                    return Ok(());
                };
                cx.store(0, item).and_then(|()| cx.jump_if(true, body))
            }
            _ => cx.go_on_unhooked(),
        }
    }
}
