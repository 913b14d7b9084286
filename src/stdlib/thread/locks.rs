//! `Lock` and `RLock`.

use std::cell::Cell;
use std::time::Duration;

use super::{duration, wait_for};
use crate::prelude::*;
use crate::vm::threads::{self, Lock};

pub struct Plain(Lock);

#[derive(Default)]
pub struct Reentrant {
    lock: Lock,
    /// How often its holder has taken it.
    depth: Cell<usize>,
}

type RLock = Ref<Reentrant>;

payload!(Plain, LOCK);
payload!(Reentrant, RLOCK);

py_type! {
    /// A lock that any thread may release.
    pub static LOCK: Plain = "_thread.lock" {
        methods: [PLAIN_METHODS],
        slots: { repr: |this: &Ref<Plain>| Ok(describe(this.as_value(), &this.0, "")) },
    }

    /// A lock that its holder may take again, and must release as often.
    pub static RLOCK: Reentrant = "_thread.RLock" {
        flags: SUBCLASSABLE,
        methods: [REENTRANT_METHODS],
        slots: {
            repr: |this: &RLock| {
                let details = format!(" owner={} count={}", this.owner(), this.depth.get());
                Ok(describe(this.as_value(), &this.lock, &details))
            },
        },
    }
}

pub fn new_lock() -> Value {
    Ref::alloc(Plain(Lock::default())).into()
}

fn describe(object: &Value, lock: &Lock, details: &str) -> Str {
    let state = if lock.holder().is_some() { "locked" } else { "unlocked" };
    format!("<{state} {} object{details} at {:#x}>", object.type_name(), object.bits()).into()
}

/// How long the arguments of `acquire` say to wait.
fn limit(blocking: bool, timeout: f64) -> PyResult<Option<Duration>> {
    match (blocking, timeout) {
        (_, -1.0) => Ok((!blocking).then_some(Duration::ZERO)),
        (false, _) => raise!(VALUE_ERROR, "can't specify a timeout for a non-blocking call"),
        (true, ..0.0) => raise!(VALUE_ERROR, "timeout value must be a non-negative number"),
        (true, _) => duration(timeout).map(Some),
    }
}

impl Plain {
    fn release(&self) -> PyResult<()> {
        self.0.holder().map(|_| self.0.release()).ok_or_else(|| error!(RUNTIME_ERROR, "release unlocked lock"))
    }
}

methods! { static PLAIN_METHODS;
    /// Make a lock that is free.
    fn __new__(_class: &Type) -> Value { Ok(new_lock()) }
    /// Take the lock, waiting for so many seconds or for ever, and say whether it was had.
    fn acquire(this: &Ref<Plain>, blocking: bool = true, timeout: f64 = -1.0) -> bool {
        wait_for(&this.0, limit(blocking, timeout)?)
    }
    /// As `acquire`.
    fn __enter__(this: &Ref<Plain>, blocking: bool = true, timeout: f64 = -1.0) -> bool {
        wait_for(&this.0, limit(blocking, timeout)?)
    }
    /// Let go of the lock.
    fn release(this: &Ref<Plain>) { this.release() }
    /// Let go of the lock.
    fn __exit__(this: &Ref<Plain>, *_failure) { this.release() }
    /// Whether some thread holds the lock.
    fn locked(this: &Ref<Plain>) -> bool { Ok(this.0.holder().is_some()) }
    /// Free the lock, whose holder a fork may have left behind.
    fn _at_fork_reinit(this: &Ref<Plain>) {
        this.0.release();
        Ok(())
    }
}

impl Reentrant {
    fn owner(&self) -> usize {
        self.lock.holder().and_then(threads::member).map_or(0, |holder| holder.ident.get())
    }

    pub fn is_held(&self) -> bool {
        self.lock.holder().is_some()
    }

    /// Free the lock if its holder will never run again.
    pub fn recover(&self) {
        if self.lock.take_if_abandoned() {
            self.depth.set(0);
            self.lock.release();
        }
    }

    pub fn acquire(&self, limit: Option<Duration>) -> PyResult<bool> {
        let is_had = self.lock.is_mine() || wait_for(&self.lock, limit)?;
        self.depth.update(|depth| depth + usize::from(is_had));
        Ok(is_had)
    }

    pub fn release(&self, times: usize) -> PyResult<()> {
        if !self.lock.is_mine() {
            raise!(RUNTIME_ERROR, "cannot release un-acquired lock");
        }
        self.depth.update(|depth| depth.saturating_sub(times));
        if self.depth.get() == 0 {
            self.lock.release();
        }
        Ok(())
    }
}

methods! { static REENTRANT_METHODS;
    /// Make a lock that is free.
    fn __new__(class: &Type, .._args) -> RLock { Ok(Ref::alloc_as(class, Reentrant::default())) }
    /// Take the lock, waiting for so many seconds or for ever, and say whether it was had.
    fn acquire(this: &RLock, blocking: bool = true, timeout: f64 = -1.0) -> bool { this.acquire(limit(blocking, timeout)?) }
    /// As `acquire`.
    fn __enter__(this: &RLock, blocking: bool = true, timeout: f64 = -1.0) -> bool {
        this.acquire(limit(blocking, timeout)?)
    }
    /// Undo one `acquire`.
    fn release(this: &RLock) { this.release(1) }
    /// Undo one `acquire`.
    fn __exit__(this: &RLock, *_failure) { this.release(1) }
    /// Whether some thread holds the lock.
    fn locked(this: &RLock) -> bool { Ok(this.is_held()) }
    /// Whether this thread holds the lock.
    fn _is_owned(this: &RLock) -> bool { Ok(this.lock.is_mine()) }
    /// How often this thread has taken the lock.
    fn _recursion_count(this: &RLock) -> usize { Ok(if this.lock.is_mine() { this.depth.get() } else { 0 }) }
    /// Let go altogether, and give what `_acquire_restore` takes.
    fn _release_save(this: &RLock) -> (usize, usize) {
        let depth = this.depth.get();
        this.release(depth).map(|()| (depth, threads::ident()))
    }
    /// Take the lock as often as it had been. An exception from a signal's handler waits until then.
    fn _acquire_restore(this: &RLock, state: &Tuple, /) {
        let depth = state.as_value().get_item(&0.into())?.to_isize()?;
        let mut outcome = Ok(());
        while let Err(error) = this.acquire(None) {
            outcome = Err(error);
        }
        this.depth.set(depth.max(1) as usize);
        outcome
    }
    /// Free the lock, whose holder a fork may have left behind.
    fn _at_fork_reinit(this: &RLock) {
        this.depth.set(0);
        this.lock.release();
        Ok(())
    }
}
