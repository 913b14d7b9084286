//! `_multiprocessing` and `_posixshmem`: the semaphores and the memory that processes share by name.
#![allow(unsafe_code, reason = "a semaphore is the C library's")]

use std::cell::Cell;
use std::io;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc::{self, sem_t};

use super::arguments::{Small, system};
use super::environment::c_string;
use crate::prelude::*;
use crate::stdlib::io::pay_owed_flush;
use crate::stdlib::io::syscall::{blocking, checked};
use crate::stdlib::thread::duration;
use crate::types::module::NativeModule;
use crate::vm::threads::{self, Serial};

pub static MODULE: NativeModule = NativeModule {
    name: "_multiprocessing",
    doc: "The semaphores under `multiprocessing`.",
    functions: &[FUNCTIONS],
    types: &[&SEM_LOCK],
    attributes: Some(|module| module.define("flags", Dict::new())),
};

pub static SHARED_MEMORY: NativeModule = NativeModule {
    name: "_posixshmem",
    doc: "Files in memory, which processes share by name.",
    functions: &[MEMORY_FUNCTIONS],
    types: &[],
    attributes: None,
};

/// The kind that its holder may take again.
const RECURSIVE: i32 = 0;

/// An open semaphore.
struct Semaphore(*mut sem_t);

// SAFETY: semaphores are made for threads to share.
unsafe impl Sync for Semaphore {}

impl Semaphore {
    fn open(name: &Value, flags: i32, value: i32) -> PyResult<Semaphore> {
        let name = c_string(name)?;
        // SAFETY: it only reads the C string.
        match unsafe { libc::sem_open(name.as_ptr(), flags, 0o600, value) } {
            libc::SEM_FAILED => Err(io::Error::last_os_error().into()),
            handle => Ok(Semaphore(handle)),
        }
    }

    fn call(&self, function: unsafe extern "C" fn(*mut sem_t) -> i32) -> io::Result<i32> {
        // SAFETY: it is open.
        checked(unsafe { function(self.0) })
    }

