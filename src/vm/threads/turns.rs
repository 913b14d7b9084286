//! The one lock, which the threads of Python take turns to hold.
//!
//! It goes to whoever asks while it is free, so a thread that let go of it for a short call mostly just goes on. Once
//! the first in the queue has waited for the switch interval, it asks for a poll, and the lock is handed to it.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::object::poll;

/// A thread that sleeps until it is chosen.
pub struct Sleeper {
    thread: thread::Thread,
    is_chosen: AtomicBool,
}

impl Sleeper {
    pub fn new() -> Arc<Sleeper> {
        Arc::new(Sleeper { thread: thread::current(), is_chosen: AtomicBool::new(false) })
    }

    pub fn choose(&self) {
        self.is_chosen.store(true, Release);
        self.thread.unpark();
    }

    pub fn is_chosen(&self) -> bool {
        self.is_chosen.load(Acquire)
    }
}

pub struct Turns {
    state: Mutex<State>,
    /// The first in the queue has waited long enough.
    is_wanted: AtomicBool,
    /// How long that is, in microseconds. At zero the holder keeps the lock for good, and nobody asks.
    pub interval: AtomicU64,
}

struct State {
    is_held: bool,
    queue: VecDeque<Arc<Sleeper>>,
}

impl State {
    /// Have the first in the queue look at the lock, and start its wait.
    fn rouse_first(&self) {
        self.queue.front().inspect(|first| first.thread.unpark());
    }
}

impl Turns {
    /// A lock that the caller holds.
    pub fn held(interval: u64) -> Arc<Turns> {
        let state = Mutex::new(State { is_held: true, queue: VecDeque::new() });
        Arc::new(Turns { state, is_wanted: AtomicBool::new(false), interval: AtomicU64::new(interval) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_wanted(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }

    pub fn give(&self) {
        let mut state = self.state();
        match self.is_wanted.swap(false, Relaxed).then(|| state.queue.pop_front()).flatten() {
            Some(next) => next.choose(),
            None => state.is_held = false,
        }
        state.rouse_first();
    }

    pub fn take(&self) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.is_held, true) {
            return;
        }
        let sleeper = Sleeper::new();
        state.queue.push_back(sleeper.clone());
        let mut first_since = None;
        while !sleeper.is_chosen() {
            let is_first = state.queue.front().is_some_and(|first| Arc::ptr_eq(first, &sleeper));
            if is_first && !std::mem::replace(&mut state.is_held, true) {
                state.queue.pop_front();
                self.is_wanted.store(false, Relaxed);
                return state.rouse_first();
            }
            let interval = Duration::from_micros(self.interval.load(Relaxed));
            let patience = (is_first && !interval.is_zero()).then(|| {
                interval.checked_sub(first_since.get_or_insert_with(Instant::now).elapsed()).unwrap_or_else(|| {
                    self.is_wanted.store(true, Relaxed);
                    poll::request();
                    interval.max(Duration::from_millis(1))
                })
            });
            drop(state);
            patience.map_or_else(thread::park, thread::park_timeout);
            state = self.state();
        }
    }
}
