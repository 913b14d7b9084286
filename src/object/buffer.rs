//! Filling and emptying buffers in bulk, which the generic vector does an item at a time.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::cell::RefCell;

use allocator_api2::alloc::Allocator;

use crate::prelude::*;
use crate::types::list::ListData;

/// Append `len` items that `item` makes from their indices, growing as [`make_room`] does.
#[inline(always)]
pub fn append_with<T>(buffer: &mut Buffer<T>, len: usize, mut item: impl FnMut(usize) -> T) -> PyResult<()> {
    make_room(buffer, len)?;
    for (index, place) in buffer.spare_capacity_mut()[..len].iter_mut().enumerate() {
        place.write(item(index));
    }
    // SAFETY: those `len` places have just been written.
    unsafe { buffer.set_len(buffer.len() + len) };
    Ok(())
}

/// Append an item that is made in its place, with no copy on the stack.
#[inline(always)]
pub fn push_with<T>(buffer: &mut Buffer<T>, item: impl FnOnce() -> T) -> PyResult<()> {
    if buffer.len() == buffer.capacity() {
        grow(buffer, 4)?;
    }
    // SAFETY: there is room, and the place is written before it is counted.
    unsafe {
        let len = buffer.len();
        buffer.as_mut_ptr().add(len).write(item());
        buffer.set_len(len + 1);
    }
    Ok(())
}

/// Append bytes, if there is room for them, and say whether there was.
#[inline(always)]
pub fn append_bytes(buffer: &mut Vec<u8>, bytes: &[u8]) -> bool {
    let Some(room) = buffer.spare_capacity_mut().get_mut(..bytes.len()) else { return false };
    // SAFETY: the room is as long as the bytes, and is written before it is counted.
    unsafe {
        super::inline::copy_bytes(bytes.as_ptr(), room.as_mut_ptr().cast(), bytes.len());
        buffer.set_len(buffer.len() + bytes.len());
    }
    true
}

/// How many items ahead a loop should ask for an object, to have it in the cache in time.
pub const LOOKAHEAD: usize = 16;

/// Start fetching an object that will soon be looked at. A long list's objects often lie all over the heap.
#[inline(always)]
pub fn prefetch(value: Option<&Value>) {
    if let Some(_header) = value.and_then(Value::header) {
        // SAFETY: it is only a hint, and every such processor has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let start = std::ptr::from_ref(_header).cast::<i8>();
            _mm_prefetch::<_MM_HINT_T0>(start);
            _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(48));
        }
    }
}

/// Empty a buffer whose items own nothing any more, without a look at them.
#[inline(always)]
pub fn forget_items<T>(buffer: &mut Buffer<T>) {
    // SAFETY: at worst this leaks.
    unsafe { buffer.set_len(0) };
}

/// A value in a shared buffer. Counting the borrow would cost a loop more than the rest of its step.
#[inline(always)]
pub fn value_at(buffer: &RefCell<Buffer<Value>>, index: usize) -> Option<Value> {
    // SAFETY: cloning a value cannot reach the cell.
    unsafe { buffer.try_borrow_unguarded() }.expect("no change is under way").get(index).cloned()
}

/// The same for a loop over the exact list that a field holds, if it holds one.
#[inline(always)]
pub fn value_in_list(list: &Field<Value>, index: usize) -> Option<Value> {
    // SAFETY: as above.
    let items = unsafe { (*list.as_ptr()).exact::<ListData>()?.items.try_borrow_unguarded() };
    let items = items.expect("no change is under way");
    if index > SMALL_LIST {
        prefetch(items.get(index + LOOKAHEAD));
    }
    items.get(index).cloned()
}

#[inline(always)]
pub fn filled_with<T>(len: usize, item: impl FnMut(usize) -> T) -> PyResult<Buffer<T>> {
    let mut buffer = Buffer::new_in(Heap);
    append_with(&mut buffer, len, item).map(|()| buffer)
}

