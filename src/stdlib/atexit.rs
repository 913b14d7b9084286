//! `atexit`: functions to call as the program ends.

use std::cell::RefCell;
use std::rc::Rc;

use crate::prelude::*;
use crate::protocol::Arguments;
use crate::types::module::NativeModule;
use crate::vm;

pub static MODULE: NativeModule = NativeModule {
    name: "atexit",
    doc: "Have functions called as the program ends, the last to be registered first.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: None,
};

per_interpreter! {
    static CALLS: RefCell<Vec<Rc<(Value, Arguments)>>> = RefCell::default();
}

/// Make the calls. One that is registered meanwhile is dropped.
pub fn run() {
    let calls = CALLS.borrow().clone();
    for (function, arguments) in calls.iter().rev().map(Rc::as_ref) {
        if let Err(error) = function.call_with(arguments.args()) {
            vm::report_ignored(&format!("Exception ignored in atexit callback {}", vm::shown(function)), &error);
        }
    }
    CALLS.take();
}

functions! { static FUNCTIONS;
    /// Have a function called with these arguments at the end, and return it.
    fn register(func: &Value, /, *args, **kwargs) -> Value {
        if !func.is_callable() {
            raise!(TYPE_ERROR, "the first argument must be callable");
        }
        let arguments = Arguments::new(args, Some(&kwargs.to_dict()?))?;
        CALLS.borrow_mut().push(Rc::new((func.clone(), arguments)));
        Ok(func.clone())
    }
    /// Forget every call of a function.
    fn unregister(func: &Value, /) {
        let mut unwanted = std::collections::BTreeSet::new();
        let calls = CALLS.borrow().clone();
        for call in &calls {
            unwanted.extend(call.0.equals(func)?.then_some(Rc::as_ptr(call)));
        }
        CALLS.borrow_mut().retain(|call| !unwanted.contains(&Rc::as_ptr(call)));
        Ok(())
    }
    /// Make the calls now, and forget them.
    fn _run_exitfuncs() {
        run();
        Ok(())
    }
    /// Forget every call.
    fn _clear() {
        CALLS.take();
        Ok(())
    }
    /// How many calls there are.
    fn _ncallbacks() -> usize { Ok(CALLS.borrow().len()) }
}
