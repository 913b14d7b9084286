//! Structures that stay as they are, such as a syntax tree that is run again and again.
//!
//! A profile says only which classes an op has met, in all the nodes. The structure itself says which one comes next. So
//! where a value is reached by attributes from a variable that keeps its object, what lies there now is its *example*.
//! An example only chooses a bet, which is guarded like any other.

use super::common::*;
use crate::jit::ir::OWNER;
use crate::vm::frame::Frame;
use crate::vm::routine::RoutineData;

/// How many attributes away from its variable an example may lie.
const MAX_STEPS: usize = 24;

pub struct Examples {
    /// The variables that keep their objects, and what those are. `None` if the routine defies examples.
    roots: Option<Vec<(Place, Value)>>,
    /// The ops that have bet on one.
    pub followed: Vec<(Kept, u32)>,
}

impl Examples {
    pub fn of(routine: &RoutineData) -> Examples {
        Examples { roots: (!routine.jit.defies_examples.get()).then(Vec::new), followed: Vec::new() }
    }

    pub fn add_root(&mut self, place: Place, value: Value) {
        if let Some(roots) = self.roots.as_mut().filter(|roots| roots.iter().all(|(known, _)| *known != place)) {
            roots.push((place, value));
        }
    }

    /// Add the locals that a loop leaves alone, if its frame is the one that is running.
    pub fn add_locals(&mut self, routine: &RoutineData, are_written: &[bool]) {
        Frame::with_current(|frame| {
            let locals = frame.filter(|frame| std::ptr::eq(frame.routine(), routine)).map_or(&[][..], Frame::locals);
            for (index, local) in locals.iter().enumerate().filter(|&(index, _)| are_written.get(index) == Some(&false))
            {
                self.add_root(super::frames::slot(0, index, Realm::Fixed), local.get());
            }
        });
    }
}

impl Builder {
    fn example(&self, value: Id, steps: usize) -> Option<Value> {
        let node = &self.graph[self.resolve(value)];
        let Kind::Load(place) = node.kind else { return None };
        if place.realm != Realm::Record {
            let roots = self.examples.roots.as_ref()?;
            let is_variable = place.realm == Realm::Global || self.graph[node.inputs[OWNER]].kind == Kind::Input(0);
            return roots.iter().find(|(root, _)| is_variable && *root == place).map(|(_, value)| value.clone());
        }
        let owner = self.example(node.inputs[OWNER], steps.checked_sub(1)?)?;
        let offset = (place.offset as usize).checked_sub(owner.ty().layout.fixed_size()?)?;
        owner.record().get(offset / layout::WORD).map(Field::get)
    }

    /// Guard that an object, of which the op has seen several classes, has that of its example if it has one.
    pub(super) fn follow_example(&mut self, object: Id) -> Step<Option<Ty>> {
        let seen = self.seen(object);
        let is_mixed = seen.classes.iter().any(|(class, _)| !class.is(&seen.classes[0].0));
        let example = (is_mixed && self.is_trusted()).then(|| self.example(object, MAX_STEPS)).flatten();
        let Some(example) = example.filter(|it| it.ty().is_heap() && !Ty::of(it).excludes(self.ty(object))) else {
            return Ok(None);
        };
        self.examples.followed.push((self.state.frame().routine, self.position()));
        self.expect_class(object, example.ty()).map(|object| Some(self.ty(object)))
    }

    /// Whether the region is walking a structure by its examples.
    pub(super) fn is_led(&self) -> bool {
        !self.examples.followed.is_empty()
    }

    /// Whether a method of this object would go on with that walk.
    pub(super) fn leads_on(&self, object: Id) -> bool {
        self.is_led() && self.example(object, MAX_STEPS).is_some()
    }
}
