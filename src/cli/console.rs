//! The command's own output. Unlike `println!`, none of it panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

use anyhow::Context;

use super::options::variable;

/// Write to standard output. A reader that has had enough, such as `head`, is no error.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Write to standard error. If that fails there is nowhere left to say so.
pub fn complain(text: impl Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// The width of the terminal, or 80 without one.
pub fn columns() -> usize {
    columns_of(io::stdout())
}

pub fn columns_of(stream: impl AsFd) -> usize {
    let size = rustix::termios::tcgetwinsize(stream).ok();
    size.map(|size| size.ws_col.into()).filter(|&columns| columns > 0).unwrap_or(80)
}

/// Whether the terminal is one of those that rustyline knows to have no escape sequences.
pub fn is_dumb() -> bool {
    variable("TERM").is_some_and(|term| ["dumb", "cons25", "emacs"].iter().any(|dumb| term.eq_ignore_ascii_case(dumb)))
}

/// Whether what is written to a stream may be coloured.
#[derive(Clone, Copy)]
pub struct Palette {
    pub has_colour: bool,
}

#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 94,
    Magenta = 35,
    Cyan = 36,
    Grey = 90,
}

impl Palette {
    pub fn of(stream: impl IsTerminal) -> Palette {
        let is_wanted = variable("NO_COLOR").is_none() && !is_dumb();
        Palette { has_colour: is_wanted && stream.is_terminal() }
    }

    pub fn paint(self, colour: Colour, text: &str) -> String {
        if self.has_colour && !text.is_empty() {
            format!("\x1b[{}m{text}\x1b[0m", colour as u8)
        } else {
            text.to_owned()
        }
    }
}
