//! Value words: their tags, their boxes and their reference counts.

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::types::I8;

use super::common::*;
use super::emit::{Emitter, at};
use crate::object::{FLOAT_BIAS, ONE_REFERENCE, StaticType};
use crate::types::{float, int};

impl Emitter<'_> {
    fn has_bits(&mut self, word: Reg, mask: i64, are_any: bool) -> Reg {
        let found = self.masked(word, mask);
        self.compare(if are_any { IntCC::NotEqual } else { IntCC::Equal }, found, 0)
    }

    pub(super) fn is_on_heap(&mut self, word: Reg) -> Reg {
        self.has_bits(word, 0b111, false)
    }

    /// Whether a word is one of a set of kinds that one test can tell.
    fn has_kind(&mut self, word: Reg, kinds: Kinds) -> Reg {
        match kinds {
            Kinds::INT => self.has_bits(word, 1, true),
            Kinds::FLOAT => {
                let untagged = self.plus(word, -0b10);
                self.has_bits(untagged, 0b11, false)
            }
            Kinds::BOOL => {
                let from_false = self.plus(word, -(Value::FALSE.bits() as i64));
                self.has_bits(from_false, !((Value::TRUE.bits() - Value::FALSE.bits()) as i64), false)
            }
            Kinds::IMMEDIATE => self.has_bits(word, 0b111, true),
            Kinds::ON_HEAP => self.is_on_heap(word),
            Kinds::NONE => self.equals(word, Value::NONE.bits() as i64),
            Kinds::MISSING => self.equals(word, Value::MISSING.bits() as i64),
            Kinds::VALUE => self.compare(IntCC::NotEqual, word, Value::MISSING.bits() as i64),
            Kinds::ANY_INT => self.is_number(word, Kinds::INT, &int::INT),
            Kinds::ANY_FLOAT => self.is_number(word, Kinds::FLOAT, &float::FLOAT),
            _ => unreachable!("no one test tells {kinds}"),
        }
    }

    /// The word if it is an object, and else `other`, so that something can be read through it with no branch.
    fn object_or(&mut self, word: Reg, other: &Value) -> Reg {
        let is_on_heap = self.is_on_heap(word);
        let other = self.word(other);
        self.ins().select(is_on_heap, word, other)
    }

    fn is_number(&mut self, word: Reg, immediate: Kinds, class: &StaticType) -> Reg {
        let object = self.object_or(word, class.as_value());
        let found = self.load(layout::CLASS, object);
        let is_boxed = self.equals(found, class.as_value().bits() as i64);
        let is_immediate = self.has_kind(word, immediate);
        self.ins().bor(is_immediate, is_boxed)
    }

    /// The number in an int on the heap, which must have one digit. If it may not be negative, a digit that is too
    /// large for a signed word comes out as negative, for the caller's check of its bounds.
    fn read_word(&mut self, int: Reg, may_be_negative: bool, exit: Block) -> Reg {
        let len = self.load(layout::LEN, int);
        let has_one = self.equals(len, 1);
        self.unless(has_one, exit);
        let sign = self.load(layout::INT_IS_NEGATIVE, int);
        let digit = self.load(layout::INT_DIGITS, int);
        if !may_be_negative {
            self.when(sign, exit);
            return digit;
        }
        let is_too_large = self.compare(IntCC::SignedLessThan, digit, 0);
        self.when(is_too_large, exit);
        let negated = self.ins().ineg(digit);
        self.ins().select(sign, negated, digit)
    }

    /// Go to `exit` unless a word is an int on the heap.
    fn expect_long(&mut self, word: Reg, exit: Block) {
        let is_on_heap = self.is_on_heap(word);
        self.unless(is_on_heap, exit);
        let class = self.load(layout::CLASS, word);
        let is_int = self.equals(class, int::INT.as_value().bits() as i64);
        self.unless(is_int, exit);
    }

    fn tag_int(&mut self, number: Reg) -> Reg {
        let doubled = self.ins().iadd(number, number);
        self.plus(doubled, 1)
    }

    /// The word of a float, if it is one that tags itself.
    fn tag_float(&mut self, number: Reg) -> Reg {
        let bits = self.reinterpret(I64, number);
        let biased = self.plus(bits, FLOAT_BIAS as i64);
        self.ins().rotl_imm_u(biased, 4)
    }

    fn tags_itself(&mut self, number: Reg) -> Reg {
        let word = self.tag_float(number);
        let has_tag = self.has_kind(word, Kinds::FLOAT);
        let is_number = self.ins().fcmp(FloatCC::Ordered, number, number);
        self.ins().band(has_tag, is_number)
    }

    fn untag_float(&mut self, word: Reg) -> Reg {
        let biased = self.ins().rotr_imm_u(word, 4);
        let bits = self.plus(biased, -(FLOAT_BIAS as i64));
        self.reinterpret(F64, bits)
    }

    /// The two words of an int on the heap, and whether they hold it.
    fn read_digits(&mut self, int: Reg, may_have_two: bool) -> [Reg; 3] {
        let len = self.load(layout::LEN, int);
        let low = self.load(layout::INT_DIGITS, int);
        let zero = self.int(0);
        let has_one = self.equals(len, 1);
        let [high, fits] = if !may_have_two {
            [zero, has_one]
        } else {
            self.or_else(has_one, [zero, has_one], false, |e| {
                let high = e.load(at(layout::INT_DIGITS.offset as usize + layout::WORD), int);
                let has_two = e.equals(len, 2);
                let has_room = e.compare(IntCC::SignedGreaterThanOrEqual, high, 0);
                [high, e.ins().band(has_two, has_room)]
            })
        };
        let sign = self.load(layout::INT_IS_NEGATIVE, int);
        let is_positive = self.equals(sign, 0);
        let [low, high] = self.or_else(is_positive, [low, high], false, |e| {
            let is_whole = e.equals(low, 0);
            let complement = e.ins().bnot(high);
            let carry = e.ins().uextend(I64, is_whole);
            [e.ins().ineg(low), e.ins().iadd(complement, carry)]
        });
        [low, high, fits]
    }
}

