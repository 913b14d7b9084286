//! What the compiler knows of a value: how it is held, which kinds it may be, and an int's bounds.

use std::ops::{BitAnd, BitOr};

use crate::jit::layout::Kept;
use crate::prelude::*;
use crate::types::float::FLOAT;
use crate::types::int::IntView;

/// How a value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    /// As the interpreter holds it.
    Word,
    /// A signed machine word. Addresses and lengths are held so too.
    Int,
    /// Two machine words, signed.
    Wide,
    Float,
    Bool,
    /// The code of a string of one ASCII character.
    Char,
}

/// A set of the kinds of value that a word tells apart, with ints and floats on the heap as kinds of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kinds(u16);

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
    pub const BIG_INT: Kinds = Kinds(1 << 6);
    pub const BOXED_FLOAT: Kinds = Kinds(1 << 7);
    /// Any other object.
    pub const OBJECT: Kinds = Kinds(1 << 8);

    pub const ANYTHING: Kinds = Kinds((1 << 9) - 1);
    pub const VALUE: Kinds = Kinds::ANYTHING.without(Kinds::MISSING);
    pub const IMMEDIATE: Kinds = Kinds((1 << 6) - 1);
    pub const ON_HEAP: Kinds = Kinds::ANYTHING.without(Kinds::IMMEDIATE);
    pub const ANY_INT: Kinds = Kinds::INT.with(Kinds::BIG_INT);
    pub const ANY_FLOAT: Kinds = Kinds::FLOAT.with(Kinds::BOXED_FLOAT);
    const NAMES: [&str; 9] = ["int", "float", "bool", "None", "missing", "singleton", "big", "boxed", "object"];

    pub fn of(value: &Value) -> Kinds {
        match value.object_type() {
            Some(_) if IntView::of_exact(value).is_some() => Kinds::BIG_INT,
            Some(class) if class.is(&FLOAT) => Kinds::BOXED_FLOAT,
            Some(_) => Kinds::OBJECT,
            None if value.as_pooled().is_some() => Kinds::INT,
            None if value.as_tagged_float().is_some() => Kinds::FLOAT,
            None if value.as_bool().is_some() => Kinds::BOOL,
            None if value.is_none() => Kinds::NONE,
            None if value.is_missing() => Kinds::MISSING,
            None => Kinds::SINGLETON,
        }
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
}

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

impl std::fmt::Display for Kinds {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names = Kinds::NAMES.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 != 0).map(|(_, name)| *name);
        match *self {
            Kinds::ANYTHING => out.write_str("anything"),
            Kinds::VALUE => out.write_str("value"),
            Kinds::IMMEDIATE => out.write_str("immediate"),
            Kinds::ON_HEAP => out.write_str("heap"),
            _ => out.write_str(&Vec::from_iter(names).join("|")),
        }
    }
}

/// The least and the greatest that an int or a bool can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Default for Bounds {
    fn default() -> Bounds {
        Bounds::EMPTY
    }
}

impl Bounds {
    /// Of a value that is no number.
    pub const EMPTY: Bounds = Bounds::new(i128::MAX, i128::MIN);
    /// Of an int of any size.
    pub const ANY: Bounds = Bounds::new(i128::MIN, i128::MAX);
    pub const POOL: Bounds = Bounds::new(Value::SMALL_MIN as i128, Value::SMALL_MAX as i128);
    pub const WORD: Bounds = Bounds::new(i64::MIN as i128, i64::MAX as i128);
    pub const DIGIT: Bounds = Bounds::new(0, u64::MAX as i128);
    /// Two words, with room for one more sum.
    pub const WIDE: Bounds = Bounds::new(-(1 << 126) + 1, (1 << 126) - 1);
    pub const NOT_NEGATIVE: Bounds = Bounds::new(0, i128::MAX);
    /// No address space holds more items than this.
    pub const LENGTH: Bounds = Bounds::new(0, 1 << 56);
    /// No sum or product of two of these leaves a word.
    pub const SHORT: Bounds = Bounds::new(0, 1 << 31);
    pub const TRUTH: Bounds = Bounds::new(0, 1);

    pub const fn new(low: i128, high: i128) -> Bounds {
        Bounds { low, high }
    }

    pub const fn exactly(number: i128) -> Bounds {
        Bounds::new(number, number)
    }

