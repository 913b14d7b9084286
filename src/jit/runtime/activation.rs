//! One run of a region, and how the interpreter's frames are rebuilt from it.
//!
//! While compiled code makes a call, its activation stands in the chain of frames for all the frames that it has not
//! made. One mechanism serves an exit, a traceback and `sys._getframe`: the frames are rebuilt from the snapshot of the
//! place where the code is. If that happens during a call, the code finds so when the call returns, and leaves.

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;

use smallvec::SmallVec;

use super::calls::{PENDING, Pending};
use super::take_raised;
use crate::jit::ir::{Cause, FrameState, Id, Recipe, Rep, Resume, Snapshot, Virtual};
use crate::jit::layout::{self, Kept};
use crate::jit::region::{Exit, Home, Region};
use crate::prelude::*;
use crate::types::exception::Exception;
use crate::vm::dispatch::{Next, Sp};
use crate::vm::frame::{CALLS, Frame};
use crate::vm::generator::GeneratorData;
use crate::vm::ops::sequels::{self, Sequel};
use crate::vm::routine::RoutineData;
use crate::vm::traceback;

/// It lies on the native stack. The row of a call's inputs follows it, and then the homes of the snapshots' values.
#[repr(C)]
pub struct Activation {
    /// Where a frame has its instruction: the exit of the call that is being made, with its low bit set.
    pub site: *const Exit,
    pub rebuilt: Cell<*mut Rebuilt>,
    /// The frame that the region runs, or else the one that has called it.
    pub back: *const Frame,
    /// What the call has returned.
    pub answer: u64,
}

const _: () = assert!(offset_of!(Activation, site) == offset_of!(Frame, ip));

pub struct Rebuilt {
    outermost: *const Frame,
    innermost: *const Frame,
    sp: Sp,
    /// What the code borrows from the frames, which a script can now change.
    _held: Vec<Value>,
}

struct Rebuilder<'a> {
    activation: &'a Activation,
    region: &'a Region,
    snapshot: &'a Snapshot,
    /// The objects that have been made, each of which is made once.
    made: SmallVec<[(Id, Value); 8]>,
    held: Vec<Value>,
}

impl Activation {
    fn row(&self) -> *const Value {
        ptr::with_exposed_provenance(ptr::from_ref(self).addr() + size_of::<Activation>())
    }

    /// # Safety
    /// The code is making a call.
    unsafe fn exit(&self) -> &Exit {
        // SAFETY: the caller's promise.
        unsafe { &*self.site.map_addr(|address| address & !1) }
    }

    /// # Safety
    /// Compiled code has stored a `T` there.
    unsafe fn read<T>(&self, offset: u32) -> T {
        // SAFETY: the caller's promise.
        unsafe { ptr::with_exposed_provenance::<T>(ptr::from_ref(self).addr() + offset as usize).read_unaligned() }
    }

    /// # Safety
    /// The code is at this exit.
    unsafe fn rebuild(&self, exit: &Exit) -> Rebuilt {
        let snapshot = exit.snapshot();
        let mut rebuilder =
            Rebuilder { activation: self, region: exit.region(), snapshot, made: SmallVec::new(), held: Vec::new() };
        // SAFETY: the caller's promise.
        unsafe { rebuilder.frames(exit.snapshot(), exit.cause == Cause::Called) }
    }
}

