//! What one path knows: the values in its frames, the objects that it has not made, and what it has read or checked.

use smallvec::SmallVec;

use super::common::*;
use crate::jit::ir::{FrameState, Graph, Snapshot, Virtual};

/// The oldest facts are dropped beyond this many, which keeps building linear.
const MAX_FACTS: usize = 160;

/// What a check has shown of a value.
#[derive(Clone, Copy)]
pub struct Fact {
    pub value: Id,
    pub ty: Ty,
    /// The value that stands for it from now on.
    pub successor: Option<Id>,
}

/// What a load, or a leaf that only reads, would give if it ran now.
#[derive(Clone, Copy)]
pub struct Remembered {
    pub kind: Kind,
    pub inputs: [Id; 2],
    pub value: Id,
}

#[derive(Clone)]
pub struct State {
    pub frames: SmallVec<[FrameState; 2]>,
    pub values: Vec<Id>,
    pub objects: Vec<(Id, Virtual)>,
    pub facts: Vec<Fact>,
    pub memory: Vec<Remembered>,
    pub resume: Resume,
    /// The op has changed something, so it cannot be done again.
    pub has_acted: bool,
    /// A finalizer may have been queued, which must run before the next op.
    pub needs_poll: bool,
    /// No object has lost a reference from memory since this node.
    pub last_release: Id,
    /// An object that has had one of several classes. Paths that know which stay apart while it is in use.
    pub divider: Option<Id>,
}

impl Default for State {
    fn default() -> State {
        State {
            frames: SmallVec::new(),
            values: Vec::new(),
            objects: Vec::new(),
            facts: Vec::new(),
            memory: Vec::new(),
            resume: Resume::Before,
            has_acted: false,
            needs_poll: false,
            last_release: Id(0),
            divider: None,
        }
    }
}

impl State {
    /// Only between ops, since an op relies on what it has checked.
    pub fn forget_oldest_facts(&mut self) {
        fn trim<T>(facts: &mut Vec<T>) {
            if facts.len() > MAX_FACTS {
                facts.drain(..facts.len() - MAX_FACTS * 3 / 4);
            }
        }
        trim(&mut self.facts);
        trim(&mut self.memory);
    }

    pub fn frame(&self) -> &FrameState {
        self.frames.last().expect("a path is in a frame")
    }

    pub fn frame_mut(&mut self) -> &mut FrameState {
        self.frames.last_mut().expect("a path is in a frame")
    }

    pub fn object(&self, value: Id) -> Option<&Virtual> {
        self.objects.iter().rev().find(|(id, _)| *id == value).map(|(_, object)| object)
    }

    pub fn object_mut(&mut self, value: Id) -> &mut Virtual {
        self.objects.iter_mut().rev().find(|(id, _)| *id == value).map(|(_, object)| object).expect("it is virtual")
    }

    pub fn fact(&self, value: Id) -> Option<&Fact> {
        self.facts.iter().rev().find(|fact| fact.value == value)
    }

    pub fn resolve(&self, mut value: Id) -> Id {
        while let Some(successor) = self.fact(value).and_then(|fact| fact.successor) {
            value = successor;
        }
        value
    }

    pub fn ty(&self, graph: &Graph, value: Id) -> Ty {
        match self.fact(value) {
            Some(Fact { successor: Some(successor), .. }) => self.ty(graph, *successor),
            Some(fact) => fact.ty,
            None => graph[value].ty,
        }
    }

    pub fn note(&mut self, fact: Fact) {
        match self.facts.iter_mut().rev().find(|known| known.value == fact.value) {
            Some(known) => *known = fact,
            None => self.facts.push(fact),
        }
    }

    /// Visit the virtual objects that `values` lead to, each once and after its parts.
    fn walk(&self, values: &[Id], found: &mut Vec<(Id, Virtual)>) {
        for &value in values {
            if let Some(object) = self.object(value).filter(|_| found.iter().all(|(id, _)| *id != value)) {
                self.walk(&object.parts, found);
                found.push((value, object.clone()));
            }
        }
    }

    pub fn objects_in(&self, values: &[Id]) -> Vec<(Id, Virtual)> {
        let mut found = Vec::new();
        if !self.objects.is_empty() {
            self.walk(values, &mut found);
        }
        found
    }

    /// Whether some variable holds a virtual object here, and not in another state of the same frames.
    pub fn has_more_unmade_than(&self, other: &State) -> bool {
        self.values
            .iter()
            .zip(&other.values)
            .any(|(&own, &its)| self.object(own).is_some() && other.object(its).is_none())
    }

