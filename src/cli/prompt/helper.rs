//! What rustyline asks of us while a line is edited: completions, a suggestion and colours.

use std::borrow::Cow;
use std::cell::RefCell;

use puffadder::Completions;
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::SearchDirection;
use rustyline::line_buffer::LineBuffer;
use rustyline::validate::Validator;
use rustyline::{Changeset, Context};

use super::commands::{self, COMMANDS};
use super::keys::SharedKeys;
use super::session::Session;
use super::{highlight, margin};
use crate::cli::console::{Colour, Palette};

/// A longer buffer is not coloured afresh at every key.
const MAX_LIVE_BYTES: usize = 4000;

pub struct Helper<'a, 'b> {
    pub session: &'a RefCell<&'a mut Session<'b>>,
    pub keys: SharedKeys,
    pub palette: Palette,
}

impl rustyline::Helper for Helper<'_, '_> {}

impl Validator for Helper<'_, '_> {}

impl Completer for Helper<'_, '_> {
    type Candidate = String;

    fn complete(&self, buffer: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        if let Some(edit) = &self.keys.lock().edit {
            return Ok((0, vec![edit.text.clone()]));
        }
        let input = margin::remove(&buffer[..cursor]);
        Ok(match input.strip_prefix(':').map(|command| (command, command.split_once(' '))) {
            Some((typed, None)) => {
                let matching = COMMANDS.iter().filter(|command| command.name.starts_with(typed));
                (1, matching.map(|it| format!("{}{}", it.name, if it.takes.is_empty() { "" } else { " " })).collect())
            }
            Some((_, Some(("load" | "save" | "flame", _)))) => {
                let (start, files) = FilenameCompleter::new().complete_path(buffer, cursor)?;
                (start, files.into_iter().map(|file| file.replacement.replace("\\ ", " ")).collect())
            }
            _ => {
                let found = self.session.borrow_mut().python.complete(commands::source_in(&input));
                // With no name begun, a tab is just a tab: it may be part of a paste.
                let is_plain_tab = found == Completions::default() && !input.ends_with('.');
                (cursor - found.typed, if is_plain_tab { vec!["\t".to_owned()] } else { found.names })
            }
        })
    }

    fn update(&self, buffer: &mut LineBuffer, start: usize, text: &str, changes: &mut Changeset) {
        let range = self.keys.lock().edit.take().map_or(start..buffer.pos(), |edit| edit.range);
        buffer.replace(range, text, changes);
    }
}

impl Hinter for Helper<'_, '_> {
    type Hint = String;

    /// The rest of the first line of the latest entry that starts like this. It needs colour, to look untyped.
    fn hint(&self, buffer: &str, cursor: usize, context: &Context) -> Option<String> {
        let history = context.history();
        if !self.palette.has_colour || cursor < buffer.len() || context.history_index() < history.len() {
            return None;
        }
        let found = history.starts_with(buffer, history.len().checked_sub(1)?, SearchDirection::Reverse).ok()??;
        found.entry.get(cursor..)?.lines().next().map(str::to_owned)
    }
}

impl Highlighter for Helper<'_, '_> {
    fn highlight<'l>(&self, buffer: &'l str, _: usize) -> Cow<'l, str> {
        let input = margin::remove(buffer);
        let has_whole_margins = margin::add(&input) == buffer;
        if has_whole_margins { highlight::with_margins(&input, self.palette).into() } else { buffer.into() }
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.palette.paint(Colour::Grey, hint).into()
    }

    fn highlight_char(&self, buffer: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor && buffer.len() <= MAX_LIVE_BYTES
    }
}
