//! What `await` and `async for` need before `YieldFrom` can take over.

use super::common::*;
use crate::types::exception::being_handled;
use crate::vm::generator::awaitable;
use crate::vm::unwind;

general! {
    fn get_awaitable(cx, GetAwaitable { origin }) {
        let awaited = cx.pop();
        cx.push(awaitable::driver(awaited, origin)?)
    }

    fn get_async_iter(cx) {
        let iterable = cx.pop();
        let Some(iterator) = iterable.call_special(name!("__aiter__"), &[])? else {
            raise!(TYPE_ERROR, "'async for' requires an object with __aiter__ method, got {}", iterable.type_name())
        };
        if iterator.ty().lookup(name!("__anext__")).is_none() {
            let kind = iterator.type_name();
            raise!(TYPE_ERROR, "'async for' received an object from __aiter__ that does not implement __anext__: {kind}");
        }
        cx.push(iterator)
    }

    fn get_async_next(cx) { cx.push(awaitable::next_of(cx.peek(1))?) }

    fn end_async_for(cx) {
        if let Some(other) = being_handled().filter(|caught| !caught.as_value().is_a(&exc::STOP_ASYNC_ITERATION)) {
            return Err(unwind::again(Error(other)));
        }
        cx.frame.stop_handling(cx.frame.handling().saturating_sub(1));
        cx.discard(1);
        Ok(())
    }
}
