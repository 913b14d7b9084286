//! `raise`, `assert`, `except` and `with`.

use super::common::*;
use crate::object::TypeData;
use crate::types::exception::{Exception, being_handled};
use crate::types::function::{BoundMethodData, FunctionData};
use crate::types::tuple::TupleData;
use crate::vm::unwind;

fn catches(class: &Value, exception: &Value) -> PyResult<bool> {
    match class.cast::<TypeData>().filter(|class| class.is_subtype(&exc::BASE_EXCEPTION)) {
        Some(class) => Ok(exception.is_a(class)),
        None => raise!(TYPE_ERROR, "catching classes that do not inherit from BaseException is not allowed"),
    }
}

fn manager_method(manager: &Value, name: &Str) -> PyResult {
    let protocol = "does not support the context manager protocol";
    manager
        .special(name)?
        .ok_or_else(|| error!(TYPE_ERROR, "'{}' object {protocol} (missed {name} method)", manager.ty().dotted_name()))
}

pub(crate) fn manager_methods(manager: &Value) -> PyResult<[Value; 2]> {
    Ok([manager_method(manager, name!("__exit__"))?, manager_method(manager, name!("__enter__"))?])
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
        let classes = cx.pop();
        let exception = Value::from(being_handled());
        let classes = classes.cast::<TupleData>().map_or(std::slice::from_ref(&classes), |classes| classes.items());
        let is_caught =
            classes.iter().try_fold(false, |is_caught, class| PyResult::Ok(catches(class, &exception)? | is_caught))?;
        cx.jump_if(!is_caught, target)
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

    fn exit_with(cx, ExitWith { failed }) {
        let details = match being_handled().filter(|_| failed) {
            Some(exception) => [exception.ty().into(), exception.to_value(), exception.traceback.get()],
            None => [Value::NONE; 3],
        };
        let exit = cx.pop();
        call_method(cx, &exit, &details)
    }
}
