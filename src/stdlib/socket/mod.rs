//! `_socket`: sockets of the families `AF_INET`, `AF_INET6` and `AF_UNIX`.

mod address;
mod lookup;
mod object;
mod transfer;

use std::cell::Cell;
use std::os::fd::IntoRawFd;
use std::time::Duration;

use nix::libc;

use self::object::{SOCKET, Socket};
use super::posix::arguments::{Small, numeric_call};
use super::posix::{define_constants, descriptor};
use crate::prelude::*;
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::vm::housekeeping::with_descriptor;

pub static MODULE: NativeModule = NativeModule {
    name: "_socket",
    doc: "The system calls under `socket`.",
    functions: &[FUNCTIONS, lookup::FUNCTIONS, transfer::FUNCTIONS],
    types: &[&SOCKET, &GAI_ERROR, &HOST_ERROR],
    attributes: Some(add_attributes),
};

py_type! {
    /// A host or a service was not found by its name.
    static GAI_ERROR: ExceptionData = "socket.gaierror" { base: exc::OS_ERROR, flags: SUBCLASSABLE, }
    /// A host was not found by its address.
    static HOST_ERROR: ExceptionData = "socket.herror" { base: exc::OS_ERROR, flags: SUBCLASSABLE, }
}

per_interpreter! {
    static DEFAULT_TIMEOUT: Cell<Option<Duration>> = Cell::new(None);
}

fn add_attributes(module: &Dict) -> PyResult<()> {
    module.define("SocketType", SOCKET.as_value())?;
    module.define("error", exc::OS_ERROR.as_value())?;
    module.define("timeout", exc::TIMEOUT_ERROR.as_value())?;
    module.define("has_ipv6", true)?;
    #[cfg(target_os = "linux")]
    {
        module.define("IPV6_JOIN_GROUP", libc::IPV6_ADD_MEMBERSHIP)?;
        module.define("IPV6_LEAVE_GROUP", libc::IPV6_DROP_MEMBERSHIP)?;
        define_constants!(module: MSG_CMSG_CLOEXEC MSG_CONFIRM MSG_ERRQUEUE MSG_MORE SCM_CREDENTIALS SOCK_CLOEXEC
            SOCK_NONBLOCK SOL_IP SOL_TCP SOL_UDP SO_BINDTODEVICE SO_DOMAIN SO_MARK SO_PASSCRED SO_PEERCRED SO_PRIORITY
            SO_PROTOCOL TCP_CONGESTION TCP_CORK TCP_DEFER_ACCEPT TCP_INFO TCP_KEEPIDLE TCP_QUICKACK TCP_USER_TIMEOUT)?;
    }
    define_constants!(module: AF_INET AF_INET6 AF_UNIX AF_UNSPEC AI_ADDRCONFIG AI_ALL AI_CANONNAME AI_NUMERICHOST
        AI_NUMERICSERV AI_PASSIVE AI_V4MAPPED EAI_AGAIN EAI_BADFLAGS EAI_FAIL EAI_FAMILY EAI_MEMORY EAI_NODATA EAI_NONAME
        EAI_OVERFLOW EAI_SERVICE EAI_SOCKTYPE EAI_SYSTEM INADDR_ANY INADDR_BROADCAST INADDR_LOOPBACK INADDR_NONE
        IPPROTO_ICMP IPPROTO_ICMPV6 IPPROTO_IGMP IPPROTO_IP IPPROTO_IPV6 IPPROTO_RAW IPPROTO_SCTP IPPROTO_TCP IPPROTO_UDP
        IPV6_MULTICAST_HOPS IPV6_MULTICAST_IF IPV6_MULTICAST_LOOP IPV6_TCLASS IPV6_UNICAST_HOPS IPV6_V6ONLY
        IP_ADD_MEMBERSHIP IP_DROP_MEMBERSHIP IP_HDRINCL IP_MULTICAST_IF IP_MULTICAST_LOOP IP_MULTICAST_TTL IP_PKTINFO IP_TOS
        IP_TTL MSG_CTRUNC MSG_DONTROUTE MSG_DONTWAIT MSG_EOR MSG_NOSIGNAL MSG_OOB MSG_PEEK MSG_TRUNC MSG_WAITALL NI_DGRAM
        NI_MAXHOST NI_NAMEREQD NI_NOFQDN NI_NUMERICHOST NI_NUMERICSERV SCM_RIGHTS SHUT_RD SHUT_RDWR SHUT_WR SOCK_DGRAM
        SOCK_RAW SOCK_RDM SOCK_SEQPACKET SOCK_STREAM SOL_SOCKET SOMAXCONN SO_ACCEPTCONN SO_BROADCAST SO_DEBUG SO_DONTROUTE
        SO_ERROR SO_KEEPALIVE SO_LINGER SO_OOBINLINE SO_RCVBUF SO_RCVLOWAT SO_RCVTIMEO SO_REUSEADDR SO_REUSEPORT SO_SNDBUF
        SO_SNDLOWAT SO_SNDTIMEO SO_TYPE TCP_FASTOPEN TCP_KEEPCNT TCP_KEEPINTVL TCP_MAXSEG TCP_NODELAY)
}

