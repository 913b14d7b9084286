//! The module `io`, the standard streams, and the built-ins `open`, `print` and `input`.

mod base;
mod binary;
mod open;
mod stream;
mod string_io;
mod text;

use std::cell::OnceCell;

pub use open::path_of;

use self::binary::{Binary, BinaryData};
use self::stream::Device;
use self::text::{Options, TEXT_IO_WRAPPER, Text, TextData};
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::vm::sys_attribute;

pub static MODULE: NativeModule = NativeModule {
    name: "io",
    doc: "Streams of text and of bytes, in files and in memory.",
    functions: &[],
    types: &[
        &base::BUFFERED_IO_BASE,
        &base::IO_BASE,
        &base::RAW_IO_BASE,
        &base::TEXT_IO_BASE,
        &binary::BUFFERED_RANDOM,
        &binary::BUFFERED_READER,
        &binary::BUFFERED_WRITER,
        &binary::BYTES_IO,
        &string_io::STRING_IO,
        &TEXT_IO_WRAPPER,
    ],
    attributes: Some(|module| {
        let numbers = [("SEEK_SET", 0), ("SEEK_CUR", 1), ("SEEK_END", 2), ("DEFAULT_BUFFER_SIZE", 1 << 16)];
        numbers.into_iter().try_for_each(|(name, number)| module.define(name, number))?;
        module.define("open", crate::vm::builtin(name!("open"))?)?;
        module.define("UnsupportedOperation", unsupported_operation()?)
    }),
};

/// The process's standard output, whatever `sys.stdout` has become.
static STDOUT: Global<Field<Option<Binary>>> = Global::new(Field::new(None));

fn unsupported_operation() -> PyResult<&'static Value> {
    static CLASS: Global<OnceCell<Value>> = Global::new(OnceCell::new());
    if let Some(class) = CLASS.get() {
        return Ok(class);
    }
    let (bases, namespace) = ((exc::OS_ERROR.to_value(), exc::VALUE_ERROR.to_value()), Dict::new());
    namespace.define("__module__", "io")?;
    let class =
        crate::types::class::TYPE.as_value().call(&["UnsupportedOperation".into(), bases.into(), namespace.into()])?;
    Ok(CLASS.get_or_init(|| class))
}

#[cold]
fn unsupported(message: &str) -> Error {
    let class = unsupported_operation().ok().and_then(Value::cast);
    Error::new(class.unwrap_or(&exc::OS_ERROR), message)
}

pub fn is_file(object: &Value) -> bool {
    object.cast::<BinaryData>().is_some()
}

/// Give `sys` its three streams. If `captures`, standard output is kept for [`take_captured`].
pub fn open_standard_streams(sys: &Dict, captures: bool, is_unbuffered: bool) -> PyResult<()> {
    let streams = [
        ("stdin", "__stdin__", Device::Stdin, "r", "strict"),
        ("stdout", "__stdout__", if captures { Device::Memory } else { Device::Stdout }, "w", "strict"),
        ("stderr", "__stderr__", Device::Stderr, "w", "backslashreplace"),
    ];
    for (name, original, device, mode, errors) in streams {
        let is_line_buffered = mode == "w" && (is_unbuffered || name == "stderr" || device.is_terminal());
        let buffer = Binary::open(device, format!("<{name}>").into(), &format!("{mode}b"), is_line_buffered);
        // They stay open to the very end, for finalizers to write to.
        buffer.header().mark(crate::object::Mark::Finalized, true);
        if name == "stdout" {
            STDOUT.set(Some(buffer.clone()));
        }
        let options = Options { encoding: None, errors: Some(&errors.into()), newline: None, is_line_buffered };
        let text = Text::over(&TEXT_IO_WRAPPER, buffer, Some(mode), options)?;
        sys.define(name, &text)?;
        sys.define(original, text)?;
    }
    Ok(())
}

/// What has been written to a captured standard output since this was last called.
pub fn take_captured() -> Vec<u8> {
    let take = |stdout: Binary| {
        Some(std::mem::replace(&mut *stdout.stream().ok()?, stream::Stream::new(Device::Memory)).contents().to_vec())
    };
    STDOUT
        .get()
        .filter(|stdout| stdout.stream().is_ok_and(|stream| matches!(stream.device, Device::Memory)))
        .and_then(take)
        .unwrap_or_default()
}

