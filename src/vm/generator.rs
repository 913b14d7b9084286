//! Generators: a frame inside an object, which loops and `yield from` resume without leaving the
//! dispatch loop.
//!
//! Invariant: a generator that is running, or whose frame has a frame object, is never dropped
//! before [`Generator::finish`]. Whoever resumes it holds it, and a frame object arms its finalizer.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::dispatch::{self, Exit, Instruction, Ip, Next, Sp};
use super::frame::{Frame, check_depth};
use super::routine::RoutineData;
use super::yield_sink::YieldSink;
use super::{arguments, unwind};
use crate::compile::{CodeKind, Op};
use crate::object::{Header, Inline, Mark, stack};
use crate::prelude::*;
use crate::types::exception::{Exception, HANDLED};
use crate::types::function::{Function, assigned};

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
    function: Function,
    name: Field<Option<Str>>,
    qualname: Field<Option<Str>>,
}

/// The words after the head are the frame.
pub type GeneratorData = Inline<GeneratorHead, u64>;
pub type Generator = Ref<GeneratorData>;

pub(crate) const FRAME_OFFSET: usize = size_of::<Header>() + size_of::<GeneratorData>();

payload!(inline GeneratorData, GENERATOR, traced);

py_type! {
    /// An iterator that runs a function up to each `yield`.
    pub static GENERATOR: GeneratorData = "generator" {
        flags: GENERIC,
        methods: [METHODS],
        slots: {
            iter: Value::itself,
            next: Generator::next,
            finalize: |generator: &Generator| {
                let closed = generator.close();
                generator.abandon();
                closed.map(drop)
            },
            repr: |this: &Generator| {
                Ok(format!("<generator object {} at {:#x}>", this.qualname(), this.as_value().bits()).into())
            },
        },
    }
}

impl GeneratorHead {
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
        let Some((frame, values)) = self.resting_frame() else { return };
        frame.function.trace(visit);
        // SAFETY: they are the values that the frame owns.
        unsafe { std::slice::from_raw_parts(frame.first_local(), values) }.trace(visit);
        if let Some(extras) = frame.existing_extras() {
            extras.set_aside.trace(visit);
            extras.object.trace(visit);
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
        name: Field::new(None),
        qualname: Field::new(None),
    };
    let generator = Generator::alloc_scratch(&GENERATOR, head, routine.frame_size / size_of::<u64>())?;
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
    arguments::bind(unsafe { &*generator.frame_address() }, first, args.anew())?;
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

/// How a resumed generator came back.
pub enum Resumed {
    Yielded(Value),
    Returned(Value),
}

impl Generator {
    #[inline(always)]
    fn frame_address(&self) -> *mut Frame {
        ptr::with_exposed_provenance_mut(self.as_value().bits() as usize + FRAME_OFFSET)
    }

    /// The frame, which only a finished generator lacks.
    fn frame(&self) -> Option<&Frame> {
        // SAFETY: it is whole until then.
        (self.state.get() != State::Finished).then(|| unsafe { &*self.frame_address() })
    }

    /// Mark it as running, and give its frame.
    ///
    /// # Safety
    /// It is at rest.
    #[inline(always)]
    pub(crate) unsafe fn wake(&self) -> &Frame {
        self.state.set(State::Running);
        // SAFETY: it is not finished.
        unsafe { &*self.frame_address() }
    }

    /// Where a woken generator goes on, once `sent` is on its stack.
    ///
    /// # Safety
    /// It has just been woken, and `frame` is its own.
    #[inline(always)]
    pub(crate) unsafe fn receive(&self, frame: &Frame, sent: Value) -> Next {
        // SAFETY: a frame has room for one value more than its code pushes.
        unsafe { frame.sp.get().write(sent) };
        Next(self.continue_at.get(), frame.sp.get().wrapping_add(1))
    }

    /// [`Generator::wake`] from any state; `None` if it is finished.
    #[inline(always)]
    fn try_wake(&self) -> PyResult<Option<&Frame>> {
        match self.state.get() {
            State::Finished => return Ok(None),
            State::Running => raise!(VALUE_ERROR, "generator already executing"),
            _ => check_depth()?,
        }
        let was_handling = self.state.get() == State::SuspendedHandling;
        // SAFETY: the state has just been checked.
        let frame = unsafe { self.wake() };
        if was_handling {
            frame.extras().set_aside.take().into_iter().for_each(|exception| frame.start_handling(exception));
        }
        Ok(Some(frame))
    }

    fn check_sent(&self, sent: &Value) -> PyResult<()> {
        if self.state.get() == State::Created && !sent.is_none() {
            raise!(TYPE_ERROR, "can't send non-None value to a just-started generator");
        }
        Ok(())
    }

