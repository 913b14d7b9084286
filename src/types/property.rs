//! `property`, `classmethod` and `staticmethod`: the descriptors that classes are written with.

use std::cell::Cell;

use super::function::{BoundMethod, FunctionData};
use super::native_function::NativeFunctionData;
use crate::prelude::*;

#[derive(Default)]
pub struct PropertyData {
    pub getter: Field<Value>,
    pub setter: Field<Value>,
    deleter: Field<Value>,
    doc: Field<Value>,
    name: Field<Option<Value>>,
    /// The docstring is the getter's, so a new getter brings its own.
    has_getter_doc: Cell<bool>,
}

/// The callable inside a class method or a static method.
pub struct WrappedData {
    pub callable: Field<Value>,
}

type Property = Ref<PropertyData>;
type Wrapped = Ref<WrappedData>;

payload!(PropertyData, PROPERTY, trace: getter, setter, deleter, doc, name);
payload!(WrappedData, CLASS_METHOD, trace: callable);

py_type! {
    /// An attribute that functions get, set and delete.
    pub static PROPERTY: PropertyData = "property" {
        flags: SUBCLASSABLE,
        methods: [PROPERTY_METHODS],
        slots: { descriptor_get: Property::get, descriptor_set: Property::set },
    }

    /// Makes a function a method whose first argument is the class.
    pub static CLASS_METHOD: WrappedData = "classmethod" {
        flags: SUBCLASSABLE | HAS_DICT | GENERIC,
        methods: [WRAPPED_METHODS],
        slots: {
            descriptor_get: |this: &Wrapped, _, class| Ok(BoundMethod::new(&this.callable.get(), class).into()),
            repr: |this: &Wrapped| Ok(format!("<classmethod({})>", this.callable.get().repr()?).into()),
        },
    }

    /// Makes a function in a class stay unbound.
    pub static STATIC_METHOD: WrappedData = "staticmethod" {
        flags: SUBCLASSABLE | HAS_DICT | GENERIC,
        methods: [WRAPPED_METHODS],
        slots: {
            descriptor_get: |this: &Wrapped, _, _| Ok(this.callable.get()),
            call: |this: &Wrapped, args| this.callable.get().call_with(args),
            repr: |this: &Wrapped| Ok(format!("<staticmethod({})>", this.callable.get().repr()?).into()),
        },
    }
}

/// What binding a method of `class` would give, taken apart: a callable and its first argument, or a blank and a callable.
#[inline(always)]
pub fn method_parts(found: Value, instance: Option<&Value>, class: &Type) -> Option<[Value; 2]> {
    match (found.cast::<WrappedData>(), instance) {
        (Some(method), _) if method.is_exact() => Some([method.callable.get(), class.into()]),
        (Some(method), _) if method.ty().is(&STATIC_METHOD) => Some([Value::MISSING, method.callable.get()]),
        (_, Some(instance)) if found.ty().has(flag::BINDS_SELF) => Some([found, instance.clone()]),
        _ if found.exact::<FunctionData>().is_some() || found.exact::<NativeFunctionData>().is_some() => {
            Some([Value::MISSING, found])
        }
        _ => None,
    }
}

fn is_abstract(function: &Value) -> PyResult<bool> {
    function.try_get_attr(name!("__isabstractmethod__"))?.map_or(Ok(false), |flag| flag.is_true())
}

impl Property {
    fn name(&self) -> PyResult<Option<Value>> {
        self.name.get().map_or_else(|| self.getter.get().try_get_attr(name!("__name__")), |name| Ok(Some(name)))
    }

    fn accessor(&self, function: &Field<Value>, role: &str, instance: &Value) -> PyResult {
        if function.get().is_none() {
            let name =
                self.name()?.map(|name| name.repr()).transpose()?.map(|name| format!(" {name}")).unwrap_or_default();
            raise!(ATTRIBUTE_ERROR, "property{name} of '{}' object has no {role}", instance.ty().qualname());
        }
        Ok(function.get())
    }

    fn get(&self, instance: Option<&Value>, _class: &Value) -> PyResult {
        instance.map_or_else(
            || Ok(self.into()),
            |instance| self.accessor(&self.getter, "getter", instance)?.call_on(instance),
        )
    }

    fn set(&self, instance: &Value, value: Option<Value>) -> PyResult<()> {
        match value {
            Some(value) => self.accessor(&self.setter, "setter", instance)?.call(&[instance.clone(), value]).map(drop),
            None => self.accessor(&self.deleter, "deleter", instance)?.call_on(instance).map(drop),
        }
    }

