//! Runs the main program, and ends the process as CPython would.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use etcetera::BaseStrategy;
use puffadder::{Failure, Flags, Interpreter, Settings, Stage};

use super::console::{self, Palette};
use super::options::{Action, Options, Program};
use super::{profile, prompt, signals};

/// CPython's status when output could not be written at the end.
const LOST_OUTPUT: i32 = 120;

/// How the process is to end.
enum Ending {
    Status(i32),
    Interrupted,
}

/// A script's bytes, and the name that tracebacks give it.
fn read(program: &Program) -> Result<(Vec<u8>, PathBuf)> {
    match program {
        Program::Code(code) => Ok((code.clone().into_bytes(), "<string>".into())),
        Program::Module(_) => bail!("--dump needs a file or -c"),
        Program::Stdin => {
            let mut script = Vec::new();
            io::stdin().read_to_end(&mut script).context("can't read standard input")?;
            Ok((script, "<stdin>".into()))
        }
        Program::File(path) => {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            let script = std::fs::read(&path).map_err(|error| anyhow!("can't open file '{}': {error}", path.display()));
            Ok((script?, path))
        }
    }
}

/// Where bytecode is kept: in the folder that is asked for, or else in the user's cache folder.
fn cache_folder(flags: &Flags) -> Option<PathBuf> {
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir());
    std::path::absolute(flags.cache_prefix().map(PathBuf::from).or_else(usual)?.join("puffadder")).ok()
}

/// The settings, with `sys.path`: where the program is, and then `PYTHONPATH`.
pub fn settings(options: &Options) -> Settings {
    let first = match &options.program {
        Program::File(folder) if folder.is_dir() => std::path::absolute(folder).ok(),
        Program::File(path) => path.canonicalize().ok().and_then(|path| path.parent().map(Path::to_path_buf)),
        Program::Module(_) => std::env::current_dir().ok(),
        Program::Code(_) | Program::Stdin => None,
    };
    let flags = &options.settings.flags;
    let is_folder = matches!(&options.program, Program::File(folder) if folder.is_dir());
    let first = Some(first.unwrap_or_default()).filter(|_| !flags.has_safe_path || is_folder);
    let more = flags.variable("PYTHONPATH");
    let more = more.iter().flat_map(std::env::split_paths).map(|path| std::path::absolute(&path).unwrap_or(path));
    Settings {
        search_path: first.into_iter().chain(more).collect(),
        cache_folder: cache_folder(flags),
        flags: Flags { uses_virtual_environment: true, ..flags.clone() },
        colours_tracebacks: Palette::of(io::stderr()).has_colour,
        ..options.settings.clone()
    }
}

fn run_main(python: &mut Interpreter, program: &Program) -> Result<Result<(), Failure>> {
    Ok(match program {
        Program::Code(code) => python.run(&textwrap::dedent(code)),
        Program::Module(name) => python.run_module(name),
        Program::File(folder) if folder.is_dir() && !folder.join("__main__.py").exists() => {
            Err(Failure::Exception(format!("puffadder: '{}' is a folder with no __main__.py\n", folder.display())))
        }
        Program::File(folder) if folder.is_dir() => run_main(python, &Program::File(folder.join("__main__.py")))?,
        Program::File(_) | Program::Stdin => {
            let (script, path) = signals::fatal_during(|| read(program))?;
            python.run_script(script, &path)
        }
    })
}

/// Returns only if the program cannot be started.
pub fn run(options: &Options) -> Result<()> {
    let mut python = Interpreter::new(settings(options))?;
    signals::catch_interrupts();
    let is_only_prompt = matches!(options.program, Program::Stdin)
        && (options.settings.flags.is_interactive || io::stdin().is_terminal());
    let ending = match (&options.action, &options.program) {
        (Action::Replay, Program::File(transcript)) => {
            prompt::replay(&mut python, transcript).map(|outcome| wind_up(&mut python, outcome))?
        }
        (Action::Replay, _) => bail!("--replay needs a file"),
        _ if is_only_prompt && options.profiles => bail!("--profile needs a program to run; the prompt has :profile"),
        (_, program) if is_only_prompt || options.settings.flags.is_interactive => {
            if !is_only_prompt {
                let run = |python: &mut _| run_main(python, program).map(|it| it.unwrap_or_else(|end| report(&end)));
                profiled(&mut python, options, run)?;
            }
            prompt::run(&mut python, options, is_only_prompt).map(|outcome| wind_up(&mut python, outcome))?
        }
        (_, program) => {
            let run = |python: &mut _| run_main(python, program).map(|outcome| wind_up(python, outcome));
            match profiled(&mut python, options, run)? {
                (Ending::Status(0), false) => Ending::Status(1),
                (ending, _) => ending,
            }
        }
    };
    // The heap is left for the system to take back.
    match ending {
        Ending::Status(status) => std::process::exit(status),
        Ending::Interrupted => signals::die_of_interrupt(),
    }
}

/// Do `work`, under the profiler if that is asked for. Also say whether every file that is asked for has been written.
fn profiled<T>(
    python: &mut Interpreter,
    options: &Options,
    work: impl FnOnce(&mut Interpreter) -> Result<T>,
) -> Result<(T, bool)> {
    let (outcome, profile) = if options.profiles { profile::take(python, work)? } else { (work(python), None) };
    let outcome = outcome?;
    let Some(profile) = profile else { return Ok((outcome, true)) };
    profile::report(&profile);
    let title = match &options.program {
        Program::File(path) => &path.to_string_lossy(),
        Program::Code(text) | Program::Module(text) => text.trim().lines().next().unwrap_or_default(),
        Program::Stdin => "<stdin>",
    };
    let drawn = options.flame_graph.iter().try_for_each(|file| profile::write_flame_graph(&profile, title, file));
    Ok((outcome, drawn.inspect_err(|error| console::complain(format_args!("puffadder: {error:#}\n"))).is_ok()))
}

/// Print a failure's traceback, if it has one.
pub fn report(failure: &Failure) {
    if let Failure::Exception(text) | Failure::Interrupted(text) | Failure::LostOutput(text) = failure {
        console::complain(text);
    }
}

/// Report the outcome, finalize and flush.
fn wind_up(python: &mut Interpreter, outcome: Result<(), Failure>) -> Ending {
    outcome.as_ref().inspect_err(|failure| report(failure)).ok();
    let finished = python.finish();
    if finished != outcome {
        finished.as_ref().inspect_err(|failure| report(failure)).ok();
    }
    Ending::Status(match (outcome, finished) {
        (Err(Failure::Interrupted(_)), _) => return Ending::Interrupted,
        (Err(Failure::LostOutput(_)), _) | (_, Err(Failure::LostOutput(_))) => LOST_OUTPUT,
        (Err(Failure::Exit(status)), _) => status,
        (Ok(()), Ok(())) => 0,
        _ => 1,
    })
}

pub fn dump(stage: Stage, options: &Options) -> Result<i32> {
    let (script, path) = read(&options.program)?;
    match Interpreter::new(settings(options))?.dump(stage, script, &path.to_string_lossy()) {
        Ok(text) => console::print(text).map(|()| 0),
        Err(failure) => {
            report(&failure);
            Ok(1)
        }
    }
}
