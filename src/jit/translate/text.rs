//! Tests of strings.
//!
//! What a test says of one ASCII character is found by asking the runtime about all 128 of them.

use super::common::*;
use super::emit::helper;
use crate::object::poll;
use crate::prelude::{Error, PyResult, Str, exc};

/// The longest constant that is compared a word at a time.
const MAX_CONSTANT: usize = 4 * layout::WORD;

impl Translator<'_> {
    /// Whether the op's operand at this index has always been one ASCII character.
    pub(super) fn is_character(&self, operand: usize) -> bool {
        self.site().operands[operand] == Kinds::STR && !self.site().has_long_text[operand]
    }

    /// The code of an item that is guarded to be one ASCII character.
    pub(super) fn character_code(&mut self, text: &mut Item) -> Reg {
        let object = self.word_of(text, Kinds::STR);
        self.recall_word(Key::fixed(object, Part::Byte), |this| {
            let len = this.field(object, layout::LEN);
            this.guard_is(len, 1);
            this.e.load_byte(object, this.measured.str_bytes)
        })
    }

    /// The string of one ASCII character.
    pub(super) fn character(&mut self, code: Reg) -> Item {
        let table = self.e.address(self.measured.characters.as_ptr());
        let entry = self.e.element(table, code);
        let character = self.e.load(entry, 0);
        self.recall_word(Key::fixed(character, Part::Byte), |_| code);
        Item::new(Form::Word(character), Kinds::STR, Hold::Lasting)
    }

    /// What `test`, which must depend on nothing else, says of a character.
    pub(super) fn test_character(&mut self, text: &mut Item, test: impl Fn(&Value) -> PyResult<bool>) -> Option<Reg> {
        // A Ctrl-C that the test has noticed is the program's.
        let pass_on = |error: &Error| _ = error.is(&exc::KEYBOARD_INTERRUPT).then(poll::interrupt);
        let mut answers =
            self.measured.characters.iter().rev().map(|character| test(character).inspect_err(pass_on).ok());
        let passes = answers.try_fold(0, |passes: u128, answer| Some(passes << 1 | u128::from(answer?)))?;
        let code = self.character_code(text);
        if passes.is_power_of_two() {
            return Some(self.e.equals(code, passes.trailing_zeros().into()));
        }
        let [low, high] = [passes as u64, (passes >> 64) as u64].map(|half| self.e.bits(half));
        let is_high = self.e.masked(code, 64);
        let half = self.e.ins().select(is_high, high, low);
        // A shift takes its count modulo 64.
        let shifted = self.e.ins().ushr(half, code);
        let bit = self.e.masked(shifted, 1);
        Some(self.e.compare(IntCC::NotEqual, bit, 0))
    }

    /// Whether an item that is guarded to be a string is the same text as `constant`.
    pub(super) fn equals_text(&mut self, text: &mut Item, constant: &Str) -> Option<Reg> {
        let bytes = Some(constant.as_bytes()).filter(|bytes| bytes.len() <= MAX_CONSTANT)?;
        let (object, start) = (self.word_of(text, Kinds::STR), self.measured.str_bytes);
        let len = self.field(object, layout::LEN);
        let difference = self.e.plus(len, -(bytes.len() as i64));
        // Blocks are whole words, so one with text of this length can be read to the end of its last word.
        let difference = self.e.or_else(difference, difference, false, |e| {
            bytes.chunks(layout::WORD).enumerate().fold(difference, |so_far, (index, chunk)| {
                let (mut expected, mut mask) = ([0; layout::WORD], [0; layout::WORD]);
                expected[..chunk.len()].copy_from_slice(chunk);
                mask[..chunk.len()].fill(u8::MAX);
                let (word, expected) =
                    (e.load(object, start + index * layout::WORD), e.bits(u64::from_ne_bytes(expected)));
                let found = e.masked(word, i64::from_ne_bytes(mask));
                let differs = e.ins().bxor(found, expected);
                e.ins().bor(so_far, differs)
            })
        });
        Some(self.e.equals(difference, 0))
    }

    /// Whether two strings are equal. Only long ones that start alike need a call.
    pub(super) fn strings_equal(&mut self, [left, right]: &mut [Item; 2]) -> Reg {
        let objects = [self.word_of(left, Kinds::STR), self.word_of(right, Kinds::STR)];
        let (is_same, yes) = (self.e.ins().icmp(IntCC::Equal, objects[0], objects[1]), self.e.bits(Value::TRUE.bits()));
        let bytes = self.measured.str_bytes;
        let answer = self.e.or_else(is_same, yes, false, |e| {
            let (lens, no) = (objects.map(|object| e.load(object, layout::LEN)), e.bits(Value::FALSE.bits()));
            let firsts = [0, 1].map(|side| {
                let (is_empty, zero) = (e.equals(lens[side], 0), e.int(0));
                e.or_else(is_empty, zero, false, |e| e.load_byte(objects[side], bytes))
            });
            let start_alike = e.both_equal([lens[0], firsts[0]], [lens[1], firsts[1]]);
            let (differ, op) = (e.not(start_alike), e.int(Comparison::Eq as usize));
            e.or_else(differ, no, false, |e| {
                e.call(helper!(runtime::satisfies), &[objects[0], objects[1], op], &[I64])[0]
            })
        });
        self.e.equals(answer, Value::TRUE.bits())
    }

    /// A comparison of two strings, if it needs no helper that could raise.
    pub(super) fn compare_text(&mut self, op: Comparison, operands: &mut [Item; 2]) -> Option<Reg> {
        let constants = operands.map(Item::constant_value);
        let constant = (0..2).find_map(|side| Some((1 - side, constants[side].as_ref()?.exact()?)));
        let are_equal = match constant {
            Some((side, constant)) if self.is_character(side) => {
                let op = if side == 0 { op } else { op.swapped() };
                return self.test_character(&mut operands[side], |it| it.satisfies(op, Str::as_value(constant)));
            }
            None if self.is_character(0) && self.is_character(1) => {
                let [left, right] = operands.each_mut().map(|operand| self.character_code(operand));
                return Some(self.e.ins().icmp(super::control::ON_INTS[op as usize], left, right));
            }
            _ if !op.is_equality() => return None,
            _ => constant.and_then(|(side, constant)| self.equals_text(&mut operands[side], constant)),
        };
        let are_equal = are_equal.unwrap_or_else(|| self.strings_equal(operands));
        Some(if op == Comparison::Eq { are_equal } else { self.e.not(are_equal) })
    }
}
