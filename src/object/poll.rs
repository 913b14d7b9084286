//! The interrupt poll: how running code learns that it must stop for something.
//!
//! Ctrl-C and exhausted memory *stop* the program, so long native loops look for them too, with
//! [`check_interrupt`]. Finalizers, the cycle collector and other threads wait until the VM is between
//! instructions. The VM watches one word for them all.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::reserve;
use crate::bigint::INTERRUPT;
use crate::prelude::*;

/// The VM stops when the native stack pointer is below this, so the highest address stops it at
/// once. That one comparison also catches a dispatch loop whose tail calls were not compiled as such.
static TRIPWIRE: AtomicUsize = AtomicUsize::new(0);
const FOR_A_SAMPLE: usize = usize::MAX - 1;
static STOP: AtomicBool = AtomicBool::new(false);
/// Ctrl-C is for the main thread. While that is not running, it is put off.
static TAKES_INTERRUPTS: AtomicBool = AtomicBool::new(true);
static IS_PUT_OFF: AtomicBool = AtomicBool::new(false);

pub fn request() {
    TRIPWIRE.store(usize::MAX, Relaxed);
}

/// Ask for a poll that compiled code can serve without leaving. Any other request prevails over it.
pub fn request_sample() {
    TRIPWIRE.fetch_max(FOR_A_SAMPLE, Relaxed);
}

/// Forget the request, if it is only for a sample.
#[cfg(feature = "jit")]
pub fn withdraw_sample() -> bool {
    TRIPWIRE.compare_exchange(FOR_A_SAMPLE, super::stack::floor(), Relaxed, Relaxed).is_ok()
}

pub(super) fn request_stop() {
    STOP.store(true, Relaxed);
    request();
}

/// Raise `KeyboardInterrupt` in the running code. A signal handler or another thread may call this.
pub fn interrupt() {
    IS_PUT_OFF.store(true, SeqCst);
    if takes_interrupts() && IS_PUT_OFF.swap(false, SeqCst) {
        INTERRUPT.store(true, Relaxed);
        request_stop();
    }
}

pub fn is_interrupted() -> bool {
    INTERRUPT.load(Relaxed) || IS_PUT_OFF.load(Relaxed)
}

/// Whether the main thread is the one that is running.
pub fn takes_interrupts() -> bool {
    TAKES_INTERRUPTS.load(SeqCst)
}

pub fn take_interrupts(is_main: bool) {
    TAKES_INTERRUPTS.store(is_main, SeqCst);
    if INTERRUPT.swap(false, Relaxed) | IS_PUT_OFF.swap(false, SeqCst) {
        interrupt();
    }
}

#[inline(always)]
pub fn is_due(stack_pointer: usize) -> bool {
    stack_pointer < TRIPWIRE.load(Relaxed)
}

/// Forget the request that is about to be served, and watch for the stack reaching `floor`.
pub fn reset(floor: usize) {
    TRIPWIRE.store(floor, Relaxed);
}

/// Watch for the stack reaching `floor`, unless a poll is due already.
pub(super) fn move_floor(floor: usize) {
    let _ = TRIPWIRE.fetch_update(Relaxed, Relaxed, |old| (old < FOR_A_SAMPLE).then_some(floor));
}

/// Whether [`check_interrupt`] would raise, for a shortcut that cannot but may give up.
#[inline(always)]
pub fn must_stop() -> bool {
    STOP.load(Relaxed)
}

/// The same as a flag, for code that knows nothing of the runtime.
pub fn stop_flag() -> &'static AtomicBool {
    &STOP
}

/// Raise if Ctrl-C was pressed or memory ran out. It runs no Python code, and costs one load.
#[inline(always)]
pub fn check_interrupt() -> PyResult<()> {
    if must_stop() { stop() } else { Ok(()) }
}

#[cold]
fn stop() -> PyResult<()> {
    STOP.store(false, Relaxed);
    let exhausted = reserve::take_exhaustion();
    if INTERRUPT.swap(false, Relaxed) {
        if takes_interrupts() {
            return Err(Error::bare(&exc::KEYBOARD_INTERRUPT));
        }
        interrupt();
    }
    if exhausted { Err(Error::memory()) } else { Ok(()) }
}

/// The word that is negative, read as a signed number, while a poll is due.
#[cfg(feature = "jit")]
pub fn tripwire() -> *const usize {
    TRIPWIRE.as_ptr()
}
