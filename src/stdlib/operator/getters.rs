//! `itemgetter`, `attrgetter` and `methodcaller`.

use crate::prelude::*;
use crate::types::sequence::{show_each, show_once};
use crate::types::str::StrData;
use crate::types::tuple::TupleData;

pub struct GetterData {
    /// The arguments that it was made with, and the names of those that were keywords.
    values: Tuple,
    names: Tuple,
    /// For an `attrgetter`, each dotted name's parts.
    paths: Vec<Vec<Str>>,
}

type Getter = Ref<GetterData>;

payload!(GetterData, ITEM_GETTER, trace: values);

py_type! {
    /// A function that gives an item of its argument, or a tuple of several.
    pub static ITEM_GETTER: GetterData = "operator.itemgetter" {
        methods: [ITEM_METHODS, METHODS],
        slots: { call: get_items, repr: repr },
    }

    /// A function that gives an attribute of its argument, or a tuple of several. A name may have dots in it.
    pub static ATTR_GETTER: GetterData = "operator.attrgetter" {
        methods: [ATTR_METHODS, METHODS],
        slots: { call: get_attrs, repr: repr },
    }

    /// A function that calls a method of its argument.
    pub static METHOD_CALLER: GetterData = "operator.methodcaller" {
        methods: [CALLER_METHODS, METHODS],
        slots: { call: call_method, repr: repr },
    }
}

fn new(class: &Type, args: Args, paths: Vec<Vec<Str>>) -> PyResult<Getter> {
    if args.values.is_empty() {
        raise!(TYPE_ERROR, "{} expected 1 argument, got 0", class.name());
    }
    let (values, names) = (Tuple::from_slice(args.values)?, Tuple::from_slice(args.names)?);
    Ok(Ref::alloc_as(class, GetterData { values, names, paths }))
}

pub fn item_getter(key: Value) -> PyResult {
    Ok(new(&ITEM_GETTER, Args::new(&[key]), Vec::new())?.into())
}

impl Getter {
    fn args(&self) -> Args<'_> {
        Args { values: self.values.items(), names: self.names.items() }
    }

    #[inline]
    fn subject<'a>(&self, args: Args<'a>) -> PyResult<&'a Value> {
        match args.values {
            _ if !args.names.is_empty() => raise!(TYPE_ERROR, "{}() takes no keyword arguments", self.ty().name()),
            [subject] => Ok(subject),
            others => raise!(TYPE_ERROR, "{} expected 1 argument, got {}", self.ty().name(), others.len()),
        }
    }
}

#[inline]
fn one_or_tuple<T>(keys: &[T], get: impl Fn(&T) -> PyResult) -> PyResult {
    match keys {
        [key] => get(key),
        [first, second] => Ok((get(first)?, get(second)?).into()),
        _ => Ok(Tuple::collect(keys.iter().map(get).collect::<PyResult<Vec<_>>>()?)?.into()),
    }
}

fn get_items(getter: &Getter, args: Args) -> PyResult {
    let subject = getter.subject(args)?;
    let in_tuple = |key: &Value| subject.exact::<TupleData>()?.items().get(key.as_pooled()? as usize).cloned();
    one_or_tuple(getter.values.items(), |key| in_tuple(key).map_or_else(|| subject.get_item(key), Ok))
}

fn get_attrs(getter: &Getter, args: Args) -> PyResult {
    let subject = getter.subject(args)?;
    one_or_tuple(&getter.paths, |path| path.iter().try_fold(subject.clone(), |object, name| object.get_attr(name)))
}

fn call_method(caller: &Getter, args: Args) -> PyResult {
    let (subject, (name, rest)) = (caller.subject(args)?, method_and_arguments(caller.args())?);
    subject.get_attr(name)?.call_with(rest)
}

fn method_and_arguments(args: Args<'_>) -> PyResult<(&Str, Args<'_>)> {
    let Some((name, rest)) = args.split_first() else {
        raise!(TYPE_ERROR, "methodcaller needs at least one argument, the method name")
    };
    Ok((name.cast().ok_or_else(|| error!(TYPE_ERROR, "method name must be a string"))?, rest))
}

fn repr(getter: &Getter) -> PyResult<Str> {
    let (args, class) = (getter.args(), getter.as_value().type_name());
    let unnamed = args.positional().iter().map(|value| (None, value));
    let arguments = unnamed.chain(args.keywords().map(|(name, value)| (Some(name), value)));
    show_once(getter.as_value(), &format!("{class}(...)"), || {
        show_each([&format!("{class}("), ")"], arguments, |out, (name, value)| {
            name.map(|name| out.push(format!("{name}="))).transpose()?;
            out.push_repr(value)
        })
    })
}

methods! { static ITEM_METHODS;
    /// Get the items with these keys.
    fn __new__(class: &Type, *keys) -> Getter { new(class, Args::new(keys), Vec::new()) }
}

methods! { static ATTR_METHODS;
    /// Get the attributes with these names.
    fn __new__(class: &Type, *names) -> Getter {
        let split = |name: &Value| {
            let name = name.cast::<StrData>().ok_or_else(|| error!(TYPE_ERROR, "attribute name must be a string"))?;
            Ok(name.as_bytes().split(|&byte| byte == b'.').map(crate::types::str::intern).collect())
        };
        new(class, Args::new(names), names.iter().map(split).collect::<PyResult<_>>()?)
    }
}

methods! { static CALLER_METHODS;
    /// Call the method that the first argument names, with the other arguments.
    fn __new__(class: &Type, ..args) -> Getter { method_and_arguments(args).and_then(|_| new(class, args, Vec::new())) }
}

methods! { static METHODS;
    /// How to make a copy.
    fn __reduce__(getter: &Getter) -> Value {
        let Some((method, args)) = getter.args().split_first().filter(|_| !getter.names.is_empty()) else {
            return Ok((getter.ty(), &getter.values).into());
        };
        let keywords = Args { values: &args.values[args.positional().len()..], names: args.names };
        let partial = crate::vm::import::module("functools")?.get_attr(name!("partial"))?;
        let values = [&[getter.ty().into(), method.clone()], keywords.values].concat();
        Ok((partial.call_with(Args { values: &values, ..keywords })?, Tuple::from_slice(args.positional())?).into())
    }
}
