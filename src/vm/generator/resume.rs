//! Resuming a generator, with a value or with an exception, and ending it.

use super::{COROUTINE, Generator, GeneratorData, State, noun, suspend_handling};
use crate::compile::Op;
use crate::object::{Mark, stack};
use crate::prelude::*;
use crate::vm::dispatch::{self, Exit, Instruction, Next, Sp};
use crate::vm::frame::{Frame, check_depth};
use crate::vm::{report_unraisable, unwind};

/// How a resumed generator came back.
pub enum Resumed {
    Yielded(Value),
    Returned(Value),
}

impl Generator {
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
            State::Finished if self.ty().is(&COROUTINE) => {
                raise!(RUNTIME_ERROR, "cannot reuse already awaited coroutine")
            }
            State::Finished => return Ok(None),
            State::Running => raise!(VALUE_ERROR, "{} already executing", noun(self.ty())),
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

    pub(super) fn check_sent(&self, sent: &Value) -> PyResult<()> {
        if self.state.get() == State::Created && !sent.is_none() {
            raise!(TYPE_ERROR, "can't send non-None value to a just-started {}", noun(self.ty()));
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
    pub(super) fn send(&self, sent: Value) -> PyResult<Resumed> {
        // SAFETY: `resume` wakes it, and `receive` says where it then goes on.
        unsafe { self.resume(|frame| self.receive(frame, sent)) }
    }

    #[inline(always)]
    pub(super) fn next(&self) -> PyResult<Option<Value>> {
        self.send(Value::NONE)?.into_next()
    }

    /// Raise `error` where the generator is suspended, or pass it to the iterator that it yields from.
    pub(super) fn throw(&self, error: Error) -> PyResult<Resumed> {
        self.throw_or_pass(error, true)
    }

    /// The same, where `GeneratorExit` is thrown into that iterator like any other unless it `closes` it.
    pub(super) fn throw_or_pass(&self, error: Error, closes: bool) -> PyResult<Resumed> {
        if self.state.get() == State::Finished && !self.ty().is(&COROUTINE) {
            return Err(error);
        }
        let delegate = self.delegate();
        // SAFETY: the frame is running, and `sp` is the top of its stack. If there is a delegate, that is on top.
        stack::with_room(|| unsafe {
            self.resume(|frame| {
                let ip = frame.ip.get();
                let sp = frame.sp.get();
                let outcome = match &delegate {
                    Some(delegate) if closes && error.is(&exc::GENERATOR_EXIT) => {
                        close_iterator(delegate).and(Err(error))
                    }
                    Some(delegate) => throw_into(delegate, error, closes),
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
    pub(super) fn delegate(&self) -> Option<Value> {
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
            Ok(Resumed::Yielded(_)) => raise!(RUNTIME_ERROR, "{} ignored GeneratorExit", noun(self.ty())),
            Ok(Resumed::Returned(result)) => Ok(result),
            Err(error) => error.unless(&exc::GENERATOR_EXIT).map(|()| Value::NONE),
        }
    }

    /// Finish a generator that is at rest, without running any more of it.
    pub(super) fn abandon(&self) {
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

    /// As the outcome of `__next__`.
    #[inline(always)]
    pub(super) fn into_next(self) -> PyResult<Option<Value>> {
        match self {
            Resumed::Yielded(item) => Ok(Some(item)),
            Resumed::Returned(result) if result.is_none() => Ok(None),
            Resumed::Returned(result) => Err(stop_iteration(result)),
        }
    }

    pub(super) fn into_item(self) -> PyResult {
        match self {
            Resumed::Yielded(item) => Ok(item),
            Resumed::Returned(result) => Err(stop_iteration(result)),
        }
    }
}

fn throw_into(iterator: &Value, error: Error, closes: bool) -> PyResult<Resumed> {
    if let Some(generator) = iterator.cast::<GeneratorData>() {
        return generator.throw_or_pass(error, closes);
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
            report_unraisable(iterator, &error);
            Ok(())
        }
    }
}
