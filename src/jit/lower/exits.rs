//! The table of a region's exits, and where each finds its values.

use std::cell::{Cell, OnceCell, RefCell};

use cranelift_codegen::ir::Block;
use rustc_hash::FxHashMap;

use super::common::*;
use crate::jit::build::Entry;
use crate::jit::ir::{Cause, Graph, Snapshot, Zero};
use crate::jit::profile::EPOCH;
use crate::jit::region::{Exit, Home, Rate, Region};
use crate::jit::runtime::activation::{self, Activation};
use crate::object::Global;
use crate::vm::routine::RoutineData;
use crate::vm::{COMPILATION, Compilation};

/// A value that more exits need than this is stored where it is made.
const MAX_LATE_STORES: u32 = 4;

pub struct Plan {
    /// Of the activation, its row and the homes.
    pub size: u32,
    is_stored_early: Vec<bool>,
    /// The nodes that have exits, in the order of the table.
    nodes: Vec<Id>,
    indices: FxHashMap<Id, usize>,
}

fn cause_of(node: &Node) -> Cause {
    match node.kind {
        Kind::Exit(cause) => cause,
        Kind::Poll => Cause::Polled,
        Kind::Call(call) if !call.is_pure => Cause::Called,
        Kind::Call(_) => Cause::Raised,
        Kind::Leaf(leaf) if leaf.zero == Zero::Raises => Cause::Raised,
        _ => Cause::Guard,
    }
}

/// The values that a node's exit reads from their homes.
fn needs(graph: &Graph, id: Id) -> impl Iterator<Item = Id> {
    let uses = graph.snapshot_uses(id);
    let others = graph[id].owned.iter().filter(move |owned| uses.binary_search(owned).is_err());
    uses.iter().chain(others).copied().filter(|&value| !matches!(graph[value].kind, Kind::Constant(_)))
}

/// A region that has all but its code and its snapshots.
pub fn plan(routine: &RoutineData, entry: Entry, graph: &Graph) -> (Box<Region>, Plan) {
    let all = || graph.blocks.iter().flat_map(|block| &block.nodes).copied();
    let nodes = Vec::from_iter(all().filter(|&id| graph[id].snapshot.is_some()));
    let row_of = |id: Id| match graph[id].kind {
        Kind::Call(call) => graph[id].inputs.len().max(call.answers.map_or(0, usize::from)),
        Kind::Make(_) => graph[id].inputs.len(),
        _ => 0,
    };
    let row_len = all().map(row_of).max().unwrap_or(0);
    let snapshot_of = |id: Id| &graph.snapshots[graph[id].snapshot.unwrap_or(0) as usize];
    let has_calls = nodes.iter().any(|&id| graph[id].kind.is_opaque());
    let mut plan = Plan {
        size: (size_of::<Activation>() + row_len * layout::WORD) as u32,
        is_stored_early: vec![false; graph.nodes.len()],
        indices: nodes.iter().copied().zip(0..).collect(),
        nodes,
    };
    let (homes, constants) = plan.find_homes(graph);
    let mut region = Box::new(Region {
        address: Cell::new(0),
        is_retired: Cell::new(false),
        depth: graph.depth as isize - isize::from(entry != Entry::Call),
        entry,
        routine,
        exits: Box::default(),
        snapshots: Box::default(),
        homes,
        constants,
        kept: Vec::new(),
        assumptions: Vec::new(),
        followed: Vec::new(),
        recipes: Vec::new(),
        job: RefCell::new(None),
        code: OnceCell::new(),
        built_at: EPOCH.get(),
        patience: Cell::new(0),
        lost_bets: Rate::default(),
        errands: Rate::default(),
        runs: Cell::new(0),
        has_calls,
    });
    let record = |(&id, snapshot): (&Id, u32)| {
        let node = &graph[id];
        let frame = snapshot_of(id).innermost();
        Exit {
            region: &*region,
            snapshot,
            cause: cause_of(node),
            owned: node.owned[..].into(),
            routine: frame.routine,
            op: frame.routine.routine().compiled().ops[frame.op as usize],
            input_count: node.inputs.len(),
            answers: if let Kind::Call(call) = node.kind { call.answers } else { None },
            row_len,
            taken: Cell::new(0),
        }
    };
    region.exits = plan.nodes.iter().zip(0..).map(record).collect();
    (region, plan)
}

