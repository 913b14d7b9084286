//! Settles the choices that need more lookahead than an LR(1) parser has, by giving tokens a kind of their own.
//!
//! `match`, `case` and `type` are keywords only where they start their statement, and the parenthesis in
//! `with (a as b, c):` looks like the start of an expression until long after.

use crate::syntax::{Lexeme, Token};

pub(super) fn resolve(source: &str, lexemes: &mut [Lexeme]) {
    let mut depth = 0;
    // The depths of the blocks that hold the cases of a `match`.
    let mut match_bodies = Vec::new();
    let mut previous = Token::Newline;
    for index in 0..lexemes.len() {
        let (lexeme, after) = (lexemes[index], &lexemes[index + 1..]);
        let starts_line = previous.ends_line();
        lexemes[index].token = match lexeme.token {
            Token::Indent => {
                depth += 1;
                Token::Indent
            }
            Token::Dedent => {
                match_bodies.pop_if(|body| *body == depth);
                depth -= 1;
                Token::Dedent
            }
            Token::Name if starts_line || matches!(previous, Token::Colon | Token::Semicolon) => {
                match lexeme.span.text(source) {
                    "match" if starts_line && is_block_header(after) => {
                        match_bodies.push(depth + 1);
                        Token::Match
                    }
                    "case" if starts_line && (match_bodies.last() >= Some(&depth) || is_block_header(after)) => {
                        Token::Case
                    }
                    "type" if after.first().is_some_and(|next| next.token == Token::Name) => Token::Type,
                    _ => Token::Name,
                }
            }
            Token::LeftParen if previous == Token::With && groups_with_items(after) => Token::WithParen,
            token => token,
        };
        previous = lexeme.token;
    }
}

/// Whether the rest of a line ends with a colon, as no simple statement does.
fn is_block_header(rest: &[Lexeme]) -> bool {
    let line = rest.iter().map(|lexeme| lexeme.token).take_while(|&token| token != Token::Newline);
    line.filter(|&token| token != Token::Comment).last() == Some(Token::Colon)
}

/// Whether the parenthesis before `inside` spans the whole header, and holds nothing that only an expression can.
fn groups_with_items(inside: &[Lexeme]) -> bool {
    let mut depth = 0;
    let mut starts_item = true;
    for (index, lexeme) in inside.iter().enumerate() {
        match lexeme.token {
            token if token.opens() => depth += 1,
            token if token.closes() && depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            Token::RightParen => {
                let next = inside.get(index + 1).map(|next| next.token);
                return index > 0 && matches!(next, Some(Token::Colon | Token::Newline));
            }
            Token::For | Token::Yield | Token::ColonEqual => return false,
            Token::Star if starts_item => return false,
            _ => {}
        }
        starts_item = lexeme.token == Token::Comma;
    }
    false
}
