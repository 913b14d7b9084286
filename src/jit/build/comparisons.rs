//! Truth, identity, order and membership.

use super::cases::is_one_case;
use super::common::*;
use super::operators::REAL;
use crate::jit::profile::MAX_COMPARED;
use crate::types::class::TYPE;
use crate::types::class::dunder::comparison_name;
use crate::types::object::{OBJECT, overrides};
use crate::types::tuple::{TUPLE, TupleData};

/// The most items of a constant or a virtual sequence that `in` tries one by one.
const MAX_CHOICES: usize = 8;

impl Builder {
    /// The truth of a value whose type is known, if that takes no Python code.
    pub(super) fn plain_truth(&mut self, value: Id) -> Step<Id> {
        let ty = self.ty(value);
        let zero = self.number(0);
        Ok(match ty.kinds {
            Kinds::BOOL => self.unboxed(value, Rep::Bool),
            Kinds::NONE => self.truth_constant(false),
            kinds if kinds.within(Kinds::ANY_INT) && self.object(value).is_none() => match self.rep(value) {
                Rep::Word if kinds != Kinds::INT => self.identical(value, zero).map(|is_zero| self.not(is_zero))?,
                _ => self.int(value).map(|number| self.compare_ints(Comparison::Ne, number, zero))?,
            },
            kinds if kinds.within(Kinds::ANY_FLOAT) => {
                let number = self.real(value)?;
                self.compare_with_float(Comparison::Ne, number, 0.0)
            }
            _ => {
                let class = ty.exact_class().need()?.class();
                self.assume_class(&class);
                match class.slot(|slots| (slots.truth.is_some(), slots.len.is_some())) {
                    (false, false) => self.truth_constant(true),
                    (false, true) => {
                        self.plain_len(value, &class).map(|len| self.compare_ints(Comparison::Ne, len, zero))?
                    }
                    (true, _) => return Err(Stop::Decline),
                }
            }
        })
    }

    /// An op that wants the truth of a value.
    pub(super) fn test(&mut self, tested: Id) -> Flow {
        let seen = self.seen(tested);
        if !is_one_case(self.ty(tested)) && seen.classes.len() > 1 && seen.is_none_or_true() && self.is_trusted() {
            return self.test_for_none(tested);
        }
        let class = self.class(tested)?;
        match self.plain_truth(tested) {
            Err(Stop::Decline) if class.slot(|slots| slots.truth.is_some()) => {
                self.call_special(&class, name!("__bool__"), &[tested], &[], Sequel::Truth)
            }
            Err(Stop::Decline) => self.call_special(&class, name!("__len__"), &[tested], &[], Sequel::Len),
            truth => truth.and_then(|truth| self.answer(truth)),
        }
    }

    /// The same for `None` or an object of any class that has no say in its truth.
    fn test_for_none(&mut self, tested: Id) -> Flow {
        let is_none = self.has_kind(tested, Kinds::NONE);
        let is_false = |this: &mut Self| Ok(this.truth_constant(false)).and_then(|truth| this.answer(truth));
        self.branch(
            is_none,
            false,
            |this| {
                let object = this.expect_object(tested)?;
                let class = this.load(layout::CLASS_NOW, object, Ty::RAW);
                let zero = this.number(0);
                let [truth, len] = [layout::TRUTH_SLOT, layout::LEN_SLOT].map(|slot| this.load(slot, class, Ty::RAW));
                let either = this.compute(BinaryOp::Or, truth, len);
                let has_no_say = this.compare_ints(Comparison::Eq, either, zero);
                this.guard(has_no_say)?;
                let truth = this.truth_constant(true);
                this.answer(truth)
            },
            is_false,
        )
    }

