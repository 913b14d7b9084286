//! Frames as scripts see them. One is made only when a traceback or `sys._getframe` asks, and it
//! takes over the frame's variables if it lives longer.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;

use super::frame::Frame;
use super::generator::State;
use super::routine::Routine;
use super::tracing::FrameTracing;
use crate::compile::{CodeKind, Name, code_flag};
use crate::object::Mark;
use crate::object::buffer::drop_backwards;
use crate::prelude::*;
use crate::types::cell::CellObject;
use crate::types::code::interned;
use crate::types::function::Function;
use crate::types::str::StrData;

pub struct FrameData {
    /// Null once the frame has ended.
    live: Cell<*const Frame>,
    pub routine: Routine,
    function: Function,
    namespace: Option<Value>,
    other_names: OnceCell<Dict>,
    /// What was kept when it ended.
    op: Cell<u32>,
    locals: RefCell<Buffer<Value>>,
    back: Field<Option<FrameObject>>,
    pub(super) tracing: FrameTracing,
}

pub type FrameObject = Ref<FrameData>;

/// Where a variable is.
pub(super) enum Slot {
    Local(usize),
    Cell(CellObject),
}

payload!(FrameData, FRAME, trace: routine, function, namespace, other_names, locals, back, tracing);

py_type! {
    /// One call of a function, or one run of a module or class body.
    pub static FRAME: FrameData = "frame" {
        methods: [METHODS],
        slots: {
            repr: |frame: &FrameObject| {
                let code = frame.routine.compiled();
                let address = frame.as_value().bits();
                let line = frame.line();
                Ok(format!(
                    "<frame at {address:#x}, file '{}', line {line}, code {}>",
                    code.source.file_name, code.name
                )
                .into())
            },
        },
    }
}

impl Frame {
    /// What `locals()` gives.
    pub fn variables(&self) -> PyResult {
        self.object().variables()
    }

    pub fn object(&self) -> FrameObject {
        self.bring_up_to_date();
        self.extras().object.get_or_init(|| {
            if let Some(generator) = self.generator() {
                generator.header().mark(Mark::Finalized, false);
            }
            Ref::alloc(FrameData {
                live: Cell::new(self),
                routine: self.function.routine_at(self.routine()),
                function: self.function.clone(),
                namespace: self.namespace(),
                other_names: OnceCell::new(),
                op: Cell::new(0),
                locals: RefCell::new(Buffer::new_in(Heap)),
                back: Field::new(None),
                tracing: FrameTracing::default(),
            })
        })
    }
}

impl FrameObject {
    fn live(&self) -> Option<&Frame> {
        // SAFETY: a frame calls `outlive` before it ends.
        unsafe { self.live.get().as_ref() }.inspect(|frame| frame.bring_up_to_date())
    }

    /// The frame is ending: keep what can still be asked of it.
    pub(super) fn outlive(self, frame: &Frame) {
        self.live.set(ptr::null());
        if !self.header().is_unique() {
            self.op.set(frame.op_index());
            self.locals.borrow_mut().extend(frame.locals().iter().map(|local| local.replace(Value::MISSING)));
            self.back
                .set(frame.caller().filter(|_| self.routine.compiled().kind != CodeKind::Generator).map(Frame::object));
        }
    }

    pub(super) fn op(&self) -> u32 {
        self.live().map_or(self.op.get(), Frame::op_index)
    }

    pub fn line(&self) -> u32 {
        let is_unstarted = self.live().and_then(Frame::generator).is_some_and(|it| it.state.get() == State::Created);
        let code = self.routine.compiled();
        if is_unstarted {
            code.first_line
        } else {
            self.tracing.line_at(self.op()).unwrap_or(code.positions[self.op() as usize].line)
        }
    }

    fn local(&self, index: usize) -> Value {
        let kept = || self.locals.borrow().get(index).cloned().unwrap_or(Value::MISSING);
        self.live().map_or_else(kept, |frame| frame.locals()[index].get())
    }

    /// The mapping that holds the variables of a module's or a class's body, unless a comprehension is running there.
    fn namespace(&self) -> Option<Value> {
        let code = self.routine.compiled();
        let mut hidden = code.locals.iter().enumerate().filter(|(_, local)| local.is_hidden);
        let is_body = !code.has(code_flag::FUNCTION);
        (is_body && hidden.all(|(index, _)| self.local(index).is_missing()))
            .then(|| self.namespace.clone().unwrap_or_else(|| self.routine.globals.to_value()))
    }

    /// Each variable that the code has, with or without a value.
    fn slots(&self) -> impl Iterator<Item = (&Name, Slot)> {
        let code = self.routine.compiled();
        let in_cell = |cell: Value| cell.downcast().map(Slot::Cell);
        let own = code.locals.iter().enumerate().map(move |(index, local)| {
            let cell = local.is_cell.then(|| in_cell(self.local(index)).ok()).flatten();
            (&local.name, cell.unwrap_or(Slot::Local(index)))
        });
        let free = code.free.iter().zip(self.function.closure.items());
        own.chain(free.filter_map(move |((name, _), cell)| Some((name, in_cell(cell.clone()).ok()?))))
    }

    pub(super) fn value_in(&self, slot: &Slot) -> Option<Value> {
        match slot {
            Slot::Local(index) => self.local(*index).present(),
            Slot::Cell(cell) => cell.value.get().present(),
        }
    }

