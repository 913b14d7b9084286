//! Runs the statements of a conversation, and remembers those that succeeded.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use puffadder::{Failure, Interpreter, Profile, Timing};

use super::{commands, margin};
use crate::cli::console::{self, Colour, Palette};
use crate::cli::{profile, program};

const LONG_TIME: Duration = Duration::from_secs(1);

pub struct Session<'a> {
    pub python: &'a mut Interpreter,
    /// The inputs that succeeded.
    pub script: String,
    /// The latest input that has been profiled.
    pub profiled: Option<(String, Profile)>,
    /// The script that is run at the start, and after `:reset`.
    pub startup: Option<PathBuf>,
    inputs: usize,
    is_on_screen: bool,
}

/// A time, to three figures.
fn in_units(seconds: f64) -> String {
    let (amount, unit) = match seconds {
        1.0.. => (seconds, "s"),
        1e-3.. => (seconds * 1e3, "ms"),
        1e-6.. => (seconds * 1e6, "µs"),
        _ => (seconds * 1e9, "ns"),
    };
    let places = usize::from(amount < 100.0) + usize::from(amount < 10.0);
    format!("{amount:.places$} {unit}")
}

fn remark(text: &str) {
    console::complain(Palette::of(std::io::stderr()).paint(Colour::Grey, text) + "\n");
}

pub fn report_time(time: Duration) {
    remark(&format!("took {}", in_units(time.as_secs_f64())));
}

pub fn report_timing(Timing { seconds, rounds, runs }: Timing) {
    console::complain(format_args!("{} per run\n", in_units(seconds)));
    remark(&format!("(best of {rounds} × {runs} runs)"));
}

/// The name in `name?`.
fn asked_about(statement: &str) -> Option<&str> {
    let is_name = |part: &str| {
        part.starts_with(|it: char| !it.is_ascii_digit()) && part.chars().all(unicode_ident::is_xid_continue)
    };
    statement.strip_suffix('?').filter(|name| name.split('.').all(is_name))
}

impl Session<'_> {
    pub fn new(python: &mut Interpreter, is_on_screen: bool) -> Result<Session<'_>, Failure> {
        python.prepare_prompt(is_on_screen)?;
        Ok(Session { python, script: String::new(), profiled: None, startup: None, inputs: 0, is_on_screen })
    }

    pub fn start_up(&mut self) -> Result<(), Failure> {
        let Some(file) = &self.startup else { return Ok(()) };
        let unreadable =
            |error| commands::refusal(format_args!("Cannot read PYTHONSTARTUP, {}: {error}", file.display()));
        self.python.run_startup(std::fs::read(file).map_err(unreadable)?, file)
    }

    /// What stands before a line of input.
    pub fn prompt(&mut self, is_first_line: bool) -> String {
        let usual = if is_first_line { margin::FIRST } else { margin::LATER };
        // GNU readline has these two marks put around escape sequences.
        self.python.prompt_text(is_first_line).map_or(usual.to_owned(), |text| text.replace(['\x01', '\x02'], ""))
    }

    pub fn remember(&mut self, source: &str) {
        // A blank line after a block lets the script be pasted into any prompt.
        self.script.extend([source, if source.contains('\n') { "\n\n" } else { "\n" }]);
    }

    fn name_input(&mut self) -> String {
        self.inputs += 1;
        format!("<input-{}>", self.inputs)
    }

    /// Run Python source, and report where its time has gone, after any traceback.
    pub fn profile(&mut self, source: &str) -> Result<(), Failure> {
        let name = self.name_input();
        let (mut outcome, profile) = profile::take(self.python, |python| python.run_interactive(source, &name))?;
        if let Err(Failure::Exception(traceback) | Failure::Interrupted(traceback)) = &mut outcome {
            console::complain(std::mem::take(traceback));
        }
        self.profiled = profile.inspect(profile::report).map(|profile| (source.to_owned(), profile));
        outcome.map(|()| self.remember(source))
    }

    /// Run Python source, and give the time that it took.
    pub fn run_source(&mut self, source: &str) -> Result<Duration, Failure> {
        let (name, start) = (self.name_input(), Instant::now());
        self.python.run_interactive(source, &name)?;
        let time = start.elapsed();
        self.remember(source);
        Ok(time)
    }

    fn run(&mut self, statement: &str) -> Result<(), Failure> {
        if self.is_on_screen {
            self.python.set_columns(console::columns());
        }
        match statement.trim() {
            "" => Ok(()),
            word @ ("exit" | "quit" | "help") if !self.python.has_variable(word) => commands::obey(self, word),
            command if command.starts_with(':') => commands::obey(self, &command[1..]),
            question if let Some(name) = asked_about(question) => self.python.explain(name),
            _ => self.run_source(statement.trim_end()).map(|time| {
                if self.is_on_screen && time > LONG_TIME {
                    report_time(time);
                }
            }),
        }
    }

    /// Run statements, handing each to `announce` first. An exception is reported and the rest go on, but Ctrl-C drops
    /// them, and gives `false`. An error is the end of the conversation.
    pub fn run_all(&mut self, statements: &[String], mut announce: impl FnMut(&str)) -> Result<bool, Failure> {
        for statement in statements {
            announce(statement);
            match self.run(statement).inspect_err(|failure| {
                if !matches!(failure, Failure::LostOutput(_)) {
                    program::report(failure);
                }
            }) {
                Ok(()) | Err(Failure::Exception(_)) => {}
                Err(Failure::Interrupted(_)) => return Ok(false),
                Err(end) => return Err(end),
            }
        }
        Ok(true)
    }
}
