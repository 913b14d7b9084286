//! Dicts and sets, for keys that are hashed and compared without Python code.

use super::common::*;
use super::items::inherits;
use super::objects::MAX_PARTS;
use super::paths::Edge;
use crate::types::deque::DEQUE;
use crate::types::dict::default::DEFAULT_DICT;
use crate::types::dict::iterator::Part;
use crate::types::dict::{DICT, Entry};
use crate::types::set::{FROZENSET, SET};
use crate::types::str::{STR, StrData};

pub const ENTRY: Place = Place::value(0, Realm::Entry);
/// The addresses that a value in a dict may have.
const PRESENT: Bounds = Bounds::new(leaf::ABSENT as i128 + 1, i64::MAX as i128);

impl Builder {
    fn has_been_plain(&self) -> Flow {
        (!self.site().is_awkward && self.is_trusted()).need()
    }

    /// The address of a key's value, and whether there is one.
    pub(super) fn find(&mut self, dict: Id, key: Id) -> Step<(Id, Id)> {
        self.has_been_plain()?;
        self.bet_on_no_box(key)?;
        let words = self.words(&[dict, key])?;
        let inputs = [words[0], words[1]];
        let is_name = self.known(key).is_some_and(|key| key.exact::<StrData>().is_some()) && !self.site().has_missed;
        let usual = self.site().entry.get().filter(|&number| is_name && number != u32::MAX);
        let address = match self.recall(Kind::Leaf(leaf::FIND), inputs) {
            Some(known) => known,
            None if usual.is_some() || self.is_found_at_once(key)? => {
                let address = self.guess_and_search(inputs, key, usual)?;
                self.remember_result(Kind::Leaf(leaf::FIND), inputs, address);
                address
            }
            None => self.search(&inputs)?,
        };
        let absent = self.number(leaf::ABSENT as i128);
        Ok((address, self.compare_ints(Comparison::Ne, address, absent)))
    }

    fn search(&mut self, dict_and_key: &[Id]) -> Step<Id> {
        self.leaf(leaf::FIND, dict_and_key, Ty::int(Bounds::new(leaf::ABSENT as i128, i64::MAX.into())))
    }

    /// Whether the key is an int or a string that has mostly been the very one behind the first slot that is tried.
    fn is_found_at_once(&mut self, key: Id) -> Step<bool> {
        if self.site().found_at_once <= self.site().samples / 2 {
            return Ok(false);
        }
        let seen = self.seen(key);
        let is_text = seen.kinds == Kinds::OBJECT && matches!(&seen.classes[..], [(class, _)] if class.is(&STR));
        if seen.kinds == Kinds::INT || is_text {
            self.case(key)?;
        }
        Ok(self.kinds(key) == Kinds::INT || self.is_text(key))
    }

    /// Look for the very key in one entry, and search only if it is not there. Dicts that serve as records have a key
    /// in a `usual` entry; otherwise the index says which.
    fn guess_and_search(&mut self, inputs @ [dict, word]: [Id; 2], key: Id, usual: Option<u32>) -> Step<Id> {
        let places = layout::dict();
        let is_watched = self.load(places.is_watched, dict, Ty::RAW);
        self.narrow(is_watched, Bounds::exactly(0))?;
        let count = self.load(places.entry_count, dict, Ty::int(Bounds::LENGTH));
        let start = self.load(places.entries, dict, Ty::RAW);
        let guess = |this: &mut Self, misses: &mut Vec<Edge>| {
            let number = match usual {
                Some(usual) => this.number(usual.into()),
                None => this.first_in_index(dict, key, misses)?,
            };
            let exists = this.compare_ints(Comparison::Lt, number, count);
            this.go_on_if(exists, misses)?;
            let [found, _] = this.entry_at(dict, number, Ty::ANYTHING);
            let is_same = this.condition(Kind::Compare(Comparison::Eq), &[found, word]);
            this.go_on_if(is_same, misses)?;
            let offset = this.compute_with(BinaryOp::Mul, number, size_of::<Entry>() as i128);
            let offset = this.compute_with(BinaryOp::Add, offset, layout::ENTRY_PARTS[1].offset.into());
            Ok(this.pure(Kind::Element(1), &[start, offset], Rep::Int, Ty::int(PRESENT)))
        };
        self.try_or(guess, |this| {
            this.graph[this.block].is_cold = true;
            let address = this.search(&inputs)?;
            if this.site().has_missed { Ok(address) } else { this.narrow(address, PRESENT) }
        })
    }

