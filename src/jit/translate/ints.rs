//! Arithmetic on ints of the pool.

use super::common::*;
use super::emit::Emitter;

impl Translator<'_> {
    /// Bet that the right operand is the int that it has always been, so that Cranelift knows it.
    pub(super) fn pin(&mut self, right: &mut Item) {
        // A local is as likely to be the variable of an outer loop.
        if let (Some(number), Form::Word(word), Hold::Fragile) = (self.site().last_int.get(), right.form, right.hold) {
            self.learn(right, Kinds::INT, Bounds::exactly(number));
            self.guard_is(word, Value::counter(number).bits());
            *right = Item::constant(&Value::counter(number));
        }
    }

    fn checked(&mut self, (result, overflowed): (Reg, Reg)) -> Reg {
        self.guard_against(overflowed);
        result
    }

    pub(super) fn on_ints(&mut self, op: BinaryOp, [left, right]: &mut [Item; 2]) -> Item {
        if matches!(op, BinaryOp::FloorDiv | BinaryOp::Mod) {
            self.pin(right);
        }
        let (a, b) = (self.word_of(left, Kinds::INT), self.word_of(right, Kinds::INT));
        let result = self.recall(Key::fixed(a, Part::Result(op as usize, b)), |this| {
            let word = this.int_result(op, left, right);
            Item::int(word, left.bounds.apply(op, right.bounds).unwrap_or(Bounds::ANY))
        });
        Item { hold: Hold::Owned, ..result }
    }

    /// Bools count as zero and one.
    pub(super) fn on_bools(&mut self, op: BinaryOp, operands: &mut [Item; 2]) -> Item {
        *operands = [0, 1].map(|index| self.as_int(operands[index], self.site().operands[index]));
        self.on_ints(op, operands)
    }

    /// Words are worked on as they are, where that saves steps: an int `n` is `2n + 1`.
    fn int_result(&mut self, op: BinaryOp, left: &mut Item, right: &mut Item) -> Reg {
        use BinaryOp::*;
        let (a, b) = (self.word(left), self.word(right));
        let (even, numbers) = (self.e.plus(b, -1), [a, b].map(|word| self.e.untag(word)));
        let fits = left.bounds.apply(op, right.bounds).is_some();
        match op {
            Add | Sub => {
                let combine = |e: &mut Emitter, a, b| if op == Add { e.ins().iadd(a, b) } else { e.ins().isub(a, b) };
                let sum =
                    if fits { combine(&mut self.e, a, even) } else { self.checked_sum(op, a, even, right.bounds) };
                let number = combine(&mut self.e, numbers[0], numbers[1]);
                if fits { self.e.made_from(sum, number) } else { sum }
            }
            Mul if fits => {
                let product = self.e.ins().imul(numbers[0], numbers[1]);
                self.e.tag(product)
            }
            Mul => self.multiply(a, b),
            Pow => {
                let exponent = self.site().last_int.get().unwrap_or(2);
                self.guard_is(b, Value::counter(exponent).bits());
                (1..exponent).fold(a, |power, _| self.multiply(power, a))
            }
            And => self.e.ins().band(a, b),
            Or => self.e.ins().bor(a, b),
            Xor => self.e.ins().bxor(a, even),
            FloorDiv | Mod => self.divide(op, left, right),
            _ => {
                let counts = Bounds::up_to(62);
                if !right.bounds.within(counts) {
                    let is_in_range = self.e.compare(IntCC::UnsignedLessThanOrEqual, numbers[1], counts.high);
                    self.guard(is_in_range);
                    self.learn(right, Kinds::INT, counts);
                }
                let shifted =
                    if op == RShift { self.e.ins().sshr(a, numbers[1]) } else { self.shift_left(a, numbers[1], fits) };
                self.e.ins().bor_imm_u(shifted, 1)
            }
        }
    }

    /// `word` plus or minus `even`, which is twice a number within `bounds`.
    fn checked_sum(&mut self, op: BinaryOp, word: Reg, even: Reg, bounds: Bounds) -> Reg {
        let is_addition = op == BinaryOp::Add;
        if bounds.low < 0 {
            let sum = if is_addition {
                self.e.ins().sadd_overflow(word, even)
            } else {
                self.e.ins().ssub_overflow(word, even)
            };
            return self.checked(sum);
        }
        // It has overflowed if it has moved the wrong way, which Cranelift tests in fewer instructions than the flag.
        let (sum, wrong_way) = match is_addition {
            true => (self.e.ins().iadd(word, even), IntCC::SignedLessThan),
            false => (self.e.ins().isub(word, even), IntCC::SignedGreaterThan),
        };
        let overflowed = self.e.ins().icmp(wrong_way, sum, word);
        self.checked((sum, overflowed))
    }

    fn multiply(&mut self, a: Reg, b: Reg) -> Reg {
        let (number, even) = (self.e.untag(a), self.e.plus(b, -1));
        let product = self.e.ins().smul_overflow(number, even);
        let product = self.checked(product);
        self.e.plus(product, 1)
    }

    fn shift_left(&mut self, word: Reg, count: Reg, fits: bool) -> Reg {
        let even = self.e.plus(word, -1);
        let shifted = self.e.ins().ishl(even, count);
        if !fits {
            let restored = self.e.ins().sshr(shifted, count);
            let is_whole = self.e.ins().icmp(IntCC::Equal, restored, even);
            self.guard(is_whole);
        }
        shifted
    }

    pub(super) fn divide(&mut self, op: BinaryOp, dividend: &mut Item, divisor: &mut Item) -> Reg {
        let (word, divisor_word) = (self.word_of(dividend, Kinds::INT), self.int_from(divisor, 1));
        if let Some(power @ 1..) = divisor.constant_int().filter(|divisor| divisor.count_ones() == 1) {
            let shifted = self.e.ins().sshr_imm_u(word, i64::from(power.trailing_zeros()));
            return if op == BinaryOp::Mod {
                self.e.masked(word, 2 * power - 1)
            } else {
                self.e.ins().bor_imm_u(shifted, 1)
            };
        }
        let is_positive = !self.site().has_negative || dividend.bounds.low >= 0;
        if let Some(constant @ 1..) = divisor.constant_int().filter(|_| is_positive) {
            self.int_from(dividend, 0);
            return self.divide_by_constant(op, word, constant);
        }
        let a = self.e.untag(word);
        let b = if let Some(number @ 1..) = divisor.constant_int() {
            self.e.int(number as usize)
        } else {
            self.e.untag(divisor_word)
        };
        if is_positive {
            self.int_from(dividend, 0);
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

    /// Divide a word that is not negative by twice a constant that is no power of two. The word has a bit to spare, so
    /// a reciprocal that is rounded up to 64 bits is exact, and what remains is a word already.
    fn divide_by_constant(&mut self, op: BinaryOp, word: Reg, constant: i64) -> Reg {
        let doubled = 2 * constant as u64;
        let reciprocal = self.e.bits(((1 << (64 + doubled.ilog2())) / u128::from(doubled) + 1) as u64);
        let high = self.e.ins().umulhi(word, reciprocal);
        let quotient = self.e.ins().ushr_imm_u(high, i64::from(doubled.ilog2()));
        if op != BinaryOp::Mod {
            return self.e.tag(quotient);
        }
        let multiple = self.e.ins().imul_imm_u(quotient, doubled as i64);
        self.e.ins().isub(word, multiple)
    }

    pub(super) fn negate(&mut self, word: Reg) -> Reg {
        let two = self.e.int(2);
        let difference = self.e.ins().ssub_overflow(two, word);
        self.checked(difference)
    }
}
