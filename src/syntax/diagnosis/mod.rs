//! Says why the parser stopped.
//!
//! An LR parser reports only the token that it could not take and those that it could. We look at the tokens around
//! that place for the slips that people make, and parse short runs of them again to learn where an expression starts
//! and ends. This keeps error productions out of the grammar, and costs valid source nothing.

mod expressions;
mod statements;

use super::ast::{ExprRef, StmtKind};
use super::builder::Builder;
use super::scanner::Scanned;
use super::{Arena, ErrorClass, Lexeme, Lines, Span, Stuck, SyntaxError, Token, run_parser};

type Diagnosis = Option<Box<SyntaxError>>;

/// Picks the error to report, given where the parser stopped and what the builder found invalid before that.
pub(super) fn explain(source: &str, scanned: Scanned, stuck: Option<Stuck>, invalid: Diagnosis) -> Box<SyntaxError> {
    let Scanned { lexemes, error: unscannable } = scanned;
    let arena = Arena::new();
    let site = stuck.filter(|stuck| stuck.index < lexemes.len()).map(|Stuck { index, expected }| Site {
        source,
        lexemes: &lexemes,
        at: index,
        expected,
        arena: &arena,
    });
    let Some(unparsable) = invalid.or_else(|| site.map(|site| site.diagnose())) else {
        return unscannable.expect("the parser stops for a reason");
    };
    match unscannable {
        Some(unscannable) if is_root_cause(source, &unscannable, &unparsable) => unscannable,
        _ => unparsable,
    }
}

/// Whether an error that the scanner met further on is likely to be what confused the parser.
fn is_root_cause(source: &str, unscannable: &SyntaxError, unparsable: &SyntaxError) -> bool {
    if unscannable.message.ends_with("was never closed") {
        let lines = Lines::new(source);
        return lines.line(unscannable.span.start) < lines.line(unparsable.span.end);
    }
    unscannable.class == ErrorClass::Syntax
        && unparsable.class == ErrorClass::Syntax
        && !["f-string", "t-string"].iter().any(|noun| unparsable.message.starts_with(noun))
}

/// The place where the parser stopped.
struct Site<'a> {
    source: &'a str,
    lexemes: &'a [Lexeme],
    /// The index of the token that it could not take.
    at: usize,
    expected: Vec<String>,
    arena: &'a Arena,
}

impl<'a> Site<'a> {
    fn diagnose(&self) -> Box<SyntaxError> {
        let ran_out = self.lexemes[self.at..].iter().all(|lexeme| matches!(lexeme.token, Token::Dedent | Token::End));
        let error = (self.bad_block())
            .or_else(|| self.bad_field())
            .or_else(|| self.bad_statement())
            .or_else(|| self.bad_expression())
            .unwrap_or_else(|| SyntaxError::new(self.span(self.at), "invalid syntax"));
        error.incomplete_if(ran_out && self.lexemes.last().is_some_and(|last| last.token == Token::End))
    }

    /// The token at an index. Beyond either end of the source there are line breaks.
    fn token(&self, index: usize) -> Token {
        self.lexemes.get(index).map_or(Token::Newline, |lexeme| lexeme.token)
    }

    fn span(&self, index: usize) -> Span {
        self.lexemes[index.min(self.lexemes.len() - 1)].span
    }

    fn found(&self) -> Token {
        self.token(self.at)
    }

    fn before(&self, index: usize) -> Token {
        self.token(index.wrapping_sub(1))
    }

    fn previous(&self) -> Token {
        self.before(self.at)
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name.trim_matches('"') == terminal)
    }

    /// An error at the token that the parser could not take.
    fn here(&self, message: impl Into<String>) -> Diagnosis {
        Some(SyntaxError::new(self.span(self.at), message))
    }

    /// The index of the first token on the logical line of the token at `index`.
    fn line_start(&self, index: usize) -> usize {
        self.lexemes[..index].iter().rposition(|lexeme| lexeme.token.ends_line()).map_or(0, |end| end + 1)
    }

    /// The index of the keyword that starts that line, which comes after any `async`.
    fn line_keyword(&self, index: usize) -> usize {
        let start = self.line_start(index);
        start + usize::from(self.token(start) == Token::Async && start + 1 < index)
    }

    /// Walks back from `index` to the start of its line or to the bracket around it, skipping bracketed groups.
    fn leftwards(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        let line = (self.line_start(index)..index).rev();
        line.map_while(move |index| {
            depth += i32::from(self.token(index).closes()) - i32::from(self.token(index).opens());
            (depth >= 0).then_some((index, depth))
        })
        .filter_map(|(index, depth)| (depth == 0).then_some(index))
    }

    /// The index of the innermost bracket that is open where the parser stopped.
    fn open_bracket(&self) -> Option<usize> {
        let first = self.leftwards(self.at).last().unwrap_or(self.at);
        self.before(first).opens().then(|| first - 1)
    }

    /// The index of the nearest of `tokens` to the left, inside the same brackets.
    fn nearest(&self, tokens: &[Token]) -> Option<usize> {
        self.leftwards(self.at).find(|&index| tokens.contains(&self.token(index)))
    }

    /// Parses a run of tokens as an expression, or gives the index at which that fails.
    fn reparse(&self, start: usize, end: usize) -> Result<ExprRef<'a>, usize> {
        let closing = [Token::Newline, Token::End].map(|token| Lexeme { token, span: self.span(end) });
        let run = self.lexemes[start..end].iter().copied().chain(closing);
        match run_parser(&mut Builder::new(self.source, self.arena), Token::StartExpression, run) {
            Ok(body) => match body[0].kind {
                StmtKind::Expr(expr) => Ok(expr),
                _ => Err(start),
            },
            Err(stuck) => Err(start + stuck.index),
        }
    }

    /// The expression that ends just before `end` and holds no bare comma or conditional, with its first index.
    fn operand_before(&self, end: usize) -> Option<(usize, ExprRef<'a>)> {
        use Token::*;
        let continues = |&index: &usize| match self.token(index) {
            Comma | Colon | Semicolon | Equal | ColonEqual | OperatorEqual | Arrow => false,
            token => !token.is_keyword() || matches!(token, And | Or | Not | In | Is | True | False | None),
        };
        let run: Vec<_> = self.leftwards(end).take_while(continues).collect();
        // The run may start with what only looks like part of it: the `*` of an argument, or a loop's target.
        let after_loop_target = run.iter().rev().find(|&&index| self.token(index) == In).map(|index| index + 1);
        let start = after_loop_target.filter(|_| run.last().is_some_and(|&first| self.before(first) == For));
        let start = start.or(run.last().copied())?;
        let start = start + usize::from(matches!(self.token(start), Star | DoubleStar | At | In));
        self.reparse(start, end).ok().map(|expr| (start, expr))
    }

    /// The longest expression without a bare comma that starts at `start`, with the index after it.
    fn operand_from(&self, start: usize) -> Option<(usize, ExprRef<'a>)> {
        let mut depth = 0;
        let mut end = (start..self.lexemes.len())
            .find(|&index| {
                depth += i32::from(self.token(index).opens()) - i32::from(self.token(index).closes());
                depth == 0 && self.token(index) == Token::Comma
            })
            .unwrap_or(self.lexemes.len());
        // Each failure shortens the run. A few tries are enough to drop a dangling operator.
        for _ in 0..4 {
            match self.reparse(start, end) {
                Ok(expr) => return Some((end, expr)),
                Err(failed) if failed <= start => break,
                Err(failed) => end = failed.min(end - 1),
            }
        }
        None
    }
}
