//! Tuples, lists, sets and dicts, written out or as comprehensions.

use super::*;
use crate::compile::fold::fold_all;
use crate::compile::scope::Role;
use crate::syntax::ast::{Clause, Comprehension, ComprehensionKind, DictItem, Exprs};

/// The most items that are pushed to be gathered at once. The rest are added one by one, to keep frames small.
const MAX_GATHERED: usize = 64;
/// A list of more constants than this is copied from a tuple.
const MAX_LOADED_CONSTANTS: usize = 6;

impl<'a> Generator<'_, 'a> {
    /// Pushes the items before the first starred one, up to the limit, and gives their number and the rest.
    fn push_leading(&mut self, items: Exprs<'a>) -> (u32, Exprs<'a>) {
        let len = items.iter().take(MAX_GATHERED).take_while(|item| !item.is_starred()).count();
        items[..len].iter().for_each(|item| self.push(item));
        (len as u32, &items[len..])
    }

    fn add_items(&mut self, span: Span, items: Exprs<'a>, add: fn(Src) -> Op, add_all: Op) {
        for item in items {
            let op = if let ExprKind::Starred(iterable) = item.kind {
                self.push(iterable);
                add_all
            } else {
                add(self.operand(item))
            };
            self.emit(span, op);
        }
    }

    fn finish_list(&mut self, span: Span, len: u32, rest: Exprs<'a>) {
        self.emit(span, Op::BuildList { len });
        self.add_items(span, rest, |value| Op::ListAppend { value, depth: 1 }, Op::ListExtend);
    }

    pub(super) fn tuple(&mut self, span: Span, items: Exprs<'a>) {
        match self.push_leading(items) {
            (len, []) => self.emit(span, Op::BuildTuple { len }),
            (len, rest) => {
                self.finish_list(span, len, rest);
                self.emit(span, Op::ListToTuple);
            }
        }
    }

    pub(super) fn list(&mut self, span: Span, items: Exprs<'a>) {
        if items.len() > MAX_LOADED_CONSTANTS
            && let Some(constants) = fold_all(items, self.context.arena)
        {
            self.emit(span, Op::BuildList { len: 0 });
            self.push_constant(span, Folded::Tuple(constants));
            return self.emit(span, Op::ListExtend);
        }
        self.list_after(span, 0, items);
    }

    /// Makes a list of the top `pushed` values and then `items`.
    pub(super) fn list_after(&mut self, span: Span, pushed: u32, items: Exprs<'a>) {
        let (len, rest) = self.push_leading(items);
        self.finish_list(span, pushed + len, rest);
    }

    pub(super) fn set(&mut self, span: Span, items: Exprs<'a>) {
        // How a set is filled decides the order that it prints in, so this threshold is CPython's.
        if items.len() > 2
            && let Some(constants) = fold_all(items, self.context.arena)
        {
            self.emit(span, Op::BuildSet { len: 0 });
            self.push_constant(span, Folded::FrozenSet(constants));
            return self.emit(span, Op::SetUpdate);
        }
        let (len, rest) = self.push_leading(items);
        self.emit(span, Op::BuildSet { len });
        self.add_items(span, rest, |value| Op::SetAdd { value, depth: 1 }, Op::SetUpdate);
    }

    pub(super) fn dict(&mut self, span: Span, items: &[DictItem<'a>]) {
        let len = items.iter().take(MAX_GATHERED / 2).take_while(|item| item.key.is_some()).count();
        items[..len].iter().flat_map(|item| item.key.into_iter().chain([item.value])).for_each(|part| self.push(part));
        self.emit(span, Op::BuildDict { len: len as u32 });
        for item in &items[len..] {
            if let Some(key) = item.key {
                let [key, value] = self.operands([key, item.value]);
                self.emit(span, Op::DictInsert { key, value, depth: 1 });
            } else {
                self.push(item.value);
                self.emit(span, Op::DictUpdate);
            }
        }
    }

    /// A constant that stands in for a list or set of constants that is only searched or looped over.
    pub(super) fn constant_members(&mut self, container: ExprRef<'a>) -> Option<Src> {
        let members = match container.kind {
            ExprKind::List(items) => Folded::Tuple(fold_all(items, self.context.arena)?),
            ExprKind::Set(items) => Folded::FrozenSet(fold_all(items, self.context.arena)?),
            _ => return None,
        };
        Some(self.constant_source(members))
    }

    pub(super) fn iterator(&mut self, expr: ExprRef<'a>, is_async: bool) {
        if is_async {
            self.push(expr);
            return self.emit(expr.span, Op::GetAsyncIter);
        }
        let iterable = self.constant_members(expr).unwrap_or_else(|| self.operand(expr));
        self.emit(expr.span, Op::GetIter { iterable });
    }

    pub(super) fn comprehension(&mut self, span: Span, comprehension: &'a Comprehension<'a>) {
        let scope = self.scopes.opened_by(comprehension, Role::Body);
        let Clause { iterable: outermost, is_async, .. } = comprehension.clauses[0];
        let build = match comprehension.kind {
            ComprehensionKind::List => Op::BuildList { len: 0 },
            ComprehensionKind::Set => Op::BuildSet { len: 0 },
            ComprehensionKind::Dict => Op::BuildDict { len: 0 },
            ComprehensionKind::Generator => {
                let header = self.hidden_header("<genexpr>", span, 1);
                self.plain_function(scope, header, span, |this| {
                    this.emit(span, Op::Load { from: Src::Local(Local(0)) });
                    this.comprehension_loops(span, comprehension);
                    this.return_none(span);
                });
                self.iterator(outermost, is_async);
                return self.emit(span, Op::Call { count: 1 });
            }
        };
        self.emit(span, build);
        self.iterator(outermost, is_async);
        let outer = std::mem::replace(&mut self.unit.scope, scope);
        let slots = &self.frame().slots;
        for slot in self.scope().own_slots().filter(|slot| slots[slot.0 as usize].is_cell) {
            self.emit(span, Op::MakeCell { slot });
        }
        // The variables must go even on an exception, if the frame can outlive one.
        let protection = self.unit.asm.protection();
        let cleanup = protection.catcher.map(|_| self.unit.asm.catch(2));
        self.comprehension_loops(span, comprehension);
        if let Some(cleanup) = cleanup {
            let end = self.label();
            self.unit.asm.set_protection(protection);
            self.jump(span, end);
            self.bind(cleanup);
            self.clear_own_slots(span);
            self.emit(span, Op::Propagate);
            self.bind(end);
        }
        self.clear_own_slots(span);
        self.unit.scope = outer;
    }

    fn clear_own_slots(&mut self, span: Span) {
        for slot in self.scope().own_slots() {
            self.emit(span, Op::Clear { slot });
            self.unit.asm.set_assigned(slot, false);
        }
    }

    /// Runs the clauses, with the outermost iterator on the stack, and pops it.
    fn comprehension_loops(&mut self, span: Span, comprehension: &Comprehension<'a>) {
        let mut loops = Vec::with_capacity(comprehension.clauses.len());
        for &Clause { is_async, target, iterable, conditions } in comprehension.clauses {
            if !loops.is_empty() {
                self.iterator(iterable, is_async);
            }
            let looped = self.start_loop(iterable.span, target, is_async);
            conditions.iter().for_each(|condition| self.jump_if(false, condition, looped.next));
            loops.push(looped);
        }
        let (element, depth) = (comprehension.element, loops.len() as u32 + 1);
        if let Some(key) = comprehension.key {
            let [key_source, value] = self.operands([key, element]);
            self.emit(key.span.to(element.span), Op::DictInsert { key: key_source, value, depth });
        } else {
            let value = self.operand(element);
            match comprehension.kind {
                ComprehensionKind::Generator => self.emit_all(element.span, [Op::Yield { value }, Op::Pop]),
                ComprehensionKind::Set => self.emit(element.span, Op::SetAdd { value, depth }),
                _ => self.emit(span, Op::ListAppend { value, depth }),
            }
        }
        loops.into_iter().rev().for_each(|looped| self.end_loop(looped));
    }
}
