//! The text that an uncaught exception is reported with.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::excerpt::{excerpt, marked};
use super::suggestion::{hint, mistyped_keyword};
use super::{Traceback, entries};
use crate::prelude::*;
use crate::types::exception::{Exception, group};

/// How often an entry is shown in a row before the rest are counted.
const MAX_REPEATS: usize = 3;
/// How many of the innermost entries are shown.
const MAX_ENTRIES: usize = 1000;
/// How many members of an exception group are shown, and how many levels of groups.
const MAX_GROUP_WIDTH: usize = 15;
const MAX_GROUP_DEPTH: usize = 10;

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
    let mut report =
        Report { out: String::new(), style, seen: BTreeSet::new(), room: Room::default(), needs_rule: false };
    report.chain(exception, 0);
    report.out
}

/// A report in the making. The `depth` of a part is the number of exception groups around it.
struct Report {
    out: String,
    style: Style,
    seen: BTreeSet<u64>,
    room: Room,
    /// The last member of a group is being shown, and no group inside it has drawn the line under both.
    needs_rule: bool,
}

/// Keeps a script's own texts, which may be of any size, within the memory that is left.
#[derive(Default)]
struct Room {
    used: usize,
}

impl Room {
    /// A report is copied as it is put together and written, and none of that can survive a refusal.
    const COPIES: usize = 8;
    const ALWAYS_FREE: usize = 64 << 10;

    fn admit(&mut self, text: &Str) -> Option<String> {
        let bytes = crate::types::codec::encode(text, None, Some(name!("backslashreplace"))).ok()?;
        let used = self.used + bytes.items().len();
        if used > Self::ALWAYS_FREE {
            crate::object::reserve::probe(Self::COPIES * used).ok()?;
        }
        self.used = used;
        Some(String::from_utf8_lossy(bytes.items()).into_owned())
    }

    /// The text, or what stands in for it. `what` says whose it is.
    fn show(&mut self, text: PyResult<Str>, what: &str) -> String {
        let Ok(text) = text else { return format!("<{what} str() failed>") };
        self.admit(&text).unwrap_or_else(|| format!("<{what} too long for the memory that is left>"))
    }
}

impl Report {
    fn write(&mut self, text: &str, depth: usize, margin: &str) {
        let margin = if depth == 0 { String::new() } else { "  ".repeat(depth) + margin };
        self.out.extend(text.split_inclusive('\n').flat_map(|line| [&margin, line]));
    }

    fn chain(&mut self, last: &Exception, depth: usize) {
        self.seen.insert(last.as_value().bits());
        let mut chain = vec![(last.clone(), "")];
        while let Some((later, _)) = chain.last() {
            let link = match later.cause.get() {
                Some(cause) => {
                    Some((cause, "\nThe above exception was the direct cause of the following exception:\n\n"))
                }
                None if later.suppresses_context.get() => None,
                None => (later.context.get()).map(|context| {
                    (context, "\nDuring handling of the above exception, another exception occurred:\n\n")
                }),
            };
            let Some(link) = link.filter(|(earlier, _)| self.seen.insert(earlier.as_value().bits())) else { break };
            chain.push(link);
        }
        for (exception, bridge) in chain.iter().rev() {
            match group::members(exception.as_value()) {
                Some(_) if depth > MAX_GROUP_DEPTH => {
                    self.write(&format!("... (max_group_depth is {MAX_GROUP_DEPTH})\n"), depth, "| ");
                }
                Some(members) => self.group(exception, members.items(), depth),
                None => self.one(exception, "", depth, "| "),
            }
            self.write(bridge, depth, "| ");
        }
    }

    fn one(&mut self, exception: &Exception, title: &str, depth: usize, first_margin: &str) {
        let stack = stack(exception, self.style);
        if !stack.is_empty() {
            self.write(&format!("{title}Traceback (most recent call last):\n"), depth, first_margin);
        }
        let summary = summary(exception, self.style, &mut self.room);
        self.write(&(stack + &summary), depth, "| ");
    }

    fn group(&mut self, group: &Exception, members: &[Value], outer_depth: usize) {
        let depth = outer_depth.max(1);
        self.one(group, "Exception Group ", depth, if outer_depth == 0 { "+ " } else { "| " });
        let shown = members.len().min(MAX_GROUP_WIDTH + 1);
        for (index, member) in members[..shown].iter().filter_map(Value::cast).enumerate() {
            self.needs_rule = index + 1 == shown;
            let title = if index < MAX_GROUP_WIDTH { (index + 1).to_string() } else { "...".to_owned() };
            let rule = format!("+---------------- {title} ----------------\n");
            self.write(&rule, depth, if index == 0 { "+-" } else { "  " });
            match members.len() - index {
                _ if index < MAX_GROUP_WIDTH => self.chain(member, depth + 1),
                1 => self.write("and 1 more exception\n", depth + 1, "| "),
                more => self.write(&format!("and {more} more exceptions\n"), depth + 1, "| "),
            }
        }
        if std::mem::take(&mut self.needs_rule) {
            self.write("+------------------------------------\n", depth + 1, "");
        }
    }
}

fn stack(exception: &Exception, style: Style) -> String {
    let entries: Vec<Traceback> = entries(exception.traceback.get().downcast().ok()).collect();
    let limit = crate::vm::sys_attribute(name!("tracebacklimit")).and_then(|limit| limit.to_isize_clamped());
    let entries = &entries[entries.len().saturating_sub(limit.map_or(MAX_ENTRIES, |limit| limit.max(0) as usize))..];
    let mut out = String::new();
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
fn syntax_error_place(error: &Value, style: Style, room: &mut Room) -> Option<(String, Option<&'static str>)> {
    let attribute = |name| error.get_attr(name).ok().filter(|value| !value.is_none());
    let number = |name| usize::try_from(attribute(name)?.to_isize().ok()?).ok();
    let file = attribute(name!("filename"))
        .and_then(|file| room.admit(&file.str().ok()?))
        .unwrap_or_else(|| "<string>".into());
    let line = number(name!("lineno"))?;
    let mut out = format!("  File {}, line {}\n", style.place(format_args!("\"{file}\"")), style.place(line));
    if let Some(text) = attribute(name!("text")).and_then(|text| room.admit(text.cast()?)) {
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
fn summary(exception: &Exception, style: Style, room: &mut Room) -> String {
    let error = exception.as_value();
    let (place, keyword) =
        error.is_a(&exc::SYNTAX_ERROR).then(|| syntax_error_place(error, style, room)).flatten().unzip();
    let message =
        if place.is_some() { error.get_attr(name!("msg")).and_then(|message| message.str()) } else { error.str() };
    let message = room.show(message, "exception")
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
        let _ = write!(out, "\n{}", room.show(note.str(), "note"));
    }
    out + "\n"
}
