//! The tools of `sys.monitoring`, and which events each wants of which code.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::prelude::*;
use crate::types::code::CodeObject;
use crate::types::object::OBJECT;
use crate::vm::frame_object::FrameObject;

pub const TOOL_COUNT: usize = 6;
/// The events, in the order of their bits.
pub const EVENT_NAMES: &str = "PY_START PY_RESUME PY_RETURN PY_YIELD CALL LINE INSTRUCTION JUMP BRANCH_LEFT \
    BRANCH_RIGHT STOP_ITERATION RAISE EXCEPTION_HANDLED PY_UNWIND PY_THROW RERAISE C_RETURN C_RAISE BRANCH";
pub const EVENT_COUNT: u32 = 19;
/// Those before it can be asked of one code object, and disabled at one place.
pub const FIRST_GLOBAL: u32 = Kind::Raise as u32;
/// The calls and the branches, which are never sent.
pub const UNSENT: u32 = 1 << 4 | 0b11 << 8 | 0b111 << 16;

/// The events that are sent, by the numbers of their bits.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Start,
    Resume,
    Return,
    Yield,
    Line = 5,
    Instruction,
    Jump,
    StopIteration = 10,
    Raise,
    Handled,
    Unwind,
    Throw,
    Reraise,
}

#[derive(Default)]
pub struct Tool {
    pub name: Field<Value>,
    /// By the numbers of the events' bits.
    pub callbacks: [Field<Value>; EVENT_COUNT as usize],
    events: Cell<u32>,
    /// By the address of the code.
    locals: RefCell<FxHashMap<u64, Local>>,
}

/// An event's number, the op at which it is sent, and its offset or its line.
type Occasion = (u8, u32, u32);

struct Local {
    /// It keeps the address from being used again.
    _code: CodeObject,
    events: u32,
    disabled: FxHashSet<Occasion>,
}

per_interpreter! {
    pub static TOOLS: [Tool; TOOL_COUNT] = Default::default();
    /// What a callback returns so as not to be called for that place again.
    pub static DISABLE: Value = OBJECT.as_value().call(&[]).unwrap_or_default();
    static IS_ACTIVE: Cell<bool> = Cell::new(false);
}

/// Whether any tool wants any event.
pub fn is_active() -> bool {
    IS_ACTIVE.get()
}

fn refresh() {
    let wants_any = |tool: &Tool| tool.events() != 0 || tool.locals.borrow().values().any(|local| local.events != 0);
    let is_active = TOOLS.iter().any(wants_any);
    if IS_ACTIVE.replace(is_active) != is_active {
        super::refresh();
    }
}

impl Tool {
    pub fn events(&self) -> u32 {
        self.events.get()
    }

    pub fn set_events(&self, events: u32) {
        self.events.set(events);
        refresh();
    }

    pub fn local_events(&self, code: &CodeObject) -> u32 {
        self.locals.borrow().get(&code.as_value().bits()).map_or(0, |local| local.events)
    }

    pub fn set_local_events(&self, code: &CodeObject, events: u32) {
        self.change_local(code, |local| local.events = events);
        refresh();
    }

    fn change_local(&self, code: &CodeObject, change: impl FnOnce(&mut Local)) {
        let new = || Local { _code: code.clone(), events: 0, disabled: FxHashSet::default() };
        change(self.locals.borrow_mut().entry(code.as_value().bits()).or_insert_with(new));
    }

    pub fn enable_everywhere(&self) {
        self.locals.borrow_mut().values_mut().for_each(|local| local.disabled.clear());
    }

    pub fn clear(&self) {
        self.callbacks.iter().for_each(|callback| callback.set(Value::NONE));
        self.locals.take();
        self.set_events(0);
    }

    fn wants(&self, code: &CodeObject, occasion @ (kind, ..): Occasion) -> bool {
        let locals = self.locals.borrow();
        let local = locals.get(&code.as_value().bits());
        (self.events() | local.map_or(0, |local| local.events)) >> kind & 1 != 0
            && local.is_none_or(|local| !local.disabled.contains(&occasion))
    }
}

pub(super) fn tell(frame: &FrameObject, kind: Kind, place: u32, more: Option<Value>) -> PyResult<()> {
    let (code, occasion) = (&frame.routine.code, (kind as u8, frame.op(), place));
    for tool in TOOLS.iter().rev() {
        let callback = tool.callbacks[kind as usize].get();
        if callback.is_none() || !tool.wants(code, occasion) {
            continue;
        }
        let arguments = [code.to_value(), place.into(), more.clone().unwrap_or_default()];
        if !callback.call(&arguments[..if more.is_some() { 3 } else { 2 }])?.is(&DISABLE) {
            continue;
        }
        if kind as u32 >= FIRST_GLOBAL {
            tool.callbacks[kind as usize].set(Value::NONE);
            let name = EVENT_NAMES.split(' ').nth(kind as usize).unwrap_or_default();
            raise!(VALUE_ERROR, "Cannot disable {name} events. Callback removed.");
        }
        tool.change_local(code, |local| _ = local.disabled.insert(occasion));
    }
    Ok(())
}
