//! How much memory is in use, and so when it is time to collect cycles.
//!
//! The heap counts its chunks and its large blocks. [`ReserveAllocator`](crate::ReserveAllocator) counts all the rest,
//! so whatever an object holds is counted, with no word about it from the object's type.

use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use super::chunks;
use crate::object::{per_interpreter, poll};

/// How much memory may be added before the first collection, and at least between two.
pub const DEFAULT_ALLOWANCE: usize = 4 << 20;
/// A smaller heap is trimmed only when it is collected.
const WORTH_TRIMMING: usize = 64 << 20;

/// Any thread may allocate. An update that is lost to a race only moves a collection, so none is worth a lock.
static IN_USE: AtomicIsize = AtomicIsize::new(0);
static COLLECT_AT: AtomicIsize = AtomicIsize::new(DEFAULT_ALLOWANCE as isize);

per_interpreter! {
    static LEAST_ALLOWANCE: Cell<usize> = Cell::new(DEFAULT_ALLOWANCE);
    /// How many blocks have been freed since the last collection that may have held much of the heap.
    static LARGE_FREES: Cell<u64> = Cell::new(0);
    static IS_TRIM_DUE: Cell<bool> = Cell::new(false);
}

#[inline]
pub fn count_growth(bytes: usize) {
    IN_USE.store(IN_USE.load(Relaxed).wrapping_add_unsigned(bytes), Relaxed);
    if is_collection_due() {
        poll::request();
    }
}

#[inline]
pub fn count_shrinkage(bytes: usize) {
    IN_USE.store(IN_USE.load(Relaxed).wrapping_sub_unsigned(bytes), Relaxed);
}

pub fn bytes_in_use() -> usize {
    IN_USE.load(Relaxed).max(0) as usize
}

#[inline]
pub fn is_collection_due() -> bool {
    IN_USE.load(Relaxed) >= COLLECT_AT.load(Relaxed)
}

/// Let memory grow to `factor` times what it is. Geometric growth keeps the collector's total cost linear.
pub fn postpone_collection(factor: usize) {
    let allowance = (bytes_in_use() * (factor - 1)).max(LEAST_ALLOWANCE.get());
    COLLECT_AT.store(IN_USE.load(Relaxed).saturating_add_unsigned(allowance), Relaxed);
    LARGE_FREES.set(0);
}

pub fn set_least_allowance(bytes: usize) {
    LEAST_ALLOWANCE.set(bytes);
    postpone_collection(2);
}

/// Small objects are freed without being counted, so the sign that many have gone is that a large container has.
/// Trimming walks the free lists, so ever more such signs are needed for the next.
#[inline]
pub(super) fn note_large_block_freed(size: usize) {
    if size >= WORTH_TRIMMING / 32 && (WORTH_TRIMMING..=size.saturating_mul(32)).contains(&chunks::bytes_in_use()) {
        LARGE_FREES.update(|count| count + 1);
        if LARGE_FREES.get().is_power_of_two() {
            IS_TRIM_DUE.set(true);
            poll::request();
        }
    }
}

pub fn take_trim_request() -> bool {
    IS_TRIM_DUE.take()
}
