//! Loops.
//!
//! A loop is built on the guess that nothing changes in it. If a path comes back to the head with something else, the
//! turn is rolled back and built again on a more careful [`Plan`]. A small loop's first turn is *peeled*: built apart,
//! so that the rest start from all that it has read and checked, and with its objects still virtual.

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_NODES;
use super::common::*;
use super::merge::{Form, Pairing, Path, Slot};
use super::paths::{Beside, Edge};
use super::state::{Remembered, State};
use crate::jit::flow;
use crate::jit::profile::Head;

/// A longer turn has too little to gain from being built twice, unless it then leaves an object unmade.
const MAX_PEELED_NODES: usize = 400;
/// A loop over so few known items is unrolled.
const MAX_UNROLLED_TURNS: usize = 8;

/// The routine and the op of each frame at a loop's head. A plan names slots by position, so it suits no other chain.
pub type LoopKey = Vec<(Kept, u32)>;

/// What earlier tries have found to change in a loop. It only grows, so the tries come to an end.
#[derive(Default)]
pub struct Plan {
    is_not_peeled: bool,
    /// It may run any Python code, so nothing in memory is worth remembering.
    is_opaque: bool,
    /// The virtual objects that must be made before it.
    escapes: FxHashSet<Path>,
    varying: FxHashMap<Path, Form>,
}

/// The same for what is remembered of memory: a varying form, or `None` if it does not last.
type MemoryPlan = Vec<(Remembered, Option<Form>)>;

/// It builds one turn from the head, and gives the paths that come back to it.
type Turn<'a> = &'a dyn Fn(&mut Builder) -> Step<Vec<Edge>>;

/// How large the graph was.
#[derive(Clone, Copy)]
struct Mark {
    nodes: usize,
    blocks: usize,
    snapshots: usize,
}

/// A loop's head, what is assumed there, and where its parameters stand in that.
struct Header {
    block: BlockId,
    state: State,
    slots: Vec<Slot>,
    memory: Vec<Remembered>,
}

impl Builder {
    /// Guard that the locals that have always held ints or floats do, so that they can be unboxed around the loop.
    pub(super) fn bet_on_locals(&mut self, head: &Head) -> Flow {
        let live = self.profile().live[self.position() as usize];
        let first = self.state.frame().first_local();
        for (index, &seen) in head.locals.iter().enumerate().filter(|(index, _)| live >> index & 1 != 0) {
            let local = self.state.values[first + index];
            let is_open =
                self.rep(local) == Rep::Word && self.kinds(local).may_be(seen) && self.object(local).is_none();
            if matches!(seen, Kinds::INT | Kinds::FLOAT) && is_open && self.is_trusted() {
                self.expect(local, seen)?;
            }
        }
        Ok(())
    }

    /// Go on in a new block, which is the first thing that a rollback to the mark removes.
    fn mark(&mut self) -> (Mark, Edge) {
        let edge = Edge { block: self.block, state: self.state.clone() };
        let graph = &self.graph;
        let mark = Mark { nodes: graph.nodes.len(), blocks: graph.blocks.len(), snapshots: graph.snapshots.len() };
        let start = self.new_block(self.block);
        self.perform(Kind::Jump(start), &[]);
        self.block = start;
        (mark, edge)
    }

    fn roll_back(&mut self, (mark, edge): (Mark, Edge)) {
        self.graph.nodes.truncate(mark.nodes);
        self.graph.blocks.truncate(mark.blocks);
        self.graph.snapshots.truncate(mark.snapshots);
        self.graph[edge.block].nodes.pop();
        let scope = &mut self.scope;
        let lists = scope.waiting.values_mut().chain(scope.loops.iter_mut().map(|(_, edges)| edges));
        lists.chain([&mut scope.results]).for_each(|edges| edges.retain(|edge| (edge.block.0 as usize) < mark.blocks));
        scope.waiting.retain(|_, edges| !edges.is_empty());
        self.take_up(edge);
    }

    fn build_turn(&mut self, head: &Head) -> Step<Vec<Edge>> {
        self.scope.loops.push((self.position(), Vec::new()));
        self.build_op()?;
        self.follow_paths((*head.ops.end(), Beside::After))?;
        Ok(self.scope.loops.pop().map(|(_, edges)| edges).unwrap_or_default())
    }

