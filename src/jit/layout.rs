//! Where compiled code finds things in objects.
//!
//! The insides of `RefCell` and of a vector are the library's business, so these offsets are
//! measured on samples, not assumed.

use std::cell::OnceCell;
use std::mem::offset_of;
use std::ptr;

use crate::object::{ByteBuffer, Header, Slots, TypeData};
use crate::prelude::*;
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::bytearray::ByteArrayData;
use crate::types::cell::CellData;
use crate::types::complex::Complex;
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::int::IntData;
use crate::types::iterator::IndexIteratorData;
use crate::types::native_function::NativeFunctionData;
use crate::types::range::RangeIteratorData;
use crate::types::slice::SliceData;
use crate::vm::call_stack::CallStack;
use crate::vm::dispatch::Instruction;
use crate::vm::frame::Frame;
use crate::vm::generator::GeneratorHead;
use crate::vm::routine::RoutineData;
use crate::vm::yield_sink::YieldSink;

pub const WORD: usize = size_of::<Value>();
const PAYLOAD: usize = size_of::<Header>();

macro_rules! offsets {
    ($($name:ident = $base:expr, $ty:ty, $($field:ident).+;)*) => {
        $(pub const $name: usize = $base + offset_of!($ty, $($field).+);)*
    };
}

pub const TYPE: usize = WORD;
/// Of a tuple, a str or an int: how many items, bytes or digits it has.
pub const LEN: usize = PAYLOAD;
pub const TUPLE_ITEMS: usize = LEN + WORD;
/// Of an instance of a plain class, where its record starts.
pub const SHAPE: usize = PAYLOAD;
pub const LOCALS: usize = size_of::<Frame>();

offsets! {
    VERSION = PAYLOAD, TypeData, version;
    FIRST_SHAPE = PAYLOAD, TypeData, first_shape;
    PROPERTY_GETTER = PAYLOAD, crate::types::property::PropertyData, getter;
    CELL_VALUE = PAYLOAD, CellData, value;
    REAL = PAYLOAD, Complex, re;
    IMAGINARY = PAYLOAD, Complex, im;
    RANGE_NEXT = PAYLOAD, RangeIteratorData, next;
    RANGE_STEP = PAYLOAD, RangeIteratorData, step;
    RANGE_REMAINING = PAYLOAD, RangeIteratorData, remaining;
    ITERATED = PAYLOAD, IndexIteratorData, sequence;
    ITERATOR_INDEX = PAYLOAD, IndexIteratorData, index;
    ENUMERATED = PAYLOAD, EnumerateData, iterator;
    ENUMERATE_COUNT = PAYLOAD, EnumerateData, count;
    ZIPPED = PAYLOAD, Lockstep, iterators;
    SLICE_START = PAYLOAD, SliceData, start;
    SLICE_STOP = PAYLOAD, SliceData, stop;
    SLICE_STEP = PAYLOAD, SliceData, step;
    TRUTH_SLOT = PAYLOAD + TypeData::SLOTS, Slots, truth;
    LEN_SLOT = PAYLOAD + TypeData::SLOTS, Slots, len;
    NATIVE_METHOD = PAYLOAD, NativeFunctionData, method;
    NATIVE_THIS = PAYLOAD, NativeFunctionData, this;
    FUNCTION_ROUTINE = PAYLOAD, FunctionData, routine;
    FUNCTION_DEFAULTS = PAYLOAD, FunctionData, defaults;
    BOUND_FUNCTION = PAYLOAD, BoundMethodData, function;
    BOUND_THIS = PAYLOAD, BoundMethodData, this;
    FUNCTION_CLOSURE = PAYLOAD, FunctionData, closure;
    GENERATOR_STATE = LEN + WORD, GeneratorHead, state;
    GENERATOR_CONTINUE_AT = LEN + WORD, GeneratorHead, continue_at;
    GENERATOR_TAKER = LEN + WORD, GeneratorHead, sink;
    TAKE = 0, YieldSink, take;
    TAKER_CLOSURE = 0, YieldSink, closure;
    ROUTINE_ARITY = PAYLOAD, RoutineData, direct_arity;
    ROUTINE_FRAME_SIZE = PAYLOAD, RoutineData, frame_size;
    ROUTINE_CALL = PAYLOAD, RoutineData, jit.call;
    COMPILED = 0, Instruction, compiled;
    FRAME_IP = 0, Frame, ip;
    FRAME_SP = 0, Frame, sp;
    FRAME_BACK = 0, Frame, back;
    FRAME_RESUME = 0, Frame, resume;
    FRAME_RESULT = 0, Frame, result;
    FRAME_ROUTINE = 0, Frame, routine;
    FRAME_EXTRAS = 0, Frame, extras;
    FRAME_FUNCTION = 0, Frame, function;
    CURRENT = 0, CallStack, current;
    TOP = 0, CallStack, top;
    END = 0, CallStack, end;
    HEADROOM = 0, CallStack, headroom;
}

