//! `types.SimpleNamespace`.

use super::class::shape::dict_of;
use crate::prelude::*;
use crate::protocol::repr_once;

pub struct NamespaceData;

payload!(NamespaceData, NAMESPACE);

py_type! {
    /// An object that only holds the attributes that it is given.
    pub static NAMESPACE: NamespaceData = "types.SimpleNamespace" {
        flags: SUBCLASSABLE | HAS_DICT | UNHASHABLE,
        methods: [METHODS],
        slots: {
            repr: repr,
            compare: |this: &Value, other: &Value, op: Comparison| match other.is_a(&NAMESPACE) {
                true => op.by_equality(|| dict_of(this).as_value().equals(dict_of(other).as_value())),
                false => Ok(Value::NOT_IMPLEMENTED),
            },
        },
    }
}

pub fn namespace(attributes: &[(&str, Value)]) -> PyResult {
    let namespace = Value::from(Ref::alloc(NamespaceData));
    attributes.iter().try_for_each(|(name, value)| dict_of(&namespace).define(name, value)).map(|()| namespace)
}

fn repr(this: &Value) -> PyResult<Str> {
    let name = if this.ty().is_heap() { this.type_name() } else { "namespace".to_owned() };
    let shown = repr_once(this, || {
        let attributes = dict_of(this);
        let attributes = attributes.iter().map(|(name, value)| Ok(format!("{}={}", name.str()?, value.repr()?)));
        Ok(format!("{name}({})", attributes.collect::<PyResult<Vec<_>>>()?.join(", ")).into())
    });
    Ok(shown?.unwrap_or_else(|| format!("{name}(...)").into()))
}

methods! { static METHODS;
    /// Make an empty namespace.
    fn __new__(class: &Type, .._args) -> Ref<NamespaceData> { Ok(Ref::alloc_as(class, NamespaceData)) }
    /// Take attributes as `dict` takes items.
    fn __init__(this: &Value, ..args) { dict_of(this).merge(&super::dict::DICT.as_value().call_with(args)?) }
    /// How to make a copy of the namespace.
    fn __reduce__(this: &Value) -> Value { Ok((this.ty(), Tuple::empty(), dict_of(this)).into()) }
    /// A copy with some attributes changed.
    fn __replace__(this: &Value, **changes) -> Value {
        let copy = this.ty().as_value().call(&[])?;
        [dict_of(this), changes.to_dict()?]
            .iter()
            .try_for_each(|attributes| dict_of(&copy).merge(attributes.as_value()))?;
        Ok(copy)
    }
}
