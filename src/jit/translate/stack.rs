//! Values as the translator holds them, and their reference counts.
//!
//! A value on the stack stays in registers, unboxed and uncounted, for as long as it can. One that
//! is only borrowed gets a reference of its own just before its lender could let go of it, so a
//! count that would be raised and lowered again is never touched.

use super::common::*;
use super::emit::{Emitter, helper};
use crate::object::{FLOAT_BIAS, ONE_REFERENCE};

#[derive(Clone, Copy)]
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
    pub hold: Hold,
    /// Its slot on the frame's stack holds it too.
    is_stored: bool,
}

impl Item {
    pub const SPILLED: Item = Item { form: Form::Spilled, kinds: Kinds::ANYTHING, hold: Hold::Owned, is_stored: true };

    pub fn new(form: Form, kinds: Kinds, hold: Hold) -> Item {
        Item { form, kinds, hold, is_stored: false }
    }

    pub fn owned(form: Form, kinds: Kinds) -> Item {
        Item::new(form, kinds, Hold::Owned)
    }

    pub fn fragile(word: Reg) -> Item {
        Item::new(Form::Word(word), Kinds::VALUE, Hold::Fragile)
    }

    pub fn int(word: Reg) -> Item {
        Item::owned(Form::Word(word), Kinds::INT)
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
        Item::new(Form::Constant(value.bits()), Kinds::of(value), Hold::Lasting)
    }

    pub fn constant_int(self) -> Option<i64> {
        let Form::Constant(bits) = self.form else { return None };
        (self.kinds == Kinds::INT).then_some(bits as i64 >> 1)
    }

    /// Whether it could be `NotImplemented`: it was read from somewhere, and not made or checked.
    pub fn may_decline(&self) -> bool {
        self.hold != Hold::Owned && self.kinds.may_be(Kinds::OTHER) && self.kinds.may_be(Kinds::IMMEDIATE)
            || matches!(self.form, Form::Constant(bits) if bits == Value::NOT_IMPLEMENTED.bits())
    }

    fn is_boxed(self) -> bool {
        matches!(self.form, Form::Word(_) | Form::Constant(_) | Form::Spilled)
    }

    fn is_borrowed(self) -> bool {
        self.hold != Hold::Owned && self.kinds.may_be_counted()
    }
}

#[derive(Clone, Copy)]
pub struct Local {
    pub kinds: Kinds,
    pub word: Option<Reg>,
    pub float: Option<Reg>,
}

#[derive(Clone)]
pub struct State {
    pub locals: Vec<Local>,
    pub stack: Vec<Item>,
    /// Objects whose type's version and guard word have been checked since Python code last ran.
    pub checked: Vec<(Reg, u32, u64)>,
}

impl State {
    pub fn unknown(locals: usize, depth: usize) -> State {
        State {
            locals: vec![Local { kinds: Kinds::ANYTHING, word: None, float: None }; locals],
            stack: vec![Item::SPILLED; depth],
            checked: Vec::new(),
        }
    }

    /// After a call it is cheaper to read a value from the frame again than to have kept it.
    pub fn forget_values(&mut self) {
        self.checked.clear();
        self.locals.iter_mut().for_each(|local| (local.word, local.float) = (None, None));
        self.stack.iter_mut().filter(|item| item.is_stored).for_each(|item| item.form = Form::Spilled);
    }
}

