//! Threads of Python. Each has a thread of the system, and one at a time runs.
//!
//! The running thread lets go of the one lock at the poll if another has asked for it, and around calls that wait. To
//! the runtime a switch is like any Python code running at that point. While there is one thread, none of this is
//! touched but a flag.
#![allow(unsafe_code)]

mod lock;
mod turns;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::os::unix::thread::JoinHandleExt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub use lock::{Lock, sleep};

use self::turns::Turns;
use super::{Thread, tracing};
use crate::object::poll;
use crate::object::weak::Weak;
use crate::prelude::*;

/// In microseconds.
const DEFAULT_INTERVAL: u64 = 5000;

/// The number of a thread. Unlike the system's, it is never used again.
pub type Serial = u64;

/// What a thread keeps for as long as it lives, where a [`Thread`] lasts for one call of the public API.
pub struct Member {
    pub serial: Serial,
    /// The system's name for it.
    pub ident: Cell<usize>,
    /// Its `contextvars.Context`, once it has one.
    pub context: Field<Option<Value>>,
    /// The `threading.local`s that it has attributes in.
    pub locals: RefCell<Vec<Weak>>,
    pub listeners: tracing::Listeners,
    /// Its frames and the rest while it is not running, and else nothing of use.
    parked: RefCell<Thread>,
}

struct Team {
    turns: RefCell<Arc<Turns>>,
    running: RefCell<Rc<Member>>,
    members: RefCell<BTreeMap<Serial, Rc<Member>>>,
    main: RefCell<Rc<Member>>,
}

static CURRENT: Global<Cell<Serial>> = Global::new(Cell::new(1));
static LAST_SERIAL: Global<Cell<Serial>> = Global::new(Cell::new(1));
/// Whether there is another thread that may run.
static IS_SHARED: Global<Cell<bool>> = Global::new(Cell::new(false));

per_interpreter! {
    static TEAM: Team = {
        let main = Member::new(current(), ident());
        Team {
            turns: Turns::held(DEFAULT_INTERVAL).into(),
            members: BTreeMap::from([(main.serial, main.clone())]).into(),
            running: main.clone().into(),
            main: main.into(),
        }
    };
    static IS_FINALIZING: Cell<bool> = Cell::new(false);
}

impl Member {
    fn new(serial: Serial, ident: usize) -> Rc<Member> {
        let (context, locals, listeners) = Default::default();
        Rc::new(Member { serial, ident: ident.into(), context, locals, listeners, parked: Thread::new().into() })
    }

    /// The lock has just come to this thread.
    fn arrive(self: Rc<Member>) {
        CURRENT.set(self.serial);
        let is_main = Rc::ptr_eq(&self, &TEAM.main.borrow());
        poll::take_interrupts(is_main);
        if is_main && super::signals::has_signals() {
            poll::request();
        }
        TEAM.running.replace(self);
    }

    /// Look at the runtime as this thread sees it. `look` runs no Python code.
    pub fn visit<T>(&self, look: impl FnOnce() -> T) -> T {
        if self.serial == current() {
            return look();
        }
        let mut parked = self.parked.borrow_mut();
        // SAFETY: the caller's own work goes on only after the second exchange.
        unsafe { parked.swap() };
        let seen = look();
        // SAFETY: as above.
        unsafe { parked.swap() };
        seen
    }
}

#[inline(always)]
pub fn current() -> Serial {
    CURRENT.get()
}

/// The system's name for the running thread.
pub fn ident() -> usize {
    nix::sys::pthread::pthread_self() as usize
}

pub fn running() -> Rc<Member> {
    TEAM.running.borrow().clone()
}

pub fn main() -> Rc<Member> {
    TEAM.main.borrow().clone()
}

pub fn members() -> Vec<Rc<Member>> {
    TEAM.members.borrow().values().cloned().collect()
}

pub fn member(serial: Serial) -> Option<Rc<Member>> {
    TEAM.members.borrow().get(&serial).cloned()
}

