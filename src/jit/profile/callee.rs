//! What an op has called, in a form that compiled code can check for.

use std::ptr;

use crate::jit::kinds::Kinds;
use crate::object::{Method, Spec};
use crate::prelude::*;

/// What an op has called. Nothing here is kept alive: compiled code checks for it again.
#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    Function,
    /// A Python function with its first argument.
    Bound,
    Native,
    /// A method of a built-in type, whose descriptor is immortal, and the type of its receiver if that is one too.
    Descriptor {
        descriptor: u64,
        method: Lasting<Method>,
        receiver: Option<BuiltinType>,
    },
    /// A built-in type; for a loop, that of its iterator.
    Type(BuiltinType),
    Class(PlainClass),
    /// A class whose attribute is a property with a Python getter, and where that property is.
    Getter {
        version: u32,
        property: *const Value,
    },
    /// A method that `super()` has found: the version of the instance's type, and the addresses of the class that the
    /// search started after and of the method.
    Super {
        version: u32,
        class: u64,
        method: u64,
    },
    /// A class that defines the op's operator, and where that method is.
    Operator {
        version: u32,
        method: *const Value,
    },
}

/// A class whose instances need only a block, and an `__init__` that is written in Python.
#[derive(Clone, Copy, PartialEq)]
pub struct PlainClass {
    pub version: u32,
    pub init: *const Value,
    /// The shape of a new instance, and the size that goes with it.
    pub shape: u32,
    pub size: usize,
}

/// A static, which is known by its address.
pub struct Lasting<T: 'static>(pub &'static T);

impl<T> Copy for Lasting<T> {}

impl<T> Clone for Lasting<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> PartialEq for Lasting<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

/// A built-in type, which is immortal: its address, and its declaration.
#[derive(Clone, Copy, PartialEq)]
pub struct BuiltinType {
    pub address: u64,
    spec: Lasting<Spec>,
}

impl BuiltinType {
    pub(super) fn of(ty: &Type) -> Option<BuiltinType> {
        (!ty.is_heap()).then(|| BuiltinType { address: ty.as_value().bits(), spec: Lasting(ty.spec) })
    }

    pub fn name(self) -> &'static str {
        self.spec.0.name
    }
}

pub(super) fn plain_class(class: &Type) -> Option<Callee> {
    let init =
        class.locate(name!("__init__")).filter(|_| crate::types::class::instantiate::has_default_allocation(class))?;
    let is_function = class.lookup(name!("__init__")).is_some_and(|init| Kinds::of(&init) == Kinds::FUNCTION);
    let (shape, size) = (class.first_shape.get(), class.layout.fixed_size()? + class.record_size());
    is_function.then_some(Callee::Class(PlainClass {
        version: class.assigned_version()?,
        init: init.as_ptr(),
        shape,
        size,
    }))
}
