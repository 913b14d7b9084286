//! `bool`, whose two values lie in the value word.

use super::int::{self, INT, IntData, IntView};
use crate::prelude::*;

py_type! {
    /// The truth values `False` and `True`, which are also the ints 0 and 1. bool(x) is the truth of x.
    pub static BOOL: IntData = "bool" {
        base: INT,
        methods: [METHODS],
        slots: {
            repr: |truth: bool| Ok(Str::from(if truth { "True" } else { "False" })),
            invert: invert,
            binary[And]: |left, right| logical(BinaryOp::And, left, right, |a, b| a & b),
            binary[Or]: |left, right| logical(BinaryOp::Or, left, right, |a, b| a | b),
            binary[Xor]: |left, right| logical(BinaryOp::Xor, left, right, |a, b| a ^ b),
        },
    }
}

/// Two bools give a bool, and anything else is left to int.
#[inline(always)]
fn logical(op: BinaryOp, left: &Value, right: &Value, combine: fn(bool, bool) -> bool) -> PyResult {
    match (left.as_bool(), right.as_bool()) {
        (Some(left), Some(right)) => Ok(combine(left, right).into()),
        _ => int::slot(op, left, right),
    }
}

fn invert(this: IntView) -> PyResult {
    let message = "Bitwise inversion '~' on bool is deprecated and will be removed in Python 3.16. This returns the \
                   bitwise inversion of the underlying int object and is usually not what you expect from negating \
                   a bool. Use the 'not' operator for boolean negation or ~int(x) if you really want the bitwise \
                   inversion of the underlying int.";
    crate::upcalls::warn(&exc::DEPRECATION_WARNING, message)?;
    int::invert(this)
}

methods! { static METHODS;
    /// The truth of a value.
    fn __new__(_class: &Type, x: bool = false, /) -> bool { Ok(x) }
}
