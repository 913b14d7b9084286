//! Expressions that need instructions of their own: operators, attributes, f-strings and `yield`.

use super::*;
use crate::compile::fold::{self, fold};

impl From<ast::BinaryOp> for BinaryOp {
    fn from(op: ast::BinaryOp) -> Self {
        match op {
            ast::BinaryOp::Add => BinaryOp::Add,
            ast::BinaryOp::Subtract => BinaryOp::Sub,
            ast::BinaryOp::Multiply => BinaryOp::Mul,
            ast::BinaryOp::MatMul => BinaryOp::MatMul,
            ast::BinaryOp::Divide => BinaryOp::TrueDiv,
            ast::BinaryOp::FloorDivide => BinaryOp::FloorDiv,
            ast::BinaryOp::Modulo => BinaryOp::Mod,
            ast::BinaryOp::Power => BinaryOp::Pow,
            ast::BinaryOp::LeftShift => BinaryOp::LShift,
            ast::BinaryOp::RightShift => BinaryOp::RShift,
            ast::BinaryOp::And => BinaryOp::And,
            ast::BinaryOp::Xor => BinaryOp::Xor,
            ast::BinaryOp::Or => BinaryOp::Or,
        }
    }
}

impl From<ast::UnaryOp> for UnaryOp {
    fn from(op: ast::UnaryOp) -> Self {
        match op {
            ast::UnaryOp::Negate => UnaryOp::Neg,
            ast::UnaryOp::Plus => UnaryOp::Pos,
            ast::UnaryOp::Invert => UnaryOp::Invert,
            ast::UnaryOp::Not => UnaryOp::Not,
        }
    }
}

impl From<Option<ast::Conversion>> for Conversion {
    fn from(conversion: Option<ast::Conversion>) -> Self {
        match conversion {
            None => Conversion::None,
            Some(ast::Conversion::Str) => Conversion::Str,
            Some(ast::Conversion::Repr) => Conversion::Repr,
            Some(ast::Conversion::Ascii) => Conversion::Ascii,
        }
    }
}

impl<'a> Generator<'_, 'a> {
    /// Pushes an expression that is known to be no simple operand.
    pub(super) fn compute(&mut self, expr: ExprRef<'a>) {
        let span = expr.span;
        expr.with_stack(|| match expr.kind {
            ExprKind::Name(name) => self.load_variable(span, name),
            ExprKind::Literal(literal) => self.push_constant(span, Folded::of(literal, self.context.arena)),
            ExprKind::Unary(op, operand) => {
                let operand = self.operand(operand);
                self.emit(span, Op::Unary { op: op.into(), operand });
            }
            ExprKind::Binary(..) => self.binary_chain(expr),
            ExprKind::Logical(op, operands) => self.logical(span, op, operands),
            ExprKind::Compare(first, rest) => self.comparison_chain(span, first, rest, None),
            ExprKind::Conditional { test, then, otherwise } => {
                let (other_branch, end) = (self.label(), self.label());
                self.jump_if(false, test, other_branch);
                self.push(then);
                self.jump(span, end);
                self.bind(other_branch);
                self.push(otherwise);
                self.bind(end);
            }
            ExprKind::Attribute(object, attribute) => {
                let (object, name) = (self.operand(object), self.name_id(attribute.name));
                let span = self.attribute_span(span, attribute);
                self.emit(span, Op::GetAttr { object, name });
            }
            ExprKind::Subscript(container, index) => {
                let [container, index] = self.operands([container, index]);
                self.emit(span, Op::GetItem { container, index, to: Dst::Stack });
            }
            ExprKind::Slice { lower, upper, step } => {
                [lower, upper, step].into_iter().for_each(|part| self.push_or_none(span, part));
                self.emit(span, Op::BuildSlice);
            }
            ExprKind::Call(callee, arguments) => self.call(span, callee, arguments),
            ExprKind::Tuple(items) => self.tuple(span, items),
            ExprKind::List(items) => self.list(span, items),
            ExprKind::Set(items) => self.set(span, items),
            ExprKind::Dict(items) => self.dict(span, items),
            ExprKind::Comprehension(comprehension) => self.comprehension(span, comprehension),
            ExprKind::FString([only]) => self.push(only),
            ExprKind::FString(parts) => {
                parts.iter().for_each(|part| self.push(part));
                self.emit(span, Op::BuildString { len: parts.len() as u32 });
            }
            ExprKind::TString(parts) => self.template(span, parts),
            ExprKind::Field { value, conversion, spec, .. } => {
                [value].into_iter().chain(spec).for_each(|part| self.push(part));
                self.emit(span, Op::Format { conversion: conversion.into(), spec: spec.is_some() });
            }
            ExprKind::Lambda(params, body) => self.lambda(expr, params, body),
            ExprKind::Named(target, value) => {
                self.push(value);
                self.emit(span, Op::Copy { depth: 1 });
                self.store_variable(target.span, Src::Stack, target.name);
            }
            ExprKind::Yield(value) => {
                let value = self.operand_or_none(value);
                self.emit(span, Op::Yield { value });
            }
            ExprKind::YieldFrom(iterable) => {
                let iterable = self.operand(iterable);
                self.emit(span, Op::GetIter { iterable });
                self.delegate(span);
            }
            ExprKind::Await(value) => {
                self.push(value);
                self.await_top(span, Awaited::Expression);
            }
            ExprKind::Starred(value) => {
                self.context.fail(span, "can't use starred expression here");
                self.push(value);
            }
        });
    }

    pub(super) fn push_or_none(&mut self, span: Span, expr: Option<ExprRef<'a>>) {
        match expr {
            Some(expr) => self.push(expr),
            None => self.push_constant(span, Folded::None),
        }
    }

    pub(super) fn operand_or_none(&mut self, expr: Option<ExprRef<'a>>) -> Src {
        match expr {
            Some(expr) => self.operand(expr),
            None => self.constant_source(Folded::None),
        }
    }

    /// In a chain of methods that spans lines, blames the line that has the attribute.
    pub(super) fn attribute_span(&mut self, span: Span, attribute: ast::Identifier) -> Span {
        if self.position(span).line == self.position(attribute.span).line { span } else { attribute.span.to(span) }
    }

    fn binary_chain(&mut self, expr: ExprRef<'a>) {
        let arena = self.context.arena;
        let (first, links) = expr.binary_chain();
        let mut links = links.peekable();
        // The constants at the start fold, as in `2 * 3 * x`.
        let mut folded = fold(first, arena);
        while let Some((left, &(_, op, right))) = folded.zip(links.peek())
            && let Some(result) = fold(right, arena).and_then(|right| fold::binary(left, op, right, arena))
        {
            folded = Some(result);
            links.next();
        }
        for (index, (link, op, right)) in links.enumerate() {
            let [left, right] = match folded {
                _ if index > 0 => [Src::Stack, self.operand(right)],
                Some(left) => [self.constant_source(left), self.operand(right)],
                None => self.operands([first, right]),
            };
            self.emit(link.span, Op::Binary { op: op.into(), left, right, to: Dst::Stack });
        }
    }
}
