//! Finds where a match lies in a very long text, and notices Ctrl-C on the way.
//!
//! The crate's own searches run to their end, so we step its lazy automata ourselves: forwards to the end of the
//! match, then backwards to its start.

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::hybrid::{LazyStateID, regex};
use regex_automata::nfa::thompson;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind, Span};

use super::engine::{MOST_BYTES, beyond};
use crate::prelude::*;

/// How far the prefilter may look for a match's first bytes in one go.
const LEAP: usize = 1 << 20;

pub struct Stepper {
    automata: regex::Regex,
    cache: regex::Cache,
    prefilter: Option<Prefilter>,
}

impl Stepper {
    pub fn new(source: &str, syntax: syntax::Config) -> PyResult<Stepper> {
        let hir = syntax::parse_with(source, &syntax).map_err(beyond)?;
        let prefilter = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &hir).filter(Prefilter::is_fast);
        let automata = regex::Builder::new()
            .syntax(syntax)
            .thompson(thompson::Config::new().nfa_size_limit(Some(MOST_BYTES)))
            .dfa(DFA::config().skip_cache_capacity_check(true).specialize_start_states(prefilter.is_some()))
            .build(source)
            .map_err(beyond)?;
        Ok(Stepper { cache: automata.create_cache(), automata, prefilter })
    }

    /// The first match that starts at `start`, or later unless `anchored`.
    pub fn find(&mut self, text: &[u8], start: usize, anchored: Anchored) -> PyResult<Option<Span>> {
        let Some(end) = self.find_end(text, start, anchored)? else { return Ok(None) };
        let start = if anchored.is_anchored() { start } else { self.find_start(text, start, end)? };
        Ok(Some(Span { start, end }))
    }

    // An automaton shows a match one byte after its end, so that it has seen what an assertion there needs.
    fn find_end(&mut self, text: &[u8], mut at: usize, anchored: Anchored) -> PyResult<Option<usize>> {
        let (dfa, cache) = (self.automata.forward(), self.cache.forward_mut());
        let begin = |cache: &mut Cache, at: usize| {
            dfa.start_state_forward(cache, &Input::new(text).range(at..).anchored(anchored)).map_err(beyond)
        };
        let prefilter = self.prefilter.as_ref().filter(|_| !anchored.is_anchored());
        let (mut state, mut end) = (begin(cache, at)?, None);
        while at <= text.len() && !state.is_dead() {
            if let Some(prefilter) = prefilter.filter(|_| state.is_start()) {
                let limit = text.len().min(at + LEAP + prefilter.max_needle_len());
                let next = prefilter.find(text, (at..limit).into()).map_or(limit, |found| found.start).min(at + LEAP);
                if next > at {
                    (at, state) = (next, begin(cache, next)?);
                }
            }
            state = step(dfa, cache, state, text.get(at))?;
            end = if state.is_match() { Some(at) } else { end };
            at += 1;
        }
        Ok(end)
    }

    fn find_start(&mut self, text: &[u8], earliest: usize, end: usize) -> PyResult<usize> {
        let (dfa, cache) = (self.automata.reverse(), self.cache.reverse_mut());
        let input = Input::new(text).range(earliest..end).anchored(Anchored::Yes);
        let (mut state, mut start) = (dfa.start_state_reverse(cache, &input).map_err(beyond)?, end);
        for at in (earliest..=end).rev() {
            state = step(dfa, cache, state, text[..at].last())?;
            if state.is_match() {
                start = at;
            } else if state.is_dead() {
                break;
            }
        }
        Ok(start)
    }
}

/// The state after a byte, or after the edge of the text.
#[inline(always)]
fn step(dfa: &DFA, cache: &mut Cache, state: LazyStateID, byte: Option<&u8>) -> PyResult<LazyStateID> {
    check_interrupt()?;
    match byte {
        Some(&byte) => dfa.next_state(cache, state, byte),
        None => dfa.next_eoi_state(cache, state),
    }
    .map_err(beyond)
}
