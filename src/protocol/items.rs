//! Length, subscripts and membership.

use crate::object::TypeData;
use crate::prelude::*;

impl Value {
    #[inline]
    pub fn len(&self) -> PyResult<usize> {
        match self.ty().slot(|slots| slots.len) {
            Some(len) => len(self),
            None => raise!(TYPE_ERROR, "object of type '{}' has no len()", self.type_name()),
        }
    }

    /// The length, or else what `__length_hint__` says, if it says anything.
    pub fn length_hint(&self) -> PyResult<Option<usize>> {
        match self.ty().slot(|slots| slots.len).map(|len| len(self)) {
            Some(Ok(len)) => return Ok(Some(len)),
            Some(Err(error)) => error.unless(&exc::TYPE_ERROR)?,
            None => {}
        }
        let hint = match self.call_special(name!("__length_hint__"), &[]) {
            Ok(Some(hint)) if !hint.is_not_implemented() => hint,
            Ok(_) => return Ok(None),
            Err(error) => return error.unless(&exc::TYPE_ERROR).map(|()| None),
        };
        if !hint.is_a(&crate::types::int::INT) {
            raise!(TYPE_ERROR, "__length_hint__ must be an integer, not {}", hint.type_name());
        }
        let hint = usize::try_from(hint.to_isize()?);
        hint.map(Some).map_err(|_| error!(VALUE_ERROR, "__length_hint__() should return >= 0"))
    }

    pub fn get_item(&self, key: &Value) -> PyResult {
        if let Some(get_item) = self.ty().slot(|slots| slots.get_item) {
            return get_item(self, key);
        }
        let Some(class) = self.cast::<TypeData>() else {
            raise!(TYPE_ERROR, "'{}' object is not subscriptable", self.type_name())
        };
        if class.is(&crate::types::class::TYPE) {
            return crate::types::generic::alias(self, key);
        }
        match self.try_get_attr(name!("__class_getitem__"))? {
            Some(subscript) if !subscript.is_none() => subscript.call_on(key),
            _ => raise!(TYPE_ERROR, "type '{}' is not subscriptable", class.full_name()),
        }
    }

    pub fn set_item(&self, key: &Value, value: Value) -> PyResult<()> {
        match self.ty().slot(|slots| slots.set_item) {
            Some(set_item) => set_item(self, key, value),
            None => raise!(TYPE_ERROR, "'{}' object does not support item assignment", self.type_name()),
        }
    }

    pub fn del_item(&self, key: &Value) -> PyResult<()> {
        match self.ty().slot(|slots| slots.del_item) {
            Some(del_item) => del_item(self, key),
            None if key.has_index() && self.ty().slot(|slots| slots.len).is_some() => {
                raise!(TYPE_ERROR, "'{}' object doesn't support item deletion", self.type_name())
            }
            None => raise!(TYPE_ERROR, "'{}' object does not support item deletion", self.type_name()),
        }
    }

    /// `self[key]`, or `None` where that raises `KeyError`.
    pub fn try_get_item(&self, key: &Value) -> PyResult<Option<Value>> {
        match self.exact::<crate::types::dict::DictData>() {
            Some(dict) => dict.get(key),
            None => self.get_item(key).map(Some).or_else(|error| error.unless(&exc::KEY_ERROR).map(|()| None)),
        }
    }

    pub fn contains(&self, item: &Value) -> PyResult<bool> {
        if let Some(contains) = self.ty().slot(|slots| slots.contains) {
            return contains(self, item);
        }
        let items = self.iter().map_err(|error| match error.is(&exc::TYPE_ERROR) {
            true => error!(TYPE_ERROR, "argument of type '{}' is not a container or iterable", self.type_name()),
            false => error,
        })?;
        for candidate in items {
            if candidate?.equals(item)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
