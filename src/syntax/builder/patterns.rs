//! The patterns of `match`.

use super::{Builder, List};
use crate::syntax::Span;
use crate::syntax::ast::*;

/// An entry of a mapping pattern as written.
pub enum MappingItem<'a> {
    Entry(ExprRef<'a>, Pattern<'a>),
    Rest(Identifier<'a>),
}

impl<'a> Builder<'a> {
    /// The name that a capture binds: none, for the wildcard.
    pub fn capture(&self, name: Name<'a>) -> Option<Name<'a>> {
        (name.as_str() != "_").then_some(name)
    }

    pub fn name_pattern(&self, value: ExprRef<'a>) -> PatternKind<'a> {
        match value.kind {
            ExprKind::Name(name) => PatternKind::Capture(self.capture(name)),
            _ => PatternKind::Value(value),
        }
    }

    pub fn as_pattern(&mut self, start: u32, inner: Pattern<'a>, target: ExprRef<'a>) -> Pattern<'a> {
        let target = self.bare_name(target, "cannot use {} as pattern target");
        if self.capture(target.name).is_none() {
            self.fail(target.span, "cannot use '_' as a target");
        }
        Pattern { kind: PatternKind::As(self.alloc(inner), target.name), span: Span::new(start, target.span.end) }
    }

    pub fn or_pattern(&self, span: Span, alternatives: &'a [Pattern<'a>]) -> Pattern<'a> {
        if let [only] = alternatives { *only } else { Pattern { kind: PatternKind::Or(alternatives), span } }
    }

    pub fn complex_pattern(&mut self, real: ExprRef<'a>, op: BinaryOp, imaginary: ExprRef<'a>) -> ExprRef<'a> {
        let magnitude = if let ExprKind::Unary(_, number) = real.kind { number } else { real };
        if let ExprKind::Literal(Literal::Imaginary(_)) = magnitude.kind {
            self.fail(magnitude.span, "real number required in complex literal");
        } else if !matches!(imaginary.kind, ExprKind::Literal(Literal::Imaginary(_))) {
            self.fail(imaginary.span, "imaginary number required in complex literal");
        }
        self.expr(real.span.start, imaginary.span.end, ExprKind::Binary(real, op, imaginary))
    }

    pub fn class_pattern(
        &mut self,
        class: ExprRef<'a>,
        arguments: &'a [(Option<Name<'a>>, Pattern<'a>)],
    ) -> PatternKind<'a> {
        if let Some(pair) = arguments.windows(2).find(|pair| pair[0].0.is_some() && pair[1].0.is_none()) {
            self.fail(pair[1].1.span, "positional patterns follow keyword patterns");
        }
        PatternKind::Class { class, arguments }
    }

    pub fn mapping_pattern(&mut self, items: &[&MappingItem<'a>]) -> PatternKind<'a> {
        let mut entries = List::with_capacity_in(items.len(), self.arena);
        let mut rest = None;
        for (index, item) in items.iter().enumerate() {
            match **item {
                MappingItem::Entry(&Expr { kind: ExprKind::Name(_), span, .. }, _) => self.fail(span, "invalid syntax"),
                MappingItem::Entry(key, pattern) => entries.push((key, pattern)),
                MappingItem::Rest(name) => {
                    rest = self.capture(name.name);
                    if rest.is_none() || index + 1 < items.len() {
                        self.fail(name.span, "invalid syntax");
                    }
                }
            }
        }
        PatternKind::Mapping { entries: entries.into_bump_slice(), rest }
    }
}
