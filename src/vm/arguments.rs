//! Binds a call's arguments to a Python function's parameters.

use super::frame::Frame;
use crate::compile::Parameters;
use crate::object::spelling::closest;
use crate::prelude::*;

/// Fill the parameters of a new frame from `first` and `args`.
#[inline(always)]
pub(super) fn bind(frame: &Frame, first: Option<&Value>, args: Args) -> PyResult<()> {
    let parameters = &frame.routine().compiled().parameters;
    let locals = frame.locals();
    let skip = usize::from(first.is_some());
    let wanted = parameters.positional as usize;
    let given = skip + args.values.len();
    if given > wanted || !args.names.is_empty() || parameters.count() != wanted {
        return bind_slowly(frame, first, args.values, args.names);
    }
    if let Some(first) = first {
        locals[0].initialise(first.clone());
    }
    locals[skip..].iter().zip(args.values).for_each(|(local, value)| local.initialise(value.clone()));
    if given == wanted { Ok(()) } else { fill_positional_defaults(frame, given) }
}

/// `*rest` and `**options` are common enough, in wrappers and in `__exit__`, to be spared the full rules.
#[inline(never)]
fn bind_slowly(frame: &Frame, first: Option<&Value>, values: &[Value], names: &[Value]) -> PyResult<()> {
    let Parameters { positional, keyword_only, star, double_star, .. } = frame.routine().compiled().parameters;
    let locals = frame.locals();
    let skip = usize::from(first.is_some());
    let wanted = positional as usize;
    let given = skip + values.len();
    if !names.is_empty() || keyword_only > 0 || skip > wanted || given > wanted && !star {
        return bind_in_full(frame, first, values, names);
    }
    let (named, rest) = values.split_at(values.len().min(wanted - skip));
    first.inspect(|&first| locals[0].initialise(first.clone()));
    locals[skip..].iter().zip(named).for_each(|(local, value)| local.initialise(value.clone()));
    if star {
        locals[wanted].initialise(Tuple::from_slice(rest)?.into());
    }
    if double_star {
        locals[wanted + usize::from(star)].initialise(Dict::new().into());
    }
    if given >= wanted { Ok(()) } else { fill_positional_defaults(frame, given) }
}

#[inline(never)]
fn bind_in_full(frame: &Frame, first: Option<&Value>, values: &[Value], names: &[Value]) -> PyResult<()> {
    let args = Args { values, names };
    let parameters = frame.routine().compiled().parameters;
    let locals = frame.locals();
    let Parameters { positional, positional_only, keyword_only, star, double_star } = parameters;
    let wanted = positional as usize;
    let named = (positional + keyword_only) as usize;
    let names = &frame.routine().code.tables().local_names[..named];

    let given = usize::from(first.is_some()) + args.positional().len();
    let value_at = |index: usize| match first {
        Some(first) => index.checked_sub(1).map_or(first, |index| &values[index]).clone(),
        None => values[index].clone(),
    };
    locals[..wanted.min(given)].iter().enumerate().for_each(|(index, local)| local.initialise(value_at(index)));
    if star {
        locals[named].initialise(Tuple::from_fn(given.saturating_sub(wanted), |at| value_at(wanted + at))?.into());
    }

    let others = double_star.then(Dict::new);
    for (keyword, value) in args.keywords() {
        let nameable = &names[positional_only as usize..];
        let index = nameable
            .iter()
            .position(|name| name.is(keyword))
            .or_else(|| (!keyword.is_interned()).then(|| nameable.iter().position(|name| name == keyword))?);
        match (index, &others) {
            (Some(index), _) if locals[positional_only as usize + index].replace(value.clone()).is_missing() => {}
            (Some(_), _) => return Err(complain(frame, format!("got multiple values for argument '{keyword}'"))),
            (None, Some(others)) => others.insert(keyword.into(), value.clone())?,
            (None, None) => return Err(unexpected(frame, args.anew(), keyword)),
        }
    }
    if let Some(others) = others {
        locals[parameters.count() - 1].initialise(others.into());
    }
    if given > wanted && !star {
        return Err(too_many(frame, given));
    }
    if locals[given.min(wanted)..wanted].iter().any(Field::is_missing) {
        fill_positional_defaults(frame, given)?;
    }
    let mut unfilled =
        locals[wanted..named].iter().zip(&names[wanted..]).filter(|(local, _)| local.is_missing()).peekable();
    if unfilled.peek().is_some() {
        let defaults = frame.function().keyword_defaults.get();
        unfilled.for_each(|(local, name)| {
            local.set(defaults.as_ref().and_then(|all| all.get_name(name)).unwrap_or(Value::MISSING))
        });
        require(frame, wanted..named, "keyword-only")?;
    }
    Ok(())
}

