//! `_thread`: what lies under `threading`.

mod handle;
mod local;
mod locks;
pub mod queue;

use std::cell::Cell;
use std::time::Duration;

pub use handle::end_all_but_this;
pub use locks::Reentrant;
use nix::libc::SIGINT;

use self::handle::{HANDLE, Handle};
use crate::object::run_finalizers;
use crate::prelude::*;
use crate::protocol::Arguments;
use crate::types::exception::Exception;
use crate::types::module::NativeModule;
use crate::types::tuple::struct_sequence;
use crate::vm::traceback::{Style, report};
use crate::vm::{self, threads};

pub static MODULE: NativeModule = NativeModule {
    name: "_thread",
    doc: "Threads and locks. `threading` is built on them.",
    functions: &[
        FUNCTIONS,
        handle::FUNCTIONS,
        #[cfg(target_os = "linux")]
        NAMING,
    ],
    types: &[&locks::LOCK, &locks::RLOCK, &local::LOCAL, &HANDLE, &EXCEPT_HOOK_ARGS],
    attributes: Some(|module| {
        module.define("error", exc::RUNTIME_ERROR.as_value())?;
        module.define("LockType", locks::LOCK.as_value())?;
        module.define("TIMEOUT_MAX", TIMEOUT_MAX)?;
        [("allocate", "allocate_lock"), ("exit_thread", "exit"), ("start_new", "start_new_thread")]
            .into_iter()
            .try_for_each(|(alias, name)| module.define(alias, module.get_name(&name.into())))
    }),
};

/// In seconds: what fits 63 bits of nanoseconds.
const TIMEOUT_MAX: f64 = 9_223_372_036.0;
const LEAST_STACK: usize = 32 << 10;
/// A thread gets this much at least. Like the main one, it moves to a new stretch when it needs more.
const USUAL_STACK: usize = 4 << 20;

per_interpreter! {
    static STACK_SIZE: Cell<usize> = Cell::new(0);
}

struct_sequence! {
    /// What `threading.excepthook` is given.
    static EXCEPT_HOOK_ARGS = "_thread._ExceptHookArgs", MAKER, "exc_type exc_value exc_traceback thread", [];
}

/// A time to wait, where a negative one is none at all.
pub fn duration(seconds: f64) -> PyResult<Duration> {
    match seconds {
        _ if seconds.is_nan() => raise!(VALUE_ERROR, "Invalid value NaN (not a number)"),
        ..=TIMEOUT_MAX => Ok(Duration::from_secs_f64(seconds.max(0.0))),
        _ => raise!(OVERFLOW_ERROR, "timestamp out of range for platform time_t"),
    }
}

/// Wait for a lock, once whoever is to release it can see what has been printed.
pub fn wait_for(lock: &threads::Lock, limit: Option<Duration>) -> PyResult<bool> {
    Ok(lock.try_acquire() || crate::stdlib::io::pay_owed_flush().and_then(|()| lock.acquire(limit))?)
}

fn start(function: &Value, arguments: Arguments, handle: &Handle, is_daemon: bool) -> PyResult<usize> {
    if threads::is_finalizing() {
        raise!(PYTHON_FINALIZATION_ERROR, "can't create new thread at interpreter shutdown");
    }
    let (function, own_handle) = (function.clone(), handle.clone());
    let body = move || {
        if let Err(error) = function.call_with(arguments.args()).map(drop).or_else(|it| it.unless(&exc::SYSTEM_EXIT)) {
            vm::report_ignored(&format!("Exception ignored in thread started by {}", vm::shown(&function)), &error);
        }
        drop((function, arguments));
        // Finalizers may give the thread more to drop.
        while {
            run_finalizers();
            local::leave_all() | threads::running().context.take().is_some()
        } {}
        own_handle.finish();
    };
    let ident = threads::spawn(STACK_SIZE.get().max(USUAL_STACK), body);
    let ident = ident.map_err(|_| error!(RUNTIME_ERROR, "can't start new thread"))?;
    handle.begin(ident, is_daemon);
    Ok(ident)
}

