//! Operators and subscripts.

use super::common::*;
use crate::types::dict::DictData;
use crate::types::int;
use crate::types::str::StrData;

/// Apply `op` inside `left`'s own block, if nothing else refers to it.
#[inline(always)]
fn reuse(op: BinaryOp, left: &mut Value, right: &Value) -> Option<PyResult<()>> {
    left.header().filter(|header| header.is_unique())?;
    if op == BinaryOp::Add
        && let Some(right) = right.exact::<StrData>()
    {
        return left.exact_mut::<StrData>().map(|left| left.append(right));
    }
    int::binary_in_place(op, left, right).then_some(Ok(()))
}

#[inline(always)]
fn operate(cx: &mut Context, op: BinaryOp, by_type: fn(&Value, BinaryOp, &Value) -> PyResult) -> PyResult<()> {
    if let Some(outcome) = cx.update_in_place(|left, right| reuse(op, left, right)) {
        return outcome;
    }
    let [mut left, right] = cx.sources()?;
    let result = match reuse(op, &mut left, &right) {
        Some(outcome) => outcome.map(|()| left)?,
        None => int::binary(op, &left, &right).unwrap_or_else(|| by_type(&left, op, &right))?,
    };
    cx.store(2, result)
}

general! {
    fn unary(cx, Unary { op, .. }) {
        let [operand] = cx.sources()?;
        cx.push(operand.unary(op)?)
    }

    fn binary(cx, Binary { op, .. }) { operate(cx, op, Value::binary) }

    fn in_place(cx, InPlace { op, .. }) { operate(cx, op, Value::in_place) }

    fn compare(cx, Compare { op, .. }) {
        let [left, right] = cx.sources()?;
        match left.quick_order(&right) {
            Some(ordering) => cx.push(op.accepts(ordering)),
            None => cx.push(left.compare(&right, op)?),
        }
    }

    fn is(cx, Is { when, .. }) {
        let [left, right] = cx.sources()?;
        cx.push(left.is(&right) == when)
    }

    fn contains(cx, In { when, .. }) {
        let [item, container] = cx.sources()?;
        cx.push(container.contains(&item)? == when)
    }

    fn get_item(cx) {
        let [container, index] = cx.sources()?;
        let item = match container.exact::<DictData>() {
            Some(dict) => dict.get(&index)?.ok_or_else(|| Error::key(&index))?,
            None => container.get_item(&index)?,
        };
        cx.store(2, item)
    }

    fn set_item(cx) {
        let [value, container, index] = cx.sources()?;
        container.set_item(&index, value)
    }

    fn delete_item(cx) {
        let [container, index] = cx.sources()?;
        container.del_item(&index)
    }
}
