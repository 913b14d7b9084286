//! The registers of a fast handler, and the few things that it does with them.
//!
//! Nothing here is checked. A handler is called as `dispatch` says, for an instruction of the op that it was written
//! for; it is sound if it keeps to that op's row in the opcode table, and accounts for each reference.

use std::cell::Cell;
use std::ptr::{self, NonNull};

use crate::compile::Op;
use crate::object::{Header, destroy};
use crate::prelude::*;
use crate::vm::dispatch::{self, Exit, Handler, Ip, Next, ON_STACK, Sp};
use crate::vm::frame::{CALLS, Frame};

/// Where an operand is, as a const parameter.
pub type Kind = u8;
pub const STACK: Kind = 0;
pub const LOCAL: Kind = 1;
/// At an address: a constant or a global.
pub const FIXED: Kind = 2;

pub fn kind_of(operand: usize) -> Kind {
    if operand == ON_STACK {
        STACK
    } else if operand & 1 != 0 {
        LOCAL
    } else {
        FIXED
    }
}

/// The instance of a generic handler for an instruction's first operands, named in the brackets.
macro_rules! specialised {
    ($instruction:expr, [$($kind:ident)*] $handler:expr) => {
        $crate::vm::fast::machine::specialised!(@ $instruction, 0, [$($kind)*] $handler)
    };
    (@ $instruction:expr, $index:expr, [] $handler:expr) => { $handler as $crate::vm::dispatch::Handler };
    (@ $instruction:expr, $index:expr, [$kind:ident $($later:ident)*] $handler:expr) => {{
        use $crate::vm::fast::machine::{self, specialised};
        match machine::kind_of($instruction.operands[$index].get()) {
            machine::STACK => {
                const $kind: u8 = machine::STACK;
                specialised!(@ $instruction, $index + 1, [$($later)*] $handler)
            }
            machine::LOCAL => {
                const $kind: u8 = machine::LOCAL;
                specialised!(@ $instruction, $index + 1, [$($later)*] $handler)
            }
            _ => {
                const $kind: u8 = machine::FIXED;
                specialised!(@ $instruction, $index + 1, [$($later)*] $handler)
            }
        }
    }};
}

