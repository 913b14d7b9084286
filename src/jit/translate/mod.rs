//! From a region's ops to Cranelift's IR, in one pass.
//!
//! Locals are always written through to the frame, so leaving costs nothing for them; what is known
//! of their types saves the checks. The value stack is kept in registers (`stack`). Where paths meet,
//! the profile says what the locals are expected to hold, and each incoming path checks what it does
//! not know already, so no types need to be solved for.
//!
//! An op first *guards* its bets and then *commits*: nothing may change before the last guard, since
//! a lost bet runs the op again from the start, in the interpreter or in its general handler.

mod arguments;
mod attributes;
mod calls;
mod control;
mod emit;
mod general;
mod inlining;
mod items;
mod loops;
mod natives;
mod numbers;
mod stack;
mod variables;
mod wide;

use std::collections::BTreeMap;

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AbiParam, Block, BlockArg, InstBuilder};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;

use self::emit::Emitter;
use self::stack::{Item, State};
use super::backend::Region;
use super::kinds::Kinds;
use super::layout::Measured;
use super::profile::{Profile, Site};
use super::{Cause, SideExit};
use crate::compile::{CodeKind, Op};
use crate::vm::dispatch::Instruction;
use crate::vm::routine::RoutineData;

/// What every file of the translator needs.
mod common {
    pub use cranelift_codegen::ir::InstBuilder;
    pub use cranelift_codegen::ir::Value as Reg;
    pub use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
    pub use cranelift_codegen::ir::types::{F64, I64};

    pub(super) use super::stack::{Form, Hold, Item};
    pub(super) use super::{Flow, Translator};
    pub use crate::compile::{BinaryOp, Comparison, Dst, Op, Src};
    pub use crate::jit::kinds::Kinds;
    pub(super) use crate::jit::{layout, runtime};
    pub use crate::object::Value;
}

use common::Reg;

/// A region stops growing at this many ops; the rest are left to the interpreter and to other regions.
const MAX_OPS: usize = 1500;

/// Whether the next op can follow.
#[derive(PartialEq)]
enum Flow {
    Continues,
    Ends,
}

/// A block that is written after the hot code, from the state that leads to it.
enum Deferred {
    Exit(Cause),
    /// Run the general handler, and then go to the block where the op's fast path ends too.
    General(Block),
}

struct Translator<'a> {
    e: Emitter<'a>,
    measured: &'static Measured,
    routine: &'a RoutineData,
    profile: &'a Profile,
    frame: Reg,
    op: u32,
    state: State,
    /// The state at the start of the op, until it commits.
    before: Option<State>,
    /// Where a lost bet goes, and where its general handler comes back to.
    failure: Option<Block>,
    rejoin: Option<Block>,
    /// A finalizer may have been queued since attention was last checked for.
    needs_poll: bool,
    labels: BTreeMap<u32, Block>,
    pending: Vec<(u32, usize)>,
    deferred: Vec<(Block, u32, State, Deferred)>,
    #[expect(clippy::vec_box, reason = "compiled code points to them")]
    side_exits: Vec<Box<SideExit>>,
    ops_left: usize,
    attempt: inlining::Attempt,
}

pub fn region(
    mut builder: FunctionBuilder,
    target: TargetFrontendConfig,
    measured: &'static Measured,
    routine: &RoutineData,
    profile: &Profile,
    entry: &Instruction,
    depth: usize,
) -> Region {
    builder.func.signature.params.push(AbiParam::new(I64));
    builder.func.signature.returns.extend([AbiParam::new(I64); 2]);
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let (code, op) = (routine.compiled(), routine.op_index(entry).unwrap_or(0));
    let starts_generator = std::ptr::from_ref(entry) < routine.entry.get();
    let starts_call = op == 0 && routine.plain_arity.get() != u32::MAX && profile.site(0).locals.is_none();
    let mut translator = Translator {
        frame: builder.block_params(start)[0],
        e: Emitter::new(builder),
        measured,
        routine,
        profile,
        op,
        // A new generator has been sent `None`, which needs no release.
        state: State::unknown(code.locals.len(), depth - usize::from(starts_generator)),
        before: None,
        failure: None,
        rejoin: None,
        needs_poll: false,
        labels: BTreeMap::new(),
        pending: Vec::new(),
        deferred: Vec::new(),
        side_exits: Vec::new(),
        ops_left: MAX_OPS,
        attempt: Default::default(),
    };
    if starts_call || starts_generator {
        translator.start_frame(code.kind != CodeKind::Generator);
    }
    translator.translate_from(op, true);
    translator.drain();
    let Translator { e, side_exits, .. } = translator;
    e.finish(target);
    Region { address: 0, starts_call, side_exits }
}

/// Whether compiled code can go on to the next op after this one.
fn goes_on(op: Op) -> bool {
    op.falls_through() && !matches!(op, Op::Yield { .. })
}

