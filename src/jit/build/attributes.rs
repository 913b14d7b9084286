//! Attributes and methods, by the rules of `protocol::attribute`, once the object's class and shape are known.

use super::common::*;
use super::items::inherits;
use super::tables::ENTRY;
use crate::types::class::TYPE;
use crate::types::complex::COMPLEX;
use crate::types::descriptor::MemberData;
use crate::types::function::{FUNCTION, FunctionData};
use crate::types::module::{MODULE, ModuleData};
use crate::types::object::OBJECT;
use crate::types::property::{CLASS_METHOD, PropertyData, STATIC_METHOD};
use crate::types::str::StrData;
use crate::types::supers::{self, SUPER};
use crate::types::tuple::TUPLE;
use crate::types::tuple::getter::TupleGetter;

/// How an instance holds its own attributes.
#[derive(Clone, Copy)]
enum Storage {
    Shaped(u32),
    Dict(Id),
}

/// What looking an attribute up comes to.
pub enum Found {
    Value(Id),
    /// A function, and the first argument that it is to be bound to.
    Method(Id, Id),
    /// What a function gives for these arguments.
    Computed(Id, Vec<Id>),
    Absent,
}

fn is_data_descriptor(found: &Value) -> bool {
    found.ty().slot(|slots| slots.descriptor_set.is_some())
}

fn is_descriptor(found: &Value) -> bool {
    found.ty().slot(|slots| slots.descriptor_get.is_some()) || is_data_descriptor(found)
}

impl Builder {
    /// Where a word of an object's record is. A tuple's comes after its items.
    fn in_record(&mut self, object: Id, class: &Type, word: usize) -> Step<Place> {
        let start = if class.is_laid_out_as(&TUPLE) {
            let len = self.row(object, class)?.len;
            let usual =
                self.bounds(len).only().or(self.seen(object).number.get().filter(|_| self.is_trusted())).need()?;
            self.narrow(len, Bounds::exactly(usual))?;
            layout::tuple_item(usual as usize).offset as usize
        } else {
            class.layout.fixed_size().need()?
        };
        Ok(layout::in_record(class, start + word * layout::WORD))
    }

    fn record_word(&mut self, object: Id, class: &Type, word: usize, ty: Ty) -> Step<Id> {
        let object = self.unraised(object);
        match self.recipe(object) {
            Some(Recipe::Tuple(_)) if word == 0 => return Ok(self.number(class.first_shape.get().into())),
            Some(Recipe::Instance(_) | Recipe::Error(_)) | None => {}
            Some(_) => _ = self.word(object)?,
        }
        let place = self.in_record(object, class, word)?;
        Ok(self.part(object, word, place, ty))
    }

    fn set_record_word(&mut self, object: Id, class: &Type, word: usize, value: Id, held: Kinds) -> Flow {
        let has_record = matches!(self.recipe(object), Some(Recipe::Instance(_) | Recipe::Error(_)));
        if has_record && self.set_virtual_part(object, word, value)? {
            return Ok(());
        }
        let object = self.word(object)?;
        let place = self.in_record(object, class, word)?;
        if held == Kinds::MISSING {
            self.bet_on_no_box(value)?;
            return self.store(place, object, value, None);
        }
        self.overwrite(place, object, object, value, held)
    }

    fn storage(&mut self, object: Id, class: &Type) -> Step<Storage> {
        let seen = self.seen(object).classes.iter().filter(|(seen, _)| seen.is(class)).map(|(_, shape)| *shape);
        let word = self.record_word(object, class, 0, Ty::VALUE)?;
        if let Some(shape) = self.known_int(word) {
            return Ok(Storage::Shaped(shape as u32));
        }
        let shape =
            self.one_of(&Vec::from_iter(seen), self.seen(object).has_more_classes, |this, shape| match shape {
                Some(shape) => this.is_constant(word, &Value::counter(shape.into())),
                None => Ok(this.has_kind(word, Kinds::ON_HEAP)),
            })?;
        Ok(shape.map_or(Storage::Dict(word), Storage::Shaped))
    }

