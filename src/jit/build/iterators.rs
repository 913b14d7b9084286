//! `for` over everything but generators.
//!
//! A step is taken in two parts, since `zip` and `enumerate` take several: first all the guards, and then the changes.

use super::common::*;
use super::items::{Row, inherits};
use super::paths::Edge;
use crate::compile::CodeKind;
use crate::jit::ir::Virtual;
use crate::types::adapters::{ENUMERATE, ZIP};
use crate::types::dict::iterator::Part;
use crate::types::dict::{DICT, ORDERED_DICT};
use crate::types::function::FunctionData;
use crate::types::list::LIST;
use crate::types::range::{RANGE, RANGE_ITERATOR};
use crate::types::reversed::LIST_REVERSE_ITERATOR;
use crate::types::tuple::TUPLE;
use crate::vm::generator::GENERATOR;

/// The most iterators that one `zip` steps in line.
const MAX_ZIPPED: i128 = 4;

/// An iterator whose guards have been made.
enum Cursor {
    /// Its next item, its stop and its step.
    VirtualRange(Id, [Id; 3]),
    /// Its next item, its step, and how many items are left.
    Range(Id, [Id; 3]),
    Sequence {
        iterator: Id,
        row: Row,
        index: Id,
        is_backwards: bool,
    },
    /// The number of its next entry, and whether there is one.
    Dict(Id, Part, [Id; 2]),
    Ended,
    Enumerate {
        iterator: Id,
        source: Box<Cursor>,
        count: Id,
    },
    Zip(Vec<Cursor>),
    /// The runtime steps it, and runs no Python code.
    Plain(Id),
}

impl Builder {
    /// What `iter` gives, if that takes no call.
    pub(super) fn iterator_of(&mut self, iterable: Id) -> Step<Id> {
        let class = self.class(iterable)?;
        if !class.is_heap() && class.slot(|slots| slots.next.is_some()) {
            return Ok(iterable);
        } else if class.is(&RANGE) {
            let parts = [0, 1, 2].map(|index| self.part(iterable, index, layout::RANGE_PARTS[index], Ty::VALUE));
            return self.new_range(Recipe::RangeIterator, parts);
        } else if let Some(Virtual { recipe: Recipe::DictView(part), parts }) = self.object(iterable).cloned() {
            return self.new_dict_iterator(parts[0], part);
        } else if inherits(&class, &DICT, name!("__iter__")) && !class.is_subtype(&ORDERED_DICT) {
            return self.new_dict_iterator(iterable, Part::Keys);
        }
        let mut sequences = layout::SEQUENCE_ITERATORS.iter();
        let (_, iterator) = sequences.find(|(builtin, _)| inherits(&class, builtin, name!("__iter__"))).need()?;
        let zero = self.number(0);
        Ok(self.new_object(Recipe::SequenceIterator(Kept::of(iterator.as_value())), &[iterable, zero]))
    }

    pub(super) fn new_range(&mut self, recipe: Recipe, parts: [Id; 3]) -> Step<Id> {
        let mut numbers = Vec::new();
        for part in parts {
            (self.is_trusted() || self.kinds(part) == Kinds::INT).need()?;
            numbers.push(self.small_int(part).and_then(|number| self.narrow(number, Bounds::POOL))?);
        }
        let is_still = self.lies_within(numbers[2], Bounds::exactly(0));
        self.guard_that(is_still, false)?;
        Ok(self.new_object(recipe, &numbers))
    }

    pub(super) fn reversed(&mut self, sequence: Id) -> Step<Id> {
        let class = self.class(sequence)?;
        if class.is(&RANGE) {
            let range = self.iterator_of(sequence)?;
            let [start, stop, step] = self.object(range).and_then(|it| it.parts[..].try_into().ok()).need()?;
            let step = self.bounds(step).only().filter(|step| step.abs() == 1).need()?;
            let parts = [stop, start].map(|end| self.compute_with(BinaryOp::Sub, end, step));
            let back = self.number(-step);
            return self.new_range(Recipe::RangeIterator, [parts[0], parts[1], back]);
        }
        class.is(&LIST).need()?;
        let len = self.plain_len(sequence, &class)?;
        Ok(self.new_object(Recipe::Reversed(Kept::of(LIST_REVERSE_ITERATOR.as_value())), &[sequence, len]))
    }

