//! The built-in functions, methods and types that are done in line.

use super::common::*;
use super::objects::MAX_PARTS;
use super::operators::REAL;
use crate::jit::profile::Target;
use crate::object::{Intrinsic, Method, TypeData};
use crate::types::adapters::{ENUMERATE, ZIP};
use crate::types::boolean::BOOL;
use crate::types::class::TYPE;
use crate::types::complex::COMPLEX;
use crate::types::deque::DEQUE;
use crate::types::dict::iterator::Part;
use crate::types::dict::{DICT, ORDERED_DICT};
use crate::types::float::FLOAT;
use crate::types::int::INT;
use crate::types::list::LIST;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::range::RANGE;
use crate::types::reversed::REVERSED;
use crate::types::set::SET;
use crate::types::str::{STR, StrData};
use crate::types::tuple::{TUPLE, TupleData};

impl Builder {
    /// A native function, or a built-in type's method with its receiver first.
    pub(super) fn call_native(&mut self, callee: Id, is_descriptor: bool, arguments: &[Id], names: &[Value]) -> Flow {
        let known = self.known(callee).and_then(|known| known.exact::<NativeFunctionData>()?.method.intrinsic);
        match (known, arguments, names) {
            (Some(Intrinsic::Min | Intrinsic::Max), &[iterable, key], [name])
                if name.exact::<StrData>().is_some_and(|it| it == "key") =>
            {
                return self.best_by_key(iterable, key);
            }
            (Some(Intrinsic::Min | Intrinsic::Max), &[generator, _], [name])
                if name.exact::<StrData>().is_some_and(|it| it == "default") =>
            {
                return self.drain(generator, known);
            }
            _ => {}
        }
        let (method, this, arguments) = if is_descriptor {
            let descriptor = self.identify(callee)?;
            let descriptor = descriptor.exact::<MethodDescriptorData>().need()?;
            let (&this, others) = arguments.split_first().filter(|_| arguments.len() > names.len()).need()?;
            (descriptor.method.intrinsic.is_some() || self.ty(this).exact_class().is_some()).need()?;
            self.class(this)?.is_subtype(&descriptor.owner).need()?;
            (descriptor.method, Some(this), others)
        } else {
            let (method, this) = self.native_target(callee)?;
            (method, this, arguments)
        };
        let in_line = match (method.intrinsic.filter(|_| names.is_empty()), this) {
            (Some(intrinsic), Some(this)) => self.call_method(intrinsic, method, this, arguments),
            (Some(intrinsic), None) => self.call_builtin(intrinsic, arguments),
            (None, _) => Err(Stop::Decline),
        };
        let is_untouched = !self.state.has_acted && self.state.resume == Resume::Before;
        if in_line != Err(Stop::Decline) || !is_untouched || method.name == "__new__" {
            return in_line;
        }
        self.call_directly(method, callee, this, arguments, names)
    }

    /// What a native function calls, and its receiver if it is a bound method.
    fn native_target(&mut self, callee: Id) -> Step<(&'static Method, Option<Id>)> {
        let (method, owner) = match self.known(callee).as_ref().and_then(Value::exact::<NativeFunctionData>) {
            Some(native) => (native.method, Target::owner_of(native)),
            None => {
                let seen = self.seen(callee);
                let methods = Vec::from_iter(seen.targets.iter().filter_map(|target| match target {
                    Target::Native(method, owner) if method.intrinsic.is_some() => Some((*method, owner.as_ref())),
                    _ => None,
                }));
                let is_open = seen.has_more_targets || methods.len() < seen.targets.len();
                let found = self.load(layout::NATIVE_METHOD, callee, Ty::RAW);
                let (method, owner) = self.one_of(&methods, is_open, |this, (method, _)| {
                    Ok(this.lies_within(found, Bounds::exactly(std::ptr::from_ref(method).addr() as i128)))
                })?;
                (method, owner.cloned())
            }
        };
        let Some(owner) = owner else { return Ok((method, None)) };
        let this = self.load(layout::NATIVE_THIS, callee, Ty::VALUE);
        (self.is_trusted() && !owner.is(&INT) && !owner.is(&FLOAT)).need()?;
        self.expect_class(this, &owner).map(|this| (method, Some(this)))
    }

