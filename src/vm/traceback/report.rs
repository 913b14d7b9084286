//! The text that an uncaught exception is reported with.

use std::fmt::Write;

use super::excerpt::{excerpt, marked};
use super::suggestion::{hint, mistyped_keyword};
use super::{Traceback, entries};
use crate::prelude::*;
use crate::types::exception::Exception;
use crate::types::str::StrData;

/// How often an entry is shown in a row before the rest are counted.
const MAX_REPEATS: usize = 3;
/// How many of the innermost entries are shown.
const MAX_ENTRIES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Coloured,
}

impl Style {
    fn paint(self, code: &str, text: impl std::fmt::Display) -> String {
        if self == Style::Coloured { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_string() }
    }

    fn place(self, text: impl std::fmt::Display) -> String {
        self.paint("35", text)
    }

    pub(super) fn marked(self, text: &str, mark: char) -> String {
        match mark {
            '^' => self.paint("1;31", text),
            '~' => self.paint("31", text),
            _ => text.to_owned(),
        }
    }
}

/// The traceback of an exception, after those of the exceptions that led to it.
pub fn report(exception: &Exception, style: Style) -> String {
    let mut chain = Vec::new();
    let mut seen = std::collections::BTreeSet::new();
    let mut link = Some((exception.clone(), ""));
    while let Some((exception, bridge)) = link.filter(|(exception, _)| seen.insert(exception.as_value().bits())) {
        link = match exception.cause.get() {
            Some(cause) => Some((cause, "\nThe above exception was the direct cause of the following exception:\n\n")),
            None if exception.suppresses_context.get() => None,
            None => exception
                .context
                .get()
                .map(|context| (context, "\nDuring handling of the above exception, another exception occurred:\n\n")),
        };
        chain.push((exception, bridge));
    }
    chain
        .iter()
        .rev()
        .map(|(exception, bridge)| stack(exception, style) + &summary(exception, style) + bridge)
        .collect()
}

fn stack(exception: &Exception, style: Style) -> String {
    let entries: Vec<Traceback> = entries(exception.traceback.get().downcast().ok()).collect();
    let limit = crate::vm::sys_attribute(name!("tracebacklimit")).and_then(|limit| limit.to_isize_clamped());
    let entries = &entries[entries.len().saturating_sub(limit.map_or(MAX_ENTRIES, |limit| limit.max(0) as usize))..];
    let mut out = if entries.is_empty() { String::new() } else { "Traceback (most recent call last):\n".to_owned() };
    let is_same_line = |a: &Traceback, b: &Traceback| {
        a.position.line == b.position.line && a.frame.routine.code.is(&b.frame.routine.code)
    };
    for run in entries.chunk_by(is_same_line) {
        for entry in run.iter().take(MAX_REPEATS) {
            let code = entry.frame.routine.compiled();
            let file = style.place(format_args!("\"{}\"", code.source.file_name));
            let line = style.place(entry.position.line);
            let _ = writeln!(out, "  File {file}, line {line}, in {}", style.place(&code.name));
            out += &excerpt(&code.source, entry.position, style).unwrap_or_default();
        }
        if let Some(more @ 1..) = run.len().checked_sub(MAX_REPEATS) {
            let _ = writeln!(out, "  [Previous line repeated {more} more time{}]", if more == 1 { "" } else { "s" });
        }
    }
    out
}

/// Where a `SyntaxError` is, from its attributes, and the keyword that may have been meant there.
fn syntax_error_place(error: &Value, style: Style) -> Option<(String, Option<&'static str>)> {
    let attribute = |name| error.get_attr(name).ok().filter(|value| !value.is_none());
    let number = |name| usize::try_from(attribute(name)?.to_isize().ok()?).ok();
    let file = attribute(name!("filename")).and_then(|file| file.str().ok()).unwrap_or_else(|| "<string>".into());
    let line = number(name!("lineno"))?;
    let mut out = format!("  File {}, line {}\n", style.place(format_args!("\"{file}\"")), style.place(line));
    if let Some(text) =
        attribute(name!("text")).and_then(|text| text.downcast::<StrData>().ok()).map(|text| text.to_string())
    {
        let whole = text.trim_end_matches(['\n', '\r']);
        let shown = whole.trim_start_matches([' ', '\n', '\x0c']);
        let is_unexplained =
            attribute(name!("msg")).unwrap_or_default().cast().is_some_and(|message: &Str| message == "invalid syntax");
        if is_unexplained && let Some((word, keyword)) = mistyped_keyword(shown) {
            return Some((out + &marked(shown, style, |at| if word.contains(&at) { '^' } else { ' ' }), Some(keyword)));
        }
        let indent = whole.len() - shown.len();
        let len = shown.chars().count();
        let column = |offset: usize| offset.checked_sub(1 + indent).map(|column| column.min(len));
        let end = if number(name!("end_lineno")).is_none_or(|end| end == line) {
            number(name!("end_offset")).and_then(column)
        } else {
            Some(len)
        };
        out += &match number(name!("offset")).and_then(column) {
            Some(start) => {
                // The mark may stand just past the end of the line.
                let padded = format!("{shown} ");
                let offset = |column| padded.char_indices().nth(column).map_or(padded.len(), |(at, _)| at);
                let span = offset(start)..offset(end.unwrap_or(0).max(start + 1));
                marked(&padded, style, |at| if span.contains(&at) { '^' } else { ' ' })
            }
            None => format!("    {shown}\n"),
        };
    }
    Some((out, None))
}

/// The class, the message and the notes.
fn summary(exception: &Exception, style: Style) -> String {
    let error = exception.as_value();
    let (place, keyword) = error.is_a(&exc::SYNTAX_ERROR).then(|| syntax_error_place(error, style)).flatten().unzip();
    let message =
        if place.is_some() { error.get_attr(name!("msg")).and_then(|message| message.str()) } else { error.str() };
    let message = message.map_or("<exception str() failed>".to_owned(), |message| escaped(&message))
        + &keyword
            .flatten()
            .map(|keyword| format!(". Did you mean '{keyword}'?"))
            .or_else(|| hint(exception))
            .unwrap_or_default();
    let mut out = place.unwrap_or_default() + &style.paint("1;35", error.ty().dotted_name());
    if !message.is_empty() {
        let _ = write!(out, ": {}", style.place(message));
    }
    let notes = error.try_get_attr(name!("__notes__")).ok().flatten().and_then(|notes| notes.to_buffer().ok());
    for note in notes.into_iter().flatten() {
        let _ = write!(out, "\n{}", note.str().map_or("<note str() failed>".to_owned(), |note| escaped(&note)));
    }
    out + "\n"
}

fn escaped(text: &Str) -> String {
    let encoded = crate::types::codec::encode(text, None, Some(name!("backslashreplace")));
    encoded.map(|bytes| String::from_utf8_lossy(bytes.items()).into_owned()).unwrap_or_default()
}