impl Lowering<'_> {
    pub(super) fn test(&mut self, tested: Id, kinds: Kinds) -> Reg {
        let value = self.value(tested);
        if self.graph[tested].rep == Rep::Float { self.e.tags_itself(value) } else { self.e.has_kind(value, kinds) }
    }

    pub(super) fn convert(&mut self, node: &Node) -> Reg {
        let source = node.inputs[0];
        let may_be_boxed = node.ty.kinds.may_be(Kinds::ON_HEAP);
        let value = self.value(source);
        let from = self.graph[source].rep;
        match (from, node.rep) {
            (Rep::Int | Rep::Wide, Rep::Word) => {
                let word = self.e.tag_int(value);
                let pair = self.pair(source);
                if !may_be_boxed {
                    return word;
                }
                let fits = if from == Rep::Int {
                    self.e.word_within(value, Bounds::POOL)
                } else {
                    self.e.pair_within(pair, Bounds::POOL)
                };
                self.e.or_else(fits, [word], from == Rep::Int, |e| [e.call(runtime::box_int as _, &pair, &[I64])[0]])[0]
            }
            (Rep::Float, Rep::Word) if may_be_boxed => {
                let fits = self.e.tags_itself(value);
                let word = self.e.tag_float(value);
                self.e.or_else(fits, [word], true, |e| [e.call(runtime::box_float as _, &[value], &[I64])[0]])[0]
            }
            (Rep::Float, Rep::Word) => self.e.tag_float(value),
            (Rep::Bool, Rep::Word) => {
                let yes = self.e.word(&Value::TRUE);
                let no = self.e.word(&Value::FALSE);
                self.e.ins().select(value, yes, no)
            }
            (Rep::Char, Rep::Word) => {
                let table = self.e.address(layout::characters().as_ptr());
                let offset = self.e.shift_left(value, layout::WORD.ilog2());
                let entry = self.e.ins().iadd(table, offset);
                self.e.load(at(0), entry)
            }
            (Rep::Word, Rep::Int) => self.e.shift_right(value, 1),
            (Rep::Word, Rep::Bool) => self.e.equals(value, Value::TRUE.bits() as i64),
            (Rep::Word, Rep::Float) if may_be_boxed => {
                let is_tagged = self.e.has_kind(value, Kinds::IMMEDIATE);
                let number = self.e.untag_float(value);
                self.e.or_else(is_tagged, [number], false, |e| [e.load(layout::BOXED_FLOAT, value)])[0]
            }
            (Rep::Word, Rep::Float) => self.e.untag_float(value),
            (Rep::Int, Rep::Float) => self.e.ins().fcvt_from_sint(F64, value),
            (Rep::Float, Rep::Int) => self.e.ins().fcvt_to_sint_sat(I64, value),
            (Rep::Bool, Rep::Int) => self.e.ins().uextend(I64, value),
            (Rep::Int | Rep::Wide | Rep::Char, Rep::Int | Rep::Char) => value,
            reps => unreachable!("there is no conversion {reps:?}"),
        }
    }

    pub(super) fn unbox(&mut self, id: Id, node: &Node) -> [Reg; 2] {
        let word = self.value(node.inputs[0]);
        let exit = self.exit(id);
        let bounds = node.ty.bounds;
        let is_int = self.graph[node.inputs[0]].ty.kinds.within(Kinds::ANY_INT);
        let expect_long = |e: &mut Emitter| (!is_int).then(|| e.expect_long(word, exit));
        let is_pooled = self.e.has_kind(word, Kinds::INT);
        let low = self.e.shift_right(word, 1);
        if node.rep == Rep::Int {
            let [number] = self.e.or_else(is_pooled, [low], false, |e| {
                expect_long(e);
                [e.read_word(word, bounds.low < 0, exit)]
            });
            if bounds != Bounds::WORD {
                let fits = self.e.word_within(number, bounds);
                self.e.unless(fits, exit);
            }
            return [number, self.e.shift_right(number, 63)];
        }
        let usual = [low, self.e.shift_right(word, 63), self.e.ins().iconst(I8, 1)];
        let [low, high, is_held] = self.e.or_else(is_pooled, usual, false, |e| {
            expect_long(e);
            e.read_digits(word, !bounds.within(Bounds::DIGIT))
        });
        self.e.unless(is_held, exit);
        let fits = self.e.pair_within([low, high], bounds);
        self.e.unless(fits, exit);
        [low, high]
    }

    fn if_on_heap(&mut self, value: Id, body: impl FnOnce(&mut Emitter, Reg)) {
        let word = self.value(value);
        let is_shown =
            self.shown_on_heap[value.0 as usize].is_some_and(|block| self.graph.dominates(block, self.block));
        if self.graph[value].ty.kinds.may_be(Kinds::IMMEDIATE) && !is_shown {
            let is_on_heap = self.e.is_on_heap(word);
            self.e.only_if(is_on_heap, false, |e| body(e, word));
        } else {
            body(&mut self.e, word);
        }
    }

    pub(super) fn retain(&mut self, value: Id) {
        self.if_on_heap(value, |e, object| _ = e.add_to(object, 0, ONE_REFERENCE as i64));
    }

    pub(super) fn release(&mut self, value: Id) {
        self.release_then(value, |_| ());
    }

    fn release_then(&mut self, value: Id, after_freeing: impl FnOnce(&mut Emitter)) {
        self.if_on_heap(value, |e, object| {
            let left = e.add_to(object, 0, -(ONE_REFERENCE as i64));
            let was_last = e.compare(IntCC::SignedLessThan, left, 0);
            e.only_if(was_last, true, |e| {
                let class = e.load(layout::CLASS_NOW, object);
                let destroy = e.load(layout::DESTROY, class);
                e.call_at(destroy, &[object], &[]);
                after_freeing(e);
            });
        });
    }

    /// A path that finds the poll due releases the rest on its way to the exit.
    pub(super) fn release_and_poll(&mut self, values: &[Id], poll: impl Fn(&mut Emitter, Block), exit: Block) {
        let ways_out = Vec::from_iter(values[1..].iter().map(|_| self.e.create_block()).chain([exit]));
        values.iter().zip(&ways_out).for_each(|(&value, &way_out)| self.release_then(value, |e| poll(e, way_out)));
        let rest = self.e.create_block();
        self.e.ins().jump(rest, &[]);
        for (&value, way) in values[1..].iter().zip(ways_out.windows(2)) {
            self.e.start(way[0], true);
            self.release(value);
            self.e.ins().jump(way[1], &[]);
        }
        self.e.start(rest, self.graph[self.block].is_cold);
    }
}