    pub(super) fn get_iter(&mut self) -> Flow {
        let [iterable] = self.sources()?;
        let class = self.class(iterable)?;
        let name = name!("__iter__");
        let is_generator = |method: Value| {
            method.exact::<FunctionData>().is_some_and(|it| it.routine.get().compiled().kind == CodeKind::Generator)
        };
        if self.special(&class, name).is_some() {
            let sequel = if class.lookup(name).is_some_and(is_generator) { Sequel::Answer } else { Sequel::Iter };
            return self.call_special(&class, name, &[iterable], &[], sequel);
        }
        let iterator = self.iterator_of(iterable)?;
        self.answer(iterator)
    }

    pub(super) fn expect_iterator(&mut self, value: Id) -> Flow {
        if self.ty(value).exact_class().is_some() {
            return self.class(value)?.slot(|slots| slots.next.is_some()).need();
        }
        let object = self.expect_object(value)?;
        let class = self.load(layout::CLASS_NOW, object, Ty::RAW);
        let next = self.load(layout::NEXT_SLOT, class, Ty::RAW);
        self.narrow(next, Bounds::new(1, i128::MAX)).map(drop)
    }

    /// A part of an iterator, which is the next operand in the op's profile.
    fn source(&mut self, iterator: Id, index: usize, place: Place) -> Id {
        let source = self.part(iterator, index, place, Ty::VALUE);
        self.operands.push(source);
        source
    }

    /// `stepped` is the real or virtual iterators that this step moves.
    fn cursor(&mut self, iterator: Id, stepped: &mut Vec<Id>) -> Step<Cursor> {
        let class = self.class(iterator)?;
        let seen = self.seen(iterator);
        for earlier in stepped.clone() {
            let is_same = self.identical(earlier, iterator)?;
            (self.bounds(is_same).only() == Some(0) || self.bounds(is_same).only().is_none() && self.is_trusted())
                .need()?;
            self.guard_that(is_same, false)?;
        }
        stepped.push(iterator);
        let is_over_sequence = layout::SEQUENCE_ITERATORS.iter().any(|(_, known)| known.is(&class));
        let is_backwards = class.is(&LIST_REVERSE_ITERATOR);
        if class.is(&RANGE_ITERATOR) {
            self.range_cursor(iterator)
        } else if is_over_sequence || is_backwards {
            let recipe =
                if is_backwards { Recipe::Reversed } else { Recipe::SequenceIterator }(Kept::of(class.as_value()));
            let [sequence, index] = [0, 1].map(|index| recipe.place(index).ok_or(Stop::Abandon));
            let sequence = self.source(iterator, 0, sequence?);
            let class = self.class(sequence)?;
            let index = self.part(iterator, 1, index?, Ty::int(Bounds::LENGTH));
            match self.row(sequence, &class) {
                _ if self.kinds(sequence) == Kinds::NONE => Ok(Cursor::Ended),
                Err(Stop::Decline) if self.is_text(sequence) => self.word(iterator).map(Cursor::Plain),
                row => Ok(Cursor::Sequence { iterator, row: row?, index: self.small_int(index)?, is_backwards }),
            }
        } else if let Some(Virtual { recipe: Recipe::DictIterator(part), parts }) = self.object(iterator).cloned() {
            match self.kinds(parts[0]) {
                Kinds::NONE => Ok(Cursor::Ended),
                Kinds::OBJECT => {
                    Ok(Cursor::Dict(iterator, part, self.next_entry([0, 1, 2, 3].map(|index| parts[index]))?))
                }
                _ => self.word(iterator).map(Cursor::Plain),
            }
        } else if class.is(&ENUMERATE) {
            let source = self.source(iterator, 0, layout::ENUMERATED);
            let source = self.cursor(source, stepped)?.into();
            let count = self.part(iterator, 1, layout::ENUMERATE_COUNT, Ty::VALUE);
            let count = self.small_int(count)?;
            let usual = if self.is_trusted() && self.object(iterator).is_none() { seen.bounds } else { Bounds::POOL };
            let count = self.narrow(count, usual.intersection(Bounds::new(Bounds::POOL.low, Bounds::POOL.high - 1)))?;
            Ok(Cursor::Enumerate { iterator, source, count })
        } else if class.is(&ZIP) {
            self.zip_cursor(iterator, stepped)
        } else {
            class.has(flag::PLAIN_ITERATOR).need().and_then(|()| self.word(iterator)).map(Cursor::Plain)
        }
    }

