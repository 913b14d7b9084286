//! Read-only tuples whose items have names, such as `sys.version_info`.

use super::{TUPLE, TupleData};
use crate::prelude::*;
use crate::types::sequence::show_each;

py_type! {
    /// A tuple whose items can also be read by name.
    static NAMED: TupleData = "structseq" {
        base: TUPLE,
        methods: [METHODS],
        members: ["__name__", "__match_args__"],
        slots: { get_attr: get_attr, set_attr: set_attr, repr: repr },
    }
}

const TYPE_NAME: usize = 0;
const FIELD_NAMES: usize = 1;

pub fn named(type_name: &str, fields: &[(&str, Value)]) -> PyResult {
    let tuple = Value::from(Tuple::alloc_with(&NAMED, (), fields.len(), |index| fields[index].1.clone())?);
    tuple.set_member(TYPE_NAME, type_name);
    tuple.set_member(FIELD_NAMES, Tuple::collect(fields.iter().map(|&(name, _)| name.into()))?);
    Ok(tuple)
}

fn fields(tuple: &Tuple) -> PyResult<impl Iterator<Item = (Value, &Value)>> {
    Ok(tuple.as_value().member(FIELD_NAMES).to_buffer()?.into_iter().zip(tuple.items()))
}

fn get_attr(tuple: &Tuple, name: &Str) -> PyResult {
    let field = fields(tuple)?.find(|(field, _)| field.cast() == Some(name)).map(|(_, item)| item.clone());
    match field.or(crate::protocol::generic_get_attr(tuple.as_value(), name)?) {
        Some(found) => Ok(found),
        None => {
            raise!(ATTRIBUTE_ERROR, "'{}' object has no attribute '{name}'", tuple.as_value().member(TYPE_NAME).str()?)
        }
    }
}

fn set_attr(_: &Tuple, _: &Str, _: Option<Value>) -> PyResult<()> {
    raise!(ATTRIBUTE_ERROR, "readonly attribute")
}

fn repr(tuple: &Tuple) -> PyResult<Str> {
    show_each([&format!("{}(", tuple.as_value().member(TYPE_NAME).str()?), ")"], fields(tuple)?, |out, (name, item)| {
        out.push(format!("{}=", name.str()?))?;
        out.push_repr(item)
    })
}

methods! { static METHODS;
    /// Refuse: only the interpreter makes these.
    fn __new__(class: &Type, .._args) { raise!(TYPE_ERROR, "cannot create '{}' instances", class.name()) }
    /// The tuple itself, since it never changes.
    fn __copy__(tuple: &Value) -> &Value { Ok(tuple) }
    /// The tuple itself, since it never changes.
    fn __deepcopy__(tuple: &Value, _memo: &Value, /) -> &Value { Ok(tuple) }
}
