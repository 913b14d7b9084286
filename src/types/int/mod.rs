//! `int`: the value word itself inside the small-int pool, and a block of digits outside it.
//!
//! Invariant: an exact int that the pool has is never on the heap, so every result is made by [`Int::from`] or
//! [`Int::build`], which ask the pool. Only an instance of a subclass may be a block with a small value.
//!
//! This folder adds signs and Python's rules. The arithmetic on digits is in `bigint`.

mod arithmetic;
mod bitwise;
mod builtins;
mod conversion;
mod methods;
mod power;
pub mod text;

use std::cmp::Ordering;

pub use arithmetic::{binary, binary_in_place, div_mod, slot};
pub use bitwise::shift_right;
pub use builtins::{BUILTINS, SYS_FUNCTIONS, add_to_sys, limit_str_digits};
pub use methods::{INT, construct, invert};
pub use text::{LOG10_2, Room, format, parse, repr, split_sign, trim_space, with_ascii};

use crate::bigint::{self, Digit, Halt, Natural, Outcome, Wide};
use crate::object::Inline;
use crate::prelude::*;

pub struct Sign {
    negative: bool,
}

/// The magnitude, least significant digit first, with no leading zero.
pub type IntData = Inline<Sign, Digit>;

payload!(inline IntData, INT);

/// An int of either form, a bool, or an instance of a subclass.
#[derive(Clone)]
pub struct Int(Value);

/// The sign and digits of an int, whichever form it has.
#[derive(Clone, Copy)]
pub struct IntView<'a> {
    /// Never set for zero.
    pub negative: bool,
    /// The lowest digit, which is all there is while `block` is empty.
    low: Digit,
    block: &'a [Digit],
}

impl<'a> IntView<'a> {
    #[inline(always)]
    pub fn of(value: &'a Value) -> Option<IntView<'a>> {
        if let Some(number) = value.as_pooled() {
            return Some(number.into());
        }
        let Some(big) = value.cast::<IntData>() else { return value.as_bool().map(|truth| i64::from(truth).into()) };
        Some(IntView::new(big.negative, big.items()))
    }

    /// As [`IntView::of`], but not for a bool or an instance of a subclass.
    #[inline(always)]
    pub fn of_exact(value: &'a Value) -> Option<IntView<'a>> {
        match value.as_pooled() {
            Some(number) => Some(number.into()),
            None => value.exact::<IntData>().map(|big| IntView::new(big.negative, big.items())),
        }
    }

    #[inline(always)]
    fn new(negative: bool, block: &'a [Digit]) -> IntView<'a> {
        IntView { negative, low: block.first().copied().unwrap_or(0), block }
    }

    #[inline(always)]
    pub fn digits(&self) -> &[Digit] {
        if self.block.is_empty() && self.low != 0 { std::slice::from_ref(&self.low) } else { self.block }
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.low == 0 && self.block.is_empty()
    }

    #[inline(always)]
    pub fn is_odd(self) -> bool {
        self.low & 1 == 1
    }

    #[inline]
    pub fn bit_length(self) -> u64 {
        self.digit().map_or_else(|| bigint::bit_length(self.block), |digit| (64 - digit.leading_zeros()).into())
    }

    /// The magnitude, if it fits one digit.
    #[inline(always)]
    pub fn digit(self) -> Option<Digit> {
        (self.block.len() <= 1).then_some(self.low)
    }

    /// The magnitude, if it fits two digits.
    #[inline(always)]
    pub fn wide(self) -> Option<Wide> {
        (self.block.len() <= 2).then(|| self.low_wide())
    }

    #[inline(always)]
    fn low_wide(self) -> Wide {
        bigint::join(self.low, self.block.get(1).copied().unwrap_or(0))
    }

    #[inline(always)]
    pub fn to_i128(self) -> Option<i128> {
        let magnitude = i128::try_from(self.wide()?).ok()?;
        Some(if self.negative { -magnitude } else { magnitude })
    }

    #[inline(always)]
    pub fn to_i64(self) -> Option<i64> {
        if self.negative { 0i64.checked_sub_unsigned(self.digit()?) } else { self.digit()?.try_into().ok() }
    }

    #[inline(always)]
    pub fn negated(self) -> IntView<'a> {
        IntView { negative: !self.negative && !self.is_zero(), ..self }
    }

    #[inline(always)]
    pub fn abs(self) -> IntView<'a> {
        IntView { negative: false, ..self }
    }

    /// An exact int with this value.
    #[inline]
    pub fn to_int(self) -> PyResult<Int> {
        Int::from_digits(self.negative, self.digits())
    }

    #[inline(always)]
    pub fn compare(self, other: IntView) -> Ordering {
        let by_magnitude = || match (self.digit(), other.digit()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => bigint::compare(self.block, other.block),
        };
        match (self.negative, other.negative) {
            (false, false) => by_magnitude(),
            (true, true) => by_magnitude().reverse(),
            (left, right) => right.cmp(&left),
        }
    }

    /// The value modulo [`HASH_MODULUS`], with its sign.
    #[inline]
    pub fn hash(self) -> i64 {
        let residue = self.digits().iter().rfold(0, |residue, &digit| {
            // `2**64` is 8 modulo the prime.
            let sum = (Wide::from(residue) << 3) + Wide::from(digit);
            let folded = (sum as u64 & HASH_MODULUS) + (sum >> 61) as u64;
            if folded >= HASH_MODULUS { folded - HASH_MODULUS } else { folded }
        });
        signed_hash(self.negative, residue)
    }
}

impl From<i64> for IntView<'_> {
    #[inline(always)]
    fn from(number: i64) -> Self {
        IntView { negative: number < 0, low: number.unsigned_abs(), block: &[] }
    }
}

