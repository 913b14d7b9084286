//! The functions that run no Python code, so that compiled code keeps all that it knows but what each says it writes.

use super::{Borrowed, word};
use crate::jit::ir::{Leaf, Realm, Realms, Rep, Zero};
use crate::object::{Intrinsic, Method, borrow_unguarded};
use crate::prelude::*;
use crate::stdlib::random::Random;
use crate::types::deque::DequeData;
use crate::types::dict::iterator::DictIterator;
use crate::types::dict::{DictData, Entry};
use crate::types::list::{LIST, ListData};
use crate::types::sequence::first_candidate;
use crate::types::set::{self, Set, SetData};
use crate::types::slice::Bounds;
use crate::types::text::search::{End, locate};
use crate::types::tuple::{TUPLE, TupleData};
use crate::types::{complex, float, int};
use crate::vm::fast::tables;
use crate::vm::frame::Frame;
use crate::vm::generator::Generator;
use crate::vm::ops::operators::reuse;

/// What [`FIND`] gives for a key that is not there.
pub const ABSENT: usize = 1;

/// One that may be anything: each use is a new event, which changes nothing that compiled code knows.
const EVENT: Leaf = Leaf {
    name: "",
    address: std::ptr::null(),
    result: Rep::Int,
    zero: Zero::IsAResult,
    reads: None,
    writes: Realms::NONE,
    releases: false,
    consumes: None,
};
const PURE: Leaf = Leaf { reads: Some(Realms::NONE), ..EVENT };
const ON_FLOATS: Leaf = Leaf { result: Rep::Float, ..PURE };
const OF_TABLE: Leaf = Leaf { reads: Some(Realms::of(&[Realm::Table])), ..EVENT };
const FALLIBLE: Leaf = Leaf { zero: Zero::Raises, ..EVENT };
const DRAWS: Leaf = Leaf { writes: Realms::of(&[Realm::Iterator]), ..EVENT };
const GIVES_VALUE: Leaf = Leaf { result: Rep::Word, ..FALLIBLE };

macro_rules! leaves {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $setting:expr,)* ..$like:ident }
        fn($($parameter:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        pub const $name: &Leaf = {
            extern "C" fn leaf($($parameter: $ty),*) -> $result $body
            &Leaf { name: stringify!($name), address: leaf as *const (), $($field: $setting,)* ..$like }
        };
    )*};
}

/// Zero if that is not known, 1 for no and 2 for yes.
fn verdict(answer: Option<bool>) -> usize {
    answer.map_or(0, |yes| 1 + usize::from(yes))
}

/// Which entry has the key; `None` if only Python code can tell, or compiled code reads the dict as globals.
#[inline(always)]
pub fn entry_in_dict(dict: &Dict, key: &Value) -> Option<Option<usize>> {
    let table = dict.table.borrow();
    table.find(key.quick_hash().filter(|_| !table.is_watched)?, key).ok()
}

#[inline(always)]
pub fn place_in_set(set: &Set, key: &Value) -> Option<(i64, set::Place)> {
    let hash = key.quick_hash()?;
    Some((hash, set.table.borrow().find(hash, key)?))
}

/// Whether `in` looks through an instance's items in turn.
pub fn is_searched(class: &Type) -> bool {
    class.is(&LIST) || class.is(&TUPLE)
}

/// `None` if only Python code can tell, or Ctrl-C would have to wait for the search.
#[inline(always)]
pub fn is_in_sequence(sequence: &Value, item: &Value) -> Option<bool> {
    let search = |items: &[Value]| match (items.len() <= 1000).then(|| first_candidate(items, item))? {
        Some((_, Some(_doubtful))) => None,
        found => Some(found.is_some()),
    };
    match sequence.exact::<ListData>() {
        Some(list) => search(&list.borrow()),
        None => search(sequence.exact::<TupleData>()?.items()),
    }
}

/// `int(text)`, or `MISSING` if that is no number; `None` for text that is long, or not ASCII.
#[inline(always)]
pub fn parsed_int(text: &Str) -> Option<Value> {
    let digits = Some(text.as_bytes()).filter(|digits| text.is_ascii() && digits.len() < 100)?;
    Some(int::text::parse(digits, 10).ok()?.map_or(Value::MISSING, Value::from))
}

