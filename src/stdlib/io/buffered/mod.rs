//! `BufferedReader`, `BufferedWriter` and `BufferedRandom`: one payload, which differ in the methods that they offer.

mod cache;
mod pair;

use std::cell::Cell;

pub use cache::write_raw;
pub use pair::BUFFERED_RW_PAIR;

use self::cache::Cache;
use super::base::{self, BUFFERED_IO_BASE, UNPICKLABLE, read_into};
use super::file::FileData;
use super::layer::{self, Ability};
use super::{DEFAULT_BUFFER_SIZE, both, limit, unsupported};
use crate::object::FINALIZERS_MAY_EXIST;
use crate::prelude::*;
use crate::types::buffer::builtin_stand_in;
use crate::types::bytes::{Bytes, bytes_like, frozen_bytes};
use crate::vm::threads::Lock;

#[derive(Default)]
pub struct BufferedData {
    /// `None` before `__init__` and after `detach`.
    raw: Field<Option<Value>>,
    is_detached: Cell<bool>,
    reads: Cell<bool>,
    writes: Cell<bool>,
    /// Whoever works on the stream holds the lock, and takes the cache out meanwhile.
    lock: Lock,
    cache: Cell<Option<Box<Cache>>>,
}

pub type Buffered = Ref<BufferedData>;

payload!(BufferedData, BUFFERED_READER, trace: raw);

