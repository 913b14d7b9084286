//! What has been seen in the place of one operand.

use std::ptr;

use crate::compile::Op;
use crate::jit::ir::{Bounds, Kinds};
use crate::object::{Method, TypeData};
use crate::prelude::*;
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::array::ArrayData;
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::int::IntView;
use crate::types::list::ListData;
use crate::types::module::ModuleData;
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::range::RangeIteratorData;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;
use crate::vm::generator::{Generator, GeneratorData, State};
use crate::vm::routine::Routine;

/// The most classes and shapes, and the most targets, that an op has code for.
const MAX_CASES: usize = 8;

/// Something that was the same at every look, or not.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Steady<T> {
    #[default]
    Unseen,
    Always(T),
    Varied,
}

impl<T: PartialEq + Copy> Steady<T> {
    pub(super) fn see(&mut self, seen: T) {
        let is_same = *self == Steady::Unseen || *self == Steady::Always(seen);
        *self = if is_same { Steady::Always(seen) } else { Steady::Varied };
    }

    pub fn get(self) -> Option<T> {
        if let Steady::Always(known) = self { Some(known) } else { None }
    }
}

/// What matters of a value besides its class.
pub enum Target {
    /// Of a function, or of the function of a bound method.
    Routine(Routine),
    /// With the type of its receiver, if it is a bound method.
    Native(&'static Method, Option<Type>),
    /// A class or a tuple of classes, a module, or a built-in type's method.
    Object(Value),
    /// With the `yield` that it rests at, if it has started.
    Generator(Routine, Option<u32>),
}

impl Target {
    /// `Some(None)` for a value that should have a target, and has none that compiled code could use.
    fn of(value: &Value) -> Option<Option<Target>> {
        let routine = |value: &Value| Some(Target::Routine(value.exact::<FunctionData>()?.routine.get()));
        let is_class = |value: &Value| value.cast::<TypeData>().is_some();
        let are_classes = |tuple: &Tuple| (1..=MAX_CASES).contains(&tuple.len()) && tuple.items().iter().all(is_class);
        if let Some(native) = value.exact::<NativeFunctionData>() {
            Some(Some(Target::Native(native.method, Target::owner_of(native))))
        } else if let Some(bound) = value.exact::<BoundMethodData>() {
            Some(routine(&bound.function))
        } else if let Some(generator) = value.exact::<GeneratorData>() {
            Some(Target::of_generator(generator))
        } else {
            let is_named = Target::is_lasting(value) || value.exact::<TupleData>().is_some_and(are_classes);
            routine(value).or_else(|| is_named.then(|| Target::Object(value.clone()))).map(Some)
        }
    }

    fn of_generator(generator: &Generator) -> Option<Target> {
        let frame = generator.frame().filter(|frame| frame.existing_extras().is_none())?;
        let op = frame.op_index();
        let rests_at = match generator.state.get() {
            State::Created => None,
            State::Suspended if matches!(frame.routine().compiled().ops[op as usize], Op::Yield { .. }) => Some(op),
            _ => return None,
        };
        Some(Target::Generator(frame.function().routine_at(frame.routine()), rests_at))
    }

    /// The class of the receiver of a bound method.
    pub fn owner_of(native: &NativeFunctionData) -> Option<Type> {
        let this = &native.this;
        let is_free = this.is_none() || this.cast::<ModuleData>().is_some() || this.cast::<TypeData>().is_some();
        (!is_free).then(|| this.ty().clone())
    }

    /// Whether a variable that holds such a value is unlikely ever to hold another.
    pub fn is_lasting(value: &Value) -> bool {
        value.exact::<FunctionData>().is_some()
            || value.cast::<TypeData>().is_some()
            || value.cast::<ModuleData>().is_some()
            || value.exact::<MethodDescriptorData>().is_some()
            || value.exact::<NativeFunctionData>().is_some_and(|native| Target::owner_of(native).is_none())
    }

    fn held(&self) -> Option<&Value> {
        match self {
            Target::Routine(routine) | Target::Generator(routine, _) => Some(routine.as_value()),
            Target::Native(_, owner) => owner.as_ref().map(Type::as_value),
            Target::Object(object) => Some(object),
        }
    }

