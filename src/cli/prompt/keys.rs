//! What keys do, where that differs from rustyline: margins, indents, Enter and pastes.
//!
//! Enter must know whether more text came with it: in a paste, a blank line does not end a block, and no indent is
//! wanted. rustyline does not tell what it has read ahead. So Enter makes the terminal stop waiting for keys, and we
//! collect whatever rustyline still delivers, until it finds no more and returns. `editor` then decides what to do.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::termios::{OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};
use rustyline::{
    Cmd, ConditionalEventHandler, Event, EventContext, KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};

use super::input::{self, INDENT, indent_of};
use super::margin::{self, BREAK};
use crate::cli::console;

const MAX_ROWS: usize = 10_000;

/// Replace a part of the buffer, and put the cursor after the new text.
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// The source around the cursor when Enter was pressed, and what came in with that key.
pub struct Entered {
    pub before: String,
    pub after: String,
    /// It starts with the Enter itself.
    pub ahead: String,
    /// It was Alt-Enter or ended a search, so the input runs wherever the cursor is.
    pub is_forced: bool,
    /// Ctrl-D came after `ahead`.
    pub is_last: bool,
}

#[derive(Default)]
pub struct Keys {
    /// rustyline lets only a completer change the buffer freely, so an edit waits here for `Cmd::Complete`.
    pub edit: Option<Edit>,
    pub entered: Option<Entered>,
    /// The cursor stands after an indent that we made, and no key has been pressed since.
    pub has_fresh_indent: bool,
    /// Ctrl-R has the keyboard.
    is_searching: bool,
    /// The text so far of a bracketed paste.
    paste: Option<String>,
}

#[derive(Clone, Default)]
pub struct SharedKeys(Arc<Mutex<Keys>>);

impl SharedKeys {
    pub fn lock(&self) -> MutexGuard<'_, Keys> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ConditionalEventHandler for SharedKeys {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let (before, after) = context.line().split_at(context.pos());
        self.lock().press(*event.get(0)?, before, after)
    }
}

/// Make a read give up after this long. rustyline restores the terminal when it returns.
fn wait_for_keys(tenths_of_a_second: u8) {
    if let Ok(mut mode) = tcgetattr(io::stdin()) {
        mode.special_codes[SpecialCodeIndex::VMIN] = 0;
        mode.special_codes[SpecialCodeIndex::VTIME] = tenths_of_a_second;
        let _ = tcsetattr(io::stdin(), OptionalActions::Now, &mode);
    }
}

fn character(key: KeyEvent) -> Option<char> {
    match key {
        KeyEvent(KeyCode::Char(character), Modifiers::NONE) => Some(character),
        KeyEvent(KeyCode::Tab, Modifiers::NONE) => Some('\t'),
        KeyEvent(KeyCode::Enter, _) => Some('\r'),
        KeyEvent(KeyCode::Char('J'), Modifiers::CTRL) => Some('\n'),
        _ => None,
    }
}

/// rustyline counts rows in 16 bits, so a text that is far too long to review is not put in its buffer.
pub fn fits_editor(text: &str) -> bool {
    text.lines().count() + text.len() / console::columns() < MAX_ROWS
}

pub fn with_plain_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The named key that a control key stands for.
fn meaning(key: KeyEvent) -> KeyEvent {
    let KeyEvent(KeyCode::Char(letter), Modifiers::CTRL) = key else { return key };
    let code = match letter {
        'A' => KeyCode::Home,
        'B' => KeyCode::Left,
        'D' => KeyCode::Delete,
        'F' => KeyCode::Right,
        'H' => KeyCode::Backspace,
        'J' => KeyCode::Enter,
        _ => return key,
    };
    KeyEvent(code, Modifiers::NONE)
}

impl Entered {
    fn collect(&mut self, key: KeyEvent) -> Cmd {
        if self.ahead.len() == 1 {
            // A long paste comes in pieces.
            wait_for_keys(1);
        }
        match key {
            KeyEvent(KeyCode::Char('C'), Modifiers::CTRL) => self.ahead.truncate(1),
            KeyEvent(KeyCode::Char('D'), Modifiers::CTRL) => self.is_last = true,
            KeyEvent(KeyCode::Backspace, _) if !self.ahead.ends_with(['\r', '\n']) => drop(self.ahead.pop()),
            _ => self.ahead.extend(character(key)),
        }
        Cmd::Noop
    }
}

impl Keys {
    fn replace(&mut self, range: Range<usize>, text: impl Into<String>) -> Option<Cmd> {
        self.edit = Some(Edit { range, text: text.into() });
        Some(Cmd::Complete)
    }

