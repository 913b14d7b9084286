//! Names what is wrong with a malformed number.
//!
//! The patterns match only well-formed numbers, so a bad one shows up as a good one with something stuck to it.

use super::Scanner;
use crate::syntax::{Span, SyntaxError, SyntaxResult, Token};

/// The keywords that may follow a number with no space between, as in `1if x else 2`.
const ADJACENT_KEYWORDS: [&str; 8] = ["and", "else", "for", "if", "in", "is", "not", "or"];

impl Scanner<'_> {
    pub(super) fn check_number(&mut self) -> SyntaxResult<()> {
        let text = self.span().text(self.source).as_bytes();
        let rest = self.rest();
        if rest.first().is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_') {
            let has_bare_prefix = text == b"0" && b"xXoObB".contains(&rest[0]);
            if has_bare_prefix || !ADJACENT_KEYWORDS.iter().any(|keyword| rest.starts_with(keyword.as_bytes())) {
                self.at += usize::from(has_bare_prefix);
                return Err(self.malformed_number());
            }
        }
        let zeros = text.iter().take_while(|byte| matches!(byte, b'0' | b'_')).count();
        if self.current == Token::Int && zeros > 0 && text.get(zeros).is_some_and(u8::is_ascii_digit) {
            return Err(SyntaxError::new(
                Span::between(self.start, self.start + zeros),
                "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers",
            ));
        }
        Ok(())
    }

    fn malformed_number(&self) -> Box<SyntaxError> {
        let kind = match self.span().text(self.source).as_bytes() {
            [b'0', b'x' | b'X', ..] => "hexadecimal",
            [b'0', b'o' | b'O', ..] => "octal",
            [b'0', b'b' | b'B', ..] => "binary",
            [.., b'j' | b'J'] => "imaginary",
            _ => "decimal",
        };
        let at = self.at + usize::from(self.rest().starts_with(b"_"));
        match self.source.as_bytes().get(at) {
            Some(&digit @ b'0'..=b'9') if matches!(kind, "octal" | "binary") => {
                let message = format!("invalid digit '{}' in {kind} literal", char::from(digit));
                SyntaxError::new(Span::between(at, at + 1), message)
            }
            _ => SyntaxError::new(Span::between(at - 1, at), format!("invalid {kind} literal")),
        }
    }
}
