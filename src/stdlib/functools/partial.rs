//! `partial`, and the `Placeholder` that leaves one of its positions open.

use smallvec::SmallVec;

use crate::prelude::*;
use crate::protocol::Arguments;
use crate::types::class::shape;
use crate::types::dict::DictData;
use crate::types::sequence::{show_each, show_once};
use crate::types::tuple::TupleData;

pub struct PartialData {
    function: Field<Value>,
    positional: Field<Tuple>,
    keywords: Field<Dict>,
}

type Partial = Ref<PartialData>;

struct Placeholder;

payload!(PartialData, PARTIAL, trace: function, positional, keywords);
payload!(Placeholder, PLACEHOLDER);

py_type! {
    /// A function with some of its arguments already given.
    pub static PARTIAL: PartialData = "functools.partial" {
        flags: SUBCLASSABLE | HAS_DICT | GENERIC,
        methods: [METHODS],
        slots: { call: call, repr: repr, descriptor_get: super::bind },
    }

    /// The type of `Placeholder`, which keeps a position of a `partial` open.
    pub static PLACEHOLDER: Placeholder = "functools._PlaceholderType" {
        methods: [PLACEHOLDER_METHODS],
        slots: { repr: |_: &Value| Ok("Placeholder".into()) },
    }
}

pub fn placeholder() -> Value {
    static ONLY: Global<Field<Option<Value>>> = Global::new(Field::new(None));
    ONLY.get_or_init(|| Ref::alloc(Placeholder).into())
}

fn is_open(argument: &Value) -> bool {
    argument.exact::<Placeholder>().is_some()
}

/// The `stored` arguments with their open positions filled from `given`, and then the rest of those.
#[inline]
fn fill(stored: &[Value], given: &[Value]) -> SmallVec<[Value; 8]> {
    let (mut given, mut all) = (given.iter(), SmallVec::new());
    all.extend(stored.iter().map(|own| if is_open(own) { given.next().unwrap_or(own) } else { own }.clone()));
    all.extend(given.cloned());
    all
}

fn call(partial: &Partial, args: Args) -> PyResult {
    let (function, stored, keywords) = (partial.function.get(), partial.positional.get(), partial.keywords.get());
    let (open, given) = (stored.items().iter().filter(|own| is_open(own)).count(), args.positional());
    if given.len() < open {
        let given = given.len();
        raise!(TYPE_ERROR, "missing positional arguments in 'partial' call; expected at least {open}, got {given}");
    } else if keywords.is_empty() {
        match (stored.items(), args.values, args.names, open) {
            ([first], [second], [], 0) => return function.call(&[first.clone(), second.clone()]),
            ([first], [second, third], [], 0) | ([first, second], [third], [], 0) => {
                return function.call(&[first.clone(), second.clone(), third.clone()]);
            }
            _ => {}
        }
        return function.call_with(Args { values: &fill(stored.items(), args.values), names: args.names });
    }
    let keywords = if args.names.is_empty() { keywords } else { keywords.copy()? };
    args.keywords().try_for_each(|(name, value)| keywords.insert(name.into(), value.clone()))?;
    function.call_with(Arguments::new(&fill(stored.items(), given), Some(&keywords))?.args())
}

fn repr(partial: &Partial) -> PyResult<Str> {
    let (function, stored, keywords) = (partial.function.get(), partial.positional.get(), partial.keywords.get());
    let unnamed = [&function].into_iter().chain(stored.items()).map(|value| (None, value.clone()));
    let arguments = unnamed.chain(keywords.iter().map(|(name, value)| (Some(name), value)));
    show_once(partial.as_value(), "...", || {
        show_each([&format!("{}(", partial.ty().repr_name()), ")"], arguments, |out, (name, value)| {
            name.map(|name| out.push(name.str()?).and_then(|()| out.push("="))).transpose()?;
            out.push_repr(&value)
        })
    })
}

