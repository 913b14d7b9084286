//! Translating a small function into its caller, with no frame of its own.
//!
//! That is sound for as long as the function has changed nothing: if one of its bets is lost, the
//! call can simply be made again by the interpreter. So on each path that it has been seen to take,
//! all its guards must come before its first store or allocation, and it may neither call a helper
//! nor free anything. An attempt that is given up is left behind as unreachable code.

use super::common::*;
use super::paths::Edge;
use crate::vm::routine::Routine;

/// How many ops may be translated in place of one call, on all paths together.
const MAX_OPS: usize = 64;
const MAX_DEPTH: usize = 3;

/// A call whose function is being translated in place.
#[derive(Clone)]
pub struct Inlined {
    pub function: Reg,
    pub locals: Vec<Item>,
}

/// How the attempt to inline an op's call is going.
#[derive(Default)]
pub struct Attempt {
    pub calls: Vec<Inlined>,
    /// This path has changed something, so no guard may follow.
    pub has_changed: bool,
    pub has_failed: bool,
    ops: usize,
}

impl<'a> Translator<'a> {
    pub(super) fn is_inlining(&self) -> bool {
        !self.attempt.calls.is_empty()
    }

    /// Something is about to be emitted that cannot be taken back.
    pub(super) fn note_effect(&mut self) {
        self.attempt.has_changed |= self.is_inlining();
    }

    /// Something is about to be emitted that an inlined function must not do.
    pub(super) fn needs_frame(&mut self) {
        self.attempt.has_failed |= self.is_inlining();
    }

    pub(super) fn guard_routine(&mut self, function: &mut Item, routine: &Routine) -> Reg {
        let function = self.word_of(function, Kinds::FUNCTION);
        let found = self.field(function, layout::FUNCTION_ROUTINE);
        self.guard_is(found, routine.as_value().bits());
        function
    }

    /// Guard that the recursion limit allows one more call.
    pub(super) fn guard_depth(&mut self) {
        let (calls, depth) = (self.call_stack(), self.attempt.calls.len());
        self.check_once(Key::fixed(calls, Part::Exceeds(depth)), |this| {
            let headroom = this.e.load(calls, layout::HEADROOM);
            let is_allowed = this.e.compare(IntCC::SignedGreaterThan, headroom, depth as i64);
            this.guard(is_allowed);
        });
    }

    /// The result of calling `values[0]` with the others, if it can be had without a call. It must be none
    /// of the kinds `refused`. The values are only borrowed. On `None`, nothing has been emitted that will run.
    pub(super) fn try_inline(&mut self, values: &[Item], refused: Kinds) -> Option<Item> {
        let routine = self.site().routine()?;
        let code = routine.compiled();
        let is_small = code.ops.len() <= MAX_OPS && code.handlers.is_empty() && self.attempt.calls.len() < MAX_DEPTH;
        if !is_small || routine.plain_arity.get() as usize != values.len() - 1 || self.site().is_distrusted {
            return None;
        }
        if self.is_inlining() {
            return self.inline(routine, values, refused);
        }
        let (choice, attempt) = (self.e.create_block(), self.e.create_block());
        // The failure is the op's, so it must be made outside the attempt.
        self.failure();
        self.e.ins().jump(choice, &[]);
        self.e.switch_to_block(attempt);
        let saved = self.state.clone();
        let result = self.inline(routine, values, refused).filter(|_| !self.attempt.has_failed);
        let (rest, has_changed) = (self.e.create_block(), std::mem::take(&mut self.attempt).has_changed);
        match result {
            Some(_) => _ = self.e.ins().jump(rest, &[]),
            None => {
                self.e.unreachable();
                self.state = saved;
            }
        }
        self.e.switch_to_block(choice);
        self.e.ins().jump(if result.is_some() { attempt } else { rest }, &[]);
        self.e.switch_to_block(rest);
        result.inspect(|_| _ = has_changed.then(|| self.commit()))
    }

