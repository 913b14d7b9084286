//! `itertools`. A callback may advance the very iterator that called it, so no state is borrowed across one.

/// Declare an iterator type from its payload's name, its `__new__` and other methods, and its `next`.
macro_rules! iterator_type {
    ($(#[doc = $doc:literal])* $ty:ident: $data:ty = $name:literal $(| $flag:ident)?, $next:expr; $($methods:tt)*) => {
        py_type! {
            $(#[doc = $doc])*
            pub static $ty: $data = $name {
                flags: SUBCLASSABLE $(| $flag)?,
                methods: [{
                    methods! { static METHODS; $($methods)* }
                    METHODS
                }],
                slots: { iter: Value::itself, next: |this: &Ref<$data>| $next(&**this) },
            }
        }
    };
}

mod combinatorics;
mod endless;
mod grouping;
mod joining;
mod selecting;
mod tee;

use crate::prelude::*;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "itertools",
    doc: "Building blocks for iterators.",
    functions: &[tee::FUNCTIONS],
    types: &[
        &combinatorics::COMBINATIONS,
        &combinatorics::COMBINATIONS_WITH_REPLACEMENT,
        &combinatorics::PERMUTATIONS,
        &combinatorics::PRODUCT,
        &endless::COUNT,
        &endless::CYCLE,
        &endless::REPEAT,
        &grouping::BATCHED,
        &grouping::GROUPBY,
        &grouping::PAIRWISE,
        &joining::ACCUMULATE,
        &joining::CHAIN,
        &joining::STARMAP,
        &joining::ZIP_LONGEST,
        &selecting::COMPRESS,
        &selecting::DROPWHILE,
        &selecting::FILTERFALSE,
        &selecting::ISLICE,
        &selecting::TAKEWHILE,
    ],
    attributes: None,
};

type Next = PyResult<Option<Value>>;

/// An iterator that is let go of when it ends.
struct Source(Field<Option<Value>>);

impl Source {
    fn of(iterable: &Value) -> PyResult<Source> {
        Ok(Source(Field::new(Some(iterable.get_iter()?))))
    }

    #[inline(always)]
    fn next(&self) -> Next {
        self.next_of_list().map_or_else(|| self.pull(), |item| Ok(Some(item)))
    }

    #[inline(always)]
    fn next_of_list(&self) -> Option<Value> {
        self.0.lend(
            #[inline(always)]
            |iterator| iterator.as_ref()?.next_of_list(),
        )
    }

    fn pull(&self) -> Next {
        let Some(iterator) = self.0.get() else { return Ok(None) };
        let item = iterator.next_item()?;
        if item.is_none() {
            self.close();
        }
        Ok(item)
    }

    fn close(&self) {
        self.0.set(None);
    }
}

trace_fields!(Source: 0);
