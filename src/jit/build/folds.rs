//! The built-ins whose loop is run in place: over a virtual generator, or with a key function.
//!
//! A generator is inlined once, and each `yield` does one step of the built-in, so the generator's loop is the only one.
//! Three values lie above the call's operands meanwhile, from which `runtime::folds` can go on.

use super::common::*;
use super::paths::Edge;
use crate::jit::profile::Site;
use crate::jit::runtime::folds::{self, AFTER_ITEM, AFTER_KEY};
use crate::object::Intrinsic;
use crate::types::function::FUNCTION;
use crate::types::native_function::NativeFunctionData;
use crate::vm::routine::RoutineData;

/// What a built-in does with the items of a generator.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Sum,
    /// `any` or `all`: it ends at an item that has this truth.
    Find(bool),
    /// `next`.
    First,
    Best(Comparison),
    /// It starts by making a list of them.
    Collect,
}

/// The sites at which a routine has given a value back by such an op.
fn outlets(routine: &RoutineData, is_outlet: fn(&Op) -> bool) -> impl Iterator<Item = &Site> {
    let ops = routine.compiled().ops.iter().zip(0..).filter(move |(op, _)| is_outlet(op));
    ops.filter_map(|(_, op)| routine.jit.lend_profile().map(|profile| profile.site(op))).filter(|site| site.samples > 0)
}

/// The kinds of all those values, or anything if a bet on them has been lost.
fn kinds_at<'a>(sites: impl Iterator<Item = &'a Site>) -> Kinds {
    let kinds =
        |site: &Site| site.operands.first().filter(|_| site.distrust == 0).map_or(Kinds::VALUE, |seen| seen.kinds);
    sites.map(kinds).fold(Kinds::NOTHING, Kinds::with)
}

pub fn after_item() -> Sequel {
    Sequel::Own(AFTER_ITEM.as_ptr())
}

fn after_key() -> Sequel {
    Sequel::Own(&*AFTER_KEY)
}

impl Builder {
    /// Build the loop of a built-in.
    fn folding<T>(&mut self, fold: Fold, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.fold.replace(fold);
        let built = build(self);
        self.fold = outer;
        built
    }

    /// The built-in that the op calls, as `runtime::folds` will find it.
    fn called(&self) -> Option<Intrinsic> {
        let mut known = self.top(self.op().stack_effect(false).0 as usize).into_iter().map(|value| self.known(value));
        let callee = known.find(|value| !value.as_ref().is_some_and(Value::is_missing))??;
        callee.exact::<NativeFunctionData>()?.method.intrinsic
    }

    fn fold_of(intrinsic: Option<Intrinsic>) -> Fold {
        match intrinsic {
            Some(Intrinsic::Sum) => Fold::Sum,
            Some(Intrinsic::Next) => Fold::First,
            Some(Intrinsic::Any | Intrinsic::All) => Fold::Find(intrinsic == Some(Intrinsic::Any)),
            Some(Intrinsic::Min | Intrinsic::Max) => Fold::Best(folds::beats(intrinsic)),
            _ => Fold::Collect,
        }
    }

    /// The op calls a built-in that drains its last operand, or the one before a default.
    /// `intrinsic` is `None` for one that makes a list of it.
    pub(super) fn drain(&mut self, generator: Id, intrinsic: Option<Intrinsic>) -> Flow {
        let Some(Recipe::Generator(routine, None)) = self.recipe(generator) else { return Err(Stop::Decline) };
        let is_plain_call = matches!(self.op(), Op::Call { .. } | Op::CallMethod { .. } | Op::CallKeywords { .. })
            && (self.peek(1) == self.resolve(generator)) != (self.peek(2) == self.resolve(generator));
        let fold = Builder::fold_of(intrinsic);
        // These may stop early, and then count the generator as finished.
        (!matches!(fold, Fold::Find(_) | Fold::First) || self.references_to(self.resolve(generator)) == 1).need()?;
        (is_plain_call && self.is_trusted() && Builder::fold_of(self.called()) == fold).need()?;
        let kinds = kinds_at(outlets(routine.routine(), |op| matches!(op, Op::Yield { .. })));
        let so_far = match fold {
            Fold::Sum | Fold::Best(_) if kinds == Kinds::FLOAT => self.float_constant(0.0),
            Fold::Sum if kinds.within(Kinds::ANY_INT | Kinds::BOOL) => self.number(0),
            Fold::Best(_) if kinds == Kinds::INT => self.number(0),
            Fold::Find(_) if kinds.within(Kinds::IMMEDIATE) => self.none(),
            Fold::First => self.none(),
            Fold::Collect => self.new_object(Recipe::List, &[]),
            _ => return Err(Stop::Decline),
        };
        self.will_inline(routine.routine(), true, None).need()?;
        [self.truth_constant(false), self.float_constant(0.0), so_far].into_iter().for_each(|value| self.push(value));
        self.wake_virtual(self.resolve(generator), routine, after_item());
        for edge in self.folding(fold, |this| this.run_frame(0))? {
            self.take_up(edge);
            let answer = self.pop();
            self.rest_virtual(self.state.values[self.state.frame().generator()], routine.routine(), false);
            self.discard(3);
            let flow = if fold == Fold::Collect { self.call_on_list(answer) } else { self.answer(answer) };
            self.settle(flow)?;
        }
        Ok(())
    }

