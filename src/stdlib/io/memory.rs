//! What `BytesIO` and `StringIO` share: items in memory, with a position that may lie past their end.

use std::cell::{self, RefCell, RefMut};

use crate::prelude::*;
use crate::types::class::shape;

#[derive(Default)]
pub struct Tape<T> {
    pub items: Vec<T>,
    pub position: usize,
}

/// `None` once it is closed.
pub struct Memory<T>(RefCell<Option<Tape<T>>>);

impl<T: Copy + Default> Memory<T> {
    pub fn new() -> Memory<T> {
        Memory(RefCell::new(Some(Tape::default())))
    }

    /// No Python code may run while it is held.
    #[inline]
    pub fn open(&self) -> PyResult<RefMut<'_, Tape<T>>> {
        RefMut::filter_map(self.0.borrow_mut(), Option::as_mut).map_err(|_| super::closed_error())
    }

    pub fn look(&self) -> Option<cell::Ref<'_, Tape<T>>> {
        cell::Ref::filter_map(self.0.borrow(), Option::as_ref).ok()
    }

    pub fn reopen(&self) {
        self.0.replace(Some(Tape::default()));
    }

    pub fn close(&self) -> PyResult<()> {
        self.0.take();
        Ok(())
    }

    pub fn is_closed(&self) -> bool {
        self.0.borrow().is_none()
    }
}

impl<T: Copy + Default> Tape<T> {
    /// Read as much of what is left as `len` says.
    #[inline]
    pub fn take(&mut self, len: impl FnOnce(&[T]) -> usize) -> &[T] {
        let rest = self.items.get(self.position..).unwrap_or_default();
        let taken = &rest[..len(rest).min(rest.len())];
        self.position += taken.len();
        taken
    }

    /// Move past `len` items, which the caller then writes. A gap before them is filled with zeros.
    #[inline]
    pub fn room(&mut self, len: usize) -> PyResult<&mut [T]> {
        if len == 0 {
            return Ok(&mut []);
        }
        let end = self.position.checked_add(len).ok_or_else(Error::memory)?;
        if end > self.items.len() {
            self.items.try_reserve(end - self.items.len())?;
            self.items.resize(end, T::default());
        }
        Ok(&mut self.items[std::mem::replace(&mut self.position, end)..end])
    }

    /// Cut the items to `size`, by default at the position. The error is a negative size.
    pub fn truncate(&mut self, size: Option<isize>) -> Result<usize, isize> {
        let size = size.map_or(Ok(self.position), |size| usize::try_from(size).map_err(|_| size))?;
        self.items.truncate(size);
        self.items.shrink_to(size.saturating_mul(2));
        Ok(size)
    }
}

/// The last part of what `__getstate__` gives: a copy of the stream's own attributes.
pub fn attributes(stream: &Value) -> PyResult<Option<Dict>> {
    Some(shape::dict_of(stream)).filter(|dict| !dict.is_empty()).map(|dict| dict.copy()).transpose()
}

/// Take the attributes from a state that `__getstate__` gave, and return the parts before its position, and that.
pub fn restore<'a>(stream: &Value, state: &'a Value, len: usize) -> PyResult<(&'a [Value], usize)> {
    let parts = state.cast().and_then(|state: &Tuple| state.items().get(..len));
    let Some([first @ .., position, attributes]) = parts else {
        let class = stream.type_name();
        raise!(TYPE_ERROR, "{class}.__setstate__ argument should be {len}-tuple, got {}", state.type_name())
    };
    let Ok(position) = usize::try_from(position.to_isize()?) else {
        raise!(VALUE_ERROR, "position value cannot be negative")
    };
    match attributes.cast() {
        Some::<&Dict>(_) => shape::dict_of(stream).merge(attributes)?,
        None if attributes.is_none() => {}
        None => raise!(TYPE_ERROR, "last item of state should be a dict, got a {}", attributes.type_name()),
    }
    Ok((first, position))
}
