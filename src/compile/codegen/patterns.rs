//! The `match` statement.
//!
//! A pattern consumes the top of the stack, or jumps to a ladder of `Pop`s that clears away whatever it had unpacked.
//! A case that fails must bind nothing, so a capture that a later test could still undo waits in a place reserved
//! on the stack. Captures after the last test, as in `case ("add", a, b)`, are assigned at once.

use rustc_hash::FxHashSet;

use super::statements::last_span;
use super::*;
use crate::compile::fold::fold;
use crate::syntax::ast::{Case, Literal, Pattern, PatternKind};

/// The names that a pattern binds, in the order that it reaches them.
#[derive(Default)]
struct Captures<'a> {
    names: Vec<Name<'a>>,
    seen: FxHashSet<Name<'a>>,
    /// How many of them come before the last test.
    tentative: usize,
}

/// The state of one try at matching.
struct Attempt<'w, 'a> {
    /// The depth of the stack at which each tentative capture waits.
    waiting: &'w FxHashMap<Name<'a>, i64>,
    /// The depth that a failure returns the stack to.
    base: i64,
    /// Where to go on failure, by the number of values to pop.
    ladder: Vec<Label>,
}

fn is_wildcard(pattern: &Pattern) -> bool {
    matches!(pattern.kind, PatternKind::Capture(None) | PatternKind::Star(None))
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn match_statement(&mut self, subject: ExprRef<'a>, cases: &[Case<'a>]) {
        let end = self.label();
        self.push(subject);
        for (index, case) in cases.iter().enumerate() {
            let (span, base) = (case.pattern.span, self.unit.asm.flow.depth);
            let mut captures = Captures::default();
            self.find_captures(&case.pattern, case.guard.is_some() || index + 1 == cases.len(), &mut captures);
            let tentative = &captures.names[..captures.tentative];
            let waiting = tentative.iter().rev().copied().zip(base + 1..).collect();
            let mut attempt = Attempt { waiting: &waiting, base, ladder: Vec::new() };
            tentative.iter().for_each(|_| self.push_constant(span, Folded::None));
            if is_wildcard(&case.pattern) {
                self.mark(span);
            } else {
                self.emit(span, Op::Copy { depth: tentative.len() as u32 + 1 });
                self.pattern(&case.pattern, &mut attempt);
            }
            tentative.iter().for_each(|&name| self.store_variable(span, Src::Stack, name));
            if let Some(guard) = case.guard {
                let failure = self.failure(&mut attempt, 0);
                self.jump_if(false, guard, failure);
            }
            self.emit(span, Op::Pop);
            self.statements(case.body);
            self.jump(last_span(case.body), end);
            self.descend(span, attempt);
        }
        self.emit(subject.span, Op::Pop);
        self.bind(end);
    }

    /// Lists the captures of a pattern, and checks the rules about them.
    fn find_captures(&mut self, pattern: &Pattern<'a>, may_always_match: bool, captures: &mut Captures<'a>) {
        if !matches!(pattern.kind, PatternKind::Capture(_) | PatternKind::Star(_) | PatternKind::As(..)) {
            captures.tentative = captures.names.len();
        }
        let bound = match pattern.kind {
            PatternKind::Capture(name) if !may_always_match => {
                let what = name.map_or("wildcard".to_owned(), |name| format!("name capture '{name}'"));
                return self.context.fail(pattern.span, format!("{what} makes remaining patterns unreachable"));
            }
            PatternKind::Capture(name) | PatternKind::Star(name) => name,
            PatternKind::Value(_) => None,
            PatternKind::As(inner, name) => {
                self.find_captures(inner, may_always_match, captures);
                Some(name)
            }
            PatternKind::Sequence(items) => {
                return items.iter().for_each(|item| self.find_captures(item, true, captures));
            }
            PatternKind::Class { arguments, .. } => {
                return arguments.iter().for_each(|(_, argument)| self.find_captures(argument, true, captures));
            }
            PatternKind::Mapping { entries, rest } => {
                entries.iter().for_each(|(_, value)| self.find_captures(value, true, captures));
                rest
            }
            PatternKind::Or(alternatives) => {
                let mut first: Option<Captures> = None;
                for (index, alternative) in alternatives.iter().enumerate() {
                    let mut own = Captures::default();
                    self.find_captures(alternative, may_always_match && index + 1 == alternatives.len(), &mut own);
                    if first.as_ref().is_some_and(|first| first.seen != own.seen) {
                        self.context.fail(pattern.span, "alternative patterns bind different names");
                    }
                    first.get_or_insert(own);
                }
                first.iter().flat_map(|first| &first.names).for_each(|&name| self.add_capture(pattern, name, captures));
                return captures.tentative = captures.names.len();
            }
        };
        bound.into_iter().for_each(|name| self.add_capture(pattern, name, captures));
    }

    fn add_capture(&mut self, pattern: &Pattern, name: Name<'a>, captures: &mut Captures<'a>) {
        captures.names.push(name);
        if !captures.seen.insert(name) {
            self.context.fail(pattern.span, format!("multiple assignments to name '{name}' in pattern"));
        }
    }

    /// Where a test that pops `popped` values goes when it fails.
    fn failure(&mut self, attempt: &mut Attempt, popped: i64) -> Label {
        let extra = (self.unit.asm.flow.depth - popped - attempt.base).max(0) as usize;
        attempt.ladder.resize_with(attempt.ladder.len().max(extra + 1), || self.label());
        attempt.ladder[extra]
    }

    /// Emits the ladder that the failures of an attempt come down.
    fn descend(&mut self, span: Span, attempt: Attempt) {
        for (extra, label) in attempt.ladder.into_iter().enumerate().rev() {
            self.bind(label);
            if extra > 0 {
                self.emit(span, Op::Pop);
            }
        }
        self.unit.asm.flow.depth = attempt.base;
    }

    fn pattern(&mut self, pattern: &Pattern<'a>, attempt: &mut Attempt<'_, 'a>) {
        let span = pattern.span;
        match pattern.kind {
            PatternKind::Capture(name) | PatternKind::Star(name) => self.capture(span, name, attempt),
            PatternKind::As(inner, name) => {
                self.emit(span, Op::Copy { depth: 1 });
                self.pattern(inner, attempt);
                self.capture(span, Some(name), attempt);
            }
            PatternKind::Value(value) => {
                self.check_pattern_value(value, "patterns may only match literals and attribute lookups");
                let (target, left, right) = (self.failure(attempt, 1), Src::Stack, self.operand(value));
                let is_singleton = matches!(value.kind, ExprKind::Literal(Literal::None | Literal::Bool(_)));
                let test = match is_singleton {
                    true => Op::JumpIfIs { when: false, left, right, target },
                    false => Op::JumpIfCompare { op: Comparison::Eq, when: false, left, right, target },
                };
                self.emit(span, test);
            }
            PatternKind::Or(alternatives) => {
                let matched = self.label();
                for alternative in alternatives {
                    let mut inner = Attempt { base: self.unit.asm.flow.depth, ladder: Vec::new(), ..*attempt };
                    self.emit(span, Op::Copy { depth: 1 });
                    self.pattern(alternative, &mut inner);
                    self.jump(span, matched);
                    self.descend(span, inner);
                }
                let failure = self.failure(attempt, 0);
                self.jump(span, failure);
                self.bind(matched);
                self.emit(span, Op::Pop);
            }
            PatternKind::Sequence(items) => self.sequence_pattern(span, items, attempt),
            PatternKind::Mapping { entries, rest } => self.mapping_pattern(span, entries, rest, attempt),
            PatternKind::Class { class, arguments } => {
                let mut seen = FxHashSet::default();
                for (name, argument) in arguments.iter().filter_map(|(name, argument)| Some(((*name)?, argument))) {
                    self.context.check_assignable(name, argument.span);
                    if !seen.insert(name) {
                        self.context.fail(argument.span, format!("attribute name repeated in class pattern: {name}"));
                    }
                }
                let names = self.constant(self.tuple_of_names(arguments.iter().filter_map(|&(name, _)| name)));
                let positional = arguments.iter().filter(|(name, _)| name.is_none()).count() as u32;
                self.push(class);
                self.emit(span, Op::MatchClass { positional, names });
                self.match_found(span, arguments.iter().map(|(_, argument)| argument), attempt);
            }
        }
    }

    fn capture(&mut self, span: Span, name: Option<Name<'a>>, attempt: &Attempt<'_, 'a>) {
        let Some(name) = name else { return self.emit(span, Op::Pop) };
        match attempt.waiting.get(&name) {
            Some(place) => {
                self.emit_all(span, [Op::Swap { depth: (self.unit.asm.flow.depth - place + 1) as u32 }, Op::Pop])
            }
            None => self.store_variable(span, Src::Stack, name),
        }
    }

    fn check_pattern_value(&mut self, value: ExprRef, complaint: &str) {
        if let ExprKind::FString(_) | ExprKind::TString(_) = value.kind {
            self.context.fail(value.span, complaint);
        }
    }

    /// Fails unless `test` pushes something true.
    fn require(&mut self, span: Span, test: Op, attempt: &mut Attempt) {
        let target = self.failure(attempt, 0);
        self.emit_all(span, [test, Op::JumpIf { when: false, test: Src::Stack, target }]);
    }

    fn require_len(&mut self, span: Span, op: Comparison, len: usize, attempt: &mut Attempt) {
        if op == Comparison::Eq || len > 0 {
            let (target, right) = (self.failure(attempt, 0), self.constant_source(Folded::Int(len as i128)));
            self.emit_all(span, [Op::GetLen, Op::JumpIfCompare { op, when: false, left: Src::Stack, right, target }]);
        }
    }

    /// Matches the tuple on the stack item by item, or fails if it is `None`.
    fn match_found<'p>(
        &mut self,
        span: Span,
        patterns: impl ExactSizeIterator<Item = &'p Pattern<'a>>,
        attempt: &mut Attempt<'_, 'a>,
    ) where
        'a: 'p,
    {
        let (target, right) = (self.failure(attempt, 0), self.constant_source(Folded::None));
        self.emit_all(span, [Op::Copy { depth: 1 }, Op::JumpIfIs { when: true, left: Src::Stack, right, target }]);
        self.emit(span, Op::Unpack { from: Src::Stack, len: patterns.len() as u32 });
        patterns.for_each(|pattern| self.pattern(pattern, attempt));
    }

    fn sequence_pattern(&mut self, span: Span, items: &[Pattern<'a>], attempt: &mut Attempt<'_, 'a>) {
        let is_star = |item: &Pattern| matches!(item.kind, PatternKind::Star(_));
        let (star, len) = (items.iter().position(is_star), items.len());
        if star != items.iter().rposition(is_star) {
            self.context.fail(span, "multiple starred names in sequence pattern");
        }
        self.require(span, Op::MatchSequence, attempt);
        match star {
            Some(_) => self.require_len(span, Comparison::Ge, len - 1, attempt),
            None => self.require_len(span, Comparison::Eq, len, attempt),
        }
        let unpack = match star {
            _ if items.iter().all(is_wildcard) => return self.emit(span, Op::Pop),
            Some(star) if is_wildcard(&items[star]) => return self.match_by_index(span, items, star, attempt),
            Some(star) => Op::UnpackStar { before: star as u32, after: (len - star - 1) as u32 },
            None => Op::Unpack { from: Src::Stack, len: len as u32 },
        };
        self.emit(span, unpack);
        items.iter().for_each(|item| self.pattern(item, attempt));
    }

    /// Fetches only the items around a `*_`, so that the middle of a long sequence is never copied.
    fn match_by_index(&mut self, span: Span, items: &[Pattern<'a>], star: usize, attempt: &mut Attempt<'_, 'a>) {
        for (position, item) in items.iter().enumerate().filter(|(_, item)| !is_wildcard(item)) {
            self.emit(span, Op::Copy { depth: 1 });
            let index = if position < star {
                self.constant_source(Folded::Int(position as i128))
            } else {
                // A sequence need not take negative indices.
                let right = self.constant_source(Folded::Int((items.len() - position) as i128));
                self.emit_all(
                    span,
                    [Op::GetLen, Op::Binary { op: BinaryOp::Sub, left: Src::Stack, right, to: Dst::Stack }],
                );
                Src::Stack
            };
            self.emit(span, Op::GetItem { container: Src::Stack, index, to: Dst::Stack });
            self.pattern(item, attempt);
        }
        self.emit(span, Op::Pop);
    }

    fn mapping_pattern(
        &mut self,
        span: Span,
        entries: &[(ExprRef<'a>, Pattern<'a>)],
        rest: Option<Name<'a>>,
        attempt: &mut Attempt<'_, 'a>,
    ) {
        self.require(span, Op::MatchMapping, attempt);
        if entries.is_empty() && rest.is_none() {
            return self.emit(span, Op::Pop);
        }
        self.require_len(span, Comparison::Ge, entries.len(), attempt);
        let mut seen = FxHashSet::default();
        for &(key, _) in entries {
            self.check_pattern_value(key, "mapping pattern keys may only match literals and attribute lookups");
            if fold(key, self.context.arena).is_some_and(|constant| !seen.insert(constant.as_key())) {
                self.context.fail(span, format!("mapping pattern checks duplicate key ({})", syntax::unparse(key)));
            }
            self.push(key);
        }
        self.emit_all(span, [Op::BuildTuple { len: entries.len() as u32 }, Op::MatchKeys]);
        self.match_found(span, entries.iter().map(|(_, value)| value), attempt);
        self.emit(span, if rest.is_some() { Op::MatchRest } else { Op::Pop });
        self.capture(span, rest, attempt);
    }
}
