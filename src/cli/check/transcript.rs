//! Wildcards in transcripts: `[..]` in the output of an input stands for any text, such as a time or an address.

const WILDCARD: &str = "[..]";
const PROMPT: &str = "\n>>>";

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