    /// The entry that the first slot for a key leads to. It is only a guess, so an int may stand for its hash.
    fn first_in_index(&mut self, dict: Id, key: Id, misses: &mut Vec<Edge>) -> Step<Id> {
        let places = layout::dict();
        let hash = match self.is_text(key) {
            true => self.word(key).map(|text| self.load(layout::TEXT_HASH, text, Ty::RAW))?,
            false => self.small_int(key)?,
        };
        let slot_count = self.load(places.slot_count, dict, Ty::int(Bounds::LENGTH));
        let is_indexed = self.lies_within(slot_count, Bounds::new(1, i128::MAX));
        self.go_on_if(is_indexed, misses)?;
        let mask = self.compute_with(BinaryOp::Sub, slot_count, 1);
        let position = self.compute(BinaryOp::And, hash, mask);
        let slots = self.load(places.slots, dict, Ty::RAW);
        let address = self.element(slots, position, size_of::<u32>() as u8);
        let slot = self.load_from(layout::DICT_SLOT, address, dict, Ty::int(Bounds::new(0, u32::MAX.into())));
        Ok(self.compute(BinaryOp::And, slot, mask))
    }

    pub(super) fn get_entry(&mut self, dict: Id, class: &Type, key: Id) -> Flow {
        [&DICT, &DEFAULT_DICT].iter().any(|builtin| inherits(class, builtin, name!("__getitem__"))).need()?;
        let (address, is_there) = self.find(dict, key)?;
        let take = |this: &mut Self| {
            let value = this.load_from(ENTRY, address, dict, Ty::VALUE);
            this.answer(value)
        };
        if self.site().has_missed && !class.is(&DICT) {
            return self.branch(is_there, true, take, |_| Err(Stop::Decline));
        }
        if class.is(&DICT) {
            let arguments = self.new_tuple(&[key]);
            self.guard_or_raise(is_there, &exc::KEY_ERROR, Some(arguments))?
        } else {
            self.guard(is_there)?
        }
        take(self)
    }

    pub(super) fn get_or(&mut self, dict: Id, key: Id, default: Id) -> Flow {
        let (address, is_there) = self.find(dict, key)?;
        let take =
            |this: &mut Self| Ok(this.load_from(ENTRY, address, dict, Ty::VALUE)).and_then(|value| this.answer(value));
        self.branch(is_there, true, take, |this| this.answer(default))
    }

    pub(super) fn set_entry(&mut self, dict: Id, class: &Type, key: Id, value: Id) -> Flow {
        inherits(class, &DICT, name!("__setitem__")).need()?;
        if self.site().has_missed {
            self.insert(dict, key, value)?;
        } else {
            let (address, is_there) = self.find(dict, key)?;
            self.guard(is_there)?;
            self.overwrite(ENTRY, address, dict, value, Kinds::VALUE)?;
        }
        self.answer_none()
    }

    pub(super) fn insert(&mut self, dict: Id, key: Id, value: Id) -> Flow {
        self.has_been_plain()?;
        let words = self.words(&[dict, key, value])?;
        self.leaf(leaf::INSERT, &words, Ty::RAW).map(drop)
    }

    pub(super) fn add_to_set(&mut self, set: Id, key: Id) -> Flow {
        self.has_been_plain()?;
        let words = self.words(&[set, key])?;
        self.leaf(leaf::ADD_TO_SET, &words, Ty::RAW).map(drop)
    }

    pub(super) fn is_in_table(&mut self, key: Id, table: Id, class: &Type) -> Step<Id> {
        let name = name!("__contains__");
        if inherits(class, &DICT, name) {
            return self.find(table, key).map(|(_, is_there)| is_there);
        } else if class.is(&STR) && self.case(key)?.is(&STR) {
            if self.rep(key) == Rep::Char {
                let inputs = [self.word(table)?, self.character_code(key)?];
                return self.verdict(leaf::IS_BYTE_IN_TEXT, &inputs);
            }
            let words = self.words(&[table, key])?;
            return self.verdict(leaf::IS_IN_TEXT, &words);
        } else if leaf::is_searched(class) {
            let words = self.has_been_plain().and_then(|()| self.words(&[table, key]))?;
            return self.verdict(leaf::IS_IN_SEQUENCE, &words);
        }
        (inherits(class, &SET, name) || inherits(class, &FROZENSET, name)).need().and(self.has_been_plain())?;
        let words = self.words(&[table, key])?;
        self.verdict(leaf::IS_IN_SET, &words)
    }

