//! The prompt without line editing, for a pipe or a dumb terminal.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use nix::poll::{PollFd, PollFlags, poll};
use puffadder::Failure;

use super::input;
use super::session::Session;
use crate::cli::console;

/// A line that comes this soon after another was pasted with it.
const PASTE_GAP_MILLISECONDS: u8 = 20;

fn is_pasting() -> bool {
    let stdin = io::stdin();
    stdin.is_terminal() && poll(&mut [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)], PASTE_GAP_MILLISECONDS) == Ok(1)
}

/// Add a line to `text`, and any that were pasted with it. `false` is the end of the input.
fn read(session: &mut Session, text: &mut String) -> Result<bool, Failure> {
    while let Some(line) = session.python.read_line()? {
        text.extend([&line, "\n"]);
        if !is_pasting() {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn converse(session: &mut Session) -> Result<(), Failure> {
    let mut text = String::new();
    loop {
        console::complain(session.prompt(text.is_empty()));
        match read(session, &mut text) {
            Ok(true) => {
                let (ready, open) = input::settle(&text);
                text = open;
                session.run_all(&ready, |_| ())?;
            }
            Ok(false) => {
                console::complain("\n");
                return session.run_all(&input::statements(&input::clean(&text)), |_| ()).map(drop);
            }
            Err(Failure::Interrupted(_)) => {
                console::complain("\nKeyboardInterrupt\n");
                text.clear();
            }
            Err(Failure::Exception(refusal)) if refusal.starts_with("UnicodeDecodeError") => {
                console::complain(refusal);
                text.clear();
            }
            Err(failure) => return Err(failure),
        }
    }
}
