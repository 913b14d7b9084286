//! Where compiled code finds things in objects, and the objects that it names by their addresses.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;
use std::mem::{ManuallyDrop, offset_of};
use std::ptr;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ir::{Format, Place, Realm};
use crate::object::{ByteBuffer, Header, Slots, StaticType, TypeData};
use crate::prelude::*;
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::array::{self, ArrayData};
use crate::types::bytearray::{self, ByteArrayData};
use crate::types::bytes::{self, BytesData};
use crate::types::cell::CellData;
use crate::types::complex::Complex;
use crate::types::dict::{DictData, Entry, Table};
use crate::types::float::FloatData;
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::int::IntData;
use crate::types::iterator::{self, IndexIteratorData};
use crate::types::list::{self, ListData};
use crate::types::native_function::NativeFunctionData;
use crate::types::property::{PropertyData, WrappedData};
use crate::types::range::{RangeData, RangeIteratorData};
use crate::types::reversed::ReversedData;
use crate::types::slice::SliceData;
use crate::types::str::{self, StrData, StrHead};
use crate::types::tuple::{self, TupleData};
use crate::vm::frame::Frame;
use crate::vm::generator::{FRAME_OFFSET, GeneratorHead};
use crate::vm::routine::RoutineData;

pub const WORD: usize = size_of::<Value>();
pub const PAYLOAD: usize = size_of::<Header>();
pub const LOCALS: usize = size_of::<Frame>();
/// Where the head is of an object whose items follow it in its block.
const HEAD: usize = PAYLOAD + WORD;

const fn as_number(place: Place, format: Format) -> Place {
    Place { format, ..place }
}

macro_rules! places {
    ($($name:ident = $make:ident($base:expr, $ty:ty, $($field:ident).+) in $realm:ident $(as $format:expr)?;)*) => {$(
        pub const $name: Place = {
            let place = Place::$make($base + offset_of!($ty, $($field).+), Realm::$realm);
            $(let place = as_number(place, $format);)?
            place
        };
    )*};
}

places! {
    CELL_VALUE = value(PAYLOAD, CellData, value) in Cell;

    REAL = raw(PAYLOAD, Complex, re) in Fixed as Format::Float;
    IMAGINARY = raw(PAYLOAD, Complex, im) in Fixed as Format::Float;
    // It is zero until it is first asked for, so only a guess may be made of it.
    TEXT_HASH = raw(HEAD, StrHead, hash) in Fixed;
    TEXT_POSITIONS = raw(HEAD, StrHead, positions) in Fixed;
    ARRAY_CODE = raw(PAYLOAD, ArrayData, element.code) in Fixed as Format::Unsigned(4);

    ITERATED = value(PAYLOAD, IndexIteratorData, sequence) in Iterator;
    ITERATOR_INDEX = raw(PAYLOAD, IndexIteratorData, index) in Iterator;
    REVERSED = value(PAYLOAD, ReversedData, sequence) in Iterator;
    REVERSED_REMAINING = raw(PAYLOAD, ReversedData, remaining) in Iterator;
    ENUMERATED = value(PAYLOAD, EnumerateData, iterator) in Fixed;
    ENUMERATE_COUNT = value(PAYLOAD, EnumerateData, count) in Iterator;
    ZIPPED = value(PAYLOAD, Lockstep, iterators) in Fixed;
    ZIP_IS_STRICT = raw(PAYLOAD, Lockstep, is_strict) in Setting as Format::Unsigned(1);

    TRUTH_SLOT = raw(PAYLOAD + TypeData::SLOTS, Slots, truth) in Setting;
    LEN_SLOT = raw(PAYLOAD + TypeData::SLOTS, Slots, len) in Setting;
    NEXT_SLOT = raw(PAYLOAD + TypeData::SLOTS, Slots, next) in Setting;
    PROPERTY_GETTER = value(PAYLOAD, PropertyData, getter) in Setting;
    PROPERTY_SETTER = value(PAYLOAD, PropertyData, setter) in Setting;
    WRAPPED = value(PAYLOAD, WrappedData, callable) in Setting;
    NATIVE_METHOD = raw(PAYLOAD, NativeFunctionData, method) in Fixed;
    NATIVE_THIS = value(PAYLOAD, NativeFunctionData, this) in Fixed;
    BOUND_FUNCTION = value(PAYLOAD, BoundMethodData, function) in Fixed;
    BOUND_THIS = value(PAYLOAD, BoundMethodData, this) in Fixed;

    // Assigning to `__code__` reports a change of the old routine.
    FUNCTION_ROUTINE = value(PAYLOAD, FunctionData, routine) in Fixed;
    FUNCTION_CLOSURE = value(PAYLOAD, FunctionData, closure) in Fixed;
    FUNCTION_DEFAULTS = raw(PAYLOAD, FunctionData, defaults) in Setting;
    FUNCTION_KEYWORD_DEFAULTS = raw(PAYLOAD, FunctionData, keyword_defaults) in Setting;
    FUNCTION_ANNOTATE = value(PAYLOAD, FunctionData, annotate) in Setting;

    FRAME_IP = raw(0, Frame, ip) in Generator;
    FRAME_SP = raw(0, Frame, sp) in Generator;
    FRAME_FUNCTION = value(0, Frame, function) in Fixed;
    GENERATOR_STATE = raw(HEAD, GeneratorHead, state) in Generator as Format::Unsigned(1);
    GENERATOR_CONTINUE_AT = raw(HEAD, GeneratorHead, continue_at) in Generator;
    GENERATOR_FUNCTION = value(HEAD, GeneratorHead, function) in Fixed;
    GENERATOR_IP = raw(FRAME_OFFSET, Frame, ip) in Generator;
    GENERATOR_SP = raw(FRAME_OFFSET, Frame, sp) in Generator;
    GENERATOR_EXTRAS = raw(FRAME_OFFSET, Frame, extras) in Generator;
}

