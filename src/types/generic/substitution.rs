//! Finding the type variables in the arguments of a hint, and putting types in their place.

use super::as_tuple;
use crate::object::{TypeData, stack};
use crate::prelude::*;
use crate::types::list::ListData;
use crate::types::tuple::TupleData;

fn is_class(hint: &Value) -> bool {
    hint.cast::<TypeData>().is_some()
}

/// A list or a tuple of hints, as `Callable` takes for its parameters.
fn is_group(hint: &Value) -> bool {
    hint.cast::<TupleData>().is_some() || hint.cast::<ListData>().is_some()
}

fn inner_parameters(hint: &Value) -> PyResult<Option<Tuple>> {
    Ok(hint.try_get_attr(name!("__parameters__"))?.and_then(|inner| inner.downcast().ok()))
}

/// The type variables in `hints`, each once.
pub(super) fn parameters(hints: &[Value]) -> PyResult<Tuple> {
    let mut found: Vec<Value> = Vec::new();
    for hint in hints.iter().filter(|hint| !is_class(hint)) {
        let inner = if hint.try_get_attr(name!("__typing_subst__"))?.is_some() {
            Tuple::from([hint.clone()])
        } else if is_group(hint) {
            stack::nested("", || parameters(&hint.to_buffer()?))?
        } else {
            inner_parameters(hint)?.unwrap_or_else(Tuple::empty)
        };
        for variable in inner.items() {
            if !found.iter().any(|earlier| earlier.is(variable)) {
                found.push(variable.clone());
            }
        }
    }
    Tuple::collect(found)
}

/// The given types, with each `*tuple[...]` of a fixed length spread out.
fn spread(given: &Value) -> PyResult {
    let mut types = Vec::new();
    for hint in as_tuple(given).items() {
        let inner = if is_class(hint) { None } else { hint.try_get_attr(name!("__typing_unpacked_tuple_args__"))? };
        match inner.and_then(|inner| inner.downcast::<TupleData>().ok()) {
            Some(inner) if !inner.items().last().is_some_and(|last| last.is(&Value::ELLIPSIS)) => {
                types.extend_from_slice(inner.items());
            }
            _ => types.push(hint.clone()),
        }
    }
    Tuple::collect(types).map(Value::from)
}

/// `args` with the `given` types in place of its variables.
pub(super) fn substitute(generic: &Value, args: &Tuple, given: &Value) -> PyResult<Tuple> {
    let variables = parameters(args.items())?;
    if variables.is_empty() {
        raise!(TYPE_ERROR, "{} is not a generic class", generic.repr()?);
    }
    let mut given = spread(given)?;
    for variable in variables.items() {
        if let Some(prepare) = variable.try_get_attr(name!("__typing_prepare_subst__"))?.filter(|it| !it.is_none()) {
            given = prepare.call(&[generic.clone(), as_tuple(&given).into()])?;
        }
    }
    let given = as_tuple(&given);
    if variables.len() != given.len() {
        let (amount, shown) = (if given.len() > variables.len() { "many" } else { "few" }, generic.repr()?);
        raise!(TYPE_ERROR, "Too {amount} arguments for {shown}; actual {}, expected {}", given.len(), variables.len());
    }
    Tuple::collect(Substitution { variables: variables.items(), given: given.items() }.all(args.items())?)
}

struct Substitution<'a> {
    variables: &'a [Value],
    given: &'a [Value],
}

impl Substitution<'_> {
    fn value_of<'v>(&'v self, variable: &'v Value) -> &'v Value {
        self.variables.iter().position(|known| known.is(variable)).map_or(variable, |index| &self.given[index])
    }

    fn all(&self, hints: &[Value]) -> PyResult<Vec<Value>> {
        let mut replaced = Vec::new();
        for hint in hints {
            let new = stack::nested("", || self.one(hint))?;
            let mark =
                if is_class(hint) { None } else { hint.try_get_attr(name!("__typing_is_unpacked_typevartuple__"))? };
            match (mark.map_or(Ok(false), |mark| mark.is_true())?, new.cast::<TupleData>()) {
                (true, Some(several)) => replaced.extend_from_slice(several.items()),
                (true, None) => {
                    let (from, kind) = (hint.type_name(), new.type_name());
                    raise!(TYPE_ERROR, "expected __typing_subst__ of {from} objects to return a tuple, not {kind}")
                }
                (false, _) => replaced.push(new),
            }
        }
        Ok(replaced)
    }

    fn one(&self, hint: &Value) -> PyResult {
        if is_class(hint) {
            return Ok(hint.clone());
        }
        if is_group(hint) {
            let items = self.all(&hint.to_buffer()?)?;
            return if hint.cast::<ListData>().is_some() {
                items.into_value()
            } else {
                Tuple::collect(items).map(Value::from)
            };
        }
        if let Some(substitute) = hint.try_get_attr(name!("__typing_subst__"))? {
            return substitute.call_on(self.value_of(hint));
        }
        let Some(inner) = inner_parameters(hint)?.filter(|inner| !inner.is_empty()) else { return Ok(hint.clone()) };
        // A variable that can be looped over is a `TypeVarTuple`, and stands for several types.
        let types = inner.items().iter().flat_map(|variable| match self.value_of(variable).cast::<TupleData>() {
            Some(several) if variable.ty().slot(|slots| slots.iter).is_some() => several.items(),
            _ => std::slice::from_ref(self.value_of(variable)),
        });
        hint.get_item(Tuple::collect(Vec::from_iter(types.cloned()))?.as_value())
    }
}
