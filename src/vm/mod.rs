//! The stack machine.
//!
//! Every instruction has a *general* handler (`ops`), which is its whole meaning, and the common
//! ones have *fast* handlers (`fast`), which take the easy cases and jump to the general one for
//! the rest. The layers below reach the VM only through `upcalls`.

mod arguments;
pub(crate) mod attribute_cache;
pub(crate) mod call_stack;
mod context;
pub(crate) mod dispatch;
pub(crate) mod fast;
pub(crate) mod frame;
pub mod frame_object;
pub mod generator;
pub mod globals;
pub mod import;
pub mod library;
mod link;
pub(crate) mod ops;
mod reports;
pub mod routine;
pub mod source;
mod thread;
pub mod traceback;
pub(crate) mod unwind;
pub(crate) mod yield_sink;

pub use call_stack::{recursion_limit, set_recursion_limit};
pub use dispatch::{call_function, run_in_namespace};
pub use frame::Frame;
pub use import::{builtin, sys_attribute};
pub use reports::{out_of_memory, report_unraisable, warn, warn_at, write_to_stderr};
pub use thread::Thread;

use std::cell::Cell;

use crate::object::{collect_cycles, heap, poll, run_finalizers, stack};
use crate::prelude::*;

/// When the cycle collector runs by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    Never,
    AsHeapGrows,
    /// At every chance, to shake out a `Trace` that reports what it does not own.
    Stressed,
}

per_interpreter! {
    pub static COLLECTION: Cell<Collection> = Cell::new(Collection::AsHeapGrows);
}

/// When bytecode is compiled to machine code, in a build that can do that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compilation {
    /// Only interpret.
    Never,
    /// Compile loops and functions that have run often.
    #[default]
    WhenHot,
    /// Compile whatever runs twice, to test the compiler.
    Always,
}

per_interpreter! {
    pub static COMPILATION: Cell<Compilation> = Cell::new(Compilation::WhenHot);
}

/// Do what has been waiting for the VM to be between instructions.
#[cold]
fn serve_poll() -> PyResult<()> {
    poll::reset(stack::floor());
    run_finalizers();
    match COLLECTION.get() {
        Collection::Never if heap::collection_is_due() => heap::postpone_collection(2),
        Collection::AsHeapGrows if heap::collection_is_due() => _ = collect_cycles(),
        Collection::Stressed => stress(),
        _ => {}
    }
    check_interrupt()
}

/// Collect at every check at first, and then ever more seldom, so that long scripts still end.
fn stress() {
    per_interpreter! {
        static CHECKS: Cell<u64> = Cell::new(0);
    }
    let checks = CHECKS.replace(CHECKS.get() + 1);
    if checks.is_multiple_of(1 + checks / 200) || heap::collection_is_due() {
        collect_cycles();
    }
    poll::request();
}
