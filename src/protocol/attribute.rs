//! Getting and setting attributes.

use crate::object::stack;
use crate::prelude::*;
use crate::types::class::{self, shape};
use crate::types::function::{BoundMethod, BoundMethodData, FunctionData};
use crate::types::module::ModuleData;

impl Value {
    pub fn get_attr(&self, name: &Str) -> PyResult {
        self.find_attr(name).map_err(|error| error.about_attribute(self, name))?.ok_or_else(|| absent(self, name))
    }

    /// The attribute, or `None` where `get_attr` would raise `AttributeError`.
    pub fn try_get_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        self.find_attr(name).or_else(|error| error.unless(&exc::ATTRIBUTE_ERROR).map(|()| None))
    }

    /// The attribute, or `None` if it is absent. What runs on the way may still raise `AttributeError`.
    pub fn find_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        let found = match self.ty().slot(|slots| slots.get_attr) {
            None => generic_get_attr(self, name),
            _ if let Some(class) = self.as_usual_class() => class::find_attr(class, name),
            Some(get_attr) => stack::nested("", || get_attr(self, name)),
        };
        let is_absent = found.as_ref().map_or_else(|error| error.is(&exc::ATTRIBUTE_ERROR), Option::is_none);
        if is_absent
            && self.ty().is_heap()
            && let Some(fallback) = self.ty().lookup(name!("__getattr__"))
        {
            return self.call_bound(&fallback, Args::new(&[name.to_value()])).map(Some);
        }
        found
    }

    /// The class, if its metaclass looks attributes up as `type` does.
    #[inline(always)]
    pub fn as_usual_class(&self) -> Option<&Type> {
        let get_attr = |ty: &Type| ty.slot(|slots| slots.get_attr).map(|get| get as usize);
        self.cast().filter(|_| get_attr(self.ty()) == get_attr(&class::TYPE))
    }

    pub fn set_attr(&self, name: &Str, value: impl Into<Value>) -> PyResult<()> {
        self.change_attr(name, Some(value.into()))
    }

    /// Set the attribute, or with no value delete it.
    pub fn change_attr(&self, name: &Str, value: Option<Value>) -> PyResult<()> {
        self.ty().slot(|slots| slots.set_attr).unwrap_or(generic_set_attr)(self, name, value)
    }

    /// Apply `__get__` to this attribute of `class`, if it is a descriptor.
    #[inline]
    pub fn bind(self, instance: Option<&Value>, class: &Type) -> PyResult {
        match self.ty().slot(|slots| slots.descriptor_get) {
            Some(get) if self.ty().has(flag::BINDS_SELF) => get(&self, instance, class.as_value()),
            Some(get) => stack::nested("", || get(&self, instance, class.as_value())),
            None => Ok(self),
        }
    }

    /// A special method, bound. As for operators, only the type is looked at.
    #[inline]
    pub fn special(&self, name: &Str) -> PyResult<Option<Value>> {
        let bind = |found: Value| match found.exact::<FunctionData>() {
            Some(_) => Ok(BoundMethod::new(&found, self).into()),
            None => found.bind(Some(self), self.ty()),
        };
        self.ty().lookup(name).map(bind).transpose()
    }

    pub fn is_data_descriptor(&self) -> bool {
        self.ty().slot(|slots| slots.descriptor_set.is_some() && slots.descriptor_get.is_some())
    }

    /// One of the `members` of a built-in type, counted from the first of its root class.
    pub fn member(&self, index: usize) -> Value {
        self.record()[1 + index].get().present().unwrap_or_default()
    }

    pub fn set_member(&self, index: usize, value: impl Into<Value>) {
        self.record()[1 + index].set(value.into());
    }

    /// The type's name as error messages give it.
    pub fn type_name(&self) -> String {
        self.ty().full_name()
    }
}

/// What `object.__getattribute__` does: data descriptors, then the instance, then the class.
#[inline]
pub fn generic_get_attr(object: &Value, name: &Str) -> PyResult<Option<Value>> {
    let inherited = object.ty().lookup(name);
    if object.ty().has(flag::HAS_DICT)
        && !inherited.as_ref().is_some_and(Value::is_data_descriptor)
        && let Some(own) = shape::get(object, name)?
    {
        return Ok(Some(own));
    }
    inherited.map(|found| found.bind(Some(object), object.ty())).transpose()
}

pub fn generic_set_attr(object: &Value, name: &Str, value: Option<Value>) -> PyResult<()> {
    let inherited = object.ty().lookup(name);
    if let Some(descriptor) = &inherited
        && let Some(set) = descriptor.ty().slot(|slots| slots.descriptor_set)
    {
        return set(descriptor, object, value);
    }
    if !object.ty().has(flag::HAS_DICT) {
        let class = object.type_name();
        return Err(match inherited {
            Some(_) => error!(ATTRIBUTE_ERROR, "'{class}' object attribute '{name}' is read-only"),
            None => error!(
                ATTRIBUTE_ERROR,
                "'{class}' object has no attribute '{name}' and no __dict__ for setting new attributes"
            )
            .about_attribute(object, name),
        });
    }
    match value {
        Some(value) => shape::set(object, name, value),
        None => shape::dict_of(object).remove(name.as_value())?.map(drop).ok_or_else(|| no_attribute(object, name)),
    }
}

#[cold]
pub fn absent(object: &Value, name: &Str) -> Error {
    // A method has its function's attributes.
    let mut object = object;
    while let Some(method) = object.exact::<BoundMethodData>() {
        object = &method.function;
    }
    match (object.cast(), object.cast::<ModuleData>()) {
        (Some(class), _) => class::absent(class, name),
        (_, Some(module)) => module.absent(name),
        _ => no_attribute(object, name),
    }
}

#[cold]
pub fn no_attribute(object: &Value, name: &Str) -> Error {
    Error::no_attribute(["'", "' object has no attribute '"], object.ty(), object, name)
}
