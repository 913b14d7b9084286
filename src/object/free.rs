//! What happens when an object's last reference goes.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::finalizers::{queue_finalizer, wants_finalizing};
use super::reference::{Object, view};
use super::{Global, Header, Layout, Mark, Type, Value, heap, record, weak};
use crate::types::list::List;
use crate::types::str::Str;
use crate::types::tuple::Tuple;

const HEADER: usize = size_of::<Header>();
/// How deep freeing recurses before it leaves the rest of a chain for later.
const MAX_DEPTH: usize = 64;
/// A longer one is better left to its own `Drop`, which passes over stretches of numbers.
const SHORT_LIST: usize = 16;

static DEPTH: Global<Cell<usize>> = Global::new(Cell::new(0));
static POSTPONED: Global<RefCell<Vec<NonNull<Header>>>> = Global::new(RefCell::new(Vec::new()));
static HAS_POSTPONED: Global<Cell<bool>> = Global::new(Cell::new(false));

/// A type's way to [`destroy`] its instances.
pub type Destroy = unsafe extern "C" fn(NonNull<Header>);

/// Free an object, or queue its finalizer.
///
/// # Safety
/// The object's last reference has just been released.
#[inline(never)]
pub unsafe fn destroy(object: NonNull<Header>) {
    // SAFETY: the caller's promise.
    unsafe { destroy_by_type(object) }
}

/// # Safety
/// As for [`destroy`].
#[inline(always)]
unsafe fn destroy_by_type(object: NonNull<Header>) {
    // SAFETY: the caller's promise, and the routine was chosen for this type.
    unsafe { (&*object.as_ref().ty.get()).destroy()(object) }
}

/// The quickest routine that will do for a type's instances. Only a built-in type has a name here.
pub(super) const fn routine_for(name: &str, layout: &Layout, record_size: usize, has_finalizer: bool) -> Destroy {
    let is_only_a_record = layout.drop.is_none() && matches!(layout.size, Ok(HEADER));
    match (name.as_bytes(), record_size / size_of::<Value>()) {
        _ if has_finalizer => destroy_owner,
        (b"str", _) => destroy_str,
        (b"tuple", _) => destroy_tuple,
        (b"list", _) => destroy_list,
        (_, 0) if layout.drop.is_none() => destroy_plain,
        (_, 2) if is_only_a_record => destroy_record_of::<2>,
        (_, 3) if is_only_a_record => destroy_record_of::<3>,
        (_, 4) if is_only_a_record => destroy_record_of::<4>,
        (_, 5) if is_only_a_record => destroy_record_of::<5>,
        (_, 6) if is_only_a_record => destroy_record_of::<6>,
        _ if is_only_a_record => destroy_record,
        _ => layout.destroy,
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
        unsafe { nested(part, || destroy_by_type(part)) }
    }
    // SAFETY: the caller's promise.
    unsafe {
        if part.header().is_some_and(|header| header.release()) {
            destroy_part(part.pointer());
        }
    }
}

/// # Safety
/// As for [`destroy`], of an object that owns nothing.
unsafe extern "C" fn destroy_plain(object: NonNull<Header>) {
    // SAFETY: the caller's promise.
    unsafe { heap::free_object(object) }
}

/// # Safety
/// As for [`destroy`], of an exact string.
unsafe extern "C" fn destroy_str(object: NonNull<Header>) {
    // SAFETY: the caller's promise.
    unsafe {
        if Str::borrow_unchecked(&view(object)).owns_nothing() { destroy_plain(object) } else { destroy_owner(object) }
    }
}

/// [`destroy_record`], unrolled for the size that a class's new instances have.
///
/// # Safety
/// The same.
unsafe extern "C" fn destroy_record_of<const WORDS: usize>(object: NonNull<Header>) {
    // SAFETY: the caller's promise, and the size is checked.
    unsafe {
        let header = object.as_ref();
        if header.size_class() != heap::size_class(HEADER + WORDS * size_of::<Value>()) || header.has(Mark::Weak) {
            return destroy_record(object);
        }
        free_record(object, WORDS)
    }
}

/// # Safety
/// As for [`destroy`], of an object that is only a record and has no finalizer.
#[inline(never)]
unsafe extern "C" fn destroy_record(object: NonNull<Header>) {
    // SAFETY: the caller's promise. The record takes the rest of the block.
    unsafe {
        if object.as_ref().has(Mark::Weak) {
            return destroy_owner(object);
        }
        free_record(object, (heap::block_size(object) - HEADER) / size_of::<Value>())
    }
}

/// # Safety
/// As for [`destroy_record`], and the record has so many words.
#[inline(always)]
unsafe fn free_record(object: NonNull<Header>, words: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        std::slice::from_raw_parts(object.add(1).cast().as_ptr(), words).iter().for_each(|word| release_part(word));
        let class = ManuallyDrop::into_inner(object.as_ref().ty.get().read());
        heap::free_object(object);
        drop(class);
    }
}

/// [`destroy_owner`], with the payload's `Drop` in line.
///
/// # Safety
/// As for [`destroy`], of an object whose payload is a `T`, and that has no finalizer.
pub(super) unsafe extern "C" fn destroy_as<T>(object: NonNull<Header>) {
    // SAFETY: the caller's promise.
    unsafe {
        if object.as_ref().has(Mark::Weak) {
            return destroy_owner(object);
        }
        nested(object, || {
            if (&*object.as_ref().ty.get()).has_record() {
                record::at(object, size_of::<Object<T>>()).drop_in_place();
            }
            (&raw mut (*object.cast::<Object<T>>().as_ptr()).payload).drop_in_place();
            free_block(object);
        })
    }
}

/// # Safety
/// As for [`destroy`], of an exact tuple.
unsafe extern "C" fn destroy_tuple(object: NonNull<Header>) {
    // SAFETY: the caller's promise. The last item goes first, as in CPython.
    unsafe {
        Tuple::borrow_unchecked(&view(object)).items().iter().rev().for_each(|item| release_part(item));
        heap::free_object(object);
    }
}

/// # Safety
/// As for [`destroy`], of an exact list.
unsafe extern "C" fn destroy_list(object: NonNull<Header>) {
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
pub(super) unsafe extern "C" fn destroy_owner(object: NonNull<Header>) {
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