impl Rebuilder<'_> {
    /// # Safety
    /// The value is one of the snapshot that the code is at.
    #[inline(always)]
    unsafe fn value(&mut self, id: Id) -> Value {
        let bits = match self.region.homes[id.0 as usize] {
            Home::Constant(Rep::Word, index) => self.region.constants[index as usize] as u64,
            // SAFETY: the caller's promise.
            Home::Slot(Rep::Word, offset) => unsafe { self.activation.read(offset) },
            // SAFETY: as above.
            _ => return unsafe { self.boxed(id) },
        };
        Kept::from_bits(bits).value()
    }

    /// # Safety
    /// As for [`Rebuilder::value`], of a value that is not held as a word.
    unsafe fn boxed(&mut self, id: Id) -> Value {
        let (rep, bits) = match self.region.homes[id.0 as usize] {
            Home::Constant(rep, index) => (rep, self.region.constants[index as usize]),
            // SAFETY: the caller's promise.
            Home::Slot(Rep::Wide, offset) => (Rep::Wide, unsafe { self.activation.read(offset) }),
            // SAFETY: as above.
            Home::Slot(Rep::Bool, offset) => (Rep::Bool, unsafe { self.activation.read::<u8>(offset) }.into()),
            // SAFETY: as above.
            Home::Slot(rep, offset) => (rep, unsafe { self.activation.read::<i64>(offset) }.into()),
            Home::Nowhere => (Rep::Word, 0),
        };
        let made = self.made.iter().find(|(made, _)| *made == id).map(|(_, value)| value.clone());
        let value = match rep {
            _ if let Some(made) = made => return made,
            // SAFETY: the caller's promise.
            Rep::Word => unsafe { self.make(id) },
            Rep::Char => return layout::characters()[bits as usize].clone(),
            Rep::Bool => return (bits != 0).into(),
            Rep::Int | Rep::Wide => Value::from(bits),
            Rep::Float => Value::from(f64::from_bits(bits as u64)),
        };
        self.made.extend(value.header().map(|_| (id, value.clone())));
        value
    }

    /// # Safety
    /// As for [`Rebuilder::value`], of a virtual object.
    unsafe fn make(&mut self, id: Id) -> Value {
        let object = self.snapshot.object(id).expect("a value that has no home is virtual");
        // SAFETY: the caller's promise.
        unsafe {
            let parts = SmallVec::<[Value; 8]>::from_iter(object.parts.iter().map(|&part| self.value(part)));
            object.recipe.make(parts.into_iter())
        }
    }

    /// Give a virtual exception the traceback that it has at a frame, with a frame for each that it has ended.
    ///
    /// # Safety
    /// As for [`Rebuilder::value`], and the frame is that of the exception's routine.
    unsafe fn trace(&mut self, raised: &Virtual, frame: &Frame) -> Exception {
        let inner = self.snapshot.object(raised.parts[0]).filter(|it| matches!(it.recipe, Recipe::Raised(..)));
        // SAFETY: the caller's promise. A frame that has ended has its function and its locals among the parts.
        let exception = unsafe {
            match inner.map(|inner| (inner, inner.recipe)) {
                Some((inner, Recipe::Raised(routine, _))) => {
                    let function = self.value(inner.parts[1]).downcast().ok().expect("it is a function");
                    let callee = Frame::apart(&function, routine.routine());
                    callee.back.set(frame);
                    callee.locals().iter().zip(&inner.parts[2..]).for_each(|(local, &id)| local.set(self.value(id)));
                    let exception = self.trace(inner, callee);
                    callee.pop();
                    exception
                }
                _ => Error::raised(self.value(raised.parts[0]).downcast().ok().expect("it is an exception")).0,
            }
        };
        if let Recipe::Raised(routine, op) = raised.recipe {
            frame.ip.set(routine.routine().instruction(op));
            traceback::extend(&exception, frame, routine.routine().compiled().positions[op as usize]);
        }
        exception
    }

    /// # Safety
    /// The code is at this snapshot.
    unsafe fn frames(&mut self, snapshot: &Snapshot, is_running: bool) -> Rebuilt {
        // SAFETY: the caller's promise. The builder has followed the code, so each frame gets a state that it can be in.
        unsafe {
            let mut outermost = ptr::null();
            let mut caller = self.activation.back;
            let mut sp = ptr::null_mut();
            for (index, state) in snapshot.frames.iter().enumerate() {
                let end = snapshot.frames.get(index + 1).map_or(snapshot.values.len(), |callee| callee.base);
                let frame = self.frame_for(state, &snapshot.values, index == 0);
                if !ptr::eq(frame, caller) {
                    frame.back.set(caller);
                }
                if index > 0 {
                    frame.resume.set(state.sequel.continuation(&*(*caller).ip.get()));
                    frame.result.set(sp);
                } else {
                    outermost = frame;
                }
                if let Some(raised) = snapshot.object(snapshot.values[state.handled()]) {
                    frame.ip.set(state.routine.routine().instruction(state.op));
                    frame.start_handling(self.trace(raised, frame));
                }
                sp = self.fill(frame, state, &snapshot.values[state.first_local()..end], is_running);
                caller = frame;
            }
            Rebuilt { outermost, innermost: caller, sp, _held: std::mem::take(&mut self.held) }
        }
    }

    /// # Safety
    /// As for [`Rebuilder::frames`].
    unsafe fn frame_for<'a>(&mut self, state: &FrameState, values: &[Id], is_outermost: bool) -> &'a Frame {
        // SAFETY: the caller's promise. A generator is kept by the frame that runs it.
        unsafe {
            if is_outermost && state.taken.is_some() {
                return &*self.activation.back;
            }
            match self.value(values[state.generator()]).exact::<GeneratorData>().and_then(|it| it.frame()) {
                Some(frame) => &*ptr::from_ref(frame),
                None => {
                    let function = self.value(values[state.function()]).downcast().ok().expect("it is a function");
                    Frame::apart(&function, state.routine.routine())
                }
            }
        }
    }

    /// Write the frame's locals and stack, and give the top of that.
    ///
    /// # Safety
    /// As for [`Rebuilder::frames`].
    unsafe fn fill(&mut self, frame: &Frame, state: &FrameState, values: &[Id], is_running: bool) -> Sp {
        frame.ip.set(state.routine.routine().instruction(state.op));
        for (index, &id) in values.iter().enumerate() {
            // SAFETY: a slot that has been taken, or is new, holds nothing to release.
            unsafe {
                match state.taken.as_ref().and_then(|taken| taken.get(index)) {
                    Some(false) if is_running => self.held.push(frame.locals()[index].get()),
                    Some(false) => {}
                    _ => frame.first_local().add(index).write(self.value(id)),
                }
            }
        }
        frame.first_local().wrapping_add(values.len())
    }
}

