//! "Did you mean": the likeliest slip behind a name that was not found.

use std::ops::Range;

use super::entries;
use crate::object::spelling::closest;
use crate::prelude::*;
use crate::syntax::{self, Arena, Mode};
use crate::types::exception::{Exception, attribute_error, import_error, name_error};

/// The word in a line of invalid syntax that a similar keyword would mend, and that keyword.
pub(super) fn mistyped_keyword(line: &str) -> Option<(Range<usize>, &'static str)> {
    const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
                            global if import in is lambda match nonlocal not or pass raise return try while with yield";
    const MAX_LINE: usize = 200;
    // The line may be a clause, and need the start of its statement before it.
    let parses = |line: &str| {
        ["", "if 1: pass\n", "try: pass\n"].iter().any(|before| {
            syntax::parse(&format!("{before}{line}\n"), Mode::Module, &Arena::new()).err().is_none_or(|e| e.incomplete)
        })
    };
    let line = Some(line).filter(|line| line.len() <= MAX_LINE && !parses(line))?;
    let words = syntax::scan_leniently(line).into_iter().filter(|lexeme| !lexeme.token.is_keyword());
    let mends = words.flat_map(|word| KEYWORDS.split(' ').map(move |keyword| (word.span.range(), keyword)));
    let likeness = |(word, keyword): &(Range<usize>, &str)| {
        (100.0 * strsim::normalized_damerau_levenshtein(&line[word.clone()], keyword)) as i32
    };
    mends
        .filter(|mend| likeness(mend) > 50 && parses(&[&line[..mend.0.start], mend.1, &line[mend.0.end..]].concat()))
        .min_by_key(|mend| -likeness(mend))
}

/// A str that is short enough for someone to have typed it as a name.
fn typed_name(value: Value) -> Option<String> {
    const MAX_NAME: usize = 200;
    value.downcast().ok().filter(|name: &Str| name.len() <= MAX_NAME).map(|name| name.to_string())
}

fn texts(names: &Value) -> Vec<String> {
    names.to_buffer().into_iter().flatten().filter_map(typed_name).collect()
}

fn attribute_of(object: &Value, wrong: &str, shows_private: bool) -> Option<String> {
    let names = texts(&crate::vm::builtin(name!("dir")).ok()?.call_on(object).ok()?);
    closest(wrong, names.into_iter().filter(|name| shows_private || wrong.starts_with('_') || !name.starts_with('_')))
}

/// What to add after an exception's message.
pub(super) fn hint(exception: &Exception) -> Option<String> {
    let error = exception.as_value();
    let text = |index| typed_name(error.member(index));
    let frame = entries(exception.traceback.get().downcast().ok()).last().map(|entry| entry.frame.clone());
    let this = || frame.as_ref()?.variables().ok()?.try_get_item(name!("self").as_value()).ok()?;
    let meant = |name: String| format!(". Did you mean: '{name}'?");

    if error.is_a(&exc::ATTRIBUTE_ERROR) {
        let object = error.member(attribute_error::OBJECT);
        return attribute_of(&object, &text(attribute_error::NAME)?, this().is_some_and(|this| this.is(&object)))
            .map(meant);
    }
    if error.is_a(&exc::IMPORT_ERROR) {
        let module = crate::vm::import::modules().get(&error.member(import_error::NAME)).ok()??;
        return attribute_of(&module, &text(import_error::NAME_FROM)?, false).map(meant);
    }
    let wrong = error.is_a(&exc::NAME_ERROR).then(|| text(name_error::NAME))??;
    let routine = &frame.as_ref()?.routine;
    let is_attribute =
        this().is_some_and(|this| this.try_get_attr(&wrong.as_str().into()).is_ok_and(|found| found.is_some()));
    let visible = [frame.as_ref()?.variables().ok()?, routine.globals.to_value(), routine.builtins.clone()];
    let similar =
        if is_attribute { Some(format!("self.{wrong}")) } else { closest(&wrong, visible.iter().flat_map(texts)) };
    match (similar.map(meant), crate::vm::import::is_standard(&wrong)) {
        (Some(similar), true) => Some(format!("{similar} Or did you forget to import '{wrong}'?")),
        (None, true) => Some(format!(". Did you forget to import '{wrong}'?")),
        (similar, false) => similar,
    }
}