    /// Call a native function's body, with no look at the object that stands for it.
    fn call_directly(
        &mut self,
        method: &'static Method,
        callee: Id,
        this: Option<Id>,
        arguments: &[Id],
        names: &[Value],
    ) -> Flow {
        let operands = || this.into_iter().chain(arguments.iter().copied());
        let mut is_pure = matches!(method.intrinsic, Some(Intrinsic::Pure | Intrinsic::TextTest));
        is_pure &= operands().all(|operand| self.is_atom(operand) || self.is_trusted() && self.has_been_atom(operand));
        for operand in operands() {
            if is_pure && !self.is_atom(operand) {
                self.case(operand)?;
                is_pure = self.is_atom(operand);
            }
        }
        let this = this.unwrap_or_else(|| self.load(layout::NATIVE_THIS, callee, Ty::VALUE));
        let names = self.constant(Tuple::from_slice(names).map_err(|_| Stop::Abandon)?.as_value());
        let address = self.address(method);
        let ty = if method.intrinsic == Some(Intrinsic::TextTest) { Ty::BOOL } else { Ty::VALUE };
        let call = slow::Slow { name: method.name, ..slow::CALL_NATIVE };
        self.call_runtime(call, &[&[address, names, this], arguments].concat(), is_pure, ty)
    }

    fn call_builtin(&mut self, intrinsic: Intrinsic, arguments: &[Id]) -> Flow {
        use Intrinsic::*;
        let result = match (intrinsic, arguments) {
            (Len, &[container]) => {
                let class = self.class(container)?;
                if self.special(&class, name!("__len__")).is_some() {
                    return self.call_special(&class, name!("__len__"), arguments, &[], Sequel::Len);
                }
                self.plain_len(container, &class)?
            }
            (Abs, &[number]) => return self.abs(number),
            (Min | Max, &[first, ref others @ ..]) if !others.is_empty() => {
                return self.extreme(crate::jit::runtime::folds::beats(Some(intrinsic)), first, others);
            }
            (Sum | Any | All | Min | Max, &[generator]) => return self.drain(generator, Some(intrinsic)),
            (Next, &[iterator]) if self.class(iterator)?.is_heap() => {
                let class = self.class(iterator)?;
                return self.call_special(&class, name!("__next__"), arguments, &[], Sequel::Answer);
            }
            (Next, &[generator] | &[generator, _]) => return self.drain(generator, Some(intrinsic)),
            (GetAttr, &[object, name, ref default @ ..]) if default.len() < 2 => {
                return self.call_getattr(object, name, default.first().copied(), false);
            }
            (HasAttr, &[object, name]) => return self.call_getattr(object, name, None, true),
            (Sorted, &[generator]) => return self.drain(generator, None),
            (Ord, &[text]) => self.is_character(text).need().and_then(|()| self.character_code(text))?,
            (Chr, &[code]) => {
                (!self.site().is_awkward && self.is_trusted()).need()?;
                self.int(code).and_then(|code| self.character(code))?
            }
            (DivMod, &[left, right]) => {
                (self.case(left)?.kinds | self.case(right)?.kinds).within(Kinds::ANY_INT).need()?;
                let quotient = self.on_ints(BinaryOp::FloorDiv, left, right)?;
                let remainder = self.on_ints(BinaryOp::Mod, left, right)?;
                self.new_tuple(&[quotient, remainder])
            }
            (IsInstance, &[object, classes]) => self.is_instance(object, classes).map(|is| self.truth_constant(is))?,
            (Iter, &[iterable]) => self.iterator_of(iterable)?,
            (NewTuple, &[class, items]) => self.new_named_tuple(class, items)?,
            (_, &[number]) => self.math(intrinsic, number)?,
            _ => return Err(Stop::Decline),
        };
        self.answer(result)
    }

    fn math(&mut self, intrinsic: Intrinsic, argument: Id) -> Step<Id> {
        use Intrinsic::*;
        let elementary = leaf::elementary(intrinsic);
        (elementary.is_some() || matches!(intrinsic, Fabs | Sqrt | Floor | Ceil)).need()?;
        let kinds = self.case(argument)?.kinds;
        kinds.within(REAL).need()?;
        if matches!(intrinsic, Floor | Ceil) && !kinds.may_be(Kinds::ANY_FLOAT) {
            return self.int(argument);
        }
        let number = self.real(argument)?;
        match (intrinsic, elementary) {
            (_, Some(elementary)) => self.finite(elementary, &[number]),
            (Fabs, _) => Ok(self.float_op(Kind::Math(Math::Abs), &[number])),
            (Sqrt, _) => {
                let is_in_domain = self.compare_with_float(Comparison::Ge, number, 0.0);
                self.guard(is_in_domain).map(|()| self.float_op(Kind::Math(Math::Sqrt), &[number]))
            }
            _ => {
                // Cranelift's own rounding is a library call on some processors.
                let (past, back) =
                    if intrinsic == Floor { (Comparison::Gt, BinaryOp::Sub) } else { (Comparison::Lt, BinaryOp::Add) };
                let whole = self.truncated(number)?;
                let as_float = self.pure(Kind::Convert, &[whole], Rep::Float, Ty::of_kinds(Kinds::FLOAT));
                let is_past = self.condition(Kind::Compare(past), &[as_float, number]);
                let correction = self.int(is_past)?;
                Ok(self.compute(back, whole, correction))
            }
        }
    }

