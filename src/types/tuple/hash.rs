//! The hash of a tuple.
//!
//! Most tuples are small, and have no word to spare for it. The few whose hash was much work get a mark, and an entry
//! in a table by address. An entry outlives its tuple, but a new object at that address has no mark.

use std::cell::{Cell, RefCell};

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::object::Mark;
use crate::prelude::*;

/// A hash is worked out each time if it takes no more steps than this, at one step an item.
pub const MOST_STEPS: usize = 16;
/// What a look in the table counts as, or the hash of an instance of a class.
const STEPS_OF_A_CALL: usize = 8;
/// The table starts afresh at this size, since most of its entries may be dead.
const MOST_KNOWN: usize = 1 << 18;

static KNOWN: Global<RefCell<HashMap<u64, i64, FixedState>>> =
    Global::new(RefCell::new(HashMap::with_hasher(FixedState::with_seed(0))));
/// A running count, whose growth during a hash takes in the tuples inside.
static STEPS: Global<Cell<usize>> = Global::new(Cell::new(0));

/// Mixes items' hashes with rounds of xxHash. The constants are CPython's, since they decide the
/// order in which a set of tuples prints.
#[derive(Clone, Copy)]
pub struct TupleHash(u64);

impl TupleHash {
    pub const START: TupleHash = TupleHash(2870177450012600261);

    #[inline(always)]
    pub fn with(self, hash: i64) -> TupleHash {
        let lane = (hash as u64).wrapping_mul(14029467366897019727);
        TupleHash(self.0.wrapping_add(lane).rotate_left(31).wrapping_mul(11400714785074694791))
    }

    #[inline(always)]
    pub fn finish(self, len: usize) -> i64 {
        TupleHash(self.0.wrapping_add(len as u64 ^ TupleHash::START.0 ^ 3527539)).finish_without_len()
    }

    #[inline(always)]
    pub fn finish_without_len(self) -> i64 {
        if self.0 == u64::MAX { 1546275796 } else { self.0 as i64 }
    }
}

#[inline]
pub(super) fn hash(tuple: &Tuple) -> PyResult<i64> {
    if tuple.header().has(Mark::Hashed)
        && let Some(&hash) = KNOWN.borrow().get(&tuple.as_value().bits())
    {
        STEPS.set(STEPS.get() + STEPS_OF_A_CALL);
        return Ok(hash);
    }
    work_out(tuple)
}

#[inline(never)]
fn work_out(tuple: &Tuple) -> PyResult<i64> {
    let before = STEPS.get();
    let mut mixed = TupleHash::START;
    let mut steps = tuple.len();
    for item in tuple.items() {
        mixed = mixed.with(item.hash()?);
        steps += if item.object_type().is_some_and(|class| class.is_heap()) { STEPS_OF_A_CALL } else { 0 };
    }
    let hash = mixed.finish(tuple.len());
    STEPS.set(STEPS.get() + steps);
    if STEPS.get() - before > MOST_STEPS {
        let mut known = KNOWN.borrow_mut();
        if known.len() == MOST_KNOWN {
            known.clear();
        }
        if known.try_reserve(1).is_ok() {
            known.insert(tuple.as_value().bits(), hash);
            tuple.header().mark(Mark::Hashed, true);
        }
    }
    Ok(hash)
}