    /// Whether the op may rely on what holds of all the instances of a class, in place of this one's shape.
    fn is_any_instance(&self, object: Id, class: &Type) -> bool {
        class.is_heap() && class.has(flag::HAS_DICT) && self.object(object).is_none() && self.is_trusted()
    }

    /// The word that holds an attribute in all instances, and its value, which is guarded to be there.
    fn settled(&mut self, object: Id, class: &Type, name: &Str) -> Step<Option<(usize, Id)>> {
        let shapes = Vec::from_iter(self.seen(object).classes.iter().filter(|(seen, _)| seen.is(class)));
        let has_had_it = |shape: Option<u32>| shape.is_some_and(|shape| class.word_of(shape, name).is_some());
        let is_usual = !shapes.is_empty() && shapes.iter().all(|(_, shape)| has_had_it(*shape));
        let Some(word) = (is_usual && self.is_any_instance(object, class)).then(|| class.settled_word(name)).flatten()
        else {
            return Ok(None);
        };
        let value = self.record_word(object, class, word, Ty::ANYTHING)?;
        self.present(value, self.site().replaced).map(|value| Some((word, value)))
    }

    /// An attribute that takes no call.
    pub(super) fn value_of(&mut self, found: Found) -> Step<Id> {
        match found {
            Found::Value(value) => Ok(value),
            Found::Method(function, first) if self.ty(function).is(&FUNCTION) => {
                Ok(self.new_object(Recipe::Method, &[function, first]))
            }
            _ => Err(Stop::Decline),
        }
    }

    /// The op's answer is an attribute.
    pub(super) fn answer_attribute(&mut self, found: Found) -> Flow {
        let blank = Vec::from_iter(matches!(self.op(), Op::LoadMethod { .. }).then(|| self.missing()));
        match found {
            Found::Method(function, first) if !blank.is_empty() => self.answer_with(&[function, first]),
            Found::Computed(function, arguments) => {
                self.call_function(function, &arguments, &[], &blank, Sequel::Answer)
            }
            _ => self.value_of(found).and_then(|value| self.answer_with(&[blank, vec![value]].concat())),
        }
    }

    /// A function that a descriptor of a class holds, guarded to be the one that it holds now.
    pub(super) fn wrapped(&mut self, descriptor: &Value, place: Place) -> Step<Id> {
        let descriptor = self.constant(descriptor);
        let held = self.load(place, descriptor, Ty::VALUE);
        let now = self.known(descriptor).need()?;
        // SAFETY: the descriptor is of a type that has this place.
        let now = Kept::from_bits(unsafe { layout::read(place, now.bits()) } as u64).value();
        now.exact::<FunctionData>().filter(|_| self.is_trusted()).need()?;
        self.guard_is(held, &now).map(|()| self.resolve(held))
    }

    /// What `class` has under a name, got through an instance or else through the class itself.
    fn get_inherited(&mut self, class: &Type, name: &Str, instance: Option<Id>) -> Step<Found> {
        let Some(found) = class.lookup(name) else { return instance.map(|_| Found::Absent).need() };
        self.assume_class(found.ty());
        let bound =
            |function, first: Option<Id>| first.map_or(Found::Value(function), |it| Found::Method(function, it));
        if found.ty().has(flag::BINDS_SELF) {
            Ok(bound(self.constant(&found), instance))
        } else if found.ty().is(&CLASS_METHOD) || found.ty().is(&STATIC_METHOD) {
            let function = self.wrapped(&found, layout::WRAPPED)?;
            let class = self.constant(class.as_value());
            Ok(bound(function, found.ty().is(&CLASS_METHOD).then_some(class)))
        } else if is_descriptor(&found) {
            self.ask_descriptor(&found, instance, class)
        } else {
            // One plain value may replace another with no change to the class, so it is read each time.
            let address = class.locate(name).need()?;
            let value = self.load_global(Place::value(address.as_ptr().expose_provenance(), Realm::Global))?;
            if found.ty().is(class) && self.is_trusted() && !name.as_bytes().first().is_some_and(u8::is_ascii_lowercase)
            {
                // A member of an enumeration, or a constant like one.
                self.guard_is(value, &found)?;
            }
            self.learn(value, Ty::VALUE);
            Ok(Found::Value(self.resolve(value)))
        }
    }

