//! `re.Pattern`, and the walk from one match to the next that most of its methods share.

use std::cell::{Cell, RefCell};

use regex_automata::Span;

use super::emit::Variant;
use super::engine::{Engines, Spans};
use super::found::Match;
use super::subject::Subject;
use super::template::Template;
use super::tree::{Tree, flags};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::str::intern;
use crate::types::text::{Builder, Text};

pub struct PatternData {
    source: Value,
    is_bytes: bool,
    pub tree: Tree,
    /// The tree's names of groups, as strings.
    pub names: Vec<(Str, usize)>,
    engines: RefCell<Engines>,
}

pub type Pattern = Ref<PatternData>;

/// A walk over the matches in a text.
pub struct Scan {
    pattern: Pattern,
    subject: Subject,
    /// Where the last match ended, and whether it was empty; `None` at the end.
    position: Cell<Option<(usize, bool)>>,
}

payload!(PatternData, PATTERN, trace: source);
payload!(Scan, SCAN, trace: pattern, subject);

py_type! {
    /// A compiled regular expression.
    pub static PATTERN: PatternData = "re.Pattern" {
        flags: GENERIC,
        methods: [METHODS],
        slots: {
            repr: Pattern::repr,
            hash: |pattern: &Pattern| pattern.source.hash(),
            compare: Pattern::compare,
        },
    }

    /// An iterator over the matches in a text.
    static SCAN: Scan = "_sre.SRE_Scanner" {
        methods: [SCAN_METHODS],
        slots: {
            iter: Value::itself,
            next: |scan: &Ref<Scan>| Ok(scan.next_match(Reach::Anywhere)?.map(Value::from)),
        },
    }
}

/// Where a match must lie.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Anywhere,
    AtStart,
    /// At the start, and not empty.
    Advancing,
    Whole,
}

impl Scan {
    #[inline]
    fn new(pattern: &Pattern, text: &Value, pos: isize, endpos: isize) -> PyResult<Scan> {
        let subject = Subject::new(text, pattern.is_bytes, pos, endpos)?;
        Ok(Scan { pattern: pattern.clone(), position: Cell::new(Some((subject.window.start, false))), subject })
    }

    #[inline(always)]
    fn search(&self, start: usize, reach: Reach) -> PyResult<Option<Spans>> {
        let (text, alphabet) = self.subject.haystack();
        if start > text.len() {
            return Ok(None);
        }
        check_interrupt()?;
        let variant = Variant {
            alphabet,
            ends_in_newline: text.ends_with(b"\n"),
            to_end: reach == Reach::Whole,
            advancing: reach == Reach::Advancing,
        };
        let PatternData { tree, engines, .. } = &*self.pattern;
        engines.borrow_mut().search(&tree.root, variant, text, start, reach != Reach::Anywhere)
    }

    fn first(self, reach: Reach) -> PyResult<Option<Match>> {
        Ok(self.search(self.subject.window.start, reach)?.map(|spans| Match::new(self.pattern, self.subject, spans)))
    }

    /// An empty match may follow one that is not, and the other way round, but never another empty one.
    #[inline]
    fn next(&self, reach: Reach) -> PyResult<Option<Spans>> {
        let found = match self.position.get() {
            None => None,
            Some((at, false)) => self.search(at, reach)?,
            Some((at, true)) => match self.search(at, Reach::Advancing)? {
                None if reach == Reach::Anywhere => self.search(self.subject.step(at), reach)?,
                found => found,
            },
        };
        self.position.set(found.as_ref().and_then(|spans| spans[0]).map(|span| (span.end, span.is_empty())));
        Ok(found)
    }

    fn next_match(&self, reach: Reach) -> PyResult<Option<Match>> {
        Ok(self.next(reach)?.map(|spans| self.to_match(spans)))
    }

    fn to_match(&self, spans: Spans) -> Match {
        Match::new(self.pattern.clone(), self.subject.clone(), spans)
    }

    /// Visit the first `limit` matches, or all for zero, each with the text before it. Give the text that is left.
    fn each(&self, limit: isize, mut visit: impl FnMut(Span, Spans) -> PyResult<()>) -> PyResult<Span> {
        let mut rest = self.subject.window;
        for _ in 0..if limit == 0 { isize::MAX } else { limit } {
            let Some(spans) = self.next(Reach::Anywhere)? else { break };
            let whole = spans[0].unwrap_or(rest);
            visit((std::mem::replace(&mut rest.start, whole.end)..whole.start).into(), spans)?;
        }
        Ok(rest)
    }

    fn find_all(&self) -> PyResult<List> {
        let found = List::new();
        let text_of = |span: &Option<Span>| self.subject.part(span.unwrap_or((0..0).into()));
        while let Some(spans) = self.next(Reach::Anywhere)? {
            found.push(match &spans[..] {
                [only] | [_, only] => text_of(only)?,
                [_, first, second] => (text_of(first)?, text_of(second)?).into(),
                all => super::found::tuple_of(all[1..].iter().map(text_of))?.into(),
            })?;
        }
        Ok(found)
    }

    fn split(&self, limit: isize) -> PyResult<List> {
        let parts = List::new();
        let keep = |span: Option<Span>| parts.push(span.map(|span| self.subject.part(span)).transpose()?.into());
        let rest = self.each(limit, |before, mut spans| {
            spans[0] = Some(before);
            spans.into_iter().try_for_each(keep)
        })?;
        keep(Some(rest)).map(|()| parts)
    }