    /// The variable of this name. A comprehension's hides the function's while it has a value.
    pub(super) fn slot_named(&self, wanted: &Value) -> Option<Slot> {
        let wanted = wanted.cast::<StrData>()?.as_bytes();
        let named = self.slots().filter(|(name, _)| name.as_bytes() == wanted);
        named.map(|(_, slot)| slot).reduce(|first, later| if self.value_in(&later).is_some() { later } else { first })
    }

    /// Give a variable a value from outside its frame.
    pub(super) fn assign(&self, slot: Slot, value: Value) -> PyResult<()> {
        match (slot, self.live()) {
            (Slot::Cell(cell), _) => cell.value.set(value),
            (Slot::Local(index), Some(frame)) => frame.locals()[index].set(value),
            (Slot::Local(index), None) => {
                let mut locals = self.locals.borrow_mut();
                locals.resize(self.routine.compiled().locals.len(), Value::MISSING);
                locals[index] = value;
            }
        }
        Ok(())
    }

    /// What has been written to `f_locals` under names that are no variables.
    pub(super) fn other_names(&self) -> &Dict {
        self.other_names.get_or_init(Dict::new)
    }

    /// A new dict of the variables that have values.
    pub fn snapshot(&self) -> PyResult<Dict> {
        let variables = Dict::new();
        for (name, value) in self.slots().filter_map(|(name, slot)| Some((name, self.value_in(&slot)?))) {
            variables.insert(interned(name).into(), value)?;
        }
        self.other_names.get().map(|others| variables.merge(others.as_value())).transpose()?;
        Ok(variables)
    }

    /// What `locals()` gives: the namespace itself, or a snapshot of a function's variables.
    pub fn variables(&self) -> PyResult {
        self.namespace().map_or_else(|| self.snapshot().map(Value::from), Ok)
    }
}

fn set_switch(switch: &Cell<bool>, value: &Value) -> PyResult<()> {
    value
        .as_bool()
        .map(|is_on| switch.set(is_on))
        .ok_or_else(|| error!(TYPE_ERROR, "attribute value type must be bool"))
}

impl Drop for FrameData {
    fn drop(&mut self) {
        drop_backwards(self.locals.get_mut());
    }
}

methods! { static METHODS;
    /// Drop the variables of a frame that has ended.
    fn clear(frame: &FrameObject) {
        let generator = frame.live().and_then(Frame::generator);
        match (frame.live(), generator.as_ref().map(|generator| generator.state.get())) {
            (None, _) => {}
            (_, Some(State::Created)) => _ = generator.map(|generator| generator.close()).transpose()?,
            (_, Some(State::Suspended | State::SuspendedHandling)) => {
                raise!(RUNTIME_ERROR, "cannot clear a suspended frame")
            }
            _ => raise!(RUNTIME_ERROR, "cannot clear an executing frame"),
        }
        drop_backwards(&mut frame.locals.borrow_mut());
        Ok(())
    }

    /// The frame that called this one.
    @getter fn f_back(frame: &FrameObject) -> Option<FrameObject> {
        Ok(frame.live().map_or_else(|| frame.back.get(), |live| live.caller().map(Frame::object)))
    }
    @getter fn f_code(frame: &FrameObject) -> Value { Ok(frame.routine.code.to_value()) }
    @getter fn f_globals(frame: &FrameObject) -> &Dict { Ok(&frame.routine.globals) }
    @getter fn f_builtins(frame: &FrameObject) -> &Value { Ok(&frame.routine.builtins) }
    @getter fn f_locals(frame: &FrameObject) -> Value {
        Ok(frame.namespace().unwrap_or_else(|| super::frame_locals::proxy(frame)))
    }
    @getter fn f_lineno(frame: &FrameObject) -> u32 { Ok(frame.line()) }
    @setter fn f_lineno(_frame: &FrameObject, _line: &Value) { raise!(VALUE_ERROR, "puffadder cannot jump to another line") }
    /// The offset of the instruction that is running, or -1 while a trace function is told of the frame's start.
    @getter fn f_lasti(frame: &FrameObject) -> i64 {
        Ok(if frame.tracing.is_starting() { -1 } else { 2 * i64::from(frame.op()) })
    }
    /// The generator or coroutine that it belongs to, or `None`.
    @getter fn f_generator(frame: &FrameObject) -> Value { Ok(frame.live().and_then(Frame::generator).into()) }
    /// The function that is told what it does while its thread is traced, or `None`.
    @getter fn f_trace(frame: &FrameObject) -> Value { Ok(frame.tracing.function.get()) }
    @setter fn f_trace(frame: &FrameObject, function: Value = Value::NONE) {
        frame.tracing.function.set(function);
        Ok(())
    }
    /// Whether that is told of each line.
    @getter fn f_trace_lines(frame: &FrameObject) -> bool { Ok(frame.tracing.has_lines.get()) }
    @setter fn f_trace_lines(frame: &FrameObject, value: &Value) { set_switch(&frame.tracing.has_lines, value) }
    /// Whether it is told of each instruction.
    @getter fn f_trace_opcodes(frame: &FrameObject) -> bool { Ok(frame.tracing.has_opcodes.get()) }
    @setter fn f_trace_opcodes(frame: &FrameObject, value: &Value) { set_switch(&frame.tracing.has_opcodes, value) }
}
