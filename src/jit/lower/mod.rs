//! From the graph to Cranelift's IR.
//!
//! An exit is an entry in a table, and a few stores: a value that many exits need is stored once, where it is made.

mod blocks;
mod calls;
mod emit;
mod exits;
mod numbers;
mod samples;
mod words;

use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{AbiParam, Block, BlockArg, StackSlot, StackSlotData, StackSlotKind};

use self::common::*;
use self::emit::Emitter;
use self::exits::Plan;
use super::backend::Job;
use super::build::{Built, Entry};
use super::ir::{BASE, BlockId, Graph, Recipe, STORED};
use super::region::Region;
use crate::vm::routine::RoutineData;

/// What every file of the lowering needs.
mod common {
    pub use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
    pub use cranelift_codegen::ir::types::{F64, I64};
    pub use cranelift_codegen::ir::{InstBuilder, Value as Reg};

    pub(super) use super::Lowering;
    pub use crate::compile::{BinaryOp, Comparison};
    pub use crate::jit::ir::{Bounds, Id, Kind, Kinds, Node, Rep};
    pub(super) use crate::jit::{layout, runtime};
    pub use crate::object::Value;
}

struct Lowering<'a> {
    e: Emitter<'a>,
    graph: &'a Graph,
    region: &'a Region,
    plan: &'a Plan,
    /// For each node: its value, and the high word of a wide one.
    values: Vec<Option<(Reg, Option<Reg>)>>,
    blocks: Vec<Block>,
    /// The block that is being written, and for each node the last in which a guard has shown it to be an object.
    block: BlockId,
    shown_on_heap: Vec<Option<BlockId>>,
    arguments: Vec<Reg>,
    activation: StackSlot,
    /// The blocks that leave, which are written after all the others, and the node of each.
    exits: Vec<(Block, Id)>,
    #[expect(clippy::vec_box, reason = "the code points to them")]
    recipes: Vec<Box<Recipe>>,
}

pub fn region(
    routine: &RoutineData,
    entry: Entry,
    Built { mut graph, assumptions, followed, .. }: Built,
) -> Option<Box<Region>> {
    let (mut region, plan) = exits::plan(routine, entry, &graph);
    let mut recipes = Vec::new();
    let waits = crate::vm::COMPILATION.get() != crate::vm::Compilation::WhenHot;
    let job = Job::start(waits, |mut builder, target| {
        let (parameters, results) = if entry == Entry::Call { (2, 1) } else { (1, 2) };
        builder.func.signature.params.extend(vec![AbiParam::new(I64); parameters]);
        builder.func.signature.returns.extend(vec![AbiParam::new(I64); results]);
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        let mut lowering = Lowering {
            arguments: builder.block_params(start).to_vec(),
            activation: builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, plan.size, 3)),
            blocks: graph.blocks.iter().map(|_| builder.create_block()).collect(),
            e: Emitter::new(builder),
            graph: &graph,
            region: &region,
            plan: &plan,
            values: vec![None; graph.nodes.len()],
            block: BlockId(0),
            shown_on_heap: vec![None; graph.nodes.len()],
            exits: Vec::new(),
            recipes: Vec::new(),
        };
        lowering.all();
        lowering.e.finish(target);
        recipes = lowering.recipes;
    })?;
    region.snapshots = plan.snapshots(&mut graph);
    region.assumptions = assumptions;
    region.followed = followed;
    region.recipes = recipes;
    region.job.replace(Some(job));
    Some(region)
}

