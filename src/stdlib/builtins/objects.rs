//! The built-in functions that ask an object about itself.

use crate::prelude::*;
use crate::types::class::dunder::attribute_name;
use crate::types::class::{build_class, is_instance, is_subclass};
use crate::types::function::Function;

fn sorted_names(names: &Value) -> PyResult<List> {
    let names = List::from(names.to_buffer()?);
    names.sort(None, false).map(|()| names)
}

fn leave(code: &Value) -> PyResult<()> {
    Err(Error::new(&exc::SYSTEM_EXIT, code))
}

functions! { pub static FUNCTIONS;
    /// The magnitude of a number.
    #[intrinsic(Abs)]
    fn abs(x: &Value, /) -> Value { x.abs() }
    /// The quotient, rounded down, and the remainder.
    #[intrinsic(DivMod)]
    fn divmod(x: &Value, y: &Value, /) -> Value {
        crate::types::int::binary(BinaryOp::DivMod, x, y).unwrap_or_else(|| x.binary(BinaryOp::DivMod, y))
    }
    /// `base ** exp`, modulo `mod` if that is given.
    #[intrinsic(Pure)]
    fn pow(base: &Value, exp: &Value, r#mod: &Value = Value::NONE_REF) -> Value { base.pow_mod(exp, r#mod) }
    /// A number that equal objects share, by which dicts and sets find them.
    #[intrinsic(Pure)]
    fn hash(obj: &Value, /) -> i64 { obj.hash() }
    /// A number that no other object has while this one lives.
    fn id(obj: &Value, /) -> u64 {
        obj.header().inspect(|header| header.mark(crate::object::Mark::Identified, true));
        Ok(obj.bits())
    }
    /// The object as text that tells what it is, often as it would be written in source.
    fn repr(obj: &Value, /) -> Str { obj.repr() }
    /// Whether the object can be called.
    fn callable(obj: &Value, /) -> bool { Ok(obj.is_callable()) }
    /// Whether the object is an instance of the class, or of any in a tuple or a union.
    #[intrinsic(IsInstance)]
    fn isinstance(obj: &Value, class_or_tuple: &Value, /) -> bool { is_instance(obj, class_or_tuple) }
    /// Whether a class derives from another, or from any in a tuple or a union.
    fn issubclass(cls: &Value, class_or_tuple: &Value, /) -> bool { is_subclass(cls, class_or_tuple) }

    /// The attribute of that name, or the default if there is none.
    #[intrinsic(GetAttr)]
    fn getattr(obj: &Value, name: &Value, default?: Value, /) -> Value {
        match default {
            Some(default) => Ok(obj.try_get_attr(attribute_name(name)?)?.unwrap_or(default)),
            None => obj.get_attr(attribute_name(name)?),
        }
    }
    /// Whether the object has an attribute of that name.
    #[intrinsic(HasAttr)]
    fn hasattr(obj: &Value, name: &Value, /) -> bool { Ok(obj.try_get_attr(attribute_name(name)?)?.is_some()) }
    /// Set the attribute of that name.
    fn setattr(obj: &Value, name: &Value, value: Value, /) { obj.set_attr(attribute_name(name)?, value) }
    /// Delete the attribute of that name.
    fn delattr(obj: &Value, name: &Value, /) { obj.change_attr(attribute_name(name)?, None) }
    /// The sorted names of an object's attributes, or of the variables in scope.
    fn dir(obj?: &Value, /) -> List {
        let Some(obj) = obj else {
            return sorted_names(&super::evaluation::locals()?.call_method(name!("keys"), &[])?);
        };
        sorted_names(&obj.call_special(name!("__dir__"), &[])?.unwrap_or_default())
    }
    /// An object's `__dict__`, or the variables in scope.
    fn vars(obj?: &Value, /) -> Value {
        let Some(obj) = obj else { return super::evaluation::locals() };
        obj.try_get_attr(name!("__dict__"))?
            .ok_or_else(|| error!(TYPE_ERROR, "vars() argument must have __dict__ attribute"))
    }
    /// Print the documentation of an object, or of the module that a string names.
    fn help(..args) -> Value { crate::vm::import::module("_help")?.get_attr(name!("show"))?.call_with(args) }

    /// End the program.
    fn exit(code: &Value = Value::NONE_REF) { leave(code) }
    /// End the program.
    fn quit(code: &Value = Value::NONE_REF) { leave(code) }
    /// What a `class` statement calls.
    fn __build_class__(body: &Function, name: &Str, /, *bases, **options) -> Value {
        build_class(body, name, bases, options.to_dict()?)
    }
}
