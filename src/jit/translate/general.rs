//! Handing an op, or the heart of one, to the routines that the interpreter uses.

use cranelift_codegen::ir::Block;

use super::common::*;
use super::emit::helper;
use crate::jit::{Cause, flow};

impl Translator<'_> {
    /// Forget what was known of the locals that `op` writes, and every local's value.
    pub(super) fn forget(&mut self, op: Op) {
        flow::written(op).for_each(|local| self.disturb(Write(self.local_key(local.0 as usize), Kinds::ANYTHING)));
        self.state.forget_values();
    }

    /// Have the interpreter's general handler do the op.
    pub(super) fn general(&mut self) -> Flow {
        self.call_general(true)
    }

    /// The same where the op is not expected to jump. If it does, the interpreter goes on from there.
    pub(super) fn general_without_jumps(&mut self) -> Flow {
        self.call_general(false)
    }

    fn call_general(&mut self, follows_jumps: bool) -> Flow {
        let op = *self.instruction().op();
        self.commit();
        self.flush();
        let depth = self.state.stack.len();
        let arguments = [self.e.address(self.instruction()), self.stack_address(depth), self.frame];
        let next = self.e.call(crate::vm::ops::work_for(&op) as usize, &arguments, &[I64; 2]);
        self.state.stack.truncate(depth - op.stack_effect(false).0 as usize);
        self.forget(op);
        self.state.needs_poll = false;
        self.go_on_after_general(op, depth, [next[0], next[1]], follows_jumps)
    }

    /// Follow `next` to whichever successor of the op it names. `depth` is the stack's before the op.
    fn go_on_after_general(&mut self, mut op: Op, depth: usize, next: [Reg; 2], follows_jumps: bool) -> Flow {
        let depth_if = |op: Op, jumps| depth.saturating_add_signed(op.depth_change(jumps) as isize);
        let jump = op.target().map(|target| target.0).map(|target| (target, depth_if(op, true)));
        let past_pair = flow::past_pair(self.routine.compiled(), op).map(|target| (target, depth_if(op, true) + 1));
        let onward = op.falls_through().then(|| (self.op + 1, depth_if(op, false)));
        if onward.is_none() && jump.is_none() {
            self.e.give_up(next);
            return Flow::Ends;
        }
        let targets: Vec<_> =
            [past_pair, jump].into_iter().filter(|_| follows_jumps).chain([onward]).flatten().collect();
        let blocks = self.arrive(next, &targets);
        for (index, (&(target, depth), block)) in targets.iter().zip(blocks).enumerate() {
            self.e.switch_to_block(block);
            let saved = (self.state.clone(), self.op);
            self.state.stack.resize(depth, Item::SPILLED);
            if onward.is_some() && index + 1 == targets.len() {
                return Flow::Continues;
            }
            self.go_to(target);
            (self.state, self.op) = saved;
        }
        Flow::Ends
    }

    /// Blocks for `next` being each of the `targets` (an op and a stack depth) in this frame. If it
    /// is none of them, even once `runtime::finish` has had its turn, the region returns it.
    fn arrive(&mut self, mut next: [Reg; 2], targets: &[(u32, usize)]) -> Vec<Block> {
        let blocks: Vec<Block> = targets.iter().map(|_| self.e.create_block()).collect();
        for is_retry in [false, true] {
            if is_retry {
                self.e.continue_cold();
                let usual = self.e.address(self.routine.instruction_at(self.op + 1));
                let finished = self.e.call(helper!(runtime::finish), &[next[0], next[1], self.frame, usual], &[I64; 2]);
                next = [finished[0], finished[1]];
            }
            for (&(op, depth), &block) in targets.iter().zip(&blocks) {
                let expected = [self.e.address(self.routine.instruction(op)), self.stack_address(depth)];
                let is_there = self.e.both_equal(next, expected);
                self.e.when(is_there, block);
            }
        }
        self.e.give_up(next);
        blocks
    }

    /// Call a helper with `operands`, which have been taken from the stack, and then be done with them.
    /// The helper may run any Python code.
    pub(super) fn ask(&mut self, helper: usize, operands: &mut [Item], extra: Option<usize>) -> Item {
        operands.iter_mut().for_each(|operand| self.expect(operand, Kinds::VALUE));
        self.commit();
        let mut arguments: Vec<Reg> = operands.iter_mut().map(|operand| self.steady_word(operand)).collect();
        arguments.extend(extra.map(|extra| self.e.int(extra)));
        self.call_helper(helper, &arguments, operands)
    }

    /// Whether the op's lookups in tables have all been plain.
    pub(super) fn has_been_plain(&self) -> bool {
        !self.site().has_declined && !self.site().is_distrusted
    }

    /// The answer of a helper from `plain`, guarded to be one.
    pub(super) fn ask_plainly(&mut self, helper: usize, operands: &mut [Item]) -> Reg {
        let arguments = Vec::from_iter(operands.iter_mut().map(|operand| self.boxed_word(operand)));
        let answer = self.e.call(helper, &arguments, &[I64])[0];
        self.guard(answer);
        answer
    }

    /// Push the new object that a helper of no arguments makes.
    pub(super) fn make(&mut self, helper: usize, kind: Kinds) -> Option<Flow> {
        self.note_effect();
        let object = self.e.call(helper, &[], &[I64])[0];
        self.push(Item::owned(Form::Word(object), kind))
    }

    pub(super) fn call_helper(&mut self, helper: usize, arguments: &[Reg], operands: &[Item]) -> Item {
        if self.is_inlining() {
            self.needs_frame();
            return Item::constant(&Value::NONE);
        }
        self.settle();
        self.record_position();
        let result = self.e.call(helper, arguments, &[I64])[0];
        self.state.forget_values();
        operands.iter().for_each(|&operand| self.release(operand));
        let raise = self.exit(self.op, Cause::Raise);
        self.e.unless(result, raise);
        self.state.needs_poll = true;
        Item::owned(Form::Word(result), Kinds::VALUE)
    }

    /// Let tracebacks and callees see which op is running.
    pub(super) fn record_position(&mut self) {
        let ip = self.e.address(self.instruction());
        self.e.store(ip, self.frame, layout::FRAME_IP);
    }
}
