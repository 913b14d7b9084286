//! Where paths meet, and loops.
//!
//! Ops are translated in an order that lets every path to one arrive first, so what they all know is
//! still known there. A loop's head is the exception: it assumes only that the locals hold what the
//! profile has seen, and each path checks that.
//!
//! A turn of a loop that runs no Python code is translated twice. The second, *steady* copy starts
//! from what the first has found out and has not disturbed, so those checks and loads are out of the
//! loop. A steady turn that ends up knowing less goes back to the head, so nothing is solved for.

use std::collections::BTreeMap;

use cranelift_codegen::ir::{Block, Type};
use cranelift_frontend::Variable;
use rustc_hash::FxHashMap;

use super::common::*;
use super::knowledge::{Fact, Held, State, Turn};
use crate::jit::Cause;
use crate::jit::profile::Head;

/// A longer loop has little to gain from a steady copy, which costs as much again to compile.
const MAX_STEADY_OPS: usize = 120;

/// A place in the order of translation: an op's index, and where beside that op.
type Rank = (u32, Beside);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Beside {
    /// The head of the `for` loop whose body starts here.
    Before,
    At,
    /// The steady copy of the loop that ends here.
    After,
}

/// An empty block that a path has come to, and what it knows.
#[derive(Clone)]
pub struct Edge(Block, State);

impl Edge {
    pub fn block(&self) -> Block {
        self.0
    }
}

struct Loop {
    start: Block,
    steady: Option<Edge>,
}

#[derive(Default)]
pub struct Paths {
    /// The ops that are still to be translated, and the edges into each. A loop's head has just one.
    waiting: BTreeMap<(Rank, u32), Vec<Edge>>,
    loops: FxHashMap<u32, Loop>,
    variables: FxHashMap<(Key, bool), Variable>,
}

impl<'a> Translator<'a> {
    fn rank(&self, op: u32) -> Rank {
        match &self.profile.site(op).head {
            Some(head) if *head.ops.start() != op => (*head.ops.start(), Beside::Before),
            _ => (op, Beside::At),
        }
    }

    /// Whether translation can go straight on to `op`, because no other path could still come to it.
    pub(super) fn can_run_into(&self, op: u32) -> bool {
        let first_waiting = self.paths.waiting.first_key_value().map(|(&(rank, _), _)| rank);
        self.profile.site(op).head.is_none() && first_waiting.is_none_or(|first| first > self.rank(op))
    }

    /// End the block by going from this op to `target`.
    pub(super) fn go_to(&mut self, target: u32) {
        let from = std::mem::replace(&mut self.op, target);
        match &self.site().head {
            _ if self.site().samples == 0 => self.leave(Cause::Arrival),
            Some(head) => self.go_to_head(head, head.ops.contains(&from)),
            None => self.wait_at(self.rank(target)),
        }
    }

    /// End the block, for the path to be taken up later.
    pub(super) fn edge(&mut self) -> Edge {
        Edge(self.e.empty_block(), self.state.clone())
    }

    fn wait_at(&mut self, rank: Rank) {
        let edge = self.edge();
        self.paths.waiting.entry((rank, self.op)).or_default().push(edge);
    }

