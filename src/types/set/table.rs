//! The hash table inside a set. Nothing here runs Python code.
//!
//! It probes and grows by CPython's rules, so that a set of numbers iterates in the same order.

use std::mem::ManuallyDrop;

use crate::object::buffer::{append_with, filled_with, forget_items};
use crate::prelude::*;

const MIN_SLOTS: usize = 8;
/// How many neighbours of a slot are tried before jumping elsewhere.
const NEIGHBOURS: usize = 9;
/// The hash of a slot whose key was removed. No key has it.
const REMOVED: i64 = -1;
const UNUSED: Slot = Slot { hash: 0, key: Value::MISSING };

#[derive(Clone)]
pub struct Slot {
    pub hash: i64,
    /// `MISSING` if the slot is not in use.
    pub key: Value,
}

pub struct Table {
    /// A power of two long, or empty in place of `MIN_SLOTS` unused ones.
    slots: Buffer<Slot>,
    len: usize,
    /// The slots that are or have been in use.
    filled: usize,
    /// Where `pop` goes on from.
    finger: usize,
}

impl Default for Table {
    #[inline]
    fn default() -> Table {
        Table { slots: Buffer::new_in(Heap), len: 0, filled: 0, finger: 0 }
    }
}

/// A search in progress.
pub struct Probe {
    hash: i64,
    base: usize,
    offset: usize,
    perturbation: u64,
    /// The last removed slot that was passed.
    reusable: Option<usize>,
}

/// Where a search stopped.
#[derive(Clone, Copy)]
pub enum Place {
    /// A key with the right hash is here.
    Taken(usize),
    /// The key is absent, and would go here.
    Free(usize),
}

impl Probe {
    #[inline(always)]
    pub fn new(hash: i64) -> Probe {
        Probe { hash, base: hash as usize, offset: 0, perturbation: hash as u64, reusable: None }
    }

    /// Show `look` the slots in the order of the search until it has an answer. The next call goes on after that slot.
    #[inline(always)]
    fn until<T>(&mut self, slots: &[Slot], mut look: impl FnMut(usize, &Slot) -> Option<T>) -> T {
        let mask = slots.len() - 1;
        loop {
            let base = self.base & mask;
            if self.offset == 0 {
                self.offset = 1;
                if let Some(answer) = look(base, &slots[base]) {
                    return answer;
                }
            }
            if let Some(stretch) = slots[base..].first_chunk::<{ NEIGHBOURS + 1 }>() {
                while let Some(slot) = stretch.get(self.offset) {
                    self.offset += 1;
                    if let Some(answer) = look(base + self.offset - 1, slot) {
                        return answer;
                    }
                }
            }
            self.perturbation >>= 5;
            self.base = (base * 5 + 1).wrapping_add(self.perturbation as usize);
            self.offset = 0;
        }
    }
}

impl Table {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    fn mask(&self) -> usize {
        self.slots.len().max(MIN_SLOTS) - 1
    }

    #[inline(always)]
    pub fn next_place(&self, probe: &mut Probe) -> Place {
        if self.slots.is_empty() {
            return Place::Free(probe.hash as usize % MIN_SLOTS);
        }
        let hash = probe.hash;
        let mut reusable = probe.reusable;
        let place = probe.until(
            &self.slots,
            #[inline(always)]
            |position, slot| {
                if !slot.key.is_missing() {
                    (slot.hash == hash).then_some(Place::Taken(position))
                } else if slot.hash == REMOVED {
                    reusable = Some(position);
                    None
                } else {
                    Some(Place::Free(reusable.unwrap_or(position)))
                }
            },
        );
        probe.reusable = reusable;
        place
    }

    /// Whether one of the first few slots ends a search, and none has the hash. Which one it is cannot be predicted,
    /// so there is no branch on that.
    #[inline(always)]
    fn surely_lacks(&self, hash: i64) -> bool {
        let rest = &self.slots[hash as usize & self.slots.len().saturating_sub(1)..];
        let Some(near) = rest.first_chunk::<{ NEIGHBOURS + 1 }>().filter(|near| near[0].hash != hash) else {
            return false;
        };
        let mut ends = false;
        let mut has_hash = false;
        for slot in &near[..4] {
            ends |= slot.key.is_missing() & (slot.hash != REMOVED);
            has_hash |= slot.hash == hash;
        }
        ends & !has_hash
    }

    #[inline(always)]
    pub fn first_with_hash(&self, hash: i64) -> Option<&Value> {
        if self.surely_lacks(hash) {
            return None;
        }
        let Place::Taken(position) = self.next_place(&mut Probe::new(hash)) else { return None };
        Some(&self.slots[position].key)
    }

