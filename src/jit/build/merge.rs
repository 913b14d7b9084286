//! Where paths meet.
//!
//! Their virtual objects must match one to one, so those that do not are made first. Then each slot in which the
//! paths differ becomes a parameter of the block, and of the facts, those stay that all paths know.

use super::common::*;
use super::paths::Edge;
use super::state::{Fact, Remembered, State};
use crate::jit::ir::Graph;

/// Where a state holds a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Frame(usize),
    Part(Id, usize),
}

/// A slot's name, which is the same each time that a loop is built: a hash of the way to it.
pub type Path = u64;

/// How two states of the same frames line up.
#[derive(Default)]
pub struct Pairing {
    /// The slots of the first that hold no virtual object, and what the second holds there.
    pub slots: Vec<(Path, Slot, Id)>,
    objects: Vec<(Id, Id)>,
    /// Virtual objects that have no match.
    pub first_escapes: Vec<(Path, Id)>,
    pub second_escapes: Vec<Id>,
    /// The ways to the first's virtual objects.
    pub paths: Vec<(Path, Id)>,
}

impl Pairing {
    pub fn of(first: &State, second: &State) -> Pairing {
        let mut pairing = Pairing::default();
        for (index, (&one, &other)) in first.values.iter().zip(&second.values).enumerate() {
            pairing.visit([first, second], index as Path, Slot::Frame(index), [one, other]);
        }
        pairing
    }

    fn visit(&mut self, states: [&State; 2], path: Path, slot: Slot, [one, other]: [Id; 2]) {
        match (states[0].object(one), states[1].object(other)) {
            (None, None) => self.slots.push((path, slot, other)),
            _ if self.objects.contains(&(one, other)) => {}
            (Some(a), Some(b))
                if (a.recipe, a.parts.len()) == (b.recipe, b.parts.len())
                    && self.objects.iter().all(|pair| pair.0 != one && pair.1 != other) =>
            {
                self.objects.push((one, other));
                self.paths.push((path, one));
                for (index, (&a, &b)) in a.parts.iter().zip(&b.parts).enumerate() {
                    let path = (path + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32) ^ index as Path;
                    self.visit(states, path, Slot::Part(one, index), [a, b]);
                }
            }
            (a, b) => {
                let first_way = self.paths.iter().find(|(_, id)| *id == one).map_or(path, |(path, _)| *path);
                self.first_escapes.extend(a.map(|_| (first_way, one)));
                self.second_escapes.extend(b.map(|_| other));
            }
        }
    }
}

impl State {
    pub fn slot(&mut self, slot: Slot) -> &mut Id {
        match slot {
            Slot::Frame(index) => &mut self.values[index],
            Slot::Part(object, index) => &mut self.object_mut(object).parts[index],
        }
    }

    pub fn recall(&self, wanted: &Remembered) -> Option<Id> {
        self.memory
            .iter()
            .find(|known| known.inputs == wanted.inputs && known.kind == wanted.kind)
            .map(|known| known.value)
    }

    /// Whether `own`, which this state holds, is only `value` in another form.
    pub fn stands_for(&self, graph: &Graph, own: Id, value: Id) -> bool {
        let is_constant = matches!(graph[own].kind, Kind::Constant(_));
        origin(graph, own) == origin(graph, value) || is_constant && self.resolve(value) == own
    }
}

/// The word that a value was narrowed or unboxed from.
pub fn origin(graph: &Graph, value: Id) -> Id {
    let node = &graph[value];
    match node.kind {
        Kind::Narrow | Kind::Convert if graph[node.inputs[0]].rep == Rep::Word => origin(graph, node.inputs[0]),
        _ => value,
    }
}

/// How a parameter holds its values, and what they are.
#[derive(Clone, Copy, PartialEq)]
pub struct Form(pub Rep, pub Ty);

impl Form {
    pub fn of(graph: &Graph, state: &State, value: Id) -> Form {
        Form(graph[value].rep, state.ty(graph, value))
    }

    /// A word is unboxed only if it has no identity to lose.
    pub fn union(self, other: Form) -> Form {
        let unboxed = |Form(rep, ty): Form| match (rep, ty.kinds) {
            (Rep::Word, Kinds::INT) => Rep::Int,
            (Rep::Word, Kinds::FLOAT) => Rep::Float,
            (Rep::Word, Kinds::BOOL) => Rep::Bool,
            _ => rep,
        };
        let rep = match (unboxed(self), unboxed(other)) {
            (one, another) if one == another => one,
            (Rep::Int | Rep::Wide, Rep::Int | Rep::Wide) => Rep::Wide,
            _ => Rep::Word,
        };
        Form(rep, self.1.union(other.1))
    }
}

impl Builder {
    /// Do some building at the end of a path that is waiting.
    pub(super) fn on_edge<T>(&mut self, edge: &mut Edge, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        std::mem::swap(&mut self.state, &mut edge.state);
        self.block = edge.block;
        let result = work(self);
        std::mem::swap(&mut self.state, &mut edge.state);
        result
    }

