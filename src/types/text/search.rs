//! Finding and counting one text in another.

use memchr::memmem;

use super::{Codes, Text, View, operand};
use crate::prelude::*;
use crate::types::bytes::byte_of;
use crate::types::slice::bound;
use crate::types::tuple::TupleData;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Front,
    Back,
}

#[inline(always)]
fn in_word(word: &[u8; 8], byte: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xFF;
    let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
    let zeros = differences.wrapping_sub(ONES) & !differences & ONES << 7;
    (zeros != 0).then(|| zeros.trailing_zeros() as usize / 8)
}

/// The offset of the occurrence of `needle` that is nearest to `end`.
#[inline]
pub fn locate(haystack: &[u8], needle: &[u8], end: End) -> Option<usize> {
    match (needle, end) {
        (&[byte], End::Front) if haystack.len() < 16 => match haystack.first_chunk().zip(haystack.last_chunk()) {
            Some((first, last)) => in_word(first, byte).or_else(|| Some(haystack.len() - 8 + in_word(last, byte)?)),
            None => haystack.iter().position(|&other| other == byte),
        },
        (&[byte], End::Front) => memchr::memchr(byte, haystack),
        (&[byte], End::Back) => memchr::memrchr(byte, haystack),
        // Setting up a search takes longer than this.
        (&[first, .., last], End::Front) if haystack.len() < 48 => haystack
            .windows(needle.len())
            .position(|part| part[0] == first && part[part.len() - 1] == last && super::equals(part, needle)),
        (_, End::Front) => memmem::find(haystack, needle),
        (_, End::Back) => memmem::rfind(haystack, needle),
    }
}

/// Visit the offsets of up to `limit` occurrences of a non-empty needle that do not overlap.
#[inline]
pub fn for_each_occurrence(
    haystack: &[u8],
    needle: &[u8],
    limit: usize,
    mut visit: impl FnMut(usize) -> PyResult<()>,
) -> PyResult<()> {
    if let &[byte] = needle {
        return for_each_byte(haystack, byte, limit, visit);
    }
    // A finder pays for its set-up only on a long haystack.
    let finder = (haystack.len() >= 64).then(|| memmem::Finder::new(needle));
    let mut from = 0;
    for _ in 0..limit {
        let rest = &haystack[from..];
        let found = finder.as_ref().map_or_else(|| locate(rest, needle, End::Front), |finder| finder.find(rest));
        let Some(found) = found else { break };
        visit(from + found)?;
        from += found + needle.len();
    }
    Ok(())
}

/// The same for one byte. Separators lie close together, so a word is read at a time before a search is begun.
#[inline(always)]
fn for_each_byte(
    haystack: &[u8],
    byte: u8,
    limit: usize,
    mut visit: impl FnMut(usize) -> PyResult<()>,
) -> PyResult<()> {
    let mut from = 0;
    for _ in 0..limit {
        let rest = &haystack[from..];
        let near = || in_word(rest.first_chunk()?, byte).or_else(|| Some(8 + in_word(rest[8..].first_chunk()?, byte)?));
        let Some(found) = near().or_else(|| locate(rest, &[byte], End::Front)) else { break };
        visit(from + found)?;
        from += found + 1;
    }
    Ok(())
}

/// The `start` and `end` arguments of a search.
#[derive(Clone, Copy)]
pub struct Window(isize, isize);

impl Window {
    #[inline(always)]
    pub fn new(start: Option<&Value>, end: Option<&Value>) -> PyResult<Window> {
        let or = |given: Option<&Value>, default| given.map_or(Ok(default), |given| bound(given, default));
        Ok(Window(or(start, 0)?, or(end, isize::MAX)?))
    }

    /// The characters inside, and their bytes; `None` if it starts after its end.
    #[inline(always)]
    fn onto<'a, T: Text>(self, text: &T, bytes: &'a [u8]) -> Option<(std::ops::Range<usize>, &'a [u8])> {
        let count = text.count();
        let fit = |bound: isize| if bound < 0 { count.saturating_add_signed(bound) } else { bound as usize };
        let start = fit(self.0);
        let end = fit(self.1).min(count);
        (start <= end).then(|| (start..end, &bytes[text.offset_of(start)..text.offset_of(end)]))
    }
}

