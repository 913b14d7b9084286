//! The functions of `sys` through which an event loop watches coroutines and asynchronous generators.

use crate::prelude::*;
use crate::types::tuple::{struct_sequence, structure};
use crate::vm::generator::{HOOKS, ORIGIN_DEPTH};

struct_sequence! {
    /// What is called when an asynchronous generator is first stepped, and when one is dropped halfway.
    static ASYNCGEN_HOOKS = "asyncgen_hooks", SEALED, "firstiter finalizer", [];
}

functions! { pub static SYS_FUNCTIONS;
    /// This thread's hooks for asynchronous generators.
    fn get_asyncgen_hooks() -> Value { structure::make(&ASYNCGEN_HOOKS, &HOOKS.each_ref().map(Field::get)) }
    /// Set what is called when an asynchronous generator is first stepped, and when one is dropped halfway.
    fn set_asyncgen_hooks(firstiter?: Value, finalizer?: Value) {
        for (name, hook) in [("finalizer", &finalizer), ("firstiter", &firstiter)] {
            if let Some(other) = hook.as_ref().filter(|hook| !hook.is_none() && !hook.is_callable()) {
                raise!(TYPE_ERROR, "callable {name} expected, got {}", other.type_name());
            }
        }
        HOOKS.iter().zip([firstiter, finalizer]).for_each(|(place, hook)| hook.into_iter().for_each(|it| place.set(it)));
        Ok(())
    }
    /// How many frames a new coroutine keeps in its `cr_origin`.
    fn get_coroutine_origin_tracking_depth() -> usize { Ok(ORIGIN_DEPTH.get()) }
    /// Set how many frames a new coroutine keeps in its `cr_origin`.
    fn set_coroutine_origin_tracking_depth(depth: isize) {
        usize::try_from(depth).map(|depth| ORIGIN_DEPTH.set(depth)).map_err(|_| error!(VALUE_ERROR, "depth must be >= 0"))
    }
}
