//! The command line, parsed.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use lexopt::prelude::*;
use puffadder::{Compilation, Settings, Stage};

pub const VERSION: &str = concat!("puffadder ", env!("CARGO_PKG_VERSION"), " (Python 3.14)");

#[derive(Default)]
pub enum Action {
    #[default]
    Run,
    Dump(Stage),
    Check {
        blesses: bool,
    },
    Replay,
    Help,
    Version,
    License,
}

/// Where the main program comes from.
#[derive(Default)]
pub enum Program {
    /// None was named, so it is standard input: the prompt on a terminal, and otherwise a script.
    #[default]
    Stdin,
    File(PathBuf),
    Code(String),
    Module(String),
}

#[derive(Default)]
pub struct Options {
    pub action: Action,
    pub program: Program,
    pub settings: Settings,
    pub opens_prompt: bool,
    pub is_quiet: bool,
    /// The `-X` options as they were given, for the cases of a check to inherit.
    pub tunings: Vec<String>,
    /// The files and folders to check.
    pub paths: Vec<PathBuf>,
    pub time_limit: Option<Duration>,
}

impl Options {
    pub fn parse() -> Result<Options> {
        let mut options = Options::default();
        options.read(lexopt::Parser::from_env()).map_err(|error| anyhow!("{error}\nTry `puffadder --help`."))?;
        options.settings.is_unbuffered |= variable("PYTHONUNBUFFERED").is_some();
        options.settings.hash_seed = hash_seed()?;
        Ok(options)
    }

    /// Refuse all but the options that leave a case to be run.
    pub fn check_for_case(words: &[&str]) -> Result<()> {
        let mut options = Options::default();
        options.read(lexopt::Parser::from_args(words))?;
        if !matches!(options.action, Action::Run) || !options.settings.arguments.is_empty() {
            bail!("a case may say how it is run, but not what is run");
        }
        Ok(())
    }

    fn read(&mut self, mut parser: lexopt::Parser) -> Result<()> {
        let (program, name) = loop {
            let Some(argument) = parser.next()? else { return Ok(()) };
            match argument {
                Short('c') => break (Program::Code(parser.value()?.string()?), "-c".into()),
                Short('m') => break (Program::Module(parser.value()?.string()?), "-m".into()),
                Value(path) if matches!(self.action, Action::Check { .. }) => self.paths.push(path.into()),
                Value(dash) if dash == "-" => break (Program::Stdin, dash),
                Value(path) => break (Program::File(path.clone().into()), path),
                Short('i') => self.opens_prompt = true,
                Short('q') => self.is_quiet = true,
                Short('u') => self.settings.is_unbuffered = true,
                // CPython's flag for writing no bytecode files, which we never do.
                Short('B') => {}
                Short('X') => self.tune(parser.value()?.string()?)?,
                Short('h') | Long("help") => self.action = Action::Help,
                Short('V') | Long("version") => self.action = Action::Version,
                Long("license") => self.action = Action::License,
                Long("dump") => self.action = Action::Dump(stage(&parser.value()?.string()?)?),
                Long("check") if matches!(self.action, Action::Check { .. }) => {}
                Long(name @ ("check" | "bless")) => self.action = Action::Check { blesses: name == "bless" },
                Long("replay") => (self.action, self.settings.is_unbuffered) = (Action::Replay, true),
                Long("timeout") => self.time_limit = Some(seconds(&parser.value()?.string()?)?),
                _ => bail!(argument.unexpected()),
            }
        };
        self.program = program;
        self.settings.arguments = std::iter::once(name).chain(parser.raw_args()?).collect();
        Ok(())
    }

    fn tune(&mut self, tuning: String) -> Result<()> {
        let settings = &mut self.settings;
        match tuning.split_once('=').unwrap_or_default() {
            ("int_pool", "default") => settings.int_pool = None,
            ("int_pool", bounds) => {
                let pool = bounds.split_once("..").and_then(|(low, high)| Some(low.parse().ok()?..=high.parse().ok()?));
                let pool = pool.filter(|pool| pool.contains(&0));
                settings.int_pool = Some(pool.context("-X int_pool needs two bounds around zero, such as -5..256")?);
            }
            ("gc", "stress" | "default") => settings.stresses_collector = tuning == "gc=stress",
            ("jit", "off") => settings.compilation = Compilation::Never,
            ("jit", "hot") => settings.compilation = Compilation::WhenHot,
            ("jit", "exits") => settings.compilation = Compilation::Exiting,
            ("jit", "always") => settings.compilation = Compilation::Always,
            _ => bail!("unknown option -X {tuning}"),
        }
        self.tunings.push(tuning);
        Ok(())
    }
}

fn stage(name: &str) -> Result<Stage> {
    Ok(match name {
        "tokens" => Stage::Tokens,
        "ast" => Stage::Tree,
        "bytecode" => Stage::Bytecode,
        _ => bail!("--dump shows tokens, ast or bytecode, not '{name}'"),
    })
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).with_context(|| format!("--timeout needs a number of seconds, not '{text}'"))
}

fn hash_seed() -> Result<Option<u32>> {
    let Some(text) = variable("PYTHONHASHSEED").filter(|text| text != "random") else { return Ok(None) };
    let seed = text.to_str().and_then(|text| text.parse().ok());
    seed.map(Some).context("PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]")
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
