//! Expressions.

use super::*;
use crate::syntax::nodes::{BINARY, COMPARE, UNARY};

impl<'a> Importer<'a> {
    pub(super) fn load(&mut self, item: Item<'a>) -> Imported<ExprRef<'a>> {
        self.expr(item, Kind::Load)
    }

    pub(super) fn optional(&mut self, item: Item<'a>) -> Imported<Option<ExprRef<'a>>> {
        (!item.is_none()).then(|| self.load(item)).transpose()
    }

    pub(super) fn exprs(&mut self, list: Item<'a>, usage: Kind) -> Imported<Exprs<'a>> {
        self.each(list, |this, item| this.expr(item, usage))
    }

    /// A name that is assigned to, where nothing else can be.
    pub(super) fn variable(&mut self, item: Item<'a>, complaint: &'static str) -> Imported<Identifier<'a>> {
        match item.node("expression")? {
            node @ Node { kind: Kind::Name, .. } => self.identifier(node.items[0], node.span.get()),
            _ => Err(Invalid::Type(complaint)),
        }
    }

    pub(super) fn expr(&mut self, item: Item<'a>, usage: Kind) -> Imported<ExprRef<'a>> {
        let node = item.node("expression")?;
        match node.items.last() {
            Some(&Item::Simple(own)) if own != usage => {
                return invalid(format!("expression must have {usage:?} context but has {own:?} instead"));
            }
            Some(Item::Simple(_)) => {}
            _ if usage == Kind::Load => {}
            _ => return invalid(format!("expression which can't be assigned to in {usage:?} context")),
        }
        let kind = stacker::maybe_grow(128 << 10, 1 << 20, || match usage {
            Kind::Load => self.expr_kind(node, usage),
            _ => self.nested(|this| this.expr_kind(node, usage)),
        })?;
        Ok(self.finish(node.span.get(), kind))
    }

    fn finish(&mut self, span: Span, kind: ExprKind<'a>) -> ExprRef<'a> {
        match kind {
            ExprKind::Name(_) => self.b.alloc(Expr::leaf(span, kind)),
            _ => self.b.expr(span.start, span.end, kind),
        }
    }

    fn expr_kind(&mut self, node: &'a Node<'a>, usage: Kind) -> Imported<ExprKind<'a>> {
        let (span, at) = (node.span.get(), node.items);
        Ok(match node.kind {
            Kind::Name => ExprKind::Name(self.identifier(at[0], span)?.name),
            Kind::Constant => ExprKind::Literal(literal(at[0])),
            Kind::JoinedStr => ExprKind::FString(self.each(at[0], Self::formatted_part)?),
            Kind::TemplateStr => ExprKind::TString(self.each(at[0], Self::template_part)?),
            Kind::FormattedValue => self.field(at[0], None, at[1], at[2])?,
            Kind::Interpolation => return invalid("Interpolation outside of a TemplateStr"),
            Kind::Tuple => ExprKind::Tuple(self.exprs(at[0], usage)?),
            Kind::List => ExprKind::List(self.exprs(at[0], usage)?),
            Kind::Set => ExprKind::Set(self.exprs(at[0], usage)?),
            Kind::Dict => {
                let (keys, values) = (at[0].list(), at[1].list());
                require(keys.len() == values.len(), "Dict doesn't have the same number of keys as values")?;
                let item = |(&key, &value)| Ok(DictItem { key: self.optional(key)?, value: self.load(value)? });
                let items = keys.iter().zip(values).map(item).collect::<Imported<_>>()?;
                ExprKind::Dict(self.slice(items))
            }
            Kind::ListComp => self.comprehension(ComprehensionKind::List, Item::None, at)?,
            Kind::SetComp => self.comprehension(ComprehensionKind::Set, Item::None, at)?,
            Kind::GeneratorExp => self.comprehension(ComprehensionKind::Generator, Item::None, at)?,
            Kind::DictComp => self.comprehension(ComprehensionKind::Dict, at[0], &at[1..])?,
            Kind::Starred => ExprKind::Starred(self.expr(at[0], usage)?),
            Kind::Attribute => {
                // The attribute has no place of its own, but it ends the expression.
                let name = self.b.names.intern(if let Item::Name(name) = at[1] { name } else { "" });
                let start = span.end.saturating_sub(name.as_str().len() as u32).max(span.start);
                ExprKind::Attribute(self.load(at[0])?, Identifier { name, span: Span::new(start, span.end) })
            }
            Kind::Subscript => ExprKind::Subscript(self.load(at[0])?, self.load(at[1])?),
            Kind::Slice => ExprKind::Slice {
                lower: self.optional(at[0])?,
                upper: self.optional(at[1])?,
                step: self.optional(at[2])?,
            },
            Kind::Call => ExprKind::Call(self.load(at[0])?, self.arguments(at[1], at[2])?),
            Kind::UnaryOp => ExprKind::Unary(at[0].operator(&UNARY)?, self.load(at[1])?),
            Kind::BinOp => ExprKind::Binary(self.load(at[0])?, at[1].operator(&BINARY)?, self.load(at[2])?),
            Kind::BoolOp => {
                require(at[1].list().len() >= 2, "BoolOp with less than 2 values")?;
                let op = at[0].operator(&[(LogicalOp::And, Kind::And), (LogicalOp::Or, Kind::Or)])?;
                ExprKind::Logical(op, self.exprs(at[1], usage)?)
            }
            Kind::Compare => {
                let (ops, operands) = (at[1].list(), at[2].list());
                require(!operands.is_empty(), "Compare with no comparators")?;
                require(ops.len() == operands.len(), "Compare has a different number of comparators and operands")?;
                let link = |(op, &operand): (&Item, _)| Ok((op.operator(&COMPARE)?, self.load(operand)?));
                let rest = ops.iter().zip(operands).map(link).collect::<Imported<_>>()?;
                ExprKind::Compare(self.load(at[0])?, self.slice(rest))
            }
            Kind::IfExp => {
                ExprKind::Conditional { test: self.load(at[0])?, then: self.load(at[1])?, otherwise: self.load(at[2])? }
            }
            Kind::Lambda => ExprKind::Lambda(self.params(at[0])?, self.load(at[1])?),
            Kind::NamedExpr => {
                ExprKind::Named(self.variable(at[0], "NamedExpr target isn't a Name")?, self.load(at[1])?)
            }
            Kind::Yield => ExprKind::Yield(self.optional(at[0])?),
            Kind::YieldFrom => ExprKind::YieldFrom(self.load(at[0])?),
            _ => ExprKind::Await(self.load(at[0])?),
        })
    }

    fn field(
        &mut self,
        value: Item<'a>,
        source: Option<ExprRef<'a>>,
        letter: Item<'a>,
        spec: Item<'a>,
    ) -> Imported<ExprKind<'a>> {
        let conversion =
            [Conversion::Str, Conversion::Repr, Conversion::Ascii].into_iter().find(|&it| it as i32 == letter.int());
        require(conversion.is_some() || letter.int() == -1, "unrecognized conversion character")?;
        Ok(ExprKind::Field { value: self.load(value)?, source, conversion, spec: self.optional(spec)? })
    }

    /// Any expression may be a part of an f-string, and one that need not be text is made a field.
    fn formatted_part(&mut self, item: Item<'a>) -> Imported<ExprRef<'a>> {
        let value = self.load(item)?;
        Ok(match value.kind {
            ExprKind::Literal(Literal::Str(_)) | ExprKind::Field { .. } => value,
            _ => self.finish(value.span, ExprKind::Field { value, source: None, conversion: None, spec: None }),
        })
    }

    fn template_part(&mut self, item: Item<'a>) -> Imported<ExprRef<'a>> {
        let node = item.node("expression")?;
        match (node.kind, node.items) {
            (Kind::Constant, [Item::Constant(Literal::Str(_)), _]) => self.load(item),
            (Kind::Interpolation, &[value, source, letter, spec]) => {
                let source = self.finish(node.span.get(), ExprKind::Literal(literal(source)));
                let field = self.field(value, Some(source), letter, spec)?;
                Ok(self.finish(node.span.get(), field))
            }
            _ => invalid("a TemplateStr may hold only strings and Interpolations"),
        }
    }

    fn comprehension(&mut self, kind: ComprehensionKind, key: Item<'a>, at: &[Item<'a>]) -> Imported<ExprKind<'a>> {
        require(!at[1].list().is_empty(), "comprehension with no generators")?;
        let clauses = self.each(at[1], |this, clause| {
            let at = clause.node("comprehension")?.items;
            let (target, iterable) = (this.expr(at[0], Kind::Store)?, this.load(at[1])?);
            Ok(Clause { is_async: at[3].int() != 0, target, iterable, conditions: this.exprs(at[2], Kind::Load)? })
        })?;
        let comprehension = Comprehension { kind, key: self.optional(key)?, element: self.load(at[0])?, clauses };
        Ok(ExprKind::Comprehension(self.arena.alloc(comprehension)))
    }

    pub(super) fn arguments(&mut self, positional: Item<'a>, keywords: Item<'a>) -> Imported<&'a [Argument<'a>]> {
        let positional = self.exprs(positional, Kind::Load)?;
        let mut arguments = Vec::from_iter(positional.iter().map(|value| self.b.positional(value)));
        for keyword in keywords.list() {
            let node = keyword.node("keyword")?;
            let kind = self.optional_name(node.items[0]).map_or(ArgumentKind::Mapping, ArgumentKind::Keyword);
            let value = self.load(node.items[1])?;
            require(!value.is_starred(), "a keyword argument cannot be starred")?;
            arguments.push(Argument { kind, value, span: node.span.get() });
        }
        Ok(self.slice(arguments))
    }
}

pub(super) fn literal(item: Item<'_>) -> Literal<'_> {
    if let Item::Constant(literal) = item { literal } else { Literal::None }
}
