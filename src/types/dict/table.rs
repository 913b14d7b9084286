//! The hash table inside a dict. Nothing here runs Python code.
//!
//! Entries lie in the order of insertion, and a removed one leaves a hole until the next rebuild.
//! A few entries are searched one by one. More get an index: an open-addressed array of entry
//! numbers, whose spare high bits hold bits of the hash, so that a collision seldom costs a look at
//! an entry. A slot that leads to a hole is as good as a tombstone, so removing never touches it.

use crate::object::Mark;
use crate::object::buffer::{filled_with, make_room, push_with};
use crate::prelude::*;
use crate::types::str::StrData;

const MAX_UNINDEXED: usize = 8;
const NEIGHBOURS: usize = 4;
const EMPTY: u32 = u32::MAX;
const HOLE: Entry = Entry { hash: 0, key: Value::MISSING, value: Value::MISSING };

#[derive(Clone)]
#[repr(C)]
pub struct Entry {
    pub hash: i64,
    /// `MISSING` in a hole, as the value is.
    pub key: Value,
    pub value: Value,
}

pub struct Table {
    entries: Buffer<Entry>,
    /// Empty, or a power of two long.
    index: Buffer<u32>,
    len: u32,
    /// How many more entries may be appended before a rebuild.
    room: u32,
    /// No entry before this one is in use, so taking from the front is not quadratic.
    first: u32,
    /// Changes when entries move.
    stamp: u16,
    /// Compiled code points at values in this table, and must hear when they move.
    pub is_watched: bool,
}

impl Default for Table {
    #[inline]
    fn default() -> Table {
        let entries = Buffer::new_in(Heap);
        let index = Buffer::new_in(Heap);
        Table { entries, index, len: 0, room: 0, first: 0, stamp: 0, is_watched: false }
    }
}

/// Only `__eq__` can tell whether a key is the one wanted.
pub struct Undecided;

/// A search in progress.
pub struct Probe {
    hash: i64,
    position: usize,
    /// The slot of an index that was tried last, and how many have been.
    latest: usize,
    tries: usize,
    /// A slot that was passed, which led to a removed key like this one.
    reusable: Option<usize>,
    perturbation: u64,
}

impl Probe {
    /// The next slot of an index. Keys that count up get neighbouring slots. A few slots in one cache line are
    /// tried, and then the high bits of the hash part the keys that collide.
    #[inline(always)]
    fn advance(&mut self, mask: usize) -> usize {
        self.latest = self.position & mask;
        self.tries += 1;
        let mut group = self.latest / NEIGHBOURS;
        if self.tries.is_multiple_of(NEIGHBOURS) {
            self.perturbation >>= 5;
            group = group * 5 + 1 + self.perturbation as usize;
        }
        self.position = group * NEIGHBOURS + (self.latest + 1) % NEIGHBOURS;
        self.latest
    }
}

#[inline(always)]
fn slot_for(hash: i64, number: usize, mask: usize) -> u32 {
    hash as u32 & !(mask as u32) | number as u32
}

impl Table {
    /// Where its entries, its index, its length and `is_watched` lie.
    #[cfg(feature = "jit")]
    pub const PARTS: [usize; 4] = [
        std::mem::offset_of!(Table, entries),
        std::mem::offset_of!(Table, index),
        std::mem::offset_of!(Table, len),
        std::mem::offset_of!(Table, is_watched),
    ];

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries, holes included.
    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn stamp(&self) -> u16 {
        self.stamp
    }

    pub fn room(&self) -> usize {
        self.room as usize
    }

