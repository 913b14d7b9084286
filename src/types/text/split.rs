//! Cutting text into parts, trimming it, and joining parts.

use super::search::{End, for_each_occurrence, locate};
use super::{Builder, Codes, Text, View, operand};
use crate::object::buffer::make_room;
use crate::prelude::*;
use crate::types::list::{ListData, push};
use crate::types::tuple::TupleData;
use crate::types::unicode;

/// A count in which any negative number means "no limit".
pub fn limit_of(count: isize) -> usize {
    count.try_into().unwrap_or(usize::MAX)
}

fn separator<T: Text>(value: &Value) -> PyResult<View<'_>> {
    let separator = T::view_of(value)?;
    if separator.is_empty() { Err(error!(VALUE_ERROR, "empty separator")) } else { Ok(separator) }
}

/// `split` and `rsplit`.
pub fn split<T: Text>(text: &T, around: Option<&Value>, limit: usize, from: End) -> PyResult<List> {
    List::build(|parts| split_into(parts, text, around, limit, from))
}

#[inline(always)]
fn split_into<T: Text>(
    parts: &mut Buffer<Value>,
    text: &T,
    around: Option<&Value>,
    limit: usize,
    from: End,
) -> PyResult<()> {
    let view = text.view();
    make_room(parts, if view.len() < 24 { 4 } else { 8 })?;
    let mut keep = inlined(
        #[inline(always)]
        |part| check_interrupt().and_then(|()| push(parts, text.field(part)?.into())),
    );
    match around {
        None if from == End::Front && !text.is_wide() => split_narrow_words::<T>(&view, limit, keep)?,
        None => split_words::<T>(Codes::new(&view, text.is_wide()), limit, from, keep)?,
        Some(value) if T::IS_STR && T::of(value).is_none() => {
            raise!(TYPE_ERROR, "must be str or None, not {}", value.type_name())
        }
        Some(value) if from == End::Front => {
            let separator = separator::<T>(value)?;
            let mut start = 0;
            for_each_occurrence(
                &view,
                &separator,
                limit,
                #[inline(always)]
                |offset| keep(&view[std::mem::replace(&mut start, offset + separator.len())..offset]),
            )?;
            keep(&view[start..])?;
        }
        Some(value) => {
            let separator = separator::<T>(value)?;
            let mut rest = &view[..];
            for _ in 0..limit {
                let Some(offset) = locate(rest, &separator, End::Back) else { break };
                keep(&rest[offset + separator.len()..])?;
                rest = &rest[..offset];
            }
            keep(rest)?;
        }
    }
    if from == End::Back {
        parts.reverse();
    }
    Ok(())
}

/// A closure can be marked for inlining only where it is an argument.
#[inline(always)]
fn inlined<F: FnMut(&[u8]) -> PyResult<()>>(closure: F) -> F {
    closure
}

/// `split_words` from the front, where each byte is a character.
#[inline(always)]
fn split_narrow_words<T: Text>(text: &[u8], limit: usize, mut keep: impl FnMut(&[u8]) -> PyResult<()>) -> PyResult<()> {
    let is_space = |byte: u8| byte <= b' ' && T::is_space(byte.into());
    let mut from = 0;
    let mut count = 0;
    while let Some(spaces) = text[from..].iter().position(|&byte| !is_space(byte)) {
        let start = from + spaces;
        let end = if count == limit { None } else { find_low(text, start, b' ', is_space) };
        keep(&text[start..end.unwrap_or(text.len())])?;
        let Some(end) = end else { break };
        from = end + 1;
        count += 1;
    }
    Ok(())
}

/// The first offset from `from` on whose byte is wanted. None above `highest` is, so a word is passed at a time.
#[inline(always)]
fn find_low(text: &[u8], mut from: usize, highest: u8, is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xFF;
    let Some(&last) = text.last_chunk() else { return (from..text.len()).find(|&at| is_wanted(text[at])) };
    while from < text.len() {
        // Zeros follow the end of the text.
        let tail = || u64::from_le_bytes(last) >> (8 * (from + 8 - text.len()));
        let word = text[from..].first_chunk().map_or_else(tail, |&word| u64::from_le_bytes(word));
        let lows = word.wrapping_sub(ONES * u64::from(highest + 1)) & !word & ONES << 7;
        if lows == 0 {
            from += 8;
            continue;
        }
        from += lows.trailing_zeros() as usize / 8;
        if is_wanted(*text.get(from)?) {
            return Some(from);
        }
        from += 1;
    }
    None
}

#[inline(always)]
fn split_words<T: Text>(
    mut codes: Codes,
    mut limit: usize,
    from: End,
    mut keep: impl FnMut(&[u8]) -> PyResult<()>,
) -> PyResult<()> {
    let is_word = |code| !T::is_space(code);
    loop {
        _ = if from == End::Front { codes.skip_front(T::is_space) } else { codes.skip_back(T::is_space) };
        match (codes.rest(), limit) {
            ([], _) => return Ok(()),
            (rest, 0) => return keep(rest),
            _ => keep(if from == End::Front { codes.skip_front(is_word) } else { codes.skip_back(is_word) })?,
        }
        limit -= 1;
    }
}

