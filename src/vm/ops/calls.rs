//! Calls, and making functions.

use super::common::*;
use crate::object::TypeData;
use crate::protocol::Arguments;
use crate::types::class::{self, instantiate};
use crate::types::dict::{DictData, for_each_item};
use crate::types::function::{BoundMethodData, Function, FunctionData};
use crate::types::native_function::{MethodDescriptorData, NativeFunctionData};
use crate::types::tuple::TupleData;
use crate::vm::dispatch::{Called, prepare_call};
use crate::vm::fast::calls::{AFTER_INIT, handler_for};

/// How far a call has got without running Python code in this dispatch loop.
enum Begun {
    Done(Value),
    Function(Called),
    /// A new instance, and the call of its `__init__`.
    Initialising(Value, Called),
}

#[inline(always)]
fn begin(callee: &Value, args: Args) -> PyResult<Begun> {
    if let Some(function) = callee.exact::<NativeFunctionData>() {
        return function.call(args.anew()).map(Begun::Done);
    }
    if let Some(method) = callee.exact::<MethodDescriptorData>() {
        return method.call(args.anew()).map(Begun::Done);
    }
    if let Some(class) = callee.cast::<TypeData>().filter(|class| class::is_called_as_usual(class)) {
        return begin_instance(class, args.anew());
    }
    let (target, first) =
        callee.exact::<BoundMethodData>().map_or((callee, None), |bound| (&bound.function, Some(&bound.this)));
    match target.exact::<FunctionData>() {
        Some(function) => prepare_call(function, first, args.anew()).map(Begun::Function),
        None => callee.call_with(args.anew()).map(Begun::Done),
    }
}

#[inline(always)]
fn begin_instance(class: &Type, args: Args) -> PyResult<Begun> {
    let init = if class.is_heap() { class.lookup(name!("__init__")) } else { None };
    let Some(init) = init.as_ref().and_then(Value::exact::<FunctionData>) else {
        return instantiate::call(class, args.anew()).map(Begun::Done);
    };
    let instance = instantiate::allocate(class, args.anew())?;
    if !instance.ty().is(class) {
        return instantiate::initialise(class, instance, args.anew()).map(Begun::Done);
    }
    let called = prepare_call(init, Some(&instance), args.anew())?;
    Ok(Begun::Initialising(instance, called))
}

/// Drop the call's `used` stack values, and go on with it.
#[inline(always)]
fn proceed(cx: &mut Context, begun: Begun, used: usize) -> PyResult<()> {
    cx.discard(used);
    match begun {
        Begun::Done(result) => cx.push(result),
        Begun::Function(called) => cx.enter(called, None),
        Begun::Initialising(instance, called) => {
            cx.push(instance)?;
            cx.enter(called, Some(&AFTER_INIT))
        }
    }
}

/// Call with the top `used` values: a callable, perhaps after a blank, and its arguments.
#[inline(always)]
fn call_from_stack(cx: &mut Context, used: usize, names: &[Value]) -> PyResult<()> {
    let all = cx.top(used);
    let [callee, values @ ..] = &all[usize::from(all[0].is_missing())..] else { unreachable!() };
    let begun = begin(callee, Args { values, names })?;
    proceed(cx, begun, used)
}

/// Give a call that has no keywords the fast handler for its callee, now and then.
#[inline(always)]
fn learn(cx: &Context, used: usize) {
    let misses = &cx.instruction.operands[2];
    if misses.replace(misses.get().wrapping_add(1)).is_power_of_two() {
        cx.specialise(handler_for(cx.instruction, cx.top(used)));
    }
}

/// The callable as error messages name it.
fn describe(callable: &Value) -> PyResult<String> {
    let Some(name) = callable.try_get_attr(name!("__qualname__"))? else { return Ok(callable.str()?.to_string()) };
    let module =
        callable.try_get_attr(name!("__module__"))?.filter(|module| !module.is_none()).map(|module| module.str());
    Ok(match module.transpose()?.filter(|module| module != "builtins") {
        Some(module) => format!("{module}.{}()", name.str()?),
        None => format!("{}()", name.str()?),
    })
}

pub(crate) fn unpack_arguments(callee: &Value, positional: &Value, keywords: Option<&Value>) -> PyResult<Arguments> {
    if !positional.is_iterable() {
        raise!(
            TYPE_ERROR,
            "{} argument after * must be an iterable, not {}",
            describe(callee)?,
            positional.type_name()
        );
    }
    let mut arguments = Arguments::from(positional.to_buffer()?);
    keywords.and_then(Value::cast::<DictData>).map(|keywords| arguments.add_keywords(keywords)).transpose()?;
    Ok(arguments)
}

general! {
    fn call(cx, Call { count }) {
        learn(cx, count as usize + 1);
        call_from_stack(cx, count as usize + 1, &[])
    }

    fn call_method(cx, CallMethod { count }) {
        learn(cx, count as usize + 2);
        call_from_stack(cx, count as usize + 2, &[])
    }

    fn call_keywords(cx, CallKeywords { count, names, method }) {
        call_from_stack(cx, count as usize + 1 + usize::from(method), cx.constant_items(names))
    }

    fn call_unpacked(cx, CallUnpacked { keywords }) {
        let used = 2 + usize::from(keywords);
        let [callee, positional, keywords @ ..] = cx.top(used) else { unreachable!() };
        let has_keywords = keywords.iter().any(|keywords| keywords.cast().is_none_or(|all: &Dict| !all.is_empty()));
        if let Some(tuple) = positional.exact::<TupleData>().filter(|_| !has_keywords) {
            let begun = begin(callee, Args::new(tuple.items()))?;
            return proceed(cx, begun, used);
        }
        let arguments = unpack_arguments(callee, positional, keywords.first())?;
        let begun = begin(callee, arguments.args())?;
        proceed(cx, begun, used)
    }

    /// The rest of a call whose `__init__` has returned the value on top.
    fn check_init_result(cx) { instantiate::check_init_result(&cx.pop()) }

    fn merge_keywords(cx) {
        let mapping = cx.pop();
        let keywords = cx.peek_as::<DictData>(1);
        let callee = cx.peek(3);
        if mapping.cast::<DictData>().is_none() && mapping.try_get_attr(name!("keys"))?.is_none() {
            raise!(
                TYPE_ERROR,
                "{} argument after ** must be a mapping, not {}",
                describe(callee)?,
                mapping.type_name()
            );
        }
        if keywords.is_empty() && mapping.exact::<DictData>().is_some() {
            return keywords.merge(&mapping);
        }
        for_each_item(&mapping, |hash, name, value| match keywords.find(hash, &name)? {
            Some(_) => {
                raise!(TYPE_ERROR, "{} got multiple values for keyword argument '{}'", describe(callee)?, name.str()?)
            }
            None => keywords.insert_hashed(hash, name, value),
        })
    }

    fn make_function(cx, MakeFunction { child, defaults, keyword_defaults, annotate }) {
        let routine = cx.frame.routine().child(child.0 as usize);
        let closure = Tuple::collect(routine.compiled().free.iter().map(|&(_, cell)| cx.frame.cell(cell).into()))?;
        let function = Function::new(routine.clone(), closure);
        if annotate {
            function.annotate.set(cx.pop());
        }
        if keyword_defaults {
            function.keyword_defaults.set(cx.pop().downcast().ok());
        }
        if defaults {
            function.defaults.set(cx.pop().downcast().ok());
        }
        cx.push(function)
    }
}