/// The innermost of the frames that an activation stands for, which are rebuilt if they have not been.
///
/// # Safety
/// `activation` is one whose code is making a call.
#[cold]
pub unsafe fn frames_of(activation: *const Frame) -> *const Frame {
    // SAFETY: the caller's promise.
    unsafe {
        let activation = &*activation.cast::<Activation>();
        if activation.rebuilt.get().is_null() {
            let rebuilt = activation.rebuild(activation.exit());
            activation.rebuilt.set(Box::into_raw(Box::new(rebuilt)));
        }
        (*activation.rebuilt.get()).innermost
    }
}

/// The routine of the innermost of those frames.
///
/// # Safety
/// As for [`frames_of`].
pub unsafe fn routine_of<'a>(activation: *const Frame) -> &'a RoutineData {
    // SAFETY: the caller's promise.
    unsafe { (*activation.cast::<Activation>()).exit().routine.routine() }
}

/// Leave compiled code, and say where the interpreter goes on. It runs no Python code.
///
/// # Safety
/// The code is at this exit, and returns at once.
pub unsafe extern "C" fn leave(activation: &Activation, exit: &Exit) -> Next {
    // SAFETY: the caller's promise.
    unsafe {
        let is_call = matches!(exit.cause, Cause::Called | Cause::Raised);
        let raised = (exit.cause == Cause::Raised || is_call && activation.answer == 0).then(take_raised);
        let was_asked_for = exit.cause == Cause::Called && !activation.rebuilt.get().is_null();
        let rebuilt = if was_asked_for { *Box::from_raw(activation.rebuilt.get()) } else { activation.rebuild(exit) };
        let frame = &*rebuilt.innermost;
        let mut sp = rebuilt.sp;
        let snapshot = exit.snapshot();
        CALLS.current.set(frame);
        CALLS.headroom.update(|headroom| headroom - exit.frames_made() as isize);
        let mut push = |value: Value| {
            sp.write(value);
            sp = sp.add(1);
        };
        let has_raised = raised.is_some();
        let resume = snapshot.resume;
        match (raised, exit.answers) {
            (Some(error), _) if snapshot.is_handling() => push(Error::raised(error.0).0.into()),
            (Some(error), _) => push(error.0.into()),
            (None, Some(count)) => (0..count.into()).for_each(|index| push(activation.row().add(index).read())),
            (None, None) if is_call => push(Value::from_bits(activation.answer)),
            (None, None) => {}
        }
        for &id in &exit.owned {
            drop(Value::from_bits(match exit.region().homes[id.0 as usize] {
                Home::Slot(_, offset) => activation.read(offset),
                Home::Constant(_, index) => exit.region().constants[index as usize] as u64,
                Home::Nowhere => unreachable!("an exit's values have homes"),
            }));
        }
        exit.learn(frame, sp);
        if exit.region().has_calls {
            exit.region().runs.update(|runs| runs - 1);
        }
        let continuation = match resume {
            _ if has_raised => &*sequels::RAISE,
            Resume::After(sequel) => Sequel::continuation(sequel, &*frame.ip.get()),
            Resume::Before if exit.cause == Cause::Finished => frame.ip.get(),
            Resume::Before => &*sequels::REDO,
        };
        let next = Next(continuation, sp);
        if exit.region().is_call() {
            PENDING.set(Some(Pending::Frames(rebuilt.outermost, next)));
        }
        next
    }
}
