//! Arithmetic on ints of one or two machine words.
//!
//! Bounds say which results cannot overflow. For the others the profile chooses: a check, two words, or a virtual
//! object, whose low bits can be had without it. What these functions call a *number* is unboxed.

use super::common::*;
use super::merge::origin;

const SHIFTS: Bounds = Bounds::new(0, 63);
const POSITIVE: Bounds = Bounds::new(1, i128::MAX);
/// A power with a constant exponent up to this is multiplied out.
const MAX_EXPONENT: i128 = 8;

fn rep_for(bounds: Bounds) -> Rep {
    if bounds.within(Bounds::WORD) { Rep::Int } else { Rep::Wide }
}

impl Builder {
    /// The number in an int or a bool, guarded to be no larger than those that the op has seen.
    pub(super) fn int(&mut self, value: Id) -> Step<Id> {
        let ty = self.case(value)?;
        let value = self.resolve(value);
        let node = &self.graph[value];
        if let Some(number) = self.known_int(value).filter(|&number| Bounds::exactly(number).within(Bounds::WIDE)) {
            return Ok(self.number(number));
        }
        match (node.rep, ty.kinds) {
            (Rep::Int | Rep::Wide, _) => Ok(value),
            (_, Kinds::BOOL) => {
                let truth = self.unboxed(value, Rep::Bool);
                Ok(self.pure(Kind::Convert, &[truth], Rep::Int, Ty::int(ty.bounds)))
            }
            (_, Kinds::INT) => Ok(self.unboxed(value, Rep::Int)),
            (_, kinds) if !kinds.within(Kinds::ANY_INT) || matches!(node.kind, Kind::Virtual | Kind::Constant(_)) => {
                Err(Stop::Decline)
            }
            _ if node.kind == Kind::Convert => Ok(node.inputs[0]),
            _ => match self.seen(value).bounds {
                seen if seen.is_empty() || seen == Bounds::ANY || !self.is_trusted() => Err(Stop::Decline),
                seen if seen.within(Bounds::POOL) => self.small_int(value),
                seen => self.unbox(value, seen),
            },
        }
    }

    /// The number in a word that is guarded to be an int within these bounds, in the pool or on the heap.
    pub(super) fn unbox(&mut self, word: Id, bounds: Bounds) -> Step<Id> {
        let unboxed = self.pure_check(Kind::Unbox, &[word], rep_for(bounds), Ty::int(bounds))?;
        self.learn(word, Ty::of_kinds(Kinds::ANY_INT));
        self.narrow(unboxed, bounds)
    }

    /// The number in a value that is guarded to be an int of one word.
    pub(super) fn small_int(&mut self, value: Id) -> Step<Id> {
        if matches!(self.rep(value), Rep::Int | Rep::Wide) {
            return self.narrow(self.resolve(value), Bounds::WORD);
        }
        self.expect(value, Kinds::INT).map(|value| self.unboxed(value, Rep::Int))
    }

    pub(super) fn lies_within(&mut self, number: Id, wanted: Bounds) -> Id {
        let bounds = self.bounds(number);
        let possible = self.bounds(number).intersection(wanted);
        if bounds.within(wanted) || possible.is_empty() {
            return self.truth_constant(!possible.is_empty());
        }
        let [low, high] = [possible.low, possible.high].map(|limit| self.number(limit));
        match (possible.low > bounds.low, possible.high < bounds.high) {
            (true, false) => self.compare_ints(Comparison::Ge, number, low),
            (false, true) => self.compare_ints(Comparison::Le, number, high),
            _ => self.condition(Kind::Within, &[number, low, high]),
        }
    }

    /// A number that is guarded to lie within bounds, in as few words as those allow.
    pub(super) fn narrow(&mut self, number: Id, wanted: Bounds) -> Step<Id> {
        let fits = self.lies_within(number, wanted);
        self.guard(fits)?;
        let bounds = self.bounds(number).intersection(wanted);
        Ok(match (bounds.only(), self.graph[number].rep) {
            (Some(only), _) => self.number(only),
            (_, Rep::Wide)
                if bounds.within(Bounds::WORD)
                    || bounds.within(Bounds::DIGIT) && !self.graph[number].ty.bounds.within(Bounds::DIGIT) =>
            {
                self.pure(Kind::Convert, &[number], rep_for(bounds), Ty::int(bounds))
            }
            _ => number,
        })
    }

