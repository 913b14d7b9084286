//! Finding hosts, services and interfaces by their names, and the other way round.
#![allow(unsafe_code, reason = "the resolver is the C library's")]

use std::ffi::{CStr, CString, c_char};
use std::net::{IpAddr, SocketAddr};
use std::{io, ptr};

use nix::libc::{self, AF_INET, AF_INET6};
use nix::net::if_;
use socket2::SockAddr;

use super::address::{self, host_name, resolve};
use super::{GAI_ERROR, HOST_ERROR};
use crate::prelude::*;
use crate::stdlib::posix::arguments::{Small, system};
use crate::stdlib::posix::{c_string, text};
use crate::vm::threads::unlocked;

#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub family: i32,
    pub kind: i32,
    pub protocol: i32,
    pub flags: i32,
}

pub struct Found {
    hints: Hints,
    name: String,
    pub address: SockAddr,
}

/// # Safety
/// It is null or a C string.
unsafe fn copied(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { text.as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned()) }.unwrap_or_default()
}

/// Call the resolver, while other threads run.
fn ask(call: impl FnOnce() -> i32 + Send) -> PyResult<()> {
    match unlocked(|| (call(), io::Error::last_os_error())) {
        (0, _) => Ok(()),
        (libc::EAI_SYSTEM, error) => Err(error.into()),
        (code, _) => {
            // SAFETY: it gives a C string.
            let message = unsafe { copied(libc::gai_strerror(code)) };
            Err(Error::with_args(&GAI_ERROR, &[code.into(), message.into()]))
        }
    }
}

pub fn addresses(host: Option<&str>, service: Option<&str>, hints: Hints) -> PyResult<Vec<Found>> {
    let [host, service] = [host, service].map(|text| text.and_then(|text| CString::new(text).ok()));
    let pointer = |text: &Option<CString>| text.as_deref().map_or(ptr::null(), CStr::as_ptr);
    let mut found = Vec::new();
    // SAFETY: zeros are hints that ask for nothing. The list that comes back is copied before it is freed, and each of
    // its addresses fits the storage that is made for any.
    ask(|| unsafe {
        let Hints { family: ai_family, kind: ai_socktype, protocol: ai_protocol, flags: ai_flags } = hints;
        let hints = libc::addrinfo { ai_family, ai_socktype, ai_protocol, ai_flags, ..std::mem::zeroed() };
        let mut list = ptr::null_mut();
        let code = libc::getaddrinfo(pointer(&host), pointer(&service), &hints, &mut list);
        for it in std::iter::successors(list.as_ref(), |it| it.ai_next.as_ref()) {
            let copy = SockAddr::try_init(|storage, len| {
                *len = it.ai_addrlen.min(*len);
                ptr::copy_nonoverlapping(it.ai_addr.cast::<u8>(), storage.cast(), *len as usize);
                Ok(())
            });
            let hints = Hints { family: it.ai_family, kind: it.ai_socktype, protocol: it.ai_protocol, flags: 0 };
            found.extend(copy.map(|((), address)| Found { hints, name: copied(it.ai_canonname), address }));
        }
        (!list.is_null()).then(|| libc::freeaddrinfo(list));
        code
    })?;
    Ok(found)
}

/// The names of an address's host and service.
fn names(address: &SockAddr, flags: i32) -> PyResult<(String, String)> {
    const ROOM: usize = 1025;
    let (mut host, mut service) = ([0; ROOM], [0; ROOM]);
    // SAFETY: it reads the address, and writes C strings that fit.
    unsafe {
        ask(|| {
            libc::getnameinfo(
                address.as_ptr().cast(),
                address.len(),
                host.as_mut_ptr(),
                ROOM as _,
                service.as_mut_ptr(),
                ROOM as _,
                flags,
            )
        })?;
        Ok((copied(host.as_ptr()), copied(service.as_ptr())))
    }
}

