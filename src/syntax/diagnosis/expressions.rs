//! Slips inside an expression: a missing comma or `else`, `=` for `==`, and malformed fields of f-strings.

use super::{Diagnosis, Site};
use crate::syntax::builder::misplaced_equals;
use crate::syntax::{Span, SyntaxError, Token};

fn error(span: Span, message: &str) -> Diagnosis {
    Some(SyntaxError::new(span, message))
}

impl Site<'_> {
    pub(super) fn bad_expression(&self) -> Diagnosis {
        (self.missing_operand())
            .or_else(|| self.missing_else())
            .or_else(|| self.bad_loop_clause())
            .or_else(|| self.bad_equals())
            .or_else(|| self.adjacent_operands())
            .or_else(|| self.missing_dict_colon())
    }

    /// Whether the bracket at `index` follows an operand, and so starts a call or a subscript.
    fn is_trailer(&self, index: usize) -> bool {
        self.before(index) == Token::Name || self.before(index).closes()
    }

    fn in_call(&self) -> bool {
        self.open_bracket().is_some_and(|open| self.token(open) == Token::LeftParen && self.is_trailer(open))
    }

    fn in_braces(&self) -> bool {
        self.open_bracket().is_some_and(|open| self.token(open) == Token::LeftBrace)
    }

    fn missing_operand(&self) -> Diagnosis {
        use Token::*;
        let previous = self.span(self.at.checked_sub(1)?);
        match (self.previous(), self.found()) {
            (Equal, Comma | RightParen) if self.in_call() => {
                error(self.span(self.at - 2).to(previous), "expected argument value expression")
            }
            (Colon, Comma | RightBrace) if self.in_braces() => {
                error(previous, "expression expected after dictionary key and ':'")
            }
            (Colon, Star) if self.in_braces() => self.here("cannot use a starred expression in a dictionary value"),
            (Star, Comma | RightParen | RightBracket | Colon) if self.before(self.at - 1).opens() => {
                self.here("Invalid star expression")
            }
            (LeftParen, DoubleStar) => self.here("cannot use double starred expression here"),
            (Plus | Minus | Star | Slash | DoubleSlash | Percent | At | Tilde, Not) => {
                let (_, operand) = self.operand_from(self.at)?;
                error(operand.span, "'not' after an operator must be parenthesized")
            }
            (
                Else,
                Pass | Return | Raise | Break | Continue | Del | Yield | Assert | Import | From | Global | Nonlocal,
            ) => self.here("expected expression after 'else', but statement is given"),
            (Pass | Break | Continue, If) => error(previous, "expected expression before 'if', but statement is given"),
            _ => Option::None,
        }
    }

    fn missing_else(&self) -> Diagnosis {
        if !self.expects("else") || self.expects("pass") || self.found() == Token::Colon {
            return None;
        }
        let (first, _) = self.operand_before(self.nearest(&[Token::If])?)?;
        error(self.span(first).to(self.span(self.at - 1)), "expected 'else' after 'if' expression")
    }

    fn bad_loop_clause(&self) -> Diagnosis {
        let open = self.open_bracket()?;
        if self.found() != Token::For {
            let keyword = self.nearest(&[Token::For, Token::In]).filter(|&index| self.token(index) == Token::For)?;
            return (keyword + 1 < self.at).then(|| self.here("'in' expected after for-loop variables"))?;
        }
        let earlier = self.nearest(&[Token::Comma, Token::Equal])?;
        if self.token(earlier) == Token::Equal {
            let span = self.span(earlier - 1).to(self.span(earlier));
            return error(span, "invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
        }
        let target = self.span(open + 1).to(self.span(self.at - 1));
        (self.token(open) != Token::LeftParen && !self.is_trailer(open))
            .then(|| SyntaxError::new(target, "did you forget parentheses around the comprehension target?"))
    }

    fn bad_equals(&self) -> Diagnosis {
        let is_condition = matches!(self.token(self.line_start(self.at)), Token::If | Token::Elif | Token::While);
        if self.found() != Token::Equal || self.in_call() || !(is_condition || self.open_bracket().is_some()) {
            return None;
        }
        let (_, left) = self.operand_before(self.at)?;
        let (end, right) = self.operand_from(self.at + 1)?;
        misplaced_equals(left, right.span).filter(|_| self.token(end) != Token::Equal)
    }

    fn adjacent_operands(&self) -> Diagnosis {
        let (end, second) = self.operand_from(self.at)?;
        let (start, first) = self.operand_before(self.at)?;
        if self.previous().is_string() && self.token(end).is_string() {
            return error(second.span, "invalid syntax. Is this intended to be part of the string?");
        }
        // A name before a string is more likely a mistyped prefix.
        let is_prefix = start + 1 == self.at && self.previous() == Token::Name && self.found() == Token::String;
        let in_expression = self.open_bracket().is_some() && self.expects("+");
        (in_expression && !is_prefix)
            .then(|| SyntaxError::new(first.span.to(second.span), "invalid syntax. Perhaps you forgot a comma?"))
    }

    fn missing_dict_colon(&self) -> Diagnosis {
        if !self.in_braces() || !self.expects(":") || !matches!(self.found(), Token::Comma | Token::RightBrace) {
            return None;
        }
        let key_end = self.span(self.at - 1).end;
        error(Span::new(key_end - 1, key_end), "':' expected after dictionary key")
    }

    /// Explains a failure directly inside the braces of an f-string's field.
    pub(super) fn bad_field(&self) -> Diagnosis {
        use Token::*;
        let open = self.open_bracket().filter(|&open| self.token(open) == LeftBrace)?;
        let before = self.before(open);
        if !matches!(before, RightBrace | FStringStart | TStringStart | FStringText | FStringRawText | FormatColon) {
            return Option::None;
        }
        let around = |&inner: &usize| self.leftwards(inner).last().unwrap_or(inner).checked_sub(1);
        let mut openers = std::iter::successors(Some(open), around).map(|index| self.token(index));
        let is_template = openers.find(|token| matches!(token, FStringStart | TStringStart)) == Some(TStringStart);
        let noun = if is_template { "t-string" } else { "f-string" };
        let message = match (self.previous(), self.found()) {
            (LeftBrace, Equal | Bang | FormatColon | RightBrace) => {
                format!("valid expression required before '{}'", self.span(self.at).text(self.source))
            }
            (LeftBrace, _) => "expecting a valid expression after '{'".to_owned(),
            (Bang, FormatColon | RightBrace) => "missing conversion character".to_owned(),
            (Bang, _) => "invalid conversion character".to_owned(),
            (_, FormatColon) if self.nearest(&[Lambda]).is_some() => {
                "lambda expressions are not allowed without parentheses".to_owned()
            }
            _ if self.nearest(&[Bang]).is_some() => "expecting ':' or '}'".to_owned(),
            (Equal, _) => "expecting '!', or ':', or '}'".to_owned(),
            _ => {
                return self
                    .adjacent_operands()
                    .or_else(|| self.here(format!("{noun}: expecting '=', or '!', or ':', or '}}'")));
            }
        };
        self.here(format!("{noun}: {message}"))
    }
}
