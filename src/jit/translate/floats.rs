//! Arithmetic on floats and complex numbers.

use super::common::*;
use super::emit::helper;

impl Translator<'_> {
    /// An operand as a float: one that is `seen` to be an int is converted, if that is exact.
    pub(super) fn number(&mut self, item: &mut Item, seen: Kinds) -> Reg {
        if seen == Kinds::NUMBER && matches!(item.form, Form::Word(_)) && item.kinds.may_be(Kinds::INT) {
            return self.either_number(*item);
        } else if seen != Kinds::INT && item.kinds != Kinds::INT {
            return self.float(item);
        }
        let word = self.word_of(item, Kinds::INT);
        let number = self.e.untag(word);
        if !item.bounds.within(Bounds { low: -1 << 53, high: 1 << 53 }) {
            let moved = self.e.plus(number, 1 << 53);
            let is_exact = self.e.compare(IntCC::UnsignedLessThanOrEqual, moved, 1 << 54);
            self.guard(is_exact);
        }
        self.e.ins().fcvt_from_sint(F64, number)
    }

    /// The same for one that may be either, such as a total that starts as 0.
    fn either_number(&mut self, mut item: Item) -> Reg {
        let word = self.word(&mut item);
        let (is_int, known_as) = (self.e.masked(word, 1), |kinds| Item::new(item.form, kinds, Hold::Lasting));
        let convert = |known, seen| move |this: &mut Self| this.number(&mut known_as(known), seen);
        self.choose(is_int, F64, convert(Kinds::INT, Kinds::INT), convert(Kinds::ANYTHING, Kinds::FLOAT))
    }

    /// Operands that have been two ints at times, and not at others.
    pub(super) fn on_numbers(&mut self, op: BinaryOp, operands: &mut [Item; 2]) -> Item {
        if !operands.iter().all(|operand| operand.is_boxed() && operand.kinds.may_be(Kinds::INT)) {
            return self.on_floats(op, operands);
        }
        let [a, b] = operands.each_mut().map(|operand| self.word(operand));
        let (both, mut ints, mut others) = (self.e.ins().band(a, b), *operands, *operands);
        ints.iter_mut().for_each(|int| (int.kinds, int.hold) = (Kinds::INT, Hold::Owned));
        let on_ints = |this: &mut Self| {
            let mut result = this.on_ints(op, &mut ints);
            this.word(&mut result)
        };
        let on_floats = |this: &mut Self| {
            let mut result = this.combine(op, &mut others);
            this.word_of(&mut result, Kinds::FLOAT)
        };
        let are_ints = self.e.masked(both, 1);
        let result = self.choose(are_ints, I64, on_ints, on_floats);
        operands.iter_mut().for_each(|operand| self.learn(operand, Kinds::NUMBER, Bounds::ANY));
        Item::owned(Form::Word(result), Kinds::NUMBER)
    }

    pub(super) fn on_floats(&mut self, op: BinaryOp, operands: &mut [Item; 2]) -> Item {
        let (seen, [left, right]) = (self.site().operands, &mut *operands);
        // Two ints give an int, except by true division.
        let may_be_int = |item: &Item| item.kinds.may_be(Kinds::INT);
        if op != BinaryOp::TrueDiv && may_be_int(left) && may_be_int(right) {
            let is_known =
                |item: &Item, seen: Kinds| seen != Kinds::INT && seen != Kinds::NUMBER && item.kinds != Kinds::INT;
            if !is_known(left, seen[0]) && !is_known(right, seen[1]) {
                for wide in [&mut *left, &mut *right].into_iter().filter(|item| matches!(item.form, Form::Wide(..))) {
                    self.expect(wide, Kinds::INT);
                }
                let words = [self.word(left), self.word(right)];
                let both = self.e.ins().band(words[0], words[1]);
                let are_ints = self.e.masked(both, 1);
                self.guard_against(are_ints);
            }
        }
        self.combine(op, operands)
    }

    /// `op` on two numbers that are not both ints, or true division.
    fn combine(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        let seen = self.site().operands;
        let (a, b) = (self.number(left, seen[0]), self.number(right, seen[1]));
        Item::float(match op {
            BinaryOp::Pow => return self.finite(helper!(plain::power), &[a, b]),
            BinaryOp::Mod => return self.finite(helper!(plain::remainder), &[a, b]),
            BinaryOp::FloorDiv => return self.finite(helper!(plain::floor_quotient), &[a, b]),
            BinaryOp::Add => self.e.ins().fadd(a, b),
            BinaryOp::Sub => self.e.ins().fsub(a, b),
            BinaryOp::Mul => self.e.ins().fmul(a, b),
            // The reciprocal of a power of two is exact.
            _ if let Some(power) = right.constant_int().filter(|&divisor| divisor > 0 && divisor.count_ones() == 1) => {
                let reciprocal = self.e.ins().f64const(1.0 / power as f64);
                self.e.ins().fmul(a, reciprocal)
            }
            _ => {
                let zero = self.e.ins().f64const(0.0);
                let is_zero = self.e.ins().fcmp(FloatCC::Equal, b, zero);
                self.guard_against(is_zero);
                self.e.ins().fdiv(a, b)
            }
        })
    }

    /// The float that a helper gives, guarded to be finite: anything else may be an error for the interpreter to raise.
    pub(super) fn finite(&mut self, helper: usize, arguments: &[Reg]) -> Item {
        let (result, limit) = (self.e.call(helper, arguments, &[F64])[0], self.e.ins().f64const(f64::INFINITY));
        let size = self.e.ins().fabs(result);
        let is_finite = self.e.ins().fcmp(FloatCC::LessThan, size, limit);
        self.guard(is_finite);
        Item::float(result)
    }

    pub(super) fn complex(&mut self, item: &mut Item) -> (Reg, Reg) {
        if let Form::Complex(re, im) = item.form {
            return (re, im);
        }
        let object = self.word_of(item, Kinds::COMPLEX);
        (self.e.load_as(F64, object, layout::REAL), self.e.load_as(F64, object, layout::IMAGINARY))
    }

    pub(super) fn on_complex(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        let ((a, b), (c, d)) = (self.complex(left), self.complex(right));
        let (re, im) = match op {
            BinaryOp::Add => (self.e.ins().fadd(a, c), self.e.ins().fadd(b, d)),
            BinaryOp::Sub => (self.e.ins().fsub(a, c), self.e.ins().fsub(b, d)),
            _ => {
                let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.e.ins().fmul(x, y));
                let (re, im) = (self.e.ins().fsub(ac, bd), self.e.ins().fadd(ad, bc));
                // A product that comes out as NaN may have infinities to recover.
                let has_nan = self.e.ins().fcmp(FloatCC::Unordered, re, im);
                self.guard_against(has_nan);
                (re, im)
            }
        };
        Item::owned(Form::Complex(re, im), Kinds::COMPLEX)
    }
}
