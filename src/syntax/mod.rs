//! Turns source text into a syntax tree, or into an error that names the cause.
//!
//! ```text
//! text --scanner--> tokens --grammar/python.lalrpop + builder--> ast
//!                      \--diagnosis--> why the parser stopped
//! ```
//!
//! Not here: errors that depend on scopes or on enclosing statements, such as `break` outside a loop.

pub mod ast;
mod builder;
mod diagnosis;
mod dump;
mod error;
mod literal;
mod names;
pub mod nodes;
mod scanner;
mod source;
mod stop;
#[cfg(test)]
mod tests;
mod token;
mod unparse;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/python.rs"
);

pub use bumpalo::Bump as Arena;
use lalrpop_util::ParseError;

use ast::Block;
use builder::Builder;
pub use dump::{dump_ast, dump_tokens};
pub use error::{ErrorClass, Location, SyntaxError, SyntaxResult, SyntaxWarning};
pub use literal::quote;
pub use names::Names;
pub use scanner::{scan_as_written, scan_leniently};
pub use source::{Lines, Position, Span};
pub use stop::Stop;
pub use token::{Lexeme, Token};
pub use unparse::unparse;

/// What a source is expected to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Module,
    /// A module of our own library, whose annotations are for type checkers only and are left out of its code.
    Library,
    /// One expression.
    Eval,
    /// Statements typed at the prompt, where the value of an expression is shown.
    Interactive,
    /// The `(int, str) -> bool` of a type comment. Its body is a statement for each type.
    Signature,
}

/// A parsed source. In [`Mode::Eval`] its body is one expression statement.
pub struct Tree<'a> {
    pub body: Block<'a>,
    pub names: Names<'a>,
    pub warnings: Vec<SyntaxWarning>,
}

pub fn parse<'a>(source: &'a str, mode: Mode, arena: &'a Arena) -> SyntaxResult<Tree<'a>> {
    parse_until(Stop::never(), source, mode, arena)
}

pub fn parse_until<'a>(stop: Stop, source: &'a str, mode: Mode, arena: &'a Arena) -> SyntaxResult<Tree<'a>> {
    let scanned = scanner::scan(source, mode, stop);
    let mut builder = Builder::new(source, arena);
    let start = match mode {
        Mode::Eval => Token::StartExpression,
        Mode::Signature => Token::StartSignature,
        _ => Token::StartStatements,
    };
    let parsed = run_parser(&mut builder, start, scanned.lexemes.iter().copied().take_while(|_| !stop.is_wanted()));
    stop.check()?;
    match (parsed, builder.error) {
        (Ok(body), None) => Ok(Tree { body, names: builder.names, warnings: builder.warnings }),
        (parsed, invalid) => Err(diagnosis::explain(source, scanned, parsed.err(), invalid)),
    }
}

/// Whether a prompt should read another line before it runs `source`, the lines typed so far.
///
/// A compound statement can always go on, so it takes a blank line to end one.
pub fn needs_more_lines(source: &str) -> bool {
    let last_line = source.rsplit_once('\n').map_or(source, |(_, last)| last);
    let ends_with_blank_line = source.contains('\n') && last_line.trim().is_empty();
    match parse(source, Mode::Interactive, &Arena::new()) {
        Ok(tree) => !ends_with_blank_line && tree.body.last().is_some_and(|last| last.is_compound()),
        Err(error) => {
            error.incomplete
                && (!ends_with_blank_line || scanner::scan(source, Mode::Interactive, Stop::never()).error.is_some())
        }
    }
}

/// Where the parser stopped, and the grammar's names for the tokens that it would have taken there.
struct Stuck {
    index: usize,
    expected: Vec<String>,
}

fn run_parser<'a>(
    builder: &mut Builder<'a>,
    start: Token,
    lexemes: impl Iterator<Item = Lexeme>,
) -> Result<Block<'a>, Stuck> {
    let mut taken = 0;
    let tokens = lexemes.inspect(|_| taken += 1).map(|lexeme| (lexeme.span.start, lexeme.token, lexeme.span.end));
    let parsed = grammar::SourceParser::new().parse(builder, std::iter::once((0, start, 0)).chain(tokens));
    parsed.map_err(|error| match error {
        ParseError::UnrecognizedToken { expected, .. } => Stuck { index: taken - 1, expected },
        _ => Stuck { index: taken, expected: Vec::new() },
    })
}
