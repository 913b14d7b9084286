//! Tests, and the jumps that depend on them.

use super::common::*;
use super::emit::helper;
use crate::compile::UnaryOp;
use crate::types::tuple::TupleData;

const MAX_CHOICES: usize = 8;

pub const ON_INTS: [IntCC; 6] = [
    IntCC::SignedLessThan,
    IntCC::SignedLessThanOrEqual,
    IntCC::Equal,
    IntCC::NotEqual,
    IntCC::SignedGreaterThan,
    IntCC::SignedGreaterThanOrEqual,
];
pub const ON_FLOATS: [FloatCC; 6] = [
    FloatCC::LessThan,
    FloatCC::LessThanOrEqual,
    FloatCC::Equal,
    FloatCC::NotEqual,
    FloatCC::GreaterThan,
    FloatCC::GreaterThanOrEqual,
];

impl Translator<'_> {
    /// Whether a helper has answered `True`.
    fn is_true(&mut self, mut answer: Item) -> Reg {
        let word = self.word(&mut answer);
        self.e.equals(word, Value::TRUE.bits())
    }

    /// The truth of the op's first operand, if what that has been seen to be needs no call.
    fn quick_truth(&mut self, item: &mut Item) -> Option<Reg> {
        let seen = self.site().operands[0];
        let (word, falsehood) = match (item.form, seen) {
            (Form::Bool(truth), _) => return Some(truth),
            (_, Kinds::BOOL) => return Some(self.bool(item)),
            (_, Kinds::NONE) => (self.word_of(item, seen), Value::NONE.bits()),
            (_, Kinds::INT) => (self.word_of(item, seen), Value::counter(0).bits()),
            (_, Kinds::LIST | Kinds::TUPLE | Kinds::STR) => {
                let object = self.word_of(item, seen);
                (if seen == Kinds::STR { self.field(object, layout::LEN) } else { self.contents(object, seen).1 }, 0)
            }
            (_, Kinds::OTHER) if self.has_been_plain() => {
                (self.ask_plainly(helper!(plain::len), std::slice::from_mut(item)), Value::counter(0).bits())
            }
            _ if seen.within(Kinds::NONE | Kinds::OBJECT) && !self.site().has_asked => {
                (self.none_or_plain_object(item), Value::NONE.bits())
            }
            _ => return None,
        };
        Some(self.e.compare(IntCC::NotEqual, word, falsehood as i64))
    }

    /// The word of an item that is guarded to be `None`, or an object whose type has no say in its truth.
    fn none_or_plain_object(&mut self, item: &mut Item) -> Reg {
        let (word, failure) = (self.boxed_word(item), self.failure());
        let is_something = self.e.compare(IntCC::NotEqual, word, Value::NONE.bits() as i64);
        self.e.only_if(is_something, false, |e| {
            let is_object = e.is_object(word);
            e.unless(is_object, failure);
            let class = e.load(word, layout::TYPE);
            let slots = [layout::TRUTH_SLOT, layout::LEN_SLOT].map(|slot| e.load(class, slot));
            let has_say = e.ins().bor(slots[0], slots[1]);
            e.when(has_say, failure);
        });
        word
    }

    fn truth(&mut self) -> Reg {
        let [mut item] = self.sources();
        let Some(truth) = self.quick_truth(&mut item) else {
            let answer = self.ask(helper!(runtime::truth), &mut [item], None);
            return self.is_true(answer);
        };
        self.commit();
        self.release(item);
        truth
    }

    /// The truth of a comparison; `None`, with nothing emitted, if its very result is wanted and may be anything.
    fn comparison(&mut self, op: Comparison, only_truth: bool) -> Option<Reg> {
        let [left, right, _] = self.site().operands;
        let (both, is_numeric) = (left | right, (left | right).within(Kinds::NUMBER));
        let (is_textual, is_wide) = (both == Kinds::STR, both.within(Kinds::WORD) && !self.site().has_negative);
        if !(is_numeric || is_textual || is_wide || only_truth) {
            return None;
        }
        let mut operands = self.sources::<2>();
        let holds = if both == Kinds::INT {
            let [a, b] = operands.each_mut().map(|operand| self.word_of(operand, Kinds::INT));
            self.e.ins().icmp(ON_INTS[op as usize], a, b)
        } else if is_numeric {
            let (a, b) = (self.number(&mut operands[0], left), self.number(&mut operands[1], right));
            self.e.ins().fcmp(ON_FLOATS[op as usize], a, b)
        } else if is_wide {
            let (a, b) = (self.digit(&mut operands[0], left), self.digit(&mut operands[1], right));
            self.e.ins().icmp(ON_INTS[op as usize].unsigned(), a, b)
        } else if let Some(holds) = is_textual.then(|| self.compare_text(op, &mut operands)).flatten() {
            holds
        } else {
            if !only_truth {
                operands.iter_mut().for_each(|operand| self.expect(operand, Kinds::STR));
            }
            let answer = self.ask(helper!(runtime::satisfies), &mut operands, Some(op as usize));
            return Some(self.is_true(answer));
        };
        self.commit();
        operands.into_iter().for_each(|operand| self.release(operand));
        Some(holds)
    }

    fn identity(&mut self) -> Reg {
        let mut operands = self.sources::<2>();
        operands.iter_mut().for_each(|operand| self.expect(operand, Kinds::VALUE));
        self.commit();
        let [left, right] = operands.each_mut().map(|operand| self.word(operand));
        operands.into_iter().for_each(|operand| self.release(operand));
        self.e.ins().icmp(IntCC::Equal, left, right)
    }

    fn membership(&mut self) -> Reg {
        let mut operands = self.sources::<2>();
        let Some(is_in) = self.is_in_constant(&mut operands).or_else(|| self.is_in_table(&mut operands)) else {
            let answer = self.ask(helper!(runtime::contains), &mut operands, None);
            return self.is_true(answer);
        };
        self.commit();
        operands.into_iter().for_each(|operand| self.release(operand));
        is_in
    }

    fn is_in_table(&mut self, operands: &mut [Item; 2]) -> Option<Reg> {
        let answer = self.has_been_plain().then(|| self.ask_plainly(helper!(plain::contains), operands))?;
        Some(self.e.equals(answer, Value::TRUE.bits()))
    }

    /// A character in any constant, or an int or a string in a short tuple of them.
    fn is_in_constant(&mut self, [item, container]: &mut [Item; 2]) -> Option<Reg> {
        let (container, seen) = (container.constant_value()?, self.site().operands[0]);
        if self.is_character(0) {
            return self.test_character(item, |character| container.contains(character));
        }
        let choices = Some(container.exact::<TupleData>()?.items()).filter(|choices| choices.len() <= MAX_CHOICES)?;
        (seen.within(Kinds::INT | Kinds::STR) && choices.iter().all(|choice| Kinds::of(choice) == seen))
            .then_some(())?;
        let answers = choices.iter().map(|choice| match choice.exact() {
            Some(text) => self.equals_text(item, text),
            None => Some(self.word_of(item, seen)).map(|word| self.e.equals(word, choice.bits())),
        });
        answers.collect::<Option<Vec<_>>>()?.into_iter().reduce(|any, one| self.e.ins().bor(any, one))
    }

    /// Whether the op pushes `True`, or jumps.
    pub(super) fn test(&mut self, op: Op) -> Option<Reg> {
        let (holds, when) = match op {
            Op::Unary { op: UnaryOp::Not, .. } => (self.truth(), false),
            Op::JumpIf { when, .. } => (self.truth(), when),
            Op::Compare { op, .. } => (self.comparison(op, false)?, true),
            Op::JumpIfCompare { op, when, .. } => (self.comparison(op, true)?, when),
            Op::Is { when, .. } | Op::JumpIfIs { when, .. } => (self.identity(), when),
            Op::In { when, .. } | Op::JumpIfIn { when, .. } => (self.membership(), when),
            _ => return None,
        };
        Some(if when { holds } else { self.e.not(holds) })
    }

    pub(super) fn push_test(&mut self, op: Op) -> Option<Flow> {
        let holds = self.test(op)?;
        self.push(Item::bool(holds))
    }

    pub(super) fn jump(&mut self, target: u32) -> Option<Flow> {
        self.go_to(target);
        Some(Flow::Ends)
    }

    pub(super) fn jump_on_test(&mut self, op: Op, target: u32) -> Option<Flow> {
        let jumps = self.test(op)?;
        self.side_path(jumps, |this| this.go_to(target));
        Some(Flow::Continues)
    }

    pub(super) fn jump_if_or_pop(&mut self, when: bool, target: u32) -> Option<Flow> {
        let mut top = self.peek(1);
        let truth = self.quick_truth(&mut top)?;
        self.commit();
        let jumps = if when { truth } else { self.e.not(truth) };
        self.side_path(jumps, |this| this.go_to(target));
        self.discard_top()
    }
}
