//! The types of the compiler: sets of the kinds of value that it tells apart.

use std::ops::{BitAnd, BitOr};

use crate::object::StaticType;
use crate::prelude::*;
use crate::types::int::IntView;
use crate::types::{bytearray, complex, function, iterator, list, range, str, tuple};

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Kinds(u32);

impl Kinds {
    pub const NOTHING: Kinds = Kinds(0);
    /// An int of the pool.
    pub const INT: Kinds = Kinds(1);
    /// A float that tags itself.
    pub const FLOAT: Kinds = Kinds(1 << 1);
    pub const BOOL: Kinds = Kinds(1 << 2);
    pub const NONE: Kinds = Kinds(1 << 3);
    pub const MISSING: Kinds = Kinds(1 << 4);
    /// `NotImplemented` or `...`.
    pub const SINGLETON: Kinds = Kinds(1 << 5);
    /// A positive int on the heap that has one digit, and one that has two.
    pub const DIGIT: Kinds = Kinds(1 << 6);
    pub const TWO_DIGITS: Kinds = Kinds(1 << 7);
    /// Any object that has no kind of its own.
    pub const OTHER: Kinds = Kinds(1 << 8);

    pub const LIST: Kinds = Kinds(1 << 9);
    pub const TUPLE: Kinds = Kinds(1 << 10);
    pub const STR: Kinds = Kinds(1 << 11);
    pub const BYTEARRAY: Kinds = Kinds(1 << 12);
    pub const COMPLEX: Kinds = Kinds(1 << 13);
    pub const FUNCTION: Kinds = Kinds(1 << 14);
    pub const GENERATOR: Kinds = Kinds(1 << 15);
    pub const RANGE_ITERATOR: Kinds = Kinds(1 << 16);
    pub const LIST_ITERATOR: Kinds = Kinds(1 << 17);
    pub const TUPLE_ITERATOR: Kinds = Kinds(1 << 18);
    pub const STR_ITERATOR: Kinds = Kinds(1 << 19);

    /// A slice that compiled code has made of values that need no release. Elsewhere a slice is `OTHER`.
    pub const PLAIN_SLICE: Kinds = Kinds(1 << 20);

    pub const IMMEDIATE: Kinds = Kinds((1 << 6) - 1);
    pub const ANYTHING: Kinds = Kinds((1 << 21) - 1);
    /// Anything but `MISSING`.
    pub const VALUE: Kinds = Kinds::ANYTHING.without(Kinds::MISSING);
    pub const OBJECT: Kinds = Kinds::ANYTHING.without(Kinds::IMMEDIATE);
    pub const NUMBER: Kinds = Kinds(Kinds::INT.0 | Kinds::FLOAT.0);
    pub const WORD: Kinds = Kinds(Kinds::INT.0 | Kinds::DIGIT.0);
    pub const WIDE: Kinds = Kinds(Kinds::WORD.0 | Kinds::TWO_DIGITS.0);

    pub fn of(value: &Value) -> Kinds {
        let Some(ty) = value.object_type() else {
            let tests = [
                (value.as_pooled().is_some(), Kinds::INT),
                (value.as_tagged_float().is_some(), Kinds::FLOAT),
                (value.as_bool().is_some(), Kinds::BOOL),
                (value.is_none(), Kinds::NONE),
                (value.is_missing(), Kinds::MISSING),
            ];
            return tests.into_iter().find(|&(holds, _)| holds).map_or(Kinds::SINGLETON, |(_, kind)| kind);
        };
        match IntView::of_exact(value).filter(|int| !int.negative).map(|int| int.digits().len()) {
            Some(1) => Kinds::DIGIT,
            Some(2) => Kinds::TWO_DIGITS,
            _ => {
                TYPES.iter().position(|known| known.is(ty)).map_or(Kinds::OTHER, |index| Kinds(Kinds::LIST.0 << index))
            }
        }
    }

    /// The type, if the set is exactly the objects of one.
    pub fn exact_type(self) -> Option<&'static Type> {
        let index = self.0.trailing_zeros().checked_sub(Kinds::LIST.0.trailing_zeros())?;
        TYPES.get(index as usize).filter(|_| self.0.is_power_of_two()).map(|ty| &***ty)
    }

    pub const fn with(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub const fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    /// Whether the set has something in it, and all of that is in `other`.
    pub fn within(self, other: Kinds) -> bool {
        self != Kinds::NOTHING && self.without(other) == Kinds::NOTHING
    }

    pub fn may_be(self, other: Kinds) -> bool {
        self & other != Kinds::NOTHING
    }

    pub fn may_be_counted(self) -> bool {
        self.may_be(Kinds::OBJECT)
    }
}

/// The types of the kinds from `LIST` on.
static TYPES: [&StaticType; 11] = [
    &list::LIST,
    &tuple::TUPLE,
    &str::STR,
    &bytearray::BYTEARRAY,
    &complex::COMPLEX,
    &function::FUNCTION,
    &crate::vm::generator::GENERATOR,
    &range::RANGE_ITERATOR,
    &iterator::LIST_ITERATOR,
    &iterator::TUPLE_ITERATOR,
    &str::STR_ITERATOR,
];

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        self.with(other)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}
