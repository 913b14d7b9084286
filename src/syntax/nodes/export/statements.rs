//! Statements, the parts of definitions, and patterns.

use super::*;

impl<'a> Exporter<'a> {
    /// From `start` to the end of a block's last statement, and of a semicolon after that.
    fn through(&self, start: u32, last: Option<&Stmt>) -> Span {
        let end = last.map_or(start, Stmt::end);
        let rest = self.source[end as usize..].trim_start_matches([' ', '\t']).strip_prefix(';');
        Span::new(start, rest.map_or(end, |rest| (self.source.len() - rest.len()) as u32))
    }

    pub(super) fn statement(&self, stmt: &Stmt<'a>) -> Item<'a> {
        let span = if stmt.is_compound() { self.through(stmt.span.start, Some(stmt)) } else { stmt.span };
        let store = |target| self.expr(target, Kind::Store);
        let names = |names: &[Identifier<'a>]| self.list(names, |identifier| name(identifier.name));
        match stmt.kind {
            StmtKind::Expr(value) => self.node(Kind::Expr, span, [self.load(value)]),
            StmtKind::Assign { targets, value } => self.node(
                Kind::Assign,
                span,
                [self.exprs(targets, Kind::Store), self.load(value), self.type_comment(span.end, "")],
            ),
            StmtKind::AugAssign { target, op, value } => {
                self.node(Kind::AugAssign, span, [store(target), operator(&BINARY, op), self.load(value)])
            }
            StmtKind::AnnAssign { target, annotation, value } => {
                let is_simple = Item::Int((matches!(target.kind, ExprKind::Name(_)) && !target.parenthesized).into());
                self.node(
                    Kind::AnnAssign,
                    span,
                    [store(target), self.load(annotation), self.optional(value), is_simple],
                )
            }
            StmtKind::Delete(&Expr { kind: ExprKind::Tuple(targets), parenthesized: false, .. }) => {
                self.node(Kind::Delete, span, [self.exprs(targets, Kind::Del)])
            }
            StmtKind::Delete(target) => self.node(Kind::Delete, span, [self.exprs(&[target], Kind::Del)]),
            StmtKind::Pass => self.node(Kind::Pass, span, []),
            StmtKind::Break => self.node(Kind::Break, span, []),
            StmtKind::Continue => self.node(Kind::Continue, span, []),
            StmtKind::Return(value) => self.node(Kind::Return, span, [self.optional(value)]),
            StmtKind::Raise { exception, cause } => {
                self.node(Kind::Raise, span, [self.optional(exception), self.optional(cause)])
            }
            StmtKind::Assert { test, message } => {
                self.node(Kind::Assert, span, [self.load(test), self.optional(message)])
            }
            StmtKind::Global(declared) => self.node(Kind::Global, span, [names(declared)]),
            StmtKind::Nonlocal(declared) => self.node(Kind::Nonlocal, span, [names(declared)]),
            StmtKind::Import(aliases) => self.node(Kind::Import, span, [self.aliases(span, aliases)]),
            StmtKind::ImportFrom(&ImportFrom { level, module, aliases }) => {
                let items = [optional_name(module), self.aliases(span, aliases), Item::Int(level as i32)];
                self.node(Kind::ImportFrom, span, items)
            }
            StmtKind::TypeAlias(it) => {
                let items = [self.stored(it.name), self.type_params(it.type_params), self.load(it.value)];
                self.node(Kind::TypeAlias, span, items)
            }
            StmtKind::If { branches, otherwise } => {
                let mut last = Item::None;
                branches.iter().rfold(self.block(otherwise), |otherwise, &Branch { start, test, body }| {
                    last =
                        self.node(Kind::If, Span::new(start, span.end), [self.load(test), self.block(body), otherwise]);
                    self.list([last], |only| only)
                });
                last
            }
            StmtKind::While { branch, otherwise } => {
                self.node(Kind::While, span, [self.load(branch.test), self.block(branch.body), self.block(otherwise)])
            }
            StmtKind::For(&For { is_async, target, iterable, body, otherwise }) => {
                let items = [
                    store(target),
                    self.load(iterable),
                    self.block(body),
                    self.block(otherwise),
                    self.type_comment(stmt.span.end, ":"),
                ];
                self.node(if is_async { Kind::AsyncFor } else { Kind::For }, span, items)
            }
            StmtKind::Try(&Try { body, handlers, otherwise, finally }) => {
                let kind = if handlers.iter().any(|handler| handler.is_star) { Kind::TryStar } else { Kind::Try };
                let handlers = self.list(handlers, |it| {
                    if let Some(&Expr { kind: ExprKind::Tuple(_), parenthesized: false, span, .. }) = it.class {
                        self.needs(14, span, "except expressions without parentheses are");
                    }
                    let items =
                        [self.optional(it.class), optional_name(it.name.map(|it| it.name)), self.block(it.body)];
                    self.node(Kind::ExceptHandler, self.through(it.span.start, it.body.last()), items)
                });
                self.node(kind, span, [self.block(body), handlers, self.block(otherwise), self.block(finally)])
            }
            StmtKind::With { is_async, items, body } => {
                let items = self.list(items, |item| {
                    self.bare(Kind::withitem, [self.load(item.manager), item.target.map_or(Item::None, store)])
                });
                self.node(
                    if is_async { Kind::AsyncWith } else { Kind::With },
                    span,
                    [items, self.block(body), self.type_comment(stmt.span.end, ":")],
                )
            }
            StmtKind::Match { subject, cases } => {
                let cases = self.list(cases, |it| {
                    self.bare(
                        Kind::match_case,
                        [self.pattern(&it.pattern), self.optional(it.guard), self.block(it.body)],
                    )
                });
                self.node(Kind::Match, span, [self.load(subject), cases])
            }
            StmtKind::Function(it) => {
                let (params, body, generic) =
                    (self.params(it.params), self.body(it.body), self.type_params(it.type_params));
                let (decorators, returns) = (self.exprs(it.decorators, Kind::Load), self.optional(it.returns));
                let kind = if it.is_async { Kind::AsyncFunctionDef } else { Kind::FunctionDef };
                self.node(
                    kind,
                    span,
                    [
                        name(it.name.name),
                        params,
                        body,
                        decorators,
                        returns,
                        self.type_comment(stmt.span.end, ":\r\n"),
                        generic,
                    ],
                )
            }
            StmtKind::Class(it) => {
                let ([bases, keywords], generic) = (self.arguments(it.arguments), self.type_params(it.type_params));
                let (body, decorators) = (self.body(it.body), self.exprs(it.decorators, Kind::Load));
                self.node(Kind::ClassDef, span, [name(it.name.name), bases, keywords, body, decorators, generic])
            }
        }
    }

    fn aliases(&self, statement: Span, aliases: &[Alias<'a>]) -> Item<'a> {
        if aliases.is_empty() {
            let star = Span::new(statement.end.saturating_sub(1), statement.end);
            return self.list([star], |span| self.node(Kind::alias, span, [Item::Name("*"), Item::None]));
        }
        self.list(aliases, |it| {
            let span = it.name.span.to(it.rename.unwrap_or(it.name).span);
            self.node(Kind::alias, span, [name(it.name.name), optional_name(it.rename.map(|rename| rename.name))])
        })
    }

    fn type_params(&self, params: &[TypeParam<'a>]) -> Item<'a> {
        self.list(params, |it| {
            self.needs(12, it.span, "Type parameter lists are");
            it.default.into_iter().for_each(|default| self.needs(13, default.span, "Type parameter defaults are"));
            let (name, default) = (name(it.name.name), self.optional(it.default));
            match it.kind {
                TypeParamKind::TypeVar => self.node(Kind::TypeVar, it.span, [name, self.optional(it.bound), default]),
                TypeParamKind::TypeVarTuple => self.node(Kind::TypeVarTuple, it.span, [name, default]),
                TypeParamKind::ParamSpec => self.node(Kind::ParamSpec, it.span, [name, default]),
            }
        })
    }

    pub(super) fn params(&self, params: &[Param<'a>]) -> Item<'a> {
        let of = |kind| params.iter().filter(move |param| param.kind == kind);
        let param = |it: &Param<'a>| {
            self.node(
                Kind::arg,
                it.span,
                [
                    name(it.name.name),
                    self.optional(it.annotation),
                    self.type_comment(it.default.map_or(it.span, |last| last.span).end, ","),
                ],
            )
        };
        of(ParamKind::PositionalOnly).for_each(|it| self.needs(8, it.span, "Positional-only parameters are"));
        let defaults = of(ParamKind::PositionalOnly).chain(of(ParamKind::Positional)).filter_map(|it| it.default);
        let items = [
            self.list(of(ParamKind::PositionalOnly), param),
            self.list(of(ParamKind::Positional), param),
            of(ParamKind::VarPositional).next().map_or(Item::None, param),
            self.list(of(ParamKind::KeywordOnly), param),
            self.list(of(ParamKind::KeywordOnly), |it| self.optional(it.default)),
            of(ParamKind::VarKeyword).next().map_or(Item::None, param),
            self.list(defaults, |default| self.load(default)),
        ];
        self.bare(Kind::arguments, items)
    }

    /// In an optimised tree, a number with signs in it is one constant.
    fn pattern_value(&self, value: ExprRef<'a>) -> Item<'a> {
        match signed_number(value).filter(|_| self.options.optimize.is_some()) {
            Some(number) => self.node(Kind::Constant, value.span, [Item::Constant(number), Item::None]),
            None => self.load(value),
        }
    }

    fn pattern(&self, pattern: &Pattern<'a>) -> Item<'a> {
        let span = pattern.span;
        let all = |patterns: &[Pattern<'a>]| self.list(patterns, |inner| self.pattern(inner));
        match pattern.kind {
            PatternKind::Value(&Expr {
                kind: ExprKind::Literal(value @ (Literal::None | Literal::Bool(_))), ..
            }) => self.node(Kind::MatchSingleton, span, [Item::Constant(value)]),
            PatternKind::Value(value) => self.node(Kind::MatchValue, span, [self.pattern_value(value)]),
            PatternKind::Capture(bound) => self.node(Kind::MatchAs, span, [Item::None, optional_name(bound)]),
            PatternKind::Star(bound) => self.node(Kind::MatchStar, span, [optional_name(bound)]),
            PatternKind::As(inner, bound) => self.node(Kind::MatchAs, span, [self.pattern(inner), name(bound)]),
            PatternKind::Or(alternatives) => self.node(Kind::MatchOr, span, [all(alternatives)]),
            PatternKind::Sequence(items) => self.node(Kind::MatchSequence, span, [all(items)]),
            PatternKind::Mapping { entries, rest } => {
                let (keys, values) =
                    (self.list(entries, |it| self.pattern_value(it.0)), self.list(entries, |it| self.pattern(&it.1)));
                self.node(Kind::MatchMapping, span, [keys, values, optional_name(rest)])
            }
            PatternKind::Class { class, arguments } => {
                let (positional, named) = arguments.split_at(arguments.partition_point(|(name, _)| name.is_none()));
                let [positional, values] = [positional, named].map(|run| self.list(run, |it| self.pattern(&it.1)));
                let names = self.list(named, |it| optional_name(it.0));
                self.node(Kind::MatchClass, span, [self.load(class), positional, names, values])
            }
        }
    }
}

fn signed_number(expr: ExprRef<'_>) -> Option<Literal<'_>> {
    Some(match expr.kind {
        ExprKind::Literal(number @ (Literal::Int(_) | Literal::Float(_) | Literal::Imaginary(_))) => number,
        ExprKind::Unary(UnaryOp::Negate, operand) => match signed_number(operand)? {
            Literal::Int(number) => Literal::Int(number.checked_neg()?),
            Literal::Float(number) => Literal::Float(-number),
            Literal::Imaginary(number) => Literal::Complex(-0.0, -number),
            _ => return None,
        },
        ExprKind::Binary(real, op, &Expr { kind: ExprKind::Literal(Literal::Imaginary(part)), .. }) => {
            let part = if op == BinaryOp::Add { part } else { -part };
            match signed_number(real)? {
                Literal::Int(real) => Literal::Complex(real as f64, part),
                Literal::Float(real) => Literal::Complex(real, part),
                _ => return None,
            }
        }
        _ => return None,
    })
}
