//! Finds where strings end, and splits f-strings into text and the tokens of their fields (PEP 701).
//!
//! A field is scanned by calling the scanner again, so the native stack is our stack of modes. Every field opens a
//! bracket, and the limit on brackets bounds the depth.

use super::Scanner;
use crate::syntax::source::line_break_len;
use crate::syntax::{Span, SyntaxError, SyntaxResult, Token};

/// How deeply fields may nest inside the format specifications of one f-string.
const MAX_FIELD_DEPTH: usize = 3;

/// How a string literal opens: its prefix and its quotes.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Quoting {
    pub prefix_len: usize,
    pub quote_len: usize,
    pub is_raw: bool,
    pub is_bytes: bool,
    /// It is an f-string or a template string.
    is_formatted: bool,
    is_template: bool,
    quote: u8,
}

impl Quoting {
    /// Reads the opening of the string literal that `text` starts with.
    pub fn of(text: &[u8]) -> Quoting {
        let prefix_len = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (prefix, quoted) = text.split_at(prefix_len);
        let quote = quoted[0];
        Quoting {
            prefix_len,
            quote_len: if quoted.starts_with(&[quote; 3]) { 3 } else { 1 },
            is_raw: has_letter(prefix, b'r'),
            is_bytes: has_letter(prefix, b'b'),
            is_formatted: has_letter(prefix, b'f') || has_letter(prefix, b't'),
            is_template: has_letter(prefix, b't'),
            quote,
        }
    }

    /// What errors call a string that has fields.
    pub fn noun(self) -> &'static str {
        if self.is_template { "t-string" } else { "f-string" }
    }

    fn closes(self, text: &[u8]) -> bool {
        text.starts_with(&[self.quote; 3][..self.quote_len])
    }
}

fn has_letter(prefix: &[u8], letter: u8) -> bool {
    prefix.iter().any(|byte| byte.eq_ignore_ascii_case(&letter))
}

/// The f-string being scanned, and the offset of its prefix.
#[derive(Clone, Copy)]
struct FString {
    quoting: Quoting,
    start: usize,
}

