//! `sys.monitoring`, on which `pdb` stands.

use crate::prelude::*;
use crate::types::code::CodeObject;
use crate::types::module::NativeModule;
use crate::types::namespace::namespace;
use crate::types::object::OBJECT;
use crate::vm::tracing::monitoring::{DISABLE, EVENT_COUNT, EVENT_NAMES, FIRST_GLOBAL, TOOLS, Tool, UNSENT};

pub static MODULE: NativeModule = NativeModule {
    name: "_monitoring",
    doc: "Have tools called as code starts, reaches a line, raises and returns.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(add_constants),
};

fn add_constants(module: &Dict) -> PyResult<()> {
    let events = EVENT_NAMES.split(' ').zip(0..).map(|(name, bit)| (name, Value::from(1_u32 << bit)));
    module.define("events", namespace(&Vec::from_iter(events.chain([("NO_EVENTS", 0.into())])))?)?;
    module.define("DISABLE", &*DISABLE)?;
    module.define("MISSING", OBJECT.as_value().call(&[])?)?;
    let tools = [("DEBUGGER_ID", 0), ("COVERAGE_ID", 1), ("PROFILER_ID", 2), ("OPTIMIZER_ID", 5)];
    tools.into_iter().try_for_each(|(name, number)| module.define(name, number))
}

fn tool(id: isize) -> PyResult<&'static Tool> {
    let tool = usize::try_from(id).ok().and_then(|id| TOOLS.get(id));
    tool.ok_or_else(|| error!(VALUE_ERROR, "invalid tool {id} (must be between 0 and 5)"))
}

fn tool_in_use(id: isize) -> PyResult<&'static Tool> {
    Some(tool(id)?).filter(|it| !it.name.get().is_none()).ok_or_else(|| error!(VALUE_ERROR, "tool {id} is not in use"))
}

/// A set of the first `count` events.
fn events_among(set: isize, count: u32, kind: &str) -> PyResult<u32> {
    let events = u32::try_from(set).ok().filter(|events| events >> EVENT_COUNT == 0);
    if events.is_some_and(|events| events & UNSENT != 0) {
        raise!(NOT_IMPLEMENTED_ERROR, "puffadder sends no events for calls or branches");
    }
    events.filter(|events| events >> count == 0).ok_or_else(|| error!(VALUE_ERROR, "invalid {kind}event set {set:#x}"))
}

functions! { static FUNCTIONS;
    /// Claim one of the tools' numbers.
    fn use_tool_id(tool_id: isize, name: &Str, /) {
        if !tool(tool_id)?.name.get().is_none() {
            raise!(VALUE_ERROR, "tool {tool_id} is already in use");
        }
        tool(tool_id).map(|tool| tool.name.set(name.into()))
    }
    /// Forget a tool's events and callbacks.
    fn clear_tool_id(tool_id: isize, /) { tool(tool_id).map(Tool::clear) }
    /// The same, and give its number up.
    fn free_tool_id(tool_id: isize, /) { tool(tool_id).inspect(|tool| tool.name.set(Value::NONE)).map(Tool::clear) }
    /// A tool's name, or `None` if its number is free.
    fn get_tool(tool_id: isize, /) -> Value { Ok(tool(tool_id)?.name.get()) }
    /// Set what a tool has called for an event, and return what that was.
    fn register_callback(tool_id: isize, event: isize, func: Value, /) -> Value {
        if event.count_ones() != 1 {
            raise!(VALUE_ERROR, "The callback can only be set for one event at a time");
        }
        let callback = tool(tool_id)?.callbacks.get(event.trailing_zeros() as usize);
        callback.map(|callback| callback.replace(func)).ok_or_else(|| error!(VALUE_ERROR, "invalid event {event}"))
    }
    /// The events that a tool wants of all code.
    fn get_events(tool_id: isize, /) -> u32 { tool(tool_id).map(Tool::events) }
    /// Set the events that a tool wants of all code.
    fn set_events(tool_id: isize, event_set: isize, /) {
        let events = events_among(event_set, EVENT_COUNT, "")?;
        tool_in_use(tool_id).map(|tool| tool.set_events(events))
    }
    /// The events that a tool wants of this code.
    fn get_local_events(tool_id: isize, code: &CodeObject, /) -> u32 { Ok(tool(tool_id)?.local_events(code)) }
    /// Set the events that a tool wants of this code.
    fn set_local_events(tool_id: isize, code: &CodeObject, event_set: isize, /) {
        let events = events_among(event_set, FIRST_GLOBAL, "local ")?;
        tool_in_use(tool_id).map(|tool| tool.set_local_events(code, events))
    }
    /// Send again the events that callbacks have disabled.
    fn restart_events() {
        TOOLS.iter().for_each(Tool::enable_everywhere);
        Ok(())
    }
}
