//! `_signal`: choosing what a signal does.
#![allow(unsafe_code, reason = "signal handlers are the C library's")]

use std::ffi::{CStr, c_int};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SigSet, Signal};

use super::arguments::{Small, failing_with, system};
use super::define_constants;
use super::descriptors::descriptor;
use super::limits::seconds;
use crate::object::poll;
use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::checked;
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::types::set::SET;
use crate::vm::signals::{HANDLERS, SIGNAL_LIMIT, handle_signals, mark_pending};
use crate::vm::threads;

pub static MODULE: NativeModule = NativeModule {
    name: "_signal",
    doc: "The system calls under `signal`.",
    functions: &[FUNCTIONS],
    types: &[&TIMER_ERROR],
    attributes: Some(add_attributes),
};

fn add_attributes(module: &Dict) -> PyResult<()> {
    Signal::iterator().try_for_each(|signal| module.define(signal.as_str(), signal as i32))?;
    #[cfg(target_os = "linux")]
    {
        module.define("SIGRTMIN", libc::SIGRTMIN())?;
        module.define("SIGRTMAX", libc::SIGRTMAX())?;
        define_constants!(module: SIGPOLL)?;
    }
    module.define("NSIG", SIGNAL_LIMIT)?;
    HANDLERS.define(DEFAULT_INTERRUPT, module.get_name(name!("default_int_handler")))?;
    define_constants!(module: SIG_DFL SIG_IGN ITIMER_REAL ITIMER_VIRTUAL ITIMER_PROF SIGIOT SIG_BLOCK SIG_UNBLOCK SIG_SETMASK)
}

py_type! {
    /// A timer could not be set.
    static TIMER_ERROR: ExceptionData = "signal.ItimerError" { base: exc::OS_ERROR, flags: SUBCLASSABLE, }
}

/// Where the number of each signal that is handled is written, or -1.
static WAKEUP: AtomicI32 = AtomicI32::new(-1);

fn wake_up(signal: c_int) {
    if let fd @ 0.. = WAKEUP.load(Relaxed) {
        let last_error = Errno::last_raw();
        // SAFETY: it reads one byte, and may be called from a handler.
        unsafe { libc::write(fd, [signal as u8].as_ptr().cast(), 1) };
        Errno::set_raw(last_error);
    }
}

extern "C" fn postpone(signal: c_int) {
    mark_pending(signal);
    wake_up(signal);
}

/// The key under which `HANDLERS` holds `default_int_handler`.
const DEFAULT_INTERRUPT: &str = "default";

/// Unlike a script's handler, this also stops long work in native code.
extern "C" fn interrupt(signal: c_int) {
    poll::interrupt();
    wake_up(signal);
}

fn number(signal: isize) -> PyResult<c_int> {
    let signal = c_int::try_from(signal).ok().filter(|signal| (1..SIGNAL_LIMIT).contains(signal));
    signal.ok_or_else(|| error!(VALUE_ERROR, "signal number out of range"))
}