fn refuse_trailing_placeholder(arguments: &[Value]) -> PyResult<()> {
    if arguments.last().is_some_and(is_open) {
        raise!(TYPE_ERROR, "trailing Placeholders are not allowed");
    }
    Ok(())
}

methods! { static METHODS;
    /// Give a function its first arguments, and any keywords.
    fn __new__(class: &Type, func: &Value, /, *args, **keywords) -> Partial {
        if !func.is_callable() {
            raise!(TYPE_ERROR, "the first argument must be callable");
        } else if keywords.iter().any(|(_, value)| is_open(value)) {
            raise!(TYPE_ERROR, "Placeholder cannot be passed as a keyword argument");
        }
        refuse_trailing_placeholder(args)?;
        let is_called_alike = |class: &Type| class.lookup(name!("__call__")).map(|it| it.bits()) == PARTIAL.own(name!("__call__")).map(|it| it.bits());
        let can_flatten = |inner: &&Partial| is_called_alike(inner.ty()) && shape::dict_of(func).is_empty();
        let (function, stored, all_keywords) = match func.cast().filter(can_flatten) {
            Some(inner) => (inner.function.get(), inner.positional.get(), inner.keywords.get().copy()?),
            None => (func.clone(), Tuple::empty(), Dict::new()),
        };
        keywords.iter().try_for_each(|(name, value)| all_keywords.insert(name.into(), value.clone()))?;
        let positional = Field::new(Tuple::collect(fill(stored.items(), args))?);
        Ok(Ref::alloc_as(
            class,
            PartialData { function: Field::new(function), positional, keywords: Field::new(all_keywords) },
        ))
    }

    /// The function that is called.
    @getter fn func(partial: &Partial) -> Value { Ok(partial.function.get()) }
    /// The arguments that go first.
    @getter fn args(partial: &Partial) -> Tuple { Ok(partial.positional.get()) }
    /// The keywords that are passed, unless a call gives them other values.
    @getter fn keywords(partial: &Partial) -> Dict { Ok(partial.keywords.get()) }

    /// How to make a copy.
    fn __reduce__(partial: &Partial) -> Value {
        let attributes = Some(shape::dict_of(partial.as_value())).filter(|attributes| !attributes.is_empty());
        let state =
            [partial.function.get(), partial.positional.get().into(), partial.keywords.get().into(), attributes.into()];
        Ok((partial.ty(), Tuple::from([partial.function.get()]), Tuple::from(state)).into())
    }

    /// Take the function, arguments, keywords and attributes that `__reduce__` gave.
    fn __setstate__(partial: &Partial, state: &Value, /) {
        let invalid = || error!(TYPE_ERROR, "invalid partial state");
        let parts = state.cast::<TupleData>().ok_or_else(invalid)?.items();
        let [function, positional, keywords, attributes] = parts else { return Err(invalid()) };
        let as_dict = |part: &Value| if part.is_none() { Some(Dict::new()) } else { part.cast::<DictData>().cloned() };
        let (keywords, attributes) = as_dict(keywords).zip(as_dict(attributes)).ok_or_else(invalid)?;
        let positional = positional.cast::<TupleData>().filter(|_| function.is_callable()).ok_or_else(invalid)?;
        refuse_trailing_placeholder(positional.items())?;
        partial.positional.set(if positional.is_exact() {
            positional.clone()
        } else {
            Tuple::from_slice(positional.items())?
        });
        partial.keywords.set(if keywords.is_exact() { keywords } else { keywords.copy()? });
        partial.function.set(function.clone());
        shape::set_dict(partial.as_value(), attributes);
        Ok(())
    }
}

methods! { static PLACEHOLDER_METHODS;
    /// The one placeholder.
    fn __new__(_class: &Type) -> Value { Ok(placeholder()) }
    /// Its name: a copy is the object itself.
    fn __reduce__(_this: &Value) -> &str { Ok("Placeholder") }
}