    /// The key's place; or `None`, if only `__eq__` can tell.
    #[inline(always)]
    pub fn find(&self, hash: i64, key: &Value) -> Option<Place> {
        let mut probe = Probe::new(hash);
        loop {
            match self.next_place(&mut probe) {
                Place::Taken(position) if !self.slots[position].key.quick_equals(key)? => {}
                place => return Some(place),
            }
        }
    }

    /// Put a key in the free place that a search for it has just found.
    #[inline(always)]
    pub fn occupy(&mut self, position: usize, slot: Slot) -> PyResult<()> {
        // The second case follows a failure to grow. A search needs an unused slot to end on.
        if self.filled + 1 >= self.slots.len() {
            return self.grow_and_add(slot);
        }
        if self.put(position, slot) && self.is_crowded() { self.grow() } else { Ok(()) }
    }

    /// Make sure of a key in a table that has room and no removed slots, and say whether that worked. It does not if
    /// another key has the same hash, or only `__eq__` can tell.
    #[inline(always)]
    fn quick_add(&mut self, hash: i64, key: &Value) -> bool {
        let ends = |position, old: &Slot| (old.key.is_missing() || old.hash == hash).then_some(position);
        let position = Probe::new(hash).until(&self.slots, ends);
        let slot = &mut self.slots[position];
        if !slot.key.is_missing() {
            return slot.key.quick_equals(key) == Some(true);
        }
        std::mem::forget(std::mem::replace(slot, Slot { hash, key: key.clone() }));
        (self.len, self.filled) = (self.len + 1, self.len + 1);
        true
    }

    /// Add the keys of another table, for which room has been made, and say whether that was all of them.
    #[inline(always)]
    pub fn quick_merge(&mut self, other: &Table) -> PyResult<bool> {
        if self.filled != self.len || self.len + other.len >= self.slots.len() {
            return Ok(false);
        }
        for group in other.slots.as_chunks().0 {
            for slot in in_use_of(group) {
                if !self.quick_add(slot.hash, &slot.key) {
                    return Ok(false);
                }
            }
            check_interrupt()?;
        }
        Ok(true)
    }

    /// The same for bare keys. A batch is hashed ahead, so that a mispredicted search does not wait for the next hash.
    pub fn quick_add_all(&mut self, keys: &[Value]) -> PyResult<bool> {
        if self.slots.is_empty() && !keys.is_empty() {
            self.resize(0)?;
        } else if self.filled != self.len || self.slots.is_empty() || self.is_crowded() {
            return Ok(false);
        }
        let mut hashes = [REMOVED; 32];
        for batch in keys.chunks(hashes.len()) {
            for (hash, key) in hashes.iter_mut().zip(batch) {
                let Some(known) = key.quick_hash() else { return Ok(false) };
                *hash = known;
            }
            for (&hash, key) in hashes.iter().zip(batch) {
                if !self.quick_add(hash, key) {
                    return Ok(false);
                } else if self.is_crowded() {
                    self.grow()?;
                }
            }
            check_interrupt()?;
        }
        Ok(true)
    }

    /// Become what a copy of `other` would be after making room for `more` keys, if that takes just one pass.
    #[inline(always)]
    pub fn fill_with_room(&mut self, other: &Table, more: usize) -> PyResult<bool> {
        let copy_size = self.wanted_for(other.len).map_or(MIN_SLOTS, size_for);
        let is_copied_as_it_lies = other.filled == other.len && copy_size == other.slots.len();
        let total = other.len + more;
        if other.len.min(more) == 0 || total * 5 < (copy_size - 1) * 3 || !is_copied_as_it_lies && other.len > 16 {
            return Ok(false);
        }
        self.resize(total * 2)?;
        if is_copied_as_it_lies {
            self.copy_keys(other);
        } else if !self.copy_keys_to_homes(other) {
            *self = Table::default();
        }
        Ok(self.len > 0)
    }

    /// Like `copy_keys`, unless two keys collide. If none do, the order in which they come does not matter.
    #[inline(always)]
    fn copy_keys_to_homes(&mut self, other: &Table) -> bool {
        let mask = self.mask();
        for slot in other.slots.iter().filter(|slot| !slot.key.is_missing()).take(other.len) {
            let home = &mut self.slots[slot.hash as usize & mask];
            if !home.key.is_missing() {
                return false;
            }
            std::mem::forget(std::mem::replace(home, slot.clone()));
        }
        (self.len, self.filled) = (other.len, other.len);
        true
    }

