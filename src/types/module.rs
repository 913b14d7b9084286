//! `module`, and how one that is written in Rust is declared.

use super::class::shape;
use super::native_function::NativeFunction;
use crate::object::{Method, StaticType};
use crate::prelude::*;
use crate::protocol::generic_get_attr;

/// A module is nothing but its attributes.
pub struct ModuleData;

pub type Module = Ref<ModuleData>;

payload!(ModuleData, MODULE);

py_type! {
    /// A namespace that `import` makes.
    pub static MODULE: ModuleData = "module" {
        flags: SUBCLASSABLE | HAS_DICT,
        methods: [METHODS],
        slots: { get_attr: Module::get_attr, repr: Module::repr },
    }
}

/// A module written in Rust. Nothing in it is made until it is imported.
pub struct NativeModule {
    pub name: &'static str,
    pub doc: &'static str,
    pub functions: &'static [&'static [Method]],
    pub types: &'static [&'static StaticType],
    /// Adds whatever else the module has.
    pub attributes: Option<fn(&Dict) -> PyResult<()>>,
}

impl NativeModule {
    pub fn fill(&self, module: &Module) -> PyResult<()> {
        let dict = module.dict();
        dict.define("__doc__", self.doc)?;
        dict.table
            .borrow_mut()
            .reserve(self.types.len() + self.functions.iter().map(|table| table.len()).sum::<usize>())?;
        for function in self.functions.iter().copied().flatten() {
            dict.define(function.name, NativeFunction::new(function, module.to_value()))?;
        }
        for ty in self.types {
            dict.define(ty.spec.name.rsplit('.').next().unwrap_or_default(), ty.uncounted())?;
        }
        self.attributes.map_or(Ok(()), |add| add(&dict))
    }
}

impl Module {
    pub fn new(name: &Str) -> PyResult<Module> {
        let module = Ref::alloc(ModuleData);
        module.initialise(name, Value::NONE_REF).map(|()| module)
    }

    fn initialise(&self, name: &Str, doc: &Value) -> PyResult<()> {
        let dict = self.dict();
        dict.define("__name__", name)?;
        dict.define("__doc__", doc)?;
        ["__package__", "__loader__", "__spec__"].into_iter().try_for_each(|name| dict.define(name, ()))
    }

    pub fn dict(&self) -> Dict {
        shape::dict_of(self.as_value())
    }

    /// An attribute that should be text, such as `__name__`.
    pub fn text(&self, name: &Str) -> Option<Str> {
        self.dict().get_name(name)?.downcast().ok()
    }

    fn get_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        crate::upcalls::wake_for_attribute(name)?;
        if let Some(found) = generic_get_attr(self.as_value(), name)? {
            return Ok(Some(found));
        }
        self.dict().get_name(name!("__getattr__")).map(|fallback| fallback.call_on(name.as_value())).transpose()
    }

    pub fn absent(&self, name: &Str) -> Error {
        let error = match self.text(name!("__name__")) {
            Some(module) if crate::upcalls::is_initialising(self) => error!(
                ATTRIBUTE_ERROR,
                "partially initialized module '{module}'{} has no attribute '{name}' (most likely due to a circular \
                 import)",
                self.text(name!("__file__")).map(|file| format!(" from '{file}'")).unwrap_or_default()
            ),
            Some(module) => error!(ATTRIBUTE_ERROR, "module '{module}' has no attribute '{name}'"),
            None => error!(ATTRIBUTE_ERROR, "module has no attribute '{name}'"),
        };
        error.about_attribute(self.as_value(), name)
    }

    fn repr(&self) -> PyResult<Str> {
        let name = self.text(name!("__name__")).unwrap_or_else(|| "?".into());
        let origin = match self.text(name!("__file__")) {
            Some(file) => format!(" from {}", file.as_value().repr()?),
            None if crate::upcalls::is_embedded(&name.to_string()) => " (built-in)".to_owned(),
            None => String::new(),
        };
        Ok(format!("<module {}{origin}>", name.as_value().repr()?).into())
    }
}

methods! { static METHODS;
    /// Make an empty module.
    fn __new__(class: &Type, .._args) -> Module { Ok(Ref::alloc_as(class, ModuleData)) }
    /// Give the module its name and docstring.
    fn __init__(module: &Module, name: &Str, doc: &Value = Value::NONE_REF) { module.initialise(name, doc) }
    /// The names in the module.
    fn __dir__(module: &Module) -> Value {
        let Ok::<Dict, _>(dict) = module.as_value().get_attr(name!("__dict__"))?.downcast() else {
            raise!(TYPE_ERROR, "<module>.__dict__ is not a dictionary")
        };
        match dict.get_name(name!("__dir__")) {
            Some(dir) => dir.call(&[]),
            None => Ok(List::collect(dict.iter().map(|(name, _)| name))?.into()),
        }
    }
    /// The annotations of the module's variables, evaluated when they are first read.
    @getter fn __annotations__(module: &Module) -> Value {
        let dict = module.dict();
        if let Some(annotations) = dict.get_name(name!("__annotations__")) {
            return Ok(annotations);
        }
        let annotations = super::function::evaluate_annotations(dict.get_name(name!("__annotate__")))?;
        if !crate::upcalls::is_initialising(module) {
            dict.define("__annotations__", &annotations)?;
        }
        Ok(annotations.into())
    }
    @getter fn __annotate__(module: &Module) -> Option<Value> { Ok(module.dict().get_name(name!("__annotate__"))) }
    @setter fn __annotate__(module: &Module, annotate?: &Value) {
        let annotate = super::function::new_annotate(annotate)?;
        if !annotate.is_none() {
            module.dict().remove(name!("__annotations__").as_value())?;
        }
        module.dict().define("__annotate__", annotate)
    }
    @setter fn __annotations__(module: &Module, annotations?: Value) {
        module.dict().remove(name!("__annotate__").as_value())?;
        match annotations {
            Some(annotations) => module.dict().define("__annotations__", annotations),
            None => module.dict().remove(name!("__annotations__").as_value()).map(drop),
        }
    }
}
