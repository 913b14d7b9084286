//! `raise`, `assert`, `except`, `except*` and `with`.

use super::common::*;
use crate::object::TypeData;
use crate::types::exception::{Exception, being_handled, group};
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::tuple::TupleData;
use crate::vm::{traceback, unwind};

fn catches(class: &Value, exception: &Value) -> PyResult<bool> {
    match class.cast::<TypeData>().filter(|class| class.is_subtype(&exc::BASE_EXCEPTION)) {
        Some(class) => Ok(exception.is_a(class)),
        None => raise!(TYPE_ERROR, "catching classes that do not inherit from BaseException is not allowed"),
    }
}

fn as_classes(classes: &Value) -> &[Value] {
    classes.cast::<TupleData>().map_or(std::slice::from_ref(classes), |classes| classes.items())
}

fn any_catches(classes: &Value, exception: &Value) -> PyResult<bool> {
    as_classes(classes).iter().try_fold(false, |is_caught, class| Ok(catches(class, exception)? | is_caught))
}

fn manager_names(is_async: bool) -> [&'static Str; 2] {
    if is_async { [name!("__aexit__"), name!("__aenter__")] } else { [name!("__exit__"), name!("__enter__")] }
}

#[cold]
fn not_a_manager(manager: &Value, missed: &Str, is_async: bool) -> Error {
    let protocol =
        |is_async| if is_async { "asynchronous context manager protocol" } else { "context manager protocol" };
    let mut hint = String::new();
    if manager_names(!is_async).iter().all(|name| manager.ty().lookup(name).is_some()) {
        let statement = if is_async { "with" } else { "async with" };
        hint = format!(" but it supports the {}. Did you mean to use '{statement}'?", protocol(!is_async));
    }
    let class = manager.ty().dotted_name();
    error!(TYPE_ERROR, "'{class}' object does not support the {} (missed {missed} method){hint}", protocol(is_async))
}

fn methods_of(manager: &Value, is_async: bool) -> PyResult<[Value; 2]> {
    let method = |name| manager.special(name)?.ok_or_else(|| not_a_manager(manager, name, is_async));
    let [exit, enter] = manager_names(is_async);
    Ok([method(exit)?, method(enter)?])
}

pub(crate) fn manager_methods(manager: &Value) -> PyResult<[Value; 2]> {
    methods_of(manager, false)
}

/// Call a bound method, in this dispatch loop if it is written in Python, and push its result.
#[inline(always)]
fn call_method(cx: &mut Context, method: &Value, arguments: &[Value]) -> PyResult<()> {
    match method
        .exact::<BoundMethodData>()
        .and_then(|bound| Some((bound.function.exact::<FunctionData>()?, &bound.this)))
    {
        Some((function, this)) => cx.call(function, Some(this), Args::new(arguments)),
        None => cx.push(method.call(arguments)?),
    }
}

general! {
    fn raise(cx, Raise { cause }) {
        let cause = cause.then(|| cx.pop());
        let Some(exception) = Exception::instantiate(&cx.pop(), &[])? else {
            raise!(TYPE_ERROR, "exceptions must derive from BaseException")
        };
        if let Some(cause) = cause {
            let made = Exception::instantiate(&cause, &[])?;
            if made.is_none() && !cause.is_none() {
                raise!(TYPE_ERROR, "exception causes must derive from BaseException");
            }
            exception.cause.set(made);
            exception.suppresses_context.set(true);
        }
        Err(Error::raised(exception))
    }

    fn raise_handled(_cx) {
        let Some(exception) = being_handled() else { raise!(RUNTIME_ERROR, "No active exception to reraise") };
        Err(unwind::again(Error(exception)))
    }

    fn fail_assertion(cx, FailAssertion { message }) {
        Err(Error::with_args(&exc::ASSERTION_ERROR, message.then(|| cx.pop()).as_slice()))
    }

    fn jump_unless_caught(cx, JumpUnlessCaught { target }) {
        let is_caught = any_catches(&cx.pop(), &being_handled().into())?;
        cx.jump_if(!is_caught, target)
    }

    fn split_group(cx, SplitGroup { unmatched }) {
        let (classes, exception) = (cx.pop(), cx.pop());
        let takes_all = any_catches(&classes, &exception)?;
        if as_classes(&classes).iter().filter_map(Value::cast).any(|it: &Type| it.is_subtype(&exc::BASE_EXCEPTION_GROUP)) {
            raise!(TYPE_ERROR, "catching ExceptionGroup with except* is not allowed. Use except instead.");
        }
        let is_wrapped = group::members(&exception).is_none();
        let [matched, rest] = group::take(exception, classes, takes_all)?;
        cx.push(rest)?;
        let Ok(matched) = matched.downcast() else { return cx.jump_if(true, unmatched) };
        if is_wrapped {
            traceback::extend(&matched, cx.frame, cx.frame.routine().compiled().positions[cx.frame.op_index() as usize]);
        }
        cx.frame.start_handling(matched);
        Ok(())
    }

    fn raise_leftovers(cx) {
        let outcomes = cx.pop().to_buffer()?;
        let leftovers = being_handled().map(|original| group::rejoin(&original, &outcomes)).transpose()?;
        leftovers.and_then(|all| all.downcast().ok()).map_or(Ok(()), |all| Err(unwind::again(Error(all))))
    }

    fn load_handled(cx) { cx.push(being_handled()) }

    fn leave_handler(cx) {
        cx.frame.stop_handling(cx.frame.handling().saturating_sub(1));
        Ok(())
    }

    fn enter_with(cx) {
        let [exit, enter] = manager_methods(&cx.pop())?;
        cx.push(exit)?;
        call_method(cx, &enter, &[])
    }

    fn enter_async_with(cx) {
        let [exit, enter] = methods_of(&cx.pop(), true)?;
        cx.push(exit)?;
        call_method(cx, &enter, &[])
    }

    fn exit_with(cx, ExitWith { failed }) {
        let details = match being_handled().filter(|_| failed) {
            Some(exception) => [exception.ty().into(), exception.to_value(), exception.traceback.get()],
            None => [Value::NONE; 3],
        };
        let exit = cx.pop();
        call_method(cx, &exit, &details)
    }
}
