//! What `open` does.

use std::fs::OpenOptions;
use std::io::{self, Seek};
use std::path::PathBuf;

use super::binary::Binary;
use super::stream::Device;
use super::text::{Newline, Options, TEXT_IO_WRAPPER, Text};
use crate::object::FINALIZERS_MAY_EXIST;
use crate::prelude::*;
use crate::stdlib::posix::fspath;
use crate::types::bytes::BytesData;
use crate::types::codec::{self, Codec};

pub fn path_of(path: &Value) -> PyResult<PathBuf> {
    let path = fspath(path)?;
    let text = match path.cast::<BytesData>() {
        Some(bytes) => codec::decode(bytes.items(), None, Some(name!("surrogateescape")))?,
        None => path.str()?,
    };
    if text.as_bytes().contains(&0) {
        raise!(VALUE_ERROR, "embedded null byte");
    }
    Ok(text.to_os()?.into())
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn by_descriptor(descriptor: i32, takes_it: bool) -> io::Result<Device> {
    use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
    // SAFETY: the number is checked by duplicating it, and the script has said whose it is to close.
    unsafe {
        let copy = BorrowedFd::borrow_raw(descriptor).try_clone_to_owned()?;
        Ok(Device::File(if takes_it { OwnedFd::from_raw_fd(descriptor) } else { copy }.into()))
    }
}

#[cfg(not(unix))]
fn by_descriptor(_: i32, _: bool) -> io::Result<Device> {
    Err(io::ErrorKind::Unsupported.into())
}

fn by_path(path: PathBuf, mode: &str) -> io::Result<Device> {
    let has = |letters: &str| mode.contains(|letter| letters.contains(letter));
    let mut options = OpenOptions::new();
    options
        .read(has("r+"))
        .write(has("wxa+"))
        .append(has("a"))
        .truncate(has("w"))
        .create(has("wa"))
        .create_new(has("x"));
    let mut file = crate::vm::housekeeping::with_descriptor(|| options.open(&path))?;
    if file.metadata()?.is_dir() {
        // Reading is how to get the system's own error for it.
        io::Read::read(&mut file, &mut [0])?;
    }
    if has("a") {
        // A pipe has no end to go to, and needs none.
        let _ = file.seek(io::SeekFrom::End(0));
    }
    Ok(Device::File(file))
}

fn check(mode: &str, is_unbuffered: bool, options: &Options) -> PyResult<()> {
    if mode.chars().any(|letter| !"rwxabt+".contains(letter) || mode.matches(letter).count() > 1) {
        raise!(VALUE_ERROR, "invalid mode: '{mode}'");
    }
    let given = [("an encoding", options.encoding), ("an errors", options.errors), ("a newline", options.newline)];
    match given.iter().find(|(_, option)| option.is_some()) {
        _ if mode.contains('b') && mode.contains('t') => raise!(VALUE_ERROR, "can't have text and binary mode at once"),
        _ if mode.matches(['r', 'w', 'x', 'a']).count() != 1 => {
            raise!(VALUE_ERROR, "must have exactly one of create/read/write/append mode")
        }
        Some((option, _)) if mode.contains('b') => raise!(VALUE_ERROR, "binary mode doesn't take {option} argument"),
        _ if is_unbuffered && !mode.contains('b') => raise!(VALUE_ERROR, "can't have unbuffered text I/O"),
        // Before the file is emptied, not after.
        _ => options.encoding.map(Codec::named).transpose().and(Newline::named(options.newline)).map(drop),
    }
}

pub fn open(
    file: &Value,
    mode: &str,
    is_unbuffered: bool,
    options: Options,
    closes: bool,
    opener: Option<&Value>,
) -> PyResult {
    check(mode, is_unbuffered, &options)?;
    if opener.is_some() {
        raise!(NOT_IMPLEMENTED_ERROR, "puffadder does not have open()'s opener");
    }
    let (device, name) =
        match Int::of(file).map(|descriptor| descriptor.to_i64().and_then(|number| i32::try_from(number).ok())) {
            Some(Some(0)) => (Device::Stdin, file.clone()),
            Some(Some(1)) => (Device::Stdout, file.clone()),
            Some(Some(2)) => (Device::Stderr, file.clone()),
            Some(Some(descriptor @ 3..)) => (by_descriptor(descriptor, closes)?, file.clone()),
            Some(_) => raise!(VALUE_ERROR, "negative file descriptor"),
            None => {
                let name = fspath(file)?;
                (by_path(path_of(&name)?, mode).map_err(|error| Error::os(error, &[&name]))?, name)
            }
        };
    let binary = Binary::open(
        device,
        name,
        &(mode.replace(['t', 'b', '+'], "") + if mode.contains('+') { "b+" } else { "b" }),
        is_unbuffered,
    );
    FINALIZERS_MAY_EXIST.update(|may| may || binary.is_writable);
    if mode.contains('b') {
        Ok(binary.into())
    } else {
        Text::over(&TEXT_IO_WRAPPER, binary, Some(mode), options).map(Value::from)
    }
}