    fn abs(&mut self, value: Id) -> Flow {
        let class = self.class(value)?;
        let kinds = self.kinds(value);
        let result = if kinds.within(Kinds::ANY_FLOAT) {
            self.math(Intrinsic::Fabs, value)?
        } else if kinds.within(REAL) {
            let number = self.int(value)?;
            let zero = self.number(0);
            let number = self.narrow(number, Bounds::new((-i64::MAX).into(), i64::MAX.into()))?;
            let negated = self.compute(BinaryOp::Sub, zero, number);
            let size = self.extreme_int(Comparison::Gt, number, negated);
            self.learn(size, Ty::int(Bounds::NOT_NEGATIVE));
            size
        } else if class.is(&COMPLEX) {
            let parts = self.complex_parts(value);
            self.finite(leaf::MAGNITUDE, &parts)?
        } else {
            return self.call_special(&class, name!("__abs__"), &[value], &[], Sequel::Answer);
        };
        self.answer(result)
    }

    /// `min` or `max` of several numbers.
    fn extreme(&mut self, beats: Comparison, first: Id, others: &[Id]) -> Flow {
        let mut kinds = Kinds::NOTHING;
        for &value in others.iter().chain([&first]) {
            kinds = kinds | self.case(value)?.kinds;
        }
        let is_unboxed = |&value: &Id| self.rep(value) == Rep::Int || self.kinds(value) == Kinds::INT;
        if others.iter().chain([&first]).all(is_unboxed) {
            let mut best = self.small_int(first)?;
            for &other in others {
                best = self.small_int(other).map(|other| self.extreme_int(beats, best, other))?;
            }
            return self.answer(best);
        } else if kinds == Kinds::FLOAT
            || others.iter().chain([&first]).all(|&it| self.rep(it) == Rep::Float || self.kinds(it) == Kinds::FLOAT)
        {
            let mut best = self.real(first)?;
            for &other in others {
                let other = self.real(other)?;
                let wins = self.condition(Kind::Compare(beats), &[other, best]);
                best = self.pure(Kind::Select, &[wins, other, best], Rep::Float, self.ty(other).union(self.ty(best)));
            }
            return self.answer(best);
        }
        (kinds.within(REAL) && others.len() <= 2).need()?;
        let [other, later @ ..] = others else { return self.answer(first) };
        let wins = self.plain_comparison(beats, *other, first)?;
        let go_on = |best: Id| {
            move |this: &mut Self| if later.is_empty() { this.answer(best) } else { this.extreme(beats, best, later) }
        };
        self.branch(wins, false, go_on(first), go_on(*other))
    }

    pub(super) fn is_instance(&mut self, object: Id, classes: Id) -> Step<bool> {
        let choices = match self.virtual_items(classes) {
            Some(items) if self.ty(classes).is(&TUPLE) => {
                items.iter().map(|&item| self.known(item)).collect::<Option<_>>().need()?
            }
            _ => {
                let classes = self.identify(classes)?;
                classes.exact::<TupleData>().map_or(vec![classes.clone()], |tuple| tuple.items().to_vec())
            }
        };
        let own = self.class(object)?;
        for choice in &choices {
            // A metaclass may have a say.
            let class = choice.cast::<TypeData>().filter(|class| class.is(&own) || class.is_exact()).need()?;
            if own.is_subtype(class) {
                return Ok(true);
            }
            (!own.may_claim_another_class()).need()?;
        }
        Ok(false)
    }

