//! The stack machine.
//!
//! Every instruction has a *general* handler (`ops`), which is its whole meaning, and the common
//! ones have *fast* handlers (`fast`), which take the easy cases and jump to the general one for
//! the rest. The layers below reach the VM only through `upcalls`.

mod arguments;
pub(crate) mod attribute_cache;
pub(crate) mod call_stack;
pub(crate) mod context;
pub(crate) mod dispatch;
pub(crate) mod fast;
mod flags;
pub(crate) mod frame;
mod frame_locals;
pub mod frame_object;
pub mod generator;
pub mod globals;
pub mod housekeeping;
pub mod import;
pub mod library;
pub(crate) mod link;
pub(crate) mod ops;
pub mod registry;
mod reports;
pub mod routine;
pub mod sampling;
pub mod signals;
pub mod source;
mod thread;
pub mod threads;
pub mod traceback;
pub mod tracing;
pub(crate) mod unwind;
pub(crate) mod yield_sink;

pub use call_stack::{recursion_limit, set_recursion_limit};
pub use dispatch::{call_function, run_in_namespace};
pub use flags::{Flags, flags};
pub use frame::Frame;
pub use import::{builtin, sys_attribute};
pub use reports::{
    out_of_memory, report_ignored, report_unraisable, show_unraisable, shown, warn, warn_at, warn_of_leak,
    write_to_stderr,
};
pub use thread::Thread;

use std::cell::Cell;

use crate::prelude::*;

/// When bytecode is compiled to machine code, in a build that can do that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compilation {
    /// Only interpret.
    Never,
    /// Compile loops and functions that have run often.
    #[default]
    WhenHot,
    /// The same, but wait for each, so that what runs compiled does not depend on the clock.
    Waiting,
    /// Compile whatever runs twice, to test the compiler.
    Always,
    /// The same, and leave compiled code now and then for no reason, to test its exits.
    Exiting,
}

per_interpreter! {
    pub static COMPILATION: Cell<Compilation> = Cell::new(Compilation::WhenHot);
}