#[inline]
fn fill_positional_defaults(frame: &Frame, given: usize) -> PyResult<()> {
    let wanted = frame.routine().compiled().parameters.positional as usize;
    let defaults = frame.function().defaults.get();
    let defaults = defaults.as_ref().map_or(&[][..], |defaults| defaults.items());
    for (local, default) in frame.locals()[given..wanted].iter().rev().zip(defaults.iter().rev()) {
        if local.is_missing() {
            local.initialise(default.clone());
        }
    }
    if given + defaults.len() >= wanted { Ok(()) } else { require(frame, given..wanted, "positional") }
}

/// Refuse the call if any of these parameters still has no value.
fn require(frame: &Frame, parameters: std::ops::Range<usize>, kind: &str) -> PyResult<()> {
    let is_complete = !frame.locals()[parameters.clone()].iter().any(Field::is_missing);
    if is_complete { Ok(()) } else { Err(missing(frame, parameters, kind)) }
}

#[cold]
fn missing(frame: &Frame, parameters: std::ops::Range<usize>, kind: &str) -> Error {
    let names = &frame.routine().code.tables().local_names;
    let missing: Vec<_> = parameters
        .filter(|&index| frame.locals()[index].is_missing())
        .map(|index| format!("'{}'", names[index]))
        .collect();
    let (plural, listed) = match &missing[..] {
        [] | [_] => ("", missing.concat()),
        [first, second] => ("s", format!("{first} and {second}")),
        [others @ .., last] => ("s", format!("{}, and {last}", others.join(", "))),
    };
    complain(frame, format!("missing {} required {kind} argument{plural}: {listed}", missing.len()))
}

#[cold]
fn complain(frame: &Frame, complaint: String) -> Error {
    error!(TYPE_ERROR, "{}() {complaint}", frame.function().qualname())
}

#[cold]
fn unexpected(frame: &Frame, args: Args, keyword: &Str) -> Error {
    let Parameters { positional, positional_only, keyword_only, .. } = frame.routine().compiled().parameters;
    let names = &frame.routine().code.tables().local_names[..(positional + keyword_only) as usize];
    let (unnameable, nameable) = names.split_at(positional_only as usize);
    let misplaced = unnameable.iter().filter(|&name| args.keywords().any(|(keyword, _)| keyword == name));
    let misplaced = misplaced.map(Str::to_string).collect::<Vec<_>>().join(", ");
    if !misplaced.is_empty() {
        return complain(
            frame,
            format!("got some positional-only arguments passed as keyword arguments: '{misplaced}'"),
        );
    }
    let hint = closest(&keyword.to_string(), nameable.iter().map(Str::to_string));
    let hint = hint.map(|name| format!(". Did you mean '{name}'?")).unwrap_or_default();
    complain(frame, format!("got an unexpected keyword argument '{keyword}'{hint}"))
}

#[cold]
fn too_many(frame: &Frame, given: usize) -> Error {
    let Parameters { positional, keyword_only, .. } = frame.routine().compiled().parameters;
    let arguments = |count: usize, kind: &str| format!("{count} {kind} argument{}", if count == 1 { "" } else { "s" });
    let takes = match frame.function().defaults.get().map_or(0, |defaults| defaults.len()) {
        0 => arguments(positional as usize, "positional"),
        optional => {
            format!("from {} to {positional} positional arguments", (positional as usize).saturating_sub(optional))
        }
    };
    let keywords = &frame.locals()[positional as usize..][..keyword_only as usize];
    let got = match keywords.iter().filter(|local| !local.is_missing()).count() {
        0 => format!("{given} {}", if given == 1 { "was" } else { "were" }),
        keywords => format!("{} (and {}) were", arguments(given, "positional"), arguments(keywords, "keyword-only")),
    };
    complain(frame, format!("takes {takes} but {got} given"))
}
