//! What one op has been seen to be given.

use super::callee::{BuiltinType, Callee, Lasting, plain_class};
use super::verdicts::Verdicts;
use crate::compile::Op;
use crate::jit::kinds::Kinds;
use crate::jit::plain;
use crate::object::Intrinsic;
use crate::object::{Method, TypeData};
use crate::prelude::*;
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::property::PropertyData;
use crate::types::range::RangeIteratorData;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;
use crate::vm::fast::arithmetic::on_ints;
use crate::vm::fast::tables;
use crate::vm::ops::attributes::super_method;
use crate::vm::ops::control::is_over_wide_text;
use crate::vm::routine::Routine;

/// Nearly every loop counts from zero to less than this. Sums of a few such, and products of two, fit the pool.
pub const MAX_COUNTER: i64 = 1 << 30;

const MAX_ROUTINES: usize = 4;

/// Something that was the same at every look, or not.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Steady<T> {
    #[default]
    Unseen,
    Always(T),
    Varied,
}

impl<T: PartialEq + Copy> Steady<T> {
    pub(super) fn see(&mut self, seen: Option<T>) {
        *self = match (*self, seen) {
            (Steady::Unseen, Some(seen)) => Steady::Always(seen),
            (Steady::Always(known), Some(seen)) if known == seen => Steady::Always(seen),
            _ => Steady::Varied,
        };
    }

    pub fn get(self) -> Option<T> {
        if let Steady::Always(known) = self { Some(known) } else { None }
    }
}

#[derive(Default)]
pub struct Site {
    pub samples: u32,
    /// The op's sources; or else the values that it looks at on the stack.
    pub operands: [Kinds; 3],
    pub has_negative: bool,
    /// Ints of the pool gave a result outside it, or a range an item that is no small counter.
    pub has_overflowed: bool,
    /// It has met text that is not ASCII.
    pub has_wide_text: bool,
    /// It has tested the truth of an object whose type has a say in that.
    pub has_asked: bool,
    /// The last source, if it is an int of the pool; a range's step; or how many arguments were unpacked.
    pub last_int: Steady<i64>,
    pub callee: Steady<Callee>,
    pub native: Steady<Lasting<Method>>,
    /// The routines of the Python functions that it has called, which are kept alive, and whether there were more.
    pub(super) routines: Vec<Routine>,
    pub has_more_routines: bool,
    /// What `isinstance` has said.
    pub verdicts: Verdicts,
    /// A table has not been plain to look into.
    pub has_declined: bool,
    /// For each operand, whether it has been text other than one ASCII character.
    pub has_long_text: [bool; 3],
    /// A built-in has been waiting to take what the op yields.
    pub has_taker: bool,
    pub has_blank: Steady<bool>,
    /// What the op's store has overwritten, unless that is a local.
    pub replaced: Kinds,
    pub head: Option<Box<super::Head>>,
    pub is_entry: bool,
    pub(super) failures: u32,
    /// It has seen something new since it was last compiled.
    pub(super) has_learnt: bool,
    /// Its bets have failed too often: losing one calls the general handler, and stays in compiled code.
    pub is_distrusted: bool,
}

impl Site {
    /// The routine that it has called, if there was only one.
    pub fn routine(&self) -> Option<&Routine> {
        self.routines.first().filter(|_| self.routines.len() == 1)
    }

    pub fn routines(&self) -> &[Routine] {
        &self.routines
    }

    fn see_function(&mut self, function: Option<&Value>) {
        let routine = function.and_then(Value::exact::<FunctionData>).map(|function| function.routine.get());
        if let Some(routine) = routine.filter(|routine| !self.routines.iter().any(|known| known.is(routine))) {
            self.has_more_routines |= self.routines.len() == MAX_ROUTINES;
            self.routines.extend((!self.has_more_routines).then_some(routine));
        }
    }

    /// The operands are the iterator, and then those that an `enumerate` or a `zip` of two draws on.
    pub(super) fn see_iterator(&mut self, iterator: &Value) {
        let enumerated = iterator.exact::<EnumerateData>();
        let zipped = iterator.exact::<Lockstep>().map(|zip| zip.iterators.items()).filter(|all| all.len() == 2);
        let sources = enumerated.map(|it| std::slice::from_ref(&it.iterator)).or(zipped).unwrap_or_default();
        let all = || std::iter::once(iterator).chain(sources);
        self.see_operands(all());
        self.callee.see(BuiltinType::of(iterator.ty()).filter(|_| !sources.is_empty()).map(Callee::Type));
        self.has_wide_text |= all().any(is_over_wide_text);
        let range = iterator.exact::<RangeIteratorData>().filter(|range| range.remaining.get() > 0);
        let counter = range.map(|range| Some(range.next.get())).or_else(|| Some(enumerated?.count.get().as_pooled()));
        self.has_overflowed |= counter.is_some_and(|counter| !matches!(counter, Some(0..=MAX_COUNTER)));
        if let Some(range) = range {
            self.last_int.see(Some(range.step));
        }
    }

    pub(super) fn see_test(&mut self, tested: &Value) {
        self.see_operands([tested].into_iter());
        let is_asked = |ty: &Type| ty.slot(|slots| slots.truth.is_some() || slots.len.is_some());
        self.has_declined |= tables::len_of(tested).is_none();
        self.has_asked |= tested.object_type().is_some_and(is_asked);
    }

