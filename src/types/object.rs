//! `object`, the root of every class.

use super::class::dunder::attribute_name;
use super::class::shape;
use super::reduce;
use crate::object::TypeData;
use crate::prelude::*;
use crate::protocol::{generic_get_attr, generic_set_attr, identity_hash, no_attribute};

/// An instance of `object` holds nothing but its record.
pub struct Instance;

payload!(Instance, OBJECT);

py_type! {
    /// The base of every class.
    pub static OBJECT: Instance = "object" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        slots: { repr: default_repr, str: Value::repr, hash: |this| Ok(identity_hash(this)), compare: compare },
    }
}

pub fn default_repr(object: &Value) -> PyResult<Str> {
    Ok(format!("<{} object at {:#x}>", object.ty().repr_name(), object.bits()).into())
}

fn compare(object: &Value, other: &Value, op: Comparison) -> PyResult {
    match (op, object.ty().slot(|slots| slots.compare)) {
        (Comparison::Eq, _) if object.is(other) => Ok(Value::TRUE),
        (Comparison::Ne, Some(compare)) => {
            let equal = compare(object, other, Comparison::Eq)?;
            Ok(if equal.is_not_implemented() { equal } else { (!equal.is_true()?).into() })
        }
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

/// Whether `class` has its own or an inherited `name` in place of `object`'s.
pub fn overrides(class: &Type, name: &Str) -> bool {
    class.lookup(name).map(|method| method.bits()) != OBJECT.lookup(name).map(|method| method.bits())
}

/// For the `__new__` of `builtin`, which takes no keywords, but lets them pass to a subclass's `__init__`.
#[inline]
pub fn refuse_keywords(class: &Type, builtin: &Type, keywords: crate::object::Keywords) -> PyResult<()> {
    if !keywords.is_empty() && !overrides(class, name!("__init__")) {
        raise!(TYPE_ERROR, "{}() takes no keyword arguments", builtin.name());
    }
    Ok(())
}

fn refuse_abstract(class: &Type) -> PyResult<Ref<Instance>> {
    let names = class.as_value().get_attr(name!("__abstractmethods__"))?.to_buffer()?;
    let mut names = names.iter().map(|name| Ok(format!("'{}'", name.str()?))).collect::<PyResult<Vec<_>>>()?;
    names.sort();
    let class = class.full_name();
    let plural = if names.len() == 1 { "" } else { "s" };
    let names = names.join(", ");
    raise!(
        TYPE_ERROR,
        "Can't instantiate abstract class {class} without an implementation for abstract method{plural} {names}"
    )
}

fn set_class(object: &Value, class: Option<&Value>) -> PyResult<()> {
    let Some(class) = class else { raise!(TYPE_ERROR, "can't delete __class__ attribute") };
    let Some(new) = class.cast::<TypeData>() else {
        raise!(TYPE_ERROR, "__class__ must be set to a class, not '{}' object", class.type_name())
    };
    let old = object.ty();
    let is_mutable = |class: &Type| class.is_heap() || class.is(&super::module::MODULE);
    if !is_mutable(old) || !is_mutable(new) {
        raise!(TYPE_ERROR, "__class__ assignment only supported for mutable types or ModuleType subclasses");
    }
    if !old.is_laid_out_like(new) {
        raise!(
            TYPE_ERROR,
            "__class__ assignment: '{}' object layout differs from '{}'",
            new.full_name(),
            old.full_name()
        );
    }
    // A shape means something only to its own class.
    shape::dict_of(object);
    new.become_irregular();
    if old.descriptor_slots() != new.descriptor_slots() {
        super::class::forget_everything();
    }
    crate::upcalls::report_change(old.as_value().bits());
    object.set_class(new);
    Ok(())
}

impl Type {
    pub fn is_laid_out_like(&self, other: &Type) -> bool {
        let outline =
            |class: &Type| (std::ptr::from_ref(class.layout), class.member_count(), class.has(flag::HAS_DICT));
        outline(self) == outline(other)
    }

    /// Whether its instances have the payload of a built-in type's.
    #[cfg(feature = "jit")]
    pub fn is_laid_out_as(&self, builtin: &Type) -> bool {
        std::ptr::eq(self.spec, builtin.spec)
    }
}

/// Add the names that a class and its ancestors define.
pub fn gather_names(class: &Value, names: &Dict) -> PyResult<()> {
    let ancestors = class.cast::<TypeData>().map_or_else(Tuple::empty, Type::mro);
    ancestors
        .items()
        .iter()
        .filter_map(Value::cast::<TypeData>)
        .try_for_each(|class| names.merge(class.own_attributes()?.as_value()))
}

methods! { static METHODS;
    /// Make an instance of the class.
    fn __new__(class: &Type, ..args) -> Ref<Instance> {
        if !args.values.is_empty() && overrides(class, name!("__new__")) {
            raise!(TYPE_ERROR, "object.__new__() takes exactly one argument (the type to instantiate)");
        }
        if !args.values.is_empty() && !overrides(class, name!("__init__")) {
            raise!(TYPE_ERROR, "{}() takes no arguments", class.full_name());
        }
        if class.has(flag::ABSTRACT) { refuse_abstract(class) } else { Ok(Ref::alloc_as(class, Instance)) }
    }

    /// Do nothing.
    fn __init__(object: &Value, ..args) {
        let class = object.ty();
        if !args.values.is_empty() && class.is_heap() {
            let is_overridden = overrides(class, name!("__init__"));
            if is_overridden || !overrides(class, name!("__new__")) {
                let name = if is_overridden { "object".to_owned() } else { class.full_name() };
                raise!(TYPE_ERROR, "{name}.__init__() takes exactly one argument (the instance to initialize)");
            }
        }
        Ok(())
    }

    /// Look an attribute up in the usual way.
    fn __getattribute__(object: &Value, name: &Value, /) -> Value {
        let name = attribute_name(name)?;
        generic_get_attr(object, name)?.ok_or_else(|| no_attribute(object, name))
    }

    /// Set an attribute in the usual way.
    #[intrinsic(SetAttribute)]
    fn __setattr__(object: &Value, name: &Value, value: Value, /) {
        if object.cast::<TypeData>().is_some() {
            raise!(TYPE_ERROR, "can't apply this __setattr__ to {} object", object.type_name());
        }
        generic_set_attr(object, attribute_name(name)?, Some(value))
    }

    /// Delete an attribute in the usual way.
    fn __delattr__(object: &Value, name: &Value, /) { generic_set_attr(object, attribute_name(name)?, None) }

    /// `str(self)`; the spec must be empty.
    fn __format__(object: &Value, spec: &Str, /) -> Str {
        if !spec.as_bytes().is_empty() {
            raise!(TYPE_ERROR, "unsupported format string passed to {}.__format__", object.type_name());
        }
        object.str()
    }

    /// The names of the object's attributes.
    fn __dir__(object: &Value) -> List {
        let names = Dict::new();
        object
            .try_get_attr(name!("__dict__"))?
            .filter(|own| own.is_a(&super::dict::DICT))
            .map(|own| names.merge(&own))
            .transpose()?;
        gather_names(&object.try_get_attr(name!("__class__"))?.unwrap_or_default(), &names)?;
        List::collect(names.iter().map(|(name, _)| name))
    }

    /// The bytes that the object takes.
    fn __sizeof__(object: &Value) -> usize { Ok(object.block_size().max(size_of::<Value>())) }
    /// How to make a copy of the object.
    fn __reduce__(object: &Value) -> Value { reduce::recipe(object, 0) }
    /// How to make a copy of the object: as its own `__reduce__` says, if it has one.
    fn __reduce_ex__(object: &Value, protocol: isize, /) -> Value {
        match overrides(object.ty(), name!("__reduce__")) {
            true => object.call_method(name!("__reduce__"), &[]),
            false => reduce::recipe(object, protocol),
        }
    }
    /// The attributes that a copy should get.
    fn __getstate__(object: &Value) -> Value { reduce::state(object) }

    /// Called when a subclass is made.
    @classmethod fn __init_subclass__(class: &Type, ..args) {
        if !args.values.is_empty() {
            let kind = if args.names.is_empty() { "" } else { "keyword " };
            raise!(TYPE_ERROR, "{}.__init_subclass__() takes no {kind}arguments", class.qualname());
        }
        Ok(())
    }
    /// Lets an abstract base class decide `issubclass`; this one leaves it open.
    @classmethod fn __subclasshook__(_class: &Type, _subclass: &Value, /) -> Value { Ok(Value::NOT_IMPLEMENTED) }

    /// The object's class.
    @getter fn __class__(object: &Value) -> &Type { Ok(object.ty()) }
    @setter fn __class__(object: &Value, class?: &Value) { set_class(object, class) }
}
