//! What happens when an object's last reference goes.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::reference::view;
use super::{Global, Header, Mark, Type, Value, heap, per_interpreter, poll, record, weak};
use crate::types::list::{LIST, List};
use crate::types::str::Str;
use crate::types::tuple::{TUPLE, Tuple};

/// How deep freeing recurses before it leaves the rest of a chain for later.
const MAX_DEPTH: usize = 64;
/// A longer one is better left to its own `Drop`, which passes over stretches of numbers.
const SHORT_LIST: usize = 16;

static DEPTH: Global<Cell<usize>> = Global::new(Cell::new(0));
static POSTPONED: Global<RefCell<Vec<NonNull<Header>>>> = Global::new(RefCell::new(Vec::new()));
static HAS_POSTPONED: Global<Cell<bool>> = Global::new(Cell::new(false));
static TO_FINALIZE: Global<RefCell<VecDeque<Due>>> = Global::new(RefCell::new(VecDeque::new()));

enum Due {
    Finalizer(Value),
    /// A weak reference whose object has gone, and its callback.
    Callback(Value, Value),
}

/// Free an object, or queue its finalizer.
///
/// # Safety
/// The object's last reference has just been released.
#[inline(never)]
pub unsafe fn destroy(object: NonNull<Header>) {
    // SAFETY: nothing else can reach the object.
    unsafe {
        let ty: &Type = &*object.as_ref().ty.get();
        if ty.is_only_a_record() && object.as_ref().size_class() != 0 && !object.as_ref().has(Mark::Weak) {
            destroy_instance(object)
        } else if ty.owns_nothing() || view(object).exact().is_some_and(Str::owns_nothing) {
            heap::free_object(object)
        } else if ty.is(&TUPLE) {
            destroy_tuple(object)
        } else if ty.is(&LIST) {
            destroy_list(object)
        } else {
            destroy_owner(object)
        }
    }
}

/// Give up the reference that a dying object holds. Only a part that dies too counts towards the depth.
///
/// # Safety
/// The value is not used again.
#[inline(always)]
unsafe fn release_part(part: &Value) {
    /// # Safety
    /// As for [`destroy`].
    #[inline(never)]
    unsafe fn destroy_part(part: NonNull<Header>) {
        // SAFETY: the caller's promise.
        unsafe { nested(part, || destroy(part)) }
    }
    // SAFETY: the caller's promise.
    unsafe {
        if part.header().is_some_and(|header| header.release()) {
            destroy_part(part.pointer());
        }
    }
}

/// # Safety
/// As for [`destroy`], of an object that is only a record, in a block of the free lists.
#[inline(never)]
unsafe fn destroy_instance(object: NonNull<Header>) {
    // SAFETY: the caller's promise. The record takes the rest of the block.
    unsafe {
        let words = (heap::block_size(object) - size_of::<Header>()) / size_of::<Value>();
        std::slice::from_raw_parts(object.add(1).cast().as_ptr(), words).iter().for_each(|word| release_part(word));
        let class = ManuallyDrop::into_inner(object.as_ref().ty.get().read());
        heap::free_object(object);
        drop(class);
    }
}

/// # Safety
/// As for [`destroy`], of an exact tuple.
#[inline(never)]
unsafe fn destroy_tuple(object: NonNull<Header>) {
    // SAFETY: the caller's promise. The last item goes first, as in CPython.
    unsafe {
        Tuple::borrow_unchecked(&view(object)).items().iter().rev().for_each(|item| release_part(item));
        heap::free_object(object);
    }
}

/// # Safety
/// As for [`destroy`], of an exact list.
#[inline(never)]
unsafe fn destroy_list(object: NonNull<Header>) {
    // SAFETY: the caller's promise. Each item is released once, the last first, and then forgotten.
    unsafe {
        let items = &mut *List::borrow_unchecked(&view(object)).items.as_ptr();
        if items.len() > SHORT_LIST {
            return destroy_owner(object);
        }
        items.iter().rev().for_each(|item| release_part(item));
        items.set_len(0);
        std::ptr::drop_in_place(items);
        heap::free_object(object);
    }
}