    /// A descriptor whose `__get__` is a Python function.
    fn ask_descriptor(&mut self, descriptor: &Value, instance: Option<Id>, class: &Type) -> Step<Found> {
        let get = self.special(descriptor.ty(), name!("__get__")).need()?;
        let instance = instance.unwrap_or_else(|| self.none());
        Ok(Found::Computed(get, vec![self.constant(descriptor), instance, self.constant(class.as_value())]))
    }

    /// A class that is an object of a metaclass which leaves this attribute alone.
    fn plain_class(&mut self, object: Id, metaclass: &Type, name: Option<&Str>, hook: &Str) -> Step<Type> {
        let own = name.and_then(|name| metaclass.lookup(name));
        (inherits(metaclass, &TYPE, hook) && !own.is_some_and(|it| is_data_descriptor(&it))).need()?;
        let class: Type = self.identify(object)?.downcast().ok().need()?;
        self.assume_class(&class);
        Ok(class)
    }

    pub(super) fn get_attr(&mut self, name: &Str) -> Flow {
        let [object] = self.sources()?;
        self.look_up(object, name).and_then(|found| self.answer_attribute(found))
    }

    pub(super) fn look_up(&mut self, object: Id, name: &Str) -> Step<Found> {
        let class = self.class(object)?;
        match (self.look_up_as_usual(object, &class, name)?, class.lookup(name!("__getattr__"))) {
            (Found::Absent, Some(_)) => {
                let fallback = self.special(&class, name!("__getattr__")).need()?;
                Ok(Found::Computed(fallback, vec![object, self.constant(name.as_value())]))
            }
            // An `AttributeError` from the function would have to come back for `__getattr__`.
            (Found::Computed(..), Some(_)) => Err(Stop::Decline),
            (found, _) => Ok(found),
        }
    }

    fn look_up_as_usual(&mut self, object: Id, class: &Type, name: &Str) -> Step<Found> {
        let inherited = class.lookup(name).inspect(|found| self.assume_class(found.ty()));
        if class.is_subtype(&TYPE) {
            let is_name = name == "__name__" && inherits(class, &TYPE, name);
            let class = self.plain_class(object, class, (!is_name).then_some(name), name!("__getattribute__"))?;
            return match is_name {
                true => Ok(Found::Value(self.constant(class.name().as_value()))),
                false => self.get_inherited(&class, name, None),
            };
        } else if class.is(&MODULE) && inherited.is_none() {
            return self.get_from_module(object, name).map(Found::Value);
        }
        class.slot(|slots| slots.get_attr.is_none()).need()?;
        if let Some(descriptor) = inherited.as_ref().filter(|found| is_data_descriptor(found)) {
            return self.get_through(descriptor, object, class, name);
        } else if let Some((_, value)) = self.settled(object, class, name)? {
            return Ok(Found::Value(value));
        } else if inherited.is_some() && self.is_any_instance(object, class) && class.is_never_hidden(name) {
            return self.get_inherited(class, name, Some(object));
        }
        match class.has(flag::HAS_DICT).then(|| self.storage(object, class)).transpose()? {
            Some(Storage::Shaped(shape)) if let Some(word) = class.word_of(shape, name) => {
                return self.record_word(object, class, word, Ty::VALUE).map(Found::Value);
            }
            Some(Storage::Dict(dict)) => {
                let key = self.constant(name.as_value());
                let (address, is_own) = self.find(dict, key)?;
                self.guard_that(is_own, !self.site().has_missed)?;
                if self.bounds(is_own).only() == Some(1) {
                    return Ok(Found::Value(self.load_from(ENTRY, address, dict, Ty::VALUE)));
                }
            }
            _ => {}
        }
        self.get_inherited(class, name, Some(object))
    }

