//! The values of `list[int]` and `int | str`, which annotations are made of.

mod substitution;
mod union;

pub use union::{UNION, UnionData, union_operator};

use self::substitution::{parameters, substitute};
use super::list::ListData;
use super::singletons::NONE_TYPE;
use super::tuple::TupleData;
use crate::object::stack;
use crate::prelude::*;
use crate::protocol::generic_get_attr;

pub struct AliasData {
    origin: Value,
    args: Tuple,
    /// It stands after a `*`.
    is_unpacked: bool,
}

type Alias = Ref<AliasData>;

payload!(AliasData, ALIAS, trace: origin, args);

py_type! {
    /// A class with type arguments, such as `list[int]`.
    pub static ALIAS: AliasData = "types.GenericAlias" {
        flags: SUBCLASSABLE,
        methods: [ALIAS_METHODS],
        slots: {
            call: Alias::call,
            get_attr: Alias::get_attr,
            get_item: |this: &Alias, given| {
                let args = substitute(this.as_value(), &this.args, given)?;
                Ok(Ref::alloc(AliasData { origin: this.origin.clone(), args, is_unpacked: this.is_unpacked }).into())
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
}

fn as_tuple(arguments: &Value) -> Tuple {
    arguments.cast::<TupleData>().cloned().unwrap_or_else(|| Tuple::from([arguments.clone()]))
}

/// `origin[arguments]`.
pub fn alias(origin: &Value, arguments: &Value) -> PyResult {
    Ok(Ref::alloc(AliasData { origin: origin.clone(), args: as_tuple(arguments), is_unpacked: false }).into())
}

/// A hint as it would be written.
fn show(hint: &Value) -> PyResult<String> {
    if hint.is(NONE_TYPE.as_value()) || hint.is(&Value::ELLIPSIS) {
        return Ok(if hint.is(&Value::ELLIPSIS) { "..." } else { "None" }.to_owned());
    }
    if hint.exact::<ListData>().is_some() {
        return stack::nested("", || Ok(format!("[{}]", joined(&hint.to_buffer()?, ", ")?)));
    }
    let is_alias = hint.try_get_attr(name!("__origin__"))?.is_some() && hint.try_get_attr(name!("__args__"))?.is_some();
    let module = hint.try_get_attr(name!("__module__"))?.filter(|module| !module.is_none());
    Ok(match hint.try_get_attr(name!("__qualname__"))?.zip(module).filter(|_| !is_alias) {
        Some((name, module)) if module.cast().is_some_and(|module: &Str| module == "builtins") => {
            name.str()?.to_string()
        }
        Some((name, module)) => format!("{}.{}", module.str()?, name.str()?),
        None => hint.repr()?.to_string(),
    })
}

fn joined(hints: &[Value], separator: &str) -> PyResult<String> {
    Ok(hints.iter().map(show).collect::<PyResult<Vec<_>>>()?.join(separator))
}

/// The attributes that an alias does not take from its origin.
const OWN_ATTRIBUTES: &str = "__class__ __origin__ __args__ __parameters__ __unpacked__ __mro_entries__ __reduce__ \
                              __reduce_ex__ __typing_unpacked_tuple_args__";
const HIDDEN_ATTRIBUTES: [&str; 3] = ["__bases__", "__copy__", "__deepcopy__"];

impl Alias {
    fn call(&self, args: Args) -> PyResult {
        let instance = self.origin.call_with(args)?;
        match instance.set_attr(name!("__orig_class__"), self) {
            Err(error) if !error.is(&exc::ATTRIBUTE_ERROR) && !error.is(&exc::TYPE_ERROR) => Err(error),
            _ => Ok(instance),
        }
    }

    fn get_attr(&self, name: &Str) -> PyResult<Option<Value>> {
        if !OWN_ATTRIBUTES.split(' ').chain(HIDDEN_ATTRIBUTES).any(|own| name == own) {
            return self.origin.get_attr(name).map(Some);
        }
        generic_get_attr(self.as_value(), name)
    }

    fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = other.cast::<AliasData>() else { return Ok(Value::NOT_IMPLEMENTED) };
        let parts = |alias: &Alias| Value::from((&alias.origin, &alias.args, alias.is_unpacked));
        op.by_equality(|| parts(self).equals(&parts(other)))
    }

    fn repr(&self) -> PyResult<Str> {
        let args = if self.args.is_empty() { "()".to_owned() } else { joined(self.args.items(), ", ")? };
        Ok(format!("{}{}[{args}]", if self.is_unpacked { "*" } else { "" }, show(&self.origin)?).into())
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
    fn __reduce__(this: &Alias) -> Value {
        if !this.is_unpacked {
            return Ok((this.ty(), (&this.origin, &this.args)).into());
        }
        // Its starred form is the one item of an alias, and so the greatest.
        let plain = alias(&this.origin, this.args.as_value())?;
        Ok((crate::upcalls::builtin(name!("max"))?, Tuple::from([plain])).into())
    }
    /// Its origin's names and its own.
    fn __dir__(this: &Alias) -> Value {
        let names = super::set::Set::of(&crate::upcalls::builtin(name!("dir"))?.call_on(&this.origin)?)?;
        OWN_ATTRIBUTES.split(' ').try_for_each(|name| names.add(name.into()))?;
        names.as_value().to_buffer().map(|names| List::from(names).into())
    }
    /// The arguments of a `*tuple[...]`, and otherwise `None`.
    @getter fn __typing_unpacked_tuple_args__(this: &Alias) -> Option<&Tuple> {
        Ok((this.is_unpacked && this.origin.is(super::tuple::TUPLE.as_value())).then_some(&this.args))
    }
    @getter fn __origin__(this: &Alias) -> &Value { Ok(&this.origin) }
    @getter fn __args__(this: &Alias) -> &Tuple { Ok(&this.args) }
    @getter fn __parameters__(this: &Alias) -> Tuple { parameters(this.args.items()) }
    @getter fn __unpacked__(this: &Alias) -> bool { Ok(this.is_unpacked) }
}