fn show_uncaught(exception: &Value, thread: &Value) -> PyResult<()> {
    let mut stream = vm::import::sys().get_name(name!("stderr")).unwrap_or_default();
    if stream.is_none() && !thread.is_none() {
        stream = thread.get_attr(name!("_stderr"))?;
    }
    if stream.is_none() {
        return Ok(());
    }
    let name = thread.try_get_attr(name!("name"))?.unwrap_or_else(|| threads::ident().into()).str()?;
    let traceback = exception.cast().map(|exception: &Exception| report(exception, Style::Plain));
    let text = format!("Exception in thread {name}:\n{}", traceback.unwrap_or_default());
    stream.call_method(name!("write"), &[text.into()])?;
    stream.call_method(name!("flush"), &[]).map(drop)
}

#[cfg(target_os = "linux")]
functions! { static NAMING;
    /// Give this thread the name that the system's tools show, of which they keep 15 bytes.
    fn set_name(name: &Str) {
        let text = name.to_string();
        let text = text.split('\0').next().unwrap_or_default();
        let kept = std::ffi::CString::new(&text[..text.floor_char_boundary(15)]).unwrap_or_default();
        super::posix::arguments::system(rustix::thread::set_name(&kept))
    }
    /// That name.
    fn _get_name() -> Str { super::posix::text(super::posix::arguments::system(rustix::thread::name())?.as_bytes()) }
}

functions! { static FUNCTIONS;
    /// Call a function in a new thread, and give that thread's number.
    fn start_new_thread(function: &Value, args: &Value, kwargs?: &Value, /) -> usize {
        if !function.is_callable() {
            raise!(TYPE_ERROR, "first arg must be callable");
        }
        let args: &Tuple = args.cast().ok_or_else(|| error!(TYPE_ERROR, "2nd arg must be a tuple"))?;
        let not_a_dict = || error!(TYPE_ERROR, "optional 3rd arg must be a dictionary");
        let kwargs = kwargs.map(|kwargs| kwargs.cast().ok_or_else(not_a_dict)).transpose()?;
        start(function, Arguments::new(args.items(), kwargs)?, &Handle::new(), true)
    }
    /// Call a function in a new thread, and give the handle to join it by.
    fn start_joinable_thread(function: &Value, handle: Option<&Handle> = None, daemon: bool = true) -> Handle {
        if !function.is_callable() {
            raise!(TYPE_ERROR, "thread function must be callable");
        }
        let handle = handle.cloned().unwrap_or_else(Handle::new);
        if handle.has_begun() {
            raise!(RUNTIME_ERROR, "thread already started");
        }
        start(function, Arguments::new(&[], None)?, &handle, daemon).map(|_| handle)
    }
    /// End this thread, by raising `SystemExit`.
    fn exit() { Err(Error::bare(&exc::SYSTEM_EXIT)) }
    /// A new lock.
    fn allocate_lock() -> Value { Ok(locks::new_lock()) }
    /// The number of this thread. It may be used again once the thread has ended.
    fn get_ident() -> usize { Ok(threads::ident()) }
    /// The number that the kernel knows this thread by.
    fn get_native_id() -> u64 { Ok(super::posix::native_thread_id()) }
    /// The number of the main thread.
    fn _get_main_thread_ident() -> usize { Ok(threads::main().ident.get()) }
    /// How many threads there are besides the main one.
    fn _count() -> usize { Ok(threads::members().len() - 1) }
    /// There is one interpreter.
    fn _is_main_interpreter() -> bool { Ok(true) }
    /// They always are.
    fn daemon_threads_allowed() -> bool { Ok(true) }
    /// Have the main thread act as if the signal had come.
    fn interrupt_main(signum: isize = SIGINT as isize, /) { super::posix::signal::simulate(signum) }
    /// Set the bytes of stack that new threads start with, or 0 for the default, and give the old setting.
    fn stack_size(size: isize = 0, /) -> usize {
        match usize::try_from(size) {
            Ok(size @ (0 | LEAST_STACK..)) => Ok(STACK_SIZE.replace(size)),
            Ok(_) => raise!(VALUE_ERROR, "size not valid: {size} bytes"),
            Err(_) => raise!(VALUE_ERROR, "size must be 0 or a positive value"),
        }
    }
    /// Print the exception that has ended a thread.
    fn _excepthook(args: &Value, /) {
        let args: Option<&Tuple> = args.cast().filter(|_| args.is_a(&EXCEPT_HOOK_ARGS));
        let Some([class, exception, _, thread]) = args.map(|args| args.items()) else {
            raise!(TYPE_ERROR, "_thread.excepthook argument type must be ExceptHookArgs")
        };
        if class.is(exc::SYSTEM_EXIT.as_value()) { Ok(()) } else { show_uncaught(exception, thread) }
    }
}