    fn range_cursor(&mut self, iterator: Id) -> Step<Cursor> {
        if let Some(Virtual { parts, .. }) = self.object(iterator).cloned() {
            let numbers = [self.small_int(parts[0])?, self.small_int(parts[1])?, self.small_int(parts[2])?];
            if self.bounds(numbers[2]).low < 0 && self.bounds(numbers[2]).high > 0 {
                let goes_down = self.lies_within(numbers[2], Bounds::new(i128::MIN, -1));
                self.fork(goes_down, true)?;
            }
            return Ok(Cursor::VirtualRange(iterator, numbers));
        }
        let seen = self.seen(iterator);
        let [next, mut step, left] = layout::RANGE_ITERATOR_PARTS.map(|place| self.load(place, iterator, Ty::RAW));
        if let Some(usual @ (1 | -1)) = seen.number.get().filter(|_| self.is_trusted()) {
            step = self.narrow(step, Bounds::exactly(usual))?;
        }
        Ok(Cursor::Range(iterator, [next, step, left]))
    }

    /// A range's iterator that the region has been entered with becomes virtual, if nothing else refers to it.
    pub(super) fn adopt_range(&mut self) -> Flow {
        (matches!(self.op(), Op::ForIter { .. }) && self.code().kind != CodeKind::Generator && self.is_trusted())
            .need()?;
        let iterator = self.peek(1);
        let seen = self.site().operands.first().need()?;
        let is_range = matches!(&seen.classes[..], [(class, _)] if class.is(&RANGE_ITERATOR));
        (matches!(self.graph[iterator].kind, Kind::Take(_)) && is_range && seen.bounds.within(Bounds::POOL)).need()?;
        let usual = seen.number.get().filter(|step| step.abs() <= i32::MAX.into()).need()?;
        self.expect_class(iterator, &RANGE_ITERATOR)?;
        let count = self.load(layout::REFERENCES, iterator, Ty::RAW);
        self.narrow(count, Bounds::new(0, i128::from(crate::object::ONE_REFERENCE) - 1))?;
        let [next, step, left] = layout::RANGE_ITERATOR_PARTS.map(|place| self.load(place, iterator, Ty::RAW));
        let step = self.narrow(step, Bounds::exactly(usual))?;
        let left = self.narrow(left, Bounds::new(0, Bounds::POOL.high))?;
        let bounds =
            Bounds::new(seen.bounds.low - usual.abs(), seen.bounds.high + usual.abs()).intersection(Bounds::POOL);
        let next = self.narrow(next, if usual > 0 { seen.bounds } else { bounds })?;
        let span = self.compute(BinaryOp::Mul, left, step);
        let stop = self.compute(BinaryOp::Add, next, span);
        let stop = self.narrow(stop, bounds)?;
        let range = self.new_object(Recipe::RangeIterator, &[next, stop, step]);
        self.pop();
        self.push(range);
        Ok(())
    }

    /// The next item of an iterator that takes no call. The path on which there is none joins `ends`.
    pub(super) fn next_plainly(&mut self, iterator: Id, ends: &mut Vec<Edge>) -> Step<Id> {
        let cursor = self.cursor(iterator, &mut Vec::new())?;
        self.step(&cursor, ends)
    }

