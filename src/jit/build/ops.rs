//! Which part of the builder takes each op, and how an op ends.

use super::common::*;
use super::objects::MAX_PARTS;
use crate::compile::{ChildId, Conversion, UnaryOp};

impl Builder {
    /// The op's fast form.
    pub(super) fn quickly(&mut self) -> Flow {
        use Op::*;
        let op = self.op();
        self.operands = self.top(crate::jit::flow::fixed_operands(op)).into();
        match op {
            Load { .. } | LoadTwo { .. } | LoadThree { .. } => return self.load_variables(),
            Store { to, .. } => return self.store_variable(to),
            StoreTwo { first, second } => return self.store_two(first, second),
            Clear { slot } => return self.clear(slot),
            Delete { place: Dst::Local(local) } => return self.delete(local),
            MakeCell { slot } => return self.make_cell(slot),
            LoadCell { cell } => return self.load_cell(cell),
            StoreCell { cell } => return self.store_cell(cell),
            Pop | Copy { .. } | Swap { .. } => return self.shuffle(op),
            Jump { target } => return self.go_to(target.0),
            Is { .. } | JumpIfIs { .. } => return self.identity(),
            JumpUnlessCaught { target } => return self.jump_unless_caught(target.0),
            LeaveHandler => return self.leave_handler(),
            LoadHandled => return self.handled_here().and_then(|(raised, _)| self.answer(raised)),
            Raise { cause: false } => return self.raise(),
            Propagate => return self.propagate(),
            Return { .. } => return self.return_value(),
            Yield { .. } | YieldFrom => return self.yield_value(),
            BuildTuple { len } | BuildList { len } if len as usize <= MAX_PARTS => return self.build_sequence(len),
            BuildSlice => return self.build_slice(),
            MakeFunction { child, defaults, keyword_defaults, annotate } => {
                return self.make_function(child, [defaults, keyword_defaults, annotate]);
            }
            _ => (self.site().distrust < 2).need()?,
        }
        match op {
            Unary { op: UnaryOp::Not, .. } | JumpIf { .. } => self.sources().and_then(|[tested]| self.test(tested)),
            JumpIfOrPop { .. } => self.test(self.peek(1)),
            Unary { op, .. } => self.unary(op),
            Binary { op, .. } | InPlace { op, .. } => self.binary(op),
            Compare { op, .. } | JumpIfCompare { op, .. } => self.comparison(op),
            In { .. } | JumpIfIn { .. } => self.membership(),
            GetIter { .. } => self.get_iter(),
            ForIter { .. } => self.for_iter(),
            GetItem { .. } => self.get_item(),
            SetItem { .. } => self.set_item(),
            Unpack { len, .. } => self.unpack(len as usize),
            UnpackStar { before, after } => self.unpack_star(before as usize, after as usize),
            MatchSequence => self.match_flag(flag::SEQUENCE),
            MatchMapping => self.match_flag(flag::MAPPING),
            GetLen => self.match_len(),
            MatchClass { positional, names } => self.match_class(positional as usize, names),
            ListAppend { .. } | SetAdd { .. } | DictInsert { .. } => self.add_to_display(op),
            BuildString { len } => self.joined_constants(&self.top(len as usize)).and_then(|text| self.answer(text)),
            Format { conversion: Conversion::None, spec: false } => {
                let value = self.peek(1);
                self.case(value)?.is(&crate::types::str::STR).need().and_then(|()| self.answer(value))
            }
            BuildDict { len } => self.build_dict(len as usize),
            MergeKeywords | ListExtend | ListToTuple => self.join_arguments(op),
            GetAttr { name, .. } | LoadMethod { name, .. } => self.get_attr(self.name(name)),
            SetAttr { name, .. } => self.set_attr(self.name(name)),
            LoadSuperMethod { name } => self.load_super_method(self.name(name)),
            Call { .. } | CallMethod { .. } | CallKeywords { .. } | ExitWith { .. } => {
                let (callee, arguments, names) = self.call_operands()?;
                self.call(callee, &arguments, &names)
            }
            CallUnpacked { keywords } => self.call_unpacked(keywords),
            EnterWith => self.enter_with(),
            _ => Err(Stop::Decline),
        }
    }

    /// Take off the stack what the op is done with once it has its answer.
    pub(super) fn pop_operands(&mut self) {
        let op = self.op();
        let (pops, _) = op.stack_effect(false);
        self.discard(match op {
            Op::ListAppend { depth, .. } | Op::SetAdd { depth, .. } | Op::DictInsert { depth, .. } => pops - depth,
            Op::JumpIfOrPop { .. } | Op::ForIter { .. } => 0,
            _ => pops,
        } as usize);
    }

