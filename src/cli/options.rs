//! The command line, parsed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use lexopt::prelude::*;
use puffadder::{Compilation, Settings, Stage};

use super::profile;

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
    /// An `-X` option that means nothing to us. As in CPython, the script finds it in `sys._xoptions`.
    foreign_tuning: Option<String>,
    /// The files and folders to check.
    pub paths: Vec<PathBuf>,
    pub time_limit: Option<Duration>,
    pub profiles: bool,
    pub flame_graph: Option<PathBuf>,
}

impl Options {
    pub fn parse() -> Result<Options> {
        let mut options = Options::default();
        options.read(lexopt::Parser::from_env()).map_err(|error| anyhow!("{error}\nTry `puffadder --help`."))?;
        if options.profiles && matches!(options.action, Action::Dump(_) | Action::Check { .. } | Action::Replay) {
            bail!("--profile needs a program to run");
        }
        options.read_environment()?;
        Ok(options)
    }

    /// Add what the variables ask for. An option prevails over its variable.
    fn read_environment(&mut self) -> Result<()> {
        let Settings { flags, is_unbuffered, hash_seed, .. } = &mut self.settings;
        let given = flags.clone();
        let text = |name| given.variable(name).map(|value| value.to_string_lossy().into_owned());
        let level = |name| text(name).map_or(0, |text| text.parse().unwrap_or(1));
        let has_x = |name| given.x_options.iter().any(|option| option.split('=').next() == Some(name));
        *is_unbuffered |= level("PYTHONUNBUFFERED") > 0;
        *hash_seed = text("PYTHONHASHSEED")
            .filter(|text| text != "random")
            .map(|text| text.parse())
            .transpose()
            .ok()
            .context("PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]")?;
        flags.optimisation = flags.optimisation.max(level("PYTHONOPTIMIZE"));
        flags.writes_no_bytecode |= level("PYTHONDONTWRITEBYTECODE") > 0;
        flags.skips_user_site |= level("PYTHONNOUSERSITE") > 0;
        flags.has_safe_path |= text("PYTHONSAFEPATH").is_some();
        flags.is_dev_mode |= text("PYTHONDEVMODE").is_some();
        flags.is_utf8_mode |= !has_x("utf8") && level("PYTHONUTF8") > 0;
        if let Some(limit) = text("PYTHONINTMAXSTRDIGITS").filter(|_| !has_x("int_max_str_digits")) {
            flags.max_str_digits = digit_limit(&limit)?;
        }
        let listed = text("PYTHONWARNINGS").unwrap_or_default();
        let for_bytes = ["", "default::BytesWarning", "error::BytesWarning"][usize::from(flags.bytes_warning.min(2))];
        let filters = [if flags.is_dev_mode { "default" } else { "" }].into_iter().chain(listed.split(','));
        flags.warning_options.clear();
        for filter in filters.chain(given.warning_options.iter().map(String::as_str)).chain([for_bytes]) {
            if !filter.is_empty() && !flags.warning_options.iter().any(|earlier| earlier == filter) {
                flags.warning_options.push(filter.to_owned());
            }
        }
        Ok(())
    }

    /// Refuse all but the options that leave a case to be run.
    pub fn check_for_case(words: &[&str]) -> Result<()> {
        let mut options = Options::default();
        options.read(lexopt::Parser::from_args(words))?;
        if !matches!(options.action, Action::Run) || !options.settings.arguments.is_empty() {
            bail!("a case may say how it is run, but not what is run");
        }
        options.foreign_tuning.map_or(Ok(()), |tuning| bail!("unknown option -X {tuning}"))
    }

