//! Subscripts of sequences, and taking them apart.

use super::common::*;
use super::objects::MAX_PARTS;
use crate::jit::ir::Leaf;
use crate::object::buffer::{SLACK, SPARSEST};
use crate::types::array::ARRAY;
use crate::types::bytearray::BYTEARRAY;
use crate::types::bytes::BYTES;
use crate::types::list::LIST;
use crate::types::slice::SLICE;
use crate::types::str::STR;
use crate::types::tuple::TUPLE;

/// The most lengths that an op which takes a whole sequence apart has code for.
const MAX_LENS: u32 = 3;
const ITEM: Place = Place::value(0, Realm::Item);

/// Items that lie in a row.
#[derive(Clone, Copy)]
pub struct Row {
    pub sequence: Id,
    pub len: Id,
    /// Where the first item is, from a start that is the sequence itself or else is held at `buffer`.
    first: Place,
    buffer: Option<Place>,
    is_text: bool,
}

impl Row {
    fn item_size(&self) -> u8 {
        match self.first.format {
            Format::Signed(size) | Format::Unsigned(size) => size,
            _ => layout::WORD as u8,
        }
    }
}

/// The bounds of the numbers that lie so.
fn bounds_of(format: Format) -> Bounds {
    match format {
        Format::Signed(size) => Bounds::new(-1 << (8 * size - 1), (1 << (8 * size - 1)) - 1),
        Format::Unsigned(size) => Bounds::new(0, (1 << (8 * size)) - 1),
        _ => Bounds::EMPTY,
    }
}

/// Whether a class leaves an operation to the built-in type that it is laid out as.
pub fn inherits(class: &Type, builtin: &Type, name: &Str) -> bool {
    let found = |class: &Type| class.lookup(name).map(|method| method.bits());
    class.is(builtin) || class.is_subtype(builtin) && found(class) == found(builtin)
}

impl Builder {
    /// The items of a sequence of this class, as its built-in type sees them.
    pub(super) fn row(&mut self, sequence: Id, class: &Type) -> Step<Row> {
        let any_len = Ty::int(Bounds::LENGTH);
        let mut is_text = false;
        let (first, buffer, len) = if let Some(items) = self.virtual_items(sequence) {
            (layout::tuple_item(0), None, self.number(items.len() as i128))
        } else if class.is_subtype(&LIST) {
            let vector = layout::list();
            (ITEM, Some(vector.items), self.load(vector.len, sequence, any_len))
        } else if class.is_subtype(&TUPLE) {
            (layout::tuple_item(0), None, self.load(layout::LEN, sequence, any_len))
        } else if class.is_subtype(&STR) {
            is_text = true;
            (layout::text_at(0, 1), None, self.ascii_len(sequence)?)
        } else if class.is_subtype(&BYTES) {
            (layout::FIRST_BYTE, None, self.load(layout::LEN, sequence, any_len))
        } else if class.is_subtype(&BYTEARRAY) {
            let vector = layout::bytearray();
            (layout::number(Format::Unsigned(1)), Some(vector.items), self.load(vector.len, sequence, any_len))
        } else {
            let code =
                self.seen(sequence).number.get().filter(|_| class.is_subtype(&ARRAY) && self.is_trusted()).need()?;
            let format = layout::array_format(code as u8).need()?;
            let vector = layout::array();
            let found = self.load(layout::ARRAY_CODE, sequence, Ty::RAW);
            self.narrow(found, Bounds::exactly(code))?;
            let size = if let Format::Signed(size) | Format::Unsigned(size) = format { size } else { 8 };
            let bytes = vector.len;
            let bytes = self.load(bytes, sequence, any_len);
            (
                layout::number(format),
                Some(vector.items),
                self.compute_with(BinaryOp::RShift, bytes, size.ilog2().into()),
            )
        };
        Ok(Row { sequence, len, first, buffer, is_text })
    }

    /// The place of the item at a position that exists, and its base.
    fn locate(&mut self, row: Row, position: Id) -> Step<(Place, Id)> {
        let sequence = self.word(row.sequence)?;
        let start = row.buffer.map_or(sequence, |buffer| self.load(buffer, sequence, Ty::RAW));
        Ok(match self.bounds(position).only().filter(|_| row.buffer.is_none()) {
            Some(only) => {
                (Place { offset: row.first.offset + only as i64 * i64::from(row.item_size()), ..row.first }, start)
            }
            None => (row.first, self.element(start, position, row.item_size())),
        })
    }

