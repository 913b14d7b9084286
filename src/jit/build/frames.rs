//! Entering and leaving frames: the region's own, and those of the functions that are inlined.

use std::rc::Rc;

use super::common::*;
use super::{Entry, MAX_NODES};
use crate::compile::CodeKind;
use crate::jit::flow;
use crate::jit::ir::{Call, Callee, FrameState};
use crate::types::function::FUNCTION;
use crate::vm::routine::RoutineData;

/// A region that examples lead may have twice as many frames.
const MAX_DEPTH: usize = 10;
/// How many ops of a function may have run if it is to be inlined: anywhere; in itself, or with a loop in it; or at all.
const TINY: usize = 12;
const SMALL: usize = 40;
const LARGE: usize = 160;
/// A region with more of these spends its time in them, so that a larger one would only take longer to compile.
const MAX_RUNTIME_CALLS: usize = 20;

/// Where a frame holds the value at `index` among its locals and its stack.
pub fn slot(start: usize, index: usize, realm: Realm) -> Place {
    Place::value(start + layout::LOCALS + index * layout::WORD, realm)
}

impl Builder {
    pub(super) fn push_frame(
        &mut self,
        routine: &RoutineData,
        values: &[Id],
        sequel: Sequel,
        taken: Option<Rc<[bool]>>,
    ) {
        let routine = Kept::of_routine(routine);
        self.assume_unchanged(routine.bits());
        self.state.frames.push(FrameState { routine, base: self.state.values.len(), op: 0, sequel, taken });
        self.graph.depth = self.graph.depth.max(self.state.frames.len());
        values.iter().for_each(|&value| self.push(value));
    }

    /// The values of a frame that has been called: its function, no generator, no exception, its parameters and its other locals.
    pub(super) fn called_frame(&mut self, routine: &RoutineData, function: Id, parameters: &[Id]) -> Vec<Id> {
        let mut values = [&[function, self.none(), self.none()], parameters].concat();
        values.resize(3 + routine.compiled().locals.len(), self.missing());
        values
    }

    /// The locals and the stack of a frame that the interpreter has, which starts `start` bytes from `base`.
    pub(super) fn take_over(&mut self, base: Id, start: usize, taken: &[bool], depth: usize, realm: Realm) -> Vec<Id> {
        let is_taken = taken.iter().copied().chain(std::iter::repeat_n(true, depth));
        let take = |(index, is_taken): (usize, bool)| match (is_taken, slot(start, index, realm)) {
            (true, place) => self.emit(Kind::Take(place), &[base, base], Rep::Word, Ty::ANYTHING),
            (false, place) => self.load(place, base, Ty::ANYTHING),
        };
        is_taken.enumerate().map(take).collect()
    }

    /// Write the innermost frame's values back to where [`Builder::take_over`] found them, and give the top of its stack.
    pub(super) fn write_back(&mut self, base: Id, start: usize) -> Step<Id> {
        let frame = self.state.frame().clone();
        let is_taken = |taken: &[bool], index| taken.get(index) != Some(&false);
        let count = self.state.values.len() - frame.first_local();
        for index in (0..count).filter(|&index| frame.taken.as_ref().is_some_and(|taken| is_taken(taken, index))) {
            let word = self.word(self.state.values[frame.first_local() + index])?;
            self.perform(Kind::Store(slot(start, index, Realm::Generator)), &[base, base, word]);
        }
        let index = self.number(slot(start, count, Realm::Generator).offset.into());
        Ok(self.pure(Kind::Element(1), &[base, index], Rep::Int, Ty::RAW))
    }

