//! Frames.
//!
//! A frame is a fixed part, its locals and its value stack, in one piece. Calls take frames from a
//! stack that grows in chunks; a generator holds its frame inside itself.
//!
//! Invariant: a frame owns its function, its locals, and the values on its stack.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell, UnsafeCell};
use std::ops::Range;
use std::{ptr, slice};

pub(crate) use super::call_stack::{CALLS, check_depth};
use super::dispatch::Instruction;
use super::frame_object::FrameObject;
use super::routine::RoutineData;
use super::sampling::Link;
use crate::compile::CellId;
use crate::prelude::*;
use crate::types::cell::CellObject;
use crate::types::exception::{Exception, HANDLED};
use crate::types::function::Function;

#[repr(C)]
pub struct Frame {
    /// The instruction that is running, as of the last time the frame left the fast handlers.
    pub(crate) ip: Cell<*const Instruction>,
    /// The top of the value stack, while a generator or the dispatch loop is suspended.
    pub(crate) sp: Cell<*mut Value>,
    pub(crate) back: Cell<*const Frame>,
    /// Where the caller goes on. For a generator, that is on a yield, and the next is on a return.
    pub(crate) resume: Cell<*const Instruction>,
    /// Where on the caller's stack the result goes.
    pub(crate) result: Cell<*mut Value>,
    pub(crate) routine: *const RoutineData,
    pub(crate) extras: UnsafeCell<Option<allocator_api2::boxed::Box<Extras, Heap>>>,
    /// It comes last, so that it is released with the locals as one more of them.
    pub(crate) function: Function,
}

/// What few frames need. A frame that has it leaves by the general path.
#[derive(Default)]
pub(crate) struct Extras {
    /// How many of the exceptions being handled are this frame's.
    pub handling: Cell<usize>,
    /// Those exceptions, while its generator is suspended.
    pub set_aside: RefCell<Vec<Exception>>,
    pub object: Field<Option<FrameObject>>,
    pub namespace: Field<Option<Value>>,
    /// The free part of the previous chunk, if the frame had to start a new one.
    previous_chunk: Cell<Option<(*mut u8, *mut u8)>>,
    /// What the frame lies in, if it is apart from the call stack.
    block: Cell<Option<Buffer<u64>>>,
}

/// The bytes of a frame with that many locals and stack values. Five more are for an op that is halfway:
/// an operator that calls a method keeps its operands under the answer, and a built-in's loop keeps its state.
pub(crate) fn size_for(values: usize) -> usize {
    size_of::<Frame>() + (values + 5) * size_of::<Value>()
}

impl Frame {
    /// Look at the frame that is running, if any is.
    #[inline]
    pub fn with_current<T>(look: impl FnOnce(Option<&Frame>) -> T) -> T {
        // SAFETY: a frame outlives the native calls that it makes.
        look(unsafe { Frame::linked_by(&CALLS.current) })
    }

    /// The same for its routine alone, which compiled code can tell without making its frames.
    pub fn with_current_routine<T>(look: impl FnOnce(Option<&RoutineData>) -> T) -> T {
        // SAFETY: as above, and a stand-in is in the chain only while its code is making a call.
        #[cfg(feature = "jit")]
        unsafe {
            if CALLS.current.get().as_ref().is_some_and(Frame::is_stand_in) {
                return look(Some(crate::jit::routine_of(CALLS.current.get())));
            }
        }
        Frame::with_current(|frame| look(frame.map(Frame::routine)))
    }

    pub fn caller(&self) -> Option<&Frame> {
        // SAFETY: a running frame's caller is running too; a suspended one has none.
        unsafe { Frame::linked_by(&self.back) }
    }

    /// Whether this is no frame, but compiled code's stand-in for those that it has not made. It has only an `ip`.
    #[inline(always)]
    pub(super) fn is_stand_in(&self) -> bool {
        cfg!(feature = "jit") && self.ip.get().addr() & 1 != 0
    }

    /// # Safety
    /// The link is one of the chain of running frames.
    unsafe fn linked_by<'a>(link: &Cell<*const Frame>) -> Option<&'a Frame> {
        // SAFETY: the caller's promise. Other code runs only while compiled code is making a call.
        unsafe {
            #[cfg(feature = "jit")]
            if link.get().as_ref()?.is_stand_in() {
                link.set(crate::jit::frames_of(link.get()));
            }
            link.get().as_ref()
        }
    }