macro_rules! buffered_types {
    ($(#[doc = $doc:literal] $ty:ident = $name:literal, [$($own:expr),*], {$($slots:tt)*};)*) => {
        py_type! {$(
            #[doc = $doc]
            pub static $ty: BufferedData = $name {
                base: BUFFERED_IO_BASE,
                flags: SUBCLASSABLE,
                methods: [METHODS, UNPICKLABLE, $($own),*],
                slots: { repr: |stream| layer::describe(stream, &[name!("name")]), $($slots)* },
            }
        )*}
    };
}

buffered_types! {
    /// A buffer for reading from a raw stream.
    BUFFERED_READER = "_io.BufferedReader", [READING], { next: Buffered::next_line };
    /// A buffer for writing to a raw stream.
    BUFFERED_WRITER = "_io.BufferedWriter", [WRITING], {};
    /// A buffer for reading, writing and moving in a raw stream.
    BUFFERED_RANDOM = "_io.BufferedRandom", [READING, WRITING], { next: Buffered::next_line };
}

impl Buffered {
    fn blank(class: &Type) -> Buffered {
        Ref::alloc_as(class, BufferedData { cache: Cell::new(Some(Box::default())), ..BufferedData::default() })
    }

    pub fn over(class: &Type, raw: &Value, size: isize) -> PyResult<Buffered> {
        let buffered = Buffered::blank(class);
        buffered.attach(raw, size).map(|()| buffered)
    }

    fn attach(&self, raw: &Value, size: isize) -> PyResult<()> {
        self.release();
        let is_random = self.as_value().is_a(&BUFFERED_RANDOM);
        self.reads.set(is_random || self.as_value().is_a(&BUFFERED_READER));
        self.writes.set(is_random || self.as_value().is_a(&BUFFERED_WRITER));
        let needs =
            [(is_random, Ability::Seek), (self.reads.get(), Ability::Read), (self.writes.get(), Ability::Write)];
        needs.into_iter().filter(|need| need.0).try_for_each(|(_, ability)| layer::require(raw, ability))?;
        let Ok(size @ 1..) = usize::try_from(size) else {
            raise!(VALUE_ERROR, "buffer size must be strictly positive")
        };
        self.with_cache(|cache| {
            *cache = Cache::new(size, raw.cast::<FileData>().is_some_and(|file| file.mode.get().letter == b'a'));
            Ok(())
        })?;
        layer::set_wrapped(raw, true);
        self.raw.set(Some(raw.clone()));
        self.is_detached.set(false);
        Ok(())
    }

    fn release(&self) -> Option<Value> {
        self.raw.take().inspect(|raw| layer::set_wrapped(raw, false))
    }

    #[inline]
    pub fn raw(&self) -> PyResult {
        self.raw.get().ok_or_else(|| match self.is_detached.get() {
            true => error!(VALUE_ERROR, "raw stream has been detached"),
            false => error!(VALUE_ERROR, "I/O operation on uninitialized object"),
        })
    }

    #[inline(always)]
    fn with_cache<T>(&self, work: impl FnOnce(&mut Cache) -> PyResult<T>) -> PyResult<T> {
        if !self.lock.try_acquire() {
            self.wait_for_lock()?;
        }
        // A thread that was left behind at work here has taken the cache with it.
        let mut cache = self.cache.take().unwrap_or_else(|| Box::new(Cache::new(DEFAULT_BUFFER_SIZE, true)));
        let outcome = work(&mut cache);
        self.cache.set(Some(cache));
        self.lock.release();
        outcome
    }

    #[cold]
    fn wait_for_lock(&self) -> PyResult<()> {
        if self.lock.is_mine() {
            raise!(RUNTIME_ERROR, "reentrant call inside {}", self.as_value().repr()?);
        }
        if self.lock.take_if_abandoned() { Ok(()) } else { self.lock.acquire(None).map(drop) }
    }

    /// Work on the open stream. `action` starts the complaint if it is closed.
    #[inline(always)]
    fn work<T>(&self, action: &str, work: impl FnOnce(&mut Cache, &Value) -> PyResult<T>) -> PyResult<T> {
        let raw = self.raw()?;
        if layer::is_closed(&raw)? {
            raise!(VALUE_ERROR, "{action} closed file");
        }
        self.with_cache(|cache| work(cache, &raw))
    }

    /// A chain of wrappers can be of any length, or even a ring.
    pub fn is_closed(&self) -> PyResult<bool> {
        crate::object::stack::nested("", || layer::is_closed(&self.raw()?))
    }

    pub fn can(&self, ability: Ability) -> PyResult<bool> {
        let is_offered = [self.reads.get(), self.writes.get(), true][ability as usize];
        Ok(is_offered && crate::object::stack::nested("", || layer::can(&self.raw()?, ability))?)
    }

    /// Whether nothing is held, so that a flush would do nothing.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        let cache = self.cache.take();
        let is_idle = cache.as_ref().is_some_and(|cache| cache.is_empty());
        self.cache.set(cache);
        is_idle
    }

    pub fn flush(&self) -> PyResult<()> {
        crate::object::stack::nested("", || match self.writes.get() {
            true => self.work("flush of", Cache::empty),
            false => layer::flush(&self.raw()?),
        })
    }

    pub fn close(&self) -> PyResult<()> {
        let raw = self.raw()?;
        if layer::is_closed(&raw)? {
            return Ok(());
        }
        let flushed = layer::flush(self.as_value());
        let closed = self.with_cache(|cache| {
            let closed = crate::object::stack::nested("", || layer::close(&raw));
            *cache = Cache::new(cache.size, false);
            closed
        });
        both(flushed, closed)
    }

    pub fn read_all(&self) -> PyResult<Option<Bytes>> {
        self.work("read of", Cache::read_all)
    }

    pub fn read_once(&self, size: usize) -> PyResult<Option<Bytes>> {
        self.work("read of", |cache, raw| cache.read_once(raw, if size == usize::MAX { cache.size } else { size }))
    }

    #[inline]
    fn read(&self, size: usize) -> PyResult<Option<Bytes>> {
        self.work("read of", |cache, raw| match size <= cache.available().len() {
            true => Bytes::new(cache.take(size)).map(Some),
            false => cache.read(raw, size)?.map(|bytes| Bytes::new(&bytes)).transpose(),
        })
    }

    #[inline]
    fn read_line(&self, limit: usize) -> PyResult<Bytes> {
        self.work("readline of", |cache, raw| match cache.line_len(limit) {
            Some(len) => Bytes::new(cache.take(len)),
            None => cache.read_line(raw, limit),
        })
    }

    fn next_line(&self) -> PyResult<Option<Value>> {
        if self.ty().is_heap() {
            return base::next_line(self.as_value());
        }
        Ok(Some(self.read_line(usize::MAX)?).filter(|line| !line.items().is_empty()).map(Value::from))
    }

    /// Write or hold the bytes, counting them in `taken` even if it fails.
    pub fn write(&self, bytes: &[u8], taken: &mut usize) -> PyResult<()> {
        self.work("write to", |cache, raw| cache.write(raw, bytes, taken))
    }
}

