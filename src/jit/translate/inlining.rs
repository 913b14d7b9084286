//! Translating a small function into its caller, with no frame of its own.
//!
//! That is sound for as long as the function has changed nothing: the call can simply be made
//! again, by the interpreter if a bet is lost, or for real on a path that needs a frame. So on each
//! path all guards must come before the first store or allocation, and nothing may be freed.
//!
//! Paths fork at each branch that has gone both ways, and at each call that has had several callees.
//! They meet again only after the outermost call. One that is given up is left as unreachable code.

use cranelift_codegen::ir::Block;

use super::common::*;
use super::instances::Unborn;
use super::paths::Edge;
use crate::compile::CellId;
use crate::jit::profile::Profile;
use crate::vm::routine::{Routine, RoutineData};

/// How many ops may be translated in place of one call, on all paths together.
const MAX_OPS: usize = 100;
/// A path that comes to a real call does its ops again there, so it may have only this many.
const MAX_REPEATED_OPS: usize = 12;
const MAX_DEPTH: usize = 3;

/// What the calling op does with the result.
#[derive(Clone)]
pub struct Ending {
    pub to: Dst,
    /// What it is then done with.
    pub operands: Vec<Item>,
    /// Results that only the real call's way back can deal with.
    pub refused: Kinds,
    /// The instance that is the result instead, if the function is its `__init__`.
    pub instance: Option<Unborn>,
}

impl Ending {
    pub fn on_stack(operands: Vec<Item>) -> Ending {
        Ending { to: Dst::Stack, operands, refused: Kinds::NOTHING, instance: None }
    }
}

/// A call whose function is being translated in place.
#[derive(Clone)]
pub struct Inlined<'a> {
    pub function: Reg,
    pub locals: Vec<Item>,
    pub ending: Ending,
    caller: (&'a RoutineData, &'a Profile, u32),
}

/// How far one path has come.
#[derive(Clone, Default)]
pub struct Path<'a> {
    pub calls: Vec<Inlined<'a>>,
    /// It has changed something, so no guard may follow.
    pub has_changed: bool,
    pub has_failed: bool,
    ops: usize,
}

/// What the paths of an op's call have come to.
#[derive(Default)]
pub struct Attempt {
    /// Each has the result on its stack.
    returns: Vec<Edge>,
    real_call: Option<Block>,
    needs_real_call: bool,
    ops: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Inlined,
    CallsForReal,
    Failed,
}

/// Paths that fork are worth having if one is inlined, and each of the others can make the real call.
fn together(outcomes: &[Outcome]) -> Option<()> {
    (outcomes.contains(&Outcome::Inlined) && !outcomes.contains(&Outcome::Failed)).then_some(())
}

impl<'a> Translator<'a> {
    pub(super) fn is_inlining(&self) -> bool {
        !self.path.calls.is_empty()
    }

    /// Something is about to be emitted that cannot be taken back.
    pub(super) fn note_effect(&mut self) {
        self.path.has_changed |= self.is_inlining();
    }

    /// Something is about to be emitted that an inlined function must not do.
    pub(super) fn needs_frame(&mut self) {
        self.path.has_failed |= self.is_inlining();
    }

    /// Call `values[0]` with the others, which are only borrowed, in place on each path that allows it.
    /// On `None` the op must go on to the real call, as if nothing had been emitted.
    pub(super) fn inline(&mut self, values: &[Item], ending: Ending) -> Option<Flow> {
        let may_fit = |routine: &Routine| self.may_inline(routine, values.len() - 1);
        (self.site().routines().iter().any(may_fit) && !self.site().is_distrusted).then_some(())?;
        if self.is_inlining() {
            return self.enter_any(values, &ending).map(|()| Flow::Ends);
        }
        // The failure is the op's, so it must be made outside the attempt.
        self.failure();
        let real_call = *self.attempt.real_call.insert(self.e.create_block());
        self.alternative(|this| this.enter_any(values, &ending));

        let Attempt { returns, needs_real_call, .. } = std::mem::take(&mut self.attempt);
        let saved = (self.state.clone(), self.op, self.before.clone(), self.failure);
        for edge in returns {
            self.take_up(edge);
            self.commit();
            let result = self.pop();
            self.produce(result, ending.to, &ending.operands);
            self.go_to(saved.1 + 1);
        }
        if needs_real_call {
            (self.state, self.op, self.before, self.failure) = saved;
            self.e.switch_to_block(real_call);
        }
        (!needs_real_call).then_some(Flow::Ends)
    }

    fn may_inline(&self, routine: &Routine, arguments: usize) -> bool {
        let (code, fits) = (routine.compiled(), routine.direct_arity.get() as usize == arguments);
        let is_recursive = self.is_inlining() && std::ptr::eq(self.routine, &**routine);
        fits && !is_recursive && code.handlers.is_empty() && self.path.calls.len() < MAX_DEPTH
    }

