//! A socket: making, connecting, setting and closing it. With a timeout its descriptor never blocks, and we wait for it.
#![allow(unsafe_code, reason = "an option is any number of bytes")]

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::os::fd::IntoRawFd;
use std::time::{Duration, Instant};

use nix::libc::{self, SOL_SOCKET};
use nix::poll::PollFlags;
use socket2::SockRef;

use super::{DEFAULT_TIMEOUT, address, timeout, transfer};
use crate::prelude::*;
use crate::stdlib::io::syscall::{self, blocking, checked};
use crate::stdlib::posix::arguments::{Small, converted, numeric_call, system};
use crate::stdlib::posix::{descriptor, select};
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::vm::housekeeping::with_descriptor;
use crate::vm::signals::handle_signals;
use crate::vm::threads::unlocked;

pub struct SocketData {
    /// -1 once it is closed.
    fd: Cell<i32>,
    pub family: Cell<i32>,
    kind: Cell<i32>,
    protocol: Cell<i32>,
    timeout: Cell<Option<Duration>>,
}

pub type Socket = Ref<SocketData>;

payload!(SocketData, SOCKET);

py_type! {
    /// One end of a connection.
    pub static SOCKET: SocketData = "_socket.socket" {
        flags: SUBCLASSABLE,
        methods: [METHODS, transfer::METHODS],
        slots: {
            finalize: |socket: &Socket| {
                let warned = (socket.fd.get() >= 0).then(|| crate::vm::warn_of_leak("", socket.as_value()));
                socket.close().and(warned.unwrap_or(Ok(())))
            },
            repr: |it: &Socket| {
                let [fd, family, kind, protocol] = [&it.fd, &it.family, &it.kind, &it.protocol].map(Cell::get);
                Ok(format!("<socket object, fd={fd}, family={family}, type={kind}, proto={protocol}>").into())
            },
        },
    }
}

impl Drop for SocketData {
    fn drop(&mut self) {
        let _ = (self.fd.get() >= 0).then(|| syscall::close(self.fd.get()));
    }
}

#[cfg(target_os = "linux")]
const TYPE_FLAGS: [i32; 2] = [libc::SOCK_NONBLOCK, libc::SOCK_CLOEXEC];
#[cfg(not(target_os = "linux"))]
const TYPE_FLAGS: [i32; 2] = [0, 0];

fn option(fd: i32, level: i32, name: i32, room: &mut [u8]) -> PyResult<usize> {
    let mut len = room.len() as libc::socklen_t;
    // SAFETY: it writes only within the room.
    checked(unsafe { libc::getsockopt(fd, level, name, room.as_mut_ptr().cast(), &mut len) })?;
    Ok(room.len().min(len as usize))
}

fn number_option(fd: i32, level: i32, name: i32) -> PyResult<i32> {
    let mut bytes = [0; 4];
    option(fd, level, name, &mut bytes).map(|_| i32::from_ne_bytes(bytes))
}

impl Socket {
    pub fn blank(class: &Type) -> Socket {
        let (family, kind, protocol, timeout) = Default::default();
        Ref::alloc_as(class, SocketData { fd: Cell::new(-1), family, kind, protocol, timeout })
    }

    pub fn adopt(&self, fd: i32, [family, kind, protocol]: [i32; 3]) -> PyResult<()> {
        self.fd.set(fd);
        self.family.set(family);
        self.kind.set(kind & !(TYPE_FLAGS[0] | TYPE_FLAGS[1]));
        self.protocol.set(protocol);
        let limit = if kind & TYPE_FLAGS[0] == 0 { DEFAULT_TIMEOUT.get() } else { Some(Duration::ZERO) };
        limit.map_or(Ok(()), |limit| self.set_timeout(Some(limit)))
    }

    /// Make a call that does not wait.
    fn at_once<T>(&self, call: impl FnOnce(SockRef) -> io::Result<T>) -> PyResult<T> {
        Ok(call(SockRef::from(&descriptor(self.fd.get() as isize)?))?)
    }

    fn set_timeout(&self, limit: Option<Duration>) -> PyResult<()> {
        self.timeout.set(limit);
        self.at_once(|socket| socket.set_nonblocking(limit.is_some()))
    }