methods! { static METHODS;
    /// Make a buffer that has no stream yet.
    fn __new__(class: &Type, .._args) -> Buffered { Ok(Buffered::blank(class)) }
    /// Put a buffer of `buffer_size` bytes over a raw stream.
    fn __init__(stream: &Buffered, raw: &Value, buffer_size: isize = DEFAULT_BUFFER_SIZE as isize) {
        FINALIZERS_MAY_EXIST.set(true);
        stream.attach(raw, buffer_size)
    }
    /// Write out what is buffered.
    fn flush(stream: &Buffered) { stream.flush() }
    /// Flush, and close the raw stream even if that fails.
    fn close(stream: &Buffered) { stream.close() }
    /// Flush, and give up the raw stream.
    fn detach(stream: &Buffered) -> Option<Value> {
        layer::flush(stream.as_value())?;
        stream.is_detached.set(true);
        Ok(stream.release())
    }
    /// The position in the stream.
    fn tell(stream: &Buffered) -> i64 { stream.with_cache(|cache| cache.tell(&stream.raw()?)) }
    /// Move to an offset from the start (0), from here (1) or from the end (2), and return the position.
    fn seek(stream: &Buffered, offset: &Value, whence: isize = 0, /) -> i64 {
        // The last two look for data and for holes.
        if !(0..=4).contains(&whence) {
            raise!(VALUE_ERROR, "whence value {whence} unsupported");
        }
        let offset = offset.to_isize_or(&exc::VALUE_ERROR)? as i64;
        stream.work("seek of", |cache, raw| {
            layer::require(raw, Ability::Seek)?;
            cache.seek(raw, offset, whence as i32, stream.reads.get())
        })
    }
    /// Cut or stretch the stream to `size` bytes, by default at the position.
    fn truncate(stream: &Buffered, size: Value = Value::NONE, /) -> Value {
        stream.work("truncate of", |cache, raw| {
            if !stream.writes.get() {
                return Err(unsupported("truncate"));
            }
            cache.empty(raw)?;
            raw.call_method(name!("truncate"), &[size])
        })
    }
    /// Whether the stream can be moved in.
    fn seekable(stream: &Buffered) -> bool { stream.can(Ability::Seek) }
    /// Whether the stream is a terminal.
    fn isatty(stream: &Buffered) -> Value { stream.raw()?.call_method(name!("isatty"), &[]) }
    /// The operating system's number for the file.
    fn fileno(stream: &Buffered) -> Value { stream.raw()?.call_method(name!("fileno"), &[]) }
    @getter fn raw(stream: &Buffered) -> Option<Value> { Ok(stream.raw.get()) }
    @getter fn closed(stream: &Buffered) -> bool { stream.is_closed() }
    @getter fn name(stream: &Buffered) -> Value { layer::attribute(&stream.raw()?, name!("name")) }
    @getter fn mode(stream: &Buffered) -> Value { layer::attribute(&stream.raw()?, name!("mode")) }
}

methods! { static READING;
    /// Whether the stream can be read.
    fn readable(stream: &Buffered) -> bool { layer::can(&stream.raw()?, Ability::Read) }
    /// Read `size` bytes, or as many as are left.
    fn read(stream: &Buffered, size: Option<isize> = None, /) -> Option<Bytes> {
        match size {
            None | Some(-1) => stream.read_all(),
            Some(size @ 0..) => stream.read(size as usize),
            Some(_) => raise!(VALUE_ERROR, "read length must be non-negative or -1"),
        }
    }
    /// Read up to `size` bytes, waiting only if there are none.
    fn read1(stream: &Buffered, size: isize = -1, /) -> Bytes {
        stream.read_once(limit(Some(size)))?.map_or_else(|| Bytes::new(b""), Ok)
    }
    /// Fill a `bytearray`, and return how many bytes there were.
    fn readinto(stream: &Buffered, buffer: &Value, /) -> Option<usize> {
        read_into(buffer, |room| stream.work("readinto of", |cache, raw| cache.read(raw, room)))
    }
    /// As `readinto`, but waiting only if there are no bytes.
    fn readinto1(stream: &Buffered, buffer: &Value, /) -> Option<usize> {
        read_into(buffer, |room| stream.work("readinto of", |cache, raw| cache.read_held_and_once(raw, room)))
    }
    /// Read a line with its line break, or `size` bytes of it.
    fn readline(stream: &Buffered, size: Option<isize> = None, /) -> Bytes { stream.read_line(limit(size)) }
    /// Some of the bytes that a read would give, without taking them.
    fn peek(stream: &Buffered, _size: isize = 0, /) -> Bytes {
        stream.work("peek of", |cache, raw| Bytes::new(cache.fill(raw)?.unwrap_or_default()))
    }
}

methods! { static WRITING;
    /// Whether the stream can be written.
    fn writable(stream: &Buffered) -> bool { layer::can(&stream.raw()?, Ability::Write) }
    /// Write the bytes, and return how many they are.
    fn write(stream: &Buffered, data: &Value, /) -> usize {
        let data = &builtin_stand_in(data)?;
        stream.work("write to", |cache, raw| {
            if let bytes = bytes_like(data)? && cache.hold(&bytes)? {
                return Ok(bytes.len());
            }
            let mut taken = 0;
            cache.write(raw, frozen_bytes(data)?.items(), &mut taken).map(|()| taken)
        })
    }
}
