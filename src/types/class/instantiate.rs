//! What calling a class does: `__new__`, and then `__init__`.

use super::TYPE;
use crate::object::Native;
use crate::prelude::*;
use crate::types::int;
use crate::types::list::LIST;
use crate::types::object::{Instance, OBJECT};
use crate::types::str::STR;

/// Whether the metaclass leaves calling to `type`.
#[inline(always)]
pub fn is_called_as_usual(class: &Type) -> bool {
    let call = |metaclass: &Type| metaclass.slot(|slots| slots.call).map(|call| call as usize);
    class.is_exact() || call(class.ty()) == call(&TYPE)
}

#[inline(always)]
pub fn call(class: &Type, args: Args) -> PyResult {
    // The everyday conversions have no arguments to bind and no `__init__` to run.
    if let ([object], []) = (args.values, args.names) {
        if class.is(&TYPE) {
            return Ok(object.ty().into());
        } else if class.is(&int::INT) {
            return int::construct(object).map(Value::from);
        } else if class.is(&STR) {
            return object.str().map(Value::from);
        } else if class.is(&LIST) {
            return Ok(List::from(object.to_buffer()?).into());
        }
    }
    initialise(class, new(class, args.anew())?, args.anew())
}

#[inline(always)]
fn new(class: &Type, args: Args) -> PyResult {
    match class.slot(|slots| slots.new) {
        Some(new) => new(class.as_value(), args.anew()),
        None => raise!(TYPE_ERROR, "cannot create '{}' instances", class.full_name()),
    }
}

/// Whether making an instance only takes a block: the class has `object`'s `__new__`, and is not abstract.
#[inline(always)]
pub fn has_default_allocation(class: &Type) -> bool {
    let constructor = |class: &Type| class.slot(|slots| slots.new).map(|new| new as usize);
    constructor(class) == constructor(&OBJECT) && !class.has(flag::ABSTRACT)
}

/// The `__new__` of a class that has an `__init__` of its own, and so may be given any arguments.
#[inline(always)]
pub fn allocate(class: &Type, args: Args) -> PyResult {
    if has_default_allocation(class) {
        return Ok(Ref::alloc_as(class, Instance).into());
    }
    new(class, args.anew())
}

/// Whether `init` is `object`'s, and would have no complaint: a class's own `__new__` may take any arguments.
#[inline(always)]
fn is_idle(init: Native, class: &Type, args: &Args) -> bool {
    let is_objects = OBJECT.slot(|slots| slots.init).is_some_and(|own| std::ptr::fn_addr_eq(own, init));
    is_objects && (args.values.is_empty() || !has_default_allocation(class) && !class.has(flag::ABSTRACT))
}

#[inline(always)]
pub fn initialise(class: &Type, instance: Value, args: Args) -> PyResult {
    if let Some(init) =
        instance.object_type().and_then(|ty| ty.slot(|slots| slots.init)).filter(|_| instance.is_a(class))
        && !is_idle(init, instance.ty(), &args)
    {
        check_init_result(&init(&instance, args.anew())?)?;
    }
    Ok(instance)
}

#[inline]
pub fn check_init_result(result: &Value) -> PyResult<()> {
    if !result.is_none() {
        raise!(TYPE_ERROR, "__init__() should return None, not '{}'", result.type_name());
    }
    Ok(())
}