    pub fn forget_unreachable_objects(&mut self) {
        self.objects = self.objects_in(&self.values);
    }
}

impl Builder {
    /// The value as the path knows it now. One that an op has in hand may have been unboxed or made since.
    pub(super) fn resolve(&self, value: Id) -> Id {
        self.state.resolve(value)
    }

    pub(super) fn ty(&self, value: Id) -> Ty {
        self.state.ty(&self.graph, value)
    }

    pub(super) fn kinds(&self, value: Id) -> Kinds {
        self.ty(value).kinds
    }

    pub(super) fn bounds(&self, value: Id) -> Bounds {
        self.ty(value).bounds
    }

    pub(super) fn rep(&self, value: Id) -> Rep {
        self.graph[self.resolve(value)].rep
    }

    pub(super) fn learn(&mut self, value: Id, ty: Ty) {
        let value = self.resolve(value);
        let ty = self.ty(value).intersection(ty);
        // What contradicts itself is learnt only on a path that never runs, where either answer will do.
        if ty != self.ty(value) && ty.kinds != Kinds::NOTHING {
            self.state.note(Fact { value, ty, successor: None });
        }
    }

    /// Let `new` stand for `old` everywhere.
    pub(super) fn replace(&mut self, old: Id, new: Id) {
        let state = &mut self.state;
        let parts = state.objects.iter_mut().flat_map(|(_, object)| &mut object.parts);
        let remembered = state.memory.iter_mut().map(|remembered| &mut remembered.value);
        state.values.iter_mut().chain(parts).chain(remembered).filter(|id| **id == old).for_each(|id| *id = new);
        state.note(Fact { value: old, ty: self.graph[old].ty, successor: Some(new) });
    }

    pub(super) fn snapshot(&mut self) -> u32 {
        let State { frames, values, resume, .. } = &self.state;
        let objects = self.state.objects_in(values);
        let all = values.iter().chain(objects.iter().flat_map(|(_, object)| &object.parts)).copied();
        let mut uses =
            Vec::from_iter(all.filter(|&id| !matches!(self.graph[id].kind, Kind::Constant(_) | Kind::Virtual)));
        uses.sort_unstable();
        uses.dedup();
        let snapshot = Snapshot { frames: frames.clone(), values: values.clone(), objects, resume: *resume, uses };
        self.graph.snapshots.push(snapshot);
        self.graph.snapshots.len() as u32 - 1
    }

    /// How many variables, places on a stack and parts hold a virtual object. Nothing else can.
    pub(super) fn references_to(&self, object: Id) -> usize {
        let objects = self.state.objects_in(&self.state.values);
        let parts = objects.iter().flat_map(|(_, object)| &object.parts);
        self.state.values.iter().chain(parts).filter(|&&value| value == object).count()
    }

    pub(super) fn push(&mut self, value: Id) {
        self.state.values.push(self.resolve(value));
    }

    /// Take the top value, which is going somewhere else.
    pub(super) fn pop(&mut self) -> Id {
        self.state.values.pop().expect("compiled code keeps to its stack effects")
    }

    /// The value that lies `depth` down; the top is 1.
    pub(super) fn peek(&self, depth: usize) -> Id {
        self.state.values[self.state.values.len() - depth]
    }

    /// The top `count` values, deepest first.
    pub(super) fn top(&self, count: usize) -> Vec<Id> {
        self.state.values[self.state.values.len() - count..].to_vec()
    }

    pub(super) fn discard(&mut self, count: usize) {
        for _ in 0..count {
            let value = self.pop();
            self.let_go(value);
        }
    }

    /// The interpreter would drop a reference to the value here.
    pub(super) fn let_go(&mut self, value: Id) {
        self.state.needs_poll = self.state.needs_poll || self.may_be_last_reference(value);
    }

    pub(super) fn may_be_last_reference(&self, value: Id) -> bool {
        match self.graph[value].kind {
            Kind::Virtual => {
                self.state.object(value).is_some_and(|it| it.parts.iter().any(|&part| self.may_be_last_reference(part)))
            }
            Kind::Constant(_) | Kind::Input(_) => false,
            Kind::Load(_) if value > self.state.last_release => false,
            _ => self.may_finalize(value),
        }
    }

    /// Whether freeing the value could queue a finalizer.
    pub(super) fn may_finalize(&self, value: Id) -> bool {
        self.kinds(value).may_be(Kinds::OBJECT) && !self.ty(value).is(&crate::types::str::STR)
    }
}
