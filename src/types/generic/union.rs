//! `int | str`.

use super::{AliasData, as_tuple, joined, parameters, substitute};
use crate::object::TypeData;
use crate::prelude::*;
use crate::types::set::Set;
use crate::types::singletons::NONE_TYPE;

pub struct UnionData {
    pub args: Tuple,
}

type Union = Ref<UnionData>;

payload!(UnionData, UNION, trace: args);

py_type! {
    /// A choice of types, such as `int | str`.
    pub static UNION: UnionData = "typing.Union" {
        methods: [METHODS],
        attributes: |class| class.define("__module__", "typing"),
        slots: {
            get_item: |this: &Union, given| checked_union(substitute(this.as_value(), &this.args, given)?.items()),
            hash: |this: &Union| Set::frozen(this.args.as_value())?.as_value().hash(),
            compare: Union::compare,
            repr: |this: &Union| Ok(joined(this.args.items(), " | ")?.into()),
            binary[Or]: |left, right| checked_union(&[left.clone(), right.clone()]),
        },
    }
}

/// Whether it is one of the kinds of hint that are built in.
fn is_plain(hint: &Value) -> bool {
    hint.is_none() || hint.cast::<TypeData>().is_some() || hint.cast::<AliasData>().is_some() || hint.is_a(&UNION)
}

/// Members that have hashes are told apart by them, as the items of a set are.
fn has(members: &[Value], wanted: &Value) -> PyResult<bool> {
    let hash = wanted.hash().ok();
    members.iter().try_fold(false, |found, member| {
        Ok(found || member.is(wanted) || member.hash().ok() == hash && member.equals(wanted)?)
    })
}

fn union(choices: &[Value]) -> PyResult {
    let mut args = Vec::new();
    for choice in choices.iter().map(|choice| if choice.is_none() { NONE_TYPE.as_value() } else { choice }) {
        for member in choice.cast::<UnionData>().map_or(std::slice::from_ref(choice), |inner| inner.args.items()) {
            if !has(&args, member)? {
                args.push(member.clone());
            }
        }
    }
    match &args[..] {
        [] => raise!(TYPE_ERROR, "Cannot take a Union of no types."),
        [only] => Ok(only.clone()),
        _ => Ok(Ref::alloc(UnionData { args: Tuple::collect(args)? }).into()),
    }
}

/// The same, where `typing` makes a hint of any other choice, or refuses it.
fn checked_union(choices: &[Value]) -> PyResult {
    let checked = |choice: &Value| match is_plain(choice) {
        true => Ok(choice.clone()),
        false => crate::upcalls::import("typing")?
            .call_method(name!("_type_check"), &[choice.clone(), "Union[arg, ...]: each arg must be a type.".into()]),
    };
    union(&choices.iter().map(checked).collect::<PyResult<Vec<_>>>()?)
}

/// The `|` of classes and of aliases.
pub fn union_operator(left: &Value, right: &Value) -> PyResult {
    if is_plain(left) && is_plain(right) { union(&[left.clone(), right.clone()]) } else { Ok(Value::NOT_IMPLEMENTED) }
}

impl Union {
    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<UnionData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        let shares = |is_equal: bool, member| Ok(is_equal && has(other.args.items(), member)?);
        op.by_equality(|| self.args.items().iter().try_fold(self.args.len() == other.args.len(), shares))
    }
}

methods! { static METHODS;
    /// The union of the types in the brackets.
    @classmethod fn __class_getitem__(_class: &Type, choices: &Value, /) -> Value {
        checked_union(as_tuple(choices).items())
    }
    /// Refuse to be a base class.
    fn __mro_entries__(this: &Value, _bases: &Value, /) { raise!(TYPE_ERROR, "Cannot subclass {}", this.repr()?) }
    @getter fn __name__(_this: &Union) -> &str { Ok("Union") }
    @getter fn __qualname__(_this: &Union) -> &str { Ok("Union") }
    @getter fn __origin__(_this: &Union) -> Value { Ok(UNION.to_value()) }
    @getter fn __args__(this: &Union) -> &Tuple { Ok(&this.args) }
    @getter fn __parameters__(this: &Union) -> Tuple { parameters(this.args.items()) }
}