pub fn quick_comparison(left: &Value, right: &Value, op: Comparison) -> Option<bool> {
    // Only a container is sure to equal itself.
    let is_container = |value: &Value| value.exact::<TupleData>().is_some() || value.exact::<ListData>().is_some();
    match op {
        Comparison::Eq | Comparison::Ne if is_container(left) => {
            left.quick_equals(right).map(|equal| equal == (op == Comparison::Eq))
        }
        _ => left.quick_order(right).map(|order| op.accepts(order)),
    }
}

/// Whether a container never changes, and nor does what `in` says of it.
pub fn is_frozen(container: &Value) -> bool {
    let is_atom = |item: &Value| item.header().is_none() || item.exact::<crate::types::str::StrData>().is_some();
    let set = container.cast::<SetData>().filter(|set| set.ty().is(&set::FROZENSET));
    set.is_some_and(|set| set.hashed_keys().all(|(_, key)| is_atom(&key)))
        || container.exact::<TupleData>().is_some_and(|tuple| tuple.items().iter().all(is_atom))
}

/// `left op right` for two atoms, in `left`'s own block if nothing else refers to that. On an error it is as it was.
/// `op` is twice the operator, and one more for an augmented assignment.
#[inline(always)]
fn update(left: &mut Value, right: &Value, op: usize) -> PyResult<()> {
    let by_type = if op.is_multiple_of(2) { Value::binary } else { Value::in_place };
    let op = BinaryOp::ALL[op / 2];
    reuse(op, left, right).unwrap_or_else(|| {
        int::binary(op, left, right).unwrap_or_else(|| by_type(left, op, right)).map(|result| *left = result)
    })
}

