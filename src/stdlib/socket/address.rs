//! The addresses of sockets, as scripts write them and as the system does.

use std::ffi::OsStr;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};
use std::os::unix::ffi::OsStrExt;

use nix::libc::{AF_INET, AF_INET6, AF_UNIX};
use socket2::SockAddr;

use super::lookup::{self, Hints};
use crate::prelude::*;
use crate::stdlib::posix::text;
use crate::types::bytes::{Bytes, frozen_bytes};
use crate::types::str::StrData;

/// A host's name in the letters that the network uses.
pub fn host_name(host: &Value) -> PyResult<String> {
    let bytes = match host.cast::<StrData>() {
        Some(text) if text.is_ascii() => Bytes::new(text.as_bytes())?,
        Some(_) => frozen_bytes(&host.call_method(name!("encode"), &["idna".into()])?)?,
        None => frozen_bytes(host)
            .map_err(|_| error!(TYPE_ERROR, "str, bytes or bytearray expected, not {}", host.type_name()))?,
    };
    if bytes.items().contains(&0) {
        raise!(TYPE_ERROR, "host name must not contain null character");
    }
    Ok(String::from_utf8_lossy(bytes.items()).into_owned())
}

/// The first address of a host in a family, or with 0 in any. Its port is 0.
pub fn resolve(host: &str, family: i32) -> PyResult<SocketAddr> {
    let known = match host {
        "" if family == AF_INET6 => Some(Ipv6Addr::UNSPECIFIED.into()),
        "" => Some(Ipv4Addr::UNSPECIFIED.into()),
        "<broadcast>" => Some(Ipv4Addr::BROADCAST.into()),
        _ => host.parse().ok(),
    };
    match known.filter(|ip: &IpAddr| family == 0 || ip.is_ipv6() == (family == AF_INET6)) {
        Some(ip) => Ok((ip, 0).into()),
        None => {
            let found = lookup::addresses(Some(host), None, Hints { family, ..Hints::default() })?;
            found
                .iter()
                .find_map(|found| found.address.as_socket())
                .ok_or_else(|| error!(OS_ERROR, "unknown address family"))
        }
    }
}

pub fn parse(address: &Value, family: i32, function: &str) -> PyResult<SockAddr> {
    let (title, longest) = match family {
        AF_INET => ("AF_INET", 2),
        AF_INET6 => ("AF_INET6", 4),
        AF_UNIX => {
            let path = match address.cast::<StrData>() {
                Some(path) => path.to_os()?,
                None => OsStr::from_bytes(frozen_bytes(address)?.items()).to_owned(),
            };
            return SockAddr::unix(path).map_err(|_| error!(OS_ERROR, "AF_UNIX path too long"));
        }
        _ => raise!(OS_ERROR, "{function}(): bad family"),
    };
    let Some::<&Tuple>(parts) = address.cast() else {
        raise!(TYPE_ERROR, "{function}(): {title} address must be tuple, not {}", address.type_name())
    };
    let (Some((host, numbers)), true) = (parts.items().split_first(), (2..=longest).contains(&parts.len())) else {
        raise!(
            TYPE_ERROR,
            "{title} address must be a {}",
            if longest == 2 { "pair (host, port)" } else { "tuple (host, port[, flowinfo[, scopeid]])" }
        )
    };
    let host = host_name(host)?;
    let number = |index: usize, name: &str, most: u32| {
        let number = numbers.get(index).map_or(Ok(0), Value::to_isize_clamped)?;
        let number = u32::try_from(number).ok().filter(|&number| number <= most);
        number.ok_or_else(|| error!(OVERFLOW_ERROR, "{function}(): {name} must be 0-{most}."))
    };
    let (port, flow, scope) =
        (number(0, "port", 0xFFFF)? as u16, number(1, "flowinfo", 0xF_FFFF)?, number(2, "scope_id", u32::MAX)?);
    Ok(match resolve(&host, family)? {
        SocketAddr::V6(found) => {
            SocketAddrV6::new(*found.ip(), port, flow.to_be(), if scope == 0 { found.scope_id() } else { scope }).into()
        }
        found => SocketAddr::new(found.ip(), port).into(),
    })
}

/// It is `None` if the system gave none, or one of a family that we do not know.
pub fn show(address: &SockAddr) -> PyResult {
    Ok(match address.as_socket() {
        Some(SocketAddr::V4(it)) => (it.ip().to_string(), u32::from(it.port())).into(),
        Some(SocketAddr::V6(it)) => {
            let [port, flow, scope] = [it.port().into(), u32::from_be(it.flowinfo()), it.scope_id()].map(Value::from);
            Tuple::from([it.ip().to_string().into(), port, flow, scope]).into()
        }
        None if address.len() == 0 || !address.is_unix() => Value::NONE,
        None => match address.as_abstract_namespace() {
            Some(name) => Bytes::new(&[&[0][..], name].concat())?.into(),
            None => text(address.as_pathname().map_or(&[], |path| path.as_os_str().as_bytes()))?.into(),
        },
    })
}
