//! Arithmetic on ints of one or two digits that are not negative: hashes, random number
//! generators, and products that are reduced again at once. They stay out of the heap meanwhile.

use super::common::*;
use super::emit::helper;
use crate::types::int::INT;

impl Translator<'_> {
    /// Whether the op's operands and result fit. Two digits are taken only from an op just before.
    pub(super) fn is_on_wide(&self, op: BinaryOp) -> bool {
        use BinaryOp::*;
        let ([left, right, _], sources) = (self.site().operands, self.source_list());
        let below = usize::from(sources[1] == Src::Stack);
        let is_unboxed = sources[0] == Src::Stack
            && matches!(self.state.stack[self.state.stack.len() - 1 - below].form, Form::Wide(..));
        let takes_two_digits = is_unboxed && matches!(op, Add | And | Or | Xor | Mod | RShift);
        let modulus_is_two_to_64 = op == Mod && self.is_two_to_64(sources[1]);
        (left.within(Kinds::WORD) || takes_two_digits)
            && (right.within(Kinds::WORD) || modulus_is_two_to_64)
            && matches!(op, Add | Sub | Mul | And | Or | Xor | Mod | FloorDiv | LShift | RShift)
    }

    fn is_two_to_64(&self, source: Src) -> bool {
        let Src::Const(id) = source else { return false };
        let constant = &self.routine.code.tables().constants[id.0 as usize];
        crate::types::int::IntView::of_exact(constant).is_some_and(|int| !int.negative && int.digits() == [0, 1])
    }

    pub(super) fn fits_pool(&mut self, low: Reg, high: Option<Reg>) -> Reg {
        let mut excess = self.e.ins().ushr_imm_u(low, 62);
        if let Some(high) = high {
            excess = self.e.ins().bor(excess, high);
        }
        self.e.equals(excess, 0)
    }

    /// An operand that is guarded to have one digit.
    pub(super) fn digit(&mut self, item: &mut Item, seen: Kinds) -> Reg {
        if let Form::Wide(low, high) = item.form {
            high.inspect(|&high| self.guard_against(high));
            return low;
        }
        if seen == Kinds::INT || item.kinds == Kinds::INT {
            let word = self.int_from(item, 0);
            return self.e.untag(word);
        }
        let word = self.boxed_word(item);
        let digit = self.recall_word(Key::fixed(word, Part::Digit), |this| this.only_digit(word));
        self.learn(item, Kinds::WORD, Bounds::ANY);
        digit
    }

    fn only_digit(&mut self, word: Reg) -> Reg {
        // Which form a random number has is a toss-up, so there is no branch on it: for an int of
        // the pool, a stand-in is read.
        let (is_pooled, stand_in) = (self.e.masked(word, 1), self.e.bits(self.measured.any_digit.bits()));
        let object = self.e.ins().select(is_pooled, stand_in, word);
        self.object_of(&mut Item::unknown(object), INT.as_value().bits());
        let (len, sign) = (self.e.load(object, layout::LEN), self.e.load_byte(object, self.measured.int_sign));
        let (extra_digits, word_sign) = (self.e.plus(len, -1), self.e.ins().ushr_imm_u(word, 63));
        let signs = self.e.ins().bor(sign, word_sign);
        let unfit = self.e.ins().bor(extra_digits, signs);
        self.guard_against(unfit);
        let (pooled, stored) = (self.e.untag(word), self.e.load(object, self.measured.int_digits));
        self.e.ins().select(is_pooled, pooled, stored)
    }

    pub(super) fn on_wide(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        use BinaryOp::*;
        let seen = self.site().operands;
        let (low, high) = match left.form {
            Form::Wide(low, high) if matches!(op, Add | And | Or | Xor | Mod | RShift) => (low, high),
            _ => (self.digit(left, seen[0]), None),
        };
        if op == Mod && self.is_two_to_64(self.source_list()[1]) {
            return Item::owned(Form::Wide(low, None), Kinds::WORD);
        }
        if matches!(op, Mod | FloorDiv | LShift | RShift) {
            self.pin(right);
        }
        let other = self.digit(right, seen[1]);
        let (low, high) = match op {
            And => (self.e.ins().band(low, other), None),
            Or => (self.e.ins().bor(low, other), high),
            Xor => (self.e.ins().bxor(low, other), high),
            Mul => (self.e.ins().imul(low, other), Some(self.e.ins().umulhi(low, other))),
            Add => self.wide_sum(low, high, other),
            Sub => {
                let is_below_zero = self.e.ins().icmp(IntCC::UnsignedLessThan, low, other);
                self.guard_against(is_below_zero);
                (self.e.ins().isub(low, other), None)
            }
            Mod | FloorDiv => (self.wide_division(op, low, high, other), None),
            _ => self.wide_shift(op, low, high, other),
        };
        if matches!(op, And | Mod) && right.kinds == Kinds::INT {
            return Item::int(self.e.tag(low), Bounds::up_to(right.bounds.high.max(0)));
        }
        Item::owned(Form::Wide(low, high), if high.is_some() { Kinds::WIDE } else { Kinds::WORD })
    }

    fn wide_sum(&mut self, low: Reg, high: Option<Reg>, other: Reg) -> (Reg, Option<Reg>) {
        let (sum, carried) = self.e.ins().uadd_overflow(low, other);
        let carry = self.e.ins().uextend(I64, carried);
        let Some(high) = high else { return (sum, Some(carry)) };
        let (high, overflowed) = self.e.ins().uadd_overflow(high, carry);
        self.guard_against(overflowed);
        (sum, Some(high))
    }

    fn wide_division(&mut self, op: BinaryOp, low: Reg, high: Option<Reg>, divisor: Reg) -> Reg {
        self.guard(divisor);
        match (high, self.site().last_int.get()) {
            (_, Some(power)) if op == BinaryOp::Mod && power.count_ones() == 1 => {
                let mask = self.e.plus(divisor, -1);
                let is_expected = self.e.equals(divisor, power as u64);
                self.guard(is_expected);
                self.e.ins().band(low, mask)
            }
            (Some(high), _) => self.e.call(helper!(runtime::wide_remainder), &[low, high, divisor], &[I64])[0],
            (None, _) if op == BinaryOp::Mod => self.e.ins().urem(low, divisor),
            (None, _) => self.e.ins().udiv(low, divisor),
        }
    }

    fn wide_shift(&mut self, op: BinaryOp, low: Reg, high: Option<Reg>, count: Reg) -> (Reg, Option<Reg>) {
        let is_in_range = self.e.compare(IntCC::UnsignedLessThan, count, 64);
        self.guard(is_in_range);
        // What crosses between the digits moves in two steps, since a shift by 64 would be none.
        let rest = self.e.ins().bxor_imm_u(count, 63);
        if op == BinaryOp::LShift {
            let halved = self.e.ins().ushr_imm_u(low, 1);
            return (self.e.ins().ishl(low, count), Some(self.e.ins().ushr(halved, rest)));
        }
        let shifted = self.e.ins().ushr(low, count);
        let Some(high) = high else { return (shifted, None) };
        let doubled = self.e.ins().ishl_imm_u(high, 1);
        let crossing = self.e.ins().ishl(doubled, rest);
        (self.e.ins().bor(shifted, crossing), Some(self.e.ins().ushr(high, count)))
    }
}
