//! Terminals: the calls of `os` for them, and the module `termios`.
#![allow(unsafe_code, reason = "the settings of a terminal are a struct of the C library's")]

use std::ffi::CStr;
use std::io;
use std::os::fd::IntoRawFd;

use nix::libc;

use super::arguments::{File, Small, converted, numeric_call, system};
use super::descriptors::{descriptor, on_descriptor};
use super::status::TERMINAL_SIZE;
use super::{define_constants, text};
use crate::prelude::*;
use crate::stdlib::io::syscall::{blocking, checked, is_terminal};
use crate::types::bytes::{Bytes, BytesData};
use crate::types::exception::ExceptionData;
use crate::types::module::NativeModule;
use crate::types::tuple::structure;
use crate::vm::housekeeping::with_descriptor;

functions! { pub static FUNCTIONS;
    /// Whether a descriptor is a terminal.
    fn isatty(fd: Small, /) -> bool { Ok(is_terminal(fd.0)) }
    /// The encoding of a terminal, or `None` for any other file.
    fn device_encoding(fd: Small) -> Option<&str> { Ok(is_terminal(fd.0).then_some("utf-8")) }
    /// The size of the terminal that standard output, or another descriptor, leads to.
    fn get_terminal_size(fd: isize = 1, /) -> Value {
        let size = on_descriptor(fd, |fd| rustix::termios::tcgetwinsize(fd))?;
        structure::make(&TERMINAL_SIZE, &[size.ws_col, size.ws_row].map(|it| u32::from(it).into()))
    }
    /// The name of the file that leads to this process's terminal.
    fn ctermid() -> &str { Ok("/dev/tty") }
    /// The name of a terminal.
    fn ttyname(fd: isize, /) -> Str { text(on_descriptor(fd, |fd| rustix::termios::ttyname(fd, Vec::new()))?.as_bytes()) }
    /// The group of processes that is in a terminal's foreground.
    fn tcgetpgrp(fd: Small, /) -> i32 { numeric_call!(tcgetpgrp(fd.0)) }
    /// Bring a group of processes to a terminal's foreground.
    fn tcsetpgrp(fd: Small, pgid: Small, /) { numeric_call!(tcsetpgrp(fd.0, pgid.0)).map(drop) }
    /// Start a session on a terminal, which becomes the three standard streams.
    fn login_tty(fd: File, /) { numeric_call!(login_tty(fd.0)).map(drop) }

    /// A new terminal, as the end that controls it and the end that a program uses.
    fn openpty() -> (i32, i32) {
        let pair = with_descriptor(|| Ok(nix::pty::openpty(None, None)?))?;
        [&pair.master, &pair.slave].iter().try_for_each(|end| system(rustix::io::fcntl_setfd(end, rustix::io::FdFlags::CLOEXEC)))?;
        Ok((pair.master.into_raw_fd(), pair.slave.into_raw_fd()))
    }
    /// The end that controls a new terminal.
    fn posix_openpt(oflag: Small, /) -> i32 { numeric_call!(posix_openpt(oflag.0 | libc::O_CLOEXEC)) }
    /// Give this user the other end of such a terminal.
    fn grantpt(fd: File, /) { numeric_call!(grantpt(fd.0)).map(drop) }
    /// Let the other end of such a terminal be opened.
    fn unlockpt(fd: File, /) { numeric_call!(unlockpt(fd.0)).map(drop) }
    /// The name of the other end of such a terminal.
    fn ptsname(fd: File, /) -> Str {
        // SAFETY: it gives null or a C string, which is copied before the next call.
        let name = unsafe { libc::ptsname(fd.0).as_ref().map(|name| CStr::from_ptr(name)) };
        text(name.ok_or_else(io::Error::last_os_error)?.to_bytes())
    }
}