/// What to search for. In bytes, a number stands for one byte.
#[inline(always)]
fn needle<'a, T: Text>(value: &'a Value, method: &str, spare: &'a mut u8) -> PyResult<View<'a>> {
    match T::try_view_of(value) {
        Some(view) => Ok(view),
        None if T::IS_STR => operand::<T>(value, method, "argument 1"),
        None if value.has_index() => {
            *spare = byte_of(value)?;
            Ok(View::Fixed(std::slice::from_ref(spare)))
        }
        None => raise!(TYPE_ERROR, "argument should be integer or bytes-like object, not '{}'", value.type_name()),
    }
}

#[inline]
pub fn find<T: Text>(text: &T, sought: &Value, window: Window, end: End, method: &str) -> PyResult<Option<usize>> {
    let mut spare = 0;
    let needle = needle::<T>(sought, method, &mut spare)?;
    let view = text.view();
    let Some((range, bytes)) = window.onto(text, &view) else { return Ok(None) };
    // Counting from the end that was searched keeps a loop of searches linear.
    Ok(locate(bytes, &needle, end).map(|offset| match end {
        End::Front => range.start + Codes::new(&bytes[..offset], text.is_wide()).count(),
        End::Back => range.end - Codes::new(&bytes[offset..], text.is_wide()).count(),
    }))
}

pub fn or_minus_one(found: Option<usize>) -> isize {
    found.map_or(-1, |index| index as isize)
}

#[inline]
pub fn or_error<T: Text>(found: Option<usize>) -> PyResult<usize> {
    found.ok_or_else(|| error!(VALUE_ERROR, "{} not found", if T::IS_STR { "substring" } else { "subsection" }))
}

pub fn count<T: Text>(text: &T, sought: &Value, window: Window) -> PyResult<usize> {
    let mut spare = 0;
    let needle = needle::<T>(sought, "count", &mut spare)?;
    let view = text.view();
    let Some((range, bytes)) = window.onto(text, &view) else { return Ok(0) };
    Ok(match *needle {
        [] => range.len() + 1,
        [byte] => memchr::memchr_iter(byte, bytes).count(),
        _ => memmem::find_iter(bytes, &*needle).try_fold(0, |count, _| check_interrupt().map(|()| count + 1))?,
    })
}

/// The slot for `in`.
#[inline]
pub fn contains<T: Text>(text: &T, sought: &Value) -> PyResult<bool> {
    let needle = match T::try_view_of(sought) {
        Some(view) => view,
        None if T::IS_STR => {
            raise!(TYPE_ERROR, "'in <string>' requires string as left operand, not {}", sought.type_name())
        }
        None if sought.has_index() => return byte_of(sought).map(|byte| text.view().contains(&byte)),
        None => T::view_of(sought)?,
    };
    Ok(locate(&text.view(), &needle, End::Front).is_some())
}

/// `startswith` and `endswith`.
#[inline]
pub fn has_affix<T: Text>(text: &T, affixes: &Value, window: Window, end: End) -> PyResult<bool> {
    let view = text.view();
    let choices = affixes.cast::<TupleData>();
    let inside = window.onto(text, &view);
    for choice in choices.map_or(std::slice::from_ref(affixes), |tuple| tuple.items()) {
        let Some(affix) = T::try_view_of(choice) else { return Err(bad_affix::<T>(choice, choices.is_some(), end)) };
        let fits = |bytes: &[u8]| if end == End::Front { bytes.starts_with(&affix) } else { bytes.ends_with(&affix) };
        if inside.as_ref().is_some_and(|(_, bytes)| fits(bytes)) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cold]
fn bad_affix<T: Text>(affix: &Value, in_tuple: bool, end: End) -> Error {
    let method = if end == End::Front { "startswith" } else { "endswith" };
    let given = affix.type_name();
    let wanted = if T::IS_STR { "str" } else { "bytes" };
    match (in_tuple, T::IS_STR) {
        (false, _) => error!(TYPE_ERROR, "{method} first arg must be {wanted} or a tuple of {wanted}, not {given}"),
        (true, true) => error!(TYPE_ERROR, "tuple for {method} must only contain str, not {given}"),
        (true, false) => error!(TYPE_ERROR, "a bytes-like object is required, not '{given}'"),
    }
}
