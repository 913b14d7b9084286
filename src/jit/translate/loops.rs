//! `for` loops, and the way into and out of a generator.

use super::common::*;
use super::emit::helper;
use super::variables::Place;
use crate::jit::flow;
use crate::vm::dispatch::Instruction;
use crate::vm::fast::loops::{AFTER_DELEGATE, after_generator};
use crate::vm::generator::{FRAME_OFFSET, State};

impl Translator<'_> {
    pub(super) fn get_iter(&mut self) -> Option<Flow> {
        let mut operands = self.sources::<1>();
        let iterator = if operands[0].kinds == Kinds::RANGE_ITERATOR {
            operands[0]
        } else {
            self.ask(helper!(runtime::get_iter), &mut operands, None)
        };
        self.push(iterator)
    }

    pub(super) fn for_iter(&mut self, to: Dst, body: u32) -> Option<Flow> {
        match self.site().operands[0] {
            Kinds::RANGE_ITERATOR => self.over_range(to, body),
            Kinds::LIST_ITERATOR => self.over_sequence(Kinds::LIST_ITERATOR, Kinds::LIST, to, body),
            Kinds::TUPLE_ITERATOR => self.over_sequence(Kinds::TUPLE_ITERATOR, Kinds::TUPLE, to, body),
            Kinds::STR_ITERATOR => self.over_sequence(Kinds::STR_ITERATOR, Kinds::STR, to, body),
            Kinds::GENERATOR => return self.over_generator(to, body),
            seen if seen.may_be(Kinds::GENERATOR) => return None,
            _ if flow::past_pair(self.routine.compiled(), *self.instruction().op()).is_some() => {
                return self.over_pairs(body);
            }
            _ => self.over_anything(to, body)?,
        }
        self.commit();
        self.discard_top()
    }

    /// The iterator, which stays on the stack.
    fn iterator(&mut self, kind: Kinds) -> Reg {
        let mut iterator = self.peek(1);
        let object = self.word_of(&mut iterator, kind);
        self.state.stack.last_mut().into_iter().for_each(|top| top.kinds = kind);
        object
    }

    fn take_turn(&mut self, place: Place, item: Item, body: u32) {
        self.put(place, item);
        self.go_to(body);
    }

    fn over_range(&mut self, to: Dst, body: u32) {
        let range = self.iterator(Kinds::RANGE_ITERATOR);
        let remaining = self.e.load(range, layout::RANGE_REMAINING);
        self.side_path(remaining, |this| {
            let (number, step) = (this.e.load(range, layout::RANGE_NEXT), this.e.load(range, layout::RANGE_STEP));
            let (doubled, overflowed) = this.e.ins().sadd_overflow(number, number);
            this.guard_against(overflowed);
            let place = this.place_for(to, 0, None);
            this.commit();
            let (next, fewer, word) =
                (this.e.ins().iadd(number, step), this.e.plus(remaining, -1), this.e.plus(doubled, 1));
            this.e.store(next, range, layout::RANGE_NEXT);
            this.e.store(fewer, range, layout::RANGE_REMAINING);
            this.take_turn(place, Item::int(word), body);
        });
    }

    fn over_sequence(&mut self, iterator_kind: Kinds, kind: Kinds, to: Dst, body: u32) {
        let iterator = self.iterator(iterator_kind);
        let (sequence, index) =
            (self.e.load(iterator, layout::ITERATED), self.e.load(iterator, layout::ITERATOR_INDEX));
        // An iterator that has ended has let go of its sequence.
        let has_ended = self.e.masked(sequence, 0b111);
        self.guard_against(has_ended);
        let (items, len) = self.contents(sequence, kind);
        let has_more = self.e.ins().icmp(IntCC::UnsignedLessThan, index, len);
        self.side_path(has_more, |this| {
            let place = this.place_for(to, 0, None);
            this.commit();
            this.e.add_to(iterator, layout::ITERATOR_INDEX, 1);
            let address = this.item_address(items, index, kind);
            let item = this.item_at(address, kind);
            this.take_turn(place, item, body);
        });
        self.commit();
        let address = self.e.plus(iterator, layout::ITERATED as i64);
        self.put(Place::At(address), Item::constant(&Value::NONE));
    }

    fn over_anything(&mut self, to: Dst, body: u32) -> Option<()> {
        let place = matches!(to, Dst::Stack | Dst::Local(_)).then(|| self.place_for(to, 0, None))?;
        self.commit();
        self.flush();
        let mut iterator = self.peek(1);
        let iterator = self.word(&mut iterator);
        let mut item = self.call_helper(helper!(runtime::next_item), &[iterator], &[]);
        let word = self.word(&mut item);
        let has_more = self.e.compare(IntCC::NotEqual, word, Value::MISSING.bits() as i64);
        self.side_path(has_more, |this| this.take_turn(place, item, body));
        Some(())
    }

    /// `for a, b in`, over an iterator that has the two in hand. Its end is left to the general handler.
    fn over_pairs(&mut self, body: u32) -> Option<Flow> {
        self.flush();
        let (mut iterator, slots) = (self.peek(1), self.stack_address(self.state.stack.len()));
        let iterator = self.word(&mut iterator);
        let has_pair = self.e.call(helper!(runtime::next_pair), &[iterator, slots], &[I64])[0];
        self.side_path(has_pair, |this| {
            this.state.stack.extend([Item::SPILLED; 2]);
            this.go_to(body + 1);
        });
        Some(self.general())
    }

    /// Send `None` to the generator on top of the stack, and say where it has gone on.
    fn resume(&mut self, after: &[Instruction; 2]) -> [Reg; 2] {
        let generator = self.iterator(Kinds::GENERATOR);
        let state = self.e.load_byte(generator, layout::GENERATOR_STATE);
        let is_resumable = self.e.compare(IntCC::UnsignedLessThanOrEqual, state, State::Suspended as i64);
        self.guard(is_resumable);
        let continue_at = self.e.load(generator, layout::GENERATOR_CONTINUE_AT);
        let code = self.e.load(continue_at, layout::COMPILED);
        self.guard(code);
        self.guard_headroom();
        self.commit();
        self.flush();

        let (frame, running) = (self.e.plus(generator, FRAME_OFFSET as i64), self.e.int(State::Running as usize));
        self.e.store_byte(running, generator, layout::GENERATOR_STATE);
        let sp = self.e.load(frame, layout::FRAME_SP);
        self.e.store_bits(Value::NONE.bits(), sp, 0);
        self.activate(frame, after.as_ptr());
        let next = self.e.call_at(code, &[frame], &[I64; 2]);
        self.state.forget_values();
        self.needs_poll = true;
        [next[0], next[1]]
    }

    /// Emit `path`, which ends, for when the generator has yielded; and otherwise give what it has returned.
    fn on_yield(&mut self, next: [Reg; 2], after: &[Instruction; 2], path: impl FnOnce(&mut Self, Item)) -> Item {
        let on_yield = [self.e.address(after.as_ptr()), self.stack_address(self.state.stack.len() + 1)];
        let has_yielded = self.e.both_equal(next, on_yield);
        self.side_path(has_yielded, |this| {
            this.state.stack.push(Item::SPILLED);
            let item = this.pop();
            path(this, Item::owned(item.form, Kinds::VALUE));
        });
        self.await_result(next, &after[1], |_, _| None)
    }

    fn over_generator(&mut self, to: Dst, body: u32) -> Option<Flow> {
        let place = matches!(to, Dst::Stack | Dst::Local(_)).then(|| self.place_for(to, 0, None))?;
        let after = after_generator(self.instruction());
        let next = self.resume(after);
        let result = self.on_yield(next, after, |this, item| this.take_turn(place, item, body));
        self.release(result);
        self.discard_top()
    }

    pub(super) fn yield_from(&mut self) -> Option<Flow> {
        let mut sent = (self.site().operands[..2] == [Kinds::GENERATOR, Kinds::NONE]).then(|| self.pop())?;
        let sent = self.boxed_word(&mut sent);
        let is_none = self.e.equals(sent, Value::NONE.bits());
        self.guard(is_none);
        let next = self.resume(&AFTER_DELEGATE);
        let result = self.on_yield(next, &AFTER_DELEGATE, |this, item| {
            let extras = this.e.load(this.frame, layout::FRAME_EXTRAS);
            this.side_path(extras, |this| _ = this.e.ins().return_(&next));
            this.suspend(item, this.op);
        });
        self.discard_top();
        self.push(result)
    }

    pub(super) fn yield_value(&mut self) -> Option<Flow> {
        let [mut item] = self.sources();
        self.expect(&mut item, Kinds::VALUE);
        self.guard_plain_frame();
        self.commit();
        self.suspend(item, self.op + 1);
        Some(Flow::Ends)
    }

    fn suspend(&mut self, mut item: Item, continue_at: u32) {
        let word = self.owned_word(&mut item);
        self.flush();
        self.record_position();
        let (generator, suspended) =
            (self.e.plus(self.frame, -(FRAME_OFFSET as i64)), self.e.int(State::Suspended as usize));
        let (continue_at, sp) =
            (self.e.address(self.routine.instruction(continue_at)), self.stack_address(self.state.stack.len()));
        self.e.store_byte(suspended, generator, layout::GENERATOR_STATE);
        self.e.store(continue_at, generator, layout::GENERATOR_CONTINUE_AT);
        self.e.store(sp, self.frame, layout::FRAME_SP);
        let next = self.deactivate(word);
        self.e.store_bits(0, self.frame, layout::FRAME_BACK);
        self.e.ins().return_(&next);
    }
}
