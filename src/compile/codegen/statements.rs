//! Statements: the plain ones, imports, branches and loops.

use super::blocks::BlockKind;
use super::*;
use crate::compile::fold::fold;
use crate::syntax::ast::{Alias, Branch, For, ImportFrom, Stmt};

/// A `for` loop whose body is being compiled.
pub(super) struct Loop {
    pub span: Span,
    pub step: Step,
    /// Where the next item is fetched.
    pub next: Label,
}

/// How a loop goes on and ends.
pub(super) enum Step {
    Plain {
        to: Dst,
        body: Label,
    },
    /// It fetches its items at the top, and ends in a handler.
    Async {
        exhausted: Label,
    },
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn statements(&mut self, block: ast::Block<'a>) {
        for stmt in block {
            if self.context.stop.is_wanted() {
                return;
            }
            let Some(budget) = self.budget.checked_sub(1) else {
                return self.context.fail(stmt.span, "too many statically nested blocks");
            };
            self.budget = budget;
            self.statement(stmt);
        }
    }

    fn statement(&mut self, stmt: &Stmt<'a>) {
        let span = stmt.span;
        match stmt.kind {
            StmtKind::Pass => self.mark(span),
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => {}
            StmtKind::Expr(value) if self.mode == Mode::Interactive && self.unit.scope == ScopeId::MODULE => {
                self.push(value);
                self.emit(span, Op::Echo);
            }
            StmtKind::Expr(value) => self.evaluate(value),
            StmtKind::Assign { targets, value } => self.assignment(targets, value),
            StmtKind::AugAssign { target, op, value } => self.augmented_assignment(span, target, op.into(), value),
            StmtKind::AnnAssign { target, annotation, value } => self.annotated_assignment(target, annotation, value),
            StmtKind::Delete(target) => self.delete(target),
            StmtKind::Return(value) => self.return_statement(span, value),
            StmtKind::Break => self.leave_loop(span, true),
            StmtKind::Continue => self.leave_loop(span, false),
            StmtKind::Raise { exception: None, .. } => self.emit(span, Op::RaiseHandled),
            StmtKind::Raise { exception, cause } => {
                exception.into_iter().chain(cause).for_each(|value| self.push(value));
                self.emit(span, Op::Raise { cause: cause.is_some() });
            }
            StmtKind::Assert { .. } if self.context.options.optimize > 0 => {}
            StmtKind::Assert { test, message } => {
                let end = self.label();
                self.jump_if(true, test, end);
                message.into_iter().for_each(|message| self.push(message));
                self.emit(test.span, Op::FailAssertion { message: message.is_some() });
                self.bind(end);
            }
            StmtKind::Import(aliases) => aliases.iter().for_each(|alias| self.import(span, alias)),
            StmtKind::ImportFrom(import) => self.import_from(span, import),
            StmtKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StmtKind::While { branch, otherwise } => self.while_loop(branch, otherwise),
            StmtKind::For(looped) => self.for_loop(looped),
            StmtKind::Try(tried) => self.try_statement(span, tried),
            StmtKind::With { is_async, items, body } => self.with_statement(is_async, items, body),
            StmtKind::Match { subject, cases } => self.match_statement(subject, cases),
            StmtKind::Function(function) => self.function_definition(span, function),
            StmtKind::Class(class) => self.class_definition(span, class),
            StmtKind::TypeAlias(alias) => self.type_alias(span, alias),
        }
    }

    /// Evaluates an expression for its effects.
    pub(super) fn evaluate(&mut self, expr: ExprRef<'a>) {
        if fold(expr, self.context.arena).is_some() {
            return self.mark(expr.span);
        }
        self.push(expr);
        self.emit(expr.span, Op::Pop);
    }

    fn import(&mut self, span: Span, alias: &Alias<'a>) {
        let name = self.name_id(alias.name.name);
        self.push_constant(span, Folded::None);
        self.emit(span, Op::Import { name, level: 0 });
        // That gave the top package, and `import a.b as c` wants the last module.
        for part in alias.name.name.as_str().split('.').skip(1).filter(|_| alias.rename.is_some()) {
            let name = self.name_id_of(part);
            self.emit_all(span, [Op::ImportFrom { name }, Op::Swap { depth: 2 }, Op::Pop]);
        }
        let variable = self.context.imported_name(alias);
        self.store_variable(span, Src::Stack, variable);
    }

