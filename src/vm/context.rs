//! What a general handler sees of the machine, as a safe type.
//!
//! Every push and pop is checked against the bounds of the frame's stack. That a handler uses the operands of its op,
//! and leaves the stack as the opcode table says, is promised once, by the table in `ops` that pairs them.
#![allow(unsafe_code)]

use std::ops::{Deref, Range};
use std::{ptr, slice};

use super::dispatch::{self, Called, Handler, Instruction, Ip, Next, ON_STACK, Sp};
use super::frame::Frame;
use super::generator::{self, GeneratorData};
use super::{globals, unwind};
use crate::compile::{CodeKind, ConstId, Label, NameId};
use crate::prelude::*;
use crate::types::function::Function;

pub(super) struct Context<'a> {
    pub frame: &'a Frame,
    pub instruction: &'a Instruction,
    next: Ip,
    sp: Sp,
    /// How far `sp` may go. It is empty once another frame is to go on.
    bounds: Range<Sp>,
}

/// Run a general handler's body, and say where to go on.
///
/// # Safety
/// As for [`dispatch::dispatch`], and `body` keeps to the op's row in the opcode table.
#[inline(always)]
pub(super) unsafe fn run(ip: Ip, sp: Sp, frame: *const Frame, body: impl FnOnce(&mut Context) -> PyResult<()>) -> Next {
    // SAFETY: the caller's promise.
    let (frame, instruction) = unsafe { (&*frame, &*ip) };
    let mut context = Context { frame, instruction, next: ip.wrapping_add(1), sp, bounds: frame.stack_room() };
    frame.ip.set(ip);
    let outcome = body(&mut context);
    // SAFETY: a context holds a state of the running frame.
    unsafe {
        match outcome {
            Err(error) => unwind::raise(error, context.sp),
            Ok(()) if dispatch::is_poll_due() => dispatch::poll_before(Next(context.next, context.sp)),
            Ok(()) => Next(context.next, context.sp),
        }
    }
}

/// Run an op's general handler on a row of values in place of a frame's stack. All its operands are there.
///
/// # Safety
/// The op is detachable. The row has room for `room` values, and starts with its `count` operands and then a function
/// of its routine. The caller gives those up, and owns what the op pushes unless it raises.
#[cfg(feature = "jit")]
pub(crate) unsafe fn run_detached(op: &crate::compile::Op, row: Sp, count: usize, room: usize) -> PyResult<()> {
    let body = super::ops::detached::body_for(*op).expect("the op is detachable");
    let instruction = &Instruction { op, ..Instruction::continuation(|_, _, _| dispatch::Exit::Paused) };
    // SAFETY: the caller's promise.
    unsafe {
        let frame = &Frame::without_variables(Ref::from_value_unchecked(row.add(count).read()));
        let mut context =
            Context { frame, instruction, next: ptr::null(), sp: row.add(count), bounds: row..row.add(room) };
        body(&mut context).inspect_err(|_| context.discard(context.sp.offset_from_unsigned(row)))
    }
}

#[cold]
#[inline(never)]
fn out_of_bounds() -> ! {
    panic!("a handler has left its frame's stack")
}

