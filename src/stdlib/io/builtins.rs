//! `print`, `input` and `open`.

use super::standard::Standard;
use super::text::{Options, TextData, TextFile};
use super::{layer, open, standard};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::str::StrData;

/// Write the values' text, one piece after another.
#[inline(always)]
fn write_all(
    values: &[Value],
    sep: &Str,
    end: &Str,
    write: impl Fn(&Str) -> PyResult<()>,
    show: impl Fn(&Value) -> PyResult<Str>,
) -> PyResult<()> {
    for (index, value) in values.iter().enumerate() {
        if index > 0 {
            write(sep)?;
        }
        write(&show(value)?)?;
    }
    write(end)
}

#[inline]
fn print_to(file: &Value, values: &[Value], sep: &Str, end: &Str) -> PyResult<()> {
    let Some(text) = layer::pristine::<TextData>(file) else {
        return write_all(
            values,
            sep,
            end,
            |text| file.call_method(name!("write"), &[text.into()]).map(drop),
            Value::str,
        );
    };
    // Even an unbuffered line goes out in one piece, unless a script's code could see that it has not.
    let show = |value: &Value| {
        let runs_no_code = value.header().is_none() || value.exact::<StrData>().is_some();
        if runs_no_code { value.str() } else { text.end_write().and_then(|()| value.str()) }
    };
    let written = write_all(values, sep, end, |piece| text.write_part(piece), show);
    written.and(text.end_write())
}

pub fn print_line(text: &Str) -> PyResult<()> {
    print_to(&Standard::Output.current()?, &[text.into()], name!(" "), name!("\n"))
}

fn separator<'a>(name: &str, given: Option<&'a Value>, default: &'a Str) -> PyResult<&'a Str> {
    given.map_or(Ok(default), |given| {
        given.cast().ok_or_else(|| error!(TYPE_ERROR, "{name} must be None or a string, not {}", given.type_name()))
    })
}

#[inline(always)]
fn stream_for_input(which: Standard) -> PyResult {
    match which.current() {
        Ok(stream) if !stream.is_none() => Ok(stream),
        _ => raise!(RUNTIME_ERROR, "input(): lost sys.{}", which.name()),
    }
}

/// Whoever is to answer must first see the question. A stream that cannot be flushed is no reason not to ask.
#[inline(always)]
fn flush_for_input(stream: &Value) -> PyResult<()> {
    match layer::pristine::<TextData>(stream) {
        Some(text) if text.is_idle() || standard::owe_flush(text) => Ok(()),
        _ => layer::flush(stream).or_else(|error| error.unless(&exc::EXCEPTION)),
    }
}

fn read_answer(stdin: &Value) -> PyResult {
    let line = match layer::pristine::<TextData>(stdin) {
        Some(stdin) => stdin.read_line(None)?.into(),
        None => stdin.call_method(name!("readline"), &[])?,
    };
    let without_break = |bytes: &[u8]| match bytes {
        [] => Err(error!(EOF_ERROR, "EOF when reading a line")),
        _ => Ok(bytes.len() - usize::from(bytes.ends_with(b"\n"))),
    };
    if let Some::<&Str>(text) = line.cast() {
        Str::from_encoded(&text.as_bytes()[..without_break(text.as_bytes())?]).map(Value::from)
    } else if let Some::<&Bytes>(bytes) = line.cast() {
        Bytes::new(&bytes.items()[..without_break(bytes.items())?]).map(Value::from)
    } else {
        raise!(TYPE_ERROR, "object.readline() returned non-string")
    }
}

functions! { pub static BUILTINS;
    /// Write the values as text, with `sep` between them and `end` after them, to `file` or `sys.stdout`.
    fn print(
        *args, sep: Option<&Value> = None, end: Option<&Value> = None, file: Option<Value> = None, flush: bool = false
    ) {
        let file = file.map_or_else(|| Standard::Output.current(), Ok)?;
        if file.is_none() {
            return Ok(());
        }
        print_to(&file, args, separator("sep", sep, name!(" "))?, separator("end", end, name!("\n"))?)?;
        if flush { layer::flush(&file) } else { Ok(()) }
    }

    /// Show the prompt, and read a line from `sys.stdin` without its line break.
    fn input(prompt?: &Value, /) -> Value {
        let stdin = stream_for_input(Standard::Input)?;
        let stdout = stream_for_input(Standard::Output)?;
        flush_for_input(&stream_for_input(Standard::Errors)?)?;
        if let Some(prompt) = prompt {
            stdout.call_method(name!("write"), &[prompt.str()?.into()])?;
        }
        flush_for_input(&stdout)?;
        match layer::pristine(&stdin).and_then(|stdin: &TextFile| stdin.ready_line(false)) {
            Some(line) => line.map(Value::from),
            None => standard::pay_owed_flush().and_then(|()| read_answer(&stdin)),
        }
    }

    /// Open a file, given its path or its descriptor. The mode is "r", "w", "x" or "a", with "+" to both
    /// read and write, and "b" for bytes. Text is UTF-8 unless `encoding` says otherwise.
    fn open(
        file: &Value, mode: &Str = name!("r"), buffering: isize = -1, encoding: Option<&Str> = None,
        errors: Option<&Str> = None, newline: Option<&Str> = None, closefd: bool = true, opener: Option<&Value> = None
    ) -> Value {
        open::open(file, mode, buffering, Options { encoding, errors, newline, ..Options::default() }, closefd, opener)
    }
}