    pub(super) fn compare_ints(&mut self, op: Comparison, a: Id, b: Id) -> Id {
        let can_hold = |op: Comparison| !self.bounds(a).given(op, self.bounds(b)).is_empty();
        match (can_hold(op), can_hold(op.negated())) {
            _ if a == b => self.truth_constant(op.accepts(std::cmp::Ordering::Equal)),
            (true, true) => self.condition(Kind::Compare(op), &[a, b]),
            (holds, _) => self.truth_constant(holds),
        }
    }

    /// An operation whose result is known to fit two words.
    pub(super) fn compute(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        use BinaryOp::*;
        let left = self.bounds(a);
        let right = self.bounds(b);
        let exact = left.only().zip(right.only()).and_then(|(a, b)| match op {
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            Mod => a.checked_rem_euclid(b),
            _ => None,
        });
        match (op, right.only()) {
            _ if let Some(exact) = exact => return self.number(exact),
            (Add | Sub | Or | Xor | LShift | RShift, Some(0)) | (Mul | FloorDiv, Some(1)) => return a,
            _ => {}
        }
        let bounds = left.apply(op, right).unwrap_or(Bounds::ANY);
        self.pure(Kind::Arithmetic(op), &[a, b], rep_for(bounds), Ty::int(bounds))
    }

    pub(super) fn compute_with(&mut self, op: BinaryOp, a: Id, constant: i128) -> Id {
        let b = self.number(constant);
        self.compute(op, a, b)
    }

    /// An operation on machine words whose result wraps around, and is known to be within `bounds` if it is used.
    pub(super) fn wrapping(&mut self, op: BinaryOp, a: Id, b: Id, bounds: Bounds) -> Id {
        if self.bounds(a).apply(op, self.bounds(b)).is_some_and(|exact| exact.within(bounds)) {
            return self.compute(op, a, b);
        }
        self.emit(Kind::Arithmetic(op), &[a, b], Rep::Int, Ty::int(bounds))
    }

    /// Bet that a number which was read from a variable or an attribute is what it has always been.
    fn pinned(&mut self, value: Id) -> Step<Id> {
        let usual = self.seen(value).number.get();
        let source = self.graph[origin(&self.graph, self.resolve(value))].kind;
        let is_setting = matches!(source, Kind::Load(Place { realm: Realm::Global | Realm::Cell | Realm::Record, .. }));
        let number = self.int(value)?;
        match usual.filter(|_| is_setting && self.is_trusted()) {
            Some(usual) => self.narrow(number, Bounds::exactly(usual)),
            None => Ok(number),
        }
    }

    pub(super) fn on_ints(&mut self, op: BinaryOp, left: Id, right: Id) -> Step<Id> {
        use BinaryOp::*;
        if matches!(self.recipe(left), Some(Recipe::Arithmetic(_))) {
            return self.on_huge(op, left, right);
        }
        let seen = self.seen(left).bounds;
        let a = self.int(left)?;
        let is_masking = op == And && self.graph[a].rep == Rep::Wide;
        let b = if is_masking || matches!(op, FloorDiv | Mod) { self.pinned(right)? } else { self.int(right)? };
        match op {
            Add | Sub | Mul => {
                let [a, b] = self.bet_on_short(op, [left, right], [a, b])?;
                self.sum_or_product(op, a, b)
            }
            And | Or | Xor => Ok(self.compute(op, a, b)),
            LShift => self.shift_left(a, b),
            RShift => self.shift_right(a, b),
            FloorDiv | Mod => {
                (self.seen(right).bounds.low >= 0 || self.bounds(b).low > 0).need()?;
                self.divide(op, a, b, seen)
            }
            Pow => self.power(a, b),
            TrueDiv | MatMul | DivMod => Err(Stop::Decline),
        }
    }

    /// One check of each operand can spare the result those for overflow, for its sign, and for a box.
    fn bet_on_short(&mut self, op: BinaryOp, operands: [Id; 2], numbers: [Id; 2]) -> Step<[Id; 2]> {
        let is_loaded = |number: Id| matches!(self.graph[origin(&self.graph, number)].kind, Kind::Load(_));
        let may_be_short = |index: usize| {
            let seen = self.seen(operands[index]).bounds;
            self.bounds(numbers[index]).within(Bounds::SHORT)
                || !seen.is_empty() && seen.within(Bounds::SHORT) && (op == BinaryOp::Mul || is_loaded(numbers[index]))
        };
        let is_step = op != BinaryOp::Mul && numbers.iter().any(|&number| self.bounds(number).only().is_some());
        let fits = self.bounds(numbers[0]).apply(op, self.bounds(numbers[1])).is_some_and(|it| it.within(Bounds::POOL));
        if fits || is_step || !(self.is_trusted() && may_be_short(0) && may_be_short(1)) {
            return Ok(numbers);
        }
        Ok([self.narrow(numbers[0], Bounds::SHORT)?, self.narrow(numbers[1], Bounds::SHORT)?])
    }

