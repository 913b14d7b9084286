//! What the interpreter has seen each op be given. The compiler bets on more of the same.

mod observe;
mod seen;

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

pub use self::observe::{MAX_COMPARED, observe};
use self::seen::Steady;
pub use self::seen::{Seen, Target};
use super::flow::{self, LocalSet};
use super::ir::{Bounds, Kinds};
use crate::compile::{Code, Op, Src};
use crate::object::Cache;
use crate::prelude::*;
use crate::vm::routine::RoutineData;

/// How many runs of an op are looked at. Lost bets add to that.
const SAMPLES: u32 = 32;

/// It grows whenever a site sees something new.
pub static EPOCH: Global<Cell<u64>> = Global::new(Cell::new(0));

/// What a site has if each turn of a loop starts at it.
pub struct Head {
    pub ops: RangeInclusive<u32>,
    /// What each local has held.
    pub locals: Box<[Kinds]>,
}

#[derive(Default)]
pub struct Site {
    pub samples: u32,
    /// What the op takes from the stack, or else its sources. After a loop's iterator come those that it draws on,
    /// and after two tuples that are compared, their items in pairs.
    pub operands: Vec<Seen>,
    /// Of an operator on ints.
    pub result: Bounds,
    /// What has been in the place that the op stores to, unless that is a local; or in the cell or the
    /// attribute that it reads.
    pub replaced: Kinds,
    /// A table has not had the key, or a sequence the index.
    pub has_missed: bool,
    /// The number of the entry in which a dict has had the very key that was asked for.
    pub entry: Steady<u32>,
    /// How often a dict has had that key behind the first slot that it tried.
    pub found_at_once: u32,
    /// It starts a handler that lets its exception escape.
    pub is_not_caught: Cell<bool>,
    /// It lies in a handler of its own function.
    pub is_handling: bool,
    /// It has been given something that its fast form would refuse.
    pub is_awkward: bool,
    /// A built-in has been waiting to take what the op yields.
    pub has_sink: bool,
    /// How many values are on the stack before it.
    depth: usize,
    pub head: Option<Box<Head>>,
    pub is_entry: bool,
    pub learnt_at: u64,
    /// How often its bets have cost a region. After once it makes only those that it must, and after twice none.
    pub distrust: u8,
}

impl Site {
    pub fn is_hot(&self) -> bool {
        self.samples >= SAMPLES || super::is_eager()
    }

    /// Whether it has met a number that does not lie in the value word.
    pub fn has_boxed(&self) -> bool {
        let kinds = self.operands.iter().fold(self.replaced, |all, seen| all | seen.kinds);
        !self.result.within(Bounds::POOL) || kinds.may_be(Kinds::BIG_INT | Kinds::BOXED_FLOAT)
    }

    /// How many values are on the stack of a generator that rests at this op.
    pub fn depth_after_yield(&self, op: Op) -> Option<usize> {
        (self.samples > 0).then(|| self.depth - usize::from(matches!(op, Op::Yield { value: Src::Stack })))
    }
}

/// Of the part of a routine that has run.
pub struct Size {
    pub ops: usize,
    pub has_loop: bool,
    pub has_call: bool,
    pub has_unsupported: bool,
}

pub struct Profile {
    /// The routine that owns it.
    routine: *const RoutineData,
    sites: Box<[Site]>,
    pub live: Vec<LocalSet>,
}

// SAFETY: each site owns what it has seen.
unsafe impl Trace for Profile {
    fn trace(&self, visit: Visit) {
        self.sites.iter().flat_map(|site| &site.operands).for_each(|seen| seen.trace(visit));
    }
}

impl Cache for RefCell<Option<Box<Profile>>> {
    fn forget(&self, is_unused: &dyn Fn(&Value) -> bool) -> bool {
        let mut profile = self.borrow_mut();
        let Some(Profile { routine, sites, .. }) = profile.as_deref_mut() else { return false };
        let mut has_forgotten = false;
        for (site, op) in sites.iter_mut().zip(0..) {
            if site.operands.iter_mut().map(|seen| seen.forget(is_unused)).fold(false, |any, one| any | one) {
                // Others may have taken their place.
                site.samples = 1;
                // SAFETY: the routine owns the profile.
                super::hooks::rehook(unsafe { &**routine }.instruction(op), site.is_entry, true);
                has_forgotten = true;
            }
        }
        has_forgotten
    }
}

impl Profile {
    pub fn new(routine: &RoutineData) -> Profile {
        let code = routine.compiled();
        let mut sites: Box<[Site]> = code.ops.iter().map(|_| Site::default()).collect();
        let tracked = code.locals.len().min(LocalSet::BITS as usize);
        for (head, ops) in flow::loops(code) {
            let head = &mut sites[head as usize].head;
            let first = head.as_ref().map_or(*ops.start(), |head| *head.ops.start());
            *head = Some(Box::new(Head { ops: first..=*ops.end(), locals: vec![Kinds::NOTHING; tracked].into() }));
        }
        flow::entries(code).for_each(|op| sites[op as usize].is_entry = true);
        Profile { routine, sites, live: flow::live_locals(code) }
    }

    pub fn site(&self, op: u32) -> &Site {
        &self.sites[op as usize]
    }

    pub fn site_mut(&mut self, op: u32) -> &mut Site {
        &mut self.sites[op as usize]
    }

    pub fn size(&self, code: &Code) -> Size {
        let visited = || self.sites.iter().zip(&code.ops).filter(|(site, _)| site.samples > 0);
        Size {
            ops: visited().count(),
            has_loop: visited().any(|(site, _)| site.head.is_some()),
            has_call: visited().any(|(_, op)| matches!(op, Op::Call { .. } | Op::CallMethod { .. })),
            has_unsupported: visited()
                .any(|(_, op)| matches!(op, Op::YieldFrom | Op::Import { .. } | Op::LoadBuildClass)),
        }
    }
}
