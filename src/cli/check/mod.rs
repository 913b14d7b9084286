//! `--check` and `--bless`: finds the cases, runs them side by side, and reports.

mod case;
mod process;
mod transcript;

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail};
use walkdir::WalkDir;

use self::case::{Case, Verdict};
use super::console::{self, Colour, Palette};
use super::options::Options;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

/// In a folder, names that begin with `_` or `.` are not cases: that is where modules to import belong.
fn find_cases(paths: &[PathBuf]) -> Result<Vec<Case>> {
    let is_open = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !matches!(entry.file_name().as_encoded_bytes(), [b'_' | b'.', ..])
    };
    let mut cases = Vec::new();
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_open) {
            let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
            let is_named = entry.depth() == 0;
            match Case::at(entry.path(), is_named) {
                _ if entry.file_type().is_dir() => {}
                None if is_named => bail!("'{}' is neither a NAME.py nor a NAME.repl", path.display()),
                case => cases.extend(case),
            }
        }
    }
    Ok(cases)
}

/// Judge the cases on every core, and hand each verdict to `report` in the cases' order.
fn judge_all(
    cases: &[Case],
    judge: impl Fn(&Case) -> Verdict + Sync,
    mut report: impl FnMut(&Case, Verdict) -> Result<()>,
) -> Result<()> {
    let (senders, receivers): (Vec<_>, Vec<_>) = cases.iter().map(|_| mpsc::sync_channel(1)).unzip();
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < cases.len()).all(|index| senders[index].send(judge(&cases[index])).is_ok())
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, NonZero::get).min(cases.len()) {
            scope.spawn(work);
        }
        cases.iter().zip(receivers).try_for_each(|(case, receiver)| report(case, receiver.recv()?))
    })
}

fn coloured(explanation: &str, palette: Palette) -> String {
    let paint = |line: &str| match line.as_bytes() {
        [b'-', ..] => palette.paint(Colour::Red, line) + "\n",
        [b'+', ..] => palette.paint(Colour::Green, line) + "\n",
        _ => format!("{line}\n"),
    };
    explanation.split_terminator('\n').map(paint).collect()
}

pub fn run(options: &Options, blesses: bool) -> Result<i32> {
    if options.paths.is_empty() {
        bail!("name the files or folders to {}", if blesses { "bless" } else { "check" });
    }
    let cases = find_cases(&options.paths)?;
    let runner = process::Runner {
        executable: std::env::current_exe()?,
        tunings: &options.settings.flags.x_options,
        time_limit: options.time_limit.unwrap_or(DEFAULT_TIME_LIMIT),
    };
    let palette = Palette::of(io::stdout());
    let (mut passed, mut written, mut skipped, mut failures) = (0, 0, 0, Vec::new());
    let judge =
        |case: &Case| case.judge(&runner, blesses).unwrap_or_else(|error| Verdict::Failed(format!("{error:#}")));
    judge_all(&cases, judge, |case, verdict| {
        let path = case.path.display();
        let (colour, word, remark) = match verdict {
            Verdict::Passed => (Colour::Green, "ok   ", ""),
            Verdict::Written => (Colour::Yellow, "wrote", ""),
            Verdict::Skipped => (Colour::Yellow, "skip ", " (no .out file)"),
            Verdict::Failed(_) => (Colour::Red, "FAIL ", ""),
        };
        match verdict {
            Verdict::Passed => passed += 1,
            Verdict::Written => written += 1,
            Verdict::Skipped => skipped += 1,
            Verdict::Failed(why) => failures.push(format!("\nFAIL {path}\n{}", coloured(&why, palette))),
        }
        let (done, total) = (passed + written + skipped + failures.len(), cases.len().to_string());
        let word = palette.paint(colour, word);
        console::print(format_args!("[{done:>0$}/{total}] {word} {path}{remark}\n", total.len()))
    })?;
    let mut summary = format!("{}\n{passed} passed, {} failed", failures.concat(), failures.len());
    for (count, what) in [(written, "written"), (skipped, "skipped")].into_iter().filter(|&(count, _)| count > 0) {
        summary += &format!(", {count} {what}");
    }
    console::print(summary + "\n")?;
    if skipped == cases.len() {
        console::complain("puffadder: found no case; one is a NAME.py beside its NAME.out, or a NAME.repl\n");
    }
    Ok(i32::from(skipped == cases.len() || !failures.is_empty()))
}
