//! Emitting nodes: constants, pure operations that are numbered, conditions, and guards.

use super::common::*;
use super::paths::Edge;
use crate::jit::ir::{BASE, Block, Inputs};
use crate::types::int::IntView;

impl Builder {
    pub(super) fn new_block(&mut self, dominator: BlockId) -> BlockId {
        let depth = self.loop_depth;
        let is_cold = self.graph[dominator].is_cold;
        let (parameters, nodes) = Default::default();
        self.graph.blocks.push(Block { parameters, nodes, dominator, depth, is_loop_head: false, is_cold });
        BlockId(self.graph.blocks.len() as u32 - 1)
    }

    /// Every node in a block comes through here, so what it writes is always forgotten.
    pub(super) fn emit(&mut self, kind: Kind, inputs: &[Id], rep: Rep, ty: Ty) -> Id {
        let id = self.graph.add(self.block, kind, inputs, rep, ty);
        self.graph[self.block].nodes.push(id);
        self.graph[id].place = crate::jit::samples::place_of(&self.state.frames);
        self.state.has_acted |= kind.acts();
        self.forget_what_changes(id);
        id
    }

    pub(super) fn perform(&mut self, kind: Kind, inputs: &[Id]) -> Id {
        self.emit(kind, inputs, Rep::Word, Ty::NOTHING)
    }

    /// A node that may leave with the state as it is now.
    pub(super) fn emit_with_exit(&mut self, kind: Kind, inputs: &[Id], rep: Rep, ty: Ty) -> Id {
        let snapshot = self.snapshot();
        let id = self.emit(kind, inputs, rep, ty);
        self.graph[id].snapshot = Some(snapshot);
        id
    }

    /// The same where the interpreter would then do the op again.
    pub(super) fn emit_check(&mut self, kind: Kind, inputs: &[Id], rep: Rep, ty: Ty) -> Step<Id> {
        debug_assert!(!self.state.has_acted, "{kind:?} after {:?} has acted", self.op());
        if self.state.has_acted {
            return Err(Stop::Abandon);
        }
        Ok(self.emit_with_exit(kind, inputs, rep, ty))
    }

    /// An earlier node that has computed the same on every way here.
    fn numbered(&self, key: &(Kind, Rep, Inputs)) -> Option<Id> {
        let id = *self.numbered.get(key)?;
        let node = self.graph.nodes.get(id.0 as usize)?;
        let is_same = (node.kind, node.rep) == (key.0, key.1) && node.inputs == key.2;
        (is_same && self.graph.dominates(node.block, self.block)).then_some(id)
    }

    /// A node that depends on its inputs alone.
    pub(super) fn pure(&mut self, kind: Kind, inputs: &[Id], rep: Rep, ty: Ty) -> Id {
        if let (Rep::Int | Rep::Wide | Rep::Bool, Some(number)) = (rep, ty.bounds.only()) {
            return self.constant_as(rep, number, ty);
        }
        let key = (kind, rep, Inputs::from(inputs));
        let id = self.numbered(&key).unwrap_or_else(|| self.emit(kind, inputs, rep, ty));
        self.numbered.insert(key, id);
        if matches!(rep, Rep::Int | Rep::Wide) {
            // An earlier node was made when less was known of its inputs.
            self.learn(id, ty);
        }
        id
    }

    /// The same for one that may exit.
    pub(super) fn pure_check(&mut self, kind: Kind, inputs: &[Id], rep: Rep, ty: Ty) -> Step<Id> {
        let key = (kind, rep, Inputs::from(inputs));
        let id = self.numbered(&key).map_or_else(|| self.emit_check(kind, inputs, rep, ty), Ok)?;
        self.numbered.insert(key, id);
        Ok(id)
    }

    fn constant_as(&mut self, rep: Rep, bits: i128, ty: Ty) -> Id {
        let key = (Kind::Constant(bits), rep, Inputs::new());
        let id = self.numbered(&key).unwrap_or_else(|| self.graph.add(BlockId(0), key.0, &[], rep, ty));
        self.numbered.insert(key, id);
        id
    }

    pub(super) fn constant(&mut self, value: &Value) -> Id {
        if let Some(number) = value.as_pooled() {
            self.number(number.into())
        } else if let Some(truth) = value.as_bool() {
            self.truth_constant(truth)
        } else {
            self.word_constant(value)
        }
    }

    pub(super) fn word_constant(&mut self, value: &Value) -> Id {
        self.constant_as(Rep::Word, Kept::of(value).bits().into(), Ty::of(value))
    }

    pub(super) fn number(&mut self, number: i128) -> Id {
        let bounds = Bounds::exactly(number);
        self.constant_as(if bounds.within(Bounds::WORD) { Rep::Int } else { Rep::Wide }, number, Ty::int(bounds))
    }

    pub(super) fn address<T>(&mut self, place: *const T) -> Id {
        self.number(place.expose_provenance() as i128)
    }

