//! How an ordinary object describes itself to `copy` and `pickle`: the bodies of `__reduce_ex__` and `__getstate__`.

use super::class::shape;
use super::dict::{DICT, DictData};
use super::list::{LIST, ListData};
use super::module::Module;
use super::object::{Instance, overrides};
use super::tuple::TupleData;
use crate::prelude::*;

pub fn from_copyreg(name: &Str) -> PyResult {
    let loaded = crate::upcalls::modules().get_name(name!("copyreg")).and_then(|module| module.downcast().ok());
    let found = loaded.and_then(|module: Module| module.dict().get_name(name));
    found.map_or_else(|| crate::upcalls::import("copyreg")?.get_attr(name), Ok)
}

fn cannot_pickle(object: &Value) -> Error {
    error!(TYPE_ERROR, "cannot pickle '{}' object", object.type_name())
}

fn slot_names(class: &Type) -> PyResult<Buffer<Value>> {
    let names = match class.own(name!("__slotnames__")) {
        None if class.lookup(name!("__slots__")).is_none() => Value::NONE,
        None => from_copyreg(name!("_slotnames"))?.call_on(class.as_value())?,
        Some(known) => known,
    };
    match names.cast::<ListData>() {
        Some(_) => names.to_buffer(),
        None if names.is_none() => Ok(Buffer::new_in(Heap)),
        None => {
            raise!(TYPE_ERROR, "{}.__slotnames__ should be a list or None, not {}", class.name(), names.type_name())
        }
    }
}

/// The object's attributes: a dict, a pair of that and a dict of its slots, or `None`.
pub fn state(object: &Value) -> PyResult {
    let attributes = object.ty().has(flag::HAS_DICT).then(|| shape::dict_of(object)).filter(|dict| !dict.is_empty());
    let slots = Dict::new();
    for name in slot_names(object.ty())? {
        let value = object.try_get_attr(super::class::dunder::attribute_name(&name)?)?;
        value.map(|value| slots.insert(name, value)).transpose()?;
    }
    Ok(if slots.is_empty() { attributes.into() } else { (attributes, slots).into() })
}

/// What the object wants its class's `__new__` to be given.
fn constructor_arguments(object: &Value) -> PyResult<Option<(Tuple, Option<Dict>)>> {
    let Some(both) = object.call_special(name!("__getnewargs_ex__"), &[])? else {
        let positional = object.call_special(name!("__getnewargs__"), &[])?.map(Value::downcast).transpose();
        let wrong =
            |other: Value| error!(TYPE_ERROR, "__getnewargs__ should return a tuple, not '{}'", other.type_name());
        return Ok(positional.map_err(wrong)?.map(|positional| (positional, None)));
    };
    let wrong = |which, kind, value: &Value| {
        let given = value.type_name();
        error!(TYPE_ERROR, "{which} item of the tuple returned by __getnewargs_ex__ must be a {kind}, not '{given}'")
    };
    match both.cast::<TupleData>().map(|both| both.items()) {
        Some([positional, keywords]) => {
            let positional = positional.cast().cloned().ok_or_else(|| wrong("first", "tuple", positional))?;
            let keywords = keywords.cast::<DictData>().ok_or_else(|| wrong("second", "dict", keywords))?;
            Ok(Some((positional, Some(keywords.clone()).filter(|keywords| !keywords.is_empty()))))
        }
        Some(items) => raise!(VALUE_ERROR, "__getnewargs_ex__ should return a tuple of len 2, not {}", items.len()),
        None => raise!(TYPE_ERROR, "__getnewargs_ex__ should return a tuple, not '{}'", both.type_name()),
    }
}

/// How to make the object again: a function, its arguments, the state, the items and the entries.
pub fn recipe(object: &Value, protocol: isize) -> PyResult {
    let class = object.ty().clone();
    if protocol < 2 {
        return from_copyreg(name!("_reduce_ex"))?.call(&[object.clone(), protocol.into()]);
    } else if class.slot(|slots| slots.new).is_none() {
        return Err(cannot_pickle(object));
    }
    let arguments = constructor_arguments(object)?;
    let (is_list, is_dict) = (object.is_a(&LIST), object.is_a(&DICT));
    let hides_contents =
        !is_list && !is_dict && (object.cast::<Instance>().is_none() || !class.spec.members.is_empty());
    if hides_contents && arguments.is_none() && !overrides(&class, name!("__getstate__")) {
        return Err(cannot_pickle(object));
    }
    let (function, arguments) = match arguments.unwrap_or((Tuple::empty(), None)) {
        (positional, Some(keywords)) => (name!("__newobj_ex__"), (class, positional, keywords).into()),
        (positional, None) => {
            (name!("__newobj__"), Tuple::from_slice(&[&[class.into()], positional.items()].concat())?.into())
        }
    };
    let state = object.call_method(name!("__getstate__"), &[])?;
    let items = is_list.then(|| object.get_iter()).transpose()?;
    let entries = is_dict.then(|| object.call_method(name!("items"), &[])?.get_iter()).transpose()?;
    Ok(Tuple::from([from_copyreg(function)?, arguments, state, items.into(), entries.into()]).into())
}

/// The recipe for something that is found as an attribute.
pub fn attribute_of(owner: &Value, name: impl Into<Value>) -> PyResult {
    Ok((crate::upcalls::builtin(name!("getattr"))?, (owner, name.into())).into())
}
