//! Reading sources, and writing to destinations.

use super::common::*;
use crate::compile::{self, CellId};
use crate::types::cell::CELL;

/// A destination whose guards have been made.
pub enum Place {
    Stack,
    Local(usize),
    /// An address and an offset from it, what that is known as, and what it holds.
    At {
        address: (Reg, usize),
        key: Key,
        old: Item,
    },
    /// A local of the function that is being inlined.
    Inlined(usize),
}

impl Translator<'_> {
    /// A call has bound the parameters. If `fills`, the other locals are still to be emptied.
    pub(super) fn start_frame(&mut self, fills: bool) {
        let parameters = self.routine.compiled().parameters.count();
        for index in (0..self.local_count).rev() {
            self.assume_local(index, if index < parameters { Kinds::VALUE } else { Kinds::MISSING });
            if fills && index >= parameters {
                self.e.store_bits(Value::MISSING.bits(), self.frame, Self::local_offset(index));
            }
        }
    }

    /// Where a global is. The operand is read each time, so that `vm::globals` can unbind it.
    fn global_address(&mut self, operand: usize) -> Reg {
        self.e.load_from(self.instruction().operands[operand].as_ptr())
    }

    fn global_key(&mut self, variable: Src) -> Key {
        let (Src::Global(id) | Src::Name(id)) = variable else { unreachable!("only these have names") };
        let name = self.routine.code.tables().names[id.0 as usize].as_value().bits();
        // A name that a namespace may shadow is never bound, and must not be taken for the global.
        let is_shadowed = self.routine.has_namespace && matches!(variable, Src::Name(_));
        let base = self.e.bits(if is_shadowed { 0 } else { self.routine.globals.as_value().bits() });
        Key { base, part: Part::Global, realm: Realm::Named(name) }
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
                Src::Stack => self.pop().present(),
                Src::Local(local) => match self.path.calls.last() {
                    Some(call) => call.locals[local.0 as usize],
                    None => self.local(local.0 as usize),
                },
                Src::Const(id) => Item::constant(&self.routine.code.tables().constants[id.0 as usize]),
                Src::Global(_) | Src::Name(_) => {
                    let key = self.global_key(source);
                    self.recall(key, |this| {
                        let address = this.global_address(operand);
                        Item::unknown(this.e.load(address, 0))
                    })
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
        let is_inlined_local = self.is_inlining() && matches!(to, Dst::Local(_));
        if let Some(item) = item.filter(|_| to != Dst::Stack && !is_inlined_local) {
            self.narrow(item);
        }
        match to {
            Dst::Stack => Place::Stack,
            Dst::Local(local) if is_inlined_local => Place::Inlined(local.0 as usize),
            Dst::Local(local) => Place::Local(local.0 as usize),
            Dst::Global(_) | Dst::Name(_) => {
                let key = self.global_key(to.into());
                let Realm::Named(name) = key.realm else { unreachable!() };
                // What has been read under this name may have been a built-in.
                let address = self.recall_word(Key::fixed(key.base, Part::Binding(name)), |this| {
                    let address = this.global_address(operand);
                    let old = this.e.load(address, 0);
                    this.expect(&mut Item::unknown(old), Kinds::VALUE);
                    address
                });
                let old = self.recall(key, |this| Item::unknown(this.e.load(address, 0)));
                self.place_at((address, 0), key, old)
            }
        }
    }

    /// Make the guards for putting `item` in a word of an object.
    pub(super) fn place_in(&mut self, key: Key, item: &mut Item) -> Place {
        self.narrow(item);
        let old = self.read(key);
        self.place_at(key.address(), key, old)
    }

    /// Bet that what is overwritten needs no release, if it never has.
    fn place_at(&mut self, address: (Reg, usize), key: Key, mut old: Item) -> Place {
        if self.site().replaced.within(Kinds::IMMEDIATE) {
            self.expect(&mut old, Kinds::IMMEDIATE);
        }
        Place::At { address, key, old }
    }

    /// Bet that a float needs no box, so that the place it goes to is known to hold one.
    pub(super) fn narrow(&mut self, item: &mut Item) {
        if matches!(item.form, Form::Float(_)) && !self.site().is_distrusted && self.before.is_some() {
            self.expect(item, Kinds::FLOAT);
        }
    }

    pub(super) fn put(&mut self, place: Place, mut item: Item) -> Option<Flow> {
        let (address, key, old) = match place {
            Place::Stack => return self.push(item),
            Place::Inlined(index) => {
                // A new object would have nobody to release it.
                self.path.has_failed |= item.hold == Hold::Owned && item.is_boxed() && item.kinds.may_be_counted();
                self.path.calls.last_mut()?.locals[index] = item.lent();
                return Some(Flow::Continues);
            }
            Place::Local(index) => {
                self.settle_held(Hold::Local(index));
                let kinds = self.local_kinds(index);
                let old = if kinds.may_be_counted() { self.local(index) } else { Item { kinds, ..Item::SPILLED } };
                ((self.frame, Self::local_offset(index)), self.local_key(index), old)
            }
            Place::At { address, key, old } => (address, key, old),
        };
        self.note_effect();
        let word = self.owned_word(&mut item);
        self.e.store(word, address.0, address.1);
        self.write(Write(key, old.kinds), item);
        self.release(Item { hold: Hold::Owned, ..old });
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
        let (mut top, mut under) = (self.pop().present(), self.pop().present());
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

    pub(super) fn clear(&mut self, index: usize) -> Option<Flow> {
        self.put(Place::Local(index), Item::constant(&Value::MISSING))
    }

    pub(super) fn make_cell(&mut self, index: usize) -> Option<Flow> {
        self.settle_held(Hold::Local(index));
        let mut local = self.local(index);
        let moved = self.word(&mut local);
        let cell = self.e.build(&CELL, &[(layout::CELL_VALUE, moved)]);
        self.write_word(self.local_key(index), cell);
        Some(Flow::Continues)
    }

    pub(super) fn cell(&mut self, cell: CellId) -> Reg {
        match cell {
            CellId::Own(local) => {
                let mut local = self.local(local.0 as usize);
                self.object_of(&mut local, CELL.as_value().bits())
            }
            CellId::Free(index) => {
                let inlined = self.path.calls.last().map(|call| call.function);
                let function = inlined.unwrap_or_else(|| self.field(self.frame, layout::FRAME_FUNCTION));
                let closure = self.field(function, layout::FUNCTION_CLOSURE);
                self.field(closure, layout::TUPLE_ITEMS + index as usize * layout::WORD)
            }
        }
    }

    pub(super) fn load_cell(&mut self, cell: CellId) -> Option<Flow> {
        let cell = self.cell(cell);
        let mut item = self.read(Key::at(cell, layout::CELL_VALUE, Realm::Cell));
        self.expect(&mut item, Kinds::VALUE);
        self.push(item)
    }

    pub(super) fn store_cell(&mut self, cell: CellId) -> Option<Flow> {
        let (cell, mut item) = (self.cell(cell), self.pop().present());
        let place = self.place_in(Key::at(cell, layout::CELL_VALUE, Realm::Cell), &mut item);
        self.commit();
        self.put(place, item)
    }

    pub(super) fn discard_top(&mut self) -> Option<Flow> {
        let item = self.pop();
        self.release(item);
        Some(Flow::Continues)
    }

    pub(super) fn copy(&mut self, depth: usize) -> Option<Flow> {
        // The two must be one object, so an unboxed value is boxed first.
        let (mut item, index) = (self.peek(depth), self.state.stack.len() - depth);
        self.narrow(&mut item);
        self.commit();
        self.word(&mut item);
        self.state.stack[index] = item;
        self.push(item.lent());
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
