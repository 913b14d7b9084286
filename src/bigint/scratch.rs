//! Working space that costs nothing to set up: on the stack when it is small, and never cleared.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::{Digit, Halt, Outcome};

/// One cache line, so that vector loads from the start of the space are aligned.
#[repr(C, align(64))]
struct Line([Digit; 8]);

const STACK_LINES: usize = 48;
#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

/// Room for one temporary slice of digits.
pub struct Scratch {
    stack: MaybeUninit<[Line; STACK_LINES]>,
    heap: Vec<Digit>,
}

impl Default for Scratch {
    #[inline(always)]
    fn default() -> Self {
        // Were the whole value a constant, the optimiser would write it out, stack space and all.
        Self { stack: MaybeUninit::uninit(), heap: std::hint::black_box(Vec::new()) }
    }
}

impl Scratch {
    /// `len` digits with arbitrary values, starting on a cache line.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Outcome<&mut [Digit]> {
        let start = if len <= STACK_LINES * 8 { self.stack.as_mut_ptr().cast() } else { self.reserve(len)? };
        // SAFETY: `start` has room for `len` digits, which stay borrowed from `self`.
        Ok(unsafe { assume_written(start, len) })
    }

    fn reserve(&mut self, len: usize) -> Outcome<*mut Digit> {
        self.heap.try_reserve_exact(len.saturating_add(7)).map_err(|_| Halt::OutOfMemory)?;
        let start = self.heap.as_mut_ptr();
        #[cfg(target_os = "linux")]
        if 8 * len >= 8 * HUGE_PAGE {
            // So much is fresh from the system each time, and small pages would cost a third of a product's time.
            let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
            let (first, size) = (start.wrapping_byte_add(skipped), (8 * len - skipped) / HUGE_PAGE * HUGE_PAGE);
            // SAFETY: the range lies within the block, and the advice changes none of its bytes.
            _ = unsafe { rustix::mm::madvise(first.cast(), size, rustix::mm::Advice::LinuxHugepage) };
        }
        Ok(start.wrapping_add(start.addr().wrapping_neg() / 8 % 8))
    }
}

/// View fresh memory as digits with arbitrary values, without the cost of writing any.
///
/// # Safety
/// `start` must be aligned and have room for `len` digits that nothing else uses during `'a`.
#[inline(always)]
pub unsafe fn assume_written<'a>(start: *mut Digit, len: usize) -> &'a mut [Digit] {
    // SAFETY: the compiler must assume that the empty assembly initialised the memory, and any bits are a digit.
    unsafe {
        std::arch::asm!("/* {0} */", in(reg) start, options(nostack, preserves_flags));
        std::slice::from_raw_parts_mut(start, len)
    }
}
