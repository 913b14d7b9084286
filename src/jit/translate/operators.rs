//! Choosing the form of an operator from what its operands have been.

use super::common::*;
use super::emit::helper;
use crate::compile::UnaryOp;
use crate::jit::profile::Callee;

/// One way to work out an operator in line.
type Arithmetic<T> = fn(&mut T, BinaryOp, &mut [Item; 2]) -> Item;

fn is_on_ints(op: BinaryOp, exponent: Option<i64>) -> bool {
    match op {
        BinaryOp::Pow => exponent.is_some_and(|exponent| (2..=8).contains(&exponent)),
        _ => !matches!(op, BinaryOp::TrueDiv | BinaryOp::MatMul | BinaryOp::DivMod),
    }
}

impl Translator<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, to: Dst) -> Option<Flow> {
        if let Some(Callee::Operator { version, method }) = self.site().callee.get() {
            return self.call_operator(version, method, to);
        }
        let Some(operate) = self.arithmetic_for(op) else { return self.on_anything(op, to) };
        let mut operands = self.sources::<2>();
        let result = operate(self, op, &mut operands);
        self.produce(result, to, &operands)
    }

    fn arithmetic_for(&self, op: BinaryOp) -> Option<Arithmetic<Self>> {
        use BinaryOp::*;
        let (site, [left, right, _]) = (self.site(), self.site().operands);
        let (both, may_be_ints) = (left | right, (left & right).may_be(Kinds::INT));
        let suits_ints = is_on_ints(op, site.last_int.get());
        let is_whole = |seen| seen == Kinds::INT || seen == Kinds::BOOL;
        let has_float = left == Kinds::FLOAT || right == Kinds::FLOAT;
        Some(match op {
            _ if both == Kinds::INT && !site.has_overflowed && suits_ints => Self::on_ints,
            _ if both.within(Kinds::WIDE) && !site.has_negative && self.is_on_wide(op) => Self::on_wide,
            Add | Sub | Mul if is_whole(left) && is_whole(right) && both != Kinds::INT => Self::on_bools,
            Add | Sub | Mul if both == Kinds::NUMBER && may_be_ints => Self::on_numbers,
            Add | Sub | Mul if both == Kinds::COMPLEX => Self::on_complex,
            // The other objects are most likely floats in boxes.
            Add | Sub | Mul | TrueDiv if both.may_be(Kinds::FLOAT) && both.within(Kinds::NUMBER | Kinds::OTHER) => {
                Self::on_floats
            }
            TrueDiv if both == Kinds::INT => Self::on_floats,
            Pow | Mod | FloorDiv if has_float && both.within(Kinds::NUMBER) => Self::on_floats,
            _ if site.is_distrusted && may_be_ints && suits_ints => Self::on_ints,
            _ => return None,
        })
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
