//! Slips in the shape of a statement: indentation, headers, imports and parameter lists.

use super::{Diagnosis, Site};
use crate::syntax::{ErrorClass, Lines, SyntaxError, Token};

impl Site<'_> {
    pub(super) fn bad_block(&self) -> Diagnosis {
        let message = if self.expects("INDENT") {
            let start = self.line_keyword(self.at - 1);
            let header = self.span(start);
            let statement = match header.text(self.source) {
                "def" => "function definition".to_owned(),
                "class" => "class definition".to_owned(),
                "except" if self.token(start + 1) == Token::Star => "'except*' statement".to_owned(),
                keyword => format!("'{keyword}' statement"),
            };
            let line = Lines::new(self.source).line(header.start);
            format!("expected an indented block after {statement} on line {line}")
        } else if self.expects("except") && !self.expects("pass") {
            return self.here("expected 'except' or 'finally' block");
        } else if self.found() == Token::Indent {
            "unexpected indent".to_owned()
        } else if self.found() == Token::Dedent {
            "unexpected unindent".to_owned()
        } else {
            return None;
        };
        self.here(message).map(|error| error.with_class(ErrorClass::Indentation))
    }

    pub(super) fn bad_statement(&self) -> Diagnosis {
        use Token::*;
        let start = self.line_keyword(self.at);
        let keyword = self.token(start);
        let is_header =
            matches!(keyword, If | Elif | Else | While | For | Try | Except | Finally | With | Def | Class | Case);
        let message = match (keyword, self.previous(), self.found()) {
            (_, _, Newline) if is_header && self.expects(":") && self.nearest(&[Colon]).is_none() => "expected ':'",
            (Except, Star, Colon | Newline) if self.at == start + 2 => "expected one or more exception types",
            (Try | Else | Finally, ..) if self.at == start + 1 => "expected ':'",
            (Def, ..) if self.expects("->") => "expected ':'",
            (Def, Name, _) if self.at == start + 2 => "expected '('",
            (Def | Class | Type, LeftBracket, RightBracket) if self.at == start + 3 => {
                "Type parameter list cannot be empty"
            }
            (Def, Equal, Comma | RightParen) if self.open_bracket() == Some(start + 2) => {
                let equals = self.span(self.at - 1);
                return Some(SyntaxError::new(equals, "expected default value expression"));
            }
            (Def, LeftParen | Comma, LeftParen) => "Function parameters cannot be parenthesized",
            (_, Lambda, LeftParen) => "Lambda expression parameters cannot be parenthesized",
            (Def, Slash, Star) => "expected comma between / and *",
            (Import | From, Import, Newline) => "Expected one or more names after 'import'",
            (From, Comma, Newline) => "trailing comma not allowed without surrounding parentheses",
            (Import, Name, From) => {
                let span = self.span(start).to(self.span(self.at + 1));
                return Some(SyntaxError::new(span, "Did you mean to use 'from ... import ...' instead?"));
            }
            (Elif, ..) if self.at == start && self.follows_else_block() => "'elif' block follows an 'else' block",
            _ => return self.match_without_colon(start).or_else(|| self.print_statement()),
        };
        self.here(message)
    }

    /// Without its colon, `match x` was taken for two names.
    fn match_without_colon(&self, start: usize) -> Diagnosis {
        if self.span(start).text(self.source) != "match" {
            return None;
        }
        let (end, _) = self.operand_from(start + 1)?;
        (self.token(end) == Token::Newline).then(|| SyntaxError::new(self.span(end), "expected ':'"))
    }

    fn follows_else_block(&self) -> bool {
        let mut depth = 0;
        let header = (0..self.at).rev().find(|&index| {
            depth += i32::from(self.token(index) == Token::Dedent) - i32::from(self.token(index) == Token::Indent);
            depth == 0 && self.token(index) == Token::Newline
        });
        header.is_some_and(|end| self.token(self.line_start(end)) == Token::Else)
    }

    fn print_statement(&self) -> Diagnosis {
        let name = self.span(self.at.checked_sub(1)?);
        let function = name.text(self.source);
        if !matches!(function, "print" | "exec") || self.before(self.at - 1) == Token::Dot {
            return None;
        }
        let (_, argument) = self.operand_from(self.at)?;
        let message = format!("Missing parentheses in call to '{function}'. Did you mean {function}(...)?");
        Some(SyntaxError::new(name.to(argument.span), message))
    }
}
