//! A stable merge sort that makes few comparisons, and survives ones that fail or contradict each other.
//!
//! It finds the runs that are in order already, lengthens short ones by binary insertion, and merges
//! neighbours in the order of Munro and Wild's "Powersort". On fewer than 64 items it asks the same
//! questions as CPython, so even a partial order gives the same result there.

use crate::object::buffer::append_with;
use crate::prelude::*;

/// After this many wins in a row for one side of a merge, search for the end of its streak.
const STREAK: usize = 7;

/// After an error, `items` holds nothing of use.
pub fn sort<T: Copy>(items: &mut [T], mut less: impl FnMut(T, T) -> PyResult<bool>) -> PyResult<()> {
    let len = items.len();
    let less = &mut less;
    let min_run = len.div_ceil(1 << (usize::BITS - len.leading_zeros()).saturating_sub(6));
    // The start of each run that waits, with the depth of the boundary at its end.
    let mut waiting = Vec::<(usize, u32)>::new();
    let mut scratch = Buffer::new_in(Heap);
    let mut run = 0..take_run(items, min_run, less)?;
    loop {
        let next_end = run.end + take_run(&mut items[run.end..], min_run, less)?;
        let depth = if run.end == len { 0 } else { depth_of_boundary(run.start, run.end, next_end, len) };
        while let Some((start, _)) = waiting.pop_if(|(_, earlier)| *earlier >= depth) {
            merge(&mut items[start..run.end], run.start - start, &mut scratch, less)?;
            run.start = start;
        }
        if run.end == len {
            return Ok(());
        }
        waiting.push((run.start, depth));
        run = run.end..next_end;
    }
}

/// How deep in a balanced tree over `0..len` the midpoints of two neighbouring runs part.
fn depth_of_boundary(start: usize, middle: usize, end: usize, len: usize) -> u32 {
    let fraction = |doubled: usize| (((doubled as u128) << 62) / len as u128) as u64;
    (fraction(start + middle) ^ fraction(middle + end)).leading_zeros()
}

/// Put a prefix of at least `min_run` items in order, and give its length.
fn take_run<T: Copy>(
    items: &mut [T],
    min_run: usize,
    less: &mut impl FnMut(T, T) -> PyResult<bool>,
) -> PyResult<usize> {
    let natural = natural_run(items, less)?;
    let len = natural.max(min_run.min(items.len()));
    for next in natural..len {
        let item = items[next];
        let place = partition_point(&items[..next], |other| Ok(!less(item, other)?))?;
        items.copy_within(place..next, place + 1);
        items[place] = item;
    }
    Ok(len)
}

fn natural_run<T: Copy>(items: &mut [T], less: &mut impl FnMut(T, T) -> PyResult<bool>) -> PyResult<usize> {
    let mut end = ascent_end(items, 1, less)?;
    if end == items.len() || end > 1 && less(items[0], items[end - 1])? {
        return Ok(end);
    }
    // It descends. Each group of equal items is reversed twice, and so keeps its order.
    items[..end].reverse();
    let mut group = end;
    end += 1;
    while end < items.len() {
        if less(items[end], items[end - 1])? {
            items[group..end].reverse();
            group = end;
        } else if less(items[end - 1], items[end])? {
            break;
        }
        end += 1;
    }
    items[group..end].reverse();
    items[..end].reverse();
    ascent_end(items, end, less)
}

fn ascent_end<T: Copy>(items: &[T], mut end: usize, less: &mut impl FnMut(T, T) -> PyResult<bool>) -> PyResult<usize> {
    while end < items.len() && !less(items[end], items[end - 1])? {
        end += 1;
    }
    Ok(end.min(items.len()))
}

/// How many leading items pass `test`, by bisection.
fn partition_point<T: Copy>(items: &[T], mut test: impl FnMut(T) -> PyResult<bool>) -> PyResult<usize> {
    let mut low = 0;
    let mut high = items.len();
    while low < high {
        let middle = low.midpoint(high);
        if test(items[middle])? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

/// The same in steps that double, which is quicker when the answer is small.
fn gallop<T: Copy>(items: &[T], mut test: impl FnMut(T) -> PyResult<bool>) -> PyResult<usize> {
    let mut passed = 0;
    let mut next = 0;
    while next < items.len() && test(items[next])? {
        passed = next + 1;
        next = 2 * next + 1;
    }
    Ok(passed + partition_point(&items[passed..next.min(items.len())], test)?)
}

/// Merge the runs on either side of `middle`.
fn merge<T: Copy>(
    items: &mut [T],
    middle: usize,
    scratch: &mut Buffer<T>,
    less: &mut impl FnMut(T, T) -> PyResult<bool>,
) -> PyResult<()> {
    let mut out = gallop(&items[..middle], |item| Ok(!less(items[middle], item)?))?;
    scratch.clear();
    append_with(scratch, middle - out, |index| items[out + index])?;
    let mut left = scratch.as_slice();
    let mut right = middle;
    let mut wins = [0, 0];
    while let (Some(&first), Some(&second)) = (left.first(), items.get(right)) {
        if wins[0] == STREAK {
            let count = gallop(left, |item| Ok(!less(second, item)?))?;
            items[out..out + count].copy_from_slice(&left[..count]);
            left = &left[count..];
            out += count;
            wins = [0, 0];
        } else if wins[1] == STREAK {
            let count = gallop(&items[right..], |item| less(item, first))?;
            items.copy_within(right..right + count, out);
            right += count;
            out += count;
            wins = [0, 0];
        } else if less(second, first)? {
            items[out] = second;
            right += 1;
            out += 1;
            wins = [0, wins[1] + 1];
        } else {
            items[out] = first;
            left = &left[1..];
            out += 1;
            wins = [wins[0] + 1, 0];
        }
    }
    items[out..right].copy_from_slice(left);
    Ok(())
}
