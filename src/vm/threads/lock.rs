//! Waiting: for a time, or for a lock that threads of Python share. The main thread handles signals meanwhile.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::turns::Sleeper;
use super::{Serial, current, is_alive, unlocked};
use crate::object::poll;
use crate::prelude::*;
use crate::vm::signals::{handle_signals, has_signals};

/// How long the main thread may sleep without looking for signals.
const NAP: Duration = Duration::from_millis(20);
/// Who has waited this long is handed the lock. Others must race for it, which spares a busy lock most switches.
const PATIENCE: Duration = Duration::from_millis(1);
const NOBODY: Serial = 0;

/// Let the other threads run until this one is chosen, the time is up, or it has a signal to handle.
fn doze(sleeper: &Sleeper, deadline: Option<Instant>) {
    let is_main = poll::takes_interrupts();
    unlocked(|| {
        while !(sleeper.is_chosen() || is_main && has_signals()) {
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                break;
            }
            std::thread::park_timeout(if is_main { left.min(NAP) } else { left });
        }
    });
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

pub fn sleep(length: Duration) -> PyResult<()> {
    let deadline = Instant::now().checked_add(length);
    let sleeper = Sleeper::new();
    if length.is_zero() {
        super::let_others_run();
    }
    loop {
        handle_signals()?;
        if is_past(deadline) {
            return Ok(());
        }
        doze(&sleeper, deadline);
    }
}

struct Waiter {
    sleeper: Arc<Sleeper>,
    thread: Serial,
    since: Instant,
    has_lock: Cell<bool>,
}

/// Only the thread that is running touches it, so it needs no atomics. Any thread may release it.
#[derive(Default)]
pub struct Lock {
    holder: Cell<Serial>,
    waiters: RefCell<VecDeque<Rc<Waiter>>>,
}

impl Lock {
    /// The thread that took it.
    pub fn holder(&self) -> Option<Serial> {
        Some(self.holder.get()).filter(|&holder| holder != NOBODY)
    }

    pub fn is_mine(&self) -> bool {
        self.holder.get() == current()
    }

    #[inline(always)]
    pub fn try_acquire(&self) -> bool {
        let is_free = self.holder.get() == NOBODY;
        if is_free {
            self.holder.set(current());
        }
        is_free
    }

    /// Wait for the lock, for ever if there is no limit, and say whether it was had. It may run Python code.
    pub fn acquire(&self, limit: Option<Duration>) -> PyResult<bool> {
        if self.try_acquire() {
            return Ok(true);
        }
        let since = Instant::now();
        let deadline = limit.and_then(|limit| since.checked_add(limit));
        while !is_past(deadline) {
            let waiter = Rc::new(Waiter { sleeper: Sleeper::new(), thread: current(), since, has_lock: false.into() });
            let place = self.waiters.borrow().partition_point(|earlier| earlier.since <= since);
            self.waiters.borrow_mut().insert(place, waiter.clone());
            doze(&waiter.sleeper, deadline);
            if !waiter.sleeper.is_chosen() {
                self.waiters.borrow_mut().retain(|other| !Rc::ptr_eq(other, &waiter));
            }
            if waiter.has_lock.get() || self.try_acquire() {
                return Ok(true);
            }
            handle_signals()?;
            if self.try_acquire() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    pub fn release(&self) {
        self.holder.set(NOBODY);
        if !self.waiters.borrow().is_empty() {
            self.wake_first();
        }
    }

    #[cold]
    fn wake_first(&self) {
        let mut waiters = self.waiters.borrow_mut();
        if let Some(first) = std::iter::from_fn(|| waiters.pop_front()).find(|waiter| is_alive(waiter.thread)) {
            if first.since.elapsed() > PATIENCE {
                first.has_lock.set(true);
                self.holder.set(first.thread);
            }
            first.sleeper.choose();
        }
    }

    /// Take the lock from a thread that will never run again, and say whether it was so.
    pub fn take_if_abandoned(&self) -> bool {
        let is_abandoned = self.holder().is_some_and(|holder| !is_alive(holder));
        if is_abandoned {
            self.holder.set(current());
        }
        is_abandoned
    }
}