    fn get_from_module(&mut self, module: Id, name: &Str) -> Step<Id> {
        let dict = self.identify(module)?.cast::<ModuleData>().need()?.dict();
        let own = self.record_word(module, &MODULE, 0, Ty::VALUE)?;
        self.guard_is(own, dict.as_value())?;
        let value = self.global_in(&dict, name).need().and_then(|global| self.read_global(global))?;
        self.expect(value, Kinds::VALUE)
    }

    fn get_through(&mut self, descriptor: &Value, object: Id, class: &Type, name: &Str) -> Step<Found> {
        let value = if let Some(member) = descriptor.exact::<MemberData>().filter(|it| class.is_subtype(&it.owner)) {
            let value = self.record_word(object, class, member.word, Ty::ANYTHING)?;
            self.present(value, self.site().replaced)?
        } else if let Some(field) = descriptor.exact::<TupleGetter>().filter(|_| class.is_subtype(&TUPLE)) {
            let row = self.row(object, class)?;
            let position = self.number(field.index as i128);
            let exists = self.is_below(position, row.len);
            self.guard(exists).and_then(|()| self.item_at(row, position))?
        } else if class.is(&COMPLEX) && (name == "real" || name == "imag") {
            self.complex_parts(object)[usize::from(name == "imag")]
        } else if name == "__class__" && inherits(class, &OBJECT, name) {
            self.constant(class.as_value())
        } else if name == "args" && inherits(class, &exc::BASE_EXCEPTION, name) {
            let arguments = *self.object(self.unraised(object)).and_then(|error| error.parts.last()).need()?;
            if self.recipe(arguments) == Some(Recipe::Complaint) { self.word(arguments)? } else { arguments }
        } else if descriptor.exact::<PropertyData>().is_some() {
            return Ok(Found::Computed(self.wrapped(descriptor, layout::PROPERTY_GETTER)?, vec![object]));
        } else {
            return self.ask_descriptor(descriptor, Some(object), class);
        };
        Ok(Found::Value(value))
    }

    /// `getattr`, with what it is to give for an attribute that is absent; or else `hasattr`.
    pub(super) fn call_getattr(&mut self, object: Id, name: Id, default: Option<Id>, is_test: bool) -> Flow {
        let name = self.known(name).and_then(|name| name.exact::<StrData>()?.interned().ok()).need()?;
        let answer = match (self.look_up(object, &name)?, default) {
            (Found::Computed(..), _) if is_test || default.is_some() => return Err(Stop::Decline),
            (found, _) if is_test => self.truth_constant(!matches!(found, Found::Absent)),
            (Found::Absent, Some(default)) => default,
            (found, _) => return self.answer_attribute(found),
        };
        self.answer(answer)
    }

    pub(super) fn set_attr(&mut self, name: &Str) -> Flow {
        let [value, object] = self.sources()?;
        let class = self.class(object)?;
        if class.is_subtype(&TYPE) {
            return self.set_on_class(object, &class, name, value);
        } else if class.slot(|slots| slots.set_attr.is_some()) {
            let name = self.constant(name.as_value());
            return self.call_special(&class, name!("__setattr__"), &[object, name, value], &[], Sequel::Answer);
        } else if let Some(property) = class.lookup(name).filter(|found| found.exact::<PropertyData>().is_some()) {
            let setter = self.wrapped(&property, layout::PROPERTY_SETTER)?;
            return self.call_function(setter, &[object, value], &[], &[], Sequel::Answer);
        } else if let Some(descriptor) = class.lookup(name)
            && let Some(set) = self.special(descriptor.ty(), name!("__set__"))
        {
            self.assume_class(descriptor.ty());
            let descriptor = self.constant(&descriptor);
            return self.call_function(set, &[descriptor, object, value], &[], &[], Sequel::Answer);
        }
        self.set_own(object, &class, name, value)
    }