    fn zip_cursor(&mut self, zip: Id, stepped: &mut Vec<Id>) -> Step<Cursor> {
        let usual = self.seen(zip).number.get().filter(|&count| (1..=MAX_ZIPPED).contains(&count) && self.is_trusted());
        let sources = self.part(zip, 0, layout::ZIPPED, Ty::instance(&TUPLE));
        let count = match self.virtual_items(sources) {
            Some(items) => items.len(),
            None => usual.need()? as usize,
        };
        if self.object(zip).is_none() {
            let is_strict = self.load(layout::ZIP_IS_STRICT, zip, Ty::RAW);
            self.narrow(is_strict, Bounds::exactly(0))?;
        }
        let mut cursors = Vec::new();
        for source in self.all_items(sources, count)? {
            self.operands.push(source);
            cursors.push(self.cursor(source, stepped)?);
        }
        Ok(Cursor::Zip(cursors))
    }

    /// Go on if there is an item. The path on which there is none joins `ends`, after `finish`.
    fn go_on_or_end(&mut self, has_item: Id, ends: &mut Vec<Edge>, finish: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let earlier_ends = ends.len();
        let goes_on = self.go_on_if(has_item, ends);
        let here = self.block;
        ends.get_mut(earlier_ends).map(|end| self.on_edge(end, finish)).transpose()?;
        goes_on.map(|()| self.block = here)
    }

    fn step(&mut self, cursor: &Cursor, ends: &mut Vec<Edge>) -> Step<Id> {
        match *cursor {
            Cursor::Ended => {
                ends.push(self.edge());
                Err(Stop::Ended)
            }
            Cursor::VirtualRange(iterator, [next, stop, step]) => {
                let op = if self.bounds(step).low >= 0 { Comparison::Lt } else { Comparison::Gt };
                let has_item = self.compare_ints(op, next, stop);
                self.go_on_if(has_item, ends)?;
                let following = self.wrapping(BinaryOp::Add, next, step, Bounds::WORD);
                self.set_virtual_part(iterator, 0, following).map(|_| next)
            }
            Cursor::Range(iterator, [next, step, left]) => {
                let zero = self.number(0);
                let one = self.number(1);
                let usual = self.seen(iterator).bounds;
                let has_item = self.compare_ints(Comparison::Ne, left, zero);
                self.go_on_if(has_item, ends)?;
                if self.is_trusted() && !self.state.has_acted && !usual.is_empty() {
                    self.narrow(next, usual)?;
                }
                let following = self.wrapping(BinaryOp::Add, next, step, Bounds::WORD);
                let fewer = self.wrapping(BinaryOp::Sub, left, one, Bounds::WORD);
                self.store(layout::RANGE_ITERATOR_PARTS[0], iterator, following, None)?;
                self.store(layout::RANGE_ITERATOR_PARTS[2], iterator, fewer, None).map(|()| next)
            }
            Cursor::Sequence { iterator, row, index, is_backwards } => {
                self.step_in(iterator, row, index, is_backwards, ends)
            }
            Cursor::Dict(iterator, part, [number, exists]) => {
                let parts = self.object(iterator).ok_or(Stop::Abandon)?.parts.clone();
                self.go_on_or_end(exists, ends, |this| {
                    Ok(this.none()).and_then(|none| this.set_virtual_part(iterator, 0, none)).map(drop)
                })?;
                let [key, value] = self.entry_at(parts[0], number, Ty::VALUE);
                let following = self.compute_with(BinaryOp::Add, number, 1);
                let left = self.small_int(parts[3]).map(|left| self.compute_with(BinaryOp::Sub, left, 1))?;
                self.learn(left, Ty::int(Bounds::LENGTH));
                self.set_virtual_part(iterator, 1, following)?;
                self.set_virtual_part(iterator, 3, left)?;
                Ok(match part {
                    Part::Keys => self.resolve(key),
                    Part::Values => self.resolve(value),
                    Part::Items => self.new_tuple(&[key, value]),
                })
            }
            Cursor::Enumerate { iterator, ref source, count } => {
                let item = self.step(source, ends)?;
                let following = self.compute_with(BinaryOp::Add, count, 1);
                self.set_count(iterator, 1, layout::ENUMERATE_COUNT, following)?;
                Ok(self.new_tuple(&[count, item]))
            }
            Cursor::Zip(ref sources) => {
                let items = sources.iter().map(|source| self.step(source, ends)).collect::<Step<Vec<_>>>()?;
                Ok(self.new_tuple(&items))
            }
            Cursor::Plain(iterator) => {
                let item = self.leaf(leaf::NEXT, &[iterator], Ty::ANYTHING)?;
                let has_item = self.has_kind(item, Kinds::VALUE);
                self.go_on_if(has_item, ends).map(|()| item)
            }
        }
    }

