//! Lines from rows.

use super::dialect::{Dialect, Options, Quoting, is_line_break};
use super::failure;
use crate::prelude::*;
use crate::types::text::{Builder, Text};

pub struct Writer {
    /// The file's `write` method.
    pub write: Value,
    pub dialect: Dialect,
}

payload!(Writer, WRITER, trace: write);

py_type! {
    /// Writes the rows of a table to a file.
    pub static WRITER: Writer = "_csv.writer" { methods: [METHODS], }
}

fn is_number(value: &Value) -> bool {
    value.has_index()
        || [name!("__float__"), name!("__int__"), name!("__complex__")]
            .iter()
            .any(|name| value.ty().lookup(name).is_some())
}

fn write_field(options: &Options, line: &mut Builder, value: &Value, is_alone: bool) -> PyResult<()> {
    let text = match Str::of(value) {
        Some(text) => text.clone(),
        None if value.is_none() => Str::empty(),
        None => value.str()?,
    };
    let never_quotes = options.quoting == Quoting::Never;
    let mut is_quoted = match options.quoting {
        Quoting::Minimal | Quoting::Never => false,
        Quoting::All => true,
        Quoting::NonNumeric => !is_number(value),
        Quoting::Strings => Str::of(value).is_some(),
        Quoting::NotNull => !value.is_none(),
    };
    if text.is_empty() && (is_alone || (options.delimiter == u32::from(' ') && options.skips_spaces)) {
        if never_quotes || (value.is_none() && matches!(options.quoting, Quoting::Strings | Quoting::NotNull)) {
            return Err(failure(match is_alone {
                true => "single empty field record must be quoted",
                false => "empty field must be quoted if delimiter is a space and skipinitialspace is true",
            }));
        }
        is_quoted = true;
    }
    let is_special = |code| {
        code == options.delimiter
            || [options.quote, options.escape].contains(&Some(code))
            || is_line_break(code)
            || options.line_end.codes().any(|other| other == code)
    };
    let needs_escape =
        |code| never_quotes || Some(code) == options.escape || (Some(code) == options.quote && !options.doubles_quotes);
    is_quoted |= text.codes().any(|code| is_special(code) && !needs_escape(code));
    let quote = options.quote.filter(|_| is_quoted);
    quote.map(|quote| line.push_code(quote)).transpose()?;
    for code in text.codes() {
        if needs_escape(code) && is_special(code) {
            line.push_code(options.escape.ok_or_else(|| failure("need to escape, but no escapechar set"))?)?;
        } else if Some(code) == quote {
            line.push_code(code)?;
        }
        line.push_code(code)?;
    }
    quote.map_or(Ok(()), |quote| line.push_code(quote))
}

fn write_row(writer: &Writer, row: &Value) -> PyResult {
    if !row.is_iterable() {
        return Err(failure(format!("iterable expected, not {}", row.type_name())));
    }
    let fields = row.to_buffer()?;
    let mut line = Builder::new();
    for (index, field) in fields.iter().enumerate() {
        if index > 0 {
            line.push_code(writer.dialect.delimiter)?;
        }
        write_field(&writer.dialect, &mut line, field, fields.len() == 1)?;
    }
    line.push(writer.dialect.line_end.as_bytes())?;
    writer.write.call(&[line.finish::<Str>()?.into()])
}

methods! { static METHODS;
    /// How the table is spelled.
    @getter fn dialect(writer: &Ref<Writer>) -> Dialect { Ok(writer.dialect.clone()) }
    /// Write one row, and give what the file's `write` gave.
    fn writerow(writer: &Ref<Writer>, row: &Value, /) -> Value { write_row(writer, row) }
    /// Write each of the rows.
    fn writerows(writer: &Ref<Writer>, rows: &Value, /) { rows.iter()?.try_for_each(|row| write_row(writer, &row?).map(drop)) }
}
