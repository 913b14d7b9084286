//! Operators and subscripts.

use std::ptr::NonNull;

use super::common::*;
use crate::types::class::dunder::operator_names;
use crate::types::dict::DictData;
use crate::types::function::FunctionData;
use crate::types::int;
use crate::types::object::Instance;
use crate::types::set::SetData;
use crate::types::str::StrData;
use crate::vm::dispatch::prepare_call;
use crate::vm::fast::calls::AFTER_OPERATOR;

/// Apply `op` inside `left`'s own block, if nothing else refers to it.
#[inline(always)]
pub(crate) fn reuse(op: BinaryOp, left: &mut Value, right: &Value) -> Option<PyResult<()>> {
    left.header().filter(|header| header.is_unique())?;
    if op == BinaryOp::Add
        && let Some(right) = right.exact::<StrData>()
    {
        return left.exact_mut::<StrData>().map(|left| left.append(right));
    }
    int::binary_in_place(op, left, right).then_some(Ok(()))
}

/// Where the Python function is that has the first say on this operation, if it is the left operand's
/// forward method. That can be called without leaving the dispatch loop.
fn python_method(op: crate::compile::Op, left: &Value, right: &Value) -> Option<NonNull<Value>> {
    let (Binary { op: operator, .. } | InPlace { op: operator, .. }) = op else { return None };
    let class = left.object_type()?;
    let [forward, _, in_place] = operator_names(operator);
    let is_first = class.has_python_operator(operator) && (right.ty().is(class) || !right.ty().is_heap());
    let is_function = || class.lookup(forward).is_some_and(|method| method.exact::<FunctionData>().is_some());
    (is_first && is_function() && (matches!(op, Binary { .. }) || class.locate(in_place).is_none()))
        .then(|| class.locate(forward))?
}

#[inline(always)]
fn operate(cx: &mut Context, op: BinaryOp, by_type: fn(&Value, BinaryOp, &Value) -> PyResult) -> PyResult<()> {
    if let Some(outcome) = cx.update_in_place(|left, right| reuse(op, left, right)) {
        return outcome;
    }
    let [mut left, right] = cx.sources()?;
    if left.object_type().is_some_and(|class| class.has_python_operator(op))
        && python_method(*cx.instruction.op(), &left, &right).is_some()
        && let Some(Ok(method)) = left.ty().lookup(&operator_names(op)[0]).map(Value::downcast)
    {
        let called = prepare_call(&method, Some(&left), Args::new(std::slice::from_ref(&right)))?;
        cx.push(left)?;
        cx.push(right)?;
        return cx.enter(called, Some(&AFTER_OPERATOR));
    }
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

    /// The rest of an operator whose method has answered; its operands lie under the answer.
    fn take_answer(cx, op @ (Binary { op: operator, .. } | InPlace { op: operator, .. })) {
        let answer = cx.pop();
        let right = cx.pop();
        let left = cx.pop();
        match answer.is_not_implemented() {
            true => cx.store(2, left.binary_declined(operator, &right, matches!(op, InPlace { .. }))?),
            false => cx.store(2, answer),
        }
    }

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
        let is_in = container.exact::<SetData>().map_or_else(|| container.contains(&item), |set| set.contains(&item))?;
        cx.push(is_in == when)
    }

    fn get_item(cx) {
        let [container, index] = cx.sources()?;
        let item = if let Some(dict) = container.exact::<DictData>() {
            dict.get(&index)?.ok_or_else(|| Error::key(&index))?
        } else if let Some(text) = container.exact::<StrData>() {
            text.get_item(&index)?
        } else if container.cast::<Instance>().is_some()
            && let Some(Ok(method)) = container.ty().lookup(name!("__getitem__")).map(Value::downcast::<FunctionData>)
        {
            let args = Args::new(std::slice::from_ref(&index));
            if cx.stores_on_stack(2) {
                return cx.call(&method, Some(&container), args);
            }
            crate::vm::call_function(&method, Some(&container), args)?
        } else {
            container.get_item(&index)?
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