impl Scanner<'_> {
    /// Finishes the string whose prefix and first quote were just matched.
    pub(super) fn scan_string(&mut self) -> SyntaxResult<Token> {
        let quoting = Quoting::of(&self.source.as_bytes()[self.start..]);
        if quoting.prefix_len > 0 {
            self.check_prefix(Span::between(self.start, self.start + quoting.prefix_len))?;
        }
        self.at += quoting.quote_len - 1;
        if quoting.is_formatted {
            let fstring = FString { quoting, start: self.start };
            self.push(if quoting.is_template { Token::TStringStart } else { Token::FStringStart });
            self.scan_fstring_text(fstring, 0)?;
            self.at += quoting.quote_len;
            self.push(Token::FStringEnd);
            return Ok(Token::FStringEnd);
        }
        loop {
            let rest = self.rest();
            self.at += match quoting.quote_len {
                1 => rest.iter().position(|&byte| byte == quoting.quote || matches!(byte, b'\\' | b'\r' | b'\n')),
                _ => memchr::memchr2(quoting.quote, b'\\', rest),
            }
            .unwrap_or(rest.len());
            match self.rest() {
                [] | [b'\r' | b'\n', ..] => return Err(self.unterminated(quoting, self.start)),
                [b'\\', ..] => self.skip_escape(),
                rest if quoting.closes(rest) => break,
                _ => self.at += 1,
            }
        }
        self.at += quoting.quote_len;
        self.push(Token::String);
        Ok(Token::String)
    }

    fn check_prefix(&self, span: Span) -> SyntaxResult<()> {
        let prefix = span.text(self.source).as_bytes();
        for [first, second] in [*b"ub", *b"ur", *b"uf", *b"ut", *b"bf", *b"bt", *b"ft"] {
            if has_letter(prefix, first) && has_letter(prefix, second) {
                let message = format!("'{}' and '{}' prefixes are incompatible", char::from(first), char::from(second));
                return Err(SyntaxError::new(span, message));
            }
        }
        if (1..prefix.len()).any(|index| has_letter(&prefix[..index], prefix[index])) {
            return Err(SyntaxError::new(span, "invalid syntax"));
        }
        Ok(())
    }

    /// Steps over a backslash and the byte or line break that it protects.
    fn skip_escape(&mut self) {
        self.at += 1;
        self.at += line_break_len(self.rest()).max(1).min(self.rest().len());
    }

    fn unterminated(&self, quoting: Quoting, start: usize) -> Box<SyntaxError> {
        let span = Span::between(start, start + 1);
        let closes_enclosing = |outer: Quoting| (outer.quote, outer.quote_len) == (quoting.quote, quoting.quote_len);
        if let Some(outer) = self.enclosing.filter(|&outer| !quoting.is_formatted && closes_enclosing(outer)) {
            return SyntaxError::new(span, format!("{}: expecting '}}'", outer.noun()));
        }
        let text = &self.source.as_bytes()[start..self.at];
        let triple = if quoting.quote_len == 3 { "triple-quoted " } else { "" };
        let kind = if quoting.is_formatted { quoting.noun() } else { "string" };
        let line = self.line_of(self.at - usize::from(self.rest().is_empty()));
        let mut message = format!("unterminated {triple}{kind} literal (detected at line {line})");
        if quoting.quote_len == 1 && !quoting.is_formatted && text.windows(2).any(|pair| pair == [b'\\', quoting.quote])
        {
            message += "; perhaps you escaped the end quote?";
        }
        let can_continue = quoting.quote_len == 3 || text.trim_ascii_end().ends_with(b"\\");
        SyntaxError::new(span, message).incomplete_if(can_continue && self.rest().is_empty())
    }

    /// Scans text and fields up to the closing quote or, inside `depth` fields, up to the end of the specification.
    fn scan_fstring_text(&mut self, fstring: FString, depth: usize) -> SyntaxResult<()> {
        let quoting = fstring.quoting;
        let text_token = if quoting.is_raw { Token::FStringRawText } else { Token::FStringText };
        loop {
            self.current = text_token;
            match self.rest() {
                [b'\r' | b'\n', ..] if quoting.quote_len == 1 && depth > 0 => {
                    let noun = quoting.noun();
                    let message =
                        format!("{noun}: newlines are not allowed in format specifiers for single quoted {noun}s");
                    return Err(SyntaxError::new(Span::between(self.at, self.at), message));
                }
                [b'\r' | b'\n', ..] if quoting.quote_len == 1 => return Err(self.unterminated(quoting, fstring.start)),
                [] => return Err(self.unterminated(quoting, fstring.start)),
                [b'\\', b'{' | b'}', ..] => self.at += 1,
                [b'\\', b'N', b'{', name @ ..] if !quoting.is_raw => {
                    let len =
                        name.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b" -".contains(byte)).count();
                    self.at += 3 + len + usize::from(name.get(len) == Some(&b'}'));
                }
                [b'\\', ..] => self.skip_escape(),
                [b'{', b'{', ..] | [b'}', b'}', ..] if depth == 0 => self.at += 2,
                [b'{', ..] => {
                    self.push_unless_empty(text_token);
                    self.scan_field(fstring, depth + 1)?;
                }
                [b'}', ..] if depth == 0 => {
                    let span = Span::between(self.at, self.at + 1);
                    return Err(SyntaxError::new(span, format!("{}: single '}}' is not allowed", quoting.noun())));
                }
                [b'}', ..] => break,
                rest if quoting.closes(rest) => break,
                _ => self.at += 1,
            }
        }
        self.push_unless_empty(text_token);
        Ok(())
    }

    fn push_unless_empty(&mut self, token: Token) {
        if self.start < self.at {
            self.push(token);
        }
    }

    /// Scans a replacement field, from its `{` to its `}`.
    fn scan_field(&mut self, fstring: FString, depth: usize) -> SyntaxResult<()> {
        if depth > MAX_FIELD_DEPTH {
            return Err(SyntaxError::new(
                Span::between(self.at, self.at + 1),
                format!("{}: expressions nested too deeply", fstring.quoting.noun()),
            ));
        }
        let outer_string = self.enclosing.replace(fstring.quoting);
        let outer_brackets = self.brackets.len();
        loop {
            match self.scan_token()? {
                Token::End => return self.check_brackets_closed(),
                Token::Colon | Token::ColonEqual if self.brackets.len() == outer_brackets + 1 => {
                    // Even `:=` starts a specification here, so take back all but the colon.
                    self.start = self.lexemes.pop().map_or(self.start, |colon| colon.span.start as usize);
                    self.at = self.start + 1;
                    self.push(Token::FormatColon);
                    self.scan_fstring_text(fstring, depth)?;
                    if !self.rest().starts_with(b"}") {
                        let span = Span::between(self.at, self.at + 1);
                        return Err(SyntaxError::new(
                            span,
                            format!("{}: expecting '}}', or format specs", fstring.quoting.noun()),
                        ));
                    }
                }
                _ if self.brackets.len() == outer_brackets => break,
                _ => {}
            }
        }
        self.enclosing = outer_string;
        Ok(())
    }
}
