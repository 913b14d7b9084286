//! What `open` does: it stacks the layers.

use std::path::PathBuf;

use super::buffered::{BUFFERED_RANDOM, BUFFERED_READER, BUFFERED_WRITER, Buffered};
use super::file::{File, FileData, Mode};
use super::newline::Newline;
use super::text::{Options, TextFile, encoding_named};
use super::{DEFAULT_BUFFER_SIZE, syscall};
use crate::object::FINALIZERS_MAY_EXIST;
use crate::prelude::*;
use crate::stdlib::posix::fspath;
use crate::types::bytes::BytesData;
use crate::types::codec::{self, Codec};

const LARGEST_BLOCK: usize = 8 << 20;

pub fn path_of(path: &Value) -> PyResult<PathBuf> {
    let path = fspath(path)?;
    let text = match path.cast::<BytesData>() {
        Some(bytes) => Codec::Utf8.decode(bytes.items(), Some(name!("surrogateescape")))?,
        None => path.str()?,
    };
    if text.as_bytes().contains(&0) {
        raise!(VALUE_ERROR, "embedded null byte");
    }
    Ok(text.to_os()?.into())
}

/// Refuse what is wrong before the file is emptied, not after.
fn check(mode: &str, buffering: isize, options: &Options) -> PyResult<Mode> {
    if mode.chars().any(|letter| !"rwxabt+".contains(letter) || mode.matches(letter).count() > 1) {
        raise!(VALUE_ERROR, "invalid mode: '{mode}'");
    }
    let is_binary = mode.contains('b');
    let given = [("an encoding", options.encoding), ("an errors", options.errors), ("a newline", options.newline)];
    match given.iter().find(|(_, option)| option.is_some()) {
        _ if is_binary && mode.contains('t') => raise!(VALUE_ERROR, "can't have text and binary mode at once"),
        _ if mode.matches(['r', 'w', 'x', 'a']).count() > 1 => {
            raise!(VALUE_ERROR, "must have exactly one of create/read/write/append mode")
        }
        Some((option, _)) if is_binary => raise!(VALUE_ERROR, "binary mode doesn't take {option} argument"),
        _ if buffering == 0 && !is_binary => raise!(VALUE_ERROR, "can't have unbuffered text I/O"),
        _ if buffering == 1 && is_binary => crate::vm::warn(
            &exc::RUNTIME_WARNING,
            "line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used",
        )?,
        _ => {}
    }
    Newline::named(options.newline)?;
    let encoding = encoding_named(options.encoding);
    Codec::named(encoding).is_none().then(|| codec::text_codec(encoding, None)).transpose()?;
    Mode::parse(&mode.replace('t', ""))
}

/// Warn, if that has been asked for, that the code `stack_level` frames up has named no encoding.
pub fn note_default_encoding(stack_level: isize) -> PyResult<()> {
    if crate::vm::flags().warns_of_default_encoding() {
        let details =
            ["'encoding' argument not specified".into(), exc::ENCODING_WARNING.to_value(), stack_level.into()];
        crate::vm::import::module("warnings")?.call_method(name!("warn"), &details)?;
    }
    Ok(())
}

pub fn open(
    name: &Value,
    mode_text: &Str,
    buffering: isize,
    mut options: Options,
    closefd: bool,
    opener: Option<&Value>,
) -> PyResult {
    let name = if name.has_index() { name.clone() } else { fspath(name)? };
    let mode = check(mode_text.to_str()?, buffering, &options)?;
    let file: File = Ref::alloc(FileData::default());
    file.open(&name, mode, closefd, opener)?;
    if buffering == 0 {
        return Ok(file.into());
    }
    let class = match mode {
        Mode { updates: true, .. } => &BUFFERED_RANDOM,
        Mode { letter: b'r', .. } => &BUFFERED_READER,
        _ => &BUFFERED_WRITER,
    };
    let usual_size = file.block_size.get().clamp(DEFAULT_BUFFER_SIZE, LARGEST_BLOCK) as isize;
    let buffered = Buffered::over(class, file.as_value(), if buffering > 1 { buffering } else { usual_size })?;
    FINALIZERS_MAY_EXIST.update(|may| may || mode.writes());
    if mode_text.as_bytes().contains(&b'b') {
        return Ok(buffered.into());
    }
    options.is_line_buffered =
        buffering == 1 || buffering < 0 && file.is_device.get() && syscall::is_terminal(file.descriptor()?);
    let text = TextFile::over(buffered.as_value(), &options)?;
    text.mode.set(Some(mode_text.into()));
    Ok(text.into())
}

functions! { pub static FUNCTIONS;
    /// Open a file of code, to be read as bytes.
    fn open_code(path: &Str) -> Value { open(path.as_value(), name!("rb"), -1, Options::default(), true, None) }

    /// The encoding, or the name of the default one if it is `None`.
    fn text_encoding(encoding: Option<&Value>, stacklevel: isize = 2, /) -> Value {
        encoding.is_none().then(|| note_default_encoding(stacklevel)).transpose()?;
        let default = if crate::vm::flags().is_utf8_mode { name!("utf-8") } else { name!("locale") };
        Ok(encoding.unwrap_or(default.as_value()).clone())
    }
}
