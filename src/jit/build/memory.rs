//! Loads, stores and leaves, and what is remembered of them.

use super::common::*;
use super::state::Remembered;
use crate::jit::ir::{BASE, Leaf, Realms, Zero};

impl Builder {
    pub(super) fn recall(&self, kind: Kind, inputs: [Id; 2]) -> Option<Id> {
        self.state
            .memory
            .iter()
            .rev()
            .find(|known| known.kind == kind && known.inputs == inputs)
            .map(|known| known.value)
    }

    pub(super) fn remember(&mut self, place: Place, base: Id, value: Id) {
        self.remember_result(Kind::Load(place), [base; 2], value);
    }

    pub(super) fn remember_result(&mut self, kind: Kind, inputs: [Id; 2], value: Id) {
        self.state.memory.push(Remembered { kind, inputs, value });
    }

    /// What is at a place of `owner`, which the place's offset is not from.
    pub(super) fn load_from(&mut self, place: Place, base: Id, owner: Id, ty: Ty) -> Id {
        let kind = Kind::Load(place);
        let base = self.resolve(base);
        let owner = self.resolve(owner);
        let value = match (self.recall(kind, [base; 2]), place.realm, self.graph[base].kind) {
            (Some(known), ..) => known,
            (None, Realm::Fixed, Kind::Constant(address)) => return self.read_now(place, address as u64),
            (None, Realm::Fixed, _) => self.pure(kind, &[base, owner], place.rep(), ty),
            (None, ..) => {
                let value = self.emit(kind, &[base, owner], place.rep(), ty);
                self.remember(place, base, value);
                value
            }
        };
        self.resolve(value)
    }

    pub(super) fn load(&mut self, place: Place, object: Id, ty: Ty) -> Id {
        self.load_from(place, object, object, ty)
    }

    /// What a constant holds at a place that never changes.
    fn read_now(&mut self, place: Place, address: u64) -> Id {
        // SAFETY: a load follows the checks that make its place valid, and those have been answered for a constant.
        let bits = unsafe { layout::read(place, address) };
        match place.format {
            Format::Value => self.constant(&Kept::from_bits(bits as u64).value()),
            Format::Float => self.float_constant(f64::from_bits(bits as u64)),
            _ => self.number(bits),
        }
    }

    /// Store a value or a number. `old` is the value that the place holds, if it may hold one.
    pub(super) fn store_in(&mut self, place: Place, base: Id, owner: Id, value: Id, old: Option<Id>) -> Flow {
        let stored = if place.format == Format::Value { self.word(value)? } else { value };
        let base = self.resolve(base);
        let owner = self.resolve(owner);
        let old = old.map(|old| self.resolve(old));
        // So `grid[y][x] = 0` is known not to have replaced `grid[y]`.
        let is_elsewhere = |known: &&Remembered| {
            let is_value = matches!(known.kind, Kind::Load(Place { format: Format::Value, .. }));
            is_value && old.is_some_and(|old| self.ty(known.value).excludes(self.ty(old)))
        };
        let spared = Vec::from_iter(self.state.memory.iter().filter(is_elsewhere).copied());
        let released =
            old.filter(|&old| self.kinds(old).may_be(Kinds::ON_HEAP)).map(|old| self.word(old)).transpose()?;
        self.state.needs_poll |= released.is_some_and(|old| self.may_finalize(old));
        released.inspect(|&old| self.offer_block(old, stored));
        self.perform(Kind::Store(place), &Vec::from_iter([base, owner, stored].into_iter().chain(released)));
        for known in spared {
            if self.recall(known.kind, known.inputs).is_none() {
                self.state.memory.push(known);
            }
        }
        self.remember(place, base, self.resolve(value));
        Ok(())
    }

    /// An object of numbers that has only just been made may have the block of the one that it replaces.
    fn offer_block(&mut self, old: Id, new: Id) {
        let node = &self.graph[new];
        let is_fresh = node.kind == Kind::Allocate && self.graph[self.block].nodes.last() == Some(&new);
        if is_fresh
            && !node.inputs[1..].iter().any(|&part| self.graph[part].ty.kinds.may_be(Kinds::OBJECT))
            && !self.ty(old).excludes(node.ty)
            && node.ty.class.is_some_and(|class| class.class().slot(|slots| slots.finalize.is_none()))
        {
            self.graph[new].kind = Kind::Renew;
            self.graph[new].inputs.push(old);
        }
    }

