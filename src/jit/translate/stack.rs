//! Values as the translator holds them, and their reference counts.
//!
//! A value on the stack stays in registers, unboxed and uncounted, for as long as it can. One that
//! is only borrowed gets a reference of its own just before its lender could let go of it, so a
//! count that would be raised and lowered again is never touched.

use std::mem::ManuallyDrop;

use super::common::*;
use super::emit::{Emitter, helper};
use crate::object::ONE_REFERENCE;
use crate::types::complex::COMPLEX;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Word(Reg),
    Constant(u64),
    /// In its slot of the frame's stack, and nowhere else.
    Spilled,
    /// Zero or one.
    Bool(Reg),
    Float(Reg),
    Complex(Reg, Reg),
    /// A tuple of the words of two ints, which the next op unpacks.
    IntPair(Reg, Reg),
    /// An int that is not negative: its low digit, and its high one unless that is known to be zero.
    Wide(Reg, Option<Reg>),
    /// The instance whose `__init__` is being inlined at this depth.
    Unborn(usize),
}

impl Form {
    pub fn word(self) -> Option<Reg> {
        if let Form::Word(word) = self { Some(word) } else { None }
    }
}

/// Who answers for a word's reference.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    Owned,
    /// It is the value of this local, until that is assigned to.
    Local(usize),
    /// Something that outlives the frame holds it.
    Lasting,
    /// It was read from a container, an attribute or a global, which anything may change.
    Fragile,
}

#[derive(Clone, Copy)]
pub struct Item {
    pub form: Form,
    pub kinds: Kinds,
    pub bounds: Bounds,
    pub hold: Hold,
    /// Its slot on the frame's stack holds it too.
    pub is_stored: bool,
}

impl Item {
    pub const SPILLED: Item = Item { is_stored: true, ..Item::new(Form::Spilled, Kinds::ANYTHING, Hold::Owned) };

    pub const fn new(form: Form, kinds: Kinds, hold: Hold) -> Item {
        Item { form, kinds, bounds: Bounds::ANY, hold, is_stored: false }
    }

    pub fn owned(form: Form, kinds: Kinds) -> Item {
        Item::new(form, kinds, Hold::Owned)
    }

    pub fn fragile(word: Reg) -> Item {
        Item::new(Form::Word(word), Kinds::VALUE, Hold::Fragile)
    }

    /// A word that has been read, and may be `MISSING`.
    pub fn unknown(word: Reg) -> Item {
        Item::new(Form::Word(word), Kinds::ANYTHING, Hold::Fragile)
    }

    pub fn int(word: Reg, bounds: Bounds) -> Item {
        Item { bounds, ..Item::owned(Form::Word(word), Kinds::INT) }
    }

    pub fn bool(truth: Reg) -> Item {
        Item::owned(Form::Bool(truth), Kinds::BOOL)
    }

    /// It may turn out to need a box.
    pub fn float(number: Reg) -> Item {
        Item::owned(Form::Float(number), Kinds::FLOAT | Kinds::OTHER)
    }

    /// A value that the routine's code, or the runtime, keeps alive.
    pub fn constant(value: &Value) -> Item {
        let bounds = value.as_pooled().map_or(Bounds::ANY, Bounds::exactly);
        Item { bounds, ..Item::new(Form::Constant(value.bits()), Kinds::of(value), Hold::Lasting) }
    }

    pub fn constant_int(self) -> Option<i64> {
        (self.kinds == Kinds::INT && self.bounds.low == self.bounds.high).then_some(self.bounds.low)
    }

    pub fn constant_value(self) -> Option<Value> {
        let Form::Constant(bits) = self.form else { return None };
        // SAFETY: whatever keeps it alive for the compiled code does so now, and the copy is not dropped.
        (self.hold == Hold::Lasting).then(|| Value::clone(&ManuallyDrop::new(unsafe { Value::from_bits(bits) })))
    }

    /// The same item, with no reference of its own.
    pub fn lent(self) -> Item {
        Item { hold: if self.hold == Hold::Owned { Hold::Fragile } else { self.hold }, is_stored: false, ..self }
    }

    /// The same item, known to be an object that is never freed.
    pub fn immortal(self) -> Item {
        Item { hold: if self.hold == Hold::Fragile { Hold::Lasting } else { self.hold }, ..self }
    }

    /// The same item, known not to be `MISSING`.
    pub fn present(self) -> Item {
        Item { kinds: self.kinds.without(Kinds::MISSING), ..self }
    }

