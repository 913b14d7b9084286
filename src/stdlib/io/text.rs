//! Text files: decoding, encoding and line breaks over a binary stream.

use std::cell::Cell;

use super::base::{TEXT_IO_BASE, limit};
use super::binary::{Binary, SHARED_METHODS};
use super::stream::Stream;
use crate::prelude::*;
use crate::types::codec::{ByteOrder, Codec};

/// The `newline` argument of a text stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Newline {
    /// Any line break is read as `\n`.
    Translated,
    /// Any line break ends a line, and is kept.
    Any,
    /// Only this one ends a line, and `\n` is written as it.
    Only(&'static str),
}

impl Newline {
    pub fn named(newline: Option<&Str>) -> PyResult<Newline> {
        let Some(newline) = newline else { return Ok(Newline::Translated) };
        let only = ["\n", "\r", "\r\n"].into_iter().find(|&only| newline == only).map(Newline::Only);
        only.or(newline.is_empty().then_some(Newline::Any))
            .ok_or_else(|| error!(VALUE_ERROR, "illegal newline value: {newline}"))
    }

    /// Text as it is to be written.
    #[inline]
    pub fn outgoing(self, text: &Str) -> PyResult<Str> {
        match self {
            Newline::Only(only) if only != "\n" => replace(text, "\n", only),
            _ => Ok(text.clone()),
        }
    }

    /// Text as it is to be read.
    #[inline]
    pub fn incoming(self, text: Str) -> PyResult<Str> {
        if self != Newline::Translated || memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Ok(text);
        }
        replace(&replace(&text, "\r\n", "\n")?, "\r", "\n")
    }

    /// The length of the next line without its line break, and the length of that.
    #[inline]
    pub fn next_line(self, stream: &mut Stream) -> PyResult<(usize, usize)> {
        let found = match self {
            Newline::Only("\r\n") => loop {
                match memchr::memmem::find(stream.available(), b"\r\n") {
                    None if stream.fill()? => {}
                    found => break found,
                }
            },
            Newline::Only(only) => stream.gather_until(|bytes| memchr::memchr(only.as_bytes()[0], bytes))?,
            _ => stream.gather_until(|bytes| memchr::memchr2(b'\n', b'\r', bytes))?,
        };
        let Some(len) = found else { return Ok((stream.available().len(), 0)) };
        Ok(match self {
            Newline::Only(only) => (len, only.len()),
            _ if stream.available()[len] == b'\n' => (len, 1),
            _ => (len, 1 + usize::from(stream.gather(len + 2)? == len + 2 && stream.available()[len + 1] == b'\n')),
        })
    }
}

fn replace(text: &Str, old: &str, new: &str) -> PyResult<Str> {
    let replace = crate::types::str::STR.as_value().get_attr(name!("replace"))?;
    replace.call(&[text.into(), old.into(), new.into()])?.str()
}

pub struct TextData {
    pub buffer: Field<Binary>,
    mode: Option<String>,
    encoding: Field<Str>,
    errors: Field<Str>,
    codec: Cell<Codec>,
    newline: Cell<Newline>,
    pub is_line_buffered: Cell<bool>,
    /// All that was left of a file in an encoding whose line breaks are not single bytes, as UTF-8.
    transcoded: Field<Option<Binary>>,
}

pub type Text = Ref<TextData>;

payload!(TextData, TEXT_IO_WRAPPER, trace: buffer);

py_type! {
    /// A stream of text over a stream of bytes.
    pub static TEXT_IO_WRAPPER: TextData = "_io.TextIOWrapper" {
        base: TEXT_IO_BASE,
        flags: SUBCLASSABLE,
        methods: [SHARED_METHODS, METHODS],
        slots: { next: |file: &Text| Ok(file.read_line(true)?.map(Value::from)), repr: Text::repr },
    }
}

pub struct Options<'a> {
    pub encoding: Option<&'a Str>,
    pub errors: Option<&'a Str>,
    pub newline: Option<&'a Str>,
    pub is_line_buffered: bool,
}

