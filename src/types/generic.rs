//! The values of `list[int]` and `int | str`, which annotations are made of.

use super::list::ListData;
use super::singletons::NONE_TYPE;
use super::str::StrData;
use super::tuple::TupleData;
use crate::object::{TypeData, stack};
use crate::prelude::*;
use crate::protocol::generic_get_attr;

pub struct AliasData {
    origin: Value,
    args: Tuple,
    /// It stands after a `*`.
    is_unpacked: bool,
}

pub struct UnionData {
    pub args: Tuple,
}

type Alias = Ref<AliasData>;
type Union = Ref<UnionData>;

payload!(AliasData, ALIAS, trace: origin, args);
payload!(UnionData, UNION, trace: args);

py_type! {
    /// A class with type arguments, such as `list[int]`.
    pub static ALIAS: AliasData = "types.GenericAlias" {
        flags: SUBCLASSABLE,
        methods: [ALIAS_METHODS],
        slots: {
            call: Alias::call,
            get_attr: Alias::get_attr,
            get_item: |this: &Alias, given| {
                alias(&this.origin, substitute(this.as_value(), &this.args, given)?.as_value())
            },
            iter: |this: &Alias| {
                let unpacked = AliasData { origin: this.origin.clone(), args: this.args.clone(), is_unpacked: true };
                Tuple::from([Ref::alloc(unpacked).into()]).as_value().get_iter()
            },
            hash: |this: &Alias| Value::from((&this.origin, &this.args)).hash(),
            compare: Alias::compare,
            repr: Alias::repr,
            binary[Or]: union_operator,
        },
    }

    /// A choice of types, such as `int | str`.
    pub static UNION: UnionData = "typing.Union" {
        methods: [UNION_METHODS],
        slots: {
            get_item: |this: &Union, given| union(substitute(this.as_value(), &this.args, given)?.items()),
            hash: |this: &Union| super::set::Set::frozen(this.args.as_value())?.as_value().hash(),
            compare: Union::compare,
            repr: |this: &Union| Ok(joined(this.args.items(), " | ")?.into()),
            binary[Or]: union_operator,
        },
    }
}

fn as_tuple(arguments: &Value) -> Tuple {
    arguments.cast::<TupleData>().cloned().unwrap_or_else(|| Tuple::from([arguments.clone()]))
}

/// `origin[arguments]`.
pub fn alias(origin: &Value, arguments: &Value) -> PyResult {
    Ok(Ref::alloc(AliasData { origin: origin.clone(), args: as_tuple(arguments), is_unpacked: false }).into())
}

fn union(choices: &[Value]) -> PyResult {
    let args = List::new();
    for choice in choices {
        let choice = match choice.cast::<StrData>() {
            Some(_) => crate::upcalls::import("_annotations")?
                .call_method(name!("ForwardRef"), std::slice::from_ref(choice))?,
            None if choice.is_none() => NONE_TYPE.to_value(),
            None => choice.clone(),
        };
        for member in choice.cast::<UnionData>().map_or(std::slice::from_ref(&choice), |inner| inner.args.items()) {
            if !args.as_value().contains(member)? {
                args.push(member.clone())?;
            }
        }
    }
    match args.len() {
        0 => raise!(TYPE_ERROR, "Cannot take a Union of no types."),
        1 => Ok(args.get(0).into()),
        _ => Ok(Ref::alloc(UnionData { args: Tuple::from_iterable(args.as_value())? }).into()),
    }
}

pub fn union_operator(left: &Value, right: &Value) -> PyResult {
    let is_union = |hint: &Value| hint.cast::<UnionData>().is_some();
    let is_type =
        |hint: &Value| hint.is_none() || hint.cast::<TypeData>().is_some() || hint.cast::<AliasData>().is_some();
    if is_union(left) || is_union(right) || is_type(left) && is_type(right) {
        return union(&[left.clone(), right.clone()]);
    }
    Ok(Value::NOT_IMPLEMENTED)
}

fn joined(hints: &[Value], separator: &str) -> PyResult<String> {
    let show = |hint: &Value| match hint.cast::<TypeData>() {
        Some(class) if class.is(&NONE_TYPE) => Ok("None".to_owned()),
        Some(class) => Ok(class.repr_name()),
        None if hint.is(&Value::ELLIPSIS) => Ok("...".to_owned()),
        None if hint.exact::<ListData>().is_some() => {
            stack::nested("", || Ok(format!("[{}]", joined(&hint.to_buffer()?, ", ")?)))
        }
        None => Ok(hint.repr()?.to_string()),
    };
    Ok(hints.iter().map(show).collect::<PyResult<Vec<_>>>()?.join(separator))
}

fn is_variable(hint: &Value) -> bool {
    hint.ty().lookup(name!("__typing_subst__")).is_some()
}

/// The type variables in `hints`, each once.
fn parameters(hints: &[Value]) -> PyResult<Tuple> {
    let mut found: Vec<Value> = Vec::new();
    for hint in hints.iter().filter(|hint| hint.cast::<TypeData>().is_none()) {
        let inner = if is_variable(hint) { Some(hint.clone()) } else { hint.try_get_attr(name!("__parameters__"))? };
        for variable in inner.map_or_else(Tuple::empty, |inner| as_tuple(&inner)).items() {
            if !found.iter().any(|earlier| earlier.is(variable)) {
                found.push(variable.clone());
            }
        }
    }
    Tuple::collect(found)
}

