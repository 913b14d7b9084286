//! Conversions between values and the Rust types in a native function's signature.

use crate::prelude::*;

pub trait FromArg<'a>: Sized {
    /// `Ok(None)` if the value is of the wrong type, which the caller then reports.
    fn from_arg(value: &'a Value) -> PyResult<Option<Self>>;

    /// What follows "must be" in that report.
    fn expected() -> String {
        String::new()
    }
}

#[inline(always)]
pub fn convert_receiver<'a, T: FromArg<'a>>(value: &'a Value) -> PyResult<T> {
    T::from_arg(value)?.ok_or_else(|| wrong_receiver(T::expected, value))
}

#[cold]
fn wrong_receiver(expected: fn() -> String, value: &Value) -> Error {
    error!(TYPE_ERROR, "descriptor requires a '{}' object but received a '{}'", expected(), value.type_name())
}

impl<'a> FromArg<'a> for &'a Value {
    #[inline(always)]
    fn from_arg(value: &'a Value) -> PyResult<Option<Self>> {
        Ok(Some(value))
    }
}

impl FromArg<'_> for Value {
    #[inline(always)]
    fn from_arg(value: &Value) -> PyResult<Option<Self>> {
        Ok(Some(value.clone()))
    }
}

impl<'a, T: Payload> FromArg<'a> for &'a Ref<T> {
    #[inline(always)]
    fn from_arg(value: &'a Value) -> PyResult<Option<Self>> {
        Ok(value.cast())
    }

    fn expected() -> String {
        T::builtin().full_name()
    }
}

/// `None` is accepted too.
impl<'a, T: FromArg<'a>> FromArg<'a> for Option<T> {
    #[inline(always)]
    fn from_arg(value: &'a Value) -> PyResult<Option<Self>> {
        Ok(if value.is_none() { Some(None) } else { T::from_arg(value)?.map(Some) })
    }

    fn expected() -> String {
        T::expected() + " or None"
    }
}

/// Any value, by its truth.
impl FromArg<'_> for bool {
    #[inline(always)]
    fn from_arg(value: &Value) -> PyResult<Option<Self>> {
        value.is_true().map(Some)
    }
}

/// Anything with `__index__`, if it fits.
impl FromArg<'_> for isize {
    #[inline(always)]
    fn from_arg(value: &Value) -> PyResult<Option<Self>> {
        value.to_isize().map(Some)
    }
}

/// What a native function may return.
pub trait IntoValue {
    fn into_value(self) -> PyResult;
}

impl<T: Into<Value>> IntoValue for T {
    #[inline(always)]
    fn into_value(self) -> PyResult {
        Ok(self.into())
    }
}

impl From<()> for Value {
    #[inline(always)]
    fn from((): ()) -> Value {
        Value::NONE
    }
}

impl From<&Value> for Value {
    #[inline(always)]
    fn from(value: &Value) -> Value {
        value.clone()
    }
}

impl<T> From<&Ref<T>> for Value {
    #[inline(always)]
    fn from(reference: &Ref<T>) -> Value {
        reference.to_value()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::NONE, Into::into)
    }
}

impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    #[inline]
    fn from((first, second): (A, B)) -> Value {
        Tuple::from([first.into(), second.into()]).into()
    }
}

impl<A: Into<Value>, B: Into<Value>, C: Into<Value>> From<(A, B, C)> for Value {
    fn from((first, second, third): (A, B, C)) -> Value {
        Tuple::from([first.into(), second.into(), third.into()]).into()
    }
}

/// It becomes a list.
impl<T: Into<Value>> IntoValue for Vec<T> {
    fn into_value(self) -> PyResult {
        Ok(List::collect(self.into_iter().map(Into::into))?.into())
    }
}
