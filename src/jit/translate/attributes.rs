//! Attributes, from what the instruction's cache has learnt.

use cranelift_codegen::ir::BlockArg;

use super::common::*;
use super::emit::helper;
use super::variables::Place;
use crate::compile::NameId;
use crate::jit::profile::Callee;
use crate::types::supers::SUPER;
use crate::vm::attribute_cache::{self, Way};

impl Translator<'_> {
    /// Whether the instruction's cache knows anything that [`Translator::attribute`] can use.
    fn is_cached(&self) -> bool {
        attribute_cache::of(self.instruction())
            .is_some_and(|cache| cache.known_ways().next().is_some() || cache.knows_dict())
    }

    pub(super) fn ways(&self) -> Vec<Way> {
        attribute_cache::of(self.instruction()).into_iter().flat_map(|cache| cache.known_ways()).collect()
    }

    /// What a class keeps at `place`, given that its version has been checked.
    pub(super) fn class_attribute(&mut self, place: *const Value, kinds: Kinds) -> Item {
        let place = self.e.address(place);
        self.recall(Key::at(place, 0, Realm::Fixed), |this| Item { kinds, ..Item::unknown(this.e.load(place, 0)) })
    }

    /// Where the attribute is. For an assignment that adds it, also the guard word and what that becomes.
    fn attribute(&mut self, item: &mut Item, name: NameId) -> (Key, Option<(Key, Reg)>) {
        let ((object, class), ways) = (self.object_and_type(item), self.ways());
        match ways[..] {
            [] => {
                let name = self.routine.code.tables().names[name.0 as usize].as_value().bits();
                let cache = self.instruction().operands[2].get() as u64;
                let address = self.recall_word(Key::fixed(object, Part::Binding(cache)), |this| {
                    let cache = this.e.bits(cache);
                    let address = this.e.call(helper!(runtime::entry_in_dict), &[cache, object], &[I64])[0];
                    this.guard(address);
                    address
                });
                (Key::at(address, 0, Realm::Named(name)), None)
            }
            [way] => {
                self.guard_version(class, way.version);
                let guard_word = Key::at(object, way.guard_offset as usize, Realm::Record);
                if way.guard_offset as usize != layout::TYPE {
                    let shape = self.read_word(guard_word);
                    self.guard_is(shape, way.guard);
                }
                let place = match way.base_mask {
                    0 => Key::at(self.e.int(way.place), 0, Realm::Fixed),
                    _ => Key::at(object, way.place, Realm::Record),
                };
                (place, adds(&way).then(|| (guard_word, self.e.bits(way.next_guard))))
            }
            _ => {
                let [address, guard_word, next_guard] = self.choose_way(object, class, &ways);
                let [place, guard_word] = [address, guard_word].map(|address| Key::at(address, 0, Realm::Record));
                (place, ways.iter().any(adds).then_some((guard_word, next_guard)))
            }
        }
    }

    /// The addresses of the attribute and of the guard word, and what that becomes, by whichever way fits.
    fn choose_way(&mut self, object: Reg, class: Reg, ways: &[Way]) -> [Reg; 3] {
        let (found, version) = (self.e.create_block(), self.half_field(class, layout::VERSION));
        let results = [(); 3].map(|()| self.e.append_block_param(found, I64));
        for (index, way) in ways.iter().enumerate() {
            let otherwise = if index + 1 == ways.len() { self.failure() } else { self.e.create_block() };
            let has_version = self.e.equals(version, way.version.into());
            self.e.unless(has_version, otherwise);
            if way.guard_offset as usize != layout::TYPE {
                let shape = self.e.load(object, way.guard_offset as usize);
                let has_shape = self.e.equals(shape, way.guard);
                self.e.unless(has_shape, otherwise);
            }
            let address =
                if way.base_mask == 0 { self.e.int(way.place) } else { self.e.plus(object, way.place as i64) };
            let arguments = [address, self.e.plus(object, way.guard_offset.into()), self.e.bits(way.next_guard)];
            self.e.ins().jump(found, &arguments.map(BlockArg::from));
            self.e.continue_at(if index + 1 == ways.len() { found } else { otherwise });
        }
        results
    }

    pub(super) fn get_attr(&mut self, name: NameId) -> Option<Flow> {
        if let Some(Callee::Getter { version, property }) = self.site().callee.get() {
            return self.call_getter(version, property);
        }
        let mut operands = self.is_cached().then(|| self.sources::<1>())?;
        if let Form::Unborn(_) = operands[0].form {
            return self.get_unborn(operands[0]).and_then(|value| self.push(value));
        }
        let (place, _) = self.attribute(&mut operands[0], name);
        let mut value = self.read(place);
        // Only a member can be without a value; a shape that names an attribute has it.
        if self.ways().iter().all(|way| way.guard_offset as usize != layout::TYPE) {
            value = value.present();
        }
        self.expect(&mut value, Kinds::VALUE);
        self.produce(value, Dst::Stack, &operands)
    }

    pub(super) fn set_attr(&mut self, name: NameId) -> Option<Flow> {
        let [mut value, mut object] = self.is_cached().then(|| self.sources())?;
        self.expect(&mut value, Kinds::VALUE);
        if let Form::Unborn(_) = object.form {
            return self.set_unborn(object, value);
        }
        let (key, new_shape) = self.attribute(&mut object, name);
        let place = if new_shape.is_some() && self.ways().iter().all(adds) {
            Place::At { address: key.address(), key, old: Item::constant(&Value::MISSING) }
        } else {
            self.place_in(key, &mut value)
        };
        self.commit();
        if let Some((guard_word, shape)) = new_shape {
            self.write_word(guard_word, shape);
        }
        self.put(place, value);
        self.release(object);
        Some(Flow::Continues)
    }

    pub(super) fn load_method(&mut self, name: NameId) -> Option<Flow> {
        let [mut object] = self.is_cached().then(|| self.sources())?;
        if let Form::Unborn(_) = object.form {
            return self.get_unborn(object).and_then(|method| self.push(method).and(self.push(object)));
        }
        let (place, _) = self.attribute(&mut object, name);
        self.commit();
        let mut found = self.read(place).present();
        if self.ways().is_empty() {
            self.push(Item::constant(&Value::MISSING));
            self.push(found);
            self.release(object);
            return Some(Flow::Continues);
        }
        // A built-in type never changes, so it keeps its methods for good.
        if self.ways().iter().all(|way| way.is_builtin) {
            found.hold = Hold::Lasting;
        }
        self.push(found);
        self.push(object)
    }

    pub(super) fn load_super_method(&mut self) -> Option<Flow> {
        let Callee::Super { version, class, method } = self.site().callee.get()? else { return None };
        let (mut this, mut after, mut callable) = (self.pop(), self.pop(), self.pop());
        if self.unborn(this).is_none_or(|unborn| unborn.seen.version != version) {
            let (_, ty) = self.object_and_type(&mut this);
            self.guard_version(ty, version);
        }
        // A type with that version keeps the class and the method alive.
        for (item, expected) in [(&mut after, class), (&mut callable, SUPER.as_value().bits())] {
            let word = self.boxed_word(item);
            self.guard_is(word, expected);
        }
        self.commit();
        [after, callable].into_iter().for_each(|item| self.release_shared(item));
        let method = self.e.bits(method);
        self.push(Item::new(Form::Word(method), Kinds::OBJECT, Hold::Fragile));
        self.push(this)
    }
}

/// Whether an assignment by this way gives the object a new attribute.
fn adds(way: &Way) -> bool {
    way.next_guard != way.guard
}
