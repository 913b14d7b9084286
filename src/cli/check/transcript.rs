//! Transcripts: what makes one fit to run and to write, and the wildcard `[..]`, which stands for any output.

use anyhow::{Result, anyhow, bail};

const WILDCARD: &str = "[..]";
const PROMPT: &str = "\n>>>";

fn is_input(line: &str) -> bool {
    line.starts_with(PROMPT.trim_start())
}

/// The lines before the first input.
pub fn heading(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take_while(|line| !is_input(line))
}

pub fn text_of(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).map_err(|error| {
        anyhow!("line {} is not UTF-8", 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count())
    })?;
    if !text.lines().any(is_input) {
        bail!("it has no line that starts with `>>> `");
    }
    Ok(text)
}

/// The heading and the first line of each input, with their numbers: what the user wrote.
fn own_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let heading_len = heading(text).count();
    (1..).zip(text.lines().map(str::trim_end)).filter(move |&(number, line)| number <= heading_len || is_input(line))
}

/// Only the output may change when a transcript is written anew.
pub fn check_same_inputs(old: &str, new: &str) -> Result<()> {
    let mut replayed = own_lines(new).map(|(_, line)| line);
    if let Some((number, line)) = own_lines(old).find(|&(_, line)| replayed.next() != Some(line)) {
        bail!(
            "line {number} would be lost: {line}\n\
             An input needs a space after `>>>`, and cannot follow an exit or output that has no line break."
        );
    }
    replayed.next().map_or(Ok(()), |line| bail!("this output would become an input: {line}"))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some(((head, _), (_, tail))) = pattern.split_once(WILDCARD).zip(pattern.rsplit_once(WILDCARD)) else {
        return false;
    };
    let middle = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    let parts = pattern[head.len()..pattern.len() - tail.len()].split(WILDCARD);
    middle
        .is_some_and(|middle| parts.into_iter().try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}

/// The actual transcript, with the expected text for each exchange that matches its wildcards.
pub fn with_wildcards(actual: &str, expected: &str) -> String {
    let mut patterns = expected.split(PROMPT);
    let exchanges = actual.split(PROMPT).map(|text| patterns.next().filter(|it| matches(it, text)).unwrap_or(text));
    Vec::from_iter(exchanges).join(PROMPT)
}
