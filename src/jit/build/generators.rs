//! Generators. A loop over one runs its code in place, from where it rests to its next `yield`.
//!
//! A virtual generator's frame is among its parts. A real one's is taken over, and written back at the `yield`.

use super::common::*;
use super::frames::slot;
use crate::jit::flow;
use crate::jit::profile::Target;
use crate::vm::generator::{FRAME_OFFSET, State};
use crate::vm::routine::RoutineData;

impl Builder {
    pub(super) fn new_generator(&mut self, routine: &RoutineData, function: Id, parameters: &[Id]) -> Step<Id> {
        let mut parts = self.called_frame(routine, function, parameters);
        parts.drain(1..3);
        let generator = self.new_object(Recipe::Generator(Kept::of_routine(routine), None), &parts);
        // Dropping such a one runs code.
        if routine.needs_closing.get() { self.word(generator) } else { Ok(generator) }
    }

    pub(super) fn yield_value(&mut self) -> Flow {
        self.leave_if_handling()?;
        match (self.op(), self.state.frames.len()) {
            (Op::YieldFrom, 1) => return self.hand_back(),
            (Op::YieldFrom, _) => return self.exit(Cause::Unsupported),
            (_, 1) if !self.site().has_sink => return self.hand_back(),
            _ => {}
        }
        let [item] = self.sources()?;
        if self.state.frame().sequel == super::folds::after_item() {
            return self.fold_in(item);
        } else if self.state.frames.len() > 1 {
            return self.leave_with(item);
        }
        let inputs = [self.pure(Kind::Input(0), &[], Rep::Int, Ty::RAW), self.word(item)?];
        let is_taken = self.verdict(leaf::OFFER, &inputs)?;
        self.branch(is_taken, true, Self::answer_none, Self::hand_back)
    }

    /// The op is a `for` over this generator.
    pub(super) fn resume(&mut self, generator: Id) -> Flow {
        let (routine, rests_at) = match self.recipe(generator) {
            Some(Recipe::Generator(routine, rests_at)) => {
                self.will_inline(routine.routine(), true, None).need()?;
                self.wake_virtual(generator, routine, Sequel::Generator);
                (routine.routine(), rests_at)
            }
            Some(_) => return Err(Stop::Decline),
            None => self.wake_real(generator)?,
        };
        if rests_at.is_some() {
            let sent = self.none();
            self.push(sent);
        }
        for edge in self.run_frame(rests_at.map_or(0, |op| op + 1))? {
            self.take_up(edge);
            let item = self.pop();
            let generator = self.state.values[self.state.frame().generator()];
            let has_yielded = matches!(self.op(), Op::Yield { .. });
            match (self.object(generator).is_some(), has_yielded) {
                (true, _) => self.rest_virtual(generator, routine, has_yielded),
                (false, true) => self.suspend_real(generator)?,
                (false, false) => self.finish_real(generator)?,
            }
            let answer = if has_yielded { item } else { self.missing() };
            self.let_go(item);
            let flow = self.answer(answer);
            self.settle(flow)?;
        }
        Ok(())
    }

    pub(super) fn wake_virtual(&mut self, generator: Id, routine: Kept, sequel: Sequel) {
        let object = self.state.object_mut(generator);
        let mut values = object.parts.to_vec();
        object.recipe = Recipe::RunningGenerator(routine);
        object.parts.truncate(1);
        values.splice(1..1, [generator, self.none()]);
        self.push_frame(routine.routine(), &values, sequel, None);
    }

    pub(super) fn rest_virtual(&mut self, generator: Id, routine: &RoutineData, has_yielded: bool) {
        let routine = Kept::of_routine(routine);
        let frame = self.state.frame().clone();
        if has_yielded {
            let values = self.state.values.split_off(frame.first_local());
            self.state.object_mut(generator).parts.extend(values);
        }
        self.state.values[frame.generator()] = self.none();
        self.pop_frame();
        self.state.object_mut(generator).recipe =
            if has_yielded { Recipe::Generator(routine, Some(frame.op)) } else { Recipe::FinishedGenerator(routine) };
    }