/// Make room for `more` items: exactly in an empty buffer, and else so that appending is linear overall.
#[inline(always)]
pub fn make_room<T>(buffer: &mut Buffer<T>, more: usize) -> PyResult<()> {
    if more <= buffer.capacity() - buffer.len() {
        return Ok(());
    } else if buffer.capacity() > 0 {
        return grow(buffer, more);
    }
    let block =
        Layout::array::<T>(more).ok().and_then(|layout| Heap.allocate(layout).ok()).ok_or_else(Error::memory)?;
    // SAFETY: the block is for `more` items, and the buffer that it replaces owns nothing.
    unsafe { std::ptr::write(buffer, Buffer::from_raw_parts_in(block.as_ptr().cast(), 0, more, Heap)) };
    Ok(())
}

#[inline(never)]
fn grow<T>(buffer: &mut Buffer<T>, more: usize) -> PyResult<()> {
    Ok(buffer.try_reserve_exact(more.max(buffer.len() / 2))?)
}

/// A buffer may keep so many bytes, and so many places for each item.
pub const SLACK: usize = 2 << 10;
pub const SPARSEST: usize = 4;

/// Whether a container should give up most of its room. Shrinking leaves it half full, so the total cost is linear.
#[inline(always)]
pub fn is_mostly_unused<T>(len: usize, capacity: usize) -> bool {
    capacity > SLACK / size_of::<T>() + SPARSEST * len
}

/// Give memory back when most of it is unused.
#[inline]
pub fn trim<T>(buffer: &mut Buffer<T>) {
    if is_mostly_unused::<T>(buffer.len(), buffer.capacity()) {
        buffer.shrink_to(2 * buffer.len());
    }
}

/// Whether no value in a short stretch is an object. It has no branch, so it becomes vector code.
#[inline(always)]
pub(super) fn are_immediate(values: &[Value]) -> bool {
    !values.iter().fold(false, |found, value| found | (value.bits() as u32 & 0b111 == 0))
}

pub(super) const STRETCH: usize = 16;
/// The objects of a list this long are likely to be in the cache.
pub const SMALL_LIST: usize = 1 << 14;

#[inline(always)]
pub fn append_clones(buffer: &mut Buffer<Value>, values: &[Value]) -> PyResult<()> {
    if values.len() < STRETCH / 2 {
        return append_with(buffer, values.len(), |index| values[index].clone());
    }
    append_many_clones(buffer, values)
}

#[inline(never)]
fn append_many_clones(buffer: &mut Buffer<Value>, values: &[Value]) -> PyResult<()> {
    make_room(buffer, values.len())?;
    let (stretches, rest) = values.as_chunks::<STRETCH>();
    let with_objects = stretches.iter().filter(|stretch| !are_immediate(*stretch));
    let retain = |value: &Value| std::mem::forget(value.clone());
    with_objects.flatten().for_each(retain);
    rest.iter().for_each(retain);
    // SAFETY: there is room, and a reference has just been counted for each copy.
    unsafe {
        buffer.as_mut_ptr().add(buffer.len()).copy_from_nonoverlapping(values.as_ptr(), values.len());
        buffer.set_len(buffer.len() + values.len());
    }
    Ok(())
}

/// Drop the values, the last first as in CPython: finalizers show the order.
#[inline]
pub fn drop_backwards(buffer: &mut Buffer<Value>) {
    let first = buffer.as_mut_ptr();
    let len = buffer.len();
    // SAFETY: the buffer gives its values up, and each that needs it is dropped once.
    unsafe {
        buffer.set_len(0);
        let (stretches, rest) = std::slice::from_raw_parts(first, len).as_chunks::<STRETCH>();
        let release = |values: &[Value]| values.iter().rev().for_each(|value| drop(std::ptr::read(value)));
        release(rest);
        for (index, stretch) in stretches.iter().enumerate().rev().filter(|(_, stretch)| !are_immediate(*stretch)) {
            if index > SMALL_LIST / STRETCH {
                stretches[index - 1].iter().for_each(|value| prefetch(Some(value)));
            }
            release(stretch);
        }
    }
}
