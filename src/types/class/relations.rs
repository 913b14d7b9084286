//! `isinstance` and `issubclass`, with their hooks.

use std::cell::Cell;

use super::TYPE;
use crate::object::{TypeData, stack};
use crate::prelude::*;
use crate::types::generic::UnionData;
use crate::types::tuple::TupleData;

/// What a hook would say of a class and a subject, if that is known without a call.
type Recall = fn(hook: &Value, class: &Value, subject: &Value) -> Option<bool>;

per_interpreter! {
    /// `_abc` sets it, since the hooks of `ABCMeta` mostly repeat what they have said before.
    pub static RECALL: Cell<Option<Recall>> = Cell::new(None);
}

/// Ask `classes`, or each of them if it is a tuple or a union, through its `hook` or else `default`.
#[inline(always)]
fn relate(subject: &Value, classes: &Value, hook: &Str, default: impl Relation) -> PyResult<bool> {
    if classes.exact::<TypeData>().is_some() {
        default(subject, classes)
    } else {
        relate_to_other(subject, classes, hook, default)
    }
}

trait Relation: Fn(&Value, &Value) -> PyResult<bool> + Copy {}

impl<T: Fn(&Value, &Value) -> PyResult<bool> + Copy> Relation for T {}

#[inline(never)]
fn relate_to_other(subject: &Value, classes: &Value, hook: &Str, default: impl Relation) -> PyResult<bool> {
    stack::nested(" in __instancecheck__", || {
        if let Some(choices) = classes.cast::<TupleData>().or(classes.cast::<UnionData>().map(|union| &union.args)) {
            let mut verdicts = choices.items().iter().map(|class| relate(subject, class, hook, default));
            return verdicts.find(|verdict| !matches!(verdict, Ok(false))).unwrap_or(Ok(false));
        }
        let is_usual = |method: &Value| TYPE.lookup(hook).is_some_and(|usual| usual.is(method)) && classes.is_a(&TYPE);
        match classes.ty().lookup(hook) {
            Some(method) if let Some(verdict) = RECALL.get().and_then(|recall| recall(&method, classes, subject)) => {
                Ok(verdict)
            }
            Some(method) if !is_usual(&method) => {
                classes.call_bound(&method, Args::new(std::slice::from_ref(subject)))?.is_true()
            }
            _ => default(subject, classes),
        }
    })
}

#[inline]
pub fn is_instance(object: &Value, classes: &Value) -> PyResult<bool> {
    Ok(object.ty().as_value().is(classes) || relate(object, classes, name!("__instancecheck__"), default_is_instance)?)
}

pub fn is_subclass(class: &Value, classes: &Value) -> PyResult<bool> {
    relate(class, classes, name!("__subclasscheck__"), default_is_subclass)
}

/// The bases of a class, or of anything that poses as one.
fn bases_of(class: &Value) -> PyResult<Option<Tuple>> {
    Ok(class.try_get_attr(name!("__bases__"))?.and_then(|bases| bases.downcast().ok()))
}

fn inherits(class: &Value, ancestor: &Value) -> PyResult<bool> {
    if class.is(ancestor) {
        return Ok(true);
    }
    let Some(bases) = bases_of(class)? else { return Ok(false) };
    stack::nested(" in __subclasscheck__", || {
        bases.items().iter().try_fold(false, |found, base| Ok(found || inherits(base, ancestor)?))
    })
}

/// Whether an object is an instance of a class that has no hook for that, if its type alone settles it.
#[inline]
pub fn quick_verdict(object: &Value, class: &Type) -> Option<bool> {
    Some(object.is_a(class)).filter(|&is_a| is_a || !object.ty().may_claim_another_class())
}

#[inline(always)]
pub(super) fn default_is_instance(object: &Value, class: &Value) -> PyResult<bool> {
    class.cast().and_then(|class| quick_verdict(object, class)).map_or_else(|| claims_to_be(object, class), Ok)
}

#[inline(never)]
fn claims_to_be(object: &Value, class: &Value) -> PyResult<bool> {
    let claimed = || Ok(object.try_get_attr(name!("__class__"))?.filter(|claimed| !claimed.is(object.ty().as_value())));
    match class.cast::<TypeData>() {
        Some(class) => claimed().map(|claimed: Option<Value>| {
            claimed.as_ref().and_then(Value::cast).is_some_and(|claimed: &Type| claimed.is_subtype(class))
        }),
        None if bases_of(class)?.is_none() => {
            raise!(TYPE_ERROR, "isinstance() arg 2 must be a type, a tuple of types, or a union")
        }
        None => object.try_get_attr(name!("__class__"))?.map_or(Ok(false), |claimed| inherits(&claimed, class)),
    }
}

pub(super) fn default_is_subclass(class: &Value, ancestor: &Value) -> PyResult<bool> {
    if let (Some(class), Some(ancestor)) = (class.cast::<TypeData>(), ancestor.cast::<TypeData>()) {
        return Ok(class.is_subtype(ancestor));
    }
    if bases_of(class)?.is_none() {
        raise!(TYPE_ERROR, "issubclass() arg 1 must be a class");
    }
    if bases_of(ancestor)?.is_none() {
        raise!(TYPE_ERROR, "issubclass() arg 2 must be a class, a tuple of classes, or a union");
    }
    inherits(class, ancestor)
}

impl Type {
    /// Whether an instance's `__class__` could be anything but this type.
    #[inline]
    pub fn may_claim_another_class(&self) -> bool {
        match self.is_heap() {
            true => !self.has(flag::TELLS_ITS_CLASS),
            false => {
                crate::types::weakref::is_proxy(self) || self.is(&crate::types::native_function::METHOD_DESCRIPTOR)
            }
        }
    }
}
