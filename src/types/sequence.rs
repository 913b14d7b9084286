//! What lists, tuples and the library's sequences share: searching, showing, and editing by slice.

use std::ops::Range;

use super::slice::{Stride, Subscript};
use super::str::StrData;
use super::text::Builder;
use super::tuple::TupleData;
use crate::object::buffer::{make_room, trim};
use crate::prelude::*;
use crate::protocol::{Sought, repr_once};

/// A sequence whose values lie side by side.
pub trait Contiguous {
    /// Look at the values. `read` must run no Python code.
    fn read<T>(&self, read: impl FnOnce(&[Value]) -> T) -> T;

    /// The first position in `within` whose item equals `wanted`.
    #[inline]
    fn find(&self, wanted: &Value, mut within: Range<usize>) -> PyResult<Option<usize>> {
        loop {
            let candidate = self.read(|items| {
                let items = items.get(within.start..within.end.min(items.len()))?;
                first_candidate(items, wanted).map(|(offset, doubtful)| (within.start + offset, doubtful))
            });
            let Some((position, doubtful)) = candidate else { return Ok(None) };
            if is_confirmed(doubtful, wanted)? {
                return Ok(Some(position));
            }
            check_interrupt()?;
            within.start = position + 1;
        }
    }

    #[inline]
    fn has_item(&self, wanted: &Value) -> PyResult<bool> {
        Ok(self.find(wanted, 0..usize::MAX)?.is_some())
    }

    fn count_of(&self, wanted: &Value) -> PyResult<usize> {
        let among_ints = |items: &[Value]| {
            let tags = items.iter().fold(wanted.bits(), |tags, item| tags & item.bits());
            (tags & 1 != 0).then(|| items.iter().filter(|item| item.is(wanted)).count())
        };
        if let Some(count) = wanted.as_pooled().and_then(|_| self.read(among_ints)) {
            return Ok(count);
        }
        let quick = self.read(|items| quick_count(items, wanted));
        quick.map_or_else(|| count_found(|within| self.find(wanted, within)), Ok)
    }

    fn compare_items(&self, other: &Self, op: Comparison) -> PyResult {
        let mut start = 0;
        loop {
            let difference = self.read(|left| {
                other.read(|right| {
                    let mut pairs = left.iter().zip(right).enumerate().skip(start);
                    let found = pairs.find(|(_, (left, right))| left.quick_equals(right) != Some(true));
                    found.map(|(at, (left, right))| (at, left.clone(), right.clone()))
                })
            });
            let are_equal = difference.as_ref().map(|(_, left, right)| left.equals(right)).transpose()?;
            // The lengths are read last, since `__eq__` may have changed them.
            let lens = (self.read(<[_]>::len), other.read(<[_]>::len));
            match difference {
                Some((at, ..)) if are_equal == Some(true) => start = at + 1,
                Some((at, left, right)) if at < lens.0.min(lens.1) => {
                    return if op.is_equality() { op.by_equality(|| Ok(false)) } else { left.compare(&right, op) };
                }
                _ => return Ok(op.holds(&lens.0, &lens.1).into()),
            }
            check_interrupt()?;
        }
    }
}

/// How many positions `find` comes up with, when each search starts after the last hit.
pub fn count_found(find: impl Fn(Range<usize>) -> PyResult<Option<usize>>) -> PyResult<usize> {
    let mut count = 0;
    let mut start = 0;
    while let Some(position) = find(start..usize::MAX)? {
        count += 1;
        start = position + 1;
    }
    Ok(count)
}

/// How many items equal `wanted`, if that is known without running Python code.
pub fn quick_count<'a>(items: impl IntoIterator<Item = &'a Value>, wanted: &Value) -> Option<usize> {
    let sought = Sought::new(wanted);
    items.into_iter().try_fold(0, |count, item| Some(count + usize::from(sought.is_equalled_by(item)?)))
}

/// Whether what [`first_candidate`] found equals `wanted`.
#[inline]
pub fn is_confirmed(doubtful: Option<Value>, wanted: &Value) -> PyResult<bool> {
    doubtful.map_or(Ok(true), |item| item.compare(wanted, Comparison::Eq)?.is_true())
}