leaves! {
    WIDE_REMAINDER { ..PURE } fn(low: u64, high: i64, divisor: u64) -> u64 {
        let dividend = i128::from(high) << 64 | i128::from(low);
        let rest = crate::bigint::div_rem_wide(dividend.unsigned_abs(), divisor.into()).1 as u64;
        if high < 0 && rest != 0 { divisor - rest } else { rest }
    }
    INT_POWER { zero: Zero::Declines, ..PURE } fn(base: i64, exponent: u64) -> i64 {
        base.checked_pow(exponent as u32).unwrap_or(0)
    }
    FLOAT_POWER { ..ON_FLOATS } fn(base: f64, exponent: f64) -> f64 { float::real_power(base, exponent) }
    FLOAT_QUOTIENT { ..ON_FLOATS } fn(a: f64, b: f64) -> f64 { float::floor_div_mod(a, b).map_or(f64::NAN, |both| both.0) }
    FLOAT_REMAINDER { ..ON_FLOATS } fn(a: f64, b: f64) -> f64 { float::floor_div_mod(a, b).map_or(f64::NAN, |both| both.1) }
    MAGNITUDE { ..ON_FLOATS } fn(re: f64, im: f64) -> f64 { complex::Complex::new(re, im).magnitude().unwrap_or(f64::NAN) }

    OPERATE { consumes: Some(0), ..GIVES_VALUE } fn(left: Borrowed, right: Borrowed, op: usize) -> u64 {
        let mut left = left;
        word(update(&mut left, &right, op).map(|()| Borrowed::into_inner(left)))
    }
    UPDATE_GLOBAL { writes: Realms::of(&[Realm::Global]), releases: true, ..FALLIBLE }
    fn(global: &mut Value, right: Borrowed, op: usize) -> u64 { word(update(global, &right, op)) }
    COMPARE { zero: Zero::Declines, ..EVENT } fn(left: Borrowed, right: Borrowed, op: usize) -> usize {
        verdict(quick_comparison(&left, &right, Comparison::ALL[op]))
    }
    PARSE_INT { zero: Zero::Declines, ..GIVES_VALUE } fn(text: Borrowed<Str>) -> u64 {
        parsed_int(&text).map_or(0, Value::into_bits)
    }
    IS_IN_SEQUENCE { zero: Zero::Declines, ..EVENT } fn(sequence: Borrowed, item: Borrowed) -> usize {
        verdict(is_in_sequence(&sequence, &item))
    }
    IS_IN_TEXT { ..PURE } fn(text: Borrowed<Str>, part: Borrowed<Str>) -> usize {
        verdict(Some(locate(text.as_bytes(), part.as_bytes(), End::Front).is_some()))
    }
    IS_BYTE_IN_TEXT { ..PURE } fn(text: Borrowed<Str>, byte: usize) -> usize {
        let bytes = text.as_bytes();
        verdict(Some(if bytes.len() < 8 { bytes.contains(&(byte as u8)) } else { locate(bytes, &[byte as u8], End::Front).is_some() }))
    }
    TEXTS_EQUAL { ..PURE } fn(left: Borrowed<Str>, right: Borrowed<Str>) -> usize { verdict(Some(left == right)) }

    SLICE_LIST { ..GIVES_VALUE } fn(list: Borrowed<List>, start: Borrowed, stop: Borrowed, step: Borrowed) -> u64 {
        word(Bounds::of(&start, &stop, &step).and_then(|bounds| list.slice(bounds)))
    }
    SLICE_TUPLE { ..GIVES_VALUE } fn(tuple: Borrowed<Tuple>, start: Borrowed, stop: Borrowed, step: Borrowed) -> u64 {
        word(Bounds::of(&start, &stop, &step).and_then(|bounds| tuple.slice(bounds)))
    }
    SLICE_TEXT { ..GIVES_VALUE } fn(text: Borrowed<Str>, start: Borrowed, stop: Borrowed, step: Borrowed) -> u64 {
        word(Bounds::of(&start, &stop, &step).and_then(|bounds| text.slice(bounds.fit(text.len()))))
    }
    /// The source is an exact list or tuple.
    SET_SLICE { writes: Realms::of(&[Realm::Extent, Realm::Item]), releases: true, ..FALLIBLE }
    fn(list: Borrowed<List>, start: Borrowed, stop: Borrowed, step: Borrowed, source: Borrowed) -> u64 {
        word(Bounds::of(&start, &stop, &step).and_then(|bounds| list.set_slice(bounds, &source)))
    }

    RANDOM_FRACTION { result: Rep::Float, ..DRAWS } fn(random: Borrowed<Random>) -> f64 { random.fraction() }
    /// One more than a number below the limit, which is positive.
    RANDOM_BELOW { zero: Zero::Declines, ..DRAWS } fn(random: Borrowed<Random>, limit: u64) -> u64 {
        random.try_below(limit).map_or(0, |number| number + 1)
    }

    /// Make room for one more item.
    GROW_LIST { writes: Realms::of(&[Realm::Extent]), ..FALLIBLE } fn(list: Borrowed<List>) -> u64 {
        word(list.push(Value::NONE).map(|()| list.borrow_mut().pop()))
    }
    TRIM_LIST { writes: Realms::of(&[Realm::Extent]), ..EVENT } fn(list: Borrowed<List>) -> usize {
        crate::object::buffer::trim(&mut list.borrow_mut());
        1
    }
    POP_LEFT { writes: Realms::of(&[Realm::Table]), ..GIVES_VALUE } fn(deque: Borrowed<Ref<DequeData>>, method: &Method) -> u64 {
        word(deque.try_pop_front().map_or_else(|| (method.call)(deque.as_value(), Args::EMPTY), Ok))
    }
    ENQUEUE { writes: Realms::of(&[Realm::Table]), releases: true, ..GIVES_VALUE }
    fn(deque: Borrowed<Ref<DequeData>>, item: Borrowed, method: &Method) -> u64 {
        let arguments = Args::new(std::slice::from_ref(&*item));
        word(if deque.try_push_back(&item) { Ok(Value::NONE) } else { (method.call)(deque.as_value(), arguments) })
    }

    /// The address of a key's value.
    FIND { zero: Zero::Declines, ..OF_TABLE } fn(dict: Borrowed<Dict>, key: Borrowed) -> usize {
        #[inline(never)]
        fn search(dict: Borrowed<Dict>, key: Borrowed) -> usize {
            let address = |entry| dict.table.borrow_mut().value_address(entry).expose_provenance();
            entry_in_dict(&dict, &key).map_or(0, |entry| entry.map_or(ABSENT, address))
        }
        // SAFETY: no dict is borrowed while compiled code runs.
        match unsafe { tables::place_in(&dict, &key).filter(|_| !borrow_unguarded(&dict.table).is_watched) } {
            Some(place) => place.map_or(ABSENT, <*mut Value>::expose_provenance),
            None => search(dict, key),
        }
    }
    INSERT { zero: Zero::Declines, writes: Realms::of(&[Realm::Table, Realm::Entry]), releases: true, ..EVENT }
    fn(dict: Borrowed<Ref<DictData>>, key: Borrowed, value: Borrowed) -> usize {
        let mut table = dict.table.borrow_mut();
        let hash = key.quick_hash().filter(|_| !table.is_watched);
        hash.is_some_and(|hash| matches!(table.quick_insert(hash, (*key).clone(), (*value).clone()), Ok(None))).into()
    }
    IS_IN_SET { zero: Zero::Declines, ..OF_TABLE } fn(set: Borrowed<Set>, key: Borrowed) -> usize {
        #[inline(never)]
        fn search(set: Borrowed<Set>, key: Borrowed) -> usize {
            verdict(place_in_set(&set, &key).map(|(_, place)| matches!(place, set::Place::Taken(_))))
        }
        // SAFETY: as for a dict.
        unsafe { tables::is_in_set(&set, &key) }.map_or_else(|| search(set, key), |is_in| verdict(Some(is_in)))
    }
    ADD_TO_SET { zero: Zero::Declines, writes: Realms::of(&[Realm::Table]), ..EVENT }
    fn(set: Borrowed<Set>, key: Borrowed) -> usize {
        match place_in_set(&set, &key) {
            Some((hash, set::Place::Free(at))) => set.table.borrow_mut().occupy(at, set::Slot { hash, key: (*key).clone() }).is_ok(),
            place => place.is_some(),
        }
        .into()
    }
    /// The number of the first entry from this one on that is no hole, or else how many there are.
    SKIP_HOLES { ..OF_TABLE } fn(dict: Borrowed<Dict>, from: usize) -> usize {
        let table = dict.table.borrow();
        let mut after = from;
        if table.next_entry(&mut after).is_some() { after - 1 } else { table.entries().len() }
    }
    SET_LEN { ..OF_TABLE } fn(set: Borrowed<Set>) -> usize { set.len() }
    DEQUE_LEN { ..OF_TABLE } fn(deque: Borrowed<Ref<DequeData>>) -> usize { deque.items.borrow().len() }

    /// `MISSING` if there are no more items.
    NEXT { writes: Realms::of(&[Realm::Iterator, Realm::Entry]), releases: true, ..GIVES_VALUE } fn(iterator: Borrowed) -> u64 {
        let next = iterator.ty().slot(|slots| slots.next).expect("it is an iterator");
        word(next(&iterator).map(|item| item.unwrap_or(Value::MISSING)))
    }
    /// Null in any case but the usual one.
    NEXT_ENTRY { ..EVENT } fn(iterator: Borrowed<DictIterator>) -> usize {
        iterator.try_step(|entry: &Entry| std::ptr::from_ref(entry).expose_provenance()).unwrap_or(0)
    }
    OFFER { ..EVENT } fn(frame: &Frame, item: Borrowed) -> usize { verdict(frame.generator().map(|it| it.offer(&item))) }
    FINISH_GENERATOR { writes: Realms::of(&[Realm::Generator]), releases: true, ..EVENT }
    fn(generator: Borrowed<Generator>) -> usize {
        // SAFETY: compiled code has run it to its end, and has left its frame whole with an empty stack.
        unsafe { generator.finish() };
        1
    }
}

/// The function of one float that an intrinsic of `math` is. Where its result is finite, the module adds nothing.
pub fn elementary(intrinsic: Intrinsic) -> Option<&'static Leaf> {
    macro_rules! by_intrinsic {
        ($($name:ident => $function:ident),*) => {
            match intrinsic {
                $(Intrinsic::$name => {
                    extern "C" fn leaf(x: f64) -> f64 { x.$function() }
                    Some(const { &Leaf { name: stringify!($name), address: leaf as *const (), ..ON_FLOATS } })
                })*
                _ => None,
            }
        };
    }
    by_intrinsic!(Sin => sin, Cos => cos, Tan => tan, Atan => atan, Tanh => tanh, Exp => exp, Log => ln, Log2 => log2)
}
