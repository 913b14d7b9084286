//! The handle that a thread is joined by.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use super::{duration, wait_for};
use crate::prelude::*;
use crate::vm::threads::{self, Lock};

#[derive(Default)]
pub struct HandleData {
    /// `None` until the thread has been started.
    ident: Cell<Option<usize>>,
    is_daemon: Cell<bool>,
    is_done: Cell<bool>,
    /// Held while the thread runs.
    running: Lock,
}

pub type Handle = Ref<HandleData>;

payload!(HandleData, HANDLE);

py_type! {
    /// A thread, to wait for.
    pub static HANDLE: HandleData = "_thread._ThreadHandle" {
        methods: [METHODS],
        slots: { repr: |handle: &Handle| Ok(format!("<_thread._ThreadHandle object: ident={}>", handle.ident()).into()) },
    }
}

per_interpreter! {
    /// The handles of the threads that have not ended, by their addresses.
    static UNFINISHED: RefCell<BTreeMap<u64, Handle>> = RefCell::default();
}

impl Handle {
    pub fn new() -> Handle {
        Ref::alloc(HandleData::default())
    }

    fn ident(&self) -> usize {
        self.ident.get().unwrap_or(0)
    }

    pub fn has_begun(&self) -> bool {
        self.ident.get().is_some()
    }

    pub fn begin(&self, ident: usize, is_daemon: bool) {
        self.ident.set(Some(ident));
        self.is_daemon.set(is_daemon);
        self.running.try_acquire();
        UNFINISHED.borrow_mut().insert(self.as_value().bits(), self.clone());
    }

    pub fn finish(&self) {
        if !self.is_done.replace(true) {
            UNFINISHED.borrow_mut().remove(&self.as_value().bits());
            self.running.release();
        }
    }

    fn check_begun(&self) -> PyResult<()> {
        if self.has_begun() { Ok(()) } else { raise!(RUNTIME_ERROR, "thread not started") }
    }

    fn join(&self, limit: Option<Duration>) -> PyResult<()> {
        self.check_begun()?;
        if self.is_done.get() {
            return Ok(());
        } else if self.ident() == threads::ident() {
            raise!(RUNTIME_ERROR, "Cannot join current thread");
        } else if threads::is_finalizing() {
            raise!(PYTHON_FINALIZATION_ERROR, "cannot join thread at interpreter shutdown");
        }
        if wait_for(&self.running, limit)? {
            self.running.release();
        }
        Ok(())
    }
}

fn others() -> Vec<Handle> {
    UNFINISHED.borrow().values().filter(|handle| handle.ident() != threads::ident()).cloned().collect()
}

/// This is the child of a fork, where the other threads are no more.
pub fn end_all_but_this() {
    threads::abandon_others();
    others().iter().for_each(Handle::finish);
}

methods! { static METHODS;
    /// A handle whose thread is still to be started.
    fn __new__(_class: &Type) -> Handle { Ok(Handle::new()) }
    /// Wait until the thread has ended, or for so many seconds.
    fn join(handle: &Handle, timeout: Option<f64> = None, /) {
        handle.join(timeout.filter(|timeout| !timeout.lt(&0.0)).map(duration).transpose()?)
    }
    /// Whether the thread has ended.
    fn is_done(handle: &Handle) -> bool { Ok(handle.is_done.get()) }
    /// Let the thread count as ended.
    fn _set_done(handle: &Handle) { handle.check_begun().map(|()| handle.finish()) }
    @getter fn ident(handle: &Handle) -> usize { Ok(handle.ident()) }
}

functions! { pub static FUNCTIONS;
    /// A handle for a thread that is running already.
    fn _make_thread_handle(ident: isize, /) -> Handle {
        let handle = Handle::new();
        handle.begin(ident as usize, true);
        Ok(handle)
    }
    /// Wait for every other thread that is no daemon.
    fn _shutdown() {
        while let waited_for = Vec::from_iter(others().into_iter().filter(|handle| !handle.is_daemon.get()))
            && !waited_for.is_empty()
        {
            waited_for.iter().try_for_each(|handle| handle.join(None))?;
        }
        Ok(())
    }
}