    fn substitute(&self, replacement: &Value, limit: isize) -> PyResult<(Value, usize)> {
        let template =
            (!replacement.is_callable()).then(|| Template::parse(replacement, &self.pattern.tree)).transpose()?;
        let (subject, mut out, mut count) = (&self.subject, Builder::new(), 0);
        let rest = self.each(limit, |before, spans| {
            count += 1;
            out.push(&subject.bytes()[before])?;
            match &template {
                Some(template) => template.expand(&mut out, subject, &spans),
                None => match replacement.call(&[self.to_match(spans).into()])? {
                    nothing if nothing.is_none() => Ok(()),
                    piece => subject.push_alike(&mut out, &piece),
                },
            }
        })?;
        if count == 0
            && let Some(text) = Str::of(&subject.original)
        {
            return Ok((text.unchanged()?.into(), 0));
        }
        out.push(&subject.bytes()[rest])?;
        Ok((subject.finish(&out)?, count))
    }
}

impl Pattern {
    pub fn compile(source: &Value, flags: u32) -> PyResult<Pattern> {
        let is_bytes = Bytes::of(source).is_some();
        if !is_bytes && Str::of(source).is_none() {
            raise!(TYPE_ERROR, "first argument must be string or compiled pattern");
        }
        let tree = super::parse_with(source, |codes, is_bytes| super::parse::parse(codes, is_bytes, flags))?;
        let names = tree.names.iter().map(|(name, group)| (intern(name.as_bytes()), *group)).collect();
        Ok(Ref::alloc(PatternData { source: source.clone(), is_bytes, tree, names, engines: RefCell::default() }))
    }

    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<PatternData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        op.by_equality(|| Ok(self.tree.flags == other.tree.flags && self.source.equals(&other.source)?))
    }

    fn repr(&self) -> PyResult<Str> {
        let mut out = Builder::new();
        out.push("re.compile(")?;
        super::push_short_repr(&mut out, &self.source, 200)?;
        let shown = self.tree.flags & !flags::UNICODE;
        let named = flags::NAMES.iter().filter(|(_, flag)| shown & flag != 0).map(|(name, _)| format!("re.{name}"));
        let unnamed = flags::NAMES.iter().fold(shown, |rest, (_, flag)| rest & !flag);
        for (index, flag) in named.chain((unnamed != 0).then(|| format!("{unnamed:#x}"))).enumerate() {
            out.push(if index == 0 { ", " } else { "|" }.to_owned() + &flag)?;
        }
        out.push(")")?;
        out.finish()
    }
}

methods! { static SCAN_METHODS;
    /// The match that starts where the last one ended, or `None`.
    fn r#match(scan: &Ref<Scan>) -> Option<Match> { scan.next_match(Reach::AtStart) }

    /// The next match, or `None`.
    fn search(scan: &Ref<Scan>) -> Option<Match> { scan.next_match(Reach::Anywhere) }
}

methods! { static METHODS;
    /// The first match between `pos` and `endpos`, or `None`.
    fn search(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Option<Match> {
        Scan::new(pattern, string, pos, endpos)?.first(Reach::Anywhere)
    }

    /// The match that starts at `pos`, or `None`.
    fn r#match(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Option<Match> {
        Scan::new(pattern, string, pos, endpos)?.first(Reach::AtStart)
    }

    /// The match that runs from `pos` to `endpos`, or `None`.
    fn fullmatch(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Option<Match> {
        Scan::new(pattern, string, pos, endpos)?.first(Reach::Whole)
    }

    /// The text of each match; or of its one group, or a tuple of its several groups.
    fn findall(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> List {
        Scan::new(pattern, string, pos, endpos)?.find_all()
    }

    /// An iterator over the matches.
    fn finditer(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Ref<Scan> {
        Scan::new(pattern, string, pos, endpos).map(Ref::alloc)
    }

    /// An object whose `match` and `search` each go on from the last match.
    fn scanner(pattern: &Pattern, /, string: &Value, pos: isize = 0, endpos: isize = isize::MAX) -> Ref<Scan> {
        Scan::new(pattern, string, pos, endpos).map(Ref::alloc)
    }

    /// The parts between the matches, with the groups of each match among them.
    fn split(pattern: &Pattern, /, string: &Value, maxsplit: isize = 0) -> List {
        Scan::new(pattern, string, 0, isize::MAX)?.split(maxsplit)
    }

    /// The text with each match replaced by a template, or by what a function makes of the match.
    fn sub(pattern: &Pattern, /, repl: &Value, string: &Value, count: isize = 0) -> Value {
        Ok(Scan::new(pattern, string, 0, isize::MAX)?.substitute(repl, count)?.0)
    }

    /// As `sub`, with the number of replacements.
    fn subn(pattern: &Pattern, /, repl: &Value, string: &Value, count: isize = 0) -> (Value, usize) {
        Scan::new(pattern, string, 0, isize::MAX)?.substitute(repl, count)
    }

    /// The source of the pattern.
    @getter fn pattern(pattern: &Pattern) -> Value { Ok(pattern.source.clone()) }

    /// The flags, those inside the pattern included.
    @getter fn flags(pattern: &Pattern) -> u32 { Ok(pattern.tree.flags) }

    /// The number of groups.
    @getter fn groups(pattern: &Pattern) -> usize { Ok(pattern.tree.closing_order.len()) }

    /// The number of each named group.
    @getter fn groupindex(pattern: &Pattern) -> Value {
        let numbers = Dict::new();
        pattern.names.iter().try_for_each(|(name, group)| numbers.insert(name.into(), (*group).into()))?;
        Ok(crate::types::dict::proxy(numbers.into()))
    }

    /// The pattern itself, since it cannot change.
    fn __copy__(pattern: &Value) -> Value { Ok(pattern.clone()) }

    /// The pattern itself, since it cannot change.
    fn __deepcopy__(pattern: &Value, _memo: &Value, /) -> Value { Ok(pattern.clone()) }
}
