//! Truth, equality, order and hashing.

use std::cmp::Ordering;

use super::equality;
use crate::object::{poll, stack};
use crate::prelude::*;
use crate::types::class::dunder::comparison_name;
use crate::types::complex::COMPLEX;
use crate::types::function::FunctionData;
use crate::types::int::{IntView, hash_i64};
use crate::types::list::ListData;
use crate::types::object::OBJECT;
use crate::types::str::StrData;
use crate::types::tuple::{MOST_STEPS, TupleData, TupleHash};

impl Comparison {
    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Comparison {
        use Comparison::*;
        [Gt, Ge, Eq, Ne, Lt, Le][self as usize]
    }

    /// The test that holds of two ints when this one does not.
    #[cfg(feature = "jit")]
    pub fn negated(self) -> Comparison {
        use Comparison::*;
        [Ge, Gt, Ne, Eq, Le, Lt][self as usize]
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd + ?Sized>(self, left: &T, right: &T) -> bool {
        match self {
            Comparison::Lt => left < right,
            Comparison::Le => left <= right,
            Comparison::Eq => left == right,
            Comparison::Ne => left != right,
            Comparison::Gt => left > right,
            Comparison::Ge => left >= right,
        }
    }

    #[inline(always)]
    pub fn accepts(self, ordering: Ordering) -> bool {
        self.holds(&ordering, &Ordering::Equal)
    }

    #[inline(always)]
    pub fn is_equality(self) -> bool {
        matches!(self, Comparison::Eq | Comparison::Ne)
    }

    /// The answer of a type that has equality and no order.
    pub fn by_equality(self, are_equal: impl FnOnce() -> PyResult<bool>) -> PyResult {
        if self.is_equality() {
            Ok((are_equal()? == (self == Comparison::Eq)).into())
        } else {
            Ok(Value::NOT_IMPLEMENTED)
        }
    }
}

#[inline(always)]
fn ask(left: &Value, right: &Value, op: Comparison) -> PyResult<Option<Value>> {
    let answer = left.ty().slot(|slots| slots.compare).map(|compare| compare(left, right, op)).transpose()?;
    Ok(answer.filter(|answer| !answer.is_not_implemented()))
}

/// The hash of an object that equals only itself.
pub fn identity_hash(object: &Value) -> i64 {
    (object.bits().rotate_right(4) >> 1) as i64 | i64::from(object.header().is_none()) << 40
}

impl Value {
    #[inline]
    pub fn is_true(&self) -> PyResult<bool> {
        self.as_bool().map_or_else(|| self.truth_by_type(), Ok)
    }

    fn truth_by_type(&self) -> PyResult<bool> {
        if let Some(number) = self.as_pooled() {
            return Ok(number != 0);
        }
        match self.ty().slot(|slots| (slots.truth, slots.len)) {
            (Some(truth), _) => truth(self),
            (None, Some(len)) => Ok(len(self)? != 0),
            (None, None) => Ok(true),
        }
    }

    #[inline(always)]
    pub fn hash(&self) -> PyResult<i64> {
        if let Some(number) = self.as_pooled() {
            Ok(hash_i64(number))
        } else if let Some(text) = self.exact::<StrData>() {
            Ok(text.hash())
        } else {
            self.hash_by_type()
        }
    }

    /// The hash of a short number, an exact string, an object that is hashed by its identity, or a tuple of those.
    /// It runs no Python code.
    #[inline(always)]
    pub fn quick_hash(&self) -> Option<i64> {
        #[inline(never)]
        fn of_other(atom: &Value) -> Option<i64> {
            let own = atom.ty().slot(|slots| slots.hash)?;
            let is_short_int = || IntView::of_exact(atom).and_then(IntView::to_i128).is_some();
            if std::ptr::fn_addr_eq(own, OBJECT.spec.slots.hash?) {
                return Some(identity_hash(atom));
            }
            (atom.header().is_none() || atom.ty().is(&COMPLEX) || is_short_int()).then(|| own(atom).ok())?
        }
        let of_atom = |atom: &Value| {
            atom.as_pooled().map(hash_i64).or_else(|| atom.exact::<StrData>().map(Str::hash)).or_else(|| of_other(atom))
        };
        let Some(tuple) = self.exact::<TupleData>().filter(|tuple| tuple.len() <= MOST_STEPS) else {
            return of_atom(self);
        };
        let mut hash = TupleHash::START;
        for item in tuple.items() {
            hash = hash.with(of_atom(item)?);
        }
        Some(hash.finish(tuple.len()))
    }

    fn hash_by_type(&self) -> PyResult<i64> {
        check_interrupt()?;
        if let Some(hash) = self.quick_hash() {
            return Ok(hash);
        }
        match self.ty().slot(|slots| slots.hash) {
            Some(hash) => stack::with_room(|| hash(self)),
            None => raise!(TYPE_ERROR, "unhashable type: '{}'", self.type_name()),
        }
    }

    /// The hash of a `role`, which is "dict key" or "set element".
    #[inline(always)]
    pub fn hash_as(&self, role: &str) -> PyResult<i64> {
        #[cold]
        fn explain(key: &Value, role: &str, error: Error) -> Error {
            match error.value().str() {
                Ok(why) if error.value().ty().is(&exc::TYPE_ERROR) => {
                    error!(TYPE_ERROR, "cannot use '{}' as a {role} ({why})", key.ty().dotted_name())
                }
                _ => error,
            }
        }
        self.hash().map_err(|error| explain(self, role, error))
    }

