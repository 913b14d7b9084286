//! The module `_tokenize`. It reads all the lines at the first step, but raises an error only when its turn comes.

use std::cell::{Cell, OnceCell, RefCell};

use crate::compile::{Source, Stop};
use crate::object::poll;
use crate::prelude::*;
use crate::syntax::{self, Lexeme, SyntaxError, Token};
use crate::types::module::NativeModule;
use crate::types::str::StrData;
use crate::vm::{import, source};

pub static MODULE: NativeModule = NativeModule {
    name: "_tokenize",
    doc: "The scanner, for the module tokenize.",
    functions: &[],
    types: &[&TOKENIZER],
    attributes: None,
};

pub struct TokenizerData {
    readline: Value,
    encoding: Option<Value>,
    /// Comments and every line break are wanted, and all operators are of one kind.
    extra_tokens: bool,
    scanned: OnceCell<Scanned>,
}

struct Scanned {
    text: String,
    /// Each line as it was read, and where it starts in the text. There it has a line break even if it had none.
    lines: Vec<(usize, Str)>,
    lexemes: RefCell<std::vec::IntoIter<Lexeme>>,
    error: Field<Option<Value>>,
    /// The last place that was asked for: an offset, its line and its column.
    cursor: Cell<(usize, usize, usize)>,
    /// For each string with fields that is open, the number of the kind of its first token.
    strings: RefCell<Vec<u8>>,
}

type Tokenizer = Ref<TokenizerData>;

payload!(TokenizerData, TOKENIZER, trace: readline, scanned);
trace_fields!(Scanned: error);

py_type! {
    /// An iterator over the tokens of the lines that a function gives.
    static TOKENIZER: TokenizerData = "_tokenize.TokenizerIter" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: Tokenizer::next },
    }
}

impl Tokenizer {
    fn read_line(&self) -> PyResult<Option<Str>> {
        let Some(line) = self.readline.call(&[]).map(Some).or_else(Error::end_of_iteration)? else { return Ok(None) };
        let line = match (&self.encoding, line.cast::<StrData>()) {
            (None, Some(_)) => line,
            (None, None) => raise!(TYPE_ERROR, "readline() returned a non-string object"),
            (Some(_), Some(_)) => raise!(TYPE_ERROR, "readline() returned a non-bytes object"),
            (Some(encoding), None) => line.call_method(name!("decode"), &[encoding.clone(), "replace".into()])?,
        };
        let line = line.str()?;
        Ok((!line.to_str()?.is_empty()).then_some(line))
    }

    fn scan(&self) -> PyResult<Scanned> {
        let (mut text, mut lines) = (String::new(), Vec::new());
        let mut read_all = || -> PyResult<()> {
            while let Some(line) = self.read_line()? {
                check_interrupt()?;
                text.try_reserve(line.as_bytes().len() + 1)?;
                lines.push((text.len(), line.clone()));
                text += line.to_str()?;
                text.extend((!text.ends_with('\n')).then_some('\n'));
            }
            Ok(())
        };
        let unreadable = read_all().err();
        source::check_room(text.len() / 16)?;
        let (mut lexemes, unscannable) = syntax::scan_as_written(&text, self.extra_tokens, Stop(poll::stop_flag()));
        check_interrupt()?;
        lexemes.retain(|lexeme| match lexeme.token {
            Token::Comment | Token::LineBreak => self.extra_tokens,
            _ => unreadable.is_none() || (lexeme.span.start as usize) < text.len(),
        });
        let error = unreadable.or_else(|| unscannable.map(|error| refusal(*error, &text, lines.len())));
        let (lexemes, error) = (RefCell::new(lexemes.into_iter()), Field::new(error.map(|error| error.0.into())));
        Ok(Scanned { text, lines, lexemes, error, cursor: Cell::default(), strings: RefCell::default() })
    }

