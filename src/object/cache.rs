//! References that are held only for speed, which must not keep alive what a script has let go of.
//!
//! The collector first marks without following them. What only caches lead to survives that search, but each cache is
//! then told of it, and the search is made again if any lets go.
#![allow(unsafe_code)]

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::{Global, Mark, Trace, Value};
use crate::types::tuple::TupleData;

pub trait Cache: Trace {
    /// Let go of what nothing else uses, and say whether there was any. It runs no Python code.
    fn forget(&self, is_unused: &dyn Fn(&Value) -> bool) -> bool;
}

/// The caches that marking has come to, while it does not follow them.
static PASSED_OVER: Global<RefCell<Option<Vec<*const dyn Cache>>>> = Global::new(RefCell::new(None));

/// For the `Trace` of a cache's owner.
#[cfg(feature = "jit")]
pub fn trace_cache(cache: &(impl Cache + 'static), visit: super::Visit) {
    let mut passed_over = PASSED_OVER.borrow_mut();
    match passed_over.as_mut().and_then(|caches| caches.try_reserve(1).is_ok().then_some(caches)) {
        Some(caches) => caches.push(cache),
        None => {
            drop(passed_over);
            cache.trace(visit);
        }
    }
}

/// The caches of live objects, and what they alone refer to.
pub(super) struct Holdings {
    caches: Vec<*const dyn Cache>,
    unused: FxHashSet<u64>,
    /// Marking must go on from what they refer to.
    pub has_unreached: bool,
}

impl Holdings {
    /// Run `mark`, and then give back the references of the caches that it has passed over.
    pub fn after(mark: impl FnOnce()) -> Holdings {
        PASSED_OVER.replace(Some(Vec::new()));
        mark();
        let caches = PASSED_OVER.take().unwrap_or_default();
        let mut unused = FxHashSet::default();
        let mut has_unreached = false;
        let is_unreached =
            |value: &Value| value.is_tracked() && value.header().is_some_and(|it| !it.has(Mark::Reached));
        let mut give_back = |child: &Value| {
            let Some(header) = child.header() else { return };
            header.retain();
            if is_unreached(child) {
                has_unreached = true;
                // A tuple may have been made for the cache, so it is its items that count.
                let is_spare = child.exact::<TupleData>().is_some_and(|it| !it.items().iter().any(is_unreached));
                unused.extend((!is_spare).then(|| child.bits()));
            }
        };
        // SAFETY: their owners have just been reached, and marking frees nothing.
        caches.iter().for_each(|&cache| unsafe { &*cache }.trace(&mut give_back));
        Holdings { caches, unused, has_unreached }
    }

    /// Say whether any cache has let go of something.
    ///
    /// # Safety
    /// Every count is whole again, and nothing has been freed since the marking.
    pub unsafe fn forget_unused(self) -> bool {
        let is_unused = |value: &Value| self.unused.contains(&value.bits());
        // SAFETY: each owner was reached without the help of a cache, so it outlives this.
        !self.unused.is_empty()
            && self.caches.iter().filter(|&&cache| unsafe { &*cache }.forget(&is_unused)).count() > 0
    }
}