    fn wake_real(&mut self, generator: Id) -> Step<(&'static RoutineData, Option<u32>)> {
        let seen = self.seen(generator);
        let mut cases = Vec::new();
        for target in &seen.targets {
            if let Target::Generator(routine, rests_at) = target
                && self.will_inline(routine, false, None)
            {
                cases.push((Kept::of(routine.as_value()).routine(), *rests_at));
            }
        }
        (!cases.is_empty()).need()?;
        let is_open = seen.has_more_targets || cases.len() < seen.targets.len() || self.site().is_awkward;
        let state = self.load(layout::GENERATOR_STATE, generator, Ty::RAW);
        let extras = self.load(layout::GENERATOR_EXTRAS, generator, Ty::RAW);
        let zero = self.number(0);
        let rests = self.lies_within(state, Bounds::new(i128::MIN, State::Suspended as i128));
        let is_plain = self.compare_ints(Comparison::Eq, extras, zero);
        for condition in [rests, is_plain] {
            if is_open || !self.is_trusted() {
                self.divert(condition, |_| Err(Stop::Decline))?
            } else {
                self.guard(condition)?
            }
        }
        // The place where it goes on is in one routine alone, which the region keeps alive.
        let continue_at = self.load(layout::GENERATOR_CONTINUE_AT, generator, Ty::RAW);
        let (routine, rests_at) = self.one_of(&cases, is_open, |this, (routine, rests_at)| {
            let expected = this.address(&routine.linked()[rests_at.map_or(0, |op| op as usize + 2)]);
            Ok(this.compare_ints(Comparison::Eq, continue_at, expected))
        })?;
        let profile = routine.jit.lend_profile().need()?;
        let depth =
            rests_at.map_or(Some(0), |op| profile.site(op).depth_after_yield(routine.compiled().ops[op as usize]));
        let depth = depth.need()?;
        let taken = flow::written_in(routine.compiled(), 0..=u32::MAX);
        let function =
            self.load(layout::GENERATOR_FUNCTION, generator, Ty::instance(&crate::types::function::FUNCTION));
        let values = [
            vec![function, generator, self.none()],
            self.take_over(generator, FRAME_OFFSET, &taken, depth, Realm::Generator),
        ];
        let running = self.number(State::Running as i128);
        self.store(layout::GENERATOR_STATE, generator, running, None)?;
        // Whoever looks at its frame meanwhile is sent to this activation.
        let activation = self.pure(Kind::Input(2), &[], Rep::Int, Ty::RAW);
        self.store(layout::GENERATOR_IP, generator, zero, None)?;
        self.store(layout::GENERATOR_SP, generator, activation, None)?;
        self.push_frame(routine, &values.concat(), Sequel::Generator, Some(taken));
        Ok((routine, rests_at))
    }

    fn suspend_real(&mut self, generator: Id) -> Flow {
        let routine = self.routine();
        let op = self.position();
        let fields = [
            (layout::GENERATOR_SP, self.write_back(generator, FRAME_OFFSET)?),
            (layout::GENERATOR_IP, self.address(routine.instruction(op))),
            (layout::GENERATOR_CONTINUE_AT, self.address(routine.instruction(op + 1))),
            (layout::GENERATOR_STATE, self.number(State::Suspended as i128)),
        ];
        fields.into_iter().try_for_each(|(place, number)| self.store(place, generator, number, None))?;
        let frame = self.state.frames.pop().ok_or(Stop::Abandon)?;
        self.state.values.truncate(frame.base);
        Ok(())
    }

    fn finish_real(&mut self, generator: Id) -> Flow {
        let missing = self.missing();
        let frame = self.pop_frame();
        for (index, _) in
            frame.taken.iter().flat_map(|taken| taken.iter().enumerate()).filter(|(_, is_taken)| **is_taken)
        {
            self.perform(Kind::Store(slot(FRAME_OFFSET, index, Realm::Generator)), &[generator, generator, missing]);
        }
        self.leaf(leaf::FINISH_GENERATOR, &[generator], Ty::RAW).map(drop)
    }
}
