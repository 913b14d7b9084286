//! Generators: a frame inside an object, which loops and `yield from` resume without leaving the
//! dispatch loop. Coroutines and asynchronous generators are the same object under other types.
//!
//! Invariant: a generator that is running, or whose frame has a frame object, is never dropped
//! before [`Generator::finish`]. Whoever resumes it holds it, and a frame object arms its finalizer.
#![allow(unsafe_code)]

mod asynchronous;
pub mod awaitable;
mod coroutine;
mod methods;
mod resume;

use std::cell::{Cell, OnceCell};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

pub use asynchronous::{ASYNC_GENERATOR, HOOKS};
pub use coroutine::{COROUTINE, ORIGIN_DEPTH};
pub use resume::Resumed;

use super::arguments;
use super::dispatch::{Ip, Next, Sp};
use super::frame::Frame;
use super::routine::RoutineData;
use super::yield_sink::YieldSink;
use crate::compile::{Code, CodeKind, code_flag};
use crate::object::{Header, Inline, Mark};
use crate::prelude::*;
use crate::types::exception::HANDLED;
use crate::types::function::Function;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    Created,
    Suspended,
    /// Suspended inside an `except` or `finally` block, with its exceptions set aside.
    SuspendedHandling,
    Running,
    Finished,
}

#[repr(C)]
pub struct GeneratorHead {
    pub(crate) state: Cell<State>,
    /// The instruction that takes the next value sent.
    pub(crate) continue_at: Cell<Ip>,
    pub(crate) sink: Cell<Option<NonNull<YieldSink>>>,
    frame: Cell<*const Frame>,
    pub(crate) function: Function,
    details: OnceCell<Box<Details>>,
}

/// What few generators need.
#[derive(Default)]
struct Details {
    name: Field<Option<Str>>,
    qualname: Field<Option<Str>>,
    /// Where a coroutine was made, if that is being tracked.
    origin: Field<Value>,
    asynchronous: asynchronous::Status,
}

trace_fields!(Details: asynchronous);

/// The words after the head are the frame.
pub type GeneratorData = Inline<GeneratorHead, u64>;
pub type Generator = Ref<GeneratorData>;

pub(crate) const FRAME_OFFSET: usize = size_of::<Header>() + size_of::<GeneratorData>();

payload!(inline GeneratorData, GENERATOR, traced);

py_type! {
    /// An iterator that runs a function up to each `yield`.
    pub static GENERATOR: GeneratorData = "generator" {
        flags: GENERIC,
        methods: [methods::COMMON, methods::DRIVING, methods::ATTRIBUTES],
        slots: {
            iter: Value::itself,
            next: Generator::next,
            finalize: Generator::finalize,
            repr: Generator::repr,
        },
    }
}

impl GeneratorHead {
    /// What is on its frame's stack, from the bottom, if it is at rest.
    pub fn stack(&self) -> Vec<Value> {
        let Some((frame, count)) = self.resting_frame() else { return Vec::new() };
        // SAFETY: the frame owns so many values.
        let values = unsafe { std::slice::from_raw_parts(frame.first_local(), count) };
        values[frame.locals().len()..].to_vec()
    }

    /// The frame and how many of its locals and stack values there are, if it is at rest.
    fn resting_frame(&self) -> Option<(&Frame, usize)> {
        // SAFETY: the frame is whole in these states.
        let frame = unsafe { self.frame.get().as_ref().filter(|_| self.state.get() < State::Running)? };
        Some((frame, (frame.sp.get().addr() - frame.first_local().addr()) / size_of::<Value>()))
    }
}

// SAFETY: it owns its function, and at rest its frame, whose parts are each reported once.
unsafe impl Trace for GeneratorData {
    fn trace(&self, visit: Visit) {
        self.function.trace(visit);
        self.details.trace(visit);
        let Some((frame, values)) = self.resting_frame() else { return };
        frame.function.trace(visit);
        // SAFETY: they are the values that the frame owns.
        unsafe { std::slice::from_raw_parts(frame.first_local(), values) }.trace(visit);
        if let Some(extras) = frame.existing_extras() {
            extras.set_aside.trace(visit);
            extras.object.trace(visit);
            extras.namespace.trace(visit);
        }
    }
}

impl Drop for GeneratorHead {
    fn drop(&mut self) {
        if let Some((frame, values)) = self.resting_frame() {
            // SAFETY: the module's invariant.
            unsafe { frame.drop_contents(values) };
        }
    }
}

#[inline(always)]
fn class_for(code: &Code) -> &'static Type {
    match code.flags & (code_flag::COROUTINE | code_flag::ASYNC_GENERATOR) {
        0 => &GENERATOR,
        code_flag::COROUTINE => &COROUTINE,
        _ => &ASYNC_GENERATOR,
    }
}

/// What errors call an object of one of the three types.
fn noun(class: &Type) -> &'static str {
    if class.is(&ASYNC_GENERATOR) { "async generator" } else { class.spec.name }
}

/// The error that leaves a generator's frame. One that would look like its end becomes another.
pub(super) fn escaping(error: Error, code: &Code) -> Error {
    let class = match () {
        () if error.is(&exc::STOP_ITERATION) => "StopIteration",
        () if code.has(code_flag::ASYNC_GENERATOR) && error.is(&exc::STOP_ASYNC_ITERATION) => "StopAsyncIteration",
        () => return error,
    };
    error!(RUNTIME_ERROR, "{} raised {class}", noun(class_for(code))).caused_by(error)
}

