//! Ctrl-C: how it reaches the interpreter, and how it ends the process.
#![allow(unsafe_code, reason = "installing a signal handler")]

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};

extern "C" fn on_interrupt(_signal: std::ffi::c_int) {
    puffadder::interrupt();
}

/// Set what SIGINT does, and give what it did. There is no `SA_RESTART`, so it wakes a waiting `read` or `sleep`.
fn handle_with(handler: SigHandler) -> Option<SigHandler> {
    let action = SigAction::new(handler, SaFlags::empty(), SigSet::empty());
    // SAFETY: the only function that we install is `on_interrupt`, which does nothing but store to atomics.
    unsafe { sigaction(Signal::SIGINT, &action) }.ok().map(|old| old.handler())
}

/// Turn SIGINT into `KeyboardInterrupt`, unless we were started to ignore it, as a background job is.
pub fn catch_interrupts() {
    if let Some(SigHandler::SigIgn) = handle_with(SigHandler::Handler(on_interrupt)) {
        handle_with(SigHandler::SigIgn);
    }
}

/// Let SIGINT end the process during `wait`, which is for something that would not notice it.
pub fn fatal_during<T>(wait: impl FnOnce() -> T) -> T {
    let handler = handle_with(SigHandler::SigDfl);
    let result = wait();
    handler.map(handle_with);
    result
}

/// End by the signal itself, so that a shell loop around us stops too.
pub fn die_of_interrupt() -> ! {
    handle_with(SigHandler::SigDfl);
    let _ = raise(Signal::SIGINT);
    std::process::exit(128 + Signal::SIGINT as i32)
}
