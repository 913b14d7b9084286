//! Profiles a program or an input of the prompt, and shows what has been seen.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use puffadder::{Failure, Interpreter, Profile};

use super::console;

/// The outcome of `work`, and its profile unless this is a child that it has forked.
pub fn take<T>(
    python: &mut Interpreter,
    work: impl FnOnce(&mut Interpreter) -> T,
) -> Result<(T, Option<Profile>), Failure> {
    let process = std::process::id();
    python.profile(work).map(|(outcome, profile)| (outcome, (process == std::process::id()).then_some(profile)))
}

pub fn report(profile: &Profile) {
    console::complain(profile.report(console::columns_of(io::stderr())));
}

pub fn is_image(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
}

/// Only an image is written, so that a slip cannot overwrite the script.
pub fn check_name(file: &Path) -> Result<()> {
    ensure!(is_image(file), "a flame graph's name must end with .svg, unlike '{}'", file.display());
    Ok(())
}

pub fn write_flame_graph(profile: &Profile, title: &str, file: &Path) -> Result<()> {
    check_name(file)?;
    ensure!(profile.sample_count() > 0, "there are no samples to draw");
    let written = profile.flame_graph(title).and_then(|image| std::fs::write(file, image));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    console::complain(format_args!("The flame graph is in {}\n", file.display()));
    Ok(())
}
