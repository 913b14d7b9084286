//! The tokens as the module `tokenize` wants them: with comments, and with the line breaks that end no statement.

use super::Scanner;
use crate::syntax::source::{line_break_len, line_len};
use crate::syntax::{Lexeme, Span, Stop, SyntaxError, Token};

/// The tokens of a source that ends with a line break, up to the first error. A line break that ends no statement is
/// a [`Token::LineBreak`], a format spec always ends with text, and the tokens that close the source lie at its very end.
pub fn scan_as_written(source: &str, is_tolerant: bool, stop: Stop) -> (Vec<Lexeme>, Option<Box<SyntaxError>>) {
    let mut scanner = Scanner { is_tolerant, ..Scanner::new(source) };
    let error = scanner.scan_lines(stop).err();
    let is_closing = |lexeme: &&Lexeme| matches!(lexeme.token, Token::Dedent | Token::End);
    let closing =
        scanner.lexemes.len() - scanner.lexemes.iter().rev().take_while(is_closing).filter(|_| error.is_none()).count();
    let mut written = Written { source: source.as_bytes(), at: 0, lexemes: Vec::new() };
    // For each brace that is open, whether its format spec has begun.
    let mut specs = Vec::new();
    for (index, &Lexeme { token, span }) in scanner.lexemes.iter().enumerate() {
        let span = if index < closing { span.range() } else { source.len()..source.len() };
        written.gap(span.start);
        let follows_text = written.lexemes.last().is_some_and(|last| last.token == Token::FStringText);
        match token {
            Token::LeftBrace => specs.push(false),
            Token::FormatColon => specs.last_mut().into_iter().for_each(|has_begun| *has_begun = true),
            Token::RightBrace if specs.pop() == Some(true) && !follows_text => {
                written.push(Token::FStringText, span.start)
            }
            _ => {}
        }
        match token {
            Token::Newline => written.push(token, span.start + line_break_len(&written.source[span.start..])),
            Token::FStringText | Token::FStringRawText => written.text(span.end),
            _ => written.push(token, span.end),
        }
    }
    if error.is_some() {
        written.gap(scanner.start.min(source.len()));
    }
    (written.lexemes, error)
}

struct Written<'s> {
    source: &'s [u8],
    at: usize,
    lexemes: Vec<Lexeme>,
}

impl Written<'_> {
    fn push(&mut self, token: Token, end: usize) {
        self.lexemes.push(Lexeme { token, span: Span::between(self.at, end) });
        self.at = end;
    }

    /// Finds what the scanner has skipped before `end`.
    fn gap(&mut self, end: usize) {
        while self.at < end {
            match &self.source[self.at..] {
                rest @ [b'#', ..] => self.push(Token::Comment, self.at + line_len(rest)),
                rest @ [b'\r' | b'\n', ..] => self.push(Token::LineBreak, self.at + line_break_len(rest)),
                [b'\\', rest @ ..] => self.at += 1 + line_break_len(rest),
                _ => self.at += 1,
            }
        }
        self.at = end;
    }

    /// A doubled brace ends a piece of text, which has only the first of the two.
    fn text(&mut self, end: usize) {
        while let Some(found) = self.source[self.at..end].windows(2).position(|pair| matches!(pair, b"{{" | b"}}")) {
            self.push(Token::FStringText, self.at + found + 1);
            self.at += 1;
        }
        if self.at < end {
            self.push(Token::FStringText, end);
        }
    }
}