/// Declare fast handlers. A body works on a [`Machine`], and ends with one of its ways to go on.
macro_rules! fast {
    ($($(#[$doc:meta])* fn $name:ident $(<$($parameter:ident: $kind:ty),*>)? ($machine:ident) $body:block)*) => {$(
        $(#[$doc])*
        /// # Safety
        /// As for `dispatch`, at an instruction that this instance of the handler was chosen for.
        #[inline(never)]
        pub(in crate::vm) unsafe fn $name $(<$(const $parameter: $kind),*>)? (
            ip: Ip, sp: Sp, frame: *const Frame
        ) -> Exit {
            #[allow(unused_mut)]
            let mut $machine = Machine::new(ip, sp, frame);
            $body
        }
    )*};
}

pub(super) use {fast, specialised};

/// Objects whose last reference a handler has released, on their way to [`bury`].
static DEAD: Global<[Cell<u64>; 4]> = Global::new([const { Cell::new(0) }; 4]);

pub struct Machine {
    pub ip: Ip,
    pub sp: Sp,
    pub frame: *const Frame,
    /// The stack as it was, for a handler that gives up.
    first_sp: Sp,
    dead: usize,
}

/// # Safety
/// `word` is a value that stays alive while the result is used.
#[inline(always)]
pub unsafe fn header<'a>(word: u64) -> Option<&'a Header> {
    // SAFETY: the caller's promise.
    (word & 0b111 == 0).then(|| unsafe { &*ptr::with_exposed_provenance(word as usize) })
}

impl Machine {
    #[inline(always)]
    pub fn new(ip: Ip, sp: Sp, frame: *const Frame) -> Machine {
        Machine { ip, sp, frame, first_sp: sp, dead: 0 }
    }

    /// # Safety
    /// The machine was made from the arguments of a handler.
    #[inline(always)]
    pub unsafe fn op<'a>(&self) -> &'a Op {
        // SAFETY: the caller's promise.
        unsafe { (*self.ip).op() }
    }

    /// # Safety
    /// As for [`Machine::op`].
    #[inline(always)]
    pub unsafe fn operand(&self, index: usize) -> usize {
        // SAFETY: the caller's promise.
        unsafe { (*self.ip).operands[index].get() }
    }

    /// # Safety
    /// The operand is a local or an address, as `K` says.
    #[inline(always)]
    pub unsafe fn place<const K: Kind>(&self, index: usize) -> *mut Value {
        // SAFETY: the caller's promise.
        let operand = unsafe { self.operand(index) };
        ptr::with_exposed_provenance_mut(if K == LOCAL { self.frame.addr() + operand - 1 } else { operand })
    }

    /// Look at a source, popping it if it is on the stack; so take the last one first. It may be `MISSING`.
    ///
    /// # Safety
    /// The operand is a source, of the kind `K`. The result is used only until something is pushed or stored.
    #[inline(always)]
    pub unsafe fn source<'a, const K: Kind>(&mut self, index: usize) -> &'a Value {
        // SAFETY: the caller's promise.
        unsafe {
            if K == STACK {
                self.sp = self.sp.sub(1);
            }
            &*if K == STACK { self.sp } else { self.place::<K>(index) }
        }
    }

    /// The value that lies `depth` down; the top is 1.
    ///
    /// # Safety
    /// The stack is that deep. The result is used only while the value stays there.
    #[inline(always)]
    pub unsafe fn peek<'a>(&self, depth: usize) -> &'a Value {
        // SAFETY: the caller's promise.
        unsafe { &*self.sp.sub(depth) }
    }

    /// A reference of our own to a source: the stack's, or a new one.
    #[inline(always)]
    pub fn own<const K: Kind>(&self, source: &Value) -> u64 {
        if K == STACK { source.bits() } else { source.clone().into_bits() }
    }

    /// Be done with a source, given its bits.
    ///
    /// # Safety
    /// `word` is a source of the kind `K`, and the rest is as for [`Machine::release`].
    #[inline(always)]
    pub unsafe fn consume<const K: Kind>(&mut self, word: u64) {
        if K == STACK {
            // SAFETY: the stack's reference is ours to give up.
            unsafe { self.release(word) }
        }
    }

    /// # Safety
    /// The caller owns the reference. A handler releases at most four, and does not miss afterwards.
    #[inline(always)]
    pub unsafe fn release(&mut self, word: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            if header(word).is_some_and(|header| header.release()) {
                std::hint::cold_path();
                DEAD.get_unchecked(self.dead).set(word);
                self.dead += 1;
            }
        }
    }

    /// # Safety
    /// The caller owns the reference, and the op's row leaves room for it.
    #[inline(always)]
    pub unsafe fn push(&mut self, word: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            self.sp.cast::<u64>().write(word);
            self.sp = self.sp.add(1);
        }
    }

    /// Whether [`Machine::store`] may be used: a global that has no value needs the general handler.
    ///
    /// # Safety
    /// The operand is a destination, of the kind `K`.
    #[inline(always)]
    pub unsafe fn can_store<const K: Kind>(&self, index: usize) -> bool {
        // SAFETY: the caller's promise.
        K != FIXED || unsafe { !(*self.place::<K>(index)).is_missing() }
    }

    /// # Safety
    /// [`Machine::can_store`] has said yes, and the rest is as for [`Machine::push`] and [`Machine::replace`].
    #[inline(always)]
    pub unsafe fn store<const K: Kind>(&mut self, index: usize, word: u64) {
        // SAFETY: the caller's promise.
        unsafe { if K == STACK { self.push(word) } else { self.replace(self.place::<K>(index), word) } }
    }

    /// # Safety
    /// `place` owns the value that it holds, which is released. The caller owns `word`.
    #[inline(always)]
    pub unsafe fn replace(&mut self, place: *mut Value, word: u64) {
        // SAFETY: the place owns the value that it held.
        unsafe { self.release(place.cast::<u64>().replace(word)) }
    }

    /// Give up, having changed nothing.
    ///
    /// # Safety
    /// `general` is a handler for this instruction, and only `source` has been used.
    #[inline(always)]
    pub unsafe fn miss(self, general: Handler) -> Exit {
        std::hint::cold_path();
        // SAFETY: the state is as this handler found it.
        unsafe { general(self.ip, self.first_sp, self.frame) }
    }

    /// In a continuation: have a general handler finish the instruction that made the call.
    ///
    /// # Safety
    /// `general` is the handler for the rest of the op that the frame is at.
    #[inline(always)]
    pub unsafe fn continue_with(self, general: Handler) -> Exit {
        // SAFETY: the caller's promise.
        unsafe { general((*self.frame).ip.get(), self.first_sp, self.frame) }
    }

    /// # Safety
    /// The stack is as the op's row leaves it.
    #[inline(always)]
    pub unsafe fn next(self) -> Exit {
        let ip = self.ip.wrapping_add(1);
        // SAFETY: the caller's promise.
        unsafe { self.go_to(ip) }
    }

    /// # Safety
    /// The stack is as the instruction at `ip` expects it.
    #[inline(always)]
    pub unsafe fn go_to(self, ip: Ip) -> Exit {
        // SAFETY: the caller's promise.
        unsafe {
            if self.dead == 0 {
                dispatch::dispatch(ip, self.sp, self.frame)
            } else {
                bury(ip, self.sp, DEAD.as_ptr().cast(), self.dead)
            }
        }
    }

    /// Go to the label that is operand `index`. Every loop passes here, so it polls.
    ///
    /// # Safety
    /// The operand is a label, and the stack is as the op's row leaves it on a jump.
    #[inline(always)]
    pub unsafe fn jump(self, index: usize) -> Exit {
        // SAFETY: the caller's promise.
        unsafe {
            let target = ptr::with_exposed_provenance(self.operand(index));
            self.poll_and_go_to(target)
        }
    }

    /// # Safety
    /// As for [`Machine::go_to`].
    #[inline(always)]
    pub unsafe fn poll_and_go_to(self, target: Ip) -> Exit {
        // SAFETY: the caller's promise.
        unsafe {
            if dispatch::is_poll_due() {
                std::hint::cold_path();
                return bury(target, self.sp, DEAD.as_ptr().cast(), self.dead);
            }
            self.go_to(target)
        }
    }

    /// # Safety
    /// As for [`Machine::jump`] or [`Machine::next`], whichever it comes to.
    #[inline(always)]
    pub unsafe fn jump_if(self, condition: bool, index: usize) -> Exit {
        // SAFETY: the caller's promise.
        unsafe { if condition { self.jump(index) } else { self.next() } }
    }

    /// Go on in the frame that has just become current.
    ///
    /// # Safety
    /// That frame is the running one, and `Next` is a state of it.
    #[inline(always)]
    pub unsafe fn switch(mut self, Next(ip, sp): Next, frame: *const Frame) -> Exit {
        self.sp = sp;
        self.frame = frame;
        // SAFETY: the caller's promise.
        unsafe { self.go_to(ip) }
    }
}

/// Destroy `count` objects whose last references are gone, poll, and go on.
///
/// # Safety
/// Their last references have been released, and `ip` and `sp` are a state of the running frame.
#[inline(never)]
pub unsafe fn bury(ip: Ip, sp: Sp, dead: *const u64, count: usize) -> Exit {
    // SAFETY: the caller's promise; destroying runs no handler, so the list stays as it is.
    unsafe {
        for index in 0..count {
            destroy(NonNull::new_unchecked(ptr::with_exposed_provenance_mut(*dead.add(index) as usize)));
        }
        let Next(ip, sp) = if dispatch::is_poll_due() { dispatch::poll_before(Next(ip, sp)) } else { Next(ip, sp) };
        dispatch::dispatch(ip, sp, CALLS.current.get())
    }
}