    /// A copy with another getter, setter or deleter, by its place among those three.
    fn with(&self, place: usize, function: &Value) -> PyResult {
        let doc = if self.has_getter_doc.get() { Value::NONE } else { self.doc.get() };
        let mut parts = [self.getter.get(), self.setter.get(), self.deleter.get(), doc];
        if !function.is_none() {
            parts[place] = function.clone();
        }
        let copy = self.ty().as_value().call(&parts)?;
        copy.cast::<PropertyData>().inspect(|copy| copy.name.set(self.name.get()));
        Ok(copy)
    }

    fn set_doc(&self, given: Value) -> PyResult<()> {
        let getter = Some(self.getter.get()).filter(|getter| given.is_none() && !getter.is_none());
        let inherited = getter.map(|getter| getter.try_get_attr(name!("__doc__"))).transpose()?.flatten();
        self.has_getter_doc.set(inherited.as_ref().is_some_and(|doc| !doc.is_none()));
        self.doc.set(inherited.unwrap_or(given));
        // A subclass's own `__doc__` would hide ours.
        match self.is_exact() {
            true => Ok(()),
            false if self.has_getter_doc.get() => self.as_value().set_attr(name!("__doc__"), self.doc.get()),
            false => self
                .as_value()
                .set_attr(name!("__doc__"), self.doc.get())
                .or_else(|error| error.unless(&exc::ATTRIBUTE_ERROR)),
        }
    }
}

methods! { static PROPERTY_METHODS;
    /// Make a property that has no functions yet.
    fn __new__(class: &Type, .._args) -> Property { Ok(Ref::alloc_as(class, PropertyData::default())) }
    /// Take the functions that get, set and delete the attribute.
    fn __init__(
        this: &Property, fget: Value = Value::NONE, fset: Value = Value::NONE, fdel: Value = Value::NONE,
        doc: Value = Value::NONE
    ) {
        this.getter.set(fget);
        this.setter.set(fset);
        this.deleter.set(fdel);
        this.name.set(None);
        this.set_doc(doc)
    }
    /// A copy of the property with this getter.
    fn getter(this: &Property, function: &Value, /) -> Value { this.with(0, function) }
    /// A copy of the property with this setter.
    fn setter(this: &Property, function: &Value, /) -> Value { this.with(1, function) }
    /// A copy of the property with this deleter.
    fn deleter(this: &Property, function: &Value, /) -> Value { this.with(2, function) }
    /// Learn the attribute's name, for error messages.
    fn __set_name__(this: &Property, *args) {
        let [_owner, name] = args else {
            raise!(TYPE_ERROR, "__set_name__() takes 2 positional arguments but {} were given", args.len())
        };
        this.name.set(Some(name.clone()));
        Ok(())
    }
    @getter fn fget(this: &Property) -> Value { Ok(this.getter.get()) }
    @getter fn fset(this: &Property) -> Value { Ok(this.setter.get()) }
    @getter fn fdel(this: &Property) -> Value { Ok(this.deleter.get()) }
    @getter fn __doc__(this: &Property) -> Value { Ok(this.doc.get()) }
    @setter fn __doc__(this: &Property, doc: Value = Value::NONE) {
        this.doc.set(doc);
        Ok(())
    }
    @getter fn __name__(this: &Property) -> Value {
        this.name()?.ok_or_else(|| error!(ATTRIBUTE_ERROR, "'property' object has no attribute '__name__'"))
    }
    @setter fn __name__(this: &Property, name?: Value) {
        this.name.set(name);
        Ok(())
    }
    @getter fn __isabstractmethod__(this: &Property) -> bool {
        Ok(is_abstract(&this.getter.get())? || is_abstract(&this.setter.get())? || is_abstract(&this.deleter.get())?)
    }
}

/// A class method or a static method of `callable`.
pub fn wrap(kind: &Type, callable: Value) -> Value {
    Ref::alloc_as(kind, WrappedData { callable: Field::new(callable) }).into()
}

methods! { static WRAPPED_METHODS;
    /// Make a wrapper that has no function yet.
    fn __new__(class: &Type, .._args) -> Value { Ok(wrap(class, Value::NONE)) }
    /// Wrap a function, and take on its name and docstring.
    fn __init__(this: &Wrapped, function: &Value, /) {
        this.callable.set(function.clone());
        for name in [name!("__module__"), name!("__name__"), name!("__qualname__"), name!("__doc__")] {
            function.try_get_attr(name)?.map(|value| this.as_value().set_attr(name, value)).transpose()?;
        }
        Ok(())
    }
    @getter fn __func__(this: &Wrapped) -> Value { Ok(this.callable.get()) }
    @getter fn __wrapped__(this: &Wrapped) -> Value { Ok(this.callable.get()) }
    @getter fn __annotations__(this: &Wrapped) -> Value { this.callable.get().get_attr(name!("__annotations__")) }
    @getter fn __annotate__(this: &Wrapped) -> Value { this.callable.get().get_attr(name!("__annotate__")) }
    @getter fn __isabstractmethod__(this: &Wrapped) -> bool { is_abstract(&this.callable.get()) }
}