impl Text {
    pub fn over(class: &Type, buffer: Binary, mode: Option<&str>, options: Options) -> PyResult<Text> {
        let text = TextData {
            buffer: Field::new(buffer),
            mode: mode.map(str::to_owned),
            encoding: Field::new(options.encoding.unwrap_or(name!("utf-8")).clone()),
            errors: Field::new(options.errors.unwrap_or(name!("strict")).clone()),
            codec: Cell::new(options.encoding.map_or(Ok(Codec::Utf8), Codec::named)?),
            newline: Cell::new(Newline::named(options.newline)?),
            is_line_buffered: Cell::new(options.is_line_buffered),
            transcoded: Field::new(None),
        };
        Ok(Ref::alloc_as(class, text))
    }

    /// The stream to find lines in, and how to decode them.
    #[inline]
    fn source(&self) -> PyResult<(Binary, Codec)> {
        let (buffer, codec) = (self.buffer.get(), self.codec.get());
        if !matches!(codec, Codec::Utf8Sig | Codec::Utf16(_) | Codec::Utf32(_)) {
            return Ok((buffer, codec));
        }
        let mut stream = buffer.for_reading()?;
        if let len @ 1.. = stream.gather(usize::MAX)? {
            let text = codec.decode(stream.take(len), Some(&self.errors.get()))?;
            self.transcoded.set(Some(Binary::in_memory(text.as_bytes())?));
        }
        Ok((self.transcoded.get().unwrap_or_else(|| buffer.clone()), Codec::Utf8))
    }

    #[inline]
    fn decode(&self, codec: Codec, bytes: &[u8]) -> PyResult<Str> {
        if bytes.is_ascii() && codec == Codec::Utf8 {
            Str::from_ascii(bytes)
        } else {
            codec.decode(bytes, Some(&self.errors.get()))
        }
    }

    /// The next line, or `None` at the end.
    #[inline]
    pub fn read_line(&self, keeps_break: bool) -> PyResult<Option<Str>> {
        let ((source, codec), newline) = (self.source()?, self.newline.get());
        let mut stream = source.for_reading()?;
        let (len, break_len) = newline.next_line(&mut stream)?;
        match stream.take(len + break_len) {
            [] => Ok(None),
            line if !keeps_break => self.decode(codec, &line[..len]).map(Some),
            line if line.get(len) != Some(&b'\r') => self.decode(codec, line).map(Some),
            line => newline.incoming(self.decode(codec, line)?).map(Some),
        }
    }

    /// Up to `size` characters, and none past the end of the line if `one_line`.
    fn read(&self, size: usize, one_line: bool) -> PyResult<Str> {
        let ((source, codec), newline) = (self.source()?, self.newline.get());
        let mut stream = source.for_reading()?;
        // A line is not searched to its end for the sake of its first few characters.
        let near = stream.available().get(..size.saturating_mul(4));
        let may_end = one_line && near.is_none_or(|near| memchr::memchr2(b'\n', b'\r', near).is_some());
        let most = if may_end { newline.next_line(&mut stream).map(|(len, end)| len + end)? } else { usize::MAX };
        let (mut len, mut left) = if size == usize::MAX { (stream.gather(most)?, 0) } else { (0, size) };
        while left > 0 && len < most && stream.gather(len + 1)? > len {
            let lead = stream.available()[len];
            let width = match lead {
                b'\r' if newline == Newline::Translated && stream.gather(len + 2)? > len + 1 => {
                    1 + usize::from(stream.available()[len + 1] == b'\n')
                }
                0xC0.. if codec == Codec::Utf8 => lead.leading_ones() as usize,
                _ => 1,
            };
            (len, left) = (stream.gather(len + width)?, left - 1);
        }
        newline.incoming(self.decode(codec, stream.take(len))?)
    }

