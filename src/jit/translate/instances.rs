//! Calls of classes.
//!
//! While an `__init__` is inlined its instance is *unborn*: the attributes are only noted, and the
//! object is made at the end. So setting them changes nothing, and may be followed by guards.

use super::arguments::Plan;
use super::common::*;
use super::emit::helper;
use super::inlining::Ending;
use crate::jit::profile::PlainClass;
use crate::object::{ONE_REFERENCE, heap};
use crate::types::class::TYPE;
use crate::vm::attribute_cache::Way;
use crate::vm::fast::calls::AFTER_INIT;

#[derive(Clone)]
pub struct Unborn {
    class: Reg,
    pub seen: PlainClass,
    /// The word that says its shape.
    shape: u64,
    /// The attributes, by their offsets.
    fields: Vec<(usize, Item)>,
}

impl Translator<'_> {
    pub(super) fn call_class(&mut self, seen: PlainClass, values: &mut [Item], plan: &Plan) -> Option<Flow> {
        let class = self.object_of(&mut values[0], TYPE.as_value().bits());
        self.guard_version(class, seen.version);
        let init = self.class_attribute(seen.init, Kinds::FUNCTION);
        let unborn = Item::new(Form::Unborn(self.path.calls.len()), Kinds::OTHER, Hold::Fragile);
        let mut bound = self.bind(&[&[init, unborn], &values[1..]].concat(), plan);
        if let flow @ Some(_) = self.construct(class, seen, &bound, values) {
            return flow;
        }
        self.must_be_outermost()?;
        let target = self.target(&mut bound[0], plan.len());
        self.commit();
        let instance = self.e.call(helper!(runtime::instance), &[class], &[I64])[0];
        // The instance keeps its class alive, so this frees nothing.
        self.release_shared(values[0]);
        self.push(Item::owned(Form::Word(instance), Kinds::OTHER));
        bound[1] = Item::new(Form::Word(instance), Kinds::OTHER, Hold::Fragile);
        let next = self.run(target, &mut bound, &*AFTER_INIT);
        self.await_result(next, &*AFTER_INIT, |this, result| Some(this.e.equals(result, Value::NONE.bits())));
        Some(Flow::Continues)
    }

    fn construct(&mut self, class: Reg, seen: PlainClass, bound: &[Item], operands: &[Item]) -> Option<Flow> {
        heap::block_size_for(seen.size).filter(|_| !self.site().is_distrusted)?;
        let shape = self.half_field(class, layout::FIRST_SHAPE);
        self.guard_is(shape, seen.shape.into());
        let instance =
            Some(Unborn { class, seen, shape: Value::counter(seen.shape.into()).bits(), fields: Vec::new() });
        let refused = Kinds::ANYTHING.without(Kinds::NONE);
        self.inline(bound, Ending { refused, instance, ..Ending::on_stack(operands.to_vec()) })
    }

    /// The instance that an item stands for, if it is unborn.
    pub(super) fn unborn(&mut self, item: Item) -> Option<&mut Unborn> {
        let Form::Unborn(call) = item.form else { return None };
        self.path.calls.get_mut(call)?.ending.instance.as_mut()
    }

    /// What the op's cache says of an unborn instance as it is now.
    fn way_into(&mut self, object: Item) -> Option<Way> {
        let (ways, unborn) = (self.ways(), self.unborn(object)?);
        let has_shape = |way: &Way| way.guard_offset as usize == layout::TYPE || way.guard == unborn.shape;
        ways.into_iter().find(|way| way.version == unborn.seen.version && has_shape(way))
    }

    pub(super) fn get_unborn(&mut self, object: Item) -> Option<Item> {
        let way = self.way_into(object)?;
        if way.base_mask == 0 {
            return Some(self.class_attribute(std::ptr::with_exposed_provenance(way.place), Kinds::VALUE));
        }
        self.unborn(object)?.fields.iter().find(|(offset, _)| *offset == way.place).map(|(_, item)| item.lent())
    }

    pub(super) fn set_unborn(&mut self, object: Item, mut value: Item) -> Option<Flow> {
        self.prepare_to_keep(&mut value);
        let (way, unborn) = (self.way_into(object)?, self.unborn(object)?);
        let is_new = unborn.fields.iter().all(|(offset, _)| *offset != way.place);
        if way.guard_offset as usize != layout::TYPE {
            unborn.shape = way.next_guard;
        }
        unborn.fields.push((way.place, value));
        is_new.then_some(Flow::Continues)
    }

    pub(super) fn give_birth(&mut self, Unborn { class, seen, shape, fields }: Unborn) -> Item {
        self.note_effect();
        let missing = self.e.bits(Value::MISSING.bits());
        let mut words = vec![missing; heap::block_size_for(seen.size).unwrap_or_default() / layout::WORD];
        words[layout::SHAPE / layout::WORD] = self.e.bits(shape);
        for (offset, mut item) in fields {
            words[offset / layout::WORD] = self.owned_word(&mut item);
        }
        let instance = self.e.allocate(class, seen.size);
        self.e.add_to(class, 0, ONE_REFERENCE as i64);
        for (index, &word) in words.iter().enumerate().skip(layout::SHAPE / layout::WORD) {
            self.e.store(word, instance, index * layout::WORD);
        }
        Item::owned(Form::Word(instance), Kinds::OTHER)
    }
}
