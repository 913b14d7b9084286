//! The text that a pattern is run on. Inside the engine positions are byte offsets; scripts see indices.

use regex_automata::Span;

use super::emit::{Alphabet, STAND_INS, SURROGATES};
use crate::prelude::*;
use crate::types::bytes::{Bytes, frozen_bytes, try_bytes_like};
use crate::types::text::{Builder, Text};

#[derive(Clone)]
enum Content {
    Str(Str),
    /// A bytearray is copied, since a replacement function may change it.
    Bytes(Bytes),
}

#[derive(Clone)]
pub struct Subject {
    /// What the script passed.
    pub original: Value,
    content: Content,
    /// The text with stand-ins for its surrogates, if it has any. They take as many bytes.
    with_stand_ins: Option<Bytes>,
    /// The bytes between `pos` and `endpos`.
    pub window: Span,
}

impl Trace for Subject {
    fn trace(&self, visit: Visit) {
        self.original.trace(visit);
        match &self.content {
            Content::Str(text) => text.trace(visit),
            Content::Bytes(bytes) => bytes.trace(visit),
        }
    }
}

fn replace_surrogates(text: &Str) -> PyResult<Bytes> {
    let mut out = Builder::new();
    for code in text.codes() {
        if STAND_INS.contains(&code) {
            raise!(VALUE_ERROR, "puffadder cannot search text that has both lone surrogates and U+F000 to U+F7FF");
        }
        out.push_code(if SURROGATES.contains(&code) { code - SURROGATES.start() + STAND_INS.start() } else { code })?;
    }
    out.finish()
}

impl Subject {
    #[inline]
    pub fn new(original: &Value, wants_bytes: bool, pos: isize, endpos: isize) -> PyResult<Subject> {
        let fit = |index: isize, len: usize| (index.max(0) as usize).min(len);
        let (content, with_stand_ins, window) = match Str::of(original) {
            Some(_) if wants_bytes => raise!(TYPE_ERROR, "cannot use a bytes pattern on a string-like object"),
            Some(text) => {
                let window = text.offset(fit(pos, text.len()))..text.offset(fit(endpos, text.len()));
                (
                    Content::Str(text.clone()),
                    text.has_surrogates().then(|| replace_surrogates(text)).transpose()?,
                    window,
                )
            }
            None if try_bytes_like(original).is_none() => {
                raise!(TYPE_ERROR, "expected string or bytes-like object, got '{}'", original.type_name())
            }
            None if !wants_bytes => raise!(TYPE_ERROR, "cannot use a string pattern on a bytes-like object"),
            None => {
                let bytes = frozen_bytes(original)?;
                let window = fit(pos, bytes.count())..fit(endpos, bytes.count());
                (Content::Bytes(bytes), None, window)
            }
        };
        Ok(Subject { original: original.clone(), content, with_stand_ins, window: window.into() })
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Str(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes.items(),
        }
    }

    /// What the engine sees: the text up to `endpos`.
    #[inline]
    pub fn haystack(&self) -> (&[u8], Alphabet) {
        let (bytes, alphabet) = match (&self.with_stand_ins, &self.content) {
            (Some(replaced), _) => (replaced.items(), Alphabet::StandIns),
            (None, Content::Str(text)) if !text.is_ascii() => (text.as_bytes(), Alphabet::Unicode),
            _ => (self.bytes(), Alphabet::Bytes),
        };
        (&bytes[..self.window.end], alphabet)
    }

    pub fn index_at(&self, offset: usize) -> usize {
        if let Content::Str(text) = &self.content { text.index_at(offset) } else { offset }
    }

    /// The offset after the character at `offset`.
    pub fn step(&self, offset: usize) -> usize {
        let lead = self.bytes().get(offset).filter(|_| matches!(self.content, Content::Str(_)));
        offset + lead.map_or(1, |lead| lead.leading_ones().max(1) as usize)
    }

    #[inline]
    pub fn part(&self, span: Span) -> PyResult {
        match &self.content {
            Content::Str(text) => text.part(&text.as_bytes()[span]).map(Value::from),
            Content::Bytes(bytes) => Bytes::new(&bytes.items()[span]).map(Value::from),
        }
    }

    /// The same, for a group that a script asks a match for.
    pub fn field(&self, span: Span) -> PyResult {
        match &self.content {
            Content::Str(text) => text.field(&text.as_bytes()[span]).map(Value::from),
            Content::Bytes(_) => self.part(span),
        }
    }

    /// New text of the same kind.
    pub fn finish(&self, out: &Builder) -> PyResult {
        match self.content {
            Content::Str(_) => out.finish::<Str>().map(Value::from),
            Content::Bytes(_) => out.finish::<Bytes>().map(Value::from),
        }
    }

    /// Append a replacement, which must be of the same kind.
    pub fn push_alike(&self, out: &mut Builder, piece: &Value) -> PyResult<()> {
        let (view, wanted) = match self.content {
            Content::Str(_) => (Str::try_view_of(piece), "str instance"),
            Content::Bytes(_) => (try_bytes_like(piece), "a bytes-like object"),
        };
        let index = usize::from(!out.is_empty());
        out.push(&*view.ok_or_else(|| {
            error!(TYPE_ERROR, "sequence item {index}: expected {wanted}, {} found", piece.type_name())
        })?)
    }
}