    /// `tuple.__new__(class, items)`, as a named tuple calls it.
    fn new_named_tuple(&mut self, class: Id, items: Id) -> Step<Id> {
        let class = self.identify(class)?.downcast().ok().need()?;
        let items = self.virtual_items(items).filter(|_| self.ty(items).is(&TUPLE));
        let is_plain = |class: &Type| {
            class.record_size() <= MAX_PARTS * layout::WORD && class.slot(|slots| slots.finalize.is_none())
        };
        (Type::is_subtype(&class, &TUPLE) && class.is_heap() && is_plain(&class)).need()?;
        class.is_laid_out_as(&TUPLE).need()?;
        self.assume_class(&class);
        Ok(self.new_object(Recipe::Tuple(Kept::of(class.as_value())), &items.need()?))
    }

    /// The receiver is of a class that derives from the method's.
    fn call_method(&mut self, intrinsic: Intrinsic, method: &'static Method, this: Id, arguments: &[Id]) -> Flow {
        use Intrinsic::*;
        let class = self.class(this)?;
        let result = match (intrinsic, arguments) {
            (ListAppend, &[item]) if class.is_subtype(&LIST) => self.append(this, item).map(|()| self.none())?,
            (SetAdd, &[key]) if class.is_subtype(&SET) => self.add_to_set(this, key).map(|()| self.none())?,
            (DictGet, &[key, ref default @ ..]) if default.len() < 2 && class.is_subtype(&DICT) => {
                let default = default.first().copied().unwrap_or_else(|| self.none());
                return self.get_or(this, key, default);
            }
            (DictKeys | DictValues | DictItems, []) if class.is_subtype(&DICT) && !class.is_subtype(&ORDERED_DICT) => {
                let part = match intrinsic {
                    DictKeys => Part::Keys,
                    DictValues => Part::Values,
                    _ => Part::Items,
                };
                self.new_object(Recipe::DictView(part), &[this])
            }
            (ListPop, []) if class.is(&LIST) && self.is_trusted() => self.pop_last(this)?,
            (DequePopLeft, []) | (DequeAppend, [_]) if class.is(&DEQUE) => {
                let (leaf, ty) = match intrinsic {
                    DequePopLeft => (leaf::POP_LEFT, Ty::VALUE),
                    _ => (leaf::ENQUEUE, Ty::of_kinds(Kinds::NONE)),
                };
                let mut inputs = self.words(&[&[this], arguments].concat())?;
                inputs.push(self.address(method));
                self.leaf(leaf, &inputs, ty)?
            }
            (Join, &[generator]) if class.is(&STR) => return self.drain(generator, None),
            (TextTest, []) if class.is(&STR) && self.is_character(this) => {
                self.test_character(this, |character| (method.call)(character, Args::EMPTY)?.is_true())?
            }
            (Random, []) => self.word(this).and_then(|this| self.leaf(leaf::RANDOM_FRACTION, &[this], Ty::FLOAT))?,
            (RandRange, &[stop]) => Ok(self.number(0)).and_then(|zero| self.draw(this, zero, stop, 0))?,
            (RandRange | RandInt, &[start, stop]) => self.draw(this, start, stop, (intrinsic == RandInt).into())?,
            (BitLength, []) if class.is(&INT) => {
                let number = self.int(this)?;
                (self.seen(this).bounds.low >= 0 && self.is_trusted() && self.graph[number].rep == Rep::Int).need()?;
                let number = self.narrow(number, Bounds::NOT_NEGATIVE)?;
                self.pure(Kind::Math(Math::BitLength), &[number], Rep::Int, Ty::int(Bounds::new(0, 63)))
            }
            (InitException, _) if matches!(self.recipe(this), Some(Recipe::Error(_))) => {
                let arguments = self.new_tuple(arguments);
                let last = self.object(this).need()?.parts.len() - 1;
                self.set_virtual_part(this, last, arguments)?.need().map(|()| self.none())?
            }
            (SetAttribute, &[name, value]) if !class.is_subtype(&TYPE) => {
                let name = self.known(name).need()?;
                return self.set_own(this, &class, name.exact::<StrData>().need()?, value);
            }
            _ => return Err(Stop::Decline),
        };
        self.answer(result)
    }

    /// A random int from `start` up to `stop + more`.
    fn draw(&mut self, random: Id, start: Id, stop: Id, more: i128) -> Step<Id> {
        for limit in [start, stop] {
            (self.case(limit)?.kinds.within(Kinds::ANY_INT) && self.seen(limit).bounds.within(Bounds::POOL)).need()?;
        }
        self.is_trusted().need()?;
        let start = self.small_int(start)?;
        let stop = self.small_int(stop)?;
        let span = self.compute(BinaryOp::Sub, stop, start);
        let count = self.compute_with(BinaryOp::Add, span, more);
        let count = self.narrow(count, Bounds::new(1, Bounds::POOL.high))?;
        let random = self.word(random)?;
        let drawn = self.leaf(leaf::RANDOM_BELOW, &[random, count], Ty::int(Bounds::new(1, Bounds::POOL.high)))?;
        let before = self.compute_with(BinaryOp::Sub, start, 1);
        let bounds = Bounds::new(self.bounds(start).low, self.bounds(stop).high.max(self.bounds(start).low));
        Ok(self.wrapping(BinaryOp::Add, before, drawn, bounds))
    }