    /// What `object.__setattr__` does, unless that runs code.
    pub(super) fn set_own(&mut self, object: Id, class: &Type, name: &Str, value: Id) -> Flow {
        let inherited = class.lookup(name).inspect(|found| self.assume_class(found.ty()));
        if let Some(descriptor) = inherited.filter(is_data_descriptor) {
            let member = descriptor.exact::<MemberData>().filter(|member| class.is_subtype(&member.owner)).need()?;
            return self
                .set_record_word(object, class, member.word, value, Kinds::ANYTHING)
                .and_then(|()| self.answer_none());
        }
        (class.has(flag::HAS_DICT) && class.is_heap()).need()?;
        if let Some((word, _)) = self.settled(object, class, name)? {
            return self.set_record_word(object, class, word, value, Kinds::VALUE).and_then(|()| self.answer_none());
        }
        match self.storage(object, class)? {
            Storage::Dict(dict) => {
                let key = self.constant(name.as_value());
                let (address, is_own) = self.find(dict, key)?;
                self.guard(is_own).and_then(|()| self.overwrite(ENTRY, address, dict, value, Kinds::VALUE))?;
            }
            Storage::Shaped(shape) if let Some(word) = class.word_of(shape, name) => {
                self.set_record_word(object, class, word, value, Kinds::VALUE)?;
            }
            Storage::Shaped(shape) => {
                let (shape, word) = class.known_shape_with(shape, name).need()?;
                let shape_place = self.in_record(object, class, 0)?;
                self.set_record_word(object, class, word, value, Kinds::MISSING)?;
                let shape = self.number(shape.into());
                self.set_count(object, 0, shape_place, shape)?;
            }
        }
        self.answer_none()
    }

    /// A number for a class attribute that is a number already, as in `Counter.total += 1`, changes no lookup.
    fn set_on_class(&mut self, object: Id, metaclass: &Type, name: &Str, value: Id) -> Flow {
        let class = self.plain_class(object, metaclass, Some(name), name!("__setattr__"))?;
        let is_plain = class.own(name).is_some_and(|old| !is_descriptor(&old)) && !name.as_bytes().starts_with(b"__");
        (class.is_heap() && is_plain && !self.case(value)?.kinds.may_be(Kinds::OBJECT)).need()?;
        let place = Place::value(class.locate(name).need()?.as_ptr().expose_provenance(), Realm::Global);
        let nowhere = self.number(0);
        self.overwrite(place, nowhere, nowhere, value, Kinds::ANYTHING).and_then(|()| self.answer_none())
    }

    pub(super) fn load_super_method(&mut self, name: &Str) -> Flow {
        let [callable, after, this] = [3, 2, 1].map(|depth| self.peek(depth));
        self.guard_is(callable, SUPER.as_value())?;
        let after = self.identify(after)?.downcast().ok().need()?;
        let class = self.class(this)?;
        (class.is_subtype(&after) && !class.is_subtype(&TYPE)).need()?;
        let method =
            supers::lookup_after(&after, &class, name).filter(|found| found.ty().has(flag::BINDS_SELF)).need()?;
        let method = self.constant(&method);
        self.answer_with(&[method, this])
    }

    pub(super) fn enter_with(&mut self) -> Flow {
        let manager = self.peek(1);
        let class = self.class(manager)?;
        let exit = self.special(&class, name!("__exit__")).need()?;
        let exit = self.new_object(Recipe::Method, &[exit, manager]);
        self.call_special(&class, name!("__enter__"), &[manager], &[exit], Sequel::Answer)
    }
}
