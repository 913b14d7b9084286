//! Making a generator, and the ways into and out of one.

use super::common::*;
use super::emit::helper;
use crate::object::Mark;
use crate::vm::dispatch::Instruction;
use crate::vm::fast::loops::{AFTER_DELEGATE, after_generator};
use crate::vm::generator::{FRAME_OFFSET, State};
use crate::vm::routine::Routine;

impl Translator<'_> {
    /// A generator of the function `values[0]`, whose frame takes over the other values.
    pub(super) fn new_generator(&mut self, routine: &Routine, values: &mut [Item]) -> Item {
        let function = self.guard_routine(&mut values[0], routine);
        values[1..].iter_mut().for_each(|value| self.prepare_to_keep(value));
        let generator = self.e.call(helper!(runtime::generator), &[function], &[I64])[0];
        self.guard(generator);
        self.commit();
        self.note_effect();
        for (index, value) in values[1..].iter_mut().enumerate() {
            let word = self.owned_word(value);
            self.e.store(word, generator, FRAME_OFFSET + Self::local_offset(index));
        }
        Item::owned(Form::Word(generator), Kinds::GENERATOR)
    }

    /// The generator that holds the frame.
    fn own_generator(&mut self) -> Reg {
        self.e.plus(self.frame, -(FRAME_OFFSET as i64))
    }

    fn set_state(&mut self, generator: Reg, state: State) {
        let state = self.e.int(state as usize);
        self.e.store_byte(state, generator, layout::GENERATOR_STATE);
    }

    /// Mark the running generator as finished, and give where its caller, which would `resume` at a yield, goes on.
    pub(super) fn finish_generator(&mut self, resume: Reg) -> Reg {
        let generator = self.own_generator();
        self.set_state(generator, State::Finished);
        let header = self.e.load(generator, 0);
        let marked = self.e.ins().bor_imm_u(header, Mark::Finalized as i64);
        self.e.store(marked, generator, 0);
        self.e.plus(resume, size_of::<Instruction>() as i64)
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

        let frame = self.e.plus(generator, FRAME_OFFSET as i64);
        self.set_state(generator, State::Running);
        let sp = self.e.load(frame, layout::FRAME_SP);
        self.e.store_bits(Value::NONE.bits(), sp, 0);
        self.activate(frame, after.as_ptr());
        let next = self.e.call_at(code, &[frame], &[I64; 2]);
        self.state.forget_values();
        self.state.needs_poll = true;
        [next[0], next[1]]
    }

    /// Emit `path`, which ends, for when the generator has yielded; and otherwise give what it has returned.
    fn on_yield(&mut self, next: [Reg; 2], after: &[Instruction; 2], path: impl FnOnce(&mut Self, Item)) -> Item {
        let on_yield = [self.e.address(after.as_ptr()), self.stack_address(self.state.stack.len() + 1)];
        let has_yielded = self.e.both_equal(next, on_yield);
        self.main_path(has_yielded, |this| {
            this.state.stack.push(Item::SPILLED);
            let item = this.pop();
            path(this, Item::owned(item.form, Kinds::VALUE));
        });
        self.await_result(next, &after[1], |_, _| None)
    }

    pub(super) fn over_generator(&mut self, to: Dst, body: u32) -> Option<Flow> {
        let place = matches!(to, Dst::Stack | Dst::Local(_)).then(|| self.place_for(to, 0, None))?;
        let after = after_generator(self.instruction());
        let next = self.resume(after);
        let result = self.on_yield(next, after, |this, item| this.take_turn(place, item, body));
        self.release(result);
        self.discard_top()
    }

    pub(super) fn yield_from(&mut self) -> Option<Flow> {
        let mut sent = (self.site().operands[..2] == [Kinds::GENERATOR, Kinds::NONE]).then(|| self.pop())?;
        self.expect(&mut sent, Kinds::NONE);
        let next = self.resume(&AFTER_DELEGATE);
        let result = self.on_yield(next, &AFTER_DELEGATE, |this, item| {
            let extras = this.e.load(this.frame, layout::FRAME_EXTRAS);
            this.side_path(extras, |this| this.e.give_up(next));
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
        if !self.site().has_taker {
            self.suspend(item, self.op + 1);
            return Some(Flow::Ends);
        }
        let (word, generator) = (self.word(&mut item), self.own_generator());
        let taker = self.e.load(generator, layout::GENERATOR_TAKER);
        let has_none = self.e.equals(taker, 0);
        let is_taken = self.e.or_else(has_none, taker, false, |e| {
            let [take, closure] = [layout::TAKE, layout::TAKER_CLOSURE].map(|part| e.load(taker, part));
            e.call_at(take, &[closure, word], &[I64])[0]
        });
        let is_left = self.e.equals(is_taken, 0);
        self.side_path(is_left, |this| this.suspend(item, this.op + 1));
        self.release(item);
        self.state.needs_poll |= item.kinds.may_be_counted();
        self.push(Item::constant(&Value::NONE))
    }

    fn suspend(&mut self, mut item: Item, continue_at: u32) {
        let word = self.owned_word(&mut item);
        self.flush();
        self.record_position();
        let generator = self.own_generator();
        let (continue_at, sp) =
            (self.e.address(self.routine.instruction(continue_at)), self.stack_address(self.state.stack.len()));
        self.set_state(generator, State::Suspended);
        self.e.store(continue_at, generator, layout::GENERATOR_CONTINUE_AT);
        self.e.store(sp, self.frame, layout::FRAME_SP);
        let next = self.deactivate(word);
        self.e.store_bits(0, self.frame, layout::FRAME_BACK);
        self.e.ins().return_(&next);
    }
}