    fn read(&mut self, mut parser: lexopt::Parser) -> Result<()> {
        let (program, name) = loop {
            let Some(argument) = parser.next()? else { return Ok(()) };
            let flags = &mut self.settings.flags;
            match argument {
                Short('c') => break (Program::Code(parser.value()?.string()?), "-c".into()),
                Short('m') => break (Program::Module(parser.value()?.string()?), "-m".into()),
                Value(path) if matches!(self.action, Action::Check { .. }) => self.paths.push(path.into()),
                Value(path) if self.profiles && profile::is_image(path.as_ref()) => self.draw_in(path.as_ref())?,
                Value(dash) if dash == "-" => break (Program::Stdin, dash),
                Value(path) => break (Program::File(path.clone().into()), path),
                Short('i') => flags.is_interactive = true,
                Short('q') => flags.is_quiet = true,
                Short('u') => self.settings.is_unbuffered = true,
                Short('b') => flags.bytes_warning = flags.bytes_warning.saturating_add(1),
                Short('v') => flags.verbosity = flags.verbosity.saturating_add(1),
                Short('O') => flags.optimisation = flags.optimisation.saturating_add(1),
                Short('B') => flags.writes_no_bytecode = true,
                Short('E') => flags.ignores_environment = true,
                Short('P') => flags.has_safe_path = true,
                Short('s') => flags.skips_user_site = true,
                Short('S') => flags.skips_site = true,
                Short('I') => {
                    flags.is_isolated = true;
                    (flags.ignores_environment, flags.has_safe_path, flags.skips_user_site) = (true, true, true);
                }
                Short('W') => flags.warning_options.push(parser.value()?.string()?),
                Short('X') => self.tune(parser.value()?.string()?)?,
                Short('h') | Long("help") => self.action = Action::Help,
                Short('V') | Long("version") => self.action = Action::Version,
                Long("license") => self.action = Action::License,
                Long("dump") => self.action = Action::Dump(stage(&parser.value()?.string()?)?),
                Long("check") if matches!(self.action, Action::Check { .. }) => {}
                Long(name @ ("check" | "bless")) => self.action = Action::Check { blesses: name == "bless" },
                Long("replay") => (self.action, self.settings.is_unbuffered) = (Action::Replay, true),
                Long("profile") => {
                    self.profiles = true;
                    parser.optional_value().map(|path| self.draw_in(path.as_ref())).transpose()?;
                }
                Long("timeout") => self.time_limit = Some(seconds(&parser.value()?.string()?)?),
                _ => bail!(argument.unexpected()),
            }
        };
        self.program = program;
        self.settings.arguments = std::iter::once(name).chain(parser.raw_args()?).collect();
        Ok(())
    }

    fn draw_in(&mut self, file: &Path) -> Result<()> {
        profile::check_name(file)?;
        // The program may change the current folder.
        self.flame_graph = Some(std::path::absolute(file)?);
        Ok(())
    }

    fn tune(&mut self, tuning: String) -> Result<()> {
        let settings = &mut self.settings;
        match tuning.split_once('=').unwrap_or((&tuning, "")) {
            ("int_pool", "default") => settings.int_pool = None,
            ("int_pool", bounds) => {
                let pool = bounds.split_once("..").and_then(|(low, high)| Some(low.parse().ok()?..=high.parse().ok()?));
                let pool = pool.filter(|pool| pool.contains(&0));
                settings.int_pool = Some(pool.context("-X int_pool needs two bounds around zero, such as -5..256")?);
            }
            ("int_threads", most) => {
                settings.int_threads = Some(most.parse().ok().context("-X int_threads needs a number above zero")?);
            }
            ("gc", "stress" | "default") => settings.stresses_collector = tuning == "gc=stress",
            ("jit", "off") => settings.compilation = Compilation::Never,
            ("jit", "hot") => settings.compilation = Compilation::WhenHot,
            ("jit", "wait") => settings.compilation = Compilation::Waiting,
            ("jit", "exits") => settings.compilation = Compilation::Exiting,
            ("jit", "always") => settings.compilation = Compilation::Always,
            ("pycache_prefix", _) => {}
            ("dev", _) => settings.flags.is_dev_mode = true,
            ("utf8", mode @ ("" | "0" | "1")) => settings.flags.is_utf8_mode = mode != "0",
            ("int_max_str_digits", limit) => settings.flags.max_str_digits = digit_limit(limit)?,
            ("gc" | "jit" | "utf8", _) => bail!("unknown option -X {tuning}"),
            _ => self.foreign_tuning = Some(tuning.clone()),
        }
        settings.flags.x_options.push(tuning);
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

fn digit_limit(text: &str) -> Result<usize> {
    let limit = text.parse::<u32>().ok().filter(|&limit| limit == 0 || limit >= 640);
    limit.map(|limit| limit as usize).context("int_max_str_digits must be at least 640, or 0 for no limit")
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