    fn enter(&mut self, before: &str, after: &str, key: char, is_forced: bool) -> Option<Cmd> {
        let (before, after) = (margin::remove(before), margin::remove(after));
        self.entered = Some(Entered { before, after, ahead: key.into(), is_forced, is_last: false });
        wait_for_keys(0);
        Some(Cmd::Move(Movement::BeginningOfBuffer))
    }

    fn move_to(&mut self, position: usize) -> Option<Cmd> {
        self.replace(position..position, "")
    }

    /// `before` and `after` are the buffer around the cursor. `None` leaves the key to rustyline.
    fn press(&mut self, key: KeyEvent, before: &str, after: &str) -> Option<Cmd> {
        self.edit = None;
        if let Some(entered) = &mut self.entered {
            return Some(entered.collect(key));
        }
        if let Some(paste) = self.paste.as_mut().filter(|_| key.0 != KeyCode::BracketedPasteEnd) {
            paste.extend(character(key));
            return Some(Cmd::Noop);
        }
        let line = before.rsplit(BREAK).next().unwrap_or_default();
        let (cursor, start) = (before.len(), before.len() - line.len());
        let (is_in_indent, is_at_margin) = (line == indent_of(line), line.is_empty() && start > 0);
        let is_at_break = after.starts_with(BREAK);
        let has_fresh_indent = std::mem::take(&mut self.has_fresh_indent) && is_in_indent;
        let KeyEvent(code, modifiers) = meaning(key);
        let was_searching = self.is_searching;
        self.is_searching = match (code, modifiers) {
            (KeyCode::Char('R'), Modifiers::CTRL) => true,
            (KeyCode::Char(_) | KeyCode::Backspace, Modifiers::NONE) | (KeyCode::Char('S'), Modifiers::CTRL) => {
                was_searching
            }
            _ => false,
        };
        match (code, modifiers) {
            (KeyCode::Enter, _) => {
                self.enter(before, after, character(key)?, modifiers == Modifiers::ALT || was_searching)
            }
            (KeyCode::BracketedPasteStart, _) => {
                self.paste = Some(String::new());
                Some(Cmd::Noop)
            }
            (KeyCode::BracketedPasteEnd, _) => {
                let paste = with_plain_line_breaks(&self.paste.take()?);
                if !fits_editor(&paste) {
                    self.enter(&format!("{before}{paste}"), after, '\n', true)
                } else if before.trim().is_empty() {
                    self.replace(0..cursor, margin::add(&input::clean(&paste)))
                } else {
                    let has_own_indent = is_in_indent && !indent_of(&paste).is_empty();
                    self.replace(if has_own_indent { start } else { cursor }..cursor, margin::add(&paste))
                }
            }
            _ if was_searching => None,
            (KeyCode::Char(bracket @ (')' | ']' | '}')), Modifiers::NONE) if has_fresh_indent => {
                self.replace(start..cursor, format!("{}{bracket}", input::shallower(line)))
            }
            // Whoever starts a line with a space is typing their own indent.
            (KeyCode::Char(' '), Modifiers::NONE) if has_fresh_indent => self.replace(start..cursor, " "),
            (KeyCode::Char(':'), Modifiers::NONE) if start > 0 => {
                let source = margin::remove(before);
                let indent = input::indent_of_clause(&source)?;
                self.replace(start..cursor, format!("{indent}{}:", line.trim_start()))
            }
            // On a first line it may be the start of a paste, whose later lines will have real tabs.
            (KeyCode::Tab, Modifiers::NONE) if is_in_indent => self.replace(
                cursor..cursor,
                if start == 0 || line.contains('\t') { "\t" } else { &INDENT[line.len() % INDENT.len()..] },
            ),
            (KeyCode::Backspace, Modifiers::NONE) | (KeyCode::Char('W' | 'U'), Modifiers::CTRL) if is_at_margin => {
                self.replace(cursor - BREAK.len()..cursor, "")
            }
            (KeyCode::Backspace, Modifiers::NONE) | (KeyCode::Char('W'), Modifiers::CTRL)
                if is_in_indent && line.ends_with(' ') =>
            {
                self.replace(start + (line.len() - 1) / INDENT.len() * INDENT.len()..cursor, "")
            }
            (KeyCode::Char('U'), Modifiers::CTRL) if start > 0 => self.replace(start..cursor, ""),
            (KeyCode::Delete, Modifiers::NONE) | (KeyCode::Char('K'), Modifiers::CTRL) if is_at_break => {
                self.replace(cursor..cursor + BREAK.len(), "")
            }
            (KeyCode::Home, _) if start > 0 => self.move_to(start),
            (KeyCode::Left, Modifiers::NONE) if is_at_margin => self.move_to(cursor - BREAK.len()),
            (KeyCode::Right, Modifiers::NONE) if is_at_break => self.move_to(cursor + BREAK.len()),
            _ => None,
        }
    }
}
