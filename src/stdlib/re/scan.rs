//! The walk from one match to the next, which all the methods of a pattern share.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::engine::{Halt, Machine, Marks, Reach, Search};
use super::found::{Match, tuple_of};
use super::pattern::Pattern;
use super::subject::Subject;
use crate::object::poll::stop_flag;
use crate::prelude::*;
use crate::types::text::{Builder, Text};

/// No Python code runs during a search, so one machine serves them all.
static MACHINE: Global<RefCell<Machine>> = Global::new(RefCell::new(Machine::new()));

pub struct Scan {
    pattern: Pattern,
    subject: Subject,
    /// Where the last match ended, and whether it was empty; `None` at the end.
    position: Cell<Option<(usize, bool)>>,
}

payload!(Scan, SCAN, trace: pattern, subject);

py_type! {
    /// An iterator over the matches in a text.
    static SCAN: Scan = "_sre.SRE_Scanner" {
        methods: [METHODS],
        slots: {
            iter: Value::itself,
            next: |scan: &Ref<Scan>| Ok(scan.next_match(Reach::Anywhere)?.map(Value::from)),
        },
    }
}

impl Scan {
    #[inline(always)]
    pub fn new(pattern: &Pattern, text: &Value, pos: isize, endpos: isize) -> PyResult<Scan> {
        let subject = Subject::new(text, pattern.is_bytes, pos, endpos)?;
        Ok(Scan { pattern: pattern.clone(), position: Cell::new(Some((subject.window.start, false))), subject })
    }

    /// The match that starts at `pos`. A lexer tries many patterns at one place, and most fail at the first byte.
    #[inline(always)]
    pub fn at_start(
        pattern: &Pattern,
        text: &Value,
        pos: isize,
        endpos: isize,
        reach: Reach,
    ) -> PyResult<Option<Match>> {
        #[inline(never)]
        fn try_it(pattern: &Pattern, text: &Value, pos: isize, endpos: isize, reach: Reach) -> PyResult<Option<Match>> {
            Scan::new(pattern, text, pos, endpos)?.next_match(reach)
        }
        let first = Str::of(text)
            .filter(|text| !pattern.is_bytes && pos < endpos && (pos as usize) < text.len())
            .and_then(|text| text.as_bytes().get(text.offset(pos as usize)));
        let is_hopeful = first.is_none_or(|&byte| pattern.program.may_start_at(byte));
        if is_hopeful { try_it(pattern, text, pos, endpos, reach) } else { Ok(None) }
    }

    /// Find the next match and give it to `take`, which must run no Python code. An empty match may follow one that
    /// is not, and the other way round, but never another empty one.
    #[inline(always)]
    fn next<T>(&self, reach: Reach, take: impl FnOnce(Marks) -> PyResult<T>) -> PyResult<Option<T>> {
        let Some((start, must_advance)) = self.position.get() else { return Ok(None) };
        let mut machine = MACHINE.borrow_mut();
        loop {
            check_interrupt()?;
            let search = |text: super::engine::Text| {
                machine.find(&self.pattern.program, &Search { text, start, reach, must_advance, stop: stop_flag() })
            };
            match self.subject.lend(search) {
                Ok(is_found) => {
                    let marks = is_found.then(|| machine.marks(&self.pattern.program));
                    self.position.set(marks.map(|marks| (marks.whole().end, marks.whole().is_empty())));
                    return marks.map(take).transpose();
                }
                Err(Halt::OutOfMemory) => return Err(Error::memory()),
                Err(Halt::Stopped) => {}
            }
        }
    }

    pub fn next_match(&self, reach: Reach) -> PyResult<Option<Match>> {
        self.next(reach, |marks| Match::new(&self.pattern, &self.subject, marks))
    }

    /// Take `limit` steps, or all for zero. A `step` deals with the text from an offset up to the end of the next match,
    /// and gives that end. The result is the text that is left.
    #[inline(always)]
    fn each(&self, limit: isize, mut step: impl FnMut(usize) -> PyResult<Option<usize>>) -> PyResult<Range<usize>> {
        let mut rest = self.subject.window.clone();
        for _ in 0..if limit == 0 { isize::MAX } else { limit } {
            let Some(end) = step(rest.start)? else { break };
            rest.start = end;
        }
        Ok(rest)
    }

    pub fn find_all(&self) -> PyResult<List> {
        let found = List::new();
        let item = |marks: Marks| {
            let text_of = |group| self.subject.part(marks.span(group).unwrap_or(0..0));
            match marks.count() {
                count @ ..=2 => text_of(count - 1),
                count => tuple_of(count - 1, |index| text_of(index + 1)).map(Value::from),
            }
        };
        while let Some(item) = self.next(Reach::Anywhere, item)? {
            found.push(item)?;
        }
        Ok(found)
    }

    pub fn split(&self, limit: isize) -> PyResult<List> {
        let parts = List::new();
        let keep =
            |span: Option<Range<usize>>| parts.push(span.map(|span| self.subject.part(span)).transpose()?.into());
        let rest = self.each(limit, |from| {
            self.next(Reach::Anywhere, |marks| {
                keep(Some(from..marks.whole().start))?;
                (1..marks.count()).try_for_each(|group| keep(marks.span(group)))?;
                Ok(marks.whole().end)
            })
        })?;
        keep(Some(rest)).map(|()| parts)
    }

    pub fn substitute(&self, replacement: &Value, limit: isize) -> PyResult<(Value, usize)> {
        let template = (!replacement.is_callable()).then(|| self.pattern.template(replacement)).transpose()?;
        let subject = &self.subject;
        let mut out = Builder::new();
        let mut count = 0;
        let rest = self.each(limit, |from| {
            let step = self.next(Reach::Anywhere, |marks| {
                count += 1;
                subject.push_part(&mut out, from..marks.whole().start)?;
                let to_replace = match &template {
                    Some(template) => template.expand(&mut out, subject, marks).map(|()| None)?,
                    None => Some(Match::new(&self.pattern, subject, marks)?),
                };
                Ok((marks.whole().end, to_replace))
            })?;
            let Some((end, to_replace)) = step else { return Ok(None) };
            match to_replace.map(|found| replacement.call(&[found.into()])).transpose()? {
                Some(piece) if !piece.is_none() => subject.push_alike(&mut out, &piece).map(|()| Some(end)),
                _ => Ok(Some(end)),
            }
        })?;
        if count == 0
            && let Some(text) = Str::of(&subject.text)
        {
            return Ok((text.unchanged()?.into(), 0));
        }
        subject.push_part(&mut out, rest)?;
        Ok((subject.finish(&out)?, count))
    }
}

methods! { static METHODS;
    /// The match that starts where the last one ended, or `None`.
    fn r#match(scan: &Ref<Scan>) -> Option<Match> { scan.next_match(Reach::AtStart) }

    /// The next match, or `None`.
    fn search(scan: &Ref<Scan>) -> Option<Match> { scan.next_match(Reach::Anywhere) }

    /// The pattern that is searched for.
    @getter fn pattern(scan: &Ref<Scan>) -> Pattern { Ok(scan.pattern.clone()) }
}
