//! Calls and returns.
//!
//! Compiled code calls compiled code directly, on a frame just like the interpreter's. If the callee
//! leaves by a side exit, its callers pass that on, and the interpreter carries on with all of them.

use cranelift_codegen::ir::types::I32;

use super::arguments::Plan;
use super::common::*;
use super::control::ON_FLOATS;
use super::emit::helper;
use crate::compile::CodeKind;
use crate::jit::profile::Callee;
use crate::object::{Method, stack};
use crate::types::class::TYPE;
use crate::types::function::METHOD;
use crate::types::list::LIST;
use crate::types::native_function::NATIVE_FUNCTION;
use crate::types::range::RANGE;
use crate::vm::dispatch::Instruction;
use crate::vm::fast::calls::{AFTER_INIT, AFTER_OPERATOR};
use crate::vm::frame::{CALLS, CallStack};

/// A function that has been found fit for a direct call.
struct Target {
    routine: Reg,
    code: Reg,
    frame: Reg,
    top: Reg,
}

impl Translator<'_> {
    pub(super) fn call_stack(&mut self) -> Reg {
        self.e.address::<CallStack>(&*CALLS)
    }

    /// Guard that there is room for one more frame, by the recursion limit and on the native stack.
    pub(super) fn guard_headroom(&mut self) {
        let calls = self.call_stack();
        let headroom = self.e.load(calls, layout::HEADROOM);
        let is_allowed = self.e.compare(IntCC::SignedGreaterThan, headroom, 0);
        self.guard(is_allowed);
        let (floor, pointer) = (self.e.load_from(stack::safe_above()), self.e.ins().get_stack_pointer(I64));
        let has_room = self.e.ins().icmp(IntCC::UnsignedGreaterThan, pointer, floor);
        self.guard(has_room);
    }

    fn target(&mut self, function: &mut Item, arguments: usize) -> Target {
        let function = self.word_of(function, Kinds::FUNCTION);
        let routine = self.e.load(function, layout::FUNCTION_ROUTINE);
        let arity = self.e.load_as(I32, routine, layout::ROUTINE_ARITY);
        let fits = self.e.equals(arity, arguments as u64);
        self.guard(fits);
        let code = self.e.load(routine, layout::ROUTINE_CALL);
        self.guard(code);
        self.guard_headroom();
        let calls = self.call_stack();
        let (frame, end, size) = (
            self.e.load(calls, layout::TOP),
            self.e.load(calls, layout::END),
            self.e.load(routine, layout::ROUTINE_FRAME_SIZE),
        );
        let top = self.e.ins().iadd(frame, size);
        let is_full = self.e.ins().icmp(IntCC::UnsignedGreaterThan, top, end);
        self.guard_against(is_full);
        Target { routine, code, frame, top }
    }

    /// Make `frame` the running one, to come back to `resume` with its result on top of our stack.
    pub(super) fn activate(&mut self, frame: Reg, resume: *const Instruction) {
        let (resume, result, calls) =
            (self.e.address(resume), self.stack_address(self.state.stack.len()), self.call_stack());
        self.record_position();
        self.e.store(self.frame, frame, layout::FRAME_BACK);
        self.e.store(resume, frame, layout::FRAME_RESUME);
        self.e.store(result, frame, layout::FRAME_RESULT);
        self.e.store(frame, calls, layout::CURRENT);
        self.e.add_to(calls, layout::HEADROOM, -1);
    }

    /// Make the caller's the running frame, give it `result`, and return to it.
    pub(super) fn deactivate(&mut self, result: Reg) -> [Reg; 2] {
        let calls = self.call_stack();
        let [back, resume, place] = [layout::FRAME_BACK, layout::FRAME_RESUME, layout::FRAME_RESULT]
            .map(|field| self.e.load(self.frame, field));
        self.e.store(back, calls, layout::CURRENT);
        self.e.add_to(calls, layout::HEADROOM, 1);
        self.e.store(result, place, 0);
        [resume, self.e.plus(place, layout::WORD as i64)]
    }

    /// Run a function with `values`, which are itself and its arguments, and say where it has gone on.
    fn run(&mut self, target: Target, values: &mut [Item], resume: *const Instruction) -> [Reg; 2] {
        self.flush();
        for (index, value) in values.iter_mut().enumerate() {
            let word = self.owned_word(value);
            self.e.store(word, target.frame, layout::FRAME_FUNCTION + index * layout::WORD);
        }
        let (routine, calls) = (self.e.plus(target.routine, layout::ROUTINE_DATA as i64), self.call_stack());
        self.e.store(routine, target.frame, layout::FRAME_ROUTINE);
        self.e.store_bits(0, target.frame, layout::FRAME_EXTRAS);
        self.e.store(target.top, calls, layout::TOP);
        self.activate(target.frame, resume);
        let next = self.e.call_at(target.code, &[target.frame], &[I64; 2]);
        self.state.forget_values();
        self.needs_poll = true;
        [next[0], next[1]]
    }

    /// Go on if the callee has come back to `resume` and its result passes `is_usual`; give that result.
    /// Otherwise `runtime::finish` and the interpreter take over.
    pub(super) fn await_result(
        &mut self,
        next: [Reg; 2],
        resume: *const Instruction,
        is_usual: impl FnOnce(&mut Self, Reg) -> Option<Reg>,
    ) -> Item {
        let (depth, elsewhere) = (self.state.stack.len(), self.e.create_block());
        let expected = [self.e.address(resume), self.stack_address(depth + 1)];
        for (found, expected) in next.into_iter().zip(expected) {
            let is_expected = self.e.ins().icmp(IntCC::Equal, found, expected);
            self.e.unless(is_expected, elsewhere);
        }
        let offset = self.stack_offset(depth);
        let result = self.e.load(self.frame, offset);
        is_usual(self, result).inspect(|&is_usual| self.e.unless(is_usual, elsewhere));
        let rest = self.e.create_block();
        self.e.ins().jump(rest, &[]);
        self.e.start_cold(elsewhere);
        self.e.ins().return_(&next);
        self.e.switch_to_block(rest);
        Item::owned(Form::Word(result), Kinds::VALUE)
    }

    /// The op is a call that uses the top `used` values.
    pub(super) fn call(&mut self, used: usize) -> Option<Flow> {
        let (callee, has_blank) = (self.site().callee.get()?, self.site().has_blank.get()?);
        let count = used - 1 - usize::from(has_blank);
        let plan = match callee {
            Callee::Function => self.plan(count)?,
            Callee::Bound | Callee::Class { .. } => self.plan(count + 1)?,
            _ if matches!(self.instruction().op(), Op::CallKeywords { .. }) => return None,
            _ => Plan::new(),
        };
        let is_fit = match callee {
            Callee::Range => self.attempt.calls.is_empty() && self.is_range_for_loop(count),
            Callee::Descriptor { receiver, .. } => self.attempt.calls.is_empty() && receiver.is_some(),
            _ => true,
        };
        let mut values = is_fit.then(|| self.pop_many(used))?;
        if has_blank {
            let mut blank = values.remove(0);
            if blank.kinds != Kinds::MISSING {
                let word = self.boxed_word(&mut blank);
                let is_blank = self.e.equals(word, Value::MISSING.bits());
                self.guard(is_blank);
            }
        }
        values[1..].iter_mut().for_each(|value| value.kinds = value.kinds.without(Kinds::MISSING));
        match callee {
            Callee::Function => {
                let mut bound = self.bind(&values, &plan);
                self.call_function(&mut bound, None)
            }
            Callee::Bound => self.call_bound(&mut values, &plan),
            Callee::Class { version, init } => self.call_class(version, init, &mut values, &plan),
            Callee::Range => self.call_range(&mut values),
            Callee::Native => self.call_builtin(&mut values),
            Callee::Descriptor { descriptor, method, receiver } => {
                let [callee, this] = [0, 1].map(|index| self.boxed_word(&mut values[index]));
                let class = self.guard_object(this, values[1].kinds);
                for (word, expected) in [(callee, descriptor), (class, receiver.unwrap_or(0))] {
                    let is_expected = self.e.equals(word, expected);
                    self.guard(is_expected);
                }
                self.commit();
                values[0].hold = if values[0].hold == Hold::Fragile { Hold::Lasting } else { values[0].hold };
                if receiver == Some(LIST.as_value().bits()) && count == 2 && method.0.name == "append" {
                    self.append(this, values[2], &values[..2]);
                    values[..2].iter().for_each(|&value| self.release(value));
                    return self.push(Item::constant(&Value::NONE));
                }
                self.steady_word(&mut values[1]);
                let method = self.e.address(method.0);
                self.call_native(helper!(runtime::call_method), [this, method], &mut values, 2)
            }
            Callee::Operator { .. } | Callee::Getter { .. } => unreachable!("calls do not have these"),
        }
    }

    /// A real call ends an attempt at inlining.
    fn must_be_outermost(&self) -> Option<()> {
        self.attempt.calls.is_empty().then_some(())
    }

    /// A property whose getter is a Python function.
    pub(super) fn call_getter(&mut self, version: u32, property: *const Value) -> Option<Flow> {
        let [mut object] = self.sources();
        let word = self.boxed_word(&mut object);
        let class = self.guard_object(word, object.kinds);
        let has_version = self.e.has_version(class, version);
        self.guard(has_version);
        let property = self.e.load_from(property);
        object.kinds = object.kinds.without(Kinds::IMMEDIATE);
        let getter = Item::fragile(self.e.load(property, layout::PROPERTY_GETTER));
        self.call_function(&mut [getter, object], None)
    }

    fn call_bound(&mut self, values: &mut [Item], plan: &Plan) -> Option<Flow> {
        let method = self.boxed_word(&mut values[0]);
        let class = self.guard_object(method, values[0].kinds);
        let is_bound = self.e.equals(class, METHOD.as_value().bits());
        self.guard(is_bound);
        let parts = [layout::BOUND_FUNCTION, layout::BOUND_THIS].map(|part| Item::fragile(self.e.load(method, part)));
        let mut bound = self.bind(&[&parts, &values[1..]].concat(), plan);
        self.call_function(&mut bound, Some(values[0]))
    }

    /// Call `values[0]` with the others. `lender` is what some of them are borrowed from, to be done with too.
    fn call_function(&mut self, values: &mut [Item], lender: Option<Item>) -> Option<Flow> {
        if let Some(result) = self.try_inline(values, |_| true) {
            return self.produce(result, Dst::Stack, &[values, lender.as_slice()].concat());
        }
        self.must_be_outermost()?;
        let arguments = values.len() - 1;
        let (target, resume) = (self.target(&mut values[0], arguments), self.routine.instruction(self.op + 1));
        self.commit();
        if let Some(lender) = lender {
            values.iter_mut().for_each(|value| _ = self.owned_word(value));
            self.release(lender);
        }
        let next = self.run(target, values, resume);
        let result = self.await_result(next, resume, |_, _| None);
        self.push(result)
    }

    fn call_class(&mut self, version: u32, init: *const Value, values: &mut [Item], plan: &Plan) -> Option<Flow> {
        let class = self.boxed_word(&mut values[0]);
        let metaclass = self.guard_object(class, values[0].kinds);
        let is_class = self.e.equals(metaclass, TYPE.as_value().bits());
        self.guard(is_class);
        let has_version = self.e.has_version(class, version);
        self.guard(has_version);
        let init = Item::new(Form::Word(self.e.load_from(init)), Kinds::FUNCTION, Hold::Fragile);
        // The class holds the place of the instance, which is the first argument.
        let mut bound = self.bind(&[&[init], &*values].concat(), plan);
        if let Some(instance) = self.try_construct(class, version, &bound) {
            return self.produce(instance, Dst::Stack, values);
        }
        self.must_be_outermost()?;
        let target = self.target(&mut bound[0], plan.len());
        self.commit();
        let instance = self.e.call(helper!(runtime::instance), &[class], &[I64])[0];
        // The instance keeps its class alive, so this frees nothing.
        self.release_shared(values[0]);
        self.push(Item::owned(Form::Word(instance), Kinds::OTHER));
        bound[1] = Item::fragile(instance);
        let next = self.run(target, &mut bound, &*AFTER_INIT);
        self.await_result(next, &*AFTER_INIT, |this, result| Some(this.e.equals(result, Value::NONE.bits())));
        Some(Flow::Continues)
    }

    /// A binary operator that the left operand's class defines in Python.
    pub(super) fn call_operator(&mut self, version: u32, method: *const Value, to: Dst) -> Option<Flow> {
        let right_kind = self.site().operands[1];
        let [mut left, mut right] = matches!(to, Dst::Stack | Dst::Local(_)).then(|| self.sources())?;
        let object = self.boxed_word(&mut left);
        let class = self.guard_object(object, left.kinds);
        let has_version = self.e.has_version(class, version);
        self.guard(has_version);
        // Any other right operand could be of a subclass, which would be asked first.
        if right_kind.within(Kinds::IMMEDIATE) {
            self.expect(&mut right, Kinds::VALUE);
            if !matches!(right.form, Form::Float(_)) {
                self.expect(&mut right, Kinds::IMMEDIATE);
            }
        } else {
            let other = self.boxed_word(&mut right);
            let other_class = self.guard_object(other, right.kinds);
            let is_same = self.e.ins().icmp(IntCC::Equal, class, other_class);
            self.guard(is_same);
        }
        let mut function = Item::new(Form::Word(self.e.load_from(method)), Kinds::FUNCTION, Hold::Fragile);
        left.kinds = left.kinds.without(Kinds::IMMEDIATE);
        // An answer that might be `NotImplemented` needs the real call's way back.
        if let Some(result) = self.try_inline(&[function, left, right], |answer| !answer.may_decline()) {
            return self.produce(result, to, &[left, right]);
        }
        self.must_be_outermost()?;
        let (target, place) = (self.target(&mut function, 2), self.place_for(to, 2, None));
        self.commit();
        // The operands stay on the stack, in case the method declines.
        let mut values = vec![function];
        for mut operand in [left, right] {
            values.push(Item::new(
                Form::Word(self.word(&mut operand)),
                operand.kinds.without(Kinds::MISSING),
                Hold::Fragile,
            ));
            self.push(operand);
        }
        let next = self.run(target, &mut values, &*AFTER_OPERATOR);
        let declined = Value::NOT_IMPLEMENTED.bits() as i64;
        let result = self.await_result(next, &*AFTER_OPERATOR, |this, result| {
            Some(this.e.compare(IntCC::NotEqual, result, declined))
        });
        self.pop_many(2).into_iter().for_each(|operand| self.release(operand));
        self.put(place, result)
    }

    /// Whether the op makes a range of ints only to loop over it, so that its iterator will do.
    fn is_range_for_loop(&self, count: usize) -> bool {
        let is_iterated = *self.routine.instruction(self.op + 1).op() == Op::GetIter { iterable: Src::Stack };
        is_iterated && (1..=3).contains(&count) && self.site().operands[..count].iter().all(|&kind| kind == Kinds::INT)
    }

    fn call_range(&mut self, values: &mut [Item]) -> Option<Flow> {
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

    fn call_builtin(&mut self, values: &mut [Item]) -> Option<Flow> {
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

    /// Guard that the frame has nothing that only the general handlers know how to leave.
    pub(super) fn guard_plain_frame(&mut self) {
        let extras = self.e.load(self.frame, layout::FRAME_EXTRAS);
        self.guard_against(extras);
    }

    pub(super) fn return_value(&mut self) -> Option<Flow> {
        let [mut result] = (self.routine.compiled().kind != CodeKind::Generator).then(|| self.sources())?;
        self.expect(&mut result, Kinds::VALUE);
        self.guard_plain_frame();
        self.commit();
        // A local that is returned hands its reference over.
        let handed_over = if let Hold::Local(index) = result.hold { Some(index) } else { None };
        let word = if handed_over.is_some() { self.word(&mut result) } else { self.owned_word(&mut result) };
        for index in (0..self.state.locals.len()).rev().filter(|&index| Some(index) != handed_over) {
            let local = self.local(index);
            self.release(Item::owned(local.form, local.kinds));
        }
        let (next, calls) = (self.deactivate(word), self.call_stack());
        self.e.store(self.frame, calls, layout::TOP);
        let function = self.e.load(self.frame, layout::FRAME_FUNCTION);
        self.release(Item::owned(Form::Word(function), Kinds::FUNCTION));
        self.e.ins().return_(&next);
        Some(Flow::Ends)
    }
}