    /// For each slot of the index, the entry that it leads to.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.index.iter().map(|&slot| (slot != EMPTY).then(|| slot as usize & (self.index.len() - 1)))
    }

    pub fn heap_size(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.index.len() * size_of::<u32>()
    }

    #[inline(always)]
    pub fn probe(&self, hash: i64) -> Probe {
        let position = if self.index.is_empty() { 0 } else { hash as usize };
        Probe { hash, position, latest: 0, tries: 0, reusable: None, perturbation: hash as u64 }
    }

    /// The next entry in use whose hash is the one searched for.
    #[inline(always)]
    pub fn next_candidate(&self, probe: &mut Probe) -> Option<usize> {
        let hash = probe.hash;
        let matches = |entry: &Entry| entry.hash == hash && !entry.key.is_missing();
        if self.index.is_empty() {
            probe.position += self.entries.get(probe.position..)?.iter().position(matches)? + 1;
            return Some(probe.position - 1);
        }
        let mask = self.index.len() - 1;
        loop {
            let slot = self.index[probe.advance(mask)];
            if slot == EMPTY {
                return None;
            }
            // The tag cancels out only if it is ours; otherwise this is past every entry.
            let number = (slot ^ (hash as u32 & !(mask as u32))) as usize;
            match self.entries.get(number) {
                Some(entry) if matches(entry) => return Some(number),
                Some(entry) if !entry.key.is_missing() => {}
                _ if number <= mask => probe.reusable = Some(probe.latest),
                _ => {}
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, hash: i64, key: &Value) -> Result<Option<usize>, Undecided> {
        self.search(&mut self.probe(hash), key)
    }

    #[inline(always)]
    fn search(&self, probe: &mut Probe, key: &Value) -> Result<Option<usize>, Undecided> {
        while let Some(number) = self.next_candidate(probe) {
            if self.entries[number].key.quick_equals(key).ok_or(Undecided)? {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Give a key a value with one search. Both come back if only `__eq__` can tell whether the key is here.
    #[inline(always)]
    pub fn quick_insert(&mut self, hash: i64, key: Value, value: Value) -> PyResult<Option<(Value, Value)>> {
        let mut probe = self.probe(hash);
        match self.search(&mut probe, &key) {
            Err(Undecided) => return Ok(Some((key, value))),
            Ok(Some(number)) => self.set_value(number, value),
            Ok(None) if self.room == 0 || self.is_watched => self.append_words(hash, key, value)?,
            Ok(None) => {
                if let Some(mask) = self.index.len().checked_sub(1) {
                    self.index[probe.reusable.unwrap_or(probe.latest)] = slot_for(hash, self.entries.len(), mask);
                }
                self.push(hash, key, value)?;
            }
        }
        Ok(None)
    }

    /// Whether the first slot that a search tries leads to this entry. Compiled code tries that one by itself.
    #[cfg(feature = "jit")]
    pub fn is_found_at_once(&self, number: usize) -> bool {
        let hash = self.entries[number].hash;
        let Some(mask) = self.index.len().checked_sub(1) else { return false };
        self.index[hash as usize & mask] == slot_for(hash, number, mask)
    }

    pub fn find_name(&self, name: &Str) -> Option<usize> {
        let mut probe = self.probe(name.hash());
        let mut candidates = std::iter::from_fn(|| self.next_candidate(&mut probe));
        let is_it = |key: &Value| key.is(name.as_value()) || key.cast::<StrData>() == Some(name);
        candidates.find(|&number| is_it(&self.entries[number].key))
    }

    #[inline(always)]
    pub fn set_value(&mut self, number: usize, value: Value) {
        if self.is_watched {
            self.note_reassignment(number);
        }
        self.entries[number].value = value;
    }

    /// Whether compiled code may take an entry's value for a constant, so that only [`Table::set_value`] may change it.
    #[inline(always)]
    pub fn is_constant(&self, number: usize) -> bool {
        let is_unmarked = |name: &Str| !name.header().has(Mark::REASSIGNED);
        self.is_watched && self.entries[number].key.exact().is_some_and(is_unmarked)
    }

    /// From now on no global of this name is constant.
    #[cold]
    fn note_reassignment(&self, number: usize) {
        if self.is_constant(number) {
            let name = &self.entries[number].key;
            name.header().inspect(|header| header.mark(Mark::REASSIGNED, true));
            crate::upcalls::report_change(name.bits());
        }
    }

    /// The address of an entry's value, good until the table changes its keys.
    pub fn value_address(&mut self, number: usize) -> *mut Value {
        &raw mut self.entries[number].value
    }

    /// Add an entry whose key is not in the table.
    #[inline(always)]
    pub fn append(&mut self, Entry { hash, key, value }: Entry) -> PyResult<()> {
        self.append_words(hash, key, value)
    }

    /// An entry would be passed in memory, and a copy of one that was just written stalls.
    fn append_words(&mut self, hash: i64, key: Value, value: Value) -> PyResult<()> {
        if self.room == 0 {
            self.grow()?;
        }
        if self.is_watched {
            crate::upcalls::key_added(self, &key.clone());
        }
        self.link(hash, self.entries.len(), true);
        self.push(hash, key, value)
    }

    #[inline(always)]
    fn push(&mut self, hash: i64, key: Value, value: Value) -> PyResult<()> {
        push_with(&mut self.entries, || Entry { hash, key, value })?;
        self.len += 1;
        self.room -= 1;
        Ok(())
    }

    /// Make room for more entries. They grow in two steps for each doubling of the index, which wastes less.
    #[inline(never)]
    fn grow(&mut self) -> PyResult<()> {
        let len = self.len();
        let most = self.index.len() * 2 / 3;
        if self.entries.capacity() == 0 && self.index.is_empty() {
            make_room(&mut self.entries, MAX_UNINDEXED / 2)?;
            self.room = self.entries.capacity() as u32;
        } else if len < self.entries.capacity() {
            return self.rebuild((2 * len).max(MAX_UNINDEXED / 2));
        } else if len < most && self.index.iter().filter(|&&slot| slot != EMPTY).count() == len {
            self.entries.try_reserve_exact(most - len)?;
            self.room = (most - len) as u32;
        } else if len < MAX_UNINDEXED && self.index.is_empty() {
            let more = (2 * len).clamp(4, MAX_UNINDEXED) - len;
            self.entries.try_reserve_exact(more)?;
            self.room = more as u32;
        } else {
            return self.rebuild(len + 2);
        }
        self.entries_moved();
        Ok(())
    }

    #[inline(always)]
    fn link(&mut self, hash: i64, number: usize, may_have_holes: bool) {
        let Some(mask) = self.index.len().checked_sub(1) else { return };
        let has_holes = may_have_holes && self.len() + self.room as usize != self.entries.capacity();
        let mut probe = self.probe(hash);
        loop {
            let position = probe.advance(mask);
            let slot = self.index[position];
            if slot == EMPTY
                || has_holes && self.entries.get(slot as usize & mask).is_none_or(|old| old.key.is_missing())
            {
                return self.index[position] = slot_for(hash, number, mask);
            }
        }
    }

    /// Make room for `more` entries.
    pub fn reserve(&mut self, more: usize) -> PyResult<()> {
        if more <= self.room as usize {
            return Ok(());
        } else if self.entries.capacity() > 0 || more > MAX_UNINDEXED || self.is_watched {
            return self.rebuild(self.len().saturating_add(more));
        }
        make_room(&mut self.entries, more).map(|()| self.room = more as u32)
    }

    pub fn shrink(&mut self) -> PyResult<()> {
        self.rebuild(self.len())
    }

    /// Close the holes, and make room for at least `wanted` entries in all.
    fn rebuild(&mut self, wanted: usize) -> PyResult<()> {
        self.rebuild_after(0, wanted)
    }

    /// The same, leaving `gap` holes at the front, which count towards `wanted`.
    #[inline(never)]
    fn rebuild_after(&mut self, gap: usize, wanted: usize) -> PyResult<()> {
        if wanted > 1 << 30 {
            return Err(Error::memory());
        }
        let slots = if wanted <= MAX_UNINDEXED { 0 } else { (wanted * 3 / 2).next_power_of_two() };
        let capacity = if wanted <= slots / 2 { slots / 2 } else { (slots * 2 / 3).max(wanted) };
        let mut index = Buffer::new_in(Heap);
        index.try_reserve_exact(slots)?;
        index.resize(slots, EMPTY);
        self.entries.try_reserve_exact(capacity.saturating_sub(self.entries.len()))?;
        self.entries_moved();
        if self.len() != self.entries.len() {
            self.entries.retain(|entry| !entry.key.is_missing());
        }
        if capacity < self.entries.capacity() {
            self.entries.shrink_to(capacity);
        }
        if gap > 0 {
            self.entries.splice(..0, std::iter::repeat_n(HOLE, gap));
        }
        self.index = index;
        self.room = (capacity - self.entries.len()) as u32;
        self.first = gap as u32;
        (gap..self.entries.len()).for_each(|number| self.link(self.entries[number].hash, number, false));
        Ok(())
    }

    fn entries_moved(&mut self) {
        self.stamp = self.stamp.wrapping_add(1);
        if self.is_watched {
            crate::upcalls::values_moved(self);
        }
    }

    pub fn remove(&mut self, number: usize) -> Entry {
        if self.is_watched {
            self.note_reassignment(number);
        }
        self.len -= 1;
        let entry = std::mem::replace(&mut self.entries[number], HOLE);
        while self.entries.get(self.first as usize).is_some_and(|entry| entry.key.is_missing()) {
            self.first += 1;
        }
        entry
    }

    pub fn pop_last(&mut self) -> Option<Entry> {
        let number = self.entries.iter().rposition(|entry| !entry.key.is_missing())?;
        let entry = self.remove(number);
        self.entries.truncate(number);
        self.first = self.first.min(number as u32);
        self.entries_moved();
        Some(entry)
    }

    /// Drop the holes at the end, so that starting from there again and again is not quadratic.
    pub fn trim(&mut self) {
        let len = self.entries.iter().rposition(|entry| !entry.key.is_missing()).map_or(0, |last| last + 1);
        if len < self.entries.len() {
            self.entries.truncate(len);
            self.first = self.first.min(len as u32);
            self.entries_moved();
        }
    }

    /// It changes with each change of order that leaves the size as it was.
    #[inline(always)]
    pub fn order_stamp(&self) -> usize {
        self.entries.len() << u16::BITS | usize::from(self.stamp)
    }

    pub fn pop_first(&mut self) -> Option<Entry> {
        let mut after = 0;
        self.next_entry(&mut after)?;
        Some(self.remove(after - 1))
    }

    pub fn move_to_back(&mut self, number: usize) -> PyResult<()> {
        if number + 1 == self.entries.len() {
            return Ok(());
        }
        let number = if self.room == 0 { self.rebuild_around(number, 0)? } else { number };
        let entry = self.remove(number);
        self.append(entry)
    }

    pub fn move_to_front(&mut self, number: usize) -> PyResult<()> {
        if number == self.first as usize {
            return Ok(());
        }
        let needs_gap = self.first == 0 || self.room == 0;
        let number = if needs_gap { self.rebuild_around(number, self.len() / 2 + 1)? } else { number };
        self.first -= 1;
        self.entries.swap(self.first as usize, number);
        self.link(self.entries[self.first as usize].hash, self.first as usize, true);
        self.room -= 1;
        self.entries_moved();
        Ok(())
    }

    /// Rebuild with room to spare after `gap` holes, and give the new number of one entry.
    fn rebuild_around(&mut self, number: usize, gap: usize) -> PyResult<usize> {
        let earlier = self.entries[..number].iter().filter(|entry| !entry.key.is_missing()).count();
        self.rebuild_after(gap, 2 * self.len() + gap).map(|()| gap + earlier)
    }

    pub fn clear(&mut self) {
        self.entries_moved();
        *self = Table { stamp: self.stamp, is_watched: self.is_watched, ..Table::default() };
    }

    #[inline(always)]
    pub fn next_entry(&self, number: &mut usize) -> Option<&Entry> {
        let mut next = *number;
        loop {
            let entry = self.entries.get(next)?;
            if !entry.key.is_missing() {
                *number = next + 1;
                return Some(entry);
            }
            next = (next + 1).max(self.first as usize);
        }
    }

    /// The last entry before `*number`, which moves back to it.
    pub fn previous_entry(&self, number: &mut usize) -> Option<&Entry> {
        let before = &self.entries[..self.entries.len().min(*number)];
        *number = before.iter().rposition(|entry| !entry.key.is_missing())?;
        Some(&self.entries[*number])
    }

    pub fn copy(&self) -> PyResult<Table> {
        if self.len() == self.entries.len() && self.index.len() <= 4 * self.len() {
            let entries = filled_with(self.len(), |number| self.entries[number].clone())?;
            let index = filled_with(self.index.len(), |slot| self.index[slot])?;
            return Ok(Table { entries, index, len: self.len, ..Table::default() });
        }
        let mut copy = Table { len: self.len, ..Table::default() };
        copy.entries.try_reserve_exact(self.len())?;
        copy.entries.extend(self.entries.iter().filter(|entry| !entry.key.is_missing()).cloned());
        copy.rebuild(self.len())?;
        Ok(copy)
    }
}

trace_fields!(Entry: key, value);
trace_fields!(Table: entries);
