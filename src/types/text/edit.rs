//! Making one text from another: replacing, padding and quoting.

use super::search::{End, for_each_occurrence, locate};
use super::{Builder, Codes, Text, operand};
use crate::prelude::*;
use crate::types::bytes::try_bytes_like;
use crate::types::format::Align;
use crate::types::unicode;

/// Escaping is a chain of these on a short text, most of which find nothing.
#[inline]
pub fn replace<T: Text>(text: &T, old: &Value, new: &Value, limit: usize) -> PyResult<T> {
    let old = operand::<T>(old, "replace", "argument 1")?;
    let new = operand::<T>(new, "replace", "argument 2")?;
    let view = text.view();
    let is_absent = old.len() == 1 && view.len() < 64 && locate(&view, &old[..1], End::Front).is_none();
    if is_absent { text.unchanged() } else { replace_in(text, &view, &old, &new, limit) }
}

#[inline(never)]
fn replace_in<T: Text>(text: &T, view: &[u8], old: &[u8], new: &[u8], limit: usize) -> PyResult<T> {
    let mut out = Builder::new();
    let mut copied = None;
    let mut replace_at = |offset: usize| {
        out.push(&view[copied.replace(offset + old.len()).unwrap_or(0)..offset])?;
        out.push(new)
    };
    if old.is_empty() {
        let mut codes = Codes::new(view, text.is_wide());
        let later = std::iter::from_fn(|| codes.next().map(|_| view.len() - codes.rest().len()));
        std::iter::once(0).chain(later).take(limit).try_for_each(replace_at)?;
    } else {
        for_each_occurrence(view, old, limit, &mut replace_at)?;
    }
    let Some(copied) = copied else { return text.unchanged() };
    out.push(&view[copied..])?;
    out.finish()
}

/// Fill `target`, whose length is a multiple of the pattern's.
pub fn fill_with_copies(target: &mut [u8], pattern: &[u8]) {
    match pattern {
        _ if target.is_empty() => {}
        &[byte] => target.fill(byte),
        _ => {
            target[..pattern.len()].copy_from_slice(pattern);
            let mut filled = pattern.len();
            while filled < target.len() {
                let more = filled.min(target.len() - filled);
                target.copy_within(..more, filled);
                filled += more;
            }
        }
    }
}

/// The size of `count` copies of `len` bytes.
pub fn repeated_size(len: usize, count: isize, what: &str) -> PyResult<usize> {
    let size = (len as isize).checked_mul(count.max(0));
    size.map(|size| size as usize).ok_or_else(|| error!(OVERFLOW_ERROR, "repeated {what} too long"))
}

/// The bytes of the one character that `method` was given to pad with.
fn fill_of<T: Text>(fill: &Value, method: &str) -> PyResult<Vec<u8>> {
    let given = fill.type_name();
    if T::IS_STR {
        return match T::of(fill) {
            Some(fill) if fill.count() == 1 => Ok(fill.view().to_vec()),
            Some(_) => raise!(TYPE_ERROR, "The fill character must be exactly one character long"),
            None => raise!(TYPE_ERROR, "The fill character must be a unicode character, not {given}"),
        };
    }
    const WANTED: &str = "argument 2 must be a byte string of length 1";
    match try_bytes_like(fill) {
        Some(view) if view.len() == 1 => Ok(view.to_vec()),
        Some(view) => raise!(TYPE_ERROR, "{method}(): {WANTED}, not a {given} object of length {}", view.len()),
        None => raise!(TYPE_ERROR, "{method}() {WANTED}, not {given}"),
    }
}

/// `ljust`, `rjust` and `center`; and for `Inside`, `zfill`.
pub fn pad<T: Text>(text: &T, width: isize, fill: Option<&Value>, align: Align, method: &str) -> PyResult<T> {
    let fill = fill.map(|fill| fill_of::<T>(fill, method)).transpose()?;
    let fill = fill.as_deref().unwrap_or(if align == Align::Inside { b"0" } else { b" " });
    let width = width.max(0) as usize;
    let view = text.view();
    let missing = width.saturating_sub(text.count());
    let before = match align {
        _ if missing == 0 => return text.unchanged(),
        Align::Left => 0,
        Align::Center => missing / 2 + (missing & width & 1),
        Align::Right | Align::Inside => missing,
    };
    let has_sign = align == Align::Inside && matches!(*view, [b'+' | b'-', ..]);
    let (sign, body) = view.split_at(has_sign.into());
    let mut out = Builder::new();
    out.push(sign)?;
    out.push_copies(fill, before)?;
    out.push(body)?;
    out.push_copies(fill, missing - before)?;
    out.finish()
}

pub fn expand_tabs<T: Text>(text: &T, tab_size: isize) -> PyResult<T> {
    let Ok(tab_size) = i32::try_from(tab_size) else {
        raise!(OVERFLOW_ERROR, "Python int too large to convert to C int")
    };
    let view = text.view();
    let tab_size = tab_size.max(0) as usize;
    let mut out = Builder::new();
    if !view.contains(&b'\t') {
        return text.unchanged();
    }
    // Each run starts at a tab stop, so only its own length matters.
    for run in view.split_inclusive(|byte| b"\t\r\n".contains(byte)) {
        let before_tab = run.strip_suffix(b"\t");
        out.push(before_tab.unwrap_or(run))?;
        if let Some(before_tab) = before_tab.filter(|_| tab_size > 0) {
            out.push_copies(b" ", tab_size - Codes::new(before_tab, text.is_wide()).count() % tab_size)?;
        }
    }
    out.finish()
}

/// Append the text as a literal, without any prefix. A bytearray escapes `'` even between double quotes.
pub fn push_quoted(out: &mut Builder, bytes: &[u8], is_str: bool, always_escapes_apostrophe: bool) -> PyResult<()> {
    let quote = if bytes.contains(&b'\'') && !bytes.contains(&b'"') { b'"' } else { b'\'' };
    let needs_no_escape = |code: u32| match u8::try_from(code) {
        Ok(b'\'') if always_escapes_apostrophe => false,
        Ok(byte @ ..0x80) => (b' '..=b'~').contains(&byte) && byte != quote && byte != b'\\',
        _ => is_str && unicode::is_printable(code),
    };
    let mut codes = Codes::new(bytes, is_str);
    out.push([quote])?;
    loop {
        out.push(codes.skip_front(needs_no_escape))?;
        match codes.next() {
            None => return out.push([quote]),
            Some(code @ (9 | 10 | 13 | 0x20..0x7F)) => {
                (code as u8).escape_ascii().try_for_each(|byte| out.push([byte]))?
            }
            Some(code) => out.push_escaped(code)?,
        }
    }
}