impl Plan {
    fn find_homes(&mut self, graph: &Graph) -> (Vec<Home>, Vec<i128>) {
        let (mut homes, mut constants, mut uses) =
            (vec![Home::Nowhere; graph.nodes.len()], Vec::new(), vec![0; graph.nodes.len()]);
        for (node, home) in graph.nodes.iter().zip(&mut homes) {
            if let Kind::Constant(bits) = node.kind {
                *home = Home::Constant(node.rep, constants.len() as u32);
                constants.push(bits);
            }
        }
        for &id in &self.nodes {
            for value in needs(graph, id) {
                let index = value.0 as usize;
                let rep = graph[value].rep;
                if uses[index] == 0 {
                    homes[index] = Home::Slot(rep, self.size);
                    self.size += (layout::WORD * if rep == Rep::Wide { 2 } else { 1 }) as u32;
                }
                uses[index] += 1;
                // Holding it in a register only for the exits of an inner loop would cost more than the store.
                let is_outside = graph[graph[value].block].depth < graph[graph[id].block].depth;
                self.is_stored_early[index] |=
                    is_outside || uses[index] > MAX_LATE_STORES || graph[id].kind.is_opaque();
            }
        }
        (homes, constants)
    }

    /// The exits' snapshots, in the order of the table.
    pub fn snapshots(&self, graph: &mut Graph) -> Box<[Snapshot]> {
        let mut all = Vec::from_iter(std::mem::take(&mut graph.snapshots).into_iter().map(Some));
        let snapshots = self.nodes.iter().filter_map(|&id| all[graph[id].snapshot? as usize].take());
        snapshots.map(|snapshot| Snapshot { uses: Vec::new(), ..snapshot }).collect()
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn exit_record(&self, id: Id) -> &'a Exit {
        &self.region.exits[self.plan.indices[&id]]
    }

    /// The block that leaves by a node's exit.
    pub(super) fn exit(&mut self, id: Id) -> Block {
        let block = self.e.create_block();
        self.exits.push((block, id));
        block
    }

    /// Under `-X jit=exits`, go to a block now and then for no reason, so that tests take every exit.
    pub(super) fn exit_by_chance(&mut self, exit: Block) {
        static COUNTDOWN: Global<Cell<u32>> = Global::new(Cell::new(0));
        static PERIOD: Global<Cell<u32>> = Global::new(Cell::new(0));
        extern "C" fn is_due() -> usize {
            let is_due = COUNTDOWN.replace(COUNTDOWN.get().wrapping_sub(1)) == 0;
            if is_due {
                PERIOD.set((PERIOD.get() + 1) % 47);
                COUNTDOWN.set(PERIOD.get());
            }
            is_due.into()
        }
        if COMPILATION.get() == Compilation::Exiting {
            let is_due = self.e.call(is_due as _, &[], &[I64])[0];
            self.e.when(is_due, exit);
        }
    }

    fn store_home(&mut self, id: Id) {
        let Home::Slot(rep, offset) = self.region.homes[id.0 as usize] else { return };
        let words = if rep == Rep::Wide { self.pair(id).to_vec() } else { vec![self.value(id)] };
        words.into_iter().zip(0..).for_each(|(word, index)| self.note(offset as usize + index * layout::WORD, word));
    }

    pub(super) fn store_if_early(&mut self, id: Id) {
        if self.plan.is_stored_early[id.0 as usize] {
            self.store_home(id);
        }
    }

    pub(super) fn write_exits(&mut self) {
        let way_out = self.e.create_block();
        let plan = self.plan;
        let record = self.e.append_block_param(way_out, I64);
        for (block, id) in std::mem::take(&mut self.exits) {
            self.e.start(block, true);
            self.note_place(&self.graph[id]);
            needs(self.graph, id)
                .filter(|value| !plan.is_stored_early[value.0 as usize])
                .for_each(|value| self.store_home(value));
            let record = std::ptr::from_ref(self.exit_record(id));
            let record = self.e.address(record);
            self.e.ins().jump(way_out, &[record.into()]);
        }
        self.e.start(way_out, true);
        self.e.calling_tag = 0;
        self.note_caller();
        let activation = self.activation_address(0);
        let next = self.e.call(activation::leave as _, &[activation, record], &[I64; 2]);
        let results = if self.region.is_call() { vec![self.e.int(0)] } else { next };
        self.e.ins().return_(&results);
    }
}
