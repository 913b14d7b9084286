//! Struct sequences: built-in tuples whose items have names, such as `sys.version_info`.
//!
//! Each kind is a type of its own. Fields that only have a name, as `tm_zone` does, are the type's members.

use super::getter::TupleGetter;
use crate::prelude::*;
use crate::types::sequence::show_each;

/// Declare struct sequences. The items are named in one string, where `_` is an item with no name. `MAKER` lets a
/// script call the type, and `SEALED` does not.
///
/// ```text
/// struct_sequence! {
///     /// The docstring.
///     pub static POINT = "geometry.point", MAKER, "x y", ["colour"];
/// }
/// ```
macro_rules! struct_sequence {
    ($(
        $(#[doc = $doc:literal])*
        $visibility:vis static $ty:ident = $name:literal, $new:ident, $items:expr, [$($member:literal),*];
    )*) => {
        $crate::object::py_type! {$(
            $(#[doc = $doc])*
            $visibility static $ty: $crate::types::tuple::TupleData = $name {
                base: $crate::types::tuple::TUPLE,
                methods: [$crate::types::tuple::structure::METHODS, $crate::types::tuple::structure::$new],
                members: [$($member),*],
                attributes: |class| $crate::types::tuple::structure::add_fields(class, $items, &[$($member),*]),
                slots: {
                    set_attr: $crate::types::tuple::structure::set_attr,
                    repr: $crate::types::tuple::structure::repr,
                },
            }
        )*}
    };
}
pub(crate) use struct_sequence;

/// An instance from its items and then its members.
pub fn make(class: &Type, fields: &[Value]) -> PyResult {
    let (items, members) = fields.split_at(fields.len() - class.member_count());
    let made = Value::from(Tuple::alloc_with(class, (), items.len(), |index| items[index].clone())?);
    members.iter().enumerate().for_each(|(index, member)| made.set_member(index, member));
    Ok(made)
}

pub fn add_fields(class: &Dict, items: &str, members: &[&str]) -> PyResult<()> {
    let mut names = Vec::new();
    for (index, name) in items.split_whitespace().enumerate().filter(|(_, name)| *name != "_") {
        class.define(name, Ref::alloc(TupleGetter { index }))?;
        names.push(Value::from(name));
    }
    let len = items.split_whitespace().count();
    class.define("n_sequence_fields", len)?;
    class.define("n_fields", len + members.len())?;
    class.define("n_unnamed_fields", len - names.len())?;
    class.define("__match_args__", Tuple::collect(names)?)
}

fn item_count(class: &Type) -> PyResult<usize> {
    Ok(class.as_value().get_attr(name!("n_sequence_fields"))?.to_isize()? as usize)
}

/// The names of the items and then of the members. Items with no name are rough copies of the first members.
fn names(class: &Type) -> PyResult<Vec<Value>> {
    let items = class.as_value().get_attr(name!("__match_args__"))?.to_buffer()?;
    Ok(items.into_iter().chain(class.spec.members.iter().map(|&name| name.into())).collect())
}

fn members(this: &Tuple) -> impl Iterator<Item = Value> {
    (0..this.ty().member_count()).map(|index| this.as_value().member(index))
}

pub fn set_attr(this: &Tuple, name: &Str, _: Option<Value>) -> PyResult<()> {
    this.as_value().get_attr(name)?;
    raise!(ATTRIBUTE_ERROR, "readonly attribute")
}

pub fn repr(this: &Tuple) -> PyResult<Str> {
    let fields = names(this.ty())?.into_iter().zip(this.items());
    show_each([&format!("{}(", this.ty().spec.name), ")"], fields, |out, (name, item)| {
        out.push(format!("{}=", name.str()?))?;
        out.push_repr(item)
    })
}

fn construct(class: &Type, sequence: &Value, by_name: Option<&Value>) -> PyResult {
    let title = class.spec.name;
    let iterator = sequence.get_iter().map_err(|_| error!(TYPE_ERROR, "constructor requires a sequence"))?;
    let mut fields = iterator.to_buffer()?.to_vec();
    let by_name: Dict = match by_name.map(|dict| dict.cast()) {
        Some(Some(dict)) => Dict::copy(dict)?,
        Some(None) => raise!(TYPE_ERROR, "{title}() takes a dict as second arg, if any"),
        None => Dict::new(),
    };
    let given = fields.len();
    let least = item_count(class)?;
    let most = least + class.member_count();
    match given {
        _ if (least..=most).contains(&given) => {}
        _ if least == most => raise!(TYPE_ERROR, "{title}() takes a {least}-sequence ({given}-sequence given)"),
        _ if given < least => {
            raise!(TYPE_ERROR, "{title}() takes an at least {least}-sequence ({given}-sequence given)")
        }
        _ => raise!(TYPE_ERROR, "{title}() takes an at most {most}-sequence ({given}-sequence given)"),
    }
    for &name in &class.spec.members[given - least..] {
        fields.push(by_name.remove(&name.into())?.unwrap_or_default());
    }
    if !by_name.is_empty() {
        raise!(TYPE_ERROR, "{title}() got duplicate or unexpected field name(s)");
    }
    let unnamed = most - names(class)?.len();
    for member in least..least + unnamed {
        if fields[member].is_none() {
            fields[member] = fields[member - unnamed].clone();
        }
    }
    make(class, &fields)
}

methods! { pub static MAKER;
    /// Take the fields from a sequence, and those that it lacks from a dict.
    fn __new__(class: &Type, sequence: &Value, dict?: &Value) -> Value { construct(class, sequence, dict) }
}

methods! { pub static SEALED;
    /// Refuse: only the interpreter makes these.
    fn __new__(class: &Type, .._args) { raise!(TYPE_ERROR, "cannot create '{}' instances", class.spec.name) }
}

methods! { pub static METHODS;
    /// How to make a copy.
    fn __reduce__(this: &Tuple) -> Value {
        let by_name = Dict::new();
        this.ty().spec.members.iter().zip(members(this)).try_for_each(|(name, member)| by_name.define(name, member))?;
        Ok((this.ty(), (Tuple::from_slice(this.items())?, by_name)).into())
    }

    /// A copy with some fields changed.
    fn __replace__(this: &Tuple, /, **changes) -> Value {
        let names = names(this.ty())?;
        let mut fields: Vec<Value> = this.items().iter().cloned().chain(members(this)).collect();
        if names.len() != fields.len() {
            let title = this.ty().spec.name;
            raise!(TYPE_ERROR, "__replace__() is not supported for {title} because it has unnamed field(s)");
        }
        for (name, value) in changes.iter() {
            let Some(index) = names.iter().position(|known| known.cast() == Some(name)) else {
                raise!(TYPE_ERROR, "Got unexpected field name(s): ['{name}']")
            };
            fields[index] = value.clone();
        }
        make(this.ty(), &fields)
    }
}
