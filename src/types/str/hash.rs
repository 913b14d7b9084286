//! The hash of text and of bytes. Its seed differs between processes, so that nobody can prepare keys that collide.

use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, Hasher};

use foldhash::SharedSeed;
use foldhash::fast::{FoldHasher, RandomState};

use crate::prelude::*;

/// foldhash's own fixed start. The seed goes into the secrets, without which no collision can be worked out.
const START: u64 = 0x082E_FA98_EC4E_6C89;

static SEED: Global<OnceCell<u64>> = Global::new(OnceCell::new());
static SECRETS: Global<RefCell<SharedSeed>> = Global::new(RefCell::new(SharedSeed::from_u64(0)));

/// Choose the seed, or a random one. Only the first call counts, since names outlive an interpreter.
pub fn seed_hashes(seed: Option<u32>) {
    SEED.get_or_init(|| {
        let random = || getrandom::u64().unwrap_or_else(|_| RandomState::default().hash_one(0));
        let seed = seed.map_or_else(random, u64::from);
        // Golden files hold the order of sets under seed zero, so its hashes must never change.
        SECRETS.replace(if seed == 0 { SharedSeed::global_fixed().clone() } else { SharedSeed::from_u64(seed) });
        seed
    });
}

pub fn is_hash_randomised() -> bool {
    SEED.get() != Some(&0)
}

#[inline]
pub fn hash_bytes(bytes: &[u8]) -> i64 {
    let secrets = SECRETS.borrow();
    let mut hasher = FoldHasher::with_seed(START, &secrets);
    hasher.write(bytes);
    // It must not be 0 or -1. The bits that see to that are high ones, since tables use the low.
    if bytes.is_empty() { 0 } else { (hasher.finish() as i64 | 1 << 61) & !(1 << 60) }
}
