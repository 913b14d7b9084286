//! What compiled code calls. Each of these is a thin door to a routine that the interpreter uses too.
//!
//! Arguments are borrowed words. A result is an owned word, or zero if an exception was raised.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::Compiled;
use crate::object::{Header, Method, destroy, heap, stack};
use crate::prelude::*;
use crate::types::class::instantiate;
use crate::types::exception::Exception;
use crate::types::function::Function;
use crate::types::int;
use crate::types::iterator::IndexIteratorData;
use crate::types::native_function::NativeFunction;
use crate::types::object::Instance;
use crate::types::range::Words;
use crate::types::str::{STR_ITERATOR, step_in_text};
use crate::vm::dispatch::{Ip, Next};
use crate::vm::fast::{iterators, methods, tables};
use crate::vm::frame::{CALLS, Frame};
use crate::vm::generator;
use crate::vm::routine::Routine;

#[repr(transparent)]
pub struct Borrowed(ManuallyDrop<Value>);

impl std::ops::Deref for Borrowed {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

static RAISED: Global<Field<Option<Exception>>> = Global::new(Field::new(None));

pub fn take_raised() -> Error {
    Error(RAISED.take().expect("a helper that gives zero has left its exception"))
}

#[inline(always)]
fn word(result: PyResult<impl Into<Value>>) -> u64 {
    result.map(|value| value.into().into_bits()).unwrap_or_else(|error| {
        RAISED.set(Some(error.0));
        0
    })
}

/// Go on with whatever a general handler or a callee has left unfinished, for as long as that is
/// compiled too, and until it comes back to `frame`. Most often that is at `usual`.
pub unsafe extern "C" fn finish(mut next: Next, frame: *const Frame, usual: Ip) -> Next {
    while next.0 != usual && next.0.addr() & 1 == 0 && stack::has_room() {
        let current = CALLS.current.get();
        // SAFETY: `next` is a state of the current frame.
        next = unsafe {
            if current.is_null() || current != frame && (*current).back.get() != frame {
                break;
            }
            if let code @ 1.. = (*next.0).compiled.get()
                && current != frame
            {
                std::mem::transmute::<usize, Compiled>(code)(current)
            } else if let Some(work) = crate::vm::ops::continuation_work(next.0) {
                work((*current).ip.get(), next.1, current)
            } else {
                break;
            }
        };
    }
    next
}

pub unsafe extern "C" fn free(object: NonNull<Header>) {
    // SAFETY: compiled code has just released the last reference.
    unsafe { destroy(object) }
}

/// A block with the first word of its header, for when its free list is empty.
pub extern "C" fn allocate(size: usize) -> NonNull<Header> {
    let (block, size_class) = heap::alloc_object(size).unwrap_or_else(|| crate::vm::out_of_memory());
    // SAFETY: the block is new.
    unsafe { block.cast::<u64>().write(size_class.into()) };
    block
}

pub unsafe extern "C" fn recycle(object: NonNull<Header>) {
    // SAFETY: compiled code has taken all that the object owned, and had the last reference.
    unsafe { heap::free_object(object) }
}

pub extern "C" fn box_float(number: f64) -> u64 {
    Value::from(number).into_bits()
}

pub extern "C" fn box_wide(low: u64, high: u64) -> u64 {
    Value::from(Int::from_wide(false, u128::from(high) << 64 | u128::from(low))).into_bits()
}

pub extern "C" fn wide_remainder(low: u64, high: u64, divisor: u64) -> u64 {
    ((u128::from(high) << 64 | u128::from(low)) % u128::from(divisor)) as u64
}

/// How many items a range has.
pub extern "C" fn range_len(start: i64, stop: i64, step: i64) -> u64 {
    Words::between(start, stop, step).len
}

pub extern "C" fn instance(class: ManuallyDrop<Type>) -> u64 {
    Value::from(Ref::alloc_as(&class, Instance)).into_bits()
}

/// It takes over the closure's reference.
pub extern "C" fn function(routine: ManuallyDrop<Routine>, closure: Tuple) -> u64 {
    Value::from(Function::new(Routine::clone(&routine), closure)).into_bits()
}

pub extern "C" fn empty_list() -> u64 {
    Value::from(List::new()).into_bits()
}

pub extern "C" fn empty_dict() -> u64 {
    Value::from(Dict::new()).into_bits()
}

/// Zero if there is no memory for it, which the interpreter will then find too.
pub extern "C" fn generator(function: ManuallyDrop<Function>) -> u64 {
    // SAFETY: compiled code has checked that the function has the routine that it saw run.
    let made = unsafe { generator::unbound(&function, &function.routine.get()) };
    made.map_or(0, |generator| Value::from(generator).into_bits())
}

/// It takes over the item's reference.
pub extern "C" fn append(list: ManuallyDrop<List>, item: Value) -> u64 {
    word(list.push(item))
}

pub extern "C" fn binary(left: Borrowed, right: Borrowed, op: usize) -> u64 {
    let op = BinaryOp::ALL[op];
    word(int::binary(op, &left, &right).unwrap_or_else(|| left.binary(op, &right)))
}

pub extern "C" fn satisfies(left: Borrowed, right: Borrowed, op: usize) -> u64 {
    word(left.satisfies(Comparison::ALL[op], &right))
}

pub extern "C" fn truth(value: Borrowed) -> u64 {
    word(value.is_true())
}

pub extern "C" fn contains(item: Borrowed, container: Borrowed) -> u64 {
    // SAFETY: bytecode is running.
    word(unsafe { tables::is_in(&container, &item) }.map_or_else(|| container.contains(&item), Ok))
}

pub extern "C" fn get_item(container: Borrowed, key: Borrowed) -> u64 {
    // SAFETY: bytecode is running, and the place is read at once.
    let plain = unsafe { tables::place_to_get(&container, &key).map(|place| (*place).clone()) };
    word(plain.map_or_else(|| container.get_item(&key), Ok))
}

pub extern "C" fn set_item(value: Borrowed, container: Borrowed, key: Borrowed) -> u64 {
    // SAFETY: as in `get_item`.
    word(match unsafe { tables::place_to_set(&container, &key).map(|place| &mut *place) } {
        Some(place) => {
            *place = value.clone();
            Ok(())
        }
        None => container.set_item(&key, value.clone()),
    })
}

pub extern "C" fn get_iter(iterable: Borrowed) -> u64 {
    word(iterable.get_iter())
}

/// `MISSING` if there are no more items.
pub extern "C" fn next_item(iterator: Borrowed) -> u64 {
    word(iterator.next_item().map(|item| item.unwrap_or(Value::MISSING)))
}

/// [`next_item`] for what is likely to be a string's iterator.
pub extern "C" fn next_character(iterator: Borrowed) -> u64 {
    let over_text = iterator.cast::<IndexIteratorData>().filter(|iterator| iterator.ty().is(&STR_ITERATOR));
    over_text.and_then(step_in_text).map_or_else(|| next_item(iterator), |character| Value::from(character).into_bits())
}

pub unsafe extern "C" fn call_method(this: Borrowed, method: &Method, arguments: *const Value, count: usize) -> u64 {
    // SAFETY: compiled code has laid the arguments out there.
    word((method.call)(&this, Args::new(unsafe { std::slice::from_raw_parts(arguments, count) })))
}

/// [`call_method`] for the container's method that has the number `METHOD` among the interpreter's fast ones.
pub unsafe extern "C" fn call_container<const METHOD: u8>(
    this: Borrowed,
    method: &Method,
    arguments: *const Value,
    count: usize,
) -> u64 {
    // SAFETY: bytecode is running, and compiled code has laid the arguments out there.
    unsafe {
        let argument = |index| if index < count { &*arguments.add(index) } else { Value::NONE_REF };
        let plain = methods::result_of(METHOD, &this, argument(0), argument(1));
        plain.unwrap_or_else(|| call_method(this, method, arguments, count))
    }
}

pub unsafe extern "C" fn call_type(class: ManuallyDrop<Type>, _: usize, arguments: *const Value, count: usize) -> u64 {
    // SAFETY: compiled code has laid the arguments out there.
    word(instantiate::call(&class, Args::new(unsafe { std::slice::from_raw_parts(arguments, count) })))
}

/// Where an object that has a real `__dict__` holds the attribute, or null.
pub extern "C" fn entry_in_dict(cache: &crate::vm::attribute_cache::AttributeCache, object: Borrowed) -> *mut Value {
    cache.entry_in_dict(&object).unwrap_or_default()
}

pub unsafe extern "C" fn call_function(
    function: ManuallyDrop<NativeFunction>,
    _: &Method,
    arguments: *const Value,
    count: usize,
) -> u64 {
    // SAFETY: compiled code has laid the arguments out there.
    word(function.call(Args::new(unsafe { std::slice::from_raw_parts(arguments, count) })))
}

/// Push the halves of an iterator's next pair, the first on top, if that runs no Python code.
pub unsafe extern "C" fn next_pair(iterator: Borrowed, slots: *mut [u64; 2]) -> usize {
    // SAFETY: bytecode is running, and the frame has room for what `Unpack` would have pushed.
    unsafe { iterators::take_pair(&iterator).map(|[first, second]| slots.write([second, first])).is_some().into() }
}
