//! Template strings.

use super::*;
use crate::syntax::ast::{Exprs, Literal};

impl<'a> Generator<'_, 'a> {
    pub(super) fn template(&mut self, span: Span, parts: Exprs<'a>) {
        let text =
            |part: &ExprRef<'a>| if let ExprKind::Literal(Literal::Str(text)) = part.kind { Some(text) } else { None };
        let arena = self.context.arena;
        let joined =
            |run: Exprs<'a>| Folded::Str(arena.alloc_slice_copy(&Vec::from_iter(run.iter().filter_map(text)).concat()));
        let strings: Vec<_> = parts.split(|part| text(part).is_none()).map(joined).collect();
        self.push_constant(span, Folded::Tuple(arena.alloc_slice_copy(&strings)));
        let mut len = 0;
        for part in parts {
            if let ExprKind::Field { value, source, conversion, spec } = part.kind {
                self.push(value);
                self.push_or_none(part.span, source);
                match spec {
                    Some(spec) => self.push(spec),
                    None => self.push_constant(part.span, Folded::text("")),
                }
                self.emit(part.span, Op::BuildInterpolation { conversion: conversion.into() });
                len += 1;
            }
        }
        self.emit_all(span, [Op::BuildTuple { len }, Op::BuildTemplate]);
    }
}
