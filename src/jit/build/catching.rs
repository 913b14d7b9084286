//! An exception that is raised and caught within a region is never made.
//!
//! It is a virtual object, which each frame that it reaches wraps in another, so an exit can still make its traceback.
//! Code outside the region could ask what is being handled, so the path leaves before it calls any.

use super::common::*;
use super::items::inherits;
use crate::compile::{CodeKind, Handler};
use crate::jit::ir::FrameState;
use crate::jit::profile::Site;
use crate::object::TypeData;
use crate::types::tuple::TupleData;

/// The handler of an op, and its site.
fn handler_at(routine: Kept, op: u32) -> Option<(&'static Handler, &'static Site)> {
    let handler = routine.routine().compiled().handler_for(op)?;
    Some((handler, routine.routine().jit.lend_profile()?.site(handler.target.0)))
}

fn ends_iteration(frame: &FrameState, class: &Type) -> bool {
    frame.sequel == Sequel::Next && class.is_subtype(&exc::STOP_ITERATION)
}

impl Builder {
    /// A new exception whose `__init__` is still to run, if it has one of its own.
    pub(super) fn new_error(&mut self, class: &Type, arguments: Id) -> Step<Id> {
        let is_usual = inherits(class, &exc::BASE_EXCEPTION, name!("__new__"));
        (is_usual && class.slot(|slots| slots.finalize.is_none())).need()?;
        let mut parts = vec![self.missing(); class.record_size() / layout::WORD];
        parts[0] = self.number(class.first_shape.get().into());
        parts.push(arguments);
        Ok(self.new_object(Recipe::Error(Kept::of(class.as_value())), &parts))
    }

    /// The same for a class whose `__init__` would add nothing.
    pub(super) fn plain_error(&mut self, class: &Type, arguments: &[Id]) -> Step<Id> {
        let is_bare_stop = class.is(&exc::STOP_ITERATION) && arguments.is_empty();
        (is_bare_stop || inherits(class, &exc::BASE_EXCEPTION, name!("__init__"))).need()?;
        let arguments = self.new_tuple(arguments);
        self.new_error(class, arguments)
    }

    /// What a value was before it was raised.
    pub(super) fn unraised(&self, value: Id) -> Id {
        match self.object(value) {
            Some(object) if matches!(object.recipe, Recipe::Raised(..)) => self.unraised(object.parts[0]),
            _ => value,
        }
    }

    /// The virtual exception that some frame is handling. There is one at most.
    pub(super) fn being_handled(&self) -> Option<Id> {
        let slots = self.state.frames.iter().map(|frame| self.state.values[frame.handled()]);
        slots.into_iter().find(|&value| self.graph[value].kind == Kind::Virtual)
    }

    /// The same for the innermost frame alone, and its class.
    pub(super) fn handled_here(&self) -> Step<(Id, Type)> {
        let raised = self.state.values[self.state.frame().handled()];
        Ok((raised, self.ty(raised).exact_class().need()?.class()))
    }

    pub(super) fn leave_if_handling(&mut self) -> Flow {
        if self.being_handled().is_some() { self.exit(Cause::Unsupported) } else { Ok(()) }
    }

    /// A raised exception would have to be made. The next try at the region leaves its handler to the interpreter.
    pub(super) fn give_up_catching<T>(&self) -> Step<T> {
        if let Some(Recipe::Raised(routine, op)) = self.being_handled().and_then(|raised| self.recipe(raised)) {
            handler_at(routine, op).inspect(|(_, site)| site.is_not_caught.set(true));
        }
        Err(Stop::Abandon)
    }

    /// Whether an exception of this class, which the op raises, comes to a handler that the region can run.
    fn will_catch(&self, class: &Type) -> bool {
        for (depth, frame) in self.state.frames.iter().enumerate().rev() {
            let routine = frame.routine.routine();
            let handles_virtual = self.graph[self.state.values[frame.handled()]].kind == Kind::Virtual;
            if !handles_virtual && routine.jit.lend_profile().is_none_or(|it| it.site(frame.op).is_handling) {
                return false;
            } else if let Some((handler, site)) = handler_at(frame.routine, frame.op) {
                return handler.handling == 0 && site.samples > 0 && !site.is_not_caught.get();
            } else if depth == 0 || routine.compiled().kind != CodeKind::Function {
                return false;
            } else if ends_iteration(frame, class) {
                return true;
            }
        }
        false
    }

