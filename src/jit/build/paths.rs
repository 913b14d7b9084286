//! The order in which paths are followed through one frame's ops.
//!
//! Ops are built in an order that lets every path to one arrive first, so that what they all know is still known.

use std::collections::BTreeMap;

use super::MAX_NODES;
use super::common::*;
use super::state::State;
use crate::types::class::TYPE;
use crate::types::function::FUNCTION;
use crate::types::str::STR;

/// A path that is waiting: a block that has no end yet, and what is known there.
#[derive(Clone)]
pub struct Edge {
    pub block: BlockId,
    pub state: State,
}

/// A place in the order of building: an op's index, and where beside that op.
pub type Rank = (u32, Beside);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Beside {
    /// The head of the `for` loop whose body starts here.
    Before,
    At,
    /// The head of the loop that ends here, for a path that came in by the middle.
    After,
}

/// The paths of one run of a frame.
#[derive(Default)]
pub struct Scope {
    /// By rank, op and variant.
    pub waiting: BTreeMap<(Rank, u32, u64), Vec<Edge>>,
    /// Paths that have forked, and must do their op again.
    pub forks: Vec<Edge>,
    /// The heads of the loops that are being built, and the paths that have come back to each.
    pub loops: Vec<(u32, Vec<Edge>)>,
    /// Paths that are at a `return` or a `yield` of an inlined frame, with its value on the stack; or else with an exception.
    pub results: Vec<Edge>,
}

impl Builder {
    pub(super) fn edge(&mut self) -> Edge {
        Edge { block: self.block, state: std::mem::take(&mut self.state) }
    }

    pub(super) fn take_up(&mut self, edge: Edge) {
        (self.block, self.state) = (edge.block, edge.state);
    }

    pub(super) fn next(&mut self) -> Flow {
        self.go_to(self.position() + 1)
    }

    /// Hand the path to an op.
    pub(super) fn go_to(&mut self, target: u32) -> Flow {
        let from = std::mem::replace(&mut self.state.frame_mut().op, target);
        (self.state.resume, self.state.has_acted) = (Resume::Before, false);
        if self.state.frames.len() == 1 && !self.extent.contains(&target) {
            return self.exit(Cause::Finished);
        } else if self.site().samples == 0 {
            return self.exit(Cause::Unvisited);
        }
        let Some(head) = &self.site().head else {
            // Before paths meet, so that only those poll that have let go of something.
            self.poll_if_needed();
            return self.wait((target, Beside::At), self.variant());
        };
        self.leave_if_handling()?;
        self.bet_on_locals(head)?;
        let start = *head.ops.start();
        let end = *head.ops.end();
        match self.scope.loops.iter().position(|(head, _)| *head == target) {
            Some(index) => {
                let edge = self.edge();
                self.scope.loops[index].1.push(edge);
                Ok(())
            }
            None if head.ops.contains(&from) => self.wait((end, Beside::After), 0),
            None => self.wait((start, if start == target { Beside::At } else { Beside::Before }), 0),
        }
    }

    fn wait(&mut self, rank: Rank, variant: u64) -> Flow {
        let key = (rank, self.position(), variant);
        let edge = self.edge();
        self.scope.waiting.entry(key).or_default().push(edge);
        Ok(())
    }

    /// Paths stay apart while they hold different methods that are about to be called, or the classes and names that
    /// lead to them; different answers to a test,
    /// different exceptions, or a long int that one has read and may only be putting back.
    fn variant(&self) -> u64 {
        let stack = &self.state.values[self.state.frame().first_local() + self.code().locals.len()..];
        let is_tested = matches!(self.op(), Op::JumpIf { test: Src::Stack, .. } | Op::JumpIfOrPop { .. });
        let tells = |&(index, &value): &(usize, &Id)| {
            let is_constant = matches!(self.graph[value].kind, Kind::Constant(_));
            let ty = self.graph[value].ty;
            let is_method =
                ty.is(&FUNCTION) || ty.is(&STR) || ty.exact_class().is_some_and(|it| it.class().is_subtype(&TYPE));
            let is_read_long = matches!(self.graph[value].kind, Kind::Load(_)) && self.kinds(value) == Kinds::ANY_INT;
            (is_read_long || is_constant && (is_method || is_tested && index + 1 == stack.len()))
                && self.graph.nodes.len() < MAX_NODES / 2
        };
        let caught = self.being_handled().map_or(0, |raised| u64::from(raised.0));
        let class = self.dividing_class().filter(|_| self.graph.nodes.len() < MAX_NODES / 3).map_or(0, Kept::bits);
        stack
            .iter()
            .enumerate()
            .filter(tells)
            .fold(caught ^ class << 16, |all, (_, value)| all.wrapping_mul(8191) + u64::from(value.0) + 1)
    }

