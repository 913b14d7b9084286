//! Signals that a script handles. The system's handler only leaves a mark, and the script's runs later: at the VM's
//! poll, or when a call that was waiting is cut short.

use std::ffi::c_int;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Frame;
use crate::object::poll;
use crate::prelude::*;

/// One more than the highest signal.
pub const SIGNAL_LIMIT: c_int = if cfg!(target_os = "linux") { 65 } else { 32 };

/// Bit 0 is signal 1.
static PENDING: AtomicU64 = AtomicU64::new(0);

per_interpreter! {
    /// What the script has set for each signal's number.
    pub static HANDLERS: Dict = Dict::new();
}

/// A signal's handler may call this.
pub fn mark_pending(signal: c_int) {
    PENDING.fetch_or(1 << (signal - 1), Relaxed);
    poll::request();
}

/// This is the child of a fork, and they were sent to its parent.
pub fn forget_pending() {
    PENDING.store(0, Relaxed);
}

/// Whether the main thread has one to handle.
pub fn has_signals() -> bool {
    PENDING.load(Relaxed) != 0 || poll::is_interrupted()
}

/// In the main thread, run the handlers of the signals that have come, and raise if Ctrl-C was pressed. It may run
/// Python code.
pub fn handle_signals() -> PyResult<()> {
    while let pending @ 1.. = PENDING.load(Relaxed)
        && poll::takes_interrupts()
    {
        let bit = pending.trailing_zeros();
        PENDING.fetch_and(!(1 << bit), Relaxed);
        let signal = Value::from(bit + 1);
        if let Some(handler) = HANDLERS.get(&signal)?.filter(Value::is_callable) {
            let frame = Frame::with_current(|frame| frame.map(|frame| Value::from(frame.object())));
            // The other signals must not be forgotten if this one raises.
            handler.call(&[signal, frame.into()]).inspect_err(|_| poll::request())?;
        }
    }
    check_interrupt()
}
