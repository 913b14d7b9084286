//! Checking what an item is, and taking out what it holds.

use super::common::*;

impl Translator<'_> {
    /// Guard that an item is one of `wanted`, which is a set that one test can tell.
    pub(super) fn expect(&mut self, item: &mut Item, wanted: Kinds) {
        if item.kinds.within(wanted) {
            return;
        }
        match item.form {
            Form::Float(number) if wanted == Kinds::FLOAT => {
                let word = self.e.tag_float(number);
                let (is_tagged, is_nan) =
                    (self.e.is_tagged_float(word), self.e.ins().fcmp(FloatCC::Unordered, number, number));
                self.guard(is_tagged);
                self.guard_against(is_nan);
                item.form = Form::Word(word);
            }
            Form::Wide(low, high) if wanted == Kinds::INT => {
                let fits = self.fits_pool(low, high);
                self.guard(fits);
                (item.form, item.bounds) = (Form::Word(self.e.tag(low)), Bounds::NOT_NEGATIVE);
            }
            Form::Word(word) if item.kinds.may_be(wanted) => self.guard_kind(item, word, wanted),
            _ => {
                // It is known to be something else. What follows is never reached, but must be well formed.
                let never = self.e.int(0);
                self.guard(never);
                *item = Item::new(Form::Word(never), wanted, Hold::Lasting);
                return;
            }
        }
        self.learn(item, wanted, Bounds::ANY);
    }

    fn guard_kind(&mut self, item: &mut Item, word: Reg, wanted: Kinds) {
        if let Some(ty) = wanted.exact_type() {
            self.expect(item, Kinds::OBJECT);
            let found = self.e.load(word, layout::TYPE);
            let is_wanted = self.e.equals(found, ty.as_value().bits());
            return self.guard(is_wanted);
        }
        let holds = self.has_kind(word, wanted);
        self.guard(holds);
    }

    /// Whether a word is one of a set of kinds that it tells by itself.
    pub(super) fn has_kind(&mut self, word: Reg, wanted: Kinds) -> Reg {
        let has_any_of = |this: &mut Self, bits| {
            let found = this.e.masked(word, bits);
            this.e.compare(IntCC::NotEqual, found, 0)
        };
        match wanted {
            Kinds::INT => has_any_of(self, 1),
            Kinds::FLOAT => self.e.is_tagged_float(word),
            Kinds::BOOL => {
                let from_false = self.e.plus(word, -(Value::FALSE.bits() as i64));
                let other_bits = self.e.masked(from_false, !((Value::TRUE.bits() - Value::FALSE.bits()) as i64));
                self.e.equals(other_bits, 0)
            }
            Kinds::IMMEDIATE => has_any_of(self, 0b111),
            Kinds::OBJECT => self.e.is_object(word),
            Kinds::NONE => self.e.equals(word, Value::NONE.bits()),
            Kinds::MISSING => self.e.equals(word, Value::MISSING.bits()),
            Kinds::VALUE => self.e.compare(IntCC::NotEqual, word, Value::MISSING.bits() as i64),
            _ => unreachable!("no one test tells these kinds"),
        }
    }

    /// The word of an item that is guarded to be `wanted`, which must not be a float or a complex.
    pub(super) fn word_of(&mut self, item: &mut Item, wanted: Kinds) -> Reg {
        self.expect(item, wanted);
        self.word(item)
    }

    /// The word of an item that is to be looked at before the op commits, and so cannot be boxed.
    pub(super) fn boxed_word(&mut self, item: &mut Item) -> Reg {
        if !item.is_boxed() && item.kinds != Kinds::BOOL && !matches!(item.form, Form::Unborn(_)) {
            self.expect(item, Kinds::BOOL);
        }
        self.word(item)
    }

    /// Guard that an item is an object on the heap, and give that and its type.
    pub(super) fn object_and_type(&mut self, item: &mut Item) -> (Reg, Reg) {
        self.boxed_word(item);
        let object = self.word_of(item, Kinds::OBJECT);
        let known = item.kinds.exact_type().map(|ty| self.e.bits(ty.as_value().bits()));
        (object, known.unwrap_or_else(|| self.field(object, layout::TYPE)))
    }

    /// An item that is guarded to be an object of the built-in type with the address `ty`.
    pub(super) fn object_of(&mut self, item: &mut Item, ty: u64) -> Reg {
        let (object, found) = self.object_and_type(item);
        self.guard_is(found, ty);
        object
    }

    pub(super) fn guard_version(&mut self, class: Reg, version: u32) {
        let found = self.half_field(class, layout::VERSION);
        self.guard_is(found, version.into());
    }

    /// The truth of an item that is guarded to be a bool.
    pub(super) fn bool(&mut self, item: &mut Item) -> Reg {
        if let Form::Bool(truth) = item.form {
            return truth;
        }
        let word = self.word_of(item, Kinds::BOOL);
        self.e.compare(IntCC::NotEqual, word, Value::FALSE.bits() as i64)
    }

    /// An item that is guarded to be the int or the bool that it has been `seen` to be, as an int.
    pub(super) fn as_int(&mut self, mut item: Item, seen: Kinds) -> Item {
        if seen == Kinds::INT {
            let word = self.word_of(&mut item, seen);
            return Item::int(word, item.bounds);
        }
        let truth = self.bool(&mut item);
        let number = self.e.ins().uextend(I64, truth);
        Item::int(self.e.tag(number), Bounds::up_to(1))
    }

    /// The number in an item that is guarded to be a float.
    pub(super) fn float(&mut self, item: &mut Item) -> Reg {
        if let Form::Float(number) = item.form {
            return number;
        }
        let word = self.word_of(item, Kinds::FLOAT);
        self.e.untag_float(word)
    }

    /// The word of an item that is guarded to be an int of the pool, and at least `low`.
    pub(super) fn int_from(&mut self, item: &mut Item, low: i64) -> Reg {
        let word = self.word_of(item, Kinds::INT);
        if item.bounds.low < low {
            let is_enough = self.e.compare(IntCC::SignedGreaterThan, word, 2 * low);
            self.guard(is_enough);
            self.learn(item, Kinds::INT, Bounds { low, ..Bounds::ANY });
        }
        word
    }
}
