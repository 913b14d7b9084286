//! Reads and writes variables, and decides which operands an instruction can fetch for itself.
//!
//! A fused operand is read when its instruction runs, which is after the operands to its right have been worked
//! out. That is allowed only where no program could tell: nothing runs in between, or the operand is *settled*,
//! which means a constant, or a local that surely has a value and that no expression can change.

use super::*;
use crate::compile::fold::fold;
use crate::compile::scope::{CLASS_DICT, Place, Variable};

/// An expression that an instruction could read without help.
#[derive(Clone, Copy)]
struct Simple {
    source: Src,
    /// Reading it twice gives the same value.
    is_steady: bool,
    is_settled: bool,
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn variable(&mut self, name: Name<'a>) -> Variable {
        let name = self.mangled(name);
        self.scope().variable(name)
    }

    /// A variable as the operand of an instruction, which a cell cannot be.
    pub(super) fn destination(&mut self, name: Name<'a>) -> Result<Dst, CellId> {
        match self.variable(name).place {
            Place::Local(slot) => Ok(Dst::Local(slot)),
            Place::Global => Ok(Dst::Global(self.name_id(name))),
            Place::Namespace => Ok(Dst::Name(self.name_id(name))),
            Place::Cell(cell) => Err(cell),
        }
    }

    fn simple(&mut self, expr: ExprRef<'a>) -> Option<Simple> {
        let value = if self.context.stop.is_wanted() { Some(Folded::None) } else { fold(expr, self.context.arena) };
        if let Some(value) = value {
            return Some(Simple { source: self.constant_source(value), is_steady: true, is_settled: true });
        }
        let ExprKind::Name(name) = expr.kind else { return None };
        if name.as_str() == "__debug__" {
            let source = self.constant_source(Folded::Bool(self.context.options.optimize == 0));
            return Some(Simple { source, is_steady: true, is_settled: true });
        }
        let (source, is_steady, has_value) = match self.variable(name) {
            Variable { class_first: true, .. } | Variable { place: Place::Cell(_), .. } => return None,
            Variable { place: Place::Local(slot), is_steady, .. } => {
                (Src::Local(slot), is_steady, self.unit.asm.is_assigned(slot))
            }
            Variable { place: Place::Global, .. } => (Src::Global(self.name_id(name)), false, false),
            Variable { place: Place::Namespace, .. } => (Src::Name(self.name_id(name)), false, false),
        };
        Some(Simple { source, is_steady, is_settled: is_steady && has_value })
    }

    pub(super) fn is_steady(&mut self, expr: ExprRef<'a>) -> bool {
        self.simple(expr).is_some_and(|simple| simple.is_steady)
    }

    /// The operands of the very next instruction. Those that it cannot fetch itself are pushed.
    pub(super) fn operands<const N: usize>(&mut self, exprs: [ExprRef<'a>; N]) -> [Src; N] {
        let mut fused = exprs.map(|expr| self.simple(expr));
        let last_pushed = fused.iter().rposition(Option::is_none).unwrap_or(0);
        for (index, (expr, simple)) in exprs.iter().zip(&mut fused).enumerate() {
            match simple.take_if(|simple| index < last_pushed && !simple.is_settled) {
                Some(early) => self.load(expr.span, early),
                None if simple.is_none() => self.compute(expr),
                None => {}
            }
        }
        std::array::from_fn(|index| fused[index].map_or(Src::Stack, |simple| self.read(exprs[index].span, simple)))
    }

    pub(super) fn operand(&mut self, expr: ExprRef<'a>) -> Src {
        self.operands([expr])[0]
    }

    /// An operand that stays good however much code comes before its instruction: settled, or else pushed.
    pub(super) fn lasting_operand(&mut self, expr: ExprRef<'a>) -> Src {
        match self.simple(expr) {
            Some(simple) if simple.is_settled => return simple.source,
            Some(simple) => self.load(expr.span, simple),
            None => self.compute(expr),
        }
        Src::Stack
    }

    /// Pushes the value of an expression.
    pub(super) fn push(&mut self, expr: ExprRef<'a>) {
        match self.simple(expr) {
            Some(simple) => self.load(expr.span, simple),
            None => self.compute(expr),
        }
    }

    fn read(&mut self, span: Span, simple: Simple) -> Src {
        if !simple.is_settled {
            let position = self.position(span);
            self.unit.asm.doubt(simple.source, position);
            // If the read does not raise, the local has a value.
            if let Src::Local(slot) = simple.source {
                self.unit.asm.set_assigned(slot, true);
            }
        }
        simple.source
    }

    fn load(&mut self, span: Span, simple: Simple) {
        let from = self.read(span, simple);
        self.emit(span, Op::Load { from });
    }

    /// Pushes any variable, those that no instruction can fetch for itself included.
    pub(super) fn load_variable(&mut self, span: Span, name: Name<'a>) {
        let found = self.label();
        if self.variable(name).class_first {
            if self.scope().kind == ScopeKind::Class {
                self.emit(span, Op::LoadNamespace);
            } else {
                self.load_implicit(span, CLASS_DICT);
            }
            let name = self.name_id(name);
            self.emit(span, Op::LookUp { name, found });
        }
        match self.destination(name) {
            Ok(place) => self.load(span, Simple { source: place.into(), is_steady: false, is_settled: false }),
            Err(cell) => self.emit(span, Op::LoadCell { cell }),
        }
        self.bind(found);
    }

    /// Pushes a variable that the source does not name.
    pub(super) fn load_implicit(&mut self, span: Span, name: &str) {
        let name = self.intern(name);
        self.load_variable(span, name);
    }

    pub(super) fn store_variable(&mut self, span: Span, from: Src, name: Name<'a>) {
        match self.destination(name) {
            Ok(to) => {
                self.emit(span, Op::Store { from, to });
                self.note_stored(to);
            }
            Err(cell) => {
                if from != Src::Stack {
                    self.emit(span, Op::Load { from });
                }
                self.emit(span, Op::StoreCell { cell });
            }
        }
    }

    pub(super) fn note_stored(&mut self, place: Dst) {
        if let Dst::Local(slot) = place {
            self.unit.asm.set_assigned(slot, true);
        }
    }

    /// Assigns to a variable that the source does not name.
    pub(super) fn store_implicit(&mut self, span: Span, from: Src, name: &str) {
        let name = self.intern(name);
        self.store_variable(span, from, name);
    }

    pub(super) fn delete_variable(&mut self, span: Span, name: Name<'a>) {
        let op = self.destination(name).map_or_else(|cell| Op::DeleteCell { cell }, |place| Op::Delete { place });
        self.emit(span, op);
    }
}