    fn stays_in_a_word(&self) -> bool {
        self.is_trusted() && self.site().result.within(Bounds::WORD)
    }

    pub(super) fn sum_or_product(&mut self, op: BinaryOp, a: Id, b: Id) -> Step<Id> {
        match self.bounds(a).apply(op, self.bounds(b)) {
            Some(bounds) if bounds.within(Bounds::WORD) => Ok(self.compute(op, a, b)),
            bounds if self.stays_in_a_word() && [a, b].map(|number| self.graph[number].rep) == [Rep::Int; 2] => {
                let bounds = bounds.unwrap_or(Bounds::ANY).intersection(Bounds::WORD);
                if bounds.is_empty() {
                    return self.exit(Cause::Guard);
                }
                self.pure_check(Kind::Checked(op), &[a, b], Rep::Int, Ty::int(bounds))
            }
            Some(_) => {
                let result = self.compute(op, a, b);
                self.as_small_as_usual(result)
            }
            None if op != BinaryOp::Mul && self.is_trusted() && self.site().result != Bounds::ANY => {
                let a = self.narrow(a, Bounds::WIDE)?;
                let b = self.narrow(b, Bounds::WIDE)?;
                Ok(self.compute(op, a, b))
            }
            None => Ok(self.new_object(Recipe::Arithmetic(op), &[a, b])),
        }
    }

    /// A result of two words is guarded to need no more room than those that the op has had.
    fn as_small_as_usual(&mut self, result: Id) -> Step<Id> {
        let usual = [Bounds::WORD, Bounds::DIGIT].into_iter().find(|&bounds| self.site().result.within(bounds));
        usual.filter(|_| self.is_trusted()).map_or(Ok(result), |usual| self.narrow(result, usual))
    }

    /// An operation on a product that has not been worked out. Only its low word is ever wanted of a hash or a generator.
    fn on_huge(&mut self, op: BinaryOp, left: Id, right: Id) -> Step<Id> {
        let b = self.pinned(right)?;
        let mask = match (op, self.bounds(b).only()) {
            (BinaryOp::Add, _) if self.recipe(left) == Some(Recipe::Arithmetic(BinaryOp::Mul)) => {
                return Ok(self.new_object(Recipe::Arithmetic(op), &[left, b]));
            }
            (BinaryOp::Mod, Some(modulus @ 1..)) if modulus.count_ones() == 1 => self.number(modulus - 1),
            (BinaryOp::And, _) => b,
            _ => return Err(Stop::Decline),
        };
        self.bounds(mask).within(Bounds::DIGIT).need()?;
        let low = self.low_word(left)?;
        Ok(self.compute(BinaryOp::And, low, mask))
    }

    fn low_word(&mut self, value: Id) -> Step<Id> {
        let Some(object) = self.object(value).cloned() else { return self.int(value) };
        let Recipe::Arithmetic(op) = object.recipe else { return Err(Stop::Decline) };
        let a = self.low_word(object.parts[0])?;
        let b = self.low_word(object.parts[1])?;
        Ok(self.wrapping(op, a, b, Bounds::WORD))
    }

    fn shift_left(&mut self, a: Id, count: Id) -> Step<Id> {
        (self.is_trusted() || self.bounds(count).within(SHIFTS)).need()?;
        let room = self.bounds(a).only().filter(|&number| number > 0 && self.stays_in_a_word());
        let longest = room.map_or(SHIFTS.high, |number| (62 - i128::from(number.ilog2())).max(0));
        (self.bounds(count).low <= longest).need()?;
        let count = self.narrow(count, Bounds::new(0, longest))?;
        self.bounds(a).apply(BinaryOp::LShift, self.bounds(count)).need()?;
        let result = self.compute(BinaryOp::LShift, a, count);
        self.as_small_as_usual(result)
    }

