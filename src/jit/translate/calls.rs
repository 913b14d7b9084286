//! Calls of Python functions, and returns.
//!
//! Compiled code calls compiled code directly, on a frame just like the interpreter's. If the callee
//! leaves by a side exit, its callers pass that on, and the interpreter carries on with all of them.

use super::arguments::Plan;
use super::common::*;
use super::emit::helper;
use super::inlining::Ending;
use super::items::MAX_ITEMS;
use crate::compile::{ChildId, Code, CodeKind};
use crate::jit::profile::Callee;
use crate::object::stack;
use crate::types::function::METHOD;
use crate::vm::call_stack::{CALLS, CallStack};
use crate::vm::dispatch::Instruction;
use crate::vm::fast::calls::AFTER_OPERATOR;
use crate::vm::routine::{Routine, RoutineData};

/// A function that has been found fit for a direct call.
pub struct Target {
    routine: Reg,
    code: Reg,
    frame: Reg,
    top: Reg,
}

/// Whether a call with so many arguments makes a generator, and binds nothing else.
fn is_plain_generator(routine: &RoutineData, arguments: usize) -> bool {
    let Code { kind, parameters, .. } = routine.compiled();
    let is_plain = parameters.count() == arguments && parameters.positional as usize == arguments;
    *kind == CodeKind::Generator && is_plain && !routine.entry.get().is_null()
}

