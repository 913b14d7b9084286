//! Cuts typed or pasted text into statements, and says how the next line is indented.
//!
//! It goes by tokens and not by the parser, so one pass does a paste of any length, and a syntax error in one
//! statement costs none of the others.

use puffadder::{Token, needs_more_lines, scan_leniently};

use super::{commands, margin};

pub const INDENT: &str = "    ";

pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub fn shallower(indent: &str) -> &str {
    indent.strip_suffix(INDENT).or(indent.strip_suffix('\t')).unwrap_or(indent)
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

/// A line together with those that brackets, a string or a backslash join to it.
struct LogicalLine<'a> {
    start: usize,
    indent: &'a str,
    first: Token,
    last: Token,
    /// How many brackets are open at its end.
    depth: usize,
}

fn logical_lines(text: &str) -> Vec<LogicalLine<'_>> {
    let (mut lines, mut end) = (Vec::<LogicalLine>::new(), 0);
    for lexeme in scan_leniently(text) {
        let (token, span) = (lexeme.token, lexeme.span.range());
        let gap = text.get(end..span.start).unwrap_or_default();
        if token == Token::Comment {
            continue;
        }
        let is_joined = !gap.contains('\n') || gap.trim_start().starts_with('\\');
        if lines.last().is_none_or(|line| line.depth == 0 && !is_joined) {
            let start = span.start - last_line(&text[..span.start]).len();
            lines.push(LogicalLine { start, indent: indent_of(&text[start..]), first: token, last: token, depth: 0 });
        }
        if let Some(line) = lines.last_mut() {
            line.depth = (line.depth + usize::from(token.opens())).saturating_sub(usize::from(token.closes()));
            line.last = token;
        }
        end = span.end;
    }
    lines
}

fn continues_block(token: Token) -> bool {
    matches!(token, Token::Else | Token::Elif | Token::Except | Token::Finally)
}

fn without_indent(text: &str, indent: &str) -> String {
    text.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
}

/// Pasted text as source: without the indent of its first line and, if it is a transcript, with only its inputs.
pub fn clean(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let text = without_indent(text, indent_of(first));
    let is_heading = |line: &&str| line.trim().is_empty() || line.starts_with('#') || line.starts_with("$ ");
    if !text.lines().find(|line| !is_heading(line)).is_some_and(|line| line.starts_with(margin::FIRST)) {
        return text;
    }
    let ends_with_input = [margin::FIRST, margin::LATER].iter().any(|margin| last_line(&text).starts_with(margin));
    margin::inputs(text.lines()).join("\n") + if ends_with_input { "" } else { "\n" }
}

/// The statements at the top level, each moved to the left edge. Joined, they have all the lines of the text.
pub fn statements(text: &str) -> Vec<String> {
    let lines = logical_lines(text);
    let (mut found, mut start, mut is_block) = (Vec::new(), 0, false);
    let mut indent = lines.first().map_or("", |line| line.indent);
    for (previous, line) in lines.iter().zip(lines.iter().skip(1)) {
        is_block |= previous.last == Token::Colon;
        let is_inside = is_block && line.indent.len() > indent.len();
        if !is_inside && !continues_block(line.first) && previous.first != Token::At {
            found.push(without_indent(&text[start..line.start], indent));
            (start, indent, is_block) = (line.start, line.indent, false);
        }
    }
    found.push(without_indent(&text[start..], indent));
    found
}

/// Split what has been entered into the statements that can run now, and one that is still being written.
pub fn settle(text: &str) -> (Vec<String>, String) {
    let mut ready = statements(&clean(text));
    let is_open =
        |last: &mut String| last.strip_suffix('\n').is_none_or(|last| needs_more_lines(commands::source_in(last)));
    let open = ready.pop_if(is_open).unwrap_or_default();
    (ready, open)
}

/// The indent for the line after `source`.
pub fn next_indent(source: &str) -> String {
    let Some(line) = logical_lines(source).pop() else { return String::new() };
    let (physical, step) = (last_line(source), if line.indent.contains('\t') { "\t" } else { INDENT });
    let deeper = |indent: &str| format!("{indent}{step}");
    // A name on the next line is a token of its own, unless a string is still open.
    let is_in_string = scan_leniently(&format!("{source}\nx"))
        .last()
        .is_none_or(|last| last.span.range() != (source.len() + 1..source.len() + 2));
    match (line.first, line.last) {
        _ if is_in_string => String::new(),
        (_, last) if line.depth > 0 && (last.opens() || line.start + physical.len() == source.len()) => {
            deeper(indent_of(physical))
        }
        _ if line.depth > 0 || physical.trim().is_empty() => indent_of(physical).to_owned(),
        (_, Token::Colon) => deeper(line.indent),
        (Token::Return | Token::Pass | Token::Break | Token::Continue | Token::Raise, _) => {
            shallower(line.indent).to_owned()
        }
        _ => line.indent.to_owned(),
    }
}

/// The indent that the last line should have, if it is an `else` or the like that stands deeper than its block began.
pub fn indent_of_clause(source: &str) -> Option<&str> {
    use Token::*;
    let mut lines = logical_lines(source);
    let clause = lines.pop().filter(|line| line.depth == 0 && !source[line.start..].contains('\n'))?;
    let openers: &[Token] = match clause.first {
        Elif => &[If, Elif],
        Else => &[If, Elif, For, While, Except],
        Except => &[Try, Except],
        Finally => &[Try, Except, Else],
        _ => return Option::None,
    };
    let mut limit = clause.indent.len() + 1;
    let mut enclosing = lines.iter().rev().filter(|line| {
        let is_outer = line.indent.len() < limit;
        limit = limit.min(line.indent.len());
        is_outer
    });
    enclosing.find(|line| openers.contains(&line.first)).map(|line| line.indent)
}
