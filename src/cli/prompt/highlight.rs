//! Colours source by the tokens that our scanner finds in it.

use puffadder::{Token, scan_leniently};

use super::{commands, margin};
use crate::cli::console::{Colour, Palette};

fn colour_of(token: Token, previous: Token) -> Option<Colour> {
    match token {
        Token::Comment => Some(Colour::Grey),
        Token::Name if matches!(previous, Token::Def | Token::Class) => Some(Colour::Cyan),
        _ if token.is_keyword() => Some(Colour::Blue),
        _ if token.is_string() => Some(Colour::Green),
        _ if token.is_number() => Some(Colour::Yellow),
        _ => None,
    }
}

pub fn prompt(margin: &str, palette: Palette) -> String {
    palette.paint(Colour::Magenta, margin)
}

/// An input in colour, with the margins of its later lines.
pub fn with_margins(input: &str, palette: Palette) -> String {
    // Each line is painted by itself, so that no colour runs on into a margin.
    let paint =
        |colour, text: &str| Vec::from_iter(text.split('\n').map(|line| palette.paint(colour, line))).join("\n");
    let source = commands::source_in(input);
    let mut shown = paint(Colour::Cyan, &input[..input.len() - source.len()]);
    let (mut end, mut previous) = (0, Token::End);
    for lexeme in scan_leniently(source) {
        let span = lexeme.span.range();
        if let Some((colour, gap)) = colour_of(lexeme.token, previous).zip(source.get(end..span.start)) {
            shown.extend([gap, &paint(colour, lexeme.span.text(source))]);
            end = span.end;
        }
        previous = lexeme.token;
    }
    (shown + &source[end..]).replace('\n', &format!("\n{}", prompt(margin::LATER, palette)))
}
