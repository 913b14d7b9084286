//! The patterns of `match`.

use super::expressions::literal;
use super::*;

fn is_dotted_name(expr: ExprRef) -> bool {
    let owners =
        std::iter::successors(
            Some(expr),
            |it| if let ExprKind::Attribute(owner, _) = it.kind { Some(owner) } else { None },
        );
    owners.last().is_some_and(|first| matches!(first.kind, ExprKind::Name(_)))
}

fn is_real(expr: ExprRef) -> bool {
    let magnitude = if let ExprKind::Unary(UnaryOp::Negate, number) = expr.kind { number } else { expr };
    matches!(magnitude.kind, ExprKind::Literal(Literal::Int(_) | Literal::BigInt { .. } | Literal::Float(_)))
}

fn is_imaginary(expr: ExprRef) -> bool {
    matches!(expr.kind, ExprKind::Literal(Literal::Imaginary(_) | Literal::Complex(..)))
}

impl<'a> Importer<'a> {
    pub(super) fn pattern(&mut self, item: Item<'a>, may_be_star: bool) -> Imported<Pattern<'a>> {
        let node = item.node("pattern")?;
        require(may_be_star || node.kind != Kind::MatchStar, "can't use MatchStar here")?;
        Ok(Pattern { kind: self.nested(|this| this.pattern_kind(node))?, span: node.span.get() })
    }

    fn patterns(&mut self, list: Item<'a>) -> Imported<&'a [Pattern<'a>]> {
        self.each(list, |this, item| this.pattern(item, false))
    }

    fn pattern_kind(&mut self, node: &Node<'a>) -> Imported<PatternKind<'a>> {
        let (span, at) = (node.span.get(), node.items);
        Ok(match node.kind {
            Kind::MatchValue => PatternKind::Value(self.pattern_value(at[0], false)?),
            Kind::MatchSingleton => {
                let value = literal(at[0]);
                let is_singleton = matches!(value, Literal::None | Literal::Bool(_));
                require(is_singleton, "MatchSingleton can only contain None, True and False")?;
                PatternKind::Value(self.b.alloc(Expr::leaf(span, ExprKind::Literal(value))))
            }
            Kind::MatchSequence => PatternKind::Sequence(self.each(at[0], |this, item| this.pattern(item, true))?),
            Kind::MatchMapping => {
                let are_paired = at[0].list().len() == at[1].list().len();
                require(are_paired, "MatchMapping doesn't have the same number of keys as patterns")?;
                let keys = self.each(at[0], |this, key| this.pattern_value(key, true))?;
                let entries = keys.iter().copied().zip(self.patterns(at[1])?.iter().copied()).collect();
                PatternKind::Mapping { entries: self.slice(entries), rest: self.capture(at[2])? }
            }
            Kind::MatchClass => {
                let are_paired = at[2].list().len() == at[3].list().len();
                require(are_paired, "MatchClass doesn't have the same number of keyword attributes as patterns")?;
                let class = self.load(at[0])?;
                require(is_dotted_name(class), "MatchClass cls field can only contain Name or Attribute nodes.")?;
                let names = self.each(at[2], |this, name| this.identifier(name, span))?;
                let positional = self.patterns(at[1])?.iter().map(|&pattern| (None, pattern));
                let named = names.iter().zip(self.patterns(at[3])?).map(|(it, &pattern)| (Some(it.name), pattern));
                PatternKind::Class { class, arguments: self.slice(positional.chain(named).collect()) }
            }
            Kind::MatchStar => PatternKind::Star(self.capture(at[0])?),
            Kind::MatchAs => match self.capture(at[1])? {
                name if at[0].is_none() => PatternKind::Capture(name),
                Some(name) => PatternKind::As(self.arena.alloc(self.pattern(at[0], false)?), name),
                None => return invalid("MatchAs must specify a target name if a pattern is given"),
            },
            _ => {
                require(at[0].list().len() >= 2, "MatchOr requires at least 2 patterns")?;
                PatternKind::Or(self.patterns(at[0])?)
            }
        })
    }

    fn capture(&mut self, item: Item<'a>) -> Imported<Option<Name<'a>>> {
        require(!matches!(item, Item::Name("_")), "can't capture name '_' in patterns")?;
        Ok(self.optional_identifier(item, Span::default())?.map(|identifier| identifier.name))
    }

    fn pattern_value(&mut self, item: Item<'a>, is_key: bool) -> Imported<ExprRef<'a>> {
        let value = self.load(item)?;
        let is_allowed = match value.kind {
            ExprKind::Literal(Literal::None | Literal::Bool(_)) if is_key => true,
            ExprKind::Literal(
                Literal::None | Literal::Bool(_) | Literal::Ellipsis | Literal::Tuple(_) | Literal::FrozenSet(_),
            ) => {
                return invalid("unexpected constant inside of a literal pattern");
            }
            ExprKind::Literal(_) | ExprKind::Attribute(..) | ExprKind::FString(_) | ExprKind::TString(_) => true,
            ExprKind::Unary(UnaryOp::Negate, number) => is_real(value) || is_imaginary(number),
            ExprKind::Binary(real, BinaryOp::Add | BinaryOp::Subtract, imaginary) => {
                is_real(real) && is_imaginary(imaginary)
            }
            _ => false,
        };
        require(is_allowed, "patterns may only match literals and attribute lookups").map(|()| value)
    }
}