/// Whether a thread may run again: it has not ended, or been left behind by a fork or by the program's end.
pub fn is_alive(serial: Serial) -> bool {
    TEAM.members.borrow().contains_key(&serial)
}

#[inline(always)]
pub fn has_others() -> bool {
    IS_SHARED.get()
}

pub fn is_finalizing() -> bool {
    IS_FINALIZING.get()
}

/// How long a thread waits before it asks for its turn, in microseconds.
pub fn switch_interval() -> u64 {
    TEAM.turns.borrow().interval.load(Relaxed)
}

pub fn set_switch_interval(microseconds: u64) {
    TEAM.turns.borrow().interval.store(microseconds.max(1), Relaxed);
}

/// Let other threads run during `work`. That it is `Send` keeps values out of it.
#[inline(always)]
pub fn unlocked<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let _away = has_others().then(Away::start);
    work()
}

/// The time during which a thread does not hold the lock.
struct Away(Arc<Turns>, Rc<Member>);

impl Away {
    #[cold]
    fn start() -> Away {
        let away = Away(TEAM.turns.borrow().clone(), running());
        poll::take_interrupts(false);
        // SAFETY: only work that cannot reach the runtime goes on until this is dropped.
        unsafe { away.1.parked.borrow_mut().swap() };
        away.0.give();
        away
    }
}

impl Drop for Away {
    #[cold]
    fn drop(&mut self) {
        self.0.take();
        // SAFETY: what goes on is this thread's work.
        unsafe { self.1.parked.borrow_mut().swap() };
        self.1.clone().arrive();
    }
}

/// Give up the lock, if another thread has waited for it long enough.
pub(super) fn switch_if_asked() {
    if has_others() && TEAM.turns.borrow().is_wanted() {
        unlocked(|| ());
    }
}

fn let_others_run() {
    if has_others() {
        unlocked(std::thread::yield_now);
    }
}

/// Start a thread, and give the system's name for it. It runs once it gets its turn.
pub fn spawn(stack_size: usize, body: impl FnOnce() + 'static) -> io::Result<usize> {
    struct Parcel<T>(T);
    // SAFETY: it is opened only by the holder of the lock.
    unsafe impl<T> Send for Parcel<T> {}

    LAST_SERIAL.update(|last| last + 1);
    let member = Member::new(LAST_SERIAL.get(), 0);
    let parcel = Parcel((member.clone(), body));
    let turns = TEAM.turns.borrow().clone();
    let run = move || {
        turns.take();
        let whole = parcel;
        let Parcel((member, body)) = whole;
        member.arrive();
        Thread::run_new(body);
        TEAM.members.borrow_mut().remove(&current());
        IS_SHARED.set(TEAM.members.borrow().len() > 1);
        tracing::refresh();
        poll::take_interrupts(false);
        // After a fork it is another lock.
        let turns = TEAM.turns.borrow().clone();
        turns.give();
    };
    let ident = std::thread::Builder::new().stack_size(stack_size).spawn(run)?.as_pthread_t() as usize;
    member.ident.set(ident);
    TEAM.members.borrow_mut().insert(member.serial, member);
    IS_SHARED.set(true);
    Ok(ident)
}

/// No other thread will run again: this is the child of a fork, or the program is ending. What they hold is never
/// freed, since their frames may still be looked at.
pub fn abandon_others() {
    let interval = switch_interval();
    let survivor = running();
    std::mem::forget(TEAM.members.replace(BTreeMap::from([(survivor.serial, survivor.clone())])));
    TEAM.turns.replace(Turns::held(interval)).interval.store(0, Relaxed);
    TEAM.main.replace(survivor.clone());
    survivor.arrive();
    IS_SHARED.set(false);
}

/// The program is ending, so daemon threads stop where they are and no more may start.
pub fn start_finalizing() {
    IS_FINALIZING.set(true);
    if has_others() {
        abandon_others();
    }
}
