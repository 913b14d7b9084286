//! Attributes and methods.

use super::common::*;
use crate::types::class::shape;
use crate::types::function::FunctionData;
use crate::types::property::{PropertyData, method_parts};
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

/// A function and its `self`, or a blank and anything else.
#[inline(always)]
pub(crate) fn method_of(object: Value, name: &Str) -> PyResult<[Value; 2]> {
    let parts = match usual_lookup(&object, name) {
        Some(found) if found.ty().slot(|slots| slots.descriptor_set.is_some()) => None,
        Some(_) if object.header().is_some() && shape::get(&object, name)?.is_some() => None,
        Some(method) if method.ty().has(flag::BINDS_SELF) => return Ok([method, object]),
        Some(found) => method_parts(found, Some(&object), object.ty()),
        None => (object.as_usual_class())
            .filter(|class| !class.ty().lookup(name).is_some_and(|found| found.is_data_descriptor()))
            .and_then(|class| method_parts(class.lookup(name)?, None, class)),
    };
    parts.map_or_else(|| Ok([Value::MISSING, object.get_attr(name)?]), Ok)
}

/// The same of `callable()`, where that is usually `super` in a method of `class`.
#[inline(always)]
pub(crate) fn method_after(callable: &Value, class: &Value, this: &Value, name: &Str) -> PyResult<[Value; 2]> {
    let parts = class.cast().filter(|_| callable.is(SUPER.as_value())).and_then(|class| {
        let searched = supers::searched_for(class, this)?;
        let instance = Some(this).filter(|this| !this.is(searched.as_value()));
        method_parts(supers::lookup_after(class, searched, name)?, instance, searched)
    });
    parts.map_or_else(|| Ok([Value::MISSING, callable.call(&[])?.get_attr(name)?]), Ok)
}

general! {
    fn get_attr(cx, GetAttr { name, .. }) {
        let [object] = cx.sources()?;
        let name = cx.name(name);
        learn(cx, &object, name, Purpose::Get);
        // An `AttributeError` from a getter would have to come back for `__getattr__`.
        let is_alone = |_: &Value| !object.ty().is_heap() || object.ty().lookup(name!("__getattr__")).is_none();
        let is_never_hidden = |found: &Value| !object.ty().has(flag::HAS_DICT) || found.is_data_descriptor();
        let Some(found) = usual_lookup(&object, name).filter(is_never_hidden).filter(is_alone) else {
            return cx.push(object.get_attr(name)?);
        };
        let property = found.exact::<PropertyData>();
        let getter = property.map(|it| it.getter.get()).or_else(|| found.ty().is_heap().then(|| found.ty().lookup(name!("__get__")))?);
        match getter.as_ref().and_then(Value::exact::<FunctionData>) {
            Some(getter) if property.is_some() => cx.call(getter, Some(&object), Args::EMPTY),
            Some(get) => cx.call(get, Some(&found), Args::new(&[object.clone(), object.ty().into()])),
            None => cx.push(found.bind(Some(&object), object.ty()).map_err(|error| error.about_attribute(&object, name))?),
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
        if object.header().is_some() {
            learn(cx, &object, name, Purpose::Call);
        }
        let [under, over] = method_of(object, name)?;
        cx.push(under)?;
        cx.push(over)
    }

    fn load_super_method(cx, LoadSuperMethod { name }) {
        let this = cx.pop();
        let class = cx.pop();
        let callable = cx.pop();
        let [under, over] = method_after(&callable, &class, &this, cx.name(name))?;
        cx.push(under)?;
        cx.push(over)
    }
}
