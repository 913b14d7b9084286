//! `TextIOWrapper`: text over a stream of bytes.
//!
//! It decodes a chunk at a time and hands out pieces of that (`read`), and gathers what is written into a chunk too
//! (`write`). So the stream beneath is ahead or behind, which `position` makes up for.

mod coders;
mod methods;
mod position;
mod read;
mod write;

use std::cell::{Cell, RefCell};

use self::coders::Coders;
use super::base::{self, TEXT_IO_BASE, UNPICKLABLE};
use super::file::File;
use super::layer::{self, Ability};
use super::newline::Newline;
use super::{both, closed_error};
use crate::object::stack;
use crate::prelude::*;
use crate::types::bytes::Bytes;

const CHUNK_SIZE: usize = 8192;

#[derive(Default)]
pub struct TextData {
    /// `None` before `__init__` and after `detach`.
    buffer: Field<Option<Value>>,
    is_detached: Cell<bool>,
    /// The file at the bottom, if all the layers are ours. It alone then knows whether they are closed.
    file: Field<Option<File>>,
    pub mode: Field<Option<Value>>,
    encoding: Field<Option<Str>>,
    coders: Coders,
    chunk_size: Cell<usize>,

    reads: Cell<bool>,
    /// The text of the last chunk, and how many of its bytes have been handed out.
    decoded: Field<Option<Str>>,
    used: Cell<usize>,
    /// The bytes that gave that text, from a point where the decoder held none, and its flags there.
    snapshot: Field<Option<Bytes>>,
    snapshot_flags: Cell<u64>,
    is_iterating: Cell<bool>,

    writes: Cell<bool>,
    /// `Coders::writes_verbatim`, and nothing has been read since the last write.
    is_verbatim: Cell<bool>,
    pending: RefCell<Vec<u8>>,
    is_line_buffered: Cell<bool>,
    writes_through: Cell<bool>,
}

pub type TextFile = Ref<TextData>;

payload!(TextData, TEXT_IO_WRAPPER, trace: buffer, file, mode, coders);

py_type! {
    /// A stream of text over a stream of bytes.
    pub static TEXT_IO_WRAPPER: TextData = "_io.TextIOWrapper" {
        base: TEXT_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [methods::METHODS, UNPICKLABLE],
        slots: { next: TextFile::next_line, repr: TextFile::repr },
    }
}

#[derive(Default)]
pub struct Options<'a> {
    pub encoding: Option<&'a Str>,
    pub errors: Option<&'a Str>,
    pub newline: Option<&'a Str>,
    pub is_line_buffered: bool,
    pub writes_through: bool,
}

/// The encoding that an argument stands for. Ours is UTF-8 whatever the locale.
pub fn encoding_named(name: Option<&Str>) -> &Str {
    name.filter(|&name| name != "locale").unwrap_or(name!("utf-8"))
}

impl TextFile {
    pub fn over(buffer: &Value, options: &Options) -> PyResult<TextFile> {
        let text = Ref::alloc(TextData::default());
        text.attach(buffer, options).map(|()| text)
    }

    fn attach(&self, buffer: &Value, options: &Options) -> PyResult<()> {
        self.release();
        self.is_detached.set(false);
        options.encoding.is_none().then(|| super::open::note_default_encoding(1)).transpose()?;
        self.coders.newline.set(Newline::named(options.newline)?);
        self.reads.set(layer::can(buffer, Ability::Read)?);
        self.writes.set(layer::can(buffer, Ability::Write)?);
        self.set_encoding(buffer, encoding_named(options.encoding), options.errors.unwrap_or(name!("strict")))?;
        self.is_line_buffered.set(options.is_line_buffered);
        self.writes_through.set(options.writes_through);
        self.chunk_size.set(CHUNK_SIZE);
        self.pending.take();
        self.file.set(layer::file_under(buffer).filter(|_| self.is_exact()));
        layer::set_wrapped(buffer, true);
        self.buffer.set(Some(buffer.clone()));
        Ok(())
    }

    fn set_encoding(&self, buffer: &Value, encoding: &Str, errors: &Str) -> PyResult<()> {
        for name in [encoding, errors] {
            if name.to_str()?.contains('\0') {
                raise!(VALUE_ERROR, "embedded null character");
            }
        }
        self.coders.choose(encoding, errors, self.reads.get(), self.writes.get())?;
        self.encoding.set(Some(encoding.clone()));
        self.is_verbatim.set(false);
        if self.writes.get() && self.coders.may_write_mark() {
            let is_at_start = match layer::can(buffer, Ability::Seek)? {
                true => layer::tell(buffer)? == 0,
                // As in CPython, UTF-16 and UTF-32 go unmarked through a pipe.
                false => !crate::types::codec::Codec::named(encoding).is_some_and(|codec| codec.has_byte_order()),
            };
            if !is_at_start {
                self.coders.reset_encoder(false)?;
            }
        }
        Ok(())
    }

    fn release(&self) -> Option<Value> {
        self.file.take();
        self.forget_what_was_read();
        self.buffer.take().inspect(|buffer| layer::set_wrapped(buffer, false))
    }

    pub fn is_line_buffered(&self) -> bool {
        self.is_line_buffered.get()
    }

    pub fn file(&self) -> Option<File> {
        self.file.get()
    }

    pub fn buffer(&self) -> PyResult {
        self.buffer.get().ok_or_else(|| match self.is_detached.get() {
            true => error!(VALUE_ERROR, "underlying buffer has been detached"),
            false => error!(VALUE_ERROR, "I/O operation on uninitialized object"),
        })
    }

    /// Whether it is known to be open without asking anyone.
    #[inline(always)]
    pub fn is_surely_open(&self) -> bool {
        self.file.lend(|file| file.as_ref().is_some_and(|file| !file.is_closed()))
    }

    pub fn is_closed(&self) -> PyResult<bool> {
        Ok(!self.is_surely_open() && stack::nested("", || layer::is_closed(&self.buffer()?))?)
    }

    fn open_buffer(&self) -> PyResult {
        let buffer = self.buffer()?;
        let is_closed = if self.is_exact() { self.is_closed()? } else { base::says_closed(self.as_value())? };
        if is_closed { Err(closed_error()) } else { Ok(buffer) }
    }

    pub fn flush(&self) -> PyResult<()> {
        let buffer = self.open_buffer()?;
        self.is_iterating.set(false);
        self.pass_on()?;
        stack::nested("", || layer::flush(&buffer))
    }

    pub fn close(&self) -> PyResult<()> {
        let buffer = self.buffer()?;
        if layer::is_closed(&buffer)? {
            return Ok(());
        }
        let flushed = layer::flush(self.as_value());
        both(flushed, stack::nested("", || layer::close(&buffer)))
    }

    fn repr(&self) -> PyResult<Str> {
        if !self.is_detached.get() {
            self.buffer()?;
        }
        layer::describe(self.as_value(), &[name!("name"), name!("mode"), name!("encoding")])
    }
}