    fn import_from(&mut self, span: Span, import: &ImportFrom<'a>) {
        self.context.check_future_is_first(import, span);
        let names = match import.aliases {
            [] => Folded::Tuple(&[Folded::Str(b"*")]),
            aliases => self.tuple_of_names(aliases.iter().map(|alias| alias.name.name)),
        };
        let name = self.name_id_of(import.module.map_or("", Name::as_str));
        self.push_constant(span, names);
        self.emit(span, Op::Import { name, level: import.level });
        for alias in import.aliases {
            let name = self.name_id(alias.name.name);
            self.emit(span, Op::ImportFrom { name });
            self.store_variable(span, Src::Stack, alias.rename.unwrap_or(alias.name).name);
        }
        self.emit(span, if import.aliases.is_empty() { Op::ImportStar } else { Op::Pop });
    }

    fn if_statement(&mut self, branches: &[Branch<'a>], otherwise: ast::Block<'a>) {
        let end = self.label();
        for (index, branch) in branches.iter().enumerate() {
            let next = self.label();
            self.jump_if(false, branch.test, next);
            self.statements(branch.body);
            if index + 1 < branches.len() || !otherwise.is_empty() {
                self.jump(last_span(branch.body), end);
            }
            self.bind(next);
        }
        self.statements(otherwise);
        self.bind(end);
    }

    /// The test is compiled twice, so that each turn takes one jump.
    fn while_loop(&mut self, branch: &Branch<'a>, otherwise: ast::Block<'a>) {
        let (next, exhausted, end) = (self.label(), self.label(), self.label());
        self.jump_if(false, branch.test, exhausted);
        let body = self.unit.asm.label_reached_later(0);
        self.bind(body);
        self.in_block(BlockKind::Loop { next, end, has_iterator: false }, |this| this.statements(branch.body));
        self.bind(next);
        self.jump_if(true, branch.test, body);
        self.bind(exhausted);
        self.statements(otherwise);
        self.bind(end);
    }

    fn for_loop(&mut self, statement: &For<'a>) {
        let end = self.label();
        self.iterator(statement.iterable, statement.is_async);
        let looped = self.start_loop(statement.iterable.span, statement.target, statement.is_async);
        let block = BlockKind::Loop { next: looped.next, end, has_iterator: true };
        self.in_block(block, |this| this.statements(statement.body));
        self.end_loop(looped);
        self.statements(statement.otherwise);
        self.bind(end);
    }

    /// Starts the body of a loop over the iterator on the stack. The instruction that feeds it comes at the bottom.
    pub(super) fn start_loop(&mut self, span: Span, target: ExprRef<'a>, is_async: bool) -> Loop {
        if is_async {
            return self.start_async_loop(span, target);
        }
        let to = if let ExprKind::Name(name) = target.kind { self.destination(name).ok() } else { None };
        let (body, next) = (self.unit.asm.label_reached_later(to.is_none().into()), self.label());
        self.jump(span, next);
        self.bind(body);
        match to {
            Some(to) => self.note_stored(to),
            None => self.assign(target, None),
        }
        Loop { span, step: Step::Plain { to: to.unwrap_or(Dst::Stack), body }, next }
    }

    pub(super) fn end_loop(&mut self, Loop { span, step, next }: Loop) {
        match step {
            Step::Plain { to, body } => {
                self.bind(next);
                self.emit(span, Op::ForIter { to, body });
            }
            Step::Async { exhausted } => {
                self.jump(span, next);
                self.bind(exhausted);
                self.emit(span, Op::EndAsyncFor);
            }
        }
    }
}

/// Where to place the instructions that follow a block.
pub(super) fn last_span(block: ast::Block) -> Span {
    block.last().map_or_else(Span::default, |last| last.span)
}
