//! Keeps recursion in Rust off the end of the native stack.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::poll;
use crate::prelude::*;

/// What must be left for the work between two calls of [`with_room`].
const HEADROOM: usize = 256 << 10;
const SEGMENT: usize = 8 << 20;
/// How deeply data may nest in `repr`, `==` and their kin, unless the recursion limit is higher.
const MIN_NESTING_LIMIT: usize = 20_000;

/// Below this address, we must ask how much stack is left. Asking is slow the first time.
pub static SAFE_ABOVE: PerThread<Cell<usize>> = PerThread::new(Cell::new(usize::MAX));
pub static NESTING: PerThread<Cell<usize>> = PerThread::new(Cell::new(0));

#[inline(always)]
pub fn pointer() -> usize {
    let pointer;
    // SAFETY: each variant only reads the stack pointer. Taking a local's address instead would
    // keep the caller from making tail calls.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, rsp", out(reg) pointer, options(pure, nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {}, sp", out(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        let marker = 0u8;
        pointer = std::hint::black_box(&raw const marker).addr();
    }
    pointer
}

/// The address that the VM's stack pointer must never get under.
pub fn floor() -> usize {
    SAFE_ABOVE.get().saturating_sub(HEADROOM / 2)
}

pub fn set_safe_above(address: usize) {
    SAFE_ABOVE.set(address);
    poll::move_floor(floor());
}

/// What to start [`SAFE_ABOVE`] at, on a stack that has half a megabyte to spare.
pub fn first_mark() -> usize {
    pointer().saturating_sub(HEADROOM / 2)
}

#[inline(always)]
pub fn has_room() -> bool {
    pointer() > SAFE_ABOVE.get()
}

/// The word that [`has_room`] compares the stack pointer with.
#[cfg(feature = "jit")]
pub fn safe_above() -> *const usize {
    SAFE_ABOVE.as_ptr()
}

/// Whether there is room for one more run of the interpreter, though perhaps not for compiled code.
#[cfg(feature = "jit")]
pub fn has_reserve() -> bool {
    pointer() > floor() + HEADROOM / 4
}

/// Run `work` on a new stretch of stack, unless most of one is left.
#[cfg(feature = "jit")]
pub fn with_much_room<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    if stacker::remaining_stack().is_some_and(|left| left > SEGMENT / 2) { work() } else { on_new_stretch(work)? }
}

/// Run `work`, on a new stretch of stack if this one is nearly used up.
#[inline(always)]
pub fn with_room<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    if has_room() {
        return work();
    }
    with_more_room(work)
}

#[cold]
#[inline(never)]
fn with_more_room<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    let mut work = Some(work);
    let mut result = None;
    make_room(&mut || result = work.take().map(|work| work()))?;
    result.expect("the work has run")
}

fn measure() {
    set_safe_above(pointer() - stacker::remaining_stack().unwrap_or(0) + HEADROOM);
}

#[cold]
fn make_room(work: &mut dyn FnMut()) -> PyResult<()> {
    measure();
    if has_room() {
        work();
        return Ok(());
    }
    on_new_stretch(work)
}

fn on_new_stretch<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    // `stacker` panics when it gets no memory, so find out first.
    if !super::reserve::can_map(4 * SEGMENT) {
        return Err(Error::memory());
    }
    let outer = SAFE_ABOVE.get();
    let result = stacker::grow(SEGMENT, || {
        measure();
        work()
    });
    set_safe_above(outer);
    Ok(result)
}

/// Run one level of a recursion over nested data. `doing` ends the `RecursionError`'s message, as
/// in `" in comparison"`.
#[inline(always)]
pub fn nested<T>(doing: &str, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    let depth = NESTING.get();
    if depth >= MIN_NESTING_LIMIT && depth >= crate::upcalls::recursion_limit().saturating_mul(4) {
        raise!(RECURSION_ERROR, "maximum recursion depth exceeded{doing}");
    }
    NESTING.set(depth + 1);
    let result = with_room(work);
    NESTING.set(depth);
    result
}
