//! Arithmetic on ints of the pool, floats and complex numbers.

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
        } else if both.within(Kinds::WIDE) && !site.has_negative && self.is_on_wide(op) {
            Self::on_wide
        } else if op == Pow && left == Kinds::FLOAT && site.last_int.get() == Some(2) {
            Self::on_square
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

    /// Bet that the right operand is the int that it has always been, so that Cranelift knows it.
    pub(super) fn pin(&mut self, right: &mut Item) {
        // A local is as likely to be the variable of an outer loop.
        if let (Some(number), Form::Word(word), Hold::Fragile) = (self.site().last_int.get(), right.form, right.hold) {
            let is_same = self.e.equals(word, Value::counter(number).bits());
            self.guard(is_same);
            *right = Item::constant(&Value::counter(number));
        }
    }

    fn checked(&mut self, (result, overflowed): (Reg, Reg)) -> Reg {
        self.guard_against(overflowed);
        result
    }

    /// Words are worked on as they are, where that saves steps: an int `n` is `2n + 1`.
    fn on_ints(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        use BinaryOp::*;
        if matches!(op, FloorDiv | Mod) {
            self.pin(right);
        }
        let (a, b) = (self.word_of(left, Kinds::INT), self.word_of(right, Kinds::INT));
        let (even, number) = (self.e.plus(b, -1), self.e.untag(b));
        Item::int(match op {
            Add | Sub => {
                let sum =
                    if op == Add { self.e.ins().sadd_overflow(a, even) } else { self.e.ins().ssub_overflow(a, even) };
                self.checked(sum)
            }
            Mul => self.multiply(a, b),
            Pow => {
                let exponent = self.site().last_int.get().unwrap_or(2);
                let is_expected = self.e.equals(b, Value::counter(exponent).bits());
                self.guard(is_expected);
                (1..exponent).fold(a, |power, _| self.multiply(power, a))
            }
            And => self.e.ins().band(a, b),
            Or => self.e.ins().bor(a, b),
            Xor => self.e.ins().bxor(a, even),
            FloorDiv | Mod => self.divide(op, a, b, right.constant_int()),
            _ => {
                let is_in_range = self.e.compare(IntCC::UnsignedLessThan, number, 63);
                self.guard(is_in_range);
                let shifted = if op == RShift { self.e.ins().sshr(a, number) } else { self.shift_left(a, number) };
                self.e.ins().bor_imm_u(shifted, 1)
            }
        })
    }

    fn multiply(&mut self, a: Reg, b: Reg) -> Reg {
        let (number, even) = (self.e.untag(a), self.e.plus(b, -1));
        let product = self.e.ins().smul_overflow(number, even);
        let product = self.checked(product);
        self.e.plus(product, 1)
    }

    fn shift_left(&mut self, word: Reg, count: Reg) -> Reg {
        let even = self.e.plus(word, -1);
        let shifted = self.e.ins().ishl(even, count);
        let restored = self.e.ins().sshr(shifted, count);
        let is_whole = self.e.ins().icmp(IntCC::Equal, restored, even);
        self.guard(is_whole);
        shifted
    }

    pub(super) fn divide(&mut self, op: BinaryOp, a: Reg, b: Reg, divisor: Option<i64>) -> Reg {
        if let Some(power @ 1..) = divisor.filter(|divisor| divisor.count_ones() == 1) {
            let shifted = self.e.ins().sshr_imm_u(a, i64::from(power.trailing_zeros()));
            return if op == BinaryOp::Mod {
                self.e.masked(a, 2 * power - 1)
            } else {
                self.e.ins().bor_imm_u(shifted, 1)
            };
        }
        if !divisor.is_some_and(i64::is_positive) {
            let is_positive = self.e.compare(IntCC::SignedGreaterThan, b, 1);
            self.guard(is_positive);
        }
        let a = self.e.untag(a);
        let b = if let Some(divisor @ 1..) = divisor { self.e.int(divisor as usize) } else { self.e.untag(b) };
        if !self.site().has_negative {
            let is_negative = self.e.compare(IntCC::SignedLessThan, a, 0);
            self.guard_against(is_negative);
            let result = if op == BinaryOp::Mod { self.e.ins().urem(a, b) } else { self.e.ins().udiv(a, b) };
            return self.e.tag(result);
        }
        // Below zero, the floor of a / b is the complement of (the complement of a) / b.
        let sign = self.e.ins().sshr_imm_u(a, 63);
        let folded = self.e.ins().bxor(a, sign);
        let quotient = self.e.ins().udiv(folded, b);
        let mut result = self.e.ins().bxor(quotient, sign);
        if op == BinaryOp::Mod {
            let multiple = self.e.ins().imul(result, b);
            result = self.e.ins().isub(a, multiple);
        }
        self.e.tag(result)
    }

    /// An operand as a float: one that is `seen` to be an int is converted, if that is exact.
    pub(super) fn number(&mut self, item: &mut Item, seen: Kinds) -> Reg {
        if seen == Kinds::NUMBER && matches!(item.form, Form::Word(_)) && item.kinds.may_be(Kinds::INT) {
            return self.either_number(*item);
        } else if seen != Kinds::INT && item.kinds != Kinds::INT {
            return self.float(item);
        }
        let word = self.word_of(item, Kinds::INT);
        let number = self.e.untag(word);
        if item.constant_int().is_none_or(|number| number.unsigned_abs() > 1 << 53) {
            let moved = self.e.plus(number, 1 << 53);
            let is_exact = self.e.compare(IntCC::UnsignedLessThanOrEqual, moved, 1 << 54);
            self.guard(is_exact);
        }
        self.e.ins().fcvt_from_sint(F64, number)
    }

    /// The same for one that may be either, such as a total that starts as 0.
    fn either_number(&mut self, mut item: Item) -> Reg {
        let (word, done) = (self.word(&mut item), self.e.create_block());
        let (number, is_int) = (self.e.append_block_param(done, F64), self.e.masked(word, 1));
        let convert = |this: &mut Self, known, seen| {
            let number = this.number(&mut Item::new(item.form, known, Hold::Lasting), seen);
            this.e.ins().jump(done, &[number.into()]);
        };
        self.failure();
        self.side_path(is_int, |this| convert(this, Kinds::INT, Kinds::INT));
        convert(self, Kinds::ANYTHING, Kinds::FLOAT);
        self.e.switch_to_block(done);
        number
    }

    fn on_floats(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        let seen = self.site().operands;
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
        let (a, b) = (self.number(left, seen[0]), self.number(right, seen[1]));
        Item::float(match op {
            BinaryOp::Add => self.e.ins().fadd(a, b),
            BinaryOp::Sub => self.e.ins().fsub(a, b),
            BinaryOp::Mul => self.e.ins().fmul(a, b),
            _ => {
                let zero = self.e.ins().f64const(0.0);
                let is_zero = self.e.ins().fcmp(FloatCC::Equal, b, zero);
                self.guard_against(is_zero);
                self.e.ins().fdiv(a, b)
            }
        })
    }

    fn on_square(&mut self, _: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        let (base, exponent) = (self.float(left), self.word_of(right, Kinds::INT));
        let is_two = self.e.equals(exponent, Value::counter(2).bits());
        self.guard(is_two);
        self.finite(helper!(runtime::square), &[base])
    }

    /// The float that a helper gives, guarded to be below infinity: an overflow is the interpreter's to raise.
    pub(super) fn finite(&mut self, helper: usize, arguments: &[Reg]) -> Item {
        let (result, limit) = (self.e.call(helper, arguments, &[F64])[0], self.e.ins().f64const(f64::INFINITY));
        let is_finite = self.e.ins().fcmp(FloatCC::LessThan, result, limit);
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

    fn on_complex(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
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
        self.push(Item::int(result))
    }

    pub(super) fn negate(&mut self, word: Reg) -> Reg {
        let two = self.e.int(2);
        let difference = self.e.ins().ssub_overflow(two, word);
        self.checked(difference)
    }
}