    /// What a comparison operator gives, which may be any object.
    pub fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        check_interrupt()?;
        // A heap or a sort asks one method of one class again and again. Its frames count towards the recursion limit.
        if let Some(class) = self.object_type().filter(|class| class.is_heap())
            && (other.ty().is(class) || !other.is_a(class))
            && let Some(method) = class.lookup(comparison_name(op))
            && let Some(function) = method.exact::<FunctionData>()
        {
            let answer = crate::upcalls::call_function(function, Some(self), Args::new(std::slice::from_ref(other)))?;
            return if answer.is_not_implemented() { self.compare_declined(other, op, true) } else { Ok(answer) };
        }
        stack::nested(" in comparison", || {
            let right_first = !self.ty().is(other.ty()) && other.is_a(self.ty());
            if right_first && let Some(answer) = ask(other, self, op.swapped())? {
                return Ok(answer);
            }
            ask(self, other, op)?.map_or_else(|| self.compare_declined(other, op, !right_first), Ok)
        })
    }

    /// Go on with a comparison after the left operand has answered `NotImplemented`.
    pub fn compare_declined(&self, other: &Value, op: Comparison, asks_other: bool) -> PyResult {
        if asks_other && let Some(answer) = ask(other, self, op.swapped())? {
            return Ok(answer);
        }
        if op.is_equality() {
            return op.by_equality(|| Ok(self.is(other)));
        }
        let symbol = op.symbol();
        let left = self.type_name();
        let right = other.type_name();
        raise!(TYPE_ERROR, "'{symbol}' not supported between instances of '{left}' and '{right}'")
    }

    /// The truth of a comparison.
    #[inline]
    pub fn satisfies(&self, op: Comparison, other: &Value) -> PyResult<bool> {
        match self.quick_order(other) {
            Some(ordering) => Ok(op.accepts(ordering)),
            None => self.compare(other, op)?.is_true(),
        }
    }

    /// Equality as containers see it, in which every object equals itself.
    #[inline]
    pub fn equals(&self, other: &Value) -> PyResult<bool> {
        match self.quick_equals(other) {
            Some(equal) => Ok(equal),
            None => self.compare(other, Comparison::Eq)?.is_true(),
        }
    }

    /// [`Value::equals`], where that is known without running Python code.
    #[inline(always)]
    pub fn quick_equals(&self, other: &Value) -> Option<bool> {
        if self.is(other) {
            Some(true)
        } else if self.as_pooled().is_some() && other.as_pooled().is_some() {
            Some(false)
        } else {
            equality::objects_equal(self, other, equality::DEPTH)
        }
    }

    /// The order of two exact ints, floats or strings, or of tuples or lists of them. It runs no Python code.
    #[inline(always)]
    pub fn quick_order(&self, other: &Value) -> Option<Ordering> {
        match (self.as_pooled(), other.as_pooled()) {
            (Some(left), Some(right)) => Some(left.cmp(&right)),
            _ if self.object_type().is_some_and(|class| class.is_heap()) => None,
            _ => order_of(self, other, 3),
        }
    }
}

fn order_of(left: &Value, right: &Value, depth: u32) -> Option<Ordering> {
    if let (Some(left), Some(right)) = (left.exact::<TupleData>(), right.exact::<TupleData>()) {
        order_of_items(left.items(), right.items(), depth)
    } else if let Some(left) = IntView::of_exact(left) {
        Some(left.compare(IntView::of_exact(right)?))
    } else if let (Some(left), Some(right)) = (left.exact::<StrData>(), right.exact::<StrData>()) {
        // UTF-8 sorts as its code points do.
        let left = left.as_bytes();
        let right = right.as_bytes();
        Some(left.first().cmp(&right.first()).then_with(|| left.cmp(right)))
    } else if let (Some(left), Some(right)) = (left.exact::<ListData>(), right.exact::<ListData>())
        && !poll::must_stop()
    {
        order_of_items(&left.items.try_borrow().ok()?, &right.items.try_borrow().ok()?, depth)
    } else {
        left.as_tagged_float()?.partial_cmp(&right.as_tagged_float()?)
    }
}

#[inline(always)]
fn order_of_items(left: &[Value], right: &[Value], depth: u32) -> Option<Ordering> {
    for (left, right) in left.iter().zip(right).filter(|(left, right)| !left.is(right)) {
        let ordering = match (left.as_pooled(), right.as_pooled()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => order_of(left, right, depth.checked_sub(1)?)?,
        };
        if ordering.is_ne() {
            return Some(ordering);
        }
    }
    Some(left.len().cmp(&right.len()))
}

/// Compare two sequences item by item. They are read by index, since an item's `__eq__` may change them.
pub fn compare_sequences(
    left: impl Fn(usize) -> Option<Value>,
    right: impl Fn(usize) -> Option<Value>,
    op: Comparison,
) -> PyResult {
    let mut index = 0;
    loop {
        match (left(index), right(index)) {
            (Some(left), Some(right)) if left.equals(&right)? => index += 1,
            (Some(_), Some(_)) if op.is_equality() => return op.by_equality(|| Ok(false)),
            (Some(left), Some(right)) => return left.compare(&right, op),
            (left, right) => return Ok(op.holds(&left.is_some(), &right.is_some()).into()),
        }
    }
}
