//! Assignments, and what may stand on their left.

use super::Builder;
use crate::syntax::ast::*;
use crate::syntax::{Span, SyntaxError};

#[derive(Clone, Copy, PartialEq)]
pub enum TargetUse {
    Assign,
    Delete,
}

/// The first part of `expr` that cannot be put to this use.
fn invalid_target(expr: ExprRef<'_>, usage: TargetUse) -> Option<ExprRef<'_>> {
    match expr.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().find_map(|item| invalid_target(item, usage)),
        ExprKind::Starred(inner) if usage == TargetUse::Assign => invalid_target(inner, usage),
        _ => (!is_single_target(expr)).then_some(expr),
    }
}

fn is_single_target(expr: ExprRef) -> bool {
    matches!(expr.kind, ExprKind::Name(_) | ExprKind::Attribute(..) | ExprKind::Subscript(..))
}

/// The error for `left = right` where no assignment can be, if a comparison there would make sense.
pub fn misplaced_equals(left: ExprRef, right: Span) -> Option<Box<SyntaxError>> {
    match left.kind {
        ExprKind::Name(_) => {
            let message = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?";
            return Some(SyntaxError::new(left.span.to(right), message));
        }
        ExprKind::List(_)
        | ExprKind::Tuple(_)
        | ExprKind::Starred(_)
        | ExprKind::Literal(Literal::None | Literal::Bool(_))
        | ExprKind::Comprehension(Comprehension { kind: ComprehensionKind::Generator, .. }) => return None,
        ExprKind::Compare(..)
        | ExprKind::Logical(..)
        | ExprKind::Unary(UnaryOp::Not, _)
        | ExprKind::Conditional { .. }
        | ExprKind::Lambda(..)
            if !left.parenthesized =>
        {
            return None;
        }
        _ => {}
    }
    let message = format!("cannot assign to {} here. Maybe you meant '==' instead of '='?", left.description());
    Some(SyntaxError::new(left.span, message))
}

impl<'a> Builder<'a> {
    pub fn target(&mut self, expr: ExprRef<'a>, usage: TargetUse) -> ExprRef<'a> {
        if let Some(invalid) = invalid_target(expr, usage) {
            let verb = if usage == TargetUse::Delete { "delete" } else { "assign to" };
            self.fail(invalid.span, format!("cannot {verb} {}", invalid.description()));
        }
        expr
    }

    pub fn assign(&mut self, targets: Exprs<'a>, value: ExprRef<'a>) -> StmtKind<'a> {
        if let Some(&target) = targets.iter().find(|target| invalid_target(target, TargetUse::Assign).is_some()) {
            if matches!(target.kind, ExprKind::Yield(_) | ExprKind::YieldFrom(_)) && !target.parenthesized {
                self.fail(target.span, "assignment to yield expression not possible");
            } else if targets.len() == 1 && self.error.is_none() {
                self.error = misplaced_equals(target, value.span);
            }
            self.target(target, TargetUse::Assign);
        }
        StmtKind::Assign { targets, value }
    }

    pub fn augmented_assign(&mut self, target: ExprRef<'a>, operator: Span, value: ExprRef<'a>) -> StmtKind<'a> {
        if !is_single_target(target) {
            let message = format!("'{}' is an illegal expression for augmented assignment", target.description());
            self.fail(target.span, message);
        }
        let symbol = operator.text(self.source).trim_end_matches('=');
        let op = BinaryOp::ALL.iter().find(|op| op.symbol() == symbol).expect("the scanner matched an operator");
        StmtKind::AugAssign { target, op: *op, value }
    }

    pub fn annotated_assign(
        &mut self,
        target: ExprRef<'a>,
        annotation: ExprRef<'a>,
        value: Option<ExprRef<'a>>,
    ) -> StmtKind<'a> {
        if let ExprKind::Tuple(_) | ExprKind::List(_) = target.kind {
            self.fail(target.span, format!("only single target (not {}) can be annotated", target.description()));
        } else if !is_single_target(target) {
            self.fail(target.span, "illegal target for annotation");
        }
        StmtKind::AnnAssign { target, annotation, value }
    }

    pub fn named(&mut self, target: ExprRef<'a>, value: ExprRef<'a>, end: u32) -> ExprRef<'a> {
        let name = self.bare_name(target, "cannot use assignment expressions with {}");
        self.expr(target.span.start, end, ExprKind::Named(name, value))
    }

    /// A target that must be a bare name. Otherwise the error is `complaint`, with `{}` replaced by what it is.
    pub fn bare_name(&mut self, target: ExprRef<'a>, complaint: &str) -> Identifier<'a> {
        let name = match target.kind {
            ExprKind::Name(name) if !target.parenthesized => name,
            _ => {
                self.fail(target.span, complaint.replace("{}", target.description()));
                self.names.intern("")
            }
        };
        Identifier { name, span: target.span }
    }
}
