//! `_random`: the generator behind `random`, with the methods that sit in hot loops.
//!
//! Each method draws the same bits in the same order as CPython's, so a seed gives the same results.

mod twister;

use std::cell::{Cell, RefCell};

use self::twister::{Twister, WORDS};
use crate::prelude::*;
use crate::types::int::IntView;
use crate::types::list::ListData;
use crate::types::module::NativeModule;
use crate::types::supers::SUPER;
use crate::vm::Frame;
use crate::vm::library::FOLDER;

pub static MODULE: NativeModule = NativeModule {
    name: "_random",
    doc: "The generator behind the random module.",
    functions: &[],
    types: &[&RANDOM],
    attributes: None,
};

/// How much of the system's randomness an unseeded generator starts from.
const ENTROPY_WORDS: usize = 16;

pub struct Generator {
    twister: RefCell<Box<Twister>>,
    /// The version of the class when it was last seen to leave the drawing of ints to us.
    checked_version: Cell<u32>,
    /// Whether the instance itself has been given one of the methods that ints are drawn with.
    is_patched: Cell<bool>,
}

pub type Random = Ref<Generator>;

payload!(Generator, RANDOM);

py_type! {
    /// A Mersenne Twister.
    static RANDOM: Generator = "_random.Random" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: { set_attr: set_attr },
    }
}

fn set_attr(this: &Random, name: &Str, value: Option<Value>) -> PyResult<()> {
    if name == "getrandbits" || name == "_randbelow" {
        this.is_patched.set(true);
    }
    crate::protocol::generic_set_attr(this.as_value(), name, value)
}

impl Random {
    /// Whether neither the class nor the instance has replaced the methods that ints are drawn with.
    #[inline(always)]
    fn overrides_nothing(&self) -> bool {
        let version = self.ty().version.get();
        (version != 0 && version == self.checked_version.get() || self.check_class()) && !self.is_patched.get()
    }

    #[cold]
    fn check_class(&self) -> bool {
        let class = self.ty();
        let method = |class: &Type, name| class.lookup(name).map(|method| method.bits());
        let names = [name!("_randbelow"), name!("getrandbits")];
        let is_ours = names.iter().all(|name| method(class, name) == method(&RANDOM, name));
        self.checked_version.set(if is_ours { class.version.get() } else { 0 });
        is_ours
    }

    #[inline(always)]
    pub fn fraction(&self) -> f64 {
        self.twister.borrow_mut().fraction()
    }

    /// A number from 0 up to the positive `limit`, unless Python code must draw it.
    #[inline(always)]
    pub fn try_below(&self, limit: u64) -> Option<u64> {
        self.overrides_nothing().then(|| self.twister.borrow_mut().below(limit))
    }

    /// An int from 0 up to the positive `limit`.
    #[inline]
    fn below(&self, limit: &Int) -> PyResult<Int> {
        match limit.view().digit().and_then(|limit| self.try_below(limit)) {
            Some(number) => Ok(number.into()),
            None => self.as_value().call_method(name!("_randbelow"), &[limit.into()])?.to_index(),
        }
    }

    fn seed(&self, seed: &Value) -> PyResult<()> {
        let mut key = Vec::new();
        if seed.is_none() {
            let words = std::iter::repeat_with(getrandom::u32).take(ENTROPY_WORDS).collect::<Result<_, _>>();
            key = words.map_err(|error| error!(OS_ERROR, "{error}"))?;
        } else {
            let number = Int::of(seed).map_or_else(|| seed.hash().map(|hash| Int::from(hash as u64)), Ok)?;
            let (number, count) = (number.view(), number.view().bit_length().div_ceil(32).max(1));
            key.try_reserve_exact(count as usize)?;
            key.extend((0..count).map(|index| crate::bigint::bits_at(number.digits(), 32 * index) as u32));
        }
        **self.twister.borrow_mut() = Twister::seeded(&key);
        Ok(())
    }

    fn bits(&self, count: IntView) -> PyResult<Int> {
        let twister = &mut self.twister.borrow_mut();
        match count.digit() {
            _ if count.negative => raise!(VALUE_ERROR, "Cannot convert negative int"),
            None => raise!(OVERFLOW_ERROR, "Python int too large for C uint64_t"),
            Some(count @ 1..=64) => Ok(twister.bits(count as u32).into()),
            Some(count) => Int::build(false, count.div_ceil(64) as usize, |digits| {
                for (digit, done) in digits.iter_mut().zip((0..).step_by(64)) {
                    check_interrupt()?;
                    *digit = twister.bits((count - done).min(64) as u32);
                }
                Ok(())
            }),
        }
    }

    fn range(&self, start: Int, stop: Option<Int>, step: Option<Int>) -> PyResult<Int> {
        let Some(stop) = stop else {
            if step.is_some_and(|step| !step.is_one()) {
                raise!(TYPE_ERROR, "Missing a non-None stop argument");
            } else if start <= Int::ZERO {
                raise!(VALUE_ERROR, "empty range for randrange()");
            }
            return self.below(&start);
        };
        let step = step.filter(|step| !step.is_one());
        let count = match &step {
            None => (&stop - &start)?,
            Some(step) if step.is_zero() => raise!(VALUE_ERROR, "zero step for randrange()"),
            Some(step) => (-&(&(&start - &stop)? / step)?)?,
        };
        if count <= Int::ZERO {
            let bounds = Tuple::collect([start, stop].into_iter().chain(step).map(Value::from).collect::<Vec<_>>())?;
            raise!(VALUE_ERROR, "empty range in randrange{}", bounds.as_value().repr()?);
        }
        let index = self.below(&count)?;
        &start + &step.map_or_else(|| Ok(index.clone()), |step| &index * &step)?
    }

