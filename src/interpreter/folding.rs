//! Lays a wide `repr` out over several lines. It goes by the text alone, so it suits any container and runs no code.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::syntax::{Token, scan_leniently};

/// What is nested deeper stays on its line.
const MAX_DEPTH: usize = 16;
/// An item that is narrower than this shares its line, whatever it is.
const SHORT: usize = 12;
const INDENT: usize = 2;

/// The items in the bracket that ends some text, if that has any.
fn items(text: &str) -> Option<Vec<Range<usize>>> {
    let (mut depth, mut start, mut found) = (0_usize, 0, Vec::new());
    for lexeme in scan_leniently(text) {
        let span = lexeme.span.range();
        // What `<` and `>` enclose, such as a default `repr`, is one piece.
        if lexeme.token.opens() || lexeme.span.text(text) == "<" {
            depth += 1;
            if depth == 1 {
                (start, found) = (span.end, Vec::new());
            }
        } else if lexeme.token.closes() || lexeme.span.text(text) == ">" {
            depth = depth.checked_sub(1)?;
            if depth == 0 && span.end == text.len() && lexeme.token.closes() {
                found.push(start..span.start);
                return Some(found).filter(|found| !found[0].is_empty());
            }
        } else if depth == 1 && lexeme.token == Token::Comma && text[span.end..].starts_with(' ') {
            found.push(start..span.end);
            start = span.end + 1;
        }
    }
    None
}

struct Page {
    text: String,
    columns: usize,
}

impl Page {
    fn column(&self) -> usize {
        self.text.rsplit('\n').next().unwrap_or_default().width()
    }

    fn has_room(&self, width: usize) -> bool {
        self.column() + width <= self.columns
    }

    fn new_line(&mut self, indent: usize) {
        self.text += &format!("\n{:indent$}", "");
    }

    /// Write an item, after which `reserved` columns must be left for closing brackets.
    fn write(&mut self, item: &str, reserved: usize, depth: usize) {
        let bare = item.strip_suffix(',').unwrap_or(item);
        let needs_folding = !self.has_room(item.width() + reserved) && depth < MAX_DEPTH;
        let Some(parts) = needs_folding.then(|| items(bare)).flatten() else { return self.text += item };
        let (margin, tail) = (self.column(), &item[parts[parts.len() - 1].end..]);
        self.text += &item[..parts[0].start];
        if self.column() > margin + INDENT && self.column() > self.columns / 3 {
            self.new_line(margin + INDENT);
        }
        let indent = self.column();
        // Plain items fill their lines; rows, pairs and fields get one each.
        let is_plain = |text: &str| {
            let is_structure = |token: Token| token.opens() || matches!(token, Token::Colon | Token::Equal);
            text.width() < SHORT || !scan_leniently(text).iter().any(|it| is_structure(it.token))
        };
        let fills = parts.iter().all(|part| is_plain(&item[part.clone()]));
        for (index, part) in parts.iter().enumerate() {
            let (part, is_last) = (&item[part.clone()], index + 1 == parts.len());
            let reserved = if is_last { reserved + tail.len() } else { 0 };
            match index {
                0 => {}
                _ if fills && self.has_room(1 + part.width() + reserved) => self.text.push(' '),
                _ => self.new_line(indent),
            }
            self.write(part, reserved, depth + 1);
        }
        self.text += tail;
    }
}

/// Only spaces and line breaks differ from the `repr`.
pub fn folded(repr: &str, columns: usize) -> String {
    let mut page = Page { text: String::new(), columns };
    let is_container =
        repr.trim_start_matches(|it: char| it.is_alphanumeric() || "_.".contains(it)).starts_with(['(', '[', '{']);
    page.write(repr, 0, if is_container { 0 } else { MAX_DEPTH });
    page.text
}