pub const ROUTINE_DATA: usize = PAYLOAD;

#[derive(Clone, Copy)]
pub struct Vector {
    pub items: usize,
    pub len: usize,
    pub capacity: usize,
}

pub struct Measured {
    pub list: Vector,
    pub bytearray: Vector,
    pub str_bytes: usize,
    /// Holds the number of code points, as an int.
    pub str_positions: usize,
    pub int_sign: usize,
    pub int_digits: usize,
    /// An int of one digit, to read in place of a value that is not on the heap.
    pub any_digit: Value,
    /// The strings of one ASCII character.
    pub characters: [Value; 128],
}

/// The offset of the word in `object` that holds `wanted`.
fn offset_of_word(object: &Value, wanted: usize) -> Option<usize> {
    // SAFETY: the offset is inside the object's block; volatile, since it may be padding.
    let word =
        |offset| unsafe { ptr::with_exposed_provenance::<usize>(object.bits() as usize + offset).read_volatile() };
    (PAYLOAD..object.block_size()).step_by(WORD).find(|&offset| word(offset) == wanted)
}

fn sample<T: Clone>(item: T) -> Buffer<T> {
    let mut items = Buffer::with_capacity_in(7, Heap);
    items.resize(3, item);
    items
}

fn vector<T>(object: &Value, items: &[T], capacity: usize) -> Option<Vector> {
    let find = |word| offset_of_word(object, word);
    Some(Vector { items: find(items.as_ptr().addr())?, len: find(items.len())?, capacity: find(capacity)? })
}

fn measure() -> Option<Measured> {
    let list = List::from(sample(Value::NONE));
    let bytes = Ref::alloc(ByteArrayData { bytes: ByteBuffer::from(sample(0)).into() });
    let (text, digit) = (Str::from("eleven long"), Value::from(u64::MAX));
    let int = digit.cast::<IntData>()?;
    let within = |object: &Value, part: usize| part - object.bits() as usize;
    Some(Measured {
        list: vector(list.as_value(), &list.borrow(), list.borrow().capacity())?,
        bytearray: vector(bytes.as_value(), &bytes.bytes.borrow(), bytes.bytes.borrow().capacity())?,
        str_bytes: within(text.as_value(), text.as_bytes().as_ptr().addr()),
        str_positions: offset_of_word(text.as_value(), Value::counter(11).bits() as usize)?,
        int_sign: within(&digit, ptr::from_ref(&***int).addr()),
        int_digits: within(&digit, int.items().as_ptr().addr()),
        any_digit: digit.clone(),
        characters: std::array::from_fn(|code| Str::from_code(code as u32).into()),
    })
}

pub fn measured() -> Option<&'static Measured> {
    static MEASURED: Global<OnceCell<Option<Box<Measured>>>> = Global::new(OnceCell::new());
    MEASURED.get_or_init(|| measure().map(Box::new)).as_deref()
}
