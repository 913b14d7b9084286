//! A piece of compiled code: what its exits need, what it assumes, and when it is retired.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::ptr;
use std::time::{Duration, Instant};

use super::backend::{Job, MachineCode};
use super::build::Entry;
use super::ir::{Cause, Id, Recipe, Rep, Resume, Snapshot};
use super::layout::Kept;
use super::profile;
use crate::compile::Op;
use crate::object::Cache;
use crate::prelude::*;
use crate::vm::dispatch::Sp;
use crate::vm::frame::Frame;
use crate::vm::routine::RoutineData;

/// Exits that are taken this often within that time cost more than their region gains.
const BURST: u32 = 2048;
const BURST_TIME: Duration = Duration::from_nanos(100 * BURST as u64);
/// A region with fewer exits than this gains so little that a tenth of that rate is too much.
const SMALL: usize = 16;

/// Which regions assume that what is at an address does not change.
static WATCHERS: Global<RefCell<BTreeSet<(u64, *const Region)>>> = Global::new(RefCell::new(BTreeSet::new()));

/// Where an exit finds a value.
#[derive(Clone, Copy)]
pub enum Home {
    Nowhere,
    /// By its index among the region's constants.
    Constant(Rep, u32),
    /// At an offset from the activation.
    Slot(Rep, u32),
}

pub struct Exit {
    pub region: *const Region,
    pub snapshot: u32,
    pub cause: Cause,
    /// The references that the code holds here.
    pub owned: Box<[Id]>,
    /// The innermost frame's.
    pub routine: Kept,
    pub op: Op,
    /// Of a call: how many inputs it has, how many answers it leaves among them, and how many values fit there.
    pub input_count: usize,
    pub answers: Option<u8>,
    pub row_len: usize,
    pub taken: Cell<u32>,
}

pub struct Region {
    /// Zero until it has its code.
    pub address: Cell<usize>,
    /// It must not be entered again, and a run that is making a call leaves when that returns.
    pub is_retired: Cell<bool>,
    /// The most frames that it stands for, beyond one that the interpreter has.
    pub depth: isize,
    pub entry: Entry,
    /// The routine that owns it.
    pub routine: *const RoutineData,
    pub exits: Box<[Exit]>,
    pub snapshots: Box<[Snapshot]>,
    pub homes: Vec<Home>,
    pub constants: Vec<i128>,
    pub kept: Vec<Value>,
    pub assumptions: Vec<u64>,
    /// The ops that bet on an example.
    pub followed: Vec<(Kept, u32)>,
    #[expect(clippy::vec_box, reason = "the code points to them")]
    pub recipes: Vec<Box<Recipe>>,
    pub job: RefCell<Option<Job>>,
    pub code: OnceCell<MachineCode>,
    /// The profiles' epoch when it was built.
    pub built_at: u64,
    /// How many more lost bets it may have.
    pub patience: Cell<u32>,
    pub lost_bets: Rate,
    /// Its exits for what only the interpreter does.
    pub errands: Rate,
    /// How many runs of it have started and not ended. They are counted only if it has calls.
    pub runs: Cell<usize>,
    /// It may run Python code.
    pub has_calls: bool,
}

/// How often a region leaves for one reason.
#[derive(Default)]
pub struct Rate {
    count: Cell<u32>,
    since: Cell<Option<Instant>>,
}

impl Rate {
    /// Count one more, and say whether that makes [`BURST`] within `limit`.
    fn ends_burst(&self, limit: Duration) -> bool {
        self.count.replace(self.count.get().wrapping_add(1)).is_multiple_of(BURST)
            && self.since.replace(Some(Instant::now())).is_some_and(|since| since.elapsed() < limit)
    }
}

/// A routine's regions. One that is retired stays while it runs.
#[derive(Default)]
pub struct Regions {
    #[expect(clippy::vec_box, reason = "compiled code points to them")]
    pub all: RefCell<Vec<Box<Region>>>,
}

impl Regions {
    /// Say whether there was one.
    pub fn free_retired(&self) -> bool {
        let is_done = |region: &mut Box<Region>| region.is_retired.get() && region.runs.get() == 0;
        let freed = Vec::from_iter(self.all.borrow_mut().extract_if(.., is_done));
        !freed.is_empty()
    }
}

// SAFETY: a region owns the objects that it keeps.
unsafe impl Trace for Regions {
    fn trace(&self, visit: Visit) {
        self.all.borrow().iter().for_each(|region| region.kept.trace(visit));
    }
}

