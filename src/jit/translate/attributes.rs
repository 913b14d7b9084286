//! Attributes, from what the instruction's cache has learnt.

use cranelift_codegen::ir::BlockArg;

use super::common::*;
use super::variables::Place;
use crate::jit::profile::Callee;
use crate::vm::attribute_cache::{self, Way};

impl Translator<'_> {
    /// Whether the instruction's cache knows anything that [`Translator::attribute`] can use.
    fn is_cached(&self) -> bool {
        attribute_cache::of(self.instruction())
            .is_some_and(|cache| cache.known_ways().next().is_some() || cache.knows_dict())
    }

    fn ways(&self) -> Vec<Way> {
        attribute_cache::of(self.instruction()).into_iter().flat_map(|cache| cache.known_ways()).collect()
    }

    /// The address of the attribute. For an assignment, also of the guard word, and what that becomes.
    fn attribute(&mut self, item: &mut Item) -> [Reg; 3] {
        let object = self.boxed_word(item);
        let ways = self.ways();
        if let Some(way) = ways.iter().find(|way| self.state.checked.contains(&(object, way.version, way.guard))) {
            return self.places(object, way);
        }
        let class = self.guard_object(object, item.kinds);
        if ways.is_empty() {
            let cache = self.e.int(self.instruction().operands[2].get());
            let address = self.e.call(super::emit::helper!(runtime::entry_in_dict), &[cache, object], &[I64])[0];
            self.guard(address);
            let type_word = self.e.plus(object, layout::TYPE as i64);
            return [address, type_word, class];
        }
        let found = self.e.create_block();
        let results = [(); 3].map(|()| self.e.append_block_param(found, I64));
        for (index, way) in ways.iter().enumerate() {
            let otherwise = if index + 1 == ways.len() { self.failure() } else { self.e.create_block() };
            let has_version = self.e.has_version(class, way.version);
            self.e.unless(has_version, otherwise);
            if way.guard_offset as usize != layout::TYPE {
                let shape = self.e.load(object, way.guard_offset as usize);
                let has_shape = self.e.equals(shape, way.guard);
                self.e.unless(has_shape, otherwise);
            }
            let arguments = self.places(object, way);
            self.e.ins().jump(found, &arguments.map(BlockArg::from));
            self.e.switch_to_block(if index + 1 == ways.len() { found } else { otherwise });
        }
        if let [only] = ways[..] {
            self.state.checked.push((object, only.version, only.guard));
        }
        results
    }

    fn places(&mut self, object: Reg, way: &Way) -> [Reg; 3] {
        let address = if way.base_mask == 0 { self.e.int(way.place) } else { self.e.plus(object, way.place as i64) };
        [address, self.e.plus(object, way.guard_offset.into()), self.e.bits(way.next_guard)]
    }

    pub(super) fn get_attr(&mut self) -> Option<Flow> {
        if let Some(Callee::Getter { version, property }) = self.site().callee.get() {
            return self.call_getter(version, property);
        }
        let mut operands = self.is_cached().then(|| self.sources::<1>())?;
        let [address, ..] = self.attribute(&mut operands[0]);
        let mut value = Item::new(Form::Word(self.e.load(address, 0)), Kinds::ANYTHING, Hold::Fragile);
        // Only a member can be without a value; a shape that names an attribute has it.
        let is_in_shape = |way: &Way| way.guard_offset as usize != layout::TYPE;
        if self.ways().iter().all(is_in_shape) {
            value.kinds = Kinds::VALUE;
        }
        self.expect(&mut value, Kinds::VALUE);
        self.produce(value, Dst::Stack, &operands)
    }

    pub(super) fn set_attr(&mut self) -> Option<Flow> {
        let [mut value, mut object] = self.is_cached().then(|| self.sources())?;
        self.expect(&mut value, Kinds::VALUE);
        let [address, guard_word, next_guard] = self.attribute(&mut object);
        self.commit();
        let adds = |way: &Way| way.next_guard != way.guard;
        if self.ways().iter().any(adds) {
            self.e.store(next_guard, guard_word, 0);
            self.state.checked.clear();
        }
        if !self.ways().is_empty() && self.ways().iter().all(adds) {
            let word = self.owned_word(&mut value);
            self.e.store(word, address, 0);
        } else {
            self.put(Place::At(address), value);
        }
        self.release(object);
        Some(Flow::Continues)
    }

    pub(super) fn load_method(&mut self) -> Option<Flow> {
        let [mut object] = self.is_cached().then(|| self.sources())?;
        let [address, ..] = self.attribute(&mut object);
        self.commit();
        let mut found = Item::fragile(self.e.load(address, 0));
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
}
