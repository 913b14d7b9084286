//! `mmap`: a file, or fresh memory, as bytes that can be changed.
#![allow(unsafe_code, reason = "mapping memory")]

use std::cell::{self, Cell, RefCell, RefMut};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, OwnedFd};

use memchr::memmem;
use nix::libc::{self, MAP_PRIVATE, MAP_SHARED, PROT_READ, PROT_WRITE};

use super::io::syscall::{checked, status};
use super::posix::arguments::{Small, system};
use super::posix::{define_constants, descriptor};
use crate::prelude::*;
use crate::types::buffer::{self, Exporter, Pins, frozen_bytes};
use crate::types::bytes::Bytes;
use crate::types::module::NativeModule;
use crate::types::sequence::from_end;
use crate::types::slice::{Subscript, position};
use crate::types::text::View;

pub static MODULE: NativeModule = NativeModule {
    name: "mmap",
    doc: "Files and memory, mapped as bytes.",
    functions: &[],
    types: &[&MMAP],
    attributes: Some(|module| {
        module.define("error", exc::OS_ERROR.as_value())?;
        ["PAGESIZE", "ALLOCATIONGRANULARITY"]
            .iter()
            .try_for_each(|name| module.define(name, rustix::param::page_size()))?;
        ACCESSES.iter().zip(0..).try_for_each(|(name, number)| module.define(name, number))?;
        #[cfg(target_os = "linux")]
        define_constants!(module: MAP_POPULATE MAP_STACK MADV_HUGEPAGE MADV_NOHUGEPAGE MADV_DONTDUMP MADV_DODUMP)?;
        define_constants!(module: MAP_SHARED MAP_PRIVATE MAP_ANON MAP_ANONYMOUS MAP_NORESERVE PROT_READ PROT_WRITE PROT_EXEC
            MADV_NORMAL MADV_RANDOM MADV_SEQUENTIAL MADV_WILLNEED MADV_DONTNEED MADV_FREE)
    }),
};

const ACCESSES: [&str; 4] = ["ACCESS_DEFAULT", "ACCESS_READ", "ACCESS_WRITE", "ACCESS_COPY"];
const READ: usize = 1;
const COPY: usize = 3;

/// Memory that can at least be read. Other processes may change it, which can only make its bytes surprising.
struct Mapping(*mut [u8]);

impl Mapping {
    fn new(len: usize, [protection, flags, fd]: [i32; 3], offset: isize) -> io::Result<Mapping> {
        let (protection, flags) = (protection | PROT_READ, flags & !libc::MAP_FIXED);
        // SAFETY: the kernel chooses a place that is free.
        match unsafe { libc::mmap(std::ptr::null_mut(), len, protection, flags, fd, offset as _) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Mapping(std::ptr::slice_from_raw_parts_mut(start.cast(), len))),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it is ours, and nothing borrows it.
        unsafe { libc::munmap(self.0.cast(), self.0.len()) };
    }
}

struct MapData {
    /// `None` once it is closed.
    mapping: RefCell<Option<Mapping>>,
    file: RefCell<Option<OwnedFd>>,
    is_anonymous: bool,
    protection: i32,
    flags: i32,
    access: usize,
    offset: isize,
    at: Cell<usize>,
    pins: Pins,
}

type Map = Ref<MapData>;

payload!(MapData, MMAP);

py_type! {
    /// A file, or with a `fileno` of -1 fresh memory, to use as a `bytearray` or as a file.
    static MMAP: MapData = "mmap.mmap" {
        flags: SUBCLASSABLE,
        methods: [METHODS, buffer::METHODS, buffer::RELEASE],
        slots: {
            len: Map::len,
            get_item: Map::get_item,
            set_item: Map::set_item,
            del_item: |_: &Map, _| raise!(TYPE_ERROR, "mmap object doesn't support item deletion"),
            iter: |map: &Map| map.bytes()?.chunks(1).map(Bytes::new).collect::<PyResult<Vec<_>>>()?.into_value()?.get_iter(),
            repr: Map::repr,
            buffer: &Exporter {
                bytes: |map| map.cast::<MapData>()?.bytes().ok().map(View::Mutable),
                bytes_mut: |map| map.cast::<MapData>()?.bytes_mut().ok(),
                is_writable: |map| map.cast::<MapData>().is_some_and(|map| map.access != READ),
                pin: |map| Some(map.cast::<MapData>()?.pins.pin()),
                ..Exporter::FIXED
            },
        },
    }
}

fn closed() -> Error {
    error!(VALUE_ERROR, "mmap closed or invalid")
}