    pub(super) fn float_constant(&mut self, number: f64) -> Id {
        let kinds = if Value::tagged_float(number).is_some() { Kinds::FLOAT } else { Kinds::ANY_FLOAT };
        self.constant_as(Rep::Float, number.to_bits().into(), Ty::of_kinds(kinds))
    }

    pub(super) fn truth_constant(&mut self, holds: bool) -> Id {
        self.constant_as(Rep::Bool, holds.into(), Ty::truth(holds))
    }

    pub(super) fn none(&mut self) -> Id {
        self.word_constant(&Value::NONE)
    }

    pub(super) fn missing(&mut self) -> Id {
        self.word_constant(&Value::MISSING)
    }

    /// The value, if it is known.
    pub(super) fn known(&self, value: Id) -> Option<Value> {
        let node = &self.graph[self.resolve(value)];
        let ty = self.ty(value);
        match (node.kind, node.rep, ty.kinds) {
            (Kind::Constant(bits), Rep::Word, _) => Some(Kept::from_bits(bits as u64).value()),
            (Kind::Constant(bits), Rep::Float, _) => Value::tagged_float(f64::from_bits(bits as u64)),
            (.., Kinds::INT) => ty.bounds.only().map(|number| Value::counter(number as i64)),
            (.., Kinds::BOOL) => ty.bounds.only().map(|number| (number != 0).into()),
            (.., Kinds::NONE) => Some(Value::NONE),
            (.., Kinds::MISSING) => Some(Value::MISSING),
            _ => None,
        }
    }

    pub(super) fn known_int(&self, value: Id) -> Option<i128> {
        let constant = || IntView::of_exact(&self.known(value)?)?.to_i128();
        self.kinds(value).within(Kinds::ANY_INT).then(|| self.bounds(value).only().or_else(constant))?
    }

    fn known_truth(&self, condition: Id) -> Option<bool> {
        self.bounds(condition).only().map(|number| number != 0)
    }

    pub(super) fn condition(&mut self, kind: Kind, inputs: &[Id]) -> Id {
        self.pure(kind, inputs, Rep::Bool, Ty::BOOL)
    }

    pub(super) fn not(&mut self, condition: Id) -> Id {
        match (self.known_truth(condition), &self.graph[condition]) {
            (Some(holds), _) => self.truth_constant(!holds),
            (_, node) if node.kind == Kind::Not => node.inputs[0],
            _ => self.condition(Kind::Not, &[condition]),
        }
    }

    /// `And` or `Or`.
    pub(super) fn combine(&mut self, op: BinaryOp, one: Id, other: Id) -> Id {
        match [one, other].map(|condition| self.known_truth(condition).map(|holds| holds == (op == BinaryOp::And))) {
            [Some(true), _] | [_, Some(false)] => other,
            [Some(false), _] | [_, Some(true)] => one,
            _ => self.condition(Kind::Arithmetic(op), &[one, other]),
        }
    }

    pub(super) fn has_kind(&mut self, value: Id, wanted: Kinds) -> Id {
        let (value, kinds) = (self.resolve(value), self.kinds(value));
        if kinds.within(wanted) || !kinds.may_be(wanted) {
            return self.truth_constant(kinds.may_be(wanted));
        }
        match self.graph[value].rep {
            Rep::Int | Rep::Wide => {
                let is_pooled = self.lies_within(value, Bounds::POOL);
                if wanted.may_be(Kinds::INT) { is_pooled } else { self.not(is_pooled) }
            }
            Rep::Float => {
                let is_tagged = self.condition(Kind::Test(Kinds::FLOAT), &[value]);
                if wanted.may_be(Kinds::FLOAT) { is_tagged } else { self.not(is_tagged) }
            }
            _ => self.condition(Kind::Test(wanted), &[value]),
        }
    }

    /// Note what follows from a condition's being true or false.
    pub(super) fn assume(&mut self, condition: Id, holds: bool) {
        self.learn(condition, Ty::truth(holds));
        let node = &self.graph[condition];
        let kind = node.kind;
        let inputs = node.inputs.clone();
        match kind {
            Kind::Not => self.assume(inputs[0], !holds),
            Kind::Arithmetic(op) if op == if holds { BinaryOp::And } else { BinaryOp::Or } => {
                inputs.into_iter().for_each(|input| self.assume(input, holds));
            }
            Kind::Test(kinds) => {
                self.learn_kinds(inputs[0], if holds { kinds } else { Kinds::ANYTHING.without(kinds) })
            }
            Kind::Below if holds => {
                self.learn(inputs[0], Ty::int(Bounds::new(0, self.bounds(inputs[1]).high.max(1) - 1)))
            }
            Kind::Within if holds => {
                self.learn(inputs[0], Ty::int(self.bounds(inputs[1]).union(self.bounds(inputs[2]))))
            }
            Kind::Compare(op) => self.assume_order(if holds { op } else { op.negated() }, inputs[0], inputs[1]),
            _ => {}
        }
    }