    /// Resume it in the running dispatch loop; `None` if it is finished.
    ///
    /// # Safety
    /// The running frame holds the generator, and can go on with `resume` once a value has been written to `result`.
    pub(crate) unsafe fn enter(&self, sent: Value, resume: &[Instruction; 2], result: Sp) -> PyResult<Option<Next>> {
        self.check_sent(&sent)?;
        // SAFETY: it has just been woken, and the rest is the caller's promise.
        Ok(self.try_wake()?.map(|frame| unsafe {
            frame.activate(resume.as_ptr(), result);
            self.receive(frame, sent)
        }))
    }

    /// Resume it from Rust, at the place that `start` gives.
    ///
    /// # Safety
    /// As for [`dispatch::run`].
    #[inline(always)]
    unsafe fn resume(&self, start: impl FnOnce(&Frame) -> Next) -> PyResult<Resumed> {
        let Some(frame) = self.try_wake()? else { return Ok(Resumed::Returned(Value::NONE)) };
        // SAFETY: it has just been woken, and the rest is the caller's promise.
        Ok(match unsafe { dispatch::run(frame, || start(frame)) }? {
            (value, Exit::Value) => Resumed::Yielded(value),
            (value, _) => Resumed::Returned(value),
        })
    }

    #[inline(always)]
    fn send(&self, sent: Value) -> PyResult<Resumed> {
        // SAFETY: `resume` wakes it, and `receive` says where it then goes on.
        unsafe { self.resume(|frame| self.receive(frame, sent)) }
    }

    #[inline(always)]
    fn next(&self) -> PyResult<Option<Value>> {
        match self.send(Value::NONE)? {
            Resumed::Yielded(item) => Ok(Some(item)),
            Resumed::Returned(result) if result.is_none() => Ok(None),
            Resumed::Returned(result) => Err(stop_iteration(result)),
        }
    }

    /// Raise `error` where the generator is suspended, or pass it to the iterator that it yields from.
    fn throw(&self, error: Error) -> PyResult<Resumed> {
        if self.state.get() == State::Finished {
            return Err(error);
        }
        let delegate = self.delegate();
        // SAFETY: the frame is running, and `sp` is the top of its stack. If there is a delegate, that is on top.
        stack::with_room(|| unsafe {
            self.resume(|frame| {
                let ip = frame.ip.get();
                let sp = frame.sp.get();
                let outcome = match &delegate {
                    Some(delegate) if error.is(&exc::GENERATOR_EXIT) => close_iterator(delegate).and(Err(error)),
                    Some(delegate) => throw_into(delegate, error),
                    None => Err(error),
                };
                match outcome {
                    Ok(Resumed::Yielded(item)) => suspend_handling(frame, sp, ip, item),
                    Ok(Resumed::Returned(result)) => {
                        *sp.sub(1) = result;
                        Next(ip.wrapping_add(1), sp)
                    }
                    Err(error) if frame.handling() > 0 => unwind::raise(Error::raised(error.0), sp),
                    Err(error) => unwind::raise(error, sp),
                }
            })
        })
    }

    /// The iterator that it is suspended in a `yield from` of.
    fn delegate(&self) -> Option<Value> {
        let (frame, _) = self.resting_frame()?;
        // SAFETY: a suspended frame's `ip` is its last instruction, and `YieldFrom` keeps the iterator on top.
        unsafe { (*(*frame.ip.get()).op() == Op::YieldFrom).then(|| (*frame.sp.get().sub(1)).clone()) }
    }

    pub(crate) fn close(&self) -> PyResult {
        let is_guarded = |frame: &Frame| frame.routine().compiled().handler_for(frame.op_index()).is_some();
        let has_work =
            self.state.get() != State::Created && (self.frame().is_some_and(is_guarded) || self.delegate().is_some());
        if !has_work && self.state.get() != State::Running {
            self.abandon();
            return Ok(Value::NONE);
        }
        match self.throw(Error::bare(&exc::GENERATOR_EXIT)) {
            Ok(Resumed::Yielded(_)) => raise!(RUNTIME_ERROR, "generator ignored GeneratorExit"),
            Ok(Resumed::Returned(result)) => Ok(result),
            Err(error) => error.unless(&exc::GENERATOR_EXIT).map(|()| Value::NONE),
        }
    }

    /// Finish a generator that is at rest, without running any more of it.
    fn abandon(&self) {
        if let Some((frame, values)) = self.resting_frame() {
            // SAFETY: the frame is at rest, and owns its stack.
            unsafe {
                (frame.locals().len()..values).rev().for_each(|index| frame.first_local().add(index).drop_in_place());
                self.finish();
            }
        }
    }

    /// Clear the frame.
    ///
    /// # Safety
    /// The frame is not running, and its stack is empty.
    pub(crate) unsafe fn finish(&self) {
        let Some(frame) = self.frame() else { return };
        self.state.set(State::Finished);
        self.header().mark(Mark::Finalized, true);
        // SAFETY: a finished generator's frame is never used.
        unsafe { frame.clear() };
    }