    /// What a link of the chain is doing, and the next link. No frame is rebuilt for it.
    ///
    /// # Safety
    /// The link is one of the chain, and is making a call.
    pub(super) unsafe fn read_link(link: *const Frame) -> (Link, *const Frame) {
        // SAFETY: the caller's promise.
        unsafe {
            let frame = &*link;
            #[cfg(feature = "jit")]
            if frame.is_stand_in() {
                return crate::jit::samples::read_activation(link);
            }
            (Link::interpreted(link.addr(), frame.routine(), frame.op_index()), frame.back.get())
        }
    }

    /// Have compiled code that is running this frame write its variables back, and leave when its call returns.
    pub(super) fn bring_up_to_date(&self) {
        #[cfg(feature = "jit")]
        if self.ip.get().is_null() {
            // SAFETY: such a frame has the address of the stand-in in place of the top of its stack.
            unsafe { crate::jit::frames_of(self.sp.get().cast()) };
        }
    }

    /// A frame that is not on the call stack, where those of its callees may lie already.
    ///
    /// # Safety
    /// As for [`Frame::push`].
    #[cfg(feature = "jit")]
    pub(crate) unsafe fn apart<'a>(function: &Function, routine: &RoutineData) -> &'a Frame {
        let mut block = Buffer::<u64>::with_capacity_in(routine.frame_size / size_of::<u64>(), Heap);
        // SAFETY: the block has room, and lasts until the frame is popped.
        let frame = unsafe { Frame::initialise(block.as_mut_ptr().cast(), function, routine) };
        frame.extras().block.set(Some(block));
        frame
    }

    /// Set up a frame with no value in any local.
    ///
    /// # Safety
    /// `place` has `routine.frame_size` free bytes, and `routine` is the function's and is linked.
    #[inline(always)]
    pub(crate) unsafe fn initialise<'a>(place: *mut Frame, function: &Function, routine: &RoutineData) -> &'a Frame {
        // SAFETY: the caller's promise. Volatile, so that these few words are not given to `memset`.
        unsafe {
            let locals = place.add(1).cast::<Value>();
            place.expose_provenance();
            place.write(Frame {
                ip: Cell::new(routine.entry.get()),
                sp: Cell::new(locals.add(routine.local_count as usize)),
                back: Cell::new(ptr::null()),
                resume: Cell::new(ptr::null()),
                result: Cell::new(ptr::null_mut()),
                routine,
                extras: UnsafeCell::new(None),
                function: function.clone(),
            });
            (0..routine.local_count as usize).for_each(|index| locals.add(index).write_volatile(Value::MISSING));
            &*place
        }
    }

    /// The fixed part of a frame alone. Its variables must not be looked at.
    #[cfg(feature = "jit")]
    pub(super) fn without_variables(function: Function) -> Frame {
        Frame {
            ip: Cell::new(ptr::null()),
            sp: Cell::new(ptr::null_mut()),
            back: Cell::new(ptr::null()),
            resume: Cell::new(ptr::null()),
            result: Cell::new(ptr::null_mut()),
            routine: &*function.routine.get(),
            extras: UnsafeCell::new(None),
            function,
        }
    }

    /// A new frame on the call stack.
    ///
    /// # Safety
    /// `routine` is the function's and is linked. The frame is activated or popped before any older one ends, and is
    /// not used after its own end.
    #[inline(always)]
    pub(crate) unsafe fn push<'a>(function: &Function, routine: &RoutineData) -> PyResult<&'a Frame> {
        check_depth()?;
        let is_full = CALLS.end.get().addr() - CALLS.top.get().addr() < routine.frame_size;
        let previous_chunk = if is_full { Some(CALLS.start_chunk(routine.frame_size)?) } else { None };
        let place = CALLS.top.replace(CALLS.top.get().wrapping_add(routine.frame_size));
        // SAFETY: there is room now, and the rest is the caller's promise.
        let frame = unsafe { Frame::initialise(place.cast(), function, routine) };
        if previous_chunk.is_some() {
            frame.extras().previous_chunk.set(previous_chunk);
        }
        Ok(frame)
    }

    /// Make this the running frame, called by the one that was.
    ///
    /// # Safety
    /// The frame is new or woken. `resume` is what its caller can go on with, once a value has been written to
    /// `result`.
    #[inline(always)]
    pub(crate) unsafe fn activate(&self, resume: *const Instruction, result: *mut Value) {
        self.back.set(CALLS.current.replace(self));
        self.resume.set(resume);
        self.result.set(result);
        CALLS.headroom.set(CALLS.headroom.get() - 1);
    }

    /// # Safety
    /// It is the running frame, and its caller goes on next.
    #[inline(always)]
    pub(crate) unsafe fn deactivate(&self) {
        CALLS.current.set(self.back.get());
        CALLS.headroom.set(CALLS.headroom.get() + 1);
    }