    fn learn_kinds(&mut self, value: Id, kinds: Kinds) {
        self.learn(value, Ty::of_kinds(kinds));
        let (value, ty) = (self.resolve(value), self.ty(value));
        if self.graph[value].is_counted() && ty.kinds.within(Kinds::IMMEDIATE) {
            let narrowed = self.pure(Kind::Narrow, &[value], Rep::Word, ty);
            self.replace(value, narrowed);
        }
    }

    fn assume_order(&mut self, op: Comparison, left: Id, right: Id) {
        let Kind::Constant(bits) = self.graph[right].kind else { return self.assume_bounds(op, left, right) };
        match (op, self.graph[left].kind, self.graph[left].rep) {
            (Comparison::Eq, Kind::Load(layout::CLASS), _) => {
                let class = Kept::from_bits(bits as u64).class();
                self.learn(self.graph[left].inputs[BASE], Ty::instance(&class));
            }
            (Comparison::Eq, _, Rep::Word) => {
                let constant = self.constant(&Kept::from_bits(bits as u64).value());
                let left = self.resolve(left);
                if !matches!(self.graph[left].kind, Kind::Constant(_)) {
                    self.replace(left, constant);
                }
            }
            _ => self.assume_bounds(op, left, right),
        }
    }

    fn assume_bounds(&mut self, op: Comparison, left: Id, right: Id) {
        if matches!(self.graph[left].rep, Rep::Int | Rep::Wide) {
            let a = self.bounds(left);
            let b = self.bounds(right);
            self.learn(left, Ty::int(a.given(op, b)));
            self.learn(right, Ty::int(b.given(op.swapped(), a)));
        }
    }

    /// Go on only if the condition is as wanted.
    pub(super) fn guard_that(&mut self, condition: Id, wanted: bool) -> Flow {
        match self.known_truth(condition) {
            // What followed from it may have been forgotten.
            Some(holds) if holds == wanted => condition,
            Some(_) => return self.exit(Cause::Guard),
            None => self.emit_check(Kind::Guard(wanted), &[condition], Rep::Word, Ty::NOTHING)?,
        };
        self.assume(condition, wanted);
        Ok(())
    }

    pub(super) fn guard(&mut self, condition: Id) -> Flow {
        self.guard_that(condition, true)
    }

    /// The value, guarded to be one of these kinds.
    pub(super) fn expect(&mut self, value: Id, wanted: Kinds) -> Step<Id> {
        let fits = self.has_kind(value, wanted);
        self.guard(fits).map(|()| self.resolve(value))
    }

    /// End the path by leaving compiled code.
    pub(super) fn exit<T>(&mut self, cause: Cause) -> Step<T> {
        self.emit_check(Kind::Exit(cause), &[], Rep::Word, Ty::NOTHING)?;
        Err(Stop::Ended)
    }

    /// The path on which the condition is not as wanted, if there is one; and whether the other is there, in which
    /// building then goes on.
    pub(super) fn split(&mut self, condition: Id, wanted: bool) -> (Option<Edge>, bool) {
        if let Some(holds) = self.known_truth(condition) {
            self.assume(condition, holds);
            return ((holds != wanted).then(|| self.edge()), holds == wanted);
        }
        let [likely, other] = [(); 2].map(|()| self.new_block(self.block));
        self.perform(Kind::Branch(wanted, likely, other), &[condition]);
        let state = self.state.clone();
        self.block = other;
        self.assume(condition, !wanted);
        let other = self.edge();
        (self.block, self.state) = (likely, state);
        self.assume(condition, wanted);
        (Some(other), true)
    }

    /// Go on if the condition holds. The path on which it does not joins `others`.
    pub(super) fn go_on_if(&mut self, condition: Id, others: &mut Vec<Edge>) -> Flow {
        let (other, goes_on) = self.split(condition, true);
        others.extend(other);
        if goes_on { Ok(()) } else { Err(Stop::Ended) }
    }

    /// What `attempt` gives, or else what `otherwise` does on the paths that it has set aside.
    pub(super) fn try_or(
        &mut self,
        attempt: impl FnOnce(&mut Self, &mut Vec<Edge>) -> Step<Id>,
        otherwise: impl FnOnce(&mut Self) -> Step<Id>,
    ) -> Step<Id> {
        let mut edges = Vec::new();
        let mut end = |this: &mut Self, result: Step<Id>| match result {
            Ok(value) => {
                this.push(value);
                edges.push(this.edge());
                Ok(())
            }
            Err(Stop::Ended) => Ok(()),
            Err(_) => Err(Stop::Abandon),
        };
        let mut others = Vec::new();
        let result = attempt(self, &mut others);
        end(self, result)?;
        let result = self.merge(others).and_then(|()| otherwise(self));
        end(self, result)?;
        self.merge(edges).map(|()| self.pop())
    }

    /// What `then` gives if the condition holds, and else what `otherwise` does.
    pub(super) fn choose(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Step<Id>,
        otherwise: impl FnOnce(&mut Self) -> Step<Id>,
    ) -> Step<Id> {
        self.try_or(|this, others| this.go_on_if(condition, others).and_then(|()| then(this)), otherwise)
    }
}
