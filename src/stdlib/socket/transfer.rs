//! Sending and receiving. The kernel is given bytes that no other thread can reach.
#![allow(unsafe_code, reason = "the kernel fills in memory, and lays out ancillary data")]

use std::io::IoSlice;
use std::os::fd::AsRawFd;

use nix::libc::{self, cmsghdr};
use nix::poll::PollFlags;
use socket2::{MsgHdr, SockAddr};

use super::address;
use super::object::Socket;
use crate::prelude::*;
use crate::stdlib::io::base::Targets;
use crate::stdlib::io::syscall::checked;
use crate::stdlib::posix::arguments::{Small, converted};
use crate::types::bytes::{Bytes, bytes_like, frozen_bytes};
use crate::vm::signals::handle_signals;

/// No socket takes more at once, so no more of a buffer is copied for one call.
const MOST_AT_ONCE: usize = 4 << 20;

/// The length of an item of ancillary data with its header, and that with its padding too.
fn control_sizes(len: usize) -> PyResult<(usize, usize)> {
    let len = i32::try_from(len)
        .ok()
        .filter(|&len| len < i32::MAX - 64)
        .ok_or_else(|| error!(OVERFLOW_ERROR, "argument out of range"))?;
    // SAFETY: they only do sums.
    Ok(unsafe { (libc::CMSG_LEN(len as _) as usize, libc::CMSG_SPACE(len as _) as usize) })
}

fn pack_control(items: &Value) -> PyResult<Vec<u8>> {
    let mut packed = Vec::new();
    for item in items.to_buffer()? {
        let [level, kind, data] = &item.to_buffer()?[..] else {
            raise!(TYPE_ERROR, "[sendmsg ancillary data items]() argument must be sequence of length 3")
        };
        let (level, kind, data) = (converted::<Small>(level)?, converted::<Small>(kind)?, frozen_bytes(data)?);
        let ((len, space), start) = (control_sizes(data.items().len())?, packed.len());
        packed.resize(start + space, 0);
        // SAFETY: a header is all numbers, and there is room for one.
        unsafe {
            let mut header: cmsghdr = std::mem::zeroed();
            (header.cmsg_len, header.cmsg_level, header.cmsg_type) = (len as _, level.0, kind.0);
            packed[start..].as_mut_ptr().cast::<cmsghdr>().write_unaligned(header);
        }
        packed[start + len - data.items().len()..start + len].copy_from_slice(data.items());
    }
    Ok(packed)
}

fn unpack_control(mut packed: &[u8]) -> PyResult<List> {
    let (items, (start, _)) = (List::new(), control_sizes(0)?);
    while packed.len() >= start {
        // SAFETY: a header is all numbers, and there are bytes enough for one.
        let header = unsafe { packed.as_ptr().cast::<cmsghdr>().read_unaligned() };
        let data = &packed[start..(header.cmsg_len as u64).clamp(start as u64, packed.len() as u64) as usize];
        items.push((header.cmsg_level, header.cmsg_type, Bytes::new(data)?).into())?;
        packed = packed.get(control_sizes(data.len())?.1..).unwrap_or_default();
    }
    Ok(items)
}

struct Received {
    bytes: Vec<u8>,
    control: Vec<u8>,
    flags: i32,
    from: SockAddr,
}

fn room(size: isize, function: &str) -> PyResult<Vec<u8>> {
    let mut room = Vec::new();
    room.try_reserve_exact(size.try_into().map_err(|_| error!(VALUE_ERROR, "negative buffersize in {function}"))?)?;
    Ok(room)
}

impl Socket {
    fn receive(&self, [size, control_size]: [isize; 2], flags: Small, function: &str) -> PyResult<Received> {
        let (mut bytes, mut control) = (room(size, function)?, room(control_size, function)?);
        let (size, control_size) = (size as usize, control_size as usize);
        let (flags, from) = self.when_ready(PollFlags::POLLIN, self.deadline(), |socket| {
            // SAFETY: zeros are a message with no parts. Those that it is given are as long as it says, and the kernel
            // says how much of each it has filled in.
            unsafe {
                SockAddr::try_init(|from, from_len| {
                    let mut part = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: size };
                    let mut message: libc::msghdr = std::mem::zeroed();
                    (message.msg_name, message.msg_namelen) = (from.cast(), *from_len);
                    (message.msg_iov, message.msg_iovlen) = (&raw mut part, 1);
                    (message.msg_control, message.msg_controllen) = (control.as_mut_ptr().cast(), control_size as _);
                    let len = checked(libc::recvmsg(socket.as_raw_fd(), &mut message, flags.0))?;
                    bytes.set_len(size.min(len as usize));
                    control.set_len(control_size.min(message.msg_controllen as _));
                    *from_len = message.msg_namelen.min(*from_len);
                    Ok(message.msg_flags)
                })
            }
        })?;
        Ok(Received { bytes, control, flags, from })
    }

    /// Receive into the first `size` bytes of a buffer, or with 0 into all of it.
    fn receive_into(&self, buffer: &Value, size: isize, flags: Small, function: &str) -> PyResult<Received> {
        let target = Targets::new(std::slice::from_ref(buffer), function)?;
        let len = target.room()?;
        if size > len {
            raise!(VALUE_ERROR, "buffer too small for requested bytes");
        }
        let received = self.receive([if size == 0 { len } else { size }, 0], flags, function)?;
        target.fill(&received.bytes).map(|()| received)
    }

    fn send(
        &self,
        parts: &[Bytes],
        control: &[u8],
        flags: Small,
        to: Option<&Value>,
        function: &str,
    ) -> PyResult<usize> {
        let to = to.map(|to| address::parse(to, self.family.get(), function)).transpose()?;
        let parts = Vec::from_iter(parts.iter().map(|part| IoSlice::new(part.items())));
        self.when_ready(PollFlags::POLLOUT, self.deadline(), |socket| {
            let message = MsgHdr::new().with_buffers(&parts).with_control(control);
            socket.sendmsg(&if let Some(to) = &to { message.with_addr(to) } else { message }, flags.0)
        })
    }
}

