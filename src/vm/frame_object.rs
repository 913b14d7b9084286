//! Frames as scripts see them. One is made only when a traceback or `sys._getframe` asks, and it
//! takes over the frame's variables if it lives longer.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ptr;

use super::frame::Frame;
use super::generator::State;
use super::routine::Routine;
use crate::compile::CodeKind;
use crate::object::Mark;
use crate::prelude::*;
use crate::types::cell::CellData;
use crate::types::code::interned;
use crate::types::function::Function;

pub struct FrameData {
    /// Null once the frame has ended.
    live: Cell<*const Frame>,
    pub routine: Routine,
    function: Function,
    namespace: Option<Value>,
    /// What was kept when it ended.
    line: Cell<u32>,
    locals: RefCell<Buffer<Value>>,
    back: Field<Option<FrameObject>>,
}

pub type FrameObject = Ref<FrameData>;

payload!(FrameData, FRAME, trace: routine, function, namespace, locals, back);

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
        self.extras().object.get_or_init(|| {
            if let Some(generator) = self.generator() {
                generator.header().mark(Mark::Finalized, false);
            }
            Ref::alloc(FrameData {
                live: Cell::new(self),
                routine: self.function.routine_at(self.routine()),
                function: self.function.clone(),
                namespace: self.namespace(),
                line: Cell::new(0),
                locals: RefCell::new(Buffer::new_in(Heap)),
                back: Field::new(None),
            })
        })
    }
}

impl FrameObject {
    fn live(&self) -> Option<&Frame> {
        // SAFETY: a frame calls `outlive` before it ends.
        unsafe { self.live.get().as_ref() }
    }

    /// The frame is ending: keep what can still be asked of it.
    pub(super) fn outlive(self, frame: &Frame) {
        self.live.set(ptr::null());
        if !self.header().is_unique() {
            self.line.set(frame.line());
            self.locals.borrow_mut().extend(frame.locals().iter().map(|local| local.replace(Value::MISSING)));
            self.back.set(frame.caller().map(Frame::object));
        }
    }

    pub fn line(&self) -> u32 {
        self.live().map_or(self.line.get(), Frame::line)
    }

    /// What `locals()` gives: the namespace itself, or a snapshot of a function's variables.
    pub fn variables(&self) -> PyResult {
        let code = self.routine.compiled();
        let values = self
            .live()
            .map_or_else(|| self.locals.borrow().to_vec(), |frame| frame.locals().iter().map(Field::get).collect());
        let content = |value: &Value| value.cast::<CellData>().map_or_else(|| value.clone(), |cell| cell.value.get());
        let variables = Dict::new();
        if matches!(code.kind, CodeKind::Module | CodeKind::Class) {
            let namespace = self.namespace.clone().unwrap_or_else(|| self.routine.globals.to_value());
            if !code.locals.iter().zip(&values).any(|(local, value)| local.is_hidden && !value.is_missing()) {
                return Ok(namespace);
            }
        }
        let own = code
            .locals
            .iter()
            .zip(&values)
            .map(|(local, value)| (&local.name, if local.is_cell { content(value) } else { value.clone() }));
        let free = code.free.iter().zip(self.function.closure.items()).map(|((name, _), cell)| (name, content(cell)));
        for (name, value) in own.chain(free).filter(|(_, value)| !value.is_missing()) {
            variables.insert(interned(name).into(), value)?;
        }
        Ok(variables.into())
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
        frame.locals.borrow_mut().clear();
        Ok(())
    }

    /// The frame that called this one.
    @getter fn f_back(frame: &FrameObject) -> Option<FrameObject> {
        Ok(frame.live().map_or_else(|| frame.back.get(), |live| live.caller().map(Frame::object)))
    }
    @getter fn f_code(frame: &FrameObject) -> Value { Ok(frame.routine.code.to_value()) }
    @getter fn f_globals(frame: &FrameObject) -> &Dict { Ok(&frame.routine.globals) }
    @getter fn f_builtins(frame: &FrameObject) -> &Value { Ok(&frame.routine.builtins) }
    @getter fn f_locals(frame: &FrameObject) -> Value { frame.variables() }
    @getter fn f_lineno(frame: &FrameObject) -> u32 { Ok(frame.line()) }
}
