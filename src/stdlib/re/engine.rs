//! Runs a parsed pattern: on a finite automaton where that can do it, and by backtracking otherwise.
//!
//! Each variant of a pattern is compiled when a search first needs it.

use fancy_regex::{BytesMode, CompileError, RegexInput, RegexOptionsBuilder};
use regex_automata::util::captures::Captures;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, Span, meta};

use super::emit::{Alphabet, Variant, emit};
use super::tree::Node;

/// The size of the largest automaton that is built.
const MOST_BYTES: usize = 100 << 20;
/// The backtracking engine cannot be interrupted, so a hopeless search is given up after a few seconds' work.
const MOST_BACKTRACKS: usize = 300_000_000;

/// The byte range of each group that took part in a match, the whole match first.
pub type Spans = smallvec::SmallVec<[Option<Span>; 4]>;

enum Engine {
    /// `gap` is how many bytes the last search skipped.
    Automaton {
        regex: meta::Regex,
        cache: Box<meta::Cache>,
        captures: Captures,
        gap: usize,
    },
    Backtracker(fancy_regex::Regex),
    NeverMatches,
}

#[derive(Default)]
pub struct Engines(Vec<(Variant, Engine)>);

impl Engines {
    /// Finds the first match that starts at `start`, or later unless `anchored`. An error names a limit of the engine.
    pub fn search(
        &mut self,
        root: &Node,
        variant: Variant,
        text: &[u8],
        start: usize,
        anchored: bool,
    ) -> Result<Option<Spans>, String> {
        let index = self.0.iter().position(|(known, _)| *known == variant).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push((variant, compile(root, variant)?));
        }
        match &mut self.0[index].1 {
            Engine::Automaton { regex, cache, captures, gap } => {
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
                let span =
                    |&[start, end]: &[Option<NonMaxUsize>; 2]| Some(Span { start: start?.get(), end: end?.get() });
                Ok(captures.is_match().then(|| captures.slots().as_chunks().0.iter().map(span).collect()))
            }
            Engine::Backtracker(regex) => {
                let input = RegexInput::new(text).from_pos(start).anchored(anchored);
                let found = regex.captures_input(input).map_err(|limit| limit.to_string())?;
                Ok(found.map(|groups| groups.iter().map(|group| group.map(|group| group.range().into())).collect()))
            }
            Engine::NeverMatches => Ok(None),
        }
    }
}

fn compile(root: &Node, variant: Variant) -> Result<Engine, String> {
    let emitted = emit(root, variant);
    let is_unicode = variant.alphabet != Alphabet::Bytes;
    if !emitted.backtracks {
        let regex = meta::Builder::new()
            .syntax(syntax::Config::new().unicode(is_unicode).utf8(is_unicode).nest_limit(1000))
            .configure(meta::Config::new().utf8_empty(is_unicode).nfa_size_limit(Some(MOST_BYTES)))
            .build(&emitted.source)
            .map_err(|limit| limit.to_string())?;
        let (cache, captures) = (Box::new(regex.create_cache()), regex.create_captures());
        return Ok(Engine::Automaton { regex, cache, captures, gap: usize::MAX });
    }
    let built = RegexOptionsBuilder::new()
        .bytes_mode(if is_unicode { BytesMode::Unicode } else { BytesMode::Ascii })
        .find_not_empty(variant.advancing)
        .backref_fold(is_unicode.then_some(|c| c.to_lowercase().next().unwrap_or(c)))
        .delegate_size_limit(MOST_BYTES)
        .backtrack_limit(MOST_BACKTRACKS)
        .build(emitted.source);
    match built {
        Ok(regex) => Ok(Engine::Backtracker(regex)),
        Err(fancy_regex::Error::CompileError(why)) if matches!(*why, CompileError::PatternCanNeverMatch) => {
            Ok(Engine::NeverMatches)
        }
        Err(limit) => Err(limit.to_string()),
    }
}