    fn call_on_list(&mut self, list: Id) -> Flow {
        self.discard(1);
        self.push(list);
        (self.state.resume, self.state.has_acted) = (Resume::Before, false);
        let is_list = matches!(self.op(), Op::Call { .. })
            && self.known(self.peek(2)).is_some_and(|it| it.is(crate::types::list::LIST.as_value()));
        if is_list { self.answer(list) } else { Err(Stop::Decline) }
    }

    /// The state of the built-in that drains the running generator, and where that lies.
    fn fold_state(&self) -> (Fold, usize, [Id; 3]) {
        let start = self.state.frame().base - 3;
        let fold = self.fold.expect("a built-in drains the generator");
        (fold, start, [0, 1, 2].map(|index| self.state.values[start + index]))
    }

    /// The op is a `yield` of a generator that is being drained.
    pub(super) fn fold_in(&mut self, item: Id) -> Flow {
        let (fold, start, [has_item, mut lost, so_far]) = self.fold_state();
        let is_real = self.kinds(so_far).may_be(Kinds::ANY_FLOAT);
        let next = match fold {
            Fold::Collect => self.append(so_far, item).map(|()| so_far)?,
            Fold::First => return self.leave_with(item),
            Fold::Find(wanted) => {
                let truth = self.case(item).and_then(|_| self.plain_truth(item))?;
                let decide = |this: &mut Self| Ok(this.truth_constant(wanted)).and_then(|truth| this.leave_with(truth));
                return self.branch(truth, !wanted, Self::answer_none, decide);
            }
            Fold::Sum if is_real => {
                let term = self.expect(item, Kinds::ANY_FLOAT).and_then(|item| self.real(item))?;
                let total;
                [total, lost] = self.add_compensated([so_far, lost].map(|part| self.resolve(part)), term);
                total
            }
            Fold::Sum => {
                let term = self.int(item)?;
                let total = if self.rep(so_far) == Rep::Word { self.small_int(so_far)? } else { self.resolve(so_far) };
                if self.seen(item).bounds.within(Bounds::SHORT) {
                    self.sum_or_product(BinaryOp::Add, total, term).and_then(|sum| self.small_int(sum))?
                } else {
                    // No loop runs long enough for words to overflow two.
                    let term = self.narrow(term, Bounds::WORD)?;
                    self.emit(Kind::Arithmetic(BinaryOp::Add), &[total, term], Rep::Wide, Ty::int(Bounds::WIDE))
                }
            }
            Fold::Best(beats) => {
                let rep = if is_real { Rep::Float } else { Rep::Int };
                let item = self.expect(item, if is_real { Kinds::FLOAT } else { Kinds::INT })?;
                let [item, best] = [item, so_far].map(|number| self.unboxed(number, rep));
                let is_better = self.condition(Kind::Compare(beats), &[item, best]);
                let is_first = self.not(has_item);
                let wins = self.combine(BinaryOp::Or, is_first, is_better);
                self.pure(Kind::Select, &[wins, item, best], rep, self.ty(item).union(self.ty(best)))
            }
        };
        let state = [self.truth_constant(true), lost, self.resolve(next)];
        self.state.values[start..start + 3].copy_from_slice(&state);
        self.answer_none()
    }

