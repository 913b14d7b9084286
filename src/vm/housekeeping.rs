//! What the VM does between instructions when a poll is due: finalizers, the collection of cycles, other threads
//! and signals.

use std::cell::{Cell, OnceCell};
use std::io;

use rustix::io::Errno;

use crate::object::heap::{self, pressure};
use crate::object::{collect_cycles, poll, run_finalizers, stack};
use crate::prelude::*;

const DEFAULT_THRESHOLDS: [isize; 3] = [2000, 10, 10];
const ROOM_FOR_IMPORTS: usize = 48 << 20;

/// When the cycle collector runs by itself.
pub struct Collection {
    pub is_enabled: Cell<bool>,
    /// It runs at every chance, to shake out a `Trace` that reports what it does not own.
    pub is_stressed: Cell<bool>,
    /// As `gc` has them. There is one generation, so only the first counts.
    thresholds: Cell<[isize; 3]>,
    polls: Cell<u64>,
    /// `gc.callbacks`, once that module has been imported.
    pub callbacks: OnceCell<List>,
    is_calling_back: Cell<bool>,
}

per_interpreter! {
    pub static COLLECTION: Collection = Collection {
        is_enabled: Cell::new(true),
        is_stressed: Cell::new(false),
        thresholds: Cell::new(DEFAULT_THRESHOLDS),
        polls: Cell::new(0),
        callbacks: OnceCell::new(),
        is_calling_back: Cell::new(false),
    };
}

impl Collection {
    pub fn thresholds(&self) -> [isize; 3] {
        self.thresholds.get()
    }

    /// CPython counts objects where we count bytes. A lower threshold takes its share of our allowance, and a higher
    /// one adds the size of a typical object for each.
    pub fn set_thresholds(&self, thresholds: [isize; 3]) {
        const OBJECT: usize = 128;
        self.thresholds.set(thresholds);
        let objects = thresholds[0].max(0) as usize;
        let usual = DEFAULT_THRESHOLDS[0] as usize;
        pressure::set_least_allowance(match objects.checked_sub(usual) {
            Some(more) => more.saturating_mul(OBJECT).saturating_add(pressure::DEFAULT_ALLOWANCE),
            None => pressure::DEFAULT_ALLOWANCE / usual * objects,
        });
    }

    /// Collect, telling `gc.callbacks` before and after.
    pub fn collect(&self) -> usize {
        self.call_back("start", 0);
        let count = collect_cycles();
        self.call_back("stop", count);
        count
    }

    fn call_back(&self, phase: &str, collected: usize) {
        let Some(callbacks) = self.callbacks.get().filter(|_| !self.is_calling_back.replace(true)) else { return };
        for callback in callbacks.iter() {
            let details = Dict::new();
            let facts = [("generation", 2), ("collected", collected), ("uncollectable", 0)];
            let filled = facts.into_iter().try_for_each(|(name, number)| details.define(name, number));
            if let Err(error) = filled.and_then(|()| callback.call(&[phase.into(), details.into()])) {
                super::report_ignored(
                    &format!("Exception ignored while calling GC callback {}", super::shown(&callback)),
                    &error,
                );
            }
        }
        self.is_calling_back.set(false);
    }

    fn is_automatic(&self) -> bool {
        // What imports make is there to stay, so looking through it would be in vain.
        let is_starting = self.thresholds() == DEFAULT_THRESHOLDS
            && !self.is_stressed.get()
            && pressure::bytes_in_use() < ROOM_FOR_IMPORTS
            && super::import::is_loading();
        self.is_enabled.get() && self.thresholds()[0] != 0 && !is_starting
    }

    /// Under stress, that is at every poll at first, and then ever more seldom, so that long scripts still end.
    fn collect_if_due(&self) {
        let polls = self.polls.replace(self.polls.get() + 1);
        let is_due = pressure::is_collection_due() || self.is_stressed.get() && polls.is_multiple_of(1 + polls / 200);
        if is_due && !self.is_calling_back.get() {
            self.collect();
        }
        self.is_stressed.get().then(poll::request);
    }
}

/// Do what has been waiting for the VM to be between instructions.
#[cold]
pub(super) fn serve_poll() -> PyResult<()> {
    poll::reset(stack::floor());
    run_finalizers();
    if pressure::take_trim_request() {
        heap::trim();
    }
    if COLLECTION.is_automatic() {
        COLLECTION.collect_if_due();
    } else if pressure::is_collection_due() {
        pressure::postpone_collection(2);
    }
    super::threads::switch_if_asked();
    super::signals::handle_signals()
}

/// Do something that takes a file descriptor, without letting files that are garbage use them up. It may run Python
/// code: first the finalizers that are waiting, and if there is no descriptor to be had, the collector.
pub fn with_descriptor<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    run_finalizers();
    match attempt() {
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::MFILE | Errno::NFILE)) => {
            collect_cycles();
            attempt()
        }
        outcome => outcome,
    }
}
