//! Turning values into text.

use std::cell::RefCell;

use hashbrown::HashSet;

use crate::object::stack;
use crate::prelude::*;
use crate::types::format::Spec;
use crate::types::int::{self, IntView};
use crate::types::str::StrData;

pub type Identities = HashSet<u64, foldhash::fast::FixedState>;

/// The containers whose `repr` is being made.
pub static SHOWING: PerThread<RefCell<Identities>> =
    PerThread::new(RefCell::new(HashSet::with_hasher(foldhash::fast::FixedState::with_seed(0))));

/// Make a container's `repr` with `show`; or `None`, if the container is met inside itself.
pub fn repr_once(container: &Value, show: impl FnOnce() -> PyResult<Str>) -> PyResult<Option<Str>> {
    if !SHOWING.borrow_mut().insert(container.bits()) {
        return Ok(None);
    }
    let shown = show();
    SHOWING.borrow_mut().remove(&container.bits());
    shown.map(Some)
}

impl Value {
    pub fn repr(&self) -> PyResult<Str> {
        let repr = self.ty().slot(|slots| slots.repr).unwrap_or(crate::types::object::default_repr);
        stack::nested(" while getting the repr of an object", || repr(self))
    }

    #[inline]
    pub fn str(&self) -> PyResult<Str> {
        match self.exact::<StrData>() {
            Some(text) => Ok(text.clone()),
            None if let Some(number) = IntView::of_exact(self) => int::repr(number),
            None => {
                let str = self.ty().slot(|slots| slots.str).unwrap_or(Value::repr);
                stack::nested(" while getting the str of an object", || str(self))
            }
        }
    }

    /// What `format(self, spec)` gives.
    pub fn format(&self, spec: &Str) -> PyResult<Str> {
        if spec.as_bytes().is_empty() && (self.header().is_none() || self.exact::<StrData>().is_some()) {
            return self.str();
        }
        if let Some(text) = self.exact::<StrData>() {
            return Spec::parse(spec, self)?.text(text);
        } else if let Some(int) = self.as_pooled().and_then(|_| Int::of(self)) {
            return int::format(&int, &Spec::parse(spec, self)?);
        }
        match self.call_special(name!("__format__"), std::slice::from_ref(spec.as_value()))? {
            Some(text) => text
                .downcast()
                .map_err(|other| error!(TYPE_ERROR, "__format__ must return a str, not {}", other.type_name())),
            None => raise!(TYPE_ERROR, "Type {} doesn't define __format__", self.type_name()),
        }
    }
}