    pub(super) fn build_loop(&mut self, head: &Head) -> Flow {
        match self.adopt_range() {
            Err(Stop::Ended) => Ok(()),
            _ => self.build_loop_of(&|this| this.build_turn(head)),
        }
    }

    pub(super) fn build_loop_of(&mut self, turn: Turn) -> Flow {
        let key = LoopKey::from_iter(self.state.frames.iter().map(|frame| (frame.routine, frame.op)));
        let mut plan = self.plans.remove(&key).unwrap_or_default();
        let built = self.peel(turn, &mut plan).and_then(|()| self.build_steady_turns(turn, &mut plan));
        self.plans.insert(key, plan);
        if built == Err(Stop::Ended) { Ok(()) } else { built }
    }

    fn peel(&mut self, build_turn: Turn, plan: &mut Plan) -> Flow {
        for turn in 0..=MAX_UNROLLED_TURNS {
            let is_unrolled = self.turns_left().is_some_and(|left| left + turn <= MAX_UNROLLED_TURNS);
            if plan.is_not_peeled || self.graph.nodes.len() > MAX_NODES / 2 || turn > 0 && !is_unrolled {
                break;
            }
            // A generator that has not started is like no later turn's, so it would have to be made.
            let is_needed = self
                .state
                .values
                .last()
                .is_some_and(|&top| matches!(self.recipe(top), Some(Recipe::Generator(_, None))));
            let mark = self.mark();
            let loops_built = self.loops_built;
            let back = build_turn(self)?;
            let size = self.graph.nodes.len() - mark.0.nodes;
            let most = if back.iter().all(|edge| edge.state.has_more_unmade_than(&mark.1.state)) { 4 } else { 1 };
            if !back.is_empty() && (size > most * MAX_PEELED_NODES || self.loops_built > loops_built && !is_needed) {
                plan.is_not_peeled = true;
                self.roll_back(mark);
                break;
            }
            self.merge(back)?;
            if size > MAX_PEELED_NODES / 3 {
                break;
            }
        }
        Ok(())
    }

    fn build_steady_turns(&mut self, build_turn: Turn, plan: &mut Plan) -> Flow {
        let mut memory_plan = MemoryPlan::new();
        self.site().head.iter().for_each(|head| self.guess_what_varies(head, plan));
        loop {
            let mark = self.mark();
            self.loop_depth += 1;
            let header = self.open(plan, &memory_plan)?;
            let mut back = build_turn(self)?;
            self.loop_depth -= 1;
            let mut fits = true;
            for edge in &mut back {
                fits &= self.on_edge(edge, |this| this.close(&header, plan, &mut memory_plan))?;
            }
            if fits {
                self.loops_built += u32::from(!back.is_empty());
                return Ok(());
            }
            self.roll_back(mark);
        }
    }

    /// The numbers that the loop assigns to will vary. Knowing that at once saves a try.
    fn guess_what_varies(&mut self, head: &Head, plan: &mut Plan) {
        let first = self.state.frame().first_local();
        let visited = head.ops.clone().filter(|&op| self.profile().site(op).samples > 0);
        for local in visited.flat_map(|op| flow::written(self.code().ops[op as usize])) {
            let index = first + local.0 as usize;
            let value = self.state.values[index];
            if matches!(self.rep(value), Rep::Int | Rep::Wide | Rep::Float) {
                plan.varying.entry(index as Path).or_insert(Form::of(&self.graph, &self.state, value));
            }
        }
    }

