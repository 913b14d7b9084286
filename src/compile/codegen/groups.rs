//! The clauses of `except*`.
//!
//! Every clause is tried in turn. Meanwhile the stack holds a list of what the clauses have raised, and above it the
//! part of the exception that none has taken yet.

use super::blocks::BlockKind;
use super::*;

impl<'a> Generator<'_, 'a> {
    /// Compiles the whole of a handler, and leaves it.
    pub(super) fn group_handlers(&mut self, span: Span, handlers: &[ast::Handler<'a>]) {
        self.emit_all(handlers.first().map_or(span, |first| first.span), [Op::BuildList { len: 0 }, Op::LoadHandled]);
        handlers.iter().for_each(|handler| self.group_handler(handler));
        self.emit_all(span, [Op::ListAppend { value: Src::Stack, depth: 1 }, Op::RaiseLeftovers, Op::LeaveHandler]);
    }

    fn group_handler(&mut self, handler: &ast::Handler<'a>) {
        let (span, done, unmatched) = (handler.span, self.label(), self.label());
        self.push_or_none(span, handler.class);
        let whole = Span::new(span.start, handler.body.last().map_or(0, ast::Stmt::end).max(span.end));
        self.emit(whole, Op::SplitGroup { unmatched });
        self.enter_handling();
        if let Some(name) = handler.name {
            self.emit(span, Op::LoadHandled);
            self.store_variable(name.span, Src::Stack, name.name);
        }
        let failed = self.enter_protected(BlockKind::Group, 0);
        self.statements(handler.body);
        self.close();
        self.jump(span, done);
        self.bind(failed);
        self.emit_all(span, [Op::LoadHandled, Op::ListAppend { value: Src::Stack, depth: 2 }, Op::LeaveHandler]);
        self.bind(done);
        handler.name.into_iter().for_each(|name| self.unbind(span, name.name));
        self.emit(span, Op::LeaveHandler);
        self.close();
        self.bind(unmatched);
    }
}
