//! Tests and jumps.

use super::arithmetic::exact_float;
use super::common::*;
use crate::types::int::IntData;
use crate::types::list::ListData;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;

#[inline(always)]
fn truth(value: &Value) -> Option<bool> {
    if let Some(truth) = value.as_bool() {
        Some(truth)
    } else if let Some(number) = value.as_pooled() {
        Some(number != 0)
    } else if let Some(list) = value.exact::<ListData>() {
        Some(!list.items.try_borrow().ok()?.is_empty())
    } else if value.exact::<IntData>().is_some() {
        // Zero is in every pool.
        Some(true)
    } else if let Some(text) = value.exact::<StrData>() {
        Some(!text.as_bytes().is_empty())
    } else if let Some(tuple) = value.exact::<TupleData>() {
        Some(!tuple.items().is_empty())
    } else if let Some(ty) = value.object_type() {
        let is_always_true = ty.slot(|slots| slots.truth.is_none() && slots.len.is_none());
        Some(is_always_true || super::tables::len_of(value)? > 0)
    } else {
        value.is_none().then_some(false)
    }
}

/// A comparison of numbers in the value word, or a test of strings whose equality takes no call to see.
#[inline(always)]
fn holds(op: Comparison, left: &Value, right: &Value) -> Option<bool> {
    if left.bits() & right.bits() & 1 != 0 {
        return Some(op.holds(&(left.bits() as i64), &(right.bits() as i64)));
    }
    if op.is_equality()
        && let (Some(left), Some(right)) = (left.exact::<StrData>(), right.exact::<StrData>())
    {
        let a = left.as_bytes();
        let b = right.as_bytes();
        let differs = a.len() != b.len() || a.first() != b.first();
        return (differs || a.len() <= 1 || left.is(right)).then_some(differs == (op == Comparison::Ne));
    }
    Some(op.holds(&exact_float(left)?, &exact_float(right)?))
}

fast! {
    fn jump(m) {
        // SAFETY: its operand is a label.
        unsafe { m.jump(0) }
    }

    fn jump_if<A: Kind, WHEN: bool>(m) {
        // SAFETY: the test is let go of once, after the last look at it.
        unsafe {
            let test = m.source::<A>(0);
            let Some(truth) = truth(test) else { return m.miss(ops::control::jump_if) };
            m.consume::<A>(test.bits());
            m.jump_if(truth == WHEN, 1)
        }
    }

    fn jump_if_or_pop<WHEN: bool>(m) {
        // SAFETY: the test stays on a jump, and is released otherwise.
        unsafe {
            match truth(m.peek(1)) {
                None => m.miss(ops::control::jump_if_or_pop),
                Some(truth) if truth == WHEN => m.jump(0),
                Some(_) => {
                    let test = m.source::<STACK>(0).bits();
                    m.release(test);
                    m.next()
                }
            }
        }
    }

    fn not<A: Kind>(m) {
        // SAFETY: the test is let go of before its place is used again.
        unsafe {
            let test = m.source::<A>(0);
            let Some(truth) = truth(test) else { return m.miss(ops::operators::unary) };
            m.consume::<A>(test.bits());
            m.push(Value::from(!truth).into_bits());
            m.next()
        }
    }

    fn jump_if_is<A: Kind, B: Kind, WHEN: bool>(m) {
        // SAFETY: what is let go of is not freed until the handler ends.
        unsafe {
            let right = m.source::<B>(1);
            let left = m.source::<A>(0);
            if A != STACK && left.is_missing() || B != STACK && right.is_missing() {
                return m.miss(ops::control::jump_if_is);
            }
            m.consume::<A>(left.bits());
            m.consume::<B>(right.bits());
            m.jump_if(left.is(right) == WHEN, 2)
        }
    }

    fn compare<OP: usize, JUMPS: bool, A: Kind, B: Kind>(m) {
        // SAFETY: of the values that it takes, only strings are objects, and those are let go of.
        unsafe {
            let right = m.source::<B>(1);
            let left = m.source::<A>(0);
            let Some(holds) = holds(Comparison::ALL[OP], left, right) else {
                return m.miss(if JUMPS { ops::control::jump_if_compare } else { ops::operators::compare });
            };
            if Comparison::ALL[OP].is_equality() && left.header().is_some() {
                m.consume::<A>(left.bits());
                m.consume::<B>(right.bits());
            }
            if JUMPS {
                return m.jump_if(holds, 2);
            }
            m.push(Value::from(holds).into_bits());
            m.next()
        }
    }
}

/// The handler of a comparison that is pushed, or that jumps when it equals `jumps_when`.
pub(super) fn comparison(instruction: &Instruction, op: Comparison, jumps_when: Option<bool>) -> Handler {
    use Comparison::*;
    // No NaN lies in the value word, so each test has an exact opposite here.
    let op = if jumps_when == Some(false) { [Ge, Gt, Ne, Eq, Le, Lt][op as usize] } else { op };
    macro_rules! by_comparison {
        ($($op:ident)*) => {
            match (op, jumps_when) {$(
                ($op, Some(_)) => specialised!(instruction, [A B] compare::<{ $op as usize }, true, A, B>),
                ($op, None) => specialised!(instruction, [A B] compare::<{ $op as usize }, false, A, B>),
            )*}
        };
    }
    by_comparison!(Lt Le Eq Ne Gt Ge)
}
