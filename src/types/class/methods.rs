//! The methods and attributes of `type`.

use super::create::{best_base, check_name, linearise, new_class, update_mro};
use super::relations::{default_is_instance, default_is_subclass};
use crate::object::TypeData;
use crate::prelude::*;
use crate::protocol::generic_set_attr;
use crate::types::function::{evaluate_annotations, new_annotate};
use crate::types::native_function::{docstring, signature};
use crate::types::object::gather_names;

pub fn find_attr(class: &Type, name: &Str) -> PyResult<Option<Value>> {
    let of_metaclass = class.ty().lookup(name);
    if !of_metaclass.as_ref().is_some_and(Value::is_data_descriptor)
        && let Some(own) = class.lookup(name)
    {
        return own.bind(None, class).map(Some);
    }
    of_metaclass.map(|found| found.bind(Some(class.as_value()), class.ty())).transpose()
}

pub fn absent(class: &Type, name: &Str) -> Error {
    Error::no_attribute(["type object '", "' has no attribute '"], class, class.as_value(), name)
}

fn check_mutable(class: &Type, name: &dyn std::fmt::Display) -> PyResult<()> {
    if !class.is_heap() {
        raise!(TYPE_ERROR, "cannot set '{name}' attribute of immutable type '{}'", class.full_name());
    }
    Ok(())
}

pub fn set_attr(class: &Type, name: &Str, value: Option<Value>) -> PyResult<()> {
    check_mutable(class, name)?;
    if class.ty().lookup(name).is_some_and(|found| found.ty().slot(|slots| slots.descriptor_set.is_some())) {
        return generic_set_attr(class.as_value(), name, value);
    }
    change(class, name, value)
}

fn change(class: &Type, name: &Str, value: Option<Value>) -> PyResult<()> {
    check_mutable(class, name)?;
    let is_deletion = value.is_none();
    match class.define(name, value)? {
        None if is_deletion => Err(absent(class, name)),
        _ => Ok(()),
    }
}

/// The new value of an attribute that every class must have.
fn required<'a>(class: &Type, name: &str, value: Option<&'a Value>) -> PyResult<&'a Value> {
    check_mutable(class, &name)?;
    value
        .ok_or_else(|| error!(TYPE_ERROR, "cannot delete '{name}' attribute of immutable type '{}'", class.full_name()))
}

fn required_as<T: Payload>(class: &Type, name: &str, kind: &str, value: Option<&Value>) -> PyResult<Ref<T>> {
    let given = required(class, name, value)?.clone().downcast();
    given.map_err(|other| {
        error!(TYPE_ERROR, "can only assign {kind} to {}.{name}, not '{}'", class.full_name(), other.type_name())
    })
}

fn set_bases(class: &Type, bases: Tuple) -> PyResult<()> {
    if bases.is_empty() {
        raise!(TYPE_ERROR, "can only assign non-empty tuple to {}.__bases__, not ()", class.full_name());
    }
    if bases.items().iter().filter_map(Value::cast::<TypeData>).any(|base| base.is_subtype(class)) {
        raise!(TYPE_ERROR, "a __bases__ item causes an inheritance cycle");
    }
    let new = best_base(bases.items())?;
    let old = class.base().unwrap_or_else(|| class.clone());
    if !old.is_laid_out_like(&new) {
        raise!(
            TYPE_ERROR,
            "__bases__ assignment: '{}' object layout differs from '{}'",
            new.full_name(),
            old.full_name()
        );
    }
    let adopt = |base: Type, bases: Tuple| {
        class.class().base.set(Some(base));
        let previous = class.class().bases.replace(bases);
        class.register_with_bases();
        let mut family = Vec::new();
        class.for_each_descendant(|descendant| family.push(descendant.clone()));
        for class in &family {
            // Until it has its new MRO, it has left classes that it still searches.
            class.class().hears_of_changes.set(false);
            class.note_change();
        }
        // A class's MRO is longer than its bases', so this order has each after them.
        family.sort_by_key(|class| class.mro().len());
        (previous, family.iter().try_for_each(update_mro))
    };
    let (previous, outcome) = adopt(new, bases);
    super::forget_everything();
    outcome.or_else(|error| adopt(old, previous).1.and(Err(error)))
}

