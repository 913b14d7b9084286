//! Turns text into tokens.
//!
//! logos recognises each token by itself. This module adds what depends on context: indentation, line joining and
//! matching brackets. The whole source is scanned before parsing starts, which gives the soft-keyword pass and the
//! error messages all the lookahead they want.

mod numbers;
mod soft_keywords;
mod strings;
mod written;

use logos::Logos;

use super::source::{bom_len, line_break_len, line_len};
use super::{ErrorClass, Lexeme, Lines, Mode, Span, Stop, SyntaxError, SyntaxResult, Token};
pub(super) use strings::Quoting;
pub use written::scan_as_written;

const MAX_BRACKETS: usize = 200;
const MAX_INDENTS: usize = 100;
const TAB_WIDTH: usize = 8;

/// The tokens of a source, which close with [`Token::End`] unless an error cut them short.
pub(super) struct Scanned {
    pub lexemes: Vec<Lexeme>,
    pub error: Option<Box<SyntaxError>>,
}

pub(super) fn scan(source: &str, mode: Mode, stop: Stop) -> Scanned {
    let mut scanner = Scanner::new(source);
    if mode == Mode::Eval {
        scanner.skip_blanks();
    }
    let error = scanner.scan_lines(stop).err();
    if !stop.is_wanted() {
        soft_keywords::resolve(source, &mut scanner.lexemes);
    }
    Scanned { lexemes: scanner.lexemes, error }
}

/// The visible tokens of any text, comments included, in order and without overlap. It never fails, so it suits
/// highlighting a line that is still being typed.
pub fn scan_leniently(source: &str) -> Vec<Lexeme> {
    let mut scanner = Scanner { keeps_comments: true, ..Scanner::new(source) };
    loop {
        match scanner.scan_token() {
            Ok(Token::End) => break,
            Ok(_) => {}
            Err(_) => {
                scanner.brackets.clear();
                scanner.enclosing = None;
                scanner.push(scanner.current);
            }
        }
    }
    soft_keywords::resolve(source, &mut scanner.lexemes);
    scanner.lexemes.retain(|lexeme| lexeme.token != Token::Newline && !lexeme.span.range().is_empty());
    scanner.lexemes
}

/// The depth of a line, measured twice. Tabs and spaces are mixed ambiguously when the two measures disagree.
#[derive(Clone, Copy, Default)]
struct Indentation {
    columns: usize,
    characters: usize,
}

struct Scanner<'s> {
    source: &'s str,
    /// The token being scanned is of the kind `current` and lies in `start..at`.
    current: Token,
    start: usize,
    at: usize,
    lexemes: Vec<Lexeme>,
    /// The offsets of the brackets that are open.
    brackets: Vec<usize>,
    indents: Vec<Indentation>,
    /// The innermost f-string whose replacement field we are in.
    enclosing: Option<Quoting>,
    keeps_comments: bool,
    /// It lets malformed numbers and names, and brackets that do not match, be the parser's trouble.
    is_tolerant: bool,
}

impl<'s> Scanner<'s> {
    fn new(source: &'s str) -> Self {
        Scanner {
            source,
            current: Token::Unknown,
            start: 0,
            at: bom_len(source),
            lexemes: Vec::with_capacity((source.len() / 6).clamp(16, 1 << 16)),
            brackets: Vec::new(),
            indents: Vec::new(),
            enclosing: None,
            keeps_comments: false,
            is_tolerant: false,
        }
    }