/// # Safety
/// As for [`destroy`].
#[inline(never)]
unsafe fn destroy_owner(object: NonNull<Header>) {
    // SAFETY: as in `destroy`. The finalizer's queue takes a new reference.
    unsafe {
        if wants_finalizing(&view(object)) {
            return queue_finalizer((*view(object)).clone());
        }
        if object.as_ref().has(Mark::Weak) {
            weak::forget(&view(object));
        }
        nested(object, || {
            drop_contents(object);
            free_block(object);
        })
    }
}

/// Free an object by `work`, or leave it for later if freeing has recursed too deep.
///
/// # Safety
/// As for [`destroy`].
#[inline(always)]
unsafe fn nested(object: NonNull<Header>, work: impl FnOnce()) {
    let depth = DEPTH.get();
    if depth == MAX_DEPTH {
        HAS_POSTPONED.set(true);
        return POSTPONED.borrow_mut().push(object);
    }
    DEPTH.set(depth + 1);
    work();
    if depth == 0 && HAS_POSTPONED.get() {
        destroy_postponed();
    }
    DEPTH.set(depth);
}

#[cold]
fn destroy_postponed() {
    while let Some(object) = { POSTPONED.borrow_mut().pop() } {
        // SAFETY: it was postponed on its way here.
        unsafe { destroy(object) };
    }
    HAS_POSTPONED.set(false);
}

/// Drop the attributes and the payload.
///
/// # Safety
/// Nothing will look at them again.
#[inline(always)]
pub(super) unsafe fn drop_contents(object: NonNull<Header>) {
    // SAFETY: the caller's promise, and the type says what is there.
    unsafe {
        let ty: &Type = &*object.as_ref().ty.get();
        if ty.has_record() {
            record::of(object, ty).drop_in_place();
        }
        if let Some(drop_payload) = ty.layout.drop {
            drop_payload(object);
        }
    }
}

/// # Safety
/// [`drop_contents`] has run, and nothing refers to the object.
#[inline(always)]
pub(super) unsafe fn free_block(object: NonNull<Header>) {
    // SAFETY: the caller's promise. An object with a record owns a reference to its type.
    unsafe {
        let ty = object.as_ref().ty.get().read();
        heap::free_object(object);
        if ty.has_record() {
            drop(ManuallyDrop::into_inner(ty));
        }
    }
}

#[inline(always)]
pub(super) fn wants_finalizing(object: &Value) -> bool {
    object.object_type().is_some_and(|ty| ty.slot(|slots| slots.finalize).is_some())
        && object.header().is_some_and(|header| !header.has(Mark::Finalized))
}

#[cold]
pub(super) fn queue_finalizer(object: Value) {
    object.header().inspect(|header| header.mark(Mark::Finalized, true));
    TO_FINALIZE.borrow_mut().push_back(Due::Finalizer(object));
    poll::request();
}

pub(super) fn queue_callback(reference: Value, callback: Value) {
    TO_FINALIZE.borrow_mut().push_back(Due::Callback(reference, callback));
    poll::request();
}

/// Run the finalizers and callbacks that are waiting, and those that they give rise to.
pub fn run_finalizers() {
    // Each batch is taken whole, so a finalizer's own safe points do not start its siblings.
    while let batch = TO_FINALIZE.take()
        && !batch.is_empty()
    {
        for due in batch {
            match due {
                Due::Finalizer(object) => {
                    if let Some(Err(error)) = object.ty().slot(|slots| slots.finalize).map(|it| it(&object)) {
                        crate::upcalls::report_unraisable(&object, &error);
                    }
                }
                Due::Callback(reference, callback) => {
                    if let Err(error) = callback.call_on(&reference) {
                        let callback = crate::upcalls::shown(&callback);
                        let message = format!("Exception ignored while calling weakref callback {callback}");
                        crate::upcalls::report_ignored(&message, &error);
                    }
                }
            }
        }
    }
}

per_interpreter! {
    /// Set by whatever makes it possible for an object to need finalizing. While it is clear, a program
    /// can end without a look at its heap.
    pub static FINALIZERS_MAY_EXIST: Cell<bool> = Cell::new(false);
}
