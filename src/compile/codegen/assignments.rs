//! Assignment in all its forms, and `del`.

use super::*;
use crate::compile::scope::Place;
use crate::syntax::ast::Exprs;

/// The longest `a, b, c = x, y, z` that one swap puts in order.
const MAX_SWAPPED: usize = 3;
/// The longest that is done without a tuple when its targets can be assigned in any order.
const MAX_PARALLEL: usize = 16;

fn plain_items(expr: ExprRef<'_>) -> Option<Exprs<'_>> {
    let (ExprKind::Tuple(items) | ExprKind::List(items)) = expr.kind else { return None };
    (!items.iter().any(|item| item.is_starred())).then_some(items)
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn assignment(&mut self, targets: Exprs<'a>, value: ExprRef<'a>) {
        if let [target] = targets {
            return self.assign(target, Some(value));
        }
        self.push(value);
        for (index, target) in targets.iter().enumerate() {
            if index + 1 < targets.len() {
                self.emit(target.span, Op::Copy { depth: 1 });
            }
            self.assign(target, None);
        }
    }

    /// Assigns `value` to a target, or else the top of the stack.
    pub(super) fn assign(&mut self, target: ExprRef<'a>, value: Option<ExprRef<'a>>) {
        let span = target.span;
        match target.kind {
            ExprKind::Name(name) => {
                let from = value.map_or(Src::Stack, |value| self.operand(value));
                self.store_variable(span, from, name);
            }
            ExprKind::Attribute(object, attribute) => {
                let [value, object] = match value {
                    Some(value) => self.operands([value, object]),
                    None => [Src::Stack, self.operand(object)],
                };
                let (span, name) = (self.attribute_span(span, attribute), self.name_id(attribute.name));
                self.emit(span, Op::SetAttr { value, object, name });
            }
            ExprKind::Subscript(container, index) => {
                let [value, container, index] = match value {
                    Some(value) => self.operands([value, container, index]),
                    None => {
                        let [container, index] = self.operands([container, index]);
                        [Src::Stack, container, index]
                    }
                };
                self.emit(span, Op::SetItem { value, container, index });
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                let sides = plain_items(target).zip(value.and_then(plain_items));
                if !sides.is_some_and(|(targets, values)| self.assign_in_parallel(span, targets, values)) {
                    self.unpack(span, items, value);
                }
            }
            // The parser lets nothing else through but a starred target.
            _ => self.context.fail(span, "starred assignment target must be in a list or tuple"),
        }
    }

    /// Compiles `a, b = x, y` without a tuple, if it can.
    fn assign_in_parallel(&mut self, span: Span, targets: Exprs<'a>, values: Exprs<'a>) -> bool {
        let len = targets.len();
        if len != values.len() || len > MAX_PARALLEL {
            return false;
        }
        let mut seen = Vec::new();
        let in_any_order = targets.iter().all(|target| match target.kind {
            ExprKind::Name(name) => {
                let place = self.variable(name).place;
                let is_new = !seen.contains(&place);
                seen.push(place);
                is_new && matches!(place, Place::Local(_))
            }
            _ => false,
        });
        if !in_any_order && len > MAX_SWAPPED {
            return false;
        }
        values.iter().for_each(|value| self.push(value));
        if in_any_order || len == 1 {
            targets.iter().rev().for_each(|target| self.assign(target, None));
        } else {
            self.emit(span, Op::Swap { depth: len as u32 });
            targets.iter().for_each(|target| self.assign(target, None));
        }
        true
    }

    fn unpack(&mut self, span: Span, targets: Exprs<'a>, value: Option<ExprRef<'a>>) {
        if let Some(before) = targets.iter().position(|target| target.is_starred()) {
            let after = &targets[before + 1..];
            if after.iter().any(|target| target.is_starred()) {
                self.context.fail(span, "multiple starred expressions in assignment");
            }
            value.into_iter().for_each(|value| self.push(value));
            self.emit(span, Op::UnpackStar { before: before as u32, after: after.len() as u32 });
        } else {
            let from = value.map_or(Src::Stack, |value| self.operand(value));
            self.emit(span, Op::Unpack { from, len: targets.len() as u32 });
        }
        for target in targets {
            self.assign(if let ExprKind::Starred(inner) = target.kind { inner } else { target }, None);
        }
    }

    pub(super) fn augmented_assignment(&mut self, span: Span, target: ExprRef<'a>, op: BinaryOp, value: ExprRef<'a>) {
        let (read, write, pushed) = match target.kind {
            ExprKind::Attribute(object, attribute) => {
                let (object, name) = (self.lasting_operand(object), self.name_id(attribute.name));
                (Op::GetAttr { object, name }, Op::SetAttr { value: Src::Stack, object, name }, [Some(object), None])
            }
            ExprKind::Subscript(container, index) => {
                let (container, index) = (self.lasting_operand(container), self.lasting_operand(index));
                let read = Op::GetItem { container, index, to: Dst::Stack };
                (read, Op::SetItem { value: Src::Stack, container, index }, [Some(container), Some(index)])
            }
            _ => {
                let [left, right] = self.operands([target, value]);
                self.emit(span, Op::InPlace { op, left, right, to: Dst::Stack });
                return self.assign(target, None);
            }
        };
        // What was pushed serves both the read and the write, and the result must end up under it.
        let depth = pushed.iter().filter(|&&source| source == Some(Src::Stack)).count() as u32;
        (0..depth).for_each(|_| self.emit(target.span, Op::Copy { depth }));
        self.emit(target.span, read);
        let right = self.operand(value);
        self.emit(span, Op::InPlace { op, left: Src::Stack, right, to: Dst::Stack });
        (2..depth + 2).rev().for_each(|depth| self.emit(target.span, Op::Swap { depth }));
        self.emit(target.span, write);
    }

    pub(super) fn delete(&mut self, target: ExprRef<'a>) {
        match target.kind {
            ExprKind::Name(name) => self.delete_variable(target.span, name),
            ExprKind::Attribute(object, attribute) => {
                let (object, name) = (self.operand(object), self.name_id(attribute.name));
                self.emit(target.span, Op::DeleteAttr { object, name });
            }
            ExprKind::Subscript(container, index) => {
                let [container, index] = self.operands([container, index]);
                self.emit(target.span, Op::DeleteItem { container, index });
            }
            _ => target.kind.for_each_child(|item| self.delete(item)),
        }
    }
}
