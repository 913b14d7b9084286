//! Frees the cycles that reference counting cannot.
//!
//! From each object's count we take away the references held by other objects. One with some left
//! over is held from outside, so it and all it reaches are live; the rest is garbage. No list of
//! roots is needed, which is why a built-in may keep values in Rust locals.
//!
//! Garbage with finalizers is handed to them first, and looked at afresh afterwards, since they
//! may bring it back to life.
//!
//! Not here: when to collect. The heap asks when it has grown enough, and the VM obliges between
//! instructions.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ptr::NonNull;

use super::cache::Holdings;
use super::finalizers::{queue_finalizer, run_finalizers, wants_finalizing};
use super::free::{drop_contents, free_block};
use super::heap::pressure;
use super::reference::view;
use super::{Header, Mark, Trace, Type, TypeData, Value, Visit, heap, weak};

impl Value {
    /// Whether it can be part of a cycle.
    #[inline(always)]
    pub fn is_tracked(&self) -> bool {
        self.object_type().is_some_and(|ty| ty.has_record() || ty.layout.trace.is_some())
    }
}

fn trace(object: &Value, visit: Visit) {
    let ty = object.ty();
    if ty.has_record() {
        visit(ty.as_value());
        object.record().trace(visit);
    }
    if let Some(trace_payload) = ty.layout.trace {
        // SAFETY: it is the object's own layout.
        unsafe { trace_payload(object.pointer(), visit) };
    }
}

/// Visit every object on the heap.
///
/// # Safety
/// `visit` neither makes nor frees an object.
#[inline]
unsafe fn for_each_object(mut visit: impl FnMut(&Value)) {
    // SAFETY: the caller's promise.
    unsafe { heap::walk(|object| visit(&view(object))) };
}

/// # Safety
/// As for [`for_each_object`].
#[inline]
unsafe fn for_each_tracked(mut visit: impl FnMut(&Value, &Header)) {
    let visit_if_tracked = |object: &Value| {
        if let Some(header) = object.header().filter(|_| object.is_tracked()) {
            visit(object, header);
        }
    };
    // SAFETY: the caller's promise.
    unsafe { for_each_object(visit_if_tracked) };
}

/// Each type that has objects on the heap, and how many.
pub fn census() -> Vec<(Type, usize)> {
    let mut counts = BTreeMap::new();
    let count = |object: &Value| {
        counts.entry(object.ty().as_value().bits()).or_insert_with(|| (object.ty().clone(), 0)).1 += 1;
    };
    // SAFETY: counting touches only a map of our own.
    unsafe { for_each_object(count) };
    counts.into_values().collect()
}

/// The objects on the heap that are `wanted`, which must neither make nor free one.
fn all_objects(wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    let mut found = Vec::new();
    // SAFETY: it only takes references, and its two callers only look at them.
    unsafe { for_each_object(|object| found.extend(wanted(object).then(|| object.clone()))) };
    found
}

/// The classes that scripts have made, and their instances. Other objects may be parts that the runtime relies on.
pub fn objects_of_scripts() -> Vec<Value> {
    all_objects(|object| object.ty().is_heap() || object.cast().is_some_and(|class: &Type| class.is_heap()))
}

/// The objects that nothing outside the heap leads to, with their weak references cut.
fn find_garbage() -> Vec<NonNull<Header>> {
    let garbage = loop {
        let (garbage, holdings) = search();
        // SAFETY: the search is over.
        if !unsafe { holdings.forget_unused() } {
            break garbage;
        }
    };
    // SAFETY: nothing has been freed since the last search.
    unsafe { weak::clear_garbage(&garbage) };
    garbage
}

fn search() -> (Vec<NonNull<Header>>, Holdings) {
    let mut unreached = 0usize;
    // SAFETY: the references that are released here are those that `Trace` vouches for. Each is given back by
    // `mark_reached` or below, and nothing is made or freed meanwhile.
    unsafe {
        for_each_tracked(|object, header| {
            unreached += 1;
            header.mark(Mark::Reached, false);
            trace(object, &mut |child| _ = child.header().map(|header| header.release()));
        });
    }

    let holdings = Holdings::after(|| while !mark_reached(&mut unreached) {});
    while holdings.has_unreached && !mark_reached(&mut unreached) {}

    // With no memory to list the garbage in, it waits for a later collection.
    let mut garbage = Vec::new();
    let has_room = garbage.try_reserve_exact(unreached).is_ok();
    let restore = |object: &Value, header: &Header| {
        if !header.has(Mark::Reached) {
            trace(object, &mut |child| _ = child.header().map(Header::retain));
            garbage.extend(has_room.then(|| object.pointer()));
        }
    };
    if unreached > 0 {
        // SAFETY: it only counts references and fills a list.
        unsafe { for_each_tracked(restore) };
    }
    (garbage, holdings)
}