/// Declare general handlers. Each gets the op's fields, and its body is safe code. The work is
/// done in a function apart, `name::work`, since one with locals to drop could not jump to the next
/// handler.
macro_rules! general {
    ($($(#[$doc:meta])* fn $name:ident($context:ident $(, $op:pat_param)?) $body:block)*) => {$(
        #[allow(non_camel_case_types)]
        pub(in crate::vm) enum $name {}

        impl $name {
            #[inline(always)]
            pub(in crate::vm) fn body($context: &mut Context) -> PyResult<()> {
                $(let $op = *$context.instruction.op() else { unreachable!() };)?
                $body
            }

            /// # Safety
            /// As for `dispatch`, at an instruction whose op this handler is for.
            #[allow(unsafe_code, improper_ctypes_definitions)]
            #[inline(never)]
            pub(in crate::vm) unsafe extern "C" fn work(ip: Ip, sp: Sp, frame: *const Frame) -> Next {
                // SAFETY: a handler is called as `dispatch` says.
                unsafe { $crate::vm::context::run(ip, sp, frame, $name::body) }
            }
        }

        $(#[$doc])*
        /// # Safety
        /// As for `dispatch`, at an instruction whose op this handler is for.
        #[allow(unsafe_code)]
        #[inline(never)]
        pub(in crate::vm) unsafe fn $name(ip: Ip, sp: Sp, frame: *const Frame) -> Exit {
            // SAFETY: `work` gives a state of the frame that it leaves current.
            unsafe {
                let Next(ip, sp) = $name::work(ip, sp, frame);
                $crate::vm::dispatch::dispatch(ip, sp, $crate::vm::frame::CALLS.current.get())
            }
        }
    )*};
}

pub(super) use general;

impl<'a> Context<'a> {
    /// Where the top `count` values start.
    #[inline(always)]
    fn under(&self, count: usize) -> Sp {
        if count > (self.sp.addr() - self.bounds.start.addr()) / size_of::<Value>() {
            out_of_bounds();
        }
        self.sp.wrapping_sub(count)
    }

    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) -> PyResult<()> {
        let value = value.into();
        if self.sp >= self.bounds.end {
            out_of_bounds();
        }
        // SAFETY: there is room.
        unsafe {
            self.sp.write(value);
            self.sp = self.sp.add(1);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Value {
        self.sp = self.under(1);
        // SAFETY: the stack owned the value, and has given it up.
        unsafe { self.sp.read() }
    }

    /// The top `count` values, deepest first.
    #[inline(always)]
    pub fn top(&self, count: usize) -> &[Value] {
        // SAFETY: the stack has that many.
        unsafe { slice::from_raw_parts(self.under(count), count) }
    }

    #[inline(always)]
    pub fn top_mut(&mut self, count: usize) -> &mut [Value] {
        // SAFETY: the stack has that many.
        unsafe { slice::from_raw_parts_mut(self.under(count), count) }
    }

    /// The value that lies `depth` down; the top is 1.
    #[inline(always)]
    pub fn peek(&self, depth: u32) -> &Value {
        &self.top(depth as usize)[0]
    }

    /// The same, where the compiler put a `T`.
    #[inline(always)]
    pub fn peek_as<T: Payload>(&self, depth: u32) -> &Ref<T> {
        self.peek(depth).cast().expect("compiled code keeps its containers on the stack")
    }

    #[inline(always)]
    pub fn pop_many(&mut self, count: usize) -> Popped<'_> {
        self.sp = self.under(count);
        // SAFETY: the stack had that many, and nothing can be pushed over them during the borrow.
        Popped(unsafe { slice::from_raw_parts(self.sp, count) }.iter())
    }

    #[inline(always)]
    pub fn discard(&mut self, count: usize) {
        self.pop_many(count).rev().for_each(drop);
    }

    /// Where an operand that is not on the stack lies.
    #[inline(always)]
    fn place(&self, operand: usize) -> &'a Field<Value> {
        let address = if operand & 1 != 0 { ptr::from_ref(self.frame).addr() + operand - 1 } else { operand };
        // SAFETY: the linker, and after it `globals`, keep operands pointing at values.
        unsafe { &*ptr::with_exposed_provenance(address) }
    }

    /// The values of the op's first `N` operands, which are its sources.
    #[inline(always)]
    pub fn sources<const N: usize>(&mut self) -> PyResult<[Value; N]> {
        let mut values = [Value::MISSING; N];
        for index in (0..N).rev() {
            let operand = self.instruction.operands[index].get();
            let value = if operand == ON_STACK { self.pop() } else { self.place(operand).get() };
            std::mem::forget(std::mem::replace(&mut values[index], value));
        }
        for (index, value) in values.iter_mut().enumerate() {
            if value.is_missing() {
                *value = globals::load(self.frame, self.instruction, index)?;
            }
        }
        Ok(values)
    }

    /// Put a result where the op's operand `index`, its destination, says.
    #[inline(always)]
    pub fn store(&mut self, index: usize, value: Value) -> PyResult<()> {
        let operand = self.instruction.operands[index].get();
        if operand == ON_STACK {
            return self.push(value);
        }
        // SAFETY: this only looks at the word.
        if operand & 1 == 0 && unsafe { (*self.place(operand).as_ptr()).is_missing() } {
            return globals::store(self.frame, self.instruction, index, value);
        }
        self.place(operand).set(value);
        Ok(())
    }

    /// Whether that destination is the stack, where a call in this dispatch loop leaves its result.
    #[inline(always)]
    pub fn stores_on_stack(&self, index: usize) -> bool {
        self.instruction.operands[index].get() == ON_STACK
    }

    /// Let `update` change the variable that is both the op's first source and its destination, given
    /// its second source; `None` if there is no such variable. `update` must run no Python code.
    #[inline(always)]
    pub fn update_in_place<T>(&mut self, update: impl FnOnce(&mut Value, &Value) -> Option<T>) -> Option<T> {
        let [left, right, to] = [0, 1, 2].map(|index| self.instruction.operands[index].get());
        if left != to || left == ON_STACK || left == right {
            return None;
        }
        // SAFETY: the two places differ, and nothing else runs meanwhile.
        let outcome = unsafe {
            let other = if right == ON_STACK { self.peek(1) } else { &*self.place(right).as_ptr() };
            update(&mut *self.place(left).as_ptr(), other)?
        };
        self.discard(usize::from(right == ON_STACK));
        Some(outcome)
    }

    #[inline(always)]
    pub fn jump_if(&mut self, condition: bool, target: Label) -> PyResult<()> {
        if condition {
            self.next = self.frame.routine().instruction_at(target.0);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn name(&self, id: NameId) -> &'a Str {
        &self.frame.routine().code.tables().names[id.0 as usize]
    }

    /// The items of a constant that is a tuple.
    #[inline(always)]
    pub fn constant_items(&self, id: ConstId) -> &'a [Value] {
        self.frame.routine().code.tables().constants[id.0 as usize].cast().map_or(&[], |tuple: &Tuple| tuple.items())
    }

    /// Use another handler from now on.
    #[inline(always)]
    pub fn specialise(&self, handler: Handler) {
        self.instruction.specialise(handler);
    }

    /// From a hook that has changed nothing: have the instruction's own handler do it.
    pub fn go_on_unhooked(&mut self) -> PyResult<()> {
        static UNHOOKED: Global<Instruction> = Global::new(Instruction::continuation(|_, sp, frame| {
            // SAFETY: the frame is at that instruction, and its stack is as it was.
            unsafe { (*(*frame).ip.get()).unhooked.get()((*frame).ip.get(), sp, frame) }
        }));
        self.next = &*UNHOOKED;
        Ok(())
    }

    /// Go on with what `prepare_call` gave; its result is pushed, and then `resume` runs.
    #[inline(always)]
    pub fn enter(&mut self, called: Called, resume: Option<&'static Instruction>) -> PyResult<()> {
        let resume = resume.map_or(self.next, ptr::from_ref);
        match called {
            // SAFETY: the result is pushed in place of the call's operands, as the op's row says.
            Called::Frame(frame) => unsafe { self.go_to(frame.activate(resume, self.sp)) },
            Called::Generator(generator) => {
                self.next = resume;
                self.push(generator)
            }
        }
    }

    /// Call a function in this dispatch loop, and push its result.
    #[inline(always)]
    pub fn call(&mut self, function: &Function, first: Option<&Value>, args: Args) -> PyResult<()> {
        self.enter(dispatch::prepare_call(function, first, args)?, None)
    }

    /// Resume the generator on top of the stack in this dispatch loop, and say whether it had anything left to run.
    /// What it yields or returns is pushed, and then the first or the second of `after` runs.
    #[inline(always)]
    pub fn resume_generator(&mut self, sent: Value, after: &'static [Instruction; 2]) -> PyResult<bool> {
        // SAFETY: the stack holds the generator, and has room for one value more than its code pushes.
        unsafe {
            let Some(next) = self.peek_as::<GeneratorData>(1).enter(sent, after, self.sp)? else { return Ok(false) };
            self.go_to(next).map(|()| true)
        }
    }

    /// Give an item that is being yielded to the generator's sink, and say whether that has taken it.
    #[inline(always)]
    pub fn offer(&self, item: &Value) -> bool {
        // SAFETY: code of that kind runs only in a generator's frame.
        self.is_in_generator() && unsafe { generator::of(self.frame) }.offer(item)
    }

    #[inline(always)]
    fn is_in_generator(&self) -> bool {
        self.frame.routine().compiled().kind == CodeKind::Generator
    }

    /// Yield from the frame. What is sent goes to this instruction if it `repeats`, and else to the next.
    #[inline(always)]
    pub fn suspend(&mut self, item: Value, repeats: bool) -> PyResult<()> {
        assert!(self.is_in_generator() && !self.bounds.is_empty());
        let continue_at = if repeats { self.instruction } else { self.next };
        // SAFETY: the frame is a generator's, and is still the running one.
        unsafe { self.go_to(generator::suspend_handling(self.frame, self.sp, continue_at, item)) }
    }

    /// Return from the frame.
    ///
    /// # Safety
    /// The frame ends here, so this is the last thing that the handler does.
    #[inline(always)]
    pub unsafe fn finish(&mut self, result: Value) -> PyResult<()> {
        // SAFETY: the caller's promise.
        unsafe { self.go_to(unwind::finish(self.frame, self.sp, result)) }
    }

    /// # Safety
    /// `next` is a state of the frame that has just become the running one.
    #[inline(always)]
    unsafe fn go_to(&mut self, next: Next) -> PyResult<()> {
        Next(self.next, self.sp) = next;
        self.bounds = self.sp..self.sp;
        Ok(())
    }
}

/// Values taken off the stack, deepest first. Those not moved out are dropped with it.
pub(super) struct Popped<'a>(slice::Iter<'a, Value>);

impl Iterator for Popped<'_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        // SAFETY: the stack has given the values up, and each is read once.
        self.0.next().map(|value| unsafe { ptr::read(value) })
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Popped<'_> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Value> {
        // SAFETY: as for `next`.
        self.0.next_back().map(|value| unsafe { ptr::read(value) })
    }
}

impl ExactSizeIterator for Popped<'_> {}

impl Deref for Popped<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.0.as_slice()
    }
}

impl Drop for Popped<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.by_ref().for_each(drop);
    }
}
