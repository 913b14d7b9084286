//! What compiled code calls. Each of these is a thin door to a routine that the interpreter uses too.

pub mod activation;
pub mod calls;
pub mod folds;
pub mod leaf;
mod recipes;
pub mod slow;

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

pub use self::recipes::make;
use crate::object::{Header, heap};
use crate::prelude::*;
use crate::types::exception::Exception;

/// An argument whose reference stays compiled code's.
type Borrowed<T = Value> = ManuallyDrop<T>;

/// The exception of a function that has just given zero. No Python code runs before it is taken.
static RAISED: Global<Field<Option<Exception>>> = Global::new(Field::new(None));

fn take_raised() -> Error {
    Error(RAISED.take().expect("what gives zero has left its exception"))
}

/// A result as compiled code takes it: a word with its reference, or zero.
#[inline(always)]
fn word(result: PyResult<impl Into<Value>>) -> u64 {
    result.map(|value| value.into().into_bits()).unwrap_or_else(|error| {
        RAISED.set(Some(error.0));
        0
    })
}

/// A block with the first word of its header, for when its free list is empty.
pub extern "C" fn allocate(size: usize) -> NonNull<Header> {
    let (block, size_class) = heap::alloc_object(size).unwrap_or_else(|| crate::vm::out_of_memory());
    // SAFETY: the block is new.
    unsafe { block.cast::<u64>().write(size_class.into()) };
    block
}

pub extern "C" fn box_float(number: f64) -> u64 {
    Value::from(number).into_bits()
}

pub extern "C" fn box_int(low: u64, high: i64) -> u64 {
    Value::from(i128::from(high) << 64 | i128::from(low)).into_bits()
}
