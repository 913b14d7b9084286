//! Runs a parsed pattern: on a finite automaton where that can do it, and by backtracking otherwise.
//!
//! Each variant of a pattern is compiled when a search first needs it.

use fancy_regex::{BytesMode, CompileError, RegexOptionsBuilder};
use regex_automata::util::captures::Captures;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, Span, meta};

use super::backtrack;
use super::emit::{Alphabet, Variant, emit};
use super::stepper::Stepper;
use super::tree::Node;
use crate::object::reserve;
use crate::prelude::*;

/// The size of the largest automaton that is built.
pub const MOST_BYTES: usize = 100 << 20;
/// The most that a pattern may take in all.
const MOST_MEMORY: u64 = 8 << 30;
/// An automaton's slowest search costs the bytes of the text times the sets of the pattern. Up to this product, it is
/// left to run with no look for Ctrl-C.
const MOST_UNWATCHED: u64 = 1 << 24;

/// The byte range of each group that took part in a match, the whole match first.
pub type Spans = smallvec::SmallVec<[Option<Span>; 4]>;

#[cold]
pub fn beyond(limit: impl std::fmt::Display) -> Error {
    error!(RUNTIME_ERROR, "the pattern is beyond puffadder's regular expressions: {limit}")
}

enum Engine {
    Automaton(Box<Automaton>),
    Backtracker(fancy_regex::Regex),
    NeverMatches,
}

#[derive(Default)]
pub struct Engines(Vec<(Variant, Engine)>);

impl Engines {
    /// Finds the first match that starts at `start`, or later unless `anchored`.
    pub fn search(
        &mut self,
        root: &Node,
        variant: Variant,
        text: &[u8],
        start: usize,
        anchored: bool,
    ) -> PyResult<Option<Spans>> {
        let index = self.0.iter().position(|(known, _)| *known == variant).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push((variant, compile(root, variant)?));
        }
        match &mut self.0[index].1 {
            Engine::Automaton(automaton) if text.len() - start > automaton.longest_unwatched => {
                automaton.search_watched(text, start, if anchored { Anchored::Yes } else { Anchored::No })
            }
            Engine::Automaton(automaton) => Ok(automaton.search(text, start, anchored)),
            // An abandoned search still holds the engine's scratch space, which goes only with the engine.
            Engine::Backtracker(regex) => {
                backtrack::search(regex, text, start, anchored).inspect_err(|_| drop(self.0.swap_remove(index)))
            }
            Engine::NeverMatches => Ok(None),
        }
    }
}

struct Automaton {
    regex: meta::Regex,
    cache: meta::Cache,
    captures: Captures,
    /// How many bytes the last search skipped.
    gap: usize,
    longest_unwatched: usize,
    /// Made for the first text that is longer, from `source` and `syntax`.
    stepper: Option<Stepper>,
    source: String,
    syntax: syntax::Config,
}

impl Automaton {
    #[inline]
    fn search(&mut self, text: &[u8], start: usize, anchored: bool) -> Option<Spans> {
        let Automaton { regex, cache, captures, gap, .. } = self;
        let mut search = |at: usize, anchored| {
            regex.search_captures_with(cache, &Input::new(text).range(at..).anchored(anchored), captures);
            captures.get_match().map(|found| found.start() - start)
        };
        if anchored {
            search(start, Anchored::Yes);
        } else {
            // Matches that lie side by side are found in one pass each, where a free search takes three.
            let is_dense = *gap <= 1 && text.get(start).is_some_and(u8::is_ascii);
            let nearby = if is_dense { start..start + 2 } else { 0..0 };
            let found = nearby.into_iter().find_map(|at| search(at, Anchored::Yes));
            *gap = found.or_else(|| search(start, Anchored::No)).unwrap_or(usize::MAX);
        }
        self.spans()
    }

    #[inline(never)]
    fn search_watched(&mut self, text: &[u8], start: usize, anchored: Anchored) -> PyResult<Option<Spans>> {
        let stepper = match &mut self.stepper {
            Some(stepper) => stepper,
            absent => absent.insert(Stepper::new(&self.source, self.syntax)?),
        };
        let Some(whole) = stepper.find(text, start, anchored)? else { return Ok(None) };
        if self.regex.captures_len() == 1 {
            return Ok(Some(Spans::from_elem(Some(whole), 1)));
        }
        let input = Input::new(text).span(whole).anchored(Anchored::Yes);
        self.regex.search_captures_with(&mut self.cache, &input, &mut self.captures);
        Ok(self.spans())
    }

    #[inline]
    fn spans(&self) -> Option<Spans> {
        let span = |&[start, end]: &[Option<NonMaxUsize>; 2]| Some(Span { start: start?.get(), end: end?.get() });
        self.captures.is_match().then(|| self.captures.slots().as_chunks().0.iter().map(span).collect())
    }
}

fn compile(root: &Node, variant: Variant) -> PyResult<Engine> {
    let emitted = emit(root, variant);
    // The crates' allocations cannot fail, so see first that there is memory for a large pattern.
    match emitted.memory() {
        ..0x10_0000 => {}
        size @ ..MOST_MEMORY => reserve::probe(size as usize)?,
        _ => return Err(beyond("it has too many groups for its length")),
    }
    let is_unicode = variant.alphabet != Alphabet::Bytes;
    if !emitted.backtracks {
        let syntax = syntax::Config::new().unicode(is_unicode).utf8(is_unicode).nest_limit(1000);
        let regex = meta::Builder::new()
            .syntax(syntax)
            .configure(meta::Config::new().utf8_empty(is_unicode).nfa_size_limit(Some(MOST_BYTES)))
            .build(&emitted.source)
            .map_err(beyond)?;
        return Ok(Engine::Automaton(Box::new(Automaton {
            cache: regex.create_cache(),
            captures: regex.create_captures(),
            regex,
            gap: usize::MAX,
            longest_unwatched: (MOST_UNWATCHED / root.unrolled_sets().max(1)) as usize,
            stepper: None,
            source: emitted.source,
            syntax,
        })));
    }
    let built = RegexOptionsBuilder::new()
        .bytes_mode(if is_unicode { BytesMode::Unicode } else { BytesMode::Ascii })
        .find_not_empty(variant.advancing)
        .backref_fold(is_unicode.then_some(|c| c.to_lowercase().next().unwrap_or(c)))
        .delegate_size_limit(MOST_BYTES)
        .backtrack_limit(usize::MAX)
        .build(emitted.source);
    match built {
        Ok(regex) => Ok(Engine::Backtracker(regex)),
        Err(fancy_regex::Error::CompileError(why)) if matches!(*why, CompileError::PatternCanNeverMatch) => {
            Ok(Engine::NeverMatches)
        }
        Err(limit) => Err(beyond(limit)),
    }
}
