//! The process's own three streams.

use std::cell::Cell;

use super::buffered::{BUFFERED_READER, BUFFERED_WRITER, Buffered};
use super::bytes_io::{BYTES_IO, BytesIo};
use super::file::File;
use super::text::{Options, TextData, TextFile};
use super::{DEFAULT_BUFFER_SIZE, base, layer, syscall};
use crate::prelude::*;
use crate::vm::{flags, import, sys_attribute};

per_interpreter! {
    /// The process's standard output, whatever `sys.stdout` has become.
    static STDOUT: Field<Option<TextFile>> = Field::new(None);
    /// Whether its buffer holds something that `input` should have flushed.
    static OWES_FLUSH: Cell<bool> = Cell::new(false);
}

/// One of the streams in `sys`, which `print` and `input` look up afresh each time.
#[derive(Clone, Copy)]
pub enum Standard {
    Input,
    Output,
    Errors,
}

/// The entry of the dict of `sys` that last held each.
static LAST_ENTRIES: Global<[Cell<usize>; 3]> = Global::new([const { Cell::new(0) }; 3]);

impl Standard {
    #[inline(always)]
    pub fn name(self) -> &'static Str {
        match self {
            Standard::Input => name!("stdin"),
            Standard::Output => name!("stdout"),
            Standard::Errors => name!("stderr"),
        }
    }

    #[inline(always)]
    pub fn current(self) -> PyResult {
        if let Some(entry) = import::sys().table.borrow().entries().get(LAST_ENTRIES[self as usize].get())
            && entry.key.is(self.name().as_value())
        {
            return Ok(entry.value.clone());
        }
        self.find()
    }

    #[cold]
    fn find(self) -> PyResult {
        LAST_ENTRIES[self as usize].set(import::sys().find_name(self.name()).unwrap_or(0));
        sys_attribute(self.name())
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The encoding and the error handler of standard input and output. Under the C locale, and its UTF-8 form, nothing is
/// known of the bytes that come in, so any of them pass through.
fn chosen_coding() -> (Option<Str>, Option<Str>) {
    let chosen = variable("PYTHONIOENCODING").filter(|_| !flags().ignores_environment).unwrap_or_default();
    let (encoding, errors) = chosen.split_once(':').unwrap_or((&chosen, ""));
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
    let is_c = locale.is_none_or(|locale| ["C", "POSIX", "C.UTF-8", "C.utf8", "UTF-8"].contains(&&*locale));
    let errors = if errors.is_empty() && encoding.is_empty() && (is_c || flags().is_utf8_mode) {
        "surrogateescape"
    } else {
        errors
    };
    let given = |text: &str| (!text.is_empty()).then(|| text.into());
    (given(encoding), given(errors))
}

/// Give `sys` its three streams. If `captures`, standard output is kept for [`take_captured`].
pub fn open_standard_streams(sys: &Dict, captures: bool, is_unbuffered: bool) -> PyResult<()> {
    let (encoding, errors) = chosen_coding();
    let streams =
        [("stdin", "__stdin__", "<stdin>"), ("stdout", "__stdout__", "<stdout>"), ("stderr", "__stderr__", "<stderr>")];
    for (descriptor, (name, original, label)) in (0..).zip(streams) {
        let file = Value::from(File::standard(descriptor, label));
        let buffer = match descriptor {
            0 => Buffered::over(&BUFFERED_READER, &file, DEFAULT_BUFFER_SIZE as isize)?.into(),
            1 if captures => BytesIo::blank(&BYTES_IO).into(),
            _ if is_unbuffered => file,
            _ => Buffered::over(&BUFFERED_WRITER, &file, DEFAULT_BUFFER_SIZE as isize)?.into(),
        };
        let options = Options {
            encoding: Some(super::text::encoding_named(encoding.as_ref())),
            errors: if descriptor == 2 { Some(name!("backslashreplace")) } else { errors.as_ref() },
            newline: None,
            is_line_buffered: !is_unbuffered && (descriptor == 2 || descriptor == 1 && syscall::is_terminal(1)),
            writes_through: is_unbuffered,
        };
        let text = TextFile::over(&buffer, &options)?;
        text.mode.set(Some(if descriptor == 0 { "r" } else { "w" }.into()));
        // They stay open to the very end, for finalizers to write to.
        layer::needs_no_closing(&text, true);
        if descriptor == 1 {
            STDOUT.set(Some(text.clone()));
        }
        sys.define(name, &text)?;
        sys.define(original, text)?;
    }
    Ok(())
}

/// What has been written to a captured standard output since this was last called.
pub fn take_captured() -> Vec<u8> {
    let buffer = STDOUT.get().and_then(|stdout| stdout.buffer().ok());
    buffer.as_ref().and_then(Value::cast).map(BytesIo::take_all).unwrap_or_default()
}

fn flush_if_open(stream: &Value) -> PyResult<()> {
    match layer::pristine::<TextData>(stream) {
        Some(text) if text.is_closed().unwrap_or(true) => Ok(()),
        Some(text) => text.flush(),
        None if base::says_closed(stream).unwrap_or(true) => Ok(()),
        None => stream.try_get_attr(name!("flush"))?.map(|flush| flush.call(&[])).transpose().map(drop),
    }
}

pub fn flush_standard_output() -> PyResult<()> {
    STDOUT.get().map_or(Ok(()), |stdout| flush_if_open(stdout.as_value()))
}

/// Flush `sys.stdout` and `sys.stderr`, whatever they are, and the process's own standard output.
pub fn flush_standard_streams() -> PyResult<()> {
    let flush = |name| sys_attribute(name).map_or(Ok(()), |stream| flush_if_open(&stream));
    [flush(name!("stdout")), flush_standard_output(), flush(name!("stderr"))].into_iter().collect()
}

/// A script that answers each line of its input would make a system call for each answer. So `input` puts off the
/// flush of the process's standard output, if that is `stream`, until the next call that can wait or that others can
/// see. This says whether it did.
#[inline]
pub fn owe_flush(stream: &TextFile) -> bool {
    let may_wait =
        STDOUT.lend(|stdout| stdout.as_ref().is_some_and(|stdout| stdout.is(stream))) && !stream.is_line_buffered();
    let is_owed = may_wait && stream.pass_on().is_ok();
    OWES_FLUSH.update(|was| was || is_owed);
    is_owed
}

/// Do the flush that `input` put off. If it fails the bytes stay, for a later flush to report.
#[inline]
pub fn pay_owed_flush() -> PyResult<()> {
    let buffer = OWES_FLUSH.take().then(|| STDOUT.get()?.buffer().ok()).flatten();
    buffer.map_or(Ok(()), |buffer| layer::flush(&buffer)).or_else(|error| error.unless(&exc::EXCEPTION))
}

/// A line of the process's standard input, in which only its own bad bytes are an error.
pub fn read_line_for_prompt() -> PyResult<Str> {
    let stdin = sys_attribute(name!("__stdin__"))?;
    stdin.cast().map_or_else(|| stdin.call_method(name!("readline"), &[])?.str(), TextFile::read_line_apart)
}
