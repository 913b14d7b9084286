//! Expressions.

use super::*;

impl<'a> Exporter<'a> {
    pub(super) fn arguments(&self, arguments: &[Argument<'a>]) -> [Item<'a>; 2] {
        let (positional, keywords): (Vec<&Argument>, _) =
            arguments.iter().partition(|it| it.kind == ArgumentKind::Positional);
        let keyword = |it: &Argument<'a>| {
            let name = if let ArgumentKind::Keyword(keyword) = it.kind { name(keyword) } else { Item::None };
            self.node(Kind::keyword, it.span, [name, self.load(it.value)])
        };
        [self.list(positional, |it| self.load(it.value)), self.list(keywords, keyword)]
    }

    pub(super) fn stored(&self, variable: Identifier<'a>) -> Item<'a> {
        self.node(Kind::Name, variable.span, [name(variable.name), Item::Simple(Kind::Store)])
    }

    pub(super) fn load(&self, expr: ExprRef<'a>) -> Item<'a> {
        self.expr(expr, Kind::Load)
    }

    pub(super) fn optional(&self, expr: Option<ExprRef<'a>>) -> Item<'a> {
        expr.map_or(Item::None, |expr| self.load(expr))
    }

    pub(super) fn exprs(&self, exprs: &[ExprRef<'a>], usage: Kind) -> Item<'a> {
        self.list(exprs, |expr| self.expr(expr, usage))
    }

    pub(super) fn expr(&self, expr: ExprRef<'a>, usage: Kind) -> Item<'a> {
        let (span, context) = (expr.span, Item::Simple(usage));
        let loads = |exprs| self.exprs(exprs, Kind::Load);
        expr.with_stack(|| match expr.kind {
            ExprKind::Name(id)
                if let Some(level) = self.options.optimize
                    && id.as_str() == "__debug__" =>
            {
                self.node(Kind::Constant, span, [Item::Constant(Literal::Bool(level == 0)), Item::None])
            }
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
