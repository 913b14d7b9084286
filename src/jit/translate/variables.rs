//! Reading sources, and writing to destinations.

use super::common::*;
use super::stack::Local;
use crate::compile::{self, CellId};
use crate::types::cell::CELL;

/// A destination whose guards have been made.
pub enum Place {
    Stack,
    /// The local, and the float that it is about to hold if it is one.
    Local(usize, Option<Reg>),
    At(Reg),
    /// A local of the function that is being inlined.
    Inlined(usize),
}

impl Translator<'_> {
    /// A call has bound the parameters. If `fills`, the other locals are still to be emptied.
    pub(super) fn start_frame(&mut self, fills: bool) {
        let parameters = self.routine.compiled().parameters.count();
        for index in 0..self.state.locals.len() {
            self.state.locals[index].kinds = if index < parameters { Kinds::VALUE } else { Kinds::MISSING };
            if fills && index >= parameters {
                self.e.store_bits(Value::MISSING.bits(), self.frame, Self::local_offset(index));
            }
        }
    }

    /// Where a global is. The operand is read each time, so that `vm::globals` can unbind it.
    fn global_address(&mut self, operand: usize) -> Reg {
        self.e.load_from(self.instruction().operands[operand].as_ptr())
    }

    pub(super) fn source_list(&self) -> Vec<Src> {
        let mut sources = Vec::new();
        self.instruction().op().clone().for_each_operand(|_, field| sources.extend(field.source()));
        sources
    }

    /// Take the op's sources, any of which may be `MISSING`.
    pub(super) fn all_sources(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        for (operand, source) in self.source_list().into_iter().enumerate().rev() {
            items.push(match source {
                Src::Stack => {
                    let item = self.pop();
                    Item::new(item.form, item.kinds.without(Kinds::MISSING), item.hold)
                }
                Src::Local(local) => match self.attempt.calls.last() {
                    Some(call) => call.locals[local.0 as usize],
                    None => self.local(local.0 as usize),
                },
                Src::Const(id) => Item::constant(&self.routine.code.tables().constants[id.0 as usize]),
                Src::Global(_) | Src::Name(_) => {
                    let address = self.global_address(operand);
                    Item::new(Form::Word(self.e.load(address, 0)), Kinds::ANYTHING, Hold::Fragile)
                }
            });
        }
        items.reverse();
        items
    }

    pub(super) fn sources<const N: usize>(&mut self) -> [Item; N] {
        let items = self.all_sources();
        std::array::from_fn(|index| items[index])
    }

    /// Make the guards for putting `item` in the op's destination, which is its operand `operand`.
    pub(super) fn place_for(&mut self, to: Dst, operand: usize, item: Option<&mut Item>) -> Place {
        match to {
            Dst::Stack => Place::Stack,
            Dst::Local(local) if !self.attempt.calls.is_empty() => Place::Inlined(local.0 as usize),
            Dst::Local(local) => Place::Local(local.0 as usize, item.and_then(|item| self.narrow_for_local(item))),
            Dst::Global(_) | Dst::Name(_) => {
                let address = self.global_address(operand);
                let old = self.e.load(address, 0);
                let is_unbound = self.e.equals(old, Value::MISSING.bits());
                self.guard_against(is_unbound);
                Place::At(address)
            }
        }
    }

    /// Bet that a float needs no box, so that the local it goes to is known to hold one.
    fn narrow_for_local(&mut self, item: &mut Item) -> Option<Reg> {
        match (item.form, item.hold) {
            (Form::Float(number), _) => {
                self.expect(item, Kinds::FLOAT);
                Some(number)
            }
            (_, Hold::Local(index)) => self.state.locals[index].float,
            _ => None,
        }
    }

    pub(super) fn put(&mut self, place: Place, mut item: Item) -> Option<Flow> {
        match (&place, self.attempt.calls.last_mut()) {
            (Place::Stack, _) => return self.push(item),
            // A new instance would have nobody to release it.
            (&Place::Inlined(index), Some(call)) if !self.attempt.has_allocated => call.locals[index] = item,
            _ => self.note_effect(),
        }
        if !self.attempt.calls.is_empty() {
            return Some(Flow::Continues);
        }
        let word = self.owned_word(&mut item);
        let old = match place {
            Place::Local(index, float) => {
                self.settle_held(Hold::Local(index));
                let old = self.local(index);
                self.e.store(word, self.frame, Self::local_offset(index));
                self.state.locals[index] = Local { kinds: item.kinds.without(Kinds::MISSING), word: Some(word), float };
                Item::owned(old.form, old.kinds)
            }
            Place::At(address) => {
                let old = self.e.load(address, 0);
                self.e.store(word, address, 0);
                Item::owned(Form::Word(old), Kinds::ANYTHING)
            }
            Place::Stack | Place::Inlined(_) => unreachable!(),
        };
        self.release(old);
        Some(Flow::Continues)
    }

    /// End an op: be done with its operands, and put its result in its destination, the operand after them.
    pub(super) fn produce(&mut self, mut result: Item, to: Dst, operands: &[Item]) -> Option<Flow> {
        let place = self.place_for(to, operands.len(), Some(&mut result));
        self.commit();
        // It waits on the stack, where it is seen to if it was borrowed from an operand.
        self.push(result);
        operands.iter().for_each(|&operand| self.release(operand));
        let result = self.pop();
        self.put(place, result)
    }

    pub(super) fn load(&mut self) -> Option<Flow> {
        let mut items = self.all_sources();
        items.iter_mut().for_each(|item| self.expect(item, Kinds::VALUE));
        items.into_iter().map(|item| self.push(item)).last().flatten()
    }

    pub(super) fn store(&mut self, to: Dst) -> Option<Flow> {
        let [mut item] = self.sources();
        self.expect(&mut item, Kinds::VALUE);
        let place = self.place_for(to, 1, Some(&mut item));
        self.commit();
        self.put(place, item)
    }

    pub(super) fn store_two(&mut self, first: compile::Local, second: compile::Local) -> Option<Flow> {
        let (mut top, mut under) = (self.pop(), self.pop());
        let places = [
            self.place_for(Dst::Local(first), 0, Some(&mut top)),
            self.place_for(Dst::Local(second), 0, Some(&mut under)),
        ];
        self.commit();
        self.push(under);
        let [first, second] = places;
        self.put(first, top);
        let under = self.pop();
        self.put(second, under)
    }

    /// Where a cell keeps its value.
    fn cell_address(&mut self, cell: CellId) -> Reg {
        let object = match cell {
            CellId::Own(local) => {
                let mut local = self.local(local.0 as usize);
                let object = self.word(&mut local);
                let ty = self.guard_object(object, local.kinds);
                let is_cell = self.e.equals(ty, CELL.as_value().bits());
                self.guard(is_cell);
                object
            }
            CellId::Free(index) => {
                let inlined = self.attempt.calls.last().map(|call| call.function);
                let function = inlined.unwrap_or_else(|| self.e.load(self.frame, layout::FRAME_FUNCTION));
                let closure = self.e.load(function, layout::FUNCTION_CLOSURE);
                self.e.load(closure, layout::TUPLE_ITEMS + index as usize * layout::WORD)
            }
        };
        self.e.plus(object, layout::CELL_VALUE as i64)
    }

    pub(super) fn load_cell(&mut self, cell: CellId) -> Option<Flow> {
        let address = self.cell_address(cell);
        let mut item = Item::new(Form::Word(self.e.load(address, 0)), Kinds::ANYTHING, Hold::Fragile);
        self.expect(&mut item, Kinds::VALUE);
        self.push(item)
    }

    pub(super) fn store_cell(&mut self, cell: CellId) -> Option<Flow> {
        let (address, item) = (self.cell_address(cell), self.pop());
        self.commit();
        self.put(Place::At(address), item)
    }

    pub(super) fn discard_top(&mut self) -> Option<Flow> {
        let item = self.pop();
        self.release(item);
        Some(Flow::Continues)
    }

    pub(super) fn copy(&mut self, depth: usize) -> Option<Flow> {
        // The two must be one object, so an unboxed value is boxed first.
        let (mut item, index) = (self.peek(depth), self.state.stack.len() - depth);
        if !matches!(item.form, Form::Constant(_)) {
            self.word(&mut item);
            self.state.stack[index] = item;
        }
        self.push(Item::new(item.form, item.kinds, if item.hold == Hold::Owned { Hold::Fragile } else { item.hold }));
        // An owned original could be stored away and replaced while the copy is still on the stack.
        if item.hold == Hold::Owned {
            let mut copy = self.pop();
            self.owned_word(&mut copy);
            self.push(copy);
        }
        Some(Flow::Continues)
    }

    pub(super) fn swap(&mut self, depth: usize) -> Option<Flow> {
        let mut items = self.pop_many(depth);
        items.swap(0, depth - 1);
        items.into_iter().map(|item| self.push(item)).last().flatten()
    }
}