impl Emitter<'_> {
    /// The word that a float would be, and whether that is what it is.
    pub fn tag_float(&mut self, number: Reg) -> (Reg, Reg) {
        let bits = self.reinterpret(I64, number);
        let biased = self.plus(bits, FLOAT_BIAS as i64);
        let word = self.ins().rotl_imm_u(biased, 4);
        let (tag, is_number) = (self.masked(word, 0b11), self.ins().fcmp(FloatCC::Ordered, number, number));
        let is_tagged = self.equals(tag, 0b10);
        (word, self.ins().band(is_tagged, is_number))
    }

    fn if_counted(&mut self, word: Reg, kinds: Kinds, body: impl FnOnce(&mut Self)) {
        if kinds.may_be(Kinds::IMMEDIATE | Kinds::OTHER) {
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
        Self::local_offset(self.state.locals.len() + depth)
    }

    pub(super) fn stack_address(&mut self, depth: usize) -> Reg {
        let offset = self.stack_offset(depth);
        self.e.plus(self.frame, offset as i64)
    }

    pub(super) fn local(&mut self, index: usize) -> Item {
        let word = self.state.locals[index].word.unwrap_or_else(|| self.e.load(self.frame, Self::local_offset(index)));
        self.state.locals[index].word = Some(word);
        Item::new(Form::Word(word), self.state.locals[index].kinds, Hold::Local(index))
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
            Form::Bool(truth) => {
                let (yes, no) = (self.e.bits(Value::TRUE.bits()), self.e.bits(Value::FALSE.bits()));
                self.e.ins().select(truth, yes, no)
            }
            Form::Float(number) => {
                let (word, fits) = self.e.tag_float(number);
                self.e.or_else(fits, word, true, |e| e.call(helper!(runtime::box_float), &[number], &[I64])[0])
            }
            Form::Complex(re, im) => self.e.call(helper!(runtime::box_complex), &[re, im], &[I64])[0],
            Form::IntPair(first, second) => self.e.call(helper!(runtime::box_pair), &[first, second], &[I64])[0],
            Form::Wide(low, high) => {
                let (word, fits, high) =
                    (self.e.tag(low), self.fits_pool(low, high), high.unwrap_or_else(|| self.e.int(0)));
                self.e.or_else(fits, word, false, |e| e.call(helper!(runtime::box_wide), &[low, high], &[I64])[0])
            }
        };
        if item.kinds != Kinds::BOOL {
            self.note_effect();
        }
        *item = Item::owned(Form::Word(word), item.kinds);
        word
    }

    /// The word, with a reference of the item's own.
    pub(super) fn owned_word(&mut self, item: &mut Item) -> Reg {
        let word = self.word(item);
        if item.is_borrowed() {
            self.note_effect();
            self.e.if_counted(word, item.kinds, |e| e.add_to(word, 0, ONE_REFERENCE as i64));
        }
        item.hold = Hold::Owned;
        word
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
        self.note_effect();
        self.settle();
        let word = self.word(&mut item);
        self.e.if_counted(word, item.kinds, |e| {
            let count = e.load(word, 0);
            let lowered = e.plus(count, -(ONE_REFERENCE as i64));
            e.store(lowered, word, 0);
            let was_last = e.compare(IntCC::SignedLessThan, lowered, 0);
            e.only_if(was_last, true, |e| _ = e.call(helper!(runtime::free), &[word], &[]));
        });
        self.needs_poll |= item.kinds.may_be(
            Kinds::ANYTHING
                .without(Kinds::IMMEDIATE | Kinds::WIDE | Kinds::STR | Kinds::COMPLEX | Kinds::RANGE_ITERATOR),
        );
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
        self.write_stack(0);
    }

    /// The same for a side exit, which is told the values that it must still count a reference for.
    pub(super) fn flush_borrowing(&mut self) -> u64 {
        self.write_stack(u64::BITS as usize)
    }

    fn write_stack(&mut self, may_borrow: usize) -> u64 {
        let (len, mut borrowed) = (self.state.stack.len(), 0);
        for index in (0..len).filter(|&index| !self.state.stack[index].is_stored).collect::<Vec<_>>() {
            let (mut item, from_top) = (self.state.stack[index], len - 1 - index);
            let borrows = from_top < may_borrow && item.is_borrowed();
            let word = if borrows { self.word(&mut item) } else { self.owned_word(&mut item) };
            borrowed |= if borrows { 1 << from_top } else { 0 };
            let offset = self.stack_offset(index);
            self.e.store(word, self.frame, offset);
            self.state.stack[index] = Item { is_stored: true, ..item };
        }
        borrowed
    }

    /// Guard that an item is one of `wanted`, which is a set that one test can tell.
    pub(super) fn expect(&mut self, item: &mut Item, wanted: Kinds) {
        if item.kinds.within(wanted) {
            return;
        }
        match item.form {
            Form::Float(number) if wanted == Kinds::FLOAT => {
                let (word, fits) = self.e.tag_float(number);
                self.guard(fits);
                item.form = Form::Word(word);
            }
            Form::Wide(low, high) if wanted == Kinds::INT => {
                let fits = self.fits_pool(low, high);
                self.guard(fits);
                item.form = Form::Word(self.e.tag(low));
            }
            Form::Word(word) if item.kinds.may_be(wanted) => self.guard_kind(word, item.kinds, wanted),
            _ => {
                // It is known to be something else. What follows is never reached, but must be well formed.
                let never = self.e.int(0);
                self.guard(never);
                *item = Item::new(Form::Word(never), wanted, Hold::Lasting);
            }
        }
        item.kinds = item.kinds & wanted;
        if let Hold::Local(index) = item.hold {
            self.state.locals[index].kinds = item.kinds;
        }
    }

    fn guard_kind(&mut self, word: Reg, known: Kinds, wanted: Kinds) {
        if let Some(ty) = wanted.exact_type() {
            let found = self.guard_object(word, known);
            let is_wanted = self.e.equals(found, ty.as_value().bits());
            return self.guard(is_wanted);
        }
        let holds = match wanted {
            Kinds::INT => self.e.masked(word, 1),
            Kinds::FLOAT => {
                let tag = self.e.masked(word, 0b11);
                self.e.equals(tag, 0b10)
            }
            Kinds::BOOL => {
                let from_false = self.e.plus(word, -(Value::FALSE.bits() as i64));
                let other_bits = self.e.masked(from_false, !((Value::TRUE.bits() - Value::FALSE.bits()) as i64));
                self.e.equals(other_bits, 0)
            }
            Kinds::IMMEDIATE => self.e.masked(word, 0b111),
            Kinds::VALUE => self.e.compare(IntCC::NotEqual, word, Value::MISSING.bits() as i64),
            _ => unreachable!("no one test tells these kinds"),
        };
        self.guard(holds);
    }

    /// Guard that a word is an object on the heap, and give its type.
    pub(super) fn guard_object(&mut self, word: Reg, known: Kinds) -> Reg {
        if known.may_be(Kinds::IMMEDIATE | Kinds::OTHER) {
            let tag = self.e.masked(word, 0b111);
            self.guard_against(tag);
        }
        self.e.load(word, layout::TYPE)
    }

    /// The word of an item that is guarded to be `wanted`, which must not be a float or a complex.
    pub(super) fn word_of(&mut self, item: &mut Item, wanted: Kinds) -> Reg {
        self.expect(item, wanted);
        self.word(item)
    }

    /// The word of an item that is to be looked at before the op commits, and so cannot be boxed.
    pub(super) fn boxed_word(&mut self, item: &mut Item) -> Reg {
        if !item.is_boxed() && item.kinds != Kinds::BOOL {
            self.expect(item, Kinds::BOOL);
        }
        self.word(item)
    }

    /// The number in an item that is guarded to be a float.
    pub(super) fn float(&mut self, item: &mut Item) -> Reg {
        let local = if let Hold::Local(index) = item.hold { Some(index) } else { None };
        if let Some(known) = local.and_then(|index| self.state.locals[index].float) {
            item.kinds = Kinds::FLOAT;
            return known;
        }
        if let Form::Float(number) = item.form {
            return number;
        }
        let word = self.word_of(item, Kinds::FLOAT);
        let biased = self.e.ins().rotr_imm_u(word, 4);
        let bits = self.e.plus(biased, -(FLOAT_BIAS as i64));
        let number = self.e.reinterpret(F64, bits);
        local.inspect(|&index| self.state.locals[index].float = Some(number));
        number
    }
}