    /// Write the text, and flush if a line has ended and that is wanted.
    #[inline]
    pub fn write(&self, text: &Str) -> PyResult<()> {
        let (text, buffer, codec) = (self.newline.get().outgoing(text)?, self.buffer.get(), self.codec.get());
        let mut stream = buffer.for_writing()?;
        if codec == Codec::Utf8 && (text.is_ascii() || text.to_str().is_ok()) {
            stream.write(text.as_bytes())?;
        } else {
            let is_at_start = !matches!(stream.position(), Ok(1..));
            // A byte order mark is written only once.
            let codec = match codec {
                Codec::Utf8Sig if !is_at_start => Codec::Utf8,
                Codec::Utf16(ByteOrder::Marked) if !is_at_start => Codec::Utf16(ByteOrder::Little),
                Codec::Utf32(ByteOrder::Marked) if !is_at_start => Codec::Utf32(ByteOrder::Little),
                codec => codec,
            };
            stream.write(codec.encode(&text, Some(&self.errors.get()))?.items())?;
        }
        if self.is_line_buffered.get() && memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some() {
            stream.flush()
        } else {
            Ok(())
        }
    }

    fn repr(&self) -> PyResult<Str> {
        let name =
            Some(self.buffer.get().name.clone()).filter(|name| !name.is_none()).map(|name| name.repr()).transpose()?;
        let name = name.map(|name| format!(" name={name}")).unwrap_or_default();
        let mode = self.mode.as_ref().map(|mode| format!(" mode='{mode}'")).unwrap_or_default();
        Ok(format!("<{}{name}{mode} encoding='{}'>", self.as_value().type_name(), self.encoding.get()).into())
    }
}

methods! { static METHODS;
    /// Read and write text through a binary file or a `BytesIO`.
    fn __new__(
        class: &Type, buffer: &Binary, encoding: Option<&Str> = None, errors: Option<&Str> = None,
        newline: Option<&Str> = None,
        line_buffering: bool = false, write_through: bool = false
    ) -> Text {
        Text::over(
            class,
            buffer.clone(),
            None,
            Options { encoding, errors, newline, is_line_buffered: line_buffering || write_through },
        )
    }
    /// Read `size` characters, or as many as are left.
    fn read(file: &Text, size: Option<isize> = None, /) -> Str { file.read(limit(size), false) }
    /// Read a line with its line break, or `size` characters of it.
    fn readline(file: &Text, size: Option<isize> = None, /) -> Str {
        match limit(size) {
            usize::MAX => Ok(file.read_line(true)?.unwrap_or_else(Str::empty)),
            size => file.read(size, true),
        }
    }
    /// Write the text, and return its length.
    fn write(file: &Text, text: &Str, /) -> usize { file.write(text).map(|()| text.len()) }
    /// Change the settings that are given.
    fn reconfigure(
        file: &Text, *, encoding: Option<&Str> = None, errors: Option<&Str> = None, newline?: Option<&Str>,
        line_buffering: Option<bool> = None, write_through: Option<bool> = None
    ) {
        if let Some(encoding) = encoding {
            file.codec.set(Codec::named(encoding)?);
            file.encoding.set(encoding.clone());
        }
        errors.or(encoding.map(|_| name!("strict"))).inspect(|&errors| file.errors.set(errors.clone()));
        newline.map(Newline::named).transpose()?.inspect(|&newline| file.newline.set(newline));
        line_buffering.or(write_through).inspect(|&is_on| file.is_line_buffered.set(is_on));
        file.buffer.get().stream()?.flush()
    }
    /// Flush, and return the binary stream.
    fn detach(file: &Text) -> Binary { file.buffer.get().stream()?.flush().map(|()| file.buffer.get()) }
    @getter fn buffer(file: &Text) -> Binary { Ok(file.buffer.get()) }
    @getter fn name(file: &Text) -> Value { file.buffer.get().as_value().get_attr(name!("name")) }
    @getter fn mode(file: &Text) -> Option<&str> { Ok(file.mode.as_deref()) }
    @getter fn encoding(file: &Text) -> Str { Ok(file.encoding.get()) }
    @getter fn errors(file: &Text) -> Str { Ok(file.errors.get()) }
    @getter fn line_buffering(file: &Text) -> bool { Ok(file.is_line_buffered.get()) }
}
