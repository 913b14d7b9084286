//! The source lines under a traceback's entry, with marks under the part that failed.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::{Rc, Weak};

use unicode_width::UnicodeWidthChar;

use super::Style;
use crate::compile::{Position, Source};
use crate::prelude::*;
use crate::syntax::ast::{ExprKind, StmtKind};
use crate::syntax::{self, Arena, Lines, Mode};

per_interpreter! {
    /// The sources that the user can read: files, and what was typed. Text given to `exec` is not.
    static READABLE: RefCell<Vec<Weak<Source>>> = RefCell::new(Vec::new());
}

/// Have tracebacks quote this source.
pub fn remember_source(source: &Rc<Source>) {
    let mut readable = READABLE.borrow_mut();
    if readable.len().is_power_of_two() {
        readable.retain(|source| source.strong_count() > 0);
    }
    readable.push(Rc::downgrade(source));
}

fn is_readable(source: &Rc<Source>) -> bool {
    READABLE.borrow().iter().any(|known| known.as_ptr() == Rc::as_ptr(source))
        || std::path::Path::new(&source.file_name).is_file()
}

/// The operator, the subscript or the arguments in an expression, which get the stronger mark.
fn focus(expression: &str) -> Option<Range<usize>> {
    let wrapped = format!("({expression}\n)");
    let arena = Arena::new();
    let tree = syntax::parse(&wrapped, Mode::Eval, &arena).ok()?;
    let StmtKind::Expr(root) = tree.body.first()?.kind else { return None };
    let after =
        |end: u32, wanted: fn(char) -> bool| Some(end as usize - 1 + expression.get(end as usize - 1..)?.find(wanted)?);
    match root.kind {
        ExprKind::Binary(left, _, _) => {
            let start = after(left.span.end, |letter| !letter.is_whitespace() && !")\\".contains(letter))?;
            let is_double = ["**", "//", "<<", ">>"].iter().any(|operator| expression[start..].starts_with(operator));
            Some(start..start + 1 + usize::from(is_double))
        }
        ExprKind::Subscript(container, _) => Some(after(container.span.end, |letter| letter == '[')?..expression.len()),
        ExprKind::Call(callee, _) => Some(after(callee.span.end, |letter| letter == '(')?..expression.len()),
        _ => None,
    }
}

/// Whether a statement only returns or assigns the call at `span`, so that marks would add nothing.
fn is_just_a_call(statement: &str, span: Range<usize>) -> bool {
    let arena = Arena::new();
    let value = syntax::parse(statement, Mode::Module, &arena).ok().and_then(|tree| match tree.body.first()?.kind {
        StmtKind::Return(Some(value))
            if let ExprKind::Call(callee, _) = value.kind
                && matches!(callee.kind, ExprKind::Name(_)) =>
        {
            Some(value)
        }
        StmtKind::Assign { targets: [target], value }
            if matches!((&target.kind, &value.kind), (ExprKind::Name(_), ExprKind::Call(..))) =>
        {
            Some(value)
        }
        _ => None,
    });
    value.is_some_and(|value| value.span.range() == span)
}

/// A line and the marks under it. `mark` gives the one for the character at each offset.
pub(super) fn marked(line: &str, style: Style, mark: impl Fn(usize) -> char) -> String {
    let mut text = String::new();
    let mut marks = String::new();
    let mut rest = line.char_indices().peekable();
    while let Some(&(start, _)) = rest.peek() {
        let run: String =
            std::iter::from_fn(|| rest.next_if(|&(at, _)| mark(at) == mark(start))).map(|(_, letter)| letter).collect();
        let under = mark(start).to_string().repeat(run.chars().map(|letter| letter.width().unwrap_or(1)).sum());
        text += &style.marked(&run, mark(start));
        marks += &style.marked(&under, mark(start));
    }
    format!("    {}\n    {}\n", text.trim_end(), marks.trim_end())
}

/// Code that was compiled from a tree has a blank source, so the same place is looked for in its file.
fn excerpt_of_file(blank: &Source, position: Position, style: Style) -> Option<String> {
    let is_file = std::path::Path::new(&blank.file_name).is_file();
    let text =
        is_file.then(|| std::fs::read_to_string(&blank.file_name).ok())?.filter(|text| !text.trim().is_empty())?;
    let (from, to) = (Lines::new(&blank.text), Lines::new(&text));
    let [start, end] = [position.start, position.end].map(|offset| to.offset_of(from.line_and_byte(offset)));
    let position = Position { start: start?, end: end?, ..position };
    excerpt(&Rc::new(Source { file_name: blank.file_name.clone(), text: text.into() }), position, style)
}

pub(super) fn excerpt(source: &Rc<Source>, position: Position, style: Style) -> Option<String> {
    let text = &source.text;
    if !text.is_empty() && text.trim_ascii_start().is_empty() {
        return excerpt_of_file(source, position, style);
    }
    let span = position.start as usize..position.end as usize;
    let failed = text.get(span.clone()).filter(|failed| !failed.is_empty() && is_readable(source))?;
    let lines = Lines::new(text);
    let first = lines.line(position.start);
    let last = lines.line(position.end - 1);
    let start_of = |line: u32| lines.offsets(line).start as usize;
    let indent_of = |line: u32| lines.text(line).len() - lines.text(line).trim_start_matches([' ', '\t', '\x0c']).len();
    let indent = (first..=last).filter(|&line| !lines.text(line).trim().is_empty()).map(indent_of).min()?;

    let whole = start_of(first) + indent_of(first)..start_of(last) + lines.text(last).trim_end().len();
    let focus = focus(failed).map(|focus| span.start + focus.start..span.start + focus.end);
    let inner = span.start.checked_sub(whole.start)?..span.end.checked_sub(whole.start)?;
    let has_marks = (focus.is_some() || span.start > whole.start || span.end < whole.end)
        && !is_just_a_call(text.get(whole)?, inner);

    let ends = focus.iter().flat_map(|focus| [focus.start, focus.end - 1]).map(|offset| lines.line(offset as u32));
    let mut wanted: Vec<u32> = ends
        .flat_map(|line| line - 1..=line + 1)
        .chain([first, last])
        .filter(|line| (first..=last).contains(line))
        .collect();
    wanted.sort_unstable();
    wanted.dedup();
    let show = |line: u32| {
        let shown = lines.text(line).get(indent..).unwrap_or_default().trim_end();
        let origin = start_of(line) + indent;
        let mark = |at: usize| match &focus {
            _ if !span.contains(&(origin + at)) || indent + at < indent_of(line) => ' ',
            Some(focus) if !focus.contains(&(origin + at)) => '~',
            _ => '^',
        };
        if has_marks { marked(shown, style, mark) } else { format!("    {shown}\n") }
    };
    let gap = |from: u32, to: u32| match to - from {
        ..2 => String::new(),
        2 => show(from + 1),
        apart => format!("    ...<{} lines>...\n", apart - 1),
    };
    Some(wanted.windows(2).fold(show(first), |shown, pair| shown + &gap(pair[0], pair[1]) + &show(pair[1])))
}