/// A number's hash is its value modulo this prime, so equal numbers of any type hash alike.
pub const HASH_MODULUS: u64 = (1 << 61) - 1;

#[inline(always)]
pub fn signed_hash(negative: bool, residue: u64) -> i64 {
    let hash = if negative { -(residue as i64) } else { residue as i64 };
    if hash == -1 { -2 } else { hash }
}

#[inline]
pub fn hash_i64(number: i64) -> i64 {
    if (number as u64) < HASH_MODULUS { number } else { signed_hash(number < 0, number.unsigned_abs() % HASH_MODULUS) }
}

impl Int {
    /// Every pool has zero.
    pub const ZERO: Int = Int(Value::counter(0));

    #[inline]
    pub fn of(value: &Value) -> Option<Int> {
        IntView::of(value).map(|_| Int(value.clone()))
    }

    #[inline(always)]
    pub fn view(&self) -> IntView<'_> {
        // Field by field: a copy of the whole goes through memory, and stalls on the narrower stores before it.
        let Some(IntView { negative, low, block }) = IntView::of(&self.0) else { return 0.into() };
        IntView { negative, low, block }
    }

    #[inline(always)]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.0.as_pooled().or_else(|| self.view().to_i64())
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.view().negative
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.view().is_zero()
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_i64() == Some(1)
    }

    /// The same number as an exact int, rather than a bool or an instance of a subclass.
    #[inline]
    pub fn exact(self) -> PyResult<Int> {
        if IntView::of_exact(&self.0).is_some() { Ok(self) } else { self.view().to_int() }
    }

    pub fn abs(&self) -> PyResult<Int> {
        if self.is_negative() { -self } else { self.clone().exact() }
    }

    #[inline(always)]
    pub fn from_wide(negative: bool, magnitude: Wide) -> Int {
        let [low, high] = bigint::split(magnitude);
        if magnitude >> 63 == 0
            && let Some(pooled) = Value::pooled(if negative { -(low as i64) } else { low as i64 })
        {
            return Int(pooled);
        }
        Int::in_block(negative, low, high)
    }

    /// A number that is not negative, if making it takes no call.
    #[inline(always)]
    pub fn without_refill(number: Wide) -> Option<Value> {
        let [low, high] = bigint::split(number);
        let pooled = i64::try_from(number).ok().and_then(Value::pooled);
        pooled.or_else(|| Ref::short_without_refill(Sign { negative: false }, low, high).map(Value::from))
    }

    #[inline(never)]
    fn in_block(negative: bool, low: Digit, high: Digit) -> Int {
        let block = match high {
            0 => Ref::alloc_with(&INT, Sign { negative }, 1, |_| low),
            _ => Ref::alloc_with(&INT, Sign { negative }, 2, |index| [low, high][index]),
        };
        Int(block.unwrap_or_else(|_| crate::upcalls::out_of_memory()).into())
    }

    /// `digits` may have leading zeros.
    #[inline]
    pub fn from_digits(negative: bool, digits: &[Digit]) -> PyResult<Int> {
        let digits = bigint::trimmed(digits);
        match IntView::new(negative, digits).wide() {
            Some(magnitude) => Ok(Int::from_wide(negative, magnitude)),
            None => Ok(Int(Ref::alloc_joined(&INT, Sign { negative }, &[digits])?.into())),
        }
    }

    pub fn from_natural(natural: Outcome<Natural>) -> PyResult<Int> {
        Int::from_digits(false, &natural?)
    }

    /// The int whose `len` digits `fill` writes, straight into its block. They may have leading zeros.
    #[inline(always)]
    pub fn build(negative: bool, len: usize, fill: impl FnOnce(&mut [Digit]) -> PyResult<()>) -> PyResult<Int> {
        let mut block = Ref::alloc_scratch(&INT, Sign { negative }, len)?;
        let (_, digits) = block.unique_mut().expect("a new block is unique");
        fill(digits)?;
        let used = bigint::trimmed(digits).len();
        // A result that has shrunk a lot must not keep the whole block alive.
        if used <= 1 || used < len / 2 {
            return Int::from_digits(negative, &digits[..used]);
        }
        block.truncate(used);
        Ok(Int(block.into()))
    }

    /// An instance of `class`, which is int or a subclass, with this value.
    fn into_instance(self, class: &Type) -> PyResult {
        if class.is(&INT) {
            return Ok(self.0);
        }
        let view = self.view();
        Ok(Ref::alloc_joined(class, Sign { negative: view.negative }, &[view.digits()])?.into())
    }
}

