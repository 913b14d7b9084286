//! Calls and their arguments.

use rustc_hash::FxHashSet;

use super::*;
use crate::compile::scope::{CLASS, Place};
use crate::syntax::ast::{Argument, ArgumentKind};

fn needs_unpacking(arguments: &[Argument]) -> bool {
    arguments.iter().any(|argument| argument.kind == ArgumentKind::Mapping || argument.value.is_starred())
}

fn keyword_of<'a>(argument: &Argument<'a>) -> Option<Name<'a>> {
    if let ArgumentKind::Keyword(name) = argument.kind { Some(name) } else { None }
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn call(&mut self, span: Span, callee: ExprRef<'a>, arguments: &[Argument<'a>]) {
        match callee.kind {
            ExprKind::Attribute(object, attribute) if !needs_unpacking(arguments) => {
                let name = self.name_id(attribute.name);
                let op = match self.push_super(object) {
                    true => Op::LoadSuperMethod { name },
                    false => Op::LoadMethod { object: self.operand(object), name },
                };
                let (method_span, span) =
                    (self.attribute_span(callee.span, attribute), self.attribute_span(span, attribute));
                self.emit(method_span, op);
                self.call_pushed(span, 0, arguments, true);
            }
            _ => {
                self.push(callee);
                self.call_with(span, 0, arguments);
            }
        }
    }

    /// If `object` is `super()` in a method, pushes the three values that stand for it.
    fn push_super(&mut self, object: ExprRef<'a>) -> bool {
        let ExprKind::Call(callee, []) = object.kind else { return false };
        if !matches!(callee.kind, ExprKind::Name(name) if name.as_str() == "super") {
            return false;
        }
        let class = self.intern(CLASS);
        let (Some(receiver), Place::Cell(cell @ CellId::Free(_))) = (self.unit.receiver, self.variable(class).place)
        else {
            return false;
        };
        // An inlined comprehension may have another variable of that name, or none.
        if self.unit.scope != self.scope().frame {
            return false;
        }
        self.push(callee);
        self.emit(object.span, Op::LoadCell { cell });
        self.load_variable(object.span, receiver);
        true
    }

    /// Calls what lies under `pushed` positional arguments with those and `arguments`.
    pub(super) fn call_with(&mut self, span: Span, pushed: u32, arguments: &[Argument<'a>]) {
        if !needs_unpacking(arguments) {
            return self.call_pushed(span, pushed, arguments, false);
        }
        self.check_keywords(arguments);
        let is_positional = |argument: &&Argument| argument.kind == ArgumentKind::Positional;
        let positional: Vec<_> = arguments.iter().filter(is_positional).map(|argument| argument.value).collect();
        match *self.context.arena.alloc_slice_copy(&positional) {
            [&ast::Expr { kind: ExprKind::Starred(iterable), .. }] if pushed == 0 => self.push(iterable),
            [] if pushed == 0 => self.push_constant(span, Folded::Tuple(&[])),
            ref items => self.list_after(span, pushed, items),
        }
        let keywords: Vec<_> = arguments.iter().filter(|argument| !is_positional(argument)).collect();
        for (index, run) in
            keywords.chunk_by(|left, right| keyword_of(left).and(keyword_of(right)).is_some()).enumerate()
        {
            let is_mapping = run[0].kind == ArgumentKind::Mapping;
            if is_mapping && index == 0 {
                self.emit(span, Op::BuildDict { len: 0 });
            }
            for argument in run {
                keyword_of(argument).into_iter().for_each(|name| self.push_constant(span, Folded::text(name.as_str())));
                self.push(argument.value);
            }
            if !is_mapping {
                self.emit(span, Op::BuildDict { len: run.len() as u32 });
            }
            if is_mapping || index > 0 {
                self.emit(span, Op::MergeKeywords);
            }
        }
        self.emit(span, Op::CallUnpacked { keywords: !keywords.is_empty() });
    }

    /// A call whose arguments all go on the stack.
    fn call_pushed(&mut self, span: Span, pushed: u32, arguments: &[Argument<'a>], method: bool) {
        arguments.iter().for_each(|argument| self.push(argument.value));
        let count = pushed + arguments.len() as u32;
        if arguments.last().and_then(keyword_of).is_none() {
            return self.emit(span, if method { Op::CallMethod { count } } else { Op::Call { count } });
        }
        self.check_keywords(arguments);
        let names = self.constant(self.tuple_of_names(arguments.iter().filter_map(keyword_of)));
        self.emit(span, Op::CallKeywords { count, names, method });
    }

    fn check_keywords(&mut self, arguments: &[Argument<'a>]) {
        let mut seen = FxHashSet::default();
        for (name, span) in arguments.iter().filter_map(|argument| Some((keyword_of(argument)?, argument.span))) {
            self.context.check_assignable(name, span);
            if !seen.insert(name) {
                self.context.fail(span, format!("keyword argument repeated: {name}"));
            }
        }
    }
}