/// Mark what the objects with references left lead to, and give back the references that those hold.
///
/// It says whether it is done. An object that there is no memory to note has got a reference back, so
/// the next pass starts from it.
fn mark_reached(unreached: &mut usize) -> bool {
    let mut pending = Vec::new();
    let mut is_done = true;
    let search_from = |root: &Value, header: &Header| {
        if header.has(Mark::Reached) || header.references() == 0 {
            return;
        }
        header.mark(Mark::Reached, true);
        pending.push(root.pointer());
        while let Some(object) = pending.pop() {
            *unreached -= 1;
            // SAFETY: nothing is freed during the search.
            trace(&*unsafe { view(object) }, &mut |child| {
                let Some(header) = child.header() else { return };
                header.retain();
                if !header.has(Mark::Reached) && child.is_tracked() {
                    if pending.len() == pending.capacity() && !(is_done && pending.try_reserve(1).is_ok()) {
                        is_done = false;
                        return;
                    }
                    header.mark(Mark::Reached, true);
                    pending.push(child.pointer());
                }
            });
        }
    };
    // SAFETY: it only marks, and counts references.
    unsafe { for_each_tracked(search_from) };
    is_done
}

/// Free every unreachable cycle, and say how many objects that was.
pub fn collect_cycles() -> usize {
    run_finalizers();
    pressure::postpone_collection(2);
    let mut garbage = find_garbage();
    // SAFETY: nothing has been freed since the garbage was found.
    if unsafe { queue_finalizers(&garbage) } {
        run_finalizers();
        garbage = find_garbage();
        // Finalizers made more of their kind, and what those can reach must stay whole.
        // SAFETY: as above.
        if unsafe { queue_finalizers(&garbage) } {
            garbage = find_garbage();
        }
    }
    // SAFETY: only garbage refers to garbage, and no payload's `Drop` looks into another object.
    // The extra reference keeps each block until the end. Types go last, after their instances.
    unsafe {
        garbage.sort_unstable_by_key(|&object| type_rank(&view(object)));
        garbage.iter().for_each(|object| object.as_ref().retain());
        garbage.iter().for_each(|&object| drop_contents(object));
        garbage.iter().for_each(|&object| free_block(object));
    }
    let count = garbage.len();
    drop(garbage);
    crate::types::str::free_unused_names();
    heap::trim();
    // A program that makes no cycles is left alone for longer.
    pressure::postpone_collection(if count < 1000 { 3 } else { 2 });
    run_finalizers();
    count
}

/// Zero for an instance; for a type, more than its instances have.
fn type_rank(object: &Value) -> usize {
    if object.cast::<TypeData>().is_none() {
        return 0;
    }
    usize::MAX - std::iter::successors(Some(object.ty()), |ty| ty.is_heap().then(|| ty.ty())).take(1 << 16).count()
}

/// # Safety
/// The objects are alive.
unsafe fn queue_finalizers(garbage: &[NonNull<Header>]) -> bool {
    // SAFETY: the caller's promise.
    let waiting = garbage.iter().map(|&object| unsafe { view(object) }).filter(|object| wants_finalizing(object));
    waiting.map(|object| queue_finalizer((*object).clone())).count() > 0
}

/// Run the finalizer of each of `first`, and then of every other object that has one: the program is ending. Those
/// of a higher `rank` wait, since the others may write to them.
pub fn finalize_everything(first: impl Iterator<Item = Value>, rank: fn(&Value) -> u8) {
    run_finalizers();
    first.filter(|object| wants_finalizing(object) && rank(object) == 0).for_each(queue_finalizer);
    // The first round's finalizers may open files, so the rest are looked for afresh.
    for is_first_round in [true, false] {
        let mut waiting = all_objects(wants_finalizing);
        if waiting.is_empty() {
            return run_finalizers();
        }
        waiting.retain(|object| !is_first_round || rank(object) == 0);
        waiting.sort_by_cached_key(rank);
        waiting.into_iter().for_each(queue_finalizer);
        run_finalizers();
    }
}
