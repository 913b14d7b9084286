//! Listing folders. A listing is read whole, so it holds no descriptor while a script walks it.

use std::cell::{Cell, RefCell};
use std::ffi::OsStr;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{self, Dir, FileType, Mode, OFlags, Stat};

use super::Path;
use super::descriptors::base;
use super::paths::{as_descriptor, following};
use super::status::stat_result;
use crate::prelude::*;
use crate::vm::housekeeping::with_descriptor;

struct Listing {
    folder: Path,
    /// The descriptor that was listed in place of a path.
    dir_fd: Option<isize>,
    entries: Vec<fs::DirEntry>,
}

fn read_folder(base: BorrowedFd, path: &OsStr) -> io::Result<Vec<fs::DirEntry>> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let folder = Dir::new(with_descriptor(|| Ok(fs::openat(base, path, flags, Mode::empty())?))?)?;
    let is_dots = |entry: &fs::DirEntry| matches!(entry.file_name().to_bytes(), b"." | b"..");
    Ok(folder.filter(|entry| !entry.as_ref().is_ok_and(is_dots)).collect::<Result<_, _>>()?)
}

fn list(path: Option<&Value>, function: &str) -> PyResult<Listing> {
    let dir_fd = path.map(as_descriptor).transpose()?.flatten();
    let folder = Path::new(path.filter(|_| dir_fd.is_none()).unwrap_or(name!(".").as_value()), function)?;
    let base = base(dir_fd)?;
    let entries = folder.run(|path| read_folder(base, path))?;
    Ok(Listing { folder, dir_fd, entries })
}

pub struct Entry {
    name: Value,
    path: Path,
    dir_fd: Option<isize>,
    kind: FileType,
    inode: u64,
    /// The status of the name itself, and of what it leads to, once each has been asked for.
    statuses: Box<[Cell<Option<Stat>>; 2]>,
}

type DirEntry = Ref<Entry>;

/// The entries that are still to come.
struct Scan(RefCell<Listing>);

payload!(Entry, DIR_ENTRY);
payload!(Scan, SCAN);

py_type! {
    /// One name in a folder.
    pub static DIR_ENTRY: Entry = "posix.DirEntry" {
        flags: GENERIC,
        methods: [ENTRY_METHODS],
        slots: { repr: |entry: &DirEntry| Ok(format!("<DirEntry {}>", entry.name.repr()?).into()) },
    }
    /// An iterator over a folder.
    static SCAN: Scan = "posix.ScandirIterator" {
        methods: [SCAN_METHODS],
        slots: { iter: Value::itself, next: next_entry },
    }
}

fn next_entry(scan: &Ref<Scan>) -> PyResult<Option<Value>> {
    let Listing { folder, dir_fd, entries } = &mut *scan.0.borrow_mut();
    let Some(entry) = entries.pop() else { return Ok(None) };
    let name = OsStr::from_bytes(entry.file_name().to_bytes());
    let native =
        if dir_fd.is_some() { name.into() } else { std::path::Path::new(&folder.native).join(name).into_os_string() };
    let entry = Entry {
        name: folder.alike(name.as_bytes())?,
        path: Path { given: folder.alike(native.as_bytes())?, native },
        dir_fd: *dir_fd,
        kind: entry.file_type(),
        inode: entry.ino(),
        statuses: Box::default(),
    };
    Ok(Some(Ref::alloc(entry).into()))
}

impl Entry {
    fn status(&self, follow_symlinks: bool) -> PyResult<Stat> {
        let known = &self.statuses[usize::from(follow_symlinks)];
        if let Some(status) = known.get() {
            return Ok(status);
        }
        let base = base(self.dir_fd)?;
        self.path
            .run(|path| fs::statat(base, path, following(follow_symlinks)))
            .inspect(|&status| known.set(Some(status)))
    }

    fn is_of_kind(&self, kind: FileType, follow_symlinks: bool) -> PyResult<bool> {
        if self.kind != FileType::Unknown && !(follow_symlinks && self.kind == FileType::Symlink) {
            return Ok(self.kind == kind);
        }
        match self.status(follow_symlinks) {
            Ok(status) => Ok(FileType::from_raw_mode(status.st_mode) == kind),
            Err(error) => error.unless(&exc::FILE_NOT_FOUND_ERROR).map(|()| false),
        }
    }
}

methods! { static ENTRY_METHODS;
    /// The name within the folder.
    @getter fn name(entry: &DirEntry) -> Value { Ok(entry.name.clone()) }
    /// The name, joined to the folder's path.
    @getter fn path(entry: &DirEntry) -> Value { Ok(entry.path.given.clone()) }
    /// The same as `path`.
    fn __fspath__(entry: &DirEntry) -> Value { Ok(entry.path.given.clone()) }
    /// The number of the file in its file system.
    fn inode(entry: &DirEntry) -> u64 { Ok(entry.inode) }
    /// Whether it is a folder.
    fn is_dir(entry: &DirEntry, *, follow_symlinks: bool = true) -> bool { entry.is_of_kind(FileType::Directory, follow_symlinks) }
    /// Whether it is an ordinary file.
    fn is_file(entry: &DirEntry, *, follow_symlinks: bool = true) -> bool {
        entry.is_of_kind(FileType::RegularFile, follow_symlinks)
    }
    /// Whether it is a symbolic link.
    fn is_symlink(entry: &DirEntry) -> bool { entry.is_of_kind(FileType::Symlink, false) }
    /// Only Windows has junctions.
    fn is_junction(_entry: &DirEntry) -> bool { Ok(false) }
    /// Its status when that was first asked for.
    fn stat(entry: &DirEntry, *, follow_symlinks: bool = true) -> Value { stat_result(entry.status(follow_symlinks)?) }
}

fn close(scan: &Ref<Scan>) -> PyResult<()> {
    scan.0.borrow_mut().entries = Vec::new();
    Ok(())
}

methods! { static SCAN_METHODS;
    /// Yield no more.
    fn close(scan: &Ref<Scan>) { close(scan) }
    /// The iterator itself.
    fn __enter__(scan: &Value) -> Value { scan.itself() }
    /// Close the iterator.
    fn __exit__(scan: &Ref<Scan>, *_failure) { close(scan) }
}

functions! { pub static FUNCTIONS;
    /// The names in a folder, in no particular order.
    fn listdir(path: Option<&Value> = None) -> Vec<Value> {
        let Listing { folder, entries, .. } = list(path, "listdir")?;
        entries.iter().map(|entry| folder.alike(entry.file_name().to_bytes())).collect()
    }

    /// An iterator of a `DirEntry` for each name in a folder.
    fn scandir(path: Option<&Value> = None) -> Value {
        let mut listing = list(path, "scandir")?;
        listing.entries.reverse();
        Ok(Ref::alloc(Scan(RefCell::new(listing))).into())
    }
}
