//! The registers of a fast handler, and the few things that it does with them.
//!
//! Every method here trusts what `dispatch` promises: that the instruction was linked for the
//! frame, and that the stack is as the opcode table says.

use std::cell::Cell;
use std::ptr::{self, NonNull};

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
        #[inline(never)]
        pub(in crate::vm) unsafe fn $name $(<$(const $parameter: $kind),*>)? (
            ip: Ip, sp: Sp, frame: *const Frame
        ) -> Exit {
            #[allow(unused_mut)]
            let mut $machine = Machine::new(ip, sp, frame);
            // SAFETY: a handler is called as `dispatch` says, which is what `Machine` trusts.
            unsafe { $body }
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

#[inline(always)]
pub unsafe fn header<'a>(word: u64) -> Option<&'a Header> {
    // SAFETY: the caller has a reference to the value.
    (word & 0b111 == 0).then(|| unsafe { &*ptr::with_exposed_provenance(word as usize) })
}

impl Machine {
    #[inline(always)]
    pub fn new(ip: Ip, sp: Sp, frame: *const Frame) -> Machine {
        Machine { ip, sp, frame, first_sp: sp, dead: 0 }
    }

    #[inline(always)]
    pub unsafe fn operand(&self, index: usize) -> usize {
        // SAFETY: the module's trust.
        unsafe { (*self.ip).operands[index].get() }
    }

    #[inline(always)]
    pub unsafe fn place<const K: Kind>(&self, index: usize) -> *mut Value {
        // SAFETY: the module's trust.
        let operand = unsafe { self.operand(index) };
        ptr::with_exposed_provenance_mut(if K == LOCAL { self.frame.addr() + operand - 1 } else { operand })
    }

    /// Look at a source, popping it if it is on the stack; so take the last one first. It may be
    /// `MISSING`, and the reference lasts only until something is pushed or stored.
    #[inline(always)]
    pub unsafe fn source<'a, const K: Kind>(&mut self, index: usize) -> &'a Value {
        // SAFETY: the module's trust.
        unsafe {
            if K == STACK {
                self.sp = self.sp.sub(1);
            }
            &*if K == STACK { self.sp } else { self.place::<K>(index) }
        }
    }

    /// The value that lies `depth` down; the top is 1.
    #[inline(always)]
    pub unsafe fn peek<'a>(&self, depth: usize) -> &'a Value {
        // SAFETY: the module's trust.
        unsafe { &*self.sp.sub(depth) }
    }

    /// A reference of our own to a source: the stack's, or a new one.
    #[inline(always)]
    pub fn own<const K: Kind>(&self, source: &Value) -> u64 {
        if K == STACK { source.bits() } else { source.clone().into_bits() }
    }

    /// Be done with a source, given its bits.
    #[inline(always)]
    pub unsafe fn consume<const K: Kind>(&mut self, word: u64) {
        if K == STACK {
            // SAFETY: the stack's reference is ours to give up.
            unsafe { self.release(word) }
        }
    }

    #[inline(always)]
    pub unsafe fn release(&mut self, word: u64) {
        // SAFETY: the caller owns a reference, and no handler releases more than `DEAD` holds.
        unsafe {
            if header(word).is_some_and(Header::release) {
                std::hint::cold_path();
                DEAD.get_unchecked(self.dead).set(word);
                self.dead += 1;
            }
        }
    }

    #[inline(always)]
    pub unsafe fn push(&mut self, word: u64) {
        // SAFETY: the module's trust.
        unsafe {
            self.sp.cast::<u64>().write(word);
            self.sp = self.sp.add(1);
        }
    }

    /// Whether [`Machine::store`] may be used: a global that has no value needs the general handler.
    #[inline(always)]
    pub unsafe fn can_store<const K: Kind>(&self, index: usize) -> bool {
        // SAFETY: the module's trust.
        K != FIXED || unsafe { !(*self.place::<K>(index)).is_missing() }
    }

    #[inline(always)]
    pub unsafe fn store<const K: Kind>(&mut self, index: usize, word: u64) {
        // SAFETY: the module's trust.
        unsafe { if K == STACK { self.push(word) } else { self.replace(self.place::<K>(index), word) } }
    }

    #[inline(always)]
    pub unsafe fn replace(&mut self, place: *mut Value, word: u64) {
        // SAFETY: the place owns the value that it held.
        unsafe { self.release(place.cast::<u64>().replace(word)) }
    }

    /// Give up, having changed nothing.
    #[inline(always)]
    pub unsafe fn miss(self, general: Handler) -> Exit {
        std::hint::cold_path();
        // SAFETY: the state is as this handler found it.
        unsafe { general(self.ip, self.first_sp, self.frame) }
    }

    /// In a continuation: have a general handler finish the instruction that made the call.
    #[inline(always)]
    pub unsafe fn continue_with(self, general: Handler) -> Exit {
        // SAFETY: the module's trust.
        unsafe { general((*self.frame).ip.get(), self.first_sp, self.frame) }
    }

    #[inline(always)]
    pub unsafe fn next(self) -> Exit {
        let ip = self.ip.wrapping_add(1);
        // SAFETY: the module's trust.
        unsafe { self.go_to(ip) }
    }

    #[inline(always)]
    pub unsafe fn go_to(self, ip: Ip) -> Exit {
        // SAFETY: the module's trust.
        unsafe {
            if self.dead == 0 {
                dispatch::dispatch(ip, self.sp, self.frame)
            } else {
                bury(ip, self.sp, DEAD.as_ptr().cast(), self.dead)
            }
        }
    }

    /// Go to the label that is operand `index`. Every loop passes here, so it polls.
    #[inline(always)]
    pub unsafe fn jump(self, index: usize) -> Exit {
        // SAFETY: the module's trust.
        unsafe {
            let target = ptr::with_exposed_provenance(self.operand(index));
            if dispatch::is_poll_due() {
                std::hint::cold_path();
                return bury(target, self.sp, DEAD.as_ptr().cast(), self.dead);
            }
            self.go_to(target)
        }
    }

    #[inline(always)]
    pub unsafe fn jump_if(self, condition: bool, index: usize) -> Exit {
        // SAFETY: the module's trust.
        unsafe { if condition { self.jump(index) } else { self.next() } }
    }

    /// Go on in the frame that has just become current.
    #[inline(always)]
    pub unsafe fn switch(mut self, Next(ip, sp): Next, frame: *const Frame) -> Exit {
        self.sp = sp;
        self.frame = frame;
        // SAFETY: the module's trust.
        unsafe { self.go_to(ip) }
    }
}

/// Destroy `count` objects whose last references are gone, poll, and go on.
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
