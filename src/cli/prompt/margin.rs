//! The `>>> ` and `... ` before the lines of an input.
//!
//! rustyline has one prompt for a whole buffer, so the `... ` of each later line is part of the buffer's text. That
//! keeps its idea of the cursor right. `keys` keeps the cursor out of the margins.

pub const FIRST: &str = ">>> ";
pub const LATER: &str = "... ";
/// What stands between two lines of the buffer.
pub const BREAK: &str = "\n... ";

pub fn add(source: &str) -> String {
    source.replace('\n', BREAK)
}

pub fn remove(buffer: &str) -> String {
    buffer.replace(BREAK, "\n")
}

/// What follows a margin. Its space is often trimmed from an empty line.
pub fn after<'a>(margin: &str, line: &'a str) -> Option<&'a str> {
    line.strip_prefix(margin).or((line == margin.trim_end()).then_some(""))
}

/// The inputs of a transcript, without their margins and without the output between them.
pub fn inputs<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (mut lines, mut inputs) = (lines.peekable(), Vec::new());
    while let Some(first) = lines.find_map(|line| after(FIRST, line)) {
        let later = std::iter::from_fn(|| after(LATER, lines.next_if(|line| after(LATER, line).is_some())?));
        inputs.push(later.fold(first.to_owned(), |input, line| input + "\n" + line));
    }
    inputs
}
