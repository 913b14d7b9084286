//! A profile as a flame graph.

use std::collections::BTreeMap;
use std::io;

use inferno::flamegraph::{self, Options, TextTruncateDirection};

use super::{Profile, Row, line_of, location, printable};
use crate::compile::Code;
use crate::vm::library::FOLDER;

/// Each import would otherwise be a tower of these.
fn is_importing(code: &Code) -> bool {
    code.source.file_name.strip_prefix(FOLDER).is_some_and(|file| file.starts_with("/importlib/_bootstrap"))
}

impl Profile {
    /// The names of a row's boxes from the bottom up: the functions, the line, and what that has called on.
    fn boxes(&self, row: &Row) -> Vec<String> {
        let spot = &self.calls[row.call].0;
        let functions = self.stack(row).map(|it| &it.code).enumerate();
        let functions = functions.filter(|&(depth, code)| depth == 0 || !is_importing(code)).map(|(_, code)| code);
        let functions =
            functions.map(|code| format!("{} ({})", printable(&code.qualname), location(code, code.first_line)));
        let called = row.activity.is_called().then(|| format!("[{}]", row.activity.name()));
        let mut boxes =
            Vec::from_iter(called.into_iter().chain([format!("line\u{a0}{}", line_of(spot))]).chain(functions));
        boxes.reverse();
        boxes
    }

    /// An SVG image to open in a browser, in which a call lies on its caller and is as wide as its time. It fails if
    /// there are no samples.
    pub fn flame_graph(&self, title: &str) -> io::Result<Vec<u8>> {
        let mut stacks = BTreeMap::<_, usize>::new();
        for row in &self.rows {
            // In `inferno`'s lines a semicolon parts the boxes, `#` starts a comment, and a last word may be a count.
            let boxes = self.boxes(row).into_iter().map(|name| name.replace(';', "\u{ff1b}").replace("# ", "#\u{a0}"));
            *stacks.entry(Vec::from_iter(boxes).join(";")).or_default() += row.count;
        }
        let lines = Vec::from_iter(stacks.iter().map(|(stack, count)| format!("{stack} {count}")));
        let mut options = Options::default();
        options.title = printable(title);
        options.deterministic = true;
        options.text_truncate_direction = TextTruncateDirection::Right;
        let mut image = Vec::new();
        flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut image).map_err(io::Error::other)?;
        Ok(image)
    }
}
