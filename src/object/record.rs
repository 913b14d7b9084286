//! The words at the end of an object where its attributes lie.
//!
//! The first is the instance's shape, as a number, or its `__dict__` once it has one. Then come
//! the class's members (`__slots__`), and the attributes that the shape names. A word with no
//! attribute in it is `MISSING`.
//!
//! Not here: what shapes are. See `types::class::shape`.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use super::{Field, Header, Type, Value, heap};

pub type Record = [Field<Value>];

/// # Safety
/// `object` is new, and its block has room for `ty`'s record after `offset` bytes.
#[inline(always)]
pub(super) unsafe fn initialise(object: NonNull<Header>, offset: usize, ty: &Type) {
    ty.header().retain();
    // SAFETY: the caller's promise. Volatile, so that these few words are not given to `memset`.
    unsafe {
        let mut word = object.byte_add(offset).cast::<Value>();
        let end = object.byte_add(heap::block_size(object)).cast();
        word.write(Value::counter(ty.first_shape.get().into()));
        word = word.add(1);
        while word < end {
            word.write_volatile(Value::MISSING);
            word = word.add(1);
        }
    }
}

/// # Safety
/// `object` is alive, and its type `ty` has a record.
#[inline(always)]
pub(super) unsafe fn of(object: NonNull<Header>, ty: &Type) -> *mut Record {
    // SAFETY: the caller's promise.
    unsafe { at(object, ty.layout.size.unwrap_or_else(|measure| measure(object))) }
}

/// # Safety
/// `object` is alive, and has a record after `offset` bytes.
#[inline(always)]
pub(super) unsafe fn at(object: NonNull<Header>, offset: usize) -> *mut Record {
    // SAFETY: the record takes the rest of the block.
    unsafe {
        let len = (heap::block_size(object) - offset) / size_of::<Value>();
        ptr::slice_from_raw_parts_mut(object.byte_add(offset).cast().as_ptr(), len)
    }
}

impl Value {
    /// The object's record; empty if its type has no attributes.
    #[inline]
    pub fn record(&self) -> &Record {
        match self.object_type() {
            // SAFETY: the type has a record, and this value keeps the object alive.
            Some(ty) if ty.has_record() => unsafe { &*of(self.pointer(), ty) },
            _ => &[],
        }
    }
}