impl Translator<'_> {
    pub(super) fn call_stack(&mut self) -> Reg {
        self.e.address::<CallStack>(&*CALLS)
    }

    pub(super) fn guard_routine(&mut self, function: &mut Item, routine: &Routine) -> Reg {
        let function = self.word_of(function, Kinds::FUNCTION);
        let found = self.field(function, layout::FUNCTION_ROUTINE);
        self.guard_is(found, routine.as_value().bits());
        function
    }

    /// Guard that the recursion limit allows one more call.
    pub(super) fn guard_depth(&mut self) {
        let (calls, depth) = (self.call_stack(), self.path.calls.len());
        self.check_once(Key::fixed(calls, Part::Exceeds(depth)), |this| {
            let headroom = this.e.load(calls, layout::HEADROOM);
            let is_allowed = this.e.compare(IntCC::SignedGreaterThan, headroom, depth as i64);
            this.guard(is_allowed);
        });
    }

    /// Guard that there is room for one more frame, by the recursion limit and on the native stack.
    pub(super) fn guard_headroom(&mut self) {
        self.guard_depth();
        let (floor, pointer) = (self.e.load_from(stack::safe_above()), self.e.ins().get_stack_pointer(I64));
        let has_room = self.e.ins().icmp(IntCC::UnsignedGreaterThan, pointer, floor);
        self.guard(has_room);
    }

    pub(super) fn target(&mut self, function: &mut Item, arguments: usize) -> Target {
        let usual = self.site().routine().filter(|usual| usual.direct_arity.get() as usize == arguments);
        let (routine, size) = match usual.filter(|_| !self.site().is_distrusted) {
            Some(usual) => {
                self.guard_routine(function, usual);
                (self.e.bits(usual.as_value().bits()), self.e.int(usual.frame_size))
            }
            None => {
                let function = self.word_of(function, Kinds::FUNCTION);
                let routine = self.field(function, layout::FUNCTION_ROUTINE);
                let arity = self.half_field(routine, layout::ROUTINE_ARITY);
                self.guard_is(arity, arguments as u64);
                (routine, self.e.load(routine, layout::ROUTINE_FRAME_SIZE))
            }
        };
        let code = self.e.load(routine, layout::ROUTINE_CALL);
        self.guard(code);
        self.guard_headroom();
        let calls = self.call_stack();
        let (frame, end) = (self.e.load(calls, layout::TOP), self.e.load(calls, layout::END));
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
    pub(super) fn run(&mut self, target: Target, values: &mut [Item], resume: *const Instruction) -> [Reg; 2] {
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
        self.state.needs_poll = true;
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
        self.e.give_up(next);
        self.e.switch_to_block(rest);
        Item::owned(Form::Word(result), Kinds::VALUE)
    }

    /// The op is a call that uses the top `used` values.
    pub(super) fn call(&mut self, used: usize) -> Option<Flow> {
        let (callee, has_blank) = (self.site().callee.get()?, self.site().has_blank.get()?);
        let count = used - 1 - usize::from(has_blank);
        let plan = match callee {
            Callee::Function => self.plan(count)?,
            Callee::Bound | Callee::Class(_) => self.plan(count + 1)?,
            _ if matches!(self.instruction().op(), Op::CallKeywords { .. }) => return None,
            _ => Plan::new(),
        };
        let is_fit = match callee {
            Callee::Descriptor { receiver, .. } => receiver.is_some(),
            _ => true,
        };
        let mut values = is_fit.then(|| self.pop_many(used))?;
        if has_blank {
            self.expect(&mut values.remove(0), Kinds::MISSING);
        }
        values[1..].iter_mut().for_each(|value| *value = value.present());
        match callee {
            Callee::Function => {
                let mut bound = self.bind(&values, &plan);
                self.call_function(&mut bound, None)
            }
            Callee::Bound => self.call_bound(&mut values, &plan),
            Callee::Class(class) => self.call_class(class, &mut values, &plan),
            Callee::Type(class) => self.call_type(class, &mut values),
            Callee::Native => self.call_builtin(&mut values),
            Callee::Descriptor { descriptor, method, receiver } => {
                self.call_descriptor(descriptor, method.0, receiver?, &mut values)
            }
            Callee::Operator { .. } | Callee::Getter { .. } | Callee::Super { .. } => {
                unreachable!("calls do not have these")
            }
        }
    }

    /// `function(*arguments)`, with a tuple that has always been as long.
    pub(super) fn call_unpacked(&mut self) -> Option<Flow> {
        let is_fit = |&count: &usize| count <= MAX_ITEMS && self.site().operands[0] == Kinds::FUNCTION;
        let count = Some(self.site().last_int.get()? as usize).filter(is_fit)?;
        let (plan, mut tuple, function) = (self.plan(count)?, self.pop(), self.pop());
        let object = self.word_of(&mut tuple, Kinds::TUPLE);
        let (items, len) = self.contents(object, Kinds::TUPLE);
        self.guard_is(len, count as u64);
        let arguments = (0..count).map(|index| Item::fragile(self.e.load(items, index * layout::WORD)));
        let values = Vec::from_iter([function].into_iter().chain(arguments));
        let mut bound = self.bind(&values, &plan);
        self.call_function(&mut bound, Some(tuple))
    }

    /// A real call ends an attempt at inlining.
    pub(super) fn must_be_outermost(&self) -> Option<()> {
        (!self.is_inlining()).then_some(())
    }

    /// A property whose getter is a Python function.
    pub(super) fn call_getter(&mut self, version: u32, property: *const Value) -> Option<Flow> {
        let [mut object] = self.sources();
        let (_, class) = self.object_and_type(&mut object);
        self.guard_version(class, version);
        let mut property = self.class_attribute(property, Kinds::OTHER);
        let property = self.word(&mut property);
        let getter = self.read(Key::at(property, layout::PROPERTY_GETTER, Realm::Fixed)).present();
        self.call_function(&mut [getter, object], None)
    }

    fn call_bound(&mut self, values: &mut [Item], plan: &Plan) -> Option<Flow> {
        let method = self.object_of(&mut values[0], METHOD.as_value().bits());
        let parts = [layout::BOUND_FUNCTION, layout::BOUND_THIS];
        let parts = parts.map(|part| self.read(Key::at(method, part, Realm::Fixed)).present());
        let mut bound = self.bind(&[&parts, &values[1..]].concat(), plan);
        self.call_function(&mut bound, Some(values[0]))
    }

    /// Call `values[0]` with the others. `lender` is what some of them are borrowed from, to be done with too.
    fn call_function(&mut self, values: &mut [Item], lender: Option<Item>) -> Option<Flow> {
        if let Some(routine) = self.site().routine().filter(|routine| is_plain_generator(routine, values.len() - 1)) {
            let generator = self.new_generator(routine, values);
            return self.produce(generator, Dst::Stack, &[&values[..1], lender.as_slice()].concat());
        } else if let flow @ Some(_) = self.inline(values, Ending::on_stack([values, lender.as_slice()].concat())) {
            return flow;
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

    /// A binary operator that the left operand's class defines in Python.
    pub(super) fn call_operator(&mut self, version: u32, method: *const Value, to: Dst) -> Option<Flow> {
        let right_kind = self.site().operands[1];
        let [mut left, mut right] = matches!(to, Dst::Stack | Dst::Local(_)).then(|| self.sources())?;
        let (_, class) = self.object_and_type(&mut left);
        self.guard_version(class, version);
        // Any other right operand could be of a subclass, which would be asked first.
        if right_kind.within(Kinds::IMMEDIATE) {
            self.expect(&mut right, Kinds::VALUE);
            if !matches!(right.form, Form::Float(_)) {
                self.expect(&mut right, Kinds::IMMEDIATE);
            }
        } else {
            let (_, other_class) = self.object_and_type(&mut right);
            let is_same = self.e.ins().icmp(IntCC::Equal, class, other_class);
            self.guard(is_same);
        }
        let mut function = self.class_attribute(method, Kinds::FUNCTION);
        // An answer that might be `NotImplemented` needs the real call's way back.
        let ending = Ending { to, refused: Kinds::SINGLETON, ..Ending::on_stack(vec![left, right]) };
        if let flow @ Some(_) = self.inline(&[function, left, right], ending) {
            return flow;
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

    pub(super) fn make_function(&mut self, child: ChildId) -> Option<Flow> {
        let routine = self.routine.child(child.0 as usize);
        let free = Some(&routine.compiled().free).filter(|free| (1..=MAX_ITEMS).contains(&free.len()))?;
        let cells = Vec::from_iter(free.iter().map(|&(_, cell)| self.cell(cell)));
        self.commit();
        cells.iter().for_each(|&cell| self.e.retain(cell, Kinds::OTHER));
        let arguments = [self.e.bits(routine.as_value().bits()), self.tuple_of(&cells)];
        let function = self.e.call(helper!(runtime::function), &arguments, &[I64])[0];
        self.push(Item::owned(Form::Word(function), Kinds::FUNCTION))
    }

    /// Guard that the frame has nothing that only the general handlers know how to leave.
    pub(super) fn guard_plain_frame(&mut self) {
        let extras = self.e.load(self.frame, layout::FRAME_EXTRAS);
        self.guard_against(extras);
    }

    pub(super) fn return_value(&mut self) -> Option<Flow> {
        let [mut result] = self.sources();
        self.expect(&mut result, Kinds::VALUE);
        self.guard_plain_frame();
        self.commit();
        // A local that is returned hands its reference over.
        let handed_over = if let Hold::Local(index) = result.hold { Some(index) } else { None };
        let word = if handed_over.is_some() { self.word(&mut result) } else { self.owned_word(&mut result) };
        for index in (0..self.local_count).rev() {
            if Some(index) != handed_over && self.local_kinds(index).may_be_counted() {
                let local = self.local(index);
                self.release(Item { hold: Hold::Owned, ..local });
            }
        }
        let (mut next, calls) = (self.deactivate(word), self.call_stack());
        if self.routine.compiled().kind == CodeKind::Generator {
            next[0] = self.finish_generator(next[0]);
        } else {
            self.e.store(self.frame, calls, layout::TOP);
        }
        let function = self.e.load(self.frame, layout::FRAME_FUNCTION);
        self.release(Item::owned(Form::Word(function), Kinds::FUNCTION));
        self.e.ins().return_(&next);
        Some(Flow::Ends)
    }
}