    fn step_in(&mut self, iterator: Id, row: Row, index: Id, is_backwards: bool, ends: &mut Vec<Edge>) -> Step<Id> {
        let places = if is_backwards {
            [layout::REVERSED, layout::REVERSED_REMAINING]
        } else {
            [layout::ITERATED, layout::ITERATOR_INDEX]
        };
        // What remains is never negative, though a loop may have forgotten that. So this stays a word.
        let one = self.number(1);
        let position = if is_backwards { self.wrapping(BinaryOp::Sub, index, one, Bounds::WORD) } else { index };
        let has_item = self.is_below(position, row.len);
        // An iterator that has ended lets go of its sequence.
        self.go_on_or_end(has_item, ends, |this| {
            let none = this.none();
            let zero = this.number(0);
            if !this.set_virtual_part(iterator, 0, none)? {
                this.store(places[0], iterator, none, Some(row.sequence))?;
            }
            if is_backwards { this.set_count(iterator, 1, places[1], zero) } else { Ok(()) }
        })?;
        let item = self.item_at(row, position)?;
        let following = self.compute_with(BinaryOp::Add, index, 1);
        self.set_count(iterator, 1, places[1], if is_backwards { position } else { following }).map(|()| item)
    }

    /// `for key, value in` a dict's items makes no tuple.
    fn step_in_items(&mut self, iterator: Id) -> Flow {
        let entry = self.leaf(leaf::NEXT_ENTRY, &[iterator], Ty::RAW)?;
        let has_ended = self.lies_within(entry, Bounds::exactly(0));
        let take = |this: &mut Self| {
            let pair = layout::ENTRY_PARTS.map(|place| this.load_from(place, entry, iterator, Ty::VALUE));
            let pair = this.new_tuple(&pair);
            this.answer(pair)
        };
        self.branch(has_ended, false, take, |_| Err(Stop::Decline))
    }

    pub(super) fn for_iter(&mut self) -> Flow {
        let iterator = self.peek(1);
        let mut ends = Vec::new();
        let class = self.class(iterator)?;
        if class.is(&GENERATOR) {
            return self.resume(iterator);
        } else if class.is(Part::Items.iterator_type()) && self.object(iterator).is_none() {
            return self.step_in_items(self.resolve(iterator));
        } else if let Some(method) = self.special(&class, name!("__next__")) {
            let routine = self.routine_of(method, self.seen(method))?;
            let is_fit = routine.compiled().kind == CodeKind::Function && routine.direct_arity.get() == 1;
            (is_fit && self.will_inline(routine, true, None)).need()?;
            return self.inline(routine, method, &[iterator], Sequel::Next);
        }
        let cursor = self.cursor(iterator, &mut Vec::new())?;
        let flow = self.step(&cursor, &mut ends).and_then(|item| self.answer(item));
        self.settle(flow)?;
        ends.into_iter().try_for_each(|end| {
            self.take_up(end);
            let missing = self.missing();
            let flow = self.answer(missing);
            self.settle(flow)
        })
    }

    /// How many turns the `for` loop that the path is at has left, if it goes over a few known items.
    pub(super) fn turns_left(&self) -> Option<usize> {
        let iterator = matches!(self.op(), Op::ForIter { .. }).then(|| self.object(self.peek(1)))??;
        let Recipe::SequenceIterator(_) = iterator.recipe else { return None };
        let sequence = iterator.parts[0];
        let index = self.known_int(iterator.parts[1])? as usize;
        let constant = || Some(self.known(sequence)?.exact::<crate::types::tuple::TupleData>()?.len());
        self.virtual_items(sequence).map(|items| items.len()).or_else(constant)?.checked_sub(index)
    }
}
