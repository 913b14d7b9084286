//! A stable merge sort that makes few comparisons, and survives ones that fail or contradict each other.
//!
//! It finds the runs that are in order already, lengthens short ones by binary insertion, and merges
//! neighbours in the order of Munro and Wild's "Powersort". It asks the same questions as CPython, in the same order,
//! so keys with no total order, such as NaNs and sets, come out the same.

use super::gallop::{Merger, partition_point};
use crate::prelude::*;

/// After an error, `items` holds nothing of use.
pub fn sort<T: Copy>(items: &mut [T], mut less: impl FnMut(T, T) -> PyResult<bool>) -> PyResult<()> {
    let len = items.len();
    let less = &mut less;
    let min_run = len.div_ceil(1 << (usize::BITS - len.leading_zeros()).saturating_sub(6));
    let mut merger = Merger::new();
    // Where each run that waits starts, with the depth of the boundary there.
    let mut runs = vec![(0, 0)];
    let mut end = take_run(items, min_run, less)?;
    while end < len {
        let next_end = end + take_run(&mut items[end..], min_run, less)?;
        let depth = depth_of_boundary(runs[runs.len() - 1].0, end, next_end, len);
        while let [.., (start, _), (middle, earlier)] = runs[..]
            && earlier > depth
        {
            merger.merge(&mut items[start..end], middle - start, less)?;
            runs.pop();
        }
        runs.push((end, depth));
        end = next_end;
    }
    while runs.len() > 1 {
        let (second, end) = match runs[..] {
            [.., (start, _), (middle, _), (last, _)] if middle - start < len - last => (runs.len() - 2, last),
            _ => (runs.len() - 1, len),
        };
        let start = runs[second - 1].0;
        merger.merge(&mut items[start..end], runs.remove(second).0 - start, less)?;
    }
    Ok(())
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
