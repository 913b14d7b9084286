//! From our tree to nodes.

use std::cell::Cell;

use super::{BINARY, COMPARE, Item, Kind, Node, UNARY};
use crate::syntax::ast::*;
use crate::syntax::{Arena, Mode, Span};

pub fn export<'a>(body: Block<'a>, mode: Mode, source: &'a str, arena: &'a Arena) -> Item<'a> {
    let exporter = Exporter { source, arena };
    match (mode, body) {
        (Mode::Eval, [Stmt { kind: StmtKind::Expr(value), .. }]) => {
            exporter.bare(Kind::Expression, [exporter.load(value)])
        }
        (Mode::Interactive, _) => exporter.bare(Kind::Interactive, [exporter.block(body)]),
        _ => exporter.bare(Kind::Module, [exporter.block(body), Item::List(&[])]),
    }
}

struct Exporter<'a> {
    source: &'a str,
    arena: &'a Arena,
}

fn operator<Op: PartialEq>(table: &[(Op, Kind)], op: Op) -> Item<'static> {
    table.iter().find(|(known, _)| *known == op).map_or(Item::None, |&(_, kind)| Item::Simple(kind))
}

fn name(name: Name<'_>) -> Item<'_> {
    Item::Name(name.as_str())
}

fn optional_name(optional: Option<Name<'_>>) -> Item<'_> {
    optional.map_or(Item::None, name)
}

impl<'a> Exporter<'a> {
    fn node<const N: usize>(&self, kind: Kind, span: Span, items: [Item<'a>; N]) -> Item<'a> {
        debug_assert_eq!(N, kind.fields().len());
        Item::Node(self.arena.alloc(Node { kind, span: Cell::new(span), items: self.arena.alloc(items) }))
    }

    fn bare<const N: usize>(&self, kind: Kind, items: [Item<'a>; N]) -> Item<'a> {
        self.node(kind, Span::default(), items)
    }

    fn list<T>(&self, items: impl IntoIterator<Item = T>, export: impl FnMut(T) -> Item<'a>) -> Item<'a> {
        Item::List(self.arena.alloc_slice_copy(&items.into_iter().map(export).collect::<Vec<_>>()))
    }

    fn block(&self, block: Block<'a>) -> Item<'a> {
        self.list(block, |stmt| self.statement(stmt))
    }

    /// From `start` to the end of a block's last statement, and of a semicolon after that.
    fn through(&self, start: u32, last: Option<&Stmt>) -> Span {
        let end = last.map_or(start, Stmt::end);
        let rest = self.source[end as usize..].trim_start_matches([' ', '\t']).strip_prefix(';');
        Span::new(start, rest.map_or(end, |rest| (self.source.len() - rest.len()) as u32))
    }

    fn statement(&self, stmt: &Stmt<'a>) -> Item<'a> {
        let span = if stmt.is_compound() { self.through(stmt.span.start, Some(stmt)) } else { stmt.span };
        let store = |target| self.expr(target, Kind::Store);
        let names = |names: &[Identifier<'a>]| self.list(names, |identifier| name(identifier.name));
        match stmt.kind {
            StmtKind::Expr(value) => self.node(Kind::Expr, span, [self.load(value)]),
            StmtKind::Assign { targets, value } => {
                self.node(Kind::Assign, span, [self.exprs(targets, Kind::Store), self.load(value), Item::None])
            }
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
                let items = [store(target), self.load(iterable), self.block(body), self.block(otherwise), Item::None];
                self.node(if is_async { Kind::AsyncFor } else { Kind::For }, span, items)
            }
            StmtKind::Try(&Try { body, handlers, otherwise, finally }) => {
                let kind = if handlers.iter().any(|handler| handler.is_star) { Kind::TryStar } else { Kind::Try };
                let handlers = self.list(handlers, |it| {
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
                    [items, self.block(body), Item::None],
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
                    (self.params(it.params), self.block(it.body), self.type_params(it.type_params));
                let (decorators, returns) = (self.exprs(it.decorators, Kind::Load), self.optional(it.returns));
                let kind = if it.is_async { Kind::AsyncFunctionDef } else { Kind::FunctionDef };
                self.node(kind, span, [name(it.name.name), params, body, decorators, returns, Item::None, generic])
            }
            StmtKind::Class(it) => {
                let ([bases, keywords], generic) = (self.arguments(it.arguments), self.type_params(it.type_params));
                let (body, decorators) = (self.block(it.body), self.exprs(it.decorators, Kind::Load));
                self.node(Kind::ClassDef, span, [name(it.name.name), bases, keywords, body, decorators, generic])
            }
        }
    }

    fn aliases(&self, statement: Span, aliases: &[Alias<'a>]) -> Item<'a> {
        if aliases.is_empty() {
            let star = Span::new(statement.end - 1, statement.end);
            return self.list([star], |span| self.node(Kind::alias, span, [Item::Name("*"), Item::None]));
        }
        self.list(aliases, |it| {
            let span = it.name.span.to(it.rename.unwrap_or(it.name).span);
            self.node(Kind::alias, span, [name(it.name.name), optional_name(it.rename.map(|rename| rename.name))])
        })
    }

    fn type_params(&self, params: &[TypeParam<'a>]) -> Item<'a> {
        self.list(params, |it| {
            let (name, default) = (name(it.name.name), self.optional(it.default));
            match it.kind {
                TypeParamKind::TypeVar => self.node(Kind::TypeVar, it.span, [name, self.optional(it.bound), default]),
                TypeParamKind::TypeVarTuple => self.node(Kind::TypeVarTuple, it.span, [name, default]),
                TypeParamKind::ParamSpec => self.node(Kind::ParamSpec, it.span, [name, default]),
            }
        })
    }

    fn params(&self, params: &[Param<'a>]) -> Item<'a> {
        let of = |kind| params.iter().filter(move |param| param.kind == kind);
        let param = |it: &Param<'a>| {
            self.node(Kind::arg, it.span, [name(it.name.name), self.optional(it.annotation), Item::None])
        };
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

    fn arguments(&self, arguments: &[Argument<'a>]) -> [Item<'a>; 2] {
        let (positional, keywords): (Vec<&Argument>, _) =
            arguments.iter().partition(|it| it.kind == ArgumentKind::Positional);
        let keyword = |it: &Argument<'a>| {
            let name = if let ArgumentKind::Keyword(keyword) = it.kind { name(keyword) } else { Item::None };
            self.node(Kind::keyword, it.span, [name, self.load(it.value)])
        };
        [self.list(positional, |it| self.load(it.value)), self.list(keywords, keyword)]
    }

    fn pattern(&self, pattern: &Pattern<'a>) -> Item<'a> {
        let span = pattern.span;
        let all = |patterns: &[Pattern<'a>]| self.list(patterns, |inner| self.pattern(inner));
        match pattern.kind {
            PatternKind::Value(&Expr {
                kind: ExprKind::Literal(value @ (Literal::None | Literal::Bool(_))), ..
            }) => self.node(Kind::MatchSingleton, span, [Item::Constant(value)]),
            PatternKind::Value(value) => self.node(Kind::MatchValue, span, [self.load(value)]),
            PatternKind::Capture(bound) => self.node(Kind::MatchAs, span, [Item::None, optional_name(bound)]),
            PatternKind::Star(bound) => self.node(Kind::MatchStar, span, [optional_name(bound)]),
            PatternKind::As(inner, bound) => self.node(Kind::MatchAs, span, [self.pattern(inner), name(bound)]),
            PatternKind::Or(alternatives) => self.node(Kind::MatchOr, span, [all(alternatives)]),
            PatternKind::Sequence(items) => self.node(Kind::MatchSequence, span, [all(items)]),
            PatternKind::Mapping { entries, rest } => {
                let (keys, values) =
                    (self.list(entries, |it| self.load(it.0)), self.list(entries, |it| self.pattern(&it.1)));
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

    fn stored(&self, variable: Identifier<'a>) -> Item<'a> {
        self.node(Kind::Name, variable.span, [name(variable.name), Item::Simple(Kind::Store)])
    }

    fn load(&self, expr: ExprRef<'a>) -> Item<'a> {
        self.expr(expr, Kind::Load)
    }

    fn optional(&self, expr: Option<ExprRef<'a>>) -> Item<'a> {
        expr.map_or(Item::None, |expr| self.load(expr))
    }

    fn exprs(&self, exprs: &[ExprRef<'a>], usage: Kind) -> Item<'a> {
        self.list(exprs, |expr| self.expr(expr, usage))
    }

    fn expr(&self, expr: ExprRef<'a>, usage: Kind) -> Item<'a> {
        let (span, context) = (expr.span, Item::Simple(usage));
        let loads = |exprs| self.exprs(exprs, Kind::Load);
        expr.with_stack(|| match expr.kind {
            ExprKind::Name(id) => self.node(Kind::Name, span, [name(id), context]),
            ExprKind::Literal(value) => {
                let is_marked = span.text(self.source).starts_with("u\"") || span.text(self.source).starts_with("u'");
                let kind = if is_marked { Item::Constant(Literal::Str(b"u")) } else { Item::None };
                self.node(Kind::Constant, span, [Item::Constant(value), kind])
            }
            ExprKind::FString(parts) => self.node(Kind::JoinedStr, span, [loads(parts)]),
            ExprKind::TString(parts) => self.node(Kind::TemplateStr, span, [loads(parts)]),
            ExprKind::Field { value, source, conversion, spec } => {
                let (value, letter) = (self.load(value), Item::Int(conversion.map_or(-1, |letter| letter as i32)));
                match source.map(|source| source.kind) {
                    Some(ExprKind::Literal(text)) => {
                        self.node(Kind::Interpolation, span, [value, Item::Constant(text), letter, self.optional(spec)])
                    }
                    _ => self.node(Kind::FormattedValue, span, [value, letter, self.optional(spec)]),
                }
            }
            ExprKind::Tuple(items) => self.node(Kind::Tuple, span, [self.exprs(items, usage), context]),
            ExprKind::List(items) => self.node(Kind::List, span, [self.exprs(items, usage), context]),
            ExprKind::Set(items) => self.node(Kind::Set, span, [loads(items)]),
            ExprKind::Dict(items) => {
                let keys = self.list(items, |item| self.optional(item.key));
                self.node(Kind::Dict, span, [keys, self.list(items, |item| self.load(item.value))])
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(span, comprehension),
            ExprKind::Starred(value) => self.node(Kind::Starred, span, [self.expr(value, usage), context]),
            ExprKind::Attribute(owner, it) => {
                self.node(Kind::Attribute, span, [self.load(owner), name(it.name), context])
            }
            ExprKind::Subscript(owner, index) => {
                self.node(Kind::Subscript, span, [self.load(owner), self.load(index), context])
            }
            ExprKind::Slice { lower, upper, step } => {
                self.node(Kind::Slice, span, [lower, upper, step].map(|part| self.optional(part)))
            }
            ExprKind::Call(callee, arguments) => {
                let [positional, keywords] = self.arguments(arguments);
                self.node(Kind::Call, span, [self.load(callee), positional, keywords])
            }
            ExprKind::Unary(op, operand) => self.node(Kind::UnaryOp, span, [operator(&UNARY, op), self.load(operand)]),
            ExprKind::Binary(..) => {
                let (first, links) = expr.binary_chain();
                links.fold(self.load(first), |left, (link, op, right)| {
                    self.node(Kind::BinOp, link.span, [left, operator(&BINARY, op), self.load(right)])
                })
            }
            ExprKind::Logical(op, operands) => {
                let op = Item::Simple(if op == LogicalOp::And { Kind::And } else { Kind::Or });
                self.node(Kind::BoolOp, span, [op, loads(operands)])
            }
            ExprKind::Compare(first, rest) => {
                let (ops, operands) =
                    (self.list(rest, |it| operator(&COMPARE, it.0)), self.list(rest, |it| self.load(it.1)));
                self.node(Kind::Compare, span, [self.load(first), ops, operands])
            }
            ExprKind::Conditional { test, then, otherwise } => {
                self.node(Kind::IfExp, span, [test, then, otherwise].map(|part| self.load(part)))
            }
            ExprKind::Lambda(params, body) => self.node(Kind::Lambda, span, [self.params(params), self.load(body)]),
            ExprKind::Named(target, value) => self.node(Kind::NamedExpr, span, [self.stored(target), self.load(value)]),
            ExprKind::Yield(value) => self.node(Kind::Yield, span, [self.optional(value)]),
            ExprKind::YieldFrom(value) => self.node(Kind::YieldFrom, span, [self.load(value)]),
            ExprKind::Await(value) => self.node(Kind::Await, span, [self.load(value)]),
        })
    }

    fn comprehension(
        &self,
        span: Span,
        &Comprehension { kind, key, element, clauses }: &Comprehension<'a>,
    ) -> Item<'a> {
        let clauses = self.list(clauses, |it| {
            let (target, conditions) = (self.expr(it.target, Kind::Store), self.exprs(it.conditions, Kind::Load));
            self.bare(Kind::comprehension, [target, self.load(it.iterable), conditions, Item::Int(it.is_async.into())])
        });
        let kind = match kind {
            ComprehensionKind::Dict => {
                return self.node(Kind::DictComp, span, [self.optional(key), self.load(element), clauses]);
            }
            ComprehensionKind::List => Kind::ListComp,
            ComprehensionKind::Set => Kind::SetComp,
            ComprehensionKind::Generator => Kind::GeneratorExp,
        };
        self.node(kind, span, [self.load(element), clauses])
    }
}
