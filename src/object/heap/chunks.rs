//! Where the chunks of the free lists come from, and how empty ones go back to the system.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::ops::Range;
use std::ptr::NonNull;

use rustix::mm::{Advice, madvise};

use super::pressure;
use crate::object::{Global, reserve};

pub const CHUNK: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
const REGION: usize = HUGE_PAGE;
/// Memory is returned in aligned stretches of this size, which is a whole number of pages on any system.
const STRETCH: usize = 64 << 10;
/// This much is always kept at hand.
const LEAST_KEPT: usize = 8 << 20;

struct Supply {
    /// Empty chunks that are still in memory.
    spare: Vec<*mut u8>,
    /// Room that takes no memory: it has never been touched, or has been returned.
    untouched: Vec<Range<*mut u8>>,
    in_use: usize,
}

static SUPPLY: Global<RefCell<Supply>> =
    Global::new(RefCell::new(Supply { spare: Vec::new(), untouched: Vec::new(), in_use: 0 }));

pub fn bytes_in_use() -> usize {
    SUPPLY.borrow().in_use
}

pub fn take() -> Option<*mut u8> {
    let mut supply = SUPPLY.borrow_mut();
    let chunk = supply.spare.pop().or_else(|| supply.take_untouched())?;
    supply.in_use += CHUNK;
    pressure::count_growth(CHUNK);
    Some(chunk)
}

/// # Safety
/// The chunk came from [`take`], and nothing uses it any more.
pub unsafe fn give(chunk: *mut u8) {
    let mut supply = SUPPLY.borrow_mut();
    supply.spare.push(chunk);
    supply.in_use -= CHUNK;
    pressure::count_shrinkage(CHUNK);
}

impl Supply {
    fn take_untouched(&mut self) -> Option<*mut u8> {
        let room = self.untouched.pop().or_else(|| self.new_region())?;
        if self.in_use >= STRETCH && room.start.addr().is_multiple_of(STRETCH) {
            fault_in(room.start, STRETCH.min(room.end.addr() - room.start.addr()));
        }
        let rest = room.start.wrapping_add(CHUNK)..room.end;
        self.untouched.extend((!rest.is_empty()).then_some(rest));
        Some(room.start)
    }

    fn new_region(&self) -> Option<Range<*mut u8>> {
        // A small program must pay neither for the reserve nor for a whole huge page.
        if self.in_use > 0 {
            reserve::replenish();
        }
        let is_huge = self.in_use >= 3 * HUGE_PAGE;
        let layout = Layout::from_size_align(REGION, if is_huge { HUGE_PAGE } else { CHUNK }).ok()?;
        // SAFETY: the layout is not empty.
        let region = reserve::retrying(|| unsafe { System.alloc(layout) })?;
        ask_for_huge_pages(region, REGION);
        Some(region.as_ptr()..region.as_ptr().wrapping_add(REGION))
    }
}

/// Return the empty chunks to the system, but for about `bytes` of them.
pub fn keep_only(bytes: usize) {
    let Supply { spare, untouched, .. } = &mut *SUPPLY.borrow_mut();
    let kept = bytes.max(LEAST_KEPT) / CHUNK;
    if spare.len() < 2 * kept {
        return;
    }
    spare.sort_unstable();
    let surplus = spare.split_off(kept);
    for run in surplus.chunk_by(|chunk, next| chunk.wrapping_add(CHUNK) == *next) {
        let (head, aligned) = run.split_at((run[0].align_offset(STRETCH) / CHUNK).min(run.len()));
        let (whole, tail) = aligned.split_at(aligned.len() - aligned.len() % (STRETCH / CHUNK));
        spare.extend(head.iter().chain(tail));
        if let Some(&start) = whole.first() {
            #[cfg(target_os = "linux")]
            let advice = Advice::LinuxDontNeed;
            #[cfg(not(target_os = "linux"))]
            let advice = Advice::DontNeed;
            // SAFETY: nothing is in these chunks. It is only advice, so a refusal does not matter.
            let _ = unsafe { madvise(start.cast(), whole.len() * CHUNK, advice) };
            untouched.push(start..start.wrapping_add(whole.len() * CHUNK));
        }
    }
    // The lowest are taken first.
    spare.reverse();
}

/// Have pages that are about to be used brought in together, which costs less than a fault for each.
#[cfg(target_os = "linux")]
fn fault_in(start: *mut u8, size: usize) {
    // SAFETY: this advice changes no contents. It is only advice, so a refusal does not matter.
    let _ = unsafe { madvise(start.cast(), size, Advice::LinuxPopulateWrite) };
}

#[cfg(not(target_os = "linux"))]
fn fault_in(_: *mut u8, _: usize) {}

/// Ask that the huge pages that lie wholly in a block be used as such: it saves most of their faults.
#[cfg(target_os = "linux")]
pub fn ask_for_huge_pages(block: NonNull<u8>, size: usize) {
    const PAGE: usize = 4 << 10;
    if block.align_offset(HUGE_PAGE) + HUGE_PAGE <= size {
        // The advice covers the block's first page, or the kernel would split the mapping and `realloc` could not move
        // it.
        let start = block.as_ptr().map_addr(|address| address & !(PAGE - 1));
        // SAFETY: this advice changes no contents. It is only advice, so a refusal does not matter.
        let _ = unsafe { madvise(start.cast(), size + block.addr().get() % PAGE, Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn ask_for_huge_pages(_: NonNull<u8>, _: usize) {}
