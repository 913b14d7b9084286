//! The prompt on a terminal, with rustyline to edit the input.
//!
//! Every Enter ends the editing (see `keys`). We then wipe the buffer from the screen, print and run the statements
//! that are ready, each above its output, and open the editor again on whatever is left.

use std::cell::RefCell;
use std::io;

use anyhow::{Context, Result};
use puffadder::{Failure, needs_more_lines};
use rustyline::config::BellStyle;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Editor, Event, EventHandler};

use super::helper::Helper;
use super::keys::{Entered, SharedKeys, fits_editor, with_plain_line_breaks};
use super::session::Session;
use super::{commands, highlight, history, input, margin};
use crate::cli::console::{self, Palette};

const MAX_HISTORY: usize = 10_000;
/// rustyline leaves the cursor on the second row of the buffer.
const WIPE_BUFFER: &str = "\x1b[A\r\x1b[J";

/// The source before and after the cursor.
#[derive(Default)]
struct Draft {
    before: String,
    after: String,
    is_indented_by_us: bool,
}

impl Draft {
    fn new(mut before: String, after: String) -> Draft {
        let indent = before.strip_suffix('\n').map(input::next_indent).unwrap_or_default();
        before += &indent;
        Draft { before, after, is_indented_by_us: !indent.is_empty() }
    }
}

/// The statements that an Enter makes ready, and what is left to edit.
fn settle(Entered { before, after, ahead, is_forced, is_last }: Entered) -> (Vec<String>, Draft) {
    let ahead = with_plain_line_breaks(&ahead);
    let is_inside_block = !after.trim().is_empty() && (before.contains('\n') || after.contains('\n'));
    if is_forced || is_last {
        (input::statements(&input::clean(&format!("{before}{after}{ahead}"))), Draft::default())
    } else if is_inside_block && fits_editor(&ahead) {
        (Vec::new(), Draft::new(format!("{before}{ahead}"), after.trim_start_matches(' ').to_owned()))
    } else {
        let (mut ready, mut open) = input::settle(&format!("{before}{}{ahead}", after.trim_end()));
        if !fits_editor(&open) {
            ready.push(std::mem::take(&mut open));
        }
        (ready, Draft::new(open, String::new()))
    }
}

/// Moves to the start of an empty row, so that output with no last line break is not overwritten. A row's worth of
/// spaces wraps to the next row only if the cursor was not at the left edge.
fn fresh_row() -> String {
    format!("{:1$}\r\x1b[K", "", console::columns())
}

pub fn converse(session: &mut Session) -> Result<Result<(), Failure>> {
    let (session, keys, palette) = (RefCell::new(session), SharedKeys::default(), Palette::of(io::stdout()));
    let config = Config::builder()
        .max_history_size(MAX_HISTORY)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .bell_style(BellStyle::None)
        .build();
    let mut editor = Editor::with_history(config.clone(), MemHistory::with_config(&config))?;
    editor.set_helper(Some(Helper { session: &session, keys: keys.clone(), palette }));
    editor.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys.clone())));
    for entry in history::load() {
        editor.add_history_entry(margin::add(&entry))?;
    }
    let echo = |prompt: &str, statement: &str| {
        // Only a block is shown with the blank line that ended it.
        let source = statement.trim_end();
        let has_ending =
            statement[source.len()..].matches('\n').count() > 1 && needs_more_lines(commands::source_in(source));
        let shown = highlight::with_margins(&format!("{source}{}", if has_ending { "\n" } else { "" }), palette);
        let _ = console::print(format_args!("{}{prompt}{shown}\n", fresh_row()));
    };
    let mut draft = Draft::default();
    let mut prompt = String::new();
    let mut is_new_input = true;
    loop {
        console::print(fresh_row())?;
        if std::mem::replace(&mut is_new_input, true) {
            // The editor has only the last line of a prompt, which is all that is wiped.
            let mut whole = session.borrow_mut().prompt(true);
            prompt = whole.split_off(whole.rfind('\n').map_or(0, |end| end + 1));
            console::print(whole)?;
        }
        let prompt = (&prompt[..], highlight::prompt(&prompt, palette));
        keys.lock().has_fresh_indent = draft.is_indented_by_us;
        let ending = editor.readline_with_initial(&prompt, (&margin::add(&draft.before), &margin::add(&draft.after)));
        draft = Draft::default();
        let Some(entered) = std::mem::take(&mut *keys.lock()).entered else {
            match ending {
                Ok(_) | Err(ReadlineError::Interrupted) => console::print("\x1b[JKeyboardInterrupt\n")?,
                Err(ReadlineError::Eof) => return Ok(Ok(())),
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    console::print("That input was not UTF-8.\n")?
                }
                Err(error) => return Err(error).context("cannot read from the terminal"),
            }
            continue;
        };
        console::print(WIPE_BUFFER)?;
        let is_last = entered.is_last;
        let (ready, rest) = settle(entered);
        is_new_input = !ready.is_empty();
        let entry = ready.concat();
        if fits_editor(&entry) && editor.add_history_entry(margin::add(entry.trim()))? {
            history::append(entry.trim());
        }
        match session.borrow_mut().run_all(&ready, |statement| echo(&prompt.1, statement)) {
            Ok(true) if is_last => return Ok(Ok(())),
            Ok(true) => draft = rest,
            Ok(false) => {}
            Err(end) => return Ok(Err(end)),
        }
    }
}