fn annotate_function(class: &Type) -> Option<Value> {
    class.own(name!("__annotate__")).or_else(|| class.own(name!("__annotate_func__"))).filter(|_| class.is_heap())
}

methods! { pub static METHODS;
    /// Make a class from its name, its bases and its namespace.
    fn __new__(metaclass: &Type, ..args) -> Value {
        let [name, bases, namespace] = args.positional() else {
            if metaclass.is(&super::TYPE) && args.names.is_empty() {
                raise!(TYPE_ERROR, "type() takes 1 or 3 arguments");
            }
            raise!(TYPE_ERROR, "type.__new__() takes exactly 3 arguments ({} given)", args.positional().len())
        };
        let wrong = |place, wanted, given: &Value| {
            error!(TYPE_ERROR, "type.__new__() argument {place} must be {wanted}, not {}", given.type_name())
        };
        let name = name.cast().ok_or_else(|| wrong(1, "str", name))?;
        let bases = bases.cast().ok_or_else(|| wrong(2, "tuple", bases))?;
        new_class(metaclass, name, bases, namespace.cast().ok_or_else(|| wrong(3, "dict", namespace))?, args)
    }
    /// Do nothing.
    fn __init__(_class: &Type, *args, **_options) {
        if args.len() != 1 && args.len() != 3 {
            raise!(TYPE_ERROR, "type.__init__() takes 1 or 3 arguments");
        }
        Ok(())
    }
    /// The namespace for a class body to run in.
    @classmethod fn __prepare__(_metaclass: &Type, .._args) -> Dict { Ok(Dict::new()) }
    /// Work out the order in which the class and its ancestors are searched.
    fn mro(class: &Type) -> Vec<Value> { linearise(class) }
    /// The classes that have this one as a base.
    fn __subclasses__(class: &Type) -> Vec<Type> {
        if !class.is_heap() {
            // A built-in class enters its base's list when it is first used.
            crate::upcalls::builtins().iter().for_each(|(_, builtin)| _ = builtin.cast().map(Type::mro));
        }
        Ok(class.subclasses())
    }
    /// Whether the object is an instance of the class.
    fn __instancecheck__(class: &Value, object: &Value, /) -> bool { default_is_instance(object, class) }
    /// Whether the other class derives from this one.
    fn __subclasscheck__(class: &Value, other: &Value, /) -> bool { default_is_subclass(other, class) }
    /// The names that the class and its ancestors define.
    fn __dir__(class: &Value) -> List {
        let names = Dict::new();
        gather_names(class, &names)?;
        List::collect(names.iter().map(|(name, _)| name))
    }

    @getter fn __name__(class: &Type) -> Str { Ok(class.name()) }
    @setter fn __name__(class: &Type, name?: &Value) {
        let name = required_as(class, "__name__", "string", name)?;
        crate::upcalls::report_change(class.as_value().bits());
        check_name(&name).map(|()| class.class().name.set(name))
    }
    @getter fn __qualname__(class: &Type) -> Str { Ok(class.qualname()) }
    @setter fn __qualname__(class: &Type, name?: &Value) {
        required_as(class, "__qualname__", "string", name).map(|name| class.class().qualname.set(name))
    }
    @getter fn __module__(class: &Type) -> Value { class.module().ok_or_else(|| error!(ATTRIBUTE_ERROR, "__module__")) }
    @setter fn __module__(class: &Type, module?: &Value) {
        change(class, name!("__module__"), Some(required(class, "__module__", module)?.clone()))
    }
    @getter fn __doc__(class: &Type) -> Value {
        if class.is_heap() {
            class.own(name!("__doc__")).unwrap_or_default().bind(None, class)
        } else {
            Ok(docstring(class.spec.doc).into())
        }
    }
    @setter fn __doc__(class: &Type, doc?: &Value) {
        change(class, name!("__doc__"), Some(required(class, "__doc__", doc)?.clone()))
    }
    /// The parameters of a built-in class, if it names them.
    @getter fn __text_signature__(class: &Type) -> Option<String> {
        let methods = class.spec.methods.iter().copied().flatten().filter(|_| !class.is_heap());
        let mut signatures = methods.filter(|method| matches!(method.name, "__new__" | "__init__")).map(signature);
        let is_telling = |signature: &String| !signature.starts_with("(*") && !signature.contains("=...");
        Ok(signatures.find(is_telling).or_else(|| class.is(&crate::types::object::OBJECT).then(|| "()".to_owned())))
    }
    @getter fn __bases__(class: &Type) -> Tuple { Ok(class.bases()) }
    @setter fn __bases__(class: &Type, bases?: &Value) {
        set_bases(class, required_as(class, "__bases__", "tuple", bases)?)
    }
    @getter fn __base__(class: &Type) -> Option<Type> { Ok(class.base()) }
    @getter fn __mro__(class: &Type) -> Tuple { Ok(class.mro()) }
    @getter fn __dict__(class: &Type) -> Value { Ok(crate::types::dict::proxy(class.class().dict.to_value())) }
    /// The bits that CPython gives to sequences, mappings, classes made at run time, base types and abstract classes.
    @getter fn __flags__(class: &Type) -> u32 {
        let bits =
            [(flag::SEQUENCE, 5), (flag::MAPPING, 6), (flag::HEAP, 9), (flag::SUBCLASSABLE, 10), (flag::ABSTRACT, 20)];
        Ok(bits.into_iter().map(|(flag, bit)| u32::from(class.has(flag)) << bit).sum())
    }
    /// The names of the methods that keep the class from being instantiated.
    @getter fn __abstractmethods__(class: &Type) -> Value {
        let names = class.own(name!("__abstractmethods__")).filter(|_| class.is_heap());
        names.ok_or_else(|| error!(ATTRIBUTE_ERROR, "__abstractmethods__"))
    }
    @setter fn __abstractmethods__(class: &Type, names?: Value) {
        let is_abstract = names.as_ref().map_or(Ok(false), Value::is_true)?;
        change(class, name!("__abstractmethods__"), names).map(|()| class.set_flag(flag::ABSTRACT, is_abstract))
    }
    @getter fn __type_params__(class: &Type) -> Value {
        Ok(class.own(name!("__type_params__")).filter(|_| class.is_heap()).unwrap_or_else(|| Tuple::empty().into()))
    }
    @setter fn __type_params__(class: &Type, parameters?: &Value) {
        change(class, name!("__type_params__"), Some(required(class, "__type_params__", parameters)?.clone()))
    }
    @getter fn __annotate__(class: &Type) -> Value {
        if class.is_heap() { annotate_function(class).unwrap_or_default().bind(None, class) } else { Err(absent(class, name!("__annotate__"))) }
    }
    @setter fn __annotate__(class: &Type, annotate?: &Value) {
        let annotate = new_annotate(annotate)?;
        change(class, name!("__annotate_func__"), Some(annotate.clone()))?;
        if annotate.is_none() { Ok(()) } else { class.define(name!("__annotations_cache__"), None).map(drop) }
    }
    /// The annotations of the class's variables, evaluated when they are first read.
    @getter fn __annotations__(class: &Type) -> Value {
        if !class.is_heap() {
            return Err(absent(class, name!("__annotations__")));
        }
        if let Some(known) = class.own(name!("__annotations__")).or_else(|| class.own(name!("__annotations_cache__"))) {
            return known.bind(None, class);
        }
        let annotations = Value::from(evaluate_annotations(annotate_function(class))?);
        class.define(name!("__annotations_cache__"), Some(annotations.clone())).map(|_| annotations)
    }
    @setter fn __annotations__(class: &Type, annotations?: Value) {
        let is_explicit = class.own(name!("__annotations__")).is_some();
        change(
            class,
            if is_explicit { name!("__annotations__") } else { name!("__annotations_cache__") },
            annotations,
        )?;
        [name!("__annotate_func__"), name!("__annotate__")].into_iter().try_for_each(|name| class.define(name, None).map(drop))
    }
}