    /// Go on if the condition holds. If it does not, the op raises an exception with these arguments.
    pub(super) fn guard_or_raise(&mut self, condition: Id, class: &Type, arguments: Option<Id>) -> Flow {
        let is_fit = self.site().has_missed && !self.state.has_acted && self.state.resume == Resume::Before;
        match arguments.filter(|_| is_fit && self.being_handled().is_none() && self.will_catch(class)) {
            Some(arguments) => {
                self.divert(condition, |this| this.new_error(class, arguments).and_then(|error| this.reach(error)))
            }
            None => self.guard(condition),
        }
    }

    pub(super) fn raise(&mut self) -> Flow {
        let mut error = self.peek(1);
        if let Some(class) = self.known(error).and_then(|known| known.downcast::<TypeData>().ok()) {
            self.assume_class(&class);
            crate::types::class::instantiate::is_called_as_usual(&class).need()?;
            error = self.plain_error(&class, &[])?;
        }
        let Some(Recipe::Error(class)) = self.recipe(error) else { return Err(Stop::Decline) };
        (self.references_to(error) <= 1 && self.being_handled().is_none() && self.will_catch(&class.class())).need()?;
        self.discard(1);
        self.reach(error)
    }

    /// An exception has come to the op.
    fn reach(&mut self, error: Id) -> Flow {
        let raised = self.new_object(Recipe::Raised(self.state.frame().routine, self.position()), &[error]);
        self.graph[raised].ty = self.graph[error].ty;
        self.unwind(raised)
    }

    /// Go to the op's handler, or else hand the path to the caller.
    fn unwind(&mut self, raised: Id) -> Flow {
        let handler = self.code().handler_for(self.position());
        let frame = self.state.frame().clone();
        let height = frame.first_local() + self.code().locals.len() + handler.map_or(0, |it| it.depth as usize);
        self.discard(self.state.values.len().saturating_sub(height));
        self.state.values.resize(height, self.state.values[frame.handled()]);
        let Some(handler) = handler else {
            self.push(raised);
            let edge = self.edge();
            self.scope.results.push(edge);
            return Ok(());
        };
        self.state.values[frame.handled()] = raised;
        self.go_to(handler.target.0)
    }

    /// The exception ends the innermost frame, and holds on to its variables.
    pub(super) fn unwind_frame(&mut self, raised: Id) -> Flow {
        let frame = self.state.frames.pop().ok_or(Stop::Abandon)?;
        let mut values = self.state.values.split_off(frame.base);
        values.drain(1..3);
        self.state.object_mut(raised).parts.extend(values);
        if !ends_iteration(&frame, &self.ty(raised).exact_class().ok_or(Stop::Abandon)?.class()) {
            return self.reach(raised);
        }
        self.let_go_of_raised(raised);
        let missing = self.missing();
        self.answer(missing)
    }

    fn let_go_of_raised(&mut self, raised: Id) {
        let objects = self.state.objects_in(&[raised]);
        self.let_go_of_all(&Vec::from_iter(objects.iter().rev().flat_map(|(_, object)| object.parts.clone())));
    }

    /// The frame stops handling its exception, which only that has referred to.
    fn stop_handling(&mut self) -> Step<Id> {
        let (raised, _) = self.handled_here()?;
        (self.references_to(raised) == 1).need()?;
        let slot = self.state.frame().handled();
        self.state.values[slot] = self.none();
        Ok(raised)
    }

    pub(super) fn leave_handler(&mut self) -> Flow {
        self.stop_handling().map(|raised| self.let_go_of_raised(raised))?;
        self.next()
    }

    pub(super) fn propagate(&mut self) -> Flow {
        let (_, class) = self.handled_here()?;
        self.will_catch(&class).need()?;
        self.stop_handling().and_then(|raised| self.unwind(raised))
    }

    pub(super) fn jump_unless_caught(&mut self, target: u32) -> Flow {
        let (_, class) = self.handled_here()?;
        let given = self.peek(1);
        let choices =
            self.virtual_items(given).filter(|_| self.recipe(given) != Some(Recipe::List)).unwrap_or(vec![given]);
        let mut is_caught = false;
        for choice in choices {
            let choice = self.known(choice).need()?;
            for choice in choice.exact::<TupleData>().map_or(std::slice::from_ref(&choice), |tuple| tuple.items()) {
                let choice =
                    choice.cast::<TypeData>().filter(|choice| choice.is_subtype(&exc::BASE_EXCEPTION)).need()?;
                is_caught |= class.is_subtype(choice);
            }
        }
        self.discard(1);
        if is_caught { self.next() } else { self.go_to(target) }
    }

    /// What `__exit__` is told of the exception.
    pub(super) fn details_of_failure(&mut self) -> Step<[Id; 3]> {
        let (raised, class) = self.handled_here()?;
        Ok([self.constant(class.as_value()), raised, self.new_object(Recipe::Traceback, &[raised])])
    }
}
