//! The interactive prompt.
//!
//! ```text
//! editor (a terminal) --\
//! plain  (a pipe)      ---> input: text -> statements --> session: run one, or obey a command
//! replay (a transcript) /
//! ```

mod commands;
mod editor;
mod helper;
mod highlight;
mod history;
mod input;
mod keys;
mod margin;
mod plain;
mod session;

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result};
use puffadder::{Failure, Interpreter};

use self::session::Session;
use super::options::{Options, VERSION};
use super::{console, program};

/// Talk with the user until they leave. That is an exit with some status, unless the output is lost.
/// It `is_first` unless a program has run.
pub fn run(python: &mut Interpreter, options: &Options, is_first: bool) -> Result<Result<(), Failure>> {
    let is_on_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_first && is_on_screen && !options.settings.flags.is_quiet {
        console::print(format_args!("{VERSION}\n:help lists the commands; Ctrl-D leaves.\n"))?;
    }
    let mut session = Session::new(python, is_on_screen)?;
    session.startup = options.settings.flags.variable("PYTHONSTARTUP").filter(|_| is_first).map(Into::into);
    match session.start_up() {
        Err(end @ (Failure::Exit(_) | Failure::LostOutput(_))) => return Ok(Err(end)),
        started => started.unwrap_or_else(|failure| program::report(&failure)),
    }
    if is_on_screen && !console::is_dumb() { editor::converse(&mut session) } else { Ok(plain::converse(&mut session)) }
}

/// Type in the inputs of a transcript, and print the transcript that results.
pub fn replay(python: &mut Interpreter, path: &Path) -> Result<Result<(), Failure>> {
    let transcript = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let transcript = transcript.trim_start_matches('\u{feff}');
    let heading = transcript.lines().take_while(|line| !line.starts_with(margin::FIRST.trim_end()));
    console::print(heading.map(|line| format!("{line}\n")).collect::<String>())?;
    let mut session = Session::new(python, false)?;
    for typed in margin::inputs(transcript.lines()) {
        let shown = format!("{}{}", margin::FIRST, margin::add(&typed));
        console::print(shown.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>())?;
        if let Err(exit) = session.run_all(&input::statements(&typed), |_| ()) {
            return Ok(Err(exit));
        }
    }
    Ok(Ok(()))
}
