//! Choosing the form of an operator from what its operands have been.

use super::common::*;
use super::emit::helper;
use crate::compile::UnaryOp;
use crate::jit::profile::Callee;

fn is_on_ints(op: BinaryOp, exponent: Option<i64>) -> bool {
    match op {
        BinaryOp::Pow => exponent.is_some_and(|exponent| (2..=8).contains(&exponent)),
        _ => !matches!(op, BinaryOp::TrueDiv | BinaryOp::MatMul | BinaryOp::DivMod),
    }
}

impl Translator<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, to: Dst) -> Option<Flow> {
        use BinaryOp::*;
        let (site, [left, right, _]) = (self.site(), self.site().operands);
        let both = left | right;
        let operate = if let Some(Callee::Operator { version, method }) = site.callee.get() {
            return self.call_operator(version, method, to);
        } else if both == Kinds::INT && !site.has_overflowed && is_on_ints(op, site.last_int.get()) {
            Self::on_ints
        } else if matches!((left, right), (Kinds::INT | Kinds::BOOL, Kinds::BOOL) | (Kinds::BOOL, Kinds::INT))
            && matches!(op, Add | Sub | Mul)
        {
            Self::on_bools
        } else if both.within(Kinds::WIDE) && !site.has_negative && self.is_on_wide(op) {
            Self::on_wide
        } else if left.may_be(Kinds::INT)
            && right.may_be(Kinds::INT)
            && both == Kinds::NUMBER
            && matches!(op, Add | Sub | Mul)
        {
            Self::on_numbers
        } else if (left == Kinds::FLOAT || right == Kinds::FLOAT)
            && both.within(Kinds::NUMBER)
            && matches!(op, Pow | Mod | FloorDiv)
        {
            Self::on_floats
        } else if both == Kinds::COMPLEX && matches!(op, Add | Sub | Mul) {
            Self::on_complex
        } else if both.may_be(Kinds::FLOAT)
            && both.within(Kinds::NUMBER | Kinds::OTHER)
            && matches!(op, Add | Sub | Mul | TrueDiv)
            || both == Kinds::INT && op == TrueDiv
        {
            Self::on_floats
        } else if left.may_be(Kinds::INT)
            && right.may_be(Kinds::INT)
            && site.is_distrusted
            && is_on_ints(op, site.last_int.get())
        {
            Self::on_ints
        } else {
            return self.on_anything(op, to);
        };
        let mut operands = self.sources::<2>();
        let result = operate(self, op, &mut operands);
        self.produce(result, to, &operands)
    }

    fn on_anything(&mut self, op: BinaryOp, to: Dst) -> Option<Flow> {
        // The general handler can reuse the block of a left operand that is about to go.
        let left = self.source_list()[0];
        let may_reuse = left == Src::from(to) || left == Src::Stack;
        if matches!(self.instruction().op(), Op::InPlace { .. })
            || may_reuse
            || !matches!(to, Dst::Stack | Dst::Local(_))
        {
            return None;
        }
        let (mut operands, place) = (self.sources::<2>(), self.place_for(to, 2, None));
        let result = self.ask(helper!(runtime::binary), &mut operands, Some(op as usize));
        self.put(place, result)
    }

    pub(super) fn unary(&mut self, op: UnaryOp) -> Option<Flow> {
        let seen = self.site().operands[0];
        if op == UnaryOp::Not {
            return self.push_test(*self.instruction().op());
        }
        if !matches!((op, seen), (UnaryOp::Neg, Kinds::INT | Kinds::FLOAT) | (UnaryOp::Invert, Kinds::INT)) {
            return None;
        }
        let [mut operand] = self.sources();
        if seen == Kinds::FLOAT {
            let number = self.float(&mut operand);
            let negated = self.e.ins().fneg(number);
            return self.push(Item::float(negated));
        }
        let word = self.word_of(&mut operand, Kinds::INT);
        let result = if op == UnaryOp::Neg { self.negate(word) } else { self.e.ins().ineg(word) };
        self.push(Item::int(result, Bounds::ANY))
    }
}
