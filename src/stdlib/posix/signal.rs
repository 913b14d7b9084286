//! `_signal`: choosing what a signal does.
#![allow(unsafe_code, reason = "signal handlers are the C library's")]

use std::ffi::{CStr, c_int};
use std::{mem, ptr};

use nix::libc;
use nix::sys::signal::Signal;

use super::define_constants;
use crate::object::poll;
use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::checked;
use crate::types::module::NativeModule;
use crate::vm::signals::{HANDLERS, SIGNAL_LIMIT, handle_signals, mark_pending};

pub static MODULE: NativeModule = NativeModule {
    name: "_signal",
    doc: "The system calls under `signal`.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(add_attributes),
};

fn add_attributes(module: &Dict) -> PyResult<()> {
    Signal::iterator().try_for_each(|signal| module.define(signal.as_str(), signal as i32))?;
    module.define("NSIG", SIGNAL_LIMIT)?;
    HANDLERS.define(DEFAULT_INTERRUPT, module.get_name(name!("default_int_handler")))?;
    define_constants!(module: SIG_DFL SIG_IGN ITIMER_REAL ITIMER_VIRTUAL ITIMER_PROF)
}

/// The key under which `HANDLERS` holds `default_int_handler`.
const DEFAULT_INTERRUPT: &str = "default";

/// Unlike a script's handler, this also stops long work in native code.
extern "C" fn interrupt(_signal: c_int) {
    poll::interrupt();
}

fn number(signal: isize) -> PyResult<c_int> {
    let signal = c_int::try_from(signal).ok().filter(|signal| (1..SIGNAL_LIMIT).contains(signal));
    signal.ok_or_else(|| error!(VALUE_ERROR, "signal number out of range"))
}

/// Set the system's handler, if one is given, and give the old one. Without `SA_RESTART`, a signal ends a wait.
fn exchange(signal: c_int, handler: Option<libc::sighandler_t>) -> std::io::Result<libc::sighandler_t> {
    // SAFETY: zeros are an action with no flags and an empty mask, and our handlers only store to atomics.
    unsafe {
        let mut old: libc::sigaction = mem::zeroed();
        let new = handler.map(|sa_sigaction| libc::sigaction { sa_sigaction, ..old });
        checked(libc::sigaction(signal, new.as_ref().map_or(ptr::null(), ptr::from_ref), &mut old))
            .map(|_| old.sa_sigaction)
    }
}

fn handler_of(signal: c_int) -> PyResult {
    Ok(match (HANDLERS.get(&signal.into())?, exchange(signal, None)) {
        (Some(handler), _) => handler,
        (None, Ok(plain @ (libc::SIG_DFL | libc::SIG_IGN))) => plain.into(),
        (None, _) if signal == libc::SIGINT => HANDLERS.get_name(&DEFAULT_INTERRUPT.into()).into(),
        (None, _) => Value::NONE,
    })
}

/// Act as if a signal had come, if the script handles it.
pub fn simulate(signal: isize) -> PyResult<()> {
    let signal = number(signal)?;
    match HANDLERS.get(&signal.into())? {
        Some(_) => mark_pending(signal),
        None if signal == libc::SIGINT => poll::interrupt(),
        None => {}
    }
    Ok(())
}

fn only_in_main_thread(function: &str) -> PyResult<()> {
    if !poll::takes_interrupts() {
        raise!(VALUE_ERROR, "{function} only works in main thread of the main interpreter");
    }
    Ok(())
}

fn timeval(seconds: f64) -> libc::timeval {
    let microseconds = (seconds * 1e6).ceil() as i64;
    libc::timeval { tv_sec: (microseconds / 1_000_000) as _, tv_usec: (microseconds % 1_000_000) as _ }
}

unsafe extern "C" {
    fn setitimer(which: c_int, new: &libc::itimerval, old: &mut libc::itimerval) -> c_int;
}

functions! { static FUNCTIONS;
    /// Raise `KeyboardInterrupt`, as Ctrl-C does unless a script says otherwise.
    fn default_int_handler(_signal: &Value, _frame: &Value, /) { Err(Error::bare(&exc::KEYBOARD_INTERRUPT)) }

    /// What a signal does: `SIG_DFL`, `SIG_IGN`, a function, or `None` if that was not set from Python.
    fn getsignal(signalnum: isize, /) -> Value { handler_of(number(signalnum)?) }

    /// Set what a signal does, and give what it did. A function is called with the signal's number and a frame.
    fn signal(signalnum: isize, handler: &Value, /) -> Value {
        only_in_main_thread("signal")?;
        let signal = number(signalnum)?;
        let is_default = HANDLERS.get_name(&DEFAULT_INTERRUPT.into()).is_some_and(|default| default.is(handler));
        let native = match Int::of(handler).and_then(|plain| plain.to_i64()).map(|plain| plain as libc::sighandler_t) {
            Some(plain @ (libc::SIG_DFL | libc::SIG_IGN)) => plain,
            _ if is_default => interrupt as *const () as libc::sighandler_t,
            _ if handler.is_callable() => mark_pending as *const () as libc::sighandler_t,
            _ => raise!(TYPE_ERROR, "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"),
        };
        handle_signals()?;
        let old = handler_of(signal)?;
        exchange(signal, Some(native))?;
        HANDLERS.insert(signal.into(), handler.clone()).map(|()| old)
    }

    /// Send a signal to this process.
    fn raise_signal(signalnum: isize, /) {
        let signal = number(signalnum)?;
        pay_owed_flush()?;
        // SAFETY: it takes only a number.
        checked(unsafe { libc::raise(signal) })?;
        handle_signals()
    }

    /// The system's description of a signal.
    fn strsignal(signalnum: isize, /) -> Option<Str> {
        let signal = number(signalnum)?;
        // SAFETY: it gives null or a C string, which is copied before the next call.
        Ok(unsafe { libc::strsignal(signal).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned().into()) })
    }

    /// Have `SIGALRM` sent after so many seconds, or never if that is 0. Give the seconds that the last alarm had left.
    fn alarm(seconds: isize, /) -> u32 {
        // SAFETY: it takes only a number.
        Ok(unsafe { libc::alarm(seconds as u32) })
    }

    /// Start a timer, and give the delay and the interval that it had.
    fn setitimer(which: isize, seconds: f64, interval: f64 = 0.0, /) -> (f64, f64) {
        let new = libc::itimerval { it_value: timeval(seconds), it_interval: timeval(interval) };
        let mut old = new;
        // SAFETY: it reads one struct and writes the other.
        checked(unsafe { setitimer(which as c_int, &new, &mut old) })?;
        Ok([old.it_value, old.it_interval].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).into())
    }

    /// Wait for a signal.
    fn pause() {
        pay_owed_flush()?;
        crate::vm::threads::unlocked(nix::unistd::pause);
        handle_signals()
    }
}