    pub(super) fn item_at(&mut self, mut row: Row, position: Id) -> Step<Id> {
        if let Some(items) = self.virtual_items(row.sequence) {
            if let Some(only) = self.bounds(position).only() {
                return items.get(only as usize).copied().ok_or(Stop::Abandon);
            }
            self.word(row.sequence)?;
        }
        if self.ty(row.sequence).is(&LIST) && row.buffer.is_none() {
            row = self.row(row.sequence, &LIST)?;
        }
        let (place, base) = self.locate(row, position)?;
        let ty = match place.format {
            Format::Value => Ty::VALUE,
            Format::Float => Ty::FLOAT,
            _ if row.is_text => Ty::int(Bounds::new(0, 127)),
            format => Ty::int(bounds_of(format)),
        };
        let owner = self.word(row.sequence)?;
        let item = self.load_from(place, base, owner, ty);
        if row.is_text { self.character(item) } else { Ok(item) }
    }

    /// The arguments of the op's `IndexError` for a built-in type, which is asked for them.
    fn complaint_of(&mut self, builtin: &Type) -> Option<Id> {
        let empty = self.site().has_missed.then(|| builtin.as_value().call(&[]))?.ok()?;
        let error = match self.op() {
            Op::SetItem { .. } => empty.set_item(&0.into(), 0.into()).err()?,
            _ => empty.get_item(&0.into()).err()?,
        };
        Some(self.constant(error.0.args.get().as_value()))
    }

    /// The position that an index stands for, which is guarded to exist.
    fn position_in(&mut self, row: Row, builtin: &Type, index: Id) -> Step<Id> {
        let has_been_negative = self.seen(index).bounds.low < 0 || !self.is_trusted() || self.site().has_missed;
        let number = self.int(index)?;
        let mut position = self.narrow(number, Bounds::WORD)?;
        if self.bounds(position).high < 0 {
            position = self.wrapping(BinaryOp::Add, position, row.len, Bounds::WORD);
        } else if self.bounds(position).low < 0 && has_been_negative {
            let sign = self.compute_with(BinaryOp::RShift, position, 63);
            let wrap = self.compute(BinaryOp::And, sign, row.len);
            position = self.wrapping(BinaryOp::Add, position, wrap, Bounds::WORD);
        }
        let exists = self.is_below(position, row.len);
        let complaint = self.complaint_of(builtin);
        self.guard_or_raise(exists, &exc::INDEX_ERROR, complaint).map(|()| position)
    }

    pub(super) fn is_below(&mut self, index: Id, len: Id) -> Id {
        match self.bounds(index) {
            bounds if bounds.low >= 0 => self.compare_ints(Comparison::Lt, index, len),
            bounds if bounds.high < 0 => self.truth_constant(false),
            _ => self.condition(Kind::Below, &[index, len]),
        }
    }

