//! `await` and `async for`, which are both made of what `yield from` is.

use super::statements::{Loop, Step};
use super::*;

impl<'a> Generator<'_, 'a> {
    /// Replaces the iterator or coroutine on the stack with its result.
    pub(super) fn delegate(&mut self, span: Span) {
        self.push_constant(span, Folded::None);
        self.emit(span, Op::YieldFrom);
    }

    pub(super) fn await_top(&mut self, span: Span, origin: Awaited) {
        self.emit(span, Op::GetAwaitable { origin });
        self.delegate(span);
    }

    pub(super) fn start_async_loop(&mut self, span: Span, target: ExprRef<'a>) -> Loop {
        let next = self.unit.asm.label_reached_later(0);
        self.bind(next);
        let outer = self.unit.asm.protection();
        let exhausted = self.unit.asm.catch(0);
        self.emit(span, Op::GetAsyncNext);
        self.delegate(span);
        self.unit.asm.set_protection(outer);
        self.assign(target, None);
        Loop { span, step: Step::Async { exhausted }, next }
    }
}
