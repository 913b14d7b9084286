//! Error handlers: what is put in place of bytes that encode nothing, or of characters that an encoding lacks.

use std::ops::Range;

use super::{Codec, ask_registry, is_surrogate};
use crate::prelude::*;
use crate::types::bytes::{Bytes, BytesData};
use crate::types::text::{Builder, Codes, Text};

/// The handlers that are built in. A script may register more.
#[derive(Clone, Copy, PartialEq)]
pub enum Handler {
    Strict,
    Ignore,
    Replace,
    BackslashReplace,
    XmlCharRefReplace,
    NameReplace,
    SurrogateEscape,
    SurrogatePass,
}

/// Where a codec gave up, and why.
pub struct Fault<'a> {
    pub encoding: &'a str,
    pub span: Range<usize>,
    pub reason: &'a str,
}

impl Handler {
    pub fn named(name: Option<&Str>) -> Option<Handler> {
        Some(match name.map_or(&b"strict"[..], Str::as_bytes) {
            b"strict" => Handler::Strict,
            b"ignore" => Handler::Ignore,
            b"replace" => Handler::Replace,
            b"backslashreplace" => Handler::BackslashReplace,
            b"xmlcharrefreplace" => Handler::XmlCharRefReplace,
            b"namereplace" => Handler::NameReplace,
            b"surrogateescape" => Handler::SurrogateEscape,
            b"surrogatepass" => Handler::SurrogatePass,
            _ => return None,
        })
    }

    /// Append the text for the faulty bytes, and say where decoding goes on. `None` declines.
    pub fn mend_bytes(self, fault: &Fault, bytes: &[u8], out: &mut Builder) -> PyResult<Option<usize>> {
        let mut faulty = bytes[fault.span.clone()].iter().map(|&byte| u32::from(byte));
        match self {
            Handler::Strict => return Ok(None),
            Handler::Ignore => {}
            Handler::Replace => out.push("\u{FFFD}")?,
            Handler::BackslashReplace => faulty.try_for_each(|byte| out.push_escaped(byte))?,
            Handler::SurrogateEscape => {
                let count = faulty.clone().take_while(|&byte| byte >= 0x80).count();
                faulty.take(count).try_for_each(|byte| out.push_code(0xDC00 + byte))?;
                return Ok((count > 0).then_some(fault.span.start + count));
            }
            Handler::SurrogatePass => {
                let rest = &bytes[fault.span.start..];
                let (code, size) = match (Codec::of_name(fault.encoding.as_bytes()), rest) {
                    (Some(Codec::Utf8), [0xED, 0xA0..0xC0, 0x80..0xC0, ..]) => (Codes::of_str(rest).next(), 3),
                    (Some(codec), _) if codec.has_byte_order() => (codec.unit(rest), codec.unit_size()),
                    _ => (None, 0),
                };
                let code = code.filter(|&code| is_surrogate(code));
                return code.map(|code| out.push_code(code).map(|()| fault.span.start + size)).transpose();
            }
            Handler::XmlCharRefReplace | Handler::NameReplace => {
                raise!(TYPE_ERROR, "don't know how to handle UnicodeDecodeError in error callback")
            }
        }
        Ok(Some(fault.span.end))
    }

    /// The text or the bytes for the faulty characters. `None` declines.
    pub fn mend_text(self, fault: &Fault, text: &Str) -> PyResult<Option<Value>> {
        let utf = Codec::of_name(fault.encoding.as_bytes()).filter(|codec| codec.is_utf());
        let mut out = Builder::new();
        for code in Codes::of_str(&text.as_bytes()[text.offset_of(fault.span.start)..]).take(fault.span.len()) {
            match self {
                Handler::Ignore => {}
                Handler::Replace => out.push("?")?,
                Handler::XmlCharRefReplace => out.push(format!("&#{code};"))?,
                Handler::NameReplace if let Some(name) = char::from_u32(code).and_then(unicode_names2::name) => {
                    out.push(format!("\\N{{{name}}}"))?;
                }
                Handler::BackslashReplace | Handler::NameReplace => out.push_escaped(code)?,
                Handler::SurrogateEscape if (0xDC80..=0xDCFF).contains(&code) => out.push([code as u8])?,
                Handler::SurrogatePass if let Some(codec) = utf.filter(|_| is_surrogate(code)) => {
                    codec.push(&mut out, code)?
                }
                _ => return Ok(None),
            }
        }
        let gives_bytes = matches!(self, Handler::SurrogateEscape | Handler::SurrogatePass);
        Ok(Some(if gives_bytes { out.finish::<Bytes>()?.into() } else { out.finish::<Str>()?.into() }))
    }
}

