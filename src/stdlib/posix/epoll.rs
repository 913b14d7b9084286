//! `select.epoll`: a set of descriptors that Linux keeps and watches.

use std::cell::Cell;
use std::io;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::time::{Duration, Instant};

use rustix::event::epoll::{self, CreateFlags, Event, EventData, EventFlags};

use super::arguments::{File, Small, system};
use super::define_constants;
use super::descriptors::descriptor;
use crate::prelude::*;
use crate::stdlib::io::syscall::{blocking, close};
use crate::vm::housekeeping::with_descriptor;

/// The number of its own descriptor, until that is closed.
struct Epoll(Cell<Option<i32>>);

payload!(Epoll, EPOLL);

py_type! {
    /// A set of descriptors to wait for, which the kernel keeps.
    static EPOLL: Epoll = "select.epoll" { methods: [METHODS], }
}

pub fn add_to(module: &Dict) -> PyResult<()> {
    module.define("epoll", EPOLL.uncounted())?;
    module.define("EPOLLET", EventFlags::ET.bits())?;
    define_constants!(module: EPOLLIN EPOLLOUT EPOLLPRI EPOLLERR EPOLLHUP EPOLLRDHUP EPOLLONESHOT EPOLLEXCLUSIVE EPOLLRDNORM
        EPOLLRDBAND EPOLLWRNORM EPOLLWRBAND EPOLLMSG EPOLLWAKEUP EPOLL_CLOEXEC)
}

impl Epoll {
    fn number(&self) -> PyResult<i32> {
        self.0.get().ok_or_else(|| error!(VALUE_ERROR, "I/O operation on closed epoll object"))
    }

    fn own(&self) -> PyResult<BorrowedFd<'static>> {
        descriptor(self.number()? as isize)
    }

    fn close(&self) {
        self.0.take().map(close);
    }
}

impl Drop for Epoll {
    fn drop(&mut self) {
        self.close();
    }
}

/// Call the function that adds an entry, or the one that changes it.
macro_rules! set_entry {
    ($change:ident, $this:ident, $fd:ident, $events:ident) => {{
        let (data, events) = (EventData::new_u64($fd.0 as u64), EventFlags::from_bits_retain($events as u32));
        system(epoll::$change($this.own()?, descriptor($fd.0 as isize)?, data, events))
    }};
}

methods! { static METHODS;
    /// Make an empty set.
    fn __new__(_class: &Type, sizehint: isize = -1, flags: isize = 0) -> Value {
        if sizehint != -1 && sizehint <= 0 {
            raise!(VALUE_ERROR, "negative sizehint");
        } else if flags != 0 && flags != CreateFlags::CLOEXEC.bits() as isize {
            raise!(OS_ERROR, "invalid flags");
        }
        let own = with_descriptor(|| Ok(epoll::create(CreateFlags::CLOEXEC)?))?;
        Ok(Ref::alloc(Epoll(Cell::new(Some(own.into_raw_fd())))).into())
    }
    /// Take over a set by its descriptor.
    @classmethod fn fromfd(_class: &Type, fd: Small, /) -> Value { Ok(Ref::alloc(Epoll(Cell::new(Some(fd.0)))).into()) }
    /// Watch a descriptor for some events, by default reading and writing.
    fn register(this: &Ref<Epoll>, fd: File, eventmask: isize = 7) { set_entry!(add, this, fd, eventmask) }
    /// Change the events that a descriptor is watched for.
    fn modify(this: &Ref<Epoll>, fd: File, eventmask: isize) { set_entry!(modify, this, fd, eventmask) }
    /// Stop watching a descriptor.
    fn unregister(this: &Ref<Epoll>, fd: File) { system(epoll::delete(this.own()?, descriptor(fd.0 as isize)?)) }
    /// Wait up to so many seconds, and give the descriptors that have events, with those.
    fn poll(this: &Ref<Epoll>, timeout: Option<f64> = None, maxevents: Small = Small(-1)) -> Vec<(u64, u32)> {
        let most = match maxevents.0 {
            -1 => 1023,
            most @ 1.. => most as usize,
            most => raise!(VALUE_ERROR, "maxevents must be greater than 0, got {most}"),
        };
        let limit = match timeout.filter(|seconds| *seconds >= 0.0 || seconds.is_nan()) {
            Some(seconds) if seconds.is_nan() => raise!(VALUE_ERROR, "Invalid value NaN (not a number)"),
            Some(seconds) if seconds * 1e3 > i32::MAX.into() => raise!(OVERFLOW_ERROR, "timeout is too large"),
            seconds => seconds.map(Duration::from_secs_f64),
        };
        let (own, start) = (this.own()?, Instant::now());
        Ok(blocking(|| {
            let left = limit.and_then(|limit| limit.saturating_sub(start.elapsed()).try_into().ok());
            let mut events = Vec::<Event>::new();
            events.try_reserve_exact(most).map_err(io::Error::from)?;
            epoll::wait(own, rustix::buffer::spare_capacity(&mut events), left.as_ref())?;
            Ok(events.into_iter().map(|Event { data, flags, .. }| (data.u64(), flags.bits())).collect())
        })??)
    }
    /// The set's own descriptor.
    fn fileno(this: &Ref<Epoll>) -> i32 { this.number() }
    /// Close that descriptor.
    fn close(this: &Ref<Epoll>) {
        this.close();
        Ok(())
    }
    /// The set itself.
    fn __enter__(this: &Ref<Epoll>) -> Value { this.number().map(|_| this.into()) }
    /// Close the set.
    fn __exit__(this: &Value, *_details) -> Value { this.call_method(name!("close"), &[]) }
    @getter fn closed(this: &Ref<Epoll>) -> bool { Ok(this.0.get().is_none()) }
}
