//! Characters and strings.
//!
//! What a test says of one ASCII character is found by asking the runtime about all 128 of them.

use super::common::*;
use crate::types::str::{STR, StrData};

/// The longest constant that is compared a word at a time.
const MAX_CONSTANT: usize = 3 * layout::WORD;
const ASCII: Bounds = Bounds::new(0, 127);

impl Builder {
    /// Whether a value is one ASCII character, or has always been.
    pub(super) fn is_character(&self, value: Id) -> bool {
        match self.known(value) {
            Some(known) => known.exact::<StrData>().is_some_and(|text| text.as_bytes().len() == 1),
            None => self.rep(value) == Rep::Char || self.is_trusted() && self.seen(value).is_character(),
        }
    }

    /// The code of a value that is guarded to be one ASCII character.
    pub(super) fn character_code(&mut self, value: Id) -> Step<Id> {
        let value = self.resolve(value);
        let node = &self.graph[value];
        match (node.rep, node.kind) {
            (Rep::Char, Kind::Convert) => return Ok(node.inputs[0]),
            (Rep::Char, _) => return Ok(self.pure(Kind::Convert, &[value], Rep::Int, Ty::int(ASCII))),
            _ => {}
        }
        let text = self.expect_class(value, &STR)?;
        let len = self.load(layout::LEN, text, Ty::int(Bounds::LENGTH));
        self.narrow(len, Bounds::exactly(1))?;
        Ok(self.load(layout::text_at(0, 1), text, Ty::int(ASCII)))
    }

    /// The string of one ASCII character.
    pub(super) fn character(&mut self, code: Id) -> Step<Id> {
        let code = self.narrow(code, ASCII)?;
        Ok(match self.bounds(code).only() {
            Some(only) => self.constant(Str::from_code(only as u32).as_value()),
            None => self.pure(Kind::Convert, &[code], Rep::Char, Ty::instance(&STR)),
        })
    }

    /// The length of a string, which is guarded to be ASCII.
    pub(super) fn ascii_len(&mut self, text: Id) -> Step<Id> {
        let known = self.known(text).and_then(|known| Some(known.exact::<StrData>()?.is_ascii()));
        known.unwrap_or(!self.seen(text).has_wide_text && self.is_trusted() || self.rep(text) == Rep::Char).need()?;
        let text = self.word(text)?;
        let len = self.load(layout::LEN, text, Ty::int(Bounds::LENGTH));
        let positions = self.load(layout::TEXT_POSITIONS, text, Ty::RAW);
        let doubled = self.compute(BinaryOp::Add, len, len);
        let tagged = self.compute_with(BinaryOp::Add, doubled, 1);
        let is_ascii = self.compare_ints(Comparison::Eq, positions, tagged);
        self.guard(is_ascii).map(|()| len)
    }

    /// What `test`, which must depend on nothing else, says of a character.
    pub(super) fn test_character(&mut self, text: Id, test: impl Fn(&Value) -> PyResult<bool>) -> Step<Id> {
        // A Ctrl-C that the test has noticed is the program's.
        let pass_on = |error: &Error| _ = error.is(&exc::KEYBOARD_INTERRUPT).then(crate::object::poll::interrupt);
        let mut answers = layout::characters().iter().rev().map(|character| test(character).inspect_err(pass_on).ok());
        let passes = answers.try_fold(0, |passes: u128, answer| Some(passes << 1 | u128::from(answer?))).need()?;
        let code = self.character_code(text)?;
        let first = passes.trailing_zeros();
        let count = passes.count_ones();
        if count == 0 || (passes >> first).trailing_ones() == count {
            return Ok(self.lies_within(code, Bounds::new(first.into(), i128::from(first + count) - 1)));
        }
        let [low, high] = [passes as i64, (passes >> 64) as i64].map(|half| self.number(half.into()));
        let is_high = self.lies_within(code, Bounds::new(64, 127));
        let half = self.pure(Kind::Select, &[is_high, high, low], Rep::Int, Ty::RAW);
        let count = self.compute_with(BinaryOp::And, code, 63);
        let shifted = self.compute(BinaryOp::RShift, half, count);
        let bit = self.compute_with(BinaryOp::And, shifted, 1);
        Ok(self.lies_within(bit, Bounds::exactly(1)))
    }

    /// Short constant strings, joined. A visitor names its methods so.
    pub(super) fn joined_constants(&mut self, pieces: &[Id]) -> Step<Id> {
        let is_short = |piece: &Value| piece.exact::<StrData>().is_some_and(|it| it.as_bytes().len() <= MAX_CONSTANT);
        let pieces =
            pieces.iter().map(|&piece| self.known(piece).filter(is_short)).collect::<Option<Vec<_>>>().need()?;
        Str::concat(&pieces).ok().map(|joined| self.constant(joined.as_value())).need()
    }

    /// Whether a string is the same text as a short constant.
    fn equals_text(&mut self, text: Id, constant: &[u8]) -> Step<Id> {
        let text = self.word(text)?;
        let len = self.load(layout::LEN, text, Ty::int(Bounds::LENGTH));
        let has_len = self.lies_within(len, Bounds::exactly(constant.len() as i128));
        // Blocks are whole words, so one with text of this length can be read to the end of its last word.
        let compare = |this: &mut Self| {
            let mut all = this.truth_constant(true);
            for (index, chunk) in constant.chunks(layout::WORD).enumerate() {
                let (mut expected, mut mask) = ([0; layout::WORD], [0; layout::WORD]);
                expected[..chunk.len()].copy_from_slice(chunk);
                mask[..chunk.len()].fill(u8::MAX);
                let word = this.load(layout::text_at(index * layout::WORD, 8), text, Ty::RAW);
                let found = this.compute_with(BinaryOp::And, word, i64::from_ne_bytes(mask).into());
                let is_expected = this.lies_within(found, Bounds::exactly(i64::from_ne_bytes(expected).into()));
                all = this.combine(BinaryOp::And, all, is_expected);
            }
            Ok(all)
        };
        self.choose(has_len, compare, |this| Ok(this.truth_constant(false)))
    }

    pub(super) fn compare_text(&mut self, op: Comparison, left: Id, right: Id) -> Step<Id> {
        let are_equal = match (self.known(left), self.known(right)) {
            (Some(_), None) => return self.compare_text(op.swapped(), right, left),
            (_, Some(constant)) if self.is_character(left) => {
                return self.test_character(left, |it| it.satisfies(op, &constant));
            }
            _ if self.is_character(left) && self.is_character(right) => {
                let a = self.character_code(left)?;
                let b = self.character_code(right)?;
                return Ok(self.compare_ints(op, a, b));
            }
            _ if !op.is_equality() => return Err(Stop::Decline),
            (_, constant) => match constant.as_ref().and_then(Value::exact::<StrData>).map(Str::as_bytes) {
                Some(bytes) if bytes.len() <= MAX_CONSTANT => self.equals_text(left, bytes)?,
                _ => self.words(&[left, right]).and_then(|words| self.verdict(leaf::TEXTS_EQUAL, &words))?,
            },
        };
        Ok(if op == Comparison::Eq { are_equal } else { self.not(are_equal) })
    }
}
