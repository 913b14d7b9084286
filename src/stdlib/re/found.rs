//! `re.Match`.

use super::engine::Marks;
use super::pattern::Pattern;
use super::subject::Subject;
use crate::object::Inline;
use crate::prelude::*;
use crate::types::text::{Builder, Text};

pub struct MatchHead {
    pattern: Pattern,
    subject: Subject,
}

/// The items are the marks.
pub type MatchData = Inline<MatchHead, usize>;
pub type Match = Ref<MatchData>;

trace_fields!(MatchHead: pattern, subject);
payload!(inline MatchData, MATCH, trace_head);

py_type! {
    /// Where a pattern and each of its groups matched.
    pub static MATCH: MatchData = "re.Match" {
        flags: GENERIC,
        methods: [METHODS],
        slots: { repr: Match::repr, get_item: Match::group },
    }
}

/// A tuple of what `item` makes from each index. It must run no Python code.
#[inline(always)]
pub fn tuple_of(len: usize, item: impl Fn(usize) -> PyResult) -> PyResult<Tuple> {
    let mut failure = None;
    let tuple = Tuple::from_fn(len, |index| item(index).map_err(|error| failure = Some(error)).unwrap_or_default());
    failure.map_or(tuple, Err)
}

impl Match {
    #[inline]
    pub fn new(pattern: &Pattern, subject: &Subject, marks: Marks) -> PyResult<Match> {
        Match::alloc_joined(&MATCH, MatchHead { pattern: pattern.clone(), subject: subject.clone() }, &[marks.0])
    }

    fn marks(&self) -> Marks<'_> {
        Marks(self.items())
    }

    /// The number of the group that a script names by number or by name, or of the whole match.
    fn number_of(&self, key: Option<&Value>) -> PyResult<usize> {
        let number = match key.map(|key| (key, Str::of(key))) {
            None => Some(0),
            Some((_, Some(name))) => self.pattern.number_of(name.as_bytes()),
            Some((key, None)) if key.has_index() => key.to_isize_clamped()?.try_into().ok(),
            Some((key, None)) => key.hash().map(|_| None)?,
        };
        number.filter(|&number| number < self.marks().count()).ok_or_else(|| error!(INDEX_ERROR, "no such group"))
    }

    fn text_or(&self, group: usize, default: &Value) -> PyResult {
        self.marks().span(group).map_or_else(|| Ok(default.clone()), |span| self.subject.field(span))
    }

    fn group(&self, key: &Value) -> PyResult {
        self.text_or(self.number_of(Some(key))?, Value::NONE_REF)
    }

    fn indices(&self, group: usize) -> (isize, isize) {
        let index = |offset| self.subject.index_at(offset) as isize;
        self.marks().span(group).map_or((-1, -1), |span| (index(span.start), index(span.end)))
    }

    fn repr(&self) -> PyResult<Str> {
        let mut out = Builder::new();
        out.push(format!("<re.Match object; span={:?}, match=", self.indices(0)))?;
        super::push_short_repr(&mut out, &self.text_or(0, Value::NONE_REF)?, 50)?;
        out.push(">")?;
        out.finish()
    }
}

methods! { static METHODS;
    /// The text of the match or of one group, or a tuple for several. A group that took no part gives `None`.
    fn group(found: &Match, *groups) -> Value {
        match groups {
            [] => found.text_or(0, Value::NONE_REF),
            [only] => found.group(only),
            _ => {
                let texts = groups.iter().map(|key| found.group(key));
                Tuple::collect(texts.collect::<PyResult<smallvec::SmallVec<[Value; 8]>>>()?).map(Value::from)
            }
        }
    }

    /// The text of every group, with `default` for those that took no part.
    fn groups(found: &Match, /, default: &Value = Value::NONE_REF) -> Tuple {
        tuple_of(found.pattern.groups, |index| found.text_or(index + 1, default))
    }

    /// The text of every named group, with `default` for those that took no part.
    fn groupdict(found: &Match, /, default: &Value = Value::NONE_REF) -> Dict {
        let (texts, names) = (Dict::new(), &found.pattern.names);
        texts.table.borrow_mut().reserve(names.len())?;
        names.iter().try_for_each(|(name, group)| texts.insert(name.into(), found.text_or(*group, default)?))?;
        Ok(texts)
    }

    /// Where the match or a group starts, or -1.
    fn start(found: &Match, group?: &Value, /) -> isize { Ok(found.indices(found.number_of(group)?).0) }

    /// Where the match or a group ends, or -1.
    fn end(found: &Match, group?: &Value, /) -> isize { Ok(found.indices(found.number_of(group)?).1) }

    /// The start and the end of the match or of a group.
    fn span(found: &Match, group?: &Value, /) -> (isize, isize) { Ok(found.indices(found.number_of(group)?)) }

    /// A template with its references to groups filled in, as `sub` does it.
    fn expand(found: &Match, /, template: &Value) -> Value {
        let mut out = Builder::new();
        found.pattern.template(template)?.expand(&mut out, &found.subject, found.marks())?;
        found.subject.finish(&out)
    }

    /// The pattern that matched.
    @getter fn re(found: &Match) -> Pattern { Ok(found.pattern.clone()) }

    /// The text that was searched.
    @getter fn string(found: &Match) -> Value { Ok(found.subject.text.clone()) }

    /// Where the search started.
    @getter fn pos(found: &Match) -> usize { Ok(found.subject.index_at(found.subject.window.start)) }

    /// Where the search had to stop.
    @getter fn endpos(found: &Match) -> usize { Ok(found.subject.index_at(found.subject.window.end)) }

    /// The spans of the match and of every group.
    @getter fn regs(found: &Match) -> Tuple { Tuple::from_fn(found.marks().count(), |group| found.indices(group).into()) }

    /// The number of the group that closed last, or `None`.
    @getter fn lastindex(found: &Match) -> Option<usize> { Ok(found.marks().last_closed()) }

    /// The name of the group that closed last, or `None`.
    @getter fn lastgroup(found: &Match) -> Option<Str> {
        let last = found.marks().last_closed();
        Ok(found.pattern.names.iter().find(|(_, group)| Some(*group) == last).map(|(name, _)| name.clone()))
    }

    /// The match itself, since it cannot change.
    fn __copy__(found: &Value) -> Value { Ok(found.clone()) }

    /// The match itself, since it cannot change.
    fn __deepcopy__(found: &Value, _memo: &Value, /) -> Value { Ok(found.clone()) }
}