pub const BOXED_FLOAT: Place = as_number(Place::raw(PAYLOAD + offset_of!(FloatData, 0), Realm::Fixed), Format::Float);
/// The first word of a header, which is below `ONE_REFERENCE` if there is no other reference.
pub const REFERENCES: Place = Place::raw(0, Realm::Setting);
/// An object's class. Assigning to `__class__` reports a change of the old one.
pub const CLASS: Place = Place::raw(WORD, Realm::Fixed);
/// The same, for code that assumes nothing of the class.
pub const CLASS_NOW: Place = Place::raw(WORD, Realm::Setting);
/// Of a class: the routine that frees its instances.
pub const DESTROY: Place = Place::raw(PAYLOAD + TypeData::DESTROY, Realm::Setting);
/// Of a tuple, a str, bytes or an int: how many items, bytes or digits it has.
pub const LEN: Place = Place::raw(PAYLOAD, Realm::Fixed);
pub const INT_IS_NEGATIVE: Place = as_number(Place::raw(HEAD, Realm::Fixed), Format::Unsigned(1));
pub const INT_DIGITS: Place = Place::raw(IntData::ITEMS_AT, Realm::Fixed);
pub const FIRST_BYTE: Place = as_number(Place::raw(BytesData::ITEMS_AT, Realm::Fixed), Format::Unsigned(1));

macro_rules! parts {
    ($($name:ident: [$count:literal] = $ty:ty { $($field:ident: $make:ident in $realm:ident),* } from $base:expr;)*) => {$(
        pub const $name: [Place; $count] = [$(Place::$make($base + offset_of!($ty, $field), Realm::$realm)),*];
    )*};
}

parts! {
    SLICE_PARTS: [3] = SliceData { start: value in Fixed, stop: value in Fixed, step: value in Fixed } from PAYLOAD;
    RANGE_PARTS: [3] = RangeData { start: value in Fixed, stop: value in Fixed, step: value in Fixed } from PAYLOAD;
    RANGE_ITERATOR_PARTS: [3] =
        RangeIteratorData { next: raw in Iterator, step: raw in Fixed, remaining: raw in Iterator } from PAYLOAD;
    ENTRY_PARTS: [2] = Entry { key: value in Entry, value: value in Entry } from 0;
}

