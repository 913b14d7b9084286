//! The built-in functions and conversions that are too small to call.

use super::common::*;
use super::control::ON_FLOATS;
use super::emit::helper;
use crate::object::Method;

impl Translator<'_> {
    /// The result of a built-in that is too small to call; `None`, with nothing emitted, for any other.
    pub(super) fn inline_builtin(&mut self, method: &Method, arguments: &mut [Item]) -> Option<Item> {
        let module = ["builtins", "math"].into_iter().find(|module| crate::stdlib::declares(module, method))?;
        let seen = self.site().operands;
        let is_unpacked = *self.routine.instruction(self.op + 1).op() == Op::Unpack { from: Src::Stack, len: 2 };
        Some(match (module, method.name, arguments, seen[0], seen[1]) {
            ("builtins", "len", [sequence], kind, _) if self.is_indexed_in_line(kind) => {
                let object = self.word_of(sequence, kind);
                let (_, len) = self.contents(object, kind);
                Item::int(self.e.tag(len), Bounds::LENGTH)
            }
            ("builtins", "ord", [text], Kinds::STR, _) if !self.site().has_wide_text => {
                let object = self.word_of(text, Kinds::STR);
                let len = self.e.load(object, layout::LEN);
                let is_one_byte = self.e.equals(len, 1);
                self.guard(is_one_byte);
                let code = self.e.load_byte(object, self.measured.str_bytes);
                Item::int(self.e.tag(code), Bounds::up_to(u8::MAX.into()))
            }
            ("builtins", "divmod", [dividend, divisor], Kinds::INT, Kinds::INT) if is_unpacked => {
                let [quotient, remainder] =
                    [BinaryOp::FloorDiv, BinaryOp::Mod].map(|op| self.divide(op, dividend, divisor));
                Item::owned(Form::IntPair(quotient, remainder), Kinds::TUPLE)
            }
            ("builtins", "abs", [number], Kinds::INT, _) => {
                let word = self.word_of(number, Kinds::INT);
                let negated = self.negate(word);
                Item::int(self.e.ins().smax(word, negated), Bounds::NOT_NEGATIVE)
            }
            ("builtins", "abs", [number], Kinds::FLOAT, _) | ("math", "fabs", [number], Kinds::FLOAT, _) => {
                let number = self.float(number);
                Item::float(self.e.ins().fabs(number))
            }
            ("builtins", "abs", [number], Kinds::COMPLEX, _) => {
                let (re, im) = self.complex(number);
                self.finite(helper!(runtime::magnitude), &[re, im])
            }
            ("builtins", name @ ("min" | "max"), [first, last], Kinds::INT, Kinds::INT) => {
                let (a, b) = (self.word_of(first, Kinds::INT), self.word_of(last, Kinds::INT));
                let chosen = if name == "min" { self.e.ins().smin(a, b) } else { self.e.ins().smax(a, b) };
                Item::int(chosen, first.bounds.union(last.bounds))
            }
            ("builtins", name @ ("min" | "max"), [first, last], Kinds::FLOAT, Kinds::FLOAT) => {
                let (first, last) = (self.float(first), self.float(last));
                let op = if name == "min" { Comparison::Lt } else { Comparison::Gt };
                let last_wins = self.e.ins().fcmp(ON_FLOATS[op as usize], last, first);
                Item::float(self.e.ins().select(last_wins, last, first))
            }
            ("builtins", "chr", [code], Kinds::INT, _) if !self.site().has_wide_text => {
                let word = self.word_of(code, Kinds::INT);
                let code = self.e.untag(word);
                let is_ascii = self.e.compare(IntCC::UnsignedLessThan, code, self.measured.characters.len() as i64);
                self.guard(is_ascii);
                self.character(code)
            }
            ("math", name @ ("floor" | "ceil"), [number], Kinds::FLOAT, _) => {
                let number = self.float(number);
                // Cranelift's own rounding is a library call on some processors.
                let (whole, (past, back)) = (
                    self.truncated(number),
                    if name == "floor" { (FloatCC::GreaterThan, -1) } else { (FloatCC::LessThan, 1) },
                );
                let (as_float, stepped) = (self.e.ins().fcvt_from_sint(F64, whole), self.e.plus(whole, back));
                let is_past = self.e.ins().fcmp(past, as_float, number);
                let rounded = self.e.ins().select(is_past, stepped, whole);
                Item::int(self.e.tag(rounded), Bounds::ANY)
            }
            ("math", "sqrt", [number], kind @ (Kinds::INT | Kinds::FLOAT), _) => {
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
            ("float", [number], Kinds::INT) => Item::float(self.number(number, Kinds::INT)),
            _ => return None,
        })
    }

    /// A float without its fraction, guarded to be an int of the pool.
    fn truncated(&mut self, number: Reg) -> Reg {
        let (size, limit) = (self.e.ins().fabs(number), self.e.ins().f64const(-(Value::SMALL_MIN as f64)));
        let fits = self.e.ins().fcmp(FloatCC::LessThan, size, limit);
        self.guard(fits);
        self.e.ins().fcvt_to_sint_sat(I64, number)
    }
}
