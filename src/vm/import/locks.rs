//! Keeps a thread from using a module whose body another thread is still running.

use std::cell::RefCell;
use std::rc::Rc;

use crate::prelude::*;
use crate::vm::threads::{self, Lock, Serial};

per_interpreter! {
    /// The modules that are being loaded, each with a lock that its loader holds.
    static LOADING: RefCell<Vec<(Str, Rc<Lock>)>> = RefCell::default();
    /// The threads that are waiting for one.
    static WAITING: RefCell<Vec<(Serial, Rc<Lock>)>> = RefCell::default();
}

/// Load a module, while other threads that want it wait.
pub(super) fn loading<T>(name: &Str, load: impl FnOnce() -> T) -> T {
    let lock = Rc::new(Lock::default());
    lock.try_acquire();
    LOADING.borrow_mut().push((name.clone(), lock.clone()));
    let loaded = load();
    LOADING.borrow_mut().retain(|(_, other)| !Rc::ptr_eq(other, &lock));
    lock.release();
    loaded
}

/// Whether some module is being loaded.
pub fn is_loading() -> bool {
    !LOADING.borrow().is_empty()
}

/// Whether the lock's holder is this thread, or waits for it through others. That is a circular import.
fn leads_back(lock: &Lock) -> bool {
    let waiting = WAITING.borrow();
    let awaited_by = |thread: &Serial| waiting.iter().find(|(waiter, _)| waiter == thread)?.1.holder();
    let mut holders = std::iter::successors(lock.holder(), awaited_by).take(waiting.len() + 1);
    holders.any(|holder| holder == threads::current() || !threads::is_alive(holder))
}

/// Wait until no other thread is loading the module, unless that could never be.
pub(super) fn wait_for(name: &Str) -> PyResult<()> {
    let find = || LOADING.borrow().iter().find(|(other, _)| other.is(name)).map(|(_, lock)| lock.clone());
    while let Some(lock) = find().filter(|lock| !leads_back(lock)) {
        WAITING.borrow_mut().push((threads::current(), lock.clone()));
        let outcome = lock.acquire(None);
        WAITING.borrow_mut().retain(|(waiter, _)| *waiter != threads::current());
        outcome.map(|_| lock.release())?;
    }
    super::hooks::wait_for(name)
}