methods! { pub static METHODS;
    /// Receive up to so many bytes. There are none once the other end has closed.
    fn recv(socket: &Socket, bufsize: isize, flags: Small = Small(0), /) -> Bytes {
        Bytes::new(&if bufsize == 0 { Vec::new() } else { socket.receive([bufsize, 0], flags, "recv")?.bytes })
    }
    /// As `recv`, with the sender's address.
    fn recvfrom(socket: &Socket, bufsize: isize, flags: Small = Small(0), /) -> (Bytes, Value) {
        let received = socket.receive([bufsize, 0], flags, "recvfrom")?;
        Ok((Bytes::new(&received.bytes)?, address::show(&received.from)?))
    }
    /// Receive into a buffer, and say how many bytes came.
    fn recv_into(socket: &Socket, buffer: &Value, nbytes: isize = 0, flags: Small = Small(0)) -> usize {
        Ok(socket.receive_into(buffer, nbytes, flags, "recv_into")?.bytes.len())
    }
    /// As `recv_into`, with the sender's address.
    fn recvfrom_into(socket: &Socket, buffer: &Value, nbytes: isize = 0, flags: Small = Small(0)) -> (usize, Value) {
        let received = socket.receive_into(buffer, nbytes, flags, "recvfrom_into")?;
        Ok((received.bytes.len(), address::show(&received.from)?))
    }
    /// Receive bytes, ancillary data, flags and the sender's address.
    fn recvmsg(socket: &Socket, bufsize: isize, ancbufsize: isize = 0, flags: Small = Small(0), /) -> Tuple {
        let Received { bytes, control, flags, from } = socket.receive([bufsize, ancbufsize], flags, "recvmsg")?;
        Ok(Tuple::from([Bytes::new(&bytes)?.into(), unpack_control(&control)?.into(), flags.into(), address::show(&from)?]))
    }

    /// As `recvmsg`, into one buffer after another. It gives the count of the bytes in their place.
    fn recvmsg_into(socket: &Socket, buffers: &Value, ancbufsize: isize = 0, flags: Small = Small(0), /) -> Tuple {
        let targets = Targets::new(&buffers.to_buffer()?, "recvmsg_into")?;
        let Received { bytes, control, flags, from } = socket.receive([targets.room()?, ancbufsize], flags, "recvmsg_into")?;
        targets.fill(&bytes)?;
        Ok(Tuple::from([bytes.len().into(), unpack_control(&control)?.into(), flags.into(), address::show(&from)?]))
    }

    /// Send some of the bytes, and say how many.
    fn send(socket: &Socket, data: &Value, flags: Small = Small(0), /) -> usize {
        let first = bytes_like(data).and_then(|bytes| Bytes::new(&bytes[..bytes.len().min(MOST_AT_ONCE)]))?;
        socket.send(&[first], &[], flags, None, "send")
    }
    /// Send all of the bytes.
    fn sendall(socket: &Socket, data: &Value, flags: Small = Small(0), /) {
        let (bytes, deadline) = (frozen_bytes(data)?, socket.deadline());
        let mut rest = bytes.items();
        loop {
            rest = &rest[socket.when_ready(PollFlags::POLLOUT, deadline, |socket| socket.send_with_flags(rest, flags.0))?..];
            handle_signals()?;
            if rest.is_empty() {
                return Ok(());
            }
        }
    }
    /// Send bytes to an address, which may come after flags.
    fn sendto(socket: &Socket, data: &Value, flags_or_address: &Value, address?: &Value, /) -> usize {
        let flags = address.map_or(Ok(Small(0)), |_| converted(flags_or_address))?;
        socket.send(&[frozen_bytes(data)?], &[], flags, address.or(Some(flags_or_address)), "sendto")
    }
    /// Send the bytes of several buffers, with ancillary data.
    fn sendmsg(socket: &Socket, buffers: &Value, ancdata?: &Value, flags: Small = Small(0), address: Option<&Value> = None, /) -> usize {
        let parts = buffers.to_buffer()?.iter().map(frozen_bytes).collect::<PyResult<Vec<_>>>()?;
        socket.send(&parts, &ancdata.map(pack_control).transpose()?.unwrap_or_default(), flags, address, "sendmsg")
    }
}

functions! { pub static FUNCTIONS;
    /// The length of an item of ancillary data with so many bytes.
    fn CMSG_LEN(length: isize, /) -> usize { Ok(control_sizes(length as usize)?.0) }
    /// The room that such an item takes.
    fn CMSG_SPACE(length: isize, /) -> usize { Ok(control_sizes(length as usize)?.1) }
}