    /// Fill an empty table with the keys of `walked` that are in `searched`, or else those that are not. If only
    /// `__eq__` can tell, it stays empty and says so.
    pub fn quick_select(&mut self, walked: &Table, searched: &Table, are_in: bool) -> PyResult<bool> {
        let mut walk = Walk::default();
        while let Some(slot) = walk.next(&walked.slots) {
            let Some(place) = searched.find(slot.hash, &slot.key) else {
                *self = Table::default();
                return Ok(false);
            };
            if matches!(place, Place::Taken(_)) == are_in {
                if self.slots.is_empty() {
                    self.resize(0)?;
                }
                self.add_distinct(slot.clone());
                if self.is_crowded() {
                    self.grow()?;
                }
            }
            check_interrupt()?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn is_crowded(&self) -> bool {
        self.filled * 5 >= (self.slots.len() - 1) * 3
    }

    /// Make sure of a key with no call, and say whether that worked. `is_same` may miss keys that are equal.
    #[inline(always)]
    pub fn try_add(&mut self, hash: i64, key: &Value, is_same: impl FnOnce(&Value, &Value) -> bool) -> bool {
        match self.next_place(&mut Probe::new(hash)) {
            Place::Taken(position) => is_same(&self.slots[position].key, key),
            Place::Free(_) if (self.filled + 1) * 5 + 3 >= self.slots.len() * 3 => false,
            Place::Free(position) => {
                self.put(position, Slot { hash, key: key.clone() });
                true
            }
        }
    }

    /// Fill a free place, and say whether it had never been used.
    #[inline(always)]
    fn put(&mut self, position: usize, slot: Slot) -> bool {
        let was_unused = ManuallyDrop::new(std::mem::replace(&mut self.slots[position], slot)).hash != REMOVED;
        self.len += 1;
        // Not `+= usize::from(was_unused)`: a release build by Rust 1.95 loses that where the caller branches on it.
        if was_unused {
            self.filled += 1;
        }
        was_unused
    }

    #[inline(never)]
    fn grow_and_add(&mut self, slot: Slot) -> PyResult<()> {
        self.grow().map(|()| self.add_distinct(slot))
    }

    #[inline(never)]
    fn grow(&mut self) -> PyResult<()> {
        self.resize(self.len * if self.len > 50_000 { 2 } else { 4 })
    }

    #[inline(always)]
    fn resize(&mut self, wanted: usize) -> PyResult<()> {
        if self.slots.is_empty() {
            append_with(&mut self.slots, size_for(wanted), |_| UNUSED)
        } else {
            self.move_keys(wanted)
        }
    }

    #[inline(never)]
    fn move_keys(&mut self, wanted: usize) -> PyResult<()> {
        let slots = filled_with(size_for(wanted), |_| UNUSED)?;
        let mut old = std::mem::replace(&mut self.slots, slots);
        let mut walk = Walk::default();
        let new = &mut self.slots[..];
        let moved = &mut old[..];
        while let Some(position) = walk.next_position(moved) {
            place_distinct(new, std::mem::replace(&mut moved[position], UNUSED));
        }
        self.filled = self.len;
        forget_items(&mut old);
        Ok(())
    }

    /// Add a key that differs from all the others, to a table with room and no removed slots.
    #[inline(always)]
    fn add_distinct(&mut self, slot: Slot) {
        place_distinct(&mut self.slots, slot);
        self.len += 1;
        self.filled += 1;
    }

    /// Take the keys of another table into one that is new and has room for them.
    #[inline(always)]
    fn copy_keys(&mut self, other: &Table) {
        let slots = &mut self.slots[..];
        for group in other.slots.as_chunks().0 {
            for slot in in_use_of(group) {
                place_distinct(slots, slot.clone());
            }
        }
        (self.len, self.filled) = (other.len, other.len);
    }

    /// What to resize for before `more` keys are added, if there is need.
    fn wanted_for(&self, more: usize) -> Option<usize> {
        ((self.filled + more) * 5 >= self.mask() * 3).then_some((self.len + more) * 2)
    }

    pub fn reserve(&mut self, more: usize) -> PyResult<()> {
        self.wanted_for(more).map_or(Ok(()), |wanted| self.resize(wanted))
    }

    /// Take all the keys of another table if this one is as good as new, and else only make room for them.
    pub fn fill_from(&mut self, other: &Table) -> PyResult<bool> {
        let wanted = self.wanted_for(other.len);
        if self.len > 0 || self.filled > 0 && wanted.is_none() {
            return self.reserve(other.len).map(|()| false);
        }
        let wanted = wanted.unwrap_or(self.mask());
        if size_for(wanted) == other.slots.len() && other.filled == other.len {
            self.slots = filled_with(other.slots.len(), |position| other.slots[position].clone())?;
            (self.len, self.filled) = (other.len, other.len);
        } else {
            self.resize(wanted)?;
            self.copy_keys(other);
        }
        Ok(true)
    }

    /// Rebuild if over a quarter of the slots are removed ones.
    pub fn tidy(&mut self) -> PyResult<()> {
        if self.filled - self.len > self.mask() / 4 { self.grow() } else { Ok(()) }
    }

    #[inline]
    pub fn remove(&mut self, position: usize) -> Value {
        self.len -= 1;
        std::mem::replace(&mut self.slots[position], Slot { hash: REMOVED, key: Value::MISSING }).key
    }

    pub fn pop(&mut self) -> Option<Value> {
        let mut after = self.finger & self.mask();
        if self.len == 0 {
            return None;
        } else if self.next_slot(&mut after).is_none() {
            after = 0;
            self.next_slot(&mut after);
        }
        self.finger = after;
        Some(self.remove(after - 1))
    }

    /// Take another table's keys in the place of these.
    pub fn replace(&mut self, mut other: Table) {
        other.finger = self.finger;
        *self = other;
    }

    /// The first slot in use at or after `*position`, which moves past it.
    #[inline(always)]
    pub fn next_slot(&self, position: &mut usize) -> Option<&Slot> {
        let mut rest = self.slots.get(*position..)?;
        let offset = loop {
            let Some((group, later)) = rest.split_first_chunk() else {
                break rest.iter().position(|slot| !slot.key.is_missing())?;
            };
            match occupancy(group) {
                0 => rest = later,
                bits => break bits.trailing_zeros() as usize,
            }
        };
        *position = self.slots.len() - rest.len() + offset + 1;
        Some(&rest[offset])
    }
}

#[inline(always)]
fn place_distinct(slots: &mut [Slot], slot: Slot) {
    let position = Probe::new(slot.hash).until(slots, |position, old| old.key.is_missing().then_some(position));
    std::mem::forget(std::mem::replace(&mut slots[position], slot));
}

/// The smallest size of table that is more than `wanted`.
fn size_for(wanted: usize) -> usize {
    (wanted + 1).next_power_of_two().max(MIN_SLOTS)
}

/// A bit for each slot in use. Whether one is cannot be predicted, so walks branch once for a whole group.
#[inline(always)]
fn occupancy(group: &[Slot; MIN_SLOTS]) -> u32 {
    bits_for(group, |key| !key.is_missing())
}

#[inline(always)]
fn in_use_of(group: &[Slot; MIN_SLOTS]) -> impl Iterator<Item = &Slot> {
    let mut bits = occupancy(group);
    std::iter::from_fn(move || {
        let slot = group.get(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(slot)
    })
}

#[inline(always)]
fn bits_for(group: &[Slot; MIN_SLOTS], test: impl Fn(&Value) -> bool) -> u32 {
    (0..MIN_SLOTS).fold(0, |bits, index| bits | u32::from(test(&group[index].key)) << index)
}

impl Drop for Table {
    #[inline]
    fn drop(&mut self) {
        // Until an object turns up, a branch for each slot is quicker than gathering bits.
        let mut has_objects = false;
        for group in self.slots.as_chunks_mut().0 {
            if !has_objects && group.iter().all(|slot| slot.key.header().is_none()) {
                continue;
            }
            has_objects = true;
            let mut objects = bits_for(group, |key| key.header().is_some());
            while objects != 0 {
                group[objects.trailing_zeros() as usize].key = Value::MISSING;
                objects &= objects - 1;
            }
        }
        forget_items(&mut self.slots);
    }
}

/// A walk over the slots in use. The table may change on the way, and then some may be missed.
#[derive(Default)]
pub struct Walk {
    /// The group of slots before this position is being walked, and these are left in it.
    end: usize,
    bits: u32,
}

impl Walk {
    #[inline(always)]
    pub fn next<'a>(&mut self, slots: &'a [Slot]) -> Option<&'a Slot> {
        slots.get(self.next_position(slots)?)
    }

    #[inline(always)]
    fn next_position(&mut self, slots: &[Slot]) -> Option<usize> {
        loop {
            while self.bits == 0 {
                self.bits = occupancy(slots.get(self.end..)?.first_chunk()?);
                self.end += MIN_SLOTS;
            }
            let position = self.end - MIN_SLOTS + self.bits.trailing_zeros() as usize;
            self.bits &= self.bits - 1;
            if !slots.get(position)?.key.is_missing() {
                return Some(position);
            }
        }
    }
}

#[inline(always)]
pub fn in_use(slots: &[Slot]) -> impl Iterator<Item = &Slot> {
    let mut walk = Walk::default();
    std::iter::from_fn(move || walk.next(slots))
}

trace_fields!(Slot: key);
trace_fields!(Table: slots);