    pub(super) fn identical(&mut self, left: Id, right: Id) -> Step<Id> {
        let left = self.resolve(left);
        let right = self.resolve(right);
        let is_unmade = |value: Id| self.recipe(value).is_some_and(|recipe| !matches!(recipe, Recipe::Arithmetic(_)));
        if left == right || self.ty(left).excludes(self.ty(right)) || is_unmade(left) || is_unmade(right) {
            return Ok(self.truth_constant(left == right));
        }
        Ok(match (self.known(left), self.known(right)) {
            (Some(one), Some(other)) => self.truth_constant(one.is(&other)),
            (Some(_), None) => self.identical(right, left)?,
            (None, Some(known)) if known.is_none() || known.is_missing() => self.has_kind(left, Kinds::of(&known)),
            _ => {
                let words = self.words(&[left, right])?;
                self.condition(Kind::Compare(Comparison::Eq), &words)
            }
        })
    }

    pub(super) fn identity(&mut self) -> Flow {
        let [left, right] = self.sources()?;
        let is_same = self.identical(left, right)?;
        self.answer(is_same)
    }

    /// A comparison of two values whose cases are known, if it takes no call.
    pub(super) fn plain_comparison(&mut self, op: Comparison, left: Id, right: Id) -> Step<Id> {
        let one = self.class(left)?;
        let other = self.class(right)?;
        let kinds = self.kinds(left) | self.kinds(right);
        if kinds.within(REAL) && kinds.may_be(Kinds::ANY_FLOAT) {
            let numbers = [self.exact_real(left)?, self.exact_real(right)?];
            return Ok(self.condition(Kind::Compare(op), &numbers));
        } else if kinds.within(REAL) {
            let a = self.int(left)?;
            let b = self.int(right)?;
            return Ok(self.compare_ints(op, a, b));
        } else if self.is_text(left) && self.is_text(right) {
            return self.compare_text(op, left, right);
        } else if one.is(&TUPLE) && other.is(&TUPLE) && self.operands.len() == 2 {
            return self.compare_tuples(op, left, right);
        }
        let is_by_identity = |class: &Type| {
            class.is_laid_out_as(&OBJECT)
                && (class.is_heap() || class.is(&OBJECT))
                && !overrides(class, name!("__eq__"))
                && !overrides(class, name!("__ne__"))
        };
        // A built-in value knows nothing of `None`, of text or of a plain object, unless it is one.
        let is_stranger = |value: Id, class: &Type| {
            is_by_identity(class) || self.kinds(value) == Kinds::NONE || self.is_text(value) || class.is(&TYPE)
        };
        let is_settled = |this: (Id, &Type), that: (Id, &Type)| {
            is_stranger(this.0, this.1) && (is_stranger(that.0, that.1) || self.kinds(that.0).within(REAL))
        };
        (op.is_equality() && (is_settled((left, &one), (right, &other)) || is_settled((right, &other), (left, &one))))
            .need()?;
        let is_same = self.identical(left, right)?;
        Ok(if op == Comparison::Eq { is_same } else { self.not(is_same) })
    }

    /// The op's operands are tuples. They are compared in line if they are short, and as long as each other.
    fn compare_tuples(&mut self, op: Comparison, left: Id, right: Id) -> Step<Id> {
        let [len, other_len] = [0, 1].map(|index| self.site().operands.get(index).and_then(|seen| seen.number.get()));
        let is_comparison = matches!(self.op(), Op::Compare { .. } | Op::JumpIfCompare { .. });
        let is_fit = is_comparison && len == other_len && self.is_trusted() && !self.site().is_awkward;
        let len = len.filter(|&len| is_fit && len as usize <= MAX_COMPARED).need()? as usize;
        let pairs = Vec::from_iter(self.all_items(left, len)?.into_iter().zip(self.all_items(right, len)?));
        self.operands.extend(pairs.iter().flat_map(|&(one, other)| [one, other]));
        let deciding = if op.is_equality() { Comparison::Ne } else { op };
        let mut holds = self.truth_constant(deciding.accepts(std::cmp::Ordering::Equal));
        for (one, other) in pairs.into_iter().rev() {
            // A container finds a NaN by its identity.
            for item in [one, other] {
                if self.case(item)?.kinds.may_be(Kinds::ANY_FLOAT) {
                    (!self.seen(item).kinds.may_be(Kinds::BOXED_FLOAT)).need()?;
                    self.expect(item, Kinds::FLOAT)?;
                }
            }
            let differ = self.plain_comparison(Comparison::Ne, one, other)?;
            let decides = self.plain_comparison(deciding, one, other)?;
            let are_equal = self.not(differ);
            let by_these = self.combine(BinaryOp::And, differ, decides);
            let by_later = self.combine(BinaryOp::And, are_equal, holds);
            holds = self.combine(BinaryOp::Or, by_these, by_later);
        }
        Ok(if op == Comparison::Eq { self.not(holds) } else { holds })
    }