    pub(super) fn table_len(&mut self, table: Id, class: &Type) -> Step<Id> {
        if inherits(class, &DICT, name!("__len__")) {
            return self.dict_len(table);
        }
        let lens = [(&SET, leaf::SET_LEN), (&FROZENSET, leaf::SET_LEN), (&DEQUE, leaf::DEQUE_LEN)];
        let (_, len) = lens.into_iter().find(|(builtin, _)| inherits(class, builtin, name!("__len__"))).need()?;
        let table = self.word(table)?;
        self.leaf(len, &[table], Ty::int(Bounds::LENGTH))
    }

    fn dict_len(&mut self, dict: Id) -> Step<Id> {
        self.word(dict).map(|dict| self.load(layout::dict().len, dict, Ty::int(Bounds::new(0, u32::MAX.into()))))
    }

    pub(super) fn new_dict_iterator(&mut self, dict: Id, part: Part) -> Step<Id> {
        let len = self.dict_len(dict)?;
        let first = self.number(0);
        Ok(self.new_object(Recipe::DictIterator(part), &[dict, first, len, len]))
    }

    /// The key and the value of the entry with this number, which exists.
    pub(super) fn entry_at(&mut self, dict: Id, number: Id, ty: Ty) -> [Id; 2] {
        let start = self.load(layout::dict().entries, dict, Ty::RAW);
        let word = self.compute_with(BinaryOp::Mul, number, (size_of::<Entry>() / layout::WORD) as i128);
        let entry = self.element(start, word, layout::WORD as u8);
        let pair = layout::ENTRY_PARTS.map(|place| self.load_from(place, entry, dict, ty));
        pair.into_iter().for_each(|loaded| self.learn(loaded, ty));
        pair
    }

    /// The number of a virtual iterator's next entry, and whether there is one. The dict is guarded not to have changed.
    pub(super) fn next_entry(&mut self, [dict, from, len, left]: [Id; 4]) -> Step<[Id; 2]> {
        let now = self.dict_len(dict)?;
        let [from, len, left] = [self.small_int(from)?, self.small_int(len)?, self.small_int(left)?];
        let is_unchanged = self.compare_ints(Comparison::Eq, now, len);
        self.guard(is_unchanged)?;
        let from = self.narrow(from, Bounds::LENGTH)?;
        let count = self.load(layout::dict().entry_count, dict, Ty::int(Bounds::LENGTH));
        let has_more = self.compare_ints(Comparison::Lt, from, count);
        let past_holes = |this: &mut Self| {
            let [key, _] = this.entry_at(dict, from, Ty::ANYTHING);
            let is_in_use = this.has_kind(key, Kinds::VALUE);
            this.choose(
                is_in_use,
                |_| Ok(from),
                |this| this.leaf(leaf::SKIP_HOLES, &[dict, from], Ty::int(Bounds::LENGTH)),
            )
        };
        let number = self.choose(has_more, past_holes, |_| Ok(from))?;
        let exists = self.compare_ints(Comparison::Lt, number, count);
        let has_none_left = self.lies_within(left, Bounds::new(i128::MIN, 0));
        let is_surplus = self.combine(BinaryOp::And, exists, has_none_left);
        self.guard_that(is_surplus, false).map(|()| [number, exists])
    }

    /// The keys of a virtual dict's parts, if each is a constant string.
    pub(super) fn constant_keys(&self, parts: &[Id]) -> Option<Vec<Value>> {
        parts.iter().step_by(2).map(|&key| self.known(key).filter(|key| key.exact::<StrData>().is_some())).collect()
    }

    /// A virtual dict, if its keys are different constant strings.
    pub(super) fn new_dict(&mut self, parts: &[Id]) -> Step<Id> {
        let keys = self.constant_keys(parts).filter(|keys| keys.len() <= MAX_PARTS / 2).need()?;
        let is_new = |(index, key): (usize, &Value)| {
            keys[..index].iter().all(|earlier| earlier.quick_equals(key) == Some(false))
        };
        keys.iter().enumerate().all(is_new).need()?;
        Ok(self.new_object(Recipe::Dict, parts))
    }

    pub(super) fn build_dict(&mut self, len: usize) -> Flow {
        let dict = self.new_dict(&self.top(2 * len))?;
        self.answer(dict)
    }
}