impl Lowering<'_> {
    fn all(&mut self) {
        let graph = self.graph;
        for (block, &lowered) in graph.blocks.iter().zip(&self.blocks) {
            for &parameter in &block.parameters {
                let (ty, is_wide) = match graph[parameter].rep {
                    Rep::Float => (F64, false),
                    Rep::Bool => (I8, false),
                    rep => (I64, rep == Rep::Wide && !graph[parameter].ty.bounds.within(Bounds::DIGIT)),
                };
                let low = self.e.append_block_param(lowered, ty);
                self.values[parameter.0 as usize] =
                    Some((low, is_wide.then(|| self.e.append_block_param(lowered, I64))));
            }
        }
        self.start_sampled();
        self.prologue();
        self.e.ins().jump(self.blocks[0], &[]);
        for (current, lowered) in graph.block_ids().zip(self.blocks.clone()) {
            let block = &graph[current];
            self.block = current;
            self.e.start(lowered, block.is_cold);
            block.parameters.iter().for_each(|&parameter| self.store_if_early(parameter));
            for &id in &block.nodes {
                self.note_place(&graph[id]);
                self.values[id.0 as usize] = self.node(id, &graph[id]);
                self.store_if_early(id);
            }
        }
        self.write_exits();
    }

    /// A value, or its low word.
    fn value(&mut self, id: Id) -> Reg {
        match (self.graph[id].kind, self.graph[id].rep) {
            (Kind::Constant(bits), Rep::Float) => self.e.ins().f64const(f64::from_bits(bits as u64)),
            (Kind::Constant(bits), Rep::Bool) => self.e.ins().iconst(I8, bits as i64),
            (Kind::Constant(bits), _) => self.e.int(bits as i64),
            _ => self.values[id.0 as usize].expect("a value is defined before it is used").0,
        }
    }

    /// An int's low word and its high one.
    fn pair(&mut self, id: Id) -> [Reg; 2] {
        let low = self.value(id);
        let node = &self.graph[id];
        let high = match (node.kind, self.values[id.0 as usize]) {
            (Kind::Constant(number), _) => self.e.int((number >> 64) as i64),
            _ if node.ty.bounds.within(Bounds::DIGIT) => self.e.int(0),
            (_, Some((_, Some(high)))) => high,
            _ => self.e.shift_right(low, 63),
        };
        [low, high]
    }

    fn inputs(&mut self, node: &Node) -> Vec<Reg> {
        node.inputs.iter().map(|&input| self.value(input)).collect()
    }

    fn node(&mut self, id: Id, node: &Node) -> Option<(Reg, Option<Reg>)> {
        let wide = |[low, high]: [Reg; 2]| Some((low, Some(high)));
        let value = match node.kind {
            Kind::Input(2) => self.activation_address(0),
            Kind::Input(index) => self.arguments[usize::from(index)],
            Kind::Arithmetic(op) if self.has_wide(node) => return wide(self.wide_arithmetic(op, node)),
            Kind::Arithmetic(op) => self.arithmetic(op, node),
            Kind::Checked(op) => self.checked(id, op, node),
            Kind::Math(function) => self.math(function, node),
            Kind::Compare(op) => self.comparison(op, node.inputs[0], node.inputs[1]),
            Kind::Within => self.within(node),
            Kind::Below | Kind::Not | Kind::Select | Kind::Narrow | Kind::Element(_) => self.simple(node),
            Kind::Test(kinds) => self.test(node.inputs[0], kinds),
            Kind::Convert if node.rep == Rep::Wide => return wide(self.pair(node.inputs[0])),
            Kind::Convert => self.convert(node),
            Kind::Unbox => return wide(self.unbox(id, node)),
            Kind::Load(place) | Kind::Take(place) => {
                let base = self.value(node.inputs[BASE]);
                self.e.load(place, base)
            }
            Kind::Allocate => self.allocate(node),
            Kind::Renew => self.renew(node),
            Kind::Make(recipe) => self.make(recipe, node),
            Kind::Leaf(leaf) => self.leaf(id, leaf, node),
            Kind::Call(call) => self.call(id, call, node),
            Kind::Answer(index) => self.answer(index),
            _ => {
                self.effect(id, node);
                return None;
            }
        };
        Some((value, None))
    }

    fn simple(&mut self, node: &Node) -> Reg {
        match (node.kind, &self.inputs(node)[..]) {
            (Kind::Below, &[index, len]) => self.e.ins().icmp(IntCC::UnsignedLessThan, index, len),
            (Kind::Not, &[condition]) => self.e.not(condition),
            (Kind::Select, &[condition, yes, no]) => self.e.ins().select(condition, yes, no),
            (Kind::Element(size), &[start, index]) => {
                let offset = self.e.shift_left(index, size.ilog2());
                self.e.ins().iadd(start, offset)
            }
            (_, inputs) => inputs[0],
        }
    }

    /// A node that has no value.
    fn effect(&mut self, id: Id, node: &Node) {
        match node.kind {
            Kind::Store(place) => {
                let [base, value] = [BASE, STORED].map(|index| self.value(node.inputs[index]));
                self.e.store(place, base, value);
            }
            Kind::Retain => self.retain(node.inputs[0]),
            Kind::Release => self.release(node.inputs[0]),
            Kind::Guard(wanted) => {
                let test = &self.graph[node.inputs[0]];
                if wanted && test.kind == Kind::Test(Kinds::ON_HEAP) {
                    self.shown_on_heap[test.inputs[0].0 as usize] = Some(self.block);
                }
                let condition = self.value(node.inputs[0]);
                let exit = self.exit(id);
                self.exit_by_chance(exit);
                if wanted { self.e.unless(condition, exit) } else { self.e.when(condition, exit) }
            }
            Kind::Poll => {
                let exit = self.exit(id);
                let poll = self.poller(id);
                if node.inputs.is_empty() {
                    poll(&mut self.e, exit)
                } else {
                    self.release_and_poll(&node.inputs, poll, exit)
                }
                self.exit_by_chance(exit);
            }
            Kind::Exit(_) => {
                let exit = self.exit(id);
                self.e.ins().jump(exit, &[]);
            }
            Kind::Jump(target) => self.jump(target, node),
            Kind::Branch(wanted, likely, other) => {
                // Cranelift lays the second block out first.
                let condition = self.value(node.inputs[0]);
                let is_unlikely = if wanted { self.e.not(condition) } else { condition };
                self.e.ins().brif(is_unlikely, self.blocks[other.0 as usize], &[], self.blocks[likely.0 as usize], &[]);
            }
            Kind::Return | Kind::HandBack => {
                let results = self.inputs(node);
                self.epilogue();
                self.e.ins().return_(&results);
            }
            _ => debug_assert!(node.kind == Kind::Keep),
        }
    }

    fn jump(&mut self, target: BlockId, node: &Node) {
        let mut arguments = Vec::new();
        for (&argument, parameter) in node.inputs.iter().zip(&self.graph[target].parameters) {
            match self.values[parameter.0 as usize] {
                Some((_, Some(_))) => arguments.extend(self.pair(argument)),
                _ => arguments.push(self.value(argument)),
            }
        }
        self.e.ins().jump(self.blocks[target.0 as usize], &Vec::from_iter(arguments.into_iter().map(BlockArg::from)));
    }
}
