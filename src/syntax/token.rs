//! The kinds of token, and the patterns that logos finds them by.
//!
//! A token carries no value: whoever needs one reads the source under its span. Kinds without a pattern depend on
//! context, so the scanner or the soft-keyword pass makes them.

use logos::Logos;

use super::Span;

/// A token and the place where it was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    /// What kind it is.
    pub token: Token,
    /// Where its text lies.
    pub span: Span,
}

/// A kind of token.
#[allow(missing_docs, reason = "a pattern says what it matches")]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(subpattern digits = r"[0-9](_?[0-9])*")]
#[logos(subpattern exponent = r"[eE][+-]?(?&digits)")]
#[logos(subpattern float = r"((?&digits)\.(?&digits)?|\.(?&digits))(?&exponent)?|(?&digits)(?&exponent)")]
#[rustfmt::skip]
pub enum Token {
    /// The pattern takes every non-ASCII character; the scanner then checks them against Unicode's rules.
    #[regex(r"[A-Za-z_[^\x00-\x7f]][A-Za-z0-9_[^\x00-\x7f]]*")] Name,
    #[regex(r"(?&digits)|0[xX](_?[0-9a-fA-F])+|0[oO](_?[0-7])+|0[bB](_?[01])+")] Int,
    #[regex(r"(?&float)")] Float,
    #[regex(r"((?&float)|(?&digits))[jJ]")] Imaginary,
    /// The pattern finds the prefix and the first quote; the scanner finds the end.
    #[regex(r#"[bBfFrRtTuU]{0,3}['"]"#)] String,
    /// The scanner extends it to the end of the line.
    #[token("#")] Comment,
    #[regex(r"\r\n?|\n")] Newline,
    #[token("\\")] Backslash,

    #[token("False")] False,
    #[token("None")] None,
    #[token("True")] True,
    #[token("and")] And,
    #[token("as")] As,
    #[token("assert")] Assert,
    #[token("async")] Async,
    #[token("await")] Await,
    #[token("break")] Break,
    #[token("class")] Class,
    #[token("continue")] Continue,
    #[token("def")] Def,
    #[token("del")] Del,
    #[token("elif")] Elif,
    #[token("else")] Else,
    #[token("except")] Except,
    #[token("finally")] Finally,
    #[token("for")] For,
    #[token("from")] From,
    #[token("global")] Global,
    #[token("if")] If,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("is")] Is,
    #[token("lambda")] Lambda,
    #[token("nonlocal")] Nonlocal,
    #[token("not")] Not,
    #[token("or")] Or,
    #[token("pass")] Pass,
    #[token("raise")] Raise,
    #[token("return")] Return,
    #[token("try")] Try,
    #[token("while")] While,
    #[token("with")] With,
    #[token("yield")] Yield,

    #[token("(")] LeftParen,
    #[token(")")] RightParen,
    #[token("[")] LeftBracket,
    #[token("]")] RightBracket,
    #[token("{")] LeftBrace,
    #[token("}")] RightBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,
    #[token("->")] Arrow,
    #[token("!")] Bang,
    #[token("=")] Equal,
    #[token(":=")] ColonEqual,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("**")] DoubleStar,
    #[token("/")] Slash,
    #[token("//")] DoubleSlash,
    #[token("%")] Percent,
    #[token("@")] At,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("^")] Caret,
    #[token("~")] Tilde,
    #[token("<<")] LeftShift,
    #[token(">>")] RightShift,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,
    #[token("==")] DoubleEqual,
    #[token("!=")] NotEqual,
    /// Any of `+=`, `-=` and their kin.
    #[regex(r"([-+*/%@&|^]|\*\*|//|<<|>>)=")] OperatorEqual,

    /// A line break that ends no statement. The parser sees none.
    LineBreak,
    Indent,
    Dedent,
    End,
    /// A character that starts no token.
    Unknown,

    FStringStart,
    /// The start of a template string, whose other tokens are an f-string's.
    TStringStart,
    FStringText,
    FStringRawText,
    /// The colon that starts a format specification.
    FormatColon,
    FStringEnd,

    Match,
    Case,
    Type,
    /// A parenthesis that groups the items of a `with` statement, where it does not start an expression.
    WithParen,

    /// The parser's first token, which tells it what to expect.
    StartStatements,
    StartExpression,
    StartSignature,
}

impl Token {
    /// Whether this is a keyword, or a soft keyword that is used as one.
    pub fn is_keyword(self) -> bool {
        (Token::False as u8..=Token::Yield as u8).contains(&(self as u8))
            || matches!(self, Token::Match | Token::Case | Token::Type)
    }

    /// Whether this is an int, a float or an imaginary literal.
    pub fn is_number(self) -> bool {
        matches!(self, Token::Int | Token::Float | Token::Imaginary)
    }

    /// Whether this is a string literal or a literal part of an f-string.
    pub fn is_string(self) -> bool {
        use Token::*;
        matches!(self, String | FStringStart | TStringStart | FStringText | FStringRawText | FStringEnd)
    }

    /// Whether this is an opening bracket, or the start of an f-string.
    pub fn opens(self) -> bool {
        use Token::*;
        matches!(self, LeftParen | LeftBracket | LeftBrace | WithParen | FStringStart | TStringStart)
    }

    /// Whether this is a closing bracket, or the end of an f-string.
    pub fn closes(self) -> bool {
        matches!(self, Token::RightParen | Token::RightBracket | Token::RightBrace | Token::FStringEnd)
    }

    /// Whether a logical line starts after this token.
    pub(super) fn ends_line(self) -> bool {
        matches!(self, Token::Newline | Token::Indent | Token::Dedent)
    }
}
