//! The timer that interrupts the program as it uses the processor, and what its signal notes.

use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// A long call has no poll. Its ticks beyond this many add to the weights of the earlier ones.
const CAPACITY: usize = 512;

static TICKS: [[AtomicUsize; 5]; CAPACITY] = [const { [const { AtomicUsize::new(0) }; 5] }; CAPACITY];
static COUNT: AtomicUsize = AtomicUsize::new(0);
/// The tag of the place where compiled code is calling something that runs no Python code, or zero.
pub static CALLING_PLACE: AtomicUsize = AtomicUsize::new(0);

/// Mere numbers: what they point to may be gone.
pub struct Tick {
    /// The program counter.
    pub counter: usize,
    /// The register of a call's first argument, in which the handlers pass on the address of the instruction.
    pub first_argument: usize,
    /// The top of the chain of frames.
    pub frame: usize,
    pub calling_place: usize,
    pub weight: usize,
}

#[inline]
pub fn has_ticks() -> bool {
    COUNT.load(Relaxed) != 0
}

pub fn take_ticks() -> Vec<Tick> {
    let read = |words: &[AtomicUsize; 5]| {
        let [counter, first_argument, frame, calling_place, weight] = words.each_ref().map(|word| word.load(SeqCst));
        Tick { counter, first_argument, frame, calling_place, weight }
    };
    loop {
        let count = COUNT.load(SeqCst);
        let ticks = TICKS.iter().take(count).map(read).collect();
        if COUNT.compare_exchange(count, 0, SeqCst, SeqCst).is_ok() {
            return ticks;
        }
    }
}

pub use self::system::Clock;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod system {
    use std::ffi::{c_int, c_void};
    use std::time::Duration;

    use nix::libc;
    use nix::sys::signal::{SaFlags, SigAction, SigEvent, SigHandler, SigSet, SigevNotify, Signal, sigaction};
    use nix::sys::timer::{Expiration, Timer, TimerSetTimeFlags};
    use nix::time::ClockId;

    use super::*;
    use crate::vm::call_stack::CALLS;

    /// The kernel rounds it up to its own tick, which is often 4 ms.
    const INTERVAL: Duration = Duration::from_millis(1);

    /// Unlike `setitimer`, it leaves the script's own timers alone, and ends at an `exec`.
    pub struct Clock(Option<Timer>, u32);

    extern "C" fn on_tick(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel gives such a handler its context. The top of the chain is one word, and is not followed.
        let (machine, frame) =
            unsafe { (&(*context.cast::<libc::ucontext_t>()).uc_mcontext, CALLS.current.as_ptr().read_volatile()) };
        #[cfg(target_arch = "x86_64")]
        let [counter, first_argument] = [libc::REG_RIP, libc::REG_RDI].map(|index| machine.gregs[index as usize]);
        #[cfg(target_arch = "aarch64")]
        let [counter, first_argument] = [machine.pc, machine.regs[0]];
        let count = COUNT.fetch_add(1, SeqCst);
        let words = &TICKS[count % CAPACITY];
        if count < CAPACITY {
            let noted = [counter as usize, first_argument as usize, frame.addr(), CALLING_PLACE.load(Relaxed), 0];
            words.iter().zip(noted).for_each(|(word, value)| word.store(value, SeqCst));
        }
        words[4].fetch_add(1, SeqCst);
        crate::object::poll::request_sample();
    }

    impl Clock {
        pub fn start() -> io::Result<Clock> {
            let action = SigAction::new(SigHandler::SigAction(on_tick), SaFlags::SA_RESTART, SigSet::empty());
            // SAFETY: the handler only reads words and stores to atomics. It stays, for a tick that comes late.
            unsafe { sigaction(Signal::SIGPROF, &action) }?;
            take_ticks();
            let event = SigEvent::new(SigevNotify::SigevSignal { signal: Signal::SIGPROF, si_value: 0 });
            let mut timer = Timer::new(ClockId::CLOCK_PROCESS_CPUTIME_ID, event)?;
            timer.set(Expiration::Interval(INTERVAL.into()), TimerSetTimeFlags::empty())?;
            Ok(Clock(Some(timer), std::process::id()))
        }
    }

    impl Drop for Clock {
        fn drop(&mut self) {
            // The child of a fork has no such timer to delete.
            if self.1 != std::process::id() {
                std::mem::forget(self.0.take());
            }
        }
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    use super::io;

    pub enum Clock {}

    impl Clock {
        pub fn start() -> io::Result<Clock> {
            Err(io::Error::new(io::ErrorKind::Unsupported, "it needs Linux on x86-64 or AArch64"))
        }
    }
}
