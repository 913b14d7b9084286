//! Weak references: who refers to an object, and what happens to them when it goes.
//!
//! An object has no room for them. One that gets any is marked in its header, as they are, and a table
//! finds them by its address. A callback is queued as a finalizer is.
//!
//! Invariant: a reference is in the table exactly while it has a target, and then both are alive.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;

use super::finalizers::queue_callback;
use super::reference::view;
use super::{Field, Global, Header, Mark, Ref, Type, Value, payload};
use crate::types::weakref::REFERENCE;

/// A reference or a proxy.
#[derive(Default)]
pub struct WeakData {
    target: Cell<Option<NonNull<Header>>>,
    /// Its place among its target's: the two that all may share, and then the others from the newest.
    rank: Cell<u64>,
    pub callback: Field<Option<Value>>,
    pub hash: Cell<Option<i64>>,
}

pub type Weak = Ref<WeakData>;

payload!(WeakData, REFERENCE, trace: callback);

/// The kinds of which an object needs only one, if it has no callback.
#[derive(Clone, Copy)]
pub enum Shared {
    Reference,
    Proxy,
}

type Table = BTreeMap<(NonNull<Header>, u64), NonNull<Header>>;

/// Each reference, by its target and its rank.
static TABLE: Global<RefCell<Table>> = Global::new(RefCell::new(BTreeMap::new()));
static LAST_RANK: Global<Cell<u64>> = Global::new(Cell::new(u64::MAX));

fn listed(entry: &NonNull<Header>) -> Weak {
    // SAFETY: only references are listed, and the module's invariant keeps them alive.
    unsafe { Ref::from_value_unchecked((*view(*entry)).clone()) }
}

impl Weak {
    /// A reference of this class, which is `None` for a target that could be freed unnoticed.
    pub fn new(class: &Type, target: &Value, callback: Option<Value>, shared: Option<Shared>) -> Option<Weak> {
        let header = target.header().filter(|_| !target.ty().owns_nothing())?;
        let rank = shared.map_or_else(|| LAST_RANK.replace(LAST_RANK.get() - 1), |kind| kind as u64);
        let key = (target.pointer(), rank);
        if let Some(known) = TABLE.borrow().get(&key) {
            return Some(listed(known));
        }
        let data = WeakData {
            target: Cell::new(Some(key.0)),
            rank: Cell::new(rank),
            callback: Field::new(callback),
            hash: Cell::new(None),
        };
        let weak = Ref::alloc_as(class, data);
        [header, weak.header()].iter().for_each(|header| header.mark(Mark::Weak, true));
        TABLE.borrow_mut().insert(key, weak.as_value().pointer());
        Some(weak)
    }

    pub fn all_to(target: &Value) -> Vec<Weak> {
        match target.header() {
            Some(_) => all_to(target.pointer()),
            None => Vec::new(),
        }
    }
}

fn all_to(target: NonNull<Header>) -> Vec<Weak> {
    TABLE.borrow().range((target, 0)..=(target, u64::MAX)).map(|(_, entry)| listed(entry)).collect()
}

impl WeakData {
    #[inline]
    pub fn target(&self) -> Option<Value> {
        // SAFETY: the module's invariant.
        self.target.get().map(|target| (*unsafe { view(target) }).clone())
    }

    fn detach(&self) {
        if let Some(target) = self.target.take() {
            TABLE.borrow_mut().remove(&(target, self.rank.get()));
        }
    }
}

/// An object with the mark has lost its last reference.
#[cold]
pub(super) fn forget(object: &Value) {
    retire(object);
    clear_all_to(object.pointer());
}

fn clear_all_to(target: NonNull<Header>) {
    for weak in all_to(target) {
        weak.detach();
        if let Some(callback) = weak.callback.take() {
            queue_callback(weak.into(), callback);
        }
    }
}

fn retire(object: &Value) {
    object.cast::<WeakData>().inspect(|weak| weak.detach());
}

/// Cut the weak references from and to garbage. One that is itself garbage does not
/// call back, since its callback may lead to what is being freed.
///
/// # Safety
/// The objects are alive.
pub(super) unsafe fn clear_garbage(garbage: &[NonNull<Header>]) {
    if TABLE.borrow().is_empty() {
        return;
    }
    // SAFETY: the caller's promise. Nothing is freed here, since each callback goes to the queue.
    let marked = garbage.iter().map(|&object| unsafe { view(object) });
    let marked = marked.filter(|object| object.header().is_some_and(|header| header.has(Mark::Weak)));
    marked.clone().for_each(|object| retire(&object));
    marked.for_each(|object| clear_all_to(object.pointer()));
}
