//! Every routine that is linked, for the tools that must reach them all or find one from an instruction's address.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::routine::RoutineData;
use crate::prelude::*;

/// By the address of their instructions.
static LINKED: Global<RefCell<BTreeMap<usize, *const RoutineData>>> = Global::new(RefCell::new(BTreeMap::new()));

/// A routine's key in the registry, or zero.
#[derive(Default)]
pub(super) struct Entry(Cell<usize>);

impl Drop for Entry {
    fn drop(&mut self) {
        if self.0.get() != 0 {
            LINKED.borrow_mut().remove(&self.0.get());
        }
    }
}

pub(super) fn add(routine: &RoutineData) {
    routine.registration.0.set(routine.linked().as_ptr().addr());
    LINKED.borrow_mut().insert(routine.registration.0.get(), routine);
}

/// `visit` must neither link a routine nor drop one.
pub fn for_each(mut visit: impl FnMut(&RoutineData)) {
    // SAFETY: a routine leaves the registry as it is dropped, which the borrow would refuse.
    LINKED.borrow().values().for_each(|&routine| visit(unsafe { &*routine }));
}

/// Look at the routine that has an instruction at this address, and at which op that is. The address may be any number.
pub fn with_op_at<T>(address: usize, look: impl FnOnce(&RoutineData, u32) -> T) -> Option<T> {
    let linked = LINKED.borrow();
    // SAFETY: as above.
    let routine = unsafe { &**linked.range(..=address).next_back()?.1 };
    routine.op_index(std::ptr::without_provenance(address)).map(|op| look(routine, op))
}

/// Retire all compiled code. What is running leaves when its call returns.
pub fn retire_compiled_code() {
    let mut addresses = Vec::new();
    for_each(|routine| addresses.push(std::ptr::from_ref(routine).addr() as u64));
    addresses.into_iter().for_each(super::routine::report_change);
}
