//! `StringIO`. Its positions count code points, so it holds those once it is read or moved in.

use std::cell::{Cell, RefCell, RefMut};

use super::base::{self, TEXT_IO_BASE};
use super::memory::{self, Memory, Tape};
use super::newline::{Breaks, Newline};
use super::{layer, limit};
use crate::prelude::*;
use crate::types::text::Builder;

pub struct StringIoData {
    codes: Memory<u32>,
    /// All the text, in a quarter of the room, while the stream has only been written to.
    written: RefCell<Option<Builder>>,
    newline: Cell<Newline>,
    breaks: Cell<Breaks>,
}

type StringIo = Ref<StringIoData>;

payload!(StringIoData, STRING_IO);

py_type! {
    /// A stream of text in memory.
    pub static STRING_IO: StringIoData = "_io.StringIO" {
        base: TEXT_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: { next: StringIo::next_line },
    }
}

fn text_of(codes: &[u32]) -> PyResult<Str> {
    let mut text = Builder::new();
    if codes.iter().fold(0, |all, code| all | code) < 0x80 {
        text.push_copies(&[0], codes.len())?;
        text.iter_mut().zip(codes).for_each(|(byte, &code)| *byte = code as u8);
        return Str::from_ascii(&text);
    }
    text.reserve(codes.len())?;
    codes.iter().try_for_each(|&code| text.push_code(code))?;
    text.finish()
}

fn spell_out(text: &Str, tape: &mut Tape<u32>) -> PyResult<()> {
    let places = tape.room(text.len())?.iter_mut();
    match text.is_ascii() {
        true => places.zip(text.as_bytes()).for_each(|(place, &byte)| *place = byte.into()),
        false => places.zip(text.codes()).for_each(|(place, code)| *place = code),
    }
    Ok(())
}

impl StringIo {
    /// Its position is right, but its items are not while there is `written`.
    fn open(&self) -> PyResult<RefMut<'_, Tape<u32>>> {
        self.codes.open().map_err(|_| error!(VALUE_ERROR, "I/O operation on closed file"))
    }

    fn tape(&self) -> PyResult<RefMut<'_, Tape<u32>>> {
        let mut tape = self.open()?;
        let mut written = self.written.borrow_mut();
        if let Some(text) = &*written {
            let mut whole = Tape::default();
            spell_out(&text.finish()?, &mut whole)?;
            *tape = whole;
            *written = None;
        }
        Ok(tape)
    }

    fn text(&self) -> PyResult<Str> {
        let tape = self.open()?;
        self.written.borrow().as_ref().map_or_else(|| text_of(&tape.items), Builder::finish)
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

    fn read_line(&self, limit: usize) -> PyResult<Str> {
        text_of(self.tape()?.take(|rest| self.line_len(&rest[..rest.len().min(limit)])))
    }

    fn next_line(&self) -> PyResult<Option<Value>> {
        if !self.is_exact() {
            return base::next_line(self.as_value());
        }
        Ok(Some(self.read_line(usize::MAX)?).filter(|line| !line.is_empty()).map(Value::from))
    }

    fn write(&self, text: &Str) -> PyResult<()> {
        match self.newline.get() {
            Newline::Only("\n") => self.put(text),
            newline @ Newline::Only(_) => self.put(&newline.outgoing(text)?),
            newline => self.put(&Breaks::pass(&self.breaks, text.clone(), newline == Newline::Translated, true)?),
        }
    }

    fn put(&self, text: &Str) -> PyResult<()> {
        let mut tape = self.open()?;
        match &mut *self.written.borrow_mut() {
            Some(written) => written.push(text.as_bytes()).map(|()| tape.position += text.len()),
            None => spell_out(text, &mut tape),
        }
    }

    fn restart(&self, newline: Option<&Str>) -> PyResult<()> {
        self.newline.set(Newline::named(newline)?);
        self.breaks.take();
        self.codes.reopen();
        self.written.take();
        Ok(())
    }

    fn move_to(&self, position: usize) -> PyResult<()> {
        self.tape().map(|mut tape| tape.position = position)
    }
}