    fn inline(&mut self, routine: &'a Routine, values: &[Item], refused: Kinds) -> Option<Item> {
        let profile = routine.jit.lend_profile()?;
        let function = self.guard_routine(&mut values[0].clone(), routine);
        self.guard_depth();
        let mut locals: Vec<Item> = values[1..].iter().map(|value| value.lent()).collect();
        locals.resize(routine.compiled().locals.len(), Item::constant(&Value::MISSING));
        let (outer, depth) = ((self.routine, self.profile, self.op), self.attempt.calls.len());
        self.attempt.calls.push(Inlined { function, locals });
        (self.routine, self.profile, self.op) = (routine, profile, 0);
        let mut returns = Vec::new();
        self.follow(refused, &mut returns);
        (self.routine, self.profile, self.op) = outer;
        // Several results meet in a slot of the frame's stack. The interpreter has one to spare only for its own call.
        self.attempt.has_failed |= returns.len() > 1 && depth > 0;
        self.attempt.has_changed |= returns.len() > 1;
        self.attempt.calls.truncate(depth);
        if self.attempt.has_failed {
            self.abandon(returns);
            return None;
        }
        self.join(returns);
        Some(self.pop())
    }

    /// Translate the paths that the function has taken from this op. Each ends in an edge, with the result pushed.
    fn follow(&mut self, refused: Kinds, returns: &mut Vec<Edge>) {
        let has_returned = self.follow_to_return(refused, returns).is_some();
        self.attempt.has_failed |= !has_returned;
        returns.push(self.edge());
    }

    fn follow_to_return(&mut self, refused: Kinds, returns: &mut Vec<Edge>) -> Option<()> {
        while self.site().samples > 0 && !self.site().is_distrusted && !self.attempt.has_failed {
            self.attempt.ops = Some(self.attempt.ops + 1).filter(|&ops| ops <= MAX_OPS)?;
            let (mut op, next) = (*self.instruction().op(), self.op + 1);
            self.op = match (op, op.target().map(|target| target.0)) {
                (Op::Return { .. }, _) => {
                    let [mut result] = self.sources();
                    self.expect(&mut result, Kinds::VALUE);
                    return (!result.kinds.may_be(refused)).then(|| _ = self.push(result));
                }
                (_, Some(target)) if target < next => return None,
                (Op::Jump { .. }, Some(target)) => target,
                (_, Some(target)) => {
                    let jumps = self.test(op)?;
                    self.branch(jumps, target, refused, returns)
                }
                _ if is_inlinable(op) => self.translate(op).map(|_| next)?,
                _ => return None,
            };
        }
        None
    }

    /// Give the op to go on at after a conditional jump. If both ways have been seen, the other is followed first.
    fn branch(&mut self, jumps: Reg, target: u32, refused: Kinds, returns: &mut Vec<Edge>) -> u32 {
        let next = self.op + 1;
        if self.profile.site(next).samples == 0 {
            self.guard(jumps);
            return target;
        } else if self.profile.site(target).samples == 0 {
            self.guard_against(jumps);
            return next;
        }
        let saved = (self.attempt.calls.clone(), self.attempt.has_changed);
        self.side_path(jumps, |this| {
            this.op = target;
            this.follow(refused, returns);
        });
        (self.attempt.calls, self.attempt.has_changed) = saved;
        next
    }
}

/// Whether the op's fast form may do without a frame. Those that cannot say so as they are emitted.
fn is_inlinable(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Load { .. }
            | LoadTwo { .. }
            | LoadThree { .. }
            | Store { .. }
            | StoreTwo { .. }
            | LoadCell { cell: crate::compile::CellId::Free(_) }
            | StoreCell { cell: crate::compile::CellId::Free(_) }
            | Pop
            | Unpack { .. }
            | BuildTuple { .. }
            | Unary { .. }
            | Binary { .. }
            | InPlace { .. }
            | Compare { .. }
            | Is { .. }
            | GetItem { .. }
            | SetItem { .. }
            | GetAttr { .. }
            | SetAttr { .. }
            | LoadMethod { .. }
            | Call { .. }
            | CallMethod { .. }
            | CallKeywords { .. }
    )
}
