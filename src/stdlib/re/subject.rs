//! The text that a pattern is run on. Inside the engine positions are byte offsets; scripts see indices.
//!
//! A bytearray is not copied, and may shrink while a match or a scan holds it. So every range is cut to fit.

use std::ops::Range;

use super::engine;
use crate::prelude::*;
use crate::types::bytes::{Bytes, try_bytes_like};
use crate::types::text::{Builder, Text, View};

#[derive(Clone)]
pub struct Subject {
    /// A str, or a bytes-like object.
    pub text: Value,
    /// The bytes between `pos` and `endpos`.
    pub window: Range<usize>,
}

trace_fields!(Subject: text);

#[inline(always)]
fn cut(bytes: &[u8], span: Range<usize>) -> &[u8] {
    bytes.get(span.start..span.end.min(bytes.len())).unwrap_or_default()
}

impl Subject {
    #[inline(always)]
    pub fn new(text: &Value, wants_bytes: bool, pos: isize, endpos: isize) -> PyResult<Subject> {
        let fit = |index: isize, len: usize| (index.max(0) as usize).min(len);
        let window = match Str::of(text) {
            Some(_) if wants_bytes => raise!(TYPE_ERROR, "cannot use a bytes pattern on a string-like object"),
            Some(text) if pos == 0 && endpos == isize::MAX => 0..text.as_bytes().len(),
            Some(text) => text.offset(fit(pos, text.len()))..text.offset(fit(endpos, text.len())),
            None => match try_bytes_like(text) {
                None => raise!(TYPE_ERROR, "expected string or bytes-like object, got '{}'", text.type_name()),
                Some(_) if !wants_bytes => raise!(TYPE_ERROR, "cannot use a string pattern on a bytes-like object"),
                Some(bytes) => fit(pos, bytes.len())..fit(endpos, bytes.len()),
            },
        };
        Ok(Subject { text: text.clone(), window })
    }

    #[inline(always)]
    fn view(&self) -> View<'_> {
        Str::try_view_of(&self.text).or_else(|| try_bytes_like(&self.text)).unwrap_or(View::Fixed(&[]))
    }

    /// Lend the text up to `endpos` to `work`, which must run no Python code.
    #[inline(always)]
    pub fn lend<T>(&self, work: impl FnOnce(engine::Text) -> T) -> T {
        let is_wide = Str::of(&self.text).is_some_and(Str::is_wide);
        work(engine::Text { bytes: cut(&self.view(), 0..self.window.end), is_wide })
    }

    #[inline]
    pub fn index_at(&self, offset: usize) -> usize {
        Str::of(&self.text).map_or(offset, |text| text.index_at(offset))
    }

    #[inline]
    pub fn part(&self, span: Range<usize>) -> PyResult {
        match Str::of(&self.text) {
            Some(text) => text.part(&text.as_bytes()[span]).map(Value::from),
            None => Bytes::new(cut(&self.view(), span)).map(Value::from),
        }
    }

    /// The same, for a group that a script asks a match for.
    pub fn field(&self, span: Range<usize>) -> PyResult {
        match Str::of(&self.text) {
            Some(text) => text.field(&text.as_bytes()[span]).map(Value::from),
            None => self.part(span),
        }
    }

    #[inline]
    pub fn push_part(&self, out: &mut Builder, span: Range<usize>) -> PyResult<()> {
        out.push(cut(&self.view(), span))
    }

    /// New text of the same kind.
    pub fn finish(&self, out: &Builder) -> PyResult {
        match Str::of(&self.text) {
            Some(_) => out.finish::<Str>().map(Value::from),
            None => out.finish::<Bytes>().map(Value::from),
        }
    }

    /// Append a replacement, which must be of the same kind.
    pub fn push_alike(&self, out: &mut Builder, piece: &Value) -> PyResult<()> {
        let (view, wanted) = match Str::of(&self.text) {
            Some(_) => (Str::try_view_of(piece), "str instance"),
            None => (try_bytes_like(piece), "a bytes-like object"),
        };
        let index = usize::from(!out.is_empty());
        out.push(&*view.ok_or_else(|| {
            error!(TYPE_ERROR, "sequence item {index}: expected {wanted}, {} found", piece.type_name())
        })?)
    }
}