    pub(super) fn build_region(&mut self, routine: &RoutineData, entry: Entry) -> Flow {
        let code = routine.compiled();
        let any_function = Ty::instance(&FUNCTION);
        let (values, taken, op) = match entry {
            Entry::Call => {
                let function = self.emit(Kind::Input(0), &[], Rep::Word, any_function);
                let arguments = self.emit(Kind::Input(1), &[], Rep::Int, Ty::RAW);
                let mut load =
                    |index| self.load(Place::value(index * layout::WORD, Realm::Fixed), arguments, Ty::VALUE);
                let parameters = Vec::from_iter((0..code.parameters.count()).map(&mut load));
                (self.called_frame(routine, function, &parameters), None, 0)
            }
            Entry::Frame { op, depth } => {
                let head = routine.jit.lend_profile().and_then(|profile| profile.site(op).head.as_ref());
                if let Some(head) = head.filter(|_| code.kind != CodeKind::Generator) {
                    self.extent = head.ops.clone();
                }
                let taken = flow::written_in(code, self.extent.clone());
                self.examples.add_locals(routine, &taken);
                let frame = self.emit(Kind::Input(0), &[], Rep::Int, Ty::RAW);
                let values = vec![self.load(layout::FRAME_FUNCTION, frame, any_function), self.none(), self.none()];
                ([values, self.take_over(frame, 0, &taken, depth, Realm::Fixed)].concat(), Some(taken), op)
            }
        };
        self.push_frame(routine, &values, Sequel::Answer, taken);
        self.run_frame(op).map(drop)
    }

    /// Have the interpreter go on with the op, in the region's own frame.
    pub(super) fn hand_back(&mut self) -> Flow {
        self.leave_if_handling()?;
        let frame = self.pure(Kind::Input(0), &[], Rep::Int, Ty::RAW);
        let top = self.write_back(frame, 0)?;
        let instruction = self.address(self.routine().instruction(self.position()));
        self.store(layout::FRAME_IP, frame, instruction, None)?;
        let redo = self.address(&*crate::vm::ops::sequels::REDO);
        self.perform(Kind::HandBack, &[redo, top]);
        Ok(())
    }

    /// Hold values until here and then let go of them, the last first, so that they are finalized in their usual order.
    pub(super) fn let_go_of_all(&mut self, values: &[Id]) {
        let is_kept = |&value: &Id| self.graph[value].is_counted() && self.may_be_last_reference(value);
        let kept = Vec::from_iter(values.iter().rev().copied().filter(is_kept));
        if kept.len() > 1 {
            self.perform(Kind::Keep, &kept);
        }
        values.iter().for_each(|&value| self.let_go(value));
    }

    pub(super) fn pop_frame(&mut self) -> FrameState {
        let frame = self.state.frames.pop().expect("a path is in a frame");
        let values = self.state.values.split_off(frame.base);
        self.let_go_of_all(&values);
        frame
    }

    pub(super) fn return_value(&mut self) -> Flow {
        let is_outermost = self.state.frames.len() == 1;
        if is_outermost && self.state.frame().taken.is_some() {
            return if self.code().kind == CodeKind::Generator { self.hand_back() } else { self.exit(Cause::Finished) };
        }
        let [result] = self.sources()?;
        if self.state.frame().sequel == super::folds::after_item() {
            return self.end_fold();
        } else if !is_outermost {
            return self.leave_with(result);
        }
        let result = self.word(result)?;
        self.pop_frame();
        self.perform(Kind::Return, &[result]);
        Ok(())
    }

    /// The path has come to a `return` or a `yield` of an inlined frame.
    pub(super) fn leave_with(&mut self, result: Id) -> Flow {
        self.pop_operands();
        self.push(result);
        let edge = self.edge();
        self.scope.results.push(edge);
        Ok(())
    }

    /// Whether a routine's code is to be built in place. `gains` says that a virtual object would otherwise escape, and
    /// `first` is a function's first argument.
    pub(super) fn will_inline(&mut self, routine: &RoutineData, gains: bool, first: Option<Id>) -> bool {
        let Some(why) = self.objection(routine, gains, first.is_some_and(|first| self.leads_on(first))) else {
            return true;
        };
        let caller = &self.code().name;
        let line = self.code().positions[self.position() as usize].line;
        let remark = format!("{} is not inlined at {caller}:{line}: {why}", routine.compiled().qualname);
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
        false
    }

    fn runtime_calls(&self) -> usize {
        let calls_runtime = |kind| matches!(kind, Kind::Call(Call { callee: Callee::Runtime(..), is_pure: false, .. }));
        self.graph.nodes.iter().filter(|node| calls_runtime(node.kind)).count()
    }