    /// What the code at a loop's head expects of each local. A dead one matters only if it must be released.
    fn expected_locals(&self, head: &'a Head) -> impl Iterator<Item = (usize, Kinds)> + use<'a> {
        let live = self.profile.live[self.op as usize];
        head.locals.iter().enumerate().filter_map(move |(index, &seen)| match live >> index & 1 != 0 {
            true if seen == Kinds::INT || seen == Kinds::FLOAT || seen.exact_type().is_some() => Some((index, seen)),
            _ => seen.within(Kinds::IMMEDIATE).then_some((index, Kinds::IMMEDIATE)),
        })
    }

    fn go_to_head(&mut self, head: &'a Head, is_next_turn: bool) {
        self.flush();
        let mut mismatch = None;
        let mut exit = |this: &mut Self| *mismatch.get_or_insert_with(|| this.exit(this.op, Cause::Arrival));
        if std::mem::take(&mut self.state.needs_poll) || is_next_turn {
            let (wanted, exit) = (self.e.is_poll_due(), exit(self));
            self.e.when(wanted, exit);
        }
        for (index, expected) in self.expected_locals(head) {
            if !self.local_kinds(index).within(expected) {
                self.failure = Some(exit(self));
                let mut local = self.local(index);
                self.expect(&mut local, expected);
            }
        }
        self.failure = None;

        let is_quiet = is_next_turn && self.state.turn.as_ref().is_some_and(|turn| turn.head == self.op);
        let seen_ops = || head.ops.clone().filter(|&op| self.profile.site(op).samples > 0);
        match self.paths.loops.get(&self.op) {
            Some(Loop { steady: Some(steady), .. }) if is_quiet && implies(&self.state, &steady.1) => {
                self.jump_into(&steady.clone());
            }
            Some(Loop { steady: None, .. }) if is_quiet && seen_ops().nth(MAX_STEADY_OPS).is_none() => {
                self.wait_at((*head.ops.end(), Beside::After));
            }
            Some(&Loop { start, .. }) => _ = self.e.ins().jump(start, &[]),
            None => {
                let start = self.e.create_block();
                self.e.ins().jump(start, &[]);
                self.paths.loops.insert(self.op, Loop { start, steady: None });
                self.state = State::unknown(self.state.stack.len());
                self.state.turn = Some(Turn { head: self.op, writes: Vec::new() });
                self.expected_locals(head).for_each(|(index, kinds)| self.assume_local(index, kinds));
                self.paths.waiting.insert((self.rank(self.op), self.op), vec![Edge(start, self.state.clone())]);
            }
        }
    }

    /// Start the block of the next op that paths are waiting at, and say whether there was one.
    pub(super) fn start_waiting(&mut self) -> bool {
        let Some((((_, beside), op), edges)) = self.paths.waiting.pop_first() else { return false };
        self.op = op;
        if beside == Beside::After {
            let mut steady = Edge(self.e.create_block(), self.meet(&edges));
            self.keep_what_lasts(&mut steady.1);
            self.paths.loops.entry(op).and_modify(|known| known.steady = Some(steady.clone()));
            self.join_at(edges, steady);
        } else {
            self.join(edges);
        }
        true
    }

    pub(super) fn take_up(&mut self, Edge(block, state): Edge) {
        self.e.switch_to_block(block);
        self.state = state;
    }

    /// Go on in a block that all the edges lead to.
    fn join(&mut self, mut edges: Vec<Edge>) {
        if edges.len() == 1 {
            return self.take_up(edges.remove(0));
        }
        let joined = Edge(self.e.create_block(), self.meet(&edges));
        self.join_at(edges, joined);
    }

    fn join_at(&mut self, edges: Vec<Edge>, joined: Edge) {
        for edge in edges {
            self.take_up(edge);
            self.jump_into(&joined);
        }
        self.take_up(joined);
    }

    /// The variable that carries a fact's word from whichever path was taken.
    fn merged(&mut self, fact: &Fact) -> Held {
        let is_float = fact.kinds == Kinds::FLOAT;
        let declare = || self.e.declare_var(if is_float { F64 } else { I64 });
        Held::Merged(*self.paths.variables.entry((fact.key, is_float)).or_insert_with(declare))
    }

    /// What all the edges know.
    fn meet(&mut self, edges: &[Edge]) -> State {
        let mut all = edges[0].1.clone();
        for Edge(_, other) in &edges[1..] {
            for (item, other) in all.stack.iter_mut().zip(&other.stack) {
                let either = if item.is_held_like(other) { *item } else { Item::SPILLED };
                *item = Item { kinds: item.kinds | other.kinds, bounds: item.bounds.union(other.bounds), ..either };
            }
            all.facts.retain_mut(|fact| {
                let Some(other) = other.fact(fact.key) else { return false };
                (fact.kinds, fact.bounds) = (fact.kinds | other.kinds, fact.bounds.union(other.bounds));
                fact.word = match [fact.word, other.word] {
                    [Held::Nowhere, _] | [_, Held::Nowhere] => Held::Nowhere,
                    [Held::In(word), Held::In(other)] if word == other => Held::In(word),
                    _ => self.merged(fact),
                };
                true
            });
            all.needs_poll |= other.needs_poll;
            all.turn = all.turn.zip(other.turn.as_ref()).and_then(|(mut turn, other)| {
                let new = Vec::from_iter(other.writes.iter().filter(|write| !turn.writes.contains(write)));
                turn.writes.extend(new);
                (turn.head == other.head).then_some(turn)
            });
        }
        all
    }

    /// Cut what a first turn ends up knowing down to what every later turn will.
    fn keep_what_lasts(&mut self, state: &mut State) {
        let writes = state.turn.as_ref().map_or(&[][..], |turn| &turn.writes);
        let on_stack = state.stack.iter().filter_map(|item| item.form.word());
        let mut unchanging: Vec<Reg> = on_stack.chain([self.frame]).collect();
        state.facts.retain_mut(|fact| {
            if !fact.key.registers().iter().all(|word| unchanging.contains(word) || self.e.is_constant(*word)) {
                return false;
            }
            if !writes.iter().any(|write| write.may_change(fact)) {
                unchanging.extend(if let Held::In(word) = fact.word { Some(word) } else { None });
                return true;
            }
            if fact.word != Held::Nowhere {
                fact.word = self.merged(fact);
            }
            writes.iter().any(|write| write.0 == fact.key)
        });
    }

    /// End the block by jumping to one that assumes no more than is known.
    fn jump_into(&mut self, Edge(block, assumed): &Edge) {
        for index in (0..assumed.stack.len()).filter(|&index| assumed.stack[index].is_stored) {
            self.store_slot(index, false);
        }
        for wanted in &assumed.facts {
            if let Held::Merged(variable) = wanted.word
                && let Some(held) =
                    self.state.fact(wanted.key).map(|fact| fact.word).filter(|&held| held != wanted.word)
                && let Some(word) = self.word_held(held)
            {
                let merged = if wanted.kinds == Kinds::FLOAT { self.e.untag_float(word) } else { word };
                self.e.def_var(variable, merged);
            }
        }
        self.e.ins().jump(*block, &[]);
    }

    /// Emit a path that ends, from a copy of the state, for when `condition` is not zero.
    pub(super) fn side_path(&mut self, condition: Reg, path: impl FnOnce(&mut Self)) {
        let (taken, rest) = self.e.fork(condition);
        self.take_path(taken, path, rest);
    }

    /// The same, for a path that is to lie straight ahead.
    pub(super) fn main_path(&mut self, condition: Reg, path: impl FnOnce(&mut Self)) {
        let opposite = self.e.not(condition);
        let (rest, taken) = self.e.fork(opposite);
        self.take_path(taken, path, rest);
    }

    /// What `then` gives if `condition` is not zero, and else what `otherwise` does. They may only read and guard.
    pub(super) fn choose(
        &mut self,
        condition: Reg,
        ty: Type,
        then: impl FnOnce(&mut Self) -> Reg,
        otherwise: impl FnOnce(&mut Self) -> Reg,
    ) -> Reg {
        self.failure();
        let (blocks, done) = (self.e.fork(condition), self.e.create_block());
        let (result, known) = (self.e.append_block_param(done, ty), (self.state.clone(), self.path.calls.clone()));
        self.e.switch_to_block(blocks.0);
        let first = then(self);
        self.e.ins().jump(done, &[first.into()]);
        // What one has learnt holds neither for the other, nor where they meet.
        (self.state, self.path.calls) = known.clone();
        self.e.switch_to_block(blocks.1);
        let second = otherwise(self);
        self.e.ins().jump(done, &[second.into()]);
        (self.state, self.path.calls) = known;
        self.e.continue_at(done);
        result
    }

    fn take_path(&mut self, taken: Block, path: impl FnOnce(&mut Self), rest: Block) {
        self.e.switch_to_block(taken);
        let saved = (self.state.clone(), self.op, self.before.clone(), self.failure);
        path(self);
        (self.state, self.op, self.before, self.failure) = saved;
        self.e.switch_to_block(rest);
    }
}

/// Whether a state, whose stack is written out, has all that another assumes.
fn implies(known: &State, assumed: &State) -> bool {
    let has_item = |(item, wanted): (&Item, &Item)| {
        (wanted.form == Form::Spilled || item.form == wanted.form)
            && item.kinds.within(wanted.kinds)
            && item.bounds.within(wanted.bounds)
    };
    let has_fact = |wanted: &Fact| {
        known.fact(wanted.key).is_some_and(|fact| {
            let has_word = match wanted.word {
                Held::Nowhere => true,
                Held::In(_) => fact.word == wanted.word,
                Held::Merged(_) => fact.word != Held::Nowhere,
            };
            has_word && fact.kinds.within(wanted.kinds) && fact.bounds.within(wanted.bounds)
        })
    };
    known.stack.iter().zip(&assumed.stack).all(has_item) && assumed.facts.iter().all(has_fact)
}