    /// Take it if that can be done within the time.
    #[cfg(target_os = "linux")]
    fn take_within(&self, left: Duration) -> io::Result<bool> {
        let end = std::time::UNIX_EPOCH.elapsed().unwrap_or_default() + left;
        let end = libc::timespec { tv_sec: end.as_secs() as _, tv_nsec: end.subsec_nanos().into() };
        // SAFETY: it is open, and the struct is only read.
        match Errno::result(unsafe { libc::sem_timedwait(self.0, &end) }) {
            Err(Errno::ETIMEDOUT) => Ok(false),
            outcome => Ok(outcome.map(|_| true)?),
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn take_within(&self, left: Duration) -> io::Result<bool> {
        std::thread::sleep(left.min(Duration::from_millis(1)));
        Ok(self.call(libc::sem_trywait).is_ok())
    }

    fn take(&self, limit: Option<Duration>) -> PyResult<bool> {
        let start = Instant::now();
        let wait = || {
            let Some(limit) = limit else { return self.call(libc::sem_wait).map(|_| true) };
            while let Some(left) = limit.checked_sub(start.elapsed()).filter(|left| !left.is_zero()) {
                if self.take_within(left)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(self.call(libc::sem_trywait).is_ok() || blocking(wait)??)
    }

    fn value(&self) -> PyResult<i32> {
        #[cfg(target_os = "linux")]
        {
            let mut value = 0;
            // SAFETY: it is open, and writes only the number.
            checked(unsafe { libc::sem_getvalue(self.0, &mut value) })?;
            Ok(value.max(0))
        }
        #[cfg(not(target_os = "linux"))]
        Err(Error::bare(&exc::NOT_IMPLEMENTED_ERROR))
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        let _ = self.call(libc::sem_close);
    }
}

struct SemLockData {
    semaphore: Semaphore,
    kind: i32,
    most: i32,
    /// `None` once it has been unlinked.
    name: Option<Str>,
    /// How often this process has taken it, less how often it has released it, and which thread took it last.
    count: Cell<isize>,
    taker: Cell<Serial>,
}

type SemLock = Ref<SemLockData>;

payload!(SemLockData, SEM_LOCK);

py_type! {
    /// A semaphore or a lock that processes share.
    static SEM_LOCK: SemLockData = "_multiprocessing.SemLock" {
        flags: SUBCLASSABLE,
        methods: [METHODS],
        attributes: |class| class.define("SEM_VALUE_MAX", if cfg!(target_os = "linux") { i32::MAX } else { 32767 }),
    }
}

fn unlink(name: &Value) -> PyResult<()> {
    let name = c_string(name)?;
    // SAFETY: it only reads the C string.
    system(checked(unsafe { libc::sem_unlink(name.as_ptr()) })).map(drop)
}

impl SemLock {
    fn new(class: &Type, semaphore: Semaphore, kind: Small, most: Small, name: Option<&Str>) -> SemLock {
        let (count, taker) = Default::default();
        Ref::alloc_as(class, SemLockData { semaphore, kind: kind.0, most: most.0, name: name.cloned(), count, taker })
    }

    fn is_mine(&self) -> bool {
        self.count.get() > 0 && self.taker.get() == threads::current()
    }

    fn acquire(&self, limit: Option<Duration>) -> PyResult<bool> {
        let is_had = self.kind == RECURSIVE && self.is_mine() || self.semaphore.take(limit)?;
        if is_had {
            self.count.update(|count| count + 1);
            self.taker.set(threads::current());
        }
        Ok(is_had)
    }

    fn release(&self) -> PyResult<()> {
        pay_owed_flush()?;
        match self.kind {
            RECURSIVE if !self.is_mine() => {
                raise!(ASSERTION_ERROR, "attempt to release recursive lock not owned by thread")
            }
            RECURSIVE if self.count.get() > 1 => {}
            _ if self.semaphore.value().is_ok_and(|value| value >= self.most) => {
                raise!(VALUE_ERROR, "semaphore or lock released too many times")
            }
            _ => _ = self.semaphore.call(libc::sem_post)?,
        }
        self.count.update(|count| count - 1);
        Ok(())
    }
}

methods! { static METHODS;
    /// Make a semaphore under a new name, and take the name away again if `unlink` says so.
    fn __new__(class: &Type, kind: Small, value: Small, maxvalue: Small, name: &Str, unlink: bool) -> SemLock {
        if !(0..=1).contains(&kind.0) {
            raise!(VALUE_ERROR, "unrecognized kind");
        }
        let semaphore = Semaphore::open(name.as_value(), libc::O_CREAT | libc::O_EXCL, value.0)?;
        unlink.then(|| self::unlink(name.as_value())).transpose()?;
        Ok(SemLock::new(class, semaphore, kind, maxvalue, Some(name).filter(|_| !unlink)))
    }
    /// Open another process's semaphore by its name.
    @classmethod fn _rebuild(class: &Type, _handle: &Value, kind: Small, maxvalue: Small, name: &Str, /) -> SemLock {
        Ok(SemLock::new(class, Semaphore::open(name.as_value(), 0, 0)?, kind, maxvalue, Some(name)))
    }
    /// Take it, waiting for so many seconds or for ever, and say whether it was had.
    fn acquire(this: &SemLock, block: bool = true, timeout: Option<f64> = None) -> bool {
        this.acquire(if block { timeout.map(duration).transpose()? } else { Some(Duration::ZERO) })
    }
    /// Take it.
    fn __enter__(this: &SemLock) -> bool { this.acquire(None) }
    /// Give it back.
    fn release(this: &SemLock) { this.release() }
    /// Give it back.
    fn __exit__(this: &SemLock, *_failure) { this.release() }
    /// How often this process has taken it and not given it back.
    fn _count(this: &SemLock) -> isize { Ok(this.count.get()) }
    /// Whether this thread holds it.
    fn _is_mine(this: &SemLock) -> bool { Ok(this.is_mine()) }
    /// How often it can be taken.
    fn _get_value(this: &SemLock) -> i32 { this.semaphore.value() }
    /// Whether it cannot be taken.
    fn _is_zero(this: &SemLock) -> bool {
        let by_trying = |_| Ok(this.semaphore.call(libc::sem_trywait).and_then(|_| this.semaphore.call(libc::sem_post)).is_err());
        this.semaphore.value().map(|value| value == 0).or_else(by_trying)
    }
    /// A child does not hold what its parent does.
    fn _after_fork(this: &SemLock) {
        this.count.set(0);
        Ok(())
    }
    @getter fn handle(this: &SemLock) -> usize { Ok(this.semaphore.0.addr()) }
    @getter fn kind(this: &SemLock) -> i32 { Ok(this.kind) }
    @getter fn maxvalue(this: &SemLock) -> i32 { Ok(this.most) }
    @getter fn name(this: &SemLock) -> Option<Str> { Ok(this.name.clone()) }
}

functions! { static FUNCTIONS;
    /// Take a semaphore's name away.
    fn sem_unlink(name: &Value, /) { unlink(name) }
}

functions! { static MEMORY_FUNCTIONS;
    /// Open such a file, and give its descriptor.
    fn shm_open(path: &Value, flags: Small, mode: isize = 0o777) -> i32 {
        let name = c_string(path)?;
        // SAFETY: it only reads the C string.
        checked(unsafe { libc::shm_open(name.as_ptr(), flags.0, mode as libc::c_uint) }).map_err(|error| Error::os(error, &[path]))
    }
    /// Take such a file's name away.
    fn shm_unlink(path: &Value, /) {
        let name = c_string(path)?;
        // SAFETY: it only reads the C string.
        checked(unsafe { libc::shm_unlink(name.as_ptr()) }).map(drop).map_err(|error| Error::os(error, &[path]))
    }
}
