//! Calls of built-in functions and methods, the smallest of which need no call.

use super::common::*;
use super::control::ON_FLOATS;
use super::emit::helper;
use crate::object::Method;
use crate::types::list::LIST;
use crate::types::native_function::NATIVE_FUNCTION;
use crate::types::range::RANGE;

impl Translator<'_> {
    /// A method of a built-in type, on an object of the type `receiver`.
    pub(super) fn call_descriptor(
        &mut self,
        descriptor: u64,
        method: &'static Method,
        receiver: u64,
        values: &mut [Item],
    ) -> Option<Flow> {
        let [callee, this] = [0, 1].map(|index| self.boxed_word(&mut values[index]));
        let class = self.guard_object(this, values[1].kinds);
        for (word, expected) in [(callee, descriptor), (class, receiver)] {
            let is_expected = self.e.equals(word, expected);
            self.guard(is_expected);
        }
        self.commit();
        values[0].hold = if values[0].hold == Hold::Fragile { Hold::Lasting } else { values[0].hold };
        if receiver == LIST.as_value().bits() && values.len() == 3 && method.name == "append" {
            self.append(this, values[2], &values[..2]);
            values[..2].iter().for_each(|&value| self.release(value));
            return self.push(Item::constant(&Value::NONE));
        }
        self.steady_word(&mut values[1]);
        let method = self.e.address(method);
        self.call_native(helper!(runtime::call_method), [this, method], values, 2)
    }

    /// Whether the op makes a range of ints only to loop over it, so that its iterator will do.
    pub(super) fn is_range_for_loop(&self, count: usize) -> bool {
        let is_iterated = *self.routine.instruction(self.op + 1).op() == Op::GetIter { iterable: Src::Stack };
        is_iterated && (1..=3).contains(&count) && self.site().operands[..count].iter().all(|&kind| kind == Kinds::INT)
    }

    pub(super) fn call_range(&mut self, values: &mut [Item]) -> Option<Flow> {
        let callee = self.boxed_word(&mut values[0]);
        let is_range = self.e.equals(callee, RANGE.as_value().bits());
        self.guard(is_range);
        let words: Vec<Reg> = values[1..].iter_mut().map(|value| self.word_of(value, Kinds::INT)).collect();
        let mut bounds: Vec<Reg> = words.into_iter().map(|word| self.e.untag(word)).collect();
        if bounds.len() == 1 {
            bounds.insert(0, self.e.int(0));
        }
        match bounds.get(2) {
            Some(&step) => self.guard(step),
            None => bounds.push(self.e.int(1)),
        }
        self.commit();
        self.release_shared(values[0]);
        let iterator = self.e.call(helper!(runtime::range_iterator), &bounds, &[I64])[0];
        self.push(Item::owned(Form::Word(iterator), Kinds::RANGE_ITERATOR))
    }

    pub(super) fn call_builtin(&mut self, values: &mut [Item]) -> Option<Flow> {
        let function = self.boxed_word(&mut values[0]);
        let class = self.guard_object(function, values[0].kinds);
        let is_native = self.e.equals(class, NATIVE_FUNCTION.as_value().bits());
        self.guard(is_native);
        let found = self.e.load(function, layout::NATIVE_METHOD);
        let Some(method) = self.site().native.get().map(|native| native.0).filter(|method| method.name != "__new__")
        else {
            self.must_be_outermost()?;
            self.commit();
            self.steady_word(&mut values[0]);
            return self.call_native(helper!(runtime::call_function), [function, found], values, 1);
        };
        let is_expected = self.e.equals(found, std::ptr::from_ref(method).addr() as u64);
        self.guard(is_expected);
        if let Some(result) = self.inline_builtin(method, &mut values[1..]) {
            return self.produce(result, Dst::Stack, values);
        }
        self.must_be_outermost()?;
        self.commit();
        self.steady_word(&mut values[0]);
        let this = self.e.load(function, layout::NATIVE_THIS);
        self.call_native(helper!(runtime::call_method), [this, found], values, 1)
    }

    /// Call a native method with `values[first..]` as its arguments.
    fn call_native(&mut self, helper: usize, callee: [Reg; 2], values: &mut [Item], first: usize) -> Option<Flow> {
        let depth = self.state.stack.len();
        for (index, value) in values[first..].iter_mut().enumerate() {
            let (word, offset) = (self.steady_word(value), self.stack_offset(depth + index));
            self.e.store(word, self.frame, offset);
        }
        let arguments = [callee[0], callee[1], self.stack_address(depth), self.e.int(values.len() - first)];
        let result = self.call_helper(helper, &arguments, values);
        self.push(result)
    }

    /// The result of a built-in that is too small to call; `None`, with nothing emitted, for any other.
    fn inline_builtin(&mut self, method: &Method, arguments: &mut [Item]) -> Option<Item> {
        let module = ["builtins", "math"].into_iter().find(|module| crate::stdlib::declares(module, method))?;
        let seen = self.site().operands;
        let is_unpacked = *self.routine.instruction(self.op + 1).op() == Op::Unpack { from: Src::Stack, len: 2 };
        Some(match (module, method.name, arguments, seen[0], seen[1]) {
            ("builtins", "len", [sequence], kind @ (Kinds::LIST | Kinds::TUPLE | Kinds::STR | Kinds::BYTEARRAY), _) => {
                let object = self.word_of(sequence, kind);
                let (_, len) = self.contents(object, kind);
                Item::int(self.e.tag(len))
            }
            ("builtins", "ord", [text], Kinds::STR, _) => {
                let object = self.word_of(text, Kinds::STR);
                let len = self.e.load(object, layout::LEN);
                let is_one_byte = self.e.equals(len, 1);
                self.guard(is_one_byte);
                let code = self.e.load_byte(object, self.measured.str_bytes);
                Item::int(self.e.tag(code))
            }
            ("builtins", "divmod", [dividend, divisor], Kinds::INT, Kinds::INT) if is_unpacked => {
                let (a, b) = (self.word_of(dividend, Kinds::INT), self.word_of(divisor, Kinds::INT));
                let [quotient, remainder] =
                    [BinaryOp::FloorDiv, BinaryOp::Mod].map(|op| self.divide(op, a, b, divisor.constant_int()));
                Item::owned(Form::IntPair(quotient, remainder), Kinds::TUPLE)
            }
            ("builtins", "abs", [number], Kinds::INT, _) => {
                let word = self.word_of(number, Kinds::INT);
                let negated = self.negate(word);
                Item::int(self.e.ins().smax(word, negated))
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
                let (first, last) = (self.word_of(first, Kinds::INT), self.word_of(last, Kinds::INT));
                Item::int(if name == "min" { self.e.ins().smin(first, last) } else { self.e.ins().smax(first, last) })
            }
            ("builtins", name @ ("min" | "max"), [first, last], Kinds::FLOAT, Kinds::FLOAT) => {
                let (first, last) = (self.float(first), self.float(last));
                let op = if name == "min" { Comparison::Lt } else { Comparison::Gt };
                let last_wins = self.e.ins().fcmp(ON_FLOATS[op as usize], last, first);
                Item::float(self.e.ins().select(last_wins, last, first))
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
}