    pub(super) fn see_getter(&mut self, object: &Value, name: &Str) {
        let Some(class) = (!object.is_missing()).then(|| object.ty()) else { return };
        let is_plain = class.is_heap()
            && class.slot(|slots| slots.get_attr.is_none())
            && class.locate(name!("__getattr__")).is_none();
        let getter =
            class.lookup(name).filter(|_| is_plain).and_then(|found| Some(found.exact::<PropertyData>()?.getter.get()));
        self.see_function(getter.as_ref());
        let getter = getter.filter(|getter| Kinds::of(getter) == Kinds::FUNCTION);
        self.callee.see(getter.and_then(|_| {
            Some(Callee::Getter { property: class.locate(name)?.as_ptr(), version: class.assigned_version()? })
        }));
    }

    /// What compiled code bets on.
    pub(super) fn summary(&self) -> impl PartialEq + use<> {
        let values = (self.operands, self.replaced, self.has_negative, self.has_overflowed, self.last_int);
        let objects = (self.has_wide_text, self.has_long_text, self.has_asked, self.has_declined);
        let callees = (self.callee, self.native, self.routines.len(), self.has_more_routines, self.verdicts.summary());
        (values, objects, callees)
    }

    pub(super) fn see_super(&mut self, [callable, class, this]: &[Value; 3], name: &Str) {
        self.callee.see(super_method(callable, class, this, name).and_then(|method| {
            Some(Callee::Super {
                version: this.object_type()?.assigned_version()?,
                class: class.bits(),
                method: method.bits(),
            })
        }));
    }

    pub(super) fn see_operands<'a>(&mut self, values: impl Iterator<Item = &'a Value>) {
        // A global that is not bound yet says nothing about its value.
        for (index, value) in (0..self.operands.len()).zip(values).filter(|(_, value)| !value.is_missing()) {
            self.operands[index] = self.operands[index] | Kinds::of(value);
            self.has_long_text[index] |= value.exact::<StrData>().is_some_and(|text| text.as_bytes().len() != 1);
            self.has_wide_text |= value.exact::<StrData>().is_some_and(|text| !text.is_ascii());
            self.has_negative |= value.as_pooled().is_some_and(i64::is_negative);
        }
    }

    pub(super) fn see_sources(&mut self, op: Op, sources: &[&Value]) {
        self.see_operands(sources.iter().copied());
        self.has_declined |= match (op, sources) {
            (Op::GetItem { .. }, [container, key]) => plain::item(container, key).is_none(),
            (Op::In { .. } | Op::JumpIfIn { .. }, [key, container]) => plain::is_in(key, container).is_none(),
            _ => false,
        };
        let (Op::Binary { op: operator, .. } | Op::InPlace { op: operator, .. }, &[left, right]) = (op, sources) else {
            return;
        };
        if !right.is_missing() {
            self.last_int.see(right.as_pooled());
        }
        if let (Some(base), Some(exponent)) = (left.as_pooled(), right.as_pooled()) {
            let power = || Value::pooled(base.checked_pow(exponent.try_into().ok()?)?);
            self.has_overflowed |= match operator {
                BinaryOp::TrueDiv => false,
                BinaryOp::Pow => power().is_none(),
                _ => on_ints(operator, left.bits() as i64, right.bits() as i64).is_none(),
            };
        }
        let method = crate::vm::ops::operators::python_method(op, left, right);
        // SAFETY: it has just been located.
        self.see_function(method.map(|method| unsafe { method.as_ref() }));
        self.callee.see(method.and_then(|method| {
            Some(Callee::Operator { version: left.ty().assigned_version()?, method: method.as_ptr() })
        }));
    }

    pub(super) fn see_unpacked_call(&mut self, callee: &Value, arguments: &Value) {
        self.see_operands([callee, arguments].into_iter());
        self.see_function(Some(callee));
        self.last_int.see(arguments.exact::<TupleData>().map(|arguments| arguments.len() as i64));
    }

    pub(super) fn see_call(&mut self, values: &[Value]) {
        self.has_blank.see(Some(values[0].is_missing()));
        let [callee, arguments @ ..] = &values[usize::from(values[0].is_missing())..] else { return };
        self.see_operands(arguments.iter());
        let bound = callee.exact::<BoundMethodData>().map(|bound| &bound.function);
        self.see_function(
            callee.cast().and_then(|class: &Type| class.lookup(name!("__init__"))).as_ref().or(bound).or(Some(callee)),
        );
        self.callee.see(if Kinds::of(callee) == Kinds::FUNCTION {
            Some(Callee::Function)
        } else if let Some(function) = bound {
            (Kinds::of(function) == Kinds::FUNCTION).then_some(Callee::Bound)
        } else if let Some(native) = callee.exact::<NativeFunctionData>() {
            self.native.see(Some(Lasting(native.method)));
            match (native.method.intrinsic, arguments) {
                (Some(Intrinsic::Chr), [code]) => self.has_wide_text |= code.as_pooled() > Some(127),
                (Some(Intrinsic::Len), [container]) => self.has_declined |= tables::len_of(container).is_none(),
                (Some(Intrinsic::IsInstance), [object, class]) => self.verdicts.see(object, class),
                _ => {}
            }
            Some(Callee::Native)
        } else if let Some(descriptor) = callee.exact::<MethodDescriptorData>() {
            let receiver = arguments.first().and_then(Value::object_type).filter(|ty| ty.is_subtype(&descriptor.owner));
            let receiver = receiver.and_then(BuiltinType::of);
            if let (Some(Intrinsic::DictGet), [dict, key, ..]) = (descriptor.method.intrinsic, arguments) {
                self.has_declined |= plain::entry(dict, key).is_none();
            }
            Some(Callee::Descriptor { descriptor: callee.bits(), method: Lasting(descriptor.method), receiver })
        } else {
            callee
                .exact::<TypeData>()
                .and_then(|class| BuiltinType::of(class).map(Callee::Type).or_else(|| plain_class(class)))
        });
    }
}
