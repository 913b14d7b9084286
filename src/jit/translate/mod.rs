//! From a region's ops to Cranelift's IR, in one pass.
//!
//! Locals are always written through to the frame, so leaving costs nothing for them. The value stack
//! is kept in registers (`stack`), what has been read or checked is remembered (`knowledge`), and a
//! loop's first turn makes the checks for the later ones (`paths`).
//!
//! An op first *guards* its bets and then *commits*: nothing may change before the last guard, since
//! a lost bet runs the op again from the start, in the interpreter or in its general handler.

mod arguments;
mod attributes;
mod bounds;
mod builtins;
mod calls;
mod control;
mod emit;
mod floats;
mod general;
mod generators;
mod guards;
mod inlining;
mod instances;
mod ints;
mod items;
mod knowledge;
mod loops;
mod natives;
mod objects;
mod operators;
mod paths;
mod stack;
mod text;
mod variables;
mod wide;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;

use self::emit::{Emitter, helper};
use self::knowledge::State;
use self::stack::Item;
use super::backend::Region;
use super::kinds::Kinds;
use super::layout::Measured;
use super::profile::{Profile, Site};
use super::{Cause, SideExit, runtime};
use crate::compile::{CodeKind, Op};
use crate::vm::dispatch::Instruction;
use crate::vm::routine::RoutineData;

/// What every file of the translator needs.
mod common {
    pub use cranelift_codegen::ir::InstBuilder;
    pub use cranelift_codegen::ir::Value as Reg;
    pub use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
    pub use cranelift_codegen::ir::types::{F64, I64};

    pub(super) use super::bounds::Bounds;
    pub(super) use super::knowledge::{Key, Part, Realm, Write};
    pub(super) use super::stack::{Form, Hold, Item};
    pub(super) use super::{Flow, Translator};
    pub use crate::compile::{BinaryOp, Comparison, Dst, Op, Src};
    pub use crate::jit::kinds::Kinds;
    pub(super) use crate::jit::{layout, plain, runtime};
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

/// A block that leaves compiled code. It is written after all the others.
struct Exit {
    block: Block,
    op: u32,
    stack: Vec<Item>,
    cause: Cause,
}

struct Translator<'a> {
    e: Emitter<'a>,
    measured: &'static Measured,
    routine: &'a RoutineData,
    profile: &'a Profile,
    frame: Reg,
    local_count: usize,
    op: u32,
    state: State,
    /// The state at the start of the op, until it commits.
    before: Option<State>,
    /// Where a lost bet goes.
    failure: Option<Block>,
    /// For an op that is distrusted, that is a block for its general handler.
    fallback: Option<(Block, State)>,
    paths: paths::Paths,
    exits: Vec<Exit>,
    #[expect(clippy::vec_box, reason = "compiled code points to them")]
    side_exits: Vec<Box<SideExit>>,
    ops_left: usize,
    attempt: inlining::Attempt,
    path: inlining::Path<'a>,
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
    let starts_call = op == 0 && routine.direct_arity.get() != u32::MAX && profile.site(0).head.is_none();
    let mut translator = Translator {
        frame: builder.block_params(start)[0],
        e: Emitter::new(builder),
        measured,
        routine,
        profile,
        local_count: code.locals.len(),
        op,
        // A new generator has been sent `None`, which needs no release.
        state: State::unknown(depth - usize::from(starts_generator)),
        before: None,
        failure: None,
        fallback: None,
        paths: Default::default(),
        exits: Vec::new(),
        side_exits: Vec::new(),
        ops_left: MAX_OPS,
        attempt: Default::default(),
        path: Default::default(),
    };
    if starts_call || starts_generator {
        translator.start_frame(code.kind != CodeKind::Generator);
    }
    translator.translate_all();
    let Translator { e, side_exits, .. } = translator;
    e.finish(target);
    Region { address: 0, starts_call, side_exits }
}