fn timeout(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    if seconds.is_some_and(|seconds| seconds < 0.0) {
        raise!(VALUE_ERROR, "Timeout value out of range");
    }
    seconds.map(super::thread::duration).transpose()
}

fn unsigned<T: TryFrom<isize>>(number: isize) -> PyResult<T> {
    if number < 0 {
        raise!(VALUE_ERROR, "Cannot convert negative int");
    }
    number.try_into().map_err(|_| error!(OVERFLOW_ERROR, "Python int too large for C uint{}_t", 8 * size_of::<T>()))
}

functions! { static FUNCTIONS;
    /// Two sockets that are connected to each other.
    fn socketpair(family: Small = Small(libc::AF_UNIX), r#type: Small = Small(libc::SOCK_STREAM), proto: Small = Small(0), /) -> (Socket, Socket) {
        let pair = with_descriptor(|| socket2::Socket::pair(family.0.into(), r#type.0.into(), Some(proto.0.into())))?;
        let [first, second] = [pair.0, pair.1].map(|end| {
            let socket = Socket::blank(&SOCKET);
            socket.adopt(end.into_raw_fd(), [family.0, r#type.0, proto.0]).map(|()| socket)
        });
        Ok((first?, second?))
    }
    /// Another descriptor for the same socket.
    fn dup(fd: isize, /) -> i32 {
        let fd = descriptor(fd)?;
        Ok(with_descriptor(|| fd.try_clone_to_owned())?.into_raw_fd())
    }
    /// Close a socket by its descriptor.
    fn close(fd: Small, /) { numeric_call!(close(fd.0)).map(drop) }
    /// The timeout that new sockets get.
    fn getdefaulttimeout() -> Option<f64> { Ok(DEFAULT_TIMEOUT.get().map(|limit| limit.as_secs_f64())) }
    /// Set the timeout that new sockets get.
    fn setdefaulttimeout(timeout: Option<f64>, /) { self::timeout(timeout).map(|limit| DEFAULT_TIMEOUT.set(limit)) }
    /// A number of 16 bits in the network's order.
    fn htons(integer: isize, /) -> u32 { Ok(unsigned::<u16>(integer)?.to_be().into()) }
    /// A number of 16 bits from the network's order.
    fn ntohs(integer: isize, /) -> u32 { Ok(u16::from_be(unsigned(integer)?).into()) }
    /// A number of 32 bits in the network's order.
    fn htonl(integer: isize, /) -> u32 { Ok(unsigned::<u32>(integer)?.to_be()) }
    /// A number of 32 bits from the network's order.
    fn ntohl(integer: isize, /) -> u32 { Ok(u32::from_be(unsigned(integer)?)) }
}