pub fn flush_standard_output() -> PyResult<()> {
    STDOUT.get().filter(|stdout| !stdout.is_closed()).map_or(Ok(()), |stdout| stdout.stream()?.flush())
}

/// Flush `sys.stdout` and `sys.stderr`, whatever they are, and the process's own standard output.
pub fn flush_standard_streams() -> PyResult<()> {
    let flush = |name| match sys_attribute(name).ok().filter(|stream| !stream.is_none()) {
        Some(stream) if !stream.try_get_attr(name!("closed"))?.map_or(Ok(false), |closed| closed.is_true())? => {
            stream.try_get_attr(name!("flush"))?.map(|flush| flush.call(&[])).transpose().map(drop)
        }
        _ => Ok(()),
    };
    [flush(name!("stdout")), flush_standard_output(), flush(name!("stderr"))].into_iter().collect()
}

/// Where `print` writes: straight into a text file, or through any object's `write`.
#[inline]
fn write(file: &Value, text: &Str) -> PyResult<()> {
    match file.exact::<TextData>() {
        Some(file) => file.write(text),
        None => file.call_method(name!("write"), &[text.into()]).map(drop),
    }
}

pub fn print_line(text: &Str) -> PyResult<()> {
    let stdout = sys_attribute(name!("stdout"))?;
    write(&stdout, text).and_then(|()| write(&stdout, name!("\n")))
}

fn separator<'a>(name: &str, given: Option<&'a Value>, default: &'a Str) -> PyResult<&'a Str> {
    given.map_or(Ok(default), |given| {
        given.cast().ok_or_else(|| error!(TYPE_ERROR, "{name} must be None or a string, not {}", given.type_name()))
    })
}

functions! { pub static BUILTINS;
    /// Write the values as text, with `sep` between them and `end` after them, to `file` or `sys.stdout`.
    fn print(
        *args, sep: Option<&Value> = None, end: Option<&Value> = None, file: Option<Value> = None, flush: bool = false
    ) {
        let file = file.map_or_else(|| sys_attribute(name!("stdout")), Ok)?;
        if file.is_none() {
            return Ok(());
        }
        let (sep, end) = (separator("sep", sep, name!(" "))?, separator("end", end, name!("\n"))?);
        for (index, value) in args.iter().enumerate() {
            if index > 0 {
                write(&file, sep)?;
            }
            write(&file, &value.str()?)?;
        }
        write(&file, end)?;
        flush.then(|| file.call_method(name!("flush"), &[])).transpose().map(drop)
    }

    /// Show the prompt, and read a line from `sys.stdin` without its line break.
    fn input(prompt?: &Value, /) -> Value {
        if let Some(prompt) = prompt {
            write(&sys_attribute(name!("stdout"))?, &prompt.str()?)?;
        }
        let stdin = sys_attribute(name!("stdin"))?;
        let line = match stdin.exact::<TextData>() {
            Some(stdin) => stdin.read_line(false)?.map(Value::from),
            None => {
                flush_standard_streams()?;
                let line = stdin.call_method(name!("readline"), &[])?;
                let ending = if line.cast::<crate::types::str::StrData>().is_some() {
                    name!("\n").into()
                } else {
                    crate::types::bytes::Bytes::new(b"\n")?.into()
                };
                line.is_true()?.then(|| line.call_method(name!("removesuffix"), &[ending])).transpose()?
            }
        };
        line.ok_or_else(|| error!(EOF_ERROR, "EOF when reading a line"))
    }

    /// Open a file, given its path or its descriptor. The mode is "r", "w", "x" or "a", with "+" to both
    /// read and write, and "b" for bytes. Text is UTF-8 unless `encoding` says otherwise.
    fn open(
        file: &Value, mode: &Str = name!("r"), buffering: isize = -1, encoding: Option<&Str> = None,
        errors: Option<&Str> = None,
        newline: Option<&Str> = None, closefd: bool = true, opener: Option<&Value> = None
    ) -> Value {
        let options = Options { encoding, errors, newline, is_line_buffered: buffering == 1 };
        open::open(file, mode.to_str()?, buffering == 0, options, closefd, opener)
    }
}
