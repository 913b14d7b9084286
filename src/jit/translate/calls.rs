//! Calls of Python functions, and returns.
//!
//! Compiled code calls compiled code directly, on a frame just like the interpreter's. If the callee
//! leaves by a side exit, its callers pass that on, and the interpreter carries on with all of them.

use cranelift_codegen::ir::types::I32;

use super::arguments::Plan;
use super::common::*;
use super::emit::helper;
use crate::compile::CodeKind;
use crate::jit::profile::Callee;
use crate::object::stack;
use crate::types::class::TYPE;
use crate::types::function::METHOD;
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
                self.call_descriptor(descriptor, method.0, receiver?, &mut values)
            }
            Callee::Operator { .. } | Callee::Getter { .. } => unreachable!("calls do not have these"),
        }
    }

    /// A real call ends an attempt at inlining.
    pub(super) fn must_be_outermost(&self) -> Option<()> {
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
