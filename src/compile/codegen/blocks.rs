//! `try` and `with`, and the ways out of them: `return`, `break` and `continue`.
//!
//! Entering a `try` runs no instruction; a table says where exceptions go. A jump out of a block has that block's
//! clean-up compiled in front of it, so a `finally` body appears once for each way out.

use super::statements::last_span;
use super::*;
use crate::compile::assembler::Protection;
use crate::syntax::ast::{Handler, Try, WithItem};

/// A construct that needs something done when control leaves it.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    kind: BlockKind<'a>,
    /// The protection in force outside it.
    outer: Protection,
}

#[derive(Clone, Copy)]
pub(super) enum BlockKind<'a> {
    Loop {
        next: Label,
        end: Label,
        has_iterator: bool,
    },
    /// The body of a `try`, with the `finally` body that guards it, which may be empty.
    Try(ast::Block<'a>),
    /// Code that runs while an exception is being handled.
    Handling,
    /// The body of an `except ... as name`.
    Named(Name<'a>),
    /// The body of a `with`, whose `__exit__` is on the stack.
    With {
        span: Span,
        is_async: bool,
    },
    /// The body of an `except*`, which nothing may jump out of.
    Group,
    /// A `finally` body that runs while a value waits on the stack to be returned.
    Returning,
}

impl<'a> Generator<'_, 'a> {
    fn enter(&mut self, kind: BlockKind<'a>) {
        self.unit.blocks.push(Block { kind, outer: self.unit.asm.protection() });
    }

    /// Ends the innermost block, and emits nothing.
    pub(super) fn close(&mut self) -> Block<'a> {
        let block = self.unit.blocks.pop().expect("a block was entered");
        self.unit.asm.set_protection(block.outer);
        block
    }

    pub(super) fn in_block(&mut self, kind: BlockKind<'a>, body: impl FnOnce(&mut Self)) {
        self.enter(kind);
        body(self);
        self.close();
    }

    /// Ends the innermost block and emits its clean-up, under the top of the stack if that is to be `kept`.
    fn leave(&mut self, span: Span, kept: bool) -> Block<'a> {
        let block = self.close();
        self.budget = self.budget.saturating_sub(1);
        if kept
            && matches!(
                block.kind,
                BlockKind::Loop { has_iterator: true, .. } | BlockKind::With { .. } | BlockKind::Returning
            )
        {
            self.emit(span, Op::Swap { depth: 2 });
        }
        match block.kind {
            BlockKind::Loop { has_iterator: false, .. } => {}
            BlockKind::Loop { .. } | BlockKind::Returning => self.emit(span, Op::Pop),
            BlockKind::Try(finally) if kept => self.in_block(BlockKind::Returning, |this| this.statements(finally)),
            BlockKind::Try(finally) => self.statements(finally),
            BlockKind::Handling => self.emit(span, Op::LeaveHandler),
            BlockKind::Named(name) => self.unbind(span, name),
            BlockKind::With { span, is_async } => {
                self.exit_with(span, is_async, false);
                self.emit(span, Op::Pop);
            }
            BlockKind::Group => {
                self.context.fail(span, "'break', 'continue' and 'return' cannot appear in an except* block");
            }
        }
        block
    }

    /// Leaves all but `remaining` blocks and emits `exit`. The code after it is inside them again.
    fn exit_through(&mut self, span: Span, remaining: usize, kept: bool, exit: Op) {
        let (protection, depth) = (self.unit.asm.protection(), self.unit.asm.flow.depth);
        let left: Vec<_> = (remaining..self.unit.blocks.len()).map(|_| self.leave(span, kept)).collect();
        self.emit(span, exit);
        if !left.is_empty() {
            self.unit.blocks.extend(left.into_iter().rev());
            self.unit.asm.set_protection(protection);
        }
        self.unit.asm.flow.depth = depth - i64::from(kept);
    }

    pub(super) fn return_statement(&mut self, span: Span, value: Option<ExprRef<'a>>) {
        if self.scope().kind != ScopeKind::Function {
            self.context.fail(span, "'return' outside function");
        } else if value.is_some() && self.scope().is_async && self.scope().is_generator {
            self.context.fail(span, "'return' with value in async generator");
        }
        let has_finally = self.unit.blocks.iter().any(|block| matches!(block.kind, BlockKind::Try([_, ..])));
        let value = match value {
            // A `finally` body could assign even to a settled local.
            Some(value) if has_finally => {
                self.push(value);
                Src::Stack
            }
            Some(value) if !self.unit.blocks.is_empty() => self.lasting_operand(value),
            _ => self.operand_or_none(value),
        };
        self.mark(span);
        self.exit_through(span, 0, value == Src::Stack, Op::Return { value });
    }

    /// Returns from outside any block.
    pub(super) fn return_value(&mut self, value: ExprRef<'a>) {
        let source = self.operand(value);
        self.mark(value.span);
        self.emit(value.span, Op::Return { value: source });
    }

    pub(super) fn return_none(&mut self, span: Span) {
        let value = self.constant_source(Folded::None);
        self.emit(span, Op::Return { value });
    }

    pub(super) fn leave_loop(&mut self, span: Span, is_break: bool) {
        self.mark(span);
        let innermost = self.unit.blocks.iter().enumerate().rev().find_map(|(index, block)| match block.kind {
            BlockKind::Loop { end, has_iterator, .. } if is_break => Some((index + usize::from(!has_iterator), end)),
            BlockKind::Loop { next, .. } => Some((index + 1, next)),
            // Leaving it is the error, whether or not there is a loop around it.
            BlockKind::Group => Some((index, Label(0))),
            _ => None,
        });
        match innermost {
            Some((remaining, target)) => self.exit_through(span, remaining, false, Op::Jump { target }),
            None if is_break => self.context.fail(span, "'break' outside loop"),
            None => self.context.fail(span, "'continue' not properly in loop"),
        }
    }

    /// Enters a block whose exceptions go to the label that this returns.
    pub(super) fn enter_protected(&mut self, kind: BlockKind<'a>, dropped: i64) -> Label {
        self.enter(kind);
        self.unit.asm.catch(dropped)
    }

    /// Starts the code that `handler` leads to.
    fn enter_handler(&mut self, handler: Label) {
        self.bind(handler);
        self.enter_handling();
    }

    /// Starts code that runs while one more exception is being handled.
    pub(super) fn enter_handling(&mut self) {
        self.enter(BlockKind::Handling);
        let outer = self.unit.asm.protection();
        self.unit.asm.set_protection(Protection { handling: outer.handling + 1, ..outer });
    }

    pub(super) fn try_statement(&mut self, span: Span, tried: &Try<'a>) {
        self.mark(span);
        if tried.finally.is_empty() {
            return self.try_except(span, tried);
        }
        let (handler, end) = (self.enter_protected(BlockKind::Try(tried.finally), 0), self.label());
        match tried.handlers {
            [] => self.statements(tried.body),
            _ => self.try_except(span, tried),
        }
        self.leave(span, false);
        self.jump(last_span(tried.finally), end);
        self.enter_handler(handler);
        self.statements(tried.finally);
        self.emit(last_span(tried.finally), Op::Propagate);
        self.close();
        self.bind(end);
    }

    fn try_except(&mut self, span: Span, tried: &Try<'a>) {
        let (first_handler, end) = (self.enter_protected(BlockKind::Try(&[]), 0), self.label());
        self.statements(tried.body);
        self.close();
        self.statements(tried.otherwise);
        self.jump(last_span(tried.body), end);
        self.enter_handler(first_handler);
        match tried.handlers {
            [Handler { is_star: true, .. }, ..] => self.group_handlers(span, tried.handlers),
            handlers => self.handlers(span, handlers, end),
        }
        self.close();
        self.bind(end);
    }

    fn handlers(&mut self, span: Span, handlers: &[Handler<'a>], end: Label) {
        let outside = self.unit.blocks.len() - 1;
        for (index, handler) in handlers.iter().enumerate() {
            let next = self.label();
            if handler.class.is_none() {
                self.mark(handler.span);
            }
            if let Some(class) = handler.class {
                self.push(class);
                self.emit(class.span, Op::JumpUnlessCaught { target: next });
            } else if index + 1 < handlers.len() {
                self.context.fail(handler.span, "default 'except:' must be last");
            }
            let cleanup = handler.name.map(|name| {
                self.emit(handler.span, Op::LoadHandled);
                self.store_variable(name.span, Src::Stack, name.name);
                (name.name, self.enter_protected(BlockKind::Named(name.name), 0))
            });
            self.statements(handler.body);
            self.exit_through(last_span(handler.body), outside, false, Op::Jump { target: end });
            if let Some((name, cleanup)) = cleanup {
                self.close();
                self.bind(cleanup);
                self.unbind(handler.span, name);
                self.emit(handler.span, Op::Propagate);
            }
            self.bind(next);
        }
        self.emit(handlers.last().map_or(span, |last| last.span), Op::Propagate);
    }

    /// Takes the value from a variable that may have none.
    pub(super) fn unbind(&mut self, span: Span, name: Name<'a>) {
        if let Ok(Dst::Local(slot)) = self.destination(name) {
            return self.emit(span, Op::Clear { slot });
        }
        let none = self.constant_source(Folded::None);
        self.store_variable(span, none, name);
        self.delete_variable(span, name);
    }

    fn exit_with(&mut self, span: Span, is_async: bool, failed: bool) {
        self.emit(span, Op::ExitWith { failed });
        if is_async {
            self.await_top(span, Awaited::Exit);
        }
    }

    pub(super) fn with_statement(&mut self, is_async: bool, items: &[WithItem<'a>], body: ast::Block<'a>) {
        let mut handlers = Vec::with_capacity(items.len());
        for item in items {
            let span = item.manager.span;
            self.push(item.manager);
            self.emit(span, if is_async { Op::EnterAsyncWith } else { Op::EnterWith });
            if is_async {
                self.await_top(span, Awaited::Enter);
            }
            handlers.push((span, self.enter_protected(BlockKind::With { span, is_async }, 1)));
            match item.target {
                Some(target) => self.assign(target, None),
                None => self.emit(span, Op::Pop),
            }
        }
        self.statements(body);
        for (span, handler) in handlers.into_iter().rev() {
            let (suppressed, end) = (self.label(), self.label());
            self.leave(span, false);
            self.jump(span, end);
            self.bind(handler);
            self.exit_with(span, is_async, true);
            self.emit_all(span, [Op::JumpIf { when: true, test: Src::Stack, target: suppressed }, Op::Propagate]);
            self.bind(suppressed);
            self.emit(span, Op::LeaveHandler);
            self.bind(end);
        }
    }
}