    pub(super) fn comparison(&mut self, op: Comparison) -> Flow {
        let [left, right] = self.sources()?;
        match self.plain_comparison(op, left, right) {
            Err(Stop::Decline) => {}
            holds => return holds.and_then(|holds| self.answer(holds)),
        }
        let one = self.class(left)?;
        let other = self.class(right)?;
        let (name, sequel) = match op {
            Comparison::Ne if !overrides(&one, name!("__ne__")) => (name!("__eq__"), Sequel::Inequality),
            _ => (comparison_name(op), Sequel::Comparison),
        };
        if (other.is(&one) || !other.is_subtype(&one)) && self.special(&one, name).is_some() {
            return self.call_special(&one, name, &[left, right], &[left, right], sequel);
        }
        (!self.site().is_awkward && self.is_trusted()).need()?;
        let inputs = [self.word(left)?, self.word(right)?, self.number(op as i128)];
        let holds = self.verdict(leaf::COMPARE, &inputs)?;
        self.answer(holds)
    }

    /// What a leaf says that gives 1 for no and 2 for yes.
    pub(super) fn verdict(&mut self, leaf: &'static crate::jit::ir::Leaf, inputs: &[Id]) -> Step<Id> {
        let answer = self.leaf(leaf, inputs, Ty::int(Bounds::new(1, 2)))?;
        let yes = self.number(2);
        Ok(self.compare_ints(Comparison::Eq, answer, yes))
    }

    pub(super) fn membership(&mut self) -> Flow {
        let [item, container] = self.sources()?;
        let class = self.class(container)?;
        if self.special(&class, name!("__contains__")).is_some() {
            return self.call_special(&class, name!("__contains__"), &[container, item], &[], Sequel::Answer);
        }
        let constant = self.known(container).filter(|it| self.is_atom(container) || leaf::is_frozen(it));
        let items = constant.as_ref().and_then(Value::exact::<TupleData>).map(|tuple| tuple.items());
        let choices =
            items.map(|items| Vec::from_iter(items.iter().take(MAX_CHOICES + 1).map(|item| self.constant(item))));
        let choices = choices.or_else(|| self.virtual_items(container).filter(|_| !class.is_heap()));
        // A container finds a NaN by its identity.
        let is_simple = |&choice: &Id| {
            let is_unique = self.ty(choice).exact_class().is_some_and(|it| it.class().has(flag::EQUAL_BY_IDENTITY));
            is_unique || self.is_atom(choice) && !self.kinds(choice).may_be(Kinds::ANY_FLOAT)
        };
        let choices = choices.filter(|choices| choices.len() <= MAX_CHOICES && choices.iter().all(is_simple));
        let is_in = match (constant, choices) {
            (Some(constant), _) if self.is_character(item) => self.test_character(item, |it| constant.contains(it))?,
            (_, Some(choices)) => choices.into_iter().try_fold(self.truth_constant(false), |any, choice| {
                self.plain_comparison(Comparison::Eq, item, choice).map(|one| self.combine(BinaryOp::Or, any, one))
            })?,
            _ => self.is_in_table(item, container, &class)?,
        };
        self.answer(is_in)
    }
}
