//! Attributes and methods.

use super::common::*;
use crate::types::class::shape;
use crate::types::function::FunctionData;
use crate::types::property::{PropertyData, bound_class_method};
use crate::types::supers::{self, SUPER};
use crate::vm::attribute_cache::{Purpose, refill};
use crate::vm::fast::attributes::handler_for;

#[inline(always)]
fn learn(cx: &Context, object: &Value, name: &Str, purpose: Purpose) {
    if let Some(filled) = refill(cx, object, name, purpose) {
        cx.specialise(handler_for(cx.instruction, purpose, filled));
    }
}

/// What the type has under `name`, if it looks attributes up in the usual way and has no `__getattr__`.
#[inline(always)]
fn usual_lookup(object: &Value, name: &Str) -> Option<Value> {
    let ty = object.ty();
    ty.slot(|slots| slots.get_attr.is_none()).then(|| ty.lookup(name))?
}

/// Push a function and its `self`, or a blank and anything else.
#[inline(always)]
fn push_method(cx: &mut Context, function: Value, this: Option<Value>) -> PyResult<()> {
    let (under, over) = match this {
        Some(this) => (function, this),
        None => (Value::MISSING, function),
    };
    cx.push(under)?;
    cx.push(over)
}

/// The method that `callable(class, this).name` would bind, if `callable` is `super` and `this` an instance.
#[inline(always)]
pub(crate) fn super_method(callable: &Value, class: &Value, this: &Value, name: &Str) -> Option<Value> {
    let class = class.cast().filter(|class| this.is_a(class) && !this.is_a(&crate::types::class::TYPE));
    let found = supers::lookup_after(class.filter(|_| callable.is(SUPER.as_value()))?, this.ty(), name);
    found.filter(|found| found.ty().has(flag::BINDS_SELF))
}

general! {
    fn get_attr(cx, GetAttr { name, .. }) {
        let [object] = cx.sources()?;
        let name = cx.name(name);
        learn(cx, &object, name, Purpose::Get);
        let getter = usual_lookup(&object, name).and_then(|found| Some(found.exact::<PropertyData>()?.getter.get()));
        match getter.as_ref().and_then(Value::exact::<FunctionData>) {
            // An `AttributeError` from the getter would have to come back for `__getattr__`.
            Some(getter) if object.ty().lookup(name!("__getattr__")).is_none() => {
                cx.call(getter, Some(&object), Args::EMPTY)
            }
            _ => cx.push(object.get_attr(name)?),
        }
    }

    fn set_attr(cx, SetAttr { name, .. }) {
        let [value, object] = cx.sources()?;
        let name = cx.name(name);
        learn(cx, &object, name, Purpose::Set);
        object.set_attr(name, value)
    }

    fn delete_attr(cx, DeleteAttr { name, .. }) {
        let [object] = cx.sources()?;
        object.change_attr(cx.name(name), None)
    }

    fn load_method(cx, LoadMethod { name, .. }) {
        let [object] = cx.sources()?;
        let name = cx.name(name);
        // A value in a word has no header for a cache to check, and no attributes of its own.
        let is_object = object.header().is_some();
        if is_object {
            learn(cx, &object, name, Purpose::Call);
        }
        if let Some(method) = usual_lookup(&object, name).filter(|found| found.ty().has(flag::BINDS_SELF))
            && (!is_object || shape::get(&object, name)?.is_none())
        {
            return push_method(cx, method, Some(object));
        }
        match bound_class_method(&object, name) {
            Some(function) => push_method(cx, function, Some(object)),
            None => push_method(cx, object.get_attr(name)?, None),
        }
    }

    fn load_super_method(cx, LoadSuperMethod { name }) {
        let this = cx.pop();
        let class = cx.pop();
        let callable = cx.pop();
        let name = cx.name(name);
        if let Some(method) = super_method(&callable, &class, &this, name) {
            return push_method(cx, method, Some(this));
        }
        push_method(cx, callable.call(&[])?.get_attr(name)?, None)
    }
}
