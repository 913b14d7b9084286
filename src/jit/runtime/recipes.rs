//! Making an object that has been virtual.

use std::cell::Cell;

use crate::jit::ir::Recipe;
use crate::object::buffer::filled_with;
use crate::prelude::*;
use crate::types::adapters::{EnumerateData, Lockstep};
use crate::types::cell::CellObject;
use crate::types::dict::Entry;
use crate::types::dict::iterator::DictIterator;
use crate::types::dict::view::View;
use crate::types::exception::{Exception, ExceptionData};
use crate::types::function::{BoundMethodData, Function};
use crate::types::iterator::IndexIteratorData;
use crate::types::object::Instance;
use crate::types::range::{Range, RangeIteratorData, Words};
use crate::types::reversed::Reversed;
use crate::types::slice::SliceData;
use crate::types::{complex, int};
use crate::vm::generator::{self, State};

/// # Safety
/// `parts` are `count` values that suit the recipe, and the caller gives up its references to them.
pub unsafe extern "C" fn make(recipe: &Recipe, parts: *const Value, count: usize) -> u64 {
    // SAFETY: the caller's promise; each is read once.
    let part = |index: usize| unsafe { parts.add(index).read() };
    if matches!(recipe, Recipe::List) {
        return filled_with(count, part)
            .map_or_else(|_| crate::vm::out_of_memory(), |items| Value::from(List::from(items)).into_bits());
    }
    // SAFETY: the caller's promise.
    unsafe { recipe.make((0..count).map(part)).into_bits() }
}

fn part_as<T: Payload>(part: Value) -> Ref<T> {
    part.downcast().ok().expect("the part suits the recipe")
}

fn number(part: Value) -> i64 {
    Int::of(&part).and_then(|int| int.to_i64()).expect("the part suits the recipe")
}

impl Recipe {
    /// There is no place to raise `MemoryError` in, so the heap's reserve must do.
    ///
    /// # Safety
    /// A generator's parts are a state that its code can be in.
    #[inline(never)]
    pub(super) unsafe fn make(self, parts: impl ExactSizeIterator<Item = Value>) -> Value {
        // SAFETY: the caller's promise.
        unsafe { self.try_make(parts) }.unwrap_or_else(|_| crate::vm::out_of_memory())
    }

    /// # Safety
    /// As for [`Recipe::make`].
    unsafe fn try_make(self, mut parts: impl ExactSizeIterator<Item = Value>) -> PyResult {
        let len = parts.len();
        let mut next = || parts.next().unwrap_or_default();
        Ok(match self {
            Recipe::Tuple(class) => Tuple::alloc_with(&class.class(), (), len, |_| next())?.into(),
            Recipe::List => List::collect(parts)?.into(),
            Recipe::Dict => {
                let dict = Dict::new();
                let mut table = dict.table.borrow_mut();
                table.reserve(len / 2)?;
                for _ in 0..len / 2 {
                    let key = next();
                    table.append(Entry { hash: key.hash()?, key, value: next() })?;
                }
                drop(table);
                dict.into()
            }
            Recipe::Instance(class) => {
                // The class may have made room for more attributes since, and then has a new shape for that.
                let instance = Value::from(Ref::alloc_as(&class.class(), Instance));
                instance.record().iter().zip(parts).for_each(|(word, part)| word.set(part));
                instance
            }
            Recipe::Error(class) => {
                let error = Exception::new(&class.class(), Tuple::empty());
                error.as_value().record().iter().take(len - 1).for_each(|word| word.set(next()));
                error.args.set(part_as(next()));
                error.into()
            }
            Recipe::Raised(..) => next(),
            Recipe::Complaint => {
                next().call_on(&next()).map_or_else(|error| error.0.args.get().into(), |_| Tuple::empty().into())
            }
            Recipe::DictView(part) => View::new(part.view_type(), &part_as(next()), part).into(),
            Recipe::DictIterator(part) => {
                let dict = next().downcast().ok();
                DictIterator::resumed(dict, part, [(); 3].map(|()| number(next()) as usize)).into()
            }
            Recipe::Traceback => part_as::<ExceptionData>(next()).traceback.get(),
            Recipe::Cell => CellObject::new(next()).into(),
            Recipe::Function(routine) => {
                let function = Function::new(part_as(routine.value()), part_as(next()));
                function.defaults.set(next().downcast().ok());
                function.keyword_defaults.set(next().downcast().ok());
                function.annotate.set(next());
                function.into()
            }
            Recipe::Method => Ref::alloc(BoundMethodData { function: next(), this: next() }).into(),
            Recipe::Slice => Ref::alloc(SliceData { start: next(), stop: next(), step: next() }).into(),
            Recipe::Complex => complex::new(next().to_f64()?, next().to_f64()?),
            Recipe::Range => Range::new(&[next(), next(), next()])?.into(),
            Recipe::RangeIterator => {
                RangeIteratorData::new(Words::between(number(next()), number(next()), number(next()))).into()
            }
            Recipe::SequenceIterator(class) => {
                let state =
                    IndexIteratorData { sequence: Field::new(next()), index: Cell::new(number(next()) as usize) };
                Ref::alloc_as(&class.class(), state).into()
            }
            Recipe::Reversed(class) => Reversed::new(&class.class(), &next(), number(next()) as usize).into(),
            Recipe::Enumerate => Ref::alloc(EnumerateData { iterator: next(), count: Field::new(next()) }).into(),
            Recipe::Zip => Ref::alloc(Lockstep::zipping(part_as(next()))).into(),
            Recipe::Arithmetic(op) => int::binary(op, &next(), &next()).expect("the parts are ints")?,
            Recipe::Generator(routine, _) | Recipe::RunningGenerator(routine) | Recipe::FinishedGenerator(routine) => {
                // SAFETY: the routine is the function's, and is linked; and the rest is the caller's promise.
                unsafe { self.make_generator(generator::unbound(&part_as(next()), routine.routine())?, parts) }
            }
        })
    }

    /// # Safety
    /// As for [`Recipe::make`], and the generator is new.
    unsafe fn make_generator(self, generator: generator::Generator, values: impl Iterator<Item = Value>) -> Value {
        let frame = generator.frame().expect("it is new");
        match self {
            Recipe::Generator(routine, rests_at) => {
                // SAFETY: its locals hold nothing to release, and its frame has room for a stack that its code makes.
                let top = values.fold(frame.first_local(), |place, value| unsafe {
                    place.write(value);
                    place.add(1)
                });
                frame.sp.set(top);
                if let Some(op) = rests_at {
                    frame.ip.set(routine.routine().instruction(op));
                    generator.continue_at.set(routine.routine().instruction(op + 1));
                    generator.state.set(State::Suspended);
                }
            }
            Recipe::RunningGenerator(_) => generator.state.set(State::Running),
            // SAFETY: its stack is empty, and it has not run.
            _ => unsafe { generator.finish() },
        }
        generator.into()
    }
}