    pub fn only(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn within(self, other: Bounds) -> bool {
        self.is_empty() || other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Bounds) -> Bounds {
        let both = Bounds::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Bounds::EMPTY } else { both }
    }

    /// The first of a few usual bounds that holds these, so that a loop's variable settles in a few steps.
    pub fn widened(self) -> Bounds {
        if self.is_empty() {
            return self;
        }
        let steps = [Bounds::SHORT, Bounds::POOL, Bounds::WORD, Bounds::DIGIT, Bounds::WIDE, Bounds::ANY];
        let step = steps.into_iter().find(|&step| self.within(step)).unwrap_or(Bounds::ANY);
        if self.low >= 0 && step != Bounds::ANY { Bounds::new(0, step.high) } else { step }
    }

    /// The bounds of `self op other`, given that it has a result; `None` if two words may not hold that.
    pub fn apply(self, op: BinaryOp, other: Bounds) -> Option<Bounds> {
        use BinaryOp::*;
        let at_corners = |operate: fn(i128, i128) -> Option<i128>| {
            let corners =
                [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
            corners.into_iter().try_fold(Bounds::EMPTY, |all, (a, b)| Some(all.union(Bounds::exactly(operate(a, b)?))))
        };
        let is_shift = other.within(Bounds::new(0, 126));
        let ceiling = |bounds: Bounds| (bounds.low >= 0).then_some(bounds.high);
        let all_ones = |number: i128| (u128::MAX >> 1 >> (number.leading_zeros() - 1)) as i128;
        let any_bits = || {
            let both = self.union(other);
            let ones = all_ones(both.high.max(!both.low).max(0));
            Bounds::new(if both.low < 0 { !ones } else { 0 }, ones)
        };
        match op {
            Add => at_corners(i128::checked_add),
            Sub => at_corners(i128::checked_sub),
            Mul => at_corners(i128::checked_mul),
            LShift if is_shift => at_corners(|number, count| number.checked_mul(1 << count)),
            RShift if is_shift => at_corners(|number, count| Some(number >> count)),
            FloorDiv if other.low > 0 => at_corners(i128::checked_div_euclid),
            Mod if other.low > 0 => Some(Bounds::new(0, other.high - 1)),
            And => Some(
                ceiling(self)
                    .into_iter()
                    .chain(ceiling(other))
                    .min()
                    .map_or_else(any_bits, |high| Bounds::new(0, high)),
            ),
            Or | Xor => Some(any_bits()),
            _ => None,
        }
    }

    /// What is left of these bounds if `self op other` holds.
    pub fn given(self, op: Comparison, other: Bounds) -> Bounds {
        self.intersection(match op {
            Comparison::Lt => Bounds::new(i128::MIN, other.high.saturating_sub(1)),
            Comparison::Le => Bounds::new(i128::MIN, other.high),
            Comparison::Gt => Bounds::new(other.low.saturating_add(1), i128::MAX),
            Comparison::Ge => Bounds::new(other.low, i128::MAX),
            Comparison::Eq => other,
            Comparison::Ne if other.only() == Some(self.low) => Bounds::new(self.low.saturating_add(1), i128::MAX),
            Comparison::Ne if other.only() == Some(self.high) => Bounds::new(i128::MIN, self.high.saturating_sub(1)),
            Comparison::Ne => Bounds::ANY,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ty {
    pub kinds: Kinds,
    /// The exact class that it has if it is an `OBJECT`.
    pub class: Option<Kept>,
    pub bounds: Bounds,
}

impl Ty {
    pub const ANYTHING: Ty = Ty::of_kinds(Kinds::ANYTHING);
    pub const VALUE: Ty = Ty::of_kinds(Kinds::VALUE);
    pub const BOOL: Ty = Ty::of_kinds(Kinds::BOOL);
    pub const FLOAT: Ty = Ty::of_kinds(Kinds::ANY_FLOAT);
    /// Of a node that has no value.
    pub const NOTHING: Ty = Ty::of_kinds(Kinds::NOTHING);
    /// Of an address, or any other machine word.
    pub const RAW: Ty = Ty { bounds: Bounds::WORD, ..Ty::of_kinds(Kinds::ANY_INT) };

    pub const fn of_kinds(kinds: Kinds) -> Ty {
        let bounds = match kinds.0 {
            bits if bits & Kinds::BIG_INT.0 != 0 => Bounds::ANY,
            bits if bits & Kinds::INT.0 != 0 => Bounds::POOL,
            bits if bits & Kinds::BOOL.0 != 0 => Bounds::TRUTH,
            _ => Bounds::EMPTY,
        };
        Ty { kinds, class: None, bounds }
    }

    pub fn int(bounds: Bounds) -> Ty {
        Ty { kinds: if bounds.within(Bounds::POOL) { Kinds::INT } else { Kinds::ANY_INT }, class: None, bounds }
    }

    pub fn truth(holds: bool) -> Ty {
        Ty { bounds: Bounds::exactly(holds.into()), ..Ty::BOOL }
    }

    /// Of the instances of a class other than `int` and `float`.
    pub fn instance(class: &Type) -> Ty {
        Ty { class: Some(Kept::of(class.as_value())), ..Ty::of_kinds(Kinds::OBJECT) }
    }

    pub fn of(value: &Value) -> Ty {
        let kinds = Kinds::of(value);
        match IntView::of(value).filter(|_| kinds != Kinds::OBJECT).and_then(IntView::to_i128) {
            Some(number) => Ty { kinds, class: None, bounds: Bounds::exactly(number) },
            None if kinds == Kinds::OBJECT => Ty::instance(value.ty()),
            None => Ty::of_kinds(kinds),
        }
    }

    /// Its class, if it is surely an object of one.
    pub fn exact_class(self) -> Option<Kept> {
        self.class.filter(|_| self.kinds == Kinds::OBJECT)
    }

    pub fn is(self, class: &Type) -> bool {
        self.exact_class().is_some_and(|own| own.bits() == class.as_value().bits())
    }

    pub fn union(self, other: Ty) -> Ty {
        let class = match [self, other].map(|ty| ty.kinds.may_be(Kinds::OBJECT)) {
            [true, true] => self.class.filter(|_| self.class == other.class),
            _ => self.class.or(other.class),
        };
        Ty { kinds: self.kinds | other.kinds, class, bounds: self.bounds.union(other.bounds) }
    }

    pub fn intersection(self, other: Ty) -> Ty {
        let mut kinds = self.kinds & other.kinds;
        if self.class.zip(other.class).is_some_and(|(one, another)| one != another) {
            kinds = kinds.without(Kinds::OBJECT);
        }
        let bounds = self.bounds.intersection(other.bounds).intersection(Ty::of_kinds(kinds).bounds);
        if bounds.is_empty() {
            kinds = kinds.without(Kinds::ANY_INT | Kinds::BOOL);
        } else if bounds.within(Bounds::POOL) {
            kinds = kinds.without(Kinds::BIG_INT);
        }
        Ty { kinds, class: self.class.or(other.class).filter(|_| kinds.may_be(Kinds::OBJECT)), bounds }
    }

    pub fn within(self, other: Ty) -> bool {
        other.union(self) == other
    }

    pub fn excludes(self, other: Ty) -> bool {
        self.intersection(other).kinds == Kinds::NOTHING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_lie_within_their_bounds() {
        use BinaryOp::*;
        let mut random = fastrand::Rng::with_seed(1);
        let mut operand = || {
            let mut three = [(); 3].map(|()| random.i128(..) >> random.u32(1..128));
            three.sort();
            (Bounds::new(three[0], three[2]), three[random.usize(..3)])
        };
        for op in [Add, Sub, Mul, LShift, RShift, FloorDiv, Mod, And, Or, Xor].repeat(20_000) {
            let (left, a) = operand();
            let (right, b) = operand();
            for test in Comparison::ALL.iter().filter(|test| test.holds(&a, &b)) {
                assert!(Bounds::exactly(a).within(left.given(*test, right)), "{a} {test:?} {b}");
            }
            assert!(left.within(left.widened()));
            let Some(bounds) = left.apply(op, right) else { continue };
            let result = match op {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                LShift => a << b,
                RShift => a >> b,
                FloorDiv => a.div_euclid(b),
                Mod => a.rem_euclid(b),
                And => a & b,
                Or => a | b,
                _ => a ^ b,
            };
            assert!(Bounds::exactly(result).within(bounds), "{a} {op:?} {b}");
        }
    }
}
