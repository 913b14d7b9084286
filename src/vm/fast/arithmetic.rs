//! Arithmetic on ints and floats that lie in the value word.

use super::common::*;
use crate::compile::Op;

/// `op` on two ints of the pool, if the result is one too. An int `n` is the word `2n + 1`.
#[inline(always)]
pub(crate) fn on_ints(op: BinaryOp, left: i64, right: i64) -> Option<u64> {
    let a = left >> 1;
    let b = right >> 1;
    let is_power_of_two = b > 0 && b & (b - 1) == 0;
    Some(match op {
        BinaryOp::Add => left.checked_add(right - 1)?,
        BinaryOp::Sub => left.checked_sub(right - 1)?,
        BinaryOp::Mul => a.checked_mul(right - 1)? + 1,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right | 1,
        BinaryOp::FloorDiv if is_power_of_two => left >> b.trailing_zeros() | 1,
        BinaryOp::FloorDiv if b > 0 => a.div_euclid(b) << 1 | 1,
        BinaryOp::Mod if is_power_of_two => left & (right - 2),
        BinaryOp::Mod if b > 0 => a.rem_euclid(b) << 1 | 1,
        BinaryOp::RShift if b >= 0 => left >> b.min(63) | 1,
        BinaryOp::LShift if (0..63).contains(&b) && (left - 1) << b >> b == left - 1 => (left - 1) << b | 1,
        BinaryOp::Pow if b == 2 => a.checked_mul(left - 1)? + 1,
        _ => return None,
    } as u64)
}

/// A float of the value word, or an int that converts to one exactly.
#[inline(always)]
pub(super) fn exact_float(value: &Value) -> Option<f64> {
    value
        .as_tagged_float()
        .or_else(|| value.as_pooled().filter(|number| number.unsigned_abs() <= 1 << 53).map(|number| number as f64))
}

#[inline(always)]
fn on_floats(op: BinaryOp, left: &Value, right: &Value) -> Option<u64> {
    let (a, b) = match (left.as_tagged_float(), right.as_tagged_float()) {
        (Some(a), Some(b)) => (a, b),
        _ => (exact_float(left)?, exact_float(right)?),
    };
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::TrueDiv if b != 0.0 => a / b,
        _ => return None,
    };
    Value::tagged_float(result).map(Value::into_bits)
}

fast! {
    fn binary<OP: usize, A: Kind, B: Kind, TO: Kind>(m) {
        // SAFETY: numbers in the word own nothing, so the sources need no release.
        unsafe {
            let op = BinaryOp::ALL[OP];
            let right = m.source::<B>(1);
            let left = m.source::<A>(0);
            let result = if op != BinaryOp::TrueDiv && left.bits() & right.bits() & 1 != 0 {
                on_ints(op, left.bits() as i64, right.bits() as i64)
            } else {
                on_floats(op, left, right)
            };
            let Some(result) = result.filter(|_| m.can_store::<TO>(2)) else {
                return m.miss(super::wide::binary::<A, B, TO>);
            };
            m.store::<TO>(2, result);
            m.next()
        }
    }

    fn general(m) {
        // SAFETY: it only passes the instruction on.
        unsafe {
            let is_in_place = matches!(m.op(), Op::InPlace { .. });
            m.miss(if is_in_place { ops::operators::in_place } else { ops::operators::binary })
        }
    }

    fn negate<A: Kind>(m) {
        // SAFETY: numbers in the word own nothing, so the sources need no release.
        unsafe {
            let operand = m.source::<A>(0);
            let result = match operand.as_tagged_float() {
                Some(number) => Value::tagged_float(-number).map(Value::into_bits),
                None => operand.as_pooled().and_then(|_| on_ints(BinaryOp::Sub, 1, operand.bits() as i64)),
            };
            let Some(result) = result else { return m.miss(ops::operators::unary) };
            m.push(result);
            m.next()
        }
    }
}

pub(super) fn handler_for(instruction: &Instruction, op: BinaryOp) -> Option<Handler> {
    macro_rules! by_operator {
        ($($op:ident)*) => {
            match op {
                $(BinaryOp::$op => {
                    Some(specialised!(instruction, [A B TO] binary::<{ BinaryOp::$op as usize }, A, B, TO>))
                })*
                _ => None,
            }
        };
    }
    by_operator!(Add Sub Mul TrueDiv FloorDiv Mod Pow And Or Xor LShift RShift)
}