impl<'a> Translator<'a> {
    fn site(&self) -> &'a Site {
        self.profile.site(self.op)
    }

    fn instruction(&self) -> &'a Instruction {
        self.routine.instruction(self.op)
    }

    fn translate_all(&mut self) {
        // Coming in is no turn of any loop.
        let entry = std::mem::replace(&mut self.op, u32::MAX);
        self.go_to(entry);
        while self.start_waiting() {
            self.translate_straight_on();
        }
        while let Some(Exit { block, op, stack, cause }) = self.exits.pop() {
            self.e.start_cold(block);
            (self.op, self.state) = (op, State { stack, ..State::default() });
            self.leave(cause);
        }
    }

    /// Translate from the current op up to a jump, or a place where paths meet.
    fn translate_straight_on(&mut self) {
        for index in self.op.. {
            self.op = index;
            if self.site().samples == 0 || self.ops_left == 0 {
                return self.leave(Cause::Arrival);
            }
            self.ops_left -= 1;
            if std::mem::take(&mut self.state.needs_poll) {
                self.poll();
            }
            let stack = || State { stack: self.state.stack.clone(), ..State::default() };
            (self.before, self.failure) =
                (Some(if self.site().is_distrusted { self.state.clone() } else { stack() }), None);
            let mut flow = self.translate(*self.instruction().op()).unwrap_or_else(|| self.general());
            self.op = index;
            if let Some((block, before)) = self.fallback.take() {
                if flow == Flow::Continues {
                    self.go_to(index + 1);
                }
                self.e.start_cold(block);
                (self.op, self.state) = (index, before);
                flow = self.general();
                self.op = index;
            }
            match flow {
                Flow::Ends => return,
                Flow::Continues if !self.can_run_into(index + 1) => return self.go_to(index + 1),
                Flow::Continues => {}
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
            Clear { slot } => self.clear(slot.0 as usize),
            MakeCell { slot } => self.make_cell(slot.0 as usize),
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
            BuildSlice => self.build_slice(),
            ListAppend { depth, .. } => self.list_append(depth as usize),
            GetAttr { name, .. } => self.get_attr(name),
            SetAttr { name, .. } => self.set_attr(name),
            LoadMethod { name, .. } => self.load_method(name),
            LoadSuperMethod { .. } => self.load_super_method(),
            MakeFunction { child, defaults: false, keyword_defaults: false, annotate: false } => {
                self.make_function(child)
            }
            BuildList { len: 0 } => self.make(helper!(runtime::empty_list), Kinds::LIST),
            BuildDict { len: 0 } => self.make(helper!(runtime::empty_dict), Kinds::OTHER),
            Call { count } => self.call(count as usize + 1),
            CallMethod { count } => self.call(count as usize + 2),
            CallKeywords { count, method, .. } => self.call(count as usize + 1 + usize::from(method)),
            CallUnpacked { keywords: false } => self.call_unpacked(),
            Return { .. } => self.return_value(),
            Yield { .. } => self.yield_value(),
            YieldFrom => self.yield_from(),
            _ => None,
        }
    }

    /// Where to go if one of the op's bets is lost.
    fn failure(&mut self) -> Block {
        self.path.has_failed |= self.path.has_changed;
        if let Some(block) = self.failure.or(self.fallback.as_ref().map(|&(block, _)| block)) {
            return block;
        }
        let before = self.before.clone().expect("an op guards before it commits");
        let block = self.e.create_block();
        if self.site().is_distrusted {
            self.fallback = Some((block, before));
        } else {
            self.exits.push(Exit { block, op: self.op, stack: before.stack, cause: Cause::Guard });
        }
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
        if !self.is_inlining() {
            (self.before, self.failure) = (None, None);
        }
    }

    /// A block that leaves with the state as it is now.
    fn exit(&mut self, op: u32, cause: Cause) -> Block {
        let block = self.e.create_block();
        self.exits.push(Exit { block, op, stack: self.state.stack.clone(), cause });
        block
    }

    fn leave(&mut self, cause: Cause) {
        let borrowed = self.flush_borrowing();
        let exit = Box::new(SideExit { op: self.op, depth: self.state.stack.len(), borrowed, cause });
        let tagged = self.e.int((&raw const *exit).expose_provenance() + 1);
        self.side_exits.push(exit);
        self.e.give_up([tagged; 2]);
    }

    fn poll(&mut self) {
        let (wanted, exit) = (self.e.is_poll_due(), self.exit(self.op, Cause::Arrival));
        self.e.when(wanted, exit);
    }
}
