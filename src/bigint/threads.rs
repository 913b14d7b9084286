//! Shares long operations among the cores, on a pool that starts when the first one is met.
//!
//! The caller sleeps while the pool has its operation. The pool's threads see only digits and the global allocator,
//! never a value. They poll for Ctrl-C as the caller would, and take no signals. If they cannot be started, the caller
//! does the work alone.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use nix::sys::signal::{SigSet, SigmaskHow};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use rustix::process::{Resource, getrlimit};

use super::thresholds::{ALWAYS_SCHOOLBOOK, thresholds};
use super::{Digit, Outcome, Scratch};

/// With more, memory and not arithmetic sets the pace.
const MOST_THREADS: usize = 16;
/// A thread that waits for half of its work takes on other work meanwhile, so its recursions nest.
const STACK_SIZE: usize = 8 << 20;

static LIMIT: AtomicUsize = AtomicUsize::new(MOST_THREADS);
/// How many forks lie between the first process and this one.
static FORKS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_IN_POOL: Cell<bool> = const { Cell::new(false) };
}

/// Use no more than `most` threads from now on, or as many as there are cores.
pub fn limit_threads(most: Option<NonZero<usize>>) {
    LIMIT.store(most.map_or(MOST_THREADS, NonZero::get), Relaxed);
}

/// Do `work`, whose result has about `len` digits, where [`both`] can share it out, if that is worth the move.
#[inline]
pub fn with_threads<T: Send>(len: usize, work: impl FnOnce() -> T + Send) -> T {
    match (len >= ALWAYS_SCHOOLBOOK && len >= thresholds().threads).then(pool).flatten() {
        Some(pool) => pool.install(super::cpu::under_this_tier(work)),
        None => work(),
    }
}

/// Whether [`both`] would offer half of the work on `len` digits to another thread.
#[inline]
fn is_shared(len: usize) -> bool {
    len >= thresholds().shared_halves && IS_IN_POOL.get()
}

/// Do the two halves of the work on `len` digits, side by side if a thread is free.
#[inline]
pub fn both<A: Send, B: Send>(
    len: usize,
    first: impl FnOnce() -> Outcome<A> + Send,
    second: impl FnOnce() -> Outcome<B> + Send,
) -> Outcome<(A, B)> {
    if !is_shared(len) {
        return Ok((first()?, second()?));
    }
    let (first, second) = rayon_core::join(first, super::cpu::under_this_tier(second));
    Ok((first?, second?))
}

struct Started {
    /// `None` if the system refused, so that it is not asked again for each operation.
    pool: Option<Arc<ThreadPool>>,
    size: usize,
    forks: usize,
}

/// The pool to move to, unless this thread is to do the work itself.
#[inline(never)]
fn pool() -> Option<Arc<ThreadPool>> {
    static STARTED: Mutex<Option<Started>> = Mutex::new(None);
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    static SEES_FORKS: LazyLock<bool> = LazyLock::new(count_forks);

    let size = LIMIT.load(Relaxed).min(if cfg!(test) { 3 } else { *CORES });
    if size < 2 || IS_IN_POOL.get() || !*SEES_FORKS {
        return None;
    }
    let (mut started, forks) = (STARTED.lock().unwrap_or_else(PoisonError::into_inner), FORKS.load(Relaxed));
    // The threads of a pool from before a fork are gone, and may have left its locks held.
    std::mem::forget(started.take_if(|started| started.forks != forks));
    if started.as_ref().is_none_or(|started| started.size != size) {
        *started = Some(Started { pool: start(size).map(Arc::new), size, forks });
    }
    started.as_ref()?.pool.clone()
}

fn start(size: usize) -> Option<ThreadPool> {
    // The system's allocator sets aside tens of megabytes for each thread, which a limit on address space would count.
    let affordable = getrlimit(Resource::As).current.map_or(usize::MAX, |bytes| (bytes >> 30) as usize);
    let size = Some(size.min(affordable)).filter(|&size| size > 1)?;
    // A thread that found no memory for its own bookkeeping would abort.
    Scratch::default().take(2 * size * STACK_SIZE / size_of::<Digit>()).ok()?;
    // A thread is born with its parent's mask.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK).ok()?;
    let builder = ThreadPoolBuilder::new().num_threads(size).stack_size(STACK_SIZE).thread_name(|_| "digits".into());
    let pool = builder.start_handler(|_| IS_IN_POOL.set(true)).build();
    mask.thread_set_mask().ok().and(pool.ok())
}

/// Have the C library tell us of every fork, whoever asks for it. Returns whether it will.
#[allow(unsafe_code)]
fn count_forks() -> bool {
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only counts, which is safe even in the child of a threaded process.
    unsafe { nix::libc::pthread_atfork(None, None, Some(in_child)) == 0 }
}
