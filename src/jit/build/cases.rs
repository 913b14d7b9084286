//! From what an op has been seen to be given to what is known on one path.

use super::common::*;
use crate::jit::profile::{Seen, Target};
use crate::types::{boolean, float, int, singletons};

/// Whether a type is narrow enough for an op to be built for it.
pub fn is_one_case(ty: Ty) -> bool {
    ty.exact_class().is_some() || IMMEDIATE_CASES.iter().any(|&kinds| ty.kinds.within(kinds))
}

const IMMEDIATE_CASES: [Kinds; 4] = [Kinds::NONE, Kinds::ANY_INT, Kinds::ANY_FLOAT, Kinds::BOOL];

impl Builder {
    /// What the op has seen in the place of a value, if that is one of its operands.
    pub(super) fn seen(&self, value: Id) -> &'static Seen {
        let index = self.operands.iter().position(|&operand| self.resolve(operand) == self.resolve(value));
        index.and_then(|index| self.site().operands.get(index)).unwrap_or(Seen::nothing())
    }

    /// Go on with a path on which one of several tests holds, and fork for the others. If `is_open`, this path is the
    /// one on which none does, and it declines.
    pub(super) fn one_of<T: Copy>(
        &mut self,
        cases: &[T],
        is_open: bool,
        mut test: impl FnMut(&mut Self, T) -> Step<Id>,
    ) -> Step<T> {
        let is_open = is_open || !self.is_trusted();
        for (index, &case) in cases.iter().enumerate() {
            let holds = test(self, case)?;
            if self.bounds(holds).only() == Some(1) || index + 1 == cases.len() && !is_open {
                return self.guard(holds).map(|()| case);
            }
            self.fork(holds, true)?;
        }
        Err(Stop::Decline)
    }

    /// The value's type, once it is known to be an int, a float, a bool, `None`, or an object of one class.
    pub(super) fn case(&mut self, value: Id) -> Step<Ty> {
        let ty = self.ty(value);
        let seen = self.seen(value);
        if is_one_case(ty) {
            return Ok(ty);
        } else if let Some(case) = self.follow_example(value)? {
            return Some(case).filter(|&ty| is_one_case(ty)).need();
        }
        let is_long = seen.kinds == Kinds::ANY_INT && seen.bounds.within(Bounds::WORD);
        if is_long && self.is_trusted() && ty.kinds.may_be(Kinds::BIG_INT) && self.object(value).is_none() {
            // Its number will be wanted, and one node both asks and reads.
            return self.unbox(self.resolve(value), seen.bounds).map(|_| self.ty(value));
        }
        let numbers = IMMEDIATE_CASES.into_iter().filter(|&kinds| seen.kinds.may_be(kinds));
        let numbers =
            numbers.map(|kinds| if (seen.kinds & kinds).may_be(Kinds::ON_HEAP) { kinds } else { seen.kinds & kinds });
        let mut cases =
            Vec::from_iter(numbers.map(Ty::of_kinds).chain(seen.classes.iter().map(|(class, _)| Ty::instance(class))));
        cases.dedup();
        cases.retain(|case| !case.excludes(ty));
        if cases.iter().filter(|case| case.class.is_some()).count() > 1 && self.dividing_class().is_none() {
            self.state.divider = Some(self.resolve(value));
        }
        let is_open = seen.has_more_classes || seen.kinds.may_be(Kinds::SINGLETON);
        let case = self.one_of(&cases, is_open, |this, case| {
            let Some(class) = case.class else { return Ok(this.has_kind(value, case.kinds)) };
            let is_on_heap = this.has_kind(value, Kinds::ON_HEAP);
            if is_open || !this.is_trusted() {
                this.fork(is_on_heap, false)?
            } else {
                this.guard(is_on_heap)?
            }
            Ok(this.has_class(value, &class.class()))
        })?;
        self.learn(value, case);
        Some(self.ty(value)).filter(|&ty| is_one_case(ty)).need()
    }

    /// Whether a value that is known to be on the heap has this class, which is not `int` or `float`.
    pub(super) fn has_class(&mut self, value: Id, class: &Type) -> Id {
        let ty = self.ty(value);
        let wanted = Ty::instance(class);
        if ty.within(wanted) || ty.excludes(wanted) {
            return self.truth_constant(!ty.excludes(wanted));
        }
        self.assume_class(class);
        let found = self.load(layout::CLASS, value, Ty::RAW);
        let wanted = self.number(class.as_value().bits().into());
        self.condition(Kind::Compare(Comparison::Eq), &[found, wanted])
    }

    /// A word that can be read through. A number that is not in the pool has none until it is boxed.
    pub(super) fn expect_object(&mut self, value: Id) -> Step<Id> {
        self.expect(value, Kinds::ON_HEAP).and_then(|object| self.word(object))
    }

    pub(super) fn expect_class(&mut self, value: Id, class: &Type) -> Step<Id> {
        self.expect(value, Kinds::ON_HEAP)?;
        let fits = self.has_class(value, class);
        self.guard(fits).map(|()| self.resolve(value))
    }

    /// The value's class, which is assumed not to change.
    pub(super) fn class(&mut self, value: Id) -> Step<Type> {
        let ty = self.case(value)?;
        let class = match ty.kinds {
            Kinds::OBJECT => ty.class.need()?.class(),
            Kinds::BOOL => Type::clone(&boolean::BOOL),
            Kinds::NONE => Type::clone(&singletons::NONE_TYPE),
            kinds => Type::clone(if kinds.within(Kinds::ANY_INT) { &int::INT } else { &float::FLOAT }),
        };
        self.assume_class(&class);
        Ok(class)
    }

    /// Whether a value is this very one.
    pub(super) fn is_constant(&mut self, value: Id, wanted: &Value) -> Step<Id> {
        let wanted = self.constant(wanted);
        self.identical(value, wanted)
    }

    pub(super) fn guard_is(&mut self, value: Id, wanted: &Value) -> Flow {
        let is_wanted = self.is_constant(value, wanted)?;
        self.guard(is_wanted)
    }

    /// A class, a module or a descriptor, once it is known to be one of those that the op has seen.
    pub(super) fn identify(&mut self, value: Id) -> Step<Value> {
        if let Some(known) = self.known(value) {
            return Ok(known);
        }
        let seen = self.seen(value);
        let ty = self.ty(value);
        let objects = seen.targets.iter().filter_map(|target| match target {
            Target::Object(object) if !Ty::of(object).excludes(ty) => Some(object),
            _ => None,
        });
        self.one_of(&Vec::from_iter(objects), seen.has_more_targets, |this, object| this.is_constant(value, object))
            .cloned()
    }
}
