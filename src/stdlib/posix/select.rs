//! `select`: waiting until descriptors are ready.

use std::cell::RefCell;
use std::io;
use std::time::{Duration, Instant};

use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::arguments::{File, converted};
use super::define_constants;
use super::descriptors::descriptor;
use crate::prelude::*;
use crate::stdlib::io::syscall::blocking;
use crate::types::module::NativeModule;

pub static MODULE: NativeModule = NativeModule {
    name: "select",
    doc: "Wait until files are ready.",
    functions: &[FUNCTIONS],
    types: &[],
    attributes: Some(|module| {
        module.define("error", exc::OS_ERROR.as_value())?;
        #[cfg(target_os = "linux")]
        super::epoll::add_to(module)?;
        define_constants!(module: PIPE_BUF POLLIN POLLPRI POLLOUT POLLERR POLLHUP POLLNVAL POLLRDNORM POLLRDBAND POLLWRNORM POLLWRBAND)
    }),
};

/// Descriptors, each with the events that are wanted of it.
struct Watched(RefCell<Vec<(isize, PollFlags)>>);

payload!(Watched, POLL);

py_type! {
    /// A set of descriptors to wait for.
    static POLL: Watched = "select.poll" { methods: [METHODS], }
}

/// The events of each descriptor, once one has some or the time is up.
pub fn wait(watched: &[(isize, PollFlags)], seconds: Option<f64>) -> PyResult<Vec<PollFlags>> {
    let limit = seconds.map(Duration::try_from_secs_f64).transpose();
    let limit = limit.map_err(|_| error!(VALUE_ERROR, "timeout must be non-negative"))?;
    let start = Instant::now();
    let entries = watched.iter().map(|&(number, events)| Ok(PollFd::new(descriptor(number)?, events)));
    let mut entries = entries.collect::<PyResult<Vec<_>>>()?;
    blocking(|| {
        let left = limit.map(|limit| limit.saturating_sub(start.elapsed()).as_micros().div_ceil(1000));
        Ok(poll(&mut entries, left.map_or(PollTimeout::NONE, |left| left.try_into().unwrap_or(PollTimeout::MAX)))?)
    })??;
    Ok(entries.iter().map(|entry| entry.revents().unwrap_or(PollFlags::POLLERR)).collect())
}

fn number_of(file: &Value) -> PyResult<isize> {
    Ok(converted::<File>(file)?.0 as isize)
}

impl Watched {
    /// Take a descriptor out, and say whether it was there.
    fn remove(&self, number: isize) -> bool {
        self.0.borrow_mut().extract_if(.., |entry| entry.0 == number).count() > 0
    }

    fn add(&self, number: isize, events: isize) {
        self.0.borrow_mut().push((number, PollFlags::from_bits_truncate(events as _)));
    }
}

methods! { static METHODS;
    /// Watch a descriptor for some events, by default reading and writing.
    fn register(this: &Ref<Watched>, fd: &Value, eventmask: isize = 7, /) {
        let number = number_of(fd)?;
        this.remove(number);
        this.add(number, eventmask);
        Ok(())
    }
    /// Change the events that a descriptor is watched for.
    fn modify(this: &Ref<Watched>, fd: &Value, eventmask: isize, /) {
        let number = number_of(fd)?;
        this.remove(number).then(|| this.add(number, eventmask)).ok_or_else(|| io::Error::from_raw_os_error(libc::ENOENT).into())
    }
    /// Stop watching a descriptor.
    fn unregister(this: &Ref<Watched>, fd: &Value, /) {
        let number = number_of(fd)?;
        this.remove(number).then_some(()).ok_or_else(|| Error::key(&number.into()))
    }
    /// Wait up to so many milliseconds, and give the descriptors that have events, with those.
    fn poll(this: &Ref<Watched>, timeout: Option<f64> = None, /) -> Vec<(isize, i32)> {
        let watched = this.0.borrow().clone();
        let events = wait(&watched, timeout.filter(|&timeout| timeout >= 0.0).map(|timeout| timeout / 1e3))?;
        let ready = watched.iter().zip(events).filter(|(_, events)| !events.is_empty());
        Ok(ready.map(|(&(number, _), events)| (number, events.bits().into())).collect())
    }
}

functions! { static FUNCTIONS;
    /// An empty set of descriptors to wait for.
    fn poll() -> Value { Ok(Ref::alloc(Watched(RefCell::default())).into()) }

    /// Wait up to so many seconds, and give those of the files that can be read, can be written, or have urgent data.
    fn select(rlist: &Value, wlist: &Value, xlist: &Value, timeout: Option<f64> = None, /) -> (List, List, List) {
        let kinds = [
            (rlist.to_buffer()?, PollFlags::POLLIN, PollFlags::POLLHUP | PollFlags::POLLERR),
            (wlist.to_buffer()?, PollFlags::POLLOUT, PollFlags::POLLERR),
            (xlist.to_buffer()?, PollFlags::POLLPRI, PollFlags::empty()),
        ];
        let watched = kinds.iter().flat_map(|(files, wanted, _)| files.iter().map(|file| Ok((number_of(file)?, *wanted))));
        let events = wait(&watched.collect::<PyResult<Vec<_>>>()?, timeout)?;
        if events.iter().any(|events| events.contains(PollFlags::POLLNVAL)) {
            return Err(io::Error::from_raw_os_error(libc::EBADF).into());
        }
        let mut events = events.into_iter();
        let [readable, writable, urgent] = kinds.map(|(files, wanted, also)| {
            List::collect(files.into_iter().filter(|_| events.next().is_some_and(|events| events.intersects(wanted | also))))
        });
        Ok((readable?, writable?, urgent?))
    }
}