methods! { static METHODS;
    /// Make an empty stream.
    fn __new__(class: &Type, .._args) -> StringIo {
        let newline = Cell::new(Newline::Only("\n"));
        let data = StringIoData { codes: Memory::new(), written: RefCell::default(), newline, breaks: Cell::default() };
        let stream = Ref::alloc_as(class, data);
        layer::needs_no_closing(&stream, true);
        Ok(stream)
    }
    /// Start with this text to be read.
    fn __init__(stream: &StringIo, initial_value: Option<&Str> = None, newline: Option<&Str> = Some(name!("\n"))) {
        stream.restart(newline)?;
        match initial_value.filter(|text| !text.is_empty()) {
            Some(text) => stream.write(text).and_then(|()| stream.move_to(0)),
            None => {
                stream.written.replace(Some(Builder::new()));
                Ok(())
            }
        }
    }
    /// All the text in the stream.
    fn getvalue(stream: &StringIo) -> Str { stream.text() }
    /// Read `size` characters, or as many as are left.
    fn read(stream: &StringIo, size: Option<isize> = None, /) -> Str {
        text_of(stream.tape()?.take(|_| limit(size)))
    }
    /// Read a line with its line break, or `size` characters of it.
    fn readline(stream: &StringIo, size: Option<isize> = None, /) -> Str { stream.read_line(limit(size)) }
    /// Write the text, and return its length.
    fn write(stream: &StringIo, text: &Value, /) -> usize {
        let Some::<&Str>(text) = text.cast() else {
            raise!(TYPE_ERROR, "string argument expected, got '{}'", text.type_name())
        };
        stream.write(text).map(|()| text.len())
    }
    /// The position in the stream.
    fn tell(stream: &StringIo) -> usize { Ok(stream.open()?.position) }
    /// Move to a position, or with `whence` 2 to the end, and return the position.
    fn seek(stream: &StringIo, pos: isize, whence: isize = 0, /) -> usize {
        let mut tape = stream.tape()?;
        tape.position = match (whence, pos) {
            (0, ..0) => raise!(VALUE_ERROR, "Negative seek position {pos}"),
            (0, _) => pos as usize,
            (1, 0) => tape.position,
            (2, 0) => tape.items.len(),
            (1 | 2, _) => raise!(OS_ERROR, "Can't do nonzero cur-relative seeks"),
            _ => raise!(VALUE_ERROR, "Invalid whence ({whence}, should be 0, 1 or 2)"),
        };
        Ok(tape.position)
    }
    /// Cut the text to `size` characters, by default at the position.
    fn truncate(stream: &StringIo, size: Option<isize> = None, /) -> usize {
        stream.tape()?.truncate(size).map_err(|size| error!(VALUE_ERROR, "Negative size value {size}"))
    }
    /// Drop the text, and refuse any further use of the stream.
    fn close(stream: &StringIo) {
        stream.written.take();
        stream.codes.close()
    }
    /// Always true.
    fn readable(stream: &StringIo) -> bool { stream.open().map(|_| true) }
    /// Always true.
    fn writable(stream: &StringIo) -> bool { stream.open().map(|_| true) }
    /// Always true.
    fn seekable(stream: &StringIo) -> bool { stream.open().map(|_| true) }
    /// What a copy needs: the text, the `newline` setting, the position and the attributes.
    fn __getstate__(stream: &StringIo) -> Tuple {
        let position = stream.open()?.position;
        let attributes = memory::attributes(stream.as_value())?;
        let newline = stream.newline.get().argument();
        Ok(Tuple::from([stream.text()?.into(), newline.into(), position.into(), attributes.into()]))
    }
    /// Become what `__getstate__` described.
    fn __setstate__(stream: &StringIo, state: &Value, /) {
        stream.open().map(drop)?;
        let (parts, position) = memory::restore(stream.as_value(), state, 4)?;
        stream.restart(crate::object::convert_receiver(&parts[1])?)?;
        // Its line breaks have been translated once already.
        stream.put(crate::object::convert_receiver(&parts[0])?)?;
        stream.move_to(position)
    }
    @getter fn closed(stream: &StringIo) -> bool { Ok(stream.codes.is_closed()) }
    @getter fn line_buffering(stream: &StringIo) -> bool { stream.open().map(|_| false) }
    @getter fn newlines(stream: &StringIo) -> Value { stream.open().and_then(|_| stream.breaks.get().seen()) }
}
