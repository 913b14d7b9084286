//! One case: what is expected of it, and whether it did that.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use similar::TextDiff;

use super::process::{BOM, Runner};
use super::transcript;
use crate::cli::options::Options;

const MAX_DIFF_LINES: usize = 100;
const MAX_DIFF_WIDTH: usize = 1000;

pub struct Case {
    pub path: PathBuf,
    is_transcript: bool,
    /// It was named on the command line, and not just found in a folder.
    is_named: bool,
}

pub enum Verdict {
    Passed,
    Written,
    Skipped,
    Failed(String),
}

/// A file of expected output, and what it should hold to match the run. `None` is no file.
struct Expectation {
    path: PathBuf,
    expected: Option<Vec<u8>>,
    actual: Option<Vec<u8>>,
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Give a file new contents all at once, so that no failure leaves it half written. Links and permissions stay.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    draft.as_file().sync_data()?;
    Ok(draft.persist(&path).map(drop)?)
}

/// The text without what an editor may have added: a byte-order mark, and a CR before each LF.
fn cleaned(text: &[u8]) -> Vec<u8> {
    let lines = text.strip_prefix(BOM).unwrap_or(text).split_inclusive(|&byte| byte == b'\n');
    lines
        .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |line| [line, b"\n"]))
        .flatten()
        .copied()
        .collect()
}

/// The text with what a terminal would hide or obey spelled out.
fn visible(text: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() && !matches!(character, '\n' | '\t') || character == '\u{feff}' {
                shown.extend(character.escape_default());
            } else {
                shown.push(character);
            }
        }
        shown += &chunk.invalid().escape_ascii().to_string();
    }
    shown
}

fn abridged(text: &str) -> String {
    let mut lines = text.lines();
    let cut = |line: &str| match line.char_indices().nth(MAX_DIFF_WIDTH) {
        Some((end, _)) => format!("{}...\n", &line[..end]),
        None => format!("{line}\n"),
    };
    let head: String = lines.by_ref().take(MAX_DIFF_LINES).map(cut).collect();
    match lines.count() {
        0 => head,
        more => format!("{head}... and {more} more lines\n"),
    }
}

impl Expectation {
    fn is_met(&self) -> bool {
        self.expected == self.actual || self.expected.as_deref().map(cleaned) == self.actual
    }

    fn bless(&self) -> Result<()> {
        let written = self.actual.as_ref().map_or_else(|| fs::remove_file(&self.path), |new| replace(&self.path, new));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn explain(&self, status: ExitStatus) -> String {
        let name = self.path.display().to_string();
        match (&self.expected, &self.actual) {
            (_, None) => format!("it ended with status 0, but {name} says that it must fail\n"),
            (None, Some(errors)) => {
                let how =
                    status.code().map_or("was interrupted".to_owned(), |code| format!("ended with status {code}"));
                format!("it {how}\n{}", abridged(&visible(errors)))
            }
            (Some(expected), Some(actual)) => {
                let (expected, actual) = (visible(&cleaned(expected)), visible(actual));
                let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&expected, &actual);
                let is_subtle = expected.split_whitespace().eq(actual.split_whitespace());
                abridged(&diff.unified_diff().header(&name, "what it printed").to_string())
                    + if is_subtle { "(they differ only in white space)\n" } else { "" }
            }
        }
    }
}

impl Case {
    pub fn at(path: &Path, is_named: bool) -> Option<Case> {
        let extension = path.extension().filter(|&extension| extension == "py" || extension == "repl")?;
        Some(Case { path: path.to_owned(), is_transcript: extension == "repl", is_named })
    }

    /// The case's own options. A mistake in them is the case's fault, and no output to be recorded.
    fn options<'a>(&self, source: &'a str) -> Result<Vec<&'a str>> {
        let lines: Vec<_> = match self.is_transcript {
            true => transcript::heading(source).filter_map(|line| line.strip_prefix("$ puffadder")).collect(),
            false => source.lines().filter_map(|line| line.strip_prefix("# puffadder:")).collect(),
        };
        let words: Vec<_> = lines.into_iter().flat_map(str::split_whitespace).collect();
        Options::check_for_case(&words).with_context(|| format!("its options `{}` are wrong", words.join(" ")))?;
        Ok(words)
    }

    pub fn judge(&self, runner: &Runner, blesses: bool) -> Result<Verdict> {
        let source = cleaned(&fs::read(&self.path).context("cannot read it")?);
        let source =
            if self.is_transcript { transcript::text_of(&source)?.into() } else { String::from_utf8_lossy(&source) };
        let out_path = if self.is_transcript { self.path.clone() } else { self.path.with_extension("out") };
        let err_path = self.path.with_extension("err");
        let out = read_if_there(&out_path)?;
        let err = if self.is_transcript { None } else { read_if_there(&err_path)? };
        if !blesses && out.is_none() && err.is_none() {
            return if self.is_named {
                bail!("there is no {}; --bless writes it", out_path.display())
            } else {
                Ok(Verdict::Skipped)
            };
        }
        let mut run = runner.run(&self.path, &self.options(&source)?, self.is_transcript)?;
        let mut is_whole = run.check_not_killed();
        if self.is_transcript {
            let replayed = transcript::with_wildcards(&String::from_utf8_lossy(&run.output), &source);
            is_whole = is_whole.and_then(|()| transcript::check_same_inputs(&source, &replayed));
            run.output = replayed.into_bytes();
        }
        let has_failed = !run.status.success() && !self.is_transcript;
        // A script that must fail needs no `.out` file if it prints nothing.
        let expected_out = out.or_else(|| (err.is_some() && (has_failed || !blesses)).then(Vec::new));
        let expectations = [
            Expectation { path: out_path, expected: expected_out, actual: Some(run.output) },
            Expectation { path: err_path, expected: err, actual: has_failed.then_some(run.errors) },
        ];
        let mut unmet = expectations.iter().filter(|expectation| !expectation.is_met()).peekable();
        match unmet.peek() {
            None => Ok(Verdict::Passed),
            Some(_) if blesses => {
                is_whole.context("nothing was written")?;
                unmet.try_for_each(Expectation::bless).map(|()| Verdict::Written)
            }
            Some(_) => Ok(Verdict::Failed(unmet.map(|expectation| expectation.explain(run.status)).collect())),
        }
    }
}