impl Fault<'_> {
    /// The exception, given the whole text or bytes that were being worked on.
    #[cold]
    pub fn error(&self, object: &Value) -> Error {
        let class = if Str::of(object).is_some() { &exc::UNICODE_ENCODE_ERROR } else { &exc::UNICODE_DECODE_ERROR };
        let Range { start, end } = self.span;
        Error::with_args(class, &[self.encoding.into(), object.clone(), start.into(), end.into(), self.reason.into()])
    }

    /// What a script's handler puts in place of the fault, and where the work goes on. It may give a decoder other
    /// bytes to go on with.
    fn ask_script(&self, object: &mut Value, errors: Option<&Str>) -> PyResult<(Value, usize)> {
        let handler = ask_registry(name!("lookup_error"), errors.into())?;
        let error = self.error(object);
        let answer = handler.call_on(error.value())?;
        let is_encoding = Str::of(object).is_some();
        if !is_encoding {
            let bytes = error.value().get_attr(name!("object"))?.downcast::<BytesData>();
            *object = bytes.map_err(|_| error!(TYPE_ERROR, "UnicodeError 'object' attribute must be a bytes"))?.into();
        }
        let fits = |replacement| Str::of(replacement).is_some() || is_encoding && Bytes::of(replacement).is_some();
        let (replacement, position) = match answer.cast().map(|answer: &Tuple| answer.items()) {
            Some([replacement, position]) if fits(replacement) && position.has_index() => {
                (replacement, position.to_isize()?)
            }
            _ if is_encoding => raise!(TYPE_ERROR, "encoding error handler must return (str/bytes, int) tuple"),
            _ => raise!(TYPE_ERROR, "decoding error handler must return (str, int) tuple"),
        };
        let len = Str::of(object).map(Str::len).or(Bytes::of(object).map(Bytes::count)).unwrap_or(0) as isize;
        match if position < 0 { position + len } else { position } {
            position if (0..=len).contains(&position) => Ok((replacement.clone(), position as usize)),
            position => raise!(INDEX_ERROR, "position {position} from error handler out of bounds"),
        }
    }

    /// Have the handler mend the bytes, and say where decoding goes on. `copy` keeps them as an object, once made.
    pub fn in_bytes(
        &self,
        bytes: &[u8],
        copy: &mut Option<Value>,
        errors: Option<&Str>,
        out: &mut Builder,
    ) -> PyResult<usize> {
        let handler = Handler::named(errors);
        if let Some(next) = handler.map(|handler| handler.mend_bytes(self, bytes, out)).transpose()?.flatten() {
            return Ok(next);
        }
        let object = match copy {
            Some(object) => object,
            None => copy.insert(Bytes::new(bytes)?.into()),
        };
        if handler.is_some() {
            return Err(self.error(object));
        }
        let (replacement, next) = self.ask_script(object, errors)?;
        out.push(&*Str::view_of(&replacement)?).map(|()| next)
    }

    /// The handler's text or bytes for the characters, and where encoding goes on.
    pub fn in_text(&self, text: &Str, errors: Option<&Str>) -> PyResult<(Value, usize)> {
        match Handler::named(errors) {
            Some(handler) => {
                Ok((handler.mend_text(self, text)?.ok_or_else(|| self.error(text.as_value()))?, self.span.end))
            }
            None => self.ask_script(&mut text.to_value(), errors),
        }
    }
}
