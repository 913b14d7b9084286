//! Warns about code that is legal but almost certainly a slip.

use super::context::Context;
use crate::syntax::ast::*;

pub fn statement(stmt: &Stmt, context: &mut Context) {
    match stmt.kind {
        StmtKind::Assert { test: Expr { kind: ExprKind::Tuple([_, ..]), .. }, .. } => {
            context.warn(stmt.span, "assertion is always true, perhaps remove parentheses?");
        }
        StmtKind::Try(tried) => exits_from_finally(tried.finally, false, context),
        _ => {}
    }
}

/// Warns about the statements that leave a `finally` block, and so swallow its exception.
fn exits_from_finally(block: Block, in_loop: bool, context: &mut Context) {
    for stmt in block {
        let mut search = |block, is_loop_body: bool| exits_from_finally(block, in_loop || is_loop_body, context);
        match stmt.kind {
            StmtKind::Return(_) => context.warn(stmt.span, "'return' in a 'finally' block"),
            StmtKind::Break if !in_loop => context.warn(stmt.span, "'break' in a 'finally' block"),
            StmtKind::Continue if !in_loop => context.warn(stmt.span, "'continue' in a 'finally' block"),
            StmtKind::While { branch: &Branch { body, .. }, otherwise }
            | StmtKind::For(&For { body, otherwise, .. }) => {
                search(body, true);
                search(otherwise, false);
            }
            StmtKind::If { branches, otherwise } => {
                branches.iter().map(|branch| branch.body).chain([otherwise]).for_each(|block| search(block, false));
            }
            // Its own `finally` gets a search of its own.
            StmtKind::Try(tried) => {
                let handlers = tried.handlers.iter().map(|handler| handler.body);
                [tried.body]
                    .into_iter()
                    .chain(handlers)
                    .chain([tried.otherwise])
                    .for_each(|block| search(block, false));
            }
            StmtKind::With { body, .. } => search(body, false),
            StmtKind::Match { cases, .. } => cases.iter().for_each(|case| search(case.body, false)),
            _ => {}
        }
    }
}

#[inline]
pub fn expression(expr: ExprRef, context: &mut Context) {
    let problem = match expr.kind {
        ExprKind::Compare(first, rest) => return identity_with_literal(expr, first, rest, context),
        ExprKind::Call(callee, _) => match evident_type(callee) {
            None | Some("function") => return,
            Some(class) => format!("'{class}' object is not callable"),
        },
        ExprKind::Subscript(owner, index) => match evident_type(owner) {
            None | Some("dict") => return,
            Some(class @ ("str" | "bytes" | "tuple" | "list")) => match evident_type(index) {
                None | Some("int" | "bool") => return,
                Some(index) => format!("{class} indices must be integers or slices, not {index}"),
            },
            Some(class) => format!("'{class}' object is not subscriptable"),
        },
        _ => return,
    };
    context.warn(expr.span, problem + "; perhaps you missed a comma?");
}

fn identity_with_literal<'a>(
    expr: ExprRef,
    first: ExprRef<'a>,
    rest: &[(CompareOp, ExprRef<'a>)],
    context: &mut Context,
) {
    let mut left = first;
    for &(op, right) in rest {
        if matches!(op, CompareOp::Is | CompareOp::IsNot)
            && let Some(class) = [left, right].into_iter().find_map(type_without_identity)
        {
            let equality = if op == CompareOp::Is { "==" } else { "!=" };
            let message = format!("\"{}\" with '{class}' literal. Did you mean \"{equality}\"?", op.symbol());
            return context.warn(expr.span, message);
        }
        left = right;
    }
}

/// The type of a constant that is not the only object with its value.
fn type_without_identity(expr: ExprRef) -> Option<&'static str> {
    let is_literal = |item: &ExprRef| matches!(item.kind, ExprKind::Literal(_));
    match expr.kind {
        ExprKind::Literal(Literal::None | Literal::Bool(_) | Literal::Ellipsis) => None,
        ExprKind::Literal(_) => evident_type(expr),
        ExprKind::Unary(UnaryOp::Negate, number) if is_literal(&number) => type_without_identity(number),
        ExprKind::Tuple(items) if items.iter().all(is_literal) => Some("tuple"),
        _ => None,
    }
}

/// The name of the type that an expression has, when its form alone says.
fn evident_type(expr: ExprRef) -> Option<&'static str> {
    Some(match expr.kind {
        ExprKind::Literal(Literal::None) => "NoneType",
        ExprKind::Literal(Literal::Ellipsis) => "ellipsis",
        ExprKind::Literal(Literal::Bool(_)) => "bool",
        ExprKind::Literal(Literal::Int(_) | Literal::BigInt { .. }) => "int",
        ExprKind::Literal(Literal::Float(_)) => "float",
        ExprKind::Literal(Literal::Imaginary(_)) => "complex",
        ExprKind::Literal(Literal::Bytes(_)) => "bytes",
        ExprKind::Literal(Literal::Str(_)) | ExprKind::FString(_) => "str",
        ExprKind::TString(_) => "string.templatelib.Template",
        ExprKind::Tuple(_) => "tuple",
        ExprKind::List(_) | ExprKind::Comprehension(Comprehension { kind: ComprehensionKind::List, .. }) => "list",
        ExprKind::Set(_) | ExprKind::Comprehension(Comprehension { kind: ComprehensionKind::Set, .. }) => "set",
        ExprKind::Dict(_) | ExprKind::Comprehension(Comprehension { kind: ComprehensionKind::Dict, .. }) => "dict",
        ExprKind::Comprehension(_) => "generator",
        ExprKind::Lambda(..) => "function",
        _ => return None,
    })
}
