//! `tee`. Items that were read form a chain, whose links are freed as the slowest iterator passes them.

use std::cell::{Cell, OnceCell};

use super::Next;
use crate::prelude::*;

#[derive(Default)]
struct Link {
    /// An item and the link after it, once that item has been read.
    rest: OnceCell<(Value, Ref<Link>)>,
    is_reading: Cell<bool>,
}

struct Tee {
    iterator: Value,
    link: Field<Ref<Link>>,
}

payload!(Link, LINK, trace: rest);
payload!(Tee, TEE, trace: iterator, link);

py_type! {
    /// An item that `tee` keeps.
    static LINK: Link = "itertools._tee_dataobject" {}

    /// One of several independent iterators over the same items.
    static TEE: Tee = "itertools._tee" {
        methods: [METHODS],
        slots: { iter: Value::itself, next: next },
    }
}

fn next(tee: &Ref<Tee>) -> Next {
    let link = tee.link.get();
    let (item, after) = match link.rest.get() {
        Some(rest) => rest,
        None if link.is_reading.replace(true) => raise!(RUNTIME_ERROR, "cannot re-enter the tee iterator"),
        None => {
            let item = tee.iterator.next_item();
            link.is_reading.set(false);
            let Some(item) = item? else { return Ok(None) };
            link.rest.get_or_init(|| (item, Ref::alloc(Link::default())))
        }
    };
    tee.link.set(after.clone());
    Ok(Some(item.clone()))
}

fn copy(tee: &Tee) -> Ref<Tee> {
    Ref::alloc(Tee { iterator: tee.iterator.clone(), link: Field::new(tee.link.get()) })
}

fn over(iterable: &Value) -> PyResult<Ref<Tee>> {
    Ok(match iterable.get_iter()?.downcast::<Tee>() {
        Ok(tee) => copy(&tee),
        Err(iterator) => Ref::alloc(Tee { iterator, link: Field::new(Ref::alloc(Link::default())) }),
    })
}

methods! { static METHODS;
    /// An iterator over an iterable that can be copied.
    fn __new__(_class: &Type, iterable: &Value, /) -> Ref<Tee> { over(iterable) }
    /// An independent iterator at the same place.
    fn __copy__(tee: &Ref<Tee>) -> Ref<Tee> { Ok(copy(tee)) }
}

functions! { pub static FUNCTIONS;
    /// A tuple of `n` independent iterators over an iterable.
    fn tee(iterable: &Value, n: isize = 2, /) -> Tuple {
        let Ok(count) = usize::try_from(n) else { raise!(VALUE_ERROR, "n must be >= 0") };
        let first = (count > 0).then(|| over(iterable)).transpose()?;
        Tuple::collect(crate::object::buffer::filled_with(count, |_| first.as_deref().map(copy).into())?)
    }
}
