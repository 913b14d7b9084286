//! Arithmetic and comparisons. A wide int is a pair of words, and Cranelift drops the high one where nothing uses it.

use super::common::*;
use super::emit::Emitter;
use crate::jit::ir::Math;

const ON_INTS: [IntCC; 6] = [
    IntCC::SignedLessThan,
    IntCC::SignedLessThanOrEqual,
    IntCC::Equal,
    IntCC::NotEqual,
    IntCC::SignedGreaterThan,
    IntCC::SignedGreaterThanOrEqual,
];
const ON_FLOATS: [FloatCC; 6] = [
    FloatCC::LessThan,
    FloatCC::LessThanOrEqual,
    FloatCC::Equal,
    FloatCC::NotEqual,
    FloatCC::GreaterThan,
    FloatCC::GreaterThanOrEqual,
];

impl Emitter<'_> {
    fn on_words(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        use BinaryOp::*;
        match op {
            Add => self.ins().iadd(a, b),
            Sub => self.ins().isub(a, b),
            Mul => self.ins().imul(a, b),
            And => self.ins().band(a, b),
            Or => self.ins().bor(a, b),
            Xor => self.ins().bxor(a, b),
            LShift => self.ins().ishl(a, b),
            RShift => self.ins().sshr(a, b),
            FloorDiv => self.ins().udiv(a, b),
            Mod => self.ins().urem(a, b),
            TrueDiv | Pow | MatMul | DivMod => unreachable!("the builder does these in other ways"),
        }
    }

    /// Divide a word that is not negative by a constant that is no power of two. The word has a bit to spare, so a
    /// reciprocal that is rounded up to 64 bits is exact.
    fn divide_by_constant(&mut self, op: BinaryOp, dividend: Reg, divisor: u64) -> Reg {
        let reciprocal = self.int(((1 << (64 + divisor.ilog2())) / u128::from(divisor) + 1) as i64);
        let high = self.ins().umulhi(dividend, reciprocal);
        let quotient = self.ins().ushr_imm_u(high, i64::from(divisor.ilog2()));
        if op == BinaryOp::FloorDiv {
            return quotient;
        }
        let multiple = self.ins().imul_imm_u(quotient, divisor as i64);
        self.ins().isub(dividend, multiple)
    }

    pub fn compare_pairs(&mut self, op: Comparison, [a, a_high]: [Reg; 2], [b, b_high]: [Reg; 2]) -> Reg {
        let condition = ON_INTS[op as usize];
        let by_low = self.ins().icmp(condition.unsigned(), a, b);
        let by_high = self.ins().icmp(condition, a_high, b_high);
        let are_level = self.ins().icmp(IntCC::Equal, a_high, b_high);
        self.ins().select(are_level, by_low, by_high)
    }

    /// Whether a word lies within bounds that a word holds.
    pub fn word_within(&mut self, number: Reg, bounds: Bounds) -> Reg {
        let from_low = self.plus(number, (bounds.low as i64).wrapping_neg());
        match (bounds.high - bounds.low) as i64 {
            i64::MAX => self.compare(IntCC::SignedGreaterThanOrEqual, from_low, 0),
            span => self.compare(IntCC::UnsignedLessThanOrEqual, from_low, span),
        }
    }

    pub fn pair_within(&mut self, [low, high]: [Reg; 2], bounds: Bounds) -> Reg {
        let expected_high = match bounds {
            _ if bounds.within(Bounds::DIGIT) => self.int(0),
            _ if bounds.within(Bounds::WORD) => self.shift_right(low, 63),
            _ => {
                let [from, to] =
                    [bounds.low, bounds.high].map(|limit| [self.int(limit as i64), self.int((limit >> 64) as i64)]);
                let is_above = self.compare_pairs(Comparison::Ge, [low, high], from);
                let is_below = self.compare_pairs(Comparison::Le, [low, high], to);
                return self.ins().band(is_above, is_below);
            }
        };
        let is_short = self.ins().icmp(IntCC::Equal, high, expected_high);
        if bounds == Bounds::DIGIT || bounds == Bounds::WORD {
            return is_short;
        }
        let fits = self.word_within(low, bounds);
        self.ins().band(is_short, fits)
    }
}