/// The sequences that are iterated by index, and their iterators.
pub static SEQUENCE_ITERATORS: [(&StaticType, &StaticType); 6] = [
    (&list::LIST, &iterator::LIST_ITERATOR),
    (&tuple::TUPLE, &iterator::TUPLE_ITERATOR),
    (&str::STR, &str::STR_ITERATOR),
    (&bytes::BYTES, &bytes::BYTES_ITERATOR),
    (&bytearray::BYTEARRAY, &bytearray::BYTEARRAY_ITERATOR),
    (&array::ARRAY, &array::ARRAY_ITERATOR),
];

pub const fn tuple_item(index: usize) -> Place {
    Place::value(TupleData::ITEMS_AT + index * WORD, Realm::Fixed)
}

/// A word of the record of an instance of exactly this class.
pub fn in_record(class: &Type, offset: usize) -> Place {
    // By name, so that a graph is the same on every run.
    let family = FxBuildHasher.hash_one(class.name().as_bytes()) as u8;
    Place { family, ..Place::value(offset, Realm::Record) }
}

/// So many bytes of a string's text, from an offset in it.
pub const fn text_at(offset: usize, size: u8) -> Place {
    let format = if size == 1 { Format::Unsigned(1) } else { Format::Signed(size) };
    as_number(Place::raw(StrData::ITEMS_AT + offset, Realm::Fixed), format)
}

/// An item of a bytearray or an array.
pub const fn number(format: Format) -> Place {
    as_number(Place::raw(0, Realm::Number), format)
}

/// How an array with this type code holds an item, if a signed word or a float holds every such item as it is.
pub fn array_format(code: u8) -> Option<Format> {
    let size = match code.to_ascii_lowercase() {
        b'd' => return Some(Format::Float),
        b'b' => 1,
        b'h' => 2,
        b'i' => 4,
        b'l' | b'q' if code.is_ascii_lowercase() => 8,
        _ => return None,
    };
    Some(if code.is_ascii_lowercase() { Format::Signed(size) } else { Format::Unsigned(size) })
}

/// Where an object has the contents of a `RefCell` that is at `offset` in its payload.
fn start_of_contents<T>(offset: usize, cell: RefCell<T>) -> usize {
    PAYLOAD + offset + (cell.as_ptr().addr() - (&raw const cell).addr())
}

#[derive(Clone, Copy)]
pub struct Vector {
    pub items: Place,
    pub len: Place,
    pub capacity: Place,
}

impl Vector {
    /// For a `RefCell` at `offset` in a payload, whose contents have these three at these offsets.
    fn inside<T>(offset: usize, cell: RefCell<T>, parts: [usize; 3]) -> Vector {
        let start = start_of_contents(offset, cell);
        let [items, len, capacity] = parts.map(|part| Place::raw(start + part, Realm::Extent));
        Vector { items, len, capacity }
    }

    /// The order of a `Buffer`'s three words is its library's business, so it is read off one.
    fn parts_of_buffer<T>(item: T) -> [usize; 3] {
        let mut buffer = Buffer::with_capacity_in(2, Heap);
        buffer.push(item);
        const { assert!(size_of::<Buffer<T>>() == 3 * WORD) };
        // SAFETY: it is three words with no padding.
        let words: [usize; 3] = unsafe { std::mem::transmute_copy(&buffer) };
        let find =
            |word| words.iter().position(|&found| found == word).expect("it has an address, a length and a capacity");
        [buffer.as_ptr().addr(), buffer.len(), buffer.capacity()].map(|word| find(word) * WORD)
    }

    fn of_buffer<T: Default>(offset: usize) -> Vector {
        Vector::inside(offset, RefCell::new(Buffer::<T>::new_in(Heap)), Vector::parts_of_buffer(T::default()))
    }
}

pub struct DictPlaces {
    pub entries: Place,
    /// With the holes.
    pub entry_count: Place,
    pub slots: Place,
    pub slot_count: Place,
    pub len: Place,
    /// Whether it is read as globals.
    pub is_watched: Place,
}

/// A slot of a dict's index.
pub const DICT_SLOT: Place = as_number(Place::raw(0, Realm::Table), Format::Unsigned(4));

