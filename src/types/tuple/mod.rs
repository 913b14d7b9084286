//! `tuple`: values that follow the header in one block.

pub mod getter;
mod hash;
pub mod structure;

pub use hash::{MOST_STEPS, TupleHash};
pub(crate) use structure::struct_sequence;

use super::iterator::{IndexIterator, TUPLE_ITERATOR};
use super::sequence::{self, Contiguous, SearchBound, show_items, show_once};
use super::slice::{Subscript, position};
use crate::object::Inline;
use crate::prelude::*;

pub type TupleData = Inline<(), Value>;
pub type Tuple = Ref<TupleData>;

payload!(inline TupleData, TUPLE, traced);

py_type! {
    /// An immutable sequence.
    pub static TUPLE: TupleData = "tuple" {
        flags: SUBCLASSABLE | SEQUENCE | MATCHES_SELF | GENERIC,
        methods: [METHODS],
        slots: {
            hash: hash::hash,
            compare: compare,
            len: |tuple: &Tuple| Ok(tuple.len()),
            get_item: get_item,
            contains: Tuple::has_item,
            iter: |tuple: &Value| Ok(IndexIterator::new(&TUPLE_ITERATOR, tuple).into()),
            repr: repr,
            concat: concat,
            repeat: repeat,
        },
    }
}

impl Tuple {
    pub fn empty() -> Tuple {
        static EMPTY: Global<Field<Option<Tuple>>> = Global::new(Field::new(None));
        EMPTY.get_or_init(|| {
            Tuple::alloc_with(&TUPLE, (), 0, |_| Value::NONE).unwrap_or_else(|_| crate::upcalls::out_of_memory())
        })
    }

    /// A tuple of what `item` makes from each index. `item` must run no Python code.
    #[inline(always)]
    pub fn from_fn(len: usize, item: impl FnMut(usize) -> Value) -> PyResult<Tuple> {
        if len == 0 { Ok(Tuple::empty()) } else { Tuple::alloc_with(&TUPLE, (), len, item) }
    }

    pub fn from_slice(items: &[Value]) -> PyResult<Tuple> {
        Tuple::from_fn(items.len(), |index| items[index].clone())
    }

    /// A tuple of an iterator's items. The iterator must run no Python code.
    #[inline(always)]
    pub fn collect(items: impl IntoIterator<Item = Value, IntoIter: ExactSizeIterator>) -> PyResult<Tuple> {
        let mut items = items.into_iter();
        Tuple::from_fn(items.len(), |_| items.next().unwrap_or_default())
    }

    /// What `tuple(iterable)` gives.
    pub fn from_iterable(iterable: &Value) -> PyResult<Tuple> {
        if let Some(list) = iterable.exact::<super::list::ListData>() {
            return Tuple::from_slice(&list.borrow());
        }
        iterable.exact::<TupleData>().map_or_else(|| Tuple::collect(iterable.to_buffer()?), |tuple| Ok(tuple.clone()))
    }

    /// The items, if nothing else refers to the tuple.
    #[inline(always)]
    pub fn items_to_change(&mut self) -> Option<&mut [Value]> {
        let is_hashed = self.header().has(crate::object::Mark::Hashed);
        self.unique_mut().filter(|_| !is_hashed).map(|(_, items)| items)
    }

    /// An instance of `class`, which derives from `tuple`, with the same items.
    pub fn copy_as(&self, class: &Type) -> PyResult<Tuple> {
        Tuple::alloc_with(class, (), self.len(), |index| self.items()[index].clone())
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.items().len()
    }

    pub fn is_empty(&self) -> bool {
        self.items().is_empty()
    }
}

impl<const N: usize> From<[Value; N]> for Tuple {
    #[inline(always)]
    fn from(items: [Value; N]) -> Tuple {
        Tuple::collect(items).unwrap_or_else(|_| crate::upcalls::out_of_memory())
    }
}

impl Contiguous for Tuple {
    #[inline(always)]
    fn read<T>(&self, read: impl FnOnce(&[Value]) -> T) -> T {
        read(self.items())
    }
}

fn compare(tuple: &Tuple, other: &Value, op: Comparison) -> PyResult {
    other.cast().map_or(Ok(Value::NOT_IMPLEMENTED), |other| tuple.compare_items(other, op))
}

fn get_item(tuple: &Tuple, key: &Value) -> PyResult {
    let items = tuple.items();
    match sequence::subscript(key, "tuple")? {
        Subscript::Index(index) => match position(index, items.len()) {
            Some(position) => Ok(items[position].clone()),
            None => raise!(INDEX_ERROR, "tuple index out of range"),
        },
        Subscript::Slice(bounds) => tuple.slice(bounds).map(Value::from),
    }
}

impl Tuple {
    #[inline(always)]
    pub fn slice(&self, bounds: super::slice::Bounds) -> PyResult<Tuple> {
        let items = self.items();
        match bounds.fit(items.len()) {
            stride if stride.step == 1 && stride.count == items.len() && self.is_exact() => Ok(self.clone()),
            stride => Tuple::from_fn(stride.count, |index| items[stride.at(index)].clone()),
        }
    }
}

fn repr(tuple: &Tuple) -> PyResult<Str> {
    let close = if tuple.len() == 1 { ",)" } else { ")" };
    show_once(tuple.as_value(), "(...)", || show_items(["(", close], tuple.items().iter().cloned()))
}

fn concat(tuple: &Tuple, other: &Value) -> PyResult {
    let Some(more) = other.cast::<TupleData>() else { return Err(sequence::cannot_concatenate("tuple", other)) };
    Ok(match (tuple.items(), more.items()) {
        ([], _) if more.is_exact() => more.into(),
        (_, []) if tuple.is_exact() => tuple.into(),
        (left, right) => {
            let item = |index: usize| left.get(index).unwrap_or_else(|| &right[index - left.len()]).clone();
            Tuple::from_fn(left.len() + right.len(), item)?.into()
        }
    })
}

fn repeat(tuple: &Tuple, count: isize) -> PyResult {
    if count == 1 && tuple.is_exact() {
        return Ok(tuple.into());
    }
    let mut items = tuple.items().iter().cycle();
    Ok(Tuple::from_fn(sequence::repeated_len(tuple.len(), count)?, |_| items.next().into())?.into())
}

methods! { static METHODS;
    /// A tuple of an iterable's items.
    #[intrinsic(NewTuple)]
    fn __new__(class: &Type, iterable?: &Value, /, **keywords) -> Tuple {
        super::object::refuse_keywords(class, &TUPLE, keywords)?;
        let tuple = iterable.map_or_else(|| Ok(Tuple::empty()), Tuple::from_iterable)?;
        if class.is(&TUPLE) { Ok(tuple) } else { tuple.copy_as(class) }
    }

    /// The first position of a value, between `start` and `stop`.
    fn index(tuple: &Tuple, value: &Value, start?: SearchBound, stop?: SearchBound, /) -> usize {
        let found = tuple.find(value, sequence::search_range(start, stop, tuple.len()))?;
        found.ok_or_else(|| error!(VALUE_ERROR, "tuple.index(x): x not in tuple"))
    }

    /// How many items equal a value.
    fn count(tuple: &Tuple, value: &Value, /) -> usize { tuple.count_of(value) }
    /// The arguments that make a copy.
    fn __getnewargs__(tuple: &Tuple) -> Tuple { Ok(Tuple::from([Tuple::from_slice(tuple.items())?.into()])) }
}