    fn next(&self) -> PyResult<Option<Value>> {
        let scanned = match self.scanned.get() {
            Some(scanned) => scanned,
            None => self.scan().map(|scanned| self.scanned.get_or_init(|| scanned))?,
        };
        let Some(Lexeme { token, span }) = scanned.lexemes.borrow_mut().next() else {
            return scanned.error.take().and_then(|error| error.downcast().ok()).map_or(Ok(None), |it| Err(Error(it)));
        };
        let (mut text, start) = (span.text(&scanned.text), scanned.place(span.start as usize));
        let is_line_break = matches!(token, Token::Newline | Token::LineBreak);
        let end = if is_line_break { (start.0, start.1 + text.len()) } else { scanned.place(span.end as usize) };
        if is_line_break && scanned.lines.get(start.0).is_some_and(|(_, line)| !line.as_bytes().ends_with(b"\n")) {
            text = "";
        }
        let kind = match scanned.kind_of(token) {
            OPERATOR if !self.extra_tokens => {
                let exact = import::module("token")?.get_attr(name!("EXACT_TOKEN_TYPES"))?;
                exact.try_get_item(&text.into())?.unwrap_or_else(|| OPERATOR.into())
            }
            kind => kind.into(),
        };
        let line = match scanned.lines.get(start.0..scanned.lines.len().min(end.0 + 1)) {
            Some([(_, only)]) => only.clone(),
            several => Str::concat(&Vec::from_iter(several.into_iter().flatten().map(|(_, line)| line.to_value())))?,
        };
        let [start, end] = [start, end].map(|(line, column)| Value::from((line + 1, column)));
        Ok(Some(Tuple::from([kind, text.into(), start, end, line.into()]).into()))
    }
}

fn refusal(error: SyntaxError, text: &str, line_count: usize) -> Error {
    if !error.message.ends_with("was never closed") && error.message != "unexpected EOF while parsing" {
        return source::syntax_error(&error, &Source { file_name: "<string>".to_owned(), text: text.into() });
    }
    let place = Tuple::from(["<string>".into(), line_count.into(), 0.into(), Value::NONE]);
    Error::with_args(&exc::SYNTAX_ERROR, &["unexpected EOF in multi-line statement".into(), place.into()])
}

const OPERATOR: u32 = 55;

impl Scanned {
    /// The line, from 0, and the column of an offset. It counts on from the last, or a long line would take long.
    fn place(&self, offset: usize) -> (usize, usize) {
        let (mut from, mut line, mut column) =
            Some(self.cursor.get()).filter(|last| last.0 <= offset).unwrap_or_default();
        let start_of = |line: usize| self.lines.get(line).map_or(self.text.len(), |&(start, _)| start);
        while line < self.lines.len() && start_of(line + 1) <= offset {
            (from, line, column) = (start_of(line + 1), line + 1, 0);
        }
        column += self.text.get(from..offset).map_or(0, |between| between.chars().count());
        self.cursor.set((offset, line, column));
        (line, column)
    }

    /// The number that the module `token` has for a token's kind.
    fn kind_of(&self, token: Token) -> u32 {
        let mut strings = self.strings.borrow_mut();
        u32::from(match token {
            Token::End => 0,
            _ if token == Token::Name || token.is_keyword() => 1,
            _ if token.is_number() => 2,
            Token::String => 3,
            Token::Newline => 4,
            Token::Indent => 5,
            Token::Dedent => 6,
            Token::FStringStart => *strings.push_mut(59),
            Token::TStringStart => *strings.push_mut(62),
            Token::FStringText => strings.last().map_or(0, |first| first + 1),
            Token::FStringEnd => strings.pop().map_or(0, |first| first + 2),
            Token::Comment => 65,
            Token::LineBreak => 66,
            _ => return OPERATOR,
        })
    }
}

methods! { static METHODS;
    /// Take the lines from `readline`, which gives bytes if there is an encoding.
    fn __new__(_class: &Type, readline: Value, /, *, extra_tokens: bool, encoding?: &Str) -> Tokenizer {
        Ok(Ref::alloc(TokenizerData { readline, encoding: encoding.map(Value::from), extra_tokens, scanned: OnceCell::new() }))
    }
}