    /// Fisher and Yates's shuffle, from the last item down.
    fn shuffle(&self, items: &Value) -> PyResult<()> {
        if let Some(list) = items.exact::<ListData>().filter(|_| self.overrides_nothing()) {
            let (mut items, mut twister) = (list.borrow_mut(), self.twister.borrow_mut());
            return (1..items.len()).rev().try_for_each(|last| {
                items.swap(last, twister.below(last as u64 + 1) as usize);
                check_interrupt()
            });
        }
        for last in (1..items.len()?).rev() {
            let (chosen, last) = (self.below(&(last + 1).into())?.into(), last.into());
            let (chosen_item, last_item) = (items.get_item(&chosen)?, items.get_item(&last)?);
            items.set_item(&last, chosen_item)?;
            items.set_item(&chosen, last_item)?;
            check_interrupt()?;
        }
        Ok(())
    }

    fn restore(&self, state: &Value) -> PyResult<()> {
        let Some(state): Option<&Tuple> = state.cast() else { raise!(TYPE_ERROR, "state vector must be a tuple") };
        if state.len() != WORDS + 1 {
            raise!(VALUE_ERROR, "state vector is the wrong size");
        }
        let mut twister = Twister { state: [0; WORDS], position: 0 };
        for (word, item) in twister.state.iter_mut().zip(state.items()) {
            let number = item.to_index()?.view().to_i128().and_then(|number| u64::try_from(number).ok());
            *word = number.ok_or_else(|| error!(OVERFLOW_ERROR, "state vector has a word out of range"))? as u32;
        }
        twister.position = match usize::try_from(state.items()[WORDS].to_isize()?) {
            Ok(position @ ..=WORDS) => position,
            _ => raise!(VALUE_ERROR, "invalid state"),
        };
        **self.twister.borrow_mut() = twister;
        Ok(())
    }
}

methods! { static METHODS;
    /// Make a generator, which `__init__` seeds.
    fn __new__(class: &Type, .._args) -> Random {
        Ok(Ref::alloc_as(class, Generator { twister: Box::new(Twister::seeded(&[0])).into(), checked_version: 0.into(), is_patched: Cell::new(false) }))
    }

    /// Have the library's `random.Random` draw its ints with the methods here, which give the same results sooner.
    @classmethod fn __init_subclass__(class: &Type, ..args) {
        let file_name = Frame::with_current(|frame| frame.map(|frame| frame.routine().compiled().source.file_name.clone()));
        if file_name.is_some_and(|file| file.strip_prefix(FOLDER) == Some("/random.py")) {
            for name in [name!("_randbelow"), name!("randrange"), name!("randint"), name!("choice"), name!("shuffle")] {
                class.define(name, RANDOM.own(name))?;
            }
        }
        let next = SUPER.as_value().call(&[RANDOM.to_value(), class.into()])?;
        next.get_attr(name!("__init_subclass__"))?.call_with(args).map(drop)
    }

    /// Seed the generator.
    fn __init__(this: &Random, n: &Value = Value::NONE_REF, /) { this.seed(n) }

    /// Start the sequence for an int or for another value's hash; with None, from the system's randomness.
    fn seed(this: &Random, n: &Value = Value::NONE_REF, /) { this.seed(n) }

    /// The generator's words and its position among them.
    fn getstate(this: &Random) -> Tuple {
        let twister = this.twister.borrow();
        Tuple::from_fn(WORDS + 1, |at| twister.state.get(at).map_or(twister.position.into(), |&word| word.into()))
    }

    /// Go back to what getstate() returned.
    fn setstate(this: &Random, state: &Value, /) { this.restore(state) }

    /// A float from 0 up to but not including 1.
    #[intrinsic(Random)]
    fn random(this: &Random) -> f64 { Ok(this.fraction()) }

    /// An int of k random bits.
    fn getrandbits(this: &Random, k: Int, /) -> Int { this.bits(k.view()) }

    /// An int from 0 up to the positive n, made with getrandbits().
    fn _randbelow(this: &Random, n: Int) -> Value {
        if n <= Int::ZERO {
            raise!(VALUE_ERROR, "empty range for randrange()");
        } else if let Some(number) = n.view().digit().and_then(|limit| this.try_below(limit)) {
            return Ok(number.into());
        }
        loop {
            let candidate = this.as_value().call_method(name!("getrandbits"), &[n.view().bit_length().into()])?;
            if candidate.satisfies(Comparison::Lt, n.as_value())? {
                return Ok(candidate);
            }
        }
    }

    /// An item of range(start, stop, step), or of range(start) if there is no stop.
    #[intrinsic(RandRange)]
    fn randrange(this: &Random, start: Int, stop: Option<Int> = None, step?: Int) -> Int {
        this.range(start, stop, step)
    }

    /// An int from a to b, both included.
    #[intrinsic(RandInt)]
    fn randint(this: &Random, a: Int, b: Int) -> Int {
        if b < a {
            raise!(VALUE_ERROR, "empty range in randint({}, {})", a.as_value().str()?, b.as_value().str()?);
        }
        &a + &this.below(&(&(&b - &a)? + 1)?)?
    }

    /// An item of a sequence that is not empty.
    fn choice(this: &Random, seq: &Value) -> Value {
        match seq.len()? {
            0 => raise!(INDEX_ERROR, "Cannot choose from an empty sequence"),
            len => seq.get_item(this.below(&len.into())?.as_value()),
        }
    }

    /// Put the items of a mutable sequence in a random order.
    fn shuffle(this: &Random, x: &Value) { this.shuffle(x) }
}
