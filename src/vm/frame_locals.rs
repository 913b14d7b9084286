//! A function's `frame.f_locals`: a mapping that reads and writes the variables themselves.

use super::frame_object::FrameObject;
use crate::prelude::*;
use crate::types::dict::{DictData, for_each_item};
use crate::types::sequence::show_once;

struct LocalsData(FrameObject);

type Locals = Ref<LocalsData>;

payload!(LocalsData, FRAME_LOCALS, trace: 0);

py_type! {
    /// A view of a frame's variables, which writes through to them.
    static FRAME_LOCALS: LocalsData = "FrameLocalsProxy" {
        flags: MAPPING | UNHASHABLE,
        methods: [METHODS],
        slots: {
            compare: compare,
            len: |locals: &Locals| Ok(locals.0.snapshot()?.len()),
            get_item: |locals: &Locals, key: &Value| match locals.get(key)? {
                Some(value) => Ok(value),
                None => raise!(KEY_ERROR, "local variable '{}' is not defined", key.repr()?),
            },
            set_item: Locals::set,
            del_item: |locals: &Locals, key| locals.remove(key)?.map(drop).ok_or_else(|| Error::key(key)),
            contains: |locals: &Locals, key| Ok(locals.get(key)?.is_some()),
            iter: |locals: &Locals| locals.list(|key, _| key)?.as_value().get_iter(),
            repr: |locals: &Locals| show_once(locals.as_value(), "{...}", || locals.0.snapshot()?.as_value().repr()),
            binary[Or]: |left, right| match (as_dict(left)?, as_dict(right)?) {
                (Some(left), Some(right)) => left.as_value().binary(BinaryOp::Or, right.as_value()),
                _ => Ok(Value::NOT_IMPLEMENTED),
            },
            in_place[Or]: |left, right| match (left.cast::<LocalsData>(), as_dict(right)?) {
                (Some(locals), Some(more)) => locals.update(&more).map(|()| left.clone()),
                _ => Ok(Value::NOT_IMPLEMENTED),
            },
        },
    }
}

pub(super) fn proxy(frame: &FrameObject) -> Value {
    Ref::alloc(LocalsData(frame.clone())).into()
}

/// A dict, or a snapshot of a frame's variables.
fn as_dict(value: &Value) -> PyResult<Option<Dict>> {
    match value.cast::<LocalsData>() {
        Some(locals) => locals.0.snapshot().map(Some),
        None => Ok(value.cast::<DictData>().cloned()),
    }
}

fn compare(locals: &Locals, other: &Value, op: Comparison) -> PyResult {
    match other.cast::<LocalsData>() {
        Some(other) => op.by_equality(|| Ok(locals.0.is(&other.0))),
        None if other.cast::<DictData>().is_some() => locals.0.snapshot()?.as_value().compare(other, op),
        None => Ok(Value::NOT_IMPLEMENTED),
    }
}

impl Locals {
    fn get(&self, key: &Value) -> PyResult<Option<Value>> {
        match self.0.slot_named(key) {
            Some(slot) => Ok(self.0.value_in(&slot)),
            None => self.0.other_names().get(key),
        }
    }

    fn set(&self, key: &Value, value: Value) -> PyResult<()> {
        match self.0.slot_named(key) {
            Some(slot) => self.0.assign(slot, value),
            None => self.0.other_names().insert(key.clone(), value),
        }
    }

    fn remove(&self, key: &Value) -> PyResult<Option<Value>> {
        if self.0.slot_named(key).is_some() {
            raise!(VALUE_ERROR, "cannot remove local variables from FrameLocalsProxy");
        }
        self.0.other_names().remove(key)
    }

    fn update(&self, more: &Dict) -> PyResult<()> {
        for_each_item(more.as_value(), |_, key, value| self.set(&key, value))
    }

    fn list(&self, pick: fn(Value, Value) -> Value) -> PyResult<List> {
        List::collect(self.0.snapshot()?.iter().map(|(key, value)| pick(key, value)))
    }
}

methods! { static METHODS;
    /// A view of a frame's variables.
    fn __new__(_class: &Type, frame: &FrameObject, /) -> Value { Ok(proxy(frame)) }
    /// The names of the variables that have values.
    fn keys(locals: &Locals) -> List { locals.list(|key, _| key) }
    /// Their values.
    fn values(locals: &Locals) -> List { locals.list(|_, value| value) }
    /// The pairs of name and value.
    fn items(locals: &Locals) -> List { locals.list(|key, value| (key, value).into()) }
    /// A new dict of the variables.
    fn copy(locals: &Locals) -> Dict { locals.0.snapshot() }
    /// The names, from the last to the first.
    fn __reversed__(locals: &Locals) -> List {
        locals.list(|key, _| key).inspect(|names| names.borrow_mut().reverse())
    }
    /// The value of a variable, or `default` if it has none.
    fn get(locals: &Locals, key: &Value, default: Value = Value::NONE, /) -> Value {
        Ok(locals.get(key)?.unwrap_or(default))
    }
    /// The value of a variable, which gets `default` first if it has none.
    fn setdefault(locals: &Locals, key: &Value, default: Value = Value::NONE, /) -> Value {
        locals.get(key)?.map_or_else(|| locals.set(key, default.clone()).map(|()| default), Ok)
    }
    /// Remove a name that is not one of the code's variables, and return its value.
    fn pop(locals: &Locals, key: &Value, default?: Value, /) -> Value {
        locals.remove(key)?.or(default).ok_or_else(|| Error::key(key))
    }
    /// Set variables from a dict or from another frame's.
    fn update(locals: &Locals, other: &Value, /) {
        match as_dict(other)? {
            Some(more) => locals.update(&more),
            None => raise!(TYPE_ERROR, "update() argument must be dict or another FrameLocalsProxy"),
        }
    }
}