/// `args` with the `given` types in place of its variables.
fn substitute(generic: &Value, args: &Tuple, given: &Value) -> PyResult<Tuple> {
    let variables = parameters(args.items())?;
    let given = as_tuple(given);
    if variables.is_empty() {
        raise!(TYPE_ERROR, "{} is not a generic class", generic.repr()?);
    }
    if variables.len() != given.len() {
        let amount = if given.len() > variables.len() { "many" } else { "few" };
        raise!(
            TYPE_ERROR,
            "Too {amount} arguments for {}; actual {}, expected {}",
            generic.repr()?,
            given.len(),
            variables.len()
        );
    }
    let value_of = |variable: &Value| {
        variables
            .items()
            .iter()
            .position(|known| known.is(variable))
            .map_or(variable, |index| &given.items()[index])
            .clone()
    };
    let replace = |hint: &Value| match parameters(std::slice::from_ref(hint))? {
        _ if is_variable(hint) => hint.call_method(name!("__typing_subst__"), &[value_of(hint)]),
        inner if inner.is_empty() => Ok(hint.clone()),
        inner => stack::nested("", || hint.get_item(Tuple::collect(inner.items().iter().map(value_of))?.as_value())),
    };
    Tuple::collect(args.items().iter().map(replace).collect::<PyResult<Vec<_>>>()?)
}

impl Alias {
    fn call(&self, args: Args) -> PyResult {
        let instance = self.origin.call_with(args)?;
        match instance.set_attr(name!("__orig_class__"), self) {
            Err(error) if !error.is(&exc::ATTRIBUTE_ERROR) && !error.is(&exc::TYPE_ERROR) => Err(error),
            _ => Ok(instance),
        }
    }

    fn get_attr(&self, name: &Str) -> PyResult {
        const OWN: [&str; 10] = [
            "__class__",
            "__bases__",
            "__origin__",
            "__args__",
            "__parameters__",
            "__unpacked__",
            "__mro_entries__",
            "__reduce__",
            "__reduce_ex__",
            "__deepcopy__",
        ];
        if !OWN.iter().any(|&own| name == own) {
            return self.origin.get_attr(name);
        }
        generic_get_attr(self.as_value(), name)?.ok_or_else(|| crate::protocol::no_attribute(self.as_value(), name))
    }

    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<AliasData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        let parts = |alias: &Alias| Value::from((&alias.origin, &alias.args, alias.is_unpacked));
        op.by_equality(|| parts(self).equals(&parts(other)))
    }

    fn repr(&self) -> PyResult<Str> {
        let args = if self.args.is_empty() { "()".to_owned() } else { joined(self.args.items(), ", ")? };
        Ok(format!(
            "{}{}[{args}]",
            if self.is_unpacked { "*" } else { "" },
            joined(std::slice::from_ref(&self.origin), "")?
        )
        .into())
    }
}

impl Union {
    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<UnionData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        let has = |is_equal: bool, member| Ok(is_equal && other.args.as_value().contains(member)?);
        op.by_equality(|| self.args.items().iter().try_fold(self.args.len() == other.args.len(), has))
    }
}

methods! { pub static SUBSCRIPT;
    /// The class with type arguments, for annotations.
    @classmethod fn __class_getitem__(class: &Value, arguments: &Value, /) -> Value { alias(class, arguments) }
}

methods! { static ALIAS_METHODS;
    /// Make `origin[args]`.
    fn __new__(class: &Type, origin: Value, args: &Value, /) -> Alias {
        Ok(Ref::alloc_as(class, AliasData { origin, args: as_tuple(args), is_unpacked: false }))
    }
    /// As a base class, it stands for its origin.
    fn __mro_entries__(this: &Alias, _bases: &Value, /) -> Tuple { Ok(Tuple::from([this.origin.clone()])) }
    /// Refuse: type arguments cannot be checked.
    fn __instancecheck__(_this: &Value, _instance: &Value, /) {
        raise!(TYPE_ERROR, "isinstance() argument 2 cannot be a parameterized generic")
    }
    /// Refuse: type arguments cannot be checked.
    fn __subclasscheck__(_this: &Value, _class: &Value, /) {
        raise!(TYPE_ERROR, "issubclass() argument 2 cannot be a parameterized generic")
    }
    /// How to make a copy of the alias.
    fn __reduce__(this: &Alias) -> Value { Ok((this.ty(), (&this.origin, &this.args)).into()) }
    @getter fn __origin__(this: &Alias) -> &Value { Ok(&this.origin) }
    @getter fn __args__(this: &Alias) -> &Tuple { Ok(&this.args) }
    @getter fn __parameters__(this: &Alias) -> Tuple { parameters(this.args.items()) }
    @getter fn __unpacked__(this: &Alias) -> bool { Ok(this.is_unpacked) }
}

methods! { static UNION_METHODS;
    /// The union of the types in the brackets.
    @classmethod fn __class_getitem__(_class: &Type, choices: &Value, /) -> Value { union(as_tuple(choices).items()) }
    /// How to make a copy of the union.
    fn __reduce__(this: &Union) -> Value {
        Ok((UNION.as_value().get_attr(name!("__class_getitem__"))?, Tuple::from([this.args.to_value()])).into())
    }
    @getter fn __origin__(_this: &Union) -> Value { Ok(UNION.to_value()) }
    @getter fn __args__(this: &Union) -> &Tuple { Ok(&this.args) }
    @getter fn __parameters__(this: &Union) -> Tuple { parameters(this.args.items()) }
}