    /// The built-in sequence type whose method `name` the class has.
    fn sequence_type(&self, class: &Type, name: &Str) -> Option<&'static Type> {
        let all = [&LIST, &TUPLE, &STR, &BYTES, &BYTEARRAY, &ARRAY].into_iter().map(|builtin| &**builtin);
        all.into_iter().find(|builtin| inherits(class, builtin, name))
    }

    pub(super) fn build_slice(&mut self) -> Flow {
        for part in self.top(3) {
            let seen = self.seen(part).kinds;
            if self.is_trusted() && seen.within(Kinds::IMMEDIATE) {
                self.expect(part, Kinds::IMMEDIATE)?;
            }
        }
        let slice = self.new_object(Recipe::Slice, &self.top(3));
        self.answer(slice)
    }

    /// The start, stop and step of a slice, if using it runs no Python code.
    fn slice_parts(&mut self, slice: Id) -> Step<[Id; 3]> {
        (self.known(slice).is_some() || self.object(slice).is_some()).need()?;
        let parts = [0, 1, 2].map(|index| self.part(slice, index, layout::SLICE_PARTS[index], Ty::VALUE));
        parts.iter().all(|&part| !self.kinds(part).may_be(Kinds::OBJECT)).need().map(|()| parts)
    }

    fn get_slice(&mut self, sequence: Id, class: &Type, slice: Id) -> Flow {
        let parts = self.slice_parts(slice)?;
        let leaves = [(&LIST, leaf::SLICE_LIST), (&TUPLE, leaf::SLICE_TUPLE), (&STR, leaf::SLICE_TEXT)];
        let Some((_, leaf)) = leaves.into_iter().find(|(builtin, _)| class.is(builtin)) else {
            let ty = if class.is_heap() { Ty::VALUE } else { Ty::instance(class) };
            return self.call_runtime(slow::for_op(self.op()).need()?, &[sequence, slice], true, ty);
        };
        let inputs = self.words(&[&[sequence], &parts[..]].concat())?;
        self.leaf(leaf, &inputs, Ty::instance(class)).and_then(|part| self.answer(part))
    }

    fn set_slice(&mut self, list: Id, slice: Id, source: Id) -> Flow {
        let parts = self.slice_parts(slice)?;
        let class = self.class(source)?;
        (class.is(&LIST) || class.is(&TUPLE)).need()?;
        let inputs = self.words(&[&[list], &parts[..], &[source]].concat())?;
        self.leaf(leaf::SET_SLICE, &inputs, Ty::RAW).and_then(|_| self.answer_none())
    }

    pub(super) fn get_item(&mut self) -> Flow {
        let [container, key] = self.sources()?;
        let class = self.class(container)?;
        let name = name!("__getitem__");
        if self.special(&class, name).is_some() {
            return self.call_special(&class, name, &[container, key], &[], Sequel::Answer);
        }
        let Some(builtin) = self.sequence_type(&class, name) else { return self.get_entry(container, &class, key) };
        if self.case(key)?.is(&SLICE) {
            return self.get_slice(container, &class, key);
        }
        let row = self.row(container, &class)?;
        let position = self.position_in(row, builtin, key)?;
        let item = self.item_at(row, position)?;
        self.answer(item)
    }

    pub(super) fn set_item(&mut self) -> Flow {
        let [value, container, key] = self.sources()?;
        let class = self.class(container)?;
        let name = name!("__setitem__");
        if self.special(&class, name).is_some() {
            return self.call_special(&class, name, &[container, key, value], &[], Sequel::Answer);
        }
        let is_mutable = |builtin: &&Type| builtin.lookup(name).is_some();
        let Some(builtin) = self.sequence_type(&class, name).filter(is_mutable) else {
            return self.set_entry(container, &class, key, value);
        };
        if self.case(key)?.is(&SLICE) && builtin.is(&LIST) {
            return self.set_slice(container, key, value);
        }
        self.kinds(key).within(Kinds::ANY_INT | Kinds::BOOL).need()?;
        let container = self.word(container)?;
        let row = self.row(container, &class)?;
        let position = self.position_in(row, builtin, key)?;
        let (place, base) = self.locate(row, position)?;
        let number = match place.format {
            Format::Value => {
                return self.overwrite(place, base, container, value, Kinds::VALUE).and_then(|()| self.answer_none());
            }
            Format::Float => self.real(value)?,
            format => self.int(value).and_then(|number| self.narrow(number, bounds_of(format)))?,
        };
        self.store_in(place, base, container, number, None)?;
        self.answer_none()
    }

    /// The length of a container whose class leaves that to a built-in type.
    pub(super) fn plain_len(&mut self, container: Id, class: &Type) -> Step<Id> {
        match self.sequence_type(class, name!("__len__")) {
            _ if self.rep(container) == Rep::Char => Ok(self.number(1)),
            Some(_) => self.row(container, class).map(|row| row.len),
            None => self.table_len(container, class),
        }
    }

    /// The items of a tuple or a list that is guarded to have so many.
    pub(super) fn all_items(&mut self, sequence: Id, count: usize) -> Step<Vec<Id>> {
        let class = self.class(sequence)?;
        (count <= MAX_PARTS && self.sequence_type(&class, name!("__iter__")).is_some()).need()?;
        let row = self.row(sequence, &class)?;
        self.narrow(row.len, Bounds::exactly(count as i128))?;
        (0..count)
            .map(|index| Ok(self.number(index as i128)).and_then(|position| self.item_at(row, position)))
            .collect()
    }

    pub(super) fn unpack(&mut self, count: usize) -> Flow {
        let [sequence] = self.sources()?;
        let mut items = self.all_items(sequence, count)?;
        items.reverse();
        self.answer_with(&items)
    }

    /// The items of a tuple or a list, on a path for each of the few lengths that it has had.
    pub(super) fn few_items(&mut self, sequence: Id) -> Step<Vec<Id>> {
        let class = self.class(sequence)?;
        (class.is_subtype(&LIST) || class.is_subtype(&TUPLE)).need()?;
        let len = self.row(sequence, &class)?.len;
        let seen = self.seen(sequence).lens;
        let count = match self.bounds(len).only() {
            Some(only) => only,
            None => {
                (seen.count_ones() <= MAX_LENS && seen.leading_zeros() > 0).need()?;
                let lens = Vec::from_iter((0..i128::from(u16::BITS)).filter(|len| seen >> len & 1 != 0));
                self.one_of(&lens, false, |this, count| Ok(this.lies_within(len, Bounds::exactly(count))))?
            }
        };
        self.all_items(sequence, count as usize)
    }

    pub(super) fn unpack_star(&mut self, before: usize, after: usize) -> Flow {
        let mut items = self.few_items(self.peek(1))?;
        let starred = before..items.len().checked_sub(after).filter(|&end| end >= before).need()?;
        let list = self.new_object(Recipe::List, &items[starred.clone()]);
        items.splice(starred, [list]);
        items.reverse();
        self.answer_with(&items)
    }

    pub(super) fn append(&mut self, list: Id, item: Id) -> Flow {
        self.bet_on_no_box(item)?;
        let list = self.word(list)?;
        let vector = layout::list();
        let any_len = Ty::int(Bounds::LENGTH);
        self.word(item)?;
        let len = self.load(vector.len, list, any_len);
        let capacity = self.load(vector.capacity, list, any_len);
        let has_room = self.condition(Kind::Compare(Comparison::Ne), &[len, capacity]);
        self.resize_unless(has_room, leaf::GROW_LIST, list)?;
        let start = self.load(vector.items, list, Ty::RAW);
        let end = self.element(start, len, layout::WORD as u8);
        // The place is new, so no item that has been read is changed. What removes an item forgets them all.
        let word = self.word(item)?;
        let known = self.state.memory.clone();
        self.perform(Kind::Store(ITEM), &[end, list, word]);
        self.state.memory = known;
        let longer = self.compute_with(BinaryOp::Add, len, 1);
        self.store(vector.len, list, longer, None)
    }

    /// Take the last item of a list, which is guarded to have one.
    pub(super) fn pop_last(&mut self, list: Id) -> Step<Id> {
        let list = self.word(list)?;
        let vector = layout::list();
        let len = self.load(vector.len, list, Ty::int(Bounds::LENGTH));
        let len = self.narrow(len, Bounds::new(1, i128::MAX))?;
        let capacity = self.load(vector.capacity, list, Ty::int(Bounds::LENGTH));
        let needed = self.compute_with(BinaryOp::Mul, len, SPARSEST as i128);
        let most = self.compute_with(BinaryOp::Add, needed, (SLACK / layout::WORD) as i128);
        let is_well_used = self.compare_ints(Comparison::Le, capacity, most);
        self.resize_unless(is_well_used, leaf::TRIM_LIST, list)?;
        let last = self.compute_with(BinaryOp::Sub, len, 1);
        let start = self.load(vector.items, list, Ty::RAW);
        let end = self.element(start, last, layout::WORD as u8);
        let item = self.emit(Kind::Load(ITEM), &[end, list], Rep::Word, Ty::VALUE);
        let none = self.none();
        self.perform(Kind::Store(ITEM), &[end, list, none, item]);
        self.store(vector.len, list, last, None).map(|()| item)
    }

    fn resize_unless(&mut self, fits: Id, resize: &'static Leaf, list: Id) -> Flow {
        let call = |this: &mut Self| {
            this.graph[this.block].is_cold = true;
            this.leaf(resize, &[list], Ty::RAW).map(|_| this.none())
        };
        self.choose(fits, |this| Ok(this.none()), call).map(drop)
    }

    /// An item for the list, the set or the dict that a comprehension is filling.
    pub(super) fn add_to_display(&mut self, op: Op) -> Flow {
        let container = self.peek(op.stack_effect(false).0 as usize);
        let sources = self.all_sources()?;
        match op {
            Op::ListAppend { .. } => self.append(container, sources[0])?,
            Op::SetAdd { .. } => self.add_to_set(container, sources[0])?,
            _ => self.insert(container, sources[0], sources[1])?,
        }
        self.answer_none()
    }
}
