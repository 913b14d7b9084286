//! Exception groups, and the splitting and joining that `except*` does (PEP 654).

use std::collections::BTreeSet;

use super::{Exception, ExceptionData};
use crate::object::{TypeData, stack};
use crate::prelude::*;
use crate::types::list::ListData;
use crate::types::tuple::TupleData;

const MESSAGE: usize = 0;
const EXCEPTIONS: usize = 1;

/// The exceptions in a group; `None` for anything else.
pub fn members(exception: &Value) -> Option<Tuple> {
    exception.is_a(&exc::BASE_EXCEPTION_GROUP).then(|| exception.member(EXCEPTIONS).downcast().ok())?
}

pub fn to_str(group: &Value) -> PyResult<Str> {
    let count = members(group).map_or(0, |members| members.len());
    Ok(format!("{} ({count} sub-exception{})", group.member(MESSAGE).str()?, if count == 1 { "" } else { "s" }).into())
}

pub fn repr(group: &Exception) -> PyResult<Str> {
    let this = group.as_value();
    let members = match group.args.get().items() {
        [_, given] if given.cast::<ListData>().is_some() => List::from(this.member(EXCEPTIONS).to_buffer()?).into(),
        _ => this.member(EXCEPTIONS),
    };
    Ok(format!("{}({}, {})", group.ty().name(), this.member(MESSAGE).repr()?, members.repr()?).into())
}

fn new(message: Value, exceptions: Value) -> PyResult {
    exc::BASE_EXCEPTION_GROUP.as_value().call(&[message, exceptions])
}

/// The part of an exception that passes `test` and, if that is wanted, the rest. Either may be `None`.
fn split(exception: &Value, test: &dyn Fn(&Value) -> PyResult<bool>, wants_rest: bool) -> PyResult<[Value; 2]> {
    if test(exception)? {
        return Ok([exception.clone(), Value::NONE]);
    }
    let Some(members) = members(exception) else { return Ok([Value::NONE, wants_rest.then_some(exception).into()]) };
    let halves = [List::new(), List::new()];
    for member in members.items() {
        let parts = stack::nested(" in exceptiongroup_split_recursive", || split(member, test, wants_rest))?;
        halves.iter().zip(parts).filter(|(_, part)| !part.is_none()).try_for_each(|(half, part)| half.push(part))?;
    }
    let [matched, rest] = halves;
    Ok([subset(exception, matched)?, subset(exception, rest)?])
}

/// A group like `original` but of other members, or `None` if there are none.
fn subset(original: &Value, members: List) -> PyResult {
    if members.is_empty() {
        return Ok(Value::NONE);
    }
    let made = original.call_method(name!("derive"), &[members.into()])?;
    let pair = made.cast::<ExceptionData>().zip(original.cast::<ExceptionData>());
    let Some((new, old)) = pair.filter(|_| made.is_a(&exc::BASE_EXCEPTION_GROUP)) else {
        raise!(TYPE_ERROR, "derive must return an instance of BaseExceptionGroup")
    };
    new.traceback.set(old.traceback.get());
    new.context.set(old.context.get());
    new.cause.set(old.cause.get());
    new.suppresses_context.set(true);
    if let Some(notes) = original.try_get_attr(name!("__notes__"))?.filter(is_sequence) {
        made.set_attr(name!("__notes__"), List::from(notes.to_buffer()?))?;
    }
    Ok(made)
}

fn is_sequence(value: &Value) -> bool {
    value.ty().slot(|slots| slots.get_item).is_some() && !value.is_a(&crate::types::dict::DICT)
}

fn split_by(group: &Value, condition: &Value, wants_rest: bool) -> PyResult<[Value; 2]> {
    if condition.is_callable() && condition.cast::<TypeData>().is_none() {
        return split(group, &|exception| condition.call_on(exception)?.is_true(), wants_rest);
    }
    let classes = condition.exact::<TupleData>().map_or(std::slice::from_ref(condition), |classes| classes.items());
    if !classes.iter().all(|class| class.cast().is_some_and(|class: &Type| class.is_subtype(&exc::BASE_EXCEPTION))) {
        raise!(
            TYPE_ERROR,
            "expected an exception type, a tuple of exception types, or a callable (other than a class)"
        );
    }
    split(group, &|exception| Ok(classes.iter().filter_map(Value::cast).any(|class| exception.is_a(class))), wants_rest)
}