    fn objection(&self, routine: &RoutineData, gains: bool, leads_on: bool) -> Option<&'static str> {
        let Some(size) = routine.jit.lend_profile().map(|profile| profile.size(routine.compiled())) else {
            return Some("it has not run yet");
        };
        let copies = self.state.frames.iter().filter(|frame| std::ptr::eq(frame.routine.routine(), routine)).count();
        // In a generator of its own, it could not run the next one in place.
        let is_in_own_generator = self.state.frames.iter().map(|frame| frame.routine.routine()).any(|running| {
            let children = 0..routine.compiled().children.len();
            running.compiled().kind == CodeKind::Generator
                && children.into_iter().any(|child| std::ptr::eq(&**routine.child(child), running))
        });
        // A method that calls its own name on several classes would fill the region with a tree of copies.
        let most_namesakes = if self.graph.nodes.len() < MAX_NODES / 8 { 2 } else { 0 };
        let is_namesake = |frame: &&FrameState| *frame.routine.routine().compiled().name == *routine.compiled().name;
        let namesakes = self.state.frames.iter().filter(is_namesake).count();
        let is_small = size.ops <= SMALL;
        Some(match () {
            () if size.ops == 0 => "it has not run yet",
            () if routine.jit.is_not_inlined.get() || size.has_unsupported => "it often needs the interpreter",
            () if !self.may_inline || self.state.frames.len() >= MAX_DEPTH << u8::from(self.is_led()) => {
                "the region is too deep"
            }
            () if self.graph.nodes.len() > MAX_NODES / if size.ops <= TINY { 2 } else { 3 } => "the region is full",
            () if leads_on && size.ops <= LARGE && !size.has_loop && !is_in_own_generator => return None,
            () if is_in_own_generator || copies > usize::from(is_small && !size.has_loop) => "it is recursive",
            () if size.has_call && namesakes > most_namesakes => "it is recursive",
            () if size.ops > TINY && !gains && self.runtime_calls() > MAX_RUNTIME_CALLS => {
                "the region mostly calls the runtime"
            }
            () if size.ops > LARGE => "it is too large",
            () if size.has_loop && !is_small && !gains => "its loop is worth a call",
            () if size.ops > TINY && !self.site().is_hot() && !gains => "the call is rare",
            () => return None,
        })
    }

    /// Build a function's code in place. The op's operands have left the stack.
    pub(super) fn inline(&mut self, routine: &RoutineData, function: Id, parameters: &[Id], sequel: Sequel) -> Flow {
        let values = self.called_frame(routine, function, parameters);
        self.push_frame(routine, &values, sequel, None);
        for edge in self.run_frame(0)? {
            self.take_up(edge);
            let result = self.pop();
            let flow = if matches!(self.op(), Op::Return { .. }) {
                self.pop_frame();
                self.push(result);
                self.take_result(sequel)
            } else {
                self.unwind_frame(result)
            };
            self.settle(flow)?;
        }
        Ok(())
    }

    /// Go on from a function's result, which is on top of the stack. This is the usual case of `vm::ops::sequels`.
    pub(super) fn take_result(&mut self, sequel: Sequel) -> Flow {
        (self.state.resume, self.state.has_acted) = (Resume::After(sequel), false);
        let result = self.peek(1);
        match sequel {
            Sequel::Answer | Sequel::Generator | Sequel::Next => {}
            Sequel::Iter => self.expect_iterator(result)?,
            Sequel::Init => {
                self.expect(result, Kinds::NONE)?;
                self.discard(1);
                return self.finish();
            }
            Sequel::New => {
                let class = self.known(self.peek(3)).and_then(|class| class.downcast().ok()).need()?;
                self.expect_class(result, &class)?;
            }
            Sequel::Own(_) => return self.weigh(),
            Sequel::Inequality => {
                let are_equal = self.expect(result, Kinds::BOOL).and_then(|truth| self.plain_truth(truth))?;
                let differ = self.not(are_equal);
                self.discard(1);
                self.push(differ);
            }
            Sequel::Truth => _ = self.expect(result, Kinds::BOOL)?,
            Sequel::Len => {
                let len = self.small_int(result)?;
                self.narrow(len, Bounds::NOT_NEGATIVE)?;
            }
            Sequel::Operator | Sequel::Reflected | Sequel::InPlace | Sequel::Comparison => {
                let is_declined = self.is_constant(result, &Value::NOT_IMPLEMENTED)?;
                self.guard_that(is_declined, false)?;
            }
        }
        let result = self.pop();
        self.discard(sequel.kept());
        self.push(result);
        self.finish()
    }
}
