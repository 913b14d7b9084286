//! `for` loops.

use super::common::*;
use super::emit::helper;
use super::variables::Place;
use crate::jit::flow;
use crate::jit::profile::{BuiltinType, Callee, MAX_COUNTER};
use crate::object::StaticType;
use crate::types::iterator::{LIST_ITERATOR, TUPLE_ITERATOR};

/// An iterator's place in a list, a tuple or an ASCII string.
struct Cursor {
    iterator: Reg,
    sequence: Item,
    kind: Kinds,
    items: Reg,
    index: Reg,
    has_more: Reg,
}

impl Translator<'_> {
    pub(super) fn get_iter(&mut self) -> Option<Flow> {
        let mut operands = self.sources::<1>();
        let iterator = match self.site().operands[0] {
            _ if operands[0].kinds == Kinds::RANGE_ITERATOR => operands[0],
            Kinds::GENERATOR => {
                self.expect(&mut operands[0], Kinds::GENERATOR);
                operands[0]
            }
            Kinds::LIST => self.sequence_iterator(operands[0], Kinds::LIST, &LIST_ITERATOR, Kinds::LIST_ITERATOR),
            Kinds::TUPLE => self.sequence_iterator(operands[0], Kinds::TUPLE, &TUPLE_ITERATOR, Kinds::TUPLE_ITERATOR),
            _ => self.ask(helper!(runtime::get_iter), &mut operands, None),
        };
        self.push(iterator)
    }

    fn sequence_iterator(&mut self, mut sequence: Item, kind: Kinds, ty: &StaticType, result: Kinds) -> Item {
        self.expect(&mut sequence, kind);
        self.commit();
        let fields = [(layout::ITERATED, self.owned_word(&mut sequence)), (layout::ITERATOR_INDEX, self.e.int(0))];
        Item::owned(Form::Word(self.e.build(ty, &fields)), result)
    }

    pub(super) fn for_iter(&mut self, to: Dst, body: u32) -> Option<Flow> {
        let (seen, takes_pairs) =
            (self.site().operands[0], flow::past_pair(self.routine.compiled(), *self.instruction().op()).is_some());
        match seen {
            Kinds::RANGE_ITERATOR => self.over_range(to, body),
            Kinds::GENERATOR => return self.over_generator(to, body),
            _ if self.iterated_kind(seen).is_some() => self.over_sequence(seen, to, body),
            _ if seen.may_be(Kinds::GENERATOR) => return None,
            _ if takes_pairs => return self.over_sequence_pairs(body).or_else(|| self.over_pairs(body)),
            _ => return self.over_anything(to, body),
        }
        self.commit();
        let iterator = self.pop();
        self.release_empty(iterator);
        Some(Flow::Continues)
    }

    /// The iterator, which stays on the stack.
    pub(super) fn iterator(&mut self, kind: Kinds) -> Reg {
        let mut iterator = self.peek(1);
        self.word_of(&mut iterator, kind)
    }

    pub(super) fn take_turn(&mut self, place: Place, item: Item, body: u32) {
        self.put(place, item);
        self.go_to(body);
    }

    /// The int that a loop has counted to, guarded to be as small as it has been.
    fn counter(&mut self, number: Reg) -> Item {
        let bounds = if self.site().has_overflowed { Bounds::ANY } else { Bounds::up_to(MAX_COUNTER) };
        let from_low = self.e.plus(number, -bounds.low);
        let is_within = self.e.compare(IntCC::UnsignedLessThanOrEqual, from_low, bounds.high - bounds.low);
        self.guard(is_within);
        Item::int(self.e.tag(number), bounds)
    }

    fn over_range(&mut self, to: Dst, body: u32) {
        let range = self.iterator(Kinds::RANGE_ITERATOR);
        let [next, remaining] =
            [layout::RANGE_NEXT, layout::RANGE_REMAINING].map(|part| Key::at(range, part, Realm::Iterator));
        let count = self.read_word(remaining);
        self.main_path(count, |this| {
            let (number, mut step) = (this.read_word(next), this.field(range, layout::RANGE_STEP));
            if let Some(usual) = this.site().last_int.get().filter(|step| step.abs() == 1) {
                this.guard_is(step, usual as u64);
                step = this.e.bits(usual as u64);
            }
            let item = this.counter(number);
            let place = this.place_for(to, 0, None);
            this.commit();
            let (following, fewer) = (this.e.ins().iadd(number, step), this.e.plus(count, -1));
            this.write_word(next, following);
            this.write_word(remaining, fewer);
            this.take_turn(place, item, body);
        });
    }

    /// What such an iterator steps through, if a cursor can follow it.
    fn iterated_kind(&self, iterator: Kinds) -> Option<Kinds> {
        match iterator {
            Kinds::LIST_ITERATOR => Some(Kinds::LIST),
            Kinds::TUPLE_ITERATOR => Some(Kinds::TUPLE),
            Kinds::STR_ITERATOR if !self.site().has_wide_text => Some(Kinds::STR),
            _ => None,
        }
    }

    fn cursor(&mut self, mut iterator: Item, seen: Kinds) -> Cursor {
        let (iterator, kind) = (self.word_of(&mut iterator, seen), self.iterated_kind(seen).unwrap_or_default());
        let mut sequence = self.read(Key::at(iterator, layout::ITERATED, Realm::Iterator));
        let index = self.read_word(Key::at(iterator, layout::ITERATOR_INDEX, Realm::Iterator));
        // An iterator that has ended has let go of its sequence.
        let object = self.word_of(&mut sequence, Kinds::OBJECT);
        let (items, len) = self.contents(object, kind);
        let has_more = self.e.ins().icmp(IntCC::UnsignedLessThan, index, len);
        Cursor { iterator, sequence, kind, items, index, has_more }
    }

    fn advance(&mut self, &Cursor { iterator, kind, items, index, .. }: &Cursor) -> Item {
        let (following, address) = (self.e.plus(index, 1), self.item_address(items, index, kind));
        self.write_word(Key::at(iterator, layout::ITERATOR_INDEX, Realm::Iterator), following);
        self.item_at(address, kind)
    }

    fn over_sequence(&mut self, seen: Kinds, to: Dst, body: u32) {
        let iterator = self.peek(1);
        let cursor = self.cursor(iterator, seen);
        self.main_path(cursor.has_more, |this| {
            let place = this.place_for(to, 0, None);
            this.commit();
            let item = this.advance(&cursor);
            this.take_turn(place, item, body);
        });
        self.commit();
        let key = Key::at(cursor.iterator, layout::ITERATED, Realm::Iterator);
        self.put(Place::At { address: key.address(), key, old: cursor.sequence }, Item::constant(&Value::NONE));
    }

    /// `for a, b in` an `enumerate` or a `zip` of sequences. Its end is left to the general handler.
    fn over_sequence_pairs(&mut self, body: u32) -> Option<Flow> {
        let (Callee::Type(ty), [_, first, second]) = (self.site().callee.get()?, self.site().operands) else {
            return None;
        };
        self.iterated_kind(first)?;
        match ty.name() {
            "enumerate" if !self.site().has_overflowed => self.over_enumerated(ty, first, body),
            "zip" if self.iterated_kind(second).is_some() => self.over_zipped(ty, [first, second], body),
            _ => return None,
        }
        Some(self.general_without_jumps())
    }

    fn over_enumerated(&mut self, ty: BuiltinType, seen: Kinds, body: u32) {
        let mut top = self.peek(1);
        let enumerate = self.object_of(&mut top, ty.address);
        let source = self.read(Key::at(enumerate, layout::ENUMERATED, Realm::Fixed));
        let (cursor, key) = (self.cursor(source, seen), Key::at(enumerate, layout::ENUMERATE_COUNT, Realm::Iterator));
        self.main_path(cursor.has_more, |this| {
            let mut count = this.read(key);
            let word = this.word_of(&mut count, Kinds::INT);
            let number = this.e.untag(word);
            let count = this.counter(number);
            this.commit();
            let following = this.e.plus(word, 2);
            this.e.store(following, enumerate, layout::ENUMERATE_COUNT);
            this.write(Write(key, Kinds::INT), Item::int(following, Bounds::ANY));
            let item = this.advance(&cursor);
            this.state.stack.extend([item, count]);
            this.go_to(body + 1);
        });
    }

    fn over_zipped(&mut self, ty: BuiltinType, seen: [Kinds; 2], body: u32) {
        let mut top = self.peek(1);
        let zip = self.object_of(&mut top, ty.address);
        let sources = self.field(zip, layout::ZIPPED);
        let count = self.field(sources, layout::LEN);
        self.guard_is(count, 2);
        let [first, second] = [0, 1].map(|index| {
            let source = self.read(Key::at(sources, layout::TUPLE_ITEMS + index * layout::WORD, Realm::Fixed));
            self.cursor(source, seen[index])
        });
        self.check_once(Key::fixed(zip, Part::Exceeds(1)), |this| {
            let are_two = this.e.ins().icmp(IntCC::NotEqual, first.iterator, second.iterator);
            this.guard(are_two);
        });
        self.commit();
        let have_more = self.e.ins().band(first.has_more, second.has_more);
        self.main_path(have_more, |this| {
            let pair = [this.advance(&second), this.advance(&first)];
            this.state.stack.extend(pair);
            this.go_to(body + 1);
        });
    }

    fn over_anything(&mut self, to: Dst, body: u32) -> Option<Flow> {
        let place = matches!(to, Dst::Stack | Dst::Local(_)).then(|| self.place_for(to, 0, None))?;
        self.commit();
        self.flush();
        let mut iterator = self.peek(1);
        let iterator = self.word(&mut iterator);
        let is_text = self.site().operands[0] == Kinds::STR_ITERATOR;
        let next = if is_text { helper!(runtime::next_character) } else { helper!(runtime::next_item) };
        let mut item = self.call_helper(next, &[iterator], &[]);
        let word = self.word(&mut item);
        let has_more = self.e.compare(IntCC::NotEqual, word, Value::MISSING.bits() as i64);
        self.main_path(has_more, |this| this.take_turn(place, item, body));
        self.discard_top()
    }

    /// `for a, b in`, over an iterator that has the two in hand. Its end is left to the general handler.
    fn over_pairs(&mut self, body: u32) -> Option<Flow> {
        self.flush();
        let (mut iterator, slots) = (self.peek(1), self.stack_address(self.state.stack.len()));
        let iterator = self.word(&mut iterator);
        let has_pair = self.e.call(helper!(runtime::next_pair), &[iterator, slots], &[I64])[0];
        self.main_path(has_pair, |this| {
            this.state.stack.extend([Item::SPILLED; 2]);
            this.go_to(body + 1);
        });
        Some(self.general())
    }
}