fn optional_c_string(text: Option<&Str>) -> PyResult<Option<CString>> {
    text.map(|text| c_string(text.as_value())).transpose()
}

fn strings(items: impl IntoIterator<Item = IpAddr>) -> PyResult<List> {
    List::collect(items.into_iter().map(|ip| ip.to_string().into()))
}

functions! { pub static FUNCTIONS;
    /// The ways to reach a service on a host: each a family, a type, a protocol, a name and an address.
    fn getaddrinfo(
        host: Option<&Value>, port: Option<&Value>, family: Small = Small(0), r#type: Small = Small(0), proto: Small = Small(0),
        flags: Small = Small(0)
    ) -> Vec<Tuple> {
        let service = |port: &Value| if port.has_index() { Ok(Value::from(port.to_index()?).str()?.to_string()) } else { host_name(port) };
        let (host, service) = (host.map(host_name).transpose()?, port.map(service).transpose()?);
        let hints = Hints { family: family.0, kind: r#type.0, protocol: proto.0, flags: flags.0 };
        let show = |Found { hints, name, address }| {
            Ok(Tuple::from([hints.family.into(), hints.kind.into(), hints.protocol.into(), name.into(), address::show(&address)?]))
        };
        addresses(host.as_deref(), service.as_deref(), hints)?.into_iter().map(show).collect()
    }
    /// The names of an address's host and service.
    fn getnameinfo(sockaddr: &Tuple, flags: Small, /) -> (String, String) {
        let host = host_name(&sockaddr.as_value().get_item(&0.into())?)?;
        let found = addresses(Some(&host), None, Hints { flags: libc::AI_NUMERICHOST, ..Hints::default() })?;
        let family = found.first().map_or(AF_INET, |found| found.hints.family);
        names(&address::parse(sockaddr.as_value(), family, "getnameinfo")?, flags.0)
    }
    /// The name of this machine.
    fn gethostname() -> Str { text(rustix::system::uname().nodename().to_bytes()) }
    /// A host's first IPv4 address.
    fn gethostbyname(host: &Value, /) -> String { Ok(resolve(&host_name(host)?, AF_INET)?.ip().to_string()) }
    /// A host's own name, an empty list of its others, and its IPv4 addresses.
    fn gethostbyname_ex(host: &Value, /) -> (String, List, List) {
        let hints = Hints { family: AF_INET, kind: libc::SOCK_STREAM, protocol: 0, flags: libc::AI_CANONNAME };
        let found = addresses(Some(&host_name(host)?), None, hints)?;
        let name = found.first().map(|first| first.name.clone()).unwrap_or_default();
        Ok((name, List::new(), strings(found.iter().filter_map(|found| Some(found.address.as_socket()?.ip())))?))
    }
    /// The name of the host at an address, an empty list of its others, and the address.
    fn gethostbyaddr(host: &Value, /) -> (String, List, List) {
        let address: SocketAddr = resolve(&host_name(host)?, 0)?;
        let unknown = |_| Error::with_args(&HOST_ERROR, &[1.into(), "Unknown host".into()]);
        Ok((names(&address.into(), libc::NI_NAMEREQD).map_err(unknown)?.0, List::new(), strings([address.ip()])?))
    }

    /// The port of a service.
    fn getservbyname(servicename: &Value, protocolname: Option<&Str> = None, /) -> u32 {
        let (name, protocol) = (c_string(servicename)?, optional_c_string(protocolname)?);
        // SAFETY: it reads C strings or null, and gives null or a struct, which is read before the next call.
        let found = unsafe { libc::getservbyname(name.as_ptr(), protocol.as_deref().map_or(ptr::null(), CStr::as_ptr)).as_ref() };
        found.map(|found| u16::from_be(found.s_port as u16).into()).ok_or_else(|| error!(OS_ERROR, "service/proto not found"))
    }
    /// The service at a port.
    fn getservbyport(port: isize, protocolname: Option<&Str> = None, /) -> String {
        let port = u16::try_from(port).map_err(|_| error!(OVERFLOW_ERROR, "getservbyport: port must be 0-65535."))?;
        let protocol = optional_c_string(protocolname)?;
        // SAFETY: as above.
        let found = unsafe {
            let found = libc::getservbyport(port.to_be().into(), protocol.as_deref().map_or(ptr::null(), CStr::as_ptr));
            found.as_ref().map(|found| copied(found.s_name))
        };
        found.ok_or_else(|| error!(OS_ERROR, "port/proto not found"))
    }
    /// The number of a protocol.
    fn getprotobyname(name: &Value, /) -> i32 {
        let name = c_string(name)?;
        // SAFETY: as above.
        let found = unsafe { libc::getprotobyname(name.as_ptr()).as_ref() };
        found.map(|found| found.p_proto).ok_or_else(|| error!(OS_ERROR, "protocol not found"))
    }

    /// The number and the name of each network interface.
    fn if_nameindex() -> Vec<(u32, Str)> {
        system(if_::if_nameindex())?.iter().map(|it| Ok((it.index(), text(it.name().to_bytes())?))).collect()
    }
    /// The number of a network interface.
    fn if_nametoindex(name: &Value, /) -> u32 { system(if_::if_nametoindex(&*c_string(name)?)) }
    /// The name of a network interface.
    fn if_indextoname(index: Small, /) -> Str { text(system(if_::if_indextoname(index.0 as u32))?.as_bytes()) }

    /// An address in text as its bytes.
    fn inet_pton(af: Small, ip: &Str, /) -> Value {
        match (af.0, ip.to_str()?.parse()) {
            (AF_INET, Ok(IpAddr::V4(ip))) => packed(&ip.octets()),
            (AF_INET6, Ok(IpAddr::V6(ip))) => packed(&ip.octets()),
            (AF_INET | AF_INET6, _) => raise!(OS_ERROR, "illegal IP address string passed to inet_pton"),
            _ => Err(io::Error::from_raw_os_error(libc::EAFNOSUPPORT).into()),
        }
    }
    /// An IPv4 address as its bytes. It may have fewer than four parts, in any base.
    fn inet_aton(ip_addr: &Str, /) -> Value {
        let found = addresses(Some(ip_addr.to_str()?), None, Hints { family: AF_INET, flags: libc::AI_NUMERICHOST, ..Hints::default() });
        let found = found.ok().and_then(|found| found.first()?.address.as_socket_ipv4());
        packed(&found.ok_or_else(|| error!(OS_ERROR, "illegal IP address string passed to inet_aton"))?.ip().octets())
    }
    /// The bytes of an address as text.
    fn inet_ntop(af: Small, packed_ip: &Value, /) -> String {
        match (af.0, unpacked(packed_ip)?) {
            (AF_INET, Some(ip @ IpAddr::V4(_))) | (AF_INET6, Some(ip @ IpAddr::V6(_))) => Ok(ip.to_string()),
            (AF_INET | AF_INET6, _) => raise!(VALUE_ERROR, "invalid length of packed IP address string"),
            (family, _) => raise!(VALUE_ERROR, "unknown address family {family}"),
        }
    }
    /// The bytes of an IPv4 address as text.
    fn inet_ntoa(packed_ip: &Value, /) -> String {
        let ip = unpacked(packed_ip)?.filter(IpAddr::is_ipv4);
        ip.map(|ip| ip.to_string()).ok_or_else(|| error!(OS_ERROR, "packed IP wrong length"))
    }
}

fn packed(bytes: &[u8]) -> PyResult {
    crate::types::bytes::Bytes::new(bytes).map(Value::from)
}

fn unpacked(bytes: &Value) -> PyResult<Option<IpAddr>> {
    let bytes = crate::types::bytes::bytes_like(bytes)?;
    Ok(<[u8; 4]>::try_from(&*bytes).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(&*bytes).map(IpAddr::from)).ok())
}