    /// End the block with the paths that `follow` emits, or else with a jump to the real call. The translator is then
    /// back where it was.
    fn alternative(&mut self, follow: impl FnOnce(&mut Self) -> Option<()>) -> Outcome {
        let [choice, start] = [(); 2].map(|()| self.e.create_block());
        self.e.ins().jump(choice, &[]);
        self.e.switch_to_block(start);
        let saved = (self.state.clone(), self.path.clone(), self.routine, self.profile, self.op);
        let (returns, needs_real_call) = (self.attempt.returns.len(), self.attempt.needs_real_call);
        let is_inlined = follow(self).is_some() && !self.path.has_failed;
        if !is_inlined {
            let given_up = self.attempt.returns.drain(returns..).map(|edge| edge.block());
            self.e.current_block().into_iter().chain(given_up).for_each(|block| self.e.close(block));
            self.attempt.needs_real_call = needs_real_call;
        }
        (self.state, self.path, self.routine, self.profile, self.op) = saved;

        let may_start_again = !self.path.has_changed && !self.path.has_failed && self.path.ops <= MAX_REPEATED_OPS;
        let (outcome, target) = match self.attempt.real_call {
            _ if is_inlined => (Outcome::Inlined, start),
            Some(real_call) if may_start_again => (Outcome::CallsForReal, real_call),
            _ => (Outcome::Failed, start),
        };
        self.attempt.needs_real_call |= outcome == Outcome::CallsForReal;
        self.e.switch_to_block(choice);
        self.e.ins().jump(target, &[]);
        outcome
    }

    /// Fork for each routine that the op has called.
    fn enter_any(&mut self, values: &[Item], ending: &Ending) -> Option<()> {
        let (site, function) = (self.site(), self.word_of(&mut values[0].clone(), Kinds::FUNCTION));
        let (found, mut outcomes) = (self.field(function, layout::FUNCTION_ROUTINE), Vec::new());
        self.guard_depth();
        for (index, routine) in site.routines().iter().enumerate() {
            let enter = |this: &mut Self| this.enter(routine, function, &values[1..], ending.clone());
            if index + 1 == site.routines().len() && !site.has_more_routines {
                self.guard_is(found, routine.as_value().bits());
                outcomes.push(self.alternative(enter));
                return together(&outcomes);
            }
            let is_this = self.e.equals(found, routine.as_value().bits());
            let (this_one, others) = self.e.fork(is_this);
            self.e.switch_to_block(this_one);
            outcomes.push(self.alternative(enter));
            self.e.switch_to_block(others);
        }
        outcomes.push(self.alternative(|_| None));
        together(&outcomes)
    }

    fn enter(&mut self, routine: &'a Routine, function: Reg, arguments: &[Item], ending: Ending) -> Option<()> {
        let profile = routine.jit.lend_profile().filter(|_| self.may_inline(routine, arguments.len()))?;
        let mut locals: Vec<Item> = arguments.iter().map(|argument| argument.lent()).collect();
        locals.resize(routine.compiled().locals.len(), Item::constant(&Value::MISSING));
        self.path.calls.push(Inlined { function, locals, ending, caller: (self.routine, self.profile, self.op) });
        (self.routine, self.profile, self.op) = (routine, profile, 0);
        self.follow()
    }

    /// Translate the paths that have been taken from this op, to the end of the outermost call.
    fn follow(&mut self) -> Option<()> {
        while self.site().samples > 0 && !self.site().is_distrusted && !self.path.has_failed {
            self.attempt.ops = Some(self.attempt.ops + 1).filter(|&ops| ops <= MAX_OPS)?;
            self.path.ops += 1;
            let mut op = *self.instruction().op();
            let flow = match (op, op.target().map(|target| target.0)) {
                (Op::Return { .. }, _) => self.leave_inlined()?,
                (_, Some(target)) if target <= self.op => return None,
                (_, Some(target)) => return self.branch(op, target),
                _ if is_inlinable(op) => self.translate(op)?,
                _ => return None,
            };
            if flow == Flow::Ends {
                return Some(());
            }
            self.op += 1;
        }
        None
    }

    fn follow_from(&mut self, op: u32) -> Option<()> {
        self.op = op;
        self.follow()
    }

    fn branch(&mut self, op: Op, target: u32) -> Option<()> {
        if let Op::Jump { .. } = op {
            return self.follow_from(target);
        }
        let (jumps, next) = (self.test(op)?, self.op + 1);
        if self.profile.site(next).samples == 0 {
            self.guard(jumps);
            return self.follow_from(target);
        } else if self.profile.site(target).samples == 0 {
            self.guard_against(jumps);
            return self.follow_from(next);
        }
        let (taken, not_taken) = self.e.fork(jumps);
        together(&[(not_taken, next), (taken, target)].map(|(block, op)| {
            self.e.switch_to_block(block);
            self.alternative(|this| this.follow_from(op))
        }))
    }

    /// Return to the calling op, and finish it unless it is the outermost.
    fn leave_inlined(&mut self) -> Option<Flow> {
        let [mut result] = self.sources();
        self.expect(&mut result, Kinds::VALUE);
        let Ending { to, operands, refused, instance } = self.path.calls.last()?.ending.clone();
        (!result.kinds.may_be(refused)).then_some(())?;
        let result = instance.map_or(result, |instance| self.give_birth(instance));
        (self.routine, self.profile, self.op) = self.path.calls.pop()?.caller;
        if self.is_inlining() {
            return self.produce(result, to, &operands);
        }
        self.push(result);
        let edge = self.edge();
        self.attempt.returns.push(edge);
        Some(Flow::Ends)
    }
}

/// Whether the op's fast form may do without a frame. Those that cannot say so as they are emitted.
fn is_inlinable(op: Op) -> bool {
    use Op::*;
    !matches!(
        op,
        Clear { .. }
            | MakeCell { .. }
            | LoadCell { cell: CellId::Own(_) }
            | StoreCell { cell: CellId::Own(_) }
            | MakeFunction { .. }
            | GetIter { .. }
            | ListAppend { .. }
    )
}