    fn qualname(&self) -> Str {
        self.qualname.get().unwrap_or_else(|| self.function.qualname())
    }
}

fn stop_iteration(result: Value) -> Error {
    if result.is_none() { Error::bare(&exc::STOP_ITERATION) } else { Error::new(&exc::STOP_ITERATION, result) }
}

impl Resumed {
    /// From the outcome of an iterator's `__next__`, `send` or `throw`.
    pub(crate) fn from_outcome(outcome: PyResult<Option<Value>>) -> PyResult<Resumed> {
        match outcome {
            Ok(item) => Ok(item.map_or(Resumed::Returned(Value::NONE), Resumed::Yielded)),
            Err(error) if error.is(&exc::STOP_ITERATION) => Ok(Resumed::Returned(error.value().member(0))),
            Err(error) => Err(error),
        }
    }

    fn into_item(self) -> PyResult {
        match self {
            Resumed::Yielded(item) => Ok(item),
            Resumed::Returned(result) => Err(stop_iteration(result)),
        }
    }
}

fn throw_into(iterator: &Value, error: Error) -> PyResult<Resumed> {
    if let Some(generator) = iterator.exact::<GeneratorData>() {
        return generator.throw(error);
    }
    match iterator.try_get_attr(name!("throw"))? {
        Some(throw) => Resumed::from_outcome(throw.call_on(error.value()).map(Some)),
        None => Err(error),
    }
}

fn close_iterator(iterator: &Value) -> PyResult<()> {
    match iterator.try_get_attr(name!("close")) {
        Ok(close) => close.map_or(Ok(()), |close| close.call(&[]).map(drop)),
        Err(error) => {
            super::report_unraisable(iterator, &error);
            Ok(())
        }
    }
}

/// The exception that the arguments of `throw` stand for.
fn thrown(exception: &Value, value: Option<&Value>, traceback: Option<&Value>) -> PyResult<Error> {
    let is_instance = exception.is_a(&exc::BASE_EXCEPTION);
    let made = match value {
        Some(_) if is_instance => raise!(TYPE_ERROR, "instance exception may not have a separate value"),
        Some(value) if exception.cast().is_some_and(|class| value.is_a(class)) => Ok(value.cast().cloned()),
        Some(value) => Exception::instantiate(
            exception,
            value.cast().map_or(std::slice::from_ref(value), |args: &Tuple| args.items()),
        ),
        None => Exception::instantiate(exception, &[]),
    };
    // If making the exception fails, that failure is what the generator gets.
    let Some(made) = made.unwrap_or_else(|failure| Some(failure.0)) else {
        raise!(
            TYPE_ERROR,
            "exceptions must be classes or instances deriving from BaseException, not {}",
            exception.type_name()
        )
    };
    if let Some(traceback) = traceback {
        if !traceback.is_a(&super::traceback::TRACEBACK) {
            raise!(TYPE_ERROR, "throw() third argument must be a traceback object");
        }
        made.traceback.set(traceback.clone());
    }
    Ok(Error(made))
}

methods! { static METHODS;
    /// Resume with `value` as the result of the `yield`, and return the next item.
    fn send(generator: &Generator, value: Value, /) -> Value {
        generator.check_sent(&value)?;
        generator.send(value)?.into_item()
    }
    /// Raise an exception at the `yield`, and return the next item.
    fn throw(
        generator: &Generator, exception: &Value, value: Option<&Value> = None, traceback: Option<&Value> = None, /
    ) -> Value {
        generator.throw(thrown(exception, value, traceback)?)?.into_item()
    }
    /// Raise `GeneratorExit` at the `yield`, so that the generator cleans up and ends.
    fn close(generator: &Generator) -> Value { generator.close() }

    @getter fn gi_running(generator: &Generator) -> bool { Ok(generator.state.get() == State::Running) }
    @getter fn gi_suspended(generator: &Generator) -> bool {
        Ok(matches!(generator.state.get(), State::Suspended | State::SuspendedHandling))
    }
    @getter fn gi_frame(generator: &Generator) -> Value { Ok(generator.frame().map(Frame::object).into()) }
    @getter fn gi_code(generator: &Generator) -> Value { Ok(generator.function.routine.get().code.to_value()) }
    /// The iterator that it is suspended in a `yield from` of, or `None`.
    @getter fn gi_yieldfrom(generator: &Generator) -> Option<Value> { Ok(generator.delegate()) }
    @getter fn __name__(generator: &Generator) -> Str {
        Ok(generator.name.get().unwrap_or_else(|| generator.function.name()))
    }
    @setter fn __name__(generator: &Generator, name?: &Value) {
        assigned("__name__", "string", name).map(|name| generator.name.set(Some(name)))
    }
    @getter fn __qualname__(generator: &Generator) -> Str { Ok(generator.qualname()) }
    @setter fn __qualname__(generator: &Generator, name?: &Value) {
        assigned("__qualname__", "string", name).map(|name| generator.qualname.set(Some(name)))
    }
}
