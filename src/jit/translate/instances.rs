//! Calls of classes.

use super::arguments::Plan;
use super::common::*;
use super::emit::helper;
use crate::jit::profile::PlainClass;
use crate::object::{ONE_REFERENCE, heap};
use crate::types::class::TYPE;
use crate::vm::attribute_cache::{self, Way};
use crate::vm::fast::calls::AFTER_INIT;
use crate::vm::routine::RoutineData;

/// What an `__init__` that only stores its parameters does: where each goes, and the shapes before and after.
struct Fields {
    stores: Vec<(usize, usize)>,
    first: Way,
    last: Way,
}

fn fields_of(init: &RoutineData, version: u32) -> Option<Fields> {
    let (Op::Return { value: Src::Const(result) }, body) = init.compiled().ops.split_last()? else { return None };
    let (mut stores, mut ways) = (Vec::<(usize, usize)>::new(), Vec::<Way>::new());
    for (op, index) in body.iter().zip(0..) {
        let Op::SetAttr { value: Src::Local(value), object: Src::Local(object), .. } = *op else { return None };
        let follows = |way: &Way| ways.last().is_none_or(|last| last.next_guard == way.guard);
        let mut known = attribute_cache::of(init.instruction(index))?.known_ways();
        let way = known.find(|way| way.version == version && way.next_guard != way.guard && follows(way))?;
        // One that is stored twice must be one object, and so could not wait to be boxed.
        let is_repeated = stores.iter().any(|&(other, _)| other == value.0 as usize);
        (object.0 == 0 && (1..init.plain_arity.get()).contains(&value.0) && !is_repeated).then_some(())?;
        stores.push((value.0 as usize, way.place));
        ways.push(way);
    }
    init.code.tables().constants[result.0 as usize].is_none().then_some(())?;
    Some(Fields { stores, first: *ways.first()?, last: *ways.last()? })
}

impl Translator<'_> {
    pub(super) fn call_class(&mut self, seen: PlainClass, values: &mut [Item], plan: &Plan) -> Option<Flow> {
        let class = self.object_of(&mut values[0], TYPE.as_value().bits());
        self.guard_version(class, seen.version);
        let init = self.class_attribute(seen.init, Kinds::FUNCTION);
        // The class holds the place of the instance, which is the first argument.
        let mut bound = self.bind(&[&[init], &*values].concat(), plan);
        if let Some(instance) = self.try_construct(class, seen, &mut bound) {
            return self.produce(instance, Dst::Stack, values);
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

    /// A new instance of `class` with its attributes set, if its `__init__` does nothing else.
    /// `values` are that function, a place for the instance, and the arguments, all borrowed.
    fn try_construct(&mut self, class: Reg, seen: PlainClass, values: &mut [Item]) -> Option<Item> {
        let init = self.site().routine().filter(|init| init.plain_arity.get() as usize == values.len() - 1)?;
        let Fields { stores, first, last } = fields_of(init, seen.version)?;
        let block_size = heap::block_size_for(seen.size).filter(|_| u64::from(seen.shape) == first.guard >> 1)?;
        self.guard_routine(&mut values[0], init);
        self.guard_depth();
        let shape = self.half_field(class, layout::FIRST_SHAPE);
        self.guard_is(shape, seen.shape.into());
        values[2..].iter_mut().for_each(|value| self.prepare_to_keep(value));

        self.note_effect();
        let mut words = vec![self.e.bits(Value::MISSING.bits()); block_size / layout::WORD];
        words[last.guard_offset as usize / layout::WORD] = self.e.bits(last.next_guard);
        for (value, offset) in stores {
            let item = values[1 + value];
            words[offset / layout::WORD] = self.owned_word(&mut if item.is_boxed() { item.lent() } else { item });
        }
        let instance = self.e.allocate(class, seen.size);
        self.e.add_to(class, 0, ONE_REFERENCE as i64);
        for (index, &word) in words.iter().enumerate().skip(last.guard_offset as usize / layout::WORD) {
            self.e.store(word, instance, index * layout::WORD);
        }
        Some(Item::owned(Form::Word(instance), Kinds::OTHER))
    }
}
