//! `tuple`: values that follow the header in one block.

use crate::object::Inline;
use crate::prelude::*;

pub type TupleData = Inline<(), Value>;
pub type Tuple = Ref<TupleData>;

payload!(inline TupleData, TUPLE, traced);

py_type! {
    /// An immutable sequence.
    pub static TUPLE: TupleData = "tuple" {
        flags: SUBCLASSABLE | SEQUENCE | MATCHES_SELF | GENERIC,
    }
}

impl Tuple {
    pub fn empty() -> Tuple {
        static EMPTY: Global<Field<Option<Tuple>>> = Global::new(Field::new(None));
        EMPTY.get_or_init(|| {
            Tuple::alloc_with(&TUPLE, (), 0, |_| Value::NONE).unwrap_or_else(|_| crate::vm::out_of_memory())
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
        iterable.exact::<TupleData>().map_or_else(|| Tuple::collect(iterable.to_buffer()?), |tuple| Ok(tuple.clone()))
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
        Tuple::collect(items).unwrap_or_else(|_| crate::vm::out_of_memory())
    }
}