/// The place of the first item that is not surely different from `wanted`, and the item unless it is surely equal.
#[inline]
pub fn first_candidate(items: &[Value], wanted: &Value) -> Option<(usize, Option<Value>)> {
    let mut skipped = 0;
    if wanted.as_pooled().is_some() {
        // With no branch inside a stretch, this becomes vector code.
        let differs = |item: &Value| item.as_pooled().is_some() & !item.is(wanted);
        let is_barren = |stretch: &&[Value; 8]| stretch.iter().fold(true, |all, item| all & differs(item));
        skipped = 8 * items.as_chunks().0.iter().take_while(is_barren).count();
    }
    if let Some(text) = wanted.exact::<StrData>().map(Str::as_bytes) {
        let outline = |text: &[u8]| (text.len(), text.first().copied(), text.last().copied());
        let differs =
            |item: &&Value| item.exact::<StrData>().is_some_and(|item| outline(item.as_bytes()) != outline(text));
        skipped = items.iter().take_while(differs).count();
    }
    let leading_int = |tuple: &Value| tuple.exact::<TupleData>()?.items().first()?.as_pooled();
    if let Some(first) = leading_int(wanted) {
        skipped = items.iter().take_while(|item| leading_int(item).is_some_and(|other| other != first)).count();
    }
    let sought = Sought::new(wanted);
    (skipped..).zip(&items[skipped..]).find_map(|(place, item)| match sought.is_equalled_by(item) {
        Some(is_equal) => is_equal.then_some((place, None)),
        None => Some((place, Some(item.clone()))),
    })
}

/// An index or a slice; anything else is refused in the name of the sequence's `kind`.
#[inline(always)]
pub fn subscript(key: &Value, kind: &str) -> PyResult<Subscript> {
    Subscript::of(key)?
        .ok_or_else(|| error!(TYPE_ERROR, "{kind} indices must be integers or slices, not {}", key.type_name()))
}

/// The `start` or `stop` of a method such as `index`.
pub struct SearchBound(pub isize);

impl FromArg<'_> for SearchBound {
    fn from_arg(value: &Value) -> PyResult<Option<SearchBound>> {
        if !value.has_index() {
            raise!(TYPE_ERROR, "slice indices must be integers or have an __index__ method");
        }
        Ok(Some(SearchBound(value.to_isize_clamped()?)))
    }
}

/// The positions between two bounds. The end may lie past `len`.
pub fn search_range(start: Option<SearchBound>, stop: Option<SearchBound>, len: usize) -> Range<usize> {
    start.map_or(0, |start| from_end(start.0, len))..stop.map_or(usize::MAX, |stop| from_end(stop.0, len))
}

/// An index that counts from the end if it is negative, but not past the start.
#[inline]
pub fn from_end(index: isize, len: usize) -> usize {
    if index < 0 { len.saturating_add_signed(index) } else { index as usize }
}

/// The length of `count` copies of `len` items.
pub fn repeated_len(len: usize, count: isize) -> PyResult<usize> {
    len.checked_mul(count.max(0) as usize).ok_or_else(Error::memory)
}

pub fn cannot_concatenate(kind: &str, other: &Value) -> Error {
    error!(TYPE_ERROR, "can only concatenate {kind} (not \"{}\") to {kind}", other.type_name())
}

/// Put `new` in the place of a range, which may be of another length.
pub fn splice<T>(items: &mut Buffer<T>, range: Range<usize>, mut new: Buffer<T>) -> PyResult<()> {
    if range.len() == new.len() {
        items[range].swap_with_slice(&mut new);
    } else {
        make_room(items, new.len().saturating_sub(range.len()))?;
        items.splice(range, new);
        trim(items);
    }
    Ok(())
}

/// Gather the items that a slice picks into one range, keeping the order of the others.
pub fn gather<T>(items: &mut [T], stride: Stride) -> Range<usize> {
    let Some(last) = stride.count.checked_sub(1) else { return 0..0 };
    let lowest = stride.start.min(stride.at(last));
    let step = stride.step.unsigned_abs();
    // They form a block that rolls along to the last of them.
    let mut kept = lowest;
    for doomed in (0..last).map(|index| lowest + index * step) {
        for position in doomed + 1..doomed + step {
            items.swap(kept, position);
            kept += 1;
        }
    }
    kept..kept + stride.count
}

/// Write things between brackets, with commas between them.
pub fn show_each<T>(
    [open, close]: [&str; 2],
    things: impl IntoIterator<Item = T>,
    mut show: impl FnMut(&mut Builder, T) -> PyResult<()>,
) -> PyResult<Str> {
    let mut out = Builder::new();
    out.push(open)?;
    for (index, thing) in things.into_iter().enumerate() {
        check_interrupt()?;
        if index > 0 {
            out.push(", ")?;
        }
        show(&mut out, thing)?;
    }
    out.push(close)?;
    out.finish()
}

pub fn show_items(brackets: [&str; 2], items: impl IntoIterator<Item = Value>) -> PyResult<Str> {
    show_each(brackets, items, |out, item| match item.as_pooled() {
        Some(number) => out.push(itoa::Buffer::new().format(number)),
        None => out.push_repr(&item),
    })
}

/// A container's `repr`, which is `nested` where the container is met inside itself.
pub fn show_once(container: &Value, nested: &str, show: impl FnOnce() -> PyResult<Str>) -> PyResult<Str> {
    Ok(repr_once(container, show)?.unwrap_or_else(|| nested.into()))
}
