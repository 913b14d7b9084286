//! Subscripts, tuples and lists.

use super::common::*;
use super::emit::{Emitter, helper};
use crate::types::slice::SLICE;
use crate::types::tuple::TUPLE;

/// The longest tuple that is built or unpacked in line.
pub const MAX_ITEMS: usize = 16;

impl Translator<'_> {
    /// Where the items of a list, a tuple, an ASCII string or a bytearray start, and how many they are.
    pub(super) fn contents(&mut self, object: Reg, kind: Kinds) -> (Reg, Reg) {
        let inline = match kind {
            Kinds::TUPLE => layout::TUPLE_ITEMS,
            Kinds::STR => self.measured.str_bytes,
            _ => {
                let vector = if kind == Kinds::LIST { self.measured.list } else { self.measured.bytearray };
                return [vector.items, vector.len]
                    .map(|part| self.read_word(Key::at(object, part, Realm::ListExtent)))
                    .into();
            }
        };
        let len = self.field(object, layout::LEN);
        if kind == Kinds::STR {
            self.check_once(Key::fixed(object, Part::IsAscii), |this| {
                let (code_points, bytes) = (this.e.load(object, this.measured.str_positions), this.e.tag(len));
                let is_ascii = this.e.ins().icmp(IntCC::Equal, code_points, bytes);
                this.guard(is_ascii);
            });
        }
        (self.e.plus(object, inline as i64), len)
    }

    /// The address of `container[index]`, which is guarded to exist.
    fn locate(&mut self, container: &mut Item, kind: Kinds, index: &mut Item) -> Reg {
        let (object, word) = (self.word_of(container, kind), self.word_of(index, Kinds::INT));
        self.recall_word(Key { base: object, part: Part::Item(word), realm: Realm::ListExtent }, |this| {
            let ((items, len), mut position) = (this.contents(object, kind), this.e.untag(word));
            let may_wrap = this.site().has_negative && index.bounds.low < 0;
            if may_wrap {
                let sign = this.e.ins().sshr_imm_u(position, 63);
                let wrap = this.e.ins().band(sign, len);
                position = this.e.ins().iadd(position, wrap);
            }
            let exists = this.e.ins().icmp(IntCC::UnsignedLessThan, position, len);
            this.guard(exists);
            this.learn(index, Kinds::INT, if may_wrap { Bounds::ANY } else { Bounds::LENGTH });
            this.item_address(items, position, kind)
        })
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
                Item::int(self.e.tag(byte), Bounds::up_to(u8::MAX.into()))
            }
            Kinds::STR => {
                let code = self.e.load_byte(address, 0);
                self.character(code)
            }
            _ => self.read(Key::at(address, 0, Realm::ListItem)).present(),
        }
    }

    /// Whether [`Translator::contents`] will do for what the op has seen.
    pub(super) fn is_indexed_in_line(&self, seen: Kinds) -> bool {
        matches!(seen, Kinds::LIST | Kinds::TUPLE | Kinds::BYTEARRAY)
            || seen == Kinds::STR && !self.site().has_wide_text
    }

    pub(super) fn get_item(&mut self, to: Dst) -> Option<Flow> {
        let [kind, index, _] = self.site().operands;
        let is_inline = index == Kinds::INT && self.is_indexed_in_line(kind);
        if !is_inline && self.has_been_plain() {
            let mut operands = self.sources::<2>();
            let item = self.ask_plainly(helper!(plain::get_item), &mut operands);
            return self.produce(Item::fragile(item), to, &operands);
        } else if !is_inline && !matches!(to, Dst::Stack | Dst::Local(_)) {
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
                let place = self.place_in(Key::at(address, 0, Realm::ListItem), value);
                self.commit();
                self.put(place, *value);
            }
            [Kinds::INT, Kinds::BYTEARRAY, Kinds::INT] => {
                let word = self.word_of(value, Kinds::INT);
                let (byte, address) = (self.e.untag(word), self.locate(container, Kinds::BYTEARRAY, index));
                let is_byte = self.e.compare(IntCC::UnsignedLessThan, byte, 256);
                self.guard(is_byte);
                self.commit();
                self.note_effect();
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
            self.push(Item::int(second, Bounds::ANY));
            return self.push(Item::int(first, Bounds::ANY));
        }
        let kind = Some(self.site().operands[0])
            .filter(|kind| matches!(*kind, Kinds::LIST | Kinds::TUPLE) && count <= MAX_ITEMS)?;
        let [mut sequence] = self.sources();
        let object = self.word_of(&mut sequence, kind);
        let (items, len) = self.contents(object, kind);
        self.guard_is(len, count as u64);
        self.commit();
        let words = Vec::from_iter((0..count).rev().map(|index| self.e.load(items, index * layout::WORD)));
        if sequence.hold == Hold::Owned {
            self.take_apart(object, kind, &words);
            self.state.stack.extend(words.into_iter().map(|word| Item::owned(Form::Word(word), Kinds::VALUE)));
        } else {
            self.state.stack.extend(words.into_iter().map(Item::fragile));
            self.release(sequence);
        }
        Some(Flow::Continues)
    }

    /// Trade a reference to a tuple or a list for one to each of its items. Most often they can simply be taken.
    fn take_apart(&mut self, sequence: Reg, kind: Kinds, items: &[Reg]) {
        self.needs_frame();
        let (was_last, list_len) = (self.e.let_go(sequence), self.measured.list.len);
        let free_emptied = |e: &mut Emitter| {
            if kind == Kinds::TUPLE {
                return e.recycle(sequence);
            }
            e.store_bits(0, sequence, list_len);
            e.call(helper!(runtime::free), &[sequence], &[]);
        };
        self.e.either(was_last, free_emptied, |e| items.iter().for_each(|&item| e.retain(item, Kinds::VALUE)));
    }

    /// A tuple that takes over these words.
    pub(super) fn tuple_of(&mut self, words: &[Reg]) -> Reg {
        let items = words.iter().enumerate().map(|(index, &word)| (layout::TUPLE_ITEMS + index * layout::WORD, word));
        let fields = Vec::from_iter([(layout::LEN, self.e.int(words.len()))].into_iter().chain(items));
        self.note_effect();
        self.e.build(&TUPLE, &fields)
    }

    pub(super) fn build_tuple(&mut self, len: usize) -> Option<Flow> {
        let mut items = (1..=MAX_ITEMS).contains(&len).then(|| self.pop_many(len))?;
        for item in &mut items {
            *item = item.present();
            self.prepare_to_keep(item);
        }
        let words = Vec::from_iter(items.iter_mut().map(|item| self.owned_word(item)));
        let tuple = self.tuple_of(&words);
        self.push(Item::owned(Form::Word(tuple), Kinds::TUPLE))
    }

    pub(super) fn build_slice(&mut self) -> Option<Flow> {
        let mut parts = self.pop_many(3);
        for (part, seen) in
            parts.iter_mut().zip(self.site().operands).filter(|(_, seen)| seen.within(Kinds::INT | Kinds::NONE))
        {
            self.expect(part, if seen == Kinds::INT { seen } else { Kinds::IMMEDIATE });
        }
        let parts = parts.into_iter().zip([layout::SLICE_START, layout::SLICE_STOP, layout::SLICE_STEP]);
        let is_plain = parts.clone().all(|(part, _)| !part.kinds.may_be_counted());
        let fields = Vec::from_iter(parts.map(|(mut part, offset)| (offset, self.owned_word(&mut part))));
        self.note_effect();
        let slice = self.e.build(&SLICE, &fields);
        self.push(Item::owned(Form::Word(slice), if is_plain { Kinds::PLAIN_SLICE } else { Kinds::OTHER }))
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
        self.disturb(Write(Key::at(list, vector.capacity, Realm::ListExtent), Kinds::ANYTHING));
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
