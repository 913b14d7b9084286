//! Jumps, loops, returns and yields.

use super::common::*;
use crate::compile::{Label, code_flag};
use crate::types::adapters::next_pair;
use crate::types::iterator::IndexIteratorData;
use crate::types::str::{STR_ITERATOR, StrData, step_in_text};
use crate::vm::fast::{iterators, loops};
use crate::vm::generator::{COROUTINE, GeneratorData, Resumed, awaitable};

#[inline(always)]
fn step(cx: &mut Context, body: Label) -> PyResult<()> {
    let Some(item) = cx.peek(1).next_item()? else {
        cx.discard(1);
        return Ok(());
    };
    cx.store(0, item)?;
    cx.jump_if(true, body)
}

#[inline(always)]
fn is_over_wide_text(iterator: &Value) -> bool {
    let is_wide = |text: &Value| text.cast::<StrData>().is_some_and(|text| !text.is_ascii());
    iterator.ty().is(&STR_ITERATOR) && iterator.cast::<IndexIteratorData>().is_some_and(|it| it.sequence.lend(is_wide))
}

/// What `GetIter` makes of a coroutine, which only a `yield from` in a generator-based one may take.
#[cold]
fn iterator_for_coroutine(frame: &Frame, coroutine: Value) -> PyResult {
    let code = frame.routine().compiled();
    match code.ops.get(frame.op_index() as usize + 2) {
        Some(YieldFrom) if code.has(code_flag::ITERABLE_COROUTINE) => Ok(coroutine),
        Some(YieldFrom) => raise!(TYPE_ERROR, "cannot 'yield from' a coroutine object in a non-coroutine generator"),
        _ => coroutine.get_iter(),
    }
}

general! {
    fn jump(cx, Jump { target }) { cx.jump_if(true, target) }

    fn jump_if(cx, JumpIf { when, target, .. }) {
        let [test] = cx.sources()?;
        cx.jump_if(test.is_true()? == when, target)
    }

    fn jump_if_or_pop(cx, JumpIfOrPop { when, target }) {
        let jumps = cx.peek(1).is_true()? == when;
        cx.discard(usize::from(!jumps));
        cx.jump_if(jumps, target)
    }

    fn jump_if_compare(cx, JumpIfCompare { op, when, target, .. }) {
        let [left, right] = cx.sources()?;
        cx.jump_if(left.satisfies(op, &right)? == when, target)
    }

    fn jump_if_is(cx, JumpIfIs { when, target, .. }) {
        let [left, right] = cx.sources()?;
        cx.jump_if(left.is(&right) == when, target)
    }

    fn jump_if_in(cx, JumpIfIn { when, target, .. }) {
        let [item, container] = cx.sources()?;
        cx.jump_if(container.contains(&item)? == when, target)
    }

    fn get_iter(cx) {
        let [iterable] = cx.sources()?;
        let is_coroutine = iterable.ty().is(&COROUTINE);
        cx.push(if is_coroutine { iterator_for_coroutine(cx.frame, iterable)? } else { iterable.get_iter()? })
    }

    fn for_iter(cx, ForIter { body, .. }) {
        let is_wide = is_over_wide_text(cx.peek(1));
        cx.specialise(if is_wide { for_wide_text } else { loops::handler_for(cx.instruction, cx.peek(1)) });
        let is_generator = cx.peek(1).exact::<GeneratorData>().is_some();
        if is_generator && cx.resume_generator(Value::NONE, loops::after_generator(cx.instruction))? {
            return Ok(());
        }
        // `for a, b in ...` needs no tuple from an iterator that has the two in hand.
        if iterators::unpacks_pair(cx.instruction)
            && let Some(pair) = next_pair(cx.peek(1))
        {
            let Some((first, second)) = pair? else {
                cx.discard(1);
                return Ok(());
            };
            cx.push(second)?;
            cx.push(first)?;
            return cx.jump_if(true, Label(body.0 + 1));
        }
        step(cx, body)
    }

    /// A `ForIter` that keeps meeting one type of iterator, which has no fast handler.
    fn for_any(cx, ForIter { body, .. }) {
        if cx.peek(1).ty().as_value().bits() as usize != cx.instruction.operands[iterators::LAST_TYPE].get() {
            cx.specialise(for_iter);
        }
        step(cx, body)
    }

    /// A `ForIter` that has reached text which is not ASCII.
    fn for_wide_text(cx, ForIter { body, .. }) {
        let iterator = cx.peek(1).cast::<IndexIteratorData>().filter(|iterator| iterator.ty().is(&STR_ITERATOR));
        if let Some(character) = iterator.and_then(step_in_text) {
            cx.store(0, character.into())?;
            return cx.jump_if(true, body);
        }
        cx.specialise(for_iter);
        step(cx, body)
    }

    /// The rest of a `ForIter` whose generator has yielded the value on top.
    fn take_yielded(cx, ForIter { body, .. }) {
        let item = cx.pop();
        cx.store(0, item)?;
        cx.jump_if(true, body)
    }

    /// The rest of one whose generator has returned.
    fn end_loop(cx) {
        cx.discard(2);
        Ok(())
    }

    fn return_value(cx) {
        let [value] = cx.sources()?;
        // SAFETY: nothing follows.
        #[allow(unsafe_code)]
        unsafe { cx.finish(value) }
    }

    fn yield_value(cx) {
        let [value] = cx.sources()?;
        if cx.offer(&value) {
            return cx.push(Value::NONE);
        }
        cx.suspend(value, false)
    }

    fn yield_from(cx) {
        let sent = cx.pop();
        let iterator = cx.peek(1);
        let outcome = if iterator.cast::<GeneratorData>().is_none() {
            awaitable::send(iterator, sent)?
        } else if cx.resume_generator(sent, &loops::AFTER_DELEGATE)? {
            return Ok(());
        } else {
            Resumed::Returned(Value::NONE)
        };
        match outcome {
            Resumed::Yielded(item) => cx.suspend(item, true),
            Resumed::Returned(result) => {
                cx.discard(1);
                cx.push(result)
            }
        }
    }

    /// The rest of a `YieldFrom` whose generator has yielded the value on top.
    fn pass_on_yielded(cx) {
        let item = cx.pop();
        cx.suspend(item, true)
    }

    /// The rest of one whose generator has returned the value on top.
    fn end_delegation(cx) {
        cx.top_mut(2).swap(0, 1);
        cx.discard(1);
        Ok(())
    }
}