    /// When a call that starts now must end, if we are to do its waiting.
    pub fn deadline(&self) -> Option<Instant> {
        self.timeout.get().filter(|limit| !limit.is_zero()).map(|limit| Instant::now() + limit)
    }

    fn wait_for(&self, event: PollFlags, deadline: Option<Instant>) -> PyResult<()> {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()).as_secs_f64());
        if left == Some(0.0) || select::wait(&[(self.fd.get() as isize, event)], left)?[0].is_empty() {
            raise!(TIMEOUT_ERROR, "timed out");
        }
        Ok(())
    }

    /// Make a call that can be done once the socket has this event.
    pub fn when_ready<T: Send>(
        &self,
        event: PollFlags,
        deadline: Option<Instant>,
        mut call: impl FnMut(SockRef) -> io::Result<T> + Send,
    ) -> PyResult<T> {
        loop {
            let fd = descriptor(self.fd.get() as isize)?;
            match blocking(|| call(SockRef::from(&fd)))? {
                Err(error) if error.kind() == ErrorKind::WouldBlock && deadline.is_some() => {
                    self.wait_for(event, deadline)?
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// The inner error is the system's.
    fn connect(&self, address: &Value, function: &str) -> PyResult<io::Result<()>> {
        let address = address::parse(address, self.family.get(), function)?;
        let (fd, deadline) = (descriptor(self.fd.get() as isize)?, self.deadline());
        // One that has been cut short goes on by itself, and must not be started again.
        match unlocked(|| SockRef::from(&fd).connect(&address)) {
            Err(error) if error.kind() == ErrorKind::Interrupted => handle_signals()?,
            Err(error) if error.raw_os_error() == Some(libc::EINPROGRESS) && deadline.is_some() => {}
            outcome => return Ok(outcome),
        }
        self.wait_for(PollFlags::POLLOUT, deadline)?;
        Ok(self.at_once(|socket| socket.take_error())?.map_or(Ok(()), Err))
    }

    fn close(&self) -> PyResult<()> {
        match Some(self.fd.replace(-1)).filter(|&fd| fd >= 0).map(syscall::close) {
            Some(Err(error)) if error.kind() != ErrorKind::ConnectionReset => Err(error.into()),
            _ => Ok(()),
        }
    }
}

methods! { static METHODS;
    /// Make a socket that is not open yet.
    fn __new__(class: &Type, .._args) -> Socket { Ok(Socket::blank(class)) }
    /// Open a socket, or take over the one that has the descriptor `fileno`.
    fn __init__(
        socket: &Socket, family: Small = Small(-1), r#type: Small = Small(-1), proto: Small = Small(-1), fileno: Option<Small> = None
    ) {
        let or = |given: Small, default| if given.0 == -1 { default } else { given.0 };
        let Some(Small(fd)) = fileno else {
            let [family, kind, protocol] = [or(family, libc::AF_INET), or(r#type, libc::SOCK_STREAM), or(proto, 0)];
            let opened = with_descriptor(|| socket2::Socket::new(family.into(), kind.into(), Some(protocol.into())))?;
            return socket.adopt(opened.into_raw_fd(), [family, kind, protocol]);
        };
        if fd < 0 {
            raise!(VALUE_ERROR, "negative file descriptor");
        }
        let its_family = SockRef::from(&descriptor(fd as isize)?).local_addr()?.family().into();
        let its_kind = number_option(fd, SOL_SOCKET, libc::SO_TYPE)?;
        #[cfg(target_os = "linux")]
        let proto = Small(or(proto, number_option(fd, SOL_SOCKET, libc::SO_PROTOCOL)?));
        socket.adopt(fd, [or(family, its_family), or(r#type, its_kind), or(proto, 0)])
    }
    /// Give the socket an address.
    fn bind(socket: &Socket, address: &Value, /) {
        let address = address::parse(address, socket.family.get(), "bind")?;
        socket.at_once(|socket| socket.bind(&address))
    }
    /// Take connections, of which so many may wait to be accepted.
    fn listen(socket: &Socket, backlog: Small = Small(128), /) { socket.at_once(|socket| socket.listen(backlog.0.max(0))) }
    /// Wait for a connection, and give its descriptor and where it comes from.
    fn _accept(socket: &Socket) -> (i32, Value) {
        let (accepted, from) = socket.when_ready(PollFlags::POLLIN, socket.deadline(), |socket| socket.accept())?;
        address::show(&from).map(|from| (accepted.into_raw_fd(), from))
    }
    /// Connect to an address.
    fn connect(socket: &Socket, address: &Value, /) { system(socket.connect(address, "connect")?) }
    /// As `connect`, but give the number of the error, or 0.
    fn connect_ex(socket: &Socket, address: &Value, /) -> i32 {
        match socket.connect(address, "connect_ex") {
            Ok(outcome) => Ok(outcome.err().and_then(|error| error.raw_os_error()).unwrap_or(0)),
            Err(error) => error.unless(&exc::TIMEOUT_ERROR).map(|()| libc::EAGAIN),
        }
    }
    /// End reading, writing or both.
    fn shutdown(socket: &Socket, how: Small, /) {
        let fd = socket.fd.get();
        numeric_call!(shutdown(fd, how.0)).map(drop)
    }
    /// Close the socket.
    fn close(socket: &Socket) { socket.close() }
    /// Give up the descriptor, and return it.
    fn detach(socket: &Socket) -> i32 { Ok(socket.fd.replace(-1)) }
    /// The descriptor, or -1 once it is closed.
    fn fileno(socket: &Socket) -> i32 { Ok(socket.fd.get()) }
    /// The address of this end.
    fn getsockname(socket: &Socket) -> Value { address::show(&socket.at_once(|socket| socket.local_addr())?) }
    /// The address of the other end.
    fn getpeername(socket: &Socket) -> Value { address::show(&socket.at_once(|socket| socket.peer_addr())?) }

    /// Let calls wait for so many seconds, or with `None` for ever.
    fn settimeout(socket: &Socket, timeout: Option<f64>, /) { socket.set_timeout(self::timeout(timeout)?) }
    /// How many seconds calls may wait.
    fn gettimeout(socket: &Socket) -> Option<f64> { Ok(socket.timeout.get().map(|limit| limit.as_secs_f64())) }
    /// Let calls wait for ever, or not at all.
    fn setblocking(socket: &Socket, flag: bool, /) { socket.set_timeout((!flag).then_some(Duration::ZERO)) }
    /// Whether calls may wait.
    fn getblocking(socket: &Socket) -> bool { Ok(socket.timeout.get() != Some(Duration::ZERO)) }
    /// An option, as a number or as up to `buflen` bytes.
    fn getsockopt(socket: &Socket, level: Small, optname: Small, buflen: isize = 0, /) -> Value {
        let mut room = [0; 1024];
        match room.get_mut(..buflen as usize) {
            Some([]) => number_option(socket.fd.get(), level.0, optname.0).map(Value::from),
            Some(room) => Bytes::new(option(socket.fd.get(), level.0, optname.0, room).map(|len| &room[..len])?).map(Value::from),
            None => raise!(OS_ERROR, "getsockopt buflen out of range"),
        }
    }
    /// Set an option to a number or to some bytes.
    fn setsockopt(socket: &Socket, level: Small, optname: Small, value: &Value, /) {
        let bytes = if value.has_index() { Bytes::new(&converted::<Small>(value)?.0.to_ne_bytes()) } else { frozen_bytes(value) }?;
        let bytes = bytes.items();
        // SAFETY: it only reads the bytes.
        system(checked(unsafe { libc::setsockopt(socket.fd.get(), level.0, optname.0, bytes.as_ptr().cast(), bytes.len() as _) })).map(drop)
    }
    @getter fn family(socket: &Socket) -> i32 { Ok(socket.family.get()) }
    @getter fn r#type(socket: &Socket) -> i32 { Ok(socket.kind.get()) }
    @getter fn proto(socket: &Socket) -> i32 { Ok(socket.protocol.get()) }
    @getter fn timeout(socket: &Socket) -> Option<f64> { Ok(socket.timeout.get().map(|limit| limit.as_secs_f64())) }
}