impl PartialEq for Int {
    #[inline]
    fn eq(&self, other: &Int) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Int {}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (self.0.as_pooled(), other.0.as_pooled()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.view().compare(other.view()),
        }
    }
}

impl From<i64> for Int {
    #[inline(always)]
    fn from(number: i64) -> Int {
        Value::pooled(number).map_or_else(|| Int::in_block(number < 0, number.unsigned_abs(), 0), Int)
    }
}

macro_rules! from_rust_integers {
    ($($($number:ty),+: |$name:ident| $convert:expr;)*) => {$($(
        impl From<$number> for Int {
            #[inline(always)]
            fn from($name: $number) -> Int {
                $convert
            }
        }

        impl From<$number> for Value {
            #[inline(always)]
            fn from(number: $number) -> Value {
                Int::from(number).0
            }
        }
    )+)*};
}

from_rust_integers! {
    u8, i32, u32, isize: |number| Int::from(number as i64);
    usize, u64: |number| Int::from_wide(false, number as Wide);
    u128: |number| Int::from_wide(false, number);
    i128: |number| Int::from_wide(number < 0, number.unsigned_abs());
}

impl From<i64> for Value {
    #[inline(always)]
    fn from(number: i64) -> Value {
        Int::from(number).0
    }
}

impl From<Int> for Value {
    #[inline(always)]
    fn from(int: Int) -> Value {
        int.0
    }
}

impl From<&Int> for Value {
    #[inline(always)]
    fn from(int: &Int) -> Value {
        int.0.clone()
    }
}

/// Anything with `__index__`.
impl FromArg<'_> for Int {
    #[inline(always)]
    fn from_arg(value: &Value) -> PyResult<Option<Int>> {
        value.to_index().map(Some)
    }
}

/// Only an int.
impl<'a> FromArg<'a> for IntView<'a> {
    #[inline(always)]
    fn from_arg(value: &'a Value) -> PyResult<Option<Self>> {
        Ok(IntView::of(value))
    }

    fn expected() -> String {
        "int".into()
    }
}

trace_fields!(Int: 0);

impl From<Halt> for Error {
    #[cold]
    fn from(halt: Halt) -> Error {
        match halt {
            Halt::OutOfMemory => Error::memory(),
            Halt::Interrupted => check_interrupt().err().unwrap_or_else(|| Error::bare(&exc::KEYBOARD_INTERRUPT)),
        }
    }
}

#[cold]
pub fn division_by_zero() -> Error {
    error!(ZERO_DIVISION_ERROR, "division by zero")
}
