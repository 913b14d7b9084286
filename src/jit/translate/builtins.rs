//! The built-in functions and conversions that are too small to call.

use super::common::*;
use super::control::ON_FLOATS;
use super::emit::helper;
use crate::jit::profile::Subject;
use crate::object::{Args, Intrinsic, Method};
use crate::types::class::TYPE;

impl Translator<'_> {
    /// The result of a built-in that is too small to call; `None`, with nothing emitted, for any other.
    pub(super) fn inline_builtin(&mut self, method: &Method, arguments: &mut [Item]) -> Option<Item> {
        let seen = self.site().operands;
        let is_unpacked = *self.routine.instruction(self.op + 1).op() == Op::Unpack { from: Src::Stack, len: 2 };
        Some(match (method.intrinsic?, arguments, seen[0], seen[1]) {
            (Intrinsic::Len, [sequence], kind, _) if self.is_indexed_in_line(kind) => {
                let object = self.word_of(sequence, kind);
                let (_, len) = self.contents(object, kind);
                Item::int(self.e.tag(len), Bounds::LENGTH)
            }
            (Intrinsic::Len, table @ [_], Kinds::OTHER, _) if self.has_been_plain() => {
                Item::int(self.ask_plainly(helper!(plain::len), table), Bounds::LENGTH)
            }
            (Intrinsic::IsInstance, [object, class], ..) => Item::bool(self.is_instance(object, class)?),
            (Intrinsic::Ord, [text], Kinds::STR, _) if !self.site().has_wide_text => {
                let code = self.character_code(text);
                Item::int(self.e.tag(code), Bounds::up_to(u8::MAX.into()))
            }
            (Intrinsic::DivMod, [dividend, divisor], Kinds::INT, Kinds::INT) if is_unpacked => {
                let [quotient, remainder] =
                    [BinaryOp::FloorDiv, BinaryOp::Mod].map(|op| self.divide(op, dividend, divisor));
                Item::owned(Form::IntPair(quotient, remainder), Kinds::TUPLE)
            }
            (Intrinsic::Abs, [number], Kinds::INT, _) => {
                let word = self.word_of(number, Kinds::INT);
                let negated = self.negate(word);
                Item::int(self.e.ins().smax(word, negated), Bounds::NOT_NEGATIVE)
            }
            (Intrinsic::Abs, [number], Kinds::FLOAT, _) | (Intrinsic::Fabs, [number], Kinds::FLOAT, _) => {
                let number = self.float(number);
                Item::float(self.e.ins().fabs(number))
            }
            (Intrinsic::Abs, [number], Kinds::COMPLEX, _) => {
                let (re, im) = self.complex(number);
                self.finite(helper!(plain::magnitude), &[re, im])
            }
            (which @ (Intrinsic::Min | Intrinsic::Max), [first, last], Kinds::INT, Kinds::INT) => {
                let (a, b) = (self.word_of(first, Kinds::INT), self.word_of(last, Kinds::INT));
                let chosen = if which == Intrinsic::Min { self.e.ins().smin(a, b) } else { self.e.ins().smax(a, b) };
                Item::int(chosen, first.bounds.union(last.bounds))
            }
            (which @ (Intrinsic::Min | Intrinsic::Max), [first, last], ..)
                if (seen[0] | seen[1]).within(Kinds::NUMBER) =>
            {
                let (a, b) = (self.number(first, seen[0]), self.number(last, seen[1]));
                let op = if which == Intrinsic::Min { Comparison::Lt } else { Comparison::Gt };
                let last_wins = self.e.ins().fcmp(ON_FLOATS[op as usize], b, a);
                if !(first.kinds | last.kinds).may_be(Kinds::INT) {
                    return Some(Item::float(self.e.ins().select(last_wins, b, a)));
                }
                let [first, last] = [first, last].map(|number| self.number_word(number));
                Item::owned(Form::Word(self.e.ins().select(last_wins, last, first)), Kinds::NUMBER)
            }
            (which, [number], kind, _)
                if let Some(function) = plain::elementary(which).filter(|_| kind.within(Kinds::NUMBER)) =>
            {
                let number = self.number(number, kind);
                self.finite(function as usize, &[number])
            }
            (Intrinsic::Chr, [code], Kinds::INT, _) if !self.site().has_wide_text => {
                let word = self.word_of(code, Kinds::INT);
                let code = self.e.untag(word);
                let is_ascii = self.e.compare(IntCC::UnsignedLessThan, code, self.measured.characters.len() as i64);
                self.guard(is_ascii);
                self.character(code)
            }
            (which @ (Intrinsic::Floor | Intrinsic::Ceil), [number], Kinds::FLOAT, _) => {
                let number = self.float(number);
                // Cranelift's own rounding is a library call on some processors.
                let (whole, (past, back)) = (
                    self.truncated(number),
                    if which == Intrinsic::Floor { (FloatCC::GreaterThan, -1) } else { (FloatCC::LessThan, 1) },
                );
                let (as_float, stepped) = (self.e.ins().fcvt_from_sint(F64, whole), self.e.plus(whole, back));
                let is_past = self.e.ins().fcmp(past, as_float, number);
                let rounded = self.e.ins().select(is_past, stepped, whole);
                Item::int(self.e.tag(rounded), Bounds::ANY)
            }
            (Intrinsic::Sqrt, [number], kind @ (Kinds::INT | Kinds::FLOAT), _) => {
                let (number, zero) = (self.number(number, kind), self.e.ins().f64const(0.0));
                let is_in_domain = self.e.ins().fcmp(FloatCC::GreaterThanOrEqual, number, zero);
                self.guard(is_in_domain);
                Item::float(self.e.ins().sqrt(number))
            }
            _ => return None,
        })
    }

    /// The same for a call of the built-in type of that name.
    pub(super) fn inline_conversion(&mut self, name: &str, arguments: &mut [Item]) -> Option<Item> {
        Some(match (name, arguments, self.site().operands[0]) {
            ("int", [number], seen @ (Kinds::INT | Kinds::BOOL)) => self.as_int(*number, seen),
            ("int", [number], Kinds::FLOAT) => {
                let number = self.float(number);
                let whole = self.truncated(number);
                Item::int(self.e.tag(whole), Bounds::ANY)
            }
            ("int", [digit], Kinds::STR) if self.is_character(0) => {
                let code = self.character_code(digit);
                let number = self.e.plus(code, -i64::from(b'0'));
                let is_digit = self.e.compare(IntCC::UnsignedLessThan, number, 10);
                self.guard(is_digit);
                Item::int(self.e.tag(number), Bounds::up_to(9))
            }
            ("float", [number], Kinds::INT) => Item::float(self.number(number, Kinds::INT)),
            _ => return None,
        })
    }

    /// The same for a method of a built-in type; `values` start with the receiver.
    pub(super) fn inline_method(&mut self, owner: &str, method: &Method, values: &mut [Item]) -> Option<Item> {
        match (owner, method.intrinsic?, values) {
            ("str", Intrinsic::TextTest, [text]) if self.is_character(0) => {
                self.test_character(text, |character| (method.call)(character, Args::EMPTY)?.is_true()).map(Item::bool)
            }
            ("dict", Intrinsic::DictGet, [dict, key, default @ ..]) if default.len() < 2 && self.has_been_plain() => {
                let mut none = Item::constant(&Value::NONE);
                let default = Some(default.first_mut().unwrap_or(&mut none)).filter(|default| default.is_boxed())?;
                let (found, default) =
                    (self.ask_plainly(helper!(plain::get_entry), &mut [*dict, *key]), self.word(default));
                let is_absent = self.e.equals(found, Value::MISSING.bits());
                Some(Item::fragile(self.e.ins().select(is_absent, default, found)))
            }
            _ => None,
        }
    }

    /// The word of an int or a float that has been checked to be one.
    fn number_word(&mut self, number: &mut Item) -> Reg {
        if let Form::Float(_) = number.form { self.word_of(number, Kinds::FLOAT) } else { self.word(number) }
    }

    /// What `isinstance` has said before of such an object and this class.
    fn is_instance(&mut self, object: &mut Item, class: &mut Item) -> Option<Reg> {
        let verdicts = &self.site().verdicts;
        let version = verdicts.class.get().filter(|_| object.is_boxed() && !self.site().is_distrusted)?;
        let class = self.object_of(class, TYPE.as_value().bits());
        self.guard_version(class, version);
        let word = self.word(object);
        // No type has this version.
        let (is_immediate, none) = (self.e.masked(word, 0b111), self.e.bits(u64::MAX));
        let version = self.recall_word(Key::fixed(word, Part::TypeVersion), |this| {
            this.e.or_else(is_immediate, none, false, |e| {
                let ty = e.load(word, layout::TYPE);
                e.load_half(ty, layout::VERSION)
            })
        });
        let cases = Vec::from_iter(verdicts.given.iter().map(|&(subject, verdict)| match subject {
            Subject::Immediate(kind) => (self.has_kind(word, kind), verdict),
            Subject::Objects(known) => (self.e.equals(version, known.into()), verdict),
        }));
        let never = self.e.equals(none, 0);
        let [is_known, is_instance] = [false, true].map(|only_true| {
            let chosen = cases.iter().filter(|&&(_, verdict)| verdict || !only_true);
            chosen.fold(never, |any, &(one, _)| self.e.ins().bor(any, one))
        });
        self.guard(is_known);
        Some(is_instance)
    }

    /// A float without its fraction, guarded to be an int of the pool.
    fn truncated(&mut self, number: Reg) -> Reg {
        let (size, limit) = (self.e.ins().fabs(number), self.e.ins().f64const(-(Value::SMALL_MIN as f64)));
        let fits = self.e.ins().fcmp(FloatCC::LessThan, size, limit);
        self.guard(fits);
        self.e.ins().fcvt_to_sint_sat(I64, number)
    }
}