    /// A call of a built-in type.
    pub(super) fn call_type(&mut self, class: &Type, arguments: &[Id], names: &[Value]) -> Flow {
        names.is_empty().need()?;
        let [zero, one] = [0, 1].map(|number| self.number(number));
        let result = match *arguments {
            [_] | [_, _] | [_, _, _] if class.is(&RANGE) => {
                for &argument in arguments {
                    self.case(argument)?.kinds.within(Kinds::ANY_INT).need()?;
                    (self.seen(argument).bounds.within(Bounds::POOL) && self.object(argument).is_none()).need()?;
                }
                let parts = if let [stop] = *arguments {
                    [zero, stop, one]
                } else {
                    [arguments[0], arguments[1], *arguments.get(2).unwrap_or(&one)]
                };
                self.new_range(Recipe::Range, parts)?
            }
            [iterable, ref start @ ..] if class.is(&ENUMERATE) && start.len() < 2 => {
                let start = start.first().copied().unwrap_or(zero);
                (self.case(start)?.kinds == Kinds::INT).need()?;
                let iterator = self.iterator_of(iterable)?;
                self.new_object(Recipe::Enumerate, &[iterator, start])
            }
            [_, ..] if class.is(&ZIP) && arguments.len() <= 4 => {
                let iterators =
                    arguments.iter().map(|&iterable| self.iterator_of(iterable)).collect::<Step<Vec<_>>>()?;
                let iterators = self.new_tuple(&iterators);
                self.new_object(Recipe::Zip, &[iterators])
            }
            [generator] if class.is(&LIST) || class.is(&TUPLE) => return self.drain(generator, None),
            [sequence] if class.is(&REVERSED) => self.reversed(sequence)?,
            [object] if class.is(&TYPE) => self.class(object).map(|class| self.constant(class.as_value()))?,
            [value] if class.is(&BOOL) => self.case(value).and_then(|_| self.plain_truth(value))?,
            [value] if class.is(&FLOAT) => match self.case(value)?.kinds {
                kinds if kinds.within(Kinds::ANY_FLOAT) => value,
                _ => self.real(value)?,
            },
            [value] if class.is(&INT) => self.convert_to_int(value)?,
            [value] if class.is(&STR) => {
                self.case(value).and_then(|_| self.is_atom(value).need())?;
                return self.call_runtime(slow::TO_TEXT, arguments, true, Ty::instance(&STR));
            }
            [real, imaginary] if class.is(&COMPLEX) => {
                let parts = [self.real(real)?, self.real(imaginary)?];
                self.new_object(Recipe::Complex, &parts)
            }
            _ => return Err(Stop::Decline),
        };
        self.answer(result)
    }

    fn convert_to_int(&mut self, value: Id) -> Step<Id> {
        match self.case(value)?.kinds {
            kinds if kinds.within(Kinds::ANY_INT) => Ok(value),
            kinds if kinds.within(Kinds::ANY_FLOAT) => self.real(value).and_then(|number| self.truncated(number)),
            _ if self.is_character(value) && self.is_trusted() && !self.site().has_missed => {
                let code = self.character_code(value)?;
                let digit = self.narrow(code, Bounds::new(b'0'.into(), b'9'.into()))?;
                Ok(self.compute_with(BinaryOp::Sub, digit, b'0'.into()))
            }
            _ if self.is_text(value) => {
                (self.is_trusted() && !self.site().is_awkward).need()?;
                let text = self.word(value)?;
                let number = self.leaf(leaf::PARSE_INT, &[text], Ty::of_kinds(Kinds::ANY_INT | Kinds::MISSING))?;
                let is_number = self.has_kind(number, Kinds::VALUE);
                let failed_call = [self.constant(INT.as_value()), text];
                let complaint = self.new_object(Recipe::Complaint, &failed_call);
                self.guard_or_raise(is_number, &exc::VALUE_ERROR, Some(complaint)).map(|()| number)
            }
            _ => self.int(value),
        }
    }
}