/// So many bytes from a start, if they lie within `len`.
fn span(start: isize, count: isize, len: usize) -> Option<Range<usize>> {
    let start = usize::try_from(start).ok()?;
    Some(start..start.checked_add(count.try_into().ok()?).filter(|&end| end <= len)?)
}

impl Map {
    fn bytes(&self) -> PyResult<cell::Ref<'_, [u8]>> {
        // SAFETY: it is mapped for as long as the cell holds it.
        cell::Ref::filter_map(self.mapping.borrow(), |it| it.as_ref().map(|it| unsafe { &*it.0 })).map_err(|_| closed())
    }

    fn bytes_mut(&self) -> PyResult<RefMut<'_, [u8]>> {
        if self.len().map(|_| self.access == READ)? {
            raise!(TYPE_ERROR, "mmap can't modify a readonly memory map.");
        }
        // SAFETY: as above, and with any other access it may be written.
        RefMut::filter_map(self.mapping.borrow_mut(), |it| it.as_mut().map(|it| unsafe { &mut *it.0 }))
            .map_err(|_| closed())
    }

    fn len(&self) -> PyResult<usize> {
        Ok(self.bytes()?.len())
    }

    fn subscript(key: &Value) -> PyResult<Subscript> {
        Subscript::of(key)?.ok_or_else(|| error!(TYPE_ERROR, "mmap indices must be integers"))
    }

    fn index(&self, index: isize) -> PyResult<usize> {
        position(index, self.len()?).ok_or_else(|| error!(INDEX_ERROR, "mmap index out of range"))
    }

    fn get_item(&self, key: &Value) -> PyResult {
        let (subscript, bytes) = (Map::subscript(key)?, self.bytes()?);
        match subscript {
            Subscript::Index(index) => Ok(bytes[self.index(index)?].into()),
            Subscript::Slice(bounds) => match bounds.fit(bytes.len()) {
                stride if let Some(range) = stride.contiguous() => Bytes::new(&bytes[range]),
                stride => Bytes::new(&Vec::from_iter(stride.positions().map(|at| bytes[at]))),
            }
            .map(Value::from),
        }
    }

    fn set_item(&self, key: &Value, value: Value) -> PyResult<()> {
        self.bytes_mut()?;
        match Map::subscript(key)? {
            Subscript::Index(index) => {
                let byte = u8::try_from(value.to_isize()?);
                let (byte, at) = (
                    byte.map_err(|_| error!(VALUE_ERROR, "mmap item value must be in range(0, 256)"))?,
                    self.index(index)?,
                );
                self.bytes_mut()?[at] = byte;
            }
            Subscript::Slice(bounds) => {
                let (new, mut bytes) = (frozen_bytes(&value)?, self.bytes_mut()?);
                match bounds.fit(bytes.len()) {
                    stride if stride.positions().len() != new.items().len() => {
                        raise!(INDEX_ERROR, "mmap slice assignment is wrong size")
                    }
                    stride if let Some(range) = stride.contiguous() => bytes[range].copy_from_slice(new.items()),
                    stride => stride.positions().zip(new.items()).for_each(|(at, &byte)| bytes[at] = byte),
                }
            }
        }
        Ok(())
    }

    /// Read as many of the bytes that are left as `measure` says.
    fn read(&self, measure: impl FnOnce(&[u8]) -> Option<usize>) -> PyResult<Bytes> {
        let bytes = self.bytes()?;
        let rest = bytes.get(self.at.get()..).unwrap_or_default();
        let taken = measure(rest).and_then(|len| rest.get(..len)).unwrap_or(rest);
        self.at.update(|at| at + taken.len());
        Bytes::new(taken)
    }

    fn write(&self, new: &[u8], complaint: &str) -> PyResult<usize> {
        let (mut bytes, end) = (self.bytes_mut()?, self.at.get() + new.len());
        bytes.get_mut(self.at.get()..end).ok_or_else(|| Error::new(&exc::VALUE_ERROR, complaint))?.copy_from_slice(new);
        self.at.set(end);
        Ok(new.len())
    }

    fn search(
        &self,
        part: &Value,
        bounds: [Option<isize>; 2],
        find: fn(&[u8], &[u8]) -> Option<usize>,
    ) -> PyResult<isize> {
        let (part, bytes) = (frozen_bytes(part)?, self.bytes()?);
        let fit = |bound: Option<isize>, default: usize| {
            bound.map_or(default, |it| from_end(it, bytes.len())).min(bytes.len())
        };
        let start = fit(bounds[0], self.at.get());
        let found = bytes.get(start..fit(bounds[1], usize::MAX)).and_then(|within| find(within, part.items()));
        Ok(found.map_or(-1, |at| (start + at) as isize))
    }

    fn close(&self) -> PyResult<()> {
        if self.pins.any() {
            raise!(BUFFER_ERROR, "cannot close exported pointers exist");
        }
        drop((self.mapping.take(), self.file.take()));
        Ok(())
    }

    fn descriptor(&self) -> PyResult<i32> {
        self.len().map(|_| self.file.borrow().as_ref().map_or(-1, AsRawFd::as_raw_fd))
    }

    fn resize(&self, len: isize) -> PyResult<()> {
        let (fd, old_len) = (self.descriptor()?, self.len()?);
        match () {
            () if self.pins.any() => raise!(BUFFER_ERROR, "mmap can't resize with extant buffers exported."),
            () if fd < 0 && !self.is_anonymous => raise!(VALUE_ERROR, "mmap can't resize with trackfd=False."),
            () if [READ, COPY].contains(&self.access) => {
                raise!(TYPE_ERROR, "mmap can't resize a readonly or copy-on-write memory map.")
            }
            () if len < 0 || len.checked_add(self.offset).is_none() => raise!(VALUE_ERROR, "new size out of range"),
            () if self.is_anonymous && self.flags & MAP_SHARED != 0 && len as usize > old_len => {
                raise!(VALUE_ERROR, "mmap: can't expand a shared anonymous mapping on Linux")
            }
            () => {}
        }
        let new = Mapping::new(len as usize, [self.protection, self.flags, fd], self.offset)?;
        if self.is_anonymous {
            let kept = old_len.min(len as usize);
            // SAFETY: the new memory may be written, and is no part of the old.
            let bytes = unsafe { &mut *new.0 };
            bytes[..kept].copy_from_slice(&self.bytes()?[..kept]);
        } else {
            system(rustix::fs::ftruncate(descriptor(fd as isize)?, (self.offset + len) as u64))?;
        }
        self.mapping.replace(Some(new));
        Ok(())
    }

    fn repr(&self) -> PyResult<Str> {
        let (class, access, at, offset) =
            (self.as_value().type_name(), ACCESSES[self.access], self.at.get(), self.offset);
        Ok(match self.len() {
            Ok(len) => {
                format!("<{class} closed=False, access={access}, length={len}, pos={at}, offset={offset}>").into()
            }
            Err(_) => format!("<{class} closed=True>").into(),
        })
    }
}

