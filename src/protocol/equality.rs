//! Equality of the built-in kinds of value, where it can be told with no call through a type.

use crate::object::{StaticType, poll};
use crate::prelude::*;
use crate::types::bytes::{BYTES, Bytes};
use crate::types::complex::Complex;
use crate::types::float::{self, FLOAT};
use crate::types::int::{INT, IntView};
use crate::types::list::{LIST, ListData};
use crate::types::object::OBJECT;
use crate::types::str::{STR, StrData};
use crate::types::text;
use crate::types::tuple::{TUPLE, TupleData};

/// How many containers deep a quick comparison looks.
pub(super) const DEPTH: u32 = 3;

/// A value as its comparison sees it. Values of different kinds are never equal, unless both are numbers.
#[derive(Clone, Copy)]
enum Kind<'a> {
    Int(IntView<'a>),
    Float(f64),
    /// One that is not real.
    Complex(Complex),
    Str(&'a [u8]),
    Bytes(&'a [u8]),
    Tuple(&'a [Value]),
    List(&'a List),
    /// It equals only itself.
    Unique,
}

/// Instances of a class count too, if it leaves comparing to its built-in base.
#[inline(always)]
fn kind_of(value: &Value) -> Option<Kind<'_>> {
    let Some(class) = value.object_type() else {
        let whole = value.as_pooled().or_else(|| value.as_bool().map(i64::from)).map(|whole| Kind::Int(whole.into()));
        return whole.or_else(|| value.as_tagged_float().map(Kind::Float)).or(Some(Kind::Unique));
    };
    let Some(own) = class.slot(|slots| slots.compare) else { return Some(Kind::Unique) };
    // One function may have several addresses in a build of many units. That only loses the shortcut.
    let compares_as = |builtin: &StaticType| builtin.spec.slots.compare.is_some_and(|it| std::ptr::fn_addr_eq(it, own));
    match () {
        () if compares_as(&TUPLE) => value.cast::<TupleData>().map(|tuple| Kind::Tuple(tuple.items())),
        () if class.has(flag::EQUAL_BY_IDENTITY) || compares_as(&OBJECT) => Some(Kind::Unique),
        () if compares_as(&STR) => value.cast::<StrData>().map(|text| Kind::Str(text.as_bytes())),
        () if class.is(&INT) => IntView::of_exact(value).map(Kind::Int),
        () if class.is(&FLOAT) => value.as_f64().map(Kind::Float),
        () if class.is(&BYTES) => <Bytes as text::Text>::of(value).map(|bytes| Kind::Bytes(bytes.items())),
        () if class.is(&LIST) => value.cast::<ListData>().map(Kind::List),
        () => value.exact::<Complex>().map(|it| if it.im == 0.0 { Kind::Float(it.re) } else { Kind::Complex(**it) }),
    }
}

/// Whether two values that are not one object are equal. It looks `depth` containers deep, and runs no Python code.
pub(super) fn objects_equal(left: &Value, right: &Value, depth: u32) -> Option<bool> {
    if let (Some(left), Some(right)) = (left.exact::<StrData>(), right.exact::<StrData>()) {
        return Some(text::equals(left.as_bytes(), right.as_bytes()));
    }
    if let (Some(left), Some(right)) = (left.exact::<TupleData>(), right.exact::<TupleData>()) {
        return Some(items_equal(left.items(), right.items(), depth)? && left.len() == right.len());
    }
    if let (Some(left), Some(right)) = (left.as_tagged_float(), right.as_tagged_float()) {
        return Some(left == right);
    }
    equals_kind(left, right, kind_of(right)?, depth)
}

/// A value that many others are compared with, and so is looked at only once.
pub struct Sought<'a> {
    value: &'a Value,
    kind: Option<Kind<'a>>,
}

impl Sought<'_> {
    #[inline(always)]
    pub fn new(value: &Value) -> Sought<'_> {
        Sought { value, kind: kind_of(value) }
    }

    /// As [`Value::quick_equals`].
    #[inline(always)]
    pub fn is_equalled_by(&self, item: &Value) -> Option<bool> {
        if item.is(self.value) { Some(true) } else { equals_kind(item, self.value, self.kind?, DEPTH) }
    }
}

#[inline(always)]
fn equals_kind(left: &Value, right: &Value, right_kind: Kind, depth: u32) -> Option<bool> {
    match (kind_of(left)?, right_kind) {
        (Kind::Tuple(left), Kind::Tuple(right)) => Some(items_equal(left, right, depth)? && left.len() == right.len()),
        (Kind::Str(left), Kind::Str(right)) | (Kind::Bytes(left), Kind::Bytes(right)) => {
            Some(text::equals(left, right))
        }
        (Kind::Int(left), Kind::Int(right)) => Some(left.compare(right).is_eq()),
        (Kind::Float(left), Kind::Float(right)) => Some(left == right),
        (Kind::Complex(left), Kind::Complex(right)) => Some(left == right),
        (Kind::Float(number), Kind::Int(_)) => float_equals(number, right),
        (Kind::Int(_), Kind::Float(number)) => float_equals(number, left),
        (Kind::List(_), Kind::List(_)) if poll::must_stop() => None,
        (Kind::List(left), Kind::List(right)) => {
            let left = left.items.try_borrow().ok()?;
            let right = right.items.try_borrow().ok()?;
            Some(left.len() == right.len() && items_equal(&left, &right, depth)?)
        }
        _ => Some(false),
    }
}

#[inline(always)]
fn float_equals(number: f64, int: &Value) -> Option<bool> {
    match int.as_pooled() {
        Some(whole) => Some(whole as f64 == number && number as i64 == whole),
        None => float::compare(number, int, Comparison::Eq).as_bool(),
    }
}

/// Whether the items agree as far as the shorter goes.
#[inline(always)]
fn items_equal(left: &[Value], right: &[Value], depth: u32) -> Option<bool> {
    for (left, right) in left.iter().zip(right).filter(|(left, right)| !left.is(right)) {
        let both_pooled = left.as_pooled().is_some() && right.as_pooled().is_some();
        if both_pooled || !objects_equal(left, right, depth.checked_sub(1)?)? {
            return Some(false);
        }
    }
    Some(true)
}
