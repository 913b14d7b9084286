//! Rows from lines.

use std::cell::Cell;

use super::dialect::{Dialect, Options, Quoting, is_line_break};
use super::{FIELD_LIMIT, failure};
use crate::prelude::*;
use crate::types::float::FLOAT;
use crate::types::text::{Builder, Text};

pub struct Reader {
    pub lines: Value,
    pub dialect: Dialect,
    pub line_count: Cell<usize>,
}

payload!(Reader, READER, trace: lines);

py_type! {
    /// An iterator over the rows of a table.
    pub static READER: Reader = "_csv.reader" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: next_row },
    }
}

methods! { static METHODS;
    /// How the table is spelled.
    @getter fn dialect(reader: &Ref<Reader>) -> Dialect { Ok(reader.dialect.clone()) }
    /// How many lines have been read.
    @getter fn line_num(reader: &Ref<Reader>) -> usize { Ok(reader.line_count.get()) }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    BetweenRows,
    BeforeField,
    Bare,
    BareEscape,
    /// The end of the line that comes next does not end the row.
    AfterEscapedBreak,
    Quoted,
    QuotedEscape,
    AfterQuote,
    AfterRow,
}

struct Row<'a> {
    options: &'a Options,
    fields: List,
    field: Builder,
    field_len: isize,
    is_quoted: bool,
}

impl Row<'_> {
    fn add(&mut self, code: u32, next: State) -> PyResult<State> {
        if self.field_len >= FIELD_LIMIT.get() {
            return Err(failure(format!("field larger than field limit ({})", FIELD_LIMIT.get())));
        }
        self.field_len += 1;
        self.field.push_code(code).map(|()| next)
    }

    fn end_field(&mut self, next: State) -> PyResult<State> {
        let text: Str = std::mem::replace(&mut self.field, Builder::new()).finish()?;
        let is_bare = !std::mem::take(&mut self.is_quoted);
        self.field_len = 0;
        let value = match self.options.quoting {
            Quoting::NotNull | Quoting::Strings if is_bare && text.is_empty() => Value::NONE,
            Quoting::NonNumeric | Quoting::Strings if is_bare && !text.is_empty() => {
                FLOAT.as_value().call(&[text.into()])?
            }
            _ => text.into(),
        };
        self.fields.push(value).map(|()| next)
    }

    fn take(&mut self, state: State, code: u32) -> PyResult<State> {
        let options = self.options;
        let is_quote = Some(code) == options.quote && options.quoting != Quoting::Never;
        let is_escape = Some(code) == options.escape;
        match state {
            State::Quoted if is_escape => Ok(State::QuotedEscape),
            State::Quoted if is_quote => Ok(if options.doubles_quotes { State::AfterQuote } else { State::Bare }),
            State::Quoted | State::QuotedEscape => self.add(code, State::Quoted),
            State::BareEscape => {
                self.add(code, if is_line_break(code) { State::AfterEscapedBreak } else { State::Bare })
            }
            State::BetweenRows | State::AfterRow if is_line_break(code) => Ok(State::AfterRow),
            State::AfterRow => Err(failure(
                "new-line character seen in unquoted field - do you need to open the file with newline=''?",
            )),
            _ if is_line_break(code) => self.end_field(State::AfterRow),
            State::BetweenRows | State::BeforeField if is_quote => {
                self.is_quoted = true;
                Ok(State::Quoted)
            }
            State::BetweenRows | State::BeforeField if options.skips_spaces && code == u32::from(' ') => {
                Ok(State::BeforeField)
            }
            _ if code == options.delimiter => self.end_field(State::BeforeField),
            State::AfterQuote if is_quote => self.add(code, State::Quoted),
            State::AfterQuote if options.is_strict => {
                let [delimiter, quote] = [options.delimiter, options.quote.unwrap_or_default()].map(Str::from_code);
                Err(failure(format!("'{delimiter}' expected after '{quote}'")))
            }
            State::AfterQuote => self.add(code, State::Bare),
            _ if is_escape => Ok(State::BareEscape),
            State::AfterEscapedBreak => self.add(code, state),
            _ => self.add(code, State::Bare),
        }
    }

    fn end_line(&mut self, state: State) -> PyResult<State> {
        match state {
            State::BetweenRows | State::AfterRow => Ok(State::BetweenRows),
            State::BeforeField | State::Bare | State::AfterQuote => self.end_field(State::BetweenRows),
            State::BareEscape => self.add('\n'.into(), State::Bare),
            State::QuotedEscape => self.add('\n'.into(), State::Quoted),
            State::Quoted | State::AfterEscapedBreak => Ok(state),
        }
    }
}

fn next_row(reader: &Ref<Reader>) -> PyResult<Option<Value>> {
    let mut row =
        Row { options: &reader.dialect, fields: List::new(), field: Builder::new(), field_len: 0, is_quoted: false };
    let mut state = State::BetweenRows;
    while let Some(line) = reader.lines.next_item()? {
        let Some(line) = Str::of(&line) else {
            let class = line.type_name();
            return Err(failure(format!(
                "iterator should return strings, not {class} (the file should be opened in text mode)"
            )));
        };
        reader.line_count.update(|count| count + 1);
        state = line.codes().try_fold(state, |state, code| row.take(state, code))?;
        state = row.end_line(state)?;
        if state == State::BetweenRows {
            return Ok(Some(row.fields.into()));
        }
        check_interrupt()?;
    }
    match state {
        State::BetweenRows => Ok(None),
        _ if row.options.is_strict => Err(failure("unexpected end of data")),
        _ => row.end_field(state).map(|_| Some(row.fields.into())),
    }
}
