//! What a general handler sees of the machine, as a safe type.
//!
//! Invariant: compiled code keeps to the stack effects in the opcode table and stays within its
//! `max_stack`, which the compiler checks. That is what makes pushing and popping here sound.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::{ptr, slice};

use super::dispatch::{self, Called, Handler, Instruction, Ip, Next, ON_STACK, Sp};
use super::frame::Frame;
use super::{globals, unwind};
use crate::compile::{ConstId, Label, NameId};
use crate::prelude::*;
use crate::types::function::Function;

pub(super) struct Context {
    pub frame: &'static Frame,
    pub instruction: &'static Instruction,
    next: Ip,
    sp: Sp,
}

/// Run a general handler's body, and say where to go on.
///
/// # Safety
/// As for [`dispatch::dispatch`].
#[inline(always)]
pub(super) unsafe fn run(ip: Ip, sp: Sp, frame: *const Frame, body: impl FnOnce(&mut Context) -> PyResult<()>) -> Next {
    // SAFETY: the caller's promise.
    let mut context = unsafe { Context { frame: &*frame, instruction: &*ip, next: ip.add(1), sp } };
    context.frame.ip.set(ip);
    match body(&mut context) {
        Err(error) => unwind::raise(error, context.sp),
        Ok(()) if dispatch::is_poll_due() => dispatch::poll_before(Next(context.next, context.sp)),
        Ok(()) => Next(context.next, context.sp),
    }
}

/// Declare general handlers. Each gets the op's fields, and its body is safe code. The work is
/// done in a function apart, `name::work`, since one with locals to drop could not jump to the next
/// handler. Compiled code calls that too.
macro_rules! general {
    ($($(#[$doc:meta])* fn $name:ident($context:ident $(, $op:pat_param)?) $body:block)*) => {$(
        #[allow(non_camel_case_types)]
        pub(in crate::vm) enum $name {}

        impl $name {
            #[allow(unsafe_code, improper_ctypes_definitions)]
            #[inline(never)]
            pub(in crate::vm) unsafe extern "C" fn work(ip: Ip, sp: Sp, frame: *const Frame) -> Next {
                #[inline(always)]
                fn body($context: &mut Context) -> PyResult<()> {
                    $(let $op = *$context.instruction.op() else { unreachable!() };)?
                    $body
                }
                // SAFETY: a handler is called as `dispatch` says.
                unsafe { $crate::vm::context::run(ip, sp, frame, body) }
            }
        }

        $(#[$doc])*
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

impl Context {
    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) -> PyResult<()> {
        // SAFETY: the module's invariant.
        unsafe {
            self.sp.write(value.into());
            self.sp = self.sp.add(1);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Value {
        // SAFETY: the module's invariant.
        unsafe {
            self.sp = self.sp.sub(1);
            self.sp.read()
        }
    }

    /// The top `count` values, deepest first.
    #[inline(always)]
    pub fn top(&self, count: usize) -> &[Value] {
        // SAFETY: the module's invariant.
        unsafe { slice::from_raw_parts(self.sp.sub(count), count) }
    }

    #[inline(always)]
    pub fn top_mut(&mut self, count: usize) -> &mut [Value] {
        // SAFETY: the module's invariant.
        unsafe { slice::from_raw_parts_mut(self.sp.sub(count), count) }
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
        self.sp = self.sp.wrapping_sub(count);
        // SAFETY: the module's invariant, and nothing can be pushed over them during the borrow.
        Popped(unsafe { slice::from_raw_parts(self.sp, count) }.iter())
    }

    #[inline(always)]
    pub fn discard(&mut self, count: usize) {
        (0..count).for_each(|_| drop(self.pop()));
    }

    /// Where an operand that is not on the stack lies.
    #[inline(always)]
    fn place(&self, operand: usize) -> &'static Field<Value> {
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
    pub fn name(&self, id: NameId) -> &'static Str {
        &self.frame.routine().code.tables().names[id.0 as usize]
    }

    /// The items of a constant that is a tuple.
    #[inline(always)]
    pub fn constant_items(&self, id: ConstId) -> &'static [Value] {
        self.frame.routine().code.tables().constants[id.0 as usize].cast().map_or(&[], |tuple: &Tuple| tuple.items())
    }

    /// Use another handler from now on.
    #[inline(always)]
    pub fn specialise(&self, handler: Handler) {
        self.instruction.specialise(handler);
    }

    /// Go on with what `prepare_call` gave; its result is pushed, and then `resume` runs.
    #[inline(always)]
    pub fn enter(&mut self, called: Called, resume: Option<&'static Instruction>) -> PyResult<()> {
        let resume = resume.map_or(self.next, ptr::from_ref);
        match called {
            Called::Frame(frame) => {
                frame.activate(resume, self.sp);
                self.go_to(Next(frame.ip.get(), frame.sp.get()))
            }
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

    /// The top of the stack, for a routine that changes frames.
    #[inline(always)]
    pub fn sp(&self) -> Sp {
        self.sp
    }

    /// Go on where such a routine says.
    #[inline(always)]
    pub fn go_to(&mut self, next: Next) -> PyResult<()> {
        Next(self.next, self.sp) = next;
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
