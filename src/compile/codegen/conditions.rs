//! Comparisons, `and`, `or` and `not`: as values, and as jumps when only their truth matters.

use super::*;
use crate::compile::fold::fold;
use crate::syntax::ast::{CompareOp, Exprs, LogicalOp};

type Link<'a> = (CompareOp, ExprRef<'a>);

/// The instruction for a comparison: one that jumps to a label if the result is as given, or one that pushes it.
fn comparison_op(op: CompareOp, [left, right]: [Src; 2], jump: Option<(bool, Label)>) -> Op {
    let holds = !matches!(op, CompareOp::IsNot | CompareOp::NotIn);
    let op = match (op, jump) {
        (CompareOp::Is | CompareOp::IsNot, None) => return Op::Is { when: holds, left, right },
        (CompareOp::In | CompareOp::NotIn, None) => return Op::In { when: holds, item: left, container: right },
        (CompareOp::Is | CompareOp::IsNot, Some((when, target))) => {
            return Op::JumpIfIs { when: when == holds, left, right, target };
        }
        (CompareOp::In | CompareOp::NotIn, Some((when, target))) => {
            return Op::JumpIfIn { when: when == holds, item: left, container: right, target };
        }
        (CompareOp::Less, _) => Comparison::Lt,
        (CompareOp::LessEqual, _) => Comparison::Le,
        (CompareOp::Equal, _) => Comparison::Eq,
        (CompareOp::NotEqual, _) => Comparison::Ne,
        (CompareOp::Greater, _) => Comparison::Gt,
        (CompareOp::GreaterEqual, _) => Comparison::Ge,
    };
    jump.map_or(Op::Compare { op, left, right }, |(when, target)| Op::JumpIfCompare { op, when, left, right, target })
}

impl<'a> Generator<'_, 'a> {
    /// Jumps if the truth of `test` equals `when`.
    pub(super) fn jump_if(&mut self, when: bool, test: ExprRef<'a>, target: Label) {
        let span = test.span;
        if let Some(truth) = fold(test, self.context.arena).and_then(Folded::truth) {
            self.mark(span);
            if truth == when {
                self.jump(span, target);
            }
            return;
        }
        test.with_stack(|| match test.kind {
            ExprKind::Unary(ast::UnaryOp::Not, operand) => self.jump_if(!when, operand, target),
            ExprKind::Logical(op, [earlier @ .., last]) => {
                let (decisive, end) = (op == LogicalOp::Or, self.label());
                for operand in earlier {
                    self.jump_if(decisive, operand, if decisive == when { target } else { end });
                }
                self.jump_if(when, last, target);
                self.bind(end);
            }
            ExprKind::Conditional { test, then, otherwise } => {
                let (other_branch, end) = (self.label(), self.label());
                self.jump_if(false, test, other_branch);
                self.jump_if(when, then, target);
                self.jump(span, end);
                self.bind(other_branch);
                self.jump_if(when, otherwise, target);
                self.bind(end);
            }
            ExprKind::Compare(first, links) => self.comparison_chain(span, first, links, Some((when, target))),
            _ => {
                let test = self.operand(test);
                self.emit(span, Op::JumpIf { when, test, target });
            }
        });
    }

    pub(super) fn logical(&mut self, span: Span, op: LogicalOp, operands: Exprs<'a>) {
        let end = self.label();
        for (index, operand) in operands.iter().enumerate() {
            if index > 0 {
                self.emit(span, Op::JumpIfOrPop { when: op == LogicalOp::Or, target: end });
            }
            self.push(operand);
        }
        self.bind(end);
    }

    /// Compiles `a < b < c` as `a < b and b < c`, with `b` evaluated once. It pushes the result, unless it is to jump.
    pub(super) fn comparison_chain(
        &mut self,
        span: Span,
        first: ExprRef<'a>,
        links: &[Link<'a>],
        jump: Option<(bool, Label)>,
    ) {
        let [earlier @ .., (last_op, last)] = links else { return };
        let (end, discard) = (self.label(), self.label());
        let on_false = if let Some((false, target)) = jump { target } else { end };
        // The left operand of the next comparison, unless it is on the stack.
        let mut left = Some(first);
        let mut kept_any = false;
        for &(op, middle) in earlier {
            let (operands, target) = if self.is_steady(middle) {
                (self.pair(left.replace(middle), middle), on_false)
            } else {
                left.take().into_iter().chain([middle]).for_each(|operand| self.push(operand));
                self.emit_all(span, [Op::Swap { depth: 2 }, Op::Copy { depth: 2 }]);
                kept_any = true;
                ([Src::Stack; 2], discard)
            };
            self.emit(span, comparison_op(op, operands, jump.map(|_| (false, target))));
            if jump.is_none() {
                self.emit(span, Op::JumpIfOrPop { when: false, target });
            }
        }
        let members = matches!(last_op, CompareOp::In | CompareOp::NotIn).then(|| self.constant_members(last));
        let operands = match members.flatten() {
            Some(members) => [left.map_or(Src::Stack, |left| self.operand(left)), members],
            None => self.pair(left, last),
        };
        self.emit(span, comparison_op(*last_op, operands, jump));
        if kept_any {
            self.jump(span, end);
            self.bind(discard);
            if jump.is_none() {
                self.emit(span, Op::Swap { depth: 2 });
            }
            self.emit(span, Op::Pop);
            self.jump(span, on_false);
        }
        self.bind(end);
    }

    fn pair(&mut self, left: Option<ExprRef<'a>>, right: ExprRef<'a>) -> [Src; 2] {
        match left {
            Some(left) => self.operands([left, right]),
            None => [Src::Stack, self.operand(right)],
        }
    }
}