    fn rest(&self) -> &'s [u8] {
        &self.source.as_bytes()[self.at..]
    }

    fn span(&self) -> Span {
        Span::between(self.start, self.at)
    }

    /// Records the token that ends here, and starts the next.
    fn push(&mut self, token: Token) {
        self.lexemes.push(Lexeme { token, span: self.span() });
        self.start = self.at;
    }

    fn skip_blanks(&mut self) {
        self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0c')).count();
    }

    fn scan_lines(&mut self, stop: Stop) -> SyntaxResult<()> {
        if u32::try_from(self.source.len() + 1).is_err() {
            return Err(SyntaxError::new(Span::default(), "source code is longer than 4 GiB"));
        }
        if let Some(at) = memchr::memchr(0, self.source.as_bytes()) {
            return Err(SyntaxError::new(Span::between(at, at), "source code cannot contain null bytes"));
        }
        while let Some(indentation) = self.next_line() {
            self.indent_to(indentation)?;
            loop {
                stop.check()?;
                match self.scan_token()? {
                    Token::Newline => {
                        // The token is the place where the line ends, so that an error at it stays on that line.
                        self.lexemes.last_mut().into_iter().for_each(|last| last.span.end = last.span.start);
                        break;
                    }
                    Token::End => {
                        self.check_brackets_closed()?;
                        self.push(Token::Newline);
                        break;
                    }
                    _ => {}
                }
            }
        }
        // The closing tokens sit at the end of the last line, which is where an error about them belongs.
        let last_line = self.source.strip_suffix('\n').unwrap_or(self.source);
        self.at = last_line.strip_suffix('\r').unwrap_or(last_line).len();
        self.start = self.at;
        for _ in 0..self.indents.len() {
            self.push(Token::Dedent);
        }
        self.push(Token::End);
        Ok(())
    }

    /// Moves to the first token of the next line that has one, and measures the space before it.
    fn next_line(&mut self) -> Option<Indentation> {
        let mut depth = Indentation::default();
        self.start = self.at;
        loop {
            match self.rest().first()? {
                b' ' => depth = Indentation { columns: depth.columns + 1, characters: depth.characters + 1 },
                b'\t' => {
                    depth.columns = (depth.columns + 1).next_multiple_of(TAB_WIDTH);
                    depth.characters += 1;
                }
                b'\x0c' => depth = Indentation::default(),
                b'\r' | b'\n' => (depth, self.start) = (Indentation::default(), self.at + 1),
                b'#' => self.at += line_len(self.rest()) - 1,
                _ => return Some(depth),
            }
            self.at += 1;
        }
    }

    fn indent_to(&mut self, depth: Indentation) -> SyntaxResult<()> {
        let span = self.span();
        let error = |class, message| Err(SyntaxError::new(span, message).with_class(class));
        let mut outer = self.indents.last().copied().unwrap_or_default();
        let deeper = depth.columns > outer.columns;
        if !deeper {
            let kept = self.indents.partition_point(|level| level.columns <= depth.columns);
            outer = self.indents[..kept].last().copied().unwrap_or_default();
            if depth.columns != outer.columns {
                return error(ErrorClass::Indentation, "unindent does not match any outer indentation level");
            }
        }
        if depth.characters.cmp(&outer.characters) != depth.columns.cmp(&outer.columns) {
            return error(ErrorClass::Tab, "inconsistent use of tabs and spaces in indentation");
        }
        if deeper {
            if self.indents.len() + 1 >= MAX_INDENTS {
                return error(ErrorClass::Indentation, "too many levels of indentation");
            }
            self.indents.push(depth);
            self.push(Token::Indent);
        }
        self.start = self.at;
        while self.indents.pop_if(|level| level.columns > depth.columns).is_some() {
            self.push(Token::Dedent);
        }
        Ok(())
    }

    /// Records the next token, or all those of an f-string. [`Token::End`] is returned but not recorded.
    fn scan_token(&mut self) -> SyntaxResult<Token> {
        loop {
            self.skip_blanks();
            self.start = self.at;
            let mut lexer = Token::lexer(&self.source[self.at..]);
            let Some(found) = lexer.next() else { return Ok(Token::End) };
            self.current = found.unwrap_or(Token::Unknown);
            self.at += lexer.span().end;
            match self.current {
                Token::Name | Token::Int | Token::Float | Token::Imaginary if self.is_tolerant => {}
                Token::RightParen | Token::RightBracket | Token::RightBrace if self.is_tolerant => {
                    _ = self.brackets.pop()
                }
                Token::Name if !lexer.slice().is_ascii() => self.check_identifier()?,
                Token::Int | Token::Float | Token::Imaginary => self.check_number()?,
                Token::String => return self.scan_string(),
                Token::LeftParen | Token::LeftBracket | Token::LeftBrace => self.open_bracket()?,
                Token::RightParen | Token::RightBracket | Token::RightBrace => self.close_bracket()?,
                Token::Newline if !self.brackets.is_empty() => continue,
                Token::Comment => {
                    self.at += line_len(self.rest());
                    if !self.keeps_comments {
                        continue;
                    }
                }
                Token::Backslash => {
                    self.join_lines()?;
                    continue;
                }
                Token::Unknown if lexer.slice().starts_with(char::is_control) => {
                    return Err(invalid_character(self.start, char::from(lexer.slice().as_bytes()[0])));
                }
                _ => {}
            }
            self.push(self.current);
            return Ok(self.current);
        }
    }

    fn join_lines(&mut self) -> SyntaxResult<()> {
        let span = self.span();
        let line_break = line_break_len(self.rest());
        self.at += line_break;
        if self.rest().is_empty() {
            self.check_brackets_closed()?;
            Err(SyntaxError::new(span, "unexpected EOF while parsing").incomplete_if(true))
        } else if line_break == 0 {
            let after = Span::new(span.end, span.end);
            Err(SyntaxError::new(after, "unexpected character after line continuation character"))
        } else {
            Ok(())
        }
    }

    fn check_identifier(&self) -> SyntaxResult<()> {
        let is_allowed = |index, c| match index {
            0 => c == '_' || unicode_ident::is_xid_start(c),
            _ => unicode_ident::is_xid_continue(c),
        };
        match self.span().text(self.source).char_indices().find(|&(index, c)| !is_allowed(index, c)) {
            Some((index, c)) => Err(invalid_character(self.start + index, c)),
            None => Ok(()),
        }
    }

    fn open_bracket(&mut self) -> SyntaxResult<()> {
        if self.brackets.len() >= MAX_BRACKETS {
            return Err(SyntaxError::new(self.span(), "too many nested parentheses"));
        }
        self.brackets.push(self.start);
        Ok(())
    }

    fn close_bracket(&mut self) -> SyntaxResult<()> {
        let closer = char::from(self.source.as_bytes()[self.start]);
        let Some(opened_at) = self.brackets.pop() else {
            return Err(SyntaxError::new(self.span(), format!("unmatched '{closer}'")));
        };
        let opener = char::from(self.source.as_bytes()[opened_at]);
        if matches!((opener, closer), ('(', ')') | ('[', ']') | ('{', '}')) {
            return Ok(());
        }
        if let Some(string) = self.enclosing.filter(|_| opener == '{') {
            return Err(SyntaxError::new(self.span(), format!("{}: unmatched '{closer}'", string.noun())));
        }
        let mut message = format!("closing parenthesis '{closer}' does not match opening parenthesis '{opener}'");
        if self.line_of(opened_at) != self.line_of(self.start) {
            message += &format!(" on line {}", self.line_of(opened_at));
        }
        Err(SyntaxError::new(self.span(), message))
    }

    fn check_brackets_closed(&self) -> SyntaxResult<()> {
        let Some(&opened_at) = self.brackets.last() else { return Ok(()) };
        let span = Span::between(opened_at, opened_at + 1);
        Err(SyntaxError::new(span, format!("'{}' was never closed", span.text(self.source))).incomplete_if(true))
    }

    fn line_of(&self, offset: usize) -> u32 {
        Lines::new(self.source).line(offset as u32)
    }
}

fn invalid_character(offset: usize, c: char) -> Box<SyntaxError> {
    let code = u32::from(c);
    let message = if super::literal::is_printable(c) {
        format!("invalid character '{c}' (U+{code:04X})")
    } else {
        format!("invalid non-printable character U+{code:04X}")
    };
    SyntaxError::new(Span::between(offset, offset + c.len_utf8()), message)
}