pub static TERMIOS: NativeModule = NativeModule {
    name: "termios",
    doc: "The settings of terminals.",
    functions: &[SETTINGS],
    types: &[&ERROR],
    attributes: Some(|module| {
        #[cfg(target_os = "linux")]
        define_constants!(module: B460800 B500000 B576000 B921600 B1000000 B1500000 B2000000 B3000000 B4000000 CBAUD
            CBAUDEX IUCLC OLCUC TCFLSH TCGETS TCSETS TIOCINQ VSWTC XTABS)?;
        define_constants!(module: B0 B50 B75 B110 B134 B150 B200 B300 B600 B1200 B1800 B2400 B4800 B9600 B19200 B38400
            B57600 B115200 B230400 BRKINT BS0 BS1 BSDLY CLOCAL CR0 CR1 CR2 CR3 CRDLY CREAD CRTSCTS CS5 CS6 CS7 CS8 CSIZE
            CSTOPB ECHO ECHOCTL ECHOE ECHOK ECHOKE ECHONL ECHOPRT FF0 FF1 FFDLY FIOCLEX FIONBIO FIONCLEX FIONREAD FLUSHO
            HUPCL ICANON ICRNL IEXTEN IGNBRK IGNCR IGNPAR IMAXBEL INLCR INPCK ISIG ISTRIP IUTF8 IXANY IXOFF IXON NCCS NL0
            NL1 NLDLY NOFLSH OCRNL OFDEL OFILL ONLCR ONLRET ONOCR OPOST PARENB PARMRK PARODD PENDIN TAB0 TAB1 TAB2 TAB3
            TABDLY TCIFLUSH TCIOFF TCIOFLUSH TCION TCOFLUSH TCOOFF TCOON TCSADRAIN TCSAFLUSH TCSANOW TIOCEXCL TIOCGPGRP
            TIOCGWINSZ TIOCMBIC TIOCMBIS TIOCMGET TIOCMSET TIOCM_CD TIOCM_CTS TIOCM_DSR TIOCM_DTR TIOCM_RI TIOCM_RTS
            TIOCNOTTY TIOCNXCL TIOCOUTQ TIOCPKT TIOCSCTTY TIOCSPGRP TIOCSTI TIOCSWINSZ TOSTOP VDISCARD VEOF VEOL VEOL2
            VERASE VINTR VKILL VLNEXT VMIN VQUIT VREPRINT VSTART VSTOP VSUSP VT0 VT1 VTDLY VTIME VWERASE _POSIX_VDISABLE)
    }),
};

py_type! {
    /// A call on a terminal has failed.
    static ERROR: ExceptionData = "termios.error" { base: exc::EXCEPTION, flags: SUBCLASSABLE, }
}

/// The same outcome, with this module's own class of error.
fn own<T>(outcome: PyResult<T>) -> PyResult<T> {
    outcome.map_err(
        |error| if error.is(&exc::OS_ERROR) { Error::with_args(&ERROR, error.0.args.get().items()) } else { error },
    )
}

fn settings_of(fd: File) -> PyResult<libc::termios> {
    own(system(nix::sys::termios::tcgetattr(descriptor(fd.0 as isize)?))).map(libc::termios::from)
}

fn control_character(item: &Value) -> PyResult<u8> {
    match item.cast::<BytesData>().map(|bytes| bytes.items()) {
        Some(&[byte]) => Ok(byte),
        None if item.has_index() => Ok(item.to_isize()? as u8),
        _ => raise!(TYPE_ERROR, "tcsetattr: elements of attributes must be characters or integers"),
    }
}

