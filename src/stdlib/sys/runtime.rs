//! The parts of `sys` about threads, hooks and the runtime's insides, which are added only when it is imported.

use crate::object::census;
use crate::prelude::*;
use crate::types::class::forget_everything;
use crate::types::exception::being_handled;
use crate::types::native_function::NativeFunction;
use crate::types::tuple::{struct_sequence, structure};
use crate::vm::threads::{self, Member};
use crate::vm::{self, Frame, import};

struct_sequence! {
    /// What threads are built on.
    static THREAD_INFO = "sys.thread_info", SEALED, "name lock version", [];
}

pub fn add_to(sys: &Dict) -> PyResult<()> {
    let module = import::modules().get_name(name!("sys")).unwrap_or_default();
    FUNCTIONS
        .iter()
        .chain(super::debugging::FUNCTIONS)
        .try_for_each(|function| sys.define(function.name, NativeFunction::new(function, module.clone())))?;
    sys.define("__unraisablehook__", sys.get_name(name!("unraisablehook")))?;
    sys.define("__breakpointhook__", sys.get_name(name!("breakpointhook")))?;
    sys.define("_base_executable", sys.get_name(name!("executable")))?;
    sys.define("thread_info", structure::make(&THREAD_INFO, &["pthread".into(), Value::NONE, Value::NONE])?)?;
    sys.define("copyright", "Copyright (c) the authors of puffadder, and the Python Software Foundation.")?;
    sys.define("float_repr_style", "short")?;
    sys.define("_stdlib_dir", vm::library::FOLDER)?;
    sys.define("_home", ())?;
    sys.define("_git", ("puffadder", "", ""))
}

fn for_each_thread(look: fn() -> Option<Value>) -> PyResult<Dict> {
    let seen = Dict::new();
    let note = |thread: &Member| thread.visit(look).map(|it| seen.insert(thread.ident.get().into(), it));
    threads::members().iter().filter_map(|thread| note(thread)).collect::<PyResult<()>>().map(|()| seen)
}

functions! { static FUNCTIONS;
    /// Print an exception that had no caller to go to.
    fn unraisablehook(unraisable: &Value, /) { vm::show_unraisable(unraisable) }
    /// How many seconds a thread waits before the running one must let it have a turn.
    fn getswitchinterval() -> f64 { Ok(threads::switch_interval() as f64 / 1e6) }
    /// Set how many seconds a thread waits before the running one must let it have a turn.
    fn setswitchinterval(interval: f64, /) {
        if interval <= 0.0 {
            raise!(VALUE_ERROR, "switch interval must be strictly positive");
        }
        threads::set_switch_interval((interval * 1e6).round() as u64);
        Ok(())
    }
    /// Whether the program is ending.
    fn is_finalizing() -> bool { Ok(threads::is_finalizing()) }
    /// -1: no option overrides the count of processors.
    fn _get_cpu_count_config() -> i32 { Ok(-1) }
    /// One thread runs at a time.
    fn _is_gil_enabled() -> bool { Ok(true) }
    /// The frame that each thread is in, by the thread's number.
    fn _current_frames() -> Dict { for_each_thread(|| Frame::with_current(|frame| Some(frame?.object().into()))) }
    /// The exception that each thread is handling, by the thread's number.
    fn _current_exceptions() -> Dict { for_each_thread(|| Some(being_handled().into())) }
    /// How many objects there are.
    fn getallocatedblocks() -> usize { Ok(census().iter().map(|(_, count)| count).sum()) }
    /// Forget where the attributes of classes were found.
    fn _clear_internal_caches() {
        forget_everything();
        Ok(())
    }
}
