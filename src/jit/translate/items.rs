//! Subscripts, tuples and lists.

use super::common::*;
use super::emit::helper;
use super::variables::Place;

impl Translator<'_> {
    /// Where the items of a list, a tuple, an ASCII string or a bytearray start, and how many they are.
    pub(super) fn contents(&mut self, object: Reg, kind: Kinds) -> (Reg, Reg) {
        let inline = match kind {
            Kinds::TUPLE => layout::TUPLE_ITEMS,
            Kinds::STR => self.measured.str_bytes,
            _ => {
                let vector = if kind == Kinds::LIST { self.measured.list } else { self.measured.bytearray };
                return (self.e.load(object, vector.items), self.e.load(object, vector.len));
            }
        };
        let len = self.e.load(object, layout::LEN);
        if kind == Kinds::STR {
            let (code_points, bytes) = (self.e.load(object, self.measured.str_positions), self.e.tag(len));
            let is_ascii = self.e.ins().icmp(IntCC::Equal, code_points, bytes);
            self.guard(is_ascii);
        }
        (self.e.plus(object, inline as i64), len)
    }

    /// The address of `container[index]`, which is guarded to exist.
    fn locate(&mut self, container: &mut Item, kind: Kinds, index: &mut Item) -> Reg {
        let (object, index) = (self.word_of(container, kind), self.word_of(index, Kinds::INT));
        let ((items, len), mut position) = (self.contents(object, kind), self.e.untag(index));
        if self.site().has_negative {
            let sign = self.e.ins().sshr_imm_u(position, 63);
            let wrap = self.e.ins().band(sign, len);
            position = self.e.ins().iadd(position, wrap);
        }
        let exists = self.e.ins().icmp(IntCC::UnsignedLessThan, position, len);
        self.guard(exists);
        self.item_address(items, position, kind)
    }

    pub(super) fn item_address(&mut self, items: Reg, position: Reg, kind: Kinds) -> Reg {
        if kind.within(Kinds::LIST | Kinds::TUPLE) {
            self.e.element(items, position)
        } else {
            self.e.ins().iadd(items, position)
        }
    }

    pub(super) fn item_at(&mut self, address: Reg, kind: Kinds) -> Item {
        match kind {
            Kinds::BYTEARRAY => {
                let byte = self.e.load_byte(address, 0);
                Item::int(self.e.tag(byte))
            }
            Kinds::STR => {
                let (table, code) = (self.e.address(self.measured.characters.as_ptr()), self.e.load_byte(address, 0));
                let entry = self.e.element(table, code);
                Item::new(Form::Word(self.e.load(entry, 0)), Kinds::STR, Hold::Lasting)
            }
            _ => Item::fragile(self.e.load(address, 0)),
        }
    }

    pub(super) fn get_item(&mut self, to: Dst) -> Option<Flow> {
        let [kind, index, _] = self.site().operands;
        let is_inline =
            index == Kinds::INT && matches!(kind, Kinds::LIST | Kinds::TUPLE | Kinds::STR | Kinds::BYTEARRAY);
        if !is_inline && !matches!(to, Dst::Stack | Dst::Local(_)) {
            return None;
        }
        let mut operands = self.sources::<2>();
        if !is_inline {
            let (place, item) =
                (self.place_for(to, 2, None), self.ask(helper!(runtime::get_item), &mut operands, None));
            return self.put(place, item);
        }
        let [container, index] = &mut operands;
        let address = self.locate(container, kind, index);
        let item = self.item_at(address, kind);
        self.produce(item, to, &operands)
    }

    pub(super) fn set_item(&mut self) -> Option<Flow> {
        let (seen, mut operands) = (self.site().operands, self.sources::<3>());
        let [value, container, index] = &mut operands;
        match seen {
            [_, Kinds::LIST, Kinds::INT] => {
                self.expect(value, Kinds::VALUE);
                let address = self.locate(container, Kinds::LIST, index);
                self.commit();
                self.put(Place::At(address), *value);
            }
            [Kinds::INT, Kinds::BYTEARRAY, Kinds::INT] => {
                let word = self.word_of(value, Kinds::INT);
                let (byte, address) = (self.e.untag(word), self.locate(container, Kinds::BYTEARRAY, index));
                let is_byte = self.e.compare(IntCC::UnsignedLessThan, byte, 256);
                self.guard(is_byte);
                self.commit();
                self.e.store_byte(byte, address, 0);
            }
            _ => {
                self.ask(helper!(runtime::set_item), &mut operands, None);
                return Some(Flow::Continues);
            }
        }
        self.release(*container);
        Some(Flow::Continues)
    }

    pub(super) fn unpack(&mut self, count: usize) -> Option<Flow> {
        if let Some(Form::IntPair(first, second)) = self.state.stack.last().map(|top| top.form) {
            self.pop();
            self.push(Item::int(second));
            return self.push(Item::int(first));
        }
        let kind =
            Some(self.site().operands[0]).filter(|kind| matches!(*kind, Kinds::LIST | Kinds::TUPLE) && count <= 16)?;
        let [mut sequence] = self.sources();
        let object = self.word_of(&mut sequence, kind);
        let (items, len) = self.contents(object, kind);
        let fits = self.e.equals(len, count as u64);
        self.guard(fits);
        self.commit();
        for index in (0..count).rev() {
            let item = self.e.load(items, index * layout::WORD);
            self.push(Item::fragile(item));
        }
        self.release(sequence);
        Some(Flow::Continues)
    }

    pub(super) fn build_tuple(&mut self, len: usize) -> Option<Flow> {
        let builders = [
            helper!(runtime::tuple::<1>),
            helper!(runtime::tuple::<2>),
            helper!(runtime::tuple::<3>),
            helper!(runtime::tuple::<4>),
        ];
        let builder = *builders.get(len.checked_sub(1)?)?;
        let (items, first) = (self.pop_many(len), self.state.stack.len());
        for (index, mut item) in items.into_iter().enumerate() {
            let (word, offset) = (self.owned_word(&mut item), self.stack_offset(first + index));
            self.e.store(word, self.frame, offset);
        }
        let address = self.stack_address(first);
        let tuple = self.e.call(builder, &[address], &[I64])[0];
        self.push(Item::owned(Form::Word(tuple), Kinds::TUPLE))
    }

    /// Append to a list, for an op that has committed. `held` is released if that fails.
    pub(super) fn append(&mut self, list: Reg, mut item: Item, held: &[Item]) {
        let (vector, word) = (self.measured.list, self.owned_word(&mut item));
        let (len, capacity) = (self.e.load(list, vector.len), self.e.load(list, vector.capacity));
        let (is_full, done) = (self.e.ins().icmp(IntCC::Equal, len, capacity), self.e.create_block());
        self.side_path(is_full, |this| {
            this.e.continue_cold();
            let appended = this.e.call(helper!(runtime::append), &[list, word], &[I64])[0];
            this.e.when(appended, done);
            held.iter().for_each(|&held| this.release(held));
            let raise = this.exit(this.op, super::Cause::Raise);
            this.e.ins().jump(raise, &[]);
        });
        let items = self.e.load(list, vector.items);
        let end = self.e.element(items, len);
        self.e.store(word, end, 0);
        self.e.add_to(list, vector.len, 1);
        self.e.ins().jump(done, &[]);
        self.e.switch_to_block(done);
    }

    pub(super) fn list_append(&mut self, depth: usize) -> Option<Flow> {
        let [mut item] = self.sources();
        self.expect(&mut item, Kinds::VALUE);
        self.commit();
        let mut list = self.peek(depth);
        let list = self.word(&mut list);
        self.append(list, item, &[]);
        Some(Flow::Continues)
    }
}