    /// Enter the loop: make its head, with a parameter for all that varies.
    fn open(&mut self, plan: &Plan, memory_plan: &MemoryPlan) -> Step<Header> {
        let pairing = loop {
            let pairing = Pairing::of(&self.state, &self.state);
            let escapes = |(path, _): &&(Path, Id)| plan.escapes.contains(path) || plan.varying.contains_key(path);
            match pairing.paths.iter().find(escapes) {
                Some(&(_, object)) => self.word(object)?,
                None => break pairing,
            };
        };
        let block = self.new_block(self.block);
        self.graph[block].is_loop_head = true;
        let mut header = Header { block, state: self.state.clone(), slots: Vec::new(), memory: Vec::new() };
        header.state.forget_unreachable_objects();
        let mut arguments = Vec::new();
        let mut vary = |this: &mut Self, value: &mut Id, form: Form| {
            arguments.push(*value);
            *value = this.new_parameter(block, widened(form.union(Form::of(&this.graph, &this.state, *value))));
        };
        for (path, slot, _) in pairing.slots {
            if let Some(&form) = plan.varying.get(&path) {
                vary(self, header.state.slot(slot), form);
                header.slots.push(slot);
            }
        }
        header.state.memory.retain_mut(|known| match memory_plan.iter().rev().find(|(it, _)| is_same(it, known)) {
            _ if plan.is_opaque => false,
            Some((_, Some(form))) => {
                header.memory.push(*known);
                vary(self, &mut known.value, *form);
                true
            }
            planned => planned.is_none(),
        });
        self.jump_with(block, &arguments)?;
        header.state.needs_poll = true;
        header.state.last_release = Id(self.graph.nodes.len() as u32);
        self.take_up(Edge { block, state: header.state.clone() });
        Ok(header)
    }

    /// Jump back to the head if all that it assumes still holds; otherwise mend the plans. Say whether it did.
    fn close(&mut self, header: &Header, plan: &mut Plan, memory_plan: &mut MemoryPlan) -> Step<bool> {
        let pairing = loop {
            let pairing = Pairing::of(&header.state, &self.state);
            if !pairing.first_escapes.is_empty() {
                plan.escapes.extend(pairing.first_escapes.iter().map(|(path, _)| *path));
                return Ok(false);
            } else if pairing.second_escapes.is_empty() {
                break pairing;
            }
            self.words(&pairing.second_escapes)?;
        };
        let mut assumed = header.state.clone();
        let mut arguments = Vec::new();
        let mut fits = true;
        for (path, slot, value) in pairing.slots {
            let is_parameter = header.slots.contains(&slot);
            arguments.extend(is_parameter.then_some(value));
            if let Some(form) = self.wider_form(&header.state, *assumed.slot(slot), value, is_parameter) {
                let form = plan.varying.get(&path).map_or(form, |&known| form.union(known));
                plan.varying.insert(path, form);
                fits = false;
            }
        }
        for known in &header.state.memory {
            let is_parameter = header.memory.iter().any(|varying| is_same(varying, known));
            let value = self.state.recall(known);
            arguments.extend(value.filter(|_| is_parameter));
            let form = match value.map(|value| self.wider_form(&header.state, known.value, value, is_parameter)) {
                Some(None) => continue,
                form => form
                    .flatten()
                    .filter(|Form(rep, ty)| ty.kinds.within(Kinds::IMMEDIATE) || *rep == Rep::Int && !is_value(known)),
            };
            memory_plan.push((*known, form));
            fits = false;
        }
        let has_run_code = |node: &crate::jit::ir::Node| node.kind.is_opaque();
        let since_head = &self.graph.nodes[header.state.last_release.0 as usize..];
        plan.is_opaque |= !fits && self.state.memory.is_empty() && since_head.iter().any(has_run_code);
        if fits {
            self.jump_with(header.block, &arguments)?;
        }
        Ok(fits)
    }

    /// The form that a slot needs, if what the head assumes of it does not cover `value`.
    fn wider_form(&self, header: &State, assumed: Id, value: Id, is_parameter: bool) -> Option<Form> {
        let old = Form::of(&self.graph, header, assumed);
        let new = old.union(Form::of(&self.graph, &self.state, value));
        let is_covered = if is_parameter { new == old } else { self.state.stands_for(&self.graph, value, assumed) };
        (!is_covered).then_some(new)
    }
}

fn is_same(one: &Remembered, other: &Remembered) -> bool {
    (one.kind, one.inputs) == (other.kind, other.inputs)
}

fn is_value(known: &Remembered) -> bool {
    matches!(known.kind, Kind::Load(Place { format: Format::Value, .. }))
}

fn widened(form: Form) -> Form {
    let Form(rep, ty) = form.union(form);
    match rep {
        Rep::Int => Form(rep, Ty::int(ty.bounds.widened().intersection(Bounds::WORD))),
        Rep::Wide => Form(rep, Ty::int(ty.bounds.widened())),
        _ => Form(rep, Ty { class: ty.class, ..Ty::of_kinds(ty.kinds) }),
    }
}