    fn shift_right(&mut self, mut a: Id, count: Id) -> Step<Id> {
        let mut count = self.narrow(count, Bounds::new(0, i64::MAX.into()))?;
        if self.graph[a].rep == Rep::Int {
            let longest = self.number(SHIFTS.high);
            count = self.extreme_int(Comparison::Lt, count, longest);
        } else if let Some(long @ 64..=126) = self.bounds(count).only() {
            a = self.compute_with(BinaryOp::RShift, a, SHIFTS.high);
            count = self.number(long - SHIFTS.high);
        } else {
            (self.is_trusted() && self.bounds(count).low <= SHIFTS.high).need()?;
            count = self.narrow(count, SHIFTS)?;
        }
        Ok(self.compute(BinaryOp::RShift, a, count))
    }

    /// `seen` is what the dividend has been.
    pub(super) fn divide(&mut self, op: BinaryOp, a: Id, b: Id, seen: Bounds) -> Step<Id> {
        use BinaryOp::*;
        (self.is_trusted() || self.bounds(b).within(POSITIVE)).need()?;
        let b = self.narrow(b, POSITIVE)?;
        match self.bounds(b).only().filter(|divisor| divisor.count_ones() == 1) {
            Some(power) if op == Mod => return Ok(self.compute_with(And, a, power - 1)),
            Some(power) => {
                let count = self.number(power.ilog2().into());
                return self.shift_right(a, count);
            }
            None => (self.graph[b].rep == Rep::Int).need()?,
        }
        let bounds = self.bounds(a).apply(op, self.bounds(b)).need()?;
        if self.graph[a].rep == Rep::Wide {
            (op == Mod).need()?;
            return self.leaf(leaf::WIDE_REMAINDER, &[a, b], Ty::int(bounds));
        } else if self.bounds(a).low >= 0 || !seen.is_empty() && seen.low >= 0 && self.is_trusted() {
            let a = self.narrow(a, Bounds::NOT_NEGATIVE)?;
            return Ok(self.compute(op, a, b));
        }
        if let (Mod, Some(divisor)) = (op, self.bounds(b).only())
            && let multiple = (-self.bounds(a).low / divisor + 1) * divisor
            && self.bounds(a).high + multiple <= Bounds::WORD.high
        {
            let raised = self.compute_with(Add, a, multiple);
            return Ok(self.compute(op, raised, b));
        }
        // Below zero, the floor of a / b is the complement of (the complement of a) / b.
        let sign = self.compute_with(RShift, a, SHIFTS.high);
        let folded = self.wrapping(Xor, a, sign, Bounds::new(0, i64::MAX.into()));
        let quotient = self.compute(FloorDiv, folded, b);
        let quotient = self.wrapping(Xor, quotient, sign, if op == Mod { Bounds::WORD } else { bounds });
        if op == FloorDiv {
            return Ok(quotient);
        }
        let multiple = self.wrapping(Mul, quotient, b, Bounds::WORD);
        Ok(self.wrapping(Sub, a, multiple, bounds))
    }

    fn power(&mut self, base: Id, exponent: Id) -> Step<Id> {
        self.stays_in_a_word().need()?;
        let base = self.narrow(base, Bounds::WORD)?;
        let exponent = self.narrow(exponent, Bounds::new(0, u32::MAX.into()))?;
        if let Some(count @ 1..=MAX_EXPONENT) = self.bounds(exponent).only() {
            return (1..count).try_fold(base, |power, _| self.sum_or_product(BinaryOp::Mul, power, base));
        }
        let bounds = if self.bounds(base).low > 0 { POSITIVE.intersection(Bounds::WORD) } else { Bounds::WORD };
        self.leaf(leaf::INT_POWER, &[base, exponent], Ty::int(bounds))
    }

    /// `last` if it `beats` `first`, and else `first`. Both are of one word.
    pub(super) fn extreme_int(&mut self, beats: Comparison, first: Id, last: Id) -> Id {
        let wins = self.compare_ints(beats, last, first);
        let a = self.bounds(first);
        let b = self.bounds(last);
        let bounds = match beats {
            Comparison::Lt => Bounds::new(a.low.min(b.low), a.high.min(b.high)),
            _ => Bounds::new(a.low.max(b.low), a.high.max(b.high)),
        };
        match self.bounds(wins).only() {
            Some(wins) => {
                if wins == 1 {
                    last
                } else {
                    first
                }
            }
            None => self.pure(Kind::Select, &[wins, last, first], Rep::Int, Ty::int(bounds)),
        }
    }
}