    /// The op is a `return` of a generator that is being drained.
    pub(super) fn end_fold(&mut self) -> Flow {
        let (fold, start, [has_item, lost, so_far]) = self.fold_state();
        let generator = self.state.values[self.state.frame().generator()];
        let default = Some(self.state.values[start - 1]).filter(|&last| last != generator);
        let answer = match fold {
            Fold::First => default.map_or_else(|| self.exit(Cause::Unsupported), Ok)?,
            Fold::Best(_) if let Some(default) = default => {
                return self.branch(has_item, true, |this| this.leave_with(so_far), |this| this.leave_with(default));
            }
            Fold::Find(wanted) => self.truth_constant(!wanted),
            Fold::Best(_) => self.guard(has_item).map(|()| so_far)?,
            Fold::Sum if self.kinds(so_far).may_be(Kinds::ANY_FLOAT) => {
                let total = |this: &mut Self| {
                    Ok(this.compensated_total([so_far, lost])).and_then(|total| this.leave_with(total))
                };
                return self
                    .branch(has_item, true, total, |this| Ok(this.number(0)).and_then(|zero| this.leave_with(zero)));
            }
            Fold::Sum | Fold::Collect => so_far,
        };
        self.leave_with(answer)
    }

    /// `min` or `max` of a sequence or a range, by a key function that gives ints or floats.
    pub(super) fn best_by_key(&mut self, iterable: Id, key: Id) -> Flow {
        let fold = Builder::fold_of(self.called());
        (matches!(fold, Fold::Best(_))
            && matches!(self.op(), Op::CallKeywords { .. })
            && self.is_trusted()
            && self.class(key)?.is(&FUNCTION))
        .need()?;
        let routine = self.routine_of(key, self.seen(key))?;
        let kinds = kinds_at(outlets(routine, |op| matches!(op, Op::Return { .. })));
        let is_fit = routine.direct_arity.get() == 1 && matches!(kinds, Kinds::INT | Kinds::FLOAT);
        (is_fit && self.will_inline(routine, true, None)).need()?;
        let iterator = self.iterator_of(iterable)?;
        matches!(
            self.recipe(iterator),
            Some(Recipe::SequenceIterator(_) | Recipe::RangeIterator | Recipe::DictIterator(_))
        )
        .need()?;
        let place = self.state.values.len() - 2;
        self.state.values[place] = iterator;
        let best_key = if kinds == Kinds::INT { self.number(0) } else { self.float_constant(0.0) };
        let missing = self.missing();
        [best_key, missing, missing, missing].into_iter().for_each(|value| self.push(value));
        self.state.resume = Resume::After(after_key());
        let turn = |this: &mut Self| {
            this.scope.loops.push((u32::MAX, Vec::new()));
            this.poll_if_needed();
            this.weigh_next(routine)?;
            Ok(this.scope.loops.pop().map(|(_, edges)| edges).unwrap_or_default())
        };
        self.folding(fold, |this| this.build_loop_of(&turn))
    }

    /// One turn. On the stack are the iterator, the function, the best key, the best item, an item and its key.
    fn weigh_next(&mut self, routine: &RoutineData) -> Flow {
        let mut ends = Vec::<Edge>::new();
        let flow = self.next_plainly(self.peek(6), &mut ends).and_then(|item| {
            self.discard(2);
            self.push(item);
            self.inline(routine, self.peek(4), &[item], after_key())
        });
        self.settle(flow)?;
        ends.into_iter().try_for_each(|end| {
            self.take_up(end);
            self.state.has_acted = false;
            let flow = self.expect(self.peek(3), Kinds::VALUE).and_then(|best| {
                self.discard(4);
                self.answer(best)
            });
            self.settle(flow)
        })
    }

    /// The key function has returned.
    pub(super) fn weigh(&mut self) -> Flow {
        let [best_key, best, item, key] = [4, 3, 2, 1].map(|depth| self.peek(depth));
        let is_real = self.kinds(best_key).may_be(Kinds::ANY_FLOAT);
        let key = self.expect(key, if is_real { Kinds::FLOAT } else { Kinds::INT })?;
        let keys = [key, best_key].map(|key| self.unboxed(key, if is_real { Rep::Float } else { Rep::Int }));
        let Some(Fold::Best(beats)) = self.fold else { return Err(Stop::Abandon) };
        let is_better = self.condition(Kind::Compare(beats), &keys);
        let is_first = self.has_kind(best, Kinds::MISSING);
        let wins = self.combine(BinaryOp::Or, is_first, is_better);
        let go_round = |state: [Id; 2]| {
            move |this: &mut Self| {
                this.discard(4);
                state.into_iter().chain([this.missing(); 2]).for_each(|value| this.push(value));
                let edge = this.edge();
                this.scope.loops.last_mut().ok_or(Stop::Abandon).map(|(_, edges)| edges.push(edge))
            }
        };
        self.branch(wins, false, go_round([keys[1], best]), go_round([keys[0], item]))
    }
}