    pub(super) fn answer(&mut self, answer: Id) -> Flow {
        self.answer_with(&[answer])
    }

    pub(super) fn answer_with(&mut self, answers: &[Id]) -> Flow {
        self.pop_operands();
        answers.iter().for_each(|&answer| self.push(answer));
        self.finish()
    }

    pub(super) fn answer_none(&mut self) -> Flow {
        let none = self.none();
        self.answer(none)
    }

    /// The rest of an op whose answer is on top of the stack, as `vm::ops::sequels::finish` does it.
    pub(super) fn finish(&mut self) -> Flow {
        use Op::*;
        (self.state.resume, self.state.has_acted) = (Resume::After(Sequel::Answer), false);
        match self.op() {
            Binary { to, .. } | InPlace { to, .. } | GetItem { to, .. } => self.assign_top(to)?,
            SetItem { .. } | SetAttr { .. } | ListAppend { .. } | SetAdd { .. } | DictInsert { .. } => self.discard(1),
            Unary { op: UnaryOp::Not, .. } => self.push_truth(false)?,
            Is { when, .. } | In { when, .. } => self.push_truth(when)?,
            JumpIf { when, target, .. }
            | JumpIfCompare { when, target, .. }
            | JumpIfIs { when, target, .. }
            | JumpIfIn { when, target, .. } => return self.jump_on_truth(when, target.0, 0),
            JumpIfOrPop { when, target } => return self.jump_on_truth(when, target.0, 1),
            ForIter { to, body } => {
                let has_item = self.has_kind(self.peek(1), Kinds::VALUE);
                let turn = |this: &mut Self| this.assign_top(to).and_then(|()| this.go_to(body.0));
                return self.branch(has_item, true, turn, |this| {
                    this.discard(2);
                    this.next()
                });
            }
            _ => {}
        }
        self.next()
    }

    fn pop_truth(&mut self) -> Step<Id> {
        let answer = self.peek(1);
        let truth = self.plain_truth(answer).or_else(|_| {
            self.expect(answer, Kinds::BOOL)?;
            self.plain_truth(answer)
        })?;
        self.discard(1);
        Ok(truth)
    }

    fn push_truth(&mut self, when: bool) -> Flow {
        let truth = self.pop_truth()?;
        let result = if when { truth } else { self.not(truth) };
        self.push(result);
        Ok(())
    }

    /// `dropped` values go from the stack if there is no jump.
    fn jump_on_truth(&mut self, when: bool, target: u32, dropped: usize) -> Flow {
        let truth = self.pop_truth()?;
        let samples = |op: u32| self.profile().site(op).samples;
        let jump_is_likely = target <= self.position() || samples(self.position() + 1) == 0;
        let go = move |jumps: bool| {
            move |this: &mut Self| {
                this.discard(if jumps { 0 } else { dropped });
                if jumps { this.go_to(target) } else { this.next() }
            }
        };
        self.branch(truth, when == jump_is_likely, go(jump_is_likely), go(!jump_is_likely))
    }

    fn shuffle(&mut self, op: Op) -> Flow {
        let len = self.state.values.len();
        match op {
            Op::Copy { depth } => self.push(self.peek(depth as usize)),
            Op::Swap { depth } => self.state.values.swap(len - 1, len - depth as usize),
            _ => self.discard(1),
        }
        self.next()
    }

    fn build_sequence(&mut self, len: u32) -> Flow {
        let items = self.top(len as usize);
        let is_list = matches!(self.op(), Op::BuildList { .. });
        let sequence = if is_list { self.new_object(Recipe::List, &items) } else { self.new_tuple(&items) };
        self.answer(sequence)
    }

    fn make_function(&mut self, child: ChildId, are_given: [bool; 3]) -> Flow {
        let routine = self.routine().child(child.0 as usize);
        (routine.compiled().free.len() <= MAX_PARTS).need()?;
        let cells = routine.compiled().free.iter().map(|&(_, cell)| self.cell(cell)).collect::<Step<Vec<_>>>()?;
        let mut given = self.operands.clone().into_iter();
        let none = self.none();
        let mut parts = vec![self.new_tuple(&cells)];
        parts.extend(are_given.map(|is_given| is_given.then(|| given.next()).flatten().unwrap_or(none)));
        let function = self.new_object(Recipe::Function(Kept::of(routine.as_value())), &parts);
        self.answer(function)
    }
}