pub fn dict() -> DictPlaces {
    let [entries, index, len, is_watched] = Table::PARTS;
    let table = start_of_contents(offset_of!(DictData, table), RefCell::new(Table::default()));
    let at = |offset: usize| Place::raw(table + offset, Realm::Table);
    let [first_entry, entry_count, _] =
        Vector::parts_of_buffer(Entry { hash: 0, key: Value::NONE, value: Value::NONE });
    let [first_slot, slot_count, _] = Vector::parts_of_buffer(0u32);
    DictPlaces {
        entries: at(entries + first_entry),
        entry_count: at(entries + entry_count),
        slots: at(index + first_slot),
        slot_count: at(index + slot_count),
        len: as_number(at(len), Format::Unsigned(4)),
        is_watched: as_number(at(is_watched), Format::Unsigned(1)),
    }
}

pub fn list() -> Vector {
    Vector::of_buffer::<Value>(offset_of!(ListData, items))
}

/// Its length counts bytes.
pub fn array() -> Vector {
    Vector::of_buffer::<u8>(offset_of!(ArrayData, bytes))
}

pub fn bytearray() -> Vector {
    Vector::inside(offset_of!(ByteArrayData, bytes), RefCell::new(ByteBuffer::default()), ByteBuffer::PARTS)
}

/// The strings of one ASCII character.
pub fn characters() -> &'static [Value; 128] {
    static CHARACTERS: Global<OnceCell<Box<[Value; 128]>>> = Global::new(OnceCell::new());
    CHARACTERS.get_or_init(|| Box::new(std::array::from_fn(|code| Str::from_code(code as u32).into())))
}

/// What lies at a place now.
///
/// # Safety
/// The place is valid from `base`.
pub unsafe fn read(place: Place, base: u64) -> i128 {
    let address = ptr::with_exposed_provenance::<u8>(base.wrapping_add_signed(place.offset) as usize);
    // SAFETY: the caller's promise.
    unsafe {
        match place.format {
            Format::Unsigned(1) => address.read().into(),
            Format::Unsigned(4) => address.cast::<u32>().read().into(),
            Format::Value | Format::Float => address.cast::<u64>().read().into(),
            Format::Signed(8) => address.cast::<i64>().read_volatile().into(),
            Format::Signed(_) | Format::Unsigned(_) => unreachable!("only arrays hold these, and they change"),
        }
    }
}

/// The objects that the region which is being compiled names. It takes them over, and keeps them for its own life.
static KEPT: Global<RefCell<Option<FxHashMap<u64, Value>>>> = Global::new(RefCell::new(None));

/// Do some compiling, and give the objects that it has named.
pub fn keeping<T>(compile: impl FnOnce() -> T) -> (T, Vec<Value>) {
    KEPT.replace(Some(FxHashMap::default()));
    (compile(), KEPT.take().into_iter().flat_map(FxHashMap::into_values).collect())
}

/// A value that a region names by its bits. It must not outlive the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kept(u64);

impl Kept {
    pub fn of(value: &Value) -> Kept {
        if value.header().is_some() {
            KEPT.borrow_mut()
                .as_mut()
                .expect("a region is being compiled")
                .entry(value.bits())
                .or_insert_with(|| value.clone());
        }
        Kept(value.bits())
    }

    pub fn of_routine(routine: &RoutineData) -> Kept {
        Kept::of(&Kept((ptr::from_ref(routine).expose_provenance() - PAYLOAD) as u64).value())
    }

    /// The bits must be those of a value that is alive for as long as this is used.
    pub(super) fn from_bits(bits: u64) -> Kept {
        Kept(bits)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the region keeps it alive, and the copy is not dropped.
        Value::clone(&ManuallyDrop::new(unsafe { Value::from_bits(self.0) }))
    }

    pub fn class(self) -> Type {
        self.value().downcast().ok().expect("it is a class")
    }

    pub fn routine(self) -> &'static RoutineData {
        debug_assert!(self.value().exact::<RoutineData>().is_some());
        // SAFETY: the region keeps it alive.
        unsafe { &*ptr::with_exposed_provenance(self.0 as usize + PAYLOAD) }
    }
}