/// What an `except*` clause takes of an exception, as a group, and what it leaves. Either may be `None`.
pub fn take(exception: Value, classes: Value, takes_all: bool) -> PyResult<[Value; 2]> {
    match (members(&exception).is_some(), takes_all) {
        (true, true) => Ok([exception, Value::NONE]),
        (false, true) => Ok([new("".into(), Tuple::from([exception]).into())?, Value::NONE]),
        (false, false) => Ok([Value::NONE, exception]),
        (true, false) => {
            let pair = exception.call_method(name!("split"), &[classes])?;
            let class = exception.type_name();
            match pair.exact::<TupleData>().map(|pair| pair.items()) {
                Some([matched, rest, ..]) => Ok([matched.clone(), rest.clone()]),
                Some(few) => raise!(TYPE_ERROR, "{class}.split must return a 2-tuple, got tuple of size {}", few.len()),
                None => raise!(TYPE_ERROR, "{class}.split must return a tuple, not {}", pair.type_name()),
            }
        }
    }
}

/// What a `try` with `except*` ends by raising, or `None`, given what its clauses raised or left of `original`. Those
/// parts that were only passed on go back into its shape.
pub fn rejoin(original: &Exception, outcomes: &[Value]) -> PyResult {
    let mut outcomes = outcomes.iter().filter_map(Value::cast::<ExceptionData>);
    if members(original.as_value()).is_none() {
        return Ok(outcomes.next().into());
    }
    let history = |exception: &Exception| {
        [exception.traceback.get(), exception.cause.get().into(), exception.context.get().into()]
            .map(|part| part.bits())
    };
    let (passed_on, raised): (Vec<_>, Vec<_>) = outcomes.partition(|outcome| history(outcome) == history(original));
    let (mut pending, mut leaves) = (Vec::from_iter(passed_on.into_iter().map(Value::from)), BTreeSet::new());
    while let Some(exception) = pending.pop() {
        check_interrupt()?;
        match members(&exception) {
            Some(members) => pending.extend_from_slice(members.items()),
            None => _ = leaves.insert(exception.bits()),
        }
    }
    let [kept, _] = split(original.as_value(), &|exception| Ok(leaves.contains(&exception.bits())), false)?;
    let all = List::collect(raised.into_iter().map(Value::from).chain(Some(kept).filter(|kept| !kept.is_none())))?;
    if all.len() > 1 { new("".into(), all.into()) } else { Ok(all.get(0).into()) }
}

methods! { pub static METHODS;
    /// Make a group from a message and a sequence of exceptions.
    fn __new__(class: &Type, *args, **_keywords) -> Exception {
        let [message, given] = args else {
            raise!(TYPE_ERROR, "BaseExceptionGroup.__new__() takes exactly 2 arguments ({} given)", args.len())
        };
        if !message.is_a(&crate::types::str::STR) {
            raise!(TYPE_ERROR, "BaseExceptionGroup.__new__() argument 1 must be str, not {}", message.type_name());
        }
        if !is_sequence(given) {
            raise!(TYPE_ERROR, "second argument (exceptions) must be a sequence");
        }
        let exceptions = Tuple::from_iterable(given)?;
        if exceptions.is_empty() {
            raise!(VALUE_ERROR, "second argument (exceptions) must be a non-empty sequence");
        }
        if let Some(index) = exceptions.items().iter().position(|item| !item.is_a(&exc::BASE_EXCEPTION)) {
            raise!(VALUE_ERROR, "Item {index} of second argument (exceptions) is not an exception");
        }
        let class = match exceptions.items().iter().all(|item| item.is_a(&exc::EXCEPTION)) {
            true if class.is(&exc::BASE_EXCEPTION_GROUP) => &exc::EXCEPTION_GROUP,
            false if class.is(&exc::EXCEPTION_GROUP) => {
                raise!(TYPE_ERROR, "Cannot nest BaseExceptions in an ExceptionGroup")
            }
            false if class.is_subtype(&exc::EXCEPTION) => {
                raise!(TYPE_ERROR, "Cannot nest BaseExceptions in '{}'", class.full_name())
            }
            _ => class,
        };
        let group = Exception::new(class, Tuple::from_slice(args)?);
        group.as_value().set_member(MESSAGE, message);
        group.as_value().set_member(EXCEPTIONS, exceptions);
        Ok(group)
    }
    /// A group with the same message and other exceptions.
    fn derive(group: &Value, exceptions: Value, /) -> Value { new(group.member(MESSAGE), exceptions) }
    /// The part of the group that matches a class, a tuple of classes or a test, and the rest.
    fn split(group: &Value, condition: &Value, /) -> Tuple { split_by(group, condition, true).map(Tuple::from) }
    /// The part of the group that matches, or `None`.
    fn subgroup(group: &Value, condition: &Value, /) -> Value { split_by(group, condition, false).map(|[part, _]| part) }
    @getter fn message(group: &Value) -> Value { Ok(group.member(MESSAGE)) }
    @getter fn exceptions(group: &Value) -> Value { Ok(group.member(EXCEPTIONS)) }
}