/// How much of a file to map. What lies beyond its end could not be touched.
fn length_in(fd: i32, length: isize, offset: isize) -> PyResult<isize> {
    let file = status(fd).ok().filter(|file| file.st_mode & libc::S_IFMT == libc::S_IFREG);
    match file.map(|file| file.st_size as isize) {
        Some(0) if length == 0 => raise!(VALUE_ERROR, "cannot mmap an empty file"),
        Some(size) if length == 0 && offset >= size => raise!(VALUE_ERROR, "mmap offset is greater than file size"),
        Some(size) if length > size - offset => raise!(VALUE_ERROR, "mmap length is greater than file size"),
        Some(size) if length == 0 => Ok(size - offset),
        _ => Ok(length),
    }
}

methods! { static METHODS;
    /// Map `length` bytes of a file from `offset` on, or with 0 all that it has.
    fn __new__(
        class: &Type, fileno: Small, length: isize, flags: Small = Small(MAP_SHARED), prot: Small = Small(PROT_READ | PROT_WRITE),
        access: isize = 0, offset: isize = 0, *, trackfd: bool = true
    ) -> Map {
        if length < 0 || offset < 0 {
            raise!(OVERFLOW_ERROR, "memory mapped {} must be positive", if length < 0 { "length" } else { "offset" });
        }
        let (mut flags, protection, access) = match (access as usize, flags.0, prot.0) {
            (0, flags, protection) => (flags, protection, if protection & PROT_WRITE == 0 { READ } else { 0 }),
            (_, flags, protection) if flags != MAP_SHARED || protection != PROT_READ | PROT_WRITE => {
                raise!(VALUE_ERROR, "mmap can't specify both access and flags, prot.")
            }
            (READ, flags, _) => (flags, PROT_READ, READ),
            (access @ ..=COPY, flags, protection) => (if access == COPY { MAP_PRIVATE } else { flags }, protection, access),
            _ => raise!(VALUE_ERROR, "mmap invalid access parameter."),
        };
        let (fd, is_anonymous) = (fileno.0, fileno.0 == -1);
        flags |= if is_anonymous { libc::MAP_ANON } else { 0 };
        let mapping = Some(Mapping::new(length_in(fd, length, offset)? as usize, [protection, flags, fd], offset)?).into();
        let file = (trackfd && !is_anonymous).then(|| system(descriptor(fd as isize)?.try_clone_to_owned())).transpose()?.into();
        let (at, pins) = Default::default();
        Ok(Ref::alloc_as(class, MapData { mapping, file, is_anonymous, protection, flags, access, offset, at, pins }))
    }
    /// Give the memory back.
    fn close(map: &Map) { map.close() }
    /// The map itself.
    fn __enter__(map: &Map) -> &Map { map.len().map(|_| map) }
    /// Close the map.
    fn __exit__(map: &Map, *_failure) { map.close() }
    @getter fn closed(map: &Map) -> bool { Ok(map.len().is_err()) }

    /// Read so many bytes, or all that are left.
    fn read(map: &Map, n: Option<isize> = None, /) -> Bytes { map.read(|_| n?.try_into().ok()) }
    /// Read a line with its line break.
    fn readline(map: &Map) -> Bytes { map.read(|rest| memchr::memchr(b'\n', rest).map(|end| end + 1)) }
    /// Read one byte, as a number.
    fn read_byte(map: &Map) -> u8 {
        map.read(|_| Some(1))?.items().first().copied().ok_or_else(|| error!(VALUE_ERROR, "read byte out of range"))
    }
    /// Write bytes over those at the position.
    fn write(map: &Map, bytes: &Value, /) -> usize { map.write(frozen_bytes(bytes)?.items(), "data out of range") }
    /// Write one byte, given as a number.
    fn write_byte(map: &Map, byte: isize, /) {
        let byte = byte.try_into().map_err(|_| error!(OVERFLOW_ERROR, "unsigned byte integer is out of range"))?;
        map.write(&[byte], "write byte out of range").map(drop)
    }
    /// The position.
    fn tell(map: &Map) -> usize { map.len().map(|_| map.at.get()) }
    /// Move to an offset from the start (0), from here (1) or from the end (2), and return the position.
    fn seek(map: &Map, pos: isize, whence: isize = 0, /) -> usize {
        let len = map.len()?;
        let Some(&from) = [0, map.at.get(), len].get(whence as usize) else { raise!(VALUE_ERROR, "unknown seek type") };
        let at = from.checked_add_signed(pos).filter(|&at| at <= len);
        at.inspect(|&at| map.at.set(at)).ok_or_else(|| error!(VALUE_ERROR, "seek out of range"))
    }
    /// It always is.
    fn seekable(_map: &Map) -> bool { Ok(true) }
    /// Where some bytes first are, by default from the position on, or -1.
    fn find(map: &Map, sub: &Value, start?: isize, end?: isize, /) -> isize { map.search(sub, [start, end], memmem::find) }
    /// Where they last are, or -1.
    fn rfind(map: &Map, sub: &Value, start?: isize, end?: isize, /) -> isize { map.search(sub, [start, end], memmem::rfind) }
    /// Copy `count` bytes within the map.
    fn r#move(map: &Map, dest: isize, src: isize, count: isize, /) {
        let mut bytes = map.bytes_mut()?;
        let Some((to, from)) = span(dest, count, bytes.len()).zip(span(src, count, bytes.len())) else {
            raise!(VALUE_ERROR, "source, destination, or count out of range")
        };
        bytes.copy_within(from, to.start);
        Ok(())
    }
    /// The length of the file.
    fn size(map: &Map) -> i64 { Ok(status(map.descriptor()?)?.st_size) }
    /// Change the length of the map and of its file.
    fn resize(map: &Map, newsize: isize, /) { map.resize(newsize) }
    /// Wait until changes are on the disk.
    fn flush(map: &Map, offset: isize = 0, size?: isize, /) {
        let bytes = map.bytes()?;
        let range = span(offset, size.unwrap_or((bytes.len() as isize).saturating_sub(offset)), bytes.len());
        let part = &bytes[range.ok_or_else(|| error!(VALUE_ERROR, "flush values out of range"))?];
        // SAFETY: it only reads memory that is mapped.
        system(checked(unsafe { libc::msync(part.as_ptr().cast_mut().cast(), part.len(), libc::MS_SYNC) })).map(drop)
    }
    /// Say how a part of the map will be used.
    fn madvise(map: &Map, option: Small, start: isize = 0, length: isize = isize::MAX, /) {
        let bytes = map.bytes()?;
        let Some(rest @ [_, ..]) = bytes.get(start as usize..) else { raise!(VALUE_ERROR, "madvise start out of bounds") };
        let len = usize::try_from(length).map_err(|_| error!(VALUE_ERROR, "madvise length invalid"))?.min(rest.len());
        // SAFETY: it concerns only this map, whose bytes may change at any time.
        system(checked(unsafe { libc::madvise(rest.as_ptr().cast_mut().cast(), len, option.0) })).map(drop)
    }
}