impl Cache for Regions {
    fn forget(&self, is_unused: &dyn Fn(&Value) -> bool) -> bool {
        self.all.borrow().iter().filter(|region| region.kept.iter().any(is_unused)).for_each(|region| region.retire());
        self.free_retired()
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        self.stop_watching();
    }
}

/// What lies at this address is about to change, so the regions that assume otherwise are retired.
pub fn report_change(address: u64) {
    let first = || WATCHERS.borrow().range((address, ptr::null())..).next().filter(|found| found.0 == address).copied();
    while let Some((_, region)) = first() {
        // SAFETY: a region leaves the set before it is dropped.
        unsafe { &*region }.retire();
    }
}

impl Region {
    pub fn is_call(&self) -> bool {
        self.entry == Entry::Call
    }

    pub fn is_awaited(&self) -> bool {
        self.address.get() == 0 && !self.is_retired.get()
    }

    pub fn routine(&self) -> &RoutineData {
        // SAFETY: the routine owns the region.
        unsafe { &*self.routine }
    }

    pub fn start_watching(&self) {
        WATCHERS.borrow_mut().extend(self.assumptions.iter().map(|&address| (address, ptr::from_ref(self))));
    }

    fn stop_watching(&self) {
        self.assumptions.iter().for_each(|&address| _ = WATCHERS.borrow_mut().remove(&(address, ptr::from_ref(self))));
    }

    pub fn retire(&self) {
        self.retire_for_good(false);
    }

    fn retire_for_good(&self, is_for_good: bool) {
        if !self.is_retired.replace(true) {
            self.stop_watching();
            self.job.take();
            super::unhook(self, is_for_good);
        }
    }

    /// Stop trusting the ops that have had a large share of the lost bets, unless what they have seen since explains it.
    fn judge(&self) {
        let lost = || self.exits.iter().filter(|exit| exit.cause == Cause::Guard);
        let all: u32 = lost().map(|exit| exit.taken.get()).sum();
        let misled = lost().filter(|exit| self.followed.contains(&exit.place()));
        if misled.map(|exit| exit.taken.get()).sum::<u32>() > all / 8 {
            return self.routine().jit.defies_examples.set(true);
        }
        let mut judged = Vec::new();
        for exit in lost().filter(|exit| exit.taken.get() > all / 8) {
            let place = exit.place();
            if let Some(profile) =
                place.0.routine().jit.profile.borrow_mut().as_mut().filter(|_| !judged.contains(&place))
            {
                let site = profile.site_mut(place.1);
                site.distrust = site.distrust.saturating_add((site.learnt_at <= self.built_at).into());
                judged.push(place);
            }
        }
    }
}

impl Exit {
    pub fn region(&self) -> &Region {
        // SAFETY: the region owns its exits.
        unsafe { &*self.region }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.region().snapshots[self.snapshot as usize]
    }

    fn place(&self) -> (Kept, u32) {
        (self.routine, self.snapshot().innermost().op)
    }

    /// How many of its frames the interpreter does not have.
    pub fn frames_made(&self) -> usize {
        self.snapshot().frames.len() - usize::from(!self.region().is_call())
    }

    /// The exit has been taken.
    ///
    /// # Safety
    /// `frame` is the innermost of its frames, and `sp` is the top of that one's stack.
    pub unsafe fn learn(&self, frame: &Frame, sp: Sp) {
        let region = self.region();
        match self.cause {
            Cause::Guard | Cause::Unvisited => {
                if self.snapshot().resume == Resume::Before {
                    // SAFETY: the caller's promise.
                    unsafe { profile::observe(&*frame.ip.get(), sp, frame) };
                }
                // Patience grows with each retirement, but not for a bet that is now lost at every turn.
                let is_hopeless = region.lost_bets.ends_burst(10 * BURST_TIME);
                self.taken.update(|count| count.wrapping_add(1));
                if region.patience.replace(region.patience.get().saturating_sub(1)) == 1 || is_hopeless {
                    region.judge();
                    region.retire();
                }
            }
            Cause::Unsupported | Cause::Raised | Cause::Called => self.note_burst(),
            Cause::Finished | Cause::Polled => {}
        }
    }

    /// Code that keeps coming back for the interpreter is better left to it.
    fn note_burst(&self) {
        let region = self.region();
        if region.errands.ends_burst(if region.exits.len() < SMALL { 10 * BURST_TIME } else { BURST_TIME }) {
            let is_inlined = self.snapshot().frames.len() > 1;
            self.routine.routine().jit.is_not_inlined.set(true);
            region.retire_for_good(!is_inlined);
        }
    }
}