    pub fn is_held_like(&self, other: &Item) -> bool {
        (self.form, self.hold, self.is_stored) == (other.form, other.hold, other.is_stored)
    }

    pub fn is_boxed(self) -> bool {
        matches!(self.form, Form::Word(_) | Form::Constant(_) | Form::Spilled)
    }

    fn is_borrowed(self) -> bool {
        self.hold != Hold::Owned && self.kinds.may_be_counted() && self.is_boxed()
    }
}

/// Objects whose blocks can simply be given back.
const OWNS_NOTHING: Kinds = Kinds::WIDE.with(Kinds::COMPLEX).with(Kinds::RANGE_ITERATOR).with(Kinds::PLAIN_SLICE);

impl Emitter<'_> {
    pub fn retain(&mut self, word: Reg, kinds: Kinds) {
        self.if_counted(word, kinds, |e| e.add_to(word, 0, ONE_REFERENCE as i64));
    }

    /// Give up a reference to an object, and say whether it was the last.
    pub fn let_go(&mut self, object: Reg) -> Reg {
        let count = self.load(object, 0);
        let lowered = self.plus(count, -(ONE_REFERENCE as i64));
        self.store(lowered, object, 0);
        self.compare(IntCC::SignedLessThan, lowered, 0)
    }

    fn if_counted(&mut self, word: Reg, kinds: Kinds, body: impl FnOnce(&mut Self)) {
        if kinds.may_be(Kinds::IMMEDIATE) {
            let is_object = self.is_object(word);
            self.only_if(is_object, false, body);
        } else {
            body(self);
        }
    }
}