    pub(super) fn store(&mut self, place: Place, object: Id, value: Id, old: Option<Id>) -> Flow {
        self.store_in(place, object, object, value, old)
    }

    /// Assign to a place that holds a value or `MISSING`, with the bets that make that cheap.
    pub(super) fn overwrite(&mut self, place: Place, base: Id, owner: Id, value: Id, held: Kinds) -> Flow {
        let mut old = self.load_from(place, base, owner, Ty::of_kinds(held));
        if old == self.resolve(value) {
            return Ok(());
        }
        let replaced = self.site().replaced;
        if self.is_trusted() && replaced.within(Kinds::IMMEDIATE) && self.kinds(old).may_be(replaced) {
            old = self.expect(old, if replaced == Kinds::INT { replaced } else { Kinds::IMMEDIATE })?;
        }
        self.bet_on_no_box(value)?;
        self.store_in(place, base, owner, value, Some(old))
    }

    /// Guard that a number lies in the value word, if all that the op has seen did.
    pub(super) fn bet_on_no_box(&mut self, value: Id) -> Flow {
        if matches!(self.rep(value), Rep::Int | Rep::Wide | Rep::Float) && self.is_trusted() && !self.site().has_boxed()
        {
            self.expect(value, Kinds::IMMEDIATE)?;
        }
        Ok(())
    }

    /// Forget what a node that has just been emitted may have changed.
    pub(super) fn forget_what_changes(&mut self, id: Id) {
        let graph = &self.graph;
        let node = &self.graph[id];
        let writes = node.kind.writes();
        if writes == Realms::NONE {
            return;
        }
        if node.releases() != Realms::NONE {
            self.state.last_release = id;
        }
        let is_apart = |known: &Remembered| {
            let (Kind::Store(place), Kind::Load(other)) = (node.kind, known.kind) else { return false };
            let base = node.inputs[BASE];
            let other_base = known.inputs[0];
            let one = &graph[base];
            let another = &graph[other_base];
            match (one.kind, another.kind) {
                (Kind::Element(_), Kind::Element(_)) if one.inputs[0] == another.inputs[0] && place == other => {
                    self.ty(one.inputs[1]).excludes(self.ty(another.inputs[1]))
                }
                (Kind::Element(_), _) | (_, Kind::Element(_)) => false,
                _ if place.offset != other.offset => true,
                (Kind::Constant(_), Kind::Constant(_)) | (Kind::Allocate, Kind::Allocate) => base != other_base,
                _ => one.rep == Rep::Word && self.ty(base).excludes(self.ty(other_base)),
            }
        };
        let survives =
            |known: &&Remembered| !known.kind.reads().is_some_and(|reads| reads.meets(writes)) || is_apart(known);
        self.state.memory = self.state.memory.iter().filter(survives).copied().collect();
    }

    /// Call a leaf. Values among its inputs must be words already.
    pub(super) fn leaf(&mut self, leaf: &'static Leaf, inputs: &[Id], ty: Ty) -> Step<Id> {
        let kind = Kind::Leaf(leaf);
        let key = match (leaf.reads, inputs) {
            (Some(Realms::NONE), _) if leaf.zero == Zero::IsAResult => {
                return Ok(self.pure(kind, inputs, leaf.result, ty));
            }
            (Some(_), &[only]) => Some([only; 2]),
            (Some(_), &[first, second]) => Some([first, second]),
            _ => None,
        };
        if let Some(known) = key.and_then(|key| self.recall(kind, key)) {
            return Ok(known);
        }
        let value = match leaf.zero {
            Zero::IsAResult => self.emit(kind, inputs, leaf.result, ty),
            Zero::Declines => self.emit_check(kind, inputs, leaf.result, ty)?,
            Zero::Raises => self.emit_with_exit(kind, inputs, leaf.result, ty),
        };
        self.state.needs_poll |= leaf.releases;
        key.into_iter().for_each(|inputs| self.remember_result(kind, inputs, value));
        Ok(value)
    }

    pub(super) fn element(&mut self, start: Id, index: Id, size: u8) -> Id {
        self.pure(Kind::Element(size), &[start, index], Rep::Int, Ty::RAW)
    }
}