    pub(super) fn jump_with(&mut self, target: BlockId, values: &[Id]) -> Flow {
        let mut arguments = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            arguments.push(match self.graph[self.graph[target].parameters[index]].rep {
                Rep::Word => self.word(value)?,
                // Another slot may have needed this number in a box.
                rep if self.graph[value].rep == rep => value,
                Rep::Wide => {
                    let narrow = if self.graph[value].rep == Rep::Int { value } else { self.unboxed(value, Rep::Int) };
                    self.emit(Kind::Convert, &[narrow], Rep::Wide, self.ty(value))
                }
                rep => self.unboxed(value, rep),
            });
        }
        self.perform(Kind::Jump(target), &arguments);
        Ok(())
    }

    pub(super) fn new_parameter(&mut self, block: BlockId, Form(rep, ty): Form) -> Id {
        let parameter = self.graph.add(block, Kind::Parameter, &[], rep, ty);
        self.graph[block].parameters.push(parameter);
        parameter
    }

    /// Make the virtual objects that do not match, and say how each of the others lines up with the first.
    fn align(&mut self, first: &mut Edge, others: &mut [Edge]) -> Step<Vec<Pairing>> {
        let mut pairings = Vec::new();
        while let Some(other) = others.get_mut(pairings.len()) {
            let pairing = Pairing::of(&first.state, &other.state);
            if pairing.first_escapes.is_empty() && pairing.second_escapes.is_empty() {
                pairings.push(pairing);
                continue;
            }
            let escapes = Vec::from_iter(pairing.first_escapes.iter().map(|(_, id)| *id));
            self.on_edge(first, |this| this.words(&escapes))?;
            self.on_edge(other, |this| this.words(&pairing.second_escapes))?;
            if !escapes.is_empty() {
                pairings.clear();
            }
        }
        Ok(pairings)
    }

    /// Go on in a block that all these paths lead to.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) -> Flow {
        if edges.len() <= 1 {
            return edges.pop().map(|only| self.take_up(only)).ok_or(Stop::Ended);
        }
        let (first, others) = edges.split_first_mut().expect("there are several");
        let pairings = self.align(first, others)?;
        let mut state = first.state.clone();
        state.forget_unreachable_objects();
        let dominator = edges.iter().fold(edges[0].block, |all, edge| self.graph.common_dominator(all, edge.block));
        let block = self.new_block(dominator);
        self.graph[block].is_cold = edges.iter().all(|edge| self.graph[edge.block].is_cold);

        // For each parameter, what each path gives it.
        let mut columns: Vec<Vec<Id>> = Vec::new();
        let mut join = |this: &mut Self, column: Vec<Id>| {
            let states = || edges.iter().map(|edge| &edge.state).zip(&column);
            let common = column.iter().map(|&value| origin(&this.graph, value)).find(|&value| {
                let is_at_hand = this.graph.dominates(this.graph[value].block, dominator);
                is_at_hand && states().all(|(state, &own)| state.stands_for(&this.graph, own, value))
            });
            let form = states().map(|(state, &value)| Form::of(&this.graph, state, value)).reduce(Form::union)?;
            match (common, columns.iter().position(|known| *known == column)) {
                _ if column.iter().all(|&value| value == column[0]) => Some(column[0]),
                (Some(common), _) if form.0 == Rep::Word => Some(common),
                (_, Some(index)) => Some(this.graph[block].parameters[index]),
                _ => {
                    columns.push(column);
                    Some(this.new_parameter(block, form))
                }
            }
        };
        for (index, &(_, slot, _)) in pairings[0].slots.iter().enumerate() {
            let own = *state.slot(slot);
            if pairings.iter().any(|pairing| pairing.slots[index].2 != own) {
                let column = [own].into_iter().chain(pairings.iter().map(|pairing| pairing.slots[index].2)).collect();
                *state.slot(slot) = join(self, column).ok_or(Stop::Abandon)?;
            }
        }
        state.memory.retain_mut(|known| {
            let column = edges.iter().map(|edge| edge.state.recall(known)).collect::<Option<Vec<_>>>();
            // An object is cheaper to read again than to have been counted.
            let is_cheap = |column: &Vec<Id>| {
                let is_immediate = |(edge, &value): (&Edge, &Id)| {
                    edge.state.ty(&self.graph, value).kinds.within(Kinds::IMMEDIATE)
                        && self.graph[value].rep == self.graph[column[0]].rep
                };
                column.iter().all(|&value| origin(&self.graph, value) == origin(&self.graph, column[0]))
                    || edges.iter().zip(column).all(is_immediate)
            };
            column.filter(is_cheap).and_then(|column| join(self, column)).map(|value| known.value = value).is_some()
        });
        self.keep_common_facts(&mut state, &edges);
        for (index, mut edge) in edges.into_iter().enumerate() {
            state.needs_poll |= edge.state.needs_poll;
            state.divider = state.divider.filter(|_| state.divider == edge.state.divider);
            state.has_acted |= edge.state.has_acted;
            state.last_release = state.last_release.max(edge.state.last_release);
            let arguments = Vec::from_iter(columns.iter().map(|column| column[index]));
            self.on_edge(&mut edge, |this| this.jump_with(block, &arguments))?;
        }
        self.take_up(Edge { block, state });
        Ok(())
    }

    fn keep_common_facts(&self, state: &mut State, edges: &[Edge]) {
        let graph = &self.graph;
        state.facts.retain_mut(|Fact { value, ty, successor }| {
            let mut all = edges.iter().map(|edge| &edge.state);
            if successor.is_some() && all.all(|state| state.fact(*value).is_some_and(|it| it.successor == *successor)) {
                return true;
            }
            *successor = None;
            *ty = edges.iter().fold(Ty::NOTHING, |all, edge| all.union(edge.state.ty(graph, *value)));
            *ty != graph[*value].ty && graph[*value].kind != Kind::Virtual
        });
    }
}
