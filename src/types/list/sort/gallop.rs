//! Merges two neighbouring runs: item by item, and by searching when one of them keeps winning.

use std::ops::Range;

use crate::object::buffer::append_with;
use crate::prelude::*;

/// A streak of this many wins for one side of a merge is worth a search for its end.
const STREAK: usize = 7;

/// How many leading items pass `test`, by bisection.
pub fn partition_point<T: Copy>(items: &[T], mut test: impl FnMut(T) -> PyResult<bool>) -> PyResult<usize> {
    let mut low = 0;
    let mut high = items.len();
    while low < high {
        let middle = low.midpoint(high);
        if test(items[middle])? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

/// The same in steps that double, from the front or the back, which is quicker when the answer is near there.
fn gallop<T: Copy>(items: &[T], from_back: bool, mut test: impl FnMut(T) -> PyResult<bool>) -> PyResult<usize> {
    let len = items.len();
    let mut passed = 0;
    let mut next = 0;
    while next < len && test(items[if from_back { len - 1 - next } else { next }])? != from_back {
        passed = next + 1;
        next = 2 * next + 1;
    }
    let open = if from_back { len - next.min(len)..len - passed } else { passed..next.min(len) };
    Ok(open.start + partition_point(&items[open], test)?)
}

pub struct Merger<T> {
    scratch: Buffer<T>,
    /// How long a streak must be for galloping to start. It falls while galloping pays, and rises when it does not.
    patience: usize,
}

impl<T: Copy> Merger<T> {
    pub fn new() -> Merger<T> {
        Merger { scratch: Buffer::new_in(Heap), patience: STREAK }
    }

    /// Merge the runs on either side of `middle`.
    pub fn merge(
        &mut self,
        items: &mut [T],
        middle: usize,
        less: &mut impl FnMut(T, T) -> PyResult<bool>,
    ) -> PyResult<()> {
        let start = gallop(&items[..middle], false, |item| Ok(!less(items[middle], item)?))?;
        if start == middle {
            return Ok(());
        }
        let end = middle + gallop(&items[middle..], true, |item| less(item, items[middle - 1]))?;
        let from_back = middle - start > end - middle;
        let (shorter, rest) = if from_back { (middle..end, start..middle) } else { (start..middle, middle..end) };
        self.scratch.clear();
        append_with(&mut self.scratch, shorter.len(), |index| items[shorter.start + index])?;
        let held = &self.scratch[..];
        match from_back {
            _ if end == middle => Ok(()),
            true => Merge::<T, true> { items, held, rest }.run(&mut self.patience, less),
            false => Merge::<T, false> { items, held, rest }.run(&mut self.patience, less),
        }
    }
}

/// A merge under way, from the front or from the back. The shorter run has been copied out, and as much of it as is
/// still `held` is the size of the gap beside the `rest` of the other.
struct Merge<'a, T, const FROM_BACK: bool> {
    items: &'a mut [T],
    held: &'a [T],
    rest: Range<usize>,
}

impl<T: Copy, const FROM_BACK: bool> Merge<'_, T, FROM_BACK> {
    /// The runs were cut so that the first item comes from the rest, and the last is a held one.
    fn run(mut self, patience: &mut usize, less: &mut impl FnMut(T, T) -> PyResult<bool>) -> PyResult<()> {
        self.take(false, 1);
        while !self.is_decided() {
            self.take_singly(*patience, less)?;
            if !self.is_decided() {
                *patience += 1;
                self.take_streaks(patience, less)?;
            }
        }
        self.take(false, self.rest.len());
        self.take(true, self.held.len());
        Ok(())
    }

    #[inline(always)]
    fn is_decided(&self) -> bool {
        self.rest.is_empty() || self.held.len() <= 1
    }

    /// What is left of the run that came first, or of the other. Only from the front is the first the held one.
    #[inline(always)]
    fn side(&self, is_left: bool) -> &[T] {
        if is_left != FROM_BACK { self.held } else { &self.items[self.rest.clone()] }
    }

    #[inline(always)]
    fn next_of(&self, is_left: bool) -> T {
        let side = self.side(is_left);
        side[if FROM_BACK { side.len() - 1 } else { 0 }]
    }

    /// Move `count` items, held ones or the others, to their final places.
    #[inline(always)]
    fn take(&mut self, is_held: bool, count: usize) {
        let gap = self.held.len();
        let to = if FROM_BACK { self.rest.end + gap - count } else { self.rest.start - gap };
        if is_held {
            let (front, back) = self.held.split_at(if FROM_BACK { gap - count } else { count });
            self.items[to..to + count].copy_from_slice(if FROM_BACK { back } else { front });
            self.held = if FROM_BACK { front } else { back };
        } else if FROM_BACK {
            self.rest.end -= count;
            self.items.copy_within(self.rest.end..self.rest.end + count, to);
        } else {
            self.items.copy_within(self.rest.start..self.rest.start + count, to);
            self.rest.start += count;
        }
    }

    fn take_singly(&mut self, patience: usize, less: &mut impl FnMut(T, T) -> PyResult<bool>) -> PyResult<()> {
        let mut winner = false;
        let mut wins = 0;
        while wins < patience && !self.is_decided() {
            let is_held = !less(self.next_of(false), self.next_of(true))?;
            self.take(is_held, 1);
            wins = if is_held == winner { wins + 1 } else { 1 };
            winner = is_held;
        }
        Ok(())
    }

    fn take_streaks(&mut self, patience: &mut usize, less: &mut impl FnMut(T, T) -> PyResult<bool>) -> PyResult<()> {
        let mut longest = STREAK;
        while longest >= STREAK {
            *patience = (*patience - 1).max(1);
            longest = 0;
            for is_left in [true, false] {
                let rival = self.next_of(!is_left);
                let precedes = |item| if is_left { Ok(!less(rival, item)?) } else { less(item, rival) };
                let before = gallop(self.side(is_left), FROM_BACK, precedes)?;
                let streak = if FROM_BACK { self.side(is_left).len() - before } else { before };
                longest = longest.max(streak);
                for (is_held, count) in [(is_left != FROM_BACK, streak), (is_left == FROM_BACK, 1)] {
                    self.take(is_held, count);
                    if self.is_decided() {
                        return Ok(());
                    }
                }
            }
        }
        *patience += 1;
        Ok(())
    }
}