/// Set the system's handler, if one is given, and give the old one. Without `SA_RESTART`, a signal ends a wait.
fn exchange(signal: c_int, handler: Option<libc::sighandler_t>) -> std::io::Result<libc::sighandler_t> {
    // SAFETY: zeros are an action with no flags and an empty mask, and our handlers do only what a handler may.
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
        Some(handler) if handler.is_callable() => postpone(signal),
        None if signal == libc::SIGINT => interrupt(signal),
        _ => {}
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

/// Make a call that gives what a timer was set to.
fn timer(call: impl FnOnce(&mut libc::itimerval) -> c_int) -> PyResult<(f64, f64)> {
    let mut old = libc::itimerval { it_value: timeval(0.0), it_interval: timeval(0.0) };
    system(checked(call(&mut old))).map_err(|error| Error::with_args(&TIMER_ERROR, error.0.args.get().items()))?;
    Ok((seconds(old.it_value), seconds(old.it_interval)))
}

fn mask_of(signals: &Value) -> PyResult<libc::sigset_t> {
    let mut mask = *SigSet::empty().as_ref();
    for signal in signals.to_buffer()? {
        // SAFETY: it changes only the mask.
        unsafe { libc::sigaddset(&mut mask, number(signal.to_isize_clamped()?)?) };
    }
    Ok(mask)
}

fn members(mask: &libc::sigset_t) -> PyResult {
    // SAFETY: it only reads the mask.
    let members = (1..SIGNAL_LIMIT).filter(|&signal| unsafe { libc::sigismember(mask, signal) } == 1);
    SET.as_value().call_on(&Vec::from_iter(members).into_value()?)
}

unsafe extern "C" {
    fn getitimer(which: c_int, old: &mut libc::itimerval) -> c_int;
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
            _ if handler.is_callable() => postpone as *const () as libc::sighandler_t,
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
        // SAFETY: it reads one struct and writes the other.
        timer(|old| unsafe { setitimer(which as c_int, &new, old) })
    }

    /// The delay and the interval that a timer has.
    fn getitimer(which: Small, /) -> (f64, f64) {
        // SAFETY: it writes only the struct.
        timer(|old| unsafe { getitimer(which.0, old) })
    }

    /// Have each signal's number written to a descriptor that does not block, or with -1 to none. Give the old one.
    fn set_wakeup_fd(fd: Small, /, *, warn_on_full_buffer: bool = true) -> i32 {
        _ = warn_on_full_buffer;
        only_in_main_thread("set_wakeup_fd")?;
        if fd.0 != -1 && !system(rustix::fs::fcntl_getfl(descriptor(fd.0 as isize)?))?.contains(rustix::fs::OFlags::NONBLOCK) {
            raise!(VALUE_ERROR, "the fd {} must be in non-blocking mode", fd.0);
        }
        // The handler that the command has set knows nothing of this.
        if handler_of(libc::SIGINT)?.is(&HANDLERS.get_name(&DEFAULT_INTERRUPT.into()).unwrap_or(Value::MISSING)) {
            exchange(libc::SIGINT, Some(interrupt as *const () as libc::sighandler_t))?;
        }
        Ok(WAKEUP.swap(fd.0, Relaxed))
    }

    /// Choose whether a signal cuts system calls short.
    fn siginterrupt(signalnum: isize, flag: bool, /) {
        let signal = number(signalnum)?;
        // SAFETY: the action is put back with only a flag changed.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            checked(libc::sigaction(signal, ptr::null(), &mut action))?;
            action.sa_flags = action.sa_flags & !libc::SA_RESTART | if flag { 0 } else { libc::SA_RESTART };
            system(checked(libc::sigaction(signal, &action, ptr::null_mut()))).map(drop)
        }
    }

    /// Block, unblock or set the signals that this thread holds back, and give those that it did.
    fn pthread_sigmask(how: Small, mask: &Value, /) -> Value {
        let (new, mut old) = (mask_of(mask)?, *SigSet::empty().as_ref());
        // SAFETY: it reads one mask and writes the other.
        failing_with(unsafe { libc::pthread_sigmask(how.0, &new, &mut old) })?;
        handle_signals().and_then(|()| members(&old))
    }

    /// The signals that have come and are being held back.
    fn sigpending() -> Value {
        let mut mask = *SigSet::empty().as_ref();
        // SAFETY: it writes only the mask.
        checked(unsafe { libc::sigpending(&mut mask) })?;
        members(&mask)
    }

    /// Every signal that a script may use.
    fn valid_signals() -> Value { members(SigSet::all().as_ref()) }

    /// Wait for one of these signals, and give its number in place of handling it.
    fn sigwait(sigset: &Value, /) -> i32 {
        let (mask, mut signal) = (mask_of(sigset)?, 0);
        pay_owed_flush()?;
        // SAFETY: it reads the mask and writes the number.
        failing_with(threads::unlocked(|| unsafe { libc::sigwait(&mask, &mut signal) })).map(|()| signal)
    }

    /// Send a signal to a thread.
    fn pthread_kill(thread_id: isize, signalnum: Small, /) {
        if !threads::members().iter().any(|thread| thread.ident.get() == thread_id as usize) {
            return failing_with(libc::ESRCH);
        }
        // SAFETY: the thread is alive, and cannot end while we hold the lock.
        failing_with(unsafe { libc::pthread_kill(thread_id as _, signalnum.0) }).and_then(|()| handle_signals())
    }

    /// Wait for a signal.
    fn pause() {
        pay_owed_flush()?;
        threads::unlocked(nix::unistd::pause);
        handle_signals()
    }
}