    /// Clear the newest frame of the call stack, and give its room back.
    ///
    /// # Safety
    /// As for [`Frame::clear`].
    pub(crate) unsafe fn pop(&self) {
        let previous_chunk = self.existing_extras().and_then(|extras| extras.previous_chunk.get());
        let block = self.existing_extras().and_then(|extras| extras.block.take());
        // SAFETY: the caller's promise.
        unsafe { self.clear() };
        match previous_chunk {
            _ if block.is_some() => {}
            Some(previous) => CALLS.leave_chunk(previous),
            None => CALLS.top.set(ptr::from_ref(self).cast_mut().cast()),
        }
    }

    /// Drop all that the frame owns, or hand it to its frame object if that lives on.
    ///
    /// # Safety
    /// Its value stack is empty, and it is not used again.
    pub(crate) unsafe fn clear(&self) {
        if let Some(extras) = self.existing_extras() {
            self.stop_handling(0);
            if let Some(object) = extras.object.take() {
                object.outlive(self);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.drop_contents(self.routine().local_count as usize) }
    }

    /// Drop the extras, the function, and the first `values` of the locals and the stack.
    ///
    /// # Safety
    /// The frame is not used again, and no frame object points to it.
    pub(crate) unsafe fn drop_contents(&self, values: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            *self.extras.get() = None;
            (0..values).rev().for_each(|index| self.first_local().add(index).drop_in_place());
            drop(ptr::read(&self.function));
        }
    }

    #[inline(always)]
    pub fn routine(&self) -> &RoutineData {
        // SAFETY: the function keeps every routine that it has had.
        unsafe { &*self.routine }
    }

    #[inline(always)]
    pub(crate) fn first_local(&self) -> *mut Value {
        ptr::with_exposed_provenance_mut(ptr::from_ref(self).addr() + size_of::<Frame>())
    }

    #[inline(always)]
    pub fn locals(&self) -> &[Field<Value>] {
        // SAFETY: the locals follow the fixed part.
        unsafe { slice::from_raw_parts(self.first_local().cast(), self.routine().local_count as usize) }
    }

    #[inline(always)]
    pub(crate) fn stack_base(&self) -> *mut Value {
        self.first_local().wrapping_add(self.routine().local_count as usize)
    }

    /// From the bottom of the value stack to the end of the frame.
    #[inline(always)]
    pub(crate) fn stack_room(&self) -> Range<*mut Value> {
        self.stack_base()..self.first_local().wrapping_byte_add(self.routine().frame_size - size_of::<Frame>())
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    pub fn cell(&self, id: CellId) -> CellObject {
        let cell = match id {
            CellId::Own(local) => self.locals()[local.0 as usize].get(),
            CellId::Free(index) => self.function.closure.items()[index as usize].clone(),
        };
        cell.downcast().unwrap_or_else(|_| CellObject::new(Value::MISSING))
    }

    #[inline(always)]
    pub(crate) fn existing_extras(&self) -> Option<&Extras> {
        // SAFETY: once they exist, they are replaced only when the frame ends.
        unsafe { (*self.extras.get()).as_deref() }
    }

    pub(crate) fn extras(&self) -> &Extras {
        // SAFETY: there is no reference to extras that do not exist.
        self.existing_extras().unwrap_or_else(|| unsafe {
            (*self.extras.get()).insert(allocator_api2::boxed::Box::new_in(Extras::default(), Heap))
        })
    }

    pub fn namespace(&self) -> Option<Value> {
        self.existing_extras()?.namespace.get()
    }

    /// Which op is running.
    pub fn op_index(&self) -> u32 {
        self.routine().op_index(self.ip.get()).unwrap_or(0)
    }

    pub fn line(&self) -> u32 {
        self.routine().compiled().positions[self.op_index() as usize].line
    }

    #[inline(always)]
    pub(crate) fn handling(&self) -> usize {
        self.existing_extras().map_or(0, |extras| extras.handling.get())
    }

    pub(crate) fn start_handling(&self, exception: Exception) {
        HANDLED.borrow_mut().push(exception);
        self.extras().handling.update(|count| count + 1);
    }

    /// Stop handling all but the outermost `keep` of this frame's exceptions.
    pub(crate) fn stop_handling(&self, keep: usize) {
        if let Some(dropped @ 1..) = self.handling().checked_sub(keep) {
            let mut handled = HANDLED.borrow_mut();
            let len = handled.len() - dropped;
            handled.truncate(len);
            self.extras().handling.set(keep);
        }
    }
}