impl Translator<'_> {
    pub(super) fn local_offset(index: usize) -> usize {
        layout::LOCALS + index * layout::WORD
    }

    pub(super) fn stack_offset(&self, depth: usize) -> usize {
        Self::local_offset(self.local_count + depth)
    }

    pub(super) fn stack_address(&mut self, depth: usize) -> Reg {
        let offset = self.stack_offset(depth);
        self.e.plus(self.frame, offset as i64)
    }

    pub(super) fn push(&mut self, item: Item) -> Option<Flow> {
        self.state.stack.push(Item { is_stored: false, ..item });
        Some(Flow::Continues)
    }

    /// The value that lies `depth` down; the top is 1.
    pub(super) fn peek(&mut self, depth: usize) -> Item {
        let index = self.state.stack.len() - depth;
        if let Form::Spilled = self.state.stack[index].form {
            let offset = self.stack_offset(index);
            self.state.stack[index].form = Form::Word(self.e.load(self.frame, offset));
        }
        self.state.stack[index]
    }

    pub(super) fn pop(&mut self) -> Item {
        let item = self.peek(1);
        self.state.stack.pop();
        Item { is_stored: false, ..item }
    }

    /// The top `count` values, deepest first.
    pub(super) fn pop_many(&mut self, count: usize) -> Vec<Item> {
        let mut items: Vec<Item> = (0..count).map(|_| self.pop()).collect();
        items.reverse();
        items
    }

    /// The item as a value word. That may allocate, so an unboxed one must wait until the op commits.
    pub(super) fn word(&mut self, item: &mut Item) -> Reg {
        let word = match item.form {
            Form::Word(word) => return word,
            Form::Constant(bits) => return self.e.bits(bits),
            Form::Spilled => unreachable!("an item is read when it is taken from the stack"),
            Form::Unborn(_) => self.e.int(0),
            Form::Bool(truth) => {
                let (yes, no) = (self.e.bits(Value::TRUE.bits()), self.e.bits(Value::FALSE.bits()));
                self.e.ins().select(truth, yes, no)
            }
            Form::Float(number) if self.e.is_cold() => self.e.call(helper!(runtime::box_float), &[number], &[I64])[0],
            Form::Float(number) => {
                let word = self.e.tag_float(number);
                let (is_tagged, is_number) =
                    (self.e.is_tagged_float(word), self.e.ins().fcmp(FloatCC::Ordered, number, number));
                let fits = self.e.ins().band(is_tagged, is_number);
                self.e.or_else(fits, word, true, |e| e.call(helper!(runtime::box_float), &[number], &[I64])[0])
            }
            Form::Complex(re, im) => self.e.build(&COMPLEX, &[(layout::REAL, re), (layout::IMAGINARY, im)]),
            Form::IntPair(first, second) => self.tuple_of(&[first, second]),
            Form::Wide(low, high) => {
                let (word, fits, high) =
                    (self.e.tag(low), self.fits_pool(low, high), high.unwrap_or_else(|| self.e.int(0)));
                self.e.or_else(fits, word, false, |e| e.call(helper!(runtime::box_wide), &[low, high], &[I64])[0])
            }
        };
        if item.kinds != Kinds::BOOL {
            self.note_effect();
            // An inlined function's variable could be boxed twice, and so become two objects; nor can its `self` be.
            if item.hold != Hold::Owned {
                self.needs_frame();
            }
        }
        (item.form, item.hold) = (Form::Word(word), Hold::Owned);
        word
    }

    /// The word, with a reference of the item's own.
    pub(super) fn owned_word(&mut self, item: &mut Item) -> Reg {
        let word = self.word(item);
        if item.is_borrowed() {
            self.note_effect();
            self.e.retain(word, item.kinds);
        }
        item.hold = Hold::Owned;
        word
    }

    /// Make the guards for putting an item in a new object.
    pub(super) fn prepare_to_keep(&mut self, item: &mut Item) {
        self.expect(item, Kinds::VALUE);
        if item.hold != Hold::Owned {
            self.narrow(item);
        }
    }

    /// The word, held firmly enough for Python code to run meanwhile.
    pub(super) fn steady_word(&mut self, item: &mut Item) -> Reg {
        if item.hold == Hold::Fragile { self.owned_word(item) } else { self.word(item) }
    }

    /// Give the stack's values that are held as `hold` references of their own.
    pub(super) fn settle_held(&mut self, hold: Hold) {
        for index in 0..self.state.stack.len() {
            let mut item = self.state.stack[index];
            if item.hold == hold {
                self.owned_word(&mut item);
                self.state.stack[index] = item;
            }
        }
    }

    /// Something may be about to be freed.
    pub(super) fn settle(&mut self) {
        self.settle_held(Hold::Fragile);
    }

    /// Be done with an item.
    pub(super) fn release(&mut self, mut item: Item) {
        if item.hold != Hold::Owned || !item.kinds.may_be_counted() || !item.is_boxed() {
            return;
        }
        self.needs_frame();
        self.settle();
        let word = self.word(&mut item);
        self.e.if_counted(word, item.kinds, |e| {
            let was_last = e.let_go(word);
            match item.kinds.within(Kinds::IMMEDIATE | OWNS_NOTHING) {
                true => e.only_if(was_last, false, |e| e.recycle(word)),
                false => e.only_if(was_last, true, |e| _ = e.call(helper!(runtime::free), &[word], &[])),
            }
        });
        self.state.needs_poll |= !item.kinds.within(Kinds::IMMEDIATE | OWNS_NOTHING | Kinds::STR);
    }

    /// Be done with an object that is known to own nothing by now.
    pub(super) fn release_empty(&mut self, mut item: Item) {
        if item.hold == Hold::Owned {
            let object = self.word(&mut item);
            let was_last = self.e.let_go(object);
            self.e.only_if(was_last, false, |e| e.recycle(object));
        }
    }

    /// Be done with an object that something else is known to keep alive.
    pub(super) fn release_shared(&mut self, mut item: Item) {
        if item.hold == Hold::Owned {
            self.note_effect();
            let word = self.word(&mut item);
            self.e.add_to(word, 0, -(ONE_REFERENCE as i64));
        }
    }

    /// Write the stack to the frame, as the interpreter would have it.
    pub(super) fn flush(&mut self) {
        (0..self.state.stack.len()).for_each(|index| _ = self.store_slot(index, false));
    }

    /// The same for a side exit, which is told the values that it must still count a reference for.
    pub(super) fn flush_borrowing(&mut self) -> u64 {
        let depths = (0..self.state.stack.len()).zip((0..self.state.stack.len() as u32).rev());
        depths.fold(0, |borrowed, (index, from_top)| {
            let borrows = self.store_slot(index, from_top < u64::BITS);
            if borrows { borrowed | 1 << from_top } else { borrowed }
        })
    }

    /// Write one value of the stack to the frame, and say whether it went without a reference of its own.
    pub(super) fn store_slot(&mut self, index: usize, may_borrow: bool) -> bool {
        let mut item = self.state.stack[index];
        let borrows = may_borrow && item.is_borrowed();
        if !item.is_stored {
            let word = if borrows { self.word(&mut item) } else { self.owned_word(&mut item) };
            let offset = self.stack_offset(index);
            self.e.store(word, self.frame, offset);
            self.state.stack[index] = Item { is_stored: true, ..item };
        }
        borrows
    }
}
