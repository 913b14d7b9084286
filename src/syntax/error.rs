//! What the front end reports about source that it refuses, or accepts with misgivings.

use std::fmt;

use super::{Lines, Span};

/// The Python exception class that an error is raised as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorClass {
    Syntax,
    Indentation,
    Tab,
    /// Only for a caller that has asked to be told when more lines could mend the source.
    Incomplete,
}

impl ErrorClass {
    pub fn name(self) -> &'static str {
        match self {
            ErrorClass::Syntax => "SyntaxError",
            ErrorClass::Indentation => "IndentationError",
            ErrorClass::Tab => "TabError",
            ErrorClass::Incomplete => "_IncompleteInputError",
        }
    }
}

/// Why source was refused. [`Span::locate`] turns the span into a line and a column.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub class: ErrorClass,
    pub message: String,
    pub span: Span,
    /// The source ended too early, so more lines could still make it valid.
    pub incomplete: bool,
}

/// The error is boxed to keep the results of the recursive passes one word wide.
pub type SyntaxResult<T> = Result<T, Box<SyntaxError>>;

impl SyntaxError {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(SyntaxError { class: ErrorClass::Syntax, message: message.into(), span, incomplete: false })
    }

    pub fn with_class(mut self: Box<Self>, class: ErrorClass) -> Box<Self> {
        self.class = class;
        self
    }

    pub fn incomplete_if(mut self: Box<Self>, incomplete: bool) -> Box<Self> {
        self.incomplete = incomplete;
        self
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.class.name(), self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Something legal but probably unintended, to be issued as a `SyntaxWarning`.
#[derive(Clone, Debug)]
pub struct SyntaxWarning {
    pub message: String,
    pub span: Span,
}

/// Where a span lies, in the terms of a Python `SyntaxError`: lines and characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'s> {
    pub line: u32,
    pub offset: u32,
    pub end_line: u32,
    pub end_offset: u32,
    /// The first of the lines, without its line break.
    pub text: &'s str,
}

impl Span {
    pub(crate) fn locate(self, source: &str) -> Location<'_> {
        let lines = Lines::new(source);
        let (start, end) = (lines.position(self.start), lines.position(self.end));
        let text = lines.text(start.line);
        Location { line: start.line, offset: start.column + 1, end_line: end.line, end_offset: end.column + 1, text }
    }
}
