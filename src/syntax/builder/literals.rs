//! Numbers, strings, f-strings and template strings.

use std::borrow::Cow;

use super::{Builder, List};
use crate::syntax::ast::*;
use crate::syntax::literal::{Decoder, TextKind};
use crate::syntax::scanner::Quoting;
use crate::syntax::{Span, SyntaxWarning, Token, scan_leniently};

/// A replacement field as written.
pub struct Field<'a> {
    pub span: Span,
    pub value: ExprRef<'a>,
    /// Where the token after the value starts.
    pub value_end: u32,
    /// The same for the token after an `=`, as in `f"{x = }"`.
    pub echo_end: Option<u32>,
    /// Where the `!` is, and the letter after it.
    pub conversion: Option<(u32, Identifier<'a>)>,
    pub spec: Option<ExprRef<'a>>,
}

impl<'a> Builder<'a> {
    fn literal(&self, span: Span, literal: Literal<'a>) -> ExprRef<'a> {
        self.leaf(span, ExprKind::Literal(literal))
    }

    fn without_underscores(&self, span: Span) -> &'a str {
        let text = span.text(self.source);
        if text.bytes().any(|byte| byte == b'_') { self.arena.alloc_str(&text.replace('_', "")) } else { text }
    }

    pub fn int(&self, start: u32, end: u32) -> ExprRef<'a> {
        let span = Span::new(start, end);
        let text = self.without_underscores(span);
        let (digits, radix) = match text.as_bytes().get(1) {
            Some(b'x' | b'X') => (&text[2..], 16),
            Some(b'o' | b'O') => (&text[2..], 8),
            Some(b'b' | b'B') => (&text[2..], 2),
            _ => (text, 10),
        };
        let small = i64::from_str_radix(digits, radix.into());
        self.literal(span, small.map_or(Literal::BigInt { digits, radix }, Literal::Int))
    }

    /// A float or an imaginary number.
    pub fn float(&self, start: u32, end: u32) -> ExprRef<'a> {
        let span = Span::new(start, end);
        let text = self.without_underscores(span);
        let digits = text.trim_end_matches(['j', 'J']);
        let value = digits.parse().expect("the scanner matched a float");
        self.literal(span, if digits.len() < text.len() { Literal::Imaginary(value) } else { Literal::Float(value) })
    }

    pub fn string(&mut self, start: u32, end: u32) -> ExprRef<'a> {
        let span = Span::new(start, end);
        let quoting = Quoting::of(span.text(self.source).as_bytes());
        let body = Span::new(start + (quoting.prefix_len + quoting.quote_len) as u32, end - quoting.quote_len as u32);
        if !quoting.is_bytes {
            let text = self.decode(span, body, TextKind::Str, quoting.is_raw);
            return self.literal(span, Literal::Str(text));
        }
        if !body.text(self.source).is_ascii() {
            self.fail(span, "bytes can only contain ASCII literal characters");
        }
        let bytes = self.decode(span, body, TextKind::Bytes, quoting.is_raw);
        self.literal(span, Literal::Bytes(bytes))
    }

    pub fn fstring_text(&mut self, start: u32, end: u32, is_raw: bool) -> ExprRef<'a> {
        let span = Span::new(start, end);
        let text = self.decode(span, span, TextKind::FString, is_raw);
        self.literal(span, Literal::Str(text))
    }

    fn decode(&mut self, token: Span, body: Span, kind: TextKind, is_raw: bool) -> &'a [u8] {
        let mut decoder = Decoder::new(body.text(self.source), kind, is_raw);
        let decoded = decoder.decode();
        if let Some((offset, message)) = decoder.warning {
            let start = body.start + offset as u32;
            self.warnings.push(SyntaxWarning { message, span: Span::new(start, start + 1) });
        }
        match decoded {
            Ok(Cow::Borrowed(text)) => text,
            Ok(Cow::Owned(text)) => self.arena.alloc_slice_copy(&text),
            Err(message) => {
                self.fail(token, message);
                &[]
            }
        }
    }

    /// Joins adjacent literals into one.
    pub fn concatenate(&mut self, pieces: &[ExprRef<'a>]) -> ExprRef<'a> {
        let [first, .., last] = pieces else { return pieces[0] };
        let span = first.span.to(last.span);
        let is_bytes = |piece: &ExprRef| matches!(piece.kind, ExprKind::Literal(Literal::Bytes(_)));
        let is_template = |piece: &ExprRef| matches!(piece.kind, ExprKind::TString(_));
        if let Some(pair) = pieces.windows(2).find(|pair| is_template(&pair[0]) != is_template(&pair[1])) {
            self.fail(pair[0].span.to(pair[1].span), "cannot mix t-string literals with string or bytes literals");
        }
        if is_template(first) {
            return self.tstring(span.start, span.end, pieces);
        }
        if pieces.iter().any(|piece| is_bytes(piece) != is_bytes(first)) {
            self.fail(span, "cannot mix bytes and nonbytes literals");
        }
        if pieces.iter().any(|piece| matches!(piece.kind, ExprKind::FString(_))) {
            return self.fstring(span.start, span.end, pieces);
        }
        let text = self.joined_text(pieces);
        self.literal(span, if is_bytes(first) { Literal::Bytes(text) } else { Literal::Str(text) })
    }

    fn joined_text(&self, literals: &[ExprRef<'a>]) -> &'a [u8] {
        let mut joined = List::new_in(self.arena);
        for literal in literals {
            if let ExprKind::Literal(Literal::Str(text) | Literal::Bytes(text)) = literal.kind {
                joined.extend_from_slice_copy(text);
            }
        }
        joined.into_bump_slice()
    }

    pub fn fstring(&mut self, start: u32, end: u32, pieces: &[ExprRef<'a>]) -> ExprRef<'a> {
        self.expr(start, end, ExprKind::FString(self.parts(pieces)))
    }

    pub fn tstring(&mut self, start: u32, end: u32, pieces: &[ExprRef<'a>]) -> ExprRef<'a> {
        self.expr(start, end, ExprKind::TString(self.parts(pieces)))
    }

    /// The parts that `pieces` make, with nested strings spliced in and each run of text made one.
    fn parts(&self, pieces: &[ExprRef<'a>]) -> Exprs<'a> {
        let mut flat = List::with_capacity_in(pieces.len(), self.arena);
        for &piece in pieces {
            match piece.kind {
                ExprKind::FString(parts) | ExprKind::TString(parts) => flat.extend_from_slice(parts),
                ExprKind::Literal(Literal::Str([])) => {}
                _ => flat.push(piece),
            }
        }
        let is_text = |part: &ExprRef| matches!(part.kind, ExprKind::Literal(_));
        let mut parts = List::with_capacity_in(flat.len(), self.arena);
        parts.extend(flat.chunk_by(|left, right| is_text(left) && is_text(right)).map(|run| match run {
            [first, .., last] => self.literal(first.span.to(last.span), Literal::Str(self.joined_text(run))),
            _ => run[0],
        }));
        parts.into_bump_slice()
    }

    /// A replacement field, after its own source if it asks for that.
    pub fn field(&mut self, field: &Field<'a>, is_template: bool) -> ExprRef<'a> {
        let &Field { span, value, value_end, echo_end, conversion, spec } = field;
        let noun = if is_template { "t-string" } else { "f-string" };
        let conversion = conversion.map(|(bang, letter)| self.conversion(noun, bang, letter));
        let conversion = conversion.or((echo_end.is_some() && spec.is_none()).then_some(Conversion::Repr));
        let source = is_template.then(|| self.source_literal(Span::new(span.start + 1, value_end)));
        let field = self.expr(span.start, span.end, ExprKind::Field { value, source, conversion, spec });
        let Some(echo_end) = echo_end else { return field };
        self.fstring(span.start, span.end, &[self.source_literal(Span::new(span.start + 1, echo_end)), field])
    }

    fn source_literal(&self, span: Span) -> ExprRef<'a> {
        self.literal(span, Literal::Str(self.arena.alloc_slice_copy(echoed(span.text(self.source)).as_bytes())))
    }

    fn conversion(&mut self, noun: &str, bang: u32, letter: Identifier) -> Conversion {
        if letter.span.start != bang + 1 {
            let message = format!("{noun}: conversion type must come right after the exclamation mark");
            self.fail(Span::new(bang, letter.span.end), message);
        }
        match letter.name.as_str() {
            "s" => Conversion::Str,
            "r" => Conversion::Repr,
            "a" => Conversion::Ascii,
            other => {
                let message = format!("{noun}: invalid conversion character '{other}': expected 's', 'r', or 'a'");
                self.fail(letter.span, message);
                Conversion::Repr
            }
        }
    }
}

/// Source as an f-string echoes it: without comments, and with every line break a line feed.
fn echoed(source: &str) -> String {
    let mut text = source.to_owned();
    for comment in scan_leniently(source).iter().rev().filter(|lexeme| lexeme.token == Token::Comment) {
        text.replace_range(comment.span.range(), "");
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}