functions! { static SETTINGS;
    /// A terminal's four sets of flags, its two speeds, and its control characters.
    fn tcgetattr(fd: File, /) -> List {
        let it = settings_of(fd)?;
        let is_count = |index| it.c_lflag & libc::ICANON == 0 && [libc::VMIN, libc::VTIME].contains(&index);
        let character = |(index, &byte)| if is_count(index) { Ok(Value::from(byte)) } else { Bytes::new(&[byte]).map(Value::from) };
        let characters = it.c_cc.iter().enumerate().map(character).collect::<PyResult<Vec<_>>>()?.into_value()?;
        // SAFETY: they only read the struct.
        let speeds = unsafe { [libc::cfgetispeed(&it), libc::cfgetospeed(&it)] };
        let numbers = [it.c_iflag, it.c_oflag, it.c_cflag, it.c_lflag].into_iter().chain(speeds);
        List::collect(numbers.map(Value::from).chain([characters]))
    }
    /// Give a terminal such settings: now, once its output has been sent, or once its input has been dropped too.
    fn tcsetattr(fd: File, when: Small, attributes: &Value, /) {
        let attributes = attributes.cast().map(|list: &List| Vec::from_iter(list.iter())).unwrap_or_default();
        let [input, output, control, local, input_speed, output_speed, characters] = &attributes[..] else {
            raise!(TYPE_ERROR, "tcsetattr, arg 3: must be 7 element list")
        };
        let mut it = settings_of(fd)?;
        for (flags, given) in [(&mut it.c_iflag, input), (&mut it.c_oflag, output), (&mut it.c_cflag, control), (&mut it.c_lflag, local)] {
            *flags = given.to_isize()? as _;
        }
        let Some(characters) = characters.cast().filter(|list: &&List| list.len() == libc::NCCS) else {
            raise!(TYPE_ERROR, "tcsetattr: attributes[6] must be {} element list", libc::NCCS)
        };
        for (place, item) in it.c_cc.iter_mut().zip(characters.iter()) {
            *place = control_character(&item)?;
        }
        let speeds = [input_speed.to_isize()? as _, output_speed.to_isize()? as _];
        // SAFETY: they touch only the struct.
        let apply = || unsafe {
            checked(libc::cfsetispeed(&mut it, speeds[0]))?;
            checked(libc::cfsetospeed(&mut it, speeds[1]))?;
            checked(libc::tcsetattr(fd.0, when.0, &it))
        };
        own(system(blocking(apply)?)).map(drop)
    }
    /// A terminal's lines and columns.
    fn tcgetwinsize(fd: File, /) -> (u32, u32) {
        let size = own(on_descriptor(fd.0 as isize, |fd| rustix::termios::tcgetwinsize(fd)))?;
        Ok((size.ws_row.into(), size.ws_col.into()))
    }
    /// Set a terminal's lines and columns.
    fn tcsetwinsize(fd: File, winsize: &Value, /) {
        let [rows, columns] = &winsize.to_buffer()?[..] else { raise!(TYPE_ERROR, "tcsetwinsize, arg 2: must be a two-item sequence") };
        let short = |count| u16::try_from(converted::<isize>(count)?).map_err(|_| error!(OVERFLOW_ERROR, "winsize value(s) out of range."));
        let (ws_row, ws_col) = (short(rows)?, short(columns)?);
        own(on_descriptor(fd.0 as isize, |fd| {
            rustix::termios::tcsetwinsize(fd, rustix::termios::Winsize { ws_row, ws_col, ..rustix::termios::tcgetwinsize(fd)? })
        }))
    }
    /// Wait until a terminal's output has been sent.
    fn tcdrain(fd: File, /) { own(numeric_call!(tcdrain(fd.0))).map(drop) }
    /// Drop a terminal's input, its output, or both.
    fn tcflush(fd: File, queue: Small, /) { own(numeric_call!(tcflush(fd.0, queue.0))).map(drop) }
    /// Hold up or let go a terminal's input or output.
    fn tcflow(fd: File, action: Small, /) { own(numeric_call!(tcflow(fd.0, action.0))).map(drop) }
    /// Send a break.
    fn tcsendbreak(fd: File, duration: Small, /) { own(numeric_call!(tcsendbreak(fd.0, duration.0))).map(drop) }
}