    /// The class of the path's divider, if that is known and some frame will use the object again.
    pub(super) fn dividing_class(&self) -> Option<Kept> {
        let divider = self.state.divider?;
        let mut end = self.state.values.len();
        let is_in_use = self.state.frames.iter().rev().any(|frame| {
            let routine = frame.routine.routine();
            let values = &self.state.values[frame.first_local()..std::mem::replace(&mut end, frame.base)];
            // A frame that is making a call has read what its op names.
            let op = frame.op as usize + usize::from(frame.base != self.state.frame().base);
            let live = routine.jit.lend_profile().map_or(0, |profile| profile.live[op]);
            let is_live =
                |index: usize| index >= routine.compiled().locals.len() || live.unbounded_shr(index as u32) & 1 != 0;
            values.iter().enumerate().any(|(index, &value)| value == divider && is_live(index))
        });
        self.ty(divider).exact_class().filter(|_| is_in_use)
    }

    /// Leave the path on which the condition is as given to do the op again, and go on with the other.
    pub(super) fn fork(&mut self, condition: Id, holds: bool) -> Flow {
        if self.state.has_acted || self.state.resume != Resume::Before {
            return self.guard_that(condition, !holds);
        }
        let (other, is_possible) = self.split(condition, holds);
        if is_possible {
            let edge = self.edge();
            self.scope.forks.push(edge);
        }
        other.map(|other| self.take_up(other)).ok_or(Stop::Ended)
    }

    /// End with `likely` if the condition is as wanted, and else with `otherwise`.
    pub(super) fn branch(
        &mut self,
        condition: Id,
        wanted: bool,
        likely: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (other, is_possible) = self.split(condition, wanted);
        let operands = self.operands.clone();
        if is_possible {
            let flow = likely(self);
            self.settle(flow)?;
        }
        let Some(other) = other else { return Ok(()) };
        self.take_up(other);
        self.operands = operands;
        otherwise(self)
    }

    /// See that a path has ended, whatever has become of its op.
    pub(super) fn settle(&mut self, flow: Flow) -> Flow {
        let flow = match flow {
            Err(Stop::Decline) if self.state.has_acted => Err(Stop::Abandon),
            Err(Stop::Decline) if self.state.resume != Resume::Before => self.exit(Cause::Guard),
            Err(Stop::Decline) => self.slowly(),
            flow => flow,
        };
        debug_assert!(flow != Err(Stop::Decline), "{:?} has no slow form", self.op());
        if flow == Err(Stop::Ended) { Ok(()) } else { flow.map_err(|_| Stop::Abandon) }
    }

    /// Go on if the condition holds, and end the other path with `otherwise`.
    pub(super) fn divert(&mut self, condition: Id, otherwise: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (other, holds) = self.split(condition, true);
        if let Some(other) = other {
            let own = self.edge();
            let operands = self.operands.clone();
            self.take_up(other);
            let flow = otherwise(self);
            self.settle(flow)?;
            self.take_up(own);
            self.operands = operands;
        }
        if holds { Ok(()) } else { Err(Stop::Ended) }
    }

    pub(super) fn poll_if_needed(&mut self) {
        if std::mem::take(&mut self.state.needs_poll) {
            self.emit_with_exit(Kind::Poll, &[], Rep::Word, Ty::NOTHING);
        }
    }

    /// Build the op that the path is at.
    pub(super) fn build_op(&mut self) -> Flow {
        self.fuel = self.fuel.checked_sub(1).filter(|_| !crate::object::poll::must_stop()).ok_or(Stop::Abandon)?;
        if self.state.objects.len() > 32 {
            self.state.forget_unreachable_objects();
        }
        self.state.forget_oldest_facts();
        self.poll_if_needed();
        let flow = if self.graph.nodes.len() > MAX_NODES { self.exit(Cause::Unsupported) } else { self.quickly() };
        self.settle(flow)
    }

    /// Follow the paths that wait before `end`.
    pub(super) fn follow_paths(&mut self, end: Rank) -> Flow {
        loop {
            if let Some(fork) = self.scope.forks.pop() {
                self.take_up(fork);
                self.build_op()?;
                continue;
            }
            let Some(first) = self.scope.waiting.first_entry().filter(|first| first.key().0 < end) else {
                return Ok(());
            };
            let edges = first.remove();
            self.merge(edges)?;
            match &self.site().head {
                Some(head) => self.build_loop(head)?,
                None => self.build_op()?,
            }
        }
    }

    /// Follow every path through the innermost frame from `op`, and give those that come to its end.
    pub(super) fn run_frame(&mut self, op: u32) -> Step<Vec<Edge>> {
        let outer = std::mem::take(&mut self.scope);
        // Coming in is no turn of any loop.
        self.state.frame_mut().op = u32::MAX;
        let started = self.go_to(op);
        self.settle(started)?;
        self.follow_paths((u32::MAX, Beside::After))?;
        Ok(std::mem::replace(&mut self.scope, outer).results)
    }
}
