//! Arithmetic on ints of up to two digits that are not negative: 64-bit hashes, generators and modular products.
//!
//! An arithmetic handler comes here when an operand or the result does not fit the value word.

use super::arithmetic::general;
use super::common::*;
use crate::bigint::{Wide, div_rem_wide};
use crate::compile::Op;
use crate::types::int::{IntData, IntView};

#[inline(always)]
fn natural(value: &Value) -> Option<Wide> {
    IntView::of_exact(value).filter(|int| !int.negative)?.wide()
}

#[inline(always)]
fn on_naturals(op: BinaryOp, a: Wide, b: Wide) -> Option<Wide> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::FloorDiv if b != 0 => Some(div_rem_wide(a, b).0),
        BinaryOp::Mod if b != 0 => Some(div_rem_wide(a, b).1),
        BinaryOp::RShift if b < 128 => Some(a >> b),
        BinaryOp::LShift if b < a.leading_zeros().into() => Some(a << b),
        _ => None,
    }
}

/// Give up the reference that `word` is, if it is an int's block: then the block goes straight to its free list.
///
/// # Safety
/// The caller owns the reference.
#[inline(always)]
unsafe fn release_int(word: u64) -> bool {
    // SAFETY: the caller owns the reference, and an exact int has nothing in it to drop.
    unsafe {
        let value = std::mem::ManuallyDrop::new(Value::from_bits(word));
        let is_int = value.exact::<IntData>().is_some();
        if is_int {
            Ref::<IntData>::from_value_unchecked(Value::from_bits(word)).drop_exact();
        }
        is_int
    }
}

fast! {
    fn binary<A: Kind, B: Kind, TO: Kind>(m) {
        // SAFETY: both sources are exact ints, which are freed only once the result has been made.
        unsafe {
            let right = m.source::<B>(1);
            let left = m.source::<A>(0);
            let (Op::Binary { op, .. } | Op::InPlace { op, .. }) = *m.op() else { return m.miss(general) };
            let (Some(a), Some(b), true) = (natural(left), natural(right), m.can_store::<TO>(2)) else {
                return m.miss(general);
            };
            let Some(result) = on_naturals(op, a, b).and_then(Int::without_refill).map(Value::into_bits) else {
                return m.miss(general);
            };
            for (kind, source) in [(A, left), (B, right)] {
                if kind == STACK {
                    release_int(source.bits());
                }
            }
            if TO == STACK {
                m.push(result);
            } else if let old = m.place::<TO>(2).cast::<u64>().replace(result)
                && !release_int(old)
            {
                m.release(old);
            }
            m.next()
        }
    }
}