impl<'a> Translator<'a> {
    fn site(&self) -> &'a Site {
        self.profile.site(self.op)
    }

    fn instruction(&self) -> &'a Instruction {
        self.routine.instruction(self.op)
    }

    /// Translate the blocks that have been asked for, until no more are.
    fn drain(&mut self) {
        loop {
            if let Some((op, depth)) = self.pending.pop() {
                self.start_label(op, depth);
                self.translate_from(op, false);
            } else if let Some((block, op, state, deferred)) = self.deferred.pop() {
                self.e.start_cold(block);
                (self.op, self.state, self.before) = (op, state, None);
                match deferred {
                    Deferred::Exit(cause) => self.leave(cause),
                    Deferred::General(rejoin) => self.fall_back(rejoin),
                }
            } else {
                return;
            }
        }
    }

    /// Translate straight on from `op`, up to a jump or a place where paths meet.
    fn translate_from(&mut self, first: u32, may_merge_at_first: bool) {
        for index in first.. {
            self.op = index;
            if self.site().locals.is_some() && (index != first || may_merge_at_first) {
                return self.merge_into(index, false);
            }
            if self.site().samples == 0 || self.ops_left == 0 {
                return self.leave(Cause::Arrival);
            }
            self.ops_left -= 1;
            if std::mem::take(&mut self.needs_poll) {
                self.poll();
            }
            (self.before, self.failure, self.rejoin) = (Some(self.state.clone()), None, None);
            let (locals_before, depth_before) = (self.state.locals.clone(), self.state.stack.len());
            let op = *self.instruction().op();
            let mut flow = self.translate(op).unwrap_or_else(|| self.general());
            if let Some(rejoin) = self.rejoin.take() {
                let depth = depth_before.saturating_add_signed(op.depth_change(false) as isize);
                if flow == Flow::Continues {
                    self.flush();
                    self.e.ins().jump(rejoin, &[]);
                }
                self.e.switch_to_block(rejoin);
                self.state = State { locals: locals_before, stack: vec![Item::SPILLED; depth], checked: Vec::new() };
                self.forget(op);
                self.op = index;
                flow = if goes_on(op) { Flow::Continues } else { self.e.unreachable() };
            }
            if flow == Flow::Ends {
                return;
            }
        }
    }

    /// The fast form of an op; `None`, with nothing emitted, if it has none for what it has been given.
    fn translate(&mut self, op: Op) -> Option<Flow> {
        use Op::*;
        match op {
            Load { .. } | LoadTwo { .. } | LoadThree { .. } => self.load(),
            Store { to, .. } => self.store(to),
            StoreTwo { first, second } => self.store_two(first, second),
            LoadCell { cell } => self.load_cell(cell),
            StoreCell { cell } => self.store_cell(cell),
            Pop => self.discard_top(),
            Copy { depth } => self.copy(depth as usize),
            Swap { depth } => self.swap(depth as usize),
            Unary { op, .. } => self.unary(op),
            Binary { op, to, .. } | InPlace { op, to, .. } => self.binary(op, to),
            Compare { .. } | Is { .. } | In { .. } => self.push_test(op),
            Jump { target } => self.jump(target.0),
            JumpIf { target, .. }
            | JumpIfCompare { target, .. }
            | JumpIfIs { target, .. }
            | JumpIfIn { target, .. } => self.jump_on_test(op, target.0),
            JumpIfOrPop { when, target } => self.jump_if_or_pop(when, target.0),
            GetIter { .. } => self.get_iter(),
            ForIter { to, body } => self.for_iter(to, body.0),
            GetItem { to, .. } => self.get_item(to),
            SetItem { .. } => self.set_item(),
            Unpack { len, .. } => self.unpack(len as usize),
            BuildTuple { len } => self.build_tuple(len as usize),
            ListAppend { depth, .. } => self.list_append(depth as usize),
            GetAttr { .. } => self.get_attr(),
            SetAttr { .. } => self.set_attr(),
            LoadMethod { .. } => self.load_method(),
            Call { count } => self.call(count as usize + 1),
            CallMethod { count } => self.call(count as usize + 2),
            CallKeywords { count, method, .. } => self.call(count as usize + 1 + usize::from(method)),
            Return { .. } => self.return_value(),
            Yield { .. } => self.yield_value(),
            YieldFrom => self.yield_from(),
            _ => None,
        }
    }

    /// Where to go if one of the op's bets is lost.
    fn failure(&mut self) -> Block {
        self.attempt.has_failed |= self.attempt.has_allocated;
        if let Some(block) = self.failure {
            return block;
        }
        let before = self.before.clone().expect("an op guards before it commits");
        let block = self.e.create_block();
        self.rejoin = self.rejoin.or_else(|| self.site().is_distrusted.then(|| self.e.create_block()));
        self.deferred.push((
            block,
            self.op,
            before,
            self.rejoin.map_or(Deferred::Exit(Cause::Guard), Deferred::General),
        ));
        *self.failure.insert(block)
    }

    /// Go on only if `condition` is not zero.
    fn guard(&mut self, condition: Reg) {
        let failure = self.failure();
        self.e.unless(condition, failure);
    }

    /// Go on only if `condition` is zero.
    fn guard_against(&mut self, condition: Reg) {
        let failure = self.failure();
        self.e.when(condition, failure);
    }

    /// The op has made its last guard, and may now change things.
    fn commit(&mut self) {
        if self.attempt.calls.is_empty() {
            (self.before, self.failure) = (None, None);
        }
    }

    /// A block that leaves with the state as it is now.
    fn exit(&mut self, op: u32, cause: Cause) -> Block {
        let block = self.e.create_block();
        self.deferred.push((block, op, self.state.clone(), Deferred::Exit(cause)));
        block
    }

    fn leave(&mut self, cause: Cause) {
        let borrowed = self.flush_borrowing();
        let exit = Box::new(SideExit { op: self.op, borrowed, cause });
        let (tagged, sp) =
            (self.e.int((&raw const *exit).expose_provenance() + 1), self.stack_address(self.state.stack.len()));
        self.side_exits.push(exit);
        self.e.ins().return_(&[tagged, sp]);
    }

    fn poll(&mut self) {
        let (wanted, exit) = (self.e.wants_attention(), self.exit(self.op, Cause::Arrival));
        self.e.when(wanted, exit);
    }

    /// What the code at a merge expects of each local. A dead one matters only if it must be released.
    fn expected_locals(&self, op: u32) -> impl Iterator<Item = (usize, Kinds)> + use<'a> {
        let (seen, live) =
            (self.profile.site(op).locals.as_deref().unwrap_or_default(), self.profile.live[op as usize]);
        seen.iter().enumerate().filter_map(move |(index, &seen)| match live >> index & 1 != 0 {
            true if seen == Kinds::INT || seen == Kinds::FLOAT || seen.exact_type().is_some() => Some((index, seen)),
            _ => seen.within(Kinds::IMMEDIATE).then_some((index, Kinds::IMMEDIATE)),
        })
    }

    /// End the block by jumping from this op to `target`.
    fn go_to(&mut self, target: u32) {
        self.merge_into(target, target <= self.op);
    }

    fn merge_into(&mut self, target: u32, is_backward: bool) {
        self.op = target;
        if self.site().samples == 0 {
            return self.leave(Cause::Arrival);
        }
        self.flush();
        let mut mismatch = None;
        let mut exit = |this: &mut Self| *mismatch.get_or_insert_with(|| this.exit(target, Cause::Arrival));
        if is_backward || self.needs_poll {
            let (wanted, exit) = (self.e.wants_attention(), exit(self));
            self.e.when(wanted, exit);
        }
        let mut floats = Vec::new();
        for (index, expected) in self.expected_locals(target) {
            if !self.state.locals[index].kinds.within(expected) {
                self.failure = Some(exit(self));
                let mut local = self.local(index);
                self.expect(&mut local, expected);
            }
            if expected == Kinds::FLOAT {
                let mut local = self.local(index);
                floats.push(BlockArg::from(self.float(&mut local)));
            }
        }
        self.failure = None;
        let block = *self.labels.entry(target).or_insert_with(|| {
            self.pending.push((target, self.state.stack.len()));
            let block = self.e.create_block();
            floats.iter().for_each(|_| _ = self.e.append_block_param(block, F64));
            block
        });
        self.e.ins().jump(block, &floats);
    }

    fn start_label(&mut self, op: u32, depth: usize) {
        let block = self.labels[&op];
        self.e.switch_to_block(block);
        (self.state, self.needs_poll) = (State::unknown(self.state.locals.len(), depth), false);
        let mut floats = self.e.block_params(block).to_vec().into_iter();
        for (index, kinds) in self.expected_locals(op) {
            self.state.locals[index].kinds = kinds;
            self.state.locals[index].float = (kinds == Kinds::FLOAT).then(|| floats.next()).flatten();
        }
    }

    /// Emit a path that ends, from a copy of the state, for when `condition` is not zero.
    fn side_path(&mut self, condition: Reg, path: impl FnOnce(&mut Self)) {
        let (taken, rest) = (self.e.create_block(), self.e.create_block());
        self.e.ins().brif(condition, taken, &[], rest, &[]);
        self.e.switch_to_block(taken);
        let saved = (self.state.clone(), self.op, self.needs_poll, self.before.clone(), self.failure);
        path(self);
        (self.state, self.op, self.needs_poll, self.before, self.failure) = saved;
        self.e.switch_to_block(rest);
    }
}
