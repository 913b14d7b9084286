//! Calls of built-in functions, methods and types.

use super::common::*;
use super::emit::helper;
use crate::jit::profile::BuiltinType;
use crate::object::{Intrinsic, Method};
use crate::types::native_function::NATIVE_FUNCTION;
use crate::types::range::RANGE_ITERATOR;
use crate::vm::fast::methods;

impl Translator<'_> {
    /// A method of a built-in type, on an object of the type `receiver`.
    pub(super) fn call_descriptor(
        &mut self,
        descriptor: u64,
        method: &'static Method,
        receiver: BuiltinType,
        values: &mut [Item],
    ) -> Option<Flow> {
        let (callee, this) = (self.boxed_word(&mut values[0]), self.object_of(&mut values[1], receiver.address));
        self.guard_is(callee, descriptor);
        values[0] = values[0].immortal();
        if let Some(result) = self.inline_method(receiver.name(), method, &mut values[1..]) {
            return self.produce(result, Dst::Stack, values);
        }
        self.must_be_outermost()?;
        self.commit();
        if method.intrinsic == Some(Intrinsic::ListAppend) && values.len() == 3 {
            self.append(this, values[2], &values[..2]);
            values[..2].iter().for_each(|&value| self.release(value));
            return self.push(Item::constant(&Value::NONE));
        }
        self.steady_word(&mut values[1]);
        let helper = match (method.intrinsic, values.len() - 1) {
            (Some(Intrinsic::ListPop), 1) => helper!(runtime::call_container::<{ methods::LIST_POP }>),
            (Some(Intrinsic::DequeAppend), 2) => helper!(runtime::call_container::<{ methods::DEQUE_APPEND }>),
            (Some(Intrinsic::DequePopLeft), 1) => helper!(runtime::call_container::<{ methods::DEQUE_POPLEFT }>),
            (Some(Intrinsic::DictGet), 2 | 3) => helper!(runtime::call_container::<{ methods::DICT_GET }>),
            (Some(Intrinsic::SetAdd), 2) => helper!(runtime::call_container::<{ methods::SET_ADD }>),
            _ => helper!(runtime::call_method),
        };
        let method = self.e.address(method);
        self.call_native(helper, [this, method], values, 2)
    }

    pub(super) fn call_type(&mut self, class: BuiltinType, values: &mut [Item]) -> Option<Flow> {
        let callee = self.boxed_word(&mut values[0]);
        self.guard_is(callee, class.address);
        values[0] = values[0].immortal();
        if !self.site().is_distrusted
            && let Some(result) = self.inline_conversion(class.name(), &mut values[1..])
        {
            return self.produce(result, Dst::Stack, values);
        }
        self.must_be_outermost()?;
        if class.name() == "range" && self.is_range_for_loop(values.len() - 1) {
            return self.range_iterator(values);
        }
        self.commit();
        self.call_native(helper!(runtime::call_type), [callee; 2], values, 1)
    }

    /// Whether the op makes a range of ints only to loop over it, so that its iterator will do.
    fn is_range_for_loop(&self, count: usize) -> bool {
        let is_iterated = *self.routine.instruction(self.op + 1).op() == Op::GetIter { iterable: Src::Stack };
        is_iterated && (1..=3).contains(&count) && self.site().operands[..count].iter().all(|&kind| kind == Kinds::INT)
    }

    fn range_iterator(&mut self, values: &mut [Item]) -> Option<Flow> {
        let [zero, one] = [0, 1].map(|number| Item::constant(&Value::counter(number)));
        let mut arguments = match values[1..] {
            [stop] => [zero, stop, one],
            [start, stop] => [start, stop, one],
            _ => [values[1], values[2], values[3]],
        };
        let words = arguments.each_mut().map(|argument| self.word_of(argument, Kinds::INT));
        let [start, stop, step] = words.map(|word| self.e.untag(word));
        let len = if let Some(direction @ (1 | -1)) = arguments[2].constant_int() {
            let (from, to) = if direction == 1 { (start, stop) } else { (stop, start) };
            let (span, zero) = (self.e.ins().isub(to, from), self.e.int(0));
            self.e.ins().smax(span, zero)
        } else {
            self.guard(step);
            self.e.call(helper!(runtime::range_len), &[start, stop, step], &[I64])[0]
        };
        self.commit();
        self.release_shared(values[0]);
        let fields = [(layout::RANGE_NEXT, start), (layout::RANGE_STEP, step), (layout::RANGE_REMAINING, len)];
        let iterator = self.e.build(&RANGE_ITERATOR, &fields);
        self.push(Item::owned(Form::Word(iterator), Kinds::RANGE_ITERATOR))
    }

    pub(super) fn call_builtin(&mut self, values: &mut [Item]) -> Option<Flow> {
        let function = self.object_of(&mut values[0], NATIVE_FUNCTION.as_value().bits());
        let found = self.field(function, layout::NATIVE_METHOD);
        let Some(method) = self.site().native.get().map(|native| native.0).filter(|method| method.name != "__new__")
        else {
            self.must_be_outermost()?;
            self.commit();
            self.steady_word(&mut values[0]);
            return self.call_native(helper!(runtime::call_function), [function, found], values, 1);
        };
        self.guard_is(found, std::ptr::from_ref(method).addr() as u64);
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
}