impl Lowering<'_> {
    pub(super) fn has_wide(&self, node: &Node) -> bool {
        node.rep == Rep::Wide || node.inputs.iter().any(|&input| self.graph[input].rep == Rep::Wide)
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, node: &Node) -> Reg {
        let a = self.value(node.inputs[0]);
        let b = self.value(node.inputs[1]);
        match (node.rep, op, self.graph[node.inputs[1]].kind) {
            (Rep::Float, BinaryOp::Add, _) => self.e.ins().fadd(a, b),
            (Rep::Float, BinaryOp::Sub, _) => self.e.ins().fsub(a, b),
            (Rep::Float, BinaryOp::Mul, _) => self.e.ins().fmul(a, b),
            (Rep::Float, ..) => self.e.ins().fdiv(a, b),
            (_, BinaryOp::FloorDiv | BinaryOp::Mod, Kind::Constant(divisor)) if divisor.count_ones() > 1 => {
                self.e.divide_by_constant(op, a, divisor as u64)
            }
            _ => self.e.on_words(op, a, b),
        }
    }

    pub(super) fn wide_arithmetic(&mut self, op: BinaryOp, node: &Node) -> [Reg; 2] {
        use BinaryOp::*;
        let [a, a_high] = self.pair(node.inputs[0]);
        let [b, b_high] = self.pair(node.inputs[1]);
        let are_words = node.inputs.iter().all(|&input| self.graph[input].rep == Rep::Int);
        let e = &mut self.e;
        let mut low = e.on_words(op, a, b);
        let high = match op {
            Add | Sub => {
                let carries = if op == Add {
                    e.ins().icmp(IntCC::UnsignedLessThan, low, a)
                } else {
                    e.ins().icmp(IntCC::UnsignedLessThan, a, b)
                };
                let high = e.on_words(op, a_high, b_high);
                let carry = e.ins().uextend(I64, carries);
                e.on_words(op, high, carry)
            }
            Mul if are_words => e.ins().smulhi(a, b),
            Mul => {
                let crossed = [e.ins().umulhi(a, b), e.ins().imul(a, b_high), e.ins().imul(a_high, b)];
                let sum = e.ins().iadd(crossed[0], crossed[1]);
                e.ins().iadd(sum, crossed[2])
            }
            // What crosses between the words moves in two steps, since a shift by 64 would be none.
            LShift => {
                let halved = e.ins().ushr_imm_u(a, 1);
                let rest = e.ins().bxor_imm_u(b, 63);
                let crossing = e.ins().ushr(halved, rest);
                let shifted = e.ins().ishl(a_high, b);
                e.ins().bor(shifted, crossing)
            }
            RShift => {
                let doubled = e.shift_left(a_high, 1);
                let rest = e.ins().bxor_imm_u(b, 63);
                let crossing = e.ins().ishl(doubled, rest);
                let shifted = e.ins().ushr(a, b);
                low = e.ins().bor(shifted, crossing);
                e.ins().sshr(a_high, b)
            }
            _ => e.on_words(op, a_high, b_high),
        };
        [low, if node.rep == Rep::Int { e.shift_right(low, 63) } else { high }]
    }

    pub(super) fn checked(&mut self, id: Id, op: BinaryOp, node: &Node) -> Reg {
        let a = self.value(node.inputs[0]);
        let b = self.value(node.inputs[1]);
        let exit = self.exit(id);
        let (result, overflows) = match op {
            BinaryOp::Mul => self.e.ins().smul_overflow(a, b),
            // It has overflowed if it has moved the wrong way, which Cranelift tests in fewer instructions than the flag.
            _ if self.graph[node.inputs[1]].ty.bounds.low >= 0 => {
                let result = self.e.on_words(op, a, b);
                let wrong_way = if op == BinaryOp::Add { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
                (result, self.e.ins().icmp(wrong_way, result, a))
            }
            BinaryOp::Add => self.e.ins().sadd_overflow(a, b),
            _ => self.e.ins().ssub_overflow(a, b),
        };
        self.e.when(overflows, exit);
        result
    }

    pub(super) fn math(&mut self, function: Math, node: &Node) -> Reg {
        let number = self.value(node.inputs[0]);
        match function {
            Math::Negate => self.e.ins().fneg(number),
            Math::Abs => self.e.ins().fabs(number),
            Math::Sqrt => self.e.ins().sqrt(number),
            Math::MultiplyAdd => {
                let inputs = self.inputs(node);
                self.e.ins().fma(number, inputs[1], inputs[2])
            }
            Math::BitLength => {
                let all = self.e.int(64);
                let zeros = self.e.ins().clz(number);
                self.e.ins().isub(all, zeros)
            }
        }
    }

    pub(super) fn comparison(&mut self, op: Comparison, left: Id, right: Id) -> Reg {
        let a = self.value(left);
        let b = self.value(right);
        let nodes = [&self.graph[left], &self.graph[right]];
        if nodes[0].rep == Rep::Float {
            self.e.ins().fcmp(ON_FLOATS[op as usize], a, b)
        } else if nodes.iter().all(|node| node.rep != Rep::Wide) {
            self.e.ins().icmp(ON_INTS[op as usize], a, b)
        } else if nodes.iter().all(|node| node.ty.bounds.within(Bounds::DIGIT)) {
            self.e.ins().icmp(ON_INTS[op as usize].unsigned(), a, b)
        } else {
            let a = self.pair(left);
            let b = self.pair(right);
            self.e.compare_pairs(op, a, b)
        }
    }

    pub(super) fn within(&mut self, node: &Node) -> Reg {
        let pair = self.pair(node.inputs[0]);
        let bounds = self.graph[node.inputs[1]].ty.bounds.union(self.graph[node.inputs[2]].ty.bounds);
        if self.graph[node.inputs[0]].rep == Rep::Int {
            self.e.word_within(pair[0], bounds)
        } else {
            self.e.pair_within(pair, bounds)
        }
    }
}
