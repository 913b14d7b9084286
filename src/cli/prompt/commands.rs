//! The commands that begin with a colon.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use puffadder::{Failure, Stage};

use super::session::{Session, report_time, report_timing};
use crate::cli::{console, profile};

type Outcome = Result<(), Failure>;

pub struct Command {
    pub name: &'static str,
    /// What it takes: `CODE`, `EXPR`, `FILE` or nothing.
    pub takes: &'static str,
    summary: &'static str,
    obey: fn(&mut Session, &str) -> Outcome,
}

const fn command(
    name: &'static str,
    takes: &'static str,
    summary: &'static str,
    obey: fn(&mut Session, &str) -> Outcome,
) -> Command {
    Command { name, takes, summary, obey }
}

#[rustfmt::skip]
pub static COMMANDS: &[Command] = &[
    command("tokens",  "CODE", "show the tokens",          |it, code| show(it.python.show(Stage::Tokens, code)?)),
    command("ast",     "CODE", "draw the syntax tree",     |it, code| show(it.python.show(Stage::Tree, code)?)),
    command("dis",     "CODE", "list the bytecode",        |it, code| show(it.python.show(Stage::Bytecode, code)?)),
    command("inspect", "EXPR", "draw the object",          |it, code| show(fitted(&it.python.inspect(code)?))),
    command("heap",    "",     "count the live objects",   |it, _| show(it.python.describe_heap())),
    command("time",    "CODE", "run it once, timed",       |it, code| it.run_source(code).map(report_time)),
    command("timeit",  "CODE", "repeat it, timed",         |it, code| it.python.time_repeatedly(code).map(report_timing)),
    command("profile", "CODE", "see where its time goes",  |it, code| it.profile(code)),
    command("flame",   "FILE", "draw that as an SVG",      flame),
    command("debug",   "",     "open the last exception",  debug),
    command("results", "",     "list _1, _2, ...",         |it, _| show(it.python.list_results()?)),
    command("load",    "FILE", "run a script here",        load),
    command("save",    "FILE", "write what succeeded",     save),
    command("reset",   "",     "forget every variable",    reset),
    command("help",    "",     "show this list",           help),
    command("quit",    "",     "leave, as Ctrl-D does",    |_, _| Err(Failure::Exit(0))),
];

const ADVICE: &str = "
CODE may be a function's name.
name? and help(thing) describe things.
Tab completes; Ctrl-R searches history.
";

fn show(text: impl Display) -> Outcome {
    console::print(text).map_err(|error| Failure::LostOutput(format!("puffadder: {error:#}\n")))
}

/// A drawn tree, with each label wrapped to the screen inside its branch.
fn fitted(tree: &str) -> String {
    let fit = |line: &str| {
        let label = line.trim_start_matches(['├', '└', '│', '─', ' ']);
        let branch = &line[..line.len() - label.len()];
        let trunk = branch.replace('├', "│").replace(['└', '─'], " ") + "  ";
        let layout = textwrap::Options::new(console::columns()).initial_indent(branch).subsequent_indent(&trunk);
        textwrap::fill(label, layout.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
    };
    tree.lines().map(fit).collect()
}

pub fn refusal(message: impl Display) -> Failure {
    Failure::Exception(format!("{message}\n"))
}

fn split(command: &str) -> (&str, &str) {
    command.split_once(char::is_whitespace).map_or((command, ""), |(name, rest)| (name, rest.trim_start_matches(' ')))
}

fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name == if name == "exit" { "quit" } else { name })
}

/// The Python in an input, which ends it: all of a statement, and the argument of a command that takes code.
pub fn source_in(input: &str) -> &str {
    match input.strip_prefix(':').map(split) {
        None => input,
        Some((name, code)) if find(name).is_some_and(|command| matches!(command.takes, "CODE" | "EXPR")) => code,
        Some(_) => "",
    }
}

/// Carry out a command, given without its colon.
pub fn obey(session: &mut Session, command: &str) -> Outcome {
    let (name, argument) = split(command);
    let command = find(name).ok_or_else(|| refusal(format_args!("There is no :{name}. :help lists the commands.")))?;
    if argument.is_empty() != command.takes.is_empty() {
        return Err(refusal(format!("Usage: :{name} {}", command.takes).trim_end()));
    }
    (command.obey)(session, argument)
}

fn help(_: &mut Session, _: &str) -> Outcome {
    let row = |it: &Command| format!("{:<15}{}\n", format!(":{} {}", it.name, it.takes), it.summary);
    show(COMMANDS.iter().map(row).collect::<String>())?;
    show(ADVICE)
}

/// A file's name as a shell would take it: it may be in quotes, and start with `~`.
fn path(argument: &str) -> PathBuf {
    let path = Path::new(argument.trim_matches(['"', '\'']));
    path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| path.into())
}

fn load(session: &mut Session, file: &str) -> Outcome {
    let script = std::fs::read(path(file)).map_err(|error| refusal(format_args!("Cannot read {file}: {error}")))?;
    let text = String::from_utf8_lossy(&script).into_owned();
    session.python.run_script(script, &path(file))?;
    session.remember(text.trim_start_matches('\u{feff}').trim_end());
    Ok(())
}

fn save(session: &mut Session, file: &str) -> Outcome {
    if path(file).is_file() {
        console::complain(format_args!("Overwrite {file}? [y/N] "));
        let answer = session.python.read_line()?.unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Err(refusal("Not saved."));
        }
    }
    std::fs::write(path(file), &session.script)
        .map_err(|error| refusal(format_args!("Cannot write {file}: {error}")))?;
    show(format_args!("Saved to {file}.\n"))
}

fn debug(session: &mut Session, _: &str) -> Outcome {
    session.python.debug_last_exception()?.then_some(()).ok_or_else(|| refusal("There is no exception to debug."))
}

fn flame(session: &mut Session, file: &str) -> Outcome {
    let (source, profile) = session.profiled.as_ref().ok_or_else(|| refusal("Nothing to draw: use :profile first."))?;
    profile::write_flame_graph(profile, source.lines().next().unwrap_or_default(), &path(file))
        .map_err(|error| refusal(format_args!("Not drawn: {error:#}")))
}

fn reset(session: &mut Session, _: &str) -> Outcome {
    session.script.clear();
    session.python.reset()?;
    session.start_up()
}
