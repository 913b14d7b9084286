//! `StringIO`. It holds code points, because its positions count them.

use std::cell::{Cell, RefCell, RefMut};
use std::io::SeekFrom;

use super::base::{TEXT_IO_BASE, closed_error, limit};
use super::binary::seek_target;
use super::text::Newline;
use crate::prelude::*;
use crate::types::text::Builder;

pub struct StringData {
    /// `None` once it is closed.
    codes: RefCell<Option<Vec<u32>>>,
    position: Cell<usize>,
    newline: Cell<Newline>,
}

type StringIo = Ref<StringData>;

payload!(StringData, STRING_IO);

py_type! {
    /// A stream of text in memory.
    pub static STRING_IO: StringData = "_io.StringIO" {
        base: TEXT_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [METHODS],
    }
}

fn text_of(codes: &[u32]) -> PyResult<Str> {
    let mut text = Builder::new();
    text.reserve(codes.len())?;
    codes.iter().try_for_each(|&code| text.push_code(code))?;
    text.finish()
}

impl StringIo {
    fn codes(&self) -> PyResult<RefMut<'_, Vec<u32>>> {
        RefMut::filter_map(self.codes.borrow_mut(), Option::as_mut).map_err(|_| closed_error())
    }

    /// Read as much of what is left as `len` says.
    fn read(&self, len: impl FnOnce(&[u32]) -> usize) -> PyResult<Str> {
        let codes = self.codes()?;
        let rest = codes.get(self.position.get()..).unwrap_or_default();
        let taken = &rest[..len(rest).min(rest.len())];
        self.position.update(|position| position + taken.len());
        text_of(taken)
    }

    fn line_len(&self, rest: &[u32]) -> usize {
        let is_at =
            |at: usize, ending: &str| ending.bytes().map(u32::from).eq(rest[at..].iter().copied().take(ending.len()));
        let endings = if let Newline::Only(only) = self.newline.get() { [only; 3] } else { ["\r\n", "\r", "\n"] };
        let mut breaks = (0..rest.len()).filter(|&at| rest[at] <= u32::from(b'\r'));
        breaks
            .find_map(|at| endings.iter().find(|ending| is_at(at, ending)).map(|ending| at + ending.len()))
            .unwrap_or(rest.len())
    }

    fn write(&self, text: &Str) -> PyResult<()> {
        let text = self.newline.get().incoming(self.newline.get().outgoing(text)?)?;
        let (mut codes, start) = (self.codes()?, self.position.get());
        let (len, end) = (codes.len(), start.checked_add(text.len()).ok_or_else(Error::memory)?);
        codes.try_reserve(end.saturating_sub(len))?;
        codes.resize(end.max(len), 0);
        codes[start..end].iter_mut().zip(text.codes()).for_each(|(place, code)| *place = code);
        self.position.set(end);
        Ok(())
    }
}

methods! { static METHODS;
    /// Make an empty stream.
    fn __new__(class: &Type, .._args) -> StringIo {
        let newline = Cell::new(Newline::Only("\n"));
        Ok(Ref::alloc_as(class, StringData { codes: RefCell::new(Some(Vec::new())), position: Cell::new(0), newline }))
    }
    /// Start with this text to be read.
    fn __init__(file: &StringIo, initial_value: Option<&Str> = None, newline: Option<&Str> = Some(name!("\n"))) {
        file.newline.set(Newline::named(newline)?);
        file.codes.replace(Some(Vec::new()));
        file.position.set(0);
        initial_value.map(|text| file.write(text)).transpose().map(|_| file.position.set(0))
    }
    /// All the text in the stream.
    fn getvalue(file: &StringIo) -> Str { text_of(&file.codes()?) }
    /// Read `size` characters, or as many as are left.
    fn read(file: &StringIo, size: Option<isize> = None, /) -> Str { file.read(|_| limit(size)) }
    /// Read a line with its line break, or `size` characters of it.
    fn readline(file: &StringIo, size: Option<isize> = None, /) -> Str {
        file.read(|rest| file.line_len(rest).min(limit(size)))
    }
    /// Write the text, and return its length.
    fn write(file: &StringIo, text: &Value, /) -> usize {
        let Some::<&Str>(text) = text.cast() else {
            raise!(TYPE_ERROR, "string argument expected, got '{}'", text.type_name())
        };
        file.write(text).map(|()| text.len())
    }
    /// The position in the stream.
    fn tell(file: &StringIo) -> usize { file.codes().map(|_| file.position.get()) }
    /// Move to a position, or with `whence` 2 to the end, and return the position.
    fn seek(file: &StringIo, pos: isize, whence: isize = 0, /) -> usize {
        let len = file.codes()?.len();
        file.position.set(match seek_target(pos, whence)? {
            SeekFrom::Start(position) => position as usize,
            SeekFrom::Current(0) => file.position.get(),
            SeekFrom::End(0) => len,
            _ => raise!(OS_ERROR, "Can't do nonzero cur-relative seeks"),
        });
        Ok(file.position.get())
    }
    /// Cut the text to `size` characters, by default at the position.
    fn truncate(file: &StringIo, size: Option<isize> = None, /) -> usize {
        let size = size
            .map_or(Ok(file.position.get()), usize::try_from)
            .map_err(|_| error!(VALUE_ERROR, "Negative size value"))?;
        file.codes().map(|mut codes| codes.truncate(size)).map(|()| size)
    }
    /// Drop the text, and refuse any further use of the stream.
    fn close(file: &StringIo) {
        file.codes.take();
        Ok(())
    }
    /// Always true.
    fn readable(file: &StringIo) -> bool { file.codes().map(|_| true) }
    /// Always true.
    fn writable(file: &StringIo) -> bool { file.codes().map(|_| true) }
    /// Always true.
    fn seekable(file: &StringIo) -> bool { file.codes().map(|_| true) }
    @getter fn closed(file: &StringIo) -> bool { Ok(file.codes.borrow().is_none()) }
    @getter fn encoding(_file: &StringIo) { Ok(()) }
}