pub fn lines<T: Text>(text: &T, keeps_ends: bool) -> PyResult<List> {
    let is_break = |code| if T::IS_STR { unicode::is_line_break(code) } else { code == 10 || code == 13 };
    let view = text.view();
    let mut lines = Buffer::new_in(Heap);
    let mut codes = Codes::new(&view, text.is_wide());
    while let start @ [_, ..] = codes.rest() {
        let line = if text.is_wide() {
            codes.skip_front(|code| !is_break(code))
        } else {
            let end = find_low(start, 0, 0x1E, |byte| is_break(byte.into())).unwrap_or(start.len());
            codes = Codes::new(&start[end..], false);
            &start[..end]
        };
        codes.nth(usize::from(codes.rest().starts_with(b"\r\n")));
        let line = if keeps_ends { &start[..start.len() - codes.rest().len()] } else { line };
        check_interrupt()?;
        push(&mut lines, text.part(line)?.into())?;
    }
    Ok(lines.into())
}

/// `partition` and `rpartition`.
pub fn partition<T: Text>(text: &T, around: &Value, from: End) -> PyResult<(T, T, T)> {
    let separator = separator::<T>(around)?;
    let view = text.view();
    let (start, end) = match locate(&view, &separator, from) {
        Some(offset) => (offset, offset + separator.len()),
        None if from == End::Front => (view.len(), view.len()),
        None => (0, 0),
    };
    Ok((text.part(&view[..start])?, text.part(&view[start..end])?, text.part(&view[end..])?))
}

#[inline(always)]
fn trimmed<T: Text>(text: &T, whole: &[u8], kept: &[u8]) -> PyResult<T> {
    if kept.len() == whole.len() { text.unchanged() } else { text.part(kept) }
}

/// `strip`, or with just one end `lstrip` and `rstrip`.
#[inline]
pub fn strip<T: Text>(text: &T, unwanted: Option<&Value>, only: Option<End>) -> PyResult<T> {
    #[inline(always)]
    fn strip_by(mut codes: Codes<'_>, only: Option<End>, is_unwanted: impl Fn(u32) -> bool) -> &[u8] {
        if only != Some(End::Back) {
            codes.skip_front(&is_unwanted);
        }
        if only != Some(End::Front) {
            codes.skip_back(&is_unwanted);
        }
        codes.rest()
    }
    let view = text.view();
    let codes = Codes::new(&view, text.is_wide());
    let kept = match unwanted {
        None => strip_by(codes, only, T::is_space),
        Some(value) if T::IS_STR && T::of(value).is_none() => {
            let side = only.map_or("", |end| if end == End::Front { "l" } else { "r" });
            raise!(TYPE_ERROR, "{side}strip arg must be None or str")
        }
        Some(value) => {
            let unwanted = T::view_of(value)?;
            strip_by(codes, only, |code| Codes::new(&unwanted, T::IS_STR).any(|other| other == code))
        }
    };
    trimmed(text, &view, kept)
}

/// `removeprefix` and `removesuffix`.
pub fn remove_affix<T: Text>(text: &T, affix: &Value, end: End) -> PyResult<T> {
    let method = if end == End::Front { "removeprefix" } else { "removesuffix" };
    let affix = operand::<T>(affix, method, "argument")?;
    let view = text.view();
    let kept = if end == End::Front { view.strip_prefix(&*affix) } else { view.strip_suffix(&*affix) };
    trimmed(text, &view, kept.unwrap_or(&view))
}

pub fn join<T: Text>(separator: &T, parts: &Value) -> PyResult<T> {
    if let Some(list) = parts.exact::<ListData>() {
        return join_values(&separator.view(), &list.borrow());
    } else if let Some(tuple) = parts.exact::<TupleData>() {
        return join_values(&separator.view(), tuple.items());
    } else if !parts.is_iterable() {
        raise!(TYPE_ERROR, "can only join an iterable");
    }
    let parts = parts.to_buffer()?;
    join_values(&separator.view(), &parts)
}

#[inline]
pub fn join_values<T: Text>(separator: &[u8], parts: &[Value]) -> PyResult<T> {
    if let [only] = parts
        && let Some(only) = T::of(only)
    {
        return only.unchanged();
    }
    let mut out = Builder::new();
    for (index, part) in parts.iter().enumerate() {
        let Some(view) = T::try_view_of(part) else {
            let wanted = if T::IS_STR { "str instance" } else { "a bytes-like object" };
            raise!(TYPE_ERROR, "sequence item {index}: expected {wanted}, {} found", part.type_name())
        };
        out.push(if index == 0 { &[] } else { separator })?;
        out.push(&*view)?;
    }
    out.finish()
}