    fn key(&self) -> (u64, u64) {
        match self {
            Target::Routine(routine) => (routine.as_value().bits(), u64::MAX),
            Target::Native(method, owner) => {
                (ptr::from_ref(*method).addr() as u64, owner.as_ref().map_or(0, |owner| owner.as_value().bits()))
            }
            Target::Object(object) => (object.bits(), 0),
            Target::Generator(routine, op) => (routine.as_value().bits(), op.map_or(0, |op| u64::from(op) + 1)),
        }
    }
}

#[derive(Default)]
pub struct Seen {
    pub kinds: Kinds,
    /// Each class with a shape, or `None` for instances that have none. Those of one class lie together.
    pub classes: Vec<(Type, Option<u32>)>,
    pub has_more_classes: bool,
    pub targets: Vec<Target>,
    pub has_more_targets: bool,
    /// Of an int, of a range iterator's items, or of an `enumerate`'s count.
    pub bounds: Bounds,
    /// An int itself, a sequence's length, a range iterator's step, an array's code, or how many a `zip` draws on.
    pub number: Steady<i128>,
    /// A bit for each length of a list or a tuple. The last stands for all that are longer too.
    pub lens: u16,
    /// It has been text that is not ASCII.
    pub has_wide_text: bool,
    has_other_than_character: bool,
    /// It has been an object whose class has a say in its truth.
    has_been_asked: bool,
}

// SAFETY: it owns its classes and its targets.
unsafe impl Trace for Seen {
    fn trace(&self, visit: Visit) {
        self.classes.iter().for_each(|(class, _)| class.trace(visit));
        self.targets.iter().filter_map(Target::held).for_each(|held| held.trace(visit));
    }
}

impl Seen {
    pub fn nothing() -> &'static Seen {
        static NOTHING: Global<std::cell::OnceCell<Seen>> = Global::new(std::cell::OnceCell::new());
        NOTHING.get_or_init(Seen::default)
    }

    /// Say whether there was anything to forget.
    pub(super) fn forget(&mut self, is_unused: &dyn Fn(&Value) -> bool) -> bool {
        let before = self.classes.len() + self.targets.len();
        self.classes.retain(|(class, _)| !is_unused(class.as_value()));
        self.targets.retain(|target| !target.held().is_some_and(is_unused));
        self.classes.len() + self.targets.len() < before
    }

    pub fn is_character(&self) -> bool {
        self.kinds == Kinds::OBJECT && !self.has_other_than_character
    }

    pub fn is_none_or_true(&self) -> bool {
        self.kinds.within(Kinds::NONE | Kinds::OBJECT) && !self.has_been_asked
    }

    fn summary(&self) -> impl PartialEq + use<> {
        let cases = (self.classes.len(), self.has_more_classes, self.targets.len(), self.has_more_targets);
        (self.kinds, cases, self.bounds, self.number, self.lens, self.has_wide_text, self.has_other_than_character)
    }

    /// Take note of a value, and say whether it was news.
    pub(super) fn see(&mut self, value: &Value) -> bool {
        let before = self.summary();
        let kinds = Kinds::of(value);
        let text = value.cast::<StrData>();
        self.kinds = self.kinds | kinds;
        self.has_wide_text |= text.is_some_and(|text| !text.is_ascii());
        self.has_other_than_character |= text.is_none_or(|text| !text.is_exact() || text.as_bytes().len() != 1);
        if kinds == Kinds::OBJECT {
            self.see_class(value);
            self.see_object(value);
        } else if let Some(int) = IntView::of(value) {
            self.see_int(int.to_i128());
            self.number.see(int.to_i128().unwrap_or_default());
        }
        self.summary() != before
    }

    fn see_int(&mut self, number: Option<i128>) {
        self.bounds = self.bounds.union(number.map_or(Bounds::ANY, Bounds::exactly)).widened();
    }

    fn see_len(&mut self, len: usize) {
        self.number.see(len as i128);
        self.lens |= 1 << len.min(u16::BITS as usize - 1);
    }

    fn see_class(&mut self, object: &Value) {
        let class = object.ty();
        let word = object.record().first().filter(|_| class.has(flag::HAS_DICT));
        let shape = word.and_then(|word| word.get().as_pooled()).map(|shape| shape as u32);
        self.has_been_asked |= class.slot(|slots| slots.truth.is_some() || slots.len.is_some());
        if self.classes.iter().any(|known| known.0.is(class) && known.1 == shape) {
            return;
        }
        self.has_more_classes |= self.classes.len() == MAX_CASES;
        if !self.has_more_classes {
            let place = self.classes.iter().position(|known| known.0.is(class)).unwrap_or(self.classes.len());
            self.classes.reserve_exact(1);
            self.classes.insert(place, (class.clone(), shape));
        }
    }

    fn see_object(&mut self, object: &Value) {
        match Target::of(object) {
            Some(Some(target)) if self.targets.iter().any(|known| known.key() == target.key()) => {}
            Some(Some(target)) if self.targets.len() < MAX_CASES => {
                self.targets.reserve_exact(1);
                self.targets.push(target);
            }
            Some(_) => self.has_more_targets = true,
            None => {}
        }
        if let Some(tuple) = object.cast::<TupleData>() {
            self.see_len(tuple.len());
        } else if let Some(list) = object.cast::<ListData>() {
            self.see_len(list.len());
        } else if let Some(array) = object.cast::<ArrayData>() {
            self.number.see(u32::from(array.element.code).into());
        } else if let Some(zip) = object.exact::<Lockstep>() {
            self.number.see(if zip.is_strict.get() { 0 } else { zip.iterators.len() as i128 });
        } else if let Some(enumerate) = object.exact::<EnumerateData>() {
            self.see_int(enumerate.count.get().as_pooled().map(i128::from));
        } else if let Some(range) = object.exact::<RangeIteratorData>().filter(|range| range.remaining.get() > 0) {
            self.see_int(Some(range.next.get().into()));
            self.number.see(range.step.into());
        }
    }
}