/// Give its namespace to the coroutine of a module that awaits.
#[cold]
pub(super) fn set_namespace(coroutine: &Value, namespace: &Value) {
    if let Some(frame) = coroutine.cast().and_then(Generator::frame) {
        frame.extras().namespace.set(Some(namespace.clone()));
    }
}

/// A generator whose parameters are still to be given their values.
///
/// # Safety
/// `routine` is the function's, is linked, and is a generator's.
#[inline(always)]
pub(crate) unsafe fn unbound(function: &Function, routine: &RoutineData) -> PyResult<Generator> {
    let start = routine.entry.get().wrapping_sub(1);
    let head = GeneratorHead {
        state: Cell::new(State::Created),
        continue_at: Cell::new(start),
        sink: Cell::new(None),
        frame: Cell::new(ptr::null()),
        function: function.clone(),
        details: OnceCell::new(),
    };
    let generator =
        Generator::alloc_scratch(class_for(routine.compiled()), head, routine.frame_size / size_of::<u64>())?;
    generator.header().mark(Mark::Finalized, !routine.needs_closing.get());
    // SAFETY: the object was sized for the frame, and the rest is the caller's promise.
    let frame = unsafe { Frame::initialise(generator.frame_address(), function, routine) };
    frame.ip.set(start);
    generator.frame.set(frame);
    Ok(generator)
}

/// # Safety
/// As for [`unbound`].
pub(crate) unsafe fn create(function: &Function, routine: &RoutineData, first: Option<&Value>, args: Args) -> PyResult {
    // SAFETY: the caller's promise.
    let generator = unsafe { unbound(function, routine) }?;
    // SAFETY: its frame has just been set up.
    arguments::bind(unsafe { &*generator.frame_address() }, first, args.anew()).inspect_err(|_| generator.abandon())?;
    if generator.ty().is(&COROUTINE) && ORIGIN_DEPTH.get() > 0 {
        generator.note_origin()?;
    }
    Ok(generator.into())
}

impl Frame {
    /// The generator that holds the frame, if one does.
    #[inline(always)]
    pub(crate) fn generator(&self) -> Option<Generator> {
        // SAFETY: code of that kind runs only in a generator's frame.
        (self.routine().compiled().kind == CodeKind::Generator).then(|| Generator::clone(&*unsafe { of(self) }))
    }
}

/// The same with no check, and with no reference of its own.
///
/// # Safety
/// The frame is a generator's. The result is not dropped, and does not outlast that generator.
#[inline(always)]
pub(crate) unsafe fn of(frame: &Frame) -> ManuallyDrop<Generator> {
    let object = ptr::with_exposed_provenance_mut(ptr::from_ref(frame).addr() - FRAME_OFFSET);
    // SAFETY: such a frame lies at this offset in its generator.
    ManuallyDrop::new(unsafe { Ref::from_value_unchecked(Value::from_header(NonNull::new_unchecked(object))) })
}

/// Yield `value` from the current frame, to go on at `continue_at` when something is sent.
///
/// # Safety
/// The frame is a generator's and is running, `sp` is the top of its stack, and `continue_at` takes the value sent.
#[inline(always)]
pub(crate) unsafe fn suspend(frame: &Frame, sp: Sp, continue_at: Ip, value: Value) -> Next {
    // SAFETY: the caller's promise.
    let generator = unsafe { of(frame) };
    generator.state.set(State::Suspended);
    generator.continue_at.set(continue_at);
    frame.sp.set(sp);
    // SAFETY: it is the running frame, and whoever resumed it left this place for the result.
    unsafe {
        frame.deactivate();
        frame.result.get().write(value);
    }
    frame.back.set(ptr::null());
    Next(frame.resume.get(), frame.result.get().wrapping_add(1))
}

/// [`suspend`], for a frame that may be handling exceptions.
///
/// # Safety
/// As for [`suspend`].
pub(crate) unsafe fn suspend_handling(frame: &Frame, sp: Sp, continue_at: Ip, value: Value) -> Next {
    // SAFETY: the caller's promise.
    let next = unsafe { suspend(frame, sp, continue_at, value) };
    if frame.handling() > 0 {
        let extras = frame.extras();
        let mut handled = HANDLED.borrow_mut();
        let first = handled.len() - extras.handling.take();
        extras.set_aside.replace(handled.split_off(first));
        // SAFETY: as above.
        unsafe { of(frame) }.state.set(State::SuspendedHandling);
    }
    next
}

impl Generator {
    #[inline(always)]
    fn frame_address(&self) -> *mut Frame {
        ptr::with_exposed_provenance_mut(self.as_value().bits() as usize + FRAME_OFFSET)
    }

    /// The frame, which only a finished generator lacks.
    pub(crate) fn frame(&self) -> Option<&Frame> {
        // SAFETY: it is whole until then.
        (self.state.get() != State::Finished).then(|| unsafe { &*self.frame_address() })
    }

    fn details(&self) -> &Details {
        self.details.get_or_init(Box::default)
    }

    fn name(&self) -> Str {
        self.details.get().and_then(|details| details.name.get()).unwrap_or_else(|| self.function.name())
    }

    fn qualname(&self) -> Str {
        self.details.get().and_then(|details| details.qualname.get()).unwrap_or_else(|| self.function.qualname())
    }

    fn repr(&self) -> PyResult<Str> {
        Ok(format!("<{} object {} at {:#x}>", self.ty().name(), self.qualname(), self.as_value().bits()).into())
    }

    fn finalize(&self) -> PyResult<()> {
        let closed = self.close();
        self.abandon();
        closed.map(drop)
    }
}
