//! The tests of a `match` statement.

use super::common::*;
use crate::object::TypeData;
use crate::types::class::is_instance;
use crate::types::set::Set;
use crate::types::str::StrData;
use crate::types::tuple::TupleData;

fn values_of(mapping: &Value, keys: &[Value]) -> PyResult {
    let seen = Set::new();
    let mut values = Vec::new();
    // `get`, not a subscript, so that a `defaultdict` does not grow.
    let absent = crate::types::object::OBJECT.as_value().call(&[])?;
    for key in keys {
        if seen.as_value().contains(key)? {
            raise!(VALUE_ERROR, "mapping pattern checks duplicate key ({})", key.repr()?);
        }
        seen.add(key.clone())?;
        match mapping.call_method(name!("get"), &[key.clone(), absent.clone()])? {
            value if value.is(&absent) => return Ok(Value::NONE),
            value => values.push(value),
        }
    }
    Tuple::collect(values).map(Value::from)
}

fn attributes_of(subject: &Value, class: &Type, positional: usize, keywords: &[Value]) -> PyResult {
    let class_name = || class.full_name();
    let declared = if positional > 0 { class.as_value().try_get_attr(name!("__match_args__"))? } else { None };
    let by_position = match &declared {
        Some(declared) => declared.exact::<TupleData>().map(|names| names.items()).ok_or_else(|| {
            error!(TYPE_ERROR, "{}.__match_args__ must be a tuple (got {})", class_name(), declared.type_name())
        })?,
        None => &[],
    };
    let matches_self = positional > 0 && declared.is_none() && class.has(flag::MATCHES_SELF);
    let allowed = if matches_self { 1 } else { by_position.len() };
    if positional > allowed {
        let plural = if allowed == 1 { "" } else { "s" };
        raise!(TYPE_ERROR, "{}() accepts {allowed} positional sub-pattern{plural} ({positional} given)", class_name());
    }
    let mut seen = Vec::new();
    let mut values = Vec::from_iter(matches_self.then(|| subject.clone()));
    for name in by_position.iter().take(positional).chain(keywords) {
        let Some(name) = name.exact::<StrData>() else {
            raise!(TYPE_ERROR, "__match_args__ elements must be strings (got {})", name.type_name())
        };
        if seen.contains(&name) {
            raise!(TYPE_ERROR, "{}() got multiple sub-patterns for attribute '{name}'", class_name());
        }
        seen.push(name);
        let Some(value) = subject.try_get_attr(name)? else { return Ok(Value::NONE) };
        values.push(value);
    }
    Tuple::collect(values).map(Value::from)
}

general! {
    fn sequence(cx) { cx.push(cx.peek(1).ty().has(flag::SEQUENCE)) }

    fn mapping(cx) { cx.push(cx.peek(1).ty().has(flag::MAPPING)) }

    fn len(cx) { cx.push(cx.peek(1).len()?) }

    fn keys(cx) { cx.push(values_of(cx.peek(2), cx.peek_as::<TupleData>(1).items())?) }

    fn rest(cx) {
        let rest = Dict::new();
        rest.merge(cx.peek(2))?;
        cx.peek_as::<TupleData>(1).items().iter().try_for_each(|key| rest.remove(key).map(drop))?;
        cx.discard(2);
        cx.push(rest)
    }

    fn class(cx, MatchClass { positional, names }) {
        let class = cx.pop();
        let subject = cx.pop();
        let Some(class) = class.cast::<TypeData>() else { raise!(TYPE_ERROR, "called match pattern must be a class") };
        match is_instance(&subject, class.as_value())? {
            true => cx.push(attributes_of(&subject, class, positional as usize, cx.constant_items(names))?),
            false => cx.push(()),
        }
    }
}
