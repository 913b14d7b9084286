//! The bytecode cache: a file for each text that has been compiled, named for its [`Key`].
//!
//! A file is whole or refused, since it is renamed into place and carries a checksum, so processes need no locks. Only
//! files that nobody but the user could have written are read. Any failure just means that the text is compiled.

use std::cell::RefCell;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustix::fs::OFlags;
use rustix::process::{Resource, geteuid, getrlimit};

use crate::compile::stored::{self, Key};
use crate::compile::{Mode, Source, SourceText};
use crate::prelude::*;
use crate::types::code::CodeObject;
use crate::vm::{flags, source};

/// The files are spread over this many folders, so that making room takes a look at only a few of them.
const SHELVES: u128 = 64;
const SHELF_SIZE: u64 = 4 << 20;

/// What a file takes of the disk at the least.
const BLOCK_SIZE: u64 = 4096;

per_interpreter! {
    pub static FOLDER: RefCell<Option<PathBuf>> = RefCell::new(None);
}

fn path_for(key: Key) -> Option<PathBuf> {
    Some(FOLDER.borrow().as_ref()?.join(format!("{:02}/{:032x}", key.0 % SHELVES, key.0)))
}

fn is_private(facts: &Metadata) -> bool {
    facts.uid() == geteuid().as_raw() && facts.mode() & 0o022 == 0
}

fn read(path: &Path) -> Option<Vec<u8>> {
    // Opening a pipe must not wait.
    let file = File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path).ok()?;
    let facts =
        file.metadata().ok().filter(|facts| facts.is_file() && is_private(facts) && facts.len() <= SHELF_SIZE)?;
    // One call reads it all. If that falls short, the checksum says so.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(facts.len().max(1) as usize).ok()?;
    rustix::io::read(&file, rustix::buffer::spare_capacity(&mut bytes)).ok().map(|_| bytes)
}

/// Make a shelf, unless that would leave our folders among another user's, as under `sudo`.
fn prepare(shelf: &Path) -> io::Result<bool> {
    let nearest = shelf.ancestors().find_map(|folder| folder.metadata().ok());
    if nearest.is_none_or(|facts| ![0, geteuid().as_raw()].contains(&facts.uid())) {
        return Ok(false);
    }
    DirBuilder::new().recursive(true).mode(0o700).create(shelf)?;
    Ok(is_private(&shelf.symlink_metadata()?))
}

/// Remove the files that were used longest ago, until `size` more bytes fit.
fn make_room(shelf: &Path, size: u64) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let facts = entry.metadata().ok()?;
        Some((facts.atime().max(facts.mtime()), facts.len().next_multiple_of(BLOCK_SIZE), entry.path()))
    };
    let mut files: Vec<_> = shelf.read_dir()?.flatten().filter_map(describe).collect();
    files.sort_unstable();
    let mut total = size;
    for (_, size, path) in files.into_iter().rev() {
        total += size;
        if total > SHELF_SIZE {
            // Another process may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let size = (bytes.len() as u64).next_multiple_of(BLOCK_SIZE);
    // Passing the limit on a file's size would end the process with a signal.
    let most = getrlimit(Resource::Fsize).current.map_or(SHELF_SIZE, |limit| limit.min(SHELF_SIZE));
    if let Some(shelf) = path.parent().filter(|_| size <= most)
        && prepare(shelf)?
    {
        make_room(shelf, size)?;
        let mut file = tempfile::NamedTempFile::new_in(shelf)?;
        file.write_all(bytes)?;
        file.persist(path)?;
    }
    Ok(())
}

fn key_for(fingerprint: u128, mode: Mode) -> Key {
    Key::new(fingerprint, &[mode as u8, flags().optimisation])
}

fn find(source: &Rc<Source>, key: Key) -> Option<CodeObject> {
    stored::decode(read(&path_for(key)?)?, key, source).map(CodeObject::new)
}

/// The code for a module whose text has this fingerprint. Unless `may_write`, the cache is only read.
pub fn compile(source: &Rc<Source>, fingerprint: u128, mode: Mode, may_write: bool) -> PyResult<CodeObject> {
    let key = key_for(fingerprint, mode);
    let Some(path) = path_for(key) else { return source::compile(source, mode) };
    if let Some(code) = find(source, key) {
        return Ok(code);
    }
    let (code, has_warned) = source::compile_and_warn(source, mode, source::default_options())?;
    // The warnings are due the next time too.
    if may_write && !has_warned {
        let _ = write(&path, &stored::encode(&code.code, key));
    }
    Ok(code)
}

/// The same for a module that lies outside the binary.
pub fn compile_file(source: &Rc<Source>) -> PyResult<CodeObject> {
    let forbidden = super::sys().get_name(name!("dont_write_bytecode"));
    let is_forbidden = forbidden.map_or(Ok(flags().writes_no_bytecode), |flag| flag.is_true())?;
    let fingerprint = stored::fingerprint(source.text.as_bytes());
    let light = left_on_disk(source, fingerprint);
    let cached = light.and_then(|source| find(&source, key_for(fingerprint, Mode::Module)));
    cached.map_or_else(|| compile(source, fingerprint, Mode::Module, !is_forbidden), Ok)
}

/// A long source that reads its file again when the text is wanted. That is empty if the file has changed.
fn left_on_disk(source: &Source, fingerprint: u128) -> Option<Rc<Source>> {
    const WORTH_READING_AGAIN: usize = 4 << 10;
    let (path, len) = (PathBuf::from(&source.file_name), source.text.len());
    let fits = move |path: &Path| path.metadata().is_ok_and(|facts| facts.is_file() && facts.len() == len as u64);
    (len >= WORTH_READING_AGAIN && path.is_absolute() && fits(&path)).then_some(())?;
    let text = SourceText::lazy(move || {
        let text = fits(&path).then(|| fs::read_to_string(path).ok()).flatten();
        text.filter(|text| stored::fingerprint(text.as_bytes()) == fingerprint).unwrap_or_default()
    });
    Some(Rc::new(Source { file_name: source.file_name.clone(), text }))
}
